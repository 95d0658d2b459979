//! Level 2: a straight line of calls to kernels and other formulas.
//!
//! The checker follows the bounds and the residue of each slot from call to call.

use crate::Encoding;

/// Where a number is kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// A parameter's index, and the place of the number in its [`Type::numbers`](crate::Type::numbers).
    Param(usize, usize),
    /// An index into [`Formula::locals`].
    Local(usize),
    /// A constant of the module that is a number.
    Constant(String),
}

/// One call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub callee: String,
    /// One for each parameter of the callee, all of which are numbers. None of its outputs is a `Scalar`.
    pub arguments: Vec<Slot>,
    /// How many times the call is made in a row: 1, but for the runs of squarings in a power.
    pub repeat: u32,
    /// A hint: for each output of the callee, the node of the formula's expression that it equals. It may be empty.
    pub equals: Vec<usize>,
    /// For the reader; it may be empty.
    pub comment: String,
}

impl Step {
    /// One call, with no hint or comment.
    pub fn call(callee: &str, arguments: impl Into<Vec<Slot>>) -> Self {
        Self {
            callee: callee.into(),
            arguments: arguments.into(),
            repeat: 1,
            equals: Vec::new(),
            comment: String::new(),
        }
    }
}

/// It never reads an input after the step that writes an output which may be the same object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Formula {
    /// Each has a name, and an encoding that gives its storage. Its bounds are those of the last write.
    pub locals: Vec<(String, Encoding)>,
    pub steps: Vec<Step>,
}
