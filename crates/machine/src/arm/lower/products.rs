//! Products, and the additions that their instructions can take in.

use super::Lowering;
use crate::arm::code::{Class, Node, read, update, write};
use crate::arm::instruction::Shape::{Half, Whole};
use crate::arm::instruction::{Operand, Unit};
use crate::schedule::graph::{self, Id, Kind, Shift, ZERO};

/// A sum of two pairs of words, whose last carry nothing reads.
struct PairSum {
    low: Option<Id>,
    lows: [Id; 2],
    highs: [Id; 2],
}

/// Both orders of a pair.
fn turns([a, b]: [Id; 2]) -> [[Id; 2]; 2] {
    [[a, b], [b, a]]
}

impl Lowering<'_> {
    /// Whether `id` is a flag as a word.
    fn is_bit(&self, id: Id) -> bool {
        let is_carry = |node: graph::Node| [node.a, node.b] == [Some(ZERO); 2];
        self.producer(id, Kind::Widen).is_some() || self.producer(id, Kind::Add).is_some_and(is_carry)
    }

    /// A register of AArch64 whose low half is all of `id`.
    fn as_half(&self, id: Id) -> Option<Id> {
        let is_short = |id| self.code.constant_of(id).is_some_and(|word| word >> 32 == 0);
        match self.producer(id, Kind::And).and_then(|node| node.a.zip(node.b)) {
            _ if !self.is_64() => None,
            Some((word, ones)) if self.code.constant_of(ones) == Some(u32::MAX.into()) => Some(word),
            Some((_, ones)) if is_short(ones) => Some(id),
            _ => (is_short(id) || matches!(self.shifted(id), Some((_, Shift::Right, 32..)))).then_some(id),
        }
    }

    /// Whether the sum of `a` and `b` has become a product with an addend.
    pub(super) fn multiply_add(&mut self, to: Id, a: Id, b: Id) -> bool {
        let found = turns([b, a]).into_iter().find_map(|[product, addend]| {
            let node = self.producer(product, Kind::Mul).filter(|_| self.readers[product] == 1)?;
            Some(([node.a?, node.b?], addend)).filter(|(factors, _)| !factors.iter().any(|&it| self.is_bit(it)))
        });
        found.inspect(|&(factors, addend)| self.low_product(to, factors, Some(addend))).is_some()
    }

    pub(super) fn low_product(&mut self, to: Id, factors: [Id; 2], addend: Option<Id>) {
        if let Some([bit, word]) = turns(factors).into_iter().find(|&[bit, _]| self.is_bit(bit)) {
            let mask = self.masks.get(&bit).copied().unwrap_or_else(|| self.negate(bit));
            return self.emit("and", Unit::Plain, to, &[self.code.general(word), self.code.general(mask)]);
        }
        let (sources, forms) = match factors.map(|factor| self.as_half(factor)) {
            [Some(a), Some(b)] => {
                ([read(a, Half), read(b, Half)], [("umull", Unit::MultiplyHalves), ("umaddl", Unit::MultiplyAddHalves)])
            }
            _ => (
                factors.map(|factor| self.code.general(factor)),
                [("mul", Unit::Multiply), (if self.is_64() { "madd" } else { "mla" }, Unit::MultiplyAdd)],
            ),
        };
        let (mnemonic, unit) = forms[usize::from(addend.is_some())];
        let sources: Vec<_> = sources.into_iter().chain(addend.map(|id| self.code.general(id))).collect();
        self.emit(mnemonic, unit, to, &sources);
    }

    fn negate(&mut self, bit: Id) -> Id {
        let (mask, word) = (self.code.fresh(Class::General), read(bit, Whole));
        match self.is_64() {
            true => self.emit("sub", Unit::Plain, mask, &[Operand::Zero, word]),
            false => self.emit("rsb", Unit::Plain, mask, &[word, Operand::Immediate(0)]),
        }
        self.masks.insert(bit, mask);
        mask
    }

    pub(super) fn wide_product(&mut self, node: &graph::Node, factors: [Id; 2]) {
        let [low, high] = [node.result, node.high].map(|id| id.unwrap_or_else(|| self.code.fresh(Class::General)));
        let [a, b] = factors.map(|factor| self.code.general(factor));
        if self.is_64() {
            self.emit("mul", Unit::Multiply, low, &[a, b]);
            return self.emit(
                if node.kind == Kind::MulSigned { "smulh" } else { "umulh" },
                Unit::MultiplyHigh,
                high,
                &[a, b],
            );
        }
        self.emit("umull", Unit::MultiplyLong, low, &[write(high, Whole), a, b]);
    }

    /// The sum of pairs whose high word is `node`.
    fn pair_sum(&self, node: &graph::Node) -> Option<PairSum> {
        let flag = node.flag_in.filter(|&flag| node.flag_out.is_none() && self.readers[flag] == 1)?;
        let first = self.producer(flag, Kind::Add).filter(|first| first.flag_in.is_none())?;
        Some(PairSum {
            low: first.result,
            lows: [first.a?, first.b?],
            highs: [node.a, node.b].map(|id| id.unwrap_or(ZERO)),
        })
    }

    /// Factors whose product is this pair. A shift is a product too, and so is a lone word.
    fn factors(&mut self, low: Id, high: Id) -> Option<[Id; 2]> {
        if let Some(node) = self.producer(low, Kind::MulWide).filter(|node| node.high == Some(high)) {
            return Some([node.a?, node.b?]).filter(|_| self.readers[low] == 1 && self.readers[high] == 1);
        }
        match self.shifted(low).zip(self.shifted(high)) {
            Some(((word, Shift::Left, left), (same, Shift::Right, right))) if word == same && left + right == 32 => {
                Some([word, self.code.constant(1 << left)])
            }
            _ => (high == ZERO).then(|| [low, self.code.constant(1)]),
        }
    }

    /// The factors and the addend of a product plus one word.
    fn product_plus_word(&mut self, sum: &PairSum) -> Option<([Id; 2], Id)> {
        let [high, _] = turns(sum.highs).into_iter().find(|&[_, zero]| zero == ZERO)?;
        turns(sum.lows).into_iter().find_map(|[low, addend]| Some((self.factors(low, high)?, addend)))
    }

    /// The factors and the addends of a product plus two words.
    fn product_plus_words(&mut self, sum: &PairSum) -> Option<([Id; 2], [Id; 2])> {
        let [high, _] = turns(sum.highs).into_iter().find(|&[high, zero]| zero == ZERO && self.readers[high] == 1)?;
        let inner = self.pair_sum(&self.producer(high, Kind::Add)?)?;
        let [_, second] =
            turns(sum.lows).into_iter().find(|&[low, _]| Some(low) == inner.low && self.readers[low] == 1)?;
        self.product_plus_word(&inner).map(|(factors, first)| (factors, [first, second]))
    }

    /// Whether `node` is the high word of what `umaal` or `umlal` computes, and has become that.
    pub(super) fn accumulate(&mut self, node: &graph::Node) -> bool {
        let Some((sum, high)) = self.pair_sum(node).zip(node.result).filter(|_| !self.is_64()) else { return false };
        let mut found = self.product_plus_words(&sum).map(|it| ("umaal", it));
        if found.is_none() && sum.highs == [ZERO; 2] {
            found = Some(("umaal", ([ZERO; 2], sum.lows)));
        }
        for ([low, low_addend], [high, high_addend]) in
            turns(sum.lows).into_iter().flat_map(|it| turns(sum.highs).map(|other| (it, other)))
        {
            if found.is_none() && high != ZERO {
                found = self.factors(low, high).map(|factors| ("umlal", (factors, [low_addend, high_addend])));
            }
        }
        let Some((mnemonic, ([a, b], addends))) = found else { return false };
        let low = sum.low.unwrap_or_else(|| self.code.fresh(Class::General));
        let operands =
            [update(addends[0], low, Whole), update(addends[1], high, Whole), read(a, Whole), read(b, Whole)];
        self.code.push(Node::new(mnemonic, Unit::MultiplyLong, operands));
        true
    }
}
