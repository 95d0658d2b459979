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

mod additions;
mod assembly;
mod check;
mod choices;
mod cpu;
mod error;
mod field;
mod file;
mod formula;
mod generator;
mod job;
mod language;
mod manifest;
mod name;
mod neighbours;
mod options;
mod output;
mod pipeline;
mod platform;
mod printer;
mod project;
mod rank;
mod recipe;
pub mod report;
mod rocq;
mod spelling;
mod subject;
mod target;
#[cfg(feature = "cli")]
mod test;
mod traits;
#[cfg(feature = "cli")]
mod tune;
mod upgrade;

pub use check::{Recorded, check};
pub use choices::{Code, Compat, FixedBase, Ladder, Optimize};
pub use cpu::Cpu;
pub use error::Error;
pub use field::Field;
pub use file::File;
pub use formula::Formula;
pub use language::Language;
pub use limbsmith_curve::{Curve, CurveError, NamedCurve, named_curves};
pub use limbsmith_prime::{MAX_TEXT_BYTES, Preset, Prime, ReadError, presets};
pub use manifest::generated_in;
pub use options::{Options, methods};
pub use output::Overwrite;
pub use pipeline::{curve, field};
pub use project::{Built, Project, build_script};
pub use rank::explain;
pub use rocq::check_with_rocq;
pub use subject::{Subject, read_curve};
pub use target::{Target, TargetList};
#[cfg(feature = "cli")]
pub use test::{TestMethod, TestOutcome, TestReport, TestResult, test};
pub use traits::Traits;
#[cfg(feature = "cli")]
pub use tune::{Trial, Tuning, tune};
pub use upgrade::upgrade;
