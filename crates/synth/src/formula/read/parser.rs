//! The right side of an assignment.

use std::collections::BTreeMap;

use limbsmith_ir::Node;
use num_bigint::BigInt;
use num_traits::Signed;

use super::error::{Line, ReadError};
use super::lexer::{Kind, Token, starts_a_factor};
use crate::formula::nodes::{HALF, Nodes};

const MAX_NESTING: usize = 64;
/// Twice the longest prime.
const MAX_CONSTANT_BITS: u64 = 1 << 14;
const MAX_OPERATIONS: usize = 2000;

const INVERT: &str = "compute the inverse with `inv`, and pass it as an input";

pub(super) struct Parser<'a> {
    pub line: Line<'a>,
    /// The whole statement. `next` is never 0.
    pub tokens: &'a [Token],
    pub next: usize,
    /// The node that each name has now.
    pub names: &'a BTreeMap<String, usize>,
    pub nodes: &'a mut Nodes,
}

type Parsed = Result<usize, ReadError>;

impl<'a> Parser<'a> {
    /// The node of all that is left of the statement.
    pub fn finish(mut self) -> Parsed {
        let node = self.sum(0)?;
        match self.tokens.get(self.next) {
            None => Ok(node),
            Some(token) => Err(self.out_of_place(token)),
        }
    }

    fn error(&self, token: &Token, cause: impl Into<String>) -> ReadError {
        self.line.error(&token.span, cause)
    }

    /// For a token that follows a whole value.
    fn out_of_place(&self, token: &Token) -> ReadError {
        match &*token.text {
            ")" => self.error(token, "this bracket closes nothing"),
            "=" | "," => self.error(token, format!("unexpected `{}`", token.text)).help("a line sets one name"),
            _ => self.error(token, "an operator is missing before this").help("a product is written with `*`"),
        }
    }

