//! Reads a prime as people write it, and tests that it is one.
//!
//! ```
//! use limbsmith_prime::Prime;
//!
//! let prime: Prime = "p = 2^{255} − 19".parse()?;
//! assert_eq!(prime.to_string(), "2^255 - 19");
//! assert_eq!(prime.preset(), Some("curve25519"));
//!
//! let error = "2^255 - 21".parse::<Prime>().unwrap_err();
//! assert!(error.help().unwrap().contains("2^255-19"));
//! # Ok::<(), limbsmith_prime::ReadError>(())
//! ```
//!
//! Text passes through `normalise` (markup and comments go), `lexer`, `parser`, `evaluate` and `primality`.
//! `read` joins the steps.

mod display;
mod error;
mod evaluate;
mod lexer;
mod literal;
mod markup;
mod names;
mod normalise;
mod parser;
mod presets;
mod primality;
mod prime;
mod read;
mod suggest;

pub use error::ReadError;
pub use presets::{Preset, presets};
pub use prime::Prime;
pub use read::read_integer;

/// The largest prime that is read, in bits.
pub const MAX_BITS: u64 = 8192;
/// The longest text that is read, in bytes.
pub const MAX_TEXT_BYTES: usize = 64 * 1024;
/// How deep brackets and exponents may nest.
pub const MAX_NESTING: usize = 64;
/// The largest value at any step of an expression, in bits.
pub const MAX_INTERMEDIATE_BITS: u64 = 65_536;
