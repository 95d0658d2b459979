//! Lanes and `dh_batch`, each lane against big integers.

use limbsmith_curve::Curve;
use limbsmith_ir::{Function, Mode};
use num_bigint::BigInt;
use rand::Rng;

use super::field::{BUSY, Model};
use super::{Passing, Script, Subject, curve, hex};

pub fn exercise(subject: &Subject, model: &mut Model, script: &mut Script) {
    let Some(lanes) = subject.module.lengths.iter().find(|length| length.name == "lanes") else { return };
    let on_lanes = |function: &&Function| {
        function.params.iter().all(|param| matches!(Passing::of(param), Passing::Registers("fev", _)))
    };
    let mut registers: Vec<Vec<BigInt>> =
        (0..BUSY).map(|register| load(model, script, register, lanes.bytes)).collect();
    for _ in 0..2 * model.rounds() {
        for function in subject.exported().filter(on_lanes) {
            // Results stay for later calls, which so meet limbs that no load gives.
            let fresh = script.rng.random_range(0..2 * BUSY);
            if fresh < BUSY {
                registers[fresh] = load(model, script, fresh, lanes.bytes);
            }
            step(subject, function, &mut registers, model, script);
        }
    }
    if let Some(curve) = subject.curve.as_ref().filter(|_| subject.has("dh_batch")) {
        agree(curve, subject.module.byte_count(), script);
    }
}

/// Fills an `fev` register with edge values, and returns them.
fn load(model: &mut Model, script: &mut Script, register: usize, lanes: usize) -> Vec<BigInt> {
    (0..lanes).for_each(|lane| model.load_edge(script, lane));
    script.call(format!("fev_load {register} 0"));
    model.registers[..lanes].to_vec()
}

fn step(subject: &Subject, function: &Function, registers: &mut [Vec<BigInt>], model: &mut Model, script: &mut Script) {
    let (field, name) = (model.field.clone(), &function.name);
    let scalar = name.strip_prefix("fev_").and_then(|name| subject.module.function(name));
    let polynomials = scalar.and_then(|scalar| scalar.operation()?.polynomials(field.value()));
    let outputs = function.params.iter().filter(|param| param.mode == Mode::Out).count();
    let inputs: Vec<usize> = (outputs..function.params.len()).map(|_| script.rng.random_range(0..BUSY)).collect();
    let in_lane = |lane: usize| {
        let numbers: Vec<BigInt> = inputs.iter().map(|&register| registers[register][lane].clone()).collect();
        match &polynomials {
            Some(polynomials) => polynomials.evaluate(&numbers, |number| field.reduce(number)),
            None => (name == "fev_inv").then(|| vec![field.divide(1.into(), numbers[0].clone()).unwrap_or_default()]),
        }
    };
    let Some(results) = (0..registers[0].len()).map(in_lane).collect::<Option<Vec<_>>>() else { return };
    script.call(format!(
        "{name}{}",
        (0..outputs).chain(inputs).map(|register| format!(" {register}")).collect::<String>()
    ));
    for output in 0..outputs {
        script.call(format!("fev_store 0 {output}"));
        for (lane, result) in results.iter().enumerate() {
            model.expect(script, lane, result[output].clone());
        }
        if let Some(register) = registers.get_mut(output) {
            *register = results.iter().map(|result| result[output].clone()).collect();
        }
    }
}

/// Batches that are empty, short, whole and ragged. A bad key takes each of the first four places in turn.
fn agree(curve: &Curve, length: usize, script: &mut Script) {
    let bad = [BigInt::ZERO, 1.into(), curve.modulus().value().clone()];
    for (count, bad_place) in [(0, 0), (1, 0), (4, 0), (4, 1), (4, 2), (6, 3), (9, 8)] {
        let ([mut secrets, mut peers, mut values, mut flags], bits) =
            ([(); 4].map(|()| String::new()), 8 * length as u64);
        for place in 0..count {
            let secret = script.random(bits);
            let peer = if place == bad_place { bad[place % bad.len()].clone() } else { script.random(bits) };
            let answer = curve::agreement(curve, &secret, &peer);
            secrets += &hex(&secret, length, false);
            peers += &hex(&peer, length, false);
            values += &answer[2..];
            flags += &format!("0{}000000", &answer[..1]);
        }
        let keys = if count == 0 { "- -".into() } else { format!("{secrets} {peers}") };
        script.ask(format!("dh_batch {keys} {count}"), format!("{values} {flags}").trim());
    }
}
