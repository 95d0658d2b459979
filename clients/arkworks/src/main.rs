//! Times arkworks' algorithms on our fields, and on its own with its assembly.

use std::hint::black_box;
use std::time::Instant;

use ark_ec::pairing::Pairing;
use ark_ec::{CurveGroup, PrimeGroup, VariableBaseMSM};
use ark_ff::UniformRand;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};

const ROUNDS: usize = 15;
const FFT_LENGTH: usize = 1 << 16;
const MSM_LENGTH: usize = 1 << 13;

type Job = Box<dyn FnMut()>;

fn scalars<E: Pairing>(count: usize) -> Vec<E::ScalarField> {
    let mut random = ark_std::test_rng();
    (0..count).map(|_| E::ScalarField::rand(&mut random)).collect()
}

fn fft<E: Pairing>() -> Job {
    let domain = Radix2EvaluationDomain::<E::ScalarField>::new(FFT_LENGTH).expect("the field has such a root of unity");
    let mut values = scalars::<E>(FFT_LENGTH);
    Box::new(move || domain.fft_in_place(black_box(&mut values)))
}

fn msm<E: Pairing>() -> Job {
    let step = E::G1::rand(&mut ark_std::test_rng());
    let points: Vec<E::G1> = std::iter::successors(Some(step), |&last| Some(last + step)).take(MSM_LENGTH).collect();
    let (bases, scalars) = (E::G1::normalize_batch(&points), scalars::<E>(MSM_LENGTH));
    Box::new(move || _ = black_box(E::G1::msm(&bases, &scalars)))
}

fn pairing<E: Pairing>() -> Job {
    Box::new(|| _ = black_box(E::pairing(black_box(E::G1::generator()), black_box(E::G2::generator()))))
}

/// Prints the least time of each. They take turns, so that both meet the same noise.
fn compare(row: &str, mut jobs: [Job; 2]) {
    let mut least = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (job, least) in jobs.iter_mut().zip(&mut least) {
            let start = Instant::now();
            job();
            *least = least.min(1e3 * start.elapsed().as_secs_f64());
        }
    }
    let [ours, theirs] = least;
    println!("| {row} | {ours:.2} | {theirs:.2} | {:.2} |", ours / theirs);
}

fn curve<Ours: Pairing, Theirs: Pairing>(name: &str) {
    compare(&format!("{name}: FFT of 2^{}", FFT_LENGTH.ilog2()), [fft::<Ours>(), fft::<Theirs>()]);
    compare(&format!("{name}: MSM of 2^{} in G1", MSM_LENGTH.ilog2()), [msm::<Ours>(), msm::<Theirs>()]);
    compare(&format!("{name}: pairing"), [pairing::<Ours>(), pairing::<Theirs>()]);
}

fn main() {
    println!("| Milliseconds | Our fields | Its fields | Ratio |\n|---|--:|--:|--:|");
    curve::<our_bn254::Bn254, their_bn254::Bn254>("BN254");
    curve::<our_bls12_381::Bls12_381, their_bls12_381::Bls12_381>("BLS12-381");
}
