//! C's integer arithmetic (C99 6.3.1 and 6.5), on terms. Whatever might be undefined is an error.
//!
//! Two things that C leaves to the compiler are taken as given: a conversion to a signed type wraps, and `>>` keeps
//! the sign. The generated file does not compile where they fail.

use super::syntax::{Expr, Family, Model, Operator, Word};
use super::term::{Term, Terms, ZERO, ones};

/// The bits of an integer, and its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub term: Term,
    pub ty: Word,
}

pub struct Arithmetic {
    pub terms: Terms,
    pub model: Model,
}

/// Gives a meaning to what is not arithmetic: variables, memory and calls.
pub trait Evaluate {
    fn arithmetic(&mut self) -> &mut Arithmetic;

    fn operand(&mut self, expr: &Expr) -> Result<Value, String>;

    fn evaluate(&mut self, expr: &Expr) -> Result<Value, String> {
        match expr {
            Expr::Literal(value, ty) => Ok(Value { term: self.arithmetic().terms.constant(*value), ty: *ty }),
            Expr::Cast(ty, inner) => self.evaluate(inner).and_then(|value| self.arithmetic().convert(value, *ty)),
            Expr::Negate(inner) => {
                let value = self.evaluate(inner)?;
                self.arithmetic().binary(Operator::Sub, Value { term: ZERO, ..value }, value)
            }
            Expr::Complement(inner) => self.evaluate(inner).and_then(|value| self.arithmetic().complement(value)),
            Expr::Chain(first, rest) => rest.iter().try_fold(self.evaluate(first)?, |left, (operator, right)| {
                let right = self.evaluate(right)?;
                self.arithmetic().binary(*operator, left, right)
            }),
            _ => self.operand(expr),
        }
    }
}

/// Evaluates expressions that are made of literals alone.
impl Evaluate for Arithmetic {
    fn arithmetic(&mut self) -> &mut Arithmetic {
        self
    }

    fn operand(&mut self, _: &Expr) -> Result<Value, String> {
        Err("this is not a constant".into())
    }
}

impl Arithmetic {
    pub fn new(model: Model) -> Self {
        Self { terms: Terms::new(), model }
    }

    pub fn may_be_negative(&self, value: Value) -> bool {
        value.ty.signed && self.terms.max(value.term) > ones(value.ty.bits - 1)
    }

    /// An index, a count or a limit. It means the same in every `size_t`.
    pub fn small(&self, value: Value) -> Result<u16, String> {
        let constant = self.terms.value(value.term).ok_or("an index or a count depends on data")?;
        let small = u16::try_from(constant).ok().filter(|_| !self.may_be_negative(value));
        small.ok_or_else(|| "an index or a count is negative, or too large".into())
    }

    pub fn convert(&mut self, value: Value, ty: Word) -> Result<Value, String> {
        if ty.family == Family::Size {
            self.small(value)?;
        }
        let term = match value.ty.signed && value.ty.bits < ty.bits {
            true => self.terms.sign_extend(value.ty.bits, ty.bits, value.term),
            false => self.terms.low(ty.bits, value.term),
        };
        Ok(Value { term, ty })
    }

    fn promote(&mut self, value: Value) -> Result<Value, String> {
        let int = Word { bits: self.model.int, signed: true, family: Family::Basic };
        if value.ty.bits < int.bits { self.convert(value, int) } else { Ok(value) }
    }

    /// The usual arithmetic conversions: to the wider type, or of two alike to the unsigned one.
    pub fn balance(&mut self, left: Value, right: Value) -> Result<(Value, Value), String> {
        let (left, right) = (self.promote(left)?, self.promote(right)?);
        let ty = std::cmp::max_by_key(left.ty, right.ty, |ty| (ty.bits, !ty.signed));
        Ok((self.convert(left, ty)?, self.convert(right, ty)?))
    }

