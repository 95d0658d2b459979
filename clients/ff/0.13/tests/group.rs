//! The tests of the `group` crate.

use group::tests::{curve_tests, random_wnaf_tests};
use limbsmith_in_ff_13::{bn254, p256};

#[test]
fn p256() {
    curve_tests::<p256::Point>();
    random_wnaf_tests::<p256::Point>();
}

#[test]
fn bn254_g1() {
    curve_tests::<bn254::Point>();
    random_wnaf_tests::<bn254::Point>();
}

#[test]
fn bn254_g2() {
    curve_tests::<bn254::G2>();
    random_wnaf_tests::<bn254::G2>();
}
