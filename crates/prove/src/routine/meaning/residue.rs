//! Residues mod p as polynomials in unknowns, with exponents of any size. Equal polynomials are equal residues.

use std::collections::BTreeMap;
use std::rc::Rc;

use limbsmith_ir::{Expression, Node};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::size::Size;

const MAX_TERMS: usize = 64;
const MAX_EXPONENT_BITS: u64 = 1 << 17;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    Input(usize),
    /// The number made of this many bytes of the slice, the least of which has this index; `true` if indices rise.
    Window(usize, Size, bool),
    /// Any term of the goal's recurrence.
    Previous,
    /// Its last term.
    Last,
    /// A sum that is raised to a power without being expanded.
    Sum(Residue),
}

type Monomial = BTreeMap<Unknown, BigInt>;

/// Each coefficient lies in (0, p).
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Residue(Rc<BTreeMap<Monomial, BigInt>>);

impl From<Unknown> for Residue {
    fn from(unknown: Unknown) -> Self {
        Self(Rc::new([([(unknown, BigInt::one())].into(), BigInt::one())].into()))
    }
}

/// Arithmetic modulo a number above 2. `None` means that a polynomial has grown too large.
#[derive(Clone, Copy)]
pub struct Ring<'m>(pub &'m BigInt);

impl Ring<'_> {
    fn collect(self, terms: impl IntoIterator<Item = (Monomial, BigInt)>) -> Residue {
        let mut sum = BTreeMap::<Monomial, BigInt>::new();
        for (monomial, coefficient) in terms {
            *sum.entry(monomial).or_default() += coefficient;
        }
        sum.retain(|_, coefficient| {
            if coefficient.is_negative() || *coefficient >= *self.0 {
                *coefficient = coefficient.mod_floor(self.0);
            }
            !coefficient.is_zero()
        });
        Residue(sum.into())
    }

    pub fn constant(self, value: impl Into<BigInt>) -> Residue {
        self.collect([(Monomial::new(), value.into())])
    }

    /// a + factor·b
    pub fn sum(self, a: &Residue, factor: i64, b: &Residue) -> Residue {
        let scaled = b.0.iter().map(|(monomial, coefficient)| (monomial.clone(), coefficient * factor));
        self.collect((*a.0).clone().into_iter().chain(scaled))
    }

    pub fn negative(self, a: &Residue) -> Residue {
        self.sum(&Residue::default(), -1, a)
    }

    pub fn product(self, a: &Residue, b: &Residue) -> Option<Residue> {
        let mut terms = Vec::new();
        for ((left, c), (right, d)) in a.0.iter().flat_map(|left| b.0.iter().map(move |right| (left, right))) {
            let mut monomial = left.clone();
            right.iter().for_each(|(unknown, exponent)| *monomial.entry(unknown.clone()).or_default() += exponent);
            (terms.len() < MAX_TERMS && is_small(&monomial)).then(|| terms.push((monomial, c * d)))?;
        }
        Some(self.collect(terms))
    }

    /// For an exponent that is not negative; 0^0 is 1.
    pub fn power(self, base: &Residue, exponent: &BigInt) -> Option<Residue> {
        let mut terms = base.0.iter();
        let (monomial, coefficient) = match (terms.next(), terms.next()) {
            _ if !exponent.is_positive() => return exponent.is_zero().then(|| self.constant(1)),
            (Some(only), None) if !exponent.is_one() => only,
            (Some(_), Some(_)) if !exponent.is_one() => {
                let is_flat = base.0.keys().flat_map(Monomial::keys).all(|unknown| !matches!(unknown, Unknown::Sum(_)));
                return is_flat.then(|| self.power(&Unknown::Sum(base.clone()).into(), exponent))?;
            }
            _ => return Some(base.clone()),
        };
        let monomial: Monomial = monomial.iter().map(|(unknown, own)| (unknown.clone(), own * exponent)).collect();
        let coefficient = if coefficient.is_one() { BigInt::one() } else { coefficient.modpow(exponent, self.0) };
        is_small(&monomial).then(|| self.collect([(monomial, coefficient)]))
    }

    pub fn apply(self, expression: &Expression, inputs: &[Residue]) -> Option<Vec<Residue>> {
        let mut values: Vec<Residue> = Vec::new();
        for node in &expression.nodes {
            values.push(match *node {
                Node::Input(input) => inputs.get(input)?.clone(),
                Node::Constant(ref value) => self.constant(value.clone()),
                Node::Add(a, b) => self.sum(values.get(a)?, 1, values.get(b)?),
                Node::Sub(a, b) => self.sum(values.get(a)?, -1, values.get(b)?),
                Node::Mul(a, b) => self.product(values.get(a)?, values.get(b)?)?,
            });
        }
        expression.outputs.iter().map(|&output| values.get(output).cloned()).collect()
    }
}

fn is_small(monomial: &Monomial) -> bool {
    monomial.len() <= MAX_TERMS && monomial.values().all(|exponent| exponent.bits() <= MAX_EXPONENT_BITS)
}
