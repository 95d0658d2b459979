//! The back end for AArch64, ARMv7 and Cortex-M4. Nothing here is trusted: the checker reads the printed result.
//!
//! `lower` picks instructions for the graph that all back ends share, and `vector` for a vector program. `order` lines
//! them up, `allocate` gives them registers, and `model` times the outcome.

mod allocate;
mod code;
mod immediate;
mod instruction;
mod lower;
mod model;
mod neon;
mod order;
mod rolled;
mod vector;

use limbsmith_ir::flat::Flat;
use limbsmith_ir::{Arm, Body, Function, Module};

use self::code::{Class, Code, Origin};
pub use self::instruction::{Constants, FIND_CONSTANTS, Instruction, Operand, Program, Register, Shape, Unit};
pub use self::model::Core;
pub use crate::schedule::graph::Shift;
use crate::schedule::graph::{Graph, Kind, Node};
use crate::schedule::outline::has_loops;
use crate::schedule::select::{Style, select};
use crate::schedule::spread::{has_side_work, spread};
use crate::{Estimate, Unsupported};

/// Beyond this many operations on words, straight-line code has outgrown the instruction cache.
const MAX_NODES: usize = 16_000;

/// With the saved registers, a frame stays within one page, and so cannot step over the stack's guard page.
const MAX_FRAME_BYTES: usize = 3888;
const SAVED_BYTES: usize = 192;

/// How far ahead of the program's own order the scheduler may look. More hides more latency, and takes more registers.
const WINDOWS: [usize; 5] = [1, 3, 6, 12, 24];

/// A longer window is taken at this much more cost, since it serves the cores that keep to the order.
const WINDOW_FAVOUR: f64 = 1.002;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub arm: Arm,
    pub core: Core,
    /// 0 has the model choose among the schedules, and any other number picks one.
    pub variant: u32,
    /// Whether the address of the constants is one more argument.
    pub takes_constants: bool,
    /// Whether to leave alone the registers that Go keeps. A function there saves none of the others.
    pub is_for_go: bool,
}

/// The functions of one assembly file as instructions, and the words that they read.
pub struct Object<'m> {
    pub programs: Vec<(&'m Function, Program)>,
    pub constants: Vec<u64>,
}

impl Options {
    pub const fn new(arm: Arm, core: Core) -> Self {
        Self { arm, core, variant: 0, takes_constants: false, is_for_go: false }
    }

    fn graph(&self, function: &Function, module: Option<&Module>) -> Result<Graph, Unsupported> {
        if function.kernel().is_some_and(has_loops) {
            return Err(Unsupported("it has loops"));
        }
        let flat = Flat::within(16 * MAX_NODES, self.arm.word(), function, module).map_err(Unsupported)?;
        if self.arm == Arm::A64 && flat.params.iter().skip(self.arm.register_arguments()).any(|param| param.by_value) {
            return Err(Unsupported("it takes a word on the stack"));
        }
        let mut graph = select(&flat, Style { inputs_in_registers: None })
            .ok_or(Unsupported("it has an operation with no instruction"))?;
        if has_side_work(&graph) {
            let order = spread(&graph, &graph.dependencies(), &(0..graph.nodes.len()).collect::<Vec<_>>());
            graph.nodes = order.into_iter().map(|index| graph.nodes[index]).collect();
        }
        if graph.nodes.len() > MAX_NODES {
            Err(Unsupported("it is too long for straight-line code"))
        } else {
            Ok(graph)
        }
    }

    fn rolled(&self, function: &Function) -> Option<(Program, usize)> {
        function.kernel().filter(|kernel| has_loops(kernel)).and_then(|_| rolled::compile(function, self.arm))
    }

