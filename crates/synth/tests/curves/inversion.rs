//! The checker's rules for inversion by divsteps: they take what we generate, and no wrong change to it.

use limbsmith_harness::interpret::{Input, run, run_kernel};
use limbsmith_ir::flat::Flat;
use limbsmith_ir::routine::{Expr, Statement};
use limbsmith_ir::{Body, Capabilities, Function, Module, Optimize, Spec, pow2};
use limbsmith_machine::portable;
use limbsmith_prove::{Status, prove};
use limbsmith_synth::{Basis, ModuleBuilder, Pins, Request, survey};
use num_bigint::BigInt;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::mutator::mutants;

/// `inv` and what it calls. Products are priced out of reach, so that it uses divsteps.
fn inversion(prime: &BigInt, word: u32) -> Module {
    by_divsteps(Spec::Inv, prime, word)
}

fn by_divsteps(spec: Spec, prime: &BigInt, word: u32) -> Module {
    for_target(spec, prime, Capabilities::plain(word, 1))
}

/// Each batch applies the matrix of the one before.
fn overlapped(spec: Spec, prime: &BigInt) -> Module {
    let module = for_target(spec, prime, Capabilities { schedules_divsteps: true, ..Capabilities::plain(64, 1) });
    assert!(module.functions.iter().any(|function| function.name.starts_with("next_")));
    module
}

fn for_target(spec: Spec, prime: &BigInt, capabilities: Capabilities) -> Module {
    let word = capabilities.word;
    let request =
        Request { prime: prime.clone(), capabilities, optimize: Optimize::Speed, pins: Pins::default(), prefix: "" };
    let costs = |kernel: &Function| match &*kernel.name {
        "mul" | "sqr" => 1e6,
        _ => portable::estimate(kernel, word).cycles,
    };
    let candidate = &survey(&request).candidates[0];
    let mut module =
        ModuleBuilder::new(Basis { request: &request, candidate, costs: &costs, formula_costs: &costs }, &[]);
    module.export(&[spec]);
    module.finish()
}

/// The statements of `inv` from its first batch on.
fn batches_of(module: &mut Module) -> &mut Vec<Statement> {
    let Some(Function { body: Body::Routine(routine), .. }) = module.functions.last_mut() else { panic!() };
    let Some(Statement::Assuming { body, .. }) = routine.body.last_mut() else { panic!() };
    body
}

fn is_assumed(module: &Module) -> bool {
    prove(module.clone()).is_ok_and(|proved| matches!(proved.status("inv"), Some(Status::Assumed(_))))
}

fn is_right(module: &Module) -> bool {
    let limbsmith_ir::Field { prime, element } = module.main_field();
    let powers = (0..24u32).map(|exponent| BigInt::from(0x9e37_79b9u32).modpow(&exponent.into(), prime));
    powers.chain([0.into(), prime - 1]).all(|a| {
        let results = run(module, "inv", &[Input::Unwritten, Input::Words(element.encode(&a, prime).unwrap())]);
        results.is_ok_and(|results| element.decode(&results[0], prime) == Some(a.modpow(&(prime - 2), prime)))
    })
}

#[test]
fn flattened_divsteps_give_what_the_routine_gives() {
    let rng = &mut SmallRng::seed_from_u64(1);
    for prime in [251.into(), pow2(127) - 1, pow2(255) - 19] {
        let module = inversion(&prime, 64);
        let flat = Flat::of(module.function("divsteps").unwrap(), None).unwrap();
        for _ in 0..50 {
            let words = [rng.random_range(-9i64..9) as u64, rng.random::<u64>() | 1, rng.random()];
            let [zeta, f, g] = words.map(|word| vec![u128::from(word)]);
            let mut params = [vec![0; 4], zeta.clone(), f.clone(), g.clone(), vec![0]];
            run_kernel(&flat.kernel, &mut params).unwrap();
            let inputs = [Input::Unwritten, Input::Unwritten, Input::Words(zeta), Input::Words(f), Input::Words(g)];
            let results = run(&module, "divsteps", &inputs).unwrap();
            assert_eq!([&params[4], &params[0]], [&results[0], &results[1]], "{prime}: {words:?}");
        }
        assert!(Flat::of(module.function("inv").unwrap(), Some(&module)).is_err());
    }
}

#[test]
fn a_flattened_batch_with_its_matrix_gives_what_the_routine_gives() {
    let rng = &mut SmallRng::seed_from_u64(1);
    for prime in [pow2(61) - 1, pow2(255) - 19, BigInt::from(3).pow(240) + 158, pow2(1279) - 1] {
        let module = overlapped(Spec::Inv, &prime);
        let batch = module.function("next_divsteps").unwrap();
        let (flat, numbers) = (Flat::of(batch, Some(&module)).unwrap(), batch.params[0].ty.numbers());
        let number = |at: usize, value: &BigInt| numbers[at].1.words_of(value).unwrap();
        let [g, e] = [(); 2].map(|()| BigInt::from(rng.random::<u64>()).modpow(&99.into(), &prime));
        // The matrix of no steps at all, and then zeta.
        let one =
            u128::try_from(&module.function("update_fg").unwrap().params[4].encoding().unwrap().value.max).unwrap();
        let words = vec![one, 0, 0, one, u64::MAX.into()];
        let mut state = [number(0, &prime), number(1, &g), words, number(7, &0.into()), number(8, &e)].concat();
        for _ in 0..8 {
            let expected = run(&module, "next_divsteps", &[Input::Words(state.clone())]).unwrap();
            run_kernel(&flat.kernel, std::slice::from_mut(&mut state)).unwrap();
            assert_eq!(state, expected[0], "{prime}");
        }
    }
}

