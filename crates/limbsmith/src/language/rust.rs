//! Rust.

use limbsmith_emit::blocks::Assembly;
use limbsmith_emit::{PrintError, rust, tokens};

use super::{Job, Printer, generator};
use crate::Target;

pub(super) static PRINTER: Printer = Printer {
    revision: rust::REVISION,
    words: &[64, 32, 16],
    cost_model: limbsmith_machine::portable::estimate,
    file_name: |name| format!("{name}.rs"),
    target: |target| match target {
        Target::Portable | Target::X86_64 | Target::X86_64Bmi2 | Target::X86_64Adx | Target::Aarch64 => Some(target),
        // All assembly in Rust is chosen at run time, and none has vectors.
        Target::X86_64Avx2 | Target::X86_64Dispatch => Some(Target::X86_64Adx),
        _ => None,
    },
    tokens: tokens::rust,
    print,
};

fn print(
    &Job { proved, name, options, introduction }: &Job,
    assembly: &Assembly,
) -> Result<(String, Vec<String>), PrintError> {
    if rust::is_keyword(name) {
        return Err(PrintError::Name(format!("a Rust module cannot have the name `{name}`; choose one with --name")));
    }
    let generators = generator::recorded(options, proved.module()).map_err(PrintError::Unsupported)?;
    let layout = rust::Options {
        introduction,
        generators: &generators,
        optimize: options.goal(),
        assembly: Some(assembly),
        constant: &[],
    };
    rust::print(proved, &layout).map(|printed| (printed.text, printed.functions))
}

/// What `-C target-feature` must promise for the assembly of `target` to run without asking the processor.
#[cfg(feature = "cli")]
pub(crate) fn features(target: Target) -> Option<&'static str> {
    match target {
        Target::X86_64 => Some("+sse2"),
        Target::X86_64Bmi2 => Some("+bmi2"),
        Target::X86_64Adx => Some("+bmi2,+adx"),
        Target::Aarch64 => Some("+neon"),
        _ => None,
    }
}
