//! `--compat`: a field with another tool's interface. `docs/compat.md` describes both.

use std::str::FromStr;

use limbsmith_check::Proved;
use limbsmith_curve::{Form, named_curves};
use limbsmith_ir::Module;
use limbsmith_ir::facade::{Entry, Tool};
use limbsmith_synth::compat::Interface;
use limbsmith_synth::{Request, Survey};
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use crate::rank::Ranking;
use crate::report::{self, CheckedFunction, Status};
use crate::{Error, Language, Optimize, Options};

/// A generator whose names, limb layout and Montgomery radix the code has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Compat {
    /// Fiat-Crypto's unsaturated Solinas or word-by-word Montgomery code.
    Fiat,
    /// Michael Scott's modarith.
    Modarith,
}

impl FromStr for Compat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match &*name.to_ascii_lowercase() {
            "fiat" | "fiat-crypto" => Ok(Self::Fiat),
            "modarith" => Ok(Self::Modarith),
            _ => Err(Error::Options("the choices are fiat and modarith".into())),
        }
    }
}

impl Compat {
    /// The value of `--compat`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fiat => "fiat",
            Self::Modarith => "modarith",
        }
    }

    fn tool(self) -> Tool {
        match self {
            Self::Fiat => Tool::Fiat,
            Self::Modarith => Tool::Modarith,
        }
    }
}

/// The candidates for `request`: with `--compat`, those that have the tool's layout.
pub(crate) fn survey(options: &Options, request: &Request) -> Result<Survey, Error> {
    let refuse = |reason: &str| Err(Error::Options(reason.into()));
    let Some(compat) = options.compat else {
        return if options.scmul.is_empty() { Ok(limbsmith_synth::survey(request)) } else { refuse(SCMUL) };
    };
    if options.extension.is_some()
        || !options.formulas.is_empty()
        || options.traits.is_some()
        || options.lanes.is_some()
    {
        return refuse(
            "--compat gives just that tool's functions, so it takes no --ext, --formula, --lanes or --traits",
        );
    }
    if compat == Compat::Modarith && options.language == Language::Go {
        return refuse("modarith has no interface in Go: its languages are c and rust");
    }
    if options.optimize == Optimize::Size {
        return refuse("--compat has straight-line code, as those tools do, so it does not go with --optimize size");
    }
    Ok(limbsmith_synth::compat::survey(compat.tool(), request))
}

const SCMUL: &str = "--scmul is for the unsaturated Solinas form of --compat fiat";

/// The tool's interface on the best candidate.
pub(crate) fn build(compat: Compat, name: &str, ranking: &Ranking, options: &Options) -> Result<Module, Error> {
    let (request, candidate) = (&ranking.request, &ranking.candidates[0]);
    let has_scmul = compat == Compat::Fiat && !candidate.is_saturated();
    if !has_scmul && !options.scmul.is_empty() {
        return Err(Error::Options(SCMUL.into()));
    }
    let mut factors =
        if has_scmul { [ladder_constants(&request.prime), options.scmul.clone()].concat() } else { vec![] };
    factors.sort_unstable();
    factors.dedup();
    let stem = match name.strip_prefix('_') {
        // Behind a prefix, a name may start with a digit.
        Some(rest) if rest.starts_with(|first: char| first.is_ascii_digit()) => rest,
        _ if options.name.is_none() && name == "curve25519" => "25519",
        _ => name,
    };
    let interface =
        Interface { tool: compat.tool(), stem, is_rust: options.language == Language::Rust, factors: &factors };
    limbsmith_synth::compat::field(&interface, request, candidate, &ranking.costs())
        .map_err(|reason| Error::Options(format!("--compat {} has no code for this layout: {reason}", compat.name())))
}

/// (A + 2)/4 of each built-in Montgomery curve over `prime`, which its ladder multiplies by.
fn ladder_constants(prime: &BigInt) -> Vec<u32> {
    let curves = named_curves().iter().filter(|named| named.toml.contains("montgomery")).map(|named| named.curve());
    let constant = |curve: limbsmith_curve::Curve| match curve.form() {
        Form::Montgomery { a, .. } if curve.prime().value() == prime.magnitude() => u32::try_from((a + 2) / 4).ok(),
        _ => None,
    };
    curves.filter_map(constant).collect()
}

/// The start of our own symbols in the field `name`.
pub(crate) fn prefix(module: &Module, name: &str) -> String {
    module.facade.as_ref().map_or(name.into(), |facade| facade.core_prefix())
}

/// The facade's functions, if there is one. `assembly` names the kernels that are assembly.
pub(crate) fn functions(proved: &Proved, assembly: &[&str]) -> Vec<report::Function> {
    let Some(facade) = &proved.module().facade else { return Vec::new() };
    let describe = |entry: &Entry| report::Function {
        name: facade.prefix() + &entry.name,
        status: Status::of(limbsmith_emit::facade::status(proved, entry)),
        assembly: entry.callees().all(|callee| assembly.contains(&callee)),
    };
    facade.entries.iter().map(describe).collect()
}

/// As [`functions`], once their text is checked. The wrappers are matched, and `is_read` tells which callees are read.
pub(crate) fn checked_functions(proved: &Proved, is_read: impl Fn(&str) -> bool) -> Vec<CheckedFunction> {
    let entries = proved.module().facade.iter().flat_map(|facade| &facade.entries);
    let describe = |(report::Function { name, status: program, .. }, entry): (_, &Entry)| {
        let is_proved = program != Status::Tested && entry.callees().all(&is_read);
        CheckedFunction { name, status: if is_proved { program } else { Status::Matched }, program }
    };
    functions(proved, &[]).into_iter().zip(entries).map(describe).collect()
}
