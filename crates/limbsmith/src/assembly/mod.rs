//! What the pipeline asks of a back end, and which functions it gives one.

mod arm;
mod x86;

use std::collections::HashSet;

use limbsmith_emit::blocks::Assembly;
use limbsmith_emit::go::assembly::{self as go, Processor, Programs};
use limbsmith_ir::tower::{Term, TowerExpression};
use limbsmith_ir::{Arm, Body, Capabilities, Function, Module, Multiply, Operation, Optimize, Spec, Type, X86};
use limbsmith_machine::Estimate;
use limbsmith_machine::arm::{self as arm_machine, Core};
use limbsmith_machine::x86::{Processors, is_looped};
use limbsmith_prove::Proved;
use limbsmith_synth::formula::is_piece;
use limbsmith_synth::vector::Cost;

use self::arm::ForArm;
use self::x86::ForX86;
use crate::cpu::Cpu;
use crate::file::File;
use crate::language::Language;
use crate::options::Options;
use crate::target::Target;

/// A text that was refused: the name of its file, and the reason.
pub(crate) type Refusal = (String, String);

/// What a back end is asked to compile, or to read back.
#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    pub proved: &'a Proved,
    /// The stem of each file's name.
    pub name: &'a str,
    /// Every vector program is compiled too.
    pub functions: &'a [String],
    /// Seeds the scheduler.
    pub variant: u32,
}

/// The bytes of one function, without those that it calls.
pub(crate) struct Footprint {
    pub code: usize,
    pub frame: usize,
}

/// Functions as instructions, ready to be printed beside C.
pub(crate) trait Object {
    /// One text for each of the back end's `file_names`.
    fn print(&self, order: Order) -> Vec<String>;
}

/// Turns kernels and formulas into assembly, and reads it back.
pub(crate) trait BackEnd: Sync {
    fn capabilities(&self) -> Capabilities;
    /// The time of a call of a kernel, if it can be compiled.
    fn estimate(&self, kernel: &Function) -> Option<Estimate>;
    /// The cycles that a kernel adds to a formula.
    fn throughput(&self, kernel: &Function) -> Option<f64>;
    fn vector_cost(&self, program: &Function) -> Cost;
    /// Whether it can compile this, and does better than a C compiler.
    fn takes_kernel(&self, function: &Function) -> bool;
    /// Whether this is better as one function than as calls.
    fn takes_formula(&self, function: &Function, module: &Module) -> bool;
    /// Whether it can compile this routine.
    fn takes_routine(&self, function: &Function, module: &Module) -> bool;
    /// The bytes of code and of stack that a function takes as assembly, if the back end can tell beforehand.
    fn footprint(&self, _function: &Function, _module: &Module) -> Option<Footprint> {
        None
    }
    /// Compiles for a Rust file.
    fn blocks(&self, order: Order) -> Result<Assembly, String>;
    /// What Go's assembly is for.
    fn go_processor(&self) -> Processor;

    /// Compiles for Go's assembler.
    fn for_go<'a>(&self, order: Order<'a>) -> Result<Programs<'a>, String>;

    /// Compiles for files beside C.
    fn compile<'a>(&self, order: Order<'a>) -> Result<Box<dyn Object + 'a>, String>;
    /// The names of those files.
    fn file_names(&self, order: Order) -> Vec<String>;
    /// Proves `files`, which have those names.
    fn verify(&self, order: Order, files: &[File]) -> Result<(), Refusal>;
}

/// The back end of `target`, which chooses and schedules for `cpu`.
pub(crate) fn back_end(target: Target, cpu: Option<Cpu>) -> Option<&'static dyn BackEnd> {
    const fn arm(arm: Arm, core: Core) -> ForArm {
        ForArm(arm_machine::Options::new(arm, core))
    }
    Some(match target {
        Target::Portable | Target::Native | Target::Wasm32 | Target::Universal | Target::List(_) => return None,
        Target::X86_64 => &ForX86(Processors::Kind(X86::Baseline)),
        Target::X86_64Bmi2 => &ForX86(Processors::Kind(X86::Bmi2)),
        Target::X86_64Adx | Target::X86_64Avx2 | Target::X86_64Avx512 => &ForX86(Processors::Kind(X86::Adx)),
        Target::X86_64Dispatch => &ForX86(Processors::Dispatch),
        Target::Aarch64 if cpu == Some(Cpu::NeoverseN1) => &const { arm(Arm::A64, Core::NeoverseN1) },
        Target::Aarch64 => &const { arm(Arm::A64, Core::NeoverseV1) },
        Target::Armv7 => &const { arm(Arm::V7, Core::CortexA57) },
        Target::Armv7Neon => &const { arm(Arm::V7Neon, Core::CortexA57) },
        Target::CortexM4 => &const { arm(Arm::M4, Core::CortexM4) },
    })
}

