//! Numbers of several limbs: reading them, writing them and changing their layout.

use limbsmith_ir::hint::{Atom, Hint};
use limbsmith_ir::kernel::{Array, Value};
use limbsmith_ir::{Encoding, Interval, Storage, Type, pow2};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::{Builder, Sum};

/// Limbs, their weights, and what is known of the whole.
#[derive(Clone, Debug)]
pub struct Number {
    pub limbs: Vec<Value>,
    pub weights: Vec<u32>,
    pub range: Interval,
    /// The whole value, in hints.
    pub value: Sum,
    /// A top word that was left out because it is zero.
    pub dropped: Sum,
}

/// The digits of `value` at `weights`. The last takes all that is left.
pub fn digits(value: &BigInt, weights: &[u32]) -> Vec<BigInt> {
    let digit = |(i, &weight): (usize, &u32)| match weights.get(i + 1) {
        Some(next) => (value >> weight).mod_floor(&pow2(next - weight)),
        None => value >> weight,
    };
    weights.iter().enumerate().map(digit).collect()
}

/// 0, `radix`, 2·`radix` and so on: `count` in all.
pub fn uniform_weights(radix: u32, count: usize) -> Vec<u32> {
    (0..count as u32).map(|i| i * radix).collect()
}

impl Builder {
    pub fn encoding(&self, param: usize) -> &Encoding {
        self.params[param].encoding().expect("a kernel's parameters are numbers")
    }

    /// Gives a parameter other bounds.
    pub fn retype(&mut self, param: usize, encoding: &Encoding) {
        self.params[param].ty = Type::Number(encoding.clone());
    }

    /// Loads every limb of a parameter.
    pub fn input(&mut self, param: usize) -> Number {
        let (encoding, name) = (self.encoding(param).clone(), self.params[param].name.clone());
        let mut limbs: Vec<Value> = (0..encoding.limbs.len()).map(|i| self.load(Array::Param(param), i)).collect();
        if matches!(encoding.storage, Storage::Struct(_)) {
            // A small prime's one limb may be narrower than the words that compute on it.
            limbs.iter_mut().for_each(|limb| *limb = self.resize(*limb, self.word.max(encoding.bits), false));
            self.name_limbs(&limbs, &name);
        }
        let (weights, value) = (encoding.weights(), Sum::input(param));
        Number { limbs, weights, range: encoding.value, value, dropped: Sum::default() }
    }

    /// Names the limbs `stem0`, `stem1` and so on.
    pub fn name_limbs(&mut self, limbs: &[Value], stem: &str) {
        for (i, &limb) in limbs.iter().enumerate() {
            self.name(limb, format!("{stem}{i}"));
        }
    }

    /// Stores `number` in a parameter, with zeros for the limbs that it lacks.
    pub fn output(&mut self, param: usize, number: &Number) {
        let encoding = self.encoding(param).clone();
        if number.limbs.len() > encoding.limbs.len() || !number.range.within(&encoding.value) {
            return self.refuse("a result would leave the element's bounds");
        }
        if !number.dropped.is_empty() {
            self.hint(Hint::Dropped(param, number.dropped.clone().into()));
        }
        let mut limbs = number.limbs.clone();
        limbs.resize(encoding.limbs.len(), self.word(0));
        for (i, limb) in limbs.iter_mut().enumerate() {
            *limb = self.resize(*limb, encoding.bits, false);
            self.store(Array::Param(param), i, *limb);
        }
        // The number's own sum leaves out limbs that are zero, so its bounds must be passed on to the stored sum.
        if limbs.iter().any(|&limb| self.is_zero(limb)) {
            let stored = self.ghost(Sum::weighted(limbs.into_iter().map(Sum::of), encoding.weights()));
            self.learn(Sum::from(Atom::Ghost(stored)) - number.value.clone());
        }
    }

    /// The number that `limbs` make.
    pub fn number(&mut self, limbs: Vec<Value>, weights: &[u32]) -> Number {
        let weights = weights[..limbs.len()].to_vec();
        let range = limbs.iter().zip(&weights).map(|(&limb, &weight)| self.range(limb).scaled(&pow2(weight))).sum();
        let real = limbs.iter().zip(&weights).filter(|(limb, _)| !self.is_zero(**limb));
        let sum = real.map(|(&limb, &weight)| Sum::of(limb) << weight).sum();
        let value = Atom::Ghost(self.ghost(sum)).into();
        Number { limbs, weights, range, value, dropped: Sum::default() }
    }

    /// The number that `limbs` make, which equals `truth` but for a constant and dropped carries, and so lies in `range`.
    pub fn number_equal_to(&mut self, limbs: Vec<Value>, weights: &[u32], truth: Sum, range: &Interval) -> Number {
        let mut number = self.number(limbs, weights);
        self.learn(number.value.clone() - truth);
        self.bound(&mut number, range);
        number
    }

    /// Narrows `number`, and its top limb, to what a hint has shown the checker.
    pub fn bound(&mut self, number: &mut Number, range: &Interval) {
        number.range = number.range.meet(range);
        if let Some((&top, lower)) = number.limbs.split_last()
            && self.constant_of(top).is_none()
            && lower.iter().all(|&limb| !self.range(limb).min.is_negative())
        {
            let above = number.range.shifted_right(number.weights[lower.len()]);
            self.assume(top, &Interval::new(above.min.min(0.into()), above.max));
        }
    }

    pub fn constant_number(&mut self, value: &BigInt, weights: &[u32]) -> Number {
        let limbs = digits(value, weights).into_iter().map(|digit| self.word(digit)).collect();
        self.number(limbs, weights)
    }

    /// The fully carried `number` cut again at `weights`, into limbs of `bits` bits. The last takes all that is left.
    pub fn repack(&mut self, number: &Number, weights: &[u32], bits: u32) -> Number {
        let (mut limbs, mut dropped) = (vec![self.constant(0, bits); weights.len()], number.dropped.clone());
        let mut truth = number.value.clone();
        for (&source, &start) in number.limbs.iter().zip(&number.weights) {
            let (mut rest, mut weight) = (source, start);
            while !self.is_zero(rest) {
                let place = weights.partition_point(|&boundary| boundary <= weight) - 1;
                if weight - weights[place] >= bits {
                    // The bounds leave nothing past the last limb.
                    (truth, dropped) = (truth - (Sum::of(rest) << weight), dropped + (Sum::of(rest) << weight));
                    break;
                }
                let room = weights.get(place + 1).map_or(u32::MAX, |next| next - weight).min(self.bits(rest));
                let piece = self.low(rest, room);
                let piece = self.resize(piece, bits, false);
                let piece = self.shift_left(piece, weight - weights[place]);
                limbs[place] = self.or(piece, limbs[place]);
                if room == self.bits(rest) {
                    break;
                }
                (rest, weight) = (self.shift_right(rest, room), weight + room);
            }
        }
        Number { dropped, ..self.number_equal_to(limbs, weights, truth, &number.range) }
    }

    /// The fully carried `number` in as few limbs of `radix` bits as hold it.
    pub fn repack_uniform(&mut self, number: &Number, radix: u32) -> Number {
        let count = number.range.max.bits().div_ceil(radix.into()).max(1);
        self.repack(number, &uniform_weights(radix, count as usize), self.word)
    }
}
