//! The registry of languages, and the printers behind them.

mod check;
mod generator;
mod go;
mod rust;

use std::fmt;
use std::str::FromStr;

use limbsmith_check::Proved;
use limbsmith_emit::PrintError;
use limbsmith_emit::blocks::Assembly;
use limbsmith_emit::tokens::{Token, TokenError};
use limbsmith_ir::Function;
use limbsmith_machine::{Estimate, portable};
use serde::{Deserialize, Serialize};

pub(crate) use self::check::OneFile;
pub(crate) use self::generator::with_generators;
#[cfg(feature = "cli")]
pub(crate) use self::rust::features;
use crate::assembly::BackEnd;
use crate::field::our_fault;
use crate::{Compat, Error, File, Options, Target};

/// The language of the generated code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Language {
    /// Freestanding C99 that C++ can use.
    #[default]
    C,
    /// One `no_std` module without dependencies.
    Rust,
    /// One package on `math/bits`.
    Go,
}

/// Traits of other crates for Rust output to implement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Traits {
    /// `Field` and `PrimeField` of `ff` 0.14, and the traits of `subtle`.
    Ff,
}

/// All that the text of a field depends on. But for `introduction`, which is only a comment, a manifest has it.
pub(crate) struct Job<'a> {
    pub proved: &'a Proved,
    pub name: &'a str,
    pub options: &'a Options,
    pub introduction: &'a [String],
}

/// Estimates a kernel that is not assembly, for words of the given width.
pub(crate) type CostModel = fn(&Function, u32) -> Estimate;

/// A language whose whole output is one file.
pub(crate) struct Printer {
    /// Rises whenever some module would print as other tokens than before.
    pub revision: u32,
    pub words: &'static [u32],
    cost_model: CostModel,
    pub file_name: fn(&str) -> String,
    /// The target that stands for the one asked for, if the language has one.
    pub target: fn(Target) -> Option<Target>,
    pub tokens: fn(&str) -> Result<Vec<Token<'_>>, TokenError>,
    print: fn(&Job, &Assembly) -> Result<Printed, PrintError>,
}

/// The text, and the names of the module's functions in it.
type Printed = (String, Vec<String>);

impl Printer {
    /// The file, and the names of the module's functions in it. Those of `in_assembly` are compiled for `target`, and
    /// read back from the text.
    pub fn print(&self, job: &Job, target: Target, in_assembly: &[&str]) -> Result<(Vec<File>, Vec<String>), Error> {
        let compile =
            |back_end: &dyn BackEnd| back_end.blocks(job.proved, in_assembly, job.options.schedule.unwrap_or(0));
        let assembly =
            target.back_end_for(job.options.cpu).map(compile).transpose().map_err(our_fault)?.unwrap_or_default();
        let (text, functions) = (self.print)(job, &assembly).map_err(|error| match error {
            PrintError::Name(reason) => Error::Options(reason),
            PrintError::Unsupported(cause) => our_fault(cause),
        })?;
        if !in_assembly.is_empty() {
            check::read_back(self, job, target, in_assembly, &text).map_err(our_fault)?;
        }
        Ok((vec![File { name: (self.file_name)(job.name), text }], functions))
    }
}

impl Language {
    /// Every language.
    pub const ALL: &[Self] = &[Self::C, Self::Rust, Self::Go];

    fn entry(self) -> (&'static str, &'static str, Option<&'static Printer>) {
        match self {
            Self::C => ("c", "C", None),
            Self::Rust => ("rust", "Rust", Some(&rust::PRINTER)),
            Self::Go => ("go", "Go", Some(&go::PRINTER)),
        }
    }

    /// The name that `--lang` takes.
    pub fn name(self) -> &'static str {
        self.entry().0
    }

    pub(crate) fn cost_model(self) -> CostModel {
        self.printer().map_or(portable::estimate, |printer| printer.cost_model)
    }

    /// The narrowest word of the language that has at least `bits`.
    pub(crate) fn nearest_word(self, bits: u32) -> u32 {
        self.printer()
            .and_then(|printer| printer.words.iter().copied().filter(|&word| word >= bits).min())
            .unwrap_or(bits)
    }

    /// C has none: its headers and assembly files depend on the target.
    pub(crate) fn printer(self) -> Option<&'static Printer> {
        self.entry().2
    }
}

/// Refuses what the language cannot do. Returns the target that `options` mean, and a note if it is less than asked.
pub(crate) fn resolve_target(options: &Options) -> Result<(Target, Option<String>), Error> {
    let (language, refuse) = (options.language, |reason: String| Err(Error::Options(reason)));
    if options.traits.is_some() && language != Language::Rust {
        return refuse(format!("--traits is for --lang rust, and this is {language}"));
    }
    if options.traits.is_none() && (options.generator.is_some() || options.scalar_generator.is_some()) {
        return refuse("only --traits ff uses a generator".into());
    }
    let Some(printer) = language.printer() else { return options.target.resolve(options.word) };
    if let Some(word) = options.word.filter(|word| !printer.words.contains(word)) {
        let words: Vec<String> = printer.words.iter().map(u32::to_string).collect();
        return refuse(format!("--word {word}: a word in {language} has {} bits", words.join(" or ")));
    }
    let (target, note) = options.target.resolve(options.word)?;
    if options.compat == Some(Compat::Fiat) && language == Language::Rust && target != Target::Portable {
        let reason = "Fiat's functions in Rust are `const fn`, which can hold no assembly";
        return match options.target {
            Target::Native => Ok((Target::Portable, Some(format!("{reason}, so the code is portable")))),
            _ => refuse(format!("--target {target}: {reason}")),
        };
    }
    match (printer.target)(target) {
        Some(own) => Ok((own, note.map(|note| note.replace("portable C", &format!("portable {language}"))))),
        None if options.target == Target::Native => {
            Ok((Target::Portable, Some(format!("{language} has no assembly for {target}, so the code is portable"))))
        }
        None => {
            let targets = Target::ALL.iter().filter(|&&it| it == Target::Native || (printer.target)(it).is_some());
            let names: Vec<&str> = targets.map(|target| target.name()).collect();
            refuse(format!("{language} has no assembly for {target}; its targets are {}", names.join(", ")))
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.entry().1)
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|language| language.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|language| language.name()).collect();
            Error::Options(format!("`{name}` is not a language; the languages are {}", names.join(", ")))
        })
    }
}

impl FromStr for Traits {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        if name == "ff" { Ok(Self::Ff) } else { Err(Error::Options("the one choice is ff".into())) }
    }
}
