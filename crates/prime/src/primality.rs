//! Decides whether a number is a supported prime, and finds primes near one that is not.

use std::sync::LazyLock;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_prime::PrimalityUtils;
use num_traits::{Signed, ToPrimitive};

use crate::error::ReadError;
use crate::{MAX_BITS, display};

/// Factors below this are found by division, which is quicker than the full test and makes a better message.
const TRIAL_BOUND: u32 = 2048;
/// A search gives up after this many candidates, or sooner if it has used up its work.
const SEARCH_CANDIDATES: usize = 4096;
/// The work of one search. A test of a number of n 64-bit words counts as n^3.
const SEARCH_WORK: u64 = 1 << 20;

/// Refuses all but odd primes within the limit. The size is checked first, so that a huge number costs nothing.
pub(crate) fn check(value: &BigInt) -> Result<(), ReadError> {
    let number = value.magnitude();
    let composite = |reason: &str| format!("{} is composite: {reason}", display::brief(value));
    let cause = if value.is_negative() {
        format!("{} is negative, so it is not a prime", display::brief(value))
    } else if value.bits() > MAX_BITS {
        format!("the number has {} bits, past the limit of {MAX_BITS} bits", value.bits())
    } else if value.bits() <= 1 {
        format!("{value} is not a prime")
    } else if value.to_u8() == Some(2) {
        "2 is even, and only odd primes are supported".to_owned()
    } else if value.is_even() {
        composite("it is even")
    } else if let Some(factor) = small_factor(number) {
        composite(&format!("it is divisible by {factor}"))
    } else if passes_baillie_psw(number) {
        return Ok(());
    } else if number.sqrt().pow(2) == *number {
        composite(&format!("it is the square of {}", display::brief(&value.sqrt())))
    } else {
        composite("it fails the Baillie-PSW test")
    };
    Err(ReadError::new(cause))
}

/// The first odd prime among `start + step`, `start + 2*step` and so on, if a fixed amount of work finds it.
pub(crate) fn search(start: &BigInt, step: &BigInt) -> Option<BigUint> {
    let tests = SEARCH_WORK / start.bits().div_ceil(64).max(1).pow(3);
    std::iter::successors(Some(start + step), |candidate| Some(candidate + step))
        .take(SEARCH_CANDIDATES)
        .map_while(|candidate| candidate.to_biguint().filter(|number| number.bits() > 1))
        .filter(|candidate| candidate.is_odd() && small_factor(candidate).is_none())
        .take(tests as usize)
        .find(passes_baillie_psw)
}

/// The least odd prime below the trial bound that is a proper factor of `number`.
fn small_factor(number: &BigUint) -> Option<u32> {
    static ODD_PRIMES: LazyLock<Vec<u32>> =
        LazyLock::new(|| (3..TRIAL_BOUND).filter(|n| (2..=n.isqrt()).all(|divisor| n % divisor != 0)).collect());
    ODD_PRIMES.iter().copied().find(|&prime| number % prime == BigUint::ZERO && number.to_u32() != Some(prime))
}

/// `number` is odd, at least 3, and has no small factor. `crypto-primes` has this test too, but takes twice as long at
/// 8192 bits.
fn passes_baillie_psw(number: &BigUint) -> bool {
    let trial_division_suffices = *number < BigUint::from(TRIAL_BOUND.pow(2));
    trial_division_suffices || (number.is_sprp(BigUint::from(2u8)) && number.is_eslprp(None))
}
