//! Compiles a kernel with loops: each straight segment as usual, with its addresses in registers set aside for it.
//!
//! The frame holds, from the stack pointer up: the segments' spills, the pointers, the counter and the limit of the
//! loop at each depth, and the kernel's arrays. Only an innermost loop keeps its counter in a register.

use limbsmith_ir::kernel::{Index, Kernel, LocalKind};
use limbsmith_ir::{Function, X86};

use super::instruction::Register::Rax;
use super::instruction::{Address, Binary, Instruction, Operand, Program, Register};
use super::search::Problem;
use super::{Options, Unsupported, graph, model};
use crate::Estimate;
use crate::schedule::graph::Kind;
use crate::schedule::outline::{Area, Part, Place, Segment, outline};

const SPILL_WORDS: usize = 16;
const MAX_DEPTH: usize = 4;
const COUNTERS: usize = SPILL_WORDS + Register::ARGUMENTS.len();
const ARRAYS: usize = COUNTERS + 2 * MAX_DEPTH;
const MAX_FRAME_WORDS: usize = 8000;

/// The registers that may hold addresses. A segment needs the others.
const ADDRESSES: [Register; 8] = {
    use Register::*;
    [Rsi, Rdi, Rbx, Rbp, R12, R13, R14, R15]
};

/// What a register holds while a segment runs.
#[derive(Clone, PartialEq)]
enum Pinned {
    Base(Area),
    /// The sum of these multiples of the counters.
    Index(Vec<i32>),
}

/// The program, and what one call of it costs.
pub fn compile(function: &Function, kernel: &Kernel, options: &Options) -> Result<(Program, Estimate), Unsupported> {
    let is_words = |param: &limbsmith_ir::Param| {
        param.encoding().is_some_and(|it| it.bits == 64 && matches!(it.storage, limbsmith_ir::Storage::Struct(_)))
    };
    if function.params.len() > Register::ARGUMENTS.len() || !function.params.iter().all(is_words) {
        return Err(Unsupported("it has loops, and its parameters are not six or fewer structs of 64-bit limbs"));
    }
    let outline = outline(kernel).ok_or(Unsupported("it has an operation with no instruction"))?;
    let slots = ARRAYS + outline.frame_words;
    if slots > MAX_FRAME_WORDS {
        return Err(Unsupported("it needs too much stack"));
    }
    let saved = Register::ALL.into_iter().filter(|register| register.is_callee_saved()).collect();
    let program = Program { saved, slots, ..Program::default() };
    let mut compiler = Compiler {
        kernel,
        kind: options.kind,
        variant: options.variant,
        program,
        labels: 0,
        estimate: Estimate { cycles: 10.0, products: 0 },
    };
    for (param, from) in Register::ARGUMENTS.into_iter().enumerate().take(function.params.len()) {
        compiler.emit(Instruction::Store { from, to: Address::Slot(SPILL_WORDS + param) });
    }
    compiler.parts(&outline.parts, 0, 1)?;
    Ok((compiler.program, compiler.estimate))
}

fn counter(depth: usize) -> Address {
    Address::Slot(COUNTERS + 2 * depth)
}

fn limit(depth: usize) -> Address {
    Address::Slot(COUNTERS + 2 * depth + 1)
}

struct Compiler<'a> {
    kernel: &'a Kernel,
    kind: X86,
    variant: u32,
    program: Program,
    labels: usize,
    estimate: Estimate,
}

