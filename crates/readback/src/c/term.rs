//! Natural numbers below 2^128 that depend on unknown words, shared by structure.
//!
//! Two terms are the same only if they are equal on all inputs. Each constructor states the identities that it applies;
//! they bring C's detours through `int` back to the form of the kernel. An operand always fits the width given with it.

use super::hash::FastMap;

/// Beyond this depth a truncation is not passed down, which keeps the stack small.
const MAX_DESCENT: u32 = 2000;
/// How many consecutive terms have one table for the terms that are built on them.
const GROUP: u32 = 1 << 12;
/// The width of a sum or product that is known not to wrap.
const WHOLE: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(super) u32);

pub const ZERO: Term = Term(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant,
    Unknown,
    /// These five give their result mod 2^bits.
    Add,
    Sub,
    Mul,
    ShiftLeft,
    Low,
    And,
    Or,
    Xor,
    ShiftRight,
    /// Of a word of this many bits, read as signed.
    ShiftRightSigned,
    /// To this many bits, from as many as the second operand says.
    SignExtend,
    Div,
    Rem,
}

/// The kind, its width where it has one, and two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form(pub Kind, pub u8, pub Term, pub Term);

pub struct Terms {
    pub(super) forms: Vec<Form>,
    /// No value of the term is greater. For a constant, this is its value.
    maxima: Vec<u128>,
    /// Grouped by their later operand. One table for millions of terms would need twice its size to grow.
    known: FastMap<u32, FastMap<Form, Term>>,
    constants: FastMap<u128, Term>,
}

