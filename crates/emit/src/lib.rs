//! Prints proved modules as source text.
//!
//! Printers know syntax only, and take only what the checker has approved.

pub mod c;
pub mod contract;
pub mod x86;
