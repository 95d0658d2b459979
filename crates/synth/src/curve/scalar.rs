//! Puts the scalar field into the curve's module, under a prefix.

use limbsmith_ir::formula::Slot;
use limbsmith_ir::routine::{Argument, Condition, Expr, Place, Statement};
use limbsmith_ir::{Body, Encoding, Module, SideField, Storage, Type};

/// How the names of the scalar field's functions, constants and types start.
pub const PREFIX: &str = "scalar_";

pub(super) fn element(module: &Module) -> Type {
    Type::Number(module.field_of(PREFIX).element.clone())
}

pub(super) fn byte_count(module: &Module) -> usize {
    module.field_of(PREFIX).byte_count()
}

pub(super) fn import(module: &mut Module, mut scalars: Module) {
    for constant in &mut scalars.constants {
        rename(&mut constant.name);
        in_type(&mut constant.ty);
    }
    for function in &mut scalars.functions {
        rename(&mut function.name);
        function.params.iter_mut().for_each(|param| in_type(&mut param.ty));
        in_body(&mut function.body);
    }
    in_encoding(&mut scalars.element);
    module.constants.extend(scalars.constants);
    module.functions.extend(scalars.functions);
    module.side_fields.push(SideField { prefix: PREFIX.into(), prime: scalars.prime, element: scalars.element });
}

fn rename(name: &mut String) {
    name.insert_str(0, PREFIX);
}

fn in_encoding(encoding: &mut Encoding) {
    if let Storage::Struct(name) = &mut encoding.storage {
        rename(name);
    }
}

fn in_type(ty: &mut Type) {
    match ty {
        Type::Number(encoding) => in_encoding(encoding),
        Type::Size => {}
        Type::Record(record) => {
            rename(&mut record.name);
            record.fields.iter_mut().for_each(|(_, field)| in_type(field));
        }
        Type::Array(item, _) | Type::Slice(item, _) => in_type(item),
    }
}

fn in_body(body: &mut Body) {
    match body {
        Body::Kernel(..) | Body::Vector(_) => {}
        Body::Formula(_, formula) => {
            formula.locals.iter_mut().for_each(|(_, encoding)| in_encoding(encoding));
            for step in &mut formula.steps {
                rename(&mut step.callee);
                for slot in &mut step.arguments {
                    if let Slot::Constant(name) = slot {
                        rename(name);
                    }
                }
            }
        }
        Body::Routine(routine) => {
            routine.locals.iter_mut().for_each(|local| in_type(&mut local.ty));
            routine.body.iter_mut().for_each(in_statement);
        }
    }
}

fn in_statement(statement: &mut Statement) {
    match statement {
        Statement::Set(place, value) => {
            in_place(place);
            in_expr(value);
        }
        Statement::Copy(to, from) => [to, from].into_iter().for_each(in_place),
        Statement::Call(callee, arguments) => {
            rename(callee);
            for argument in arguments {
                match argument {
                    Argument::Place(place) => in_place(place),
                    Argument::Value(value) => in_expr(value),
                }
            }
        }
        Statement::For { start, end, body, .. } => {
            [start, end].into_iter().for_each(in_expr);
            body.iter_mut().for_each(in_statement);
        }
        Statement::If { condition, then, otherwise } => {
            if let Condition::Equal(a, b) | Condition::NotEqual(a, b) | Condition::Less(a, b) = condition {
                [a, b].into_iter().for_each(in_expr);
            }
            then.iter_mut().chain(otherwise).for_each(in_statement);
        }
        Statement::Assuming { body, .. } => body.iter_mut().for_each(in_statement),
        Statement::Wipe(_) | Statement::ClearRegisters | Statement::Comment(_) => {}
    }
}

fn in_place(place: &mut Place) {
    match place {
        Place::Variable(_) => {}
        Place::Constant(name) => rename(name),
        Place::Field(record, _) => in_place(record),
        Place::Item(items, index) | Place::From(items, index) => {
            in_place(items);
            in_expr(index);
        }
    }
}

fn in_expr(expr: &mut Expr) {
    match expr {
        Expr::Word(..) | Expr::Size(_) => {}
        Expr::Read(place) => in_place(place),
        Expr::Binary(_, a, b) => [a, b].into_iter().for_each(|operand| in_expr(operand)),
        Expr::ToWord(inner, _) | Expr::ToSize(inner) | Expr::Barrier(inner) => in_expr(inner),
    }
}
