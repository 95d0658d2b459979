//! The back end for x86-64.

use limbsmith_check::Proved;
use limbsmith_emit::blocks::{self, Assembly};
use limbsmith_emit::x86::{self, INLINE_SUFFIX, Processors};
use limbsmith_ir::flat::Flat;
use limbsmith_ir::{Capabilities, Function, Module, X86};
use limbsmith_machine::Estimate;
use limbsmith_machine::x86 as machine;
use limbsmith_synth::vector::Cost;

use super::{BackEnd, Refusal};
use crate::File;

/// A formula of more operations is faster as calls, whose code stays in the cache of decoded instructions.
const MOST_FUSED_OPERATIONS: usize = 2200;

pub(crate) struct ForX86 {
    pub processors: Processors,
}

impl ForX86 {
    /// The kind that the algorithms are chosen for.
    fn best(&self) -> X86 {
        if let Processors::Kind(kind) = self.processors { kind } else { X86::Adx }
    }

    /// The kinds that a function may be compiled for.
    fn kinds(&self) -> impl Iterator<Item = X86> {
        X86::ALL.into_iter().filter(|kind| self.processors == Processors::Dispatch || *kind == self.processors.least())
    }

    fn can_compile(&self, flat: &Flat) -> bool {
        self.kinds().all(|kind| machine::can_compile(flat, kind))
    }
}

impl BackEnd for ForX86 {
    fn capabilities(&self) -> Capabilities {
        Capabilities::plain(64, self.best() as u32)
    }

    fn file_suffix(&self) -> &'static str {
        "_x86_64.S"
    }

    fn estimate(&self, kernel: &Function) -> Option<Estimate> {
        machine::estimate(kernel, self.best())
    }

    fn throughput(&self, kernel: &Function) -> Option<f64> {
        machine::throughput(kernel, self.best())
    }

    fn vector_cost(&self, program: &Function) -> Cost {
        let listing = limbsmith_machine::avx2::compile(program).expect("the search makes programs on 256-bit vectors");
        Cost { cycles: listing.cycles, stack_bytes: limbsmith_emit::avx2::frame_bytes(&listing) }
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

    fn takes_routine(&self, function: &Function) -> bool {
        Flat::of(function, None).is_ok_and(|flat| self.can_compile(&flat))
    }

    fn blocks(&self, proved: &Proved, functions: &[&str], variant: u32) -> Result<Assembly, blocks::Error> {
        Assembly::for_x86(proved, functions, self.processors.least(), variant)
    }

    /// A small field also gets a header of inline assembly.
    fn print(&self, proved: &Proved, prefix: &str, functions: &[&str], variant: u32) -> Result<Vec<File>, String> {
        let symbols = &crate::compat::prefix(proved.module(), prefix);
        let mut texts =
            vec![(self.file_suffix(), x86::print_for(self.processors, proved, symbols, functions, variant))];
        if x86::has_inline_header(proved.module(), functions) {
            texts.push((INLINE_SUFFIX, x86::print_inline(self.processors, proved, prefix, functions, variant)));
        }
        let file = |(suffix, text): (&str, Result<String, x86::Error>)| {
            Ok(File { name: format!("{prefix}{suffix}"), text: text.map_err(|error| error.to_string())? })
        };
        texts.into_iter().map(file).collect()
    }

    fn verify(
        &self,
        proved: &Proved,
        prefix: &str,
        functions: &[&str],
        files: &[String],
        read: &dyn Fn(&str) -> Result<String, String>,
    ) -> Result<(), Refusal> {
        let (module, file) = (proved.module(), format!("{prefix}{}", self.file_suffix()));
        let text = |name: &str| read(name).map_err(|reason| (name.to_owned(), reason));
        let flat = |name: &&str| {
            let flat = module.function(name).map_or(Err("there is none"), |function| Flat::of(function, Some(module)));
            flat.map_err(|reason| (file.clone(), format!("{name:?} is listed as assembly, but {reason}")))
        };
        let flats = functions.iter().map(flat).collect::<Result<Vec<_>, _>>()?;
        let symbols = crate::compat::prefix(module, prefix);
        let claim = self.processors.claim(&symbols, &flats);
        claim.verify(&text(&file)?).map_err(|error| (file, error.to_string()))?;

        let header = format!("{prefix}{INLINE_SUFFIX}");
        if !files.contains(&header) {
            return Ok(());
        }
        let replaced = x86::inline_functions(module, functions);
        limbsmith_check::x86::verify_inline(&text(&header)?, prefix, &replaced, claim.kind)
            .map_err(|error| (header, error.to_string()))
    }
}
