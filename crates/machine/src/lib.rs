//! Cost models, instruction selection, scheduling and register allocation.
