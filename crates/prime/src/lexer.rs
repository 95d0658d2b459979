//! Splits normalised text into tokens.

use std::collections::HashSet;

use num_bigint::BigUint;

use crate::error::{ReadError, Span};
use crate::literal::{Scanner, is_type_suffix};
use crate::names::{self, Name, is_word_character, leading_word};
use crate::suggest;

/// As in `NIST P 256 scalar`.
const MAX_WORDS_IN_NAME: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind<'a> {
    Number(BigUint),
    /// The name of a preset.
    Name(Name),
    /// A variable, a function or a part of a declaration.
    Word(&'a str),
    /// The `F_` of `F_p`.
    FieldIndex,
    /// `with`, `where`, `;` or `,`.
    Separator,
    Open(char),
    Close(char),
    Plus,
    Minus,
    Star,
    Slash,
    DoubleSlash,
    Caret,
    Shift,
    Equals,
    Colon,
    Dot,
    /// Always the last token.
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
    pub starts_line: bool,
}

pub(crate) fn tokenise(text: &str) -> Result<Vec<Token<'_>>, ReadError> {
    let mut lexer = Lexer {
        text,
        position: 0,
        tokens: Vec::new(),
        starts_line: false,
        variables: names::assigned_in(text),
        being_defined: None,
        suffixes: HashSet::new(),
        factors: HashSet::new(),
    };
    while let Some(c) = lexer.rest().chars().next() {
        lexer.step(c)?;
    }
    lexer.position = lexer.tokens.last().map_or(0, |last| last.span.end);
    lexer.push(Kind::End, 0);
    Ok(lexer.tokens)
}

