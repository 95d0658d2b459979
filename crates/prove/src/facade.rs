//! Checks that each entry of a facade is bound to a function with the contract that its name and types promise.

use std::collections::BTreeSet;

use limbsmith_ir::facade::{Entry, Facade, Formal, Kind};
use limbsmith_ir::{Encoding, Expression, Mode, Module, Node, Operation, Param, Storage, Type};
use num_bigint::BigInt;

use crate::require;

/// A routine is proved against the goal of its own name. These are the entries that have the same goal.
const ROUTINES: [(&str, &str); 10] = [
    ("modis0", "is_zero"),
    ("modis1", "is_one"),
    ("modsign", "is_odd"),
    ("modcmp", "eq"),
    ("modexp", "to_bytes_be"),
    ("modimp", "import_be"),
    ("modnsqr", "sqr_n"),
    ("modpro", "progenitor"),
    ("modinv", "inv"),
    ("modqr", "is_square"),
];

/// The entries that may call a routine with no goal, each with that routine. They are only tested.
const TESTED: [(&str, &str); 12] = [
    ("nonzero", "nonzero"),
    ("divstep", "divstep"),
    ("prop", "propagate"),
    ("flatten", "flatten"),
    ("modfsb", "final_subtract"),
    ("modinv", "inv_from"),
    ("modqr", "is_square_from"),
    ("modsqrt", "root_from"),
    ("modsqrt", "root"),
    ("modshl", "shift_left"),
    ("modshr", "shift_right"),
    ("mod2r", "power_of_two"),
];

pub fn check(module: &Module) -> Result<(), String> {
    let Some(facade) = &module.facade else { return Ok(()) };
    require(module.side_fields.is_empty(), || "it is for one field".into())?;
    let formals = facade.entries.iter().flat_map(|entry| entry.formals.iter().map(|formal| &formal.name));
    let mut words = (facade.entries.iter().map(|entry| &entry.name).chain(formals))
        .chain(facade.aliases.iter().map(|alias| &alias.name))
        .chain(facade.settings.iter().map(|(name, _)| name));
    let is_plain = |name: &String| !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    require(is_plain(&facade.stem) && words.all(is_plain), || "a name is no identifier".into())?;
    let mut names = BTreeSet::new();
    for entry in &facade.entries {
        require(names.insert(&entry.name), || format!("`{}` is defined twice", entry.name))?;
        check_entry(module, facade, entry).map_err(|reason| format!("`{}`: {reason}", entry.name))?;
    }
    let is_used = |alias: &str| {
        facade.entries.iter().flat_map(|entry| &entry.formals).any(|formal| formal.kind.alias() == Some(alias))
    };
    let mut names = BTreeSet::new();
    let is_sound = |name| names.insert(name) && is_used(name);
    require(facade.aliases.iter().map(|alias| alias.name.as_str()).all(is_sound), || "a type is to spare".into())
}

fn check_entry(module: &Module, facade: &Facade, entry: &Entry) -> Result<(), String> {
    let names: BTreeSet<&String> = entry.formals.iter().map(|formal| &formal.name).collect();
    let optional = entry.formals.iter().filter(|formal| matches!(formal.kind, Kind::Optional(_))).count();
    let returns_rightly = |(place, formal): (usize, &Formal)| {
        !formal.returned || (place == 0 && formal.mode == Mode::Out && formal.kind.is_scalar())
    };
    let is_formed = names.len() == entry.formals.len() && optional == entry.fallback.iter().count();
    require(is_formed && entry.formals.iter().enumerate().all(returns_rightly), || "it is malformed".into())?;
    for call in entry.calls(module).ok_or("its callee is missing, or has other parameters")? {
        for (param, formals) in &call.arguments {
            require(suits(module, facade, param, formals), || format!("`{}` does not suit its type", formals[0].name))?;
        }
        let is_promised = match call.callee.operation() {
            Some(operation) => promised(module, &entry.name).contains(operation),
            None => ROUTINES.iter().chain(&TESTED).any(|pair| *pair == (&entry.name, &call.callee.name)),
        };
        require(is_promised, || "its contract is not the one that its name promises".into())?;
    }
    Ok(())
}

