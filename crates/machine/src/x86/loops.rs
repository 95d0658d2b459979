//! Compiles a kernel with loops: each straight segment as usual, with its addresses in registers set aside for it.
//!
//! The frame holds, from the stack pointer up: the segments' spills, the pointers, the counter and the limit of the
//! loop at each depth, and the kernel's arrays. Only an innermost loop counts in a register.

use limbsmith_ir::Function;
use limbsmith_ir::kernel::{Index, Kernel, LocalKind};

use super::instruction::Register::{Rax, Rdx};
use super::instruction::{Address, Binary, Flag, Instruction, Operand, Program, Register};
use super::search::Problem;
use super::{Options, Unsupported, graph, model};
use crate::Estimate;
use crate::schedule::graph::Kind;
use crate::schedule::outline::{Area, Part, Place, Segment, outline};

/// The words for spills: few if that will do, since short offsets make short instructions.
const SPILL_WORDS: [usize; 2] = [16, 480];
const MAX_DEPTH: usize = 4;
const MAX_FRAME_WORDS: usize = 8000;

/// So many words that a loop carries from pass to pass can stay in registers. A store and a load would delay each pass.
const MOST_RESIDENTS: usize = 4;

/// The cycles that an addition on the second flag saves, beside one on the first.
const WOVEN_GAIN: f64 = 0.4;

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
    /// The word of the frame at this place.
    Resident(Place),
}

/// The words that each pass of `segment` takes from the last, if they are few.
fn residents(segment: &Segment) -> Vec<Pinned> {
    let [stored, loaded] = &segment.places;
    let is_carried = |place: &&Place| place.0 == Area::Frame && place.1.strides.is_empty() && loaded.contains(place);
    let carried: Vec<Pinned> = stored.iter().filter(is_carried).cloned().map(Pinned::Resident).collect();
    if carried.len() <= MOST_RESIDENTS { carried } else { Vec::new() }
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
    let attempt = |spills: usize| {
        let saved = Register::ALL.into_iter().filter(|register| register.is_callee_saved()).collect();
        let (program, estimate) = (Program { saved, ..Program::default() }, Estimate { cycles: 10.0, products: 0 });
        let mut compiler = Compiler { kernel, options, spills, program, labels: 0, estimate };
        compiler.program.slots = compiler.first_array_word() + outline.frame_words;
        if compiler.program.slots > MAX_FRAME_WORDS {
            return Err(Unsupported("it needs too much stack"));
        }
        for (param, from) in Register::ARGUMENTS.into_iter().enumerate().take(function.params.len()) {
            compiler.emit(Instruction::Store { from, to: compiler.pointer(param) });
        }
        compiler.parts(&outline.parts, 0, 1)?;
        Ok((compiler.program, compiler.estimate))
    };
    attempt(SPILL_WORDS[0]).or_else(|_| attempt(SPILL_WORDS[1]))
}

struct Compiler<'a> {
    kernel: &'a Kernel,
    options: &'a Options,
    spills: usize,
    program: Program,
    labels: usize,
    estimate: Estimate,
}

