//! The back end for AArch64, ARMv7 and Cortex-M4. Its one file has the vector programs too.

use limbsmith_check::Proved;
use limbsmith_emit::arm;
use limbsmith_emit::blocks::{self, Assembly};
use limbsmith_ir::{Arm, Capabilities, Function, Module, Multiply};
use limbsmith_machine::Estimate;
use limbsmith_machine::arm::{Core, Options};
use limbsmith_synth::vector::Cost;

use super::{BackEnd, Refusal};
use crate::File;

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
            (Arm::A64, Core::NeoverseN1) => Multiply::SlowSplit,
            (Arm::A64, _) => Multiply::Split,
            (Arm::V7Neon, _) => Multiply::AccumulatingWithVectors,
            _ => Multiply::Accumulating,
        };
        Capabilities { word: self.0.arm.word(), carry_chains: 1, multiply }
    }

    fn file_suffix(&self) -> &'static str {
        if self.0.arm == Arm::A64 { "_aarch64.S" } else { "_arm.S" }
    }

    fn estimate(&self, kernel: &Function) -> Option<Estimate> {
        self.0.estimate(kernel)
    }

    fn throughput(&self, kernel: &Function) -> Option<f64> {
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

    fn blocks(&self, proved: &Proved, functions: &[&str], variant: u32) -> Result<Assembly, blocks::Error> {
        Assembly::for_aarch64(&Options { variant, ..self.0 }, proved, functions)
    }

    fn print(&self, proved: &Proved, prefix: &str, functions: &[&str], variant: u32) -> Result<Vec<File>, String> {
        let text = arm::print(
            &Options { variant, ..self.0 },
            proved,
            &crate::compat::prefix(proved.module(), prefix),
            functions,
        );
        Ok(vec![File {
            name: format!("{prefix}{}", self.file_suffix()),
            text: text.map_err(|error| error.to_string())?,
        }])
    }

    fn verify(
        &self,
        proved: &Proved,
        prefix: &str,
        functions: &[&str],
        _: &[String],
        read: &dyn Fn(&str) -> Result<String, String>,
    ) -> Result<(), Refusal> {
        let (module, file) = (proved.module(), format!("{prefix}{}", self.file_suffix()));
        let outcome = read(&file).and_then(|text| {
            let functions = arm::functions(module, functions).map_err(|error| error.to_string())?;
            let symbols = crate::compat::prefix(module, prefix);
            limbsmith_check::arm::verify(self.0.arm, &text, &symbols, &functions, Some(module))
                .map_err(|error| error.to_string())
        });
        outcome.map_err(|reason| (file, reason))
    }
}
