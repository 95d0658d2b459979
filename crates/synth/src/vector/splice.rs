//! Changes a finished module: prices its routines, replaces them, and drops what they alone used.

use std::collections::BTreeSet;

use limbsmith_ir::routine::{Argument, Condition, Expr, Place, Routine, Statement};
use limbsmith_ir::vector::HAS_VECTORS;
use limbsmith_ir::{Body, Function, Mode, Module, Type};

use super::Costs;
use crate::api::builder::{RoutineBuilder, flag};
use crate::api::constants;

const WIPE: &str = "wipe_stack";

/// When vector code may run.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    Always,
    /// If a test of the processor allows it.
    AtRunTime,
}

/// The estimated cycles of the calls in the function `name`.
pub fn cycles(module: &Module, name: &str, costs: &Costs) -> f64 {
    fn block(module: &Module, body: &[Statement], costs: &Costs) -> f64 {
        let statement = |statement: &Statement| match statement {
            Statement::Call(callee, _) => cycles(module, callee, costs),
            Statement::For { start: Expr::Size(start), end: Expr::Size(end), body, .. } => {
                end.saturating_sub(*start) as f64 * block(module, body, costs)
            }
            Statement::If { then: body, .. } | Statement::For { body, .. } | Statement::Assuming { body, .. } => {
                block(module, body, costs)
            }
            _ => 0.0,
        };
        body.iter().map(statement).sum()
    }
    let function = module.function(name).expect("a callee is added before its use");
    match &function.body {
        Body::Kernel(..) => (costs.scalar)(function),
        Body::Formula(_, formula) => {
            formula.steps.iter().map(|step| f64::from(step.repeat) * cycles(module, &step.callee, costs)).sum()
        }
        Body::Routine(routine) => block(module, &routine.body, costs),
        Body::Vector(_) => costs.vector.map_or(f64::INFINITY, |cost| cost(function).cycles),
    }
}

/// The condition that vector code may run.
pub fn has_vectors(module: &mut Module, f: &RoutineBuilder) -> Condition {
    if module.constant(HAS_VECTORS).is_none() {
        constants::add_words(
            module,
            HAS_VECTORS,
            "Whether the processor has the vector instructions.",
            flag(),
            vec![1],
        );
    }
    f.constant(module, HAS_VECTORS).differs_from(0)
}

/// Puts the routine that `add` adds last, under the name that it is given, in the place of the routine `name`.
pub fn replace(module: &mut Module, name: &str, guard: Guard, add: impl FnOnce(&mut Module, &str)) {
    let index = module.functions.iter().position(|function| function.name == name).expect("the curve has this routine");
    let mut later = module.functions.split_off(index);
    let old = later.remove(0);
    if guard == Guard::Always {
        add(module, name);
        return module.functions.extend(later);
    }
    let [vector, scalar] = ["with_vectors", "without_vectors"].map(|suffix| format!("{name}_{suffix}"));
    module.functions.push(Function { name: scalar.clone(), ..old.clone() });
    add(module, &vector);
    let argument = |param: &limbsmith_ir::Param| {
        let (place, is_word) =
            (Place::Variable(param.name.clone()), param.ty == Type::Size || param.ty.scalar().is_some());
        if is_word && param.mode == Mode::In { Argument::Value(Expr::Read(place)) } else { Argument::Place(place) }
    };
    let call = |callee| vec![Statement::Call(callee, old.params.iter().map(argument).collect())];
    let condition = has_vectors(module, &RoutineBuilder::default());
    let body = vec![Statement::If { condition, then: call(vector), otherwise: call(scalar) }];
    module.functions.push(Function { body: Body::Routine(Routine { locals: Vec::new(), body }), ..old });
    module.functions.extend(later);
}

/// The memory that a value of `ty` takes, if its words have 64 bits.
pub fn bytes_of(ty: &Type) -> usize {
    8 * ty.word_count().unwrap_or(0)
}

/// How much of the stack the functions on keys clear.
pub fn wiped_bytes(module: &Module) -> usize {
    let Some(Body::Routine(wipe)) = module.function(WIPE).map(|wipe| &wipe.body) else { return 0 };
    wipe.locals.iter().map(|local| bytes_of(&local.ty)).sum::<usize>() * module.element.bits as usize / 64
}

pub fn deepen_wipe(module: &mut Module, bytes: usize) {
    if let Some(Function { body: Body::Routine(wipe), .. }) = module.functions.iter_mut().find(|it| it.name == WIPE)
        && let Type::Array(_, words) = &mut wipe.locals[0].ty
    {
        *words += (8 * bytes).div_ceil(module.element.bits as usize);
    }
}

/// Drops what was among the `reached` names and is now of no use.
pub fn prune(module: &mut Module, reached: &BTreeSet<String>) {
    // What was never reached is kept for formulas that are added later, and so must be all that it uses.
    let used = module.needed_by(|function| function.exported || !reached.contains(&function.name));
    module.functions.retain(|function| used.contains(&function.name));
    module.constants.retain(|constant| used.contains(&constant.name) || !reached.contains(&constant.name));
}
