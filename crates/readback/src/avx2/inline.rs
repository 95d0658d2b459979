//! Reads a header in which the short functions on lanes are inline assembly.
//!
//! Each statement is one instruction on whole vectors, and each variable stands for a register. So the statements are
//! spelled again as instructions, and read as those of a function are:
//!
//! ```c
//! static inline __attribute__((always_inline)) void f_fev_add_inline(f_fev *r, const f_fev *a, const f_fev *b) {
//!     const limbsmith_f_row k0 = {0x7fffffff, …};
//!     limbsmith_f_row y0;
//!     y0 = ((const limbsmith_f_row *)a)[0];
//!     __asm__("vpaddd %2, %1, %0" : "=x"(y0) : "x"(y0), "x"(k0));
//!     ((limbsmith_f_row *)r)[0] = y0;
//! }
//! #define f_fev_add(...) f_fev_add_inline(__VA_ARGS__)
//! ```

use std::collections::HashMap;

use limbsmith_ir::{Body, Function, Mode};

use super::{ARGUMENTS, compare};
use crate::symbolic::AssemblyError;
use crate::symbolic::header::Lines;
use crate::symbolic::lines::number;
use crate::x86::text::Procedure;

/// The name of the type of a vector.
pub fn row_type(prefix: &str) -> String {
    format!("limbsmith_{prefix}_row")
}

/// What stands before the functions.
pub fn opening(prefix: &str) -> String {
    format!(
        "#ifndef LIMBSMITH_{prefix}_AVX2_H\n#define LIMBSMITH_{prefix}_AVX2_H\n\n#include \"{prefix}.h\"\n\n\
         #if defined(__GNUC__) && defined(__AVX2__) && !defined(LIMBSMITH_NO_INLINE_ASSEMBLY)\n\n\
         typedef uint32_t {} __attribute__((vector_size(32), aligned(4), may_alias));\n",
        row_type(prefix)
    )
}

/// The first and the last line of a function, each of whose parameters is a `PREFIX_fev`.
pub fn ends(prefix: &str, function: &Function) -> [String; 2] {
    let (symbol, constant) =
        (format!("{prefix}_{}", function.name), |mode| if mode == Mode::In { "const " } else { "" });
    let params: Vec<_> =
        function.params.iter().map(|it| format!("{}{prefix}_fev *{}", constant(it.mode), it.name)).collect();
    [
        format!("static inline __attribute__((always_inline)) void {symbol}_inline({}) {{", params.join(", ")),
        format!("#define {symbol}(...) {symbol}_inline(__VA_ARGS__)"),
    ]
}

/// Checks that each function in the header computes the one of `functions` that it replaces.
pub fn verify(text: &str, prefix: &str, functions: &[&Function]) -> Result<(), AssemblyError> {
    let mut lines = Lines::of(text)?;
    opening(prefix).lines().filter(|line| !line.is_empty()).try_for_each(|line| lines.expect(line))?;
    while let Some(function) = functions.iter().find(|it| lines.take(&ends(prefix, it)[0])) {
        read(&mut lines, &row_type(prefix), function)
            .map_err(|error| AssemblyError::new(error.line, format!("in {}, {}", function.name, error.reason)))?;
        lines.expect(&ends(prefix, function)[1])?;
    }
    ["#endif"; 2].iter().try_for_each(|line| lines.expect(line))?;
    lines.finish()
}

/// Reads from the line after the head to the closing brace.
fn read(lines: &mut Lines, row: &str, function: &Function) -> Result<(), AssemblyError> {
    let Body::Vector(program) = &function.body else { return Err(lines.error("it is no vector program")) };
    // Each operand as the C has it, and as an instruction does.
    let (mut constants, mut operands, line) = (HashMap::new(), HashMap::new(), lines.number);
    while let Some(halves) = lines.between(&format!("const {row} k{} = {{", constants.len()), "};") {
        let halves: Option<Vec<u32>> = halves.split(", ").map(|it| number(it)?.try_into().ok()).collect();
        let halves: [u32; 8] =
            halves.and_then(|it| it.try_into().ok()).ok_or_else(|| lines.error("this is no vector"))?;
        let name = format!("k{}", constants.len());
        operands.insert(name.clone(), format!("{name}(%rip)"));
        constants.insert(name, std::array::from_fn(|i| u64::from(halves[2 * i]) | u64::from(halves[2 * i + 1]) << 32));
    }
    for register in (0..16).filter(|register| lines.take(&format!("{row} y{register};"))) {
        operands.insert(format!("y{register}"), format!("%ymm{register}"));
    }
    for (param, [pointer, _]) in function.params.iter().zip(ARGUMENTS) {
        let constant = if param.mode == Mode::In { "const " } else { "" };
        let place = |at| (format!("(({constant}{row} *){})[{at}]", param.name), format!("{}({pointer})", 32 * at));
        operands.extend((0..param.ty.byte_count(0) / 32).map(place));
    }
    let mut body = Vec::new();
    while let Some(statement) = lines.between("", ";") {
        body.push((
            lines.number,
            instruction(&statement, &operands).ok_or_else(|| lines.error("this is no instruction"))?,
        ));
    }
    lines.expect("}")?;
    compare(
        &Procedure { symbol: function.name.clone(), line, body, return_line: lines.number },
        function,
        program,
        &constants,
    )
}

fn instruction(statement: &str, operands: &HashMap<String, String>) -> Option<String> {
    let Some(rest) = statement.strip_prefix("__asm__(\"") else {
        let (to, from) = statement.split_once(" = ")?;
        return Some(format!("vmovdqu {}, {}", operands.get(from)?, operands.get(to)?));
    };
    let (template, rest) = rest.strip_suffix("))")?.split_once("\" : \"=x\"(")?;
    let (to, sources) = rest.split_once(") : \"x\"(")?;
    let all: Vec<&String> =
        [to].into_iter().chain(sources.split("), \"x\"(")).map(|it| operands.get(it)).collect::<Option<_>>()?;
    let places: Vec<String> = (0..all.len()).rev().map(|place| format!("%{place}")).collect();
    // It is a mnemonic, and perhaps a number.
    let start = template.strip_suffix(&format!(" {}", places.join(", ")))?;
    let is_plain = start.chars().all(|it| matches!(it, 'a'..='z' | '0'..='9' | ' ' | '$' | ','));
    let all: Vec<&str> = all.into_iter().rev().map(String::as_str).collect();
    (is_plain && start.starts_with("vp") && all[all.len() - 1].starts_with('%'))
        .then(|| format!("{start} {}", all.join(", ")))
}
