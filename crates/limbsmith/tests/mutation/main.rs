//! Edits generated C and assembly at random. `check` must refuse each edit, or else the edit must change no result.

#[path = "../end_to_end/cross.rs"]
mod cross;
mod curves;
mod edit;
mod pairings;
mod routines;
mod slices;
mod subject;

use std::sync::Mutex;

use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::subject::{Subject, Tally};

/// Each strategy, word size and kind of file. The primes are small, so that each edit is judged quickly.
const SUBJECTS: [&str; 30] = [
    "field 2^127-1 --target x86-64-adx --strategy saturated-montgomery",
    "field 2^61-1 --word 16 --strategy solinas",
    "field 2^96-17 --word 32 --optimize size",
    "field 2^127-1 --target aarch64 --lanes 2",
    "field 2^192-237 --target armv7-neon --product side-by-side",
    "curve tests/mutation/curves/weierstrass.toml",
    "curve tests/mutation/curves/edwards.toml --word 32 --optimize size",
    "curve tests/mutation/curves/montgomery.toml --target x86-64-avx2 --lanes 4",
    "field 2^130-5 --strategy solinas --ext 2",
    "field 2^192-2^64-1 --strategy saturated-solinas",
    "field 2^192-237 --target x86-64-adx --strategy saturated-solinas",
    "field 0xd7c134aa264366862a18302575d1d787b09f075797da89f57ec8c0ff --target x86-64-adx",
    "field 2^89-1 --word 32 --strategy montgomery",
    "field 2^64-59 --word 16 --strategy saturated-montgomery",
    "field 2^107-1 --word 32 --strategy saturated-solinas --ext 2",
    "field 2^64-2^32+1",
    "field babybear --word 32",
    "field 2^128-159 --word 16 --optimize size",
    "field 2^255-19 --target x86-64-adx",
    "field p256 --target x86-64",
    "field 2^130-5 --target x86-64-bmi2",
    "field 2^127-1 --target x86-64-adx --ext 2",
    "field 2^128-159 --target x86-64-dispatch",
    "field 2^127-1 --target x86-64-avx2 --lanes 4",
    "field p256 --target aarch64 --cpu neoverse-n1",
    "field 2^96-17 --target cortex-m4 --ext 2",
    "field 2^128-159 --target armv7 --strategy saturated-montgomery",
    "field babybear --target armv7-neon --lanes 4",
    "field 2^130-5 --target cortex-m4 --optimize size",
    "field goldilocks --target x86-64-avx2 --slices --lanes 4",
];

/// Makes `edits` edits to each subject, and prints what became of them.
fn run(subjects: &[&str], edits: usize, seed: u64) {
    let (queue, total) = (Mutex::new(subjects.iter().zip(0..)), Mutex::new(Tally::default()));
    let next = || queue.lock().unwrap().next();
    let work = || {
        while let Some((arguments, place)) = next() {
            let tally = Subject::generate(arguments).mutate(edits, &mut SmallRng::seed_from_u64(seed ^ place << 32));
            println!("{arguments}\n    {tally}");
            total.lock().unwrap().add(&tally);
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().map_or(1, usize::from)).for_each(|_| _ = scope.spawn(work));
    });
    let total = total.into_inner().unwrap();
    println!("In all: {total}");
    assert!(total.accepted > 0 && total.caught > 0, "the run must meet harmless edits, and see that others are not");
}

#[test]
fn a_slice_of_the_run() {
    run(&SUBJECTS[..6], 80, 1);
}

/// `scripts/mutate` runs it.
#[test]
#[ignore = "it takes minutes"]
fn the_whole_run() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().expect(name));
    let (edits, seed): (u64, u64) = (setting("MUTATE_EDITS", 10_000), setting("MUTATE_SEED", 1));
    run(&SUBJECTS, (edits as usize).div_ceil(SUBJECTS.len()), seed);
}
