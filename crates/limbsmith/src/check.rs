//! Proves a generated folder again, from its manifest and the text that is there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use limbsmith_check::Proved;
use limbsmith_check::c::Sources;
use limbsmith_emit::c;

use crate::Error;
use crate::language::OneFile;
use crate::manifest::{self, Manifest};
use crate::neighbours::{Tenant, is_assembly_of};
use crate::read_back::{self, Expected};
use crate::report::{CheckReport, CheckedFile, CheckedFunction, Generated, Status};

/// Proves each recorded program in `folder`, and then that the C and the assembly compute it.
///
/// The C of a function that is only tested is matched token by token.
///
/// A failure of any of these is [`Error::Proof`].
pub fn check(folder: impl AsRef<Path>) -> Result<CheckReport, Error> {
    let folder = folder.as_ref();
    let mut report = CheckReport::default();
    for path in manifest::paths(folder)? {
        check_field(folder, &path, &mut report)?;
    }
    check_company(folder)?;
    let is_unchecked = |name: &String| {
        [".c", ".h", ".S", ".rs", ".go"].iter().any(|suffix| name.ends_with(suffix))
            && report.files.iter().all(|file| file.name != *name)
    };
    report.unchecked = manifest::file_names(folder)?.into_iter().filter(is_unchecked).collect();
    Ok(report)
}

/// Each field may be right, and the folder still not build.
fn check_company(folder: &Path) -> Result<(), Error> {
    let (tenants, present) = (Tenant::all_in(folder)?, manifest::file_names(folder)?);
    for (place, tenant) in tenants.iter().enumerate() {
        if let Some(clash) = tenants[..place].iter().find_map(|other| tenant.clash(other)) {
            return Err(failure(folder)(clash));
        }
        let is_recorded = |name: &String| tenants.iter().flat_map(|it| &it.files).any(|file| file.name == *name);
        if let Some(stale) = present.iter().find(|name| is_assembly_of(&tenant.name, name) && !is_recorded(name)) {
            let cause =
                format!("it is no file of {} as that is now, and would be built with it; delete it", tenant.name);
            return Err(failure(&folder.join(stale))(cause));
        }
    }
    Ok(())
}

fn check_field(folder: &Path, path: &Path, report: &mut CheckReport) -> Result<(), Error> {
    let recorded = Recorded::open(path)?;
    recorded.check(|file| read(&folder.join(file)))?;
    let Recorded { proved, generated, text, .. } = recorded;
    for (place, name) in generated.files.iter().enumerate() {
        let (status, by_digest) = match &text {
            Text::C(expected) => (Status::Proved, place < 2 && matches!(expected, Expected::Residue(_))),
            Text::OneFile(file) => file.treatment(),
        };
        report.files.push(CheckedFile { name: name.clone(), status, by_digest });
    }
    for function in proved.module().functions.iter().filter(|function| function.exported) {
        let program = Status::of(proved.status(&function.name));
        let is_read = !matches!(&text, Text::OneFile(file) if !file.proves(&function.name));
        let status = if program == Status::Tested || !is_read { Status::Matched } else { program };
        report.functions.push(CheckedFunction {
            name: format!("{}_{}", generated.name, function.name),
            status,
            program,
        });
    }
    let is_read = |name: &str| !matches!(&text, Text::OneFile(file) if !file.proves(name));
    report.functions.extend(crate::compat::checked_functions(&proved, is_read));
    report.fields.push(generated);
    Ok(())
}

/// The proved programs of one manifest. [`check`] is this, applied to the files beside it.
///
/// Use it to check many texts against one proof, or texts that are not in a folder.
pub struct Recorded {
    path: PathBuf,
    generated: Generated,
    proved: Proved,
    assembly: Vec<String>,
    text: Text,
}

/// How the text is held against the programs.
enum Text {
    C(Expected),
    /// Rust or Go.
    OneFile(Box<OneFile>),
}

impl Recorded {
    /// Reads the manifest at `path`, and proves its programs.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let (manifest, generated) = Manifest::read(path)?;
        let one_file = OneFile::of(&manifest);
        let Manifest { name, options, assembly, c_printer, c_residue, module, .. } = manifest;
        let proved = limbsmith_check::prove(module.into_owned()).map_err(failure(path))?;
        let text = match (one_file, c_residue) {
            (Some(file), _) => Text::OneFile(Box::new(file)),
            _ if c_printer == c::REVISION => {
                let assembly: Vec<&str> = assembly.iter().map(String::as_str).collect();
                let layout = c::Options {
                    prefix: &name,
                    introduction: &[],
                    assembly: &assembly,
                    is_arm: generated.target.is_arm(),
                    optimize: options.goal(),
                };
                let c::Files { header, source, .. } = c::print(&proved, &layout).map_err(failure(path))?;
                Text::C(Expected::Printed([header, source]))
            }
            (_, Some(residue)) => Text::C(Expected::Residue(residue)),
            (_, None) => {
                return Err(Error::Manifest { path: path.into(), reason: "it is damaged: it has no c_residue".into() });
            }
        };
        Ok(Self { path: path.into(), generated, proved, assembly, text })
    }

    /// Checks the source files, of which `text` gives the contents by name.
    pub fn check(&self, text: impl Fn(&str) -> Result<String, Error>) -> Result<(), Error> {
        let Generated { name, target, files, .. } = &self.generated;
        let beside = |file: &str| self.path.with_file_name(file);
        let expected = match &self.text {
            Text::C(expected) => expected,
            Text::OneFile(file) => {
                return file.check(&self.proved, &text(&files[0])?).map_err(failure(&beside(&files[0])));
            }
        };
        let assembly: Vec<&str> = self.assembly.iter().map(String::as_str).collect();
        if let Some(back_end) = target.back_end() {
            let read = |file: &str| text(file).map_err(|error| error.to_string());
            let outcome = back_end.verify(&self.proved, name, &assembly, files, &read);
            outcome.map_err(|(file, reason)| failure(&beside(&file))(reason))?;
        }
        if let Some(file) = crate::vector::file_name(self.proved.module(), name, *target) {
            limbsmith_check::avx2::verify(&text(&file)?, name, &self.proved).map_err(failure(&beside(&file)))?;
        }

        let (header, source) = (text(&format!("{name}.h"))?, text(&format!("{name}.c"))?);
        let included: Vec<&str> = files.iter().skip(2).map(String::as_str).collect();
        let sources =
            Sources { prefix: name, header: &header, source: &source, assembly: &assembly, included: &included };
        read_back::verify(&self.proved, &sources, expected)
            .map_err(|error| failure(&beside(&read_back::file_name(name, error.file)))(error))
    }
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
