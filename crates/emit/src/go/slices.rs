//! Prints the public functions on slices. Each takes its count from their lengths.

use limbsmith_ir::{Function, Type};

use super::body;
use super::package::lowered;
use crate::lines::Lines;
use crate::tree::{Names, camel_case};

/// What they all call.
pub(super) const CHECKS: &str = include_str!("api/slices.go.in");

/// `Element4SliceAdd` for `fe4_slice_add`.
pub(super) fn name(function: &Function) -> String {
    camel_case(&function.name.strip_prefix("fe").map_or(function.name.clone(), |rest| format!("element{rest}")))
}

pub(super) fn print(names: &Names, function: &Function, out: &mut Lines) {
    let (name, mut params) = (name(function), names.local_namer().params(function));
    params.pop();
    let is_slice = |ty: &Type| matches!(ty, Type::Slice(..));
    let outputs = function.params.iter().filter(|it| it.mode.is_written() && is_slice(&it.ty)).count();
    let extents = params.iter().filter(|it| is_slice(&it.ty)).map(|it| format!(", extentOf({})", it.root));
    let arguments: Vec<&str> = params.iter().map(|param| &*param.root).collect();
    let summary = lowered(&function.summary);
    out.gap();
    out.comment(
        "//",
        &[format!("{name} {summary} It panics if the lengths differ, or if an output overlaps an input in part.")],
    );
    out.open(format!("func {name}{}", body::signature(names, &params)));
    let (callee, extents) = (names.function(&function.name), extents.collect::<String>());
    out.line(format!("{callee}({}, commonLength({outputs}{extents}))", arguments.join(", ")));
    out.close();
}
