//! Level 1: single assignments on machine words, with counted loops over arrays.
//!
//! A value is a word of some width with no sign of its own; an operation reads it as signed or not.
//! With w-bit limbs the widths are 1 (a carry), 8, 32, w and 2w. Nothing here can branch or index on data.

use crate::hint::Hint;

/// An index into [`Kernel::values`]. It is assigned once, or once in each pass of its loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

/// A value's width, and a name for readers. Names may repeat or be empty; printers make them unique.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration(pub u32, pub String);

/// A constant plus multiples of loop counters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Index {
    pub offset: i32,
    /// The multiple of each enclosing loop's counter, outermost first; missing ones are 0.
    pub strides: Vec<i32>,
}

impl Index {
    /// The index for these `counters`, or `None` if it is negative or names a loop that is not there.
    pub fn at(&self, counters: &[usize]) -> Option<usize> {
        let counters = counters.get(..self.strides.len())?;
        let moved: i128 = self.strides.iter().zip(counters).map(|(&stride, &i)| i128::from(stride) * i as i128).sum();
        usize::try_from(moved + i128::from(self.offset)).ok()
    }
}

impl From<usize> for Index {
    fn from(offset: usize) -> Self {
        Self { offset: offset as i32, strides: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Array {
    /// The limbs of the function's parameter at this index.
    Param(usize),
    /// An index into [`Kernel::locals`].
    Local(usize),
}

/// One word of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cell(pub Array, pub Index);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LocalKind {
    /// Each cell is stored before it is loaded. One of length 1 is a variable that a loop carries.
    Scratch,
    /// Read-only words.
    Table(Vec<u64>),
    /// Stored to, and read by hints alone. Printers leave it and its stores out.
    ProofOnly,
}

/// An array of the kernel's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: String,
    pub bits: u32,
    pub len: usize,
    pub kind: LocalKind,
}

/// An operation with one result. Operands have the result's width unless it says otherwise; results wrap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u128),
    Load(Cell),
    Add(Value, Value),
    Sub(Value, Value),
    Mul(Value, Value),
    /// Shift counts are less than the width.
    ShiftLeft(Value, u32),
    ShiftRight(Value, u32),
    ShiftRightSigned(Value, u32),
    /// This many low bits.
    Low(Value, u32),
    /// The checker accepts it where the second operand lies wholly below the lowest set bit of the first.
    Or(Value, Value),
    /// This and the next two come only from a flattened routine. The checker accepts no kernel with them.
    And(Value, Value),
    Xor(Value, Value),
    /// The high word of the product of two signed words.
    MulHighSigned(Value, Value),
    /// From a narrower value.
    ZeroExtend(Value),
    /// From a narrower value.
    SignExtend(Value),
    /// From a wider value.
    Truncate(Value),
    /// One bit: whether a value of any width is not zero.
    NonZero(Value),
    /// All ones if the top bit of the operand is set, else zero. The operand is one bit, or as wide as the result.
    /// Printers hide the result from the compiler, so that no branch comes of it.
    Mask(Value),
    /// `mask` is the result of a `Mask`.
    Select {
        mask: Value,
        if_set: Value,
        if_clear: Value,
    },
}

