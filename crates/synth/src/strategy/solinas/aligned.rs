//! Columns that are scaled so that their high word is the carry, and the top of their low word the limb.
//!
//! Shifting each operand once costs less than a shift of two words for each column. The limbs must have room for it.

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Interval, pow2};
use num_bigint::BigInt;

use super::layout::Layout;
use super::product::starts_from_the_top;
use crate::builder::Builder;
use crate::strategy::columns::{self, scaled_limb};

/// A product of two limbs: the place of each, and what it is multiplied by first.
type Term = [(usize, BigInt); 2];

/// The terms of each column of one product.
pub struct Aligned(Vec<Vec<Term>>);

impl Aligned {
    /// `None` if a factor or a column would overflow, for operands with these bounds.
    pub fn new(layout: &Layout, [x, y]: [&[Interval]; 2], is_square: bool) -> Option<Self> {
        let (count, word) = (layout.len(), layout.element.bits);
        let is_plain = |limbs: &[Interval]| limbs.len() == count && limbs.iter().all(|it| it.min == BigInt::ZERO);
        if !is_plain(x) || !is_plain(y) || layout.landings[..2 * count - 1].iter().any(|landings| landings.len() > 1) {
            return None;
        }
        // An even split lets the two factors of a square share their shifted limbs.
        let room = word - layout.width(0);
        let candidates = (room / 2..=room).filter_map(|shift| Self::with_shift(layout, shift, is_square));
        let most = |[(i, x_factor), (j, y_factor)]: &Term| [&x[*i].max * x_factor, &y[*j].max * y_factor];
        let fits = |terms: &Vec<Term>| {
            let total: BigInt = terms.iter().map(most).map(|[left, right]| left * right).sum();
            // Two bits are left for what the carry is added to.
            terms.iter().flat_map(most).all(|factor| factor < pow2(word)) && total < pow2(2 * word - 2)
        };
        candidates.into_iter().find(|aligned| aligned.0.iter().all(fits))
    }

    /// The limbs of x take `shift` bits of the scale, and those of y the rest.
    fn with_shift(layout: &Layout, shift: u32, is_square: bool) -> Option<Self> {
        let (count, weights) = (layout.len(), &layout.weights);
        let mut columns = vec![Vec::new(); count];
        for (i, j) in (0..count).flat_map(|i| (if is_square { i } else { 0 }..count).map(move |j| (i, j))) {
            let (limb, factor) = layout.landings[i + j].first()?;
            // In a mixed radix, a limb whose weight was rounded up takes that bit along.
            let is_rounded = weights[i] * count as u32 != weights[count] * i as u32;
            let x_shift = shift + u32::from(is_rounded);
            let scale = weights[i] + weights[j] - weights[i + j] + layout.element.bits - layout.width(*limb);
            let x_factor = pow2(x_shift + u32::from(is_square && i < j));
            columns[*limb].push([(i, x_factor), (j, factor << scale.checked_sub(x_shift)?)]);
        }
        Some(Self(columns))
    }

    /// All of x·y that lands on limb `i`, scaled.
    pub fn column(&self, b: &mut Builder, [x, y]: [&[Value]; 2], i: usize) -> Value {
        let mut terms = self.0[i].clone();
        if starts_from_the_top(x, y) {
            terms.reverse();
        }
        let factors =
            |[(i, x_factor), (j, y_factor)]: Term| (scaled_limb(b, x[i], &x_factor), scaled_limb(b, y[j], &y_factor));
        let terms: Vec<_> = terms.into_iter().map(factors).collect();
        let sum = columns::schoolbook(b, &terms);
        b.name(sum, format!("col{i}"))
    }
}

/// The limb of `width` bits, and the carry, of a scaled `column`.
pub fn cut(b: &mut Builder, column: Value, width: u32) -> (Value, Value) {
    let low = b.resize(column, b.word, false);
    b.wrap(low);
    b.hint(Hint::Divisible(low, b.word - width));
    (b.shift_right(low, b.word - width), b.above(column, b.word))
}
