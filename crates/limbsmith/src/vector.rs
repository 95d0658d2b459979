//! What vectors add to the pipeline: the choice of ladder, `--lanes`, and the file of AVX2 assembly. NEON is in the ARM file.

use std::collections::HashSet;
use std::str::FromStr;

use limbsmith_check::Proved;
use limbsmith_curve::Form;
use limbsmith_ir::{Body, Function, Module, Storage, Type};
use limbsmith_synth::formula::Source;
use limbsmith_synth::vector::{self, Cost, Costs, Guard, Pins};
use serde::{Deserialize, Serialize};

use crate::language::resolve_target;
use crate::rank::Ranking;
use crate::{Cpu, Curve, Error, File, Language, Optimize, Options, Target};

const FILE_SUFFIX: &str = "_avx2.S";
const MAX_LANES: usize = 64;
/// The models are of Zen 3. On Skylake, a 4-way ladder measures 1.4 to 1.65 times as slow beside the scalar one as they say.
const SKYLAKE_HANDICAP: f64 = 1.55;
const VECTOR_LANES: &str =
    "vectors have 4 lanes for primes of up to 1024 bits and 8 below 2^31, and with NEON also half as many";

/// The ladder of a Montgomery curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ladder {
    /// One field operation after another.
    Scalar,
    /// Four at a time, in AVX2.
    Vector,
}

impl FromStr for Ladder {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "scalar" => Ok(Self::Scalar),
            "vector" => Ok(Self::Vector),
            _ => Err(Error::Options("the ladders are scalar and vector".into())),
        }
    }
}

/// How a Montgomery curve finds public keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FixedBase {
    /// From a table of the base point's multiples, unless the code is to be small.
    #[default]
    Table,
    /// By the ladder, with no table.
    Ladder,
}

impl FromStr for FixedBase {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "table" => Ok(Self::Table),
            "ladder" => Ok(Self::Ladder),
            _ => Err(Error::Options("the choices are table and ladder".into())),
        }
    }
}

/// Refuses options that cannot be met for a field, or for this `curve`.
pub(crate) fn check_options(options: &Options, curve: Option<&Curve>) -> Result<(), Error> {
    let refuse = |reason: String| Err(Error::Options(reason));
    if let Some(lanes) = options.lanes.filter(|lanes| !(1..=MAX_LANES).contains(lanes)) {
        return refuse(format!("--lanes {lanes}: there are from 1 to {MAX_LANES} lanes; {VECTOR_LANES}"));
    }
    let pinned = [("--ladder", options.ladder.is_some()), ("--fixed-base", options.fixed_base != FixedBase::Table)];
    match pinned.into_iter().find(|&(_, is_pinned)| is_pinned) {
        Some((option, _)) if !curve.is_some_and(has_ladder) => {
            refuse(format!("{option} is for `limbsmith curve` with a Montgomery curve, such as x25519"))
        }
        _ if options.language != Language::C && options.lanes.is_some() => refuse("--lanes needs --lang c".into()),
        _ if options.compat.is_some() && options.lanes.is_some() => refuse("--compat has no --lanes".into()),
        _ => Ok(()),
    }
}

fn has_ladder(curve: &Curve) -> bool {
    matches!(curve.form(), Form::Montgomery { .. })
}

/// `options`, with the host's core if they ask for the host and leave it the choice of a ladder.
pub(crate) fn for_host(curve: &Curve, options: &Options) -> Result<Options, Error> {
    let chooses = has_ladder(curve) && options.ladder.is_none() && options.language == Language::C;
    let is_host = options.target == Target::Native && resolve_target(options)?.0 == Target::X86_64Avx2;
    Ok(Options { cpu: options.cpu.or(Cpu::of_host().filter(|_| chooses && is_host)), ..options.clone() })
}

/// When vector code can run, or else why there is none.
fn guard(target: Target, options: &Options) -> Result<Guard, String> {
    match target {
        _ if options.language != Language::C => Err("vectors need --lang c".into()),
        _ if options.optimize == Optimize::Size => {
            Err("vector code is long, and --optimize size asks for short code".into())
        }
        Target::X86_64Avx2 | Target::Aarch64 | Target::Armv7Neon => Ok(Guard::Always),
        Target::X86_64Dispatch => Ok(Guard::AtRunTime),
        _ => Err(format!("the target {target} has no vectors, as x86-64-avx2, aarch64 and armv7-neon have")),
    }
}

fn vector_cost(ranking: &Ranking) -> impl Fn(&Function) -> Cost + use<> {
    let back_end = ranking.back_end();
    move |program| back_end.expect("a target with vectors has a back end").vector_cost(program)
}

fn costs<'a>(
    target: Target,
    scalar: &'a dyn Fn(&Function) -> f64,
    vector: Option<&'a dyn Fn(&Function) -> Cost>,
) -> Costs<'a> {
    Costs { scalar, vector, has_short_vectors: target.is_arm() }
}

