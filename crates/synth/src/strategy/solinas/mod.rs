//! Limbs with spare bits for p = 2^k − c: whatever reaches weight 2^k comes back down multiplied by c.
//!
//! A limb may pass its width by an eighth, so that a chain can stop one step after it wraps around.

mod aligned;
mod carry;
mod layout;
mod product;

use std::sync::Arc;

use limbsmith_ir::kernel::Value;
use limbsmith_ir::{Encoding, Interval, pow2};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

use self::aligned::Aligned;
use self::carry::Chain;
use self::layout::Layout;
use self::product::{Columns, Fold, Product};
use super::straight::{Arithmetic, Multiple, linear_kernels};
use super::{Design, Plan, limbs, limit_limbs};
use crate::builder::{Builder, Number, digits};
use crate::{Request, Shape};

const USUAL_MAX_LIMBS: usize = 32;
/// With the quickest chain, a shorter square is bound by its latency, which aligning lengthens by a quarter.
const FEWEST_LIMBS_IN_ALIGNED_SQUARE: usize = 4;

#[derive(Clone)]
struct Solinas {
    layout: Arc<Layout>,
    product: Product,
    fold: Fold,
    chain: Chain,
}

const PRODUCTS: [(&str, Product); 4] = [
    ("schoolbook", Product::Schoolbook),
    ("karatsuba", Product::Karatsuba),
    ("granger-scott", Product::GrangerScott),
    ("golden", Product::Golden),
];
const FOLDS: [(&str, Fold); 4] =
    [("operand", Fold::Operand), ("column", Fold::Column), ("split", Fold::Split), ("aligned", Fold::Aligned)];
const CHAINS: [(&str, Chain); 4] = [
    ("sequential", Chain::Sequential),
    ("interleaved", Chain::Interleaved),
    ("type-a", Chain::TypeA),
    ("type-b", Chain::TypeB),
];

/// Every combination of methods on `layout`, if anything works there.
fn plans_on(layout: Layout, request: &Request) -> Result<Vec<Plan>, String> {
    let plain =
        Solinas { layout: Arc::new(layout), product: Product::Schoolbook, fold: Fold::Split, chain: Chain::Sequential };
    linear_kernels(&plain, request.prime.bits())?;
    let mul = |fold| Solinas { fold, ..plain.clone() }.mul();
    mul(Fold::Operand).or_else(|_| mul(Fold::Column)).or_else(|_| mul(Fold::Split))?;
    let limbs: Vec<Interval> = plain.layout.element.limbs.iter().map(|limb| limb.bounds.clone()).collect();
    let aligns =
        request.capabilities.word == 64 && limbs.len() > 1 && Aligned::new(&plain.layout, [&limbs; 2], false).is_some();
    let folds = FOLDS.into_iter().filter(|(_, fold)| aligns || *fold != Fold::Aligned);
    let mut plans = Vec::new();
    for (product_name, product) in PRODUCTS {
        for (reduction, fold) in folds.clone().filter(|(_, fold)| product.suits(*fold)) {
            for (carry, chain) in CHAINS.into_iter().filter(|(_, chain)| chain.suits(plain.layout.len())) {
                let design = Arc::new(Solinas { product, fold, chain, ..plain.clone() });
                plans.push(Plan { radix: plain.layout.radix, product: product_name, reduction, carry, design });
            }
        }
    }
    Ok(plans)
}

/// The least count of limbs that works, and the next, whose narrower limbs allow cheaper methods.
pub fn plans(request: &Request) -> Result<Vec<Plan>, String> {
    let (shape, word, pins) = (Shape::of(&request.prime), request.capabilities.word, &request.pins);
    if !shape.folds() {
        return Err(format!(
            "p is 2^{} - c only for a c of {} bits, too long to fold",
            shape.bits,
            shape.excess.bits()
        ));
    }
    let least = shape.bits.div_ceil(word - 1) as usize;
    limit_limbs(request, least, USUAL_MAX_LIMBS)?;
    let (mut plans, mut counts, mut reason) = (Vec::new(), 0, "no limbs or radix like the pinned ones fit".to_string());
    let most = if pins.fix_layout() { shape.bits as usize / 2 } else { least + least / 2 + 1 };
    for count in (least..=most.max(least)).take_while(|&count| limit_limbs(request, count, USUAL_MAX_LIMBS).is_ok()) {
        let before = plans.len();
        for layout in Layout::all(request, &shape, count) {
            match layout.and_then(|layout| plans_on(layout, request)) {
                Ok(found) => plans.extend(found),
                Err(why) => reason = why,
            }
        }
        counts += usize::from(plans.len() > before);
        // A second limb would double the memory, and the time of a sum, for no gain in a product.
        if counts == count.min(2) && !pins.fix_method() {
            break;
        }
    }
    if plans.is_empty() { Err(reason) } else { Ok(plans) }
}

impl Solinas {
    /// Carries limbs that are only a little too large.
    fn tidy(&self, b: &mut Builder, sums: Vec<Value>, stem: &str) -> Number {
        b.name_limbs(&sums, stem);
        b.comment("Carry every limb at once.");
        carry::carry(b, &self.layout, (Chain::TypeA, false), |_, i| sums[i])
    }

