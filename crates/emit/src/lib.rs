//! Prints proved modules as source text.
