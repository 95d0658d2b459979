//! Prints proved modules as source text.

pub mod x86;
