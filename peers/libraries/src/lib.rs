//! Each workload is exported as `void LIBRARY_PRESET_OPERATION(uint64_t count)`, and is the loop of `chain.h`.

mod arrays;
mod curves;
mod pairings;
mod signatures;

use std::hint::black_box;

#[inline(always)]
fn chain<T: Copy>(count: u64, operand: T, step: impl Fn(&mut T, &T)) {
    let mut x = black_box(operand);
    for _ in 0..count {
        step(&mut x, black_box(&operand));
    }
    black_box(x);
}

/// Arbitrary limbs of `bits` bits. The top one has 40, which keeps the value below each prime here.
fn limbs<const N: usize>(bits: u32) -> [u64; N] {
    let mut limbs = std::array::from_fn(|i| 0xd1b5_4a32_d192_ed03_u64.rotate_left(7 * i as u32) >> (64 - bits));
    limbs[N - 1] >>= bits - 40;
    limbs
}

macro_rules! export {
    ($library:ident, $preset:ident, $operand:expr, $($operation:ident: $step:expr),+) => {$(
        const _: () = {
            #[unsafe(export_name = concat!(
                stringify!($library), "_", stringify!($preset), "_", stringify!($operation)
            ))]
            extern "C" fn workload(count: u64) {
                crate::chain(count, $operand, $step)
            }
        };
    )+};
}

mod fiat {
    use fiat_crypto::{curve25519_64 as c25519, curve25519_solinas_64 as c25519_saturated};
    use fiat_crypto::{p256_64, p384_64, p434_64, p448_solinas_64, p521_64, poly1305_64, secp256k1_dettman_64};

    use crate::limbs;

    /// Where the types of inputs and outputs differ, every output is a valid input.
    macro_rules! typed {
        ($preset:ident, $bits:literal, $module:ident::{$input:ident -> $output:ident, $mul:ident, $sqr:ident}) => {
            export!(fiat, $preset, $module::$input(limbs($bits)),
                mul: |x, y| {
                    let mut product = $module::$output(x.0);
                    $module::$mul(&mut product, x, y);
                    x.0 = product.0;
                },
                sqr: |x, _| {
                    let mut square = $module::$output(x.0);
                    $module::$sqr(&mut square, x);
                    x.0 = square.0;
                }
            );
        };
    }

    typed!(poly1305, 43, poly1305_64::{
        fiat_poly1305_loose_field_element -> fiat_poly1305_tight_field_element,
        fiat_poly1305_carry_mul, fiat_poly1305_carry_square
    });
    typed!(curve25519, 51, c25519::{
        fiat_25519_loose_field_element -> fiat_25519_tight_field_element, fiat_25519_carry_mul, fiat_25519_carry_square
    });
    typed!(p256, 64, p256_64::{
        fiat_p256_montgomery_domain_field_element -> fiat_p256_montgomery_domain_field_element,
        fiat_p256_mul, fiat_p256_square
    });
    typed!(p384, 64, p384_64::{
        fiat_p384_montgomery_domain_field_element -> fiat_p384_montgomery_domain_field_element,
        fiat_p384_mul, fiat_p384_square
    });
    typed!(p434, 64, p434_64::{
        fiat_p434_montgomery_domain_field_element -> fiat_p434_montgomery_domain_field_element,
        fiat_p434_mul, fiat_p434_square
    });
    typed!(p448, 56, p448_solinas_64::{
        fiat_p448_loose_field_element -> fiat_p448_tight_field_element, fiat_p448_carry_mul, fiat_p448_carry_square
    });
    typed!(p521, 58, p521_64::{
        fiat_p521_loose_field_element -> fiat_p521_tight_field_element, fiat_p521_carry_mul, fiat_p521_carry_square
    });
    export!(fiat, secp256k1, limbs(52),
        mul: |x, y| secp256k1_dettman_64::fiat_secp256k1_dettman_mul(x, &x.clone(), y),
        sqr: |x, _| secp256k1_dettman_64::fiat_secp256k1_dettman_square(x, &x.clone())
    );
    export!(fiat_saturated, curve25519, limbs(64),
        mul: |x, y| c25519_saturated::fiat_curve25519_solinas_mul(x, &x.clone(), y),
        sqr: |x, _| c25519_saturated::fiat_curve25519_solinas_square(x, &x.clone())
    );
}

