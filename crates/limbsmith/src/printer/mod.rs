//! What the pipeline asks of a language: to print proved programs, and to hold a text against them.

mod c;
mod go;
mod introduction;
mod rust;

use limbsmith_emit::NameError;
use limbsmith_emit::blocks::Assembly;
use limbsmith_emit::go::assembly::Programs;
use limbsmith_emit::tokens::Token;

use crate::assembly::{Object, Refusal};
use crate::error::Error;
use crate::file::File;
use crate::job::{Job, side_by_side};
use crate::language::Language;
use crate::platform::Platform;
use crate::report::Status;

/// The job's assembly as instructions. A language uses one of these forms, or none.
#[derive(Default)]
pub(crate) struct Compiled<'a> {
    /// For files of their own.
    object: Option<Box<dyn Object + 'a>>,
    /// For blocks within the source.
    blocks: Assembly,
    go: Option<Programs<'a>>,
}

pub(crate) struct Printed {
    /// One for each of the printer's `file_names`.
    pub texts: Vec<String>,
    /// The module's functions that they define.
    pub functions: Vec<String>,
}

pub(crate) trait Printer {
    fn file_names(&self, job: &Job) -> Vec<String>;

    /// Has the back end schedule the functions that are assembly.
    fn compile<'a>(&self, job: &'a Job) -> Result<Compiled<'a>, String>;

    fn print(&self, job: &Job, compiled: &Compiled) -> Result<Printed, Error>;

    /// `text` as a comment that can open each of the files.
    fn comment(&self, text: &str) -> String {
        limbsmith_emit::licence::line_comments(text)
    }

    /// Proves what can be read of `files`, and matches the rest with what it would print.
    fn verify(&self, job: &Job, files: &[File]) -> Result<(), Refusal>;

    /// The files of a folder for several platforms. Each of `jobs` is one of them.
    fn joined_names(&self, jobs: &[Job]) -> Vec<String> {
        self.file_names(&jobs[0])
    }

    /// Their texts, from what was printed for each.
    fn join(&self, jobs: &[Job], printed: &[Printed]) -> Vec<String>;

    /// As `verify`, for what the platform at the place `own` compiles of such files.
    fn verify_part(&self, jobs: &[Job], own: usize, files: &[File]) -> Result<(), Refusal>;

    /// What is known of a file that `verify` has accepted.
    fn file_status(&self) -> Status {
        Status::Matched
    }

    /// Whether `verify` reads the text of the function `name`, if that is more than tested.
    fn reads(&self, job: &Job, name: &str) -> bool {
        job.is_assembly(name)
    }
}

pub(crate) fn printer(job: &Job) -> &'static dyn Printer {
    match job.recipe.options.language {
        Language::C => &c::C,
        Language::Rust => &rust::Rust,
        Language::Go => &go::Go,
    }
}

/// The source files of `jobs`, which are one job, or one for each platform.
pub(crate) fn file_names(jobs: &[Job]) -> Vec<String> {
    if let [job] = jobs { printer(job).file_names(job) } else { printer(&jobs[0]).joined_names(jobs) }
}

/// Those files, each opened by the user's header.
pub(crate) fn join(jobs: &[Job], printed: &[Printed]) -> Vec<File> {
    let (printer, header) = (printer(&jobs[0]), jobs[0].recipe.options.header.as_deref());
    let texts = if let [only] = printed { only.texts.clone() } else { printer.join(jobs, printed) };
    let comment = header.filter(|text| !text.trim().is_empty()).map(|text| printer.comment(text)).unwrap_or_default();
    file_names(jobs).into_iter().zip(texts).map(|(name, text)| File { name, text: comment.clone() + &text }).collect()
}

/// Holds what each platform compiles of `files` against its programs.
pub(crate) fn verify(jobs: &[Job], files: &[File]) -> Result<(), Refusal> {
    let verify = |(own, job): (usize, &Job)| match job.recipe.platform {
        None => printer(job).verify(job, files),
        Some(Platform { name, .. }) => printer(job)
            .verify_part(jobs, own, files)
            .map_err(|(file, reason)| (file, format!("{reason} (for the platform {name})"))),
    };
    side_by_side(jobs.iter().enumerate().collect(), verify).into_iter().collect()
}

/// The platforms of `jobs`, as their language knows them.
fn platforms(jobs: &[Job]) -> Vec<limbsmith_emit::platforms::Platform> {
    jobs.iter().filter_map(|job| Some(job.recipe.platform?.spelled(job.recipe.options.language))).collect()
}

fn cannot_print(NameError(reason): NameError) -> Error {
    Error::Options(reason)
}

/// Names the first token of `found` that is not the `expected` one.
fn match_tokens(found: &[Token], expected: &[Token]) -> Result<(), String> {
    let same = found.iter().zip(expected).take_while(|(a, b)| a.text == b.text).count();
    if same == found.len() && same == expected.len() {
        return Ok(());
    }
    let show = |tokens: &[Token]| match tokens.get(same).map(|token| token.text) {
        None => "the end of the file".into(),
        Some(text) if text.trim().is_empty() => "the end of a line".into(),
        Some(text) => format!("`{}`", text.chars().take(60).collect::<String>()),
    };
    let line = found.get(same).or(found.last()).map_or(1, |token| token.line);
    Err(format!("line {line}: {} stands where the generated program has {}", show(found), show(expected)))
}
