//! Calls of a user's formula, against the polynomials of its contract.

use limbsmith_ir::{Function, Mode};
use rand::Rng;

use super::field::{BUSY, Model};
use super::{Passing, Script, extension};

/// Adds nothing if `function` is no formula on Fp or on Fp2.
pub fn exercise(function: &Function, model: &mut Model, script: &mut Script) {
    let field = model.field.clone();
    let Some(polynomials) = function.operation().and_then(|operation| operation.polynomials(field.value())) else {
        return;
    };
    let takes_only = |ty: &str| {
        function.params.iter().all(|param| matches!(Passing::of(param), Passing::Registers(name, _) if name == ty))
    };
    let is_quadratic = takes_only("fe2");
    if !is_quadratic && !takes_only("fe") {
        return;
    }
    let outputs = function.params.iter().filter(|param| param.mode == Mode::Out).count();
    for _ in 0..4 * model.rounds() {
        let fresh = script.rng.random_range(0..BUSY);
        model.load_edge(script, fresh);
        let value = |register| match is_quadratic {
            true => extension::load(model, script, register).to_vec(),
            false => vec![model.registers[register].clone()],
        };
        let values: Vec<_> = (0..BUSY).map(value).collect();
        let inputs: Vec<usize> = (outputs..function.params.len()).map(|_| script.rng.random_range(0..BUSY)).collect();
        let numbers: Vec<_> = inputs.iter().flat_map(|&register| values[register].clone()).collect();
        let Some(results) = polynomials.evaluate(&numbers, |number| field.reduce(number)) else { return };

        let registers: String = (0..outputs).chain(inputs).map(|register| format!(" {register}")).collect();
        script.call(format!("{}{registers}", function.name));
        for (register, result) in results.chunks(if is_quadratic { 2 } else { 1 }).enumerate() {
            match result {
                [real, imaginary] => extension::expect(model, script, register, [real.clone(), imaginary.clone()]),
                _ => model.expect(script, register, result[0].clone()),
            }
        }
    }
}
