//! A kernel as operations that the machine has, before they have an order, flags or registers.

use limbsmith_ir::flat::{Flat, Parameter};
use limbsmith_ir::hint::Lane;

/// An index into [`Graph::values`].
pub type Id = usize;

/// The constant 0, which every graph has.
pub const ZERO: Id = 0;

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Constant(u64),
    /// It stays in memory, to be read as often as needed, until that limb of an output is stored.
    Input {
        param: usize,
        limb: usize,
    },
    /// What is passed for the parameter at this index: its address, or the word itself.
    Argument(usize),
    /// A word or a flag that a node computes, or a limb that arrives in a register.
    Computed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Left,
    Right,
    RightSigned,
}

/// What a node computes from its words `a` and `b` and its incoming flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// a + b + flag
    Add,
    /// a − b − flag
    Sub,
    /// The low word of a·b.
    Mul,
    MulWide,
    /// As `MulWide`, for signed words.
    MulSigned,
    /// `b` is the constant count.
    Shift(Shift),
    And,
    Or,
    Xor,
    /// The flag as 0 or 1.
    Widen,
    /// The flag in every bit.
    Mask,
    /// This bit of `a`, as a flag.
    Bit(u32),
    /// `a` if the flag is set, else `b`.
    Select,
    Copy,
    /// Stores `a` through `b`, which points to `param`.
    Store {
        param: usize,
        limb: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub a: Option<Id>,
    pub b: Option<Id>,
    pub flag_in: Option<Id>,
    /// Results that nothing reads are `None`.
    pub result: Option<Id>,
    pub high: Option<Id>,
    pub flag_out: Option<Id>,
    /// How many of the kernel's comments precede it.
    pub phase: usize,
    /// Whether every instruction for it overwrites all flags. The back end says.
    pub destroys_flags: bool,
    /// Bits that a search flips, each of which asks the back end for another form of the instruction.
    pub quirks: u8,
}

impl Node {
    pub fn new(kind: Kind, a: Option<Id>, b: Option<Id>, flag_in: Option<Id>) -> Self {
        Self {
            kind,
            a,
            b,
            flag_in,
            result: None,
            high: None,
            flag_out: None,
            phase: 0,
            destroys_flags: false,
            quirks: 0,
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Id> + use<> {
        [self.a, self.b].into_iter().flatten()
    }

    pub fn operands(&self) -> impl Iterator<Item = Id> + use<> {
        self.words().chain(self.flag_in)
    }

    pub fn results(&self) -> impl Iterator<Item = Id> + use<> {
        [self.result, self.high, self.flag_out].into_iter().flatten()
    }

    /// Whether it is the first addition of a chain, and so needs a flag of its own.
    pub fn starts_sum(&self) -> bool {
        self.kind == Kind::Add && self.flag_in.is_none() && self.flag_out.is_some()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub values: Vec<Origin>,
    /// Each node comes after those that it needs.
    pub nodes: Vec<Node>,
    pub comments: Vec<String>,
    pub params: Vec<Parameter>,
    /// What is passed for each parameter.
    pub arguments: Vec<Id>,
    /// For inline code: the limbs that arrive in registers, each with its parameter and its place.
    pub arrivals: Vec<(Id, usize, usize)>,
    /// For inline code: the limbs of the output, which stay in registers.
    pub results: Vec<Id>,
    /// The word that the function returns.
    pub returned: Option<Id>,
    /// What a vector unit can compute side by side. A value that nothing needs is `None`.
    pub lanes: Vec<[Lane<Option<Id>>; 2]>,
}

impl Graph {
    /// For each node, those that must run before it.
    ///
    /// An output may be an input, so the store of a limb waits for all that read that limb of any input.
    pub fn dependencies(&self) -> Vec<Vec<usize>> {
        let mut producer = vec![None; self.values.len()];
        let mut readers: Vec<(usize, (usize, usize))> = Vec::new();
        let mut all = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let mut needs: Vec<usize> = node.operands().filter_map(|id| producer[id]).collect();
            for id in node.words() {
                if let Origin::Input { param, limb } = self.values[id] {
                    readers.push((index, (param, limb)));
                }
            }
            if let Kind::Store { param, limb } = node.kind {
                let at_risk = readers.iter().filter(|(_, read)| Flat::may_coincide(&self.params, *read, (param, limb)));
                needs.extend(at_risk.map(|&(reader, _)| reader));
            }
            node.results().for_each(|id| producer[id] = Some(index));
            all.push(needs);
        }
        all
    }
}
