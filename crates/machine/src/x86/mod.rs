//! The back end for x86-64. Nothing here is trusted: the checker reads the printed result.
//!
//! `select` turns a flat kernel into a graph, and `order` lines its nodes up. From any such order, `flags` and
//! `allocate` make a program, which `model` times. `search` varies the order and keeps the fastest.

mod allocate;
mod cores;
mod flags;
mod instruction;
mod loops;
mod model;
mod object;
mod registers;
mod reroll;
mod search;

use std::collections::HashMap;

use limbsmith_ir::flat::Flat;
use limbsmith_ir::kernel::{Op, Statement};
use limbsmith_ir::{Function, Mode, X86};

pub use self::instruction::{Address, Binary, Flag, Instruction, Operand, Program, Register};
pub use self::object::{Compiled, Processors};
use self::registers::RegisterSet;
use self::search::{Problem, Schedule};
use crate::Estimate;
pub use crate::Unsupported;
pub use crate::schedule::graph::Shift;
use crate::schedule::graph::{Graph, Kind, Node, Origin};
use crate::schedule::outline::has_loops;
use crate::schedule::select::{Style, select};

/// Beyond this many operations, straight-line code has outgrown the instruction cache.
const MAX_NODES: usize = 8000;

/// A frame within one page cannot step over the stack's guard page.
const MAX_SLOTS: usize = 496;

/// A compiler keeps the stack pointer, and may keep a frame pointer and a base pointer.
const INLINE_REGISTERS: usize = 13;

#[derive(Clone, Debug)]
pub struct Options {
    pub kind: X86,
    /// How long to search, in nodes placed. It is a count and not a time, so every host finds the same program.
    pub effort: usize,
    /// Each gives other programs, about as good, among which only a measurement can choose. The first eight differ most.
    pub variant: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { kind: X86::Adx, effort: 50_000, variant: 0 }
    }
}

/// Compiles `flat` as a function.
pub fn compile(flat: &Flat, options: &Options) -> Result<Program, Unsupported> {
    let (problem, first) = draft(flat, options.kind, Register::ALL.into_iter().collect(), options.variant)?;
    let fallback = first.program.clone();
    let best = problem.improve(first, options).program;
    Ok(if best.slots <= MAX_SLOTS { best } else { fallback })
}

/// Compiles the steps of a routine as loops, if they repeat. The search would make each pass differ, and gains nothing.
fn compile_repeats(flat: &Flat, options: &Options) -> Option<Program> {
    let counter = Register::R15;
    let pool = Register::ALL.into_iter().filter(|&register| register != counter).collect();
    reroll::reroll(&draft(flat, options.kind, pool, 0).ok()?.1.program, counter)
}

/// Compiles a kernel with its loops kept, as a function. `None` if `function` is no kernel with loops.
pub fn compile_loops(function: &Function, options: &Options) -> Option<Result<(Program, Estimate), Unsupported>> {
    Some(loops::compile(function, function.kernel().filter(|kernel| has_loops(kernel))?, options))
}

/// Whether `function` is for [`compile_loops`].
pub fn is_looped(function: &Function) -> bool {
    function.kernel().is_some_and(has_loops)
}

/// Compiles `flat` for inline assembly: its output stays in registers, as many inputs as fit arrive there, and it
/// uses no stack. The registers but rax and rdx only stand for those that the compiler will choose.
pub fn compile_inline(flat: &Flat, options: &Options) -> Result<Program, Unsupported> {
    compile_inline_with_slots(flat, options, 0)
}

/// As [`compile_inline`], but it may spill up to `slots` words.
pub fn compile_inline_with_slots(flat: &Flat, options: &Options, slots: usize) -> Result<Program, Unsupported> {
    let is_plain = |(index, param): (usize, &limbsmith_ir::flat::Parameter)| {
        param.mode == if index == 0 { Mode::Out } else { Mode::In } && !param.by_value && param.limbs.len() <= 5
    };
    if !(2..=3).contains(&flat.params.len()) || !flat.params.iter().enumerate().all(is_plain) {
        return Err(Unsupported("it is not one output of one or two short inputs"));
    }
    let pool = Register::ALL.into_iter().take(INLINE_REGISTERS).collect();
    for inputs in (1..flat.params.len()).rev() {
        let mut problem = Problem::new(graph(flat, options.kind, Some(inputs))?, options.kind, pool);
        // An operand in memory costs less than one that arrives in a register and is spilled.
        problem.inline_slots = if inputs == 1 { slots } else { 0 };
        let first = problem.first(options.variant);
        if first.program.slots <= problem.inline_slots + 2 {
            let best = problem.improve(first, options).program;
            if best.slots <= problem.inline_slots {
                return Ok(best);
            }
        }
    }
    Err(Unsupported("it needs more registers than inline assembly is sure to get"))
}

/// Compiles `flat` for a caller that passes addresses in any registers, and takes the output from registers.
pub fn compile_returning(flat: &Flat, options: &Options) -> Result<Program, Unsupported> {
    let is_input = |param: &limbsmith_ir::flat::Parameter| param.mode == Mode::In && !param.by_value;
    let [output, inputs @ ..] = &flat.params[..] else { return Err(Unsupported("it has no output")) };
    // The search also tries the nine registers that need no saving by themselves.
    if output.mode != Mode::Out || output.limbs.len() > 9 || inputs.len() > 4 || !inputs.iter().all(is_input) {
        return Err(Unsupported("it is not one short output of a few inputs"));
    }
    let problem = Problem::new(graph(flat, options.kind, Some(0))?, options.kind, Register::ALL.into_iter().collect());
    let best = problem.improve(problem.first(options.variant), options).program;
    if best.slots <= MAX_SLOTS { Ok(best) } else { Err(Unsupported("it needs more than a page of stack")) }
}

