//! What a user can ask for. Each option is declared here once: for the library, the command line, project files and
//! manifests. Its comment is also its help.

use std::path::Path;

use clap::ValueHint;
use limbsmith_synth::Pins;
use serde::{Deserialize, Serialize};

use crate::choices::{Code, Compat, FixedBase, Ladder, Optimize};
use crate::cpu::Cpu;
use crate::error::Error;
use crate::formula::Formula;
use crate::language::Language;
use crate::report::Method;
use crate::spelling::listed;
use crate::target::Target;
use crate::traits::Traits;

const PINS: &str = "Pins (each is otherwise chosen by the cost model; see `list strategies`)";
const MAX_HEADER_BYTES: usize = 64 << 10;

/// The options of [`field`](crate::field()) and [`explain`](crate::explain). Start from the default, and set fields.
///
/// What is left at `None` is chosen by the cost model. [`methods`] lists the names that the text fields take.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Options {
    /// The stem of each file and the start of each symbol. By default it is the preset's name, or comes from the prime.
    #[arg(long)]
    pub name: Option<String>,
    /// For Go: the name of the package, if it is not the field's. Fields with --compat fiat can then share it.
    #[arg(long, value_name = "NAME")]
    pub package: Option<String>,
    /// The language of the code: c, rust or go.
    #[arg(long = "lang", value_name = "LANG", default_value = "c")]
    pub language: Language,
    /// The processors that the code is for. A list, with commas, gives one folder for several.
    #[arg(long, default_value = "portable")]
    pub target: Target,
    /// The core to choose methods for, on a target with several or in portable code.
    #[arg(long, value_name = "CORE")]
    pub cpu: Option<Cpu>,
    /// The bits in a word: 64, 32 or 16. By default it is the target's or the core's, and else 64.
    #[arg(long, value_name = "BITS")]
    pub word: Option<u32>,
    /// What to optimise: speed, or size to keep loops rolled.
    #[arg(long, value_name = "GOAL", default_value = "speed")]
    pub optimize: Optimize,
    /// Choose methods that need at most this much stack.
    #[arg(long, value_name = "BYTES")]
    pub max_stack: Option<usize>,
    /// Export just these functions, named without the prefix, and leave out all that they do not need.
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = function_name)]
    pub only: Vec<String>,
    /// Text that opens each source file as a comment, such as a licence.
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = read_header)]
    pub header: Option<String>,
    /// Start the tower with the simplest extension of this degree.
    #[arg(skip)]
    pub extension: Option<u32>,
    /// Add a level to the tower of extension fields: a relation such as "v^3 = u + 1", or a degree. It may be given again.
    #[arg(long = "ext", value_name = "RELATION", allow_hyphen_values = true)]
    pub tower: Vec<String>,
    /// Compile a formula into one function, and choose the representation for it. It may be given again.
    #[arg(long = "formula", value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(value_parser = |path: &str| Formula::read(path))]
    pub formulas: Vec<Formula>,
    /// Add a type of N independent elements, and dh_batch. Vectors hold 4 (NEON also 2), or twice as many below 2^31.
    #[arg(long, value_name = "N")]
    pub lanes: Option<usize>,
    /// Add sums, products, dot products and butterflies on arrays of elements, and each formula too.
    #[arg(long)]
    pub slices: bool,
    /// Add ECDSA to a Weierstrass curve, or EdDSA to an Edwards curve.
    #[arg(long)]
    pub signatures: bool,
    /// The ladder of a Montgomery curve: scalar or vector. By default it is the faster.
    #[arg(long, value_name = "KIND")]
    pub ladder: Option<Ladder>,
    /// How a Montgomery curve finds public keys: from a table, or from the ladder.
    #[arg(long, value_name = "METHOD", default_value = "table")]
    pub fixed_base: FixedBase,
    /// For Rust: the crates whose traits to implement, among ff, ff-0.13, group and zeroize.
    #[arg(long, value_name = "LIST")]
    pub traits: Option<Traits>,
    /// For ff and arkworks: a generator of the multiplicative group. By default it is the usual one, or the least.
    #[arg(long, value_name = "G")]
    pub generator: Option<u64>,
    /// The same for the scalar field of a curve.
    #[arg(long, value_name = "G")]
    pub scalar_generator: Option<u64>,
    /// Have another tool's names, limbs and Montgomery radix: fiat, modarith or arkworks.
    #[arg(long, value_name = "TOOL")]
    pub compat: Option<Compat>,
    /// For Fiat's Solinas form: add a function carry_scmul_K. It may be given again.
    #[arg(long, value_name = "K")]
    pub scmul: Vec<u32>,
    /// The representation of elements.
    #[arg(long, value_name = "NAME", help_heading = PINS)]
    pub strategy: Option<String>,
    /// The count of limbs.
    #[arg(long, value_name = "N", help_heading = PINS)]
    pub limbs: Option<usize>,
    /// The bits in a limb; 25.5 is a mixed radix.
    #[arg(long, value_name = "BITS", help_heading = PINS)]
    pub radix: Option<f64>,
    /// How limbs are multiplied.
    #[arg(long, value_name = "NAME", help_heading = PINS)]
    pub product: Option<String>,
    /// How products are reduced.
    #[arg(long, value_name = "NAME", help_heading = PINS)]
    pub reduction: Option<String>,
    /// The order of the carries.
    #[arg(long, value_name = "NAME", help_heading = PINS)]
    pub carry: Option<String>,
    /// What the arithmetic is written in, on a target that has both: c or assembly.
    #[arg(long, value_name = "KIND", help_heading = PINS)]
    pub code: Option<Code>,
    /// Seeds the search for the order of the assembly's instructions. The default is 0.
    #[arg(long, value_name = "N", help_heading = PINS)]
    pub schedule: Option<u32>,
}

