//! A user's formula.

use std::path::Path;

use limbsmith_synth::formula::{MAX_TEXT_BYTES, Source};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A straight line of field operations, which becomes one proved function. `docs/formulas.md` gives the language.
///
/// ```
/// let mut options = limbsmith::Options::default();
/// options.formulas.push(limbsmith::Formula::parse("cross", "in a b c d; out r; r = a*d - b*c")?);
/// let field = limbsmith::field(&"2^127 - 1".parse()?, &options)?;
/// assert!(field.report().functions.iter().any(|function| function.name.ends_with("_cross")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Formula(String);

impl Formula {
    /// Reads a file. Without a `name` line, the function is named after the file's stem.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let contents = limbsmith_text::read_file(path, MAX_TEXT_BYTES).map_err(Error::io(path))?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self(source(&stem, &contents, &path.to_string_lossy())?.to_string()))
    }

    /// Reads `text`. Without a `name` line, the function is named `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Self(source(name, text.as_bytes(), name)?.to_string()))
    }

    /// The text as the manifest records it: with its name, without comments, and spaced in one way.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// It fails only for a text that was not read by this release.
    pub(crate) fn source(&self) -> Result<Source, Error> {
        source("", self.0.as_bytes(), "a formula")
    }
}

fn source(stem: &str, contents: &[u8], path: &str) -> Result<Source, Error> {
    Source::read(stem, contents).map_err(|error| {
        let report = error.render(path);
        Error::Formula(report.strip_prefix("error: ").unwrap_or(&report).into())
    })
}
