//! The tokens of C text, as the checker splits it.

pub use limbsmith_readback::c::tokens::*;
