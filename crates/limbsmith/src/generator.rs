//! A generator of each field's multiplicative group, which `ff` and arkworks need.
//!
//! To know that a number generates the group takes the prime factors of p − 1. Where a short search does not find them
//! all, the user names a generator, and it is held against those that were found.

use limbsmith_curve::named_curves;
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

/// The generators that libraries publish, by the name of a preset. Each is the least.
const OF_PRESETS: [(&str, u64); 24] = [
    ("p192", 11),
    ("p224", 22),
    ("stark", 3),
    ("curve25519-scalar", 2),
    ("bn254-scalar", 5),
    ("bn254", 3),
    ("pallas", 5),
    ("vesta", 5),
    ("bls12-381-scalar", 7),
    ("curve25519", 2),
    ("brainpoolp256r1", 11),
    ("sm2", 13),
    ("p256-scalar", 7),
    ("p256", 6),
    ("secp256k1-scalar", 7),
    ("secp256k1", 3),
    ("bls12-381", 2),
    ("brainpoolp384r1", 3),
    ("p384-scalar", 2),
    ("p384", 19),
    ("p448-scalar", 2),
    ("p448", 7),
    ("p521-scalar", 3),
    ("p521", 3),
];
/// The same for the fields of named curves that are no presets: that of the coordinates, and that of the order.
const OF_CURVES: [(&str, [Option<u64>; 2]); 9] = [
    ("p192", [None, Some(3)]),
    ("p224", [None, Some(2)]),
    ("sm2", [None, Some(3)]),
    ("brainpoolp256r1", [None, Some(3)]),
    ("brainpoolp384r1", [None, Some(2)]),
    ("bls12-377", [Some(15), Some(22)]),
    ("jubjub", [None, Some(6)]),
    ("bandersnatch", [None, Some(7)]),
    ("babyjubjub", [None, Some(31)]),
];
/// Presets for which libraries disagree. The roots of unity differ with the generator, and so do transforms.
const DISPUTED: [(&str, &str); 2] = [
    ("bn254-scalar", "arkworks and gnark-crypto have 5, and halo2curves has 7"),
    ("p256-scalar", "RustCrypto and halo2curves have 7, and arkworks has 11"),
];

/// A generator for each field of `subject` if the options need them, and else none.
pub(crate) fn generators(subject: Subject, options: &Options, notes: &mut Vec<String>) -> Result<Vec<u64>, Error> {
    if !options.needs_generators() {
        return Ok(Vec::new());
    }
    if options.scalar_generator.is_some() && subject.curve().is_none() {
        return Err(Error::Options("--scalar-generator is for the scalar field of a curve".into()));
    }
    let primes = [subject.prime()].into_iter().chain(subject.curve().map(|curve| curve.order()));
    let given = [("--generator", options.generator), ("--scalar-generator", options.scalar_generator)];
    let generator = |(prime, (option, given)): (&Prime, (&str, Option<u64>))| {
        let Some(usual) = given.map_or_else(|| published(prime), |_| None) else {
            return choose(prime.value(), given).map_err(|cause| Error::Options(format!("{option}{cause}")));
        };
        let dispute = DISPUTED.iter().find(|(name, _)| prime.preset() == Some(name));
        notes.extend(dispute.map(|(name, who)| {
            format!(
                "the generator of {name} is {usual}; {who}. Their roots of unity differ, so match yours by {option}"
            )
        }));
        Ok(usual)
    };
    primes.zip(given).map(generator).collect()
}

fn published(prime: &Prime) -> Option<u64> {
    if let Some(preset) = prime.preset() {
        return OF_PRESETS.iter().find(|(name, _)| *name == preset).map(|it| it.1);
    }
    OF_CURVES.iter().find_map(|(name, generators)| {
        let curve = named_curves().iter().find(|named| named.name == *name)?.curve();
        [curve.prime(), curve.order()].iter().position(|own| own.value() == prime.value()).and_then(|at| generators[at])
    })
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
            " is needed: these traits take a generator of the multiplicative group, and p - 1 has a part of {} bits \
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

    /// So a published generator changes nothing for a prime whose p − 1 can be factored.
    #[test]
    fn no_lesser_number_passes_for_the_small_factors() {
        let of_curves = OF_CURVES.iter().map(|(name, _)| limbsmith_curve::Curve::named(name).unwrap());
        let of_curves = of_curves.flat_map(|curve| [curve.prime().clone(), curve.order().clone()]);
        for prime in OF_PRESETS.iter().map(|(name, _)| name.parse().unwrap()).chain(of_curves) {
            let (value, order) = (prime.value(), prime.value() - 1u8);
            let factors: Vec<u32> = (2..1 << 12).filter(|&factor| &order % factor == BigUint::ZERO).collect();
            let passes = |&it: &u64| {
                factors.iter().all(|&factor| BigUint::from(it).modpow(&(&order / factor), value) != 1u8.into())
            };
            assert_eq!(published(&prime), (2..).find(passes), "{prime}");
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
