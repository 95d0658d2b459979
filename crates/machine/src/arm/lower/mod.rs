//! Instruction selection for general registers: from the shared graph to ARM's instructions.
//!
//! Each node of the graph gets an instruction, which may also do the work of nodes before it. What is then no longer
//! read is dropped later.

mod pairs;
mod products;

use std::collections::HashMap;

use limbsmith_ir::Arm;

use super::code::{Class, Code, Node, Origin, read, update, write};
use super::instruction::Shape::Whole;
use super::instruction::{Operand, Unit, Use};
use super::{Core, immediate, neon};
use crate::schedule::graph::{self, Graph, Id, Kind, Shift, ZERO};

pub fn lower(graph: &Graph, arm: Arm, core: Core) -> Code {
    let word_bytes = arm.word() as usize / 8;
    let origin = |origin: &graph::Origin| match *origin {
        graph::Origin::Constant(word) => Origin::Constant(word),
        graph::Origin::Input { param, limb } => Origin::Input(param, limb * word_bytes),
        graph::Origin::Argument(param) => Origin::Argument(param),
        graph::Origin::Computed => Origin::Computed,
    };
    let mut code = Code::new(arm, graph.params.clone(), word_bytes, graph.values.iter().map(origin));
    (code.comments, code.returned) = (graph.comments.clone(), graph.returned);
    let (mut producers, mut readers) = (vec![None; graph.values.len()], vec![0; graph.values.len()]);
    for (index, node) in graph.nodes.iter().enumerate() {
        node.results().for_each(|id| producers[id] = Some(index));
        node.operands().for_each(|id| readers[id] += 1);
    }
    let mut lowering = Lowering { graph, core, code, producers, readers, masks: HashMap::new() };
    let mut nodes = graph.nodes.iter().enumerate().peekable();
    while let Some((index, node)) = nodes.next() {
        (lowering.code.position, lowering.code.phase) = (index, node.phase);
        let Kind::Store { param, limb } = node.kind else {
            lowering.node(node);
            continue;
        };
        let has_pairs = matches!(arm, Arm::A64 | Arm::M4) && limb < 60;
        let second = nodes.next_if(|(_, next)| has_pairs && next.kind == Kind::Store { param, limb: limb + 1 });
        let words = [node.a, second.and_then(|(_, next)| next.a)].into_iter().flatten();
        let items: Vec<_> = words.map(|id| lowering.code.general(id)).collect();
        let mnemonic = second.map_or("str", |_| if arm == Arm::A64 { "stp" } else { "strd" });
        lowering.code.store(mnemonic, &items, param, limb * word_bytes..(limb + items.len()) * word_bytes);
    }
    match arm {
        Arm::V7Neon => neon::take_lanes(&mut lowering.code, graph, &lowering.producers),
        Arm::A64 => pairs::take_lanes(&mut lowering.code, graph, &lowering.producers),
        Arm::V7 | Arm::M4 => {}
    }
    lowering.code
}

struct Lowering<'a> {
    graph: &'a Graph,
    core: Core,
    code: Code,
    /// The node behind each of the graph's values, and how often the value is read.
    producers: Vec<Option<usize>>,
    readers: Vec<u32>,
    /// The mask of each flag, or of each word that is 0 or 1.
    masks: HashMap<Id, Id>,
}

