//! Runs whole fields through the checker and the interpreter, against big integers.

use limbsmith_harness::interpret::{Input, run};
use limbsmith_ir::{Capabilities, Function, Module, Optimize, pow2};
use num_bigint::{BigInt, Sign};
use rand::rngs::SmallRng;
use rand::{RngCore, SeedableRng};

use crate::{Basis, FIELD_API, ModuleBuilder, Pins, Request};

/// Made-up costs that force each method in turn.
#[derive(Clone, Copy, Debug)]
enum Prefer {
    Divsteps,
    Powers,
    Size,
}

struct Field(Module);

impl Field {
    fn new(prime: &BigInt, word: u32, prefer: Prefer, rng: &mut SmallRng) -> Self {
        let optimize = if matches!(prefer, Prefer::Size) { Optimize::Size } else { Optimize::Speed };
        let capabilities = Capabilities::plain(word, 1);
        let request = Request { prime: prime.clone(), capabilities, optimize, pins: Pins::default(), prefix: "" };
        let candidates = crate::survey(&request).candidates;
        let costs = |function: &Function| match (prefer, function.name.as_str()) {
            (Prefer::Divsteps, "mul" | "sqr" | "product") | (Prefer::Powers, "update_fg" | "select") => 1e4,
            _ => 1.0,
        };
        let candidate = &candidates[rng.next_u32() as usize % candidates.len()];
        let mut module =
            ModuleBuilder::new(Basis { request: &request, candidate, costs: &costs, formula_costs: &costs }, &[]);
        module.export(&FIELD_API);
        let proved = limbsmith_prove::prove(module.finish())
            .unwrap_or_else(|error| panic!("{prime}, {word}, {prefer:?}: {error}"));
        Self(proved.module().clone())
    }

    fn run(&self, name: &str, inputs: &[Input]) -> Vec<Vec<u128>> {
        run(&self.0, name, inputs)
            .unwrap_or_else(|fault| panic!("mod {}, on {inputs:x?}: {fault}", self.0.main_field().prime))
    }

    fn words(&self, value: &BigInt) -> Vec<u128> {
        self.0.main_field().element.encode(value, &self.0.main_field().prime).unwrap()
    }

    /// An element as arithmetic leaves it, which may not be canonical.
    fn element(&self, value: &BigInt) -> Input {
        let parts = [Input::Unwritten, Input::Words(self.words(&(value - 1))), Input::Words(self.words(&1.into()))];
        Input::Words(self.run("add", &parts).swap_remove(0))
    }

    fn value(&self, words: &[u128]) -> BigInt {
        self.0.main_field().element.decode(words, &self.0.main_field().prime).unwrap()
    }

    fn test(&self, name: &str, arguments: &[&BigInt]) -> bool {
        let inputs = [Input::Unwritten].into_iter().chain(arguments.iter().map(|value| self.element(value)));
        self.run(name, &inputs.collect::<Vec<_>>())[0] == [1]
    }

    /// Each call writes over its input.
    fn check_inverse_and_root(&self, a: &BigInt) {
        let prime = &self.0.main_field().prime;
        let inverse = self.value(&self.run("inv", &[Input::SameAs(1), self.element(a)])[0]);
        assert_eq!(inverse, a.modinv(prime).unwrap_or_default(), "1/{a} mod {prime}");
        let is_square = a.modpow(&(prime >> 1), prime) != prime - 1;
        assert_eq!(self.test("is_square", &[a]), is_square, "{a} mod {prime}");
        let result = self.run("sqrt", &[Input::Unwritten, Input::SameAs(2), self.element(a)]);
        let root = self.value(&result[1]);
        assert_eq!(result[0] == [1], is_square, "the root of {a} mod {prime}");
        assert_eq!(&root * &root % prime, if is_square { a.clone() } else { BigInt::ZERO }, "mod {prime}");
        assert!(!root.bit(0), "the root of {a} mod {prime} is odd");
    }

