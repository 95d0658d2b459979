//! Proves a generated folder again, from its manifest and the text that is there.

use std::path::Path;
use std::{fs, io};

use limbsmith_check::Proved;
use limbsmith_emit::c::{self, tokens};

use crate::Error;
use crate::manifest::{self, Entry, Manifest};
use crate::report::{CheckReport, CheckedFile, CheckedFunction, Status};

/// Proves each recorded program in `folder`, proves the assembly text against it, and matches the C with it.
///
/// A failure of any of these is [`Error::Proof`].
pub fn check(folder: impl AsRef<Path>) -> Result<CheckReport, Error> {
    let folder = folder.as_ref();
    let mut report = CheckReport::default();
    for path in manifest::paths(folder)? {
        check_field(folder, &path, &mut report)?;
    }
    let is_unchecked = |name: &String| {
        [".c", ".h", ".S"].iter().any(|suffix| name.ends_with(suffix))
            && report.files.iter().all(|file| file.name != *name)
    };
    report.unchecked = manifest::file_names(folder)?.into_iter().filter(is_unchecked).collect();
    Ok(report)
}

fn check_field(folder: &Path, path: &Path, report: &mut CheckReport) -> Result<(), Error> {
    let (Manifest { name, options, target, assembly, c_printer, files, module, .. }, generated) = Manifest::read(path)?;
    let proved = limbsmith_check::prove(module.into_owned()).map_err(failure(path))?;
    let assembly: Vec<&str> = assembly.iter().map(String::as_str).collect();

    let layout = c::Options { prefix: &name, introduction: &[], assembly: &assembly, optimize: options.goal() };
    let printed = (c_printer == c::REVISION).then(|| c::print(&proved, &layout)).transpose().map_err(failure(path))?;
    let expected = [printed.as_ref().map(|files| &*files.header), printed.as_ref().map(|files| &*files.source)];
    for (entry, expected) in files.iter().zip(expected) {
        let path = folder.join(&entry.name);
        match_tokens(&read(&path)?, expected, entry).map_err(failure(&path))?;
        report.files.push(CheckedFile {
            name: entry.name.clone(),
            status: Status::Matched,
            by_digest: printed.is_none(),
        });
    }

    if let Some(back_end) = target.back_end() {
        let kernels = kernels(&proved, &assembly).map_err(failure(path))?;
        let file = format!("{name}{}", back_end.file_suffix);
        let path = folder.join(&file);
        (back_end.verify)(&read(&path)?, &name, &kernels).map_err(failure(&path))?;
        report.files.push(CheckedFile { name: file, status: Status::Proved, by_digest: false });
    }

    for function in proved.module().functions.iter().filter(|function| function.exported) {
        let program = Status::of(proved.status(&function.name));
        let status = if assembly.contains(&&*function.name) { program } else { Status::Matched };
        report.functions.push(CheckedFunction { name: format!("{name}_{}", function.name), status, program });
    }
    report.fields.push(generated);
    Ok(())
}

fn kernels<'a>(proved: &'a Proved, names: &[&str]) -> Result<Vec<&'a limbsmith_ir::Function>, String> {
    let kernel = |name: &&str| {
        let function = proved.module().function(name).filter(|function| function.kernel().is_some());
        function.ok_or_else(|| format!("{name:?} is listed as assembly, but is no kernel"))
    };
    names.iter().map(kernel).collect()
}

/// Compares `text` with the `expected` text, or without that with the recorded digest.
fn match_tokens(text: &str, expected: Option<&str>, entry: &Entry) -> Result<(), String> {
    let found = tokens::split(text).map_err(|error| error.to_string())?;
    let Some(expected) = expected else {
        let same = entry.tokens_sha256 == Some(manifest::token_digest(&found));
        return if same { Ok(()) } else { Err("its tokens are not those that an older release recorded".into()) };
    };
    let expected = tokens::split(expected).map_err(|error| error.to_string())?;
    let show = |token: Option<&tokens::Token>| match token.map(|token| token.text.trim()) {
        None => "the end of the file".into(),
        Some("") => "the end of a directive".into(),
        Some(text) => format!("`{}`", text.chars().take(60).collect::<String>()),
    };
    let same = found.iter().zip(&expected).take_while(|(a, b)| a.text == b.text).count();
    if same == found.len() && same == expected.len() {
        return Ok(());
    }
    let line = found.get(same).or(found.last()).map_or(1, |token| token.line);
    Err(format!(
        "line {line}: {} stands where the recorded program has {}",
        show(found.get(same)),
        show(expected.get(same))
    ))
}

/// A file that is missing or is not text fails the check, as a changed one does.
fn read(path: &Path) -> Result<String, Error> {
    match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidData) => {
            Err(failure(path)(error))
        }
        result => result.map_err(Error::io(path)),
    }
}

fn failure<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::Proof(format!("{}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_an_older_printer_is_matched_by_its_digest() {
        let digest = manifest::token_digest(&tokens::split("int ab = 1;").unwrap());
        let mut entry = Entry { name: "f.c".into(), sha256: String::new(), tokens_sha256: Some(digest) };
        assert_eq!(match_tokens("int /* a */ ab\n=1 ;", None, &entry), Ok(()));
        assert!(match_tokens("int ab = 2;", None, &entry).is_err());
        assert!(match_tokens("int a b = 1;", None, &entry).is_err());
        entry.tokens_sha256 = None;
        assert!(match_tokens("int ab = 1;", None, &entry).is_err());
    }
}
