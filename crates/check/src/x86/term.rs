//! Expressions on 64-bit words, shared by structure. A flag is a word that is 0 or 1: a *bit*.
//!
//! An operation on constants is a constant.

use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(super) usize);

pub const ZERO: Term = Term(0);
const ONE: Term = Term(1);
const ALL_ONES: Term = Term(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Left,
    Right,
    RightSigned,
}

/// Operands that commute are sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Constant(u64),
    /// A limb of the parameter at an index, on entry.
    Input(usize, usize),
    /// A word of which nothing is known. The number tells it from all others.
    Unknown(usize),
    UnknownBit(usize),
    /// The low and high words of a sum of three, one of them a bit.
    Sum([Term; 3]),
    Carry([Term; 3]),
    /// The first less the other two, one of them a bit; and whether that is negative.
    Difference(Term, [Term; 2]),
    Borrow(Term, [Term; 2]),
    LowProduct([Term; 2]),
    HighProduct([Term; 2]),
    Shift(Shift, Term, u32),
    And([Term; 2]),
    Or([Term; 2]),
    /// The second if the first, a bit, is 1, else the third.
    Select(Term, Term, Term),
}

pub struct Terms {
    pub(super) forms: Vec<Form>,
    known: HashMap<Form, Term>,
    /// The line being read, once the kernel's terms are all there. It serves error messages alone.
    pub line: Option<usize>,
    departures: Vec<Option<usize>>,
}

