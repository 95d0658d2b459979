//! From the text of a `limbsmith.toml` to a project. Each refusal points at its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use limbsmith_prime::{MAX_TEXT_BYTES, ReadError};
use limbsmith_text::TextError;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::keys::{Keys, REFUSED, Shape};
use super::{Entry, Project};
use crate::error::Error;
use crate::options::Options;
use crate::subject::{OwnedSubject, read_curve};

pub(super) const MAX_BYTES: usize = 1 << 20;
const FORMAT: &str = "1";

type Key<'t> = Spanned<DeString<'t>>;
type Value<'t> = Spanned<DeValue<'t>>;

/// The contents of a file of at most `most` bytes.
pub(super) fn text(path: &Path, most: usize) -> Result<String, Error> {
    let bytes = limbsmith_text::read_file(path, most).map_err(Error::io(path))?;
    limbsmith_text::decode(&bytes, most).map_err(|error| Error::Project(format!("{}: {error}", path.display())))
}

pub(super) fn project(text: &str, path: &Path) -> Result<Project, Error> {
    let root = path.parent().unwrap_or(Path::new(""));
    if text.len() > MAX_BYTES {
        return Err(Error::Project(format!("{}: {}", path.display(), TextError::TooLong(MAX_BYTES))));
    }
    // A path may hold any character, so a file that is TOML as it stands is left as it is.
    let text = if DeTable::parse(text).is_ok() { text.into() } else { limbsmith_text::tidy(text) };
    let mut reader = Reader { text: &text, path, root, inputs: Vec::new(), keys: Keys::new() };
    let table = DeTable::parse(reader.text).map_err(|error| {
        let help = "a word or an expression needs quotes: prime = \"2^255 - 19\"";
        reader.refuse(error.span(), &format!("the file is not TOML: {}", error.message()), help)
    })?;
    let entries = reader.entries(table.get_ref())?;
    Ok(Project { path: path.into(), entries, inputs: reader.inputs, root: root.into() })
}

struct Reader<'t> {
    text: &'t str,
    path: &'t Path,
    /// What the paths in the file are relative to.
    root: &'t Path,
    inputs: Vec<PathBuf>,
    keys: Keys,
}

/// What the top of the file or one table has set.
#[derive(Clone, Default)]
struct Settings {
    options: Options,
    out: Option<PathBuf>,
}

fn in_order<'a, 't>(table: &'a DeTable<'t>) -> Vec<(&'a Key<'t>, &'a Value<'t>)> {
    let mut pairs: Vec<_> = table.iter().collect();
    pairs.sort_by_key(|(key, _)| key.span().start);
    pairs
}

