//! Arithmetic on vectors of independent elements.

use limbsmith_ir::vector::{Op, Packing};
use limbsmith_ir::{Encoding, Interval, Limb, Storage, Type};
use num_bigint::BigInt;

use super::builder::{Builder, Form};
use super::row::Row;

/// An element in each lane, as the checker knows them.
#[derive(Clone)]
pub struct Element {
    pub rows: Vec<Row>,
    /// The number that each claimed lane is.
    pub numbers: Vec<usize>,
}

/// A field whose elements are rows. An operation gives `None` if its operands are too large for it.
pub trait Field {
    fn prime(&self) -> &BigInt;
    fn lanes(&self) -> usize;
    /// The width of a lane.
    fn bits(&self) -> u32;
    fn weights(&self) -> &[u32];
    fn montgomery_bits(&self) -> u32;
    /// The greatest value of each limb in a settled element.
    fn bounds(&self) -> &[u128];
    /// How it multiplies, for the reader.
    fn describe(&self) -> String;
    /// The same `value` in each lane. It is below p, and is not put in Montgomery form.
    fn constant(&self, b: &mut Builder, value: &BigInt) -> Vec<Row>;
    fn add(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>>;
    fn sub(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>>;
    /// A multiple, if that is cheaper than a product.
    fn scale(&self, b: &mut Builder, x: &[Row], factor: u32) -> Option<Vec<Row>>;
    /// A settled product. Two settled elements always have one.
    fn mul(&self, b: &mut Builder, x: &[Row], y: &[Row]) -> Option<Vec<Row>>;
    /// The same elements within [`Self::bounds`].
    fn settle(&self, b: &mut Builder, x: &[Row]) -> Option<Vec<Row>>;
}

impl dyn Field + '_ {
    /// The 32-bit halves of a vector.
    pub fn halves(&self) -> usize {
        self.lanes() * self.bits() as usize / 32
    }

    pub fn is_settled(&self, x: &[Row]) -> bool {
        x.iter().zip(self.bounds()).all(|(row, &bound)| row.max <= bound)
    }

    /// Of a lane whose limbs are words of `bits` bits, with these greatest values.
    pub fn encoding(&self, name: &str, bits: u32, maxima: impl IntoIterator<Item = u128>) -> Encoding {
        let limb = |(&weight, max)| Limb { weight, bounds: Interval::new(0, max) };
        let limbs = self.weights().iter().zip(maxima).map(limb).collect();
        Encoding::of_limbs(Storage::Struct(name.into()), bits, limbs, self.montgomery_bits())
    }

    /// A struct of settled elements, where limb i of the first lane is the word of `bits` bits at `offsets[i]`.
    pub fn form_with(&self, name: &str, bits: u32, offsets: Vec<usize>) -> Form {
        let per_row = 32 * self.halves() / bits as usize;
        let (lanes, stride) = (self.lanes(), per_row / self.lanes());
        let mut bounds =
            vec![Interval::unsigned(bits); offsets.iter().max().map_or(0, |last| last / per_row + 1) * per_row];
        for (offset, &max) in offsets.iter().zip(self.bounds()) {
            (0..lanes).for_each(|lane| bounds[offset + lane * stride] = Interval::new(0, max));
        }
        let words = bounds.into_iter().zip(0..).map(|(bounds, i)| Limb { weight: i * bits, bounds }).collect();
        let ty = Type::Number(Encoding::of_limbs(Storage::Struct(name.into()), bits, words, 0));
        let (weights, montgomery_bits) = (self.weights().to_vec(), self.montgomery_bits());
        Form { ty, packing: Some(Packing { lanes, offsets, stride, weights, montgomery_bits }) }
    }

    /// A struct of settled elements, with one limb to a row.
    pub fn form(&self, name: &str) -> Form {
        self.form_with(name, self.bits(), (0..self.weights().len()).map(|limb| limb * self.lanes()).collect())
    }

    /// The input `param`, which is of [`Self::form`].
    pub fn input(&self, b: &mut Builder, param: usize) -> Element {
        self.input_at(b, (param, 0))
    }

    /// One vector of elements of an input that may be an array of several.
    pub fn input_at(&self, b: &mut Builder, (param, vector): (usize, usize)) -> Element {
        let first = vector * self.bounds().len();
        let rows = (first..).zip(self.bounds()).map(|(row, &max)| Row::new(b.op(Op::Load(param, row)), max));
        let rows = rows.collect();
        Element {
            rows,
            numbers: b.lanes_of(param).into_iter().skip(vector * self.lanes()).take(self.lanes()).collect(),
        }
    }

    /// Claims that each lane of `rows` equals its entry of `nodes`, if it has one, and comes from some of `numbers`.
    pub fn claim<N: Into<Option<usize>>>(
        &self,
        b: &mut Builder,
        rows: Vec<Row>,
        nodes: impl IntoIterator<Item = N>,
        numbers: &[usize],
    ) -> Element {
        let encoding = self.encoding("", self.bits(), rows.iter().map(|row| row.max));
        let claim = |(lane, node): (usize, N)| {
            Some(b.claim(node.into()?, &encoding, rows.iter().map(|row| (row.value, lane)).collect(), numbers))
        };
        Element { numbers: nodes.into_iter().enumerate().filter_map(claim).collect(), rows }
    }
}
