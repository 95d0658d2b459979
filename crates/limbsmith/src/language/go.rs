//! Go.

use limbsmith_emit::blocks::Assembly;
use limbsmith_emit::{PrintError, go, tokens};

use super::{Job, Printer};
use crate::Target;

pub(super) static PRINTER: Printer = Printer {
    revision: go::REVISION,
    words: &[64, 32],
    cost_model: limbsmith_machine::go::estimate,
    // Go would take the last part of `fp_test.go` or `fp_arm.go` as a condition, and pass over `_25519.go`.
    file_name: |name| format!("{}.go", name.replace('_', "")),
    target: |target| (target == Target::Portable).then_some(target),
    tokens: tokens::go,
    print,
};

fn print(&Job { proved, name, introduction, .. }: &Job, _: &Assembly) -> Result<(String, Vec<String>), PrintError> {
    go::print(proved, &go::Options { package: name, introduction }).map(|printed| (printed.text, printed.functions))
}
