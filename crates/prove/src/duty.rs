//! Which routines may go without a proof. Every other one must be proved, or the module is refused.
//!
//! That follows from what a routine is: its name, its prime, its word and its method. It never depends on how an
//! attempt at its proof has gone.

use limbsmith_ir::{Body, Field, Function, Module, Operation};

/// The exported routines for which the checker holds no goal.
const WITHOUT_GOAL: [&str; 19] = [
    "batch_inv",
    "fe2_sqrt",
    "fev_load",
    "fev_store",
    "fev_inv",
    "public_key",
    "dh",
    "dh_batch",
    "point_identity",
    "point_generator",
    "point_add",
    "point_double",
    "point_neg",
    "point_eq",
    "point_mul",
    "point_mul_base",
    "point_mul2_vartime",
    "point_encode",
    "point_decode",
];

/// What must be shown of a routine, beside its types and its secrecy.
#[derive(Clone, Copy, PartialEq)]
pub enum Duty {
    /// Nothing. Its status is `Tested`.
    None,
    /// That it meets the goal of its name.
    Goal,
    /// That it is a batch of divsteps, or inverts by them.
    Divsteps,
}

/// `has_goal` says that the routine's name promises something that the checker can prove.
pub fn of(module: &Module, field: Field, routine: &Function, has_goal: bool) -> Duty {
    let named = |name: &str| module.function(&format!("{}{name}", field.prefix));
    let relies_on = |name: &str, callee: &str| {
        named(name).is_some_and(|function| function.callees().contains(&&*format!("{}{callee}", field.prefix)))
    };
    let is_formula = |function: &Function| matches!(function.body, Body::Formula(Operation::Modular(_), _));
    // The rules for divsteps need a matrix in words of the limbs' width, and a batch has at least 32 bits.
    let is_narrow = field.element.bits < 32;
    match routine.name.strip_prefix(field.prefix).unwrap_or(&routine.name) {
        "divsteps" => Duty::Divsteps,
        "inv" | "fe2_inv" if is_narrow && relies_on("inv", "divsteps") => Duty::None,
        "inv" if relies_on("inv", "divsteps") => Duty::Divsteps,
        "is_square" | "fe2_is_square" if relies_on("is_square", "jacobi_steps") => Duty::None,
        "sqrt" if field.prime % 8u8 == 1.into() => Duty::None,
        // A formula on lanes may be a line of calls.
        name if name.strip_prefix("fev_").and_then(named).is_some_and(is_formula) => Duty::None,
        name if has_goal || routine.exported && !WITHOUT_GOAL.contains(&name) => Duty::Goal,
        _ => Duty::None,
    }
}
