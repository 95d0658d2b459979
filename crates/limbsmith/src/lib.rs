//! Compiles any prime into constant-time field arithmetic, and proves it correct.
//!
//! ```
//! use limbsmith::{Options, Overwrite, Prime};
//!
//! let prime: Prime = "2^127 - 1".parse()?;
//! let mut options = Options::default();
//! options.name = Some("fp".into());
//! let field = limbsmith::field(&prime, &options)?;
//! assert_eq!(field.report().files, ["fp.h", "fp.c", "fp.limbsmith.json"]);
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path().join("fp");
//! field.write(&folder, Overwrite::Generated)?;
//! limbsmith::check(&folder)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod assembly;
mod check;
mod compat;
mod cpu;
mod curve;
mod error;
mod field;
mod formula;
mod language;
mod manifest;
mod name;
mod neighbours;
mod options;
mod output;
mod pins;
mod project;
mod rank;
mod read_back;
pub mod report;
mod rocq;
mod size;
mod target;
#[cfg(feature = "cli")]
mod test;
#[cfg(feature = "cli")]
mod tune;
mod vector;

pub use check::{Recorded, check};
pub use compat::Compat;
pub use cpu::Cpu;
pub use curve::{curve, read_curve};
pub use error::Error;
pub use field::{Field, File, field};
pub use formula::Formula;
pub use language::{Language, Traits};
pub use limbsmith_curve::{Curve, CurveError, NamedCurve, named_curves};
pub use limbsmith_prime::{MAX_TEXT_BYTES, Preset, Prime, ReadError, presets};
pub use manifest::generated_in;
pub use options::{Optimize, Options, methods};
pub use output::Overwrite;
pub use project::{Built, Project, build_script};
pub use rank::{Code, explain};
pub use rocq::check_with_rocq;
pub use target::Target;
#[cfg(feature = "cli")]
pub use test::{TestMethod, TestOutcome, TestReport, TestResult, test};
#[cfg(feature = "cli")]
pub use tune::{Subject, Trial, Tuning, tune};
pub use vector::{FixedBase, Ladder};
