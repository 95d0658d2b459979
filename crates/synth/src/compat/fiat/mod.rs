//! The interfaces of Fiat-Crypto's `unsaturated_solinas`, `word_by_word_montgomery` and `solinas_reduction`.

mod divstep;
mod layout;
pub(super) mod montgomery;
mod primitives;
mod saturated;
mod solinas;

use limbsmith_ir::facade::{Alias, Entry, Facade, Kind, Tool, ToolSpec};
use limbsmith_ir::{Encoding, Mode};

use super::{Interface, entry, formal, kernels};
use crate::ModuleBuilder;
use crate::strategy::common::select;
use crate::{Candidate, Request};

pub fn candidates(request: &Request) -> Result<Vec<Candidate>, String> {
    let pins = &request.pins;
    match pins.strategy.as_deref() {
        Some("solinas") => solinas::candidates(request),
        Some("montgomery" | "saturated-montgomery") => montgomery::candidates(request),
        Some("saturated-solinas") => saturated::candidates(request),
        Some(_) => Err("its strategies are solinas, montgomery and saturated-solinas".into()),
        None if layout::prefers_solinas(&request.prime) => {
            solinas::candidates(request).or_else(|reason| montgomery::candidates(request).map_err(|_| reason))
        }
        None => montgomery::candidates(request),
    }
}

/// Adds the functions behind the interface to `module`.
pub fn add(module: &mut ModuleBuilder, interface: &Interface) -> Result<Facade, String> {
    let candidate = module.basis().candidate;
    let field = candidate.design.arithmetic().ok_or("the strategy has loops")?;
    let mut entries = primitives::add(module, candidate.is_saturated())?;
    let (aliases, own) = match module.element().montgomery_bits {
        0 if candidate.is_saturated() => (Vec::new(), saturated::add(module, candidate)),
        0 => solinas::add(module, field, interface.factors)?,
        _ => montgomery::add(module, field)?,
    };
    entries.extend(own);

    let limbs = Kind::Limbs(module.element().limbs.len());
    module.add(select("select_words", &kernels::any_words(module.element()), false)?);
    let summary = "Sets out1 to arg2 if arg1 is 0, and else to arg3.";
    entries.push(function(ToolSpec::Selectznz, "select_words", summary, &[&limbs], &[&Kind::Bit, &limbs, &limbs]));
    Ok(Facade { tool: Tool::Fiat, stem: interface.stem.into(), aliases, settings: Vec::new(), entries })
}

/// An entry with the parameters `out1`, `out2` and so on, and then `arg1`, `arg2` and so on.
fn function(spec: ToolSpec, callee: &str, summary: &str, outputs: &[&Kind], inputs: &[&Kind]) -> Entry {
    let numbered = |stem: &str, mode, kinds: &[&Kind]| -> Vec<_> {
        kinds.iter().zip(1..).map(|(kind, number)| formal(&format!("{stem}{number}"), mode, kind)).collect()
    };
    entry(spec, callee, summary, [numbered("out", Mode::Out, outputs), numbered("arg", Mode::In, inputs)].concat())
}

/// The type `STEM_field_element`, and the kind of its parameters.
fn alias(stem: &str, summary: &str, encoding: &Encoding) -> (Alias, Kind) {
    let name = format!("{stem}_field_element");
    (Alias { name: name.clone(), summary: summary.into(), encoding: encoding.clone() }, Kind::Named(name))
}
