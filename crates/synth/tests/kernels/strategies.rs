//! Every candidate that the survey offers can be built and proved.

use limbsmith_ir::kernel::{Op, Statement};
use limbsmith_ir::{Function, pow2};
use limbsmith_synth::extension::quadratic_kernel;
use limbsmith_synth::{Candidate, FIELD_API, Piece, Request, survey};
use num_bigint::BigInt;
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::support::{arithmetic, build, request};

fn failures(request: &Request, is_wanted: fn(&Candidate) -> bool) -> Vec<String> {
    let candidates = survey(request).candidates;
    assert!(!candidates.is_empty(), "nothing for {request:?}");
    let mut layouts = Vec::new();
    let mut failures = Vec::new();
    for candidate in candidates.into_iter().filter(is_wanted) {
        // The rest of a module hardly depends on the methods, so it is proved once for each layout and product.
        let layout = (candidate.strategy, candidate.element.clone(), candidate.product);
        let proof = if layouts.contains(&layout) {
            [&candidate.mul, &candidate.sqr]
                .into_iter()
                .try_for_each(|f| limbsmith_prove::prove_kernel(&request.prime, f))
        } else {
            layouts.push(layout);
            limbsmith_prove::prove(arithmetic(request, &candidate)).map(drop)
        };
        if let Err(error) = proof {
            let c = &candidate;
            let choice = format!("{} {}x{} {} {} {}", c.strategy, c.limbs(), c.radix, c.product, c.reduction, c.carry);
            failures.push(format!("{:#x} {:?} {choice}: {error}", request.prime, request.capabilities));
        }
    }
    failures
}

fn requests(primes: &[BigInt], targets: &[(u32, u32)]) -> Vec<Request> {
    primes.iter().flat_map(|prime| targets.iter().map(|&(word, chains)| request(prime, word, chains))).collect()
}

