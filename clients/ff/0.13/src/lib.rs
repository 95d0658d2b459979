//! Types with the traits of `ff` 0.13.

#![no_std]

#[rustfmt::skip]
#[path = "../../generated/bn254/bn254.rs"]
pub mod bn254;
#[rustfmt::skip]
#[path = "../../generated/bn254_scalar/bn254_scalar.rs"]
pub mod bn254_scalar;
#[rustfmt::skip]
#[path = "../../generated/p256/p256.rs"]
pub mod p256;
#[rustfmt::skip]
#[path = "../../generated/pallas_13/pallas_13.rs"]
pub mod pallas;
