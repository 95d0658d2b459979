//! `limbsmith.toml`: the fields and curves of a user's project, built together.

mod keys;
mod read;

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use serde::Serialize;

use crate::error::Error;
use crate::field::Field;
use crate::neighbours::Tenant;
use crate::options::Options;
use crate::output::{self, Overwrite};
use crate::report::FieldReport;
use crate::subject::OwnedSubject;

/// The fields and curves that a `limbsmith.toml` lists. `docs/build.md` gives the format.
#[derive(Clone, Debug)]
pub struct Project {
    path: PathBuf,
    entries: Vec<Entry>,
    /// The other files that it names.
    inputs: Vec<PathBuf>,
    /// What each `out` is relative to.
    root: PathBuf,
}

#[derive(Clone, Debug)]
struct Entry {
    /// Where its table starts.
    line: usize,
    subject: OwnedSubject,
    options: Options,
    out: Option<PathBuf>,
}

/// One field or curve of a project.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Built {
    /// Where its files belong.
    pub folder: PathBuf,
    /// The files there that were missing, different or left over. [`Project::build`] has mended them.
    pub stale: Vec<String>,
    /// Whether one of those was edited, or was not written by limbsmith, so that only [`Overwrite::Any`] replaces it.
    pub needs_force: bool,
    /// What was chosen and what was proved.
    #[serde(flatten)]
    pub report: FieldReport,
}

impl Project {
    /// Reads the file at `path`, and the primes, curves and formulas that it names.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::parse(&read::text(path, read::MAX_BYTES)?, path)
    }

    /// Reads `text` as if it stood in the file at `path`.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        read::project(text, path.as_ref())
    }

    /// Puts the output under `folder`, and not beside the project file.
    #[must_use]
    pub fn with_output_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { root: folder.into(), ..self }
    }

    /// Generates and proves everything, and says which files are stale. It writes nothing.
    pub fn check(&self) -> Result<Vec<Built>, Error> {
        Ok(self.generate()?.into_iter().map(|(built, _)| built).collect())
    }

    /// Writes each field and curve that has a stale file, once all are proved and none is in the way of a user's file.
    pub fn build(&self, overwrite: Overwrite) -> Result<Vec<Built>, Error> {
        let all = self.generate()?;
        let stale = || all.iter().filter(|(built, _)| !built.stale.is_empty());
        stale().try_for_each(|(built, field)| {
            output::confirm_room(&built.folder, &built.report.name, field.files(), overwrite)
        })?;
        stale().try_for_each(|(built, field)| field.write(&built.folder, overwrite))?;
        Ok(all.into_iter().map(|(built, _)| built).collect())
    }

    fn generate(&self) -> Result<Vec<(Built, Field)>, Error> {
        let mut all: Vec<(Built, Field)> = Vec::new();
        for Entry { line, subject, options, out } in &self.entries {
            let place = format!("{}:{line}", self.path.display());
            let field = subject.get().generate(options).map_err(|error| match error {
                Error::Proof(cause) => Error::Proof(format!("{place}: {cause}")),
                other => Error::Project(format!("{place}: {other}")),
            })?;
            let report = field.report().clone();
            let folder = tidy(&self.root.join(out.as_deref().unwrap_or(report.name.as_ref())));
            let tenant = |field: &Field| Tenant { name: field.report().name.clone(), files: field.files().into() };
            for (_, earlier) in all.iter().filter(|(earlier, _)| same_folder(&earlier.folder, &folder)) {
                let clash = match earlier.report().name.eq_ignore_ascii_case(&report.name) {
                    true => Some(format!("an earlier entry also writes {} to {}", report.name, folder.display())),
                    false => tenant(&field).clash(&tenant(earlier)),
                };
                if let Some(clash) = clash {
                    return Err(Error::Project(format!("{place}: {clash}; give one of them another `name` or `out`")));
                }
            }
            let (name, files) = (&report.name, field.files());
            output::confirm_neighbours(&folder, name, files)?;
            let stale = output::stale(&folder, name, files);
            let room = output::confirm_room(&folder, name, files, Overwrite::Generated);
            let needs_force = !stale.is_empty() && matches!(room, Err(Error::ForeignFile(_)));
            all.push((Built { stale, needs_force, folder, report }, field));
        }
        Ok(all)
    }
}

/// Without a needless dot or slash.
fn tidy(path: &Path) -> PathBuf {
    let parts: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    if parts.as_os_str().is_empty() { ".".into() } else { parts }
}

fn same_folder(a: &Path, b: &Path) -> bool {
    let resolve = |path: &Path| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    a == b || resolve(a).is_some_and(|a| Some(a) == resolve(b))
}

/// For `build.rs`: builds the project at `path` under `OUT_DIR`, and tells Cargo which files it depends on.
///
/// An error goes to Cargo, and fails the build.
///
/// ```no_run
/// limbsmith::build_script("limbsmith.toml");
/// ```
pub fn build_script(path: impl AsRef<Path>) {
    let watch = |path: &Path| println!("cargo::rerun-if-changed={}", path.display());
    watch(path.as_ref());
    let built = Project::read(path).and_then(|project| {
        project.inputs.iter().for_each(|input| watch(input));
        let folder = env::var_os("OUT_DIR").ok_or(Error::Project("OUT_DIR is not set: this is for build.rs".into()))?;
        project.with_output_in(folder).build(Overwrite::Any)
    });
    if let Err(error) = built {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}
