//! Reads a header of inline assembly.
//!
//! Its C has one fixed shape, in which every operand is a variable of its own that the instructions may overwrite at
//! any time, or a word in memory. So each variable can stand for a register, and the processor runs the lines as
//! it does those of a function:
//!
//! ```c
//! static inline __attribute__((always_inline)) void f_neg_inline(f_fe *r, const f_fe *a) {
//!     static const uint64_t k0 = 0x7fffffffffffffff;
//!     uint64_t t0 = a->limb[0];
//!     uint64_t t1;
//!     __asm__(
//!         "mov    %[k0], %[t1]\n"
//!         "sub    %[t0], %[t1]\n"
//!         : [t0] "+&r"(t0),
//!           [t1] "=&r"(t1)
//!         : [k0] "m"(k0)
//!         : "cc");
//!     r->limb[0] = t1;
//! }
//! #define f_neg(...) f_neg_inline(__VA_ARGS__)
//! ```

use std::collections::HashMap;

use limbsmith_ir::flat::Flat;
use limbsmith_ir::{Mode, X86};

use super::operand::{NAMES, RAX, RDX, Register};
use super::processor::Processor;
use crate::symbolic::control::Branching;
use crate::symbolic::header::Lines;
use crate::symbolic::lines::number;
use crate::symbolic::{AssemblyError, expectation};

/// When the header takes effect: under an optimising compiler that needs no register to address a constant or a
/// local variable.
pub const INLINE_GUARD: &str = "\
#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(hwaddress_sanitizer) || __has_feature(safe_stack)
#define LIMBSMITH_MOVES_LOCALS 1
#endif
#endif
#if defined(__code_model_medium__) || defined(__code_model_large__)
#define LIMBSMITH_MOVES_CONSTANTS 1
#endif
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(LIMBSMITH_MOVES_CONSTANTS)
#if !defined(LIMBSMITH_NO_INLINE_ASSEMBLY) && !defined(__SANITIZE_ADDRESS__) && !defined(LIMBSMITH_MOVES_LOCALS)
";

/// Checks that each function in the header `PREFIX_x86_64.h` computes the one of `functions` that it replaces.
///
/// Each parameter of those is a `PREFIX_fe`.
pub fn verify_inline(text: &str, prefix: &str, functions: &[Flat], kind: X86) -> Result<(), AssemblyError> {
    let mut lines = Lines::of(text)?;
    let name = format!("LIMBSMITH_{prefix}_X86_64_H");
    let opening = format!("#ifndef {name}\n#define {name}\n#include \"{prefix}.h\"\n{INLINE_GUARD}");
    opening.lines().try_for_each(|line| lines.expect(line))?;
    while let Some(flat) = functions.iter().find(|flat| lines.take(&head(prefix, flat))) {
        let symbol = format!("{prefix}_{}", flat.name);
        function(&mut lines, flat, kind)
            .map_err(|error| AssemblyError::new(error.line, format!("in {symbol}_inline, {}", error.reason)))?;
        lines.expect(&format!("#define {symbol}(...) {symbol}_inline(__VA_ARGS__)"))?;
    }
    ["#endif"; 3].iter().try_for_each(|line| lines.expect(line))?;
    lines.finish()
}

fn head(prefix: &str, flat: &Flat) -> String {
    let constant = |mode| if mode == Mode::In { "const " } else { "" };
    let params: Vec<_> =
        flat.params.iter().map(|it| format!("{}{prefix}_fe *{}", constant(it.mode), it.name)).collect();
    format!("static inline __attribute__((always_inline)) void {prefix}_{}_inline({}) {{", flat.name, params.join(", "))
}

/// The register for which a variable stands. `rax` and `rdx` are really there, since products need them.
fn register(variable: &str) -> Option<(Register, char)> {
    let mut others = (0..NAMES.len()).filter(|register| ![RAX, RDX].contains(register)).enumerate();
    match variable {
        "rax" => Some((RAX, 'a')),
        "rdx" => Some((RDX, 'd')),
        _ => others.find(|(index, _)| variable == format!("t{index}")).map(|(_, register)| (register, 'r')),
    }
}

