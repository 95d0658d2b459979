//! The back end for x86-64.

use limbsmith_emit::blocks::{Assembly, fits_registers};
use limbsmith_emit::go::assembly::{Processor, Programs};
use limbsmith_emit::x86::{self, INLINE_SUFFIX, block};
use limbsmith_ir::flat::Flat;
use limbsmith_ir::{Capabilities, Function, Module, X86};
use limbsmith_machine::x86::{self as machine, Processors};
use limbsmith_machine::{Estimate, avx};
use limbsmith_synth::vector::Cost;

use super::{BackEnd, Object, Order, Refusal};
use crate::file::File;

const SUFFIX: &str = "_x86_64.S";
/// For the vector programs that are not wide, and for those that are.
const VECTOR_SUFFIXES: [&str; 2] = ["_avx2.S", "_avx512.S"];

/// A formula of more operations is faster as calls, whose code stays in the cache of decoded instructions.
const MOST_FUSED_OPERATIONS: usize = 2200;

/// A longer element leaves too few registers for the work.
const MOST_INLINE_LIMBS: usize = 4;

pub(crate) struct ForX86(pub Processors);

/// The contents of the assembly file, of its inline header, and of the files of vector programs.
struct Instructions {
    processors: Processors,
    functions: Vec<machine::Compiled>,
    inline: Option<Vec<(Flat, machine::Program)>>,
    vectors: Vec<(String, avx::Listing)>,
}

fn cannot_compile(function: &Function) -> impl Fn(machine::Unsupported) -> String {
    move |reason| format!("{} cannot be compiled to assembly: {reason}", function.name)
}

/// For each file of vector programs, whether they are wide.
fn widths(order: Order<'_>) -> impl Iterator<Item = bool> {
    let has = move |is_wide: &bool| {
        order.vector_programs().filter_map(Function::vector_program).any(|it| it.is_wide() == *is_wide)
    };
    [false, true].into_iter().filter(has)
}

impl ForX86 {
    /// The kind that the algorithms are chosen for.
    fn best(&self) -> X86 {
        if let Processors::Kind(kind) = self.0 { kind } else { X86::Adx }
    }

    /// The kinds that a function may be compiled for.
    fn kinds(&self) -> impl Iterator<Item = X86> {
        X86::ALL.into_iter().filter(|kind| self.0 == Processors::Dispatch || *kind == self.0.least())
    }

    fn can_compile(&self, flat: &Flat) -> bool {
        self.kinds().all(|kind| machine::can_compile(flat, kind))
    }
}

