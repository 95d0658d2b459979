//! Refusals, and how they are shown.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// A range of bytes.
pub(crate) type Span = Range<usize>;

/// How many characters of a long line are shown before the place, and from the place on.
const SHOWN_BEFORE: usize = 36;
const SHOWN_FROM: usize = 72;

/// Why a text or a number was refused. `Display` gives the cause in one line.
#[derive(Clone, Debug)]
pub struct ReadError {
    cause: String,
    span: Option<Span>,
    help: Option<String>,
    excerpt: Option<Box<Excerpt>>,
}

impl ReadError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), span: None, help: None, excerpt: None }
    }

    pub(crate) fn at(span: Span, cause: impl Into<String>) -> Self {
        Self::new(cause).with_span(span)
    }

    pub(crate) fn with_span(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Keeps the line of `text` that the span points into.
    pub(crate) fn quoting(self, text: &str) -> Self {
        Self { excerpt: self.span().map(|span| Box::new(Excerpt::new(text, span))), ..self }
    }

    /// The bytes of the original text that are at fault. The range is empty where something is missing.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// What to try instead.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// A plain-text report: `error: ` and the cause, the source line with a caret, and the help. Long lines are
    /// trimmed, and there is no final newline.
    pub fn render(&self) -> String {
        let mut report = Group::with_title(Level::ERROR.primary_title(&self.cause));
        if let Some(excerpt) = &self.excerpt {
            let caret = AnnotationKind::Primary.span(excerpt.marked.clone());
            report = report.element(Snippet::source(&excerpt.line).line_start(excerpt.line_number).annotation(caret));
        }
        if let Some(help) = &self.help {
            report = report.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[report])
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for ReadError {}

/// The part of one source line that a report shows.
#[derive(Clone, Debug)]
struct Excerpt {
    line: String,
    line_number: usize,
    marked: Span,
}

impl Excerpt {
    fn new(text: &str, span: Span) -> Self {
        let (earlier, later) = text.split_at(span.start);
        let before = earlier.rsplit(['\n', '\r']).next().unwrap_or_default();
        let from = later.split(['\n', '\r']).next().unwrap_or_default();

        let hidden = before.chars().count().saturating_sub(SHOWN_BEFORE);
        let mut line = String::from(if hidden > 0 { "..." } else { "" });
        line.extend(before.chars().skip(hidden).map(printable));
        let mut marked = line.len()..line.len();
        for (offset, c) in from.char_indices().take(SHOWN_FROM) {
            line.push(printable(c));
            if offset < span.len() {
                marked.end = line.len();
            }
        }
        if from.chars().nth(SHOWN_FROM).is_some() {
            line.push_str("...");
        }
        Self { line, line_number: earlier.matches('\n').count() + 1, marked }
    }
}

/// Control characters would move the terminal's cursor, and the caret with it.
fn printable(c: char) -> char {
    if c.is_whitespace() {
        ' '
    } else if c.is_control() {
        char::REPLACEMENT_CHARACTER
    } else {
        c
    }
}

/// Shortens a long ASCII text by leaving out its middle, so that a cause stays one line.
pub(crate) fn abridge(text: &str) -> String {
    let text = text.replace('\n', " ");
    if text.len() <= 48 { text } else { format!("{}...{}", &text[..20], &text[text.len() - 12..]) }
}
