//! The Solinas strategy under another tool's bounds.

use std::sync::Arc;

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Encoding, pow2};
use num_bigint::BigInt;

use crate::Candidate;
use crate::builder::{Builder, Number, digits};
use crate::strategy::{Arithmetic, Design};

/// Each step is that of `inner`, followed by whatever carries the bounds of `element` still need.
pub struct Relaid {
    inner: Arc<dyn Design>,
    element: Encoding,
    prime: BigInt,
}

impl Relaid {
    /// `None` unless `candidate` is straight-line code with the weights of `element`.
    pub fn of(candidate: &Candidate, element: &Encoding, prime: &BigInt) -> Option<Self> {
        let suits = candidate.element.weights() == element.weights() && candidate.design.arithmetic().is_some();
        suits.then(|| Self { inner: candidate.design.clone(), element: element.clone(), prime: prime.clone() })
    }

    /// `candidate` with `element`, if its products can be built so.
    pub fn candidate(mut candidate: Candidate, element: &Encoding, prime: &BigInt) -> Result<Candidate, String> {
        let relaid = Self::of(&candidate, element, prime).ok_or("no method has this layout")?;
        (candidate.mul, candidate.sqr) = (relaid.mul()?, relaid.sqr()?);
        (candidate.element, candidate.design) = (element.clone(), Arc::new(relaid));
        Ok(candidate)
    }

    fn inner(&self) -> &dyn Arithmetic {
        self.inner.arithmetic().expect("it was asked for at the start")
    }

    fn after(&self, b: &mut Builder, step: impl FnOnce(&mut Builder) -> Number) -> Number {
        let result = step(b);
        carry(b, result, &self.element, &self.prime)
    }
}

/// Carries the lowest limb that passes its bound in `element`, until none does.
pub fn carry(b: &mut Builder, x: Number, element: &Encoding, prime: &BigInt) -> Number {
    let (weights, bits, mut limbs) = (element.weights(), prime.bits() as u32, x.limbs.clone());
    let excess = digits(&(pow2(bits) - prime), &weights);
    for step in 0..4 * limbs.len() + 16 {
        let too_large = limbs.iter().zip(&element.limbs).position(|(&limb, own)| !b.range(limb).within(&own.bounds));
        let Some(i) = too_large.filter(|_| !b.is_refused()) else {
            return if step == 0 { x } else { b.number(limbs, &weights) };
        };
        b.name(limbs[i], format!("acc{i}"));
        let (low, carry) = b.split(limbs[i], weights.get(i + 1).unwrap_or(&bits) - weights[i]);
        limbs[i] = b.name(low, format!("low{i}"));
        if i + 1 < limbs.len() {
            limbs[i + 1] = b.plus(limbs[i + 1], carry);
            continue;
        }
        b.name(carry, "top");
        for (limb, digit) in limbs.iter_mut().zip(&excess) {
            let folded = b.scaled(carry, digit);
            *limb = b.plus(*limb, folded);
        }
    }
    b.refuse("the carries do not settle");
    x
}

impl Arithmetic for Relaid {
    fn element(&self) -> &Encoding {
        &self.element
    }

    fn describe(&self, squaring: bool) -> String {
        self.inner().describe(squaring)
    }

    fn dot(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        self.after(b, |b| self.inner().dot(b, pairs))
    }

    fn add(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        self.after(b, |b| self.inner().add(b, x, y))
    }

    fn sub(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        self.after(b, |b| self.inner().sub(b, x, y))
    }

    fn half(&self, b: &mut Builder, x: &Number, odd: Value) -> Number {
        self.after(b, |b| self.inner().half(b, x, odd))
    }

    fn absorb(&self, b: &mut Builder, words: &Number) -> Number {
        self.after(b, |b| self.inner().absorb(b, words))
    }

    fn scale(&self, b: &mut Builder, x: &Number, words: &Number) -> Number {
        self.after(b, |b| self.inner().scale(b, x, words))
    }

    fn freeze(&self, b: &mut Builder, x: &Number) -> Number {
        self.inner().freeze(b, x)
    }
}

/// The results that are there, or else the first reason why one is not.
pub fn any_of(results: impl Iterator<Item = Result<Candidate, String>>) -> Result<Vec<Candidate>, String> {
    let (found, refused): (Vec<_>, Vec<_>) = results.partition(Result::is_ok);
    if found.is_empty() { refused } else { found }.into_iter().collect()
}
