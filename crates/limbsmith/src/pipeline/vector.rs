//! What vectors add to a module: the choice of ladder, and `--lanes`.

use std::collections::HashSet;

use limbsmith_curve::Curve;
use limbsmith_ir::{Function, Module, Storage, Type};
use limbsmith_synth::vector::{self, Cost, Costs, Guard, Pins};

use crate::choices::{FixedBase, Ladder, Optimize};
use crate::error::Error;
use crate::language::Language;
use crate::options::Options;
use crate::rank::Ranking;
use crate::recipe::VECTOR_LANES;
use crate::target::Target;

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

/// Chooses the ladders of `module`, which has the Montgomery `curve`, and with `--lanes` adds `dh_batch`.
pub(super) fn add_to_curve(
    module: &mut Module,
    curve: &Curve,
    ranking: &mut Ranking,
    options: &Options,
) -> Result<(), Error> {
    let (target, scalar, cost) = (ranking.target, ranking.costs(), vector_cost(ranking));
    let (for_lanes, notes) = (guard(target, options), &mut ranking.notes);
    let guard =
        if target.is_arm() { Err("the 4-way ladder is for x86-64 with AVX2".into()) } else { for_lanes.clone() };
    let is_vector = options.ladder.map(|ladder| ladder == Ladder::Vector);
    let pins = Pins { is_vector, has_base_ladder: options.fixed_base == FixedBase::Ladder };
    let when = guard.clone().unwrap_or(Guard::Always);
    let handicap = options.cpu.map_or(1.0, |cpu| cpu.entry().vector_handicap);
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
pub(super) fn add_lanes(module: &mut Module, ranking: &mut Ranking, options: &Options) -> Result<(), Error> {
    let Some(lanes) = options.lanes else { return Ok(()) };
    let formulas = module.formulas.clone();
    // One type cannot have two layouts, so it is in vectors only where every processor has them.
    let guard = guard(ranking.target, options).and_then(|guard| match guard {
        Guard::Always => Ok(()),
        Guard::AtRunTime => Err("the type must suit processors without AVX2".into()),
    });
    let (scalar, cost) = (ranking.costs(), vector_cost(ranking));
    let costs = costs(ranking.target, &scalar, guard.is_ok().then_some(&cost));
    ranking.notes.push(match vector::add_lanes(module, lanes, &formulas, &costs) {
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