impl<'a> Order<'a> {
    /// The start of each symbol.
    fn prefix(self) -> String {
        self.proved.module().facade.as_ref().map_or(self.name.into(), |facade| facade.core_prefix())
    }

    fn named(self) -> impl Iterator<Item = &'a Function> {
        self.proved.module().functions.iter().filter(move |function| self.functions.contains(&function.name))
    }

    fn vector_programs(self) -> impl Iterator<Item = &'a Function> {
        self.proved.module().functions.iter().filter(|function| matches!(function.body, Body::Vector(_)))
    }
}

/// Whether a back end is offered this kernel: it is arithmetic on limbs alone, or a step of a formula.
pub(crate) fn is_offered(kernel: &Function) -> bool {
    use Operation::{Add, Dot2, Half, Mul, Neg, Sqr, Sub};
    let is_on_limbs = kernel.params.iter().all(|param| param.ty.struct_name().is_some());
    is_on_limbs && matches!(kernel.operation(), Some(Add | Sub | Neg | Half | Mul | Sqr | Dot2)) || is_piece(kernel)
}

/// Whether it multiplies above Fp2, where a kernel is long enough to be worth a call.
fn has_many_long_products(expression: &TowerExpression, module: &Module) -> bool {
    let multiplies = |term: &Term| matches!(term, Term::Mul(..) | Term::Frobenius(..));
    module.main_field().element.limbs.len() > 2
        && expression.inputs.iter().any(|&degree| degree > 2)
        && expression.terms.iter().any(multiplies)
}

/// Whether it is a helper that does nothing but choose among the entries of a table.
fn is_scan(routine: &Function, module: &Module) -> bool {
    let selects = |name: &str| module.function(name).is_some_and(|it| it.spec == Some(Spec::Select));
    routine.spec.is_none()
        && routine.params.iter().any(|param| matches!(param.ty, Type::Array(..)))
        && routine.callees().into_iter().all(selects)
}

/// Whether it is a batch of divsteps, or a helper around one. That is a long chain, which a C compiler schedules badly.
fn is_batch(routine: &Function, module: &Module) -> bool {
    let takes_steps = |function: &Function| matches!(function.spec, Some(Spec::Divsteps | Spec::JacobiSteps));
    takes_steps(routine)
        || routine.spec.is_none() && routine.callees().into_iter().filter_map(|it| module.function(it)).any(takes_steps)
}

impl dyn BackEnd {
    /// What it can do in the files of `language`.
    pub fn capabilities_in(&self, language: Language) -> Capabilities {
        let (all, is_c) = (self.capabilities(), language == Language::C);
        // Go's assembler lacks NEON's products, and Rust has targets without NEON.
        let lacks_vectors = all.multiply == Multiply::SlowSplitWithVectors && !is_c;
        Capabilities {
            multiply: if lacks_vectors { Multiply::SlowSplit } else { all.multiply },
            loops_in_assembly: all.loops_in_assembly && is_c,
            scans_in_assembly: language == Language::Go,
            ..all
        }
    }

    /// The functions of `module` that become assembly. Those that only they call are left out.
    pub fn functions(&self, module: &Module, options: &Options) -> Vec<String> {
        let (mut called, mut chosen) = (HashSet::new(), Vec::new());
        // A function calls only those before it.
        for function in module.functions.iter().rev() {
            if !module.is_root(function) && !called.contains(function.name.as_str()) {
                continue;
            }
            match &function.body {
                _ if options.language == Language::Go && !go::takes(function) => called.extend(function.callees()),
                // Only the `.S` file can have loops.
                Body::Kernel(..) if options.language != Language::C && is_looped(function) => {}
                Body::Kernel(..) if is_offered(function) && self.takes_kernel(function) => {
                    chosen.push(function.name.clone())
                }
                // Its kernels are shared, which keeps the code small.
                Body::Formula(Operation::Tower(expression), _) if has_many_long_products(expression, module) => {
                    called.extend(function.callees())
                }
                Body::Formula(Operation::Modular(_) | Operation::Tower(_), _)
                    if options.goal() == Optimize::Speed && self.takes_formula(function, module) =>
                {
                    chosen.push(function.name.clone());
                }
                Body::Routine(_)
                    if (is_batch(function, module)
                        || options.language == Language::Go && is_scan(function, module))
                        && self.takes_routine(function, module) =>
                {
                    chosen.push(function.name.clone());
                }
                _ => called.extend(function.callees()),
            }
        }
        chosen.reverse();
        chosen
    }
}
