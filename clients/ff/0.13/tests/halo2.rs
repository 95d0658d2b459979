//! halo2's Poseidon, and the field tests of halo2curves, which expect to find these names around them.

use limbsmith_in_ff_13::{bn254_scalar, p256, pallas};

#[path = "../../tests/poseidon/mod.rs"]
mod poseidon;

#[rustfmt::skip]
#[allow(dead_code, clippy::all)]
#[path = "../../generated/halo2curves/src/tests/field"]
mod theirs {
    pub mod arith;
    pub mod constants;
    pub mod serde;
}

mod tests {
    pub fn big_to_fe<F: ff::PrimeField>(number: &num_bigint::BigUint) -> F {
        F::from_str_vartime(&number.to_string()).unwrap()
    }
}

#[test]
fn poseidon_needs_no_trait_from_the_user() {
    poseidon::agrees_with_pallas::<pallas::Fe>();
}

fn passes<F>()
where
    F: ff::WithSmallOrderMulGroup<3> + ff::PrimeFieldBits + ff::FromUniformBytes<48> + ff::FromUniformBytes<64>,
{
    use theirs::arith::*;
    use theirs::{constants, serde};
    let random = || <rand_xorshift::XorShiftRng as rand_core::SeedableRng>::seed_from_u64(1);
    let repeated = [
        add_test::<F>,
        sub_test::<F>,
        neg_test::<F>,
        double_test::<F>,
        mul_test::<F>,
        square_test::<F>,
        inv_test::<F>,
        expansion_test::<F>,
        sqrt_test::<F>,
        serde::from_to_repr_test::<F>,
        serde::test_bits::<F>,
        serde::from_uniform_bytes_test::<F, 48>,
        serde::from_uniform_bytes_test::<F, 64>,
    ];
    repeated.iter().for_each(|test| test(random(), 1000));
    zero_test::<F>(random());
    one_test::<F>(random());
    constants::primefield_constants_test::<F>();
    constants::zeta_test::<F>();
}

#[test]
fn the_field_tests_of_halo2curves_pass() {
    passes::<bn254_scalar::Fe>();
    passes::<pallas::Fe>();
    passes::<p256::Fe>();
    passes::<p256::Scalar>();
}
