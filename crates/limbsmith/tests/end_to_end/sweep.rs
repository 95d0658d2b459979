//! Fresh random primes of each shape, at each word size and with each strategy. `scripts/sweep` runs the whole.

use std::env;
use std::ops::RangeInclusive;

use ibig::UBig;
use limbsmith::{Optimize, Options, Prime};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::oracle::{exercise, random_bits};
use crate::support::{Folder, WORDS, arm_targets, assembly, each_strategy, options};

/// Spells a number of about so many bits, which may be prime.
type Shape = fn(&mut SmallRng, usize) -> String;

const SHAPES: [(&str, Shape); 8] = [
    ("pseudo-Mersenne", |rng, bits| format!("2^{bits} - {}", small(rng))),
    ("trinomial", |rng, bits| {
        format!("2^{bits} - 2^{} {} 1", rng.random_range(1..bits), ["-", "+"].choose(rng).unwrap())
    }),
    ("Montgomery-friendly, - 1", |rng, bits| montgomery_friendly(rng, bits) + " - 1"),
    ("Montgomery-friendly, + 1", |rng, bits| montgomery_friendly(rng, bits) + " + 1"),
    ("dense", |rng, bits| dense(rng, bits).to_string()),
    ("word-filling", |rng, bits| {
        let bits = bits.next_multiple_of(64);
        let gap = rng.random_range(2..bits - 1);
        format!("2^{bits} - {}", dense(rng, gap))
    }),
    ("one-word", |rng, _| {
        let bits = WORDS.choose(rng).unwrap() - [0, 0, 1, 2, 3, 7, 12].choose(rng).unwrap();
        dense(rng, bits as usize).to_string()
    }),
    ("just above a power of two", |rng, bits| format!("2^{bits} + {}", small(rng))),
];

/// An odd number of exactly `bits` bits.
fn dense(rng: &mut SmallRng, bits: usize) -> UBig {
    random_bits(rng, bits) | UBig::from(1u8) | UBig::from(1u8) << (bits - 1)
}

fn small(rng: &mut SmallRng) -> UBig {
    let bits = *[3, 5, 8, 10, 20, 33].choose(rng).unwrap();
    dense(rng, bits)
}

fn montgomery_friendly(rng: &mut SmallRng, bits: usize) -> String {
    let cofactor = rng.random_range(2..=bits / 2);
    format!("{} * 2^{}", dense(rng, cofactor), bits - cofactor)
}

fn fresh_prime(rng: &mut SmallRng, shape: Shape, sizes: RangeInclusive<usize>) -> String {
    loop {
        let bits = rng.random_range(sizes.clone());
        let text = shape(rng, bits);
        if text.parse::<Prime>().is_ok() {
            return text;
        }
    }
}

/// Each word size for speed and for size, and assembly.
fn settings() -> Vec<Options> {
    let for_size = |word| {
        let mut options = options(word);
        options.optimize = Optimize::Size;
        options
    };
    [WORDS.map(options), WORDS.map(for_size)].into_iter().flatten().chain([assembly()]).collect()
}

fn try_out(prime: &str, options: &Options, seed: u64) {
    let folder = Folder::new(prime, options);
    limbsmith::check(folder.scratch.path()).unwrap_or_else(|error| panic!("{}: {error}", folder.label));
    exercise(&folder, &folder.toolchain("-O1"), seed);
}

/// Each shape meets two settings, with every strategy.
#[test]
fn slice() {
    let (rng, settings) = (&mut SmallRng::seed_from_u64(1), settings());
    let mut settings = settings.iter().cycle();
    for (_, shape) in SHAPES {
        let prime = fresh_prime(rng, shape, 65..=160);
        for options in settings.by_ref().take(2).flat_map(|options| each_strategy(&prime, options)) {
            try_out(&prime, &options, rng.random());
        }
    }
}

/// Each round takes a prime of each shape through every setting: every strategy, and one candidate at random.
#[test]
#[ignore = "takes many minutes: run scripts/sweep"]
fn whole() {
    let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let seed = number("SWEEP_SEED").unwrap_or(1);
    let (rng, mut passed, mut failures) = (&mut SmallRng::seed_from_u64(seed), 0, Vec::new());
    for (name, shape) in (0..number("SWEEP_ROUNDS").unwrap_or(1)).flat_map(|_| SHAPES) {
        let prime = fresh_prime(rng, shape, 40..=number("SWEEP_BITS").unwrap_or(600) as usize);
        println!("{name}: {prime}");
        for setting in settings().into_iter().chain(arm_targets()) {
            for options in each_strategy(&prime, &setting).into_iter().chain([any_candidate(rng, &prime, setting)]) {
                let seed = rng.random();
                match std::panic::catch_unwind(|| try_out(&prime, &options, seed)) {
                    Ok(()) => passed += 1,
                    Err(_) => failures.push(format!("{prime} with {options:?}")),
                }
            }
        }
    }
    println!("{passed} passed, {} failed", failures.len());
    assert!(failures.is_empty(), "with seed {seed}:\n{}", failures.join("\n"));
}

fn any_candidate(rng: &mut SmallRng, prime: &str, mut options: Options) -> Options {
    let explanation = limbsmith::explain(&prime.parse().unwrap(), &options).unwrap();
    let candidate = explanation.candidates.choose(rng).unwrap().clone();
    options.strategy = Some(candidate.strategy);
    options.limbs = Some(candidate.limbs);
    options.radix = Some(candidate.radix);
    options.product = Some(candidate.product);
    options.reduction = Some(candidate.reduction);
    options.carry = Some(candidate.carry);
    options
}
