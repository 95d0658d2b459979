//! Has the checker read the C, and matches with the recorded program what it leaves unread.

use std::collections::BTreeSet;

use limbsmith_check::Proved;
use limbsmith_check::c::{self, CError, Sources, tokens::Token};
use serde::{Deserialize, Serialize};

use crate::File;
use crate::manifest::token_digest;

const FILES: [c::File; 2] = [c::File::Header, c::File::Source];

/// What the reader left unread when the C was written. It stands in for the printer, once that has changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Residue {
    /// The symbols whose definitions were read.
    read: BTreeSet<String>,
    /// Of the other tokens, in the header and in the source.
    tokens_sha256: [String; 2],
}

/// What the unread text must be.
pub(crate) enum Expected {
    /// The header and the source, as this release prints the recorded program.
    Printed([String; 2]),
    Residue(Residue),
}

/// Proves the header and the source among the new `files` of the field `name`, if they are there.
pub(crate) fn record(
    proved: &Proved,
    name: &str,
    assembly: &[&str],
    files: &[File],
) -> Result<Option<Residue>, String> {
    let text = |wanted| files.iter().find(|file| file.name == file_name(name, wanted)).map(|file| file.text.as_str());
    let [Some(header), Some(source)] = FILES.map(text) else { return Ok(None) };
    let included: Vec<&str> = files.iter().skip(2).map(|file| file.name.as_str()).collect();
    let sources = Sources { prefix: name, header, source, assembly, included: &included };
    let residue = || {
        let read = c::verify(proved, &sources)?;
        let [header, source] = FILES.map(|file| unread(&sources, file, &read).map(|tokens| token_digest(&tokens)));
        Ok(Some(Residue { tokens_sha256: [header?, source?], read }))
    };
    residue().map_err(|error: CError| format!("{}: {error}", file_name(name, error.file)))
}

/// Proves what can be read of `sources`, and matches the rest.
pub(crate) fn verify(proved: &Proved, sources: &Sources, expected: &Expected) -> Result<(), CError> {
    let read = c::verify(proved, sources)?;
    for (place, file) in FILES.into_iter().enumerate() {
        match expected {
            Expected::Printed(texts) => {
                match_tokens(file, &unread(sources, file, &read)?, &c::residue(&texts[place], file, &read)?)?;
            }
            Expected::Residue(residue) => {
                // This release may read more than that one did.
                let read = residue.read.intersection(&read).cloned().collect();
                if token_digest(&unread(sources, file, &read)?) != residue.tokens_sha256[place] {
                    let reason =
                        "the tokens that are matched, not proved, are not those that an older release recorded";
                    return Err(CError { file, line: 1, reason: reason.into() });
                }
            }
        }
    }
    Ok(())
}

pub(crate) fn file_name(name: &str, file: c::File) -> String {
    format!("{name}.{}", if file == c::File::Header { 'h' } else { 'c' })
}

fn unread<'a>(sources: &Sources<'a>, file: c::File, read: &BTreeSet<String>) -> Result<Vec<Token<'a>>, CError> {
    c::residue(if file == c::File::Header { sources.header } else { sources.source }, file, read)
}

fn match_tokens(file: c::File, found: &[Token], expected: &[Token]) -> Result<(), CError> {
    let show = |token: Option<&Token>| match token.map(|token| token.text.trim()) {
        None => "the end of the file".into(),
        Some("") => "the end of a directive".into(),
        Some(text) => format!("`{}`", text.chars().take(60).collect::<String>()),
    };
    let same = found.iter().zip(expected).take_while(|(a, b)| a.text == b.text).count();
    if same == found.len() && same == expected.len() {
        return Ok(());
    }
    let line = found.get(same).or(found.last()).map_or(1, |token| token.line);
    let reason =
        format!("{} stands where the recorded program has {}", show(found.get(same)), show(expected.get(same)));
    Err(CError { file, line, reason })
}