impl Compiler<'_> {
    fn emit(&mut self, instruction: Instruction) {
        self.program.body.push(instruction);
    }

    fn binary(&mut self, op: Binary, from: Operand, to: Register) {
        self.emit(Instruction::Binary { op, from, to });
    }

    fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    /// Computes `index` from the counters in the frame. It overwrites rcx.
    fn evaluate(&mut self, index: &Index, to: Register) {
        let mut terms = index.strides.iter().enumerate().filter(|(_, stride)| **stride != 0).peekable();
        if terms.peek().is_none() {
            return self.emit(Instruction::Move { from: Operand::Immediate(index.offset.into()), to });
        }
        for (place, (depth, &stride)) in terms.enumerate() {
            let (from, term) = (Operand::Memory(counter(depth)), if place == 0 { to } else { Register::Rcx });
            self.emit(Instruction::Move { from, to: term });
            if stride != 1 {
                self.emit(Instruction::Scale { factor: stride.into(), from: Operand::Register(term), to: term });
            }
            if term != to {
                self.binary(Binary::Add, Operand::Register(term), to);
            }
        }
        if index.offset != 0 {
            self.binary(Binary::Add, Operand::Immediate(index.offset.into()), to);
        }
    }

    /// Fills a register for each of `pinned`, and for each base and index of `segment`.
    fn pin(&mut self, segment: &Segment, mut pinned: Vec<Pinned>) -> Result<Vec<Pinned>, Unsupported> {
        for Place(area, index) in segment.places.iter().flatten() {
            let base = (*area != Area::Frame).then_some(Pinned::Base(*area));
            for wanted in
                base.into_iter().chain((!index.strides.is_empty()).then(|| Pinned::Index(index.strides.clone())))
            {
                if !pinned.contains(&wanted) {
                    pinned.push(wanted);
                }
            }
        }
        if pinned.len() > ADDRESSES.len() {
            return Err(Unsupported("a loop has more addresses than there are registers"));
        }
        for (what, to) in pinned.iter().zip(ADDRESSES) {
            match what {
                Pinned::Index(strides) => self.evaluate(&Index { offset: 0, strides: strides.clone() }, to),
                &Pinned::Base(Area::Param(param)) => {
                    self.emit(Instruction::Move { from: Operand::Memory(Address::Slot(SPILL_WORDS + param)), to });
                }
                &Pinned::Base(Area::Table(local)) => {
                    if let LocalKind::Table(words) = &self.kernel.locals[local].kind {
                        self.emit(Instruction::TableAddress { table: self.program.tables.len(), to });
                        self.program.tables.push(words.clone());
                    }
                }
                Pinned::Base(Area::Frame) => {}
            }
        }
        Ok(pinned)
    }

    fn segment(&mut self, segment: &Segment, pinned: &[Pinned], passes: usize) -> Result<(), Unsupported> {
        let register = |what: Pinned| pinned.iter().position(|it| *it == what).map(|at| ADDRESSES[at]);
        let address = |Place(area, index): &Place| Address::Indexed {
            base: register(Pinned::Base(*area)),
            index: register(Pinned::Index(index.strides.clone())),
            words: index.offset + if *area == Area::Frame { ARRAYS as i32 } else { 0 },
        };
        let pool = Register::ALL.into_iter().filter(|it| !ADDRESSES[..pinned.len()].contains(it)).collect();
        let mut problem = Problem::new(graph(&segment.flat, self.kind, None)?, self.kind, pool);
        problem.addresses = segment.places.iter().map(|places| places.iter().map(address).collect()).collect();
        let Program { body, slots, .. } = problem.first(self.variant).program;
        if slots > SPILL_WORDS {
            return Err(Unsupported("the body of a loop needs too many registers"));
        }
        let kinds = problem.graph.nodes.iter().map(|node| node.kind);
        let cycles = kinds.clone().map(model::share_of_core).sum::<f64>().max(body.len() as f64 / 5.0);
        self.program.body.extend(body);
        self.estimate.cycles += (cycles + 1.0) * passes as f64;
        self.estimate.products += passes * kinds.filter(|kind| matches!(kind, Kind::Mul | Kind::MulWide)).count();
        Ok(())
    }

    fn parts(&mut self, parts: &[Part<Segment>], depth: usize, passes: usize) -> Result<(), Unsupported> {
        for part in parts {
            match part {
                Part::Comment(text) => self.program.comments.push((self.program.body.len(), text.clone())),
                Part::Straight(segment) => {
                    let pinned = self.pin(segment, Vec::new())?;
                    self.segment(segment, &pinned, passes)?;
                }
                Part::Loop { .. } if depth == MAX_DEPTH => return Err(Unsupported("its loops are nested too deeply")),
                Part::Loop { start, end, passes, body } => self.repeat([start, end], body, depth, *passes)?,
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        [start, end]: [&Index; 2],
        body: &[Part<Segment>],
        depth: usize,
        passes: usize,
    ) -> Result<(), Unsupported> {
        let is_fixed = |index: &Index| index.strides.iter().all(|&stride| stride == 0);
        let bound = if is_fixed(end) { Operand::Immediate(end.offset.into()) } else { Operand::Memory(limit(depth)) };
        if !is_fixed(end) {
            self.evaluate(end, Rax);
            self.emit(Instruction::Store { from: Rax, to: limit(depth) });
        }
        self.evaluate(start, Rax);
        self.emit(Instruction::Store { from: Rax, to: counter(depth) });
        let top = self.label();
        let exit = (!is_fixed(start) || !is_fixed(end)).then(|| self.label());
        if let Some(label) = exit {
            self.binary(Binary::Cmp, bound, Rax);
            self.emit(Instruction::Skip(label));
        }

        let count = if let [Part::Straight(segment)] = body {
            let pinned = self.pin(segment, vec![Pinned::Index([vec![0; depth], vec![1]].concat())])?;
            self.emit(Instruction::Label(top));
            self.segment(segment, &pinned, passes)?;
            for (what, to) in pinned.iter().zip(ADDRESSES) {
                if let Some(&stride) = if let Pinned::Index(strides) = what { strides.get(depth) } else { None } {
                    self.binary(Binary::Add, Operand::Immediate(stride.into()), to);
                }
            }
            ADDRESSES[0]
        } else {
            self.emit(Instruction::Label(top));
            self.parts(body, depth + 1, passes)?;
            self.emit(Instruction::Move { from: Operand::Memory(counter(depth)), to: Rax });
            self.binary(Binary::Add, Operand::Immediate(1), Rax);
            self.emit(Instruction::Store { from: Rax, to: counter(depth) });
            Rax
        };
        self.binary(Binary::Cmp, bound, count);
        self.emit(Instruction::Repeat(top));
        self.program.body.extend(exit.map(Instruction::Label));
        Ok(())
    }
}
