//! Key agreement and public keys. These calls are long, so they need not wait for each other.

use std::hint::black_box;
use std::ptr::{null, null_mut};

use aws_lc_sys as aws;

const BYTE: u8 = 0xb7;

macro_rules! export {
    ($($name:ident: $body:expr;)+) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(count: u64) {
            $body(count)
        }
    )+};
}

/// Repeats `step` on a secret and a public value of `N` bytes.
fn repeat<const N: usize>(step: impl Fn(&[u8; N], &[u8; N]) -> [u8; N]) -> impl Fn(u64) {
    move |count| (0..count).for_each(|_| _ = black_box(step(black_box(&[BYTE; N]), black_box(&[BYTE; N]))))
}

fn aws_x25519(secret: &[u8; 32], peer: &[u8; 32]) -> [u8; 32] {
    let mut shared = [0; 32];
    // SAFETY: all three have 32 bytes.
    assert_eq!(unsafe { aws::X25519(shared.as_mut_ptr(), secret.as_ptr(), peer.as_ptr()) }, 1);
    shared
}

fn aws_x25519_public(secret: &[u8; 32], _: &[u8; 32]) -> [u8; 32] {
    let mut public = [0; 32];
    // SAFETY: both have 32 bytes.
    unsafe { aws::X25519_public_from_private(public.as_mut_ptr(), secret.as_ptr()) };
    public
}

/// Runs `step` on a key of the curve. The key is made once, and lives as long as the process.
fn with_key(curve: i32, step: impl Fn(*const aws::EC_KEY)) -> impl Fn(u64) {
    thread_local!(static KEYS: std::cell::RefCell<Vec<(i32, *const aws::EC_KEY)>> = Default::default());
    move |count| {
        let key = KEYS.with_borrow_mut(|keys| {
            keys.iter().find(|(known, _)| *known == curve).map(|(_, key)| *key).unwrap_or_else(|| {
                // SAFETY: the curve is one of the library's, so it returns a key.
                let (key, status) = unsafe {
                    let key = aws::EC_KEY_new_by_curve_name(curve);
                    (key, aws::EC_KEY_generate_key(key))
                };
                assert_eq!(status, 1);
                keys.push((curve, key));
                key
            })
        });
        (0..count).for_each(|_| step(key));
    }
}

/// The peer's point is decoded already, which favours the library a little.
fn aws_dh(key: *const aws::EC_KEY) {
    let mut shared = [0u8; 66];
    // SAFETY: the key is whole, and the length is the buffer's.
    let length = unsafe {
        aws::ECDH_compute_key(shared.as_mut_ptr().cast(), shared.len(), aws::EC_KEY_get0_public_key(key), key, None)
    };
    assert!(length > 0);
}

fn aws_public_key(key: *const aws::EC_KEY) {
    let (mut bytes, form) = ([0u8; 133], aws::point_conversion_form_t::POINT_CONVERSION_UNCOMPRESSED);
    // SAFETY: the key is whole, the length is the buffer's, and the point is freed once, after its last use.
    let length = unsafe {
        let (group, secret) = (aws::EC_KEY_get0_group(key), aws::EC_KEY_get0_private_key(key));
        let point = aws::EC_POINT_new(group);
        aws::EC_POINT_mul(group, point, secret, null(), null(), null_mut());
        let length = aws::EC_POINT_point2oct(group, point, form, bytes.as_mut_ptr(), bytes.len(), null_mut());
        aws::EC_POINT_free(point);
        length
    };
    assert!(length > 1);
}

export! {
    aws_lc_x25519_dh: repeat(aws_x25519);
    aws_lc_x25519_public_key: repeat(aws_x25519_public);
    aws_lc_p256_dh: with_key(aws::NID_X9_62_prime256v1, aws_dh);
    aws_lc_p256_public_key: with_key(aws::NID_X9_62_prime256v1, aws_public_key);
    aws_lc_p384_dh: with_key(aws::NID_secp384r1, aws_dh);
    aws_lc_p384_public_key: with_key(aws::NID_secp384r1, aws_public_key);
    aws_lc_p521_dh: with_key(aws::NID_secp521r1, aws_dh);
    aws_lc_p521_public_key: with_key(aws::NID_secp521r1, aws_public_key);
    crrl_x25519_dh: repeat(|secret, peer| crrl::x25519::x25519(peer, secret));
    crrl_x25519_public_key: repeat(|secret, _| crrl::x25519::x25519_base(secret));
    crrl_x448_dh: repeat(|secret, peer| crrl::x448::x448(peer, secret));
    crrl_x448_public_key: repeat(|secret, _| crrl::x448::x448_base(secret));
}
