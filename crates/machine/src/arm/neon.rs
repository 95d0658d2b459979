//! NEON instructions, and the gathering of their operands from wherever their halves are.

use std::collections::HashMap;

use limbsmith_ir::Arm;

use super::code::{Class, Code, Node, Origin, read, update, write};
use super::instruction::Shape::{self, Bits, Halves, Lane, Narrow, Whole, Word, Words};
use super::instruction::{Operand, Unit};
use crate::schedule::graph::{Graph, Id};

/// An operation: its mnemonics on AArch64 and on ARMv7, its unit, and the shapes of its result and its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op([&'static str; 2], Unit, Shape, Shape);

pub const ADD_WORDS: Op = Op(["add", "vadd.i64"], Unit::Vector, Words, Words);
pub const ADD_HALVES: Op = Op(["add", "vadd.i32"], Unit::Vector, Halves, Halves);
pub const SUB_WORDS: Op = Op(["sub", "vsub.i64"], Unit::Vector, Words, Words);
pub const SUB_HALVES: Op = Op(["sub", "vsub.i32"], Unit::Vector, Halves, Halves);
pub const MULTIPLY: Op = Op(["umull", "vmull.u32"], Unit::VectorMultiply, Words, Narrow);
pub const MULTIPLY_ADD: Op = Op(["umlal", "vmlal.u32"], Unit::VectorMultiply, Words, Narrow);
pub const SHIFT_LEFT: Op = Op(["shl", "vshl.i64"], Unit::VectorShift, Words, Words);
pub const SHIFT_RIGHT: Op = Op(["ushr", "vshr.u64"], Unit::VectorShift, Words, Words);
pub const SHIFT_RIGHT_ADD: Op = Op(["usra", "vsra.u64"], Unit::VectorShift, Words, Words);
pub const SHIFT_RIGHT_SIGNED: Op = Op(["sshr", "vshr.s64"], Unit::VectorShift, Words, Words);
pub const AND: Op = Op(["and", "vand"], Unit::Vector, Bits, Bits);
pub const CHOOSE: Op = Op(["bsl", "vbsl"], Unit::Vector, Bits, Bits);
pub const MINIMUM: Op = Op(["umin", "vmin.u32"], Unit::Vector, Halves, Halves);
/// Only AArch64 has this.
pub const HIGHER: Op = Op(["cmhi", ""], Unit::Vector, Words, Words);
pub const COPY: Op = Op(["mov", "vmov"], Unit::Vector, Bits, Bits);
pub const LOW_HALVES: Op = Op(["xtn", "vmovn.i64"], Unit::Vector, Narrow, Words);
pub const HIGH_HALVES: Op = Op(["shrn", "vshrn.i64"], Unit::VectorShift, Narrow, Words);
/// The low half of each word of the first, and above it that of the second. Only AArch64 has this.
pub const JOIN_LOW_HALVES: Op = Op(["trn1", ""], Unit::Vector, Halves, Halves);
const MIDDLE: Op = Op(["ext", "vext.8"], Unit::Vector, Bits, Bits);

/// The shuffles of two vectors that only AArch64 has, each with the halves that it picks.
const WEAVES: [(&str, [u8; 4]); 5] = [
    ("trn1", [0, 4, 2, 6]),
    ("uzp1", [0, 2, 4, 6]),
    ("uzp2", [1, 3, 5, 7]),
    ("zip1", [0, 4, 1, 5]),
    ("zip2", [2, 6, 3, 7]),
];

/// Where 32 bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Constant(u32),
    /// A vector, and a place in it.
    Of(Id, u8),
    General(Id),
}

const NOUGHT: Half = Half::Constant(0);

pub fn halves_of(vector: Id) -> [Half; 4] {
    [0, 1, 2, 3].map(|lane| Half::Of(vector, lane))
}

pub struct Neon<'a> {
    pub code: &'a mut Code,
    known: HashMap<(Op, Option<Id>, Vec<Id>, u32), Id>,
    gathered: HashMap<Vec<Half>, Id>,
}