    fn take(&mut self, symbols: &[&str]) -> Option<&'a Token> {
        let token = self.tokens.get(self.next).filter(|token| symbols.iter().any(|symbol| token.is(symbol)))?;
        self.next += 1;
        Some(token)
    }

    fn advance(&mut self) -> Result<&'a Token, ReadError> {
        let last = &self.tokens[self.next - 1];
        self.next += 1;
        self.tokens.get(self.next - 1).ok_or_else(|| self.error(last, format!("a value must follow `{}`", last.text)))
    }

    fn push(&mut self, token: &Token, node: Node) -> Parsed {
        let index = self.nodes.push(node);
        match index < MAX_OPERATIONS {
            true => Ok(index),
            false => Err(self.error(token, format!("a formula has at most {MAX_OPERATIONS} operations"))),
        }
    }

    fn sum(&mut self, depth: usize) -> Parsed {
        let mut total = self.product(depth)?;
        while let Some(sign) = self.take(&["+", "-"]) {
            let term = self.product(depth)?;
            total = self.push(sign, if sign.is("+") { Node::Add(total, term) } else { Node::Sub(total, term) })?;
        }
        Ok(total)
    }

    fn product(&mut self, depth: usize) -> Parsed {
        let mut product = self.signed(depth)?;
        let mut has_divided = false;
        loop {
            let (operator, is_written) = match (self.take(&["*", "/"]), self.tokens.get(self.next)) {
                (Some(operator), _) => (operator, true),
                (None, Some(factor)) if starts_a_factor(self.tokens, self.next) => (factor, false),
                _ => return Ok(product),
            };
            if !is_written && has_divided {
                return Err(self.error(operator, "this factor may or may not be in the divisor").help("add brackets"));
            }
            let right = self.signed(depth)?;
            // `7 (0x7)` is how OpenSSL writes one number.
            if !is_written
                && [product, right].iter().all(|&node| self.nodes.constant_at(node).is_some())
                && operator.is("(")
            {
                return Err(self.error(operator, "two constants stand side by side").help("multiply them with `*`"));
            }
            has_divided = operator.is("/");
            product = match has_divided {
                true => self.quotient(operator, product, right)?,
                false => self.push(operator, Node::Mul(product, right))?,
            };
        }
    }

    fn quotient(&mut self, slash: &Token, dividend: usize, divisor: usize) -> Parsed {
        let is_power_of_two = |constant: &BigInt| constant.is_positive() && constant.magnitude().count_ones() == 1;
        let Some(divisor) = self.nodes.constant_at(divisor).filter(is_power_of_two) else {
            return Err(self.error(slash, "a formula divides only by a power of two").help(INVERT));
        };
        let half = self.push(slash, HALF)?;
        (1..divisor.bits()).try_fold(dividend, |whole, _| self.push(slash, Node::Mul(whole, half)))
    }

    fn signed(&mut self, depth: usize) -> Parsed {
        let sign = self.take(&["+", "-"]);
        let value = self.power(depth)?;
        let Some(minus) = sign.filter(|sign| sign.is("-")) else { return Ok(value) };
        if let Some(constant) = self.nodes.constant_at(value) {
            return self.push(minus, Node::Constant(-constant));
        }
        let zero = self.push(minus, Node::Constant(BigInt::ZERO))?;
        self.push(minus, Node::Sub(zero, value))
    }

    fn power(&mut self, depth: usize) -> Parsed {
        let base = self.atom(depth)?;
        let Some(caret) = self.take(&["^"]) else { return Ok(base) };
        let exponent = self.exponent()?;
        if let Some(second) = self.take(&["^"]) {
            return Err(self.error(second, "a power of a power needs brackets").help("write (a^2)^3, or a^8"));
        }
        match self.nodes.constant_at(base) {
            Some(constant) if constant.bits().saturating_sub(1) * u64::from(exponent) >= MAX_CONSTANT_BITS => {
                Err(self.too_long(caret))
            }
            Some(constant) => self.constant(caret, constant.pow(exponent)),
            None if exponent == 0 => self.constant(caret, 1.into()),
            None => (0..exponent.ilog2()).rev().try_fold(base, |power, bit| {
                let square = self.push(caret, Node::Mul(power, power))?;
                if exponent >> bit & 1 == 1 { self.push(caret, Node::Mul(square, base)) } else { Ok(square) }
            }),
        }
    }

    fn exponent(&mut self) -> Result<u32, ReadError> {
        let bracket = self.take(&["("]);
        let token = self.advance()?;
        if token.is("-") {
            return Err(self.error(token, "an exponent cannot be negative").help(INVERT));
        }
        if token.kind != Kind::Number || (bracket.is_some() && self.take(&[")"]).is_none()) {
            return Err(self.error(token, "an exponent is one integer, written out"));
        }
        let exponent = self.number(token)?.try_into();
        exponent.map_err(|_| self.error(token, "an exponent is below 2^32").help("`pow` takes any exponent"))
    }

    fn atom(&mut self, depth: usize) -> Parsed {
        let token = self.advance()?;
        match token.kind {
            Kind::Number => self.constant(token, self.number(token)?),
            Kind::Name => self.names.get(&token.text).copied().ok_or_else(|| self.unknown(token)),
            _ if !token.is("(") => Err(self.error(token, format!("a value must stand where `{}` is", token.text))),
            _ if depth == MAX_NESTING => Err(self.error(token, format!("brackets nest at most {MAX_NESTING} deep"))),
            _ => {
                let inner = self.sum(depth + 1)?;
                match (self.take(&[")"]), self.tokens.get(self.next)) {
                    (Some(_), _) => Ok(inner),
                    (None, Some(other)) => Err(self.out_of_place(other)),
                    (None, None) => Err(self.error(token, "this bracket is never closed")),
                }
            }
        }
    }

    fn number(&self, token: &Token) -> Result<BigInt, ReadError> {
        let text = token.text.to_ascii_lowercase();
        let (digits, radix) = text.strip_prefix("0x").map_or((&*text, 10), |digits| (digits, 16));
        let help = "a constant is decimal, or hex after `0x`; a product is written with `*`";
        BigInt::parse_bytes(digits.as_bytes(), radix).ok_or_else(|| self.error(token, "this is no integer").help(help))
    }

    fn constant(&mut self, token: &Token, value: BigInt) -> Parsed {
        if value.bits() > MAX_CONSTANT_BITS {
            Err(self.too_long(token))
        } else {
            self.push(token, Node::Constant(value))
        }
    }

    fn too_long(&self, token: &Token) -> ReadError {
        self.error(token, format!("a constant has at most {MAX_CONSTANT_BITS} bits"))
    }

    fn unknown(&self, token: &Token) -> ReadError {
        let name = &token.text;
        if self.tokens.get(self.next).is_some_and(|next| next.is("(")) {
            return self.error(token, format!("`{name}` is unknown: a formula calls no functions"));
        }
        let mut help = "list it after `in`, or assign it on an earlier line".to_string();
        if let Some(known) = self.names.keys().find(|known| known.eq_ignore_ascii_case(name)) {
            help += &format!("; `{known}` differs only in case");
        }
        // A superscript that is copied from a web page comes down to the line.
        if let Some(base) = name.strip_suffix('2').filter(|base| self.names.contains_key(*base)) {
            help += &format!("; a square is written {base}^2");
        }
        self.error(token, format!("`{name}` has no value here")).help(help)
    }
}
