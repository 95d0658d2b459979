//! Each body is compiled against both crates, so it also shows that their names and types are the same.

use limbsmith_clients::{Inputs, ROUNDS, below_power, value};
use pastey::paste;

/// The value of `$body` with our module in scope, and with theirs.
macro_rules! both {
    ($module:ident, $body:block) => {
        [
            {
                use ours::$module::*;
                $body
            },
            {
                use theirs::$module::*;
                $body
            },
        ]
    };
}

macro_rules! agree {
    ($module:ident, $body:block) => {
        let [ours, theirs] = both!($module, $body);
        assert_eq!(ours, theirs, "{}", stringify!($body));
    };
}

/// The functions on single words, for digits of each width.
macro_rules! words {
    ($module:ident, $p:ident, $w:ident, $inputs:ident, $($width:literal)*) => { paste! {
        let bit: u8 = $inputs.word(1);
        $(
            let [a, b]: [$w; 2] = $inputs.limbs([u64::MAX >> (64 - $width); 2]);
            agree!($module, {
                let mut out: ($w, [<$p _u1>], $w, [<$p _u1>], $w) = Default::default();
                [<$p _addcarryx_u $width>](&mut out.0, &mut out.1, bit, a, b);
                [<$p _subborrowx_u $width>](&mut out.2, &mut out.3, bit, a, b);
                [<$p _cmovznz_ $w>](&mut out.4, bit, a, b);
                out
            });
        )*
    }};
}

/// Every output must have the same limbs.
macro_rules! montgomery {
    ($($module:ident $p:ident $w:ident $width:literal $bits:literal;)*) => { paste! { $(
        #[test]
        fn $module() {
            const N: usize = usize::div_ceil($bits, $width);
            const BYTES: usize = usize::div_ceil($bits, 8);
            agree!($module, {
                // Users of the crate compute constants with it.
                const {
                    let mut one = [<$p _montgomery_domain_field_element>]([0; N]);
                    let (mut square, mut modulus, mut scale) = (one, [0; N + 1], [0; N]);
                    [<$p _set_one>](&mut one);
                    [<$p _square>](&mut square, &one);
                    [<$p _msat>](&mut modulus);
                    [<$p _divstep_precomp>](&mut scale);
                    (one.0, square.0, modulus, scale)
                }
            });
            let (mut inputs, mut f) = (Inputs::default(), [0; N + 1]);
            theirs::$module::[<$p _msat>](&mut f);
            let prime = value(&f, |i| i * $width);
            let mut state = (1, f, f, [0; N], [0; N]);
            for round in 0..ROUNDS {
                let (a, b, bit): ([$w; N], [$w; N], u8) = (inputs.below(&prime), inputs.below(&prime), inputs.word(1));
                agree!($module, {
                    let (x, y) = ([<$p _montgomery_domain_field_element>](a), [<$p _montgomery_domain_field_element>](b));
                    let (mut out, mut plain) = ([x; 6], [<$p _non_montgomery_domain_field_element>](a));
                    [<$p _mul>](&mut out[0], &x, &y);
                    [<$p _square>](&mut out[1], &x);
                    [<$p _add>](&mut out[2], &x, &y);
                    [<$p _sub>](&mut out[3], &x, &y);
                    [<$p _opp>](&mut out[4], &x);
                    [<$p _to_montgomery>](&mut out[5], &plain);
                    [<$p _from_montgomery>](&mut plain, &y);
                    plain[0] ^= out[0][N - 1];
                    (out.map(|element| element.0), plain.0)
                });
                agree!($module, {
                    let mut out = (0, [0; N], [0; BYTES], [0; N], 0, 0);
                    [<$p _nonzero>](&mut out.0, &a);
                    [<$p _selectznz>](&mut out.1, bit, &a, &b);
                    [<$p _to_bytes>](&mut out.2, &a);
                    [<$p _from_bytes>](&mut out.3, &out.2);
                    [<$p _mulx_ $w>](&mut out.4, &mut out.5, a[0], b[0]);
                    out
                });
                words!($module, $p, $w, inputs, $width);
                // Runs of steps from the start of an inversion, in which f and g change sign.
                if round % 500 == 0 {
                    state = (1, f, std::array::from_fn(|i| a.get(i).copied().unwrap_or(0)), [0; N], b);
                }
                let [ours, theirs] = both!($module, {
                    let (mut out, (delta, f, g, v, r)) = (state, &state);
                    [<$p _divstep>](&mut out.0, &mut out.1, &mut out.2, &mut out.3, &mut out.4, *delta, f, g, v, r);
                    out
                });
                assert_eq!(ours, theirs, "divstep on {state:?}");
                state = theirs;
            }
        }
    )* }};
}

