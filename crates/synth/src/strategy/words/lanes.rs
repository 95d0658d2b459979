//! Products of words in pairs, on a vector unit that multiplies only their halves.
//!
//! The kernel spells out the steps on halves, so the proof covers them. A hint tells the back end which go together.

use limbsmith_ir::Interval;
use limbsmith_ir::hint::{Hint, Lane};
use limbsmith_ir::kernel::Value;

use crate::builder::{Builder, Sum};

/// The share of the products at which the vector unit and the scalar multiplier are about equally busy.
const SHARE: f64 = 0.7;

/// The two words of x·y. No sum overflows, since each is a product of halves and at most two more halves.
fn product(b: &mut Builder, x: Value, y: Value) -> Lane {
    let half = b.word / 2;
    let [[x0, x1], [y0, y1]] = [x, y].map(|word| [b.low(word, half), b.shift_right(word, half)]);
    let [lowest, left, right, highest] = [(x0, y0), (x1, y0), (x0, y1), (x1, y1)].map(|(x, y)| b.mul(x, y));
    let plus_top = |b: &mut Builder, sum: Value, word: Value| {
        let top = b.shift_right(word, half);
        b.add(sum, top)
    };
    let left = plus_top(b, left, lowest);
    let left_end = b.low(left, half);
    let middle = b.add(left_end, right);
    let high = [left, middle].into_iter().fold(highest, |sum, word| plus_top(b, sum, word));
    let [upper, lower] = [middle, lowest].map(|word| b.low(word, half));
    let upper = b.shift_left(upper, half);
    let low = b.or(upper, lower);
    b.learn(Sum::of(low) + (Sum::of(high) << b.word) - Sum::of(x) * Sum::of(y));
    b.assume(high, &Interval::new(0, (&b.range(x).max * &b.range(y).max) >> b.word));
    Lane { result: [low, high], factors: [x, y], addends: [b.word(0); 2] }
}

/// For each place, the two words of the product of x and y there, if that falls to the vector unit.
pub fn share(b: &mut Builder, x: &[Value], y: &[Value]) -> Vec<Option<(Value, Value)>> {
    // With a short word the builder would leave out steps that the instructions take.
    let suits =
        |b: &Builder, word: Value| b.constant_of(word).is_none() && b.range(word).max.bits() > (3 * b.word / 4).into();
    let (mut products, [scalar, mut vector]) = (vec![None; x.len()], b.wide_products());
    let wanted = SHARE * (scalar + vector + x.len()) as f64;
    // One load brings two limbs, if the first has an even place.
    let first = x.first().and_then(|&word| b.limb_place(word)).unwrap_or(0) % 2;
    for at in (first..x.len().saturating_sub(1)).step_by(2).rev() {
        if (vector as f64) < wanted - 1.0 && [x[at], x[at + 1], y[at], y[at + 1]].into_iter().all(|word| suits(b, word))
        {
            let lanes = [at, at + 1].map(|at| product(b, x[at], y[at]));
            b.hint(Hint::Lanes(lanes));
            (products[at], products[at + 1]) = (Some(lanes[0].result.into()), Some(lanes[1].result.into()));
            vector += 2;
        }
    }
    products
}
