//! What the name of an exported function on lanes promises.

use limbsmith_ir::vector::{Packing, lanewise};
use limbsmith_ir::{Body, Encoding, Function, Module, Operation, Storage};

use crate::require;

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
/// `fev_NAME` with a contract does in each lane what `NAME` does.
pub fn check_export(module: &Module, function: &Function) -> Result<(), String> {
    for (own, packing) in structs(function).filter(|(own, packing)| packing.is_some() && own.storage != Storage::Scalar)
    {
        let agrees = |other: &Function| {
            structs(other).filter(|(theirs, _)| theirs.storage == own.storage).all(|(theirs, their_packing)| {
                their_packing.is_none_or(|_| their_packing == packing)
                    && (!(function.exported && other.exported) || theirs == own)
            })
        };
        require(module.functions.iter().all(agrees), || "its lanes are not those of the other functions".into())?;
    }
    let (true, Some(name)) = (function.exported, function.name.strip_prefix("fev_")) else { return Ok(()) };
    let Some(lanes) = module.lengths.iter().find(|length| length.name == "lanes") else { return Ok(()) };
    let contract = match &function.body {
        Body::Vector(program) => Some(program.expression.clone()),
        Body::Kernel(operation, _) | Body::Formula(operation, _) => operation.polynomials(&module.prime),
        Body::Routine(_) => return Ok(()),
    };
    let scalar = match name {
        "load" | "store" => Some(&Operation::Convert),
        _ => module.function(name).filter(|scalar| scalar.exported).and_then(Function::operation),
    };
    // A user's own formula may have such a name.
    let Some(scalar) = scalar.and_then(|operation| operation.polynomials(&module.prime)) else { return Ok(()) };
    require(lanes.bytes <= 1 << 10 && contract == Some(lanewise(&scalar, lanes.bytes)), || {
        "its contract is not the one that its name promises".into()
    })
}
