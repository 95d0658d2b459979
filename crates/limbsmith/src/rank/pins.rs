//! Says which pin is at fault when no candidate meets them all.

use std::collections::BTreeSet;

use limbsmith_synth::{Candidate, Pins, Refusal, Request};

use super::survey::survey;
use crate::error::Error;
use crate::options::Options;

/// An option, the value that it is pinned to, and that which a candidate has.
type Pin = (&'static str, fn(&Pins) -> Option<String>, fn(&Candidate) -> String);

const PINS: [Pin; 6] = [
    ("--strategy", |pins| pins.strategy.clone(), |candidate| candidate.strategy.into()),
    ("--limbs", |pins| pins.limbs.map(|limbs| limbs.to_string()), |candidate| candidate.limbs().to_string()),
    ("--radix", |pins| pins.radix.map(|radix| radix.to_string()), |candidate| candidate.radix.to_string()),
    ("--product", |pins| pins.product.clone(), |candidate| candidate.product.into()),
    ("--reduction", |pins| pins.reduction.clone(), |candidate| candidate.reduction.into()),
    ("--carry", |pins| pins.carry.clone(), |candidate| candidate.carry.into()),
];

/// The error for a `request` that has no candidate. `refusals` has the reason of each strategy.
pub(super) fn refusal(options: &Options, request: &Request, refusals: &[Refusal]) -> Error {
    let unpinned = Request { pins: Pins::default(), ..request.clone() };
    let free = survey(options, &unpinned).map_or(Vec::new(), |survey| survey.candidates);
    let given: Vec<(&Pin, String)> = PINS.iter().filter_map(|pin| Some((pin, pin.1(&request.pins)?))).collect();
    let named: Vec<String> = given.iter().map(|((option, ..), value)| format!("{option} {value}")).collect();
    let subject = if named.is_empty() { "these options".into() } else { named.join(" ") };
    let mut message = format!("no method meets {subject} for this prime with {}-bit words", request.capabilities.word);

    // A strategy that would not serve without the pins says nothing about them.
    let bears_on_pins = |refusal: &&Refusal| {
        free.is_empty()
            || options.compat.is_some()
            || request.pins.strategy.is_some()
            || free.iter().any(|it| it.strategy == refusal.method)
    };
    message.extend(refusals.iter().filter(bears_on_pins).map(|no| format!("\n  {}: {}", no.method, no.reason)));
    for ((option, _, value_of), _) in given.iter().filter(|_| !free.is_empty()) {
        let mut seen = BTreeSet::new();
        let values: Vec<String> = free.iter().map(value_of).filter(|value| seen.insert(value.clone())).collect();
        message += &format!("\nWithout pins, the candidates have {option} {}.", values.join(", "));
    }
    Error::Options(message + "\n`limbsmith explain` without the pins lists them all")
}