    /// The sum of `terms`, limb by limb, with a multiple of p that keeps each limb from being negative.
    fn raised(&self, b: &mut Builder, terms: &[Multiple]) -> Vec<Value> {
        let weights = self.layout.element.weights();
        let shortfall =
            |i: usize| -terms.iter().map(|(factor, x)| b.range(x.limbs[i]).scaled(factor).min).sum::<BigInt>();
        let least: Vec<BigInt> = (0..weights.len()).map(shortfall).collect();
        let value: BigInt = least.iter().zip(&weights).map(|(limb, weight)| limb << weight).sum();
        if !value.is_zero() {
            b.comment("A multiple of p is added, so that no limb goes negative.");
        }
        let rest = digits(&(-value).mod_floor(&self.layout.prime), &weights);
        let bias = least.into_iter().zip(rest).map(|(least, digit)| b.constant_exact(least + digit)).collect();
        limbs::combined(b, bias, terms)
    }

    /// `words` cut at the layout's weights.
    fn cut(&self, b: &mut Builder, words: &Number) -> Vec<Value> {
        let count = self.layout.weights.partition_point(|&weight| pow2(weight) <= words.range.max);
        let limbs = b.repack(words, &self.layout.weights[..count], b.word).limbs;
        b.name_limbs(&limbs, "limb");
        limbs
    }

    /// The aligned columns of x·y, if its limbs have room for them and they gain.
    fn align(&self, b: &Builder, x: &[Value], y: &[Value], chain: Chain) -> Option<Aligned> {
        if x == y && chain == Chain::TypeB && x.len() < FEWEST_LIMBS_IN_ALIGNED_SQUARE {
            return None;
        }
        let bounds = [x, y].map(|limbs| limbs.iter().map(|&limb| b.range(limb).clone()).collect::<Vec<_>>());
        Aligned::new(&self.layout, [&bounds[0], &bounds[1]], x == y)
    }

    fn reduce(
        &self,
        b: &mut Builder,
        pairs: &[(&[Value], &[Value])],
        product: Product,
        fold: Fold,
        chain: Chain,
    ) -> Number {
        if let (Fold::Aligned, &[(x, y)]) = (fold, pairs)
            && let Some(aligned) = self.align(b, x, y, chain)
        {
            b.comment("The operands are scaled, so that the high word of each column is its carry.");
            return carry::carry(b, &self.layout, (chain, true), |b, i| aligned.column(b, [x, y], i));
        }
        let fold = if fold == Fold::Aligned { Fold::Operand } else { fold };
        let mut columns = Columns::new(b, &self.layout, pairs, product, fold);
        carry::carry(b, &self.layout, (chain, false), |b, i| columns.folded(b, i))
    }
}

impl Arithmetic for Solinas {
    fn element(&self) -> &Encoding {
        &self.layout.element
    }

    fn describe(&self, squaring: bool) -> String {
        format!("{}. {}", self.product.describe(squaring), self.fold.describe(&self.layout))
    }

    fn dot(&self, b: &mut Builder, pairs: &[(&Number, &Number)]) -> Number {
        let pairs: Vec<_> = pairs.iter().map(|(x, y)| (&x.limbs[..], &y.limbs[..])).collect();
        self.reduce(b, &pairs, self.product, self.fold, self.chain)
    }

    fn add(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        let sums = limbs::pairwise(b, &x.limbs, &y.limbs, Builder::plus);
        self.tidy(b, sums, "sum")
    }

    fn sub(&self, b: &mut Builder, x: &Number, y: &Number) -> Number {
        let differences = self.raised(b, &[(1.into(), x), ((-1).into(), y)]);
        self.tidy(b, differences, "diff")
    }

    fn combine(&self, b: &mut Builder, terms: &[Multiple], reduce: bool) -> Option<Number> {
        let sums = self.raised(b, terms);
        Some(if reduce { self.tidy(b, sums, "sum") } else { b.number(sums, &self.layout.weights) })
    }

    fn half(&self, b: &mut Builder, x: &Number, odd: Value) -> Number {
        let sums = limbs::halved(b, x, odd, &self.layout.prime);
        self.tidy(b, sums, "half")
    }

    fn absorb(&self, b: &mut Builder, words: &Number) -> Number {
        let (limbs, one) = (self.cut(b, words), b.word(1));
        self.reduce(b, &[(&limbs, &[one])], Product::Schoolbook, Fold::Column, Chain::Sequential)
    }

    fn scale(&self, b: &mut Builder, x: &Number, words: &Number) -> Number {
        let factor = if words.limbs.len() == 1 { words.limbs.clone() } else { self.cut(b, words) };
        self.reduce(b, &[(&x.limbs, &factor)], Product::Schoolbook, Fold::Split, Chain::TypeA)
    }

    fn freeze(&self, b: &mut Builder, x: &Number) -> Number {
        limbs::reduce_once(b, x, &self.layout.prime)
    }
}