impl Lowering<'_> {
    fn is_64(&self) -> bool {
        self.code.arm == Arm::A64
    }

    fn producer(&self, id: Id, kind: Kind) -> Option<graph::Node> {
        Some(self.graph.nodes[(*self.producers.get(id)?)?]).filter(|node| node.kind == kind)
    }

    fn ones(&self) -> u64 {
        u64::MAX >> (64 - self.code.arm.word())
    }

    /// The word, the direction and the count, if `id` is a shift. A doubling is one too.
    fn shifted(&self, id: Id) -> Option<(Id, Shift, u32)> {
        let node = self.graph.nodes[(*self.producers.get(id)?)?];
        match node.kind {
            Kind::Shift(shift) => Some((node.a?, shift, self.code.constant_of(node.b?)? as u32)),
            Kind::Add if node.a == node.b && node.flag_in.or(node.flag_out).is_none() => {
                Some((node.a?, Shift::Left, 1))
            }
            _ => None,
        }
    }

    /// An instruction that gives `to`.
    fn emit(&mut self, mnemonic: &'static str, unit: Unit, to: Id, sources: &[Operand<Use>]) {
        self.code.push(Node::new(mnemonic, unit, [&[write(to, Whole)], sources].concat()));
    }

    fn node(&mut self, node: &graph::Node) {
        let (a, b) = (node.a.unwrap_or(ZERO), node.b.unwrap_or(ZERO));
        let (to, flag) = (node.result.unwrap_or(ZERO), node.flag_in.unwrap_or(ZERO));
        match node.kind {
            Kind::Add | Kind::Widen if self.accumulate(node) => {}
            Kind::Add | Kind::Sub => self.link(node),
            Kind::Mul => self.low_product(to, [a, b], None),
            Kind::MulWide | Kind::MulSigned => self.wide_product(node, [a, b]),
            Kind::Shift(shift) => {
                let count = Operand::Immediate(self.code.constant_of(b).unwrap_or(0));
                self.emit(["lsl", "lsr", "asr"][shift as usize], Unit::Plain, to, &[self.code.general(a), count]);
            }
            Kind::And => self.and(to, a, b),
            Kind::Or => self.or(to, a, b),
            Kind::Xor => self.xor(to, a, b),
            Kind::Widen => self.code.push(self.code.widening(flag, to)),
            Kind::Mask => self.spread(to, flag),
            Kind::Bit(place) => self.bit(node.flag_out.unwrap_or(ZERO), a, place),
            Kind::Select => self.select(to, flag, a, b),
            Kind::Copy => self.emit("mov", Unit::Plain, to, &[self.code.general(a)]),
            Kind::Store { .. } => {}
        }
    }

    /// `flag`, or a copy of it that is a borrow if it is not, or the reverse.
    fn flag_as(&mut self, flag: Id, is_borrow: bool) -> Id {
        if self.code.borrows.contains(&flag) == is_borrow {
            return flag;
        }
        let word = self.code.flag_words.get(&flag).copied().unwrap_or_else(|| {
            let word = self.code.fresh(Class::General);
            self.code.push(self.code.widening(flag, word));
            word
        });
        let copy = self.code.fresh(Class::General);
        self.code.borrows.extend(is_borrow.then_some(copy));
        self.raise(copy, word);
        copy
    }

    fn raise(&mut self, flag: Id, word: Id) {
        let node = self.code.raising(flag, word);
        self.code.push(node);
        self.code.flag_words.insert(flag, word);
    }

    fn bit(&mut self, flag: Id, word: Id, place: u32) {
        let (bit, from) = (self.code.fresh(Class::General), self.code.general(word));
        match place {
            0 => self.emit("and", Unit::Plain, bit, &[from, Operand::Immediate(1)]),
            _ => self.emit("lsr", Unit::Plain, bit, &[from, Operand::Immediate(place.into())]),
        }
        self.raise(flag, bit);
    }

    /// `id` as a last operand that holds a shift, where that is no slower than a shift of its own.
    fn with_shift(&self, id: Id, is_logical: bool) -> Option<(Unit, Vec<Operand<Use>>)> {
        let (word, shift, count) = self.shifted(id)?;
        let is_free = match self.core {
            Core::CortexM4 => true,
            Core::CortexA57 => false,
            Core::NeoverseN1 | Core::NeoverseV1 => is_logical || shift == Shift::Left && count <= 4,
        };
        let saves_one = self.core == Core::NeoverseV1 && self.readers[id] <= 2;
        let unit = if is_free { Unit::Plain } else { Unit::Shifted };
        (is_free || saves_one).then(|| (unit, vec![self.code.general(word), Operand::Shift(shift, count)]))
    }

    fn link(&mut self, node: &graph::Node) {
        let (a, b, subtracts) = (node.a.unwrap_or(ZERO), node.b.unwrap_or(ZERO), node.kind == Kind::Sub);
        let flag_in = node.flag_in.map(|flag| self.flag_as(flag, subtracts));
        if let (false, Some(to), None) = (subtracts, node.result, flag_in.or(node.flag_out))
            && self.multiply_add(to, a, b)
        {
            return;
        }
        let immediate = |id| immediate::arithmetic(self.code.arm, self.code.constant_of(id)?, flag_in.is_some());
        let last = |id| {
            let shifted = || self.with_shift(id, false).filter(|_| flag_in.is_none() || !self.is_64());
            immediate(id).map(|operand| (Unit::Plain, vec![operand])).or_else(shifted)
        };
        // With an immediate, the number of the zero register means the stack pointer.
        let form = |first: Id, second| {
            last(second).filter(|_| first != ZERO || immediate(second).is_none()).map(|it| (first, it))
        };
        let plain = (a, (Unit::Plain, vec![self.code.general(b)]));
        let reversed = immediate(a)
            .filter(|it| subtracts && flag_in.is_none() && !self.is_64() && matches!(it, Operand::Immediate(_)));
        let (names, (first, (unit, rest))) = match (subtracts, reversed) {
            (_, Some(constant)) => (["rsb", "rsbs", "", ""], (b, (Unit::Plain, vec![constant]))),
            (true, None) => (["sub", "subs", "sbc", "sbcs"], form(a, b).unwrap_or(plain)),
            (false, None) => (["add", "adds", "adc", "adcs"], form(a, b).or_else(|| form(b, a)).unwrap_or(plain)),
        };
        let to = match node.result {
            None if self.is_64() => Operand::Zero,
            result => write(result.unwrap_or_else(|| self.code.fresh(Class::General)), Whole),
        };
        self.code.borrows.extend(node.flag_out.filter(|_| subtracts));
        let mnemonic = names[2 * usize::from(flag_in.is_some()) + usize::from(node.flag_out.is_some())];
        let operands = [vec![to, self.code.general(first)], rest].concat();
        self.code.push(Node { flag_in, flag_out: node.flag_out, ..Node::new(mnemonic, unit, operands) });
    }

    fn logical(&mut self, mnemonic: &'static str, to: Id, a: Id, b: Id) {
        let last = |id| {
            let constant = self.code.constant_of(id).filter(|&word| immediate::is_logical(self.code.arm, word));
            constant.map(|word| vec![Operand::Immediate(word)]).or_else(|| Some(self.with_shift(id, true)?.1))
        };
        let (first, rest) =
            last(b).map(|it| (a, it)).or(last(a).map(|it| (b, it))).unwrap_or((a, vec![self.code.general(b)]));
        self.emit(mnemonic, Unit::Plain, to, &[vec![self.code.general(first)], rest].concat());
    }

    fn and(&mut self, to: Id, a: Id, b: Id) {
        let width = self.code.constant_of(b).filter(|ones| ones.wrapping_add(1).is_power_of_two()).map(u64::count_ones);
        match self.shifted(a).zip(width) {
            Some(((word, Shift::Right, start), width)) if start + width <= self.code.arm.word() => {
                let [start, width] = [start, width].map(|it| Operand::Immediate(it.into()));
                self.emit("ubfx", Unit::Plain, to, &[self.code.general(word), start, width]);
            }
            _ => self.logical("and", to, a, b),
        }
    }

    fn or(&mut self, to: Id, a: Id, b: Id) {
        match (self.shifted(a), self.shifted(b)) {
            (Some((high, Shift::Left, left)), Some((low, Shift::Right, right)))
                if left + right == 64 && self.core == Core::NeoverseV1 =>
            {
                let sources = [self.code.general(high), self.code.general(low), Operand::Immediate(right.into())];
                self.emit("extr", Unit::Funnel, to, &sources);
            }
            _ => self.logical("orr", to, a, b),
        }
    }

    fn xor(&mut self, to: Id, a: Id, b: Id) {
        let shifted = |first, last| Some((first, self.with_shift(last, true).filter(|_| self.is_64())?.1));
        let (first, rest) = shifted(a, b).or_else(|| shifted(b, a)).unwrap_or((a, vec![self.code.general(b)]));
        self.emit("eor", Unit::Plain, to, &[vec![self.code.general(first)], rest].concat());
    }

    /// The word whose lowest bit `flag` is, where one instruction spreads that.
    fn parity_of(&self, flag: Id) -> Option<Id> {
        self.producer(flag, Kind::Bit(0)).filter(|_| self.is_64())?.a.filter(|&word| word != ZERO)
    }

    /// Sets each bit of `to` to `flag`.
    fn spread(&mut self, to: Id, flag: Id) {
        self.masks.insert(flag, to);
        if let Some(word) = self.parity_of(flag) {
            let sources = [self.code.general(word), Operand::Immediate(0), Operand::Immediate(1)];
            return self.emit("sbfx", Unit::Plain, to, &sources);
        }
        let condition = self.code.condition(flag);
        let node = match self.code.borrows.contains(&flag) {
            _ if self.is_64() => Node::new("csetm", Unit::Plain, [write(to, Whole), condition]),
            true => Node::new("sbc", Unit::Plain, [write(to, Whole), read(ZERO, Whole), Operand::Immediate(0)]),
            false => Node::new("mov", Unit::Conditional, [update(ZERO, to, Whole), Operand::Negative(1), condition]),
        };
        self.code.push(Node { flag_in: Some(flag), ..node });
    }

    /// The mask of a flag, made as soon as the flag is there.
    fn mask(&mut self, flag: Id) -> Id {
        if let Some(&mask) = self.masks.get(&flag) {
            return mask;
        }
        let (mask, position) = (self.code.fresh(Class::General), self.code.position);
        self.code.position = self.producers[flag].unwrap_or(position);
        match self.producer(flag, Kind::Bit(self.code.arm.word() - 1)).and_then(|node| node.a) {
            Some(word) => {
                let top = Operand::Immediate((self.code.arm.word() - 1).into());
                self.emit("asr", Unit::Plain, mask, &[self.code.general(word), top]);
                self.masks.insert(flag, mask);
            }
            None => self.spread(mask, flag),
        }
        self.code.position = position;
        mask
    }

    fn select(&mut self, to: Id, flag: Id, if_set: Id, if_clear: Id) {
        let is_complement = |node: &graph::Node| {
            node.flag_in.is_none()
                && node.b == Some(if_clear)
                && node.a.and_then(|a| self.code.constant_of(a)) == Some(self.ones())
        };
        if self.producer(if_set, Kind::Sub).as_ref().is_some_and(is_complement) {
            let mask = self.mask(flag);
            return self.emit("eor", Unit::Plain, to, &[self.code.general(if_clear), self.code.general(mask)]);
        }
        if if_clear == ZERO && self.parity_of(flag).is_some() {
            let mask = self.mask(flag);
            return self.logical("and", to, mask, if_set);
        }
        let (new, condition) = (self.code.general(if_set), self.code.condition(flag));
        let node = match self.is_64() {
            true => Node::new("csel", Unit::Plain, [write(to, Whole), new, self.code.general(if_clear), condition]),
            false => Node::new("mov", Unit::Conditional, [update(if_clear, to, Whole), new, condition]),
        };
        self.code.push(Node { flag_in: Some(flag), ..node });
    }
}
