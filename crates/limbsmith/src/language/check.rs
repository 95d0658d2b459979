//! Compares a file of Rust or Go with the recorded program.

use limbsmith_check::Proved;
use limbsmith_emit::tokens::Token;
use limbsmith_emit::{blocks, rust};

use super::{Job, Printer};
use crate::manifest::{self, Manifest};
use crate::report::Status;
use crate::{Options, Target};

/// What a manifest says of its one file.
pub(crate) struct OneFile {
    printer: &'static Printer,
    name: String,
    options: Options,
    target: Target,
    /// The functions that are assembly.
    assembly: Vec<String>,
    revision: u32,
    /// Stands in for the printer, once that has changed.
    digest: Option<String>,
}

impl OneFile {
    /// There is none for C.
    pub fn of(manifest: &Manifest) -> Option<Self> {
        Some(Self {
            printer: manifest.options.language.printer()?,
            name: manifest.name.clone(),
            options: manifest.options.clone(),
            target: manifest.target,
            assembly: manifest.assembly.clone(),
            revision: manifest.printer,
            digest: manifest.files.first()?.tokens_sha256.clone(),
        })
    }

    /// The status of the file once it has passed, and whether that is by its digest.
    pub fn treatment(&self) -> (Status, bool) {
        (Status::Matched, self.revision != self.printer.revision)
    }

    /// Whether the text of `function` is read back.
    pub fn proves(&self, function: &str) -> bool {
        !self.treatment().1 && self.assembly.iter().any(|name| name == function)
    }

    pub fn check(&self, proved: &Proved, text: &str) -> Result<(), String> {
        if !self.treatment().1 {
            let job = Job { proved, name: &self.name, options: &self.options, introduction: &[] };
            return read_back(
                self.printer,
                &job,
                self.target,
                &self.assembly.iter().map(String::as_str).collect::<Vec<_>>(),
                text,
            );
        }
        let found = (self.printer.tokens)(text).map_err(|error| error.to_string())?;
        let is_same = self.digest == Some(manifest::token_digest(&found));
        if is_same { Ok(()) } else { Err("its tokens are not those that an older release recorded".into()) }
    }
}

/// Proves the assembly that `text` has for the functions `in_assembly`, and matches all of it with the printer's text.
pub(super) fn read_back(
    printer: &Printer,
    job: &Job,
    target: Target,
    in_assembly: &[&str],
    text: &str,
) -> Result<(), String> {
    let split = |text| (printer.tokens)(text).map_err(|error| error.to_string());
    let found = split(text)?;
    let assembly = rust::read::assembly(&found, in_assembly, target == Target::Aarch64)?;
    assembly.verify(job.proved).map_err(|error| match error {
        blocks::Error::Refused(fault) => fault.to_string(),
        other => other.to_string(),
    })?;
    let (expected, _) = (printer.print)(job, &assembly).map_err(|error| error.to_string())?;
    compare(&found, &split(&expected)?)
}

fn compare(found: &[Token], expected: &[Token]) -> Result<(), String> {
    let same = found.iter().zip(expected).take_while(|(a, b)| a.text == b.text).count();
    if same == found.len() && same == expected.len() {
        return Ok(());
    }
    let show = |tokens: &[Token]| match tokens.get(same) {
        Some(token) => format!("`{}`", token.text.chars().take(60).collect::<String>()),
        None => "the end of the file".into(),
    };
    let line = found.get(same).or(found.last()).map_or(1, |token| token.line);
    Err(format!("line {line}: {} stands where the recorded program has {}", show(found), show(expected)))
}