mod crrl {
    use crrl::field::{GF448, GF25519, GFp256, GFsecp256k1};

    /// crrl inverts by dividing.
    macro_rules! fields {
        ($($preset:ident: $element:ty),+) => {$(
            export!(crrl, $preset, <$element>::decode_reduce(&[0xb7; 80]),
                mul: |x, y| *x *= y,
                sqr: |x, _| x.set_square(),
                inv: |x, _| *x = <$element>::ONE / *x
            );
        )+};
    }

    fields!(curve25519: GF25519, secp256k1: GFsecp256k1, p256: GFp256, p448: GF448);
}

mod arkworks {
    use ark_ff::Field;

    macro_rules! fields {
        ($($preset:ident: $element:ty),+) => {$(
            export!(arkworks, $preset, <$element>::from(u128::MAX / 11),
                mul: |x, y| *x *= y,
                sqr: |x, _| _ = x.square_in_place()
            );
        )+};
    }

    fields!(bn254: ark_bn254::Fq, bls12_381: ark_bls12_381::Fq, bls12_381_scalar: ark_bls12_381::Fr);
}

mod plonky3 {
    use p3_baby_bear::BabyBear;
    use p3_field::Field;
    use p3_field::extension::BinomialExtensionField;
    use p3_goldilocks::Goldilocks;

    export!(plonky3, goldilocks, Goldilocks::GENERATOR, mul: |x, y| *x *= *y);
    export!(plonky3, goldilocks, BinomialExtensionField::<Goldilocks, 2>::GENERATOR, fe2_mul: |x, y| *x *= *y);
    export!(plonky3, babybear, BinomialExtensionField::<BabyBear, 4>::GENERATOR, fe4_mul: |x, y| *x *= *y);
}

/// Calls a C function whose result replaces its first operand.
macro_rules! in_place {
    ($function:path, $x:ident $(, $y:ident)?) => {{
        let x = std::ptr::from_mut($x);
        // SAFETY: the pointers are to whole elements, and these libraries let a result overwrite an operand.
        unsafe { $function(x, x $(, $y)?) }
    }};
}

mod blst {
    use blst::{blst_fp, blst_fp2, blst_fp12, blst_fr};

    use crate::limbs;

    export!(blst, bls12_381, blst_fp { l: limbs(64) },
        mul: |x, y| in_place!(blst::blst_fp_mul, x, y),
        sqr: |x, _| in_place!(blst::blst_fp_sqr, x),
        inv: |x, _| in_place!(blst::blst_fp_inverse, x)
    );
    export!(blst, bls12_381, blst_fp2 { fp: [blst_fp { l: limbs(64) }; 2] },
        fe2_mul: |x, y| in_place!(blst::blst_fp2_mul, x, y)
    );
    export!(blst, bls12_381, blst_fp12::default(), fe12_mul: |x, y| in_place!(blst::blst_fp12_mul, x, y));
    export!(blst, bls12_381_scalar, blst_fr { l: limbs(64) },
        mul: |x, y| in_place!(blst::blst_fr_mul, x, y),
        sqr: |x, _| in_place!(blst::blst_fr_sqr, x),
        inv: |x, _| in_place!(blst::blst_fr_inverse, x)
    );
}

mod aws_lc {
    type Element = [u64; 4];

    // No header declares these, but the static library defines them, under its version's prefix.
    unsafe extern "C" {
        fn aws_lc_0_48_0_ecp_nistz256_mul_mont(r: *mut Element, a: *const Element, b: *const Element);
        fn aws_lc_0_48_0_ecp_nistz256_sqr_mont(r: *mut Element, a: *const Element);
    }

    fn operand() -> Element {
        // The assembly uses ADX only once the library has examined the processor.
        aws_lc_sys::init();
        crate::limbs(64)
    }

    export!(aws_lc, p256, operand(),
        mul: |x, y| in_place!(aws_lc_0_48_0_ecp_nistz256_mul_mont, x, y),
        sqr: |x, _| in_place!(aws_lc_0_48_0_ecp_nistz256_sqr_mont, x)
    );
}
