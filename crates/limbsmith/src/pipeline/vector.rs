//! What vectors add to a module: the choice of ladder, `--lanes` and `--slices`.

use std::collections::HashSet;

use limbsmith_curve::Curve;
use limbsmith_ir::vector::Set;
use limbsmith_ir::{Function, Module};
use limbsmith_synth::curve::Wishes;
use limbsmith_synth::vector::{self, Cost, LadderOptions, Unit};
use limbsmith_synth::{Basis, ModuleBuilder};

use crate::choices::{FixedBase, Ladder, Optimize};
use crate::error::Error;
use crate::language::Language;
use crate::rank::Ranking;
use crate::recipe::{Recipe, VECTOR_LANES};
use crate::target::Target;

/// The time of AVX-512 is known only from a model. Unless the user names that target, it must be this many times as fast.
const LEAST_MODELLED_GAIN: f64 = 1.5;

type Prices<'a> = &'a dyn Fn(&Function) -> Cost;

/// The target as the user named it.
fn asked_target(recipe: &Recipe) -> Target {
    recipe.platform.map_or(recipe.given.target, |platform| platform.target)
}

/// The vector units of the target, or else why it has none.
fn units<'a>(recipe: &Recipe, target: Target, cost: Prices<'a>) -> Result<Vec<Unit<'a>>, String> {
    let (options, asked) = (&recipe.options, asked_target(recipe));
    // In Rust, one target stands for all those with ADX.
    let is_rust = options.language == Language::Rust;
    let sets: &[Set] = match if is_rust && target == Target::X86_64Adx { asked } else { target } {
        _ if options.language == Language::Go => return Err("vectors need --lang c or --lang rust".into()),
        _ if options.optimize == Optimize::Size => {
            return Err("vector code is long, and --optimize size asks for short code".into());
        }
        Target::X86_64Avx2 => &[Set::Avx2],
        Target::X86_64Avx512 | Target::X86_64Dispatch | Target::Native => &[Set::Avx2, Set::Avx512],
        Target::Aarch64 | Target::Armv7Neon => &[Set::Neon],
        _ => return Err(format!("the target {target} has no vectors, as x86-64-avx2, aarch64 and armv7-neon have")),
    };
    let is_tested = is_rust || target == Target::X86_64Dispatch;
    let least_gain = |set| if set == Set::Avx512 && asked != Target::X86_64Avx512 { LEAST_MODELLED_GAIN } else { 1.0 };
    Ok(sets.iter().map(|&set| Unit { set, is_tested, least_gain: least_gain(set), cost }).collect())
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
    recipe: &Recipe,
) -> Result<Vec<String>, Error> {
    let (target, cost, options) = (ranking.target, vector_cost(ranking), &recipe.options);
    // The handicap is that of a core without IFMA.
    let step_cost = |step: &Function| {
        let (cost, cpu) = (cost(step), options.cpu.filter(|_| !step.vector_program().is_some_and(|it| it.is_wide())));
        Cost { cycles: cpu.map_or(1.0, |cpu| cpu.entry().vector_handicap) * cost.cycles, ..cost }
    };
    let is_cramped = module.table_room() < ModuleBuilder::FULL_ROOM && options.ladder != Some(Ladder::Vector);
    let units = |cost| {
        if is_cramped {
            Err("vectors need more stack than --max-stack allows".into())
        } else {
            units(recipe, target, cost)
        }
    };
    let for_ladder = if target.is_arm() || options.language != Language::C {
        Err("the 4-way ladder is for C on x86-64 with AVX2".into())
    } else {
        units(&step_cost)
    };
    let for_batch = units(&cost).unwrap_or_default();
    let ladder = LadderOptions {
        is_vector: options.ladder.map(|ladder| ladder == Ladder::Vector),
        has_base_ladder: options.fixed_base == FixedBase::Ladder,
        units: for_ladder.as_deref().unwrap_or_default(),
        batch_units: options.lanes.map(|_| &for_batch[..]),
    };
    let wishes = Wishes { ladder, has_signatures: options.signatures };
    let Some(choice) = limbsmith_synth::curve::add(module, curve, scalars, &wishes) else { return Ok(Vec::new()) };
    let estimates =
        |vector: f64| format!("an estimated {vector:.0} cycles in vectors, and {:.0} without", choice.scalar_cycles);
    let note = match (&choice.layouts[..], choice.vector_cycles) {
        ([], Some(cycles)) => Some(format!("the ladder is scalar: {}", estimates(cycles))),
        (layouts, Some(cycles)) => {
            Some(format!("the ladder is in vectors, as {}: {}", either(layouts), estimates(cycles)))
        }
        _ if ladder.is_vector == Some(true) => {
            let reason = for_ladder.err().unwrap_or("no layout of limbs suits a prime of this size".into());
            return Err(Error::Options(format!("--ladder vector cannot be met: {reason}")));
        }
        _ => None,
    };
    let on_batch = choice.batch_layouts.map(|layouts| match &layouts[..] {
        [] => "dh_batch does one key agreement after another".into(),
        layouts => format!("dh_batch is in vectors, as {}", either(layouts)),
    });
    Ok(note.into_iter().chain(on_batch).collect())
}

fn either(layouts: &[String]) -> String {
    layouts.join(", or as ")
}

/// Adds what `--lanes` asks for to `module`, which has its formulas, and returns a note on it.
pub(super) fn add_lanes(
    module: &mut ModuleBuilder,
    ranking: &Ranking,
    recipe: &Recipe,
) -> Result<Option<String>, Error> {
    let (Some(lanes), cost) = (recipe.options.lanes, vector_cost(ranking)) else { return Ok(None) };
    // One type cannot have two layouts. In C it is in vectors only where every processor has them. Rust can do the same
    // slowly without them, so there it takes the unit that most processors have, unless another is named.
    let units = units(recipe, ranking.target, &cost).and_then(|mut units| {
        let is_usual = |set| set != Set::Avx512 || asked_target(recipe) == Target::X86_64Avx512;
        units.retain(|unit| !unit.is_tested || recipe.options.language == Language::Rust && is_usual(unit.set));
        if units.is_empty() { Err("the type must suit processors without AVX2".into()) } else { Ok(units) }
    });
    let layout = vector::add_lanes(module, lanes, units.as_deref().unwrap_or_default());
    check_names(module.module(), "--lanes")?;
    Ok(Some(match layout {
        Some(layout) => format!("the lanes are in vectors, each as {layout}"),
        None => format!("the lanes are separate elements: {}", units.err().unwrap_or(VECTOR_LANES.into())),
    }))
}

/// The same for `--slices`.
pub(super) fn add_slices(
    module: &mut ModuleBuilder,
    ranking: &Ranking,
    recipe: &Recipe,
) -> Result<Option<String>, Error> {
    if !recipe.options.slices {
        return Ok(None);
    }
    let cost = vector_cost(ranking);
    let units = units(recipe, ranking.target, &cost).unwrap_or_default();
    let layouts = limbsmith_synth::slices::add(module, &units, recipe.options.language != Language::Rust);
    check_names(module.module(), "--slices")?;
    Ok((!layouts.is_empty())
        .then(|| format!("the slices are in vectors where those win, each item as {}", either(&layouts))))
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
