//! Compares a file of Rust or Go with the recorded program.

use std::path::Path;

use limbsmith_emit::tokens::Token;

use super::{Job, Printer};
use crate::Error;
use crate::check::{failure, read};
use crate::manifest::{self, Manifest};
use crate::report::{CheckReport, CheckedFile, CheckedFunction, Status};

/// Proves the programs of `manifest`, which is at `path`, and matches the file beside it with them.
pub(crate) fn check(printer: &Printer, path: &Path, manifest: Manifest, report: &mut CheckReport) -> Result<(), Error> {
    let Manifest { name, options, printer: revision, files, module, .. } = manifest;
    let proved = limbsmith_check::prove(module.into_owned()).map_err(failure(path))?;
    let (entry, by_digest) = (&files[0], revision != printer.revision);
    let file = path.with_file_name(&entry.name);
    let text = read(&file)?;
    let found = (printer.tokens)(&text).map_err(failure(&file))?;
    if !by_digest {
        let job = Job { proved: &proved, name: &name, options: &options, introduction: &[] };
        let (expected, _) = (printer.print)(&job).map_err(failure(path))?;
        compare(&found, &(printer.tokens)(&expected).map_err(failure(path))?).map_err(failure(&file))?;
    } else if entry.tokens_sha256 != Some(manifest::token_digest(&found)) {
        return Err(failure(&file)("its tokens are not those that an older release recorded"));
    }
    report.files.push(CheckedFile { name: entry.name.clone(), status: Status::Matched, by_digest });
    for function in proved.module().functions.iter().filter(|function| function.exported) {
        let (name, program) = (format!("{name}_{}", function.name), Status::of(proved.status(&function.name)));
        report.functions.push(CheckedFunction { name, status: Status::Matched, program });
    }
    Ok(())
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