/// What carries must have the same value and be tight. All else must have the same limbs.
macro_rules! solinas {
    ($($module:ident $p:ident $w:ident $n:literal [$($width:literal)*] $bits:literal $terms:tt $($k:literal)?;)*) => { paste! { $(
        #[test]
        fn $module() {
            const BYTES: usize = usize::div_ceil($bits, 8);
            let weight = |i: usize| (i * $bits).div_ceil($n);
            let tight: [u64; $n] = std::array::from_fn(|i| 1 << (weight(i + 1) - weight(i)));
            let (mut inputs, prime) = (Inputs::default(), below_power($bits, &$terms));
            for _ in 0..ROUNDS {
                let [a, b]: [[$w; $n]; 2] = [(); 2].map(|()| inputs.limbs(tight.map(|most| 3 * most)));
                agree!($module, {
                    let (x, y) = ([<$p _loose_field_element>](a), [<$p _loose_field_element>](b));
                    let mut out = [[<$p _tight_field_element>]([0; $n]); 4];
                    [<$p _carry_mul>](&mut out[0], &x, &y);
                    [<$p _carry_square>](&mut out[1], &x);
                    [<$p _carry>](&mut out[2], &x);
                    $([<$p _carry_scmul_ $k>](&mut out[3], &x);)?
                    let is_tight = out.iter().all(|element| (0..$n).all(|i| u64::from(element[i]) <= tight[i]));
                    assert!(is_tight, "a result for {a:?} and {b:?} is not tight");
                    out.map(|element| value(&element.0, weight) % &prime)
                });
                let ([a, b], bit): ([[$w; $n]; 2], u8) = ([(); 2].map(|()| inputs.limbs(tight)), inputs.word(1));
                let bytes: [u8; BYTES] = inputs.below(&below_power($bits, &[]));
                agree!($module, {
                    let (x, y) = ([<$p _tight_field_element>](a), [<$p _tight_field_element>](b));
                    let (mut out, mut read, mut written) = ([[<$p _loose_field_element>](a); 5], x, [0; BYTES]);
                    [<$p _add>](&mut out[0], &x, &y);
                    [<$p _sub>](&mut out[1], &x, &y);
                    [<$p _opp>](&mut out[2], &x);
                    [<$p _relax>](&mut out[3], &y);
                    [<$p _selectznz>](&mut out[4].0, bit, &a, &b);
                    [<$p _from_bytes>](&mut read, &bytes);
                    [<$p _to_bytes>](&mut written, &x);
                    (out.map(|element| element.0), read.0, written)
                });
                words!($module, $p, $w, inputs, $($width)*);
            }
        }
    )* }};
}

montgomery! {
    curve25519_scalar_32 fiat_25519_scalar u32 32 253;
    curve25519_scalar_64 fiat_25519_scalar u64 64 253;
    p224_32 fiat_p224 u32 32 224;
    p224_64 fiat_p224 u64 64 224;
    p256_32 fiat_p256 u32 32 256;
    p256_64 fiat_p256 u64 64 256;
    p256_scalar_32 fiat_p256_scalar u32 32 256;
    p256_scalar_64 fiat_p256_scalar u64 64 256;
    p384_32 fiat_p384 u32 32 384;
    p384_64 fiat_p384 u64 64 384;
    p384_scalar_32 fiat_p384_scalar u32 32 384;
    p384_scalar_64 fiat_p384_scalar u64 64 384;
    p434_64 fiat_p434 u64 64 434;
    secp256k1_montgomery_32 fiat_secp256k1_montgomery u32 32 256;
    secp256k1_montgomery_64 fiat_secp256k1_montgomery u64 64 256;
    secp256k1_montgomery_scalar_32 fiat_secp256k1_montgomery_scalar u32 32 256;
    secp256k1_montgomery_scalar_64 fiat_secp256k1_montgomery_scalar u64 64 256;
    sm2_32 fiat_sm2 u32 32 256;
    sm2_64 fiat_sm2 u64 64 256;
    sm2_scalar_32 fiat_sm2_scalar u32 32 256;
    sm2_scalar_64 fiat_sm2_scalar u64 64 256;
}

solinas! {
    curve25519_32 fiat_25519 u32 10 [26 25] 255 [(19, 0)] 121666;
    curve25519_64 fiat_25519 u64 5 [51] 255 [(19, 0)] 121666;
    p448_solinas_32 fiat_p448 u32 16 [28] 448 [(1, 224), (1, 0)];
    p448_solinas_64 fiat_p448 u64 8 [56] 448 [(1, 224), (1, 0)];
    p521_32 fiat_p521 u32 19 [28 27] 521 [(1, 0)];
    p521_64 fiat_p521 u64 9 [58 57] 521 [(1, 0)];
    poly1305_32 fiat_poly1305 u32 5 [26] 130 [(5, 0)];
    poly1305_64 fiat_poly1305 u64 3 [44 43] 130 [(5, 0)];
}

#[test]
fn curve25519_solinas_64() {
    let (mut inputs, prime) = (Inputs::default(), below_power(255, &[(19, 0)]));
    for _ in 0..ROUNDS {
        let [a, b]: [[u64; 4]; 2] = [(); 2].map(|()| inputs.limbs([u64::MAX; 4]));
        agree!(curve25519_solinas_64, {
            let mut out = [[0; 4]; 2];
            fiat_curve25519_solinas_mul(&mut out[0], &a, &b);
            fiat_curve25519_solinas_square(&mut out[1], &a);
            out.map(|limbs| value(&limbs, |i| 64 * i) % &prime)
        });
        words!(curve25519_solinas_64, fiat_curve25519_solinas, u64, inputs, 64);
    }
}
