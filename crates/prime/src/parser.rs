//! Parses tokens into statements whose expressions are in postfix order, so that nothing later needs to recurse.
//!
//! ```text
//! text      = statement (separator statement)*
//! statement = label* sum ("=" sum)*
//! sum       = product (("+" | "-") product)* | product "<<" signed
//! product   = signed (("*" | "/") signed | power)*
//! signed    = ("+" | "-")* power
//! power     = primary (".pow" "(" sum ")")? ("^" signed)?
//! primary   = number ("(" number ")")? | name | variable | "(" sum ")" | function "(" sum ")" | "F_" primary
//! ```

use num_bigint::BigUint;

use crate::MAX_NESTING;
use crate::error::{ReadError, Span, abridge};
use crate::lexer::{Kind, Token};
use crate::names::Name;

/// Functions that stand for their argument: fields, and conversions to big integers.
const WRAPPERS: &[&str] = &[
    "GF",
    "F",
    "Fp",
    "FiniteField",
    "GaloisField",
    "PrimeField",
    "Zmod",
    "Integers",
    "IntegerModRing",
    "ZZ",
    "Integer",
    "int",
    "mpz",
    "BigInt",
    "BigInteger",
    "UINT32_C",
    "UINT64_C",
];

/// The keyword arguments of Sage's `GF` and `Zmod`.
const FIELD_OPTIONS: &[&str] = &[
    "name",
    "names",
    "modulus",
    "impl",
    "proof",
    "check_prime",
    "check_irreducible",
    "repr",
    "elem_cache",
    "is_field",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Shift,
}

#[derive(Debug)]
pub(crate) enum Step<'a> {
    Number(&'a BigUint),
    Name(Name),
    Variable(&'a str),
    Negate,
    Apply(Operator),
}

pub(crate) struct Expression<'a> {
    /// Each step comes with the text whose value it leaves on the stack.
    pub steps: Vec<(Step<'a>, Span)>,
    pub span: Span,
}

/// `p = 15*2^27 + 1 = 2013265921` has one label and two sides.
pub(crate) struct Statement<'a> {
    pub labels: Vec<&'a str>,
    pub sides: Vec<Expression<'a>>,
    pub span: Span,
}

