//! Builds field arithmetic from a prime's shape. Nothing here is trusted: the checker judges all of it.
//!
//! [`survey`] lists the ways to compute modulo a prime, and a [`ModuleBuilder`] builds functions on one of them.

mod api;
pub mod builder;
mod chain;
pub mod compat;
pub mod curve;
pub mod extension;
pub mod formula;
mod invert;
mod module_builder;
mod piece;
mod shape;
pub mod slices;
mod sqrt;
mod strategy;
mod survey;
pub mod vector;

pub use api::FIELD_API;
pub use module_builder::{Basis, ModuleBuilder, Role};
pub use piece::Piece;
pub use shape::Shape;
pub use strategy::{Method, methods};
pub use survey::{Candidate, Pins, Refusal, Request, Survey, survey};
