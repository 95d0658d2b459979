//! What the public APIs of Rust and Go have in common.

use limbsmith_ir::{Function, Module, Operation};
use num_bigint::BigInt;

/// The exported functions of each field, which have methods of their own.
const OF_A_FIELD: &str = "mul sqr add sub neg half from_u32 dot2 mul_u32 select cswap to_bytes zero one from_bytes \
    from_bytes_reduce from_bytes_be from_bytes_reduce_be to_bytes_be is_zero is_odd eq sqr_n pow inv batch_inv sqrt \
    is_square";

/// Likewise for Fp2 and curves.
const OTHERS: &str = "fe2_add fe2_sub fe2_neg fe2_conj fe2_mul fe2_sqr fe2_inv fe2_is_square fe2_is_zero fe2_eq \
    fe2_select fe2_cswap fe2_sqrt point_identity point_generator point_double point_neg point_add point_eq point_encode \
    point_decode point_mul point_mul_base point_mul2_vartime public_key dh";

/// Whether the API has the function `name`.
pub fn has(module: &Module, name: &str) -> bool {
    module.function(name).is_some_and(|function| function.exported && !is_formula(module, function))
}

/// Whether `function` is one of the user's formulas. A formula may have a name that this module's API does not use.
fn is_formula(module: &Module, function: &Function) -> bool {
    let is_among = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
    let own_name = &function.name[module.field_of(&function.name).prefix.len()..];
    let exports = module.functions.iter().filter(|function| function.exported);
    let is_present = match own_name.split_once('_') {
        Some((ty @ ("fe2" | "point"), _)) => {
            exports.flat_map(|function| &function.params).any(|param| super::struct_name(&param.ty) == Some(ty))
        }
        _ => !module.side_fields.is_empty(),
    };
    !(is_among(OF_A_FIELD, own_name) || is_among(OTHERS, own_name) && is_present)
}

/// The user's formulas.
pub fn formulas(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().filter(|function| function.exported && is_formula(module, function))
}

/// The square of i in Fp2, as the product's contract gives it.
pub fn nonresidue(module: &Module) -> Option<BigInt> {
    let Some(Operation::Modular(product)) = module.function("fe2_mul")?.operation() else { return None };
    let i = [0, 1, 0, 1].map(BigInt::from);
    let square = product.evaluate(&i, |value| value)?.into_iter().next()?;
    let least = (square % &module.prime + &module.prime) % &module.prime;
    Some(if &least * 2 > module.prime { least - &module.prime } else { least })
}
