//! Arithmetic modulo an odd prime, on public numbers.

use limbsmith_prime::Prime;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};

/// Each method takes any integers, and but for [`least`](Self::least) returns one in [0, p).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Modulus(BigInt);

impl Modulus {
    pub fn new(prime: &Prime) -> Self {
        Self(prime.value().clone().into())
    }

    /// `prime` must be an odd prime.
    pub fn of_prime(prime: BigInt) -> Self {
        Self(prime)
    }

    pub fn value(&self) -> &BigInt {
        &self.0
    }

    pub fn reduce(&self, number: BigInt) -> BigInt {
        number.mod_floor(&self.0)
    }

    /// The congruent number of least magnitude.
    pub fn least(&self, number: &BigInt) -> BigInt {
        let residue = number.mod_floor(&self.0);
        if &residue * 2 > self.0 { residue - &self.0 } else { residue }
    }

    pub fn is_zero(&self, number: BigInt) -> bool {
        self.reduce(number).is_zero()
    }

    /// `None` if the denominator is zero.
    pub fn divide(&self, numerator: BigInt, denominator: BigInt) -> Option<BigInt> {
        Some(self.reduce(numerator * self.reduce(denominator).modinv(&self.0)?))
    }

    /// Zero is a square.
    pub fn is_square(&self, number: &BigInt) -> bool {
        number.modpow(&(&self.0 >> 1), &self.0) <= BigInt::one()
    }

    /// One of the roots, by Cipolla's method, whose time does not grow with the power of two in p − 1.
    pub fn sqrt(&self, number: &BigInt) -> Option<BigInt> {
        if !self.is_square(number) || self.is_zero(number.clone()) {
            return self.is_zero(number.clone()).then(BigInt::zero);
        }
        let shifted = |t: u64| (BigInt::from(t), self.reduce(BigInt::from(t) * t - number));
        let (t, omega_squared) = (0..).map(shifted).find(|(_, difference)| !self.is_square(difference))?;
        // The root is (t + ω)^((p + 1)/2).
        let exponent: BigInt = (&self.0 + 1) >> 1;
        let (mut x, mut y) = (BigInt::one(), BigInt::zero());
        for bit in (0..exponent.bits()).rev() {
            (x, y) = (self.reduce(&x * &x + &y * &y * &omega_squared), self.reduce(2 * &x * &y));
            if exponent.bit(bit) {
                (x, y) = (self.reduce(&x * &t + &y * &omega_squared), self.reduce(&x + &y * &t));
            }
        }
        Some(x)
    }
}
