//! Montgomery reduction in tiles: each block of the multiple of p is a strip, and the words of p pass by it.

use limbsmith_ir::hint::{Atom, Hint};
use limbsmith_ir::kernel::{Array, LocalKind};
use num_bigint::BigInt;

use super::memory::{Carry, Span};
use super::tile::{Tiles, row};
use crate::builder::{Builder, Sum};
use crate::strategy::modulus_digits::clearing_factor;
use crate::strategy::rolled::table;
use crate::strategy::rolled_words::RolledWords;
use crate::strategy::saturated_montgomery::times_word;
use crate::strategy::words;

/// How many low words of p + 1 are zero, if they fill a block. The multiple of p is then just the low words of the sum.
fn zero_words(field: &RolledWords, block: usize) -> Option<usize> {
    let zeros = (&field.prime + 1u8).trailing_zeros()? as usize / field.element.bits as usize;
    // Only 2^k − 1 with a prime k is prime, so p + 1 never needs a word more than p.
    (zeros >= block).then_some(zeros)
}

pub fn products_for_each_word(field: &RolledWords, block: usize) -> usize {
    field.element.limbs.len() - zero_words(field, block).unwrap_or(0)
}

/// Finds the block of the multiple that clears the block at `total`, and leaves what it carries in the window.
fn clear_block(b: &mut Builder, tiles: &Tiles, prime: &BigInt, modulus: Span, total: Span) {
    let (lowest, mut window) = (modulus.number(b, tiles.block), total.number(b, tiles.block));
    for place in 0..tiles.block {
        let (m, zero) = (times_word(b, window.limbs[0], &clearing_factor(prime, b.word)), b.word(0));
        tiles.strip.skip(place).store(b, &[m]);
        let sum = row(b, &window, &lowest, m, zero);
        b.hint(Hint::Divisible(sum[0], b.word));
        window = words::number(b, &sum[1..]);
    }
    tiles.window.store(b, &window.limbs);
}

/// Writes the `product`, which equals `truth`, divided by R.
pub fn reduce(b: &mut Builder, tiles: &Tiles, field: &RolledWords, product: Span, truth: Sum) {
    let (prime, weights, block) = (&field.prime, field.element.weights(), tiles.block);
    let (count, zeros) = (weights.len(), zero_words(field, block));
    let (name, value) = if zeros.is_some() { ("p_plus_1", prime + 1) } else { ("p", prime.clone()) };
    let (modulus, first) = (Span::whole(table(b, name, &value, &weights)), zeros.unwrap_or(block));
    let multiples = b.local("multiples", b.word, count, LocalKind::ProofOnly);
    let overflow = Span::scratch(b, "overflow", count);

    b.comment("Block by block, add the multiple of p that clears the low half. Keep what overflows apart.");
    b.repeat(0, count / block, |b, i| {
        let (total, overflow) = (product.skip(i * block), overflow.skip(i * block));
        let aligned = first.next_multiple_of(block);
        // With no loop over tiles there are registers for more addresses, so nothing needs to be copied.
        let is_in_place = zeros.is_some() && aligned == count;
        let tiles = if is_in_place { &Tiles { strip: total, window: overflow, block } } else { tiles };
        match zeros {
            Some(_) if is_in_place => tiles.clear_window(b),
            Some(_) => tiles.start(b, total),
            None => clear_block(b, tiles, prime, modulus, total),
        }
        Span(multiples, i * block).copy_from(b, tiles.strip, block);
        if first < aligned {
            if !is_in_place {
                b.comment("The rows before the first whole tile.");
            }
            tiles.add_rows(b, total.skip(first), modulus.skip(first), aligned - first);
        }
        if !is_in_place {
            tiles.add_tiles(b, total.skip(aligned), modulus.skip(aligned), (count - aligned) / block);
            overflow.copy_from(b, tiles.window, block);
        }
    });
    let truth = truth + b.stored_value(multiples, &weights) * prime;
    let modulus = if zeros.is_some() { Span::whole(table(b, "p", prime, &weights)) } else { modulus };
    finish(b, tiles, [product.skip(count), overflow, modulus], count, truth);
}

/// Writes `high` + `overflow` mod p. That sum is below 2p, and R times it equals `truth`.
fn finish(b: &mut Builder, tiles: &Tiles, [high, overflow, modulus]: [Span; 3], count: usize, truth: Sum) {
    let (block, bits, output) = (tiles.block, b.word * count as u32, Span::whole(Array::Param(0)));
    b.comment("Add that to the high half, and subtract p from the sum.");
    let [carry, borrow] = ["carry", "borrow"].map(|name| Carry::new(b, name));
    let (sum, difference) = (high, overflow);
    tiles.each_block(b, count, |b, at| {
        let mut words = high.skip(at).words(b, block);
        carry.add(b, &mut words, overflow.skip(at));
        sum.skip(at).store(b, &words);
        borrow.subtract(b, &mut words, modulus.skip(at));
        difference.skip(at).store(b, &words);
    });
    let (carry, borrow) = (carry.word(b), borrow.word(b));
    let whole = sum.value(b, count) + (Sum::of(carry) << bits);
    let quotient = Sum::from(Atom::Ghost(b.ghost(whole)));
    b.learn((quotient.clone() << bits) - truth);

    b.comment("Keep the difference unless it is negative.");
    let top = b.sub(carry, borrow);
    let negative = b.mask(top);
    let whole = difference.value(b, count) + (Sum::of(top) << bits);
    b.learn(whole - quotient.clone());
    tiles.each_block(b, count, |b, at| {
        let [kept, less] = [sum, difference].map(|it| it.skip(at).words(b, block));
        let chosen: Vec<_> = kept.into_iter().zip(less).map(|(kept, less)| b.select(negative, kept, less)).collect();
        output.skip(at).store(b, &chosen);
    });
    let dropped = Sum::of(b.select(negative, carry, top)) << bits;
    let whole = output.value(b, count) + dropped.clone();
    b.learn(whole - quotient);
    b.hint(Hint::Dropped(0, dropped.into()));
}
