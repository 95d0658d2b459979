//! What `--formula` and `--ext` add to a field.

use std::path::Path;

use limbsmith_emit::c;
use limbsmith_ir::{ASSEMBLY_SUFFIX, Module};
use limbsmith_synth::formula::{Compiler, MAX_TEXT_BYTES, Source, Task};
use limbsmith_synth::{arithmetic, extension};
use serde::{Deserialize, Serialize};

use crate::rank::MUL_SHARE;
use crate::{Error, Options};

/// A straight line of field operations, which becomes one proved function. `docs/formulas.md` gives the language.
///
/// ```
/// let mut options = limbsmith::Options::default();
/// options.formulas.push(limbsmith::Formula::parse("cross", "in a b c d; out r; r = a*d - b*c")?);
/// let field = limbsmith::field(&"2^127 - 1".parse()?, &options)?;
/// assert!(field.report().functions.iter().any(|function| function.name.ends_with("_cross")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Formula(String);

impl Formula {
    /// Reads a file. Without a `name` line, the function is named after the file's stem.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let contents = limbsmith_text::read_file(path, MAX_TEXT_BYTES).map_err(Error::io(path))?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self(source(&stem, &contents, &path.to_string_lossy())?.to_string()))
    }

    /// Reads `text`. Without a `name` line, the function is named `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Self(source(name, text.as_bytes(), name)?.to_string()))
    }

    /// The text as the manifest records it: with its name, without comments, and spaced in one way.
    pub fn text(&self) -> &str {
        &self.0
    }
}

fn source(stem: &str, contents: &[u8], path: &str) -> Result<Source, Error> {
    Source::read(stem, contents).map_err(|error| {
        let report = error.render(path);
        Error::Formula(report.strip_prefix("error: ").unwrap_or(&report).into())
    })
}

/// The functions that the options ask for beside those of Fp.
pub(crate) struct Additions {
    sources: Vec<Source>,
    has_fp2: bool,
}

impl Additions {
    pub fn of(options: &Options) -> Result<Self, Error> {
        if let Some(degree) = options.extension.filter(|&degree| degree != 2) {
            return Err(Error::Options(format!("--ext {degree}: the one extension is the quadratic one, --ext 2")));
        }
        let mut sources: Vec<Source> = Vec::new();
        for formula in &options.formulas {
            let source = source("", formula.text().as_bytes(), "a formula")?;
            if sources.iter().any(|earlier| earlier.name == source.name) {
                return Err(refuse_name(&source.name, "another formula has it"));
            }
            sources.push(source);
        }
        let is_a_name = |name: &str| sources.iter().any(|source| source.name == name);
        if let Some(source) = sources.iter().find(|it| it.name.strip_suffix(ASSEMBLY_SUFFIX).is_some_and(is_a_name)) {
            return Err(refuse_name(&source.name, "the assembly of another formula has it"));
        }
        Ok(Self { has_fp2: options.extension.is_some() || sources.iter().any(|source| source.is_quadratic), sources })
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty() && !self.has_fp2
    }

    /// The square of i, if there is an Fp2.
    pub fn nonresidue(&self, module: &Module) -> Option<i64> {
        self.has_fp2.then(|| extension::nonresidue(&module.prime))
    }

    fn tasks(&self, module: &Module) -> Vec<Task> {
        self.sources.iter().map(|source| Task::new(source.clone(), module)).collect()
    }

    /// The estimated time of one call of each formula, and of one product in Fp2.
    pub fn cycles(&self, compiler: &Compiler) -> f64 {
        let module = arithmetic(compiler.request, compiler.candidate);
        let (mut tasks, mut weights) = (self.tasks(&module), vec![1.0; self.sources.len()]);
        if self.has_fp2 {
            tasks.extend(extension::products(&module));
            weights.extend([MUL_SHARE, 1.0 - MUL_SHARE]);
        }
        compiler.cycles(&module, &tasks).iter().zip(weights).map(|(cycles, weight)| cycles * weight).sum()
    }

    /// `module` has the API of Fp.
    pub fn add(&self, module: &mut Module, compiler: &Compiler) -> Result<(), Error> {
        if self.has_fp2 {
            extension::add(module, compiler);
        }
        if let Some(Source { name, .. }) = self.sources.iter().find(|source| c::is_taken(module, &source.name)) {
            let is_api = module.function(name).is_some_and(|function| function.exported);
            return Err(refuse_name(name, if is_api { "the API has it" } else { "the generated code uses it itself" }));
        }
        if !self.sources.is_empty() {
            compiler.add(module, &self.tasks(module));
        }
        Ok(())
    }
}

fn refuse_name(name: &str, reason: &str) -> Error {
    Error::Formula(format!(
        "a formula cannot have the name `{name}`: {reason}. Rename the file, or give it a line such as `name my_{name}`"
    ))
}