    fn code(&self, function: &Function, module: Option<&Module>) -> Result<(Code, usize), Unsupported> {
        let mut code = match &function.body {
            Body::Vector(program) => {
                vector::lower(&function.params, program, self.arm).ok_or(Unsupported("NEON lacks an operation"))?
            }
            _ => lower::lower(&self.graph(function, module)?, self.arm, self.core),
        };
        order::line_up(&mut code);
        let count = code.params.iter().filter(|param| !param.is_returned()).count();
        (0..count).for_each(|param| _ = code.leaf(Class::General, Origin::Argument(param)));
        let table =
            code.leaf(Class::General, if self.takes_constants { Origin::Argument(count) } else { Origin::Constants });
        Ok((code, table))
    }

    fn best(
        &self,
        function: &Function,
        module: Option<&Module>,
        windows: &[usize],
        constants: &mut Constants,
    ) -> Result<Program, Unsupported> {
        if let Some((program, _)) = self.rolled(function) {
            return Ok(program);
        }
        let ((code, table), mut best) = (self.code(function, module)?, None);
        let most_bytes = MAX_FRAME_BYTES + if self.is_for_go { SAVED_BYTES } else { 0 };
        for &window in windows {
            let order = order::interleave(&code, self.core, window);
            let program = allocate::allocate(&code, &order, table, constants, self.is_for_go);
            let cost = if windows.len() > 1 { self.core.cycles(&program) } else { 0.0 };
            if program.frame <= most_bytes && best.as_ref().is_none_or(|(least, _)| cost <= least * WINDOW_FAVOUR) {
                best = Some((cost, program));
            }
        }
        best.map(|(_, program)| program).ok_or(Unsupported("it needs more than a page of stack"))
    }

    /// Compiles a kernel, a vector program, or a formula of `module`. It adds what it reads to `constants`.
    pub fn compile(
        &self,
        function: &Function,
        module: Option<&Module>,
        constants: &mut Constants,
    ) -> Result<Program, Unsupported> {
        let pinned = [WINDOWS[self.variant as usize % WINDOWS.len()]];
        let windows = match self.core {
            _ if self.variant > 0 => &pinned[..],
            Core::CortexM4 => &WINDOWS[..1],
            _ => &WINDOWS,
        };
        self.best(function, module, windows, constants)
            .or_else(|_| self.best(function, module, &WINDOWS[..1], constants))
    }

    /// Compiles `functions`, which belong to `module`, with one table of constants.
    pub fn compile_all<'m>(&self, functions: &[&'m Function], module: &Module) -> Result<Object<'m>, Unsupported> {
        let mut constants = Constants::default();
        let compile = |&function| Ok((function, self.compile(function, Some(module), &mut constants)?));
        let programs = functions.iter().map(compile).collect::<Result<_, _>>()?;
        Ok(Object { programs, constants: constants.words() })
    }

    /// As [`compile`](Self::compile), in a first order only. If this succeeds, so does that.
    pub fn draft(&self, function: &Function, module: Option<&Module>) -> Result<Program, Unsupported> {
        self.best(function, module, &WINDOWS[..1], &mut Constants::default())
    }

    /// The cost of a kernel or a vector program, or `None` if it cannot be compiled.
    pub fn estimate(&self, function: &Function) -> Option<Estimate> {
        if let Some((_, instructions)) = self.rolled(function) {
            return Some(Estimate {
                cycles: instructions as f64,
                products: 2 * function.params[0].ty.word_count()?.pow(2),
            });
        }
        let program = self.draft(function, None).ok()?;
        Some(Estimate {
            cycles: self.core.cycles(&program),
            products: program.body.iter().map(|it| it.unit.products()).sum(),
        })
    }

    /// The count of operations on words in a kernel or a formula, if it has wide products or carries. A C compiler
    /// does as well on the rest.
    pub fn gainful_length(&self, function: &Function, module: Option<&Module>) -> Option<usize> {
        if let Some((_, instructions)) = self.rolled(function) {
            return Some(instructions);
        }
        let needs_flags =
            |node: &Node| node.kind == Kind::MulWide || node.kind != Kind::Select && node.flag_in.is_some();
        self.graph(function, module)
            .ok()
            .filter(|graph| graph.nodes.iter().any(needs_flags))
            .map(|graph| graph.nodes.len())
    }
}
