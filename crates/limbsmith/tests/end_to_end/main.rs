//! Generates fields, compiles them, and holds them against another big-integer library.

mod arm;
mod build;
mod check;
mod combinations;
mod command;
mod compat;
mod cross;
mod curves;
mod folders;
mod formula;
mod integration;
mod languages;
mod linking;
mod oracle;
mod pitfalls;
mod rocq;
mod secrets;
mod support;
mod sweep;
mod test;
mod tune;
mod vector_proofs;
mod vectors;
mod x86;
