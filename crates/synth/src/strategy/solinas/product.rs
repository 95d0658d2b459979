//! The columns of a product, with those from 2^k up folded into the rest.

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Interval, pow2};
use num_bigint::BigInt;

use super::layout::Layout;
use crate::builder::Builder;
use crate::strategy::columns::{self, Factors, cross_product, diagonal, diagonal_sum, scaled_limb, wide_product};
use crate::strategy::limbs::pairwise;

/// A chain of carries wraps around, so the low limbs of the last result are ready last. From this many limbs on, a
/// column of a product starts with the top limb of x. With fewer, that can make GCC's code half as slow again.
const FEWEST_LIMBS_FROM_THE_TOP: usize = 4;

/// Whether each column of x·y is summed from the top limb of x down.
pub fn starts_from_the_top(x: &[Value], y: &[Value]) -> bool {
    x != y && x.len() >= FEWEST_LIMBS_FROM_THE_TOP
}

#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Schoolbook,
    Karatsuba,
    GrangerScott,
    Golden,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Operand,
    /// As `Operand`, with the columns of [`super::aligned`] wherever they fit.
    Aligned,
    Column,
    Split,
}

impl Product {
    pub fn suits(self, fold: Fold) -> bool {
        match self {
            Self::Schoolbook => true,
            Self::Karatsuba => matches!(fold, Fold::Column | Fold::Split),
            Self::GrangerScott => fold == Fold::Operand,
            Self::Golden => fold == Fold::Column,
        }
    }

    pub fn describe(self, squaring: bool) -> &'static str {
        match self {
            Self::Golden => "Golden-ratio Karatsuba, on the halves and their sum",
            _ if squaring => "Column by column, with each mixed product once",
            Self::Schoolbook => "Column by column",
            Self::Karatsuba => "Arbitrary-degree Karatsuba",
            Self::GrangerScott => "Granger and Scott's products of differences",
        }
    }

    fn refusal(self, layout: &Layout) -> Option<&'static str> {
        let count = layout.len();
        match self {
            Self::Schoolbook => None,
            Self::Golden if !layout.shape.is_golden() => Some("p is not 2^2m - 2^m - 1"),
            Self::Golden if !count.is_multiple_of(2) || 2 * layout.weights[count / 2] != layout.shape.bits => {
                Some("the limbs do not split at the middle of p")
            }
            Self::Golden => None,
            _ if !layout.is_uniform() => Some("it needs a uniform radix"),
            _ if count < 3 => Some("it saves nothing below three limbs"),
            _ => None,
        }
    }
}

impl Fold {
    pub fn describe(self, layout: &Layout) -> String {
        let way = match self {
            Self::Operand | Self::Aligned => "terms past the top are folded by scaling a limb beforehand",
            Self::Column => "each column past the top is summed and then folded",
            Self::Split => "columns past the top are split into limbs and then folded",
        };
        let (bits, excess) = (layout.shape.bits, &layout.shape.excess);
        let excess = if excess.bits() <= 32 { excess.to_string() } else { format!("2^{bits} - p") };
        format!("Since 2^{bits} = {excess} (mod p), {way}.")
    }
}

pub struct Columns<'a> {
    layout: &'a Layout,
    pairs: &'a [(&'a [Value], &'a [Value])],
    product: Product,
    fold: Fold,
    /// How many columns the product has.
    count: usize,
    /// The columns past the top that are made so far, as they are folded.
    high: Vec<Option<Value>>,
    /// What the last split column passes up.
    carry: Value,
}

impl<'a> Columns<'a> {
    pub fn new(
        b: &mut Builder,
        layout: &'a Layout,
        pairs: &'a [(&'a [Value], &'a [Value])],
        product: Product,
        fold: Fold,
    ) -> Self {
        let count = pairs.iter().map(|(x, y)| x.len() + y.len() - 1).max().unwrap_or(0);
        let count = count + usize::from(fold == Fold::Split && count > layout.len());
        let scattered = layout.landings[..count].iter().any(|landings| landings.len() > 1);
        let refusal =
            product.refusal(layout).or((fold == Fold::Operand && scattered).then_some("c spans several limbs"));
        let product = refusal.map_or(product, |reason| {
            b.refuse(reason);
            Product::Schoolbook
        });
        Self { layout, pairs, product, fold, count, high: vec![None; count], carry: b.word(0) }
    }

    /// The columns that land on limb `i`, each with its factor.
    fn sources(&self, i: usize) -> Vec<(usize, &'a BigInt)> {
        let columns = self.layout.landings[..self.count].iter().enumerate();
        let landings = columns.flat_map(|(column, landings)| landings.iter().map(move |landing| (column, landing)));
        landings.filter(|(_, (limb, _))| *limb == i).map(|(column, (_, factor))| (column, factor)).collect()
    }

    /// The schoolbook terms of x·y that land on limb `i`.
    fn landed_terms(&self, b: &mut Builder, x: &[Value], y: &[Value], i: usize) -> Vec<(BigInt, Factors)> {
        let mut landed = Vec::new();
        for (column, factor) in self.sources(i) {
            landed.extend(
                columns::terms(b, x, y, &self.layout.weights, column).into_iter().map(|term| (factor.clone(), term)),
            );
        }
        landed
    }

