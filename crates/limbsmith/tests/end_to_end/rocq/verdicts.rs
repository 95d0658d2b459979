//! Rocq against Rust: the two checkers give one verdict, and the two semantics one result.

use std::collections::HashSet;

use limbsmith_harness::interpret::run_kernel;
use limbsmith_ir::formula::Slot;
use limbsmith_ir::group::Equation;
use limbsmith_ir::{Body, Function, Module, Node, Operation, Structure};
use limbsmith_rocq::{Coqc, CoqcError, Source, export, library};
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::IndexedRandom};

use super::{STEP, edit};
use crate::support::{Folder, each_strategy, options, run};

/// Each strategy for primes of a few limbs, with a formula and Fp2.
fn modules(primes: &[(&str, u32)]) -> Vec<Module> {
    let (mut modules, mut seen) = (Vec::new(), HashSet::new());
    for &(prime, word) in primes {
        for mut options in each_strategy(prime, &options(word)) {
            if seen.insert((options.strategy.clone(), word)) {
                options.formulas = vec![limbsmith::Formula::parse("step", STEP).unwrap()];
                options.extension = Some(2);
                modules.push(Folder::new(prime, &options).module());
            }
        }
    }
    modules
}

/// Changes a call, or what the formula is said to compute.
fn formula_mutant(module: &Module, index: usize, rng: &mut SmallRng) -> Function {
    let mut mutant = module.functions[index].clone();
    let Body::Formula(operation, formula) = &mut mutant.body else { unreachable!() };
    let slots: Vec<Slot> = formula.steps.iter().flat_map(|step| step.arguments.clone()).collect();
    let Some(place) = (0..formula.steps.len()).collect::<Vec<_>>().choose(rng).copied() else { return mutant };
    let step = &mut formula.steps[place];
    let argument = rng.random_range(0..step.arguments.len());
    match (rng.random_range(0..7), operation) {
        (0, _) => step.arguments[argument..].reverse(),
        (1, _) => step.repeat += 1,
        (2, _) => {
            let fits = |other: &&Function| {
                matches!(other.body, Body::Kernel(..)) && other.params.len() == step.arguments.len()
            };
            let others: Vec<&Function> = module.functions[..index].iter().filter(fits).collect();
            others.choose(rng).into_iter().for_each(|other| step.callee = other.name.clone());
        }
        (3, _) if place > 0 => formula.steps.swap(place - 1, place),
        (4, Operation::Power(exponent)) => *exponent += 1,
        (4, Operation::Modular(expression)) => {
            let place = rng.random_range(0..expression.nodes.len());
            match &mut expression.nodes[place] {
                Node::Constant(value) => {
                    *value += if rng.random() { module.main_field().prime.clone() } else { 1.into() }
                }
                Node::Add(a, b) | Node::Sub(a, b) | Node::Mul(a, b) => std::mem::swap(a, b),
                Node::Input(input) => *input = edit::nudge(*input as u32, rng) as usize,
            }
        }
        (5, _) if !step.equals.is_empty() => step.equals[0] = edit::nudge(step.equals[0] as u32, rng) as usize,
        _ => step.arguments[argument] = slots.choose(rng).unwrap().clone(),
    }
    mutant
}

/// Adds `count` mutants to `module`, and returns their names with the Rust checker's verdicts.
fn add_mutants(module: &mut Module, count: usize, rng: &mut SmallRng) -> Vec<(String, bool)> {
    let (original, mut verdicts) = (module.clone(), Vec::new());
    while verdicts.len() < count {
        let index = rng.random_range(0..original.functions.len());
        let function = &original.functions[index];
        let mutant = match function.body {
            Body::Kernel(..) => edit::mutant(function, rng),
            Body::Formula(..) => formula_mutant(&original, index, rng),
            _ => continue,
        };
        if mutant == *function {
            continue;
        }
        let mutant = Function {
            name: format!("{}_mutant{}", mutant.name, verdicts.len()),
            exported: false,
            spec: None,
            ..mutant
        };
        let accepted = if mutant.kernel().is_some() {
            limbsmith_prove::prove_kernel(&original.main_field().prime, &mutant).is_ok()
        } else {
            let functions = original.functions.iter().chain([&mutant]).cloned().collect();
            limbsmith_prove::prove(Module { functions, ..original.clone() }).is_ok()
        };
        verdicts.push((mutant.name.clone(), accepted));
        module.functions.push(mutant);
    }
    verdicts
}

/// The claim that Rocq's run of a kernel ends as the interpreter's does. The words ignore the bounds, so they wrap.
fn same_run(function: &Function, rng: &mut SmallRng) -> Option<String> {
    let encodings: Vec<_> = function.params.iter().map(|param| param.encoding()).collect::<Option<_>>()?;
    let mut word = |bits: u32| [0, u64::MAX, rng.random(), rng.random()][rng.random_range(0..4)] >> (64 - bits);
    let mut memory: Vec<Vec<u128>> =
        encodings.iter().map(|encoding| encoding.limbs.iter().map(|_| word(encoding.bits).into()).collect()).collect();
    let numbers = |memory: &[Vec<u128>], wanted: fn(limbsmith_ir::Mode) -> bool| {
        let chosen = function.params.iter().zip(memory).filter(|(param, _)| wanted(param.mode));
        format!("{:?}", chosen.map(|(_, words)| words).collect::<Vec<_>>()).replace(',', ";")
    };
    let inputs = numbers(&memory, limbsmith_ir::Mode::is_read);
    run_kernel(function.kernel()?, &mut memory).unwrap();
    let (name, outputs) = (&function.name, numbers(&memory, limbsmith_ir::Mode::is_written));
    Some(format!("Goal as_words function_{name} {inputs} = Some {outputs}. Proof. now vm_compute. Qed.\n"))
}

