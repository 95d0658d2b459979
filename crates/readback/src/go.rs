//! Reads a file of Go's assembly, and accepts it only if each function computes its program.
//!
//! The argument:
//!
//! 1. The file is a fixed prelude, the functions in their order, and read-only words. Any other line is refused.
//! 2. Each instruction is spelled again as the GNU assembler has it, and run by [`crate::x86`] or [`crate::arm`]. Go's
//!    assembler may make several instructions of one, but these touch no flag, and only a register that has no name here.
//! 3. In Go's ABI0 every argument lies on the stack and a callee saves no register, but for the frame pointer. The
//!    assembler saves that, and grows the stack, for a function with a frame.
//! 4. A function that needs more than the first x86-64 processors had starts with a test of the flag that the prelude
//!    defines. Unless that is set, it jumps to its portable form.

use limbsmith_ir::{Function, Module, X86};

pub use crate::arm::go::INSTRUCTIONS as ARM_INSTRUCTIONS;
use crate::symbolic::AssemblyError;
use crate::symbolic::lines::number;
pub use crate::x86::go::INSTRUCTIONS as X86_INSTRUCTIONS;

/// The symbol of the read-only words.
pub const CONSTANTS: &str = "constants<>";
/// The lines that open a function with newer instructions.
pub const FEATURE_TEST: [&str; 2] = ["CMPB enabled<>(SB), $0", "JEQ portable"];
/// Which builds take the assembly.
pub const CONSTRAINT: &str = "//go:build gc && !purego";

const PROCESSOR: &str = include_str!("processor.s");
const MAX_FRAME_BYTES: usize = 4096;

type Line = (usize, String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    Amd64(X86),
    Arm64,
}

impl Processor {
    /// Its name in `GOARCH`.
    pub fn name(self) -> &'static str {
        if self == Self::Arm64 { "arm64" } else { "amd64" }
    }

    /// Whether the code must ask for its instructions at run time.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Amd64(kind) if kind > X86::Baseline)
    }
}

/// A function, with its names in the package.
pub struct Symbol<'a> {
    pub function: &'a Function,
    pub name: String,
    pub portable_name: String,
}

/// What a file must do.
pub struct Claim<'a> {
    pub processor: Processor,
    pub module: &'a Module,
    pub symbols: Vec<Symbol<'a>>,
    /// The names of the prelude's functions: the one that runs `cpuid`, and the one that sets the flag.
    pub helpers: [String; 2],
}

/// The instructions of one function, up to its return.
pub(crate) struct Body<'a> {
    pub lines: &'a [Line],
    pub frame_bytes: usize,
    pub words: &'a [u64],
    pub end: usize,
}

/// Whether each parameter fills one word of the stack.
pub fn takes(function: &Function) -> bool {
    function.params.iter().all(|param| param.ty.scalar().is_none_or(|word| word.bits == 64))
}

impl Claim<'_> {
    /// What the file opens with, comments and spacing aside.
    pub fn prelude(&self) -> String {
        let processor = PROCESSOR.replace("$CPUID", &self.helpers[0]).replace("$ENABLE", &self.helpers[1]);
        let processor = if self.processor.is_optional() { format!("\n{processor}") } else { String::new() };
        format!("{CONSTRAINT}\n\n#include \"textflag.h\"\n{processor}")
    }

    pub fn verify(&self, text: &str) -> Result<(), AssemblyError> {
        let (all, end) = (code(text), text.lines().count());
        let mut rest = Rest { lines: &all, end };
        code(&self.prelude()).iter().try_for_each(|(_, line)| rest.expect(line))?;
        let data = rest.lines.iter().position(|(_, line)| line.starts_with("DATA ")).unwrap_or(rest.lines.len());
        let words = Rest { lines: &rest.lines[data..], end }.words()?;
        rest.lines = &rest.lines[..data];
        for symbol in &self.symbols {
            self.function(symbol, &mut rest, &words)
                .map_err(|error| AssemblyError::new(error.line, format!("in {}, {}", symbol.name, error.reason)))?;
        }
        rest.finish()
    }

    fn function(&self, symbol: &Symbol, rest: &mut Rest, words: &[u64]) -> Result<(), AssemblyError> {
        let (function, start) = (symbol.function, format!("TEXT ·{}(SB), $", symbol.name));
        let frame_bytes = rest.next(&format!("`{start}`"), |line| {
            let bytes = line.strip_prefix(&start)?.strip_suffix(&format!("-{}", 8 * function.params.len()))?;
            offset(bytes).filter(|&bytes| bytes <= MAX_FRAME_BYTES && takes(function))
        })?;
        let is_tested = self.processor.is_optional() && rest.expect(FEATURE_TEST[0]).is_ok();
        if is_tested {
            rest.expect(FEATURE_TEST[1])?;
        }
        let (lines, after) = rest.lines.split_at(rest.lines.iter().take_while(|(_, line)| line != "RET").count());
        rest.lines = after;
        let body = Body { lines, frame_bytes, words, end: rest.line() };
        rest.expect("RET")?;
        if is_tested {
            rest.expect("portable:")?;
            rest.expect(&format!("RET ·{}(SB)", symbol.portable_name))?;
        }
        match self.processor {
            Processor::Arm64 => crate::arm::go::check(function, self.module, &body),
            Processor::Amd64(kind) => {
                crate::x86::go::check(function, self.module, if is_tested { kind } else { X86::Baseline }, &body)
            }
        }
    }
}

