//! Builds the programs on the chosen candidates. Nothing here is trusted: the next step proves the result.

use limbsmith_ir::Module;

use super::{compat, vector};
use crate::additions::Additions;
use crate::error::Error;
use crate::job::Choice;
use crate::rank::Ranking;
use crate::recipe::Recipe;

/// What it decides on the way goes into the notes of `choice`.
pub(super) fn build(recipe: &Recipe, Choice { base, scalars }: &mut Choice) -> Result<Module, Error> {
    let (subject, options) = (recipe.subject.get(), &recipe.options);
    if let Some(tool) = options.compat {
        return compat::build(tool, &recipe.name, base, options);
    }
    let (mut module, costs) = (field(base), base.formula_costs());
    if let (Some(curve), Some(scalars)) = (subject.curve(), scalars) {
        limbsmith_synth::curve::add(&mut module, field(scalars), curve, base.compiler(&costs));
        if subject.has_ladder() {
            vector::add_to_curve(&mut module, curve, base, options)?;
        }
    }
    Additions::of(options)?.add(&mut module, &base.compiler(&costs))?;
    vector::add_lanes(&mut module, base, options)?;
    Ok(module)
}

fn field(ranking: &Ranking) -> Module {
    limbsmith_synth::field(&ranking.request, &ranking.best().candidate, &ranking.costs())
}
