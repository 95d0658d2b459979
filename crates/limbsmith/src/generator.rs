//! A generator of each field's multiplicative group, which `ff::PrimeField` needs.
//!
//! To know that a number generates the group takes the prime factors of p − 1. Where a short search does not find them
//! all, the user names a generator, and it is held against those that were found.

use limbsmith_prime::Prime;
use num_bigint::BigUint;
use num_integer::Integer;

use crate::error::Error;
use crate::options::Options;
use crate::subject::Subject;

const TRIAL_LIMIT: u32 = 1 << 16;

/// The steps of Pollard's rho on a number of up to 256 bits. It is a count, so every host finds the same factors.
const RHO_STEPS: u64 = 1 << 21;
/// One gcd serves this many steps.
const RHO_BATCH: u64 = 128;

/// A generator for each field of `subject` if the traits need them, and else none.
pub(crate) fn generators(subject: Subject, options: &Options) -> Result<Vec<u64>, Error> {
    if options.traits.is_none() {
        return Ok(Vec::new());
    }
    if options.scalar_generator.is_some() && subject.curve().is_none() {
        return Err(Error::Options("--scalar-generator is for the scalar field of a curve".into()));
    }
    let primes = [subject.prime()].into_iter().chain(subject.curve().map(|curve| curve.order()));
    let given = [("--generator", options.generator), ("--scalar-generator", options.scalar_generator)];
    let generator = |(prime, (option, given)): (&Prime, _)| {
        choose(prime.value(), given).map_err(|cause| Error::Options(format!("{option}{cause}")))
    };
    primes.zip(given).map(generator).collect()
}

/// An error is what follows the name of the option.
fn choose(prime: &BigUint, given: Option<u64>) -> Result<u64, String> {
    let order = prime - 1u8;
    let (factors, rest) = factorise(order.clone());
    let witness = |candidate: u64| {
        factors
            .iter()
            .chain(&rest)
            .find(|&factor| BigUint::from(candidate).modpow(&(&order / factor), prime) == 1u8.into())
    };
    let least = || (2..).find(|&candidate| witness(candidate).is_none()).unwrap_or_default();
    match given {
        Some(given) if given == 0 || BigUint::from(given) >= *prime => Err(format!(" {given} is not between 0 and p")),
        Some(given) => witness(given).map_or(Ok(given), |factor| {
            Err(format!(" {given} does not generate the multiplicative group: its order divides (p - 1)/{factor}"))
        }),
        None if rest.is_empty() => Ok(least()),
        None => Err(format!(
            " is needed: --traits ff takes a generator of the multiplicative group, and p - 1 has a part of {} bits \
             that a short search did not factor. The least number that passes for the other factors is {}",
            rest.iter().map(BigUint::bits).sum::<u64>(),
            least()
        )),
    }
}

/// The prime factors of `number` that were found, and the composite ones that are left.
fn factorise(mut number: BigUint) -> (Vec<BigUint>, Vec<BigUint>) {
    let (mut primes, mut rest) = (Vec::new(), Vec::new());
    for divisor in 2..TRIAL_LIMIT {
        while &number % divisor == BigUint::ZERO {
            primes.push(divisor.into());
            number /= divisor;
        }
    }
    let mut pending = vec![number];
    while let Some(number) = pending.pop().filter(|number| number.bits() > 1) {
        if Prime::try_from(number.clone()).is_ok() {
            primes.push(number);
        } else if let Some(factor) = rho(&number) {
            pending.extend([number / &factor, factor]);
        } else {
            rest.push(number);
        }
    }
    primes.dedup();
    (primes, rest)
}

/// A proper factor of the composite `number`, by Brent's form of Pollard's rho.
fn rho(number: &BigUint) -> Option<BigUint> {
    let (steps, one) = (RHO_STEPS / number.bits().div_ceil(256).pow(2), BigUint::from(1u8));
    // A small number's factors would all turn up within one batch.
    let batch = if number.bits() <= 64 { 1 } else { RHO_BATCH };
    let (mut constant, mut walker, mut anchor, mut product) = (1u32, one.clone(), one.clone(), one.clone());
    for step in 1..=steps {
        walker = (&walker * &walker + constant) % number;
        product = product * (&walker + number - &anchor) % number;
        if step % batch == 0 {
            match product.gcd(number) {
                factor if factor == *number => (constant, product) = (constant + 1, one.clone()),
                factor if factor != one => return Some(factor),
                _ => {}
            }
        }
        if step.is_power_of_two() {
            anchor = walker.clone();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prime(text: &str) -> BigUint {
        text.parse::<Prime>().unwrap().value().clone()
    }

    #[test]
    fn the_least_generator_is_the_published_one() {
        let known = [("3", 2), ("41", 6), ("goldilocks", 7), ("babybear", 31), ("p256", 6), ("bls12-381-scalar", 7)];
        for (name, generator) in known {
            assert_eq!(choose(&prime(name), None), Ok(generator), "{name}");
        }
    }

    #[test]
    fn a_number_of_lower_order_is_refused() {
        // 5 is no square, so only an odd factor shows it.
        assert!(choose(&prime("bls12-381-scalar"), Some(5)).unwrap_err().contains("(p - 1)/"));
        assert!(choose(&prime("41"), Some(41)).is_err());
        assert_eq!(choose(&prime("41"), Some(7)), Ok(7));
    }
}
