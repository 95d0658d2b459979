//! What each name of the API promises, as a short program on residues.

use limbsmith_ir::{Encoding, Function, Interval, Mode, Param, Type, pow2};
use num_bigint::BigInt;

use super::cases::Question;
use super::memory::{self, Cell};
use super::residue::{Residue, Unknown};
use super::size::{PASSES, Size};
use super::{Recurrence, Run};
use crate::PRIMALITY;

/// What a parameter is.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Element,
    /// An element of Fp2.
    Pair,
    /// As many bytes as an element takes.
    Bytes,
    /// Bytes, of which the next parameter is the count.
    Slice,
    Count,
    /// Any `uint32_t`, or as the result 0 or 1.
    Flag,
}

/// The kinds of the outputs and of the inputs, for each name that has a goal.
pub fn signature(name: &str, is_exported: bool) -> Option<(&'static [Kind], &'static [Kind])> {
    use Kind::{Bytes, Count, Element, Flag, Pair, Slice};
    Some(match name {
        // These are free for the user's formulas wherever the API needs no such power.
        "legendre" | "sqrt_power" | "fe2_sqrt_power" if !is_exported => (&[Element], &[Element]),
        // Only modarith's interface has these.
        "progenitor" if !is_exported => (&[Element], &[Element]),
        "is_one" if !is_exported => (&[Flag], &[Element]),
        "import_be" if !is_exported => (&[Flag, Element], &[Bytes]),
        "inv" => (&[Element], &[Element]),
        "zero" | "one" => (&[Element], &[]),
        "from_bytes" | "from_bytes_be" => (&[Flag, Element], &[Bytes]),
        "from_bytes_reduce" | "from_bytes_reduce_be" => (&[Element], &[Slice, Count]),
        "to_bytes_be" => (&[Bytes], &[Element]),
        "is_zero" | "is_odd" | "is_square" => (&[Flag], &[Element]),
        "eq" => (&[Flag], &[Element, Element]),
        "sqr_n" => (&[Element], &[Element, Count]),
        "pow" => (&[Element], &[Element, Slice, Count]),
        "sqrt" => (&[Flag, Element], &[Element]),
        "fe2_add" | "fe2_sub" | "fe2_mul" => (&[Pair], &[Pair, Pair]),
        "fe2_neg" | "fe2_conj" | "fe2_sqr" | "fe2_inv" => (&[Pair], &[Pair]),
        "fe2_is_zero" | "fe2_is_square" => (&[Flag], &[Pair]),
        "fe2_eq" => (&[Flag], &[Pair, Pair]),
        "fe2_select" => (&[Pair], &[Pair, Pair, Flag]),
        "fe2_cswap" => (&[Pair, Pair], &[Pair, Pair, Flag]),
        _ => return None,
    })
}

/// The kind of each parameter, if they are those that `name` promises.
pub fn kinds(name: &str, function: &Function, element: &Encoding, byte_count: usize) -> Option<Vec<Kind>> {
    let (outputs, inputs) = signature(name, function.exported)?;
    let is_element = |ty: &Type| matches!(ty, Type::Number(own) if own == element);
    let kind = |(place, param): (usize, &Param)| match &param.ty {
        ty if is_element(ty) => Some(Kind::Element),
        Type::Record(pair) => {
            let halves = pair.fields.iter().filter(|(_, ty)| is_element(ty)).map(|(name, _)| name);
            (pair.fields.len() == 2 && halves.eq(["c0", "c1"])).then_some(Kind::Pair)
        }
        Type::Number(bytes) if *bytes == Encoding::any_bytes(byte_count) => Some(Kind::Bytes),
        Type::Number(word) if *word == if param.mode == Mode::In { Encoding::any_u32() } else { Encoding::flag() } => {
            Some(Kind::Flag)
        }
        Type::Slice(item, count) if item.scalar() == Some(&Encoding::scalar(8, Interval::unsigned(8))) => {
            (function.params.get(place + 1)?.name == *count).then_some(Kind::Slice)
        }
        Type::Size => Some(Kind::Count),
        _ => None,
    };
    let kinds: Vec<Kind> = function.params.iter().enumerate().map(kind).collect::<Option<_>>()?;
    let those = |mode: fn(Mode) -> bool| {
        kinds.iter().zip(&function.params).filter(move |(_, param)| mode(param.mode)).map(|(kind, _)| kind)
    };
    (those(Mode::is_written).eq(outputs) && those(Mode::is_read).eq(inputs)).then_some(kinds)
}

/// The inputs of a run.
#[derive(Default)]
pub struct Inputs {
    /// Each element, each half of an element of Fp2, and the number given as bytes, in order.
    pub numbers: Vec<Residue>,
    pub flag: bool,
}

