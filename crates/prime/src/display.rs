//! Writes a number in its shortest clear form.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::MAX_BITS;
use crate::error::abridge;

/// Numbers up to this size are always decimal: `65537`, not `2^16 + 1`.
const ALWAYS_DECIMAL_BITS: u64 = 20;
/// Numbers up to this size are decimal rather than hex when they have no shape.
const DECIMAL_BITS: u64 = 64;
const MAX_TERMS: usize = 8;
/// How wide a term's coefficient may be, and how wide the constant at the end.
const COEFFICIENT_BITS: u64 = 64;
const CONSTANT_BITS: u64 = 256;

pub(crate) fn shortest(value: &BigUint) -> String {
    let is_small = value.bits() <= DECIMAL_BITS;
    let digits = if is_small { value.to_string() } else { format!("{value:#x}") };
    if value.bits() <= ALWAYS_DECIMAL_BITS {
        return digits;
    }
    // Any number is a sum of powers, so a long formula has to save a quarter to count as a shape.
    let longest = if is_small { digits.len() } else { digits.len() * 3 / 4 };
    let length = |form: &String| form.bytes().filter(|&byte| byte != b' ').count();
    [sum_of_powers(value), product_of_powers(value + 1u8, " - 1"), product_of_powers(value - 1u8, " + 1")]
        .into_iter()
        .flatten()
        .filter(|form| length(form) <= longest)
        .min_by_key(length)
        .unwrap_or(digits)
}

/// Without spaces, so that a suggestion pastes into a shell as one argument.
pub(crate) fn compact(value: &BigUint) -> String {
    shortest(value).replace(' ', "")
}

/// For messages: of any sign and size, and abridged if long.
pub(crate) fn brief(value: &BigInt) -> String {
    let number = value.magnitude();
    let form = abridge(&if value.bits() > MAX_BITS { format!("{number:#x}") } else { shortest(number) });
    match (value.is_negative(), form.contains(' ')) {
        (false, _) => form,
        (true, false) => format!("-{form}"),
        (true, true) => format!("-({form})"),
    }
}

/// The non-zero digits of the non-adjacent form, as (position, sign), the lowest first.
fn signed_digits(value: &BigUint) -> Vec<(u64, i8)> {
    let triple = value * 3u8;
    (1..triple.bits())
        .map(|bit| (bit - 1, i8::from(triple.bit(bit)) - i8::from(value.bit(bit))))
        .filter(|&(_, sign)| sign != 0)
        .collect()
}

/// The best way found to write some of the lowest signed digits.
#[derive(Clone, Default)]
struct Sum {
    /// Each starts with its sign, and the highest comes last.
    terms: Vec<String>,
    length: usize,
}

/// Splits the signed digits into runs, each written as `k*2^n`, so that the whole is shortest.
fn sum_of_powers(value: &BigUint) -> Option<String> {
    let digits = signed_digits(value);
    let mut best = vec![Sum::default()];
    for end in 1..=digits.len() {
        let top = digits[end - 1].0;
        let mut coefficient = BigInt::zero();
        let mut choices = Vec::new();
        for start in (0..end).rev() {
            let (position, sign) = digits[start];
            if top - position > COEFFICIENT_BITS && top > CONSTANT_BITS {
                break;
            }
            let gap = if start + 1 < end { digits[start + 1].0 - position } else { 0 };
            coefficient = (coefficient << gap) + sign;
            if top - position <= COEFFICIENT_BITS {
                choices.push((start, term(&coefficient, position)));
            }
            if start == 0 && top <= CONSTANT_BITS {
                choices.push((start, term(&(&coefficient << position), 0)));
            }
        }
        let length = |(start, term): &(usize, String)| best[*start].length + term.len();
        let choice =
            choices.into_iter().filter(|(start, _)| best[*start].terms.len() < MAX_TERMS).min_by_key(length)?;
        let mut sum = Sum { terms: best[choice.0].terms.clone(), length: length(&choice) };
        sum.terms.push(choice.1);
        best.push(sum);
    }
    let mut terms = best.pop()?.terms;
    terms.reverse();
    // A lone constant is no shape.
    terms.join(" ").strip_prefix("+ ").filter(|sum| sum.contains('^')).map(str::to_owned)
}

fn term(coefficient: &BigInt, exponent: u64) -> String {
    let sign = if coefficient.is_negative() { '-' } else { '+' };
    match (coefficient.magnitude(), exponent) {
        (size, 0) => format!("{sign} {size}"),
        (size, _) if size.is_one() => format!("{sign} 2^{exponent}"),
        (size, _) => format!("{sign} {size}*2^{exponent}"),
    }
}

/// `k*2^a*3^b` and the like, followed by `offset`, if `neighbour` is such a product.
fn product_of_powers(mut neighbour: BigUint, offset: &str) -> Option<String> {
    let mut factors = Vec::new();
    let mut cofactor = BigUint::one();
    for prime in [2u32, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31] {
        let mut exponent = 0;
        while (&neighbour % prime).is_zero() {
            neighbour /= prime;
            exponent += 1;
        }
        // Small powers read better multiplied out: `27*2^500`.
        match prime.checked_pow(exponent).filter(|&power| power < 100_000) {
            Some(power) => cofactor *= power,
            None => factors.push(format!("{prime}^{exponent}")),
        }
    }
    let cofactor = (cofactor * neighbour).to_u64().filter(|_| !factors.is_empty())?;
    if cofactor > 1 {
        factors.insert(0, cofactor.to_string());
    }
    Some(factors.join("*") + offset)
}
