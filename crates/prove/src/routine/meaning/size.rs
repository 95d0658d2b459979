//! Sizes that depend on a length which is given at run time.

use limbsmith_ir::routine::BinaryOp;

/// constant + passes·q + counter·i, where q ≥ 0 counts the passes of the one open-ended loop, and i < q is its counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub constant: i64,
    pub passes: i64,
    pub counter: i64,
}

pub const PASSES: Size = Size { constant: 0, passes: 1, counter: 0 };
pub const COUNTER: Size = Size { constant: 0, passes: 0, counter: 1 };

/// No part of a size that is kept exceeds this, so nothing here overflows.
const MAX_PART: i64 = u16::MAX as i64;

impl Size {
    pub fn of(constant: impl TryInto<u16>) -> Option<Self> {
        Some(Self { constant: constant.try_into().ok()?.into(), ..Self::default() })
    }

    pub fn fixed(self) -> Option<usize> {
        usize::try_from(self.constant).ok().filter(|_| self.passes == 0 && self.counter == 0)
    }

    /// self + factor·other
    pub fn plus(self, factor: i64, other: Self) -> Self {
        Self {
            constant: self.constant + factor * other.constant,
            passes: self.passes + factor * other.passes,
            counter: self.counter + factor * other.counter,
        }
    }

    pub fn offset(self, by: i64) -> Self {
        Self { constant: self.constant + by, ..self }
    }

    /// Whether it is never negative. In the loop, q = i + 1 + k for some k ≥ 0.
    pub fn is_natural(self, in_loop: bool) -> bool {
        let Self { constant, passes, counter } = self;
        let parts =
            if in_loop { [constant + passes, passes, passes + counter] } else { [constant, passes, -counter.abs()] };
        parts.iter().all(|&part| part >= 0)
    }

    /// The exact result, if it has this form and is neither negative nor above both 2^16 − 1 and the `length`.
    ///
    /// It is then the same in every `size_t`.
    pub fn apply(self, op: BinaryOp, other: Self, length: Self, in_loop: bool) -> Option<Self> {
        let divided = || {
            let divisor = other.fixed().filter(|&divisor| divisor > 0)? as i64;
            let Self { constant, passes, counter } = self;
            let quotient =
                Self { constant: constant.div_euclid(divisor), passes: passes / divisor, counter: counter / divisor };
            (passes % divisor == 0 && counter % divisor == 0).then_some((quotient, self.plus(-divisor, quotient)))
        };
        let result = match (op, self.fixed(), other.fixed()) {
            (BinaryOp::Add, ..) => self.plus(1, other),
            (BinaryOp::Sub, ..) => self.plus(-1, other),
            (BinaryOp::Mul, Some(factor), _) => Self::default().plus(factor as i64, other),
            (BinaryOp::Mul, _, Some(factor)) => Self::default().plus(factor as i64, self),
            (BinaryOp::Div, ..) => divided()?.0,
            (BinaryOp::Rem, ..) => divided()?.1,
            _ => return None,
        };
        let is_small = [result.constant, result.passes, result.counter].iter().all(|part| part.abs() <= MAX_PART);
        let fits = result.fixed().is_some() || length.plus(-1, result).is_natural(in_loop);
        (is_small && fits && result.is_natural(in_loop)).then_some(result)
    }
}
