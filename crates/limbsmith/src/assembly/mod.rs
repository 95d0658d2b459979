//! What the pipeline asks of a back end, and which functions it gives one.

mod arm;
mod x86;

use std::collections::HashSet;

use limbsmith_check::Proved;
use limbsmith_emit::blocks::{self, Assembly};
use limbsmith_ir::routine::Statement;
use limbsmith_ir::{Body, Capabilities, Function, Module, Operation, Optimize};
use limbsmith_machine::Estimate;
use limbsmith_machine::x86::is_looped;
use limbsmith_synth::curve::SCALAR_PREFIX;
use limbsmith_synth::formula::is_piece;
use limbsmith_synth::vector::Cost;

pub(crate) use self::arm::ForArm;
pub(crate) use self::x86::ForX86;
use crate::{File, Language, Options};

/// The kernels that a back end is offered, beside those that formulas are made of.
const KERNELS: &[&str] = &["add", "sub", "neg", "half", "mul", "sqr", "dot2", "product", "carry_mul", "carry_square"];

/// The routines that it is offered. Each is one long chain of short steps, where a conditional move saves time.
const ROUTINES: &[&str] = &["divsteps", "jacobi_steps"];

/// A text that was refused: the name of its file, and the reason.
pub(crate) type Refusal = (String, String);

/// Turns kernels and formulas into assembly, and reads it back. A `variant` seeds the scheduler.
pub(crate) trait BackEnd: Sync {
    fn capabilities(&self) -> Capabilities;
    /// What follows the field's name in the name of the assembly file.
    fn file_suffix(&self) -> &'static str;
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
    fn takes_routine(&self, _function: &Function) -> bool {
        false
    }
    /// The assembly for a Rust file.
    fn blocks(&self, proved: &Proved, functions: &[&str], variant: u32) -> Result<Assembly, blocks::Error>;
    /// The assembly file, and any header that goes with it.
    fn print(&self, proved: &Proved, prefix: &str, functions: &[&str], variant: u32) -> Result<Vec<File>, String>;
    /// Proves the assembly among `files`, of which `read` gives the texts.
    fn verify(
        &self,
        proved: &Proved,
        prefix: &str,
        functions: &[&str],
        files: &[String],
        read: &dyn Fn(&str) -> Result<String, String>,
    ) -> Result<(), Refusal>;
}

pub(crate) fn is_offered(kernel: &Function) -> bool {
    is_among(KERNELS, kernel) || is_piece(kernel)
}

fn is_among(names: &[&str], function: &Function) -> bool {
    names.contains(&function.name.strip_prefix(SCALAR_PREFIX).unwrap_or(&function.name))
}

impl dyn BackEnd {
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
                Body::Kernel(..) if options.language != Language::C && is_looped(function) => {}
                Body::Kernel(..) if is_offered(function) && self.takes_kernel(function) => {
                    chosen.push(function.name.as_str())
                }
                Body::Formula(Operation::Modular(_), _)
                    if options.goal() == Optimize::Speed && self.takes_formula(function, module) =>
                {
                    chosen.push(function.name.as_str());
                }
                Body::Formula(_, formula) => called.extend(formula.steps.iter().map(|step| step.callee.as_str())),
                Body::Routine(_) if is_among(ROUTINES, function) && self.takes_routine(function) => {
                    chosen.push(function.name.as_str());
                }
                Body::Routine(routine) => add_callees(&routine.body, &mut called),
                _ => {}
            }
        }
        chosen.reverse();
        chosen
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