fn assert_none(failures: impl Iterator<Item = String>) {
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn assert_all_proved(primes: &[BigInt], targets: &[(u32, u32)]) {
    assert_none(requests(primes, targets).iter().flat_map(|request| failures(request, |_| true)));
}

/// Only these depend on the count of carry chains.
fn assert_saturated_proved(primes: &[BigInt], targets: &[(u32, u32)]) {
    assert_none(requests(primes, targets).iter().flat_map(|request| failures(request, Candidate::is_saturated)));
}

#[test]
fn small_primes_at_every_word_size() {
    let primes = [3u64, 5, 7, 13, 41, 251, 257, 3329, 65521, 65537, 8380417, 2013265921, (1 << 31) - 1, 4294967291]
        .into_iter()
        .chain([(1 << 61) - 1, 0xffff_ffff_0000_0001, u64::MAX - 58]);
    assert_all_proved(&primes.map(BigInt::from).collect::<Vec<_>>(), &[(64, 2), (64, 1), (32, 1), (16, 1)]);
}

#[test]
fn a_prime_of_each_shape() {
    let dense = b"30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47";
    let primes = [
        pow2(127) - 1,
        pow2(128) + 51,
        pow2(130) - 5,
        pow2(216) - pow2(108) - 1,
        pow2(224) - pow2(96) + 1,
        5 * pow2(248) - 1,
        pow2(251) + 17 * pow2(192) + 1,
        pow2(255) - 19,
        pow2(256) - pow2(32) - 977,
        pow2(256) - pow2(224) + pow2(192) + pow2(96) - 1,
        BigInt::parse_bytes(dense, 16).unwrap(),
    ];
    assert_all_proved(&primes, &[(64, 2), (32, 1)]);
    assert_saturated_proved(&primes, &[(64, 0)]);
}

#[test]
fn columns_are_aligned_where_the_limbs_have_room() {
    for (prime, limbs, word, has_room) in [
        (pow2(130) - 5, 3, 64, true),
        (pow2(174) - 3, 3, 64, true),
        (pow2(266) - 3, 5, 64, true),
        (pow2(285) - 9, 5, 64, false),
        (pow2(448) - pow2(224) - 1, 8, 64, false),
        (pow2(130) - 5, 5, 32, false),
    ] {
        let mut candidates = survey(&request(&prime, word, 1)).candidates;
        candidates.retain(|candidate| candidate.reduction == "aligned" && candidate.limbs() == limbs);
        assert_eq!(!candidates.is_empty(), has_room, "{prime:#x}");
        for kernel in candidates.iter().map(|it| it.mul.kernel().unwrap()) {
            let shifts_both_words = |statement: &Statement| match *statement {
                Statement::Assign(_, Op::ShiftRight(value, count)) => kernel.bits(value) == 128 && count != 64,
                _ => false,
            };
            assert!(!kernel.body.iter().any(shifts_both_words), "{prime:#x}");
        }
    }
}

#[test]
fn larger_primes() {
    let primes = [
        pow2(384) - pow2(128) - pow2(96) + pow2(32) - 1,
        pow2(216) * BigInt::from(3).pow(137) - 1,
        pow2(448) - pow2(224) - 1,
        pow2(521) - 1,
        pow2(372) * BigInt::from(3).pow(239) - 1,
    ];
    assert_all_proved(&primes, &[(64, 1), (16, 1)]);
}

#[test]
fn pieces_on_unreduced_inputs() {
    let linear = |coefficients: &[i64], reduce| Piece::Linear { coefficients: coefficients.to_vec(), reduce };
    let dense = BigInt::parse_bytes(b"30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47", 16).unwrap();
    let primes = [
        13.into(),
        pow2(61) - 1,
        pow2(130) - 5,
        pow2(192) - pow2(64) - 1,
        pow2(216) - pow2(108) - 1,
        5 * pow2(248) - 1,
        pow2(255) - 19,
        dense,
    ];
    let (mut built, mut failures) = (0, Vec::new());
    for request in primes.iter().flat_map(|prime| [request(prime, 64, 2), request(prime, 32, 1)]) {
        for candidate in survey(&request).candidates.iter().filter(|candidate| candidate.carry == "sequential") {
            let mut encodings = vec![candidate.element.clone()];
            for lazy in [linear(&[1, 1], false), linear(&[1, -1], false), linear(&[-3, 8], false)] {
                let kernel = candidate.piece(&lazy, &[&candidate.element; 2]);
                encodings.extend(kernel.and_then(|kernel| kernel.params[0].encoding().cloned()));
            }
            let pieces = [
                linear(&[1, -1], false),
                linear(&[-2, -1], false),
                linear(&[1, -1], true),
                linear(&[1, 121666], true),
                Piece::Products(vec![(0, 1)]),
                Piece::Products(vec![(0, 0), (1, 0), (1, 1)]),
            ];
            for (piece, input) in pieces.iter().flat_map(|piece| encodings.iter().map(move |input| (piece, input))) {
                let Some(kernel) = candidate.piece(piece, &[input, input]) else { continue };
                built += 1;
                if let Err(error) = limbsmith_prove::prove_kernel(&request.prime, &kernel) {
                    let c = candidate;
                    failures.push(format!(
                        "{:#x} {} {}x{} {} {} {piece:?}: {error}",
                        request.prime,
                        c.strategy,
                        c.limbs(),
                        c.radix,
                        c.product,
                        c.reduction
                    ));
                }
            }
        }
    }
    assert!(built > 1000 && failures.is_empty(), "{built} built\n{}", failures.join("\n"));
}

/// Proofs go wrong where a length meets a limb's boundary. Kernels need only an odd modulus, so any length can be tried.
fn prove_lengths(lengths: impl Iterator<Item = u32>) {
    for bits in lengths {
        let mut rng = SmallRng::seed_from_u64(bits.into());
        let random =
            (0..bits.div_ceil(64)).fold(BigInt::ZERO, |sum, _| (sum << 64) + rng.random::<u64>()) % pow2(bits - 1);
        let (short, middle) = (pow2(rng.random_range(1..bits.min(80) / 2)), pow2(rng.random_range(2..bits - 1)));
        let modulus = match rng.random_range(0..7) {
            0 | 1 => pow2(bits) - &random % short - 2,
            2 => pow2(bits - 1) + &random % short,
            3 => pow2(bits) - middle + [-1, 1][rng.random_range(0..2)],
            4 => (pow2(bits - 1) + &random) / &middle * &middle + [-1, 1][rng.random_range(0..2)],
            _ => pow2(bits - 1) + random,
        };
        let words = if bits < 200 { &[(64, 2), (32, 1), (16, 1)][..] } else { &[(64, 2)] };
        let modulus = [modulus | BigInt::from(1)];
        assert_all_proved(&modulus, words);
        assert_saturated_proved(&modulus, &[(64, 0)]);
    }
}

#[test]
fn moduli_of_some_lengths() {
    prove_lengths((8..200).step_by(13));
}

#[test]
#[ignore = "takes minutes; scripts/sweep runs it"]
fn moduli_of_every_length() {
    prove_lengths(8..600);
}

/// In the first a constant has zero words. In the second the divsteps' top limb lies past the element's last word.
#[test]
fn whole_fields_with_empty_limbs() {
    for prime in [pow2(305) * BigInt::from(3).pow(192) - 1, pow2(512) - 569] {
        let mut request = request(&prime, 32, 1);
        request.pins.strategy = Some("saturated-montgomery".into());
        let costs = |kernel: &Function| limbsmith_machine::portable::estimate(kernel, 32).cycles;
        let module = build(&request, &survey(&request).candidates[0], &FIELD_API, &costs);
        assert!(module.function("from_signed").is_some());
        assert_eq!(limbsmith_prove::prove(module).err(), None);
    }
}

/// A short factor leaves words that are the constant 0 in the first, and the folds of the others subtract.
#[test]
fn words_that_are_always_zero() {
    assert_saturated_proved(&[pow2(256) - pow2(224) + pow2(192) + pow2(96) - 1], &[(16, 1)]);
    assert_saturated_proved(&[pow2(127) - pow2(63) + pow2(42) - 257], &[(16, 0)]);
    assert_saturated_proved(&[pow2(384) - pow2(192) + pow2(156) - 65], &[(64, 2)]);
}

#[test]
fn products_in_fp2_as_one_kernel() {
    let primes = [pow2(127) - 1, pow2(128) + 51, pow2(192) - pow2(64) - 1, 5 * pow2(248) - 1, pow2(255) - 19];
    for (request, nonresidue) in requests(&primes, &[(64, 2), (64, 0)]).iter().zip([-1, -2, 3].into_iter().cycle()) {
        for candidate in survey(request).candidates.iter().filter(|candidate| candidate.is_saturated()) {
            let kernel = quadratic_kernel(candidate, nonresidue).expect("full words keep whole products");
            assert_eq!(limbsmith_prove::prove_kernel(&request.prime, &kernel).err(), None, "{request:?}");
        }
    }
}
