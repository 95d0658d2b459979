//! A back end: which functions it takes, and how it prints them and reads them back.

use std::collections::HashSet;

use limbsmith_check::Proved;
use limbsmith_emit::c::tokens;
use limbsmith_emit::x86::{self, INLINE_SUFFIX, Processors};
use limbsmith_ir::flat::Flat;
use limbsmith_ir::routine::Statement;
use limbsmith_ir::{Body, Function, Module, Operation, Optimize, X86};
use limbsmith_machine::Estimate;
use limbsmith_machine::x86 as machine;
use limbsmith_synth::curve::SCALAR_PREFIX;
use limbsmith_synth::formula::is_piece;

use crate::{File, Language, Options};

/// A formula of more operations is faster as calls, whose code stays in the cache of decoded instructions.
const MOST_FUSED_OPERATIONS: usize = 2200;

/// Turns kernels and formulas into assembly, and reads it back.
pub(crate) struct BackEnd {
    pub word: u32,
    pub carry_chains: u32,
    /// What follows the field's name in the name of the assembly file.
    pub file_suffix: &'static str,
    /// The kernels that it is offered, beside those that formulas are made of.
    pub kernels: &'static [&'static str],
    pub processors: Processors,
    /// The time of a kernel in a chain of calls, if it can be compiled.
    pub estimate: fn(&Function) -> Option<Estimate>,
    /// The cycles that a kernel adds to a fused formula.
    pub throughput: fn(&Function) -> Option<f64>,
}

/// A text that was refused: the name of its file, and the reason.
pub(crate) type Refusal = (String, String);

impl BackEnd {
    /// The back end whose algorithms suit the kind at the index `KIND`.
    pub const fn x86<const KIND: usize>(processors: Processors) -> Self {
        Self {
            word: 64,
            carry_chains: KIND as u32,
            file_suffix: "_x86_64.S",
            kernels: &["add", "sub", "neg", "half", "mul", "sqr", "dot2", "product", "carry_mul", "carry_square"],
            processors,
            estimate: |function| machine::estimate(function, X86::ALL[KIND]),
            throughput: |function| machine::throughput(function, X86::ALL[KIND]),
        }
    }

    /// The kinds that a function may be compiled for.
    fn kinds(&self) -> impl Iterator<Item = X86> {
        X86::ALL.into_iter().filter(|kind| self.processors == Processors::Dispatch || *kind == self.processors.least())
    }

    fn can_compile(&self, flat: &Flat) -> bool {
        self.kinds().all(|kind| machine::can_compile(flat, kind))
    }

    fn takes_kernel(&self, function: &Function) -> bool {
        let name = function.name.strip_prefix(SCALAR_PREFIX).unwrap_or(&function.name);
        if !self.kernels.contains(&name) && !is_piece(function) {
            return false;
        }
        if machine::is_looped(function) {
            return self.kinds().all(|kind| machine::estimate(function, kind).is_some_and(|cost| cost.products > 0));
        }
        Flat::of(function, None).is_ok_and(|flat| machine::gains_from_assembly(&flat) && self.can_compile(&flat))
    }

    fn takes_formula(&self, function: &Function, module: &Module) -> bool {
        let is_short = |flat: &Flat| machine::length(flat).is_some_and(|length| length <= MOST_FUSED_OPERATIONS);
        Flat::within(16 * MOST_FUSED_OPERATIONS, function, Some(module))
            .is_ok_and(|flat| machine::gains_from_assembly(&flat) && is_short(&flat) && self.can_compile(&flat))
    }

    /// The functions of `module` that become assembly. Those that only they call are left out.
    pub fn functions<'a>(&self, module: &'a Module, options: &Options) -> Vec<&'a str> {
        let (mut called, mut chosen) = (HashSet::new(), Vec::new());
        // A function calls only those before it.
        for function in module.functions.iter().rev() {
            if !module.is_root(function) && !called.contains(function.name.as_str()) {
                continue;
            }
            match &function.body {
                // Only the `.S` file can have loops.
                Body::Kernel(..) if options.language != Language::C && machine::is_looped(function) => {}
                Body::Kernel(..) if self.takes_kernel(function) => chosen.push(function.name.as_str()),
                Body::Formula(Operation::Modular(_), _)
                    if options.goal() == Optimize::Speed && self.takes_formula(function, module) =>
                {
                    chosen.push(function.name.as_str());
                }
                Body::Formula(_, formula) => called.extend(formula.steps.iter().map(|step| step.callee.as_str())),
                Body::Routine(routine) => add_callees(&routine.body, &mut called),
                _ => {}
            }
        }
        chosen.reverse();
        chosen
    }

    /// The assembly file, and for a small field the header of inline assembly. `variant` seeds the scheduler.
    pub fn print(&self, proved: &Proved, prefix: &str, functions: &[&str], variant: u32) -> Result<Vec<File>, String> {
        let symbols = &crate::compat::prefix(proved.module(), prefix);
        let mut texts = vec![(self.file_suffix, x86::print_for(self.processors, proved, symbols, functions, variant))];
        if x86::has_inline_header(proved.module(), functions) {
            texts.push((INLINE_SUFFIX, x86::print_inline(self.processors, proved, prefix, functions, variant)));
        }
        let file = |(suffix, text): (&str, Result<String, x86::Error>)| {
            Ok(File { name: format!("{prefix}{suffix}"), text: text.map_err(|error| error.to_string())? })
        };
        texts.into_iter().map(file).collect()
    }

    /// Proves the assembly among `files`, of which `read` gives the texts.
    pub fn verify(
        &self,
        proved: &Proved,
        prefix: &str,
        functions: &[&str],
        files: &[String],
        read: &dyn Fn(&str) -> Result<String, String>,
    ) -> Result<(), Refusal> {
        let (module, file) = (proved.module(), format!("{prefix}{}", self.file_suffix));
        let text = |name: &str| read(name).map_err(|reason| (name.to_owned(), reason));
        let flat = |name: &&str| {
            let flat = module.function(name).map_or(Err("there is none"), |function| Flat::of(function, Some(module)));
            flat.map_err(|reason| (file.clone(), format!("{name:?} is listed as assembly, but {reason}")))
        };
        let flats = functions.iter().map(flat).collect::<Result<Vec<_>, _>>()?;
        let symbols = crate::compat::prefix(module, prefix);
        let mut claim = self.processors.claim(&symbols, &flats);
        // The first release declared its functions `sysv_abi` on Windows.
        let declarations = format!("{prefix}.{}", if module.facade.is_some() { "c" } else { "h" });
        claim.both_conventions = tokens::split(&text(&declarations)?)
            .map_err(|error| (declarations, error.to_string()))?
            .iter()
            .any(|token| token.text == "ms_abi")
            || functions.is_empty();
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

fn add_callees<'a>(body: &'a [Statement], called: &mut HashSet<&'a str>) {
    for statement in body {
        match statement {
            Statement::Call(callee, _) => _ = called.insert(callee),
            Statement::For { body, .. } | Statement::Assuming { body, .. } => add_callees(body, called),
            Statement::If { then, otherwise, .. } => [then, otherwise].iter().for_each(|it| add_callees(it, called)),
            _ => {}
        }
    }
}
