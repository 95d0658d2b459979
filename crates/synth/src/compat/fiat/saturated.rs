//! Fiat's Solinas reduction on full words. It has only products, whose operands are any words.

use limbsmith_ir::facade::{Entry, Kind};
use limbsmith_ir::{Module, Operation};

use super::function;
use crate::compat::candidates_of;
use crate::compat::kernels::{any_words, kernel};
use crate::compat::relaid::any_of;
use crate::{Candidate, Request};

pub fn candidates(request: &Request) -> Result<Vec<Candidate>, String> {
    let on_any_words = |mut candidate: Candidate| {
        let (field, words) = (candidate.design.arithmetic().ok_or("it has loops")?, &any_words(&candidate.element));
        let product = |name, operation, count| {
            let summary = field.describe(operation == Operation::Sqr);
            kernel(words.bits, (name, &summary), operation, &vec![words; count], |b, x| {
                field.dot(b, &[(&x[0], &x[x.len() - 1])])
            })
        };
        (candidate.mul, candidate.sqr) = (product("mul", Operation::Mul, 3)?, product("sqr", Operation::Sqr, 2)?);
        Ok(candidate)
    };
    any_of(candidates_of(request, "saturated-solinas", request.pins.clone())?.into_iter().map(on_any_words))
}

pub fn add(module: &mut Module, candidate: &Candidate) -> Vec<Entry> {
    module.element = any_words(&candidate.element);
    module.functions.retain(|function| !["mul", "sqr"].contains(&&*function.name));
    module.functions.extend([candidate.mul.clone(), candidate.sqr.clone()]);
    let limbs = &Kind::Limbs(candidate.limbs());
    vec![
        function("mul", "mul", "Sets out1 to arg1 * arg2. Any of them may be p or more.", &[limbs], &[limbs, limbs]),
        function("square", "sqr", "Sets out1 to arg1^2. Either may be p or more.", &[limbs], &[limbs]),
    ]
}
