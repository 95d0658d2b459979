//! Instruction selection: from a kernel's statements to a [`Graph`].
//!
//! The checker must recognise the result, so each rewrite here rests on an identity that it states.

use std::collections::{BTreeMap, HashMap};

use limbsmith_ir::flat::Flat;
use limbsmith_ir::kernel::{Array, Cell, Kernel, Op, Statement, Value};

use super::graph::{Graph, Id, Kind, Node, Origin, Shift, ZERO};

/// How a kernel becomes a graph.
#[derive(Clone, Copy)]
pub struct Style {
    /// For inline code, whose output stays in registers: how many of the first inputs arrive there too.
    pub inputs_in_registers: Option<usize>,
}

/// `None` if the kernel has an operation with no instruction.
pub fn select(flat: &Flat, style: Style) -> Option<Graph> {
    let kernel = &flat.kernel;
    let mut selector = Selector {
        kernel,
        top: flat.word - 1,
        style,
        graph: Graph { params: flat.params.clone(), ..Graph::default() },
        ids: vec![ZERO; kernel.values.len()],
        leaves: HashMap::new(),
        known: HashMap::new(),
        producers: HashMap::new(),
        conditions: HashMap::new(),
        choices: HashMap::new(),
        outputs: BTreeMap::new(),
    };
    selector.constant(0);
    selector.graph.arguments = (0..flat.params.len()).map(|param| selector.leaf(Origin::Argument(param))).collect();
    let live = kernel.live_values();
    for statement in &kernel.body {
        if let &Statement::Assign(result, Op::Select { mask, .. }) = statement {
            *selector.choices.entry(mask).or_default() += usize::from(live[result.0 as usize]);
        }
    }
    for statement in &kernel.body {
        let results = statement.results();
        if results.is_empty() || results.iter().any(|value| live[value.0 as usize]) {
            selector.statement(statement)?;
        }
    }
    let id = |value: Option<Value>| value.filter(|value| live[value.0 as usize]).map(|value| selector.id(value));
    selector.graph.lanes = flat.lanes.iter().map(|lanes| lanes.map(|lane| lane.map(id))).collect();
    Some(selector.finish())
}

/// The parameter and the word of a cell.
fn place(Cell(array, index): &Cell) -> Option<(usize, usize)> {
    let Array::Param(param) = *array else { return None };
    Some((param, index.at(&[])?))
}

struct Selector<'a> {
    kernel: &'a Kernel,
    /// The place of a word's top bit.
    top: u32,
    style: Style,
    graph: Graph,
    /// What each of the kernel's values became. One of a single bit is a flag or a constant.
    ids: Vec<Id>,
    leaves: HashMap<Origin, Id>,
    /// Nodes without flags to give, so that a repeated one is computed once.
    known: HashMap<Node, Node>,
    producers: HashMap<Id, Node>,
    /// The flag behind each mask.
    conditions: HashMap<Value, Id>,
    /// How many choices each mask makes.
    choices: HashMap<Value, usize>,
    /// The last value stored in each limb of each parameter.
    outputs: BTreeMap<(usize, usize), Id>,
}