    fn check_predicates(&self, a: &BigInt, b: &BigInt) {
        assert_eq!(self.test("is_zero", &[a]), *a == BigInt::ZERO);
        assert_eq!(self.test("is_odd", &[a]), a.bit(0));
        assert_eq!(self.test("eq", &[a, b]), a == b);
    }

    /// Everything that takes little-endian `bytes`, and its big-endian twin.
    fn check_bytes(&self, a: &BigInt, bytes: &[u8]) {
        let (prime, number) = (&self.0.main_field().prime, BigInt::from_bytes_le(Sign::Plus, bytes));
        let little: Vec<u128> = bytes.iter().map(|&byte| byte.into()).collect();
        let big: Vec<u128> = little.iter().rev().copied().collect();
        let length = || Input::Words(vec![bytes.len() as u128]);
        for (suffix, words) in [("", &little), ("_be", &big)] {
            let input = || Input::Words(words.clone());
            let reduced = self.run(&format!("from_bytes_reduce{suffix}"), &[Input::Unwritten, input(), length()]);
            assert_eq!(self.value(&reduced[0]), &number % prime);
            if bytes.len() == self.0.main_field().byte_count() {
                let read = self.run(&format!("from_bytes{suffix}"), &[Input::Unwritten, Input::Unwritten, input()]);
                if number < *prime {
                    let written =
                        self.run(&format!("to_bytes{suffix}"), &[Input::Unwritten, Input::Words(read[1].clone())]);
                    assert_eq!((&read[0], &written[0]), (&vec![1], words));
                } else {
                    assert_eq!((&read[0], self.value(&read[1])), (&vec![0], BigInt::ZERO));
                }
            }
        }
        if bytes.len() <= 4 {
            let power = self.run("pow", &[Input::SameAs(1), self.element(a), Input::Words(little), length()]);
            assert_eq!(self.value(&power[0]), a.modpow(&number, prime));
            let squared = self.run("sqr_n", &[Input::SameAs(1), self.element(a), length()]);
            assert_eq!(self.value(&squared[0]), a.modpow(&pow2(bytes.len() as u32), prime));
        }
    }

    fn check_batch(&self, values: &[BigInt]) {
        let words = Input::Words(values.iter().flat_map(|value| self.words(value)).collect());
        let result = self.run("batch_inv", &[Input::Unwritten, words, Input::Words(vec![values.len() as u128])]);
        let inverses: Vec<_> =
            result[0].chunks(self.0.main_field().element.limbs.len()).map(|words| self.value(words)).collect();
        assert_eq!(
            inverses,
            values.iter().map(|a| a.modinv(&self.0.main_field().prime).unwrap_or_default()).collect::<Vec<_>>()
        );
    }

    fn check_all(&self, values: &[BigInt], rng: &mut SmallRng) {
        for (place, a) in values.iter().enumerate() {
            self.check_inverse_and_root(a);
            self.check_predicates(a, &values[place / 2 * 2]);
        }
        let len = self.0.main_field().byte_count();
        for (place, count) in [0, 1, 3, len - 1, len, len + 1, 2 * len, 3 * len + 2].into_iter().enumerate() {
            self.check_bytes(&values[place % values.len()], &random_bytes(rng, count));
            self.check_bytes(&values[values.len() - 1], &vec![0xff; count]);
        }
        for edge in [&self.0.main_field().prime - 1u8, self.0.main_field().prime.clone()] {
            self.check_bytes(&values[0], &edge.to_bytes_le().1);
        }
        self.check_batch(&[]);
        self.check_batch(&[2, 0, 1, 0, 2].map(|place| values[place].clone()));
    }
}

fn random_bytes(rng: &mut SmallRng, count: usize) -> Vec<u8> {
    (0..count).map(|_| rng.next_u32() as u8).collect()
}

