//! What the printers of assembly share: their errors, and their comments.

use limbsmith_machine::Unsupported;
use limbsmith_readback::x86::AssemblyError;

/// Why blocks of assembly were not compiled, or not accepted.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no function named {0}")]
    Unknown(String),
    #[error("{function} cannot be compiled to assembly: {reason}")]
    Unsupported { function: String, reason: Unsupported },
    #[error(transparent)]
    Refused(#[from] AssemblyError),
}

pub fn unsupported(function: &str) -> impl Fn(Unsupported) -> Error {
    move |reason| Error::Unsupported { function: function.into(), reason }
}

/// The comment above a function, whose arguments arrive at `places`.
pub fn heading(description: &[String], places: &[String]) -> String {
    let arguments = format!("Arguments: {}.", places.join(", "));
    let lines = description.iter().chain([&arguments]).flat_map(|line| wrapped(line));
    format!("\n/*\n{} */\n", lines.map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect::<String>())
}

/// The comment that opens a phase.
pub fn phase(comment: &str, indent: &str) -> String {
    format!("\n{indent}/* {} */\n", wrapped(comment).join(&format!("\n{indent}   ")))
}

/// `text` as lines that fit a page and that cannot end a comment.
fn wrapped(text: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.replace("*/", "* /").replace("/*", "/ *").split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line += word,
            Some(line) if line.len() + word.len() < 100 => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}
