//! Turns pasted text into plain ASCII without markup or comments, and remembers where each byte came from.

use std::collections::HashSet;

use crate::error::{ReadError, Span};
use crate::{markup, names};

/// Printable ASCII, spaces and newlines.
#[derive(Default)]
pub(crate) struct Normalised {
    pub text: String,
    /// For each byte of `text`, its source in the original.
    origins: Vec<Span>,
}

impl Normalised {
    /// Maps a span of `text` to the original. An empty span stays empty, just after the byte before it.
    pub fn original_span(&self, span: Span) -> Span {
        let end = span.end.checked_sub(1).map_or(0, |last| self.origins[last].end);
        if span.is_empty() { end..end } else { self.origins[span.start].start..end }
    }
}

/// Unlike those of later steps, the errors of this one already point into the original.
pub(crate) fn normalise(source: &str) -> Result<Normalised, ReadError> {
    let mut normaliser = Normaliser {
        source,
        position: 0,
        output: Normalised::default(),
        braces_kept: Vec::new(),
        open_dollar: None,
        is_latex: source.contains(['$', '\\', '{']),
        variables: names::assigned_in(source),
    };
    while let Some(c) = normaliser.rest().chars().next() {
        normaliser.step(c)?;
    }
    match normaliser.open_dollar {
        // `$11` is hex in Pascal and in many assemblers.
        Some(span) => Err(ReadError::at(span, "this `$` is never closed").with_help("hex is written with `0x`")),
        None => Ok(normaliser.output),
    }
}

struct Normaliser<'a> {
    source: &'a str,
    position: usize,
    output: Normalised,
    /// For each open `{`, whether it groups arithmetic rather than belonging to markup.
    braces_kept: Vec<bool>,
    open_dollar: Option<Span>,
    is_latex: bool,
    variables: HashSet<&'a str>,
}