fn flag(holds: bool) -> Cell {
    Cell::Word(holds.into(), 32)
}

impl Run<'_, '_> {
    /// Sets the length n = block·q + t, and the recurrence of q steps whose last term is the result.
    pub(super) fn recur(&mut self, name: &str, inputs: &Inputs) -> Option<()> {
        // Horner's rule holds for blocks of any length. This is the one that a routine can divide by.
        let block: usize = if name.starts_with("from_bytes") { 1 << self.field.own.byte_count().ilog2() } else { 1 };
        let (ring, a) = (self.ring, inputs.numbers.first().cloned());
        let top = self.cases.choose(Question::Remainder, block);
        let length = Size::of(top)?.plus(block as i64, PASSES);
        self.length = length;
        self.recurrence = Some(match name {
            "sqr_n" => Recurrence { first: a?, next: Box::new(|run, r, _| run.ring.product(r, r)) },
            // Horner's rule on the bytes of the exponent.
            "pow" => Recurrence {
                first: ring.constant(1),
                next: Box::new(move |run, r, left| {
                    let byte = run.concrete(Cell::Byte(left))?.0;
                    run.ring.product(&run.ring.power(r, &256.into())?, &run.ring.power(a.as_ref()?, &byte.into())?)
                }),
            },
            // Horner's rule on blocks. The top one has t bytes.
            _ => {
                let is_big_endian = name.ends_with("_be");
                let window = move |left: Size, len: usize| {
                    let significance = |place| Size::default().plus(block as i64, left).offset(place as i64);
                    let index = |place| match is_big_endian {
                        true => length.plus(-1, significance(place)).offset(-1),
                        false => significance(place),
                    };
                    memory::residue_of_bytes(&(0..len).map(|place| Cell::Byte(index(place))).collect::<Vec<_>>())
                };
                let weight = ring.constant(pow2(8 * block as u32));
                Recurrence {
                    first: window(PASSES, top)?,
                    next: Box::new(move |run, r, left| {
                        Some(run.ring.sum(&run.ring.product(r, &weight)?, 1, &window(left, block)?))
                    }),
                }
            }
        });
        Some(())
    }

    /// Whether `outputs` are what `name` promises.
    pub(super) fn meets(&mut self, name: &str, inputs: &Inputs, outputs: &[Cell]) -> Option<bool> {
        let (ring, p, zero) = (self.ring, self.ring.0, Residue::default());
        let elements = |residues: &[&Residue]| residues.iter().map(|&it| Cell::Element(it.clone())).collect::<Vec<_>>();
        let checked = |holds, r: &Residue| vec![flag(holds), Cell::Element(if holds { r } else { &zero }.clone())];
        let wanted = match (name, &inputs.numbers[..]) {
            ("zero", []) => elements(&[&zero]),
            ("one", []) => elements(&[&ring.constant(1)]),
            ("from_bytes" | "from_bytes_be", [number]) => checked(self.cases.holds(Question::IsBelowP), number),
            ("to_bytes_be", [a]) => {
                let little: Vec<Cell> = outputs.iter().rev().cloned().collect();
                return memory::integer(&little).map(|number| number.is_canonical && number.residue == *a);
            }
            ("from_bytes_reduce" | "from_bytes_reduce_be" | "sqr_n" | "pow", _) => elements(&[&Unknown::Last.into()]),
            ("is_zero", [a]) => vec![flag(self.is_zero(a.clone()))],
            ("is_one", [a]) => vec![flag(self.are_equal(a, &ring.constant(1)))],
            ("import_be", [number]) => vec![flag(self.cases.holds(Question::IsBelowP)), Cell::Element(number.clone())],
            ("is_odd", [a]) => vec![flag(self.cases.holds(Question::IsOdd(a.clone())))],
            ("eq", [a, b]) => vec![flag(self.are_equal(a, b))],
            ("is_square", [a]) => vec![self.is_square(a)?],
            ("inv", [a]) => elements(&[&self.inverse(a)?]),
            ("legendre", [a]) => elements(&[&ring.power(a, &(p >> 1))?]),
            ("fe2_sqrt_power", [a]) => elements(&[&ring.power(a, &(p >> 2))?]),
            ("progenitor", [a]) => elements(&[&ring.power(a, &(p >> ((p - 1u8).trailing_zeros()? + 1)))?]),
            ("sqrt_power", [a]) => elements(&[&ring.power(a, &root_exponent(p)?)?]),
            ("sqrt", [a]) => {
                let root = self.root_if_any(a)?;
                let even = if self.cases.holds(Question::IsOdd(root.clone())) { ring.negative(&root) } else { root };
                checked(self.are_equal(&ring.product(&even, &even)?, a), &even)
            }
            ("fe2_add", [a0, a1, b0, b1]) => elements(&[&ring.sum(a0, 1, b0), &ring.sum(a1, 1, b1)]),
            ("fe2_sub", [a0, a1, b0, b1]) => elements(&[&ring.sum(a0, -1, b0), &ring.sum(a1, -1, b1)]),
            ("fe2_neg", [a0, a1]) => elements(&[&ring.negative(a0), &ring.negative(a1)]),
            ("fe2_conj", [a0, a1]) => elements(&[a0, &ring.negative(a1)]),
            ("fe2_mul", [a0, a1, b0, b1]) => self.times([a0, a1], [b0, b1])?.map(Cell::Element).into(),
            ("fe2_sqr", [a0, a1]) => self.times([a0, a1], [a0, a1])?.map(Cell::Element).into(),
            // The conjugate over the norm. And a is a square just if its norm is one in Fp.
            ("fe2_inv" | "fe2_is_square", [a0, a1]) => {
                let conjugate = [a0, &ring.negative(a1)];
                let [norm, _] = self.times([a0, a1], conjugate)?;
                if name == "fe2_is_square" {
                    return Some(outputs == [self.is_square(&norm)?]);
                }
                let inverse = self.inverse(&norm)?;
                self.times(conjugate, [&inverse, &zero])?.map(Cell::Element).into()
            }
            ("fe2_is_zero", [a0, a1]) => vec![flag(self.is_zero(a0.clone()) && self.is_zero(a1.clone()))],
            ("fe2_eq", [a0, a1, b0, b1]) => vec![flag(self.are_equal(a0, b0) && self.are_equal(a1, b1))],
            ("fe2_select", [a0, a1, b0, b1]) => elements(&if inputs.flag { [b0, b1] } else { [a0, a1] }),
            ("fe2_cswap", [a0, a1, b0, b1]) => elements(&if inputs.flag { [b0, b1, a0, a1] } else { [a0, a1, b0, b1] }),
            _ => return None,
        };
        Some(outputs == wanted)
    }

