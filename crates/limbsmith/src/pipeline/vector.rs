//! What vectors add to a module: the choice of ladder, `--lanes` and `--slices`.

use std::collections::HashSet;

use limbsmith_curve::Curve;
use limbsmith_ir::{Function, Module};
use limbsmith_synth::curve::Wishes;
use limbsmith_synth::vector::{self, Cost, Costs, Guard, LadderOptions};
use limbsmith_synth::{Basis, ModuleBuilder};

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

/// Adds `curve` with its scalar field, and returns the notes on its ladders, if it has any.
pub(super) fn add_curve<'a>(
    module: &mut ModuleBuilder<'a>,
    curve: &Curve,
    scalars: Basis<'a>,
    ranking: &Ranking,
    options: &Options,
) -> Result<Vec<String>, Error> {
    let (target, cost, mut for_lanes) = (ranking.target, vector_cost(ranking), guard(ranking.target, options));
    if module.table_room() < ModuleBuilder::FULL_ROOM && options.ladder != Some(Ladder::Vector) {
        for_lanes = Err("vectors need more stack than --max-stack allows".into());
    }
    let guard =
        if target.is_arm() { Err("the 4-way ladder is for x86-64 with AVX2".into()) } else { for_lanes.clone() };
    let handicap = options.cpu.map_or(1.0, |cpu| cpu.entry().vector_handicap);
    let step_cost = |step: &Function| {
        let cost = cost(step);
        Cost { cycles: handicap * cost.cycles, ..cost }
    };
    let ladder = LadderOptions {
        is_vector: options.ladder.map(|ladder| ladder == Ladder::Vector),
        has_base_ladder: options.fixed_base == FixedBase::Ladder,
        guard: guard.clone().unwrap_or_default(),
        costs: costs(target, guard.is_ok().then_some(&step_cost)),
        batch_costs: options.lanes.map(|_| costs(target, for_lanes.is_ok().then_some(&cost))),
    };
    let wishes = Wishes { ladder, has_signatures: options.signatures };
    let Some(choice) = limbsmith_synth::curve::add(module, curve, scalars, &wishes) else { return Ok(Vec::new()) };
    let estimates =
        |vector: f64| format!("an estimated {vector:.0} cycles in vectors, and {:.0} without", choice.scalar_cycles);
    let note = match (&choice.layout, choice.vector_cycles) {
        (Some(layout), Some(cycles)) => Some(format!("the ladder is in vectors, as {layout}: {}", estimates(cycles))),
        (None, Some(cycles)) => Some(format!("the ladder is scalar: {}", estimates(cycles))),
        _ if ladder.is_vector == Some(true) => {
            let reason = guard.err().unwrap_or("no layout of 32-bit limbs suits a prime of this size".into());
            return Err(Error::Options(format!("--ladder vector cannot be met: {reason}")));
        }
        _ => None,
    };
    let on_batch = choice.is_batch_serial.then(|| "dh_batch does one key agreement after another".into());
    Ok(note.into_iter().chain(on_batch).collect())
}

fn costs(target: Target, vector: Option<&dyn Fn(&Function) -> Cost>) -> Costs<'_> {
    Costs { vector, has_short_vectors: target.is_arm() }
}

/// Adds what `--lanes` asks for to `module`, which has its formulas, and returns a note on it.
pub(super) fn add_lanes(
    module: &mut ModuleBuilder,
    ranking: &Ranking,
    options: &Options,
) -> Result<Option<String>, Error> {
    let Some(lanes) = options.lanes else { return Ok(None) };
    // One type cannot have two layouts, so it is in vectors only where every processor has them.
    let guard = guard(ranking.target, options).and_then(|guard| match guard {
        Guard::Always => Ok(()),
        Guard::AtRunTime => Err("the type must suit processors without AVX2".into()),
    });
    let cost = vector_cost(ranking);
    let layout = vector::add_lanes(module, lanes, &costs(ranking.target, guard.is_ok().then_some(&cost)));
    check_names(module.module(), "--lanes")?;
    Ok(Some(match layout {
        Some(layout) => format!("the lanes are in vectors, each as {layout}"),
        None => format!("the lanes are separate elements: {}", guard.err().unwrap_or(VECTOR_LANES.into())),
    }))
}

/// The same for `--slices`.
pub(super) fn add_slices(
    module: &mut ModuleBuilder,
    ranking: &Ranking,
    options: &Options,
) -> Result<Option<String>, Error> {
    if !options.slices {
        return Ok(None);
    }
    let (guard, cost) = (guard(ranking.target, options), vector_cost(ranking));
    let costs = costs(ranking.target, guard.is_ok().then_some(&cost));
    let layout = limbsmith_synth::slices::add(module, &costs, guard.unwrap_or_default());
    check_names(module.module(), "--slices")?;
    Ok(layout.map(|layout| format!("the slices of Fp are in vectors where they can be, each item as {layout}")))
}

/// A formula is added before the functions of `option`, so its name may be one of theirs.
fn check_names(module: &Module, option: &str) -> Result<(), Error> {
    let types = module.functions.iter().flat_map(|function| &function.params).filter_map(|it| it.ty.struct_name());
    let mut taken: HashSet<&str> = types.chain(module.constants.iter().map(|constant| &*constant.name)).collect();
    match module.functions.iter().map(|function| &function.name).find(|name| !taken.insert(name)) {
        Some(name) => Err(Error::Formula(format!(
            "{option} needs the name `{name}`, which a formula takes. Rename its file, or give it another `name` line"
        ))),
        None => Ok(()),
    }
}