fn sorted<const N: usize>(mut terms: [Term; N]) -> [Term; N] {
    terms.sort_unstable();
    terms
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self { forms: Vec::new(), known: HashMap::new(), line: None, departures: Vec::new() };
        for word in [0, 1, u64::MAX] {
            terms.constant(word);
        }
        terms
    }

    fn share(&mut self, form: Form, operands: &[Term]) -> Term {
        *self.known.entry(form).or_insert_with(|| {
            let own = self.line.filter(|_| !operands.is_empty());
            self.departures.push(operands.iter().filter_map(|term| self.departures[term.0]).min().or(own));
            self.forms.push(form);
            Term(self.forms.len() - 1)
        })
    }

    /// The first line on the way to `term` that computed something that the kernel does not.
    pub fn first_departure(&self, term: Term) -> Option<usize> {
        self.departures[term.0]
    }

    pub fn constant(&mut self, word: u64) -> Term {
        self.share(Form::Constant(word), &[])
    }

    pub fn input(&mut self, param: usize, limb: usize) -> Term {
        self.share(Form::Input(param, limb), &[])
    }

    pub fn unknown(&mut self) -> Term {
        self.share(Form::Unknown(self.forms.len()), &[])
    }

    pub fn unknown_bit(&mut self) -> Term {
        self.share(Form::UnknownBit(self.forms.len()), &[])
    }

    pub fn as_constant(&self, term: Term) -> Option<u64> {
        if let Form::Constant(word) = self.forms[term.0] { Some(word) } else { None }
    }

    pub fn is_bit(&self, term: Term) -> bool {
        match self.forms[term.0] {
            Form::Constant(word) => word <= 1,
            Form::And(operands) => operands.contains(&ONE),
            Form::UnknownBit(_) | Form::Carry(_) | Form::Borrow(..) | Form::Shift(Shift::Right, _, 63) => true,
            _ => false,
        }
    }

    /// The words of `terms`, if all are constants.
    fn constants<const N: usize>(&self, terms: [Term; N]) -> Option<[u128; N]> {
        let words = terms.map(|term| self.as_constant(term));
        words.iter().all(Option::is_some).then(|| words.map(|word| word.unwrap_or(0).into()))
    }

    fn halves(&mut self, whole: u128) -> (Term, Term) {
        (self.constant(whole as u64), self.constant((whole >> 64) as u64))
    }

    /// The sum and the carry. x + 0 + 0 is x, and carries nothing. x + x + c is 2x or c, and carries the top bit of x.
    pub fn add(&mut self, a: Term, b: Term, bit: Term) -> (Term, Term) {
        if let Some([a, b, bit]) = self.constants([a, b, bit]) {
            return self.halves(a + b + bit);
        }
        match sorted([a, b, bit]) {
            [ZERO, ZERO, x] => (x, ZERO),
            _ if a == b => {
                let double = self.shift(Shift::Left, a, 1);
                (self.or(double, bit), self.shift(Shift::Right, a, 63))
            }
            all => (self.share(Form::Sum(all), &all), self.share(Form::Carry(all), &all)),
        }
    }

    /// The difference and the borrow. x − 0 − 0 is x; x − x − c is the mask of c, and borrows c.
    pub fn subtract(&mut self, a: Term, b: Term, bit: Term) -> (Term, Term) {
        if let Some([a, b, bit]) = self.constants([a, b, bit]) {
            return (self.constant(a.wrapping_sub(b + bit) as u64), if a < b + bit { ONE } else { ZERO });
        }
        match sorted([b, bit]) {
            [ZERO, ZERO] => (a, ZERO),
            _ if a == b => (self.mask(bit), bit),
            both => {
                (self.share(Form::Difference(a, both), &[a, b, bit]), self.share(Form::Borrow(a, both), &[a, b, bit]))
            }
        }
    }

    /// The low and high words. A product by 0 is 0, and one by a power of two is a shift.
    pub fn multiply(&mut self, a: Term, b: Term) -> (Term, Term) {
        if let Some([a, b]) = self.constants([a, b]) {
            return self.halves(a * b);
        }
        for (word, factor) in [(a, b), (b, a)] {
            match self.as_constant(factor) {
                Some(0) => return (ZERO, ZERO),
                Some(1) => return (word, ZERO),
                Some(power) if power.is_power_of_two() => {
                    let count = power.ilog2();
                    return (self.shift(Shift::Left, word, count), self.shift(Shift::Right, word, 64 - count));
                }
                _ => {}
            }
        }
        let both = sorted([a, b]);
        (self.share(Form::LowProduct(both), &both), self.share(Form::HighProduct(both), &both))
    }

    /// `count` is below 64. A shift by 0 is none, and a signed one by 63 is the mask of the top bit.
    pub fn shift(&mut self, shift: Shift, word: Term, count: u32) -> Term {
        match (shift, count, self.as_constant(word)) {
            (_, 0, _) => word,
            (Shift::Left, _, Some(word)) => self.constant(word << count),
            (Shift::Right, _, Some(word)) => self.constant(word >> count),
            (Shift::RightSigned, _, Some(word)) => self.constant((word as i64 >> count) as u64),
            (Shift::RightSigned, 63, None) => {
                let top = self.bit(word, 63);
                self.mask(top)
            }
            _ => self.share(Form::Shift(shift, word, count), &[word]),
        }
    }

    /// The bit at `place`, which is below 64.
    pub fn bit(&mut self, word: Term, place: u32) -> Term {
        let shifted = self.shift(Shift::Right, word, place);
        self.and(shifted, ONE)
    }

    /// A bit and 1 is that bit, and a mask and a larger constant is a choice between that and 0.
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        if let Some([a, b]) = self.constants([a, b]) {
            return self.constant((a & b) as u64);
        }
        for (mask, word) in [(a, b), (b, a)] {
            if let Some((bit, 2..)) = self.condition(mask).zip(self.as_constant(word)) {
                return self.select(bit, word, ZERO);
            }
        }
        match sorted([a, b]) {
            [ZERO, _] => ZERO,
            [ONE, x] | [x, ONE] if self.is_bit(x) => x,
            both => self.share(Form::And(both), &both),
        }
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        match (self.constants([a, b]), sorted([a, b])) {
            (Some([a, b]), _) => self.constant((a | b) as u64),
            (None, [ZERO, x]) => x,
            (None, both) => self.share(Form::Or(both), &both),
        }
    }

    /// A choice between equals, or by a constant, is none.
    pub fn select(&mut self, bit: Term, if_set: Term, if_clear: Term) -> Term {
        match bit {
            ZERO => if_clear,
            _ if bit == ONE || if_set == if_clear => if_set,
            _ => self.share(Form::Select(bit, if_set, if_clear), &[bit, if_set, if_clear]),
        }
    }

    /// All ones if the bit is 1, else zero.
    pub fn mask(&mut self, bit: Term) -> Term {
        self.select(bit, ALL_ONES, ZERO)
    }

    /// The bit of which `mask` is the mask.
    pub fn condition(&self, mask: Term) -> Option<Term> {
        match self.forms[mask.0] {
            Form::Constant(0) => Some(ZERO),
            Form::Constant(u64::MAX) => Some(ONE),
            Form::Select(bit, ALL_ONES, ZERO) => Some(bit),
            _ => None,
        }
    }
}
