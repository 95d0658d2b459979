//! Builds field arithmetic from a prime's shape. Nothing here is trusted: the checker judges all of it.
//!
//! [`survey`] lists the ways to compute modulo a prime, and [`field`] builds the whole API on one of them.

mod api;
pub mod builder;
mod chain;
pub mod compat;
pub mod curve;
pub mod extension;
pub mod formula;
mod invert;
mod piece;
mod shape;
mod sqrt;
mod strategy;
mod survey;
pub mod vector;

use limbsmith_ir::{Function, Module};

pub use piece::Piece;
pub use shape::Shape;
pub use strategy::{Method, methods};
pub use survey::{Candidate, Pins, Refusal, Request, Survey, survey};

/// The functions that a strategy gives: the arithmetic, without what is built on top of it.
pub fn arithmetic(request: &Request, candidate: &Candidate) -> Module {
    let mut module = Module::new(request.prime.clone(), candidate.element.clone());
    candidate.design.complete(&mut module).expect("the survey offers only designs that can be built");
    module
}

/// The whole API on `candidate`. `costs` estimates the cycles of a kernel.
pub fn field(request: &Request, candidate: &Candidate, costs: &dyn Fn(&Function) -> f64) -> Module {
    let mut module = arithmetic(request, candidate);
    api::complete(&mut module, &api::Context { word: request.capabilities.word, optimize: request.optimize, costs });
    module
}