impl<'a> Normaliser<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn next_bytes(&self, length: usize) -> Span {
        self.position..self.position + length
    }

    /// Consumes `length` bytes of the source, and writes `ascii` for them.
    fn replace(&mut self, length: usize, ascii: &str) {
        self.output.origins.extend(std::iter::repeat_n(self.next_bytes(length), ascii.len()));
        self.output.text.push_str(ascii);
        self.position += length;
    }

    fn step(&mut self, c: char) -> Result<(), ReadError> {
        let rest = self.rest();
        match c {
            '#' if rest.starts_with("#define ") => self.define(),
            '#' => self.skip_line(),
            '/' if rest.starts_with("//") && self.slashes_divide() => self.replace(2, "//"),
            '/' if rest.starts_with("//") => self.skip_line(),
            '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(length) => self.replace(length + 4, " "),
                None => return Err(ReadError::at(self.next_bytes(2), "this comment is never closed")),
            },
            '\r' if rest.starts_with("\r\n") => self.replace(2, "\n"),
            '\\' => self.backslash()?,
            '$' => {
                let length = if rest.starts_with("$$") { 2 } else { 1 };
                self.open_dollar = self.open_dollar.take().xor(Some(self.next_bytes(length)));
                self.replace(length, "");
            }
            '~' if self.is_latex => self.replace(1, " "),
            '{' if rest.starts_with("{,}") => self.replace(3, ","),
            '{' => {
                // `p_{256}` is one name, but `F_{2^{61}-1}` holds arithmetic.
                let after_word = rest[1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric());
                let is_index = after_word.starts_with('}') || after_word.starts_with("\\text");
                let kept = !(self.output.text.ends_with('_') && is_index);
                self.braces_kept.push(kept);
                self.replace(1, if kept { "{" } else { "" });
            }
            '}' => {
                let kept = self.braces_kept.pop().unwrap_or(true);
                self.replace(1, if kept { "}" } else { "" });
            }
            '.' | '<' if self.output.text.ends_with(names::is_word_character) && generators(rest).is_some() => {
                self.replace(generators(rest).unwrap_or(1), "");
            }
            '<' => {
                let (ascii, length) = markup::html_tag(rest).unwrap_or(("<", 1));
                self.replace(length, ascii);
            }
            '&' => {
                let (c, length) = markup::html_entity(rest).unwrap_or(('&', 1));
                self.character(c, length)?;
            }
            '"' => match string_joint(rest) {
                Some(length) => self.replace(length, ""),
                None => self.replace(1, "\""),
            },
            _ if markup::superscript(c).is_some() => self.script("^(", markup::superscript, ")"),
            _ if markup::subscript(c).is_some() => self.script("_", markup::subscript, ""),
            _ => self.character(c, c.len_utf8())?,
        }
        Ok(())
    }

    fn character(&mut self, c: char, length: usize) -> Result<(), ReadError> {
        match (markup::symbol(c), limbsmith_text::plain(c)) {
            (Some(ascii), _) => self.replace(length, ascii),
            (None, None) => self.replace(length, ""),
            (None, Some(ascii @ (' '..='~' | '\n'))) => self.replace(length, ascii.encode_utf8(&mut [0; 4])),
            (None, Some(_)) => {
                let cause = format!("unexpected character `{}` (U+{:04X})", c.escape_debug(), u32::from(c));
                return Err(ReadError::at(self.next_bytes(length), cause));
            }
        }
        Ok(())
    }

    /// Rewrites a run of raised or lowered characters between `open` and `close`.
    fn script(&mut self, open: &str, ascii: fn(char) -> Option<char>, close: &str) {
        self.replace(0, open);
        for (c, plain) in self.rest().chars().map_while(|c| Some((c, ascii(c)?))) {
            self.replace(c.len_utf8(), plain.encode_utf8(&mut [0; 4]));
        }
        self.replace(0, close);
    }

    fn skip_line(&mut self) {
        self.position += self.rest().find(['\n', '\r']).unwrap_or(self.rest().len());
    }

    /// `#define P` becomes `P =`.
    fn define(&mut self) {
        let named = self.rest()["#define".len()..].trim_start();
        self.position = self.source.len() - named.len();
        let name = names::leading_word(named);
        self.replace(name.len(), &format!("{name} ="));
    }

    /// `//` divides in Python and starts a comment in C. It divides when arithmetic stands on both sides.
    fn slashes_divide(&self) -> bool {
        let follows_value =
            self.output.text.trim_end_matches(' ').ends_with(|c: char| c.is_ascii_alphanumeric() || ")]}".contains(c));
        let tail = self.rest()[2..].split("//").next().unwrap_or_default();
        let tail = tail.split(['\n', '\r', '#', ';', ',']).next().unwrap_or_default();
        let mut words = tail
            .split(|c: char| !c.is_alphanumeric() && !"_=".contains(c))
            .filter(|word| !word.is_empty())
            .take_while(|word| !names::is_connective(word))
            .peekable();
        let is_arithmetic = |word: &str| {
            let is_term = word.len() == 1 || word.starts_with(char::is_numeric) || self.variables.contains(word);
            is_term && !word.contains('=')
        };
        follows_value && words.peek().is_some() && words.all(is_arithmetic)
    }

    /// A continued line or a LaTeX command.
    fn backslash(&mut self) -> Result<(), ReadError> {
        let after = &self.rest()[1..];
        if let Some(next_line) = after.strip_prefix("\r\n").or(after.strip_prefix('\n')) {
            self.position = self.source.len() - next_line.trim_start().len();
            return Ok(());
        }
        let letters = after.bytes().take_while(u8::is_ascii_alphabetic).count();
        let name = &after[..letters.max(after.chars().next().map_or(0, char::len_utf8))];
        let length = 1 + name.len();
        if let Some(ascii) = markup::latex_command(name) {
            self.replace(length, ascii);
        } else if markup::is_latex_font(name) {
            self.position = self.source.len() - after[name.len()..].trim_start().len();
            if self.rest().starts_with('{') {
                self.braces_kept.push(false);
                self.position += 1;
            }
        } else {
            return Err(ReadError::at(self.next_bytes(length), "this LaTeX command is not supported"));
        }
        Ok(())
    }
}

/// The length of the `.<x>` or `<x>` by which Sage and Magma name a generator, on the left of an assignment.
fn generators(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('.').unwrap_or(text).strip_prefix('<')?;
    let after = inside.trim_start_matches(|c| names::is_word_character(c) || c == ',' || c == ' ').strip_prefix('>')?;
    let assigned = after.trim_start_matches(' ');
    // In `p<sub>1</sub> = 7` no assignment follows the first tag.
    (assigned.starts_with('=') || assigned.starts_with(":=")).then_some(text.len() - after.len())
}

/// The length of the `" "` or `" + "` with which source code joins two halves of a long string.
fn string_joint(text: &str) -> Option<usize> {
    let gap = text[1..].trim_start();
    let second_half = gap.strip_prefix('+').unwrap_or(gap).trim_start().strip_prefix('"')?;
    Some(text.len() - second_half.len())
}