fn compare(primes: &[(&str, u32)], count: usize, seed: u64) {
    let (coqc, mut rng) = (Coqc::find().unwrap(), SmallRng::seed_from_u64(seed));
    coqc.compile(&library()).unwrap();
    let (mut accepted, mut refused, mut last) = (0, 0, None);
    for (place, mut module) in modules(primes).into_iter().enumerate() {
        let runs: String = module.functions.iter().filter_map(|function| same_run(function, &mut rng)).collect();
        let verdicts = add_mutants(&mut module, count, &mut rng);
        let question = |(name, _): &(String, bool)| {
            let kind = if module.function(name).unwrap().kernel().is_some() { "kernel" } else { "formula" };
            format!("Compute check_{kind} prime_0 contract_{name} code_{name}.\n")
        };
        let text = format!(
            "From Limbsmith Require Import Soundness Programs_m{place}.\n\
             Definition as_words f ins :=\n  \
             option_map (map2 (fun e => map (fun x => x mod pow2 (word_bits e))) (outputs (promise f))) (run f ins).\n\
             {runs}{}",
            verdicts.iter().map(question).collect::<String>()
        );
        let exported = export(&format!("m{place}"), &module).unwrap();
        let printed = coqc.compile(&[exported.programs, Source { name: "Verdicts.v".into(), text }]).unwrap();
        let answers: Vec<bool> = printed[1].split_whitespace().filter_map(|word| word.parse().ok()).collect();
        assert_eq!(answers.len(), verdicts.len());
        let differ: Vec<_> = verdicts.iter().zip(&answers).filter(|((_, rust), rocq)| rust != *rocq).collect();
        assert!(differ.is_empty(), "seed {seed}, module {place}: ((name, Rust), Rocq) = {differ:?}");
        accepted += answers.iter().filter(|&&answer| answer).count();
        refused += answers.iter().filter(|&&answer| !answer).count();
        last = Some((exported.certificate, verdicts));
    }
    println!("both checkers accept {accepted} mutants and refuse {refused}");
    assert!(accepted > 10 && refused > 3 * accepted, "{accepted} accepted, {refused} refused");

    let (certificate, verdicts) = last.unwrap();
    let (first_wrong, _) = verdicts.iter().find(|(_, accepted)| !accepted).unwrap();
    let result = coqc.compile(&[certificate]);
    let blames = |message: &str| message.starts_with(&format!("Lemma proof_{first_wrong} "));
    assert!(matches!(&result, Err(CoqcError::Refused { message, .. }) if blames(message)), "{result:?}");
}

#[test]
fn both_checkers_give_one_verdict_on_mutants() {
    compare(&[("2^61-1", 32), ("3329", 32)], 25, 1);
}

#[test]
fn the_formulas_of_a_curve_are_its_law_and_not_that_of_another() {
    let weierstrass = "form = 'weierstrass'\np = 23\na = 1\nb = 4\ngx = 0\ngy = 2\norder = 29\ncofactor = 1";
    let coqc = Coqc::find().unwrap();
    coqc.compile(&library()).unwrap();
    for (place, text) in [weierstrass, crate::vectors::DENSE_CURVE].into_iter().enumerate() {
        let scratch = tempfile::tempdir().unwrap();
        std::fs::write(scratch.path().join("f.toml"), text).unwrap();
        assert_eq!(run(scratch.path(), "curve f.toml --only dh,public_key").status, 0);
        let mut module = limbsmith::Recorded::open(scratch.path().join("f/f.limbsmith.json")).unwrap().module().clone();
        let certify = |name: String, module: &Module| {
            let exported = export(&name, module).unwrap();
            assert!(exported.laws.len() >= 3, "{:?}", exported.laws);
            coqc.compile(&[exported.programs, exported.certificate])
        };
        certify(format!("right{place}"), &module).unwrap();

        let Some(Structure::Group { group, .. }) = module.structures.last_mut() else { panic!() };
        let (Equation::Weierstrass { a, .. } | Equation::Montgomery { a, .. }) = &mut group.curve.equation else {
            panic!()
        };
        *a += 1;
        let result = certify(format!("wrong{place}"), &module);
        assert!(
            matches!(&result, Err(CoqcError::Refused { message, .. }) if message.contains("Law.keeps")),
            "{result:?}"
        );
    }
}

#[test]
#[ignore = "takes minutes; scripts/sweep runs it"]
fn sweep_of_mutants() {
    let seed = std::env::var("SWEEP_SEED").map_or(2, |seed| seed.parse().unwrap());
    compare(&[("2^130-5", 64), ("2^89-1", 32), ("2^31-1", 16), ("3329", 16), ("2^31-1", 32)], 300, seed);
}
