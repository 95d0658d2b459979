//! Runs `coqc`.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs, io, thread};

use tempfile::TempDir;

use crate::{LIBRARY, Source};

/// What `Print Assumptions` says of a theorem that rests on no axiom.
const CLOSED: &str = "Closed under the global context";
/// How much of a complaint is passed on. It may quote a whole kernel.
const MAX_MESSAGE_CHARS: usize = 1500;

/// Why nothing was certified.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CoqcError {
    #[error(
        "cannot run `{program}`: {cause}\n\
         Install Rocq (Coq); limbsmith is tested with 8.16. Use `sudo apt install coq` on Debian and Ubuntu, \
         `brew install coq` on macOS, or `opam install coq`. If it is not on the PATH, set COQC to it."
    )]
    Missing { program: String, cause: String },
    /// It gave no verdict.
    #[error("{0}")]
    Failed(String),
    #[error("Rocq refuses {file}: {message}")]
    Refused { file: String, message: String },
}

/// A Rocq compiler that runs, and a temporary folder of its own, so that no stale file can pass for a proof.
#[derive(Debug)]
pub struct Coqc {
    program: OsString,
    /// What comes before any other argument: `compile`, for `rocq compile`.
    subcommand: Vec<String>,
    version: String,
    folder: TempDir,
}

impl Coqc {
    /// `$COQC`, which is a path or is split as a shell would split it, or else `coqc`.
    pub fn find() -> Result<Self, CoqcError> {
        let setting = env::var("COQC").ok().filter(|text| !text.trim().is_empty()).unwrap_or("coqc".into());
        let missing = |cause| CoqcError::Missing { program: setting.clone(), cause };
        let mut subcommand = match Path::new(&setting).is_file() {
            true => vec![setting.clone()],
            false => shell_words::split(&setting).map_err(|error| missing(error.to_string()))?,
        };
        let program = OsString::from(subcommand.drain(..subcommand.len().min(1)).collect::<String>());
        let output = Command::new(&program).args(&subcommand).arg("--print-version").output();
        let output = output.map_err(|error| missing(error.to_string()))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let is_version =
            |word: &&str| output.status.success() && word.starts_with(|first: char| first.is_ascii_digit());
        let version = text.split_whitespace().next().filter(is_version);
        let version = version.ok_or_else(|| missing("it does not give a version".into()))?.into();
        // It will run in another folder.
        let is_path = Path::new(&program).components().count() > 1;
        let absolute = std::path::absolute(&program).ok().filter(|_| is_path);
        let (program, folder) = (absolute.map_or(program, Into::into), tempfile::tempdir().map_err(no_room)?);
        Ok(Self { program, subcommand, version, folder })
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// Compiles `sources`, and returns what each printed. One may require those before it, or those of earlier calls.
    ///
    /// It fails unless every `Print Assumptions` reports that there are none.
    pub fn compile(&self, sources: &[Source]) -> Result<Vec<String>, CoqcError> {
        for source in sources {
            fs::write(self.folder.path().join(&source.name), &source.text).map_err(no_room)?;
        }
        let results: Vec<OnceLock<Result<String, CoqcError>>> = sources.iter().map(|_| OnceLock::new()).collect();
        thread::scope(|scope| {
            for (place, source) in sources.iter().enumerate() {
                let results = &results;
                scope.spawn(move || {
                    let needed = sources[..place].iter().zip(results).filter(|(other, _)| requires(source, other));
                    let blocked = needed.filter_map(|(_, result)| result.wait().clone().err()).next();
                    results[place].get_or_init(|| blocked.map_or_else(|| self.compile_one(source), Err));
                });
            }
        });
        results.iter().map(|result| result.wait().clone()).collect()
    }

    fn compile_one(&self, source: &Source) -> Result<String, CoqcError> {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.folder).args(&self.subcommand).args([
            "-q",
            "-noglob",
            "-Q",
            ".",
            LIBRARY,
            &source.name,
        ]);
        let output = command.output().map_err(|error| CoqcError::Failed(format!("cannot run coqc: {error}")))?;
        let (printed, complaint) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let refused = |why: &str, text: &str| {
            let message = why.chars().chain(text.trim().chars().take(MAX_MESSAGE_CHARS)).collect();
            Err(CoqcError::Refused { file: source.name.clone(), message })
        };
        let questions = source.text.lines().filter(|line| line.starts_with("Print Assumptions")).count();
        match output.status.code() {
            None => Err(CoqcError::Failed(format!("coqc did not finish {} ({})", source.name, output.status))),
            Some(0) if printed.lines().filter(|&line| line == CLOSED).count() == questions => Ok(printed.into()),
            Some(0) => refused("a theorem is not shown to be free of assumptions\n", &printed),
            Some(_) => refused(&lemma_at_fault(source, &complaint).unwrap_or_default(), &complaint),
        }
    }
}

fn no_room(error: io::Error) -> CoqcError {
    CoqcError::Failed(format!("cannot fill a temporary folder: {error}"))
}

fn requires(source: &Source, other: &Source) -> bool {
    let imports = source.text.lines().filter_map(|line| line.strip_prefix("From ")?.strip_prefix(LIBRARY));
    imports.flat_map(|line| line.split([' ', '.'])).any(|word| other.name.strip_suffix(".v") == Some(word))
}

/// The statement of the lemma around the line that `complaint` names.
fn lemma_at_fault(source: &Source, complaint: &str) -> Option<String> {
    let line = complaint.rsplit_once(", line ")?.1.split(',').next()?.parse().ok()?;
    source.text.lines().take(line).filter(|line| line.starts_with("Lemma ")).last().map(|lemma| format!("{lemma}\n"))
}
