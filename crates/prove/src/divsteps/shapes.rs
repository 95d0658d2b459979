//! The shapes of places, calls and loops that the rules for divsteps look for.

use limbsmith_ir::routine::{Argument, Expr, Place, Statement, Variable};
use limbsmith_ir::{Body, Function, Mode, Type};

/// Whether `place` is a variable or a field of one. Two such places that hold no record are the same or lie apart.
pub fn is_whole(place: &Place) -> bool {
    match place {
        Place::Field(record, _) => matches!(**record, Place::Variable(_)),
        _ => matches!(place, Place::Variable(_)),
    }
}

/// The type of `place`, if it is one of `locals` or a field of one.
pub fn local_type<'m>(locals: &'m [Variable], place: &Place) -> Option<&'m Type> {
    match place {
        Place::Variable(name) => Some(&locals.iter().find(|local| local.name == *name)?.ty),
        Place::Field(record, name) => {
            let Type::Record(record) = local_type(locals, record)? else { return None };
            Some(&record.fields.iter().find(|(own, _)| own == name)?.1)
        }
        _ => None,
    }
}

/// The body of `callee`, if it means the same in place of the call: its only variable is the caller's record, by name.
pub fn body_in_place<'m>(callee: &'m Function, arguments: &[Argument]) -> Option<&'m [Statement]> {
    let (Body::Routine(routine), [param], [Argument::Place(Place::Variable(name))]) =
        (&callee.body, &callee.params[..], arguments)
    else {
        return None;
    };
    let is_same = param.name == *name && param.mode == Mode::InOut && matches!(param.ty, Type::Record(_));
    (is_same && routine.locals.is_empty()).then_some(&routine.body)
}

/// The two numbers, if `body` copies the limb at `counter` from the second to the first, and does nothing else.
pub fn copied_limbs<'m>(counter: &str, body: &'m [Statement]) -> Option<[&'m Place; 2]> {
    let [Statement::Set(Place::Item(to, first), Expr::Read(Place::Item(from, second)))] = body else { return None };
    let index = Expr::Read(Place::Variable(counter.into()));
    (**first == index && **second == index).then_some([to, from])
}

/// `word` before any change of its width.
pub fn resized(word: &Expr) -> &Expr {
    if let Expr::ToWord(inner, _) = word { inner } else { word }
}