    fn complement(&mut self, value: Value) -> Result<Value, String> {
        if value.ty.family == Family::Size {
            return Err("the complement of a size depends on its width".into());
        }
        let Value { term, ty } = self.promote(value)?;
        Ok(Value { term: self.terms.complement(ty.bits, term), ty })
    }

    pub fn binary(&mut self, operator: Operator, left: Value, right: Value) -> Result<Value, String> {
        if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) && left.ty.family != Family::Size {
            return self.shift(operator, left, right);
        } else if left.ty.family == Family::Size || right.ty.family == Family::Size {
            return self.on_sizes(operator, left, right);
        }
        let (left, right) = self.balance(left, right)?;
        let (a, b, ty) = (left.term, right.term, left.ty);
        if ty.signed && matches!(operator, Operator::Add | Operator::Sub | Operator::Mul) {
            self.refuse_overflow(operator, a, b, ty.bits)?;
        }
        let term = match operator {
            Operator::Add => self.terms.add(ty.bits, a, b),
            Operator::Sub => self.terms.sub(ty.bits, a, b),
            Operator::Mul => self.terms.mul(ty.bits, a, b),
            Operator::And => self.terms.and(a, b),
            Operator::Or => self.terms.or(a, b),
            Operator::Xor => self.terms.xor(a, b),
            _ => {
                let is_plain =
                    |&divisor: &u128| divisor > 0 && !self.may_be_negative(left) && !self.may_be_negative(right);
                let divisor = self.terms.value(b).filter(is_plain).ok_or("a divisor must be a positive constant")?;
                let (quotient, remainder) = self.terms.divide(a, divisor);
                if operator == Operator::Div { quotient } else { remainder }
            }
        };
        Ok(Value { term, ty })
    }

    fn refuse_overflow(&self, operator: Operator, a: Term, b: Term, bits: u32) -> Result<(), String> {
        let (a, b) = (self.terms.signed_range(a, bits), self.terms.signed_range(b, bits));
        let fits = |(a, b): (i128, i128)| {
            let result = match operator {
                Operator::Add => a.checked_add(b),
                Operator::Sub => a.checked_sub(b),
                _ => a.checked_mul(b),
            };
            result.is_some_and(|result| matches!(result >> (bits - 1), 0 | -1))
        };
        let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
        crate::require(corners.into_iter().all(fits), || {
            format!("this may overflow a signed type of {bits} bits, which is undefined")
        })
    }

    fn shift(&mut self, operator: Operator, left: Value, count: Value) -> Result<Value, String> {
        let Value { term, ty } = self.promote(left)?;
        let most = self.terms.max(count.term);
        // The bits of a negative count are 128 or more.
        crate::require(most < ty.bits.into(), || format!("a shift by {most} of {} bits is undefined", ty.bits))?;
        let term = match (operator, ty.signed) {
            (Operator::ShiftLeft, true) if self.terms.max(term) > ones(ty.bits - 1) >> most => {
                return Err(format!("this shift may overflow a signed type of {} bits, which is undefined", ty.bits));
            }
            (Operator::ShiftLeft, _) => self.terms.shift_left(ty.bits, term, count.term),
            (_, true) => self.terms.shift_right_signed(ty.bits, term, count.term),
            (_, false) => self.terms.shift_right(term, count.term),
        };
        Ok(Value { term, ty })
    }

    /// Where the operands and the exact result are small, the width of `size_t` does not matter.
    fn on_sizes(&mut self, operator: Operator, left: Value, right: Value) -> Result<Value, String> {
        let (a, b) = (self.small(left)?, self.small(right)?);
        let result = match operator {
            Operator::Add => a.checked_add(b),
            Operator::Sub => a.checked_sub(b),
            Operator::Mul => a.checked_mul(b),
            _ => None,
        };
        let result = result.ok_or("sizes may only be added, subtracted and multiplied, within [0, 2^16)")?;
        Ok(Value { term: self.terms.constant(result.into()), ty: self.model.size() })
    }
}
