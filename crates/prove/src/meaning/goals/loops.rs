//! Lengths that are given at run time, and the invariants of the loops over them.

use limbsmith_ir::Spec::*;
use limbsmith_ir::claim::{Claim, Counts};
use limbsmith_ir::pairing::Miller;
use limbsmith_ir::pow2;

use super::super::Run;
use super::super::memory::Cell;
use crate::algebra::{Byte, COUNTER, Length, PASSES, REST, Residue, Size, Unknown};
use crate::failure::{Fault::*, Result};

/// What one cell holds when a loop starts, before and after any pass, and when the loop ends.
pub struct Invariant {
    pub entry: Residue,
    pub before: Residue,
    pub after: Residue,
    pub exit: Residue,
}

/// Any term of a recurrence, and its last one. No other unknown has these ids.
const TERM: usize = 0;
const LAST_TERM: usize = usize::MAX;

fn size(count: usize) -> Result<Size> {
    GaveUp.unless_some(Size::of(count), "a count is too large")
}

impl Run<'_, '_> {
    /// Fixes the case of each count of the function. Returns them, each with how many items of its slices have cells.
    pub(super) fn choose_lengths(&mut self) -> Result<Vec<(Cell, usize)>> {
        let any = |run: &mut Self| (run.sizes.add(0, usize::MAX, Vec::new()), 0);
        Ok(match self.goal.claim {
            Claim::Meets(Decode | Dh) => vec![self.choose_key_length()?],
            Claim::Meets(EcdsaVerifyVartime) => vec![self.choose_key_length()?, any(self)],
            Claim::Meets(EcdsaSign | EddsaSign | EddsaVerifyVartime) => vec![any(self)],
            // The bytes of a digest past the length of the order have no cells, so they cannot be read.
            Claim::Meets(DigestToScalar) => {
                let most = self.law()?.key_lengths()[0];
                let len = self.facts.cases.choose(most + 1);
                let count =
                    if len < most { Cell::Size(size(len)?) } else { self.sizes.add(len, usize::MAX, Vec::new()) };
                vec![(count, len)]
            }
            _ => vec![self.choose_loop_length()?],
        })
    }

    fn choose_key_length(&mut self) -> Result<(Cell, usize)> {
        let lengths = self.law()?.point_lengths();
        let mut options = vec![((self.sizes.add(0, usize::MAX, lengths.clone()), 0), "the length is wrong".into())];
        for len in lengths {
            options.push(((Cell::Size(size(len)?), len), format!("the length is {len}")));
        }
        Ok(self.facts.cases.pick(options))
    }

    fn choose_loop_length(&mut self) -> Result<(Cell, usize)> {
        let (block, rest, items) = match self.goal.claim {
            Claim::Each { counts: Counts::Exactly(count), .. } => return Ok((Cell::Size(size(count)?), count)),
            Claim::Each { counts: Counts::InBlocksOf(block @ 2..), .. } => (size(block).map(|_| block)?, REST, 2),
            Claim::Each { .. } => (1, Size::default(), 1),
            Claim::Meets(Pairing | PairingIsOne) => (self.pairs_in_block()?, REST, 0),
            Claim::Miller(Miller::Loop(most)) => {
                let count = self.facts.cases.choose(most + 1);
                return Ok((Cell::Size(size(count)?), count));
            }
            Claim::Meets(SqrN | Pow) => (1, Size::default(), 0),
            // Horner's rule holds for blocks of any length. This is the one that a routine can divide by.
            Claim::Meets(FromBytesReduce | FromBytesReduceBe) => {
                let block = 1 << self.goals.module.field(self.goal.structure).byte_count().ilog2();
                (block, size(self.facts.cases.choose(block))?, 0)
            }
            _ => return Ok((Cell::Unset, 0)),
        };
        self.length = Length { whole: rest.plus(block as i64, PASSES), block: block as i64, is_in_loop: false };
        Ok((Cell::Size(self.length.whole), items))
    }

    /// The result, if the goal is a recurrence with one step for each block.
    pub(super) fn last_term(&self) -> Option<Residue> {
        let is_recurrence = matches!(self.goal.claim, Claim::Meets(SqrN | Pow | FromBytesReduce | FromBytesReduceBe));
        is_recurrence.then(|| self.ring_of(self.goal.structure).power(Unknown::Any(LAST_TERM), 1))
    }

    pub(in crate::meaning) fn invariant(&mut self, downward: bool) -> Result<Option<Invariant>> {
        let (ring, Length { whole, block, .. }) = (&self.ring_of(self.goal.structure), self.length);
        let a = if let Some(Cell::Element(a)) = self.inputs.first() { a.clone() } else { ring.junk() };
        if self.goal.spec() == Some(Pairing) {
            return Ok(Some(self.product_of_blocks()));
        }
        if self.goal.spec() == Some(SliceDot) {
            return self.sum_of_blocks().map(Some);
        }
        let Some(exit) = self.last_term() else {
            return Ok((self.goal.spec() == Some(BatchInv) && block == 1).then(|| self.product_of_items(&a, downward)));
        };
        let before = ring.power(Unknown::Any(TERM), 1);
        // Horner's rule takes the top block first. This many are left after the one at hand.
        let left = if downward { COUNTER } else { PASSES.plus(-1, COUNTER).offset(-1) };
        let (entry, after) = match self.goal.spec() {
            Some(SqrN) => (a, before.squared()),
            Some(Pow) => {
                let byte = self.decide(&Cell::Byte(Byte::OfSlice(left)))?;
                (ring.constant(1), before.power(&256.into()) * a.power(&byte.into()))
            }
            spec => {
                let mut window = |blocks: Size, len: i64| {
                    let index = |place| match blocks.times(block).offset(place) {
                        significance if spec == Some(FromBytesReduceBe) => whole.plus(-1, significance).offset(-1),
                        significance => significance,
                    };
                    self.facts.residue_of(&(0..len).map(index).map(Byte::OfSlice).collect::<Vec<_>>(), ring)
                };
                let top = window(PASSES, Cell::Size(whole.plus(-block, PASSES)).fixed_size()? as i64);
                (top, before.scaled(pow2(8 * block as u32)) + window(left, block))
            }
        };
        Ok(Some(Invariant { entry, before, after, exit }))
    }

    /// Going up, the product of the items so far that are not 0. Going down, its inverse. `item` is the one at hand.
    fn product_of_items(&mut self, item: &Residue, downward: bool) -> Invariant {
        let one = item.ring.constant(1);
        let [below, all] = [TERM, LAST_TERM].map(|id| item.ring.power(Unknown::Unit(id), 1));
        let with_item = &below * if self.facts.is_zero(item) { &one } else { item };
        if !downward {
            return Invariant { entry: one, before: below, after: with_item, exit: all };
        }
        let [entry, before, after] = [all, with_item, below].map(|product| self.facts.inverse(&product));
        Invariant { entry, before, after, exit: one }
    }
}
