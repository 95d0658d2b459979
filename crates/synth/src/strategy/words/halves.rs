//! Products from half words, for a multiplier that makes four of those sooner than one of whole words.
//!
//! A product of halves is one word. Those of like halves are summed in place, and those of unlike halves apart, half
//! a word lower. So one shift at the end serves all of them.

use limbsmith_ir::kernel::Value;
use limbsmith_ir::pow2;

use super::{add, count_for, number, shifted_left, signed_powers};
use crate::builder::{Builder, Number};

/// The low halves of `words`, and the high ones.
fn halves(b: &mut Builder, words: &[Value]) -> [Vec<Value>; 2] {
    let half = b.word / 2;
    let split = |&word: &Value| match b.constant_of(word) {
        Some(constant) => (b.word(&constant % pow2(half)), b.word(constant >> half)),
        None => (b.low(word, half), b.shift_right(word, half)),
    };
    let (low, high) = words.iter().map(split).unzip();
    [low, high]
}

/// Whether `word` is a constant whose multiples take no product: a power of two, or a signed sum of 1, 2^(w/2) and 2^w.
pub fn is_simple(b: &Builder, word: Value) -> bool {
    let powers = b.constant_of(word).map(|constant| signed_powers(&constant).concat());
    powers.is_some_and(|powers| powers.len() <= 1 || powers.iter().all(|power| power.is_multiple_of(b.word / 2)))
}

/// total + the words of `row`, from `offset` on.
fn add_row(b: &mut Builder, total: &Number, row: impl IntoIterator<Item = Value>, offset: usize) -> Number {
    let mut words: Vec<Value> = vec![b.word(0); offset].into_iter().chain(row).collect();
    while words.pop_if(|top| b.is_zero(*top)).is_some() {}
    if words.is_empty() {
        return total.clone();
    }
    let row = number(b, &words);
    add(b, total, &row)
}

fn add_multiple(b: &mut Builder, total: &Number, x: &[Value], y: Value, offset: usize) -> Number {
    let row: Vec<Value> = x.iter().map(|&half| b.mul(half, y)).collect();
    add_row(b, total, row, offset)
}

/// total + x·y·2^(w·offset)
pub fn add_product(b: &mut Builder, total: &Number, x: &[Value], y: &[Value], offset: usize) -> Number {
    let ([x_low, x_high], [y_low, y_high]) = (halves(b, x), halves(b, y));
    let (mut like, mut unlike) = (total.clone(), number(b, &[]));
    for (place, (&low, &high)) in (offset..).zip(y_low.iter().zip(&y_high)) {
        if y.len() > 1 {
            b.phase(format!("row{}", place - offset), format!("Row {} of the products, in halves.", place - offset));
        }
        like = add_multiple(b, &like, &x_low, low, place);
        unlike = add_multiple(b, &unlike, &x_high, low, place);
        unlike = add_multiple(b, &unlike, &x_low, high, place);
        like = add_multiple(b, &like, &x_high, high, place + 1);
    }
    let raised = shifted_left(b, &unlike.limbs, b.word / 2);
    add_row(b, &like, raised, 0)
}

/// The words of x², with each mixed product once.
pub fn square(b: &mut Builder, x: &Number) -> Vec<Value> {
    let ([low, high], count) = (halves(b, &x.limbs), x.limbs.len());
    let (mut like, mut unlike) = (number(b, &[]), number(b, &[]));
    for i in 0..count {
        b.phase(format!("row{i}"), format!("The mixed products of word {i}, in halves."));
        like = add_multiple(b, &like, &low[i + 1..], low[i], 2 * i + 1);
        unlike = add_multiple(b, &unlike, &low, high[i], i);
        like = add_multiple(b, &like, &high[i + 1..], high[i], 2 * i + 2);
    }
    b.comment("Double that, and add the square of each half.");
    let squares: Vec<Value> = (0..count).flat_map(|i| [low[i], high[i]]).map(|half| b.mul(half, half)).collect();
    let (doubled, raised) = (add(b, &like, &like), shifted_left(b, &unlike.limbs, b.word / 2 + 1));
    let mixed = add_row(b, &doubled, raised, 0);
    let mut words = add_row(b, &mixed, squares, 0).limbs;
    words.truncate(count_for(b, &(&x.range.max * &x.range.max)));
    words
}