#[test]
fn inversion_rests_on_two_assumptions() {
    let primes = [251.into(), pow2(61) - 1, pow2(64) - 59, pow2(127) - 1, pow2(255) - 19, pow2(521) - 1];
    for (prime, word) in primes.iter().flat_map(|prime| [(prime, 16), (prime, 32), (prime, 64)]) {
        let proved = prove(inversion(prime, word)).unwrap();
        let assumptions = vec!["divstep bound".into(), "p is prime".into()];
        assert_eq!(proved.status("inv"), Some(&Status::Assumed(assumptions)), "{prime}, {word}");
        assert_eq!(proved.status("divsteps"), Some(&Status::Proved), "{prime}, {word}");
        assert!(is_right(proved.module()), "{prime}, {word}");
    }
}

/// The changes to each routine and constant that the prover accepts.
fn accepted_mutants(module: &Module) -> Vec<Module> {
    let routines = module.functions.iter().filter(|function| matches!(function.body, Body::Routine(_)));
    let mut all: Vec<Module> = routines.flat_map(|function| mutants(module, &function.name)).collect();
    for place in 0..module.constants.len() {
        all.push(module.clone());
        all.last_mut().unwrap().constants[place].words[0] ^= 2;
    }
    let count = all.len();
    all.retain(|mutant| prove(mutant.clone()).is_ok());
    assert!(all.len() * 5 < count, "{} of {count}", all.len());
    all
}

#[test]
fn no_wrong_change_to_inversion_is_accepted() {
    let prime = pow2(31) - 1;
    for module in [inversion(&prime, 16), inversion(&prime, 64), overlapped(Spec::Inv, &(pow2(61) - 1))] {
        for mutant in accepted_mutants(&module) {
            assert!(is_right(&mutant), "{:?}", ["divsteps", "inv"].map(|name| mutant.function(name)));
        }
    }
}

#[test]
fn no_wrong_change_to_the_jacobi_symbol_is_accepted() {
    let modules = [by_divsteps(Spec::IsSquare, &(pow2(31) - 1), 64), overlapped(Spec::IsSquare, &(pow2(61) - 1))];
    assert!(modules.iter().all(|it| prove(it.clone()).unwrap().assumptions().contains("Jacobi tallies")));
    for (module, mutant) in
        modules.iter().flat_map(|it| accepted_mutants(it).into_iter().map(move |mutant| (it, mutant)))
    {
        let prime = module.main_field().prime.clone();
        for a in (1..200u32).map(|seed| BigInt::from(seed - 1) * 0x9e37_79b9u32 % &prime) {
            let input = Input::Words(module.main_field().element.encode(&a, &prime).unwrap());
            let is_square = a.modpow(&((&prime - 1) / 2), &prime) != &prime - 1;
            let results = run(&mutant, "is_square", &[Input::Unwritten, input]).unwrap();
            assert_eq!(results[0], [u128::from(is_square)], "{a}: {:?}", mutant.functions.last());
        }
    }
}

/// Tests would not notice: hardly any input needs the last steps.
#[test]
fn too_few_steps_are_refused() {
    let mut module = inversion(&(pow2(255) - 19), 64);
    assert!(is_assumed(&module));
    // One batch less, with the constant that makes up for its two bits.
    let Statement::For { end: Expr::Size(batches), .. } = &mut batches_of(&mut module)[0] else { panic!() };
    *batches -= 1;
    let first_e = module.constants.iter_mut().find(|constant| constant.name == "first_e").unwrap();
    let encoding = first_e.ty.numbers()[0].1.clone();
    let value = encoding.value_of(&first_e.words.iter().map(|&word| word.into()).collect::<Vec<_>>()).unwrap();
    first_e.words = encoding.words_of(&(value >> 2)).unwrap().into_iter().map(|word| word as u64).collect();
    assert!(is_right(&module) && !is_assumed(&module));
}

/// Tests would not notice this either: f and g are short by the last batches.
#[test]
fn low_limbs_serve_only_as_many_batches_as_they_have_bits_for() {
    let prime = pow2(1279) - 1;
    for mut module in [inversion(&prime, 64), overlapped(Spec::Inv, &prime)] {
        assert!(is_assumed(&module) && is_right(&module));
        let mut counts: Vec<&mut usize> = Vec::new();
        for statement in batches_of(&mut module) {
            if let Statement::For { counter, end: Expr::Size(count), .. } = statement
                && counter == "batch"
            {
                counts.push(count);
            }
        }
        let [first, _, last] = &mut counts[..] else { panic!("there are three lengths") };
        (**first, **last) = (**first - 1, **last + 1);
        assert!(!is_assumed(&module));
    }
}

#[test]
fn a_shorter_state_must_get_all_of_the_longer_one() {
    let mut module = overlapped(Spec::Inv, &(pow2(1279) - 1));
    let (body, mut count) = (batches_of(&mut module).clone(), 0);
    for (at, statement) in body.iter().enumerate() {
        let mut changed = body.clone();
        match (statement, &mut changed[at]) {
            (Statement::Set(..) | Statement::Copy(..), own) => *own = Statement::Comment(String::new()),
            (_, Statement::For { counter, end: Expr::Size(end), .. }) if counter == "i" => *end -= 1,
            _ => continue,
        }
        *batches_of(&mut module) = changed;
        assert!(!is_assumed(&module), "{statement:?}");
        count += 1;
    }
    // Zeta, the matrix, d, e, f and g each move twice.
    assert_eq!(count, 12);
}
