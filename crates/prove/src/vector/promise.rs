//! What the name of an exported function on lanes promises.

use limbsmith_ir::vector::{Packing, lanewise};
use limbsmith_ir::{Body, Encoding, Expression, Function, Module, Operation};

use crate::require;

const MAX_LANES: usize = 1 << 10;

/// The structs among the parameters of `function`, each with its packing if it is a vector program.
fn structs(function: &Function) -> impl Iterator<Item = (&Encoding, Option<&Packing>)> {
    let packing = move |index: usize| match &function.body {
        Body::Vector(program) => program.packings.get(index)?.as_ref(),
        _ => None,
    };
    let params = function.params.iter().enumerate();
    params.flat_map(move |(index, param)| param.ty.numbers().into_iter().map(move |(_, it)| (it, packing(index))))
}

/// A struct of lanes means the same in all functions, and all exported ones give it the same bounds. An exported
/// `fev_NAME` with a contract does in each lane what `NAME` does, and no other vector program is exported.
pub fn check_export(module: &Module, function: &Function) -> Result<(), String> {
    for (own, packing) in structs(function).filter(|(_, packing)| packing.is_some()) {
        let agrees = |other: &Function| {
            structs(other).filter(|(theirs, _)| theirs.storage == own.storage).all(|(theirs, their_packing)| {
                their_packing.is_none_or(|_| their_packing == packing)
                    && (!(function.exported && other.exported) || theirs == own)
            })
        };
        require(module.functions.iter().all(agrees), || "its lanes are not those of the other functions".into())?;
    }
    let contract = match &function.body {
        _ if !function.exported => return Ok(()),
        Body::Vector(program) => Some(program.expression.clone()),
        Body::Kernel(operation, _) | Body::Formula(operation, _) => operation.polynomials(&module.prime),
        Body::Routine(_) => return Ok(()),
    };
    let is_kept = match promised(module, &function.name) {
        Some(promised) => contract == Some(promised),
        // A user's own formula may have any name.
        None => !matches!(function.body, Body::Vector(_)),
    };
    require(is_kept, || "its contract is not the one that its name promises".into())
}

fn promised(module: &Module, name: &str) -> Option<Expression> {
    let lanes = module.lengths.iter().find(|length| length.name == "lanes" && length.bytes <= MAX_LANES)?;
    let scalar = match name.strip_prefix("fev_")? {
        "load" | "store" => &Operation::Convert,
        name => module.function(name).filter(|scalar| scalar.exported)?.operation()?,
    };
    Some(lanewise(&scalar.polynomials(&module.prime)?, lanes.bytes))
}