/// The cost of the kernel `function` as assembly, or `None` if this back end cannot compile it.
pub fn estimate(function: &Function, kind: X86) -> Option<Estimate> {
    if let Some(looped) = compile_loops(function, &Options { kind, ..Options::default() }) {
        return looped.ok().map(|(_, estimate)| estimate);
    }
    let flat = Flat::of(function, None).ok()?;
    let (problem, first) = draft(&flat, kind, Register::ALL.into_iter().collect(), 0).ok()?;
    let products = problem.graph.nodes.iter().filter(|node| matches!(node.kind, Kind::Mul | Kind::MulWide)).count();
    Some(Estimate { cycles: first.cycles, products })
}

/// The cycles that the kernel `function` adds to a fused formula, where other work hides its latency. It is quick.
pub fn throughput(function: &Function, kind: X86) -> Option<f64> {
    if is_looped(function) {
        return estimate(function, kind).map(|estimate| estimate.cycles);
    }
    let graph = graph(&Flat::of(function, None).ok()?, kind, None).ok()?;
    Some(graph.nodes.iter().map(|node| model::share_of_core(node.kind)).sum())
}

/// How many operations `flat` comes to, or `None` if this back end has no instruction for one or they are too many.
pub fn length(flat: &Flat) -> Option<usize> {
    Some(graph(flat, X86::Adx, None).ok()?.nodes.len())
}

/// Whether `flat` has wide products or carries. A C compiler does as well on the rest, and can inline and vectorise it.
pub fn gains_from_assembly(flat: &Flat) -> bool {
    let needs_flags = |node: &Node| node.kind == Kind::MulWide || node.kind != Kind::Select && node.flag_in.is_some();
    graph(flat, X86::Adx, None).is_ok_and(|graph| graph.nodes.iter().any(needs_flags))
}

/// Whether `compile` will succeed.
pub fn can_compile(flat: &Flat, kind: X86) -> bool {
    // Each spilled word is the result of a node, which has at most two, or an argument.
    length(flat).is_some_and(|nodes| 3 * nodes + Register::ARGUMENTS.len() <= MAX_SLOTS)
        || draft(flat, kind, Register::ALL.into_iter().collect(), 0).is_ok()
}

fn graph(flat: &Flat, kind: X86, inputs_in_registers: Option<usize>) -> Result<Graph, Unsupported> {
    let graph = select(flat, Style { inputs_in_registers });
    let mut graph = graph.ok_or(Unsupported("it has an operation with no instruction"))?;
    if graph.nodes.len() > MAX_NODES {
        return Err(Unsupported("it is too long for straight-line code"));
    }
    shift_bits_out(&mut graph);
    for node in &mut graph.nodes {
        node.destroys_flags = match node.kind {
            Kind::Sub | Kind::And | Kind::Or | Kind::Xor | Kind::Mask | Kind::Bit(_) | Kind::MulSigned => true,
            // `sarx` would keep the flags, but is not on Intel's list of instructions whose time ignores the data.
            Kind::Shift(shift) if shift == Shift::RightSigned || node.flag_out.is_some() => true,
            Kind::Mul | Kind::MulWide | Kind::Shift(_) => kind == X86::Baseline,
            Kind::Add | Kind::Widen | Kind::Select | Kind::Copy | Kind::Store { .. } => false,
        };
    }
    Ok(graph)
}

/// Halving a word leaves its lowest bit in the carry flag, which saves a test of that bit.
fn shift_bits_out(graph: &mut Graph) {
    let (mut tests, mut nodes) = (HashMap::new(), Vec::<Node>::new());
    for node in std::mem::take(&mut graph.nodes) {
        let halves = node.kind == Kind::Shift(Shift::RightSigned)
            && node.b.is_some_and(|count| graph.values[count] == Origin::Constant(1));
        if let Some(test) = halves.then(|| tests.remove(&node.a)).flatten() {
            let test: &mut Node = &mut nodes[test];
            *test = Node { flag_out: test.flag_out, ..node };
            continue;
        }
        if node.kind == Kind::Bit(0) {
            tests.insert(node.a, nodes.len());
        }
        nodes.push(node);
    }
    graph.nodes = nodes;
}

fn draft(flat: &Flat, kind: X86, pool: RegisterSet, variant: u32) -> Result<(Problem, Schedule), Unsupported> {
    // A signed product ties up rax and rdx, as every product does without BMI2.
    let is_signed = |statement: &Statement| matches!(statement, Statement::Assign(_, Op::MulHighSigned(..)));
    let kind = if flat.kernel.body.iter().any(is_signed) { X86::Baseline } else { kind };
    let problem = Problem::new(graph(flat, kind, None)?, kind, pool);
    let first = problem.first(variant);
    if first.program.slots > MAX_SLOTS {
        return Err(Unsupported("it needs more than a page of stack"));
    }
    Ok((problem, first))
}
