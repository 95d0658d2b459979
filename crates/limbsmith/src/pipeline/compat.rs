//! `--compat`: a field with another tool's interface. `docs/compat.md` describes both.

use limbsmith_curve::{Form, named_curves};
use limbsmith_ir::Module;
use limbsmith_ir::facade::{Facade, Tool};
use limbsmith_synth::Basis;
use limbsmith_synth::compat::Interface;
use num_bigint::BigInt;

use super::only;
use crate::choices::Compat;
use crate::error::Error;
use crate::language::Language;
use crate::rank::SCMUL;
use crate::recipe::Recipe;

/// The tool's interface on the best candidate.
pub(super) fn build(tool: Tool, recipe: &Recipe, basis: Basis) -> Result<Module, Error> {
    let (Basis { request, candidate, .. }, name, options) = (basis, &*recipe.name, &recipe.options);
    let has_scmul = tool == Tool::Fiat && !candidate.is_saturated();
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
    let interface = Interface { tool, stem, is_rust: options.language == Language::Rust, factors: &factors };
    let (module, names) = limbsmith_synth::compat::field(&interface, basis, &options.only).map_err(|reason| {
        Error::Options(format!(
            "--compat {} has no code for this layout: {reason}",
            options.compat.map_or("", Compat::name)
        ))
    })?;
    only::confirm_names(&options.only, &names, &module.facade.as_ref().map(Facade::prefix).unwrap_or_default())?;
    Ok(module)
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