/// Chooses the ladders of `module`, which has `curve`, and with `--lanes` adds `dh_batch`.
pub(crate) fn add_to_curve(
    module: &mut Module,
    curve: &Curve,
    ranking: &mut Ranking,
    options: &Options,
) -> Result<(), Error> {
    if !has_ladder(curve) {
        return Ok(());
    }
    let (target, scalar, cost) = (ranking.explanation.target, ranking.costs(), vector_cost(ranking));
    let (for_lanes, notes) = (guard(target, options), &mut ranking.explanation.notes);
    let guard =
        if target.is_arm() { Err("the 4-way ladder is for x86-64 with AVX2".into()) } else { for_lanes.clone() };
    let is_vector = options.ladder.map(|ladder| ladder == Ladder::Vector);
    let pins = Pins { is_vector, has_base_ladder: options.fixed_base == FixedBase::Ladder };
    let when = guard.clone().unwrap_or(Guard::Always);
    let handicap = if options.cpu == Some(Cpu::Skylake) { SKYLAKE_HANDICAP } else { 1.0 };
    let step_cost = |step: &Function| {
        let cost = cost(step);
        Cost { cycles: handicap * cost.cycles, ..cost }
    };
    let ladder_costs = costs(target, &scalar, guard.is_ok().then_some(&step_cost));
    let outcome = vector::choose_ladders(module, curve, pins, when, &ladder_costs);
    let estimates =
        |vector: f64| format!("an estimated {vector:.0} cycles in vectors, and {:.0} without", outcome.scalar_cycles);
    match (&outcome.layout, outcome.vector_cycles) {
        (Some(layout), Some(cycles)) => {
            notes.push(format!("the ladder is in vectors, as {layout}: {}", estimates(cycles)))
        }
        (None, Some(cycles)) => notes.push(format!("the ladder is scalar: {}", estimates(cycles))),
        _ if is_vector == Some(true) => {
            let reason = guard.err().unwrap_or("no layout of 32-bit limbs suits a prime of this size".into());
            return Err(Error::Options(format!("--ladder vector cannot be met: {reason}")));
        }
        _ => {}
    }
    let batch_costs = costs(target, &scalar, for_lanes.is_ok().then_some(&cost));
    if options.lanes.is_some() && !vector::add_batch(module, curve, when, &batch_costs) {
        notes.push("dh_batch does one key agreement after another".into());
    }
    Ok(())
}

/// Adds what `--lanes` asks for to `module`, which has its formulas.
pub(crate) fn add_lanes(module: &mut Module, ranking: &mut Ranking, options: &Options) -> Result<(), Error> {
    let Some(lanes) = options.lanes else { return Ok(()) };
    let name = |formula: &crate::Formula| Source::read("", formula.text().as_bytes()).ok().map(|source| source.name);
    let formulas: Vec<String> = options.formulas.iter().filter_map(name).collect();
    // One type cannot have two layouts, so it is in vectors only where every processor has them.
    let guard = guard(ranking.explanation.target, options).and_then(|guard| match guard {
        Guard::Always => Ok(()),
        Guard::AtRunTime => Err("the type must suit processors without AVX2".into()),
    });
    let (scalar, cost) = (ranking.costs(), vector_cost(ranking));
    let costs = costs(ranking.explanation.target, &scalar, guard.is_ok().then_some(&cost));
    ranking.explanation.notes.push(match vector::add_lanes(module, lanes, &formulas, &costs) {
        Some(layout) => format!("the lanes are in vectors, each as {layout}"),
        None => {
            let reason = guard.err().unwrap_or(VECTOR_LANES.into());
            format!("the lanes are separate elements: {reason}")
        }
    });
    check_names(module)
}

/// A formula is added before the lanes, so its name may be one of theirs.
fn check_names(module: &Module) -> Result<(), Error> {
    let types = module.functions.iter().flat_map(|function| &function.params).filter_map(|param| match &param.ty {
        Type::Record(record) => Some(&record.name),
        Type::Number(number) => {
            if let Storage::Struct(name) = &number.storage {
                Some(name)
            } else {
                None
            }
        }
        _ => None,
    });
    let mut taken: HashSet<&String> = types.chain(module.constants.iter().map(|constant| &constant.name)).collect();
    match module.functions.iter().map(|function| &function.name).find(|name| !taken.insert(name)) {
        Some(name) => Err(Error::Formula(format!(
            "--lanes needs the name `{name}`, which a formula takes. Rename its file, or give it another `name` line"
        ))),
        None => Ok(()),
    }
}

/// The name of the file of AVX2 assembly, if `module` needs one.
pub(crate) fn file_name(module: &Module, name: &str, target: Target) -> Option<String> {
    let has_vectors = module.functions.iter().any(|function| matches!(function.body, Body::Vector(_)));
    (has_vectors && !target.is_arm()).then(|| format!("{name}{FILE_SUFFIX}"))
}

/// The printer has the checker read the text back.
pub(crate) fn print(proved: &Proved, name: &str, target: Target) -> Result<Option<File>, String> {
    let Some(file) = file_name(proved.module(), name, target) else { return Ok(None) };
    let text = limbsmith_emit::avx2::print(proved, name).map_err(|error| format!("{file}: {error}"))?;
    Ok(Some(File { name: file, text }))
}