impl Reader<'_> {
    fn entries(&mut self, top: &DeTable) -> Result<Vec<Entry>, Error> {
        // A newer format may have keys that this release does not know.
        if let Some(format) = top.get("format")
            && self.text_of(format)? != FORMAT
        {
            let help = format!("this release reads format {FORMAT}");
            return Err(self.refuse(Some(format.span()), "the format is unknown", &help));
        }
        let (mut defaults, mut lists) = (Settings::default(), Vec::new());
        for (key, value) in in_order(top) {
            match (key.get_ref().as_ref(), value.get_ref()) {
                ("format", _) => {}
                (kind @ ("field" | "curve"), DeValue::Array(tables)) => lists.push((kind, tables)),
                (kind @ ("field" | "curve" | "prime"), _) => {
                    let heading = if kind == "curve" { "[[curve]]" } else { "[[field]]" };
                    let cause = format!("each entry starts with the line {heading}");
                    return Err(self.refuse(Some(key.span()), &cause, ""));
                }
                _ => self.set(&mut defaults, key, value, &["field", "curve", "format"])?,
            }
        }
        let tables = lists.into_iter().flat_map(|(kind, tables)| tables.iter().map(move |table| (kind, table)));
        let mut entries =
            tables.map(|(kind, table)| self.entry(kind, table, defaults.clone())).collect::<Result<Vec<_>, _>>()?;
        if entries.is_empty() {
            let help = "add two lines such as [[field]] and prime = \"2^255 - 19\"";
            return Err(self.refuse(None, &format!("{} lists no field and no curve", self.path.display()), help));
        }
        entries.sort_by_key(|entry| entry.line);
        Ok(entries)
    }

    fn entry(&mut self, kind: &str, table: &Value, mut settings: Settings) -> Result<Entry, Error> {
        let DeValue::Table(pairs) = table.get_ref() else {
            return Err(self.refuse(Some(table.span()), &format!("each entry starts with the line [[{kind}]]"), ""));
        };
        let (own_key, mut subject) = (if kind == "field" { "prime" } else { "curve" }, None);
        for (key, value) in in_order(pairs) {
            match key.get_ref() == own_key {
                true => subject = Some(self.subject(kind, value)?),
                false => self.set(&mut settings, key, value, &[own_key])?,
            }
        }
        let missing = || self.refuse(Some(table.span()), &format!("the key `{own_key}` is missing"), "");
        let line = self.text.bytes().take(table.span().start).filter(|&byte| byte == b'\n').count() + 1;
        Ok(Entry { line, subject: subject.ok_or_else(missing)?, options: settings.options, out: settings.out })
    }

    fn subject(&mut self, kind: &str, value: &Value) -> Result<OwnedSubject, Error> {
        let text = self.text_of(value)?;
        let subject = match (kind, text.strip_prefix('@')) {
            ("field", None) => prime(&text),
            ("field", Some(file)) => self::text(&self.input(file), MAX_TEXT_BYTES).and_then(|text| prime(&text)),
            (_, file) => {
                let is_path = file.is_some() || text.contains(['.', '/', '\\']);
                let path = is_path.then(|| format!("@{}", self.input(file.unwrap_or(&text)).display()));
                read_curve(path.as_ref().unwrap_or(&text)).map(|curve| OwnedSubject::Curve(Box::new(curve)))
            }
        };
        subject.map_err(|cause| self.blame(value, &cause))
    }

    /// `others` are the further keys that are allowed where this one stands.
    fn set(&mut self, settings: &mut Settings, key: &Key, value: &Value, others: &[&str]) -> Result<(), Error> {
        let name = key.get_ref().as_ref();
        if name == "out" {
            settings.out = Some(self.text_of(value)?.into());
            return Ok(());
        }
        let Some(Shape { is_list, is_joined, is_path }) = self.keys.shape(name) else {
            return Err(self.unknown(key, others));
        };
        let values = match value.get_ref() {
            DeValue::Array(values) if is_list => values,
            _ => std::slice::from_ref(value),
        };
        let mut texts = Vec::new();
        for value in values {
            let text = self.text_of(value)?;
            texts.push(if is_path { self.input(&text).to_string_lossy().into() } else { text });
        }
        let texts = if is_joined { vec![texts.join(",")] } else { texts };
        self.keys.set(&mut settings.options, name, &texts).map_err(|cause| self.blame(value, &cause))
    }

    fn input(&mut self, file: &str) -> PathBuf {
        self.inputs.push(self.root.join(file));
        self.root.join(file)
    }

    /// The contents of a string, or a number or truth value as it was written.
    fn text_of(&self, value: &Value) -> Result<String, Error> {
        match value.get_ref() {
            DeValue::String(contents) => Ok(contents.to_string()),
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) => Ok(self.text[value.span()].into()),
            _ => Err(self.refuse(Some(value.span()), "this must be a string, a number, true or false", "")),
        }
    }

    fn unknown(&self, key: &Key, others: &[&str]) -> Error {
        let name = key.get_ref().to_ascii_lowercase();
        if let Some((_, reason)) = REFUSED.iter().find(|(refused, _)| *refused == name) {
            return self.refuse(Some(key.span()), &format!("`{name}` cannot stand in a project file"), reason);
        }
        let known: Vec<&str> = others.iter().copied().chain(["out"]).chain(self.keys.names()).collect();
        let distance = |known: &str| if name.starts_with(known) { 0 } else { strsim::osa_distance(known, &name) };
        let help = match known.iter().map(|known| (distance(known), known)).min() {
            Some((0..=2, nearest)) => format!("did you mean `{nearest}`?"),
            _ => format!("the keys here are {}", known.join(", ")),
        };
        self.refuse(Some(key.span()), &format!("the key `{}` is unknown", key.get_ref()), &help)
    }

    /// A cause that has a report of its own is shown whole, after the line that led to it.
    fn blame(&self, value: &Value, cause: &Error) -> Error {
        let cause = cause.to_string();
        let (first, rest) = cause.split_once('\n').unwrap_or((&cause, ""));
        Error::Project(format!("{}\n{rest}", self.refuse(Some(value.span()), first, "")).trim_end().into())
    }

    fn refuse(&self, span: Option<Range<usize>>, cause: &str, help: &str) -> Error {
        let (mut report, path) = (Group::with_title(Level::ERROR.primary_title(cause)), self.path.to_string_lossy());
        if let Some(span) = span.filter(|span| self.text.get(span.clone()).is_some()) {
            let snippet = Snippet::source(self.text).path(&*path).fold(true);
            report = report.element(snippet.annotation(AnnotationKind::Primary.span(span)));
        }
        if !help.is_empty() {
            report = report.element(Level::HELP.message(help));
        }
        let text = Renderer::plain().render(&[report]);
        Error::Project(text.strip_prefix("error: ").unwrap_or(&text).into())
    }
}

fn prime(text: &str) -> Result<OwnedSubject, Error> {
    let refuse = |error: ReadError| Error::Project(error.render().trim_start_matches("error: ").into());
    text.parse().map(OwnedSubject::Field).map_err(refuse)
}
