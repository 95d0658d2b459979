//! Lays out lines of Rust or Go: indentation, blocks and `//` comments.

use crate::c::text::{fill, harmless};

/// The width of a page. A tab counts as four.
pub const WIDTH: usize = 120;

pub struct Lines {
    text: String,
    indent: &'static str,
    depth: usize,
}

impl Lines {
    pub fn rust(depth: usize) -> Self {
        Self { text: String::new(), indent: "    ", depth }
    }

    pub fn go(depth: usize) -> Self {
        Self { text: String::new(), indent: "\t", depth }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// The columns that are left after the indentation.
    pub fn room(&self) -> usize {
        WIDTH.saturating_sub(4 * self.depth)
    }

    /// One line or several, each indented.
    pub fn line(&mut self, text: impl AsRef<str>) {
        for line in text.as_ref().lines() {
            let depth = if line.is_empty() { 0 } else { self.depth };
            self.text.extend(std::iter::repeat_n(self.indent, depth).chain([line, "\n"]));
        }
    }

    /// An empty line, unless this is the start of a block or there is one already.
    pub fn gap(&mut self) {
        if !(self.text.is_empty() || ["\n\n", "{\n", "(\n"].iter().any(|end| self.text.ends_with(end))) {
            self.text.push('\n');
        }
    }

    /// Lines that stand apart from those before them.
    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        self.gap();
        self.line(text);
    }

    pub fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()));
        self.depth += 1;
    }

    /// Starts a list in brackets. `head` ends with the opening one.
    pub fn open_list(&mut self, head: &str) {
        self.line(head);
        self.depth += 1;
    }

    pub fn close_list(&mut self, tail: &str) {
        self.depth -= 1;
        self.line(tail);
    }

    pub fn otherwise(&mut self) {
        self.depth -= 1;
        self.open("} else");
    }

    pub fn close(&mut self) {
        self.close_list("}");
    }

    /// The comment that opens a phase of a function.
    pub fn phase(&mut self, text: &str) {
        if !self.text.lines().next_back().is_some_and(|last| last.trim_start().starts_with("//")) {
            self.gap();
        }
        self.comment("//", &[text]);
    }

    /// A comment with one paragraph for each item, and `mark` before each line. None of it can become code.
    pub fn comment(&mut self, mark: &str, paragraphs: &[impl AsRef<str>]) {
        let room = self.room().saturating_sub(mark.len() + 1);
        for paragraph in paragraphs {
            // gofmt would take an indented line for code.
            let text = if self.indent == "\t" { paragraph.as_ref().trim_start() } else { paragraph.as_ref() };
            fill(&harmless(text), room).iter().for_each(|line| self.line(format!("{mark} {line}").trim_end()));
        }
    }
}

/// The digits of a literal.
pub(crate) fn digits(value: impl Into<u128>) -> String {
    match value.into() {
        small @ ..255 => small.to_string(),
        large => format!("{large:#x}"),
    }
}

/// Each place in `line`, with the count of the brackets that are open there.
pub(crate) fn depths(line: &str) -> impl Iterator<Item = (usize, i32)> {
    line.bytes().enumerate().scan(0, |open, (place, byte)| {
        let here = *open;
        *open += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        Some((place, here))
    })
}
