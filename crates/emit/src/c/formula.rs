//! Prints the body of a formula.

use limbsmith_ir::formula::{Formula, Slot};
use limbsmith_ir::{Function, Type};

use super::PrintError;
use super::text::Writer;
use super::unit::{Object, Scope, Unit};

pub fn print(
    unit: &Unit,
    function: &Function,
    formula: &Formula,
    is_fused: bool,
    scope: &mut Scope,
) -> Result<String, PrintError> {
    let slots = || formula.steps.iter().flat_map(|step| &step.arguments);
    let locals: Vec<Object> = formula
        .locals
        .iter()
        .map(|(name, encoding)| Object::direct(scope.fresh(name), &Type::Number(encoding.clone())))
        .collect();
    let counter = scope.fresh("i");
    let object = |slot: &Slot| match slot {
        Slot::Param(index, place) => {
            let param = &function.params[*index];
            let whole = Object::param(&scope.params[*index], param);
            param.ty.numbers()[*place].0.iter().try_fold(whole, |record, field| record.field(field))
        }
        Slot::Local(index) => Ok(locals[*index].clone()),
        Slot::Constant(name) => unit.constant(name),
    };

    let mut out = Writer::body();
    let used = locals.iter().enumerate().filter(|(index, _)| slots().any(|slot| *slot == Slot::Local(*index)));
    super::declare(unit, &mut out, used.map(|(_, local)| local));
    for (index, name) in scope.params.iter().enumerate() {
        if !slots().any(|slot| matches!(slot, Slot::Param(param, _) if *param == index)) {
            out.line(format!("(void){name};"));
        }
    }
    out.gap();
    for step in &formula.steps {
        if !step.comment.is_empty() {
            out.phase(&step.comment);
        }
        let arguments = step.arguments.iter().map(|slot| Ok(object(slot)?.argument()));
        let arguments = arguments.collect::<Result<Vec<_>, PrintError>>()?.join(", ");
        let call = format!("{}({arguments});", unit.callee(&step.callee, is_fused)?.1);
        match step.repeat {
            1 => out.line(call),
            count => out.line(format!("for (size_t {counter} = 0; {counter} < {count}; {counter}++) {{ {call} }}")),
        }
    }
    Ok(out.finish())
}