    /// All that lands on limb `i`.
    pub fn folded(&mut self, b: &mut Builder, i: usize) -> Value {
        if b.is_refused() {
            return b.word(0);
        }
        let parts: Vec<Value> = if self.fold == Fold::Operand || self.product == Product::Golden {
            self.pairs.iter().map(|&(x, y)| self.merged(b, x, y, i)).collect()
        } else {
            let sources = self.sources(i);
            let part = |(column, factor)| {
                let value = if column < self.layout.len() { self.plain(b, column) } else { self.high(b, column) };
                b.scaled(value, factor)
            };
            sources.into_iter().map(part).collect()
        };
        let sum = b.total(parts);
        b.name(sum, format!("col{i}"))
    }

    fn plain(&self, b: &mut Builder, column: usize) -> Value {
        columns::column(b, self.pairs, &self.layout.weights, column, self.product == Product::Karatsuba)
    }

    /// A column past the top: as it is, or as a limb if columns are split.
    fn high(&mut self, b: &mut Builder, column: usize) -> Value {
        if let Some(value) = self.high[column] {
            return value;
        }
        let splitting = self.fold == Fold::Split;
        if splitting && column > self.layout.len() {
            self.high(b, column - 1);
        }
        let mut value = self.plain(b, column);
        b.name(value, format!("col{column}"));
        if splitting {
            value = self.split(b, value, column);
        }
        *self.high[column].insert(value)
    }

    /// A carry that fits a word joins the next limb, and not the next column, so that the columns stay independent.
    fn split(&mut self, b: &mut Builder, whole: Value, column: usize) -> Value {
        let width = self.layout.weights[column + 1] - self.layout.weights[column];
        let (carry, zero) = (self.carry, b.word(0));
        let joins_limb = column + 1 == self.count || b.fits_word(&(b.range(carry) + &Interval::new(0, pow2(width))));
        let (early, late) = if joins_limb { (zero, carry) } else { (carry, zero) };
        let whole = b.plus(whole, early);
        let low;
        (low, self.carry) = b.split(whole, width);
        let limb = b.plus(low, late);
        b.name(limb, format!("high{column}"))
    }

    /// What x·y gives limb `i`, by a method that folds as it multiplies.
    fn merged(&self, b: &mut Builder, x: &[Value], y: &[Value], i: usize) -> Value {
        let landed = self.landed_terms(b, x, y, i);
        let value = match self.product {
            Product::Golden => self.golden(b, x, y, i),
            Product::GrangerScott if x != y => self.granger_scott(b, x, y, i),
            _ => {
                let mut terms: Vec<Factors> =
                    landed.iter().map(|(factor, (x, y))| (*x, scaled_limb(b, *y, factor))).collect();
                if starts_from_the_top(x, y) {
                    terms.reverse();
                }
                return columns::schoolbook(b, &terms);
            }
        };
        columns::restate(b, value, &landed);
        value
    }

    /// Each diagonal product counts once in every column: as it is up to its own, and folded after that.
    fn granger_scott(&self, b: &mut Builder, x: &[Value], y: &[Value], column: usize) -> Value {
        let (count, wide) = (x.len(), 2 * b.word);
        let factor = &self.layout.landings[count][0].1;
        let (all, scale) = (diagonal_sum(b, x, y, 0..count, "diag"), b.constant(factor.clone(), wide));
        let mut value = b.mul(all, scale);
        for i in 0..=column {
            let surplus = if *factor == 2.into() {
                diagonal(b, x, y, i, "diag")
            } else {
                let scaled = scaled_limb(b, y[i], &(factor - 1));
                wide_product(b, x[i], scaled)
            };
            value = b.sub(value, surplus);
            b.name(value, format!("base{i}"));
        }
        for (i, j) in (0..count).map(|i| (i, (column + count - i) % count)).filter(|(i, j)| i < j) {
            let [yi, yj] = [y[i], y[j]].map(|limb| if i + j < count { limb } else { scaled_limb(b, limb, factor) });
            let cross = cross_product(b, (x[i], x[j]), (yi, yj));
            value = b.add(value, cross);
        }
        value
    }

    /// With φ² = φ + 1, (a + bφ)(c + dφ) = (ac + bd) + ((a + b)(c + d) − ac)·φ.
    fn golden(&self, b: &mut Builder, x: &[Value], y: &[Value], column: usize) -> Value {
        let half = x.len() / 2;
        let [x_sum, y_sum] = [x, y].map(|limbs| {
            let sums = pairwise(b, &limbs[..half], &limbs[half..], Builder::plus);
            sums.iter().zip(limbs).map(|(&sum, &limb)| b.name_after(sum, limb, "_both")).collect::<Vec<_>>()
        });
        let (low, high, both) =
            (("lows", &x[..half], &y[..half]), ("highs", &x[half..], &y[half..]), ("sums", &x_sum[..], &y_sum[..]));
        let parts = match column.checked_sub(half) {
            None => [(low, column), (high, column), (both, column + half), (low, column + half)],
            Some(below) => [(high, column), (both, below), (both, column), (low, below)],
        };
        let [first, second, third, subtracted] = parts.map(|((stem, x, y), place)| {
            let terms = columns::terms(b, x, y, &self.layout.weights, place);
            let sum = columns::schoolbook(b, &terms);
            b.name(sum, format!("{stem}{place}"));
            b.fit(sum, 2 * b.word)
        });
        let sum = b.add(first, second);
        let sum = b.add(sum, third);
        b.sub(sum, subtracted)
    }
}