/// Whether the shapes agree, and each member of a named type is a valid input, and each output is a member.
fn suits(module: &Module, facade: &Facade, param: &Param, formals: &[&Formal]) -> bool {
    let (kind, word) = (&formals[0].kind, module.element.bits);
    match (&param.ty, kind) {
        (Type::Size, _) => kind.is_scalar() && formals[0].mode == Mode::In,
        (Type::Array(item, count), Kind::Limbs(own)) => count == own && item.scalar().is_some_and(|x| x.bits == word),
        (Type::Number(number @ Encoding { storage, bits, limbs, .. }), _) => match (storage, kind) {
            (Storage::Scalar, _) => kind.is_scalar() && formals[0].mode != Mode::InOut,
            (Storage::Bytes, _) => *kind == Kind::Bytes(limbs.len()),
            (Storage::Struct(_), Kind::Limbs(count)) => *bits == word && limbs.len() == *count,
            (Storage::Struct(_), Kind::Named(alias) | Kind::Optional(alias)) => {
                let holds = |named: &Encoding| {
                    (!param.mode.is_read() || named.within(number))
                        && (!param.mode.is_written() || number.within(named))
                };
                (formals[0].mode == Mode::In || matches!(kind, Kind::Named(_)))
                    && *bits == word
                    && facade.alias(alias).is_some_and(|alias| holds(&alias.encoding))
            }
            (Storage::Struct(_), _) => {
                let is_word = |formal: &&Formal| formal.mode == Mode::Out && formal.kind.is_scalar();
                *bits == word && formals.len() == limbs.len() && formals.iter().all(is_word)
            }
        },
        _ => false,
    }
}

/// The operations that give what the tools document for `name`; none if no operation says it.
fn promised(module: &Module, name: &str) -> Vec<Operation> {
    use Node::{Add, Constant, Input, Mul, Sub};
    let expression = |nodes: Vec<Node>| Expression { outputs: vec![nodes.len() - 1], nodes };
    let exact = |nodes| Operation::Quotient { expression: expression(nodes), shift: 0 };
    let constant = |value: BigInt| Operation::Modular(expression(vec![Constant(value)]));
    let prime = &module.prime;
    if let Some(factor) = name.strip_prefix("carry_scmul_").and_then(|factor| factor.parse().ok()) {
        return vec![Operation::Modular(expression(vec![Input(0), Constant(factor), Mul(0, 1)]))];
    }
    vec![match name.split_once("x_u").map_or(name, |(stem, _)| stem) {
        "add" | "carry_add" | "modadd" => Operation::Add,
        "sub" | "carry_sub" | "modsub" => Operation::Sub,
        "opp" | "carry_opp" | "modneg" => Operation::Neg,
        "mul" if name != "mul" => exact(vec![Input(0), Input(1), Mul(0, 1)]),
        "mul" | "carry_mul" | "modmul" | "modmli" => Operation::Mul,
        "square" | "carry_square" | "modsqr" => Operation::Sqr,
        "modhaf" => Operation::Half,
        "carry" | "to_montgomery" | "from_montgomery" | "nres" | "redc" | "modint" => Operation::Convert,
        "to_bytes" => return vec![Operation::Convert, exact(vec![Input(0)])],
        "from_bytes" | "relax" | "modcpy" => exact(vec![Input(0)]),
        "selectznz" | "cmovznz_u64" | "cmovznz_u32" | "cmovznz_u16" | "modcmv" => Operation::Select,
        "modcsw" => Operation::Swap,
        "addcarry" => exact(vec![Input(0), Input(1), Input(2), Add(0, 1), Add(3, 2)]),
        "subborrow" => exact(vec![Input(0), Input(1), Input(2), Sub(0, 1), Sub(3, 2)]),
        "modzer" => constant(0.into()),
        "set_one" | "modone" => constant(1.into()),
        "msat" => exact(vec![Constant(prime.clone())]),
        "divstep_precomp" => {
            let steps = (49 * prime.bits() + if prime.bits() < 46 { 80 } else { 57 }) / 17;
            constant(((prime + 1u8) >> 1u8).modpow(&steps.into(), prime))
        }
        "modinv" => Operation::Power(prime - 2),
        "modpro" => Operation::Power(prime >> ((prime - 1u8).trailing_zeros().unwrap_or(0) + 1)),
        _ => return Vec::new(),
    }]
}