impl<'a> Neon<'a> {
    pub fn new(code: &'a mut Code) -> Self {
        Self { code, known: HashMap::new(), gathered: HashMap::new() }
    }

    fn is_64(&self) -> bool {
        self.code.arm == Arm::A64
    }

    /// `op`, which works into `old` if there is one. A `count` of 0 is none.
    pub fn apply(&mut self, op: Op, old: Option<Id>, sources: &[Id], count: u32) -> Id {
        *self.known.entry((op, old, sources.into(), count)).or_insert_with(|| {
            let Op(names, unit, shape, source_shape) = op;
            let new = self.code.fresh(if shape == Narrow { Class::Narrow } else { Class::Vector });
            let to = old.map_or(write(new, shape), |old| update(old, new, shape));
            let sources = sources.iter().map(|&id| read(id, source_shape));
            let operands =
                [to].into_iter().chain(sources).chain((count > 0).then_some(Operand::Immediate(count.into())));
            self.code.push(Node::new(
                names[usize::from(self.code.arm != Arm::A64)],
                unit,
                operands.collect::<Vec<_>>(),
            ));
            new
        })
    }

    pub fn constant(&mut self, halves: [u32; 4]) -> Id {
        self.code.leaf(Class::Vector, Origin::Halves(halves))
    }

    fn extract(&mut self, to: Id, vector: Id, lane: u8) {
        self.code.push(Node::new("vmov.32", Unit::FromVector, [write(to, Whole), read(vector, Lane(lane))]));
    }

    /// `half` in a general register of ARMv7.
    fn general(&mut self, half: Half) -> Id {
        match half {
            Half::Constant(word) => self.code.constant(word.into()),
            Half::General(id) => id,
            Half::Of(vector, lane) => {
                let to = self.code.fresh(Class::General);
                self.extract(to, vector, lane);
                to
            }
        }
    }

    fn remembered(&mut self, halves: &[Half], gather: impl FnOnce(&mut Self) -> Id) -> Id {
        let id = self.gathered.get(halves).copied().unwrap_or_else(|| gather(self));
        self.gathered.insert(halves.into(), id);
        id
    }

    /// Two factors for a product.
    pub fn narrow(&mut self, halves: [Half; 2]) -> Id {
        self.remembered(&halves, |neon| match halves {
            [Half::Constant(a), Half::Constant(b)] => neon.code.leaf(Class::Narrow, Origin::Halves([a, b, 0, 0])),
            [Half::Of(a, 0), Half::Of(b, 2)] if a == b => neon.apply(LOW_HALVES, None, &[a], 0),
            [Half::Of(a, 1), Half::Of(b, 3)] if a == b => neon.apply(HIGH_HALVES, None, &[a], 32),
            [a, b] if neon.is_64() => {
                let wide = neon.vector([a, NOUGHT, b, NOUGHT]);
                neon.apply(LOW_HALVES, None, &[wide], 0)
            }
            [a, b] => {
                let (to, sources) = (neon.code.fresh(Class::Narrow), if a == b { &halves[..1] } else { &halves[..] });
                let sources: Vec<_> = sources.iter().map(|&half| read(neon.general(half), Whole)).collect();
                let operands = [vec![write(to, Narrow)], sources].concat();
                neon.code.push(Node::new(if a == b { "vdup.32" } else { "vmov" }, Unit::ToVector, operands));
                to
            }
        })
    }