/// The edge cases, and `count` random elements with their squares.
fn samples(prime: &BigInt, count: usize, rng: &mut SmallRng) -> Vec<BigInt> {
    let mut values = vec![BigInt::ZERO, 1.into(), prime - 1, pow2(prime.bits() as u32 - 1)];
    for _ in 0..count {
        let value = BigInt::from_bytes_le(Sign::Plus, &random_bytes(rng, prime.bits() as usize / 8 + 8)) % prime;
        values.extend([&value * &value % prime, value]);
    }
    values
}

const PREFERENCES: [Prefer; 3] = [Prefer::Divsteps, Prefer::Powers, Prefer::Size];

#[test]
fn toy_fields_are_right_on_every_element() {
    let mut rng = SmallRng::seed_from_u64(1);
    for prime in [3, 5, 7, 11, 13, 17, 41, 97, 127, 257] {
        let values: Vec<BigInt> = (0..prime).map(BigInt::from).collect();
        for word in [16, 32, 64] {
            for prefer in PREFERENCES {
                Field::new(&prime.into(), word, prefer, &mut rng).check_all(&values, &mut rng);
            }
        }
    }
}

#[test]
fn every_residue_class_is_right_at_every_word_size() {
    let mut rng = SmallRng::seed_from_u64(2);
    let primes =
        [pow2(16) + 1, pow2(31) - pow2(27) + 1, pow2(64) - pow2(32) + 1, pow2(127) - 1, pow2(128) + 51, pow2(150) - 3];
    for prime in primes {
        for word in [16, 32, 64] {
            for prefer in PREFERENCES {
                Field::new(&prime, word, prefer, &mut rng).check_all(&samples(&prime, 2, &mut rng), &mut rng);
            }
        }
    }
}

#[test]
fn large_fields_and_high_two_adicity_are_right() {
    let mut rng = SmallRng::seed_from_u64(3);
    let dense = pow2(2) * BigInt::from(3).pow(400) + 1;
    let dense = std::iter::successors(Some(dense), |odd: &BigInt| Some(odd + 2))
        .find(|odd| BigInt::from(2).modpow(odd, odd) == 2.into())
        .unwrap();
    for (prime, word, prefer) in [
        (pow2(224) - pow2(96) + 1, 64, Prefer::Divsteps),
        (pow2(251) + 17 * pow2(192) + 1, 32, Prefer::Divsteps),
        (pow2(255) - 19, 16, Prefer::Divsteps),
        (pow2(255) - 19, 64, Prefer::Powers),
        (3 * pow2(276) + 1, 64, Prefer::Size),
        (3 * pow2(534) + 1, 64, Prefer::Divsteps),
        (pow2(521) - 1, 64, Prefer::Divsteps),
        (dense, 64, Prefer::Powers),
    ] {
        Field::new(&prime, word, prefer, &mut rng).check_all(&samples(&prime, 1, &mut rng), &mut rng);
    }
}

/// The sign changes that the Jacobi symbol counts have rare cases, which take many inputs to meet.
#[test]
fn divsteps_are_right_on_many_inputs() {
    let mut rng = SmallRng::seed_from_u64(4);
    for (prime, word) in [(pow2(61) - 1, 16), (pow2(64) - 59, 32), (pow2(130) - 5, 64)] {
        let field = Field::new(&prime, word, Prefer::Divsteps, &mut rng);
        assert!(["divsteps", "jacobi_steps"].iter().all(|name| field.0.function(name).is_some()));
        let sparse =
            (0..prime.bits() as u32 - 1).flat_map(|bit| [pow2(bit), &prime - pow2(bit), 3 * pow2(bit) % &prime]);
        // These are the values that the steps start from, whatever the Montgomery radix.
        let unit = field.0.main_field().element.unit(&prime);
        for value in sparse.chain(samples(&prime, 50, &mut rng)) {
            field.check_inverse_and_root(&(value * &unit % &prime));
        }
    }
}
