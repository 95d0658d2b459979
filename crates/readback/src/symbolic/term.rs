//! Expressions on words of 64 or 32 bits, shared by structure. A flag is a word that is 0 or 1: a *bit*.
//!
//! An operation on constants is a constant.

use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub usize);

pub const ZERO: Term = Term(0);
pub const ONE: Term = Term(1);
pub const ALL_ONES: Term = Term(2);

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
    SignedHighProduct([Term; 2]),
    Shift(Shift, Term, u32),
    And([Term; 2]),
    Or([Term; 2]),
    Xor([Term; 2]),
    /// The second if the first, a bit, is 1, else the third.
    Select(Term, Term, Term),
}

pub struct Terms {
    /// The width of a word.
    pub bits: u32,
    pub forms: Vec<Form>,
    /// Each term is below 2 to this power.
    widths: Vec<u32>,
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
    pub fn new(bits: u32) -> Self {
        let (forms, widths, departures) = Default::default();
        let mut terms = Self { bits, forms, widths, known: HashMap::new(), line: None, departures };
        for word in [0, 1, u64::MAX] {
            terms.constant(word);
        }
        terms
    }

    fn share(&mut self, form: Form, operands: &[Term]) -> Term {
        *self.known.entry(form).or_insert_with(|| {
            let own = self.line.filter(|_| !operands.is_empty());
            self.departures.push(operands.iter().filter_map(|term| self.departures[term.0]).min().or(own));
            let width = |term: Term| self.widths[term.0];
            self.widths.push(match form {
                Form::Constant(word) => u64::BITS - word.leading_zeros(),
                Form::UnknownBit(_) | Form::Carry(_) | Form::Borrow(..) => 1,
                Form::Shift(Shift::Right, _, count) => self.bits - count,
                Form::And([a, b]) => width(a).min(width(b)),
                Form::Select(_, a, b) => width(a).max(width(b)),
                _ => self.bits,
            });
            self.forms.push(form);
            Term(self.forms.len() - 1)
        })
    }

    /// The first line on the way to `term` that computed something that the kernel does not.
    pub fn first_departure(&self, term: Term) -> Option<usize> {
        self.departures[term.0]
    }

    /// The low bits of `word`.
    pub fn constant(&mut self, word: u64) -> Term {
        self.share(Form::Constant(word & u64::MAX >> (64 - self.bits)), &[])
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
        self.widths[term.0] <= 1
    }

    /// The words of `terms`, if all are constants.
    fn constants<const N: usize>(&self, terms: [Term; N]) -> Option<[u128; N]> {
        let words = terms.map(|term| self.as_constant(term));
        words.iter().all(Option::is_some).then(|| words.map(|word| word.unwrap_or(0).into()))
    }