fn function_name(text: &str) -> Result<String, Error> {
    Ok(limbsmith_text::tidy(text).trim().into())
}

/// The text of the file at `path`, with plain line ends.
fn read_header(path: &str) -> Result<String, Error> {
    let refuse = |cause: &dyn std::fmt::Display| Error::Options(format!("{path}: {cause}"));
    let bytes = limbsmith_text::read_file(Path::new(path), MAX_HEADER_BYTES).map_err(Error::io(Path::new(path)))?;
    let text = limbsmith_text::decode(&bytes, MAX_HEADER_BYTES).map_err(|cause| refuse(&cause))?;
    if text.trim().is_empty() {
        return Err(refuse(&"the file is empty"));
    }
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(refuse(&"the file is not UTF-8, so some of its characters would be lost; save it as UTF-8"));
    }
    Ok(text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .trim_end_matches('\u{1a}')
        .trim_end()
        .trim_start_matches('\n')
        .into())
}

impl Options {
    /// The target that these options mean, and a note if it is less than they ask for.
    pub(crate) fn resolve_target(&self) -> Result<(Target, Option<String>), Error> {
        let (language, refuse) = (self.language, |reason: String| Err(Error::Options(reason)));
        if self.traits.is_some() && language != Language::Rust {
            return refuse(format!("--traits is for --lang rust, and this is {language}"));
        }
        if self.package.is_some() && language != Language::Go {
            return refuse(format!("--package is for --lang go, and this is {language}"));
        }
        if self.compat == Some(Compat::Arkworks) && language != Language::Rust {
            return refuse(format!("--compat arkworks needs --lang rust, and this is {language}"));
        }
        if self.traits.is_some_and(|traits| traits.has(Traits::Ff) && traits.has(Traits::Ff013)) {
            return refuse("--traits takes one of ff and ff-0.13, since both crates have the name ff".into());
        }
        if !self.needs_generators() && (self.generator.is_some() || self.scalar_generator.is_some()) {
            return refuse("only --traits ff and --compat arkworks use a generator".into());
        }
        if let Some(word) = self.word.filter(|word| !language.words().contains(word)) {
            return refuse(format!("--word {word}: a word in {language} has {} bits", listed(language.words(), "or")));
        }
        let (target, note) = self.target.resolve(self.word)?;
        let is_const = self.compat == Some(Compat::Fiat) && language == Language::Rust && target != Target::Portable;
        let obstacle = match language.target_for(target) {
            _ if is_const => "Fiat's functions in Rust are `const fn`, which can hold no assembly".into(),
            Some(own) => {
                return Ok((own, note.map(|note| note.replace("portable C", &format!("portable {language}")))));
            }
            None => format!("{language} has no assembly for {target}"),
        };
        let targets = Target::ALL.iter().filter(|&&it| it == Target::Native || language.target_for(it).is_some());
        let names: Vec<&str> = targets.map(|target| target.name()).collect();
        match self.target {
            Target::Native => Ok((Target::Portable, Some(format!("{obstacle}, so the code is portable")))),
            _ if is_const => refuse(format!("--target {target}: {obstacle}")),
            _ => refuse(format!("{obstacle}; its targets are {}", names.join(", "))),
        }
    }

    /// The pins, once each is known to make sense for some prime.
    pub(crate) fn pins(&self, word: u32) -> Result<Pins, Error> {
        let refuse = |reason: String| Err(Error::Options(reason));
        if let Some(limbs) = self.limbs.filter(|limbs| !(1..=8192).contains(limbs)) {
            return refuse(format!("--limbs {limbs}: an element has from 1 to 8192 limbs"));
        }
        if let Some(radix) = self.radix.filter(|radix| !(1.0..=f64::from(word)).contains(radix)) {
            return refuse(format!("--radix {radix}: a limb in a {word}-bit word has from 1 to {word} bits"));
        }
        Ok(Pins {
            strategy: method("strategy", &self.strategy)?,
            limbs: self.limbs,
            radix: self.radix,
            product: method("product", &self.product)?,
            reduction: method("reduction", &self.reduction)?,
            carry: method("carry", &self.carry)?,
            element: None,
        })
    }

    pub(crate) fn needs_generators(&self) -> bool {
        self.compat == Some(Compat::Arkworks) || self.traits.and_then(Traits::version).is_some()
    }

    pub(crate) fn goal(&self) -> limbsmith_ir::Optimize {
        match self.optimize {
            Optimize::Speed => limbsmith_ir::Optimize::Speed,
            Optimize::Size => limbsmith_ir::Optimize::Size,
        }
    }
}

fn method(option: &str, pinned: &Option<String>) -> Result<Option<String>, Error> {
    let Some(name) = pinned else { return Ok(None) };
    let known: Vec<String> = methods().into_iter().filter(|method| method.option == option).map(|m| m.name).collect();
    match known.iter().find(|known| known.eq_ignore_ascii_case(&name.replace('_', "-"))) {
        Some(known) => Ok(Some(known.clone())),
        None => Err(Error::Options(format!("--{option} {name} is unknown; the choices are {}", known.join(", ")))),
    }
}

/// Every strategy, product, reduction and carry chain that an option can pin.
pub fn methods() -> Vec<Method> {
    let describe = |method: limbsmith_synth::Method| Method {
        option: method.option.into(),
        name: method.name.into(),
        summary: method.summary.into(),
    };
    limbsmith_synth::methods().into_iter().map(describe).collect()
}