/// `bits` ones.
pub fn ones(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

fn length(value: u128) -> u32 {
    128 - value.leading_zeros()
}

/// A word of `bits` bits, read as two's complement.
fn signed(word: u128, bits: u32) -> i128 {
    (word << (128 - bits)) as i128 >> (128 - bits)
}

impl Terms {
    pub fn new() -> Self {
        let mut terms =
            Self { forms: vec![], maxima: vec![], known: Default::default(), constants: Default::default() };
        terms.constant(0);
        terms
    }

    fn push(&mut self, form: Form, max: u128) -> Term {
        self.forms.push(form);
        self.maxima.push(max);
        Term(self.forms.len() as u32 - 1)
    }

    fn table(&mut self, Form(_, _, a, b): Form) -> &mut FastMap<Form, Term> {
        self.known.entry(a.max(b).0 / GROUP).or_default()
    }

    fn find(&self, form @ Form(_, _, a, b): Form) -> Option<Term> {
        self.known.get(&(a.max(b).0 / GROUP))?.get(&form).copied()
    }

    /// A term that is at most 0 is 0.
    fn share(&mut self, kind: Kind, bits: u32, a: Term, b: Term, max: u128) -> Term {
        if max == 0 {
            return ZERO;
        }
        let commutes = matches!(kind, Kind::Add | Kind::Mul | Kind::And | Kind::Or | Kind::Xor);
        let (a, b) = if commutes { (a.min(b), a.max(b)) } else { (a, b) };
        let (form, next) = (Form(kind, bits as u8, a, b), Term(self.forms.len() as u32));
        let term = *self.table(form).entry(form).or_insert(next);
        if term == next { self.push(form, max) } else { term }
    }

    pub fn constant(&mut self, value: u128) -> Term {
        let next = Term(self.forms.len() as u32);
        let term = *self.constants.entry(value).or_insert(next);
        if term == next { self.push(Form(Kind::Constant, 0, ZERO, ZERO), value) } else { term }
    }

    /// A new term, of which only `max` is known.
    pub fn unknown(&mut self, max: u128) -> Term {
        self.push(Form(Kind::Unknown, 0, ZERO, ZERO), max)
    }

    fn form(&self, term: Term) -> Form {
        self.forms[term.0 as usize]
    }

    pub fn max(&self, term: Term) -> u128 {
        self.maxima[term.0 as usize]
    }

    pub fn value(&self, term: Term) -> Option<u128> {
        (self.form(term).0 == Kind::Constant).then(|| self.max(term))
    }

    fn values(&self, a: Term, b: Term) -> Option<(u128, u128)> {
        self.value(a).zip(self.value(b))
    }

    /// The least and greatest value of a word of `bits` bits, read as signed.
    pub fn signed_range(&self, term: Term, bits: u32) -> (i128, i128) {
        let whole = |bits| (!(ones(bits - 1) as i128), ones(bits - 1) as i128);
        match (self.form(term), self.max(term)) {
            (Form(Kind::Constant, ..), value) => (signed(value, bits), signed(value, bits)),
            (_, max) if length(max) < bits => (0, max as i128),
            (Form(Kind::SignExtend, to, _, from), _) if u32::from(to) == bits => whole(self.max(from) as u32),
            _ if self.mask_of(term, bits).is_some() => (-1, 0),
            _ => whole(bits),
        }
    }

    /// The bit, if `term` is 0 − bit in `bits` bits.
    fn mask_of(&self, term: Term, bits: u32) -> Option<Term> {
        let Form(Kind::Sub, own, ZERO, bit) = self.form(term) else { return None };
        (u32::from(own) == bits && self.max(bit) == 1).then_some(bit)
    }

    /// A sum or product whose greatest value is `max`. If that fits, its width does not matter.
    fn ring(&mut self, kind: Kind, bits: u32, a: Term, b: Term, max: Option<u128>) -> Term {
        match max.filter(|&max| max <= ones(bits)) {
            Some(max) => self.share(kind, WHOLE, a, b, max),
            None => self.share(kind, bits, a, b, ones(bits)),
        }
    }

    /// x + 0 is x.
    pub fn add(&mut self, bits: u32, a: Term, b: Term) -> Term {
        match (self.values(a, b), a, b) {
            (Some((a, b)), ..) => self.constant(a.wrapping_add(b) & ones(bits)),
            (_, ZERO, x) | (_, x, ZERO) => x,
            _ => self.ring(Kind::Add, bits, a, b, self.max(a).checked_add(self.max(b))),
        }
    }

    /// To subtract a constant is to add its negative.
    pub fn sub(&mut self, bits: u32, a: Term, b: Term) -> Term {
        let Some(value) = self.value(b) else { return self.share(Kind::Sub, bits, a, b, ones(bits)) };
        let negative = self.constant(value.wrapping_neg() & ones(bits));
        self.add(bits, a, negative)
    }

    /// x·1 is x.
    pub fn mul(&mut self, bits: u32, a: Term, b: Term) -> Term {
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => self.constant(a.wrapping_mul(b) & ones(bits)),
            (Some(1), _) => b,
            (_, Some(1)) => a,
            _ => self.ring(Kind::Mul, bits, a, b, self.max(a).checked_mul(self.max(b))),
        }
    }

    /// The low bits of a sum, product or bitwise result depend only on the low bits of its operands.
    pub fn low(&mut self, bits: u32, term: Term) -> Term {
        self.descend(bits, term, 0)
    }

    fn descend(&mut self, bits: u32, term: Term, depth: u32) -> Term {
        if self.max(term) <= ones(bits) {
            return term;
        }
        let (Form(kind, _, a, b), key) = (self.form(term), Form(Kind::Low, bits as u8, term, ZERO));
        if kind == Kind::Constant {
            return self.constant(self.max(term) & ones(bits));
        } else if let Some(known) = self.find(key) {
            return known;
        }
        // The term exceeds `bits`, so its own width does too.
        let result = match kind {
            _ if depth > MAX_DESCENT => return self.share(Kind::Low, bits, term, ZERO, ones(bits)),
            Kind::Low => self.descend(bits, a, depth + 1),
            Kind::SignExtend if u128::from(bits) <= self.max(b) => self.descend(bits, a, depth + 1),
            Kind::SignExtend => self.sign_extend(self.max(b) as u32, bits, a),
            Kind::ShiftLeft if self.max(b) < bits.into() => {
                let a = self.descend(bits, a, depth + 1);
                self.shift_left(bits, a, b)
            }
            Kind::Add | Kind::Sub | Kind::Mul | Kind::And | Kind::Or | Kind::Xor => {
                let (a, b) = (self.descend(bits, a, depth + 1), self.descend(bits, b, depth + 1));
                match kind {
                    Kind::Add => self.add(bits, a, b),
                    Kind::Sub => self.sub(bits, a, b),
                    Kind::Mul => self.mul(bits, a, b),
                    Kind::And => self.and_from(a, b, depth + 1),
                    Kind::Or => self.or(a, b),
                    _ => self.xor(a, b),
                }
            }
            _ => return self.share(Kind::Low, bits, term, ZERO, ones(bits)),
        };
        self.table(key).insert(key, result);
        result
    }

    /// Bits that one operand lacks do not matter in the other; a mask of low bits keeps just those.
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.and_from(a, b, 0)
    }

    fn and_from(&mut self, a: Term, b: Term, depth: u32) -> Term {
        let bits = length(self.max(a).min(self.max(b)));
        let (a, b) = (self.descend(bits, a, depth), self.descend(bits, b, depth));
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => self.constant(a & b),
            (Some(mask), _) if mask == ones(length(mask)) => self.descend(length(mask), b, depth),
            (_, Some(mask)) if mask == ones(length(mask)) => self.descend(length(mask), a, depth),
            _ => self.share(Kind::And, 0, a, b, self.max(a).min(self.max(b))),
        }
    }

    /// x | 0 is x, and so are the two halves of x joined again.
    pub fn or(&mut self, a: Term, b: Term) -> Term {
        match self.values(a, b) {
            Some((a, b)) => self.constant(a | b),
            None => match self.joined(a, b).or_else(|| self.joined(b, a)) {
                Some(whole) => whole,
                None if a == ZERO => b,
                None if b == ZERO => a,
                None => self.share(Kind::Or, 0, a, b, ones(length(self.max(a) | self.max(b)))),
            },
        }
    }

    /// x, if `high` is (x >> k)·2^k and `low` is known to be x mod 2^k.
    fn joined(&self, high: Term, low: Term) -> Option<Term> {
        let Form(Kind::Mul, 128, a, b) = self.form(high) else { return None };
        let (upper, scale) = if self.value(a).is_some() { (b, a) } else { (a, b) };
        let Form(Kind::ShiftRight, _, whole, count) = self.form(upper) else { return None };
        let count = self.value(count)? as u8;
        let is_rest = self.find(Form(Kind::Low, count, whole, ZERO)) == Some(low);
        (self.value(scale)? == 1 << count && is_rest).then_some(whole)
    }

    /// x ^ 0 is x.
    pub fn xor(&mut self, a: Term, b: Term) -> Term {
        match (self.values(a, b), a, b) {
            (Some((a, b)), ..) => self.constant(a ^ b),
            (_, ZERO, x) | (_, x, ZERO) => x,
            _ => self.share(Kind::Xor, 0, a, b, ones(length(self.max(a) | self.max(b)))),
        }
    }

    pub fn complement(&mut self, bits: u32, a: Term) -> Term {
        let all = self.constant(ones(bits));
        self.xor(a, all)
    }

    /// Each count of a shift is below the width. A shift to the left by a constant is a product.
    pub fn shift_left(&mut self, bits: u32, a: Term, count: Term) -> Term {
        let Some(count) = self.value(count) else { return self.share(Kind::ShiftLeft, bits, a, count, ones(bits)) };
        let scale = self.constant(1 << count);
        self.mul(bits, a, scale)
    }

    pub fn shift_right(&mut self, a: Term, count: Term) -> Term {
        match (self.value(a), self.value(count)) {
            (Some(a), Some(count)) => self.constant(a >> count),
            (_, Some(0)) => a,
            (_, least) => self.share(Kind::ShiftRight, 0, a, count, self.max(a) >> least.unwrap_or(0)),
        }
    }

    /// It changes no mask, and commutes with a sign extension.
    pub fn shift_right_signed(&mut self, bits: u32, a: Term, count: Term) -> Term {
        match (self.form(a), self.values(a, count)) {
            (_, Some((a, count))) => self.constant((signed(a, bits) >> count) as u128 & ones(bits)),
            _ if length(self.max(a)) < bits => self.shift_right(a, count),
            _ if count == ZERO || self.mask_of(a, bits).is_some() => a,
            (Form(Kind::SignExtend, to, inner, from), _)
                if u32::from(to) == bits && self.max(count) < self.max(from) =>
            {
                let from = self.max(from) as u32;
                let shifted = self.shift_right_signed(from, inner, count);
                self.sign_extend(from, bits, shifted)
            }
            _ => self.share(Kind::ShiftRightSigned, bits, a, count, ones(bits)),
        }
    }

    /// It changes no word whose top bit is clear, widens a mask, and merges with another.
    pub fn sign_extend(&mut self, from: u32, to: u32, a: Term) -> Term {
        match (self.form(a), self.mask_of(a, from)) {
            _ if length(self.max(a)) < from => a,
            (Form(Kind::Constant, ..), _) => self.constant(signed(self.max(a), from) as u128 & ones(to)),
            (_, Some(bit)) => self.sub(to, ZERO, bit),
            (Form(Kind::SignExtend, own, inner, first), _) if u32::from(own) == from => {
                self.share(Kind::SignExtend, to, inner, first, ones(to))
            }
            _ => {
                let from = self.constant(from.into());
                self.share(Kind::SignExtend, to, a, from, ones(to))
            }
        }
    }

    /// The quotient and the remainder by a `divisor` that is not 0.
    pub fn divide(&mut self, a: Term, divisor: u128) -> (Term, Term) {
        if let Some(a) = self.value(a) {
            return (self.constant(a / divisor), self.constant(a % divisor));
        }
        let b = self.constant(divisor);
        (self.share(Kind::Div, 0, a, b, self.max(a) / divisor), self.share(Kind::Rem, 0, a, b, divisor - 1))
    }

    /// The low and high words of a word of twice `bits` bits.
    pub fn halves(&mut self, bits: u32, whole: Term) -> (Term, Term) {
        let count = self.constant(bits.into());
        (self.low(bits, whole), self.shift_right(whole, count))
    }

    /// The sum and the carry, for words of at most 64 bits.
    pub fn add_carry(&mut self, bits: u32, a: Term, b: Term, carry: Term) -> (Term, Term) {
        let partial = self.add(2 * bits, a, b);
        let whole = self.add(2 * bits, partial, carry);
        self.halves(bits, whole)
    }

    /// The difference and the borrow.
    pub fn sub_borrow(&mut self, bits: u32, a: Term, b: Term, borrow: Term) -> (Term, Term) {
        let partial = self.sub(2 * bits, a, b);
        let whole = self.sub(2 * bits, partial, borrow);
        let (low, high) = self.halves(bits, whole);
        (low, self.low(1, high))
    }

    /// The low and high words of the product.
    pub fn mul_wide(&mut self, bits: u32, a: Term, b: Term) -> (Term, Term) {
        let whole = self.mul(2 * bits, a, b);
        self.halves(bits, whole)
    }
}
