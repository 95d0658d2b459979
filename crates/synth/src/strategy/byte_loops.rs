//! Comparisons, and moves between bytes and full words, as loops for small code.

use limbsmith_ir::kernel::{Array, LocalKind, Value};
use limbsmith_ir::{Encoding, Function, Operation};
use num_bigint::BigInt;
use num_traits::One;

use super::common::signature;
use crate::builder::{At, Builder, Sum, digits};

/// Runs `step` on each whole word of `len` bytes in a loop, and then on the rest. It gets the place and the length.
fn each_word(b: &mut Builder, len: usize, step: impl Fn(&mut Builder, At, usize)) {
    let size = b.word as usize / 8;
    b.repeat(0, len / size, |b, i| step(b, i, size));
    if !len.is_multiple_of(size) {
        step(b, (len / size).into(), len % size);
    }
}

/// Shows that the output has the input's value.
fn finish_move(mut b: Builder, title: (&str, &str), operation: Operation) -> Result<Function, String> {
    let weights = b.encoding(0).weights();
    let stored = b.stored_value(Array::Param(0), &weights);
    b.learn(stored - Sum::input(1));
    b.finish(title.0, title.1, operation)
}

/// Makes the full words `output` of the `input` bytes.
pub fn cut(name: &str, operation: Operation, output: &Encoding, input: &Encoding) -> Result<Function, String> {
    let mut b = Builder::new(output.bits, signature(&[output, input]));
    each_word(&mut b, input.limbs.len(), |b, i, count| {
        let word = (0..count).fold(b.word(0), |word, place| {
            let byte = b.load(Array::Param(1), i * (b.word as usize / 8) + place);
            let byte = b.resize(byte, b.word, false);
            let shifted = b.shift_left(byte, 8 * place as u32);
            b.or(shifted, word)
        });
        b.store(Array::Param(0), i, word);
    });
    for place in input.limbs.len().div_ceil(b.word as usize / 8)..output.limbs.len() {
        let zero = b.word(0);
        b.store(Array::Param(0), place, zero);
    }
    finish_move(
        b,
        (name, "Joins the bytes into words. Read in Montgomery form, they are too small by the factor R."),
        operation,
    )
}

/// Makes the `output` bytes of the full words `input`.
pub fn pack(title: (&str, &str), output: &Encoding, input: &Encoding) -> Result<Function, String> {
    let mut b = Builder::new(input.bits, signature(&[output, input]));
    each_word(&mut b, output.limbs.len(), |b, i, count| {
        let mut rest = b.load(Array::Param(1), i);
        for place in 0..count {
            let byte = b.low(rest, 8);
            let byte = b.resize(byte, 8, false);
            b.store(Array::Param(0), i * (b.word as usize / 8) + place, byte);
            rest = b.shift_right(rest, 8);
        }
    });
    finish_move(b, title, Operation::Convert)
}

/// Returns whether its input is less than `limit`. The input has several limbs, all of one length and fully carried.
pub fn less(word: u32, (name, summary): (&str, &str), input: &Encoding, limit: &BigInt) -> Result<Function, String> {
    let (mut b, weights) = (Builder::new(word, signature(&[&Encoding::flag(), input])), input.weights());
    let (radix, wide) = (weights[1], if weights[1] == word { 2 * word } else { word });
    // A limit of 1 needs no table: it is a borrow into the lowest limb.
    let table = (!limit.is_one()).then(|| {
        let words = digits(limit, &weights).iter().map(|digit| u64::try_from(digit).expect("a digit fits")).collect();
        b.local("limit", input.bits, weights.len(), LocalKind::Table(words))
    });
    let differences = b.local("differences", wide, weights.len(), LocalKind::ProofOnly);
    let (borrow, first) = (b.local("borrow", word, 1, LocalKind::Scratch), b.word(u8::from(table.is_none())));
    b.store(borrow, 0, first);
    b.repeat(0, weights.len(), |b, i| {
        let mut load = |(array, at): (Array, At)| {
            let limb = b.load(array, at);
            b.resize(limb, wide, false)
        };
        let limb = load((Array::Param(1), i));
        let others: Vec<Value> =
            table.map(|table| (table, i)).into_iter().chain([(borrow, 0.into())]).map(load).collect();
        let difference = others.into_iter().fold(limb, |difference, other| b.sub(difference, other));
        let (low, sign, zero) = (b.low(difference, radix), b.shift_right_signed(difference, radix), b.word(0));
        b.store(differences, i, low);
        let sign = b.resize(sign, word, false);
        let outgoing = b.sub(zero, sign);
        b.store(borrow, 0, outgoing);
    });
    let (last, zero) = (b.load(borrow, 0), b.word(0));
    let sign = b.sub(zero, last);
    let (is_less, wrapped) = (b.mask(sign), b.stored_value(differences, &weights));
    b.learn(wrapped - Sum::input(1));
    let flag = b.low(is_less, 1);
    let flag = b.number(vec![flag], &[0]);
    b.output(0, &flag);
    b.finish(name, summary, Operation::Less(limit.clone()))
}