impl Selector<'_> {
    fn fresh(&mut self, origin: Origin) -> Id {
        self.graph.values.push(origin);
        self.graph.values.len() - 1
    }

    fn leaf(&mut self, origin: Origin) -> Id {
        let id = self.leaves.get(&origin).copied().unwrap_or_else(|| self.fresh(origin));
        self.leaves.insert(origin, id);
        id
    }

    fn constant(&mut self, word: u64) -> Id {
        self.leaf(Origin::Constant(word))
    }

    fn is_constant(&self, id: Id) -> bool {
        matches!(self.graph.values[id], Origin::Constant(_))
    }

    fn id(&self, value: Value) -> Id {
        self.ids[value.0 as usize]
    }

    /// Adds a node with every result that its kind has.
    fn push(&mut self, key: Node) -> Node {
        if let Some(&node) = self.known.get(&key) {
            return node;
        }
        let mut result = |wanted: bool| wanted.then(|| self.fresh(Origin::Computed));
        let node = Node {
            result: result(!matches!(key.kind, Kind::Bit(_) | Kind::Store { .. })),
            high: result(matches!(key.kind, Kind::MulWide | Kind::MulSigned)),
            flag_out: result(matches!(key.kind, Kind::Add | Kind::Sub | Kind::Bit(_))),
            phase: self.graph.comments.len(),
            ..key
        };
        // A flag is cheaper to compute again than to keep, and a product to repeat than to spill.
        if node.flag_out.is_none() && node.high.is_none() {
            self.known.insert(key, node);
        }
        self.producers.extend(node.result.map(|id| (id, node)));
        self.graph.nodes.push(node);
        node
    }

    fn word(&mut self, kind: Kind, a: Id, b: Id) -> Id {
        self.push(Node::new(kind, Some(a), Some(b), None)).result.unwrap_or(ZERO)
    }

    fn bit(&mut self, word: Id, bit: u32) -> Id {
        self.push(Node::new(Kind::Bit(bit), Some(word), None, None)).flag_out.unwrap_or(ZERO)
    }

    /// A value of one bit as a real flag.
    fn flag(&mut self, id: Id) -> Id {
        if self.is_constant(id) { self.bit(id, 0) } else { id }
    }

    fn spread(&mut self, kind: Kind, flag: Id) -> Id {
        let flag = self.flag(flag);
        self.push(Node::new(kind, None, None, Some(flag))).result.unwrap_or(ZERO)
    }

    fn widen(&mut self, flag: Id) -> Id {
        if self.is_constant(flag) { flag } else { self.spread(Kind::Widen, flag) }
    }

    fn shift(&mut self, shift: Shift, word: Id, count: u32) -> Id {
        let by = self.constant(count.into());
        if count == 0 { word } else { self.word(Kind::Shift(shift), word, by) }
    }

    /// An addition or a subtraction: its word and its flag.
    fn link(&mut self, kind: Kind, a: Id, b: Id, flag: Id) -> (Id, Id) {
        match (kind, a, b, flag) {
            (_, word, ZERO, ZERO) | (Kind::Add, ZERO, word, ZERO) => (word, ZERO),
            (Kind::Add, ZERO, ZERO, _) => (self.widen(flag), ZERO),
            (Kind::Sub, ZERO, ZERO, _) => (self.spread(Kind::Mask, flag), flag),
            _ => {
                let flag = (flag != ZERO).then(|| self.flag(flag));
                let node = self.push(Node::new(kind, Some(a), Some(b), flag));
                (node.result.unwrap_or(ZERO), node.flag_out.unwrap_or(ZERO))
            }
        }
    }

    /// The word and the count, if `id` is such a shift.
    fn shifted(&self, id: Id, shift: Shift) -> Option<(Id, u64)> {
        let node = self.producers.get(&id).filter(|node| node.kind == Kind::Shift(shift))?;
        let Origin::Constant(count) = self.graph.values[node.b?] else { return None };
        Some((node.a?, count))
    }

    /// A shift of two words by one bit is two additions.
    fn or(&mut self, a: Id, b: Id) -> Id {
        for (upper, lower) in [(a, b), (b, a)] {
            if let (Some((high, 1)), Some((low, count))) =
                (self.shifted(upper, Shift::Left), self.shifted(lower, Shift::Right))
                && count == self.top.into()
            {
                let (_, top) = self.link(Kind::Add, low, low, ZERO);
                return self.link(Kind::Add, high, high, top).0;
            }
        }
        self.word(Kind::Or, a, b)
    }

    fn load(&mut self, cell: &Cell) -> Option<Id> {
        let (param, limb) = place(cell)?;
        if self.graph.params[param].by_value {
            return Some(self.graph.arguments[param]);
        }
        if self.style.inputs_in_registers.is_none_or(|count| param > count) {
            return Some(self.leaf(Origin::Input { param, limb }));
        }
        let id = self.fresh(Origin::Computed);
        self.graph.arrivals.push((id, param, limb));
        Some(id)
    }

    fn assign(&mut self, result: Value, op: &Op) -> Option<Id> {
        let kernel = self.kernel;
        Some(match (kernel.bits(result), op) {
            (_, &Op::Const(word)) => self.constant(word as u64),
            (_, Op::Load(cell)) => self.load(cell)?,
            (1, &Op::NonZero(a)) if kernel.bits(a) > 1 => self.link(Kind::Sub, ZERO, self.id(a), ZERO).1,
            (1, &Op::Truncate(a)) => self.bit(self.id(a), 0),
            (1, _) => return None,
            (_, &Op::Add(a, b)) => self.link(Kind::Add, self.id(a), self.id(b), ZERO).0,
            (_, &Op::Sub(a, b)) => self.link(Kind::Sub, self.id(a), self.id(b), ZERO).0,
            (_, &Op::Mul(a, b)) => self.word(Kind::Mul, self.id(a), self.id(b)),
            (_, &Op::MulHighSigned(a, b)) => {
                let low = Node::new(Kind::Mul, Some(self.id(a)), Some(self.id(b)), None);
                let both = self.push(Node { kind: Kind::MulSigned, ..low });
                self.known.insert(low, both);
                both.high?
            }
            (_, &Op::ShiftLeft(a, count)) => self.shift(Shift::Left, self.id(a), count),
            (_, &Op::ShiftRight(a, count)) => self.shift(Shift::Right, self.id(a), count),
            (_, &Op::ShiftRightSigned(a, count)) => self.shift(Shift::RightSigned, self.id(a), count),
            (_, &Op::Low(a, count)) => {
                let mask = self.constant(((1u128 << count.min(64)) - 1) as u64);
                self.word(Kind::And, self.id(a), mask)
            }
            (_, &Op::Or(a, b)) => self.or(self.id(a), self.id(b)),
            (_, &Op::And(a, b)) => self.word(Kind::And, self.id(a), self.id(b)),
            (_, &Op::Xor(a, b)) => self.word(Kind::Xor, self.id(a), self.id(b)),
            (_, &Op::ZeroExtend(a)) => self.widen(self.id(a)),
            (_, &Op::SignExtend(a)) => self.spread(Kind::Mask, self.id(a)),
            (_, &Op::Mask(a)) if kernel.bits(a) == 1 => {
                let flag = self.flag(self.id(a));
                self.conditions.insert(result, flag);
                self.spread(Kind::Mask, flag)
            }
            (_, &Op::Mask(a)) => {
                let flag = self.bit(self.id(a), self.top);
                self.conditions.insert(result, flag);
                self.shift(Shift::RightSigned, self.id(a), self.top)
            }
            (_, &Op::Select { mask, if_set, if_clear }) => {
                let (a, b, flag) = (self.id(if_set), self.id(if_clear), *self.conditions.get(&mask)?);
                if a == b {
                    return Some(a);
                }
                // One mask serves several constants in fewer operations than a choice for each.
                match self.graph.values[a] {
                    Origin::Constant(ones) if b == ZERO && ones.count_ones() > self.top => return Some(self.id(mask)),
                    Origin::Constant(2..) if b == ZERO && self.choices[&mask] > 1 => {
                        return Some(self.word(Kind::And, self.id(mask), a));
                    }
                    _ => {}
                }
                self.push(Node::new(Kind::Select, Some(a), Some(b), Some(flag))).result?
            }
            _ => return None,
        })
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        let (first, second) = match *statement {
            Statement::Assign(result, ref op) => (self.assign(result, op)?, ZERO),
            Statement::AddCarry { a, b, carry_in, .. } => {
                self.link(Kind::Add, self.id(a), self.id(b), self.id(carry_in))
            }
            Statement::SubBorrow { a, b, borrow_in, .. } => {
                self.link(Kind::Sub, self.id(a), self.id(b), self.id(borrow_in))
            }
            Statement::MulWide { a, b, .. } => {
                let node = self.push(Node::new(Kind::MulWide, Some(self.id(a)), Some(self.id(b)), None));
                (node.result.unwrap_or(ZERO), node.high.unwrap_or(ZERO))
            }
            Statement::Store(ref cell, value) => {
                self.outputs.insert(place(cell)?, self.id(value));
                return Some(());
            }
            Statement::Comment(ref text) => {
                self.graph.comments.push(text.clone());
                return Some(());
            }
            _ => return None,
        };
        for (value, id) in statement.results().into_iter().zip([first, second]) {
            self.ids[value.0 as usize] = id;
        }
        Some(())
    }

    /// Appends the stores, and drops what the outputs do not need.
    fn finish(mut self) -> Graph {
        let mut stores = Vec::new();
        for ((param, limb), mut id) in std::mem::take(&mut self.outputs) {
            if matches!(self.graph.values[id], Origin::Input { .. }) {
                id = self.push(Node::new(Kind::Copy, Some(id), None, None)).result.unwrap_or(id);
            }
            match self.style.inputs_in_registers {
                Some(_) => self.graph.results.push(id),
                None if self.graph.params[param].is_returned() => self.graph.returned = Some(id),
                None => {
                    let pointer = Some(self.graph.arguments[param]);
                    stores.push(Node::new(Kind::Store { param, limb }, Some(id), pointer, None));
                }
            }
        }
        let mut graph = self.graph;
        graph.nodes.extend(stores);
        let mut read = vec![false; graph.values.len()];
        graph.results.iter().chain(&graph.returned).for_each(|&id| read[id] = true);
        graph.nodes.reverse();
        graph.nodes.retain_mut(|node| {
            for result in [&mut node.result, &mut node.high, &mut node.flag_out] {
                *result = result.filter(|&id| read[id]);
            }
            if matches!(node.kind, Kind::MulWide | Kind::MulSigned) && node.high.is_none() {
                node.kind = Kind::Mul;
            }
            // x << 1 is x + x, which needs neither a copy nor the flags.
            if node.kind == Kind::Shift(Shift::Left) && node.b.is_some_and(|by| graph.values[by] == Origin::Constant(1))
            {
                (node.kind, node.b) = (Kind::Add, node.a);
            }
            let needed = matches!(node.kind, Kind::Store { .. }) || node.results().next().is_some();
            node.operands().for_each(|id| read[id] |= needed);
            needed
        });
        graph.nodes.reverse();
        // A flag that nothing else reads may as well be added to zero, which continues its chain.
        let mut readers = vec![0; graph.values.len()];
        graph.nodes.iter().filter_map(|node| node.flag_in).for_each(|flag| readers[flag] += 1);
        for node in &mut graph.nodes {
            if node.kind == Kind::Widen && node.flag_in.is_some_and(|flag| readers[flag] == 1) {
                (node.kind, node.a, node.b) = (Kind::Add, Some(ZERO), Some(ZERO));
            }
        }
        graph
    }
}
