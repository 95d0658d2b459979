//! Clears the registers and the stack after the functions that take a secret key.
//!
//! Wiping named variables misses what the compiler spills, and the temporaries of every formula. So such a function
//! does its work in a private routine, and then calls `wipe_stack`, whose one large local lies where that routine's
//! callees had their frames. Printers give each routine that wipes a frame of its own.
//!
//! The registers go first: a signal or the dynamic linker would write them to the stack again.

use std::collections::HashMap;

use limbsmith_ir::routine::{Argument, Expr, Place, Routine, Statement};
use limbsmith_ir::{Body, Function, Mode, Module, Type};

use crate::api::builder::{RoutineBuilder, array, word};

/// For the return address, saved registers and alignment.
const FRAME_WORDS: usize = 16;
/// A kernel's spills are taken to be this many times its parameters.
const SPILL_FACTOR: usize = 3;

/// An exported function, and the private one that does its work.
pub(super) struct Sealed {
    pub name: &'static str,
    pub summary: String,
    pub worker: &'static str,
}

pub(super) fn seal(module: &mut Module, functions: Vec<Sealed>) {
    let depths = depths(module);
    let deepest = functions.iter().map(|sealed| depths[sealed.worker]).max().unwrap_or(0);
    // Where calls are inlined, their frames may lie side by side.
    let words = (2 * deepest).div_ceil(module.element.bits as usize / 8);
    let f = RoutineBuilder::private("wipe_stack", "Clears the registers and the stack that earlier calls have used.");
    f.clear_registers();
    f.wipe([f.local("stack", &array(&word(module.element.bits), words))]);
    f.finish(module);

    for Sealed { name, summary, worker } in functions {
        let params = module.function(worker).expect("a worker is added before it is sealed").params.clone();
        let arguments = params.iter().map(|param| {
            let place = Place::Variable(param.name.clone());
            let by_value = param.mode == Mode::In && param.ty == Type::Size;
            if by_value { Argument::Value(Expr::Read(place)) } else { Argument::Place(place) }
        });
        let body =
            vec![Statement::Call(worker.into(), arguments.collect()), Statement::Call("wipe_stack".into(), vec![])];
        let body = Body::Routine(Routine { locals: Vec::new(), body });
        module.functions.push(Function { name: name.into(), exported: true, summary, params, body });
    }
}

/// The estimated bytes of stack that each function takes with its callees.
fn depths(module: &Module) -> HashMap<String, usize> {
    let mut depths: HashMap<String, usize> = HashMap::new();
    for function in &module.functions {
        let own: usize = match &function.body {
            Body::Kernel(..) | Body::Vector(_) => {
                SPILL_FACTOR * function.params.iter().map(|param| size(&param.ty)).sum::<usize>()
            }
            Body::Formula(_, formula) => {
                formula.locals.iter().map(|(_, number)| number.limbs.len() * number.bits as usize / 8).sum()
            }
            Body::Routine(routine) => routine.locals.iter().map(|local| size(&local.ty)).sum(),
        };
        let below = function.callees().into_iter().map(|callee| depths[callee]).max().unwrap_or(0);
        depths.insert(function.name.clone(), FRAME_WORDS * module.element.bits as usize / 8 + own + below);
    }
    depths
}

fn size(ty: &Type) -> usize {
    match ty {
        Type::Number(number) => number.limbs.len() * number.bits as usize / 8,
        Type::Record(record) => record.fields.iter().map(|(_, field)| size(field)).sum(),
        Type::Array(item, count) => count * size(item),
        Type::Size | Type::Slice(..) => 8,
    }
}
