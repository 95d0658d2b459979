//! The prover. This crate is trusted; `docs/soundness.md` says how far.
//!
//! It imports nothing from the search. It builds each goal itself, from the prime, the encodings and the
//! operation, and takes only hints from the generator. The one way to get a [`Proved`] is [`prove`].

mod divsteps;
mod duty;
mod facade;
mod formula;
mod kernel;
mod polynomial;
mod routine;
mod signature;
pub mod vector;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::Statement;
use limbsmith_ir::{Body, Field, Function, Module};
use num_bigint::BigInt;

use crate::duty::Duty;
use crate::routine::meaning::Goals;

/// The assumption of every function that relies on the theorems of Fermat and Euler.
pub const PRIMALITY: &str = "p is prime";

/// Why a function was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot prove `{function}`: {reason}")]
pub struct ProofError {
    pub function: String,
    pub reason: String,
}

/// What is known of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// It meets its contract for all inputs.
    Proved,
    /// It meets its contract if these assumptions hold.
    Assumed(Vec<String>),
    /// Its types and its secrecy are checked, and its result is only tested.
    Tested,
}

/// A module that the checker has accepted.
#[derive(Clone, Debug)]
pub struct Proved {
    module: Module,
    /// For each function: its status, and the assumptions that it names.
    findings: HashMap<String, (Status, BTreeSet<String>)>,
}

impl Proved {
    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn status(&self, function: &str) -> Option<&Status> {
        self.findings.get(function).map(|(status, _)| status)
    }

    /// Keeps of the API only the functions that are `wanted`, and of the rest only what those need.
    ///
    /// The proofs still hold, since each rests only on the function's own callees and constants.
    pub fn narrow(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let module = &mut self.module;
        module.functions.iter_mut().for_each(|function| function.exported &= is_wanted(&function.name));
        if let Some(facade) = &mut module.facade {
            facade.entries.retain(|entry| is_wanted(&entry.name));
        }
        module.drop_unneeded();
    }

    /// Empties the hints that were for the proof. Those of a large product take far more memory than its code.
    pub fn drop_hints(&mut self) {
        let is_for_proof = |it: &Statement| matches!(it, Statement::Hint(hint) if !matches!(hint, Hint::Lanes(_)));
        for function in &mut self.module.functions {
            if let Body::Kernel(_, kernel) = &mut function.body {
                kernel
                    .body
                    .iter_mut()
                    .filter(|it| is_for_proof(it))
                    .for_each(|it| *it = Statement::Hint(Hint::Learn(Vec::new())));
            }
        }
    }

    /// The assumptions that the module's routines and statuses name.
    pub fn assumptions(&self) -> BTreeSet<&str> {
        self.module.functions.iter().flat_map(|function| &self.findings[&function.name].1).map(String::as_str).collect()
    }
}

/// Proves every kernel and formula of `module`, checks every routine, and proves each that has a duty.
pub fn prove(module: Module) -> Result<Proved, ProofError> {
    signature::check_module(&module).map_err(|reason| ProofError { function: "the module".into(), reason })?;
    let mut findings = HashMap::new();
    let parts: Vec<Cow<Module>> = module.fields().map(|field| part(&module, field)).collect();
    let mut fields: Vec<Goals> = module.fields().map(|field| Goals::new(&module, field)).collect();
    for (index, function) in module.functions.iter().enumerate() {
        let home = module.fields().position(|field| field.prefix == module.field_of(&function.name).prefix);
        let goals = &mut fields[home.unwrap_or(0)];
        let mut assumptions = BTreeSet::new();
        let promised = signature::check_export(&module, function).and(vector::check_export(&module, function));
        let status = promised.and_then(|()| match &function.body {
            Body::Vector(_) => vector::prove(module.field_of(&function.name).prime, function).map(|()| Status::Proved),
            Body::Kernel(operation, body) => {
                let prime = module.field_of(&function.name).prime;
                kernel::prove(prime, &function.params, operation, body).map(|()| Status::Proved)
            }
            Body::Formula(operation, body) => {
                let place = |part: &Module| part.functions.iter().position(|own| own.name == function.name);
                let home = parts.iter().find_map(|part| Some((part, place(part)?)));
                let (part, place) = home.ok_or("it belongs to no field")?;
                formula::prove(part, place, operation, body).map(|()| Status::Proved)
            }
            Body::Routine(_) => {
                assumptions.extend(routine::check(&module, index)?);
                match duty::of(&module, module.field_of(&function.name), function, goals.is_promised(function)) {
                    Duty::None => Ok(Status::Tested),
                    Duty::Goal => goals.prove(function),
                    Duty::Divsteps => divsteps::prove(&module, function),
                }
            }
        });
        let status = status.and_then(|status| goals.admit(function, status));
        let status = status.map_err(|reason| ProofError { function: function.name.clone(), reason })?;
        if let Status::Assumed(named) = &status {
            assumptions.extend(named.iter().cloned());
        }
        findings.insert(function.name.clone(), (status, assumptions));
    }
    drop((parts, fields));
    facade::check(&module).map_err(|reason| ProofError { function: "the facade".into(), reason })?;
    Ok(Proved { module, findings })
}

/// The functions of one field as a module of their own, so that no formula can rely on a contract for another prime.
fn part<'m>(module: &'m Module, field: Field) -> Cow<'m, Module> {
    if module.side_fields.is_empty() {
        return Cow::Borrowed(module);
    }
    let own = module.functions.iter().filter(|function| module.field_of(&function.name) == field);
    let (functions, constants) = (own.cloned().collect(), module.constants.clone());
    Cow::Owned(Module { functions, constants, ..Module::new(field.prime.clone(), field.element.clone()) })
}

/// Proves one kernel against its own contract.
pub fn prove_kernel(prime: &BigInt, function: &Function) -> Result<(), ProofError> {
    let proof = || {
        let Body::Kernel(operation, body) = &function.body else { return Err("it is no kernel".into()) };
        signature::check_modulus(prime)?;
        signature::check_params(&function.params)?;
        kernel::prove(prime, &function.params, operation, body)
    };
    proof().map_err(|reason| ProofError { function: function.name.clone(), reason })
}

/// `Ok` if `holds`, else the reason.
fn require(holds: bool, reason: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(reason()) }
}
