//! Gives pairs of products of 64-bit words to NEON, which makes each from four products of halves.
//!
//! The steps are those that the kernel spells out. Their scalar instructions are then not read.

use std::collections::HashMap;

use crate::arm::code::{Class, Code, Node, Origin, read, update, write};
use crate::arm::instruction::Shape::{Lane, Narrow, Whole, Word, Words};
use crate::arm::instruction::{Operand, Unit, Use};
use crate::arm::neon::{AND, HIGH_HALVES, JOIN_LOW_HALVES, LOW_HALVES, Neon, SHIFT_RIGHT_ADD};
use crate::schedule::graph::{Graph, Id};

pub fn take_lanes(code: &mut Code, graph: &Graph, producers: &[Option<usize>]) {
    let mut pairs = Pairs { neon: Neon::new(code), vectors: HashMap::new(), places: HashMap::new() };
    for lanes in &graph.lanes {
        let [[Some(x0), Some(y0)], [Some(x1), Some(y1)]] = lanes.map(|lane| lane.factors) else { continue };
        let results = lanes.iter().flat_map(|lane| lane.result).flatten();
        let position = results.filter_map(|id| producers[id]).min();
        let is_unknown = |id: Id| pairs.neon.code.constant_of(id).is_none();
        let Some(position) = position.filter(|_| [x0, x1, y0, y1].into_iter().all(is_unknown) && x0 != x1) else {
            continue;
        };
        (pairs.neon.code.position, pairs.neon.code.phase) = (position, graph.nodes[position].phase);
        for (part, vector) in pairs.products([x0, x1], [y0, y1]).into_iter().enumerate() {
            for (word, to) in (0..).zip(lanes).filter_map(|(word, lane)| Some((word, lane.result[part]?))) {
                pairs.neon.code.push(Node::new("mov", Unit::FromVector, [write(to, Whole), read(vector, Word(word))]));
            }
        }
    }
}

struct Pairs<'a> {
    neon: Neon<'a>,
    vectors: HashMap<[Id; 2], Id>,
    /// A vector that has each word, and which of its words that is.
    places: HashMap<Id, (Id, u8)>,
}

impl Pairs<'_> {
    /// Where the word is, if one load brings it with its neighbour.
    fn loaded(&mut self, id: Id) -> Option<(Id, u8)> {
        let code = &mut *self.neon.code;
        let Origin::Input(param, offset) = code.values[id].1 else { return None };
        let start = Some(offset - offset % 16).filter(|start| start + 16 <= 8 * code.params[param].limbs.len())?;
        Some((code.leaf(Class::Vector, Origin::Input(param, start)), (offset % 16 / 8) as u8))
    }

    /// A vector with the word in both places.
    fn repeated(&mut self, id: Id) -> Id {
        let vector = self.neon.code.fresh(Class::Vector);
        self.neon.code.push(Node::new("dup", Unit::ToVector, [write(vector, Words), read(id, Whole)]));
        vector
    }

    fn place(&mut self, id: Id) -> (Id, u8) {
        let known = self.loaded(id).or(self.places.get(&id).copied());
        let place = known.unwrap_or_else(|| (self.repeated(id), 0));
        *self.places.entry(id).or_insert(place)
    }

    fn vector(&mut self, words @ [first, second]: [Id; 2]) -> Id {
        match (words.map(|id| self.loaded(id)), self.vectors.get(&words)) {
            ([Some((vector, 0)), Some((same, 1))], _) if vector == same => vector,
            (_, Some(&vector)) => vector,
            _ => {
                let (old, new) = (self.repeated(first), self.neon.code.fresh(Class::Vector));
                self.neon.code.push(Node::new("mov", Unit::ToVector, [update(old, new, Word(1)), read(second, Whole)]));
                self.places.extend([(first, (new, 0)), (second, (new, 1))]);
                *self.vectors.entry(words).or_insert(new)
            }
        }
    }

    /// The low halves of two words, and their high halves.
    fn halves(&mut self, words: [Id; 2]) -> [Operand<Use>; 2] {
        if words[0] == words[1] {
            let (vector, word) = self.place(words[0]);
            return [0, 1].map(|half| read(vector, Lane(2 * word + half)));
        }
        let vector = self.vector(words);
        [(LOW_HALVES, 0), (HIGH_HALVES, 32)]
            .map(|(op, count)| read(self.neon.apply(op, None, &[vector], count), Narrow))
    }

    /// Two products of halves, plus `addend` if there is one.
    fn multiply(&mut self, addend: Option<Id>, x: Operand<Use>, y: Operand<Use>) -> Id {
        let new = self.neon.code.fresh(Class::Vector);
        let (mnemonic, to) = addend.map_or(("umull", write(new, Words)), |old| ("umlal", update(old, new, Words)));
        self.neon.code.push(Node::new(mnemonic, Unit::VectorMultiply, [to, x, y]));
        new
    }

    /// The low words of the products of x and y, and their high words. The words of x differ.
    fn products(&mut self, x: [Id; 2], y: [Id; 2]) -> [Id; 2] {
        let [[x0, x1], [y0, y1]] = [x, y].map(|words| self.halves(words));
        let [lowest, left, highest] = [(x0, y0), (x1, y0), (x1, y1)].map(|(x, y)| self.multiply(None, x, y));
        let left = self.neon.apply(SHIFT_RIGHT_ADD, Some(left), &[lowest], 32);
        let mask = self.neon.constant([u32::MAX, 0, u32::MAX, 0]);
        let left_end = self.neon.apply(AND, None, &[left, mask], 0);
        let middle = self.multiply(Some(left_end), x0, y1);
        let high =
            [left, middle].into_iter().fold(highest, |sum, it| self.neon.apply(SHIFT_RIGHT_ADD, Some(sum), &[it], 32));
        [self.neon.apply(JOIN_LOW_HALVES, None, &[lowest, middle], 0), high]
    }
}