/// The lines that hold more than a comment, with single spaces. A constraint on builds is no comment.
fn code(text: &str) -> Vec<Line> {
    let plain = |line: &str| {
        let is_constraint = line.trim_start().starts_with("//go:build") || line.contains("+build");
        let code = line.split_once("//").filter(|_| !is_constraint).map_or(line, |(code, _)| code);
        code.split([' ', '\t']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    (1..).zip(text.lines().map(plain)).filter(|(_, line)| !line.is_empty()).collect()
}

/// The lines that are still to be read.
struct Rest<'a> {
    lines: &'a [Line],
    end: usize,
}

impl Rest<'_> {
    fn line(&self) -> usize {
        self.lines.first().map_or(self.end, |(number, _)| *number)
    }

    /// Takes the next line, if `read` makes something of it.
    fn next<T>(&mut self, wanted: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T, AssemblyError> {
        let value = self.lines.first().and_then(|(_, line)| read(line));
        let value = value.ok_or_else(|| AssemblyError::new(self.line(), format!("expected {wanted}")))?;
        self.lines = &self.lines[1..];
        Ok(value)
    }

    fn expect(&mut self, wanted: &str) -> Result<(), AssemblyError> {
        self.next(&format!("`{wanted}`"), |line| (line == wanted).then_some(()))
    }

    fn finish(self) -> Result<(), AssemblyError> {
        let fault = || AssemblyError::new(self.line(), "this line is not understood outside a function");
        self.lines.is_empty().then_some(()).ok_or_else(fault)
    }

    /// The constants, which take all that is left.
    fn words(mut self) -> Result<Vec<u64>, AssemblyError> {
        let mut words = Vec::new();
        while self.lines.len() > 1 {
            let start = format!("DATA {CONSTANTS}+{}(SB)/8, $", 8 * words.len());
            words.push(self.next(&format!("`{start}`"), |line| number(line.strip_prefix(&start)?)?.try_into().ok())?);
        }
        if !words.is_empty() {
            self.expect(&format!("GLOBL {CONSTANTS}(SB), RODATA|NOPTR, ${}", 8 * words.len()))?;
        }
        self.finish().map(|()| words)
    }
}

/// A count of bytes.
pub(crate) fn offset(text: &str) -> Option<usize> {
    number(text).and_then(|bytes| u16::try_from(bytes).ok()).map(usize::from)
}

/// The offset of `name_+8(FP)`. The assembler ignores the name, and with that ending it is no register or macro.
pub(crate) fn argument(text: &str) -> Option<usize> {
    let (name, bytes) = text.strip_suffix("(FP)")?.split_once("_+")?;
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    offset(bytes).filter(|_| is_name)
}

/// The mnemonic and the operands.
pub(crate) fn split(line: &str) -> (&str, Vec<&str>) {
    line.split_once(' ')
        .map_or((line, Vec::new()), |(mnemonic, rest)| (mnemonic, rest.split(',').map(str::trim).collect()))
}
