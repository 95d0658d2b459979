//! Montgomery reduction by hybrid scanning (Seo et al.): a strip of the multiples stays in registers while the words
//! of p pass by. The unified form gives some of the products to the vector unit.

use std::ops::Range;

use limbsmith_ir::hint::Hint;
use limbsmith_ir::kernel::Value;
use num_traits::One;

use super::reduction::{Added, Reduction, times_word};
use crate::builder::{Builder, Number};
use crate::strategy::words::{self, Cascade, LONGEST_CASCADE, Pile, strips};

/// A reduction under way.
struct Scan<'a> {
    reduction: &'a Reduction,
    pile: Pile,
    added: Added,
}

impl Reduction {
    /// product / R
    pub fn scan_in_strips(&self, b: &mut Builder, product: &Number, has_vectors: bool) -> Number {
        // For p = −1 mod 2^w, adding m·(p + 1) and dropping the low word, which is m, adds m·p.
        let modulus = words::constant_words(b, &(&self.prime + u8::from(self.factor.is_one())));
        let (count, zeros) = (self.count, modulus.iter().take_while(|&&word| b.is_zero(word)).count());
        let (low, high) = product.limbs.split_at(count.min(product.limbs.len()));
        let mut scan = Scan { reduction: self, pile: Pile::of(b, low), added: Added::default() };
        // The rounds that the vector unit takes part in, and the first word of p that it takes.
        let (shared, point) = match has_vectors {
            false => (0, 0),
            true if 3 * zeros >= count => (count / 2, zeros),
            true => (count, count - (count / 4 * 2).min(LONGEST_CASCADE)),
        };
        if shared > 0 {
            let mut cascade = Cascade::new(b, &modulus[point..], point);
            strips(0..shared).for_each(|strip| scan.strip(b, strip, &modulus[..point], Some(&mut cascade)));
            cascade.finish(b, &mut scan.pile);
        }
        strips(shared..count).for_each(|strip| scan.strip(b, strip, &modulus, None));
        b.comment("Add the high half of the product.");
        (count..).zip(high).for_each(|(place, &word)| scan.pile.add(b, place, word));
        let words = scan.pile.finish(b, count..count + scan.added.quotient_words(b, product).max(high.len()));
        scan.added.quotient(b, &words, (product.value.clone(), product.range.clone()))
    }
}

impl Scan<'_> {
    /// Clears the words at `places`. `cascade` has the part of p above `modulus`.
    fn strip(&mut self, b: &mut Builder, places: Range<usize>, modulus: &[Value], mut cascade: Option<&mut Cascade>) {
        b.comment(format!(
            "Reduction: add the multiples of p that clear words {} to {}.",
            places.start,
            places.end - 1
        ));
        let (Reduction { prime, factor, .. }, mut multiples) = (self.reduction, Vec::new());
        // Each multiple waits for the products that fall within the strip.
        for place in places.clone() {
            let low = self.pile.take(b, place);
            let m = times_word(b, low, factor);
            multiples.push(b.name(m, format!("m{place}")));
            self.added.note(b, m, prime);
            if !factor.is_one() {
                self.pile.add(b, place, low);
                self.pile.add_product(b, place, m, modulus[0]);
                let cleared = self.pile.take(b, place);
                b.hint(Hint::Divisible(cleared, b.word));
            }
            (place + 1..places.end)
                .zip(&modulus[1..])
                .for_each(|(above, &word)| self.pile.add_product(b, above, m, word));
            cascade.iter_mut().for_each(|cascade| cascade.row(b, &mut self.pile, m));
        }
        for (j, &word) in modulus.iter().enumerate().skip(1) {
            let beyond = places.clone().zip(&multiples).filter(|(place, _)| place + j >= places.end);
            beyond.for_each(|(place, &m)| self.pile.add_product(b, place + j, m, word));
        }
    }
}
