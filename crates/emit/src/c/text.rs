//! Lays out lines of C: indentation, wrapping and comments.

const WIDTH: usize = 120;
const INDENT: &str = "    ";

#[derive(Default)]
pub struct Writer {
    text: String,
    depth: usize,
}

impl Writer {
    /// A writer for the inside of a function.
    pub fn body() -> Self {
        Self { text: String::new(), depth: 1 }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// Text that is laid out already.
    pub fn verbatim(&mut self, text: &str) {
        self.text += text;
    }

    /// One statement or declaration, wrapped at its outermost operators.
    pub fn line(&mut self, line: impl AsRef<str>) {
        let (mut rest, mut depth, mut brackets) = (line.as_ref(), self.depth, 0);
        while let Some(cut) = best_break(rest, WIDTH.saturating_sub(depth * INDENT.len()), &mut brackets) {
            self.push(depth, &rest[..cut]);
            (rest, depth) = (&rest[cut + 1..], self.depth + 1);
        }
        self.push(depth, rest);
    }

    /// Adds `declarator` to the declaration on the last line, if that is of the type `ty`, ends in a limb of `source`,
    /// and has room.
    pub fn extend_declaration(&mut self, ty: &str, source: &str, declarator: &str) -> bool {
        let last = self.text.lines().next_back().unwrap_or_default();
        let loads_source =
            last.rsplit_once(" = ").is_some_and(|(_, value)| value.starts_with(source) && !value.contains(' '));
        let fits = last.trim_start().starts_with(&format!("{ty} "))
            && loads_source
            && last.len() + declarator.len() + 2 <= WIDTH;
        if fits {
            self.text.truncate(self.text.len() - ";\n".len());
            self.text += &format!(", {declarator};\n");
        }
        fits
    }

    /// An empty line, unless this is the start of a block or there is one already.
    pub fn gap(&mut self) {
        if !(self.text.is_empty() || self.text.ends_with("\n\n") || self.text.ends_with("{\n")) {
            self.text.push('\n');
        }
    }

    pub fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()));
        self.depth += 1;
    }

    /// Ends a block with `tail`, which holds the closing brace.
    pub fn close(&mut self, tail: impl AsRef<str>) {
        self.depth -= 1;
        self.line(tail);
    }

    pub fn otherwise(&mut self) {
        self.depth -= 1;
        self.open("} else");
    }

    /// The comment that opens a phase of a function.
    pub fn phase(&mut self, text: &str) {
        if !self.text.ends_with("*/\n") {
            self.gap();
        }
        self.comment(&[text]);
    }

    /// A comment with one paragraph for each item. Whatever they hold, none of it becomes code.
    pub fn comment(&mut self, paragraphs: &[impl AsRef<str>]) {
        let room = WIDTH.saturating_sub(self.depth * INDENT.len() + 6);
        let lines: Vec<String> = paragraphs.iter().flat_map(|text| fill(&harmless(text.as_ref()), room)).collect();
        if let [line] = &lines[..] {
            return self.push(self.depth, &format!("/* {line} */"));
        }
        self.push(self.depth, "/*");
        for line in lines {
            self.push(self.depth, format!(" * {line}").trim_end());
        }
        self.push(self.depth, " */");
    }

    fn push(&mut self, depth: usize, line: &str) {
        self.text.extend(std::iter::repeat_n(INDENT, depth).chain([line, "\n"]));
    }
}

/// The space at which to break `line`, if it is longer than `room`. `brackets` counts those left open.
fn best_break(line: &str, room: usize, brackets: &mut i32) -> Option<usize> {
    if line.len() <= room {
        return None;
    }
    let bytes = line.as_bytes();
    let (mut open, mut best) = (*brackets, None);
    for (i, &byte) in bytes.iter().enumerate().take(room + 1).skip(1) {
        match bytes[i - 1] {
            b'(' | b'[' => open += 1,
            b')' | b']' => open -= 1,
            _ => {}
        }
        let penalty = match (bytes[i - 1], byte, bytes.get(i + 1..i + 3)) {
            (b',', b' ', _) | (_, b' ', Some(b"+ " | b"- " | b"| " | b"^ ")) => 0,
            (_, b' ', Some(b"* " | b"& " | b"<<" | b">>")) => 3,
            _ => continue,
        };
        let cost = 2 * open + penalty + if i < room / 3 { 8 } else { 0 };
        if best.is_none_or(|(least, _, _)| cost <= least) {
            best = Some((cost, i, open));
        }
    }
    let (_, cut, open) = best?;
    *brackets = open;
    Some(cut)
}

/// Breaks a paragraph at spaces. Its first line keeps its indentation, and the others hang below it.
pub fn fill(paragraph: &str, room: usize) -> Vec<String> {
    let indent = paragraph.len() - paragraph.trim_start().len();
    let (mut lines, mut line) = (Vec::new(), " ".repeat(indent));
    for word in paragraph.split_whitespace() {
        // Only a long number can be wider than a line.
        for piece in word.as_bytes().chunks(room.saturating_sub(2 * indent).max(16)) {
            if !line.trim_start().is_empty() {
                if line.len() + 1 + piece.len() > room {
                    lines.push(std::mem::replace(&mut line, " ".repeat(2 * indent)));
                } else {
                    line.push(' ');
                }
            }
            line += &String::from_utf8_lossy(piece);
        }
    }
    lines.push(line);
    lines
}

/// `text` in ASCII, with nothing that could end a comment, open one, or splice a line.
pub fn harmless(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        if matches!((plain.as_bytes().last(), character), (Some(b'*'), '/') | (Some(b'/'), '*' | '·' | '×')) {
            plain.push(' ');
        }
        match character {
            '?' if plain.ends_with('?') => {}
            '\\' => plain.push('|'),
            ' '..='~' => plain.push(character),
            '·' | '×' => plain.push('*'),
            '−' | '–' | '—' => plain.push('-'),
            '’' | '′' => plain.push('\''),
            '²' => plain += "^2",
            '³' => plain += "^3",
            '≤' => plain += "<=",
            '≥' => plain += ">=",
            '≠' => plain += "!=",
            '≡' => plain.push('='),
            '±' => plain += "+-",
            '…' => plain += "...",
            _ => plain.push(' '),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_sum_breaks_between_its_terms() {
        let mut writer = Writer::body();
        writer.line(format!("x = {};", vec!["(wide)a0 * (b1 + b2)"; 20].join(" + ")));
        let text = writer.finish();
        assert!(text.lines().all(|line| line.len() <= WIDTH));
        assert!(text.lines().skip(1).all(|line| line.starts_with("        + (wide)a0")));
    }

    #[test]
    fn nothing_escapes_a_comment() {
        let mut writer = Writer::default();
        writer.comment(&["a */ b /* c ·/ d ??/\n e \\"]);
        assert_eq!(writer.finish(), "/* a * / b / * c * / d ?/ e | */\n");
    }
}
