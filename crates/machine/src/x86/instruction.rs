//! The instructions that the back end uses, with real registers.

use crate::schedule::graph::Shift;

/// A general register. The stack pointer is not among them.
///
/// They are listed as the allocator prefers them: those that need no saving come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Register {
    Rax,
    Rcx,
    R8,
    R9,
    R10,
    R11,
    Rsi,
    Rdi,
    Rdx,
    Rbx,
    Rbp,
    R12,
    R13,
    R14,
    R15,
}

impl Register {
    pub const ALL: [Self; 15] = {
        use Register::*;
        [Rax, Rcx, R8, R9, R10, R11, Rsi, Rdi, Rdx, Rbx, Rbp, R12, R13, R14, R15]
    };

    /// Where the System V convention passes pointers.
    pub const ARGUMENTS: [Self; 6] = [Self::Rdi, Self::Rsi, Self::Rdx, Self::Rcx, Self::R8, Self::R9];

    /// Whether a function must leave it as it found it.
    pub fn is_callee_saved(self) -> bool {
        self >= Self::Rbx
    }
}

/// A status flag that can carry from one addition to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Carry,
    Overflow,
}

impl Flag {
    pub(super) fn other(self) -> Self {
        if self == Self::Carry { Self::Overflow } else { Self::Carry }
    }
}

/// A word in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// A limb of the parameter at the index `param`, to which `base` points.
    Limb { base: Register, param: usize, limb: usize },
    /// This many words above the stack pointer.
    Slot(usize),
    /// `words` past `base`, or else past the stack pointer, and as many more as `index` holds.
    Indexed { base: Option<Register>, index: Option<Register>, words: i32 },
    /// What the caller has put on the stack for the parameter at this index.
    Argument(usize),
    /// A read-only word with this value.
    Constant(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// It fits 32 signed bits; for `Move`, 32 unsigned bits will do too.
    Immediate(i64),
    Memory(Address),
}

/// An operation that combines a source into a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Adc,
    /// `adcx` or `adox`, which touch no other flag.
    AddThrough(Flag),
    Sub,
    Sbb,
    /// Leaves the register alone.
    Cmp,
    And,
    Or,
    Xor,
    Imul,
    /// Moves if the flag has this value.
    MoveIf(Flag, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Move {
        from: Operand,
        to: Register,
    },
    Store {
        from: Register,
        to: Address,
    },
    /// `xor` with itself, which clears both flags too and waits for nothing.
    Zero(Register),
    ClearCarry,
    Binary {
        op: Binary,
        from: Operand,
        to: Register,
    },
    Negate(Register),
    /// `lea`: a sum that leaves the flags alone. `b` is not in memory.
    Sum {
        a: Register,
        b: Operand,
        to: Register,
    },
    /// `imul` with three operands.
    Scale {
        factor: i64,
        from: Operand,
        to: Register,
    },
    /// Multiplies rax, into rdx and rax.
    Mul {
        by: Operand,
        is_signed: bool,
    },
    /// Multiplies rdx. If `low` and `high` are one register, it gets the high word.
    Mulx {
        by: Operand,
        low: Register,
        high: Register,
    },
    Shift {
        shift: Shift,
        count: u32,
        to: Register,
    },
    /// `shlx` or `shrx`, which leave the flags alone.
    ShiftBy {
        shift: Shift,
        count: Register,
        from: Operand,
        to: Register,
    },
    /// Copies a flag into a register that holds zero.
    Set {
        flag: Flag,
        to: Register,
    },
    /// Copies a bit into the carry flag.
    BitTest {
        bit: u32,
        from: Register,
    },
    /// The address of one of [`Program::tables`].
    TableAddress {
        table: usize,
        to: Register,
    },
    Label(usize),
    /// Jumps back to the label if a comparison has borrowed.
    Repeat(usize),
    /// Jumps ahead to the label unless a comparison has borrowed.
    Skip(usize),
}

impl Instruction {
    /// The same, where the word at `address` is kept in `register` instead.
    pub(super) fn moving(mut self, address: Address, register: Register) -> Self {
        match &mut self {
            &mut Self::Store { from, to } if to == address => {
                return Self::Move { from: Operand::Register(from), to: register };
            }
            Self::Move { from: operand, .. }
            | Self::Binary { from: operand, .. }
            | Self::Scale { from: operand, .. }
            | Self::ShiftBy { from: operand, .. }
            | Self::Mul { by: operand, .. }
            | Self::Mulx { by: operand, .. }
                if *operand == Operand::Memory(address) =>
            {
                *operand = Operand::Register(register)
            }
            _ => {}
        }
        self
    }
}

/// A compiled kernel. As a function, it takes its first parameters in [`Register::ARGUMENTS`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// The registers to push on entry.
    pub saved: Vec<Register>,
    /// The count of stack words to reserve after that.
    pub slots: usize,
    pub body: Vec<Instruction>,
    /// The kernel's comments, each with the index of the instruction that it precedes.
    pub comments: Vec<(usize, String)>,
    /// Read-only arrays, which loops index.
    pub tables: Vec<Vec<u64>>,
    /// For inline code: the registers that hold a parameter on entry, each with its limb or else its address.
    pub arrivals: Vec<(Register, usize, Option<usize>)>,
    /// For inline code: where the limbs of the output end up.
    pub results: Vec<Register>,
}
