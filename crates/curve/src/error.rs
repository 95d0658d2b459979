//! Refusals, and how they are shown.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// Why a curve was refused. `Display` gives the cause in one line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct CurveError {
    cause: String,
    help: Option<String>,
    span: Option<Range<usize>>,
    /// The text that the span points into.
    source_text: String,
}

impl CurveError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: None, span: None, source_text: String::new() }
    }

    pub(crate) fn at(self, span: Option<Range<usize>>) -> Self {
        Self { span, ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn quoting(self, text: &str) -> Self {
        Self { span: self.span.filter(|span| text.get(span.clone()).is_some()), source_text: text.into(), ..self }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        Some(self.source_text.get(..self.span.as_ref()?.start)?.matches('\n').count() + 1)
    }

    /// What to try instead.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// A plain-text report: `error: ` and the cause, the line of the file at `path` with a caret, and the help.
    pub fn render(&self, path: &str) -> String {
        let mut report = Group::with_title(Level::ERROR.primary_title(&self.cause));
        if let Some(span) = self.span.clone() {
            let snippet = Snippet::source(&self.source_text).path(path).fold(true);
            report = report.element(snippet.annotation(AnnotationKind::Primary.span(span)));
        }
        if let Some(help) = &self.help {
            report = report.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[report])
    }
}