/// `tokens` come from `text`, and end with [`Kind::End`].
pub(crate) fn parse<'a>(text: &'a str, tokens: &'a [Token<'a>]) -> Result<Vec<Statement<'a>>, ReadError> {
    let mut parser = Parser { text, tokens, position: 0, depth: 0, steps: Vec::new() };
    let mut statements = Vec::new();
    loop {
        while parser.eat(&Kind::Separator) {}
        if parser.peek().kind == Kind::End {
            return Ok(statements);
        }
        statements.push(parser.statement()?);
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    position: usize,
    depth: usize,
    steps: Vec<(Step<'a>, Span)>,
}

impl<'a> Parser<'a> {
    fn ahead(&self, distance: usize) -> &'a Token<'a> {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &'a Token<'a> {
        self.ahead(0)
    }

    fn eat(&mut self, kind: &Kind) -> bool {
        let found = self.peek().kind == *kind;
        self.position += usize::from(found);
        found
    }

    /// From `start` to the end of the last token consumed.
    fn since(&self, start: usize) -> Span {
        start..self.tokens[self.position - 1].span.end
    }

    fn emit(&mut self, step: Step<'a>, start: usize) {
        self.steps.push((step, self.since(start)));
    }

    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Result<(), ReadError>) -> Result<(), ReadError> {
        if self.depth == MAX_NESTING {
            let opener = self.tokens[self.position - 1].span.clone();
            return Err(ReadError::at(opener, format!("the nesting is past the limit of {MAX_NESTING} levels")));
        }
        self.depth += 1;
        rule(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self) -> Result<Statement<'a>, ReadError> {
        let start = self.peek().span.start;
        let (mut labels, mut sides) = (Vec::new(), Vec::new());
        while let Some((label, length)) = self.label() {
            let span = label.span.clone();
            match label.kind {
                // A preset's name is a claim, which the other side must bear out.
                Kind::Name(name) => sides.push(Expression { steps: vec![(Step::Name(name), span.clone())], span }),
                _ => labels.push(&self.text[span]),
            }
            self.position += length;
        }
        loop {
            let side_start = self.peek().span.start;
            self.sum()?;
            sides.push(Expression { steps: std::mem::take(&mut self.steps), span: self.since(side_start) });
            if !self.eat(&Kind::Equals) {
                break;
            }
        }
        let span = self.since(start);
        self.eat(&Kind::Dot);
        let next = self.peek();
        if matches!(next.kind, Kind::End | Kind::Separator) || (next.starts_line && self.label().is_some()) {
            return Ok(Statement { labels, sides, span });
        }
        Err(self.unexpected("an operator"))
    }

    /// The name declared by a leading `p =`, `p(x) =`, `Prime:` or `const P: u64 =`, and how many tokens that takes.
    fn label(&self) -> Option<(&'a Token<'a>, usize)> {
        let kind = |distance| &self.ahead(distance).kind;
        let words = (0..).take_while(|&distance| matches!(kind(distance), Kind::Word(_) | Kind::Name(_))).count();
        let name = self.ahead(words.checked_sub(1)?);
        let is_wrapper = matches!(name.kind, Kind::Word(word) if WRAPPERS.contains(&word));
        let punctuation = match [0, 1, 2, 3].map(|distance| kind(words + distance)) {
            [Kind::Colon, Kind::Word(_), Kind::Equals, _] => 3,
            [Kind::Equals | Kind::Colon, ..] => 1,
            [Kind::Open('('), Kind::Word(_), Kind::Close(')'), Kind::Equals] if !is_wrapper => 4,
            _ => return None,
        };
        // Words such as `const` are skipped, but a preset or the end of an earlier line must not be.
        let skips_only_keywords =
            (1..words).all(|word| matches!(kind(word - 1), Kind::Word(_)) && !self.ahead(word).starts_line);
        skips_only_keywords.then_some((name, words + punctuation))
    }

    fn sum(&mut self) -> Result<(), ReadError> {
        let start = self.peek().span.start;
        self.product()?;
        let shift = self.peek();
        if self.eat(&Kind::Shift) {
            self.signed()?;
            self.emit(Step::Apply(Operator::Shift), start);
            return match self.peek().kind {
                Kind::Plus | Kind::Minus | Kind::Star | Kind::Slash | Kind::Shift => Err(ambiguous_shift(shift)),
                _ => Ok(()),
            };
        }
        loop {
            let operator = match self.peek().kind {
                Kind::Plus => Operator::Add,
                Kind::Minus => Operator::Subtract,
                Kind::Shift => return Err(ambiguous_shift(self.peek())),
                _ => return Ok(()),
            };
            self.position += 1;
            self.product()?;
            self.emit(Step::Apply(operator), start);
        }
    }

    fn product(&mut self) -> Result<(), ReadError> {
        let start = self.peek().span.start;
        self.signed()?;
        let mut operator = Operator::Multiply;
        loop {
            if self.eat(&Kind::Star) {
                operator = Operator::Multiply;
            } else if self.eat(&Kind::Slash) || self.eat(&Kind::DoubleSlash) {
                operator = Operator::Divide;
            } else if !self.at_implicit_factor() {
                return Ok(());
            } else if operator == Operator::Divide {
                return Err(ReadError::at(self.peek().span.clone(), "this factor may or may not be in the divisor")
                    .with_help("add brackets: `a/(b*c)` or `(a/b)*c`"));
            }
            self.signed()?;
            self.emit(Step::Apply(operator), start);
        }
    }

    /// A bare number is no such factor: `2^255 19` has more likely lost a sign than a `*`.
    fn at_implicit_factor(&self) -> bool {
        let follows_power = matches!(self.steps.last(), Some((Step::Apply(Operator::Power), _)));
        !self.peek().starts_line
            && match self.peek().kind {
                Kind::Open(_) | Kind::Word(_) => true,
                Kind::Number(_) => follows_power && self.ahead(1).kind == Kind::Caret,
                _ => false,
            }
    }

    fn signed(&mut self) -> Result<(), ReadError> {
        let start = self.peek().span.start;
        let mut is_negative = false;
        while let sign @ (Kind::Plus | Kind::Minus) = &self.peek().kind {
            is_negative ^= *sign == Kind::Minus;
            self.position += 1;
        }
        self.power()?;
        if is_negative {
            self.emit(Step::Negate, start);
        }
        Ok(())
    }

    fn power(&mut self) -> Result<(), ReadError> {
        let start = self.peek().span.start;
        self.primary()?;
        if self.peek().kind == Kind::Dot && self.ahead(1).kind == Kind::Word("pow") {
            self.position += 2;
            self.bracketed(Self::sum)?;
            self.emit(Step::Apply(Operator::Power), start);
        }
        if self.eat(&Kind::Caret) {
            self.nested(Self::signed)?;
            self.emit(Step::Apply(Operator::Power), start);
        }
        Ok(())
    }

    fn primary(&mut self) -> Result<(), ReadError> {
        if matches!((&self.peek().kind, &self.ahead(1).kind), (Kind::Word("new"), Kind::Word("BigInteger"))) {
            self.position += 1;
        }
        let token = self.peek();
        let is_call = matches!(self.ahead(1).kind, Kind::Open(_));
        let step = match &token.kind {
            Kind::Open(_) => return self.bracketed(Self::sum),
            Kind::FieldIndex => {
                self.position += 1;
                return self.nested(Self::primary);
            }
            Kind::Word(word) if is_call && WRAPPERS.contains(word) => {
                self.position += 1;
                return self.bracketed(Self::first_argument);
            }
            Kind::Word("pow") if is_call => {
                self.position += 1;
                self.bracketed(Self::two_arguments)?;
                Step::Apply(Operator::Power)
            }
            Kind::Word("frac") if is_call => {
                self.position += 1;
                self.bracketed(Self::sum)?;
                self.bracketed(Self::sum)?;
                Step::Apply(Operator::Divide)
            }
            Kind::Number(value) => {
                self.position += 1;
                self.restatement(token, value)?;
                Step::Number(value)
            }
            Kind::Name(name) => self.take(Step::Name(*name)),
            Kind::Word(word) => self.take(Step::Variable(word)),
            _ => return Err(self.unexpected("a number")),
        };
        self.emit(step, token.span.start);
        Ok(())
    }

    fn take(&mut self, step: Step<'a>) -> Step<'a> {
        self.position += 1;
        step
    }

    /// Skips the `(0x7)` of `7 (0x7)`, as OpenSSL writes a small number, or the `(7)` of `0x7 (7)`.
    fn restatement(&mut self, first: &Token, value: &BigUint) -> Result<(), ReadError> {
        let is_hex = |token: &Token| self.text[token.span.clone()].to_ascii_lowercase().starts_with("0x");
        let signs = usize::from(self.ahead(1).kind == Kind::Minus);
        let (open, second, close) = (self.peek(), self.ahead(1 + signs), self.ahead(2 + signs));
        let (Kind::Open('('), Kind::Number(again), Kind::Close(')')) = (&open.kind, &second.kind, &close.kind) else {
            return Ok(());
        };
        let is_negative = self.position > 1 && self.tokens[self.position - 2].kind == Kind::Minus;
        let agrees = again == value && (signs == 0 || is_negative);
        if is_hex(first) == is_hex(second) || !agrees && first.span.end == open.span.start {
            return Ok(());
        } else if !agrees {
            return Err(ReadError::at(
                first.span.start..close.span.end,
                "the decimal and the hex of this number differ",
            )
            .with_help("if this is a product, write it with `*`"));
        }
        self.position += 3 + signs;
        Ok(())
    }

    /// The argument of a wrapper. The options of Sage's fields may follow, and do not change the prime.
    fn first_argument(&mut self) -> Result<(), ReadError> {
        self.sum()?;
        while self.peek().kind == Kind::Separator {
            let (option, is_keyword) = (self.ahead(1), self.ahead(2).kind == Kind::Equals);
            let is_quoted = self.text[..option.span.start].ends_with(['\'', '"']);
            if !matches!(option.kind, Kind::Word(word) if is_quoted || is_keyword && FIELD_OPTIONS.contains(&word)) {
                break;
            }
            self.position += 2;
            let mut depth = 0usize;
            loop {
                match (&self.peek().kind, depth) {
                    (Kind::End, _) | (Kind::Separator | Kind::Close(_), 0) => break,
                    (Kind::Open(_), _) => depth += 1,
                    (Kind::Close(_), _) => depth -= 1,
                    _ => {}
                }
                self.position += 1;
            }
        }
        Ok(())
    }

    fn two_arguments(&mut self) -> Result<(), ReadError> {
        self.sum()?;
        if !self.eat(&Kind::Separator) {
            return Err(self.unexpected("`,`"));
        }
        self.sum()
    }

    fn bracketed(&mut self, inside: fn(&mut Self) -> Result<(), ReadError>) -> Result<(), ReadError> {
        let open = self.peek();
        let close = match open.kind {
            Kind::Open('[') => ']',
            Kind::Open('{') => '}',
            Kind::Open(_) => ')',
            _ => return Err(self.unexpected("a bracket")),
        };
        self.position += 1;
        self.nested(inside)?;
        if self.peek().kind == Kind::End {
            return Err(ReadError::at(open.span.clone(), "this bracket is never closed"));
        }
        if self.eat(&Kind::Close(close)) { Ok(()) } else { Err(self.unexpected(&format!("an operator or `{close}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> ReadError {
        let token = self.peek();
        let cause = match token.kind {
            Kind::End => format!("the expression stops early: {wanted} should follow"),
            Kind::Close(_) if self.depth == 0 => "this bracket was never opened".to_owned(),
            Kind::Number(_) => {
                return ReadError::at(token.span.clone(), format!("expected {wanted}, found a number"))
                    .with_help("if this is a product, write it with `*`");
            }
            _ => format!("expected {wanted}, found `{}`", abridge(&self.text[token.span.clone()])),
        };
        ReadError::at(token.span.clone(), cause)
    }
}

/// `1<<255 - 19` is 2^255 - 19 in Go, but 2^236 in C, Python and Rust.
fn ambiguous_shift(shift: &Token) -> ReadError {
    ReadError::at(shift.span.clone(), "languages disagree on how tightly `<<` binds")
        .with_help("put the shift in brackets, as in `(1 << 255) - 19`")
}
