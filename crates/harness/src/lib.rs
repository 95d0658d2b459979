//! Compiles, runs and times generated code.