impl Op {
    /// The values that it reads.
    pub fn operands(&self) -> Vec<Value> {
        match *self {
            Self::Const(_) | Self::Load(_) => Vec::new(),
            Self::Add(a, b) | Self::Sub(a, b) | Self::Mul(a, b) | Self::Or(a, b) => vec![a, b],
            Self::And(a, b) | Self::Xor(a, b) | Self::MulHighSigned(a, b) => vec![a, b],
            Self::ShiftLeft(a, _) | Self::ShiftRight(a, _) | Self::ShiftRightSigned(a, _) | Self::Low(a, _) => vec![a],
            Self::ZeroExtend(a) | Self::SignExtend(a) | Self::Truncate(a) | Self::NonZero(a) | Self::Mask(a) => vec![a],
            Self::Select { mask, if_set, if_clear } => vec![mask, if_set, if_clear],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Assign(Value, Op),
    /// sum + 2^w·carry = a + b + carry_in
    AddCarry {
        sum: Value,
        carry: Value,
        a: Value,
        b: Value,
        carry_in: Value,
    },
    /// difference − 2^w·borrow = a − b − borrow_in
    SubBorrow {
        difference: Value,
        borrow: Value,
        a: Value,
        b: Value,
        borrow_in: Value,
    },
    /// low + 2^w·high = a·b, unsigned
    MulWide {
        low: Value,
        high: Value,
        a: Value,
        b: Value,
    },
    Store(Cell, Value),
    /// Runs `body` with a new counter from `start` up to, and without, `end`. Its values end with each pass.
    Loop {
        start: Index,
        end: Index,
        body: Vec<Statement>,
    },
    /// For the checker; it computes nothing.
    Hint(Hint),
    /// Opens a phase, for the reader.
    Comment(String),
}

impl Statement {
    /// The values that it assigns, a loop's aside.
    pub fn results(&self) -> Vec<Value> {
        match *self {
            Self::Assign(result, _) => vec![result],
            Self::AddCarry { sum: a, carry: b, .. }
            | Self::SubBorrow { difference: a, borrow: b, .. }
            | Self::MulWide { low: a, high: b, .. } => vec![a, b],
            Self::Store(..) | Self::Loop { .. } | Self::Hint(_) | Self::Comment(_) => Vec::new(),
        }
    }

    /// The values that it reads when it runs, a loop's aside.
    pub fn operands(&self) -> Vec<Value> {
        match *self {
            Self::Assign(_, ref op) => op.operands(),
            Self::AddCarry { a, b, carry_in: c, .. } | Self::SubBorrow { a, b, borrow_in: c, .. } => vec![a, b, c],
            Self::MulWide { a, b, .. } => vec![a, b],
            Self::Store(_, value) => vec![value],
            Self::Loop { .. } | Self::Hint(_) | Self::Comment(_) => Vec::new(),
        }
    }
}

/// A program on words. It may assign values that only hints read; printers leave those out.
///
/// It never loads a limb of an input after it has stored that limb of an output, so the two may be one object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kernel {
    pub values: Vec<Declaration>,
    pub locals: Vec<Local>,
    pub body: Vec<Statement>,
}

impl Kernel {
    /// The width of `value`.
    pub fn bits(&self, value: Value) -> u32 {
        self.values[value.0 as usize].0
    }

    /// The name of `value`; it may be empty.
    pub fn name(&self, value: Value) -> &str {
        &self.values[value.0 as usize].1
    }

    /// Whether a store to `cell` is for hints alone.
    pub fn is_proof_only(&self, cell: &Cell) -> bool {
        matches!(cell.0, Array::Local(local) if self.locals[local].kind == LocalKind::ProofOnly)
    }

    /// For each value, whether a real store depends on it.
    pub fn live_values(&self) -> Vec<bool> {
        fn mark(kernel: &Kernel, body: &[Statement], live: &mut [bool]) {
            for statement in body.iter().rev() {
                let needed = match statement {
                    Statement::Loop { body, .. } => {
                        mark(kernel, body, live);
                        false
                    }
                    Statement::Store(cell, _) => !kernel.is_proof_only(cell),
                    _ => statement.results().iter().any(|value| live[value.0 as usize]),
                };
                if needed {
                    statement.operands().iter().for_each(|value| live[value.0 as usize] = true);
                }
            }
        }
        let mut live = vec![false; self.values.len()];
        mark(self, &self.body, &mut live);
        live
    }

    /// Every statement but the loops, in the order in which they run, each with the loop counters.
    pub fn steps(&self) -> Steps<'_> {
        Steps { frames: vec![Frame { body: &self.body, next: 0, end: 0 }], counters: Vec::new() }
    }
}

#[derive(Clone)]
struct Frame<'a> {
    body: &'a [Statement],
    next: usize,
    end: usize,
}

/// A place in the run of a kernel. A loop with a negative limit does not run; the checker refuses one.
#[derive(Clone)]
pub struct Steps<'a> {
    frames: Vec<Frame<'a>>,
    counters: Vec<usize>,
}

impl Steps<'_> {
    /// The counters of the loops around the statement last returned, outermost first.
    pub fn counters(&self) -> &[usize] {
        &self.counters
    }
}

impl<'a> Iterator for Steps<'a> {
    type Item = &'a Statement;

    fn next(&mut self) -> Option<&'a Statement> {
        loop {
            let frame = self.frames.last_mut()?;
            let Some(statement) = frame.body.get(frame.next) else {
                match self.counters.last_mut() {
                    Some(counter) if *counter + 1 < frame.end => (*counter, frame.next) = (*counter + 1, 0),
                    _ => _ = (self.frames.pop(), self.counters.pop()),
                }
                continue;
            };
            frame.next += 1;
            let Statement::Loop { start, end, body } = statement else { return Some(statement) };
            if let (Some(start), Some(end)) = (start.at(&self.counters), end.at(&self.counters))
                && start < end
            {
                self.frames.push(Frame { body, next: 0, end });
                self.counters.push(start);
            }
        }
    }
}
