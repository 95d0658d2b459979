//! Karatsuba, level by level: each level is a list of products, which the next one turns into three of half the length.
//!
//! The third is that of the sums of the halves. It leaves out their carries, whose share is added afterwards.

use limbsmith_ir::kernel::Value;

use super::memory::{Carry, Span};
use super::tile::Tiles;
use crate::builder::{At, Builder, Sum};
use crate::strategy::words;

/// A list of products of one length.
struct Level<'a> {
    tiles: &'a Tiles,
    products: usize,
    words: usize,
    /// All the first factors, and all the second ones. Squares have only the first.
    factors: &'a [Span],
}

/// The halves of one side's factors with their sums, and the carries of those.
#[derive(Clone, Copy)]
struct Parts {
    words: Span,
    carries: Span,
}

/// The product of the `factors`, which have `words` words each. One factor is squared.
pub fn product(b: &mut Builder, tiles: &Tiles, factors: &[Span], words: usize, levels: u32) -> Span {
    Level { tiles, products: 1, words, factors }.multiply(b, levels)
}

impl Level<'_> {
    /// An array with `count` words for each product.
    fn array(&self, b: &mut Builder, name: &str, count: usize) -> Span {
        Span::scratch(b, &self.name(name), self.products * count)
    }

    fn name(&self, stem: &str) -> String {
        format!("{stem}{}", self.words)
    }

    /// All the products, after `levels` more levels.
    fn multiply(&self, b: &mut Builder, levels: u32) -> Span {
        let (words, results) = (self.words, self.array(b, "products", 2 * self.words));
        if levels == 0 {
            b.repeat(0, self.products, |b, k| match *self.factors {
                [x, y] => {
                    self.tiles.multiply(b, results.skip(k * (2 * words)), [x, y].map(|it| it.skip(k * words)), words)
                }
                _ => self.tiles.square(b, results.skip(k * (2 * words)), self.factors[0].skip(k * words), words),
            });
            return results;
        }
        let parts: Vec<Parts> =
            self.factors.iter().zip(["x", "y"]).map(|(&it, name)| self.split(b, it, name)).collect();
        let factors: Vec<Span> = parts.iter().map(|it| it.words).collect();
        let inner = Level { products: 3 * self.products, words: words / 2, factors: &factors, ..*self };
        let inner = inner.multiply(b, levels - 1);
        b.repeat(0, self.products, |b, k| {
            let own = |it: &Parts| Parts { words: it.words.skip(k * (3 * words / 2)), carries: it.carries.skip(k) };
            self.join(
                b,
                results.skip(k * (2 * words)),
                inner.skip(k * (3 * words)),
                &parts.iter().map(own).collect::<Vec<_>>(),
            );
        });
        results
    }

    fn split(&self, b: &mut Builder, factors: Span, name: &str) -> Parts {
        let (half, block) = (self.words / 2, self.tiles.block);
        let parts =
            Parts { words: self.array(b, name, 3 * half), carries: self.array(b, &format!("{name}_carries"), 1) };
        b.comment(format!("The halves of {} words, and their sum.", self.words));
        b.repeat(0, self.products, |b, k| {
            let carry = Carry::new(b, &self.name(&format!("{name}_carry")));
            self.tiles.each_block(b, half, |b, at| {
                let (from, to) = (factors.skip(k * self.words + at), parts.words.skip(k * (3 * half) + at));
                let mut sum = from.words(b, block);
                to.store(b, &sum);
                to.skip(half).copy_from(b, from.skip(half), block);
                carry.add(b, &mut sum, from.skip(half));
                to.skip(self.words).store(b, &sum);
            });
            let carry = carry.word(b);
            parts.carries.skip(k).store(b, &[carry]);
        });
        parts
    }

    /// Turns the third of these `products` into x0·y1 + x1·y0, and returns the word on top of that.
    fn mix(&self, b: &mut Builder, products: Span, parts: &[Parts]) -> Value {
        let (words, half, block, last) = (self.words, self.words / 2, self.tiles.block, parts.len() - 1);
        let shares = Span::scratch(b, &self.name("shares"), parts.len() * half);
        let [borrows, carries] =
            ["borrow", "carry"].map(|it| ["x", "y"].map(|side| Carry::new(b, &self.name(&format!("mix_{side}_{it}")))));
        let subtract = |b: &mut Builder, mut middle: Vec<Value>, at: At| {
            (0..2).for_each(|outer| borrows[outer].subtract(b, &mut middle, products.skip(at + outer * words)));
            products.skip(at + 2 * words).store(b, &middle);
        };
        b.comment("Subtract the outer products from the middle one. Multiply the carry of each sum by the other sum.");
        self.tiles.each_block(b, half, |b, at| {
            for (side, own) in parts.iter().enumerate() {
                let (bit, sum) =
                    (own.carries.words(b, 1)[0], parts[last - side].words.skip(at + words).words(b, block));
                let share: Vec<Value> = sum.into_iter().map(|word| b.mul(word, bit)).collect();
                shares.skip(at + side * half).store(b, &share);
            }
            let middle = products.skip(at + 2 * words).words(b, block);
            subtract(b, middle, at);
        });
        b.comment("The upper half takes those in too.");
        self.tiles.each_block(b, half, |b, at| {
            let mut middle = products.skip(at + 2 * words + half).words(b, block);
            (0..2).for_each(|side| carries[side].add(b, &mut middle, shares.skip(at + side * last * half)));
            subtract(b, middle, at + half);
        });
        let [x, y] = [0, last].map(|side| parts[side].carries.words(b, 1)[0]);
        let mut top = b.mul(x, y);
        for (carry, borrow) in carries.into_iter().zip(borrows) {
            let (carry, borrow) = (carry.word(b), borrow.word(b));
            top = b.add(top, carry);
            top = b.sub(top, borrow);
        }
        top
    }

    /// Makes a product of this level from its three `products`.
    fn join(&self, b: &mut Builder, result: Span, products: Span, parts: &[Parts]) {
        let (words, half, block) = (self.words, self.words / 2, self.tiles.block);
        let (top, mixed, shift) = (self.mix(b, products, parts), products.skip(2 * words), b.word * half as u32);
        let [[x0, x1], [y0, y1]] =
            [0, parts.len() - 1].map(|side| [0, half].map(|at| parts[side].words.skip(at).value(b, half)));
        let whole = mixed.value(b, words) + (Sum::of(top) << (2 * shift));
        b.learn(whole - x0.clone() * y1.clone() - x1.clone() * y0.clone());

        b.comment("That goes between the outer products.");
        let carry = Carry::new(b, &self.name("join_carry"));
        self.tiles.each_block(b, words, |b, at| {
            let mut sum = products.skip(at + half).words(b, block);
            carry.add(b, &mut sum, mixed.skip(at));
            result.skip(at + half).store(b, &sum);
        });
        let (pending, carry) = (Span::scratch(b, &self.name("pending"), 1), carry.word(b));
        let first = b.add(top, carry);
        pending.store(b, &[first]);
        self.tiles.each_block(b, half, |b, at| {
            result.skip(at).copy_from(b, products.skip(at), block);
            let (mut sum, addend) = (products.skip(at + 3 * half).words(b, block), pending.words(b, 1));
            sum.push(b.word(0));
            words::add_into(b, &mut sum, &addend);
            result.skip(at + 3 * half).store(b, &sum[..block]);
            pending.store(b, &sum[block..]);
        });
        let whole = result.value(b, 2 * words);
        b.learn(whole - (x0 + (x1 << shift)) * (y0 + (y1 << shift)));
    }
}
