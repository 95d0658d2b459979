//! Carries folded columns until every limb is within the element's bounds.

use limbsmith_ir::kernel::Value;

use super::aligned;
use super::layout::Layout;
use crate::builder::{Builder, Number};

/// With so many limbs GCC runs out of registers, and adds a word to a double word through memory. So a carry stays a
/// double word. That would slow Clang down on fewer limbs, and on primes whose top carry goes to two places.
const FEWEST_LIMBS_WITH_WIDE_CARRIES: usize = 8;

/// How the carrying starts. Each ends by carrying, from the bottom, whatever is still too large.
#[derive(Clone, Copy, PartialEq)]
pub enum Chain {
    Sequential,
    Interleaved,
    TypeA,
    TypeB,
}

impl Chain {
    /// With few limbs the chains are all the same.
    pub fn suits(self, limbs: usize) -> bool {
        match self {
            Self::Sequential => true,
            Self::TypeA | Self::TypeB => limbs >= 2,
            Self::Interleaved => limbs >= 4,
        }
    }
}

/// Columns are made as late as they can be, so that few double words are live at once.
struct Carrier<'a, F> {
    b: &'a mut Builder,
    layout: &'a Layout,
    column: F,
    /// Whether the columns are scaled, as in [`aligned`].
    is_aligned: bool,
    limbs: Vec<Option<Value>>,
    /// The high word of each aligned column, until it is passed on.
    highs: Vec<Option<Value>>,
}

impl<F: FnMut(&mut Builder, usize) -> Value> Carrier<'_, F> {
    fn get(&mut self, i: usize) -> Value {
        *self.limbs[i].get_or_insert_with(|| {
            let column = (self.column)(self.b, i);
            if !self.is_aligned {
                return column;
            }
            let (low, high) = aligned::cut(self.b, column, self.layout.width(i));
            self.highs[i] = Some(self.b.name(high, format!("high{i}")));
            self.b.name(low, format!("low{i}"))
        })
    }

    /// Leaves the low bits in limb `i`, and returns the rest.
    fn take_carry(&mut self, i: usize) -> Value {
        let whole = self.get(i);
        self.b.name(whole, format!("acc{i}"));
        let (low, carry) = self.b.split(whole, self.layout.width(i));
        self.limbs[i] = Some(self.b.name(low, format!("low{i}")));
        if let Some(high) = self.highs[i].take() {
            return self.b.plus(high, carry);
        }
        let count = self.limbs.len();
        let is_long = self.b.word == 64 && count >= FEWEST_LIMBS_WITH_WIDE_CARRIES && self.layout.wrap.len() == 1;
        let stays_wide = is_long && i + 1 < count && self.b.range(whole).min >= 0.into();
        if stays_wide { self.b.shift_right(whole, self.layout.width(i)) } else { carry }
    }

    fn add(&mut self, i: usize, addend: Value) {
        let limb = self.get(i);
        self.limbs[i] = Some(self.b.plus(limb, addend));
    }

    /// Adds the carry out of limb `from` where it belongs.
    fn pass(&mut self, from: usize, carry: Value) {
        if from + 1 < self.limbs.len() {
            return self.add(from + 1, carry);
        }
        self.b.name(carry, "top");
        for (limb, factor) in &self.layout.wrap {
            let addend = self.b.scaled(carry, factor);
            self.add(*limb, addend);
        }
    }

    fn step(&mut self, i: usize) {
        let carry = self.take_carry(i);
        self.pass(i, carry);
    }

    /// Carries out of the first `count` limbs.
    fn all_at_once(&mut self, count: usize) {
        let mut carry = self.take_carry(0);
        for i in 1..count {
            let incoming = std::mem::replace(&mut carry, self.take_carry(i));
            self.pass(i - 1, incoming);
            let limb = self.get(i);
            self.b.name(limb, format!("acc{i}"));
        }
        self.pass(count - 1, carry);
    }

    fn first_too_large(&mut self) -> Option<usize> {
        (0..self.limbs.len()).find(|&i| {
            let limb = self.get(i);
            self.highs[i].is_some() || !self.b.range(limb).within(&self.layout.element.limbs[i].bounds)
        })
    }
}

/// The element whose columns `column` makes.
pub fn carry(
    b: &mut Builder,
    layout: &Layout,
    (chain, is_aligned): (Chain, bool),
    column: impl FnMut(&mut Builder, usize) -> Value,
) -> Number {
    let count = layout.len();
    let mut carrier = Carrier { b, layout, column, is_aligned, limbs: vec![None; count], highs: vec![None; count] };
    match chain {
        Chain::Sequential => {}
        Chain::Interleaved => {
            let middle = count / 2;
            for i in 0..count - middle {
                (i < middle).then(|| carrier.step(i));
                carrier.step(middle + i);
            }
        }
        Chain::TypeA => carrier.all_at_once(count),
        // The top limb gives up both of its carries together, which saves a fold.
        Chain::TypeB if is_aligned => {
            carrier.all_at_once(count - 1);
            carrier.step(count - 1);
            carrier.b.comment("Carry every limb but the top one at once again.");
            carrier.all_at_once(count - 1);
        }
        Chain::TypeB => {
            carrier.all_at_once(count);
            carrier.b.comment("Carry every limb at once again.");
            carrier.all_at_once(count);
        }
    }
    let mut budget = 3 * count + 24;
    while let Some(i) = carrier.first_too_large().filter(|_| !carrier.b.is_refused()) {
        carrier.step(i);
        budget -= 1;
        if budget == 0 {
            carrier.b.refuse("the carries do not settle");
        }
    }
    let limbs = (0..count).map(|i| carrier.get(i)).collect();
    b.number(limbs, &layout.weights)
}
