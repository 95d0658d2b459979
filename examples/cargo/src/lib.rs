//! Shamir's secret sharing over a field that `build.rs` generates. Run `cargo test`.

#![no_std]

mod field {
    include!(concat!(env!("OUT_DIR"), "/field/field.rs"));
}

pub use field::Fe;

/// The share of party `x`: the value there of the polynomial whose constant term is the secret.
pub fn share(coefficients: &[Fe], x: Fe) -> Fe {
    coefficients.iter().rev().fold(Fe::ZERO, |sum, &coefficient| sum * x + coefficient)
}

/// The secret, from as many pairs of a party and its share as there were coefficients.
pub fn recover(shares: &[(Fe, Fe)]) -> Fe {
    let term = |&(x, y): &(Fe, Fe)| {
        let others = shares.iter().filter(|(other, _)| *other != x);
        others.fold(y, |product, &(other, _)| product * other * (other - x).inv())
    };
    shares.iter().map(term).fold(Fe::ZERO, |sum, term| sum + term)
}

#[test]
fn three_shares_give_the_secret_and_two_do_not() {
    let coefficients = [1234u32, 166, 94].map(Fe::from);
    let shares = [2u32, 4, 5].map(Fe::from).map(|x| (x, share(&coefficients, x)));
    assert_eq!(recover(&shares), coefficients[0]);
    assert_ne!(recover(&shares[1..]), coefficients[0]);
}