impl Compiler<'_> {
    fn pointer(&self, param: usize) -> Address {
        Address::Slot(self.spills + param)
    }

    fn counter(&self, depth: usize) -> Address {
        self.pointer(Register::ARGUMENTS.len() + 2 * depth)
    }

    fn limit(&self, depth: usize) -> Address {
        self.pointer(Register::ARGUMENTS.len() + 2 * depth + 1)
    }

    fn first_array_word(&self) -> usize {
        self.spills + Register::ARGUMENTS.len() + 2 * MAX_DEPTH
    }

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
            let (from, term) = (Operand::Memory(self.counter(depth)), if place == 0 { to } else { Register::Rcx });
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
                    self.emit(Instruction::Move { from: Operand::Memory(self.pointer(param)), to });
                }
                &Pinned::Base(Area::Table(local)) => {
                    if let LocalKind::Table(words) = &self.kernel.locals[local].kind {
                        self.emit(Instruction::TableAddress { table: self.program.tables.len(), to });
                        self.program.tables.push(words.clone());
                    }
                }
                Pinned::Resident(place) => {
                    self.emit(Instruction::Move { from: Operand::Memory(self.address(place, &[])), to })
                }
                Pinned::Base(Area::Frame) => {}
            }
        }
        Ok(pinned)
    }

    fn address(&self, Place(area, index): &Place, pinned: &[Pinned]) -> Address {
        let register = |what: Pinned| pinned.iter().position(|it| *it == what).map(|at| ADDRESSES[at]);
        Address::Indexed {
            base: register(Pinned::Base(*area)),
            index: register(Pinned::Index(index.strides.clone())),
            words: index.offset + if *area == Area::Frame { self.first_array_word() as i32 } else { 0 },
        }
    }

    /// The address of each resident word, and its register.
    fn homes(&self, pinned: &[Pinned]) -> Vec<(Address, Register)> {
        let home = |(what, register): (&Pinned, Register)| {
            if let Pinned::Resident(place) = what { Some((self.address(place, &[]), register)) } else { None }
        };
        pinned.iter().zip(ADDRESSES).filter_map(home).collect()
    }

    fn segment(&mut self, segment: &Segment, pinned: &[Pinned], passes: usize) -> Result<(), Unsupported> {
        let address = |place: &Place| self.address(place, pinned);
        let pool = Register::ALL.into_iter().filter(|it| !ADDRESSES[..pinned.len()].contains(it)).collect();
        let mut problem = Problem::new(graph(&segment.flat, self.options.kind, None)?, self.options.kind, pool);
        problem.addresses = segment.places.iter().map(|places| places.iter().map(address).collect()).collect();
        let Program { body, slots, .. } = problem.first(self.options.variant).program;
        if slots > self.spills {
            return Err(Unsupported("the body of a loop needs too many registers"));
        }
        let kinds = problem.graph.nodes.iter().map(|node| node.kind);
        let is_woven =
            |it: &&Instruction| matches!(it, Instruction::Binary { op: Binary::AddThrough(Flag::Overflow), .. });
        let gain = WOVEN_GAIN * body.iter().filter(is_woven).count() as f64;
        let cycles = (kinds.clone().map(model::share_of_core).sum::<f64>() - gain).max(body.len() as f64 / 5.0);
        // Stores to several arrays go at one a cycle.
        let cycles = cycles.max(segment.places[0].len() as f64);
        let homes = self.homes(pinned);
        self.program.body.extend(body.into_iter().map(|it| homes.iter().fold(it, |it, &(at, to)| it.moving(at, to))));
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

    /// What the index with these `strides` comes to, once the counter at `depth` has reached its `end`.
    fn bound(&mut self, strides: &[i32], end: &Index, depth: usize) -> Operand {
        let outer = |at: usize| strides[at] + strides[depth] * end.strides.get(at).unwrap_or(&0);
        let bound = Index { offset: strides[depth] * end.offset, strides: (0..depth).map(outer).collect() };
        if bound.strides.iter().all(|&stride| stride == 0) {
            return Operand::Immediate(bound.offset.into());
        }
        self.evaluate(&bound, Rax);
        self.emit(Instruction::Store { from: Rax, to: self.limit(depth) });
        Operand::Memory(self.limit(depth))
    }

    fn repeat(
        &mut self,
        [start, end]: [&Index; 2],
        body: &[Part<Segment>],
        depth: usize,
        passes: usize,
    ) -> Result<(), Unsupported> {
        let is_fixed = |index: &Index| index.strides.iter().all(|&stride| stride == 0);
        let top = self.label();
        let exit = (!is_fixed(start) || !is_fixed(end)).then(|| self.label());
        if let Some(label) = exit {
            self.evaluate(start, Rax);
            self.evaluate(end, Rdx);
            self.binary(Binary::Cmp, Operand::Register(Rdx), Rax);
            self.emit(Instruction::Skip(label));
        }
        // An innermost loop counts in one of its indices, which saves a register.
        let segment = if let [Part::Straight(segment)] = body { Some(segment) } else { None };
        let counter = [vec![0; depth], vec![1]].concat();
        let indices = segment.into_iter().flat_map(|it| it.places.iter().flatten()).map(|place| &place.1.strides);
        let rises = |strides: &&Vec<i32>| strides.len() > depth && strides.iter().all(|&stride| stride >= 0);
        let strides = indices.filter(rises).min().unwrap_or(&counter).clone();
        let bound = self.bound(&strides, end, depth);
        self.evaluate(start, Rax);
        self.emit(Instruction::Store { from: Rax, to: self.counter(depth) });

        let mut homes = Vec::new();
        let count = if let Some(segment) = segment {
            let pinned = self.pin(segment, [vec![Pinned::Index(strides)], residents(segment)].concat())?;
            homes = self.homes(&pinned);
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
            self.emit(Instruction::Move { from: Operand::Memory(self.counter(depth)), to: Rax });
            self.binary(Binary::Add, Operand::Immediate(1), Rax);
            self.emit(Instruction::Store { from: Rax, to: self.counter(depth) });
            Rax
        };
        self.binary(Binary::Cmp, bound, count);
        self.emit(Instruction::Repeat(top));
        self.program.body.extend(homes.into_iter().map(|(to, from)| Instruction::Store { from, to }));
        self.program.body.extend(exit.map(Instruction::Label));
        Ok(())
    }
}
