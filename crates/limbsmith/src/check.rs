//! Proves a generated folder again: it builds the programs from the manifest's recipe, and reads the text that is there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use limbsmith_ir::Module;

use crate::error::Error;
use crate::file::{File, file_names};
use crate::job::{Job, Listed, api};
use crate::manifest::{self, Manifest, RELEASE, is_newer};
use crate::neighbours::{Tenant, is_assembly_of};
use crate::pipeline::{manifest_of, programs};
use crate::printer::{self, printer};
use crate::report::{CheckReport, CheckedFile, CheckedFunction, Generated, Status};

/// Builds and proves the programs of each manifest in `folder`, and then proves that the C and the assembly compute them.
///
/// Rust, Go and the C of a function that is only tested are matched token by token.
///
/// A failure of any of these is [`Error::Proof`]. If another release wrote the folder, it is [`Error::Manifest`].
pub fn check(folder: impl AsRef<Path>) -> Result<CheckReport, Error> {
    check_and(folder.as_ref(), |_| Ok(()))
}

/// As [`check`], and gives each field that has passed to `then`.
pub(crate) fn check_and(
    folder: &Path,
    mut then: impl FnMut(&Recorded) -> Result<(), Error>,
) -> Result<CheckReport, Error> {
    let mut report = CheckReport::default();
    for path in manifest::paths(folder)? {
        let recorded = Recorded::open(path)?;
        recorded.check(|file| read(&folder.join(file)))?;
        recorded.add_to(&mut report);
        then(&recorded)?;
    }
    check_company(folder)?;
    let is_unchecked = |name: &String| {
        [".c", ".h", ".S", ".s", ".rs", ".go"].iter().any(|suffix| name.ends_with(suffix))
            && report.files.iter().all(|file| file.name != *name)
    };
    report.unchecked = file_names(folder)?.into_iter().filter(is_unchecked).collect();
    Ok(report)
}

/// Each field may be right, and the folder still not build.
fn check_company(folder: &Path) -> Result<(), Error> {
    let (tenants, present) = (Tenant::all_in(folder)?, file_names(folder)?);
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

/// The proved programs of one manifest. [`check`] is this, applied to the files beside it.
///
/// Use it to check many texts against one proof, or texts that are not in a folder.
pub struct Recorded {
    path: PathBuf,
    pub(crate) manifest: Manifest,
    /// One, or one for each platform.
    pub(crate) jobs: Vec<Job>,
}

impl Recorded {
    /// Reads the manifest at `path`, and builds and proves its programs.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, manifest) = (path.as_ref(), Manifest::read(path.as_ref())?);
        let jobs = manifest.recipe().and_then(programs).map_err(|error| match error {
            Error::Proof(cause) => failure(path)(cause),
            refusal => Error::Manifest { path: path.into(), reason: format!("its recipe is refused: {refusal}") },
        });
        Ok(Self { jobs: jobs.map_err(|error| blame_release(path, &manifest, error))?, path: path.into(), manifest })
    }

    /// Checks the source files, of which `text` gives the contents by name.
    pub fn check(&self, text: impl Fn(&str) -> Result<String, Error>) -> Result<(), Error> {
        let file = |name: String| Ok(File { text: text(&name)?, name });
        let files = printer::file_names(&self.jobs).into_iter().map(file).collect::<Result<Vec<_>, _>>();
        let verdict = files.and_then(|files| {
            printer::verify(&self.jobs, &files)
                .map_err(|(file, reason)| failure(&self.path.with_file_name(file))(reason))
        });
        verdict.and_then(|()| self.check_record()).map_err(|error| blame_release(&self.path, &self.manifest, error))
    }

    /// People read the manifest, so what it says of the code must be true too.
    fn check_record(&self) -> Result<(), Error> {
        let (found, truth) = (&self.manifest, manifest_of(&self.jobs, &[]));
        // Format 1 names no methods, and an earlier release may have proved less than this one does.
        let is_own = found.generator == RELEASE;
        let same_layout =
            (&found.choices.element, &found.choices.scalar) == (&truth.choices.element, &truth.choices.scalar);
        let holds = |(claimed, status): (&Option<Status>, &Option<Status>)| {
            claimed == status
                || !is_own && (*status == Some(Status::Proved) || matches!(claimed, None | Some(Status::Tested)))
        };
        let same_api = found.functions.keys().eq(truth.functions.keys());
        let part = if found.summary().files != printer::file_names(&self.jobs) {
            "files"
        } else if !same_layout || is_own && found.choices != truth.choices {
            "choices"
        } else if !same_api || !found.functions.values().zip(truth.functions.values()).all(holds) {
            "functions"
        } else {
            return Ok(());
        };
        let reason = format!("it is damaged: its {part} are not those that its recipe gives");
        Err(Error::Manifest { path: self.path.clone(), reason })
    }

    /// The programs, for limbsmith's own tests.
    #[doc(hidden)]
    pub fn module(&self) -> &Module {
        self.jobs[0].module()
    }

    fn add_to(&self, report: &mut CheckReport) {
        let printer = printer(&self.jobs[0]);
        let files = printer::file_names(&self.jobs);
        let status = printer.file_status();
        let selector = limbsmith_emit::platforms::c::header_name(&self.manifest.name);
        report.files.extend(files.iter().map(|name| {
            let status = match name {
                _ if *name == selector => Status::Matched,
                _ if name.ends_with(".s") => Status::Proved,
                _ => status,
            };
            CheckedFile { name: name.clone(), status, by_digest: false }
        }));
        for Listed { symbol, status: program, programs, .. } in api(&self.jobs) {
            let is_read = program != Status::Tested
                && self.jobs.iter().all(|job| programs.iter().all(|name| printer.reads(job, name)));
            let status = if is_read { program } else { Status::Matched };
            report.functions.push(CheckedFunction { name: symbol, status, program });
        }
        report.fields.push(Generated { files, ..manifest_of(&self.jobs, &[]).summary() });
    }
}

/// Another release may have printed other programs, so a failure says nothing of whether its code is right.
fn blame_release(path: &Path, manifest: &Manifest, error: Error) -> Error {
    let release = manifest.generator.escape_debug();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).display();
    let advice = match error {
        Error::Io { .. } => return error,
        _ if manifest.generator == RELEASE => return error,
        _ if is_newer(&manifest.generator) => "That is a newer release: use it".into(),
        _ => format!("`limbsmith upgrade {folder}` generates it again, with the same name and options"),
    };
    let reason = format!("{release} wrote this folder, and {RELEASE} cannot confirm it. {advice}.\nThe cause: {error}");
    Error::Manifest { path: path.into(), reason }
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