    /// A vector and a word of it that are these two halves, if one instruction or none gives it.
    fn word(&mut self, halves: [Half; 2], place: u8) -> Option<(Id, u8)> {
        Some(match halves {
            [Half::Constant(low), Half::Constant(high)] => (self.constant([low, high, low, high]), place),
            [Half::Of(a, low), Half::Of(b, high)] if a == b && low % 2 == 0 && high == low + 1 => (a, low / 2),
            [Half::Of(vector, lane), NOUGHT] if lane % 2 == 1 => {
                (self.apply(SHIFT_RIGHT, None, &[vector], 32), lane / 2)
            }
            [NOUGHT, Half::Of(vector, lane)] if lane % 2 == 0 => {
                (self.apply(SHIFT_LEFT, None, &[vector], 32), lane / 2)
            }
            [Half::Of(vector, lane), NOUGHT] => {
                let mask = self.constant([u32::MAX, 0, u32::MAX, 0]);
                (self.apply(AND, None, &[vector, mask], 0), lane / 2)
            }
            _ => return None,
        })
    }

    /// The high half of each word of `a` and of `b`, in turn.
    fn odd_halves(&mut self, a: Id, b: Id) -> Id {
        let [new, spare] = [(); 2].map(|()| self.code.fresh(Class::Vector));
        self.code.push(match self.is_64() {
            true => Node::new("trn2", Unit::Vector, [write(new, Halves), read(a, Halves), read(b, Halves)]),
            false => Node::new("vtrn.32", Unit::Vector, [update(a, spare, Halves), update(b, new, Halves)]),
        });
        new
    }

    /// One of [`WEAVES`], if it gives these halves.
    fn weave(&mut self, halves: [Half; 4]) -> Option<Id> {
        let [Half::Of(a, _), .., Half::Of(b, _)] = halves else { return None };
        let gives = |picks: &[u8; 4]| picks.map(|pick| Half::Of(if pick < 4 { a } else { b }, pick % 4)) == halves;
        let &(name, _) = WEAVES.iter().find(|(_, picks)| self.is_64() && gives(picks))?;
        Some(self.apply(Op([name, ""], Unit::Vector, Halves, Halves), None, &[a, b], 0))
    }

    /// `vector` with one part from `source`.
    fn insert(&mut self, vector: Id, part: Shape, source: Id, from: Shape) -> Id {
        let (mnemonic, unit) = match from {
            Whole => ("vmov.32", Unit::ToVector),
            _ => (if self.is_64() { "mov" } else { "vmov" }, Unit::Vector),
        };
        let new = self.code.fresh(Class::Vector);
        self.code.push(Node::new(mnemonic, unit, [update(vector, new, part), read(source, from)]));
        new
    }

    fn insert_half(&mut self, vector: Id, lane: u8, half: Half) -> Id {
        let (source, from) = match half {
            Half::Of(source, from) if self.is_64() => (source, Lane(from)),
            Half::Constant(word) if self.is_64() => (self.constant([word; 4]), Lane(0)),
            _ => (self.general(half), Whole),
        };
        self.insert(vector, Lane(lane), source, from)
    }

    /// The vector of these halves.
    pub fn vector(&mut self, halves: [Half; 4]) -> Id {
        use Half::{Constant, Of};
        if let Some(woven) = self.weave(halves) {
            return woven;
        }
        self.remembered(&halves, |neon| match halves {
            [Constant(a), Constant(b), Constant(c), Constant(d)] => neon.constant([a, b, c, d]),
            [Of(a, 1), Of(b, 1), Of(c, 3), Of(d, 3)] if (a, b) == (c, d) => neon.odd_halves(a, b),
            [a, b, c, d] => match [neon.word([a, b], 0), neon.word([c, d], 1)] {
                [Some((low, 0)), Some((high, 1))] if low == high => low,
                [Some((low, 1)), Some((high, place))] if place == 0 || c == NOUGHT && d == NOUGHT => {
                    neon.apply(MIDDLE, None, &[low, high], 8)
                }
                words => neon.by_parts(halves, words),
            },
        })
    }

