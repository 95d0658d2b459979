//! Whole products and squares of numbers in memory, tile by tile.

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Interval, pow2};

use super::memory::{Carry, Span};
use crate::builder::{At, Builder, Number, Sum};
use crate::strategy::words::{self, Chain, Rows, Step};

const ROWS: Rows = Rows { carry_chains: 2, step: Step::Plain, is_roomy: false };

/// A row of tiles: one block, the *strip*, times all of another number.
pub struct Tiles {
    pub block: usize,
    /// Both have a fixed place, so that their addresses take no register.
    pub strip: Span,
    /// The top block of the sum so far, which moves up by a word with each row.
    pub window: Span,
}

/// `window` + `addend` + `strip`·`word`, which has one word more than they have.
pub fn row(b: &mut Builder, window: &Number, strip: &Number, word: Value, addend: Value) -> Vec<Value> {
    let (mut row, mut chain) = (vec![addend; strip.limbs.len() + 1], Chain::named(b, "word"));
    for (place, &limb) in strip.limbs.iter().enumerate() {
        let low;
        (low, row[place + 1]) = b.mul_wide(limb, word);
        chain.add(b, &mut row, place, low);
    }
    chain.finish(b, &mut row);
    let mut total = [&window.limbs[..], &[b.word(0)]].concat();
    words::add_into(b, &mut total, &row);
    let truth = window.value.clone() + Sum::of(addend) + strip.value.clone() * Sum::of(word);
    words::equal_to(b, &total, 0, truth, &Interval::below(pow2(b.word * total.len() as u32))).limbs
}

impl Tiles {
    pub fn new(b: &mut Builder, block: usize) -> Self {
        let [strip, window] = ["strip", "window"].map(|name| Span::scratch(b, name, block));
        Self { block, strip, window }
    }

    /// Runs `body` at the start of each block of `count` words.
    pub fn each_block(&self, b: &mut Builder, count: usize, body: impl FnOnce(&mut Builder, At)) {
        b.repeat(0, count / self.block, |b, i| body(b, i * self.block));
    }

    /// Takes `strip` as the strip, with nothing in the window.
    pub fn start(&self, b: &mut Builder, strip: Span) {
        self.strip.copy_from(b, strip, self.block);
        self.clear_window(b);
    }

    pub fn clear_window(&self, b: &mut Builder) {
        let zeros = vec![b.word(0); self.block];
        self.window.store(b, &zeros);
    }

    /// Adds the window, and the strip times `count` words of `factor`, to as many of `total`. The rest is the new window.
    pub fn add_rows(&self, b: &mut Builder, total: Span, factor: Span, count: usize) {
        let (strip, mut window) = (self.strip.number(b, self.block), self.window.number(b, self.block));
        for place in 0..count {
            let [word, addend] = [factor, total].map(|span| span.skip(place).words(b, 1)[0]);
            let sum = row(b, &window, &strip, word, addend);
            total.skip(place).store(b, &sum[..1]);
            window = words::number(b, &sum[1..]);
        }
        self.window.store(b, &window.limbs);
    }

    /// As `add_rows`, for so many `blocks` of words.
    pub fn add_tiles(&self, b: &mut Builder, total: Span, factor: Span, blocks: impl Into<At>) {
        b.repeat(0, blocks, |b, j| {
            self.add_rows(b, total.skip(j * self.block), factor.skip(j * self.block), self.block)
        });
    }

    /// Sets `total` to x·y, where each has `count` words.
    pub fn multiply(&self, b: &mut Builder, total: Span, [x, y]: [Span; 2], count: usize) {
        let zeros = vec![b.word(0); self.block];
        self.each_block(b, count, |b, at| total.skip(at).store(b, &zeros));
        b.comment("Each block of one factor, times all of the other.");
        self.each_block(b, count, |b, at| {
            self.start(b, x.skip(at));
            self.add_tiles(b, total.skip(at), y, count / self.block);
            total.skip(at + count).copy_from(b, self.window, self.block);
        });
    }

    /// Sets `total` to x², where x has `count` words.
    pub fn square(&self, b: &mut Builder, total: Span, x: Span, count: usize) {
        b.comment("Each block times the blocks below it, and then each of its words times those above.");
        b.repeat(0, count / self.block, |b, i| {
            self.start(b, x.skip(i * self.block));
            self.add_tiles(b, total.skip(i * self.block), x, i);
            let (strip, mut sum) = (self.strip.words(b, self.block), self.window.number(b, self.block));
            for place in 1..self.block {
                let above = words::number(b, &strip[place..]);
                sum = ROWS.mul_add(b, &sum, &above, strip[place - 1], 2 * place - 1);
            }
            sum.limbs.resize(2 * self.block, b.word(0));
            total.skip(i * (2 * self.block)).store(b, &sum.limbs);
        });
        b.comment("Double that, and add the square of each word.");
        let carries = ["doubling_carry", "squares_carry"].map(|name| Carry::new(b, name));
        self.each_block(b, count, |b, at| {
            let [mut doubling, mut squares] = carries.map(|carry| carry.resume(b));
            let mut sum = total.skip(at * 2).words(b, 2 * self.block);
            for (pair, word) in sum.chunks_mut(2).zip(x.skip(at).words(b, self.block)) {
                for (own, part) in pair.iter_mut().zip(<[Value; 2]>::from(b.mul_wide(word, word))) {
                    (*own, doubling) = b.add_carry(*own, *own, doubling);
                    (*own, squares) = b.add_carry(*own, part, squares);
                }
            }
            total.skip(at * 2).store(b, &sum);
            carries.into_iter().zip([doubling, squares]).for_each(|(carry, flag)| carry.keep(b, flag));
        });
        let (square, x) = (total.value(b, 2 * count), x.value(b, count));
        b.learn(square - x.clone() * x);
    }
}
