//! Go expressions, spaced as gofmt spaces them: the deeper an operator lies and the tighter it binds, the closer.

pub enum Syntax {
    Atom(String),
    Unary(&'static str, Box<Syntax>),
    Binary(Box<Syntax>, &'static str, Box<Syntax>),
    Brackets(Box<Syntax>),
    /// Also a conversion.
    Call(Box<Syntax>, Vec<Syntax>),
    Member(Box<Syntax>, String),
    Index(Box<Syntax>, Box<Syntax>),
    /// `items[start:]`
    Tail(Box<Syntax>, Box<Syntax>),
}

use Syntax::*;

pub fn atom(text: impl Into<String>) -> Syntax {
    Atom(text.into())
}

pub fn call(function: impl Into<String>, arguments: impl Into<Vec<Syntax>>) -> Syntax {
    Call(atom(function).into(), arguments.into())
}

fn is_additive(operator: &str) -> bool {
    matches!(operator, "+" | "-" | "|" | "^")
}

impl Syntax {
    fn bracketed_unless(self, fits: impl Fn(&str) -> bool) -> Box<Self> {
        match &self {
            Binary(_, operator, _) if !fits(operator) => Brackets(self.into()).into(),
            _ => self.into(),
        }
    }

    fn primary(self) -> Box<Self> {
        if matches!(self, Unary(..)) { Brackets(self.into()).into() } else { self.bracketed_unless(|_| false) }
    }

    pub fn unary(self, operator: &'static str) -> Self {
        Unary(operator, self.primary())
    }

    /// Brackets stand wherever Go needs them, and wherever a reader who knows C would.
    pub fn binary(self, operator: &'static str, right: Self) -> Self {
        let fits = |inner: &str, on_left: bool| match (operator, inner) {
            ("+" | "-", "*" | "/" | "%") => true,
            ("+" | "-", "+" | "-") => on_left,
            ("*" | "&" | "|" | "^", _) => on_left && inner == operator,
            _ => false,
        };
        let right =
            if matches!(right, Unary(..)) { right.primary() } else { right.bracketed_unless(|it| fits(it, false)) };
        Binary(self.bracketed_unless(|inner| fits(inner, true)), operator, right)
    }

    pub fn member(self, name: &str) -> Self {
        Member(self.primary(), name.into())
    }

    pub fn method(self, name: &str, arguments: impl Into<Vec<Self>>) -> Self {
        Call(self.member(name).into(), arguments.into())
    }

    /// Whether an additive operator, and whether a multiplicative one, stands outside all brackets.
    fn operators(&self) -> (bool, bool) {
        let Binary(left, operator, right) = self else { return (false, false) };
        let (left, right) = (left.operators(), right.operators());
        (is_additive(operator) || left.0 || right.0, !is_additive(operator) || left.1 || right.1)
    }

    /// The text of a whole expression.
    pub fn text(&self) -> String {
        self.at_depth(1)
    }

    /// The text beside a comparison, which binds more loosely than any operator here.
    pub fn comparand(&self) -> String {
        self.at_depth(2)
    }

    fn at_depth(&self, depth: usize) -> String {
        match self {
            Atom(text) => text.clone(),
            Unary(operator, inner) => format!("{operator}{}", inner.at_depth(depth)),
            Binary(left, operator, right) => {
                let is_chain = matches!(**left, Binary(_, inner, _) if is_additive(inner) == is_additive(operator));
                let is_spaced = depth == 1 && (is_additive(operator) || self.operators() != (true, true));
                let space = if is_spaced { " " } else { "" };
                let left = left.at_depth(depth + usize::from(!is_chain));
                format!("{left}{space}{operator}{space}{}", right.at_depth(depth + 1))
            }
            Brackets(inner) => format!("({})", inner.at_depth((depth - 1).max(1))),
            Call(function, arguments) => {
                let depth = depth + usize::from(arguments.len() > 1);
                let list: Vec<String> = arguments.iter().map(|argument| argument.at_depth(depth)).collect();
                format!("{}({})", function.at_depth(depth), list.join(", "))
            }
            Member(whole, name) => format!("{}.{name}", whole.at_depth(depth)),
            Index(items, index) => format!("{}[{}]", items.text(), index.at_depth(depth + 1)),
            Tail(items, start) => format!("{}[{}:]", items.text(), start.at_depth(depth + 1)),
        }
    }

    /// The text, with a chain of sums or of methods broken into lines of about `room` columns.
    pub fn wrapped(&self, room: usize) -> String {
        let text = self.text();
        let marks: &[&str] = match self {
            Binary(_, operator, _) if is_additive(operator) => &[" + ", " - ", " | "],
            Call(..) => &[")."],
            _ => &[],
        };
        let ends = crate::lines::depths(&text).filter_map(|(place, depth)| {
            let mark = marks.iter().find(|mark| text[place..].starts_with(**mark))?;
            (depth == i32::from(mark.starts_with(')'))).then_some(place + mark.len())
        });
        let (mut lines, mut start, mut last) = (Vec::new(), 0, 0);
        for end in ends.chain([text.len()]) {
            if end - start > room && last > start {
                lines.push(text[start..last].trim_end());
                start = last;
            }
            last = end;
        }
        lines.push(&text[start..]);
        lines.join("\n\t")
    }
}
