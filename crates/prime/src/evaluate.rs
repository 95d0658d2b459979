//! Computes the value of parsed statements, within limits on size and work.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::error::{ReadError, Span, abridge};
use crate::names::Name;
use crate::parser::{Expression, Operator, Statement, Step};
use crate::{MAX_INTERMEDIATE_BITS, display, read, suggest};

const MAX_STATEMENTS: usize = 256;
/// In products of two 64-bit words: enough for 128 multiplications at the largest size.
const MAX_WORK: u64 = 1 << 27;

/// What a text stands for.
pub(crate) struct Outcome {
    pub value: BigInt,
    /// The expression that has this value.
    pub span: Span,
    /// The preset, if the expression is just its name.
    pub name: Option<Name>,
}

/// Evaluates the one statement that no other refers to. Definitions may come before or after their uses.
pub(crate) fn evaluate(statements: &[Statement]) -> Result<Outcome, ReadError> {
    check_definitions(statements)?;
    let used: HashSet<&str> = statements.iter().flat_map(variables_in).map(|(variable, _)| variable).collect();
    let mut evaluator = Evaluator { variables: HashMap::new(), work: 0 };
    let mut waiting: Vec<&Statement> = statements.iter().collect();
    let mut answer = None;
    while let Some(first) = waiting.first() {
        let is_ready = |statement: &&Statement| {
            variables_in(statement).all(|(variable, _)| evaluator.variables.contains_key(variable))
        };
        let Some(ready) = waiting.iter().position(is_ready) else {
            return Err(ReadError::at(first.span.clone(), "this depends on a variable that is defined by itself"));
        };
        let statement = waiting.remove(ready);
        let outcome = evaluator.statement(statement)?;
        if !statement.labels.iter().any(|label| used.contains(label)) && answer.replace(outcome).is_some() {
            return Err(ReadError::at(statement.span.clone(), "the text holds more than one value")
                .with_help("give one expression, and define only the variables that it uses"));
        }
    }
    answer.ok_or_else(|| {
        ReadError::new("nothing was given").with_help("give a name such as `p256`, or an expression such as `2^255-19`")
    })
}

fn check_definitions(statements: &[Statement]) -> Result<(), ReadError> {
    if let Some(excess) = statements.get(MAX_STATEMENTS) {
        let cause = format!("the text is past the limit of {MAX_STATEMENTS} statements");
        return Err(ReadError::at(excess.span.clone(), cause));
    }
    let mut defined = HashSet::new();
    for statement in statements {
        if let Some(label) = statement.labels.iter().find(|&&label| !defined.insert(label)) {
            return Err(ReadError::at(statement.span.clone(), format!("`{}` is defined twice", abridge(label))));
        }
    }
    match statements.iter().flat_map(variables_in).find(|(variable, _)| !defined.contains(variable)) {
        Some((word, span)) => Err(suggest::unknown_word(word, span.start)),
        None => Ok(()),
    }
}

fn variables_in<'a>(statement: &'a Statement) -> impl Iterator<Item = (&'a str, &'a Span)> {
    statement.sides.iter().flat_map(|side| &side.steps).filter_map(|(step, span)| match step {
        Step::Variable(variable) => Some((*variable, span)),
        _ => None,
    })
}

struct Evaluator<'a> {
    /// Labels of one statement share its value.
    variables: HashMap<&'a str, Rc<BigInt>>,
    work: u64,
}

impl<'a> Evaluator<'a> {
    fn statement(&mut self, statement: &Statement<'a>) -> Result<Outcome, ReadError> {
        let (first, others) = statement.sides.split_first().expect("a statement has a side");
        let value = self.expression(first)?;
        for side in others {
            let other = self.expression(side)?;
            if other != value {
                let help =
                    format!("the left is {}, and the right is {}", display::brief(&value), display::brief(&other));
                return Err(ReadError::at(first.span.start..side.span.end, "the two sides differ").with_help(help));
            }
        }
        let shared = Rc::new(value.clone());
        self.variables.extend(statement.labels.iter().map(|&label| (label, shared.clone())));
        let name = statement.sides.iter().find_map(|side| match side.steps[..] {
            [(Step::Name(name), _)] => Some(name),
            _ => None,
        });
        Ok(Outcome { value, span: first.span.clone(), name })
    }

    fn expression(&mut self, expression: &Expression) -> Result<BigInt, ReadError> {
        let pop = |stack: &mut Vec<BigInt>| stack.pop().expect("operands come before their operator");
        let mut stack = Vec::new();
        for (step, span) in &expression.steps {
            let value = match step {
                Step::Number(value) => BigInt::from((*value).clone()),
                Step::Name(name) => read::preset_value(name.preset).clone().into(),
                Step::Variable(variable) => BigInt::clone(&self.variables[variable]),
                Step::Negate => -pop(&mut stack),
                Step::Apply(operator) => {
                    let right = pop(&mut stack);
                    self.apply(*operator, pop(&mut stack), right).map_err(|error| error.with_span(span.clone()))?
                }
            };
            if value.bits() > MAX_INTERMEDIATE_BITS {
                return Err(too_large().with_span(span.clone()));
            }
            stack.push(value);
        }
        Ok(pop(&mut stack))
    }

    fn apply(&mut self, operator: Operator, left: BigInt, right: BigInt) -> Result<BigInt, ReadError> {
        let words = |value: &BigInt| value.bits().div_ceil(64);
        if matches!(operator, Operator::Multiply | Operator::Divide) {
            self.spend(words(&left) * words(&right))?;
        }
        match operator {
            Operator::Add => Ok(left + right),
            Operator::Subtract => Ok(left - right),
            Operator::Multiply => Ok(left * right),
            Operator::Divide => divide(&left, &right),
            Operator::Shift => Ok(left << small_exponent(&right)?),
            Operator::Power => {
                let result = power(&left, &right)?;
                self.spend(words(&result).pow(2))?;
                Ok(result)
            }
        }
    }

    fn spend(&mut self, work: u64) -> Result<(), ReadError> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(ReadError::new("the expression is past the limit on work: it has too many large products"));
        }
        Ok(())
    }
}

fn divide(dividend: &BigInt, divisor: &BigInt) -> Result<BigInt, ReadError> {
    if divisor.is_zero() {
        return Err(ReadError::new("division by zero"));
    }
    let (quotient, remainder) = dividend.div_mod_floor(divisor);
    if !remainder.is_zero() {
        return Err(ReadError::new(format!("the division is not exact: it leaves {}", display::brief(&remainder))));
    }
    Ok(quotient)
}

fn power(base: &BigInt, exponent: &BigInt) -> Result<BigInt, ReadError> {
    if base.bits() <= 1 && exponent.is_positive() {
        return Ok(if exponent.is_odd() { base.clone() } else { base.abs() });
    }
    let exponent = small_exponent(exponent)?;
    // A lower bound on the size. The true size is at most twice as much, which is cheap to compute and then refuse.
    if base.bits().saturating_sub(1) * u64::from(exponent) >= MAX_INTERMEDIATE_BITS {
        return Err(too_large());
    }
    Ok(base.pow(exponent))
}

fn small_exponent(exponent: &BigInt) -> Result<u32, ReadError> {
    if exponent.is_negative() {
        return Err(ReadError::new("an exponent or shift cannot be negative"));
    }
    exponent.to_u32().filter(|&exponent| u64::from(exponent) <= MAX_INTERMEDIATE_BITS).ok_or_else(too_large)
}

fn too_large() -> ReadError {
    ReadError::new(format!("this is past the limit of {MAX_INTERMEDIATE_BITS} bits on intermediate values"))
}
