//! Types with the traits of `ff` 0.14.

#![no_std]

#[rustfmt::skip]
#[path = "../generated/bls12_381/bls12_381.rs"]
pub mod bls12_381;
#[rustfmt::skip]
#[path = "../generated/edwards25519/edwards25519.rs"]
pub mod edwards25519;
#[rustfmt::skip]
#[path = "../generated/pallas_14/pallas_14.rs"]
pub mod pallas;