struct Lexer<'a> {
    text: &'a str,
    position: usize,
    tokens: Vec<Token<'a>>,
    starts_line: bool,
    variables: HashSet<&'a str>,
    /// A variable cannot occur in its own definition, so `n = 7n` has a suffix.
    being_defined: Option<&'a str>,
    /// The letters after numbers that were taken as type suffixes, and those taken as variables.
    suffixes: HashSet<&'a str>,
    factors: HashSet<&'a str>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn push(&mut self, kind: Kind<'a>, length: usize) {
        let span = self.position..self.position + length;
        match (&kind, self.tokens.last().map(|last| &last.kind)) {
            (Kind::Equals, Some(Kind::Word(word))) => self.being_defined = Some(word),
            (Kind::Separator, _) => self.being_defined = None,
            _ => {}
        }
        self.position = span.end;
        self.tokens.push(Token { kind, span, starts_line: std::mem::take(&mut self.starts_line) });
    }

    fn is_variable(&self, word: &str) -> bool {
        self.variables.contains(word) && self.being_defined != Some(word)
    }

    fn scanner(&self) -> Scanner<'_> {
        Scanner { text: self.text, variables: &self.variables }
    }

    fn step(&mut self, c: char) -> Result<(), ReadError> {
        match c {
            ' ' | '\n' => {
                self.starts_line |= c == '\n';
                self.position += 1;
            }
            '"' | '\'' => match self.scanner().string_with_radix(self.position) {
                Some(literal) => self.push(Kind::Number(literal.value), literal.end - self.position),
                None => self.position += 1,
            },
            _ if is_word_character(c) => self.number_or_word()?,
            _ => self.punctuation(c)?,
        }
        Ok(())
    }

    fn punctuation(&mut self, c: char) -> Result<(), ReadError> {
        let (kind, length) = match (c, self.rest().chars().nth(1)) {
            ('*', Some('*')) => (Kind::Caret, 2),
            ('/', Some('/')) => (Kind::DoubleSlash, 2),
            ('<', Some('<')) => (Kind::Shift, 2),
            (':' | '=', Some('=')) => (Kind::Equals, 2),
            ('(' | '[' | '{', _) => (Kind::Open(c), 1),
            (')' | ']' | '}', _) => (Kind::Close(c), 1),
            (';' | ',', _) => (Kind::Separator, 1),
            ('+', _) => (Kind::Plus, 1),
            ('-', _) => (Kind::Minus, 1),
            ('*', _) => (Kind::Star, 1),
            ('/', _) => (Kind::Slash, 1),
            ('^', _) => (Kind::Caret, 1),
            ('=', _) => (Kind::Equals, 1),
            (':', _) => (Kind::Colon, 1),
            ('.', Some('0'..='9')) => {
                return Err(ReadError::at(self.position..self.position + 1, "an integer has no decimal point")
                    .with_help("multiply with `*`, and group digits with `_`, `,` or spaces"));
            }
            ('.', _) => (Kind::Dot, 1),
            _ => {
                return Err(ReadError::at(self.position..self.position + 1, format!("unexpected character `{c}`"))
                    .with_help("the operators are `+`, `-`, `*`, `/`, `^` and `<<`"));
            }
        };
        self.push(kind, length);
        Ok(())
    }

    fn number_or_word(&mut self) -> Result<(), ReadError> {
        let is_exponent = self.tokens.last().is_some_and(|last| last.kind == Kind::Caret);
        let word = leading_word(self.rest());
        // A byte of a dump, such as `ff:`, looks like a label.
        let is_label = self.variables.contains(word) && !self.rest()[word.len()..].starts_with(':');
        let literal = if is_label { None } else { self.scanner().literal(self.position, is_exponent)? };
        match literal {
            Some(literal) => {
                self.push(Kind::Number(literal.value), literal.end - self.position);
                self.letters_after_number(word)
            }
            None => {
                self.word(word);
                Ok(())
            }
        }
    }

    /// Tells a product (`36x`) from a suffix (`19n`) and a slip (`1O`). `number` is the word that began the literal.
    fn letters_after_number(&mut self, number: &str) -> Result<(), ReadError> {
        let letters = leading_word(self.rest());
        let span = self.position..self.position + letters.len();
        if letters.is_empty() {
            return Ok(());
        }
        if self.is_variable(letters) {
            self.factors.insert(letters);
            self.push(Kind::Word(letters), letters.len());
        } else if !is_type_suffix(letters) {
            return Err(suggest::letter_in_number(number, letters, span.start));
        } else if letters.len() == 1 && self.text[span.end..].starts_with('^') {
            // No language with suffixes writes powers with `^`, so `36u^4` is a term of a polynomial.
            return Err(suggest::unknown_word(letters, span.start));
        } else {
            self.suffixes.insert(letters);
            self.position = span.end;
            if let Some(number) = self.tokens.last_mut() {
                number.span.end = span.end;
            }
        }
        if self.suffixes.contains(letters) && self.factors.contains(letters) {
            return Err(ReadError::at(span, format!("`{letters}` may be a variable or a type suffix here"))
                .with_help("rename the variable"));
        }
        Ok(())
    }

    fn word(&mut self, word: &'a str) {
        let rest = self.rest();
        if names::is_connective(word) {
            return self.push(Kind::Separator, word.len());
        }
        if self.is_variable(word) && names::look_up(word).is_none() {
            return self.push(Kind::Word(word), word.len());
        }
        if let Some((name, length)) = leading_name(rest) {
            return self.push(Kind::Name(name), length);
        }
        let is_index = self.tokens.last().is_some_and(|last| last.kind == Kind::FieldIndex);
        if let Some(field) = ["F_", "GF_", "Z_"].into_iter().find(|field| word.starts_with(field) && !is_index) {
            return self.push(Kind::FieldIndex, field.len());
        }
        // Hyphens stay in an unknown word: `kyber-512` must not be read as 3329 - 512.
        let hyphenated = leading_hyphenated(rest);
        self.push(Kind::Word(hyphenated), hyphenated.len());
    }
}

fn leading_hyphenated(text: &str) -> &str {
    text[..text.find(|c| !is_word_character(c) && c != '-').unwrap_or(text.len())].trim_end_matches('-')
}

/// The longest name of a preset that `text` starts with, and its length. It may have spaces, as in `NIST P-256`.
fn leading_name(text: &str) -> Option<(Name, usize)> {
    let text = &text[..text.len().min(2 * names::MAX_NAME_BYTES)];
    let mut longest = None;
    let mut start = 0;
    for _ in 0..MAX_WORDS_IN_NAME {
        let end = start + leading_hyphenated(&text[start..]).len();
        if end > names::MAX_NAME_BYTES {
            break;
        }
        longest = names::look_up(&text[..end]).map(|name| (name, end)).or(longest);
        if !text[end..].strip_prefix(' ').is_some_and(|next| next.starts_with(is_word_character)) {
            break;
        }
        start = end + 1;
    }
    longest
}