/// Reads from the line after the head to the closing brace.
fn function(lines: &mut Lines, flat: &Flat, kind: X86) -> Result<(), AssemblyError> {
    let (mut constants, mut inputs) = (HashMap::new(), Vec::new());
    // Each operand as the lines name it, and as the processor does.
    let mut spellings: Vec<(String, String)> = Vec::new();
    loop {
        let name = format!("k{}", inputs.len());
        let Some(word) = lines.between(&format!("static const uint64_t {name} = "), ";") else { break };
        let word = number(&word).and_then(|word| u64::try_from(word).ok());
        constants.insert(name.clone(), word.ok_or_else(|| lines.error("this is no word"))?);
        inputs.push(format!("[{name}] \"m\"({name})"));
        spellings.push((format!("%[{name}]"), format!("{name}(%rip)")));
    }

    let (terms, expected) = expectation(flat, 64, lines.number)?;
    let mut processor = Processor::new(terms, kind, &flat.params, &constants);
    let (mut variables, mut outputs, mut reads_memory) = (HashMap::new(), Vec::new(), false);
    while lines.take(&format!("uint64_t spill{};", outputs.len())) {
        let (name, offset) = (format!("spill{}", outputs.len()), 8 * outputs.len());
        processor.run(&[(lines.number, "RESERVE(8)".into())])?;
        outputs.push(format!("[{name}] \"=m\"({name})"));
        spellings.push((format!("%[{name}]"), format!("{offset}(%rsp)")));
    }
    while let Some(declaration) = lines.between("uint64_t ", ";") {
        let (name, start) = declaration.split_once(" = ").map_or((&*declaration, None), |(name, it)| (name, Some(it)));
        let (at, constraint) = register(name).ok_or_else(|| lines.error(format!("{name} stands for no register")))?;
        if let Some(start) = start {
            let mut readable = flat.params.iter().enumerate().filter(|(_, param)| param.mode == Mode::In);
            let term = readable.find_map(|(index, param)| {
                let limb = (0..param.limbs.len()).find(|limb| start == format!("{}->limb[{limb}]", param.name));
                let is_address = start == format!("(uintptr_t){}", param.name);
                reads_memory |= is_address;
                limb.map(|limb| processor.terms.input(index, limb)).or(is_address.then(|| processor.arguments[index]))
            });
            processor.registers[at] = term.ok_or_else(|| lines.error("this is neither an input nor a limb of one"))?;
        }
        variables.insert(name.to_owned(), at);
        outputs.push(format!("[{name}] \"{}&{constraint}\"({name})", if start.is_some() { '+' } else { '=' }));
        spellings
            .extend(["", "k", "b"].iter().zip(NAMES[at]).map(|(size, it)| (format!("%{size}[{name}]"), it.into())));
    }

    lines.expect("__asm__(")?;
    while let Some(text) = lines.between("\"", "\\n\"") {
        let translate =
            |new: fn(&str) -> &str| spellings.iter().fold(text.clone(), |text, it| text.replace(&it.0, new(&it.1)));
        let is_plain =
            translate(|_| "").chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | ' ' | ',' | '$' | '-' | '(' | ')'));
        // A product writes its registers without naming them, and a name glued to an operand would be another word.
        let has_room = !text.contains("mulq") || ["rax", "rdx"].iter().all(|name| variables.contains_key(*name));
        let is_apart = text.match_indices('%').all(|(at, _)| text[..at].ends_with([' ', ',', '(']))
            && text.split(']').skip(1).all(|rest| rest.is_empty() || rest.starts_with([' ', ',', ')']));
        if !is_plain || !has_room || !is_apart {
            return Err(lines.error("this line uses something that is not an operand"));
        }
        processor.run(&[(lines.number, translate(|spelling| spelling))])?;
    }
    lines.expect_operands(&outputs)?;
    lines.expect_operands(&inputs)?;
    lines.expect(if reads_memory { ": \"cc\", \"memory\");" } else { ": \"cc\");" })?;

    for limb in 0..flat.params[0].limbs.len() {
        let name = lines.between(&format!("{}->limb[{limb}] = ", flat.params[0].name), ";");
        let at = name.and_then(|name| variables.get(&name));
        let at = at.ok_or_else(|| lines.error(format!("expected a variable to be stored in limb {limb}")))?;
        processor.outputs.0.insert((0, limb), (processor.registers[*at], lines.number));
    }
    lines.expect("}")?;
    processor.outputs.compare(&processor.terms, &flat.params, &expected, lines.number)
}
