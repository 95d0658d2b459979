//! Fields with another tool's layout and interface, on our strategies. `docs/compat.md` describes both tools.

mod fiat;
mod kernels;
mod modarith;
mod relaid;

use limbsmith_ir::facade::{Entry, Formal, Kind, Tool, ToolSpec};
use limbsmith_ir::{Mode, Module};

use crate::{Basis, Candidate, ModuleBuilder, Pins, Refusal, Request, Survey};

/// What an interface depends on beside the field.
#[derive(Clone, Copy, Debug)]
pub struct Interface<'a> {
    pub tool: Tool,
    /// The tool's name for the field.
    pub stem: &'a str,
    /// modarith's Rust has other signatures than its C.
    pub is_rust: bool,
    /// The constants that get a `carry_scmul` of Fiat's.
    pub factors: &'a [u32],
}

/// The candidates that have `tool`'s layout for this prime. The pins of strategy, limbs and radix choose among its layouts.
pub fn survey(tool: Tool, request: &Request) -> Survey {
    match tool {
        Tool::Fiat => outcome("fiat", fiat::candidates(request)),
        Tool::Modarith => outcome("modarith", modarith::candidates(request)),
    }
}

/// The candidates that have arkworks' limbs, which are those of Fiat's Montgomery form.
pub fn survey_for_arkworks(request: &Request) -> Survey {
    let found = match request.pins.strategy.as_deref() {
        None | Some("montgomery" | "saturated-montgomery") => fiat::montgomery::candidates(request),
        Some(_) => Err("its one strategy is saturated-montgomery".into()),
    };
    outcome("arkworks", found)
}

fn outcome(tool: &str, found: Result<Vec<Candidate>, String>) -> Survey {
    match found {
        Ok(candidates) => Survey { candidates, refusals: Vec::new() },
        Err(reason) => {
            Survey { candidates: Vec::new(), refusals: vec![Refusal { method: format!("--compat {tool}"), reason }] }
        }
    }
}

/// The interface on a candidate from [`survey`], with the entries named in `only`, or else with all.
///
/// The second result has the name of every entry.
pub fn field(interface: &Interface, basis: Basis, only: &[String]) -> Result<(Module, Vec<String>), String> {
    let mut module = ModuleBuilder::empty(basis, &[]);
    let mut facade = match interface.tool {
        Tool::Fiat => fiat::add(&mut module, interface)?,
        Tool::Modarith => modarith::add(&mut module, interface)?,
    };
    let names = facade.entries.iter().map(Entry::name).collect();
    facade.entries.retain(|entry| only.is_empty() || only.contains(&entry.name()));
    let formals = || facade.entries.iter().flat_map(|entry| &entry.formals);
    facade.aliases.retain(|alias| formals().any(|formal| formal.kind.alias() == Some(&alias.name)));
    module.set_facade(facade);
    Ok((module.finish(), names))
}

/// The candidates of `strategy` under `layout`'s pins and the user's pins of methods.
fn candidates_of(request: &Request, strategy: &str, layout: Pins) -> Result<Vec<Candidate>, String> {
    let Pins { limbs, radix, element, .. } = layout;
    let pins = Pins { strategy: Some(strategy.into()), limbs, radix, element, ..request.pins.clone() };
    let Survey { mut candidates, refusals } = crate::survey(&Request { pins: pins.clone(), ..request.clone() });
    candidates.retain(|candidate| pins.element.as_ref().is_none_or(|element| *element == candidate.element));
    match refusals.into_iter().next() {
        _ if !candidates.is_empty() => Ok(candidates),
        Some(refusal) => Err(refusal.reason),
        None => Err("no method has this layout".into()),
    }
}

fn formal(name: &str, mode: Mode, kind: &Kind) -> Formal {
    Formal { name: name.into(), mode, kind: kind.clone(), returned: false }
}

fn entry(spec: ToolSpec, callee: &str, summary: &str, formals: Vec<Formal>) -> Entry {
    Entry { spec, summary: summary.into(), formals, callee: callee.into(), fallback: None }
}