    /// Starts from a vector that has something in its place already, and moves the rest in.
    fn by_parts(&mut self, halves: [Half; 4], words: [Option<(Id, u8)>; 2]) -> Id {
        let in_place = (0..2).find_map(|place| words[usize::from(place)].filter(|word| word.1 == place));
        let start = in_place.map_or_else(|| self.constant([0; 4]), |(vector, _)| vector);
        let mut vector = start;
        for (place, word) in (0..).zip(words) {
            match word {
                Some(word) if word == (start, place) => {}
                Some((source, from)) => vector = self.insert(vector, Word(place), source, Word(from)),
                None => {
                    for lane in [2 * place, 2 * place + 1] {
                        vector = self.insert_half(vector, lane, halves[usize::from(lane)]);
                    }
                }
            }
        }
        vector
    }

    /// The sum of two vectors whose words have only these low halves. `None` if both are zero.
    fn sum_of_halves(&mut self, a: [Half; 2], b: [Half; 2]) -> Option<Id> {
        let mut widen =
            |[low, high]: [Half; 2]| ([low, high] != [NOUGHT; 2]).then(|| self.vector([low, NOUGHT, high, NOUGHT]));
        match (widen(a), b) {
            (Some(a), [Half::Of(source, 1), Half::Of(same, 3)]) if source == same => {
                Some(self.apply(SHIFT_RIGHT_ADD, Some(a), &[source], 32))
            }
            (a, b) => match (a, widen(b)) {
                (Some(a), Some(b)) => Some(self.apply(ADD_WORDS, None, &[a, b], 0)),
                (a, b) => a.or(b),
            },
        }
    }
}

/// Gives the graph's lanes to NEON. Their results then come from it, and the scalar instructions for them are not read.
pub fn take_lanes(code: &mut Code, graph: &Graph, producers: &[Option<usize>]) {
    let (mut neon, mut places) = (Neon::new(code), HashMap::new());
    // What else each half of a result is known as: a result may be zero, or one of its own operands.
    let mut aliases: HashMap<Half, Half> = HashMap::new();
    for lanes in &graph.lanes {
        let half = |neon: &Neon, places: &HashMap<Id, Half>, id: Option<Id>| {
            let Some(id) = id else { return NOUGHT };
            let constant = neon.code.constant_of(id).map(|word| Half::Constant(word as u32));
            constant.or(places.get(&id).copied()).unwrap_or(Half::General(id))
        };
        let operands: Vec<Option<Id>> = lanes.iter().flat_map(|lane| [lane.factors, lane.addends]).flatten().collect();
        let results = [lanes[0].result, lanes[1].result].concat();
        let is_new = |id: &Id| producers[*id].is_some() && !operands.contains(&Some(*id)) && !places.contains_key(id);
        let news: Vec<Option<Id>> = results.iter().map(|id| id.filter(is_new)).collect();
        let Some(position) = news.iter().flatten().filter_map(|&id| producers[id]).min() else { continue };
        (neon.code.position, neon.code.phase) = (position, graph.nodes[position].phase);

        let [x, y] = [0, 1].map(|side| lanes.map(|lane| half(&neon, &places, lane.factors[side])));
        let [a, b] = [0, 1].map(|side| match lanes.map(|lane| half(&neon, &places, lane.addends[side])) {
            [Half::Of(vector, lane @ 0..2), other] if aliases.get(&Half::Of(vector, lane + 2)) == Some(&other) => {
                [Half::Of(vector, lane), Half::Of(vector, lane + 2)]
            }
            both => both,
        });
        let (factors, sum) = ([neon.narrow(x), neon.narrow(y)], neon.sum_of_halves(a, b));
        let vector = neon.apply(if sum.is_some() { MULTIPLY_ADD } else { MULTIPLY }, sum, &factors, 0);
        for (lane, (result, new)) in (0..).zip(results.into_iter().zip(news)) {
            match new {
                Some(id) => {
                    neon.extract(id, vector, lane);
                    places.insert(id, Half::Of(vector, lane));
                }
                None if result.is_some() => _ = aliases.insert(Half::Of(vector, lane), half(&neon, &places, result)),
                None => {}
            }
        }
    }
}
