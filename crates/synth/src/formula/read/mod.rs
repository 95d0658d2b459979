//! Reads the text of a formula. `docs/formulas.md` gives the language.

mod error;
mod lexer;
mod parser;

use std::collections::BTreeMap;
use std::fmt;

use limbsmith_ir::Expression;

pub use self::error::ReadError;
use self::error::{Line, Span};
use self::lexer::{Kind, Token};
use self::parser::Parser;
use super::nodes::Nodes;

/// The longest file that is read.
pub const MAX_TEXT_BYTES: usize = 1 << 18;
/// For inputs, and for outputs. C promises a function 127 parameters.
const MAX_NAMES: usize = 60;
const MAX_TITLE_LENGTH: usize = 64;
const REMARKS: [&str; 5] = ["source", "appliesto", "unified", "parameter", "assume"];

/// A formula as it was written. `Display` gives its text in a standard form, which reads as the same formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The name of its function, without the prefix.
    pub name: String,
    /// Whether its values are in Fp2.
    pub is_quadratic: bool,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// One node for each operator of the text. Operators that are written alike share one.
    pub(super) expression: Expression,
    pub(super) assignments: Vec<String>,
    /// For each node but the inputs, the first assignment that has it.
    pub(super) origins: Vec<Option<usize>>,
}

impl Source {
    /// Reads the contents of a file. Without a `name` line, the function is named after `stem`.
    pub fn read(stem: &str, contents: &[u8]) -> Result<Self, ReadError> {
        let text =
            limbsmith_text::decode(contents, MAX_TEXT_BYTES).map_err(|error| ReadError::new(error.to_string()))?;
        let text = limbsmith_text::tidy(&text);
        let (mut header, mut statements) = (Header::default(), Vec::new());
        for (text, number) in text.split('\n').zip(1..) {
            let line = Line { number, text };
            if is_remark(text) || header.take_name(line)? {
                continue;
            }
            for tokens in lexer::tokens(line)?.split(|token| token.is(";")) {
                let is_computed = matches!(tokens, [first, second, ..] if first.text == "compute" && !second.is("="));
                let tokens = &tokens[usize::from(is_computed)..];
                match tokens {
                    [] => {}
                    [target, equals, ..] if target.kind == Kind::Name && equals.is("=") => {
                        statements.push((line, tokens.to_vec()));
                    }
                    _ => header.take(line, tokens)?,
                }
            }
        }
        if statements.is_empty() {
            return Err(ReadError::new("it has no assignment").help("a formula has lines such as `r = a*b + c`"));
        }
        if header.outputs.is_empty() {
            let help = "list the inputs and the outputs on lines such as `in X1 Z1` and `out X3 Z3`";
            return Err(ReadError::new("it has no `out` line").help(help));
        }
        header.assign(stem, &statements)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "name {}", self.name)?;
        if self.is_quadratic {
            writeln!(out, "field fe2")?;
        }
        for (keyword, names) in [("in", &self.inputs), ("out", &self.outputs)] {
            if !names.is_empty() {
                writeln!(out, "{keyword} {}", names.join(" "))?;
            }
        }
        self.assignments.iter().try_for_each(|assignment| writeln!(out, "{assignment}"))
    }
}

/// What the lines that assign nothing say.
#[derive(Default)]
struct Header<'a> {
    name: Option<String>,
    is_quadratic: Option<bool>,
    inputs: Vec<(Line<'a>, Token)>,
    outputs: Vec<(Line<'a>, Token)>,
}

/// Whether it is a line by which the Explicit-Formulas Database describes a formula.
fn is_remark(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_keyword = words.next().is_some_and(|word| REMARKS.contains(&word));
    is_keyword && !words.next().is_some_and(|next| next.starts_with(['=', ':', '←']))
}

/// What cannot stand in an identifier becomes `_`, as in `add-2007-bl`.
fn identifier(title: &str) -> Option<String> {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("_")).filter(|name| (1..=MAX_TITLE_LENGTH).contains(&name.len()))
}

