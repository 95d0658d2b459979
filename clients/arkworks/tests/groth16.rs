//! A proof that is made on our fields verifies on arkworks' own, and the two have the same limbs and constants.

use ark_ec::pairing::Pairing;
use ark_ff::{FftField, Fp, FpConfig, PrimeField, UniformRand};
use ark_groth16::{Groth16, prepare_verifying_key};
use ark_relations::gr1cs::{ConstraintSynthesizer, ConstraintSystemRef, Result};
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize};

const SQUARINGS: usize = 200;

/// The prover knows a number whose repeated square is the public input.
#[derive(Clone, Copy)]
struct Root<F>(F);

impl<F: PrimeField> ConstraintSynthesizer<F> for Root<F> {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<()> {
        let (mut value, mut variable) = (self.0, system.new_witness_variable(|| Ok(self.0))?);
        for count in 1..=SQUARINGS {
            value.square_in_place();
            let square = match count {
                SQUARINGS => system.new_input_variable(|| Ok(value))?,
                _ => system.new_witness_variable(|| Ok(value))?,
            };
            system.enforce_r1cs_constraint(|| variable.into(), || variable.into(), || square.into())?;
            variable = square;
        }
        Ok(())
    }
}

fn sent<T: CanonicalDeserialize>(value: &impl CanonicalSerialize) -> T {
    let mut bytes = Vec::new();
    value.serialize_compressed(&mut bytes).unwrap();
    T::deserialize_compressed(&bytes[..]).unwrap()
}

fn proves_across<Prover: Pairing, Verifier: Pairing>() {
    let random = &mut ark_std::test_rng();
    let root = Root(Prover::ScalarField::rand(random));
    let key = Groth16::<Prover>::generate_random_parameters_with_reduction(root, random).unwrap();
    let proof = Groth16::<Prover>::create_random_proof_with_reduction(root, &key, random).unwrap();
    let input: Verifier::ScalarField = sent(&(0..SQUARINGS).fold(root.0, |value, _| value * value));
    let key = prepare_verifying_key::<Verifier>(&sent(&key.vk));
    let verifies = |input| Groth16::<Verifier>::verify_proof(&key, &sent(&proof), &[input]).unwrap();
    assert!(verifies(input));
    assert!(!verifies(input + input));
}

#[test]
fn our_proofs_verify_with_theirs() {
    proves_across::<our_bn254::Bn254, their_bn254::Bn254>();
    proves_across::<our_bls12_381::Bls12_381, their_bls12_381::Bls12_381>();
}

/// The limbs of the constants that a user may have stored, and of a few results.
fn limbs<C: FpConfig<N>, const N: usize>(_: Fp<C, N>) -> Vec<[u64; N]> {
    let [a, b] = [Fp::<C, N>::TWO_ADIC_ROOT_OF_UNITY, Fp::GENERATOR];
    [a, b, a * b, a - b, -a, a + a, a / b].iter().map(|it| it.0.0).collect()
}

#[test]
fn the_limbs_are_theirs() {
    assert_eq!(limbs(our_bn254::Fq::default()), limbs(their_bn254::Fq::default()));
    assert_eq!(limbs(our_bn254::Fr::default()), limbs(their_bn254::Fr::default()));
    assert_eq!(limbs(our_bls12_381::Fq::default()), limbs(their_bls12_381::Fq::default()));
    assert_eq!(limbs(our_bls12_381::Fr::default()), limbs(their_bls12_381::Fr::default()));
}
