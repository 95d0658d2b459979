//! The back end for AArch64, ARMv7 and Cortex-M4. Its one file has the vector programs too.

use limbsmith_emit::arm;
use limbsmith_emit::blocks::Assembly;
use limbsmith_emit::go::assembly::{Processor, Programs};
use limbsmith_ir::{Arm, Capabilities, Function, Module, Multiply};
use limbsmith_machine::Estimate;
use limbsmith_machine::arm::{self as machine, Core, Options};
use limbsmith_synth::vector::Cost;

use super::{BackEnd, Footprint, Object, Order, Refusal};
use crate::file::File;

/// A formula of more operations crowds the instruction cache.
const MOST_FUSED_OPERATIONS: usize = 2400;
/// With 14 registers nothing stays in them from step to step, so only a few sums gain from being one function.
const MOST_FUSED_OPERATIONS_32: usize = 200;
/// What the registers that a function saves may add to its frame.
const MOST_SAVED_BYTES: usize = 144;

pub(crate) struct ForArm(pub Options);

impl BackEnd for ForArm {
    fn capabilities(&self) -> Capabilities {
        let multiply = match (self.0.arm, self.0.core) {
            (Arm::A64, Core::NeoverseN1) => Multiply::SlowSplitWithVectors,
            (Arm::A64, _) => Multiply::Split,
            (Arm::V7Neon, _) => Multiply::AccumulatingWithVectors,
            _ => Multiply::Accumulating,
        };
        Capabilities {
            multiply,
            schedules_divsteps: self.0.arm == Arm::A64,
            ..Capabilities::plain(self.0.arm.word(), 1)
        }
    }

    fn estimate(&self, kernel: &Function) -> Option<Estimate> {
        self.0.estimate(kernel)
    }

    fn throughput(&self, kernel: &Function) -> Option<f64> {
        if kernel.kernel().is_some_and(limbsmith_machine::has_loops) {
            return self.estimate(kernel).map(|estimate| estimate.cycles);
        }
        self.0.draft(kernel, None).ok().map(|program| self.0.core.throughput(&program))
    }

    fn vector_cost(&self, program: &Function) -> Cost {
        let compiled = self.0.compile(program, None, &mut Default::default());
        let cost =
            |program| Cost { cycles: self.0.core.cycles(&program), stack_bytes: program.frame + MOST_SAVED_BYTES };
        compiled.map_or(Cost { cycles: f64::INFINITY, stack_bytes: 0 }, cost)
    }

    fn takes_kernel(&self, function: &Function) -> bool {
        self.0.gainful_length(function, None).is_some() && self.0.draft(function, None).is_ok()
    }

    fn takes_formula(&self, function: &Function, module: &Module) -> bool {
        let most = if self.0.arm == Arm::A64 { MOST_FUSED_OPERATIONS } else { MOST_FUSED_OPERATIONS_32 };
        self.0.gainful_length(function, Some(module)).is_some_and(|length| length <= most)
            && self.0.draft(function, Some(module)).is_ok()
    }

    fn takes_routine(&self, function: &Function, module: &Module) -> bool {
        self.0.arm == Arm::A64 && self.0.draft(function, Some(module)).is_ok()
    }

    /// Only Cortex-M4 keeps the order of its draft.
    fn footprint(&self, function: &Function, module: &Module) -> Option<Footprint> {
        let program = self.0.draft(function, Some(module)).ok().filter(|_| self.0.arm == Arm::M4)?;
        Some(Footprint { code: 4 * (program.body.len() + 2), frame: program.frame + 4 * program.saved.len() })
    }

    fn blocks(&self, order: Order) -> Result<Assembly, String> {
        compile(Options { takes_constants: true, ..self.0 }, order).map(Assembly::for_aarch64)
    }

    fn go_processor(&self) -> Processor {
        Processor::Arm64
    }

    fn for_go<'a>(&self, order: Order<'a>) -> Result<Programs<'a>, String> {
        compile(Options { is_for_go: true, ..self.0 }, order).map(Programs::Arm64)
    }

    fn compile<'a>(&self, order: Order<'a>) -> Result<Box<dyn Object + 'a>, String> {
        Ok(Box::new((self.0.arm, compile(self.0, order)?)))
    }

    fn file_names(&self, order: Order) -> Vec<String> {
        vec![format!("{}_{}.S", order.name, if self.0.arm == Arm::A64 { "aarch64" } else { "arm" })]
    }

    fn verify(&self, order: Order, files: &[File]) -> Result<(), Refusal> {
        let (File { name, text }, module) = (&files[0], order.proved.module());
        limbsmith_readback::arm::verify(self.0.arm, text, &order.prefix(), &functions(order), Some(module))
            .map_err(|error| (name.clone(), error.to_string()))
    }
}

impl Object for (Arm, machine::Object<'_>) {
    fn print(&self, order: Order) -> Vec<String> {
        vec![arm::print(self.0, order.proved, &order.prefix(), &self.1)]
    }
}

fn functions(order: Order<'_>) -> Vec<&Function> {
    order.named().chain(order.vector_programs()).collect()
}

fn compile(options: Options, order: Order<'_>) -> Result<machine::Object<'_>, String> {
    let object = Options { variant: order.variant, ..options }.compile_all(&functions(order), order.proved.module());
    object.map_err(|reason| format!("a function cannot be compiled to assembly: {reason}"))
}
