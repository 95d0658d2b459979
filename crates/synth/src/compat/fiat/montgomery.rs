//! Fiat's word-by-word Montgomery functions. Every element is below p, so its limbs are unique.

use limbsmith_ir::facade::{Alias, Entry, Kind};
use limbsmith_ir::{Encoding, Function, Interval, Module, Node, Storage, Type, pow2};
use num_bigint::BigInt;

use super::{alias, divstep, function};
use crate::api::builder::{RoutineBuilder, word};
use crate::builder::uniform_weights;
use crate::compat::candidates_of;
use crate::compat::kernels::{self, any_words, exactly, kernel, modulo};
use crate::strategy::Arithmetic;
use crate::{Candidate, Pins, Request};

pub fn candidates(request: &Request) -> Result<Vec<Candidate>, String> {
    let (prime, word) = (&request.prime, request.capabilities.word);
    let count = prime.bits().div_ceil(word.into()) as usize;
    if !request.pins.allow_layout(count, word.into()) {
        return Err(format!("its Montgomery form has {count} limbs of {word} bits for this prime"));
    }
    let (weights, values) = (uniform_weights(word, count), Interval::below(prime.clone()));
    let integer = Encoding::carried(Storage::Struct("fe".into()), word, &weights, values);
    let element = Encoding { montgomery_bits: word * count as u32, ..integer };
    candidates_of(request, "saturated-montgomery", Pins { element: Some(element), ..Pins::default() })
}

/// Fiat asks for values below p. Its users pass others before they test the range, so these two keep any that fit.
fn conversions(module: &Module) -> Result<[Function; 2], String> {
    let (fe, bytes) = (&module.element, Encoding::any_bytes(module.byte_count()));
    let words = Encoding::carried(fe.storage.clone(), fe.bits, &fe.weights(), bytes.value.clone());
    let same = || exactly(vec![Node::Input(0)]);
    Ok([
        kernel(fe.bits, ("words_to_bytes", ""), same(), &[&bytes, &words], |b, x| {
            b.repack(&x[0], &bytes.weights(), 8)
        })?,
        kernel(fe.bits, ("bytes_to_words", ""), same(), &[&words, &bytes], |b, x| {
            b.repack(&x[0], &fe.weights(), fe.bits)
        })?,
    ])
}

fn element(module: &Module, name: &str, residue: BigInt) -> Result<Function, String> {
    let value = &residue * pow2(module.element.montgomery_bits) % &module.prime;
    kernels::constant(name, modulo(vec![Node::Constant(residue)]), &module.element, &value)
}

fn add_nonzero(module: &mut Module) {
    let (f, fe) = (RoutineBuilder::private("nonzero", "Returns the OR of the limbs."), &module.element);
    let (result, a) = (f.output("result", &word(fe.bits)), f.input("a", &Type::Number(any_words(fe))));
    f.set(result, (1..fe.limbs.len()).fold(a.at(0), |all, i| all | a.at(i)));
    f.finish(module);
}

pub fn add(module: &mut Module, field: &dyn Arithmetic) -> Result<(Vec<Alias>, Vec<Entry>), String> {
    let (prime, fe) = (module.prime.clone(), module.element.clone());
    let steps = divstep::count(&prime);
    module.functions.extend(conversions(module)?);
    module.functions.extend([
        kernels::to_montgomery(field, &prime, &any_words(&fe))?,
        element(module, "one", 1.into())?,
        element(module, "divstep_scale", ((&prime + 1u8) >> 1u8).modpow(&steps.into(), &prime))?,
    ]);
    add_nonzero(module);
    divstep::add(module)?;

    let integer = Encoding { montgomery_bits: 0, ..fe.clone() };
    let (inside, ref form) = alias("montgomery_domain", "An element in Montgomery form.", &fe);
    let (outside, ref plain) = alias("non_montgomery_domain", "An element as a plain integer.", &integer);
    let (limbs, signed) = (&Kind::Limbs(fe.limbs.len()), &Kind::Limbs(fe.limbs.len() + 1));
    let (bytes, state) = (&Kind::Bytes(module.byte_count()), [&Kind::Word, signed, signed, limbs, limbs]);
    let scale = format!("Sets out1 to 2^-{steps} in Montgomery form, the factor that ends an inversion by divsteps.");
    let entries = vec![
        function("mul", "mul", "Sets out1 to arg1 * arg2.", &[form], &[form, form]),
        function("square", "sqr", "Sets out1 to arg1^2.", &[form], &[form]),
        function("add", "add", "Sets out1 to arg1 + arg2.", &[form], &[form, form]),
        function("sub", "sub", "Sets out1 to arg1 - arg2.", &[form], &[form, form]),
        function("opp", "neg", "Sets out1 to -arg1.", &[form], &[form]),
        function("from_montgomery", "to_integer", "Takes arg1 out of Montgomery form.", &[plain], &[form]),
        function("to_montgomery", "to_montgomery", "Brings arg1 into Montgomery form.", &[form], &[plain]),
        function("nonzero", "nonzero", "Sets out1 to 0 just if every limb of arg1 is 0.", &[&Kind::Word], &[limbs]),
        function("to_bytes", "words_to_bytes", "Writes a plain integer, little-endian.", &[bytes], &[limbs]),
        function("from_bytes", "bytes_to_words", "Reads a little-endian integer, unreduced.", &[limbs], &[bytes]),
        function("set_one", "one", "Sets out1 to 1.", &[form], &[]),
        function("msat", "modulus", "Sets out1 to p, with a limb for the sign.", &[signed], &[]),
        function("divstep", "divstep", divstep::SUMMARY, &state, &state),
        function("divstep_precomp", "divstep_scale", &scale, &[limbs], &[]),
    ];
    Ok((vec![inside, outside], entries))
}
