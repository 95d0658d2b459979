//! The strategies and the checker, against each other and against big integers.

mod mutants;
mod strategies;
mod support;