    fn are_equal(&mut self, a: &Residue, b: &Residue) -> bool {
        self.is_zero(self.ring.sum(a, -1, b))
    }

    /// The product in Fp2.
    fn times(&self, [a0, a1]: [&Residue; 2], [b0, b1]: [&Residue; 2]) -> Option<[Residue; 2]> {
        let ring = self.ring;
        let real = ring.sum(&ring.product(a0, b0)?, self.field.nonresidue()?, &ring.product(a1, b1)?);
        Some([real, ring.sum(&ring.product(a0, b1)?, 1, &ring.product(a1, b0)?)])
    }

    /// Fermat: a^(p − 2) is 1/a, or 0.
    fn inverse(&mut self, a: &Residue) -> Option<Residue> {
        self.assumptions.insert(PRIMALITY.into());
        self.ring.power(a, &(self.ring.0 - 2))
    }

    /// Euler: a^((p − 1)/2) is −1 just if a is no square.
    pub(super) fn is_square(&mut self, a: &Residue) -> Option<Cell> {
        self.assumptions.insert(PRIMALITY.into());
        let symbol = self.ring.power(a, &(self.ring.0 >> 1))?;
        Some(flag(!self.is_zero(self.ring.sum(&symbol, 1, &self.ring.constant(1)))))
    }

    /// A root of a, if it has one. For p ≡ 3 mod 4 that is a^((p + 1)/4). For p ≡ 5 mod 8 it is ab(2ab² − 1), where
    /// b = (2a)^((p − 5)/8) (Atkin).
    fn root_if_any(&mut self, a: &Residue) -> Option<Residue> {
        self.assumptions.insert(PRIMALITY.into());
        let (ring, exponent) = (self.ring, root_exponent(self.ring.0)?);
        if ring.0.bit(1) {
            return ring.power(a, &exponent);
        }
        let b = ring.0.bit(2).then(|| ring.power(&ring.sum(a, 1, a), &exponent))??;
        let ab = ring.product(a, &b)?;
        ring.product(&ab, &ring.sum(&ring.constant(-1), 2, &ring.product(&ab, &b)?))
    }
}

/// With p − 1 = 2^s·q for an odd q: (q + 1)/2 if s is 1, else (q − 1)/2.
fn root_exponent(prime: &BigInt) -> Option<BigInt> {
    let twos = (prime - 1u8).trailing_zeros()?;
    Some((prime >> (twos + 1)) + u8::from(twos == 1))
}
