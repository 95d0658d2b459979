//! Rust.

use limbsmith_emit::{PrintError, rust, tokens};

use super::{Job, Printer, generator};
use crate::Target;

pub(super) static PRINTER: Printer = Printer {
    revision: rust::REVISION,
    words: &[64, 32, 16],
    file_name: |name| format!("{name}.rs"),
    takes_target: |target| target == Target::Portable,
    tokens: tokens::rust,
    print,
};

fn print(&Job { proved, options, introduction, .. }: &Job) -> Result<(String, Vec<String>), PrintError> {
    let generators = generator::recorded(options, proved.module()).map_err(PrintError::Unsupported)?;
    let layout =
        rust::Options { introduction, generators: &generators, optimize: options.goal(), ..Default::default() };
    rust::print(proved, &layout).map(|printed| (printed.text, printed.functions))
}
