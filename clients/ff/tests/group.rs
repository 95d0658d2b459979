//! The tests of the `group` crate.

use group::tests::{curve_tests, random_wnaf_tests};
use limbsmith_in_ff::{bls12_381, edwards25519};

#[test]
fn edwards25519() {
    curve_tests::<edwards25519::SubgroupPoint>();
    random_wnaf_tests::<edwards25519::SubgroupPoint>();
}

#[test]
fn bls12_381_g1() {
    curve_tests::<bls12_381::Point>();
    random_wnaf_tests::<bls12_381::Point>();
}

#[test]
fn bls12_381_g2() {
    curve_tests::<bls12_381::G2>();
    random_wnaf_tests::<bls12_381::G2>();
}