    fn halves(&mut self, whole: u128) -> (Term, Term) {
        (self.constant(whole as u64), self.constant((whole >> self.bits) as u64))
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
                (self.or(double, bit), self.shift(Shift::Right, a, self.bits - 1))
            }
            all => (self.share(Form::Sum(all), &all), self.share(Form::Carry(all), &all)),
        }
    }

    /// The difference and the borrow. x − 0 − 0 is x; x − x − c and 0 − c − 0 are the mask of c, and borrow c.
    pub fn subtract(&mut self, a: Term, b: Term, bit: Term) -> (Term, Term) {
        if let Some([a, b, bit]) = self.constants([a, b, bit]) {
            return (self.constant(a.wrapping_sub(b + bit) as u64), if a < b + bit { ONE } else { ZERO });
        }
        match sorted([b, bit]) {
            [ZERO, ZERO] => (a, ZERO),
            _ if a == b => (self.mask(bit), bit),
            [ZERO, c] if a == ZERO && self.is_bit(c) => (self.mask(c), c),
            both => {
                (self.share(Form::Difference(a, both), &[a, b, bit]), self.share(Form::Borrow(a, both), &[a, b, bit]))
            }
        }
    }

    /// The low and high words. A product by 0 is 0, one by a power of two is a shift, and one by a bit a choice.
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
                    return (self.shift(Shift::Left, word, count), self.shift(Shift::Right, word, self.bits - count));
                }
                _ => {}
            }
        }
        if let Some((bit, word)) = [(a, b), (b, a)].into_iter().find(|&(bit, _)| self.is_bit(bit)) {
            return (self.select(bit, word, ZERO), ZERO);
        }
        let both = sorted([a, b]);
        (self.share(Form::LowProduct(both), &both), self.share(Form::HighProduct(both), &both))
    }

    /// As [`multiply`](Self::multiply), for signed words. The low word is the same.
    pub fn multiply_signed(&mut self, a: Term, b: Term) -> (Term, Term) {
        let both = sorted([a, b]);
        (self.multiply(a, b).0, self.share(Form::SignedHighProduct(both), &both))
    }

    /// `count` is below the width. A shift by 0 is none, and the longest signed one is the mask of the top bit.
    pub fn shift(&mut self, shift: Shift, word: Term, count: u32) -> Term {
        match (shift, count, self.as_constant(word)) {
            (_, 0, _) => word,
            (Shift::Left, _, Some(word)) => self.constant(word << count),
            (Shift::Right, _, Some(word)) => self.constant(word >> count),
            (Shift::RightSigned, _, Some(word)) => {
                let spare = 64 - self.bits;
                self.constant(((word << spare) as i64 >> (spare + count)) as u64)
            }
            (Shift::RightSigned, _, None) if count == self.bits - 1 => {
                let top = self.bit(word, count);
                self.mask(top)
            }
            _ => self.share(Form::Shift(shift, word, count), &[word]),
        }
    }

    /// The bit at `place`, which is below the width.
    pub fn bit(&mut self, word: Term, place: u32) -> Term {
        let shifted = self.shift(Shift::Right, word, place);
        self.and(shifted, ONE)
    }

    /// Ones in all the bits that a word can have leave it as it is. A mask chooses between a word and 0.
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        if let Some([a, b]) = self.constants([a, b]) {
            return self.constant((a & b) as u64);
        }
        let both @ [a, b] = sorted([a, b]);
        for (mask, word) in [(a, b), (b, a)] {
            if self.as_constant(mask).is_some_and(|ones| ones.trailing_ones() >= self.widths[word.0]) {
                return word;
            }
            if let Some(bit) = self.condition(mask) {
                return self.select(bit, word, ZERO);
            }
        }
        self.share(Form::And(both), &both)
    }

    /// The low `count` bits, up to all.
    pub fn low(&mut self, word: Term, count: u32) -> Term {
        let ones = self.constant(((1u128 << count) - 1) as u64);
        self.and(word, ones)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        match (self.constants([a, b]), sorted([a, b])) {
            (Some([a, b]), _) => self.constant((a | b) as u64),
            (None, [ZERO, x]) => x,
            (None, both) => self.share(Form::Or(both), &both),
        }
    }

    /// A mask chooses between the other word and its complement.
    pub fn xor(&mut self, a: Term, b: Term) -> Term {
        if let Some((word, bit)) = [(a, b), (b, a)].into_iter().find_map(|(it, mask)| Some((it, self.condition(mask)?)))
        {
            let (complement, _) = self.subtract(ALL_ONES, word, ZERO);
            return self.select(bit, complement, word);
        }
        let both = sorted([a, b]);
        self.share(Form::Xor(both), &both)
    }

    /// A choice between equals, or by a constant, is none. One between a bit and 0 is an AND, and so for masks.
    pub fn select(&mut self, bit: Term, if_set: Term, if_clear: Term) -> Term {
        match bit {
            ZERO => if_clear,
            _ if bit == ONE || if_set == if_clear => if_set,
            _ if if_clear == ZERO && self.is_bit(if_set) => self.and(bit, if_set),
            _ if if_clear == ZERO && matches!(self.forms[if_set.0], Form::Select(_, ALL_ONES, ZERO)) => {
                let both = self.condition(if_set).map_or(ZERO, |other| self.and(bit, other));
                self.mask(both)
            }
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
            _ if mask == ZERO => Some(ZERO),
            _ if mask == ALL_ONES => Some(ONE),
            Form::Select(bit, ALL_ONES, ZERO) => Some(bit),
            _ => None,
        }
    }
}