impl BackEnd for ForX86 {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            schedules_divsteps: true,
            loops_in_assembly: true,
            ..Capabilities::plain(64, self.best() as u32)
        }
    }

    fn estimate(&self, kernel: &Function) -> Option<Estimate> {
        machine::estimate(kernel, self.best())
    }

    fn throughput(&self, kernel: &Function) -> Option<f64> {
        machine::throughput(kernel, self.best())
    }

    fn vector_cost(&self, program: &Function) -> Cost {
        let listing = avx::compile(program).expect("the search makes programs on long vectors");
        Cost { cycles: listing.cycles, stack_bytes: limbsmith_emit::avx::frame_bytes(&listing) }
    }

    fn takes_kernel(&self, function: &Function) -> bool {
        if machine::is_looped(function) {
            return self.kinds().all(|kind| machine::estimate(function, kind).is_some_and(|cost| cost.products > 0));
        }
        Flat::of(function, None).is_ok_and(|flat| machine::gains_from_assembly(&flat) && self.can_compile(&flat))
    }

    fn takes_formula(&self, function: &Function, module: &Module) -> bool {
        let is_short = |flat: &Flat| machine::length(flat).is_some_and(|length| length <= MOST_FUSED_OPERATIONS);
        Flat::within(16 * MOST_FUSED_OPERATIONS, 64, function, Some(module))
            .is_ok_and(|flat| machine::gains_from_assembly(&flat) && is_short(&flat) && self.can_compile(&flat))
    }

    fn takes_routine(&self, function: &Function, module: &Module) -> bool {
        Flat::of(function, Some(module)).is_ok_and(|flat| self.can_compile(&flat))
    }

    fn blocks(&self, order: Order) -> Result<Assembly, String> {
        let options = machine::Options { kind: self.0.least(), variant: order.variant, ..Default::default() };
        // The fastest form is inline, then a call that returns in registers, and then one that returns in memory.
        let block = |function: &Function| {
            let (name, flat) = (&function.name, Flat::of(function, Some(order.proved.module()))?);
            let is_short = flat.params.iter().all(|it| it.limbs.len() <= MOST_INLINE_LIMBS);
            let inline = || block::inlined(name, &is_short.then(|| machine::compile_inline(&flat, &options))?.ok()?);
            let called = || block::called(name, machine::compile_returning(&flat, &options).ok()?);
            match fits_registers(function).then(|| inline().or_else(called)).flatten() {
                Some(block) => Ok(block),
                None => Ok(block::naked(name, &machine::compile(&flat, &options).map_err(cannot_compile(function))?)),
            }
        };
        let vectors =
            order.vector_programs().filter_map(|it| Some(Ok(limbsmith_emit::avx::naked(&it.name, &avx::compile(it)?))));
        Ok(Assembly {
            blocks: order.named().map(block).chain(vectors).collect::<Result<_, String>>()?,
            ..Assembly::default()
        })
    }

    fn go_processor(&self) -> Processor {
        Processor::Amd64(self.0.least())
    }

    fn for_go<'a>(&self, order: Order<'a>) -> Result<Programs<'a>, String> {
        let options = machine::Options { kind: self.0.least(), variant: order.variant, ..Default::default() };
        let compile = |function: &Function| {
            let flat = Flat::of(function, Some(order.proved.module()))?;
            machine::compile(&flat, &options).map_err(cannot_compile(function))
        };
        order.named().map(compile).collect::<Result<_, _>>().map(Programs::Amd64)
    }

    fn compile<'a>(&self, order: Order<'a>) -> Result<Box<dyn Object + 'a>, String> {
        let (module, options) =
            (order.proved.module(), machine::Options { variant: order.variant, ..Default::default() });
        let compile = |it: &Function| self.0.compile(it, Some(module), &options).map_err(cannot_compile(it));
        let inline = || self.0.compile_for_header(x86::inline_functions(module, order.functions), &options);
        Ok(Box::new(Instructions {
            processors: self.0,
            functions: order.named().map(compile).collect::<Result<_, _>>()?,
            inline: x86::has_inline_header(module, order.functions).then(inline),
            vectors: order.vector_programs().filter_map(|it| Some((it.name.clone(), avx::compile(it)?))).collect(),
        }))
    }

    fn file_names(&self, order: Order) -> Vec<String> {
        let inline = x86::has_inline_header(order.proved.module(), order.functions).then_some(INLINE_SUFFIX);
        let vectors = widths(order).map(|is_wide| VECTOR_SUFFIXES[usize::from(is_wide)]);
        [SUFFIX].into_iter().chain(inline).chain(vectors).map(|suffix| format!("{}{suffix}", order.name)).collect()
    }

    fn verify(&self, order: Order, files: &[File]) -> Result<(), Refusal> {
        let (module, prefix) = (order.proved.module(), order.prefix());
        let flats = order.named().map(|function| Flat::of(function, Some(module))).collect::<Result<Vec<_>, _>>();
        let flats = flats.map_err(|reason| (files[0].name.clone(), reason.into()))?;
        files.iter().try_for_each(|File { name, text }| {
            let outcome = match &name[order.name.len()..] {
                INLINE_SUFFIX => {
                    let replaced = x86::inline_functions(module, order.functions);
                    limbsmith_readback::x86::verify_inline(text, &prefix, &replaced, self.0.least())
                }
                SUFFIX => x86::claim(self.0, &prefix, &flats).verify(text),
                suffix => limbsmith_readback::avx::verify(text, &prefix, order.proved, suffix == VECTOR_SUFFIXES[1]),
            };
            outcome.map_err(|error| (name.clone(), error.to_string()))
        })
    }
}

impl Object for Instructions {
    fn print(&self, order: Order) -> Vec<String> {
        let (proved, prefix) = (order.proved, order.prefix());
        let mut texts = vec![x86::print(self.processors, proved, &prefix, &self.functions)];
        texts.extend(self.inline.as_ref().map(|functions| x86::print_inline(&prefix, functions)));
        texts.extend(widths(order).map(|is_wide| limbsmith_emit::avx::print(proved, &prefix, &self.vectors, is_wide)));
        texts
    }
}
