//! Level 3: loops with public counts, arrays, bytes and calls.
//!
//! Every variable is public or secret, and only a public value can steer a branch or an index.
//! Names refer to parameters and locals, or else to constants of the module.

use crate::Type;

/// A variable of a routine. A number in `Scalar` storage is a plain word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// A `Size` is public whatever this says.
    pub public: bool,
}

/// Something that can be read, written or passed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Place {
    /// A parameter, a local or a loop counter.
    Variable(String),
    /// A constant of the module.
    Constant(String),
    /// A field of a record.
    Field(Box<Place>, String),
    /// An item of an array or slice, or a limb or byte of a number. The index is a public `Size`.
    Item(Box<Place>, Box<Expr>),
    /// The items or bytes from this index on, as an argument.
    From(Box<Place>, Box<Expr>),
}

/// Both operands have one type, but that a shift count is a public `Size` below the width. Results wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    /// Only on `Size`, by a literal power of two.
    Div,
    /// Only on `Size`, by a literal power of two.
    Rem,
}

/// A word of 8, 16, 32 or 64 bits, or a `Size`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Expr {
    /// A word: its value and its width.
    Word(u64, u32),
    Size(usize),
    /// The word or size in a place.
    Read(Place),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A word or size, zero-extended or truncated to a word of this width.
    ToWord(Box<Expr>, u32),
    /// A public word as a `Size`.
    ToSize(Box<Expr>),
    /// The same word, hidden from the compiler so that no branch comes of it.
    Barrier(Box<Expr>),
}

/// A comparison of two public values of one type, or of two addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Condition {
    Equal(Expr, Expr),
    NotEqual(Expr, Expr),
    Less(Expr, Expr),
    /// Whether the slices in these two parameters are one array. That can only be so in C: Rust forbids it, and the
    /// API of Go passes a copy.
    SameArray(String, String),
}

impl Condition {
    /// The values that it compares, unless it is about addresses.
    pub fn words(&self) -> Option<[&Expr; 2]> {
        match self {
            Self::Equal(a, b) | Self::NotEqual(a, b) | Self::Less(a, b) => Some([a, b]),
            Self::SameArray(..) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Argument {
    /// For anything passed by reference, and for the word that takes the return value.
    Place(Place),
    /// For a word or size passed by value.
    Value(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Statement {
    /// Sets a word or size. The return value is set like a local.
    Set(Place, Expr),
    /// Copies a whole number or record: to, from.
    Copy(Place, Place),
    /// One argument for each parameter of the callee, the return value included.
    Call(String, Vec<Argument>),
    /// The counter is a new `Size`. It takes each value in [start, end), falling if `downward`.
    For {
        counter: String,
        start: Expr,
        end: Expr,
        downward: bool,
        body: Vec<Statement>,
    },
    If {
        condition: Condition,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// Inside, numbers keep the bounds of their types by the named assumption, not by their callees' contracts.
    Assuming {
        assumption: String,
        body: Vec<Statement>,
    },
    /// Has the caller's `hash` write a digest over the first bytes of `digest`. Each part is some bytes, and how many
    /// of them count.
    Hash {
        digest: Place,
        hash: Place,
        parts: Vec<(Place, Expr)>,
    },
    /// Sets a public word to 1 if a secret word is not 0, else to 0. The goal of the routine must allow it.
    Reveal(Place, Expr),
    /// Overwrites a local with zeros in a way that the compiler cannot remove.
    Wipe(String),
    /// Overwrites the registers that a call may change, since earlier calls may have left secrets there.
    ClearRegisters,
    Comment(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Routine {
    pub locals: Vec<Variable>,
    pub body: Vec<Statement>,
    /// A hint: the words that depend on all earlier passes of their loop. The prover names each of their values.
    pub running: Vec<String>,
}