impl<'a> Header<'a> {
    /// Whether this is a `name` line. It is not cut into tokens, since it takes whatever a file's stem may be.
    fn take_name(&mut self, line: Line) -> Result<bool, ReadError> {
        let code = line.text.split('#').next().unwrap_or_default();
        let words: Vec<&str> = code.split_whitespace().collect();
        if words.first() != Some(&"name") || code.contains(['=', '←']) {
            return Ok(false);
        }
        let span: Span = code.len() - code.trim_start().len()..code.trim_end().len();
        let Some(name) = words.get(1).filter(|_| words.len() == 2).and_then(|word| identifier(word)) else {
            let cause = format!("`name` takes one word of up to {MAX_TITLE_LENGTH} ASCII letters and digits");
            return Err(line.error(&span, cause));
        };
        match self.name.replace(name) {
            Some(first) => Err(line.error(&span, format!("the formula is already named `{first}`"))),
            None => Ok(true),
        }
    }

    fn take(&mut self, line: Line<'a>, tokens: &[Token]) -> Result<(), ReadError> {
        let (keyword, rest) = (&tokens[0], &tokens[1..]);
        let whole = keyword.span.start..tokens[tokens.len() - 1].span.end;
        let list = match (&*keyword.text, rest) {
            ("in", _) => &mut self.inputs,
            ("out", _) => &mut self.outputs,
            ("field", [field]) if ["fe", "fe2"].contains(&&*field.text) => {
                return match self.is_quadratic.replace(field.text == "fe2") {
                    Some(_) => Err(line.error(&whole, "the field is already given")),
                    None => Ok(()),
                };
            }
            ("field", _) => return Err(line.error(&whole, "the field is `fe` or `fe2`")),
            _ => {
                let help = "a line is `NAME = VALUE`, or starts with `in`, `out`, `name`, `field` or `#`";
                return Err(line.error(&whole, "this is no assignment").help(help));
            }
        };
        for token in rest.iter().filter(|token| !token.is(",")) {
            let problem = match token.kind {
                Kind::Number | Kind::Symbol => format!("`{}` takes a list of names", keyword.text),
                _ if list.iter().any(|(_, known)| known.text == token.text) => {
                    format!("`{}` is listed twice", token.text)
                }
                _ if list.len() == MAX_NAMES => format!("`{}` takes at most {MAX_NAMES} names", keyword.text),
                _ => {
                    list.push((line, token.clone()));
                    continue;
                }
            };
            return Err(line.error(&token.span, problem));
        }
        Ok(())
    }

    fn assign(self, stem: &str, statements: &[(Line, Vec<Token>)]) -> Result<Source, ReadError> {
        let texts = |list: &[(Line, Token)]| list.iter().map(|(_, token)| token.text.clone()).collect::<Vec<_>>();
        let (inputs, outputs) = (texts(&self.inputs), texts(&self.outputs));
        let mut nodes = Nodes::with_inputs(inputs.len());
        let mut names: BTreeMap<String, usize> = inputs.iter().cloned().zip(0..).collect();
        let mut origins = vec![None; inputs.len()];
        for (index, (line, tokens)) in statements.iter().enumerate() {
            let node = Parser { line: *line, tokens, next: 2, names: &names, nodes: &mut nodes }.finish()?;
            names.insert(tokens[0].text.clone(), node);
            origins.resize(nodes.len(), Some(index));
        }
        let result = |(line, output): &(Line, Token)| match statements.iter().any(|(_, all)| all[0].text == output.text)
        {
            true => Ok(names[&output.text]),
            false => Err(line.error(&output.span, format!("the output `{}` is never assigned", output.text))),
        };
        let results = self.outputs.iter().map(result).collect::<Result<_, _>>()?;
        let unnamed = || ReadError::new("the file's name makes no name for a function").help("add a line `name NAME`");
        Ok(Source {
            name: self.name.or_else(|| identifier(stem)).ok_or_else(unnamed)?,
            is_quadratic: self.is_quadratic.unwrap_or(false),
            inputs,
            outputs,
            expression: nodes.finish(results),
            assignments: statements.iter().map(|(_, tokens)| lexer::spell(tokens)).collect(),
            origins,
        })
    }
}
