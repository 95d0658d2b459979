//! Prints a function.

use limbsmith_ir::routine::BinaryOp;
use limbsmith_ir::{Function, Type};

use super::Unit;
use super::data::spelling;
use super::syntax::{Syntax, atom, call};
use crate::lines::{Lines, digits};
use crate::tree::{
    Access, Argument, Expr, Helper, Kind, Names, Pair, Place, Role, Statement, Tree, Width, length, mentions, sign,
};

/// Whether `place` is a whole parameter that is a pointer.
fn is_pointer(place: &Place) -> bool {
    place.steps.is_empty()
        && matches!(place.role, Role::Param(_))
        && !place.ty.is_word()
        && !matches!(place.ty, Type::Slice(..))
}

/// `name T` for each of `variables`, with neighbours of one type joined.
fn grouped(variables: Vec<(&str, String)>) -> Vec<String> {
    let group = |run: &[(&str, String)]| {
        let names: Vec<&str> = run.iter().map(|(name, _)| *name).collect();
        format!("{} {}", names.join(", "), run[0].1)
    };
    variables.chunk_by(|a, b| a.1 == b.1).map(group).collect()
}

/// What follows a function's name.
pub fn signature(names: &Names, params: &[Place]) -> String {
    let (mut list, mut result) = (Vec::new(), String::new());
    for param in params {
        let ty = spelling(names, &param.ty);
        match param.is_result() {
            true => result = format!(" ({} {ty})", param.root),
            false => list.push((&*param.root, if is_pointer(param) { format!("*{ty}") } else { ty })),
        }
    }
    format!("({}){result}", grouped(list).join(", "))
}

pub fn print(unit: &Unit, tree: &Tree, name: &str, out: &mut Lines) {
    if tree.wipes() {
        out.line("//\n//go:noinline");
    }
    out.open(format!("func {name}{}", signature(unit.names, &tree.params)));
    for (table, words) in &tree.tables {
        let words: Vec<String> = words.iter().map(|&word| digits(word)).collect();
        out.line(format!("{} := {}{{{}}}", table.root, spelling(unit.names, &table.ty), words.join(", ")));
    }
    let locals = tree.locals.iter().map(|local| (&*local.root, spelling(unit.names, &local.ty)));
    let mut locals = locals.collect::<Vec<_>>();
    locals.sort_by(|a, b| a.1.cmp(&b.1));
    if locals.iter().any(|(_, ty)| ty.ends_with("uint128")) {
        unit.helper("uint128");
    }
    grouped(locals).iter().for_each(|group| out.line(format!("var {group}")));
    // Go refuses a variable that is only assigned.
    for local in tree.locals.iter().filter(|local| !mentions(&tree.body, &local.root, |it| it != Access::Replace)) {
        out.line(format!("_ = {}", local.root));
    }
    Printer { unit, out }.block(&tree.body);
    if let Some(result) = tree.result() {
        out.line(format!("return {}", result.root));
    }
    out.close();
}

/// Whether it does nothing in Go, so that `go vet` would object to it.
fn is_only_a_barrier(statement: &Statement) -> bool {
    match statement {
        Statement::Set(place, Expr { kind: Kind::Call(Helper::Hide | Helper::Scalar, word), .. }) => {
            matches!(&word.kind, Kind::Read(read) if **read == *place)
        }
        Statement::For { body, .. } => body.iter().all(is_only_a_barrier),
        _ => false,
    }
}

struct Printer<'a> {
    unit: &'a Unit<'a>,
    out: &'a mut Lines,
}

impl Printer<'_> {
    fn block(&mut self, body: &[Statement]) {
        body.iter().filter(|statement| !is_only_a_barrier(statement)).for_each(|statement| self.statement(statement))
    }

    fn assign(&mut self, left: &str, operator: &str, value: &Syntax) {
        let room = self.out.room().saturating_sub(left.len() + 4);
        self.out.line(format!("{left} {operator} {}", value.wrapped(room)));
    }

    fn statement(&mut self, statement: &Statement) {
        let unit = self.unit;
        match statement {
            Statement::Let(name, value) => self.assign(name, ":=", &unit.typed(value)),
            Statement::LetPair(pair, results, operands) => {
                let [first, second] = results.each_ref().map(|name| name.as_deref().unwrap_or("_"));
                let (function, names) = match pair {
                    Pair::AddCarry => ("Add", [first, second]),
                    Pair::SubBorrow => ("Sub", [first, second]),
                    Pair::MulWide => ("Mul", [second, first]),
                };
                let bits = operands[0].width.bits();
                let operands: Vec<Syntax> = operands.iter().map(|operand| unit.value(operand)).collect();
                self.assign(&names.join(", "), ":=", &call(format!("bits.{function}{bits}"), operands));
            }
            Statement::Set(place, value) => match &value.kind {
                Kind::Binary(operator, left, right)
                    if matches!(&left.kind, Kind::Read(read) if **read == *place)
                        && *operator != BinaryOp::ShiftRightSigned
                        && value.width != Width::Bits(128) =>
                {
                    self.assign(&unit.place(place).text(), &format!("{}=", sign(*operator)), &unit.value(right));
                }
                _ => self.assign(&unit.place(place).text(), "=", &unit.value(value)),
            },
            Statement::Copy(to, from) => {
                let object = |place| if is_pointer(place) { unit.place(place).unary("*") } else { unit.place(place) };
                self.assign(&object(to).text(), "=", &object(from));
            }
            Statement::Call(callee, arguments) => self.call(callee, arguments),
            Statement::For { counter, start, end, downward, body } => {
                let last = end.clone().binary(BinaryOp::Sub, Expr::size(1));
                let (first, comparison, limit, step) =
                    if *downward { (&last, ">=", start, "--") } else { (start, "<", end, "++") };
                let (first, limit) = (unit.value(first).text(), unit.value(limit).comparand());
                self.out.open(format!("for {counter} := {first}; {counter} {comparison} {limit}; {counter}{step}"));
                self.block(body);
                self.out.close();
            }
            Statement::If { left, operator, right, then, otherwise } => {
                self.out.open(format!(
                    "if {} {operator} {}",
                    unit.value(left).comparand(),
                    unit.value(right).comparand()
                ));
                self.block(then);
                if !otherwise.is_empty() {
                    self.out.otherwise();
                    self.block(otherwise);
                }
                self.out.close();
            }
            Statement::Wipe(place) => self.out.line(format!("{}(&{})", unit.helper("wipe"), place.root)),
            Statement::Hash(digest, hash, parts) => {
                let part = |(place, len): &(Place, Expr)| {
                    format!(", {}[:{}]", unit.place(place).text(), unit.value(len).text())
                };
                let [digest, hash] = [digest, hash].map(|place| unit.place(place).text());
                let parts: String = parts.iter().map(part).collect();
                self.out.line(format!("{}({digest}[:], {hash}.state{parts})", unit.helper("hashParts")));
            }
            Statement::ClearRegisters => {
                self.out.line(format!("{}(new([32]uint), new([32]float64))", unit.helper("clearRegisters")));
            }
            Statement::Fence => {}
            Statement::Comment(text) => self.out.phase(text),
        }
    }

    fn call(&mut self, callee: &Function, arguments: &[Argument]) {
        let (mut result, mut list) = (None, Vec::new());
        for (param, argument) in callee.params.iter().zip(arguments) {
            match argument {
                Argument::Value(value) => list.push(self.unit.value(value)),
                Argument::Place(place) if param.ty.is_word() => result = Some(self.unit.place(place)),
                Argument::Place(place) => list.push(self.reference(place, &param.ty)),
            }
        }
        let call = call(self.unit.names.function(&callee.name), list);
        match result {
            Some(result) => self.assign(&result.text(), "=", &call),
            None => self.out.line(call.text()),
        }
    }

    /// `place` for a parameter of the type `ty`. An array takes only the first items of a longer one.
    fn reference(&self, place: &Place, ty: &Type) -> Syntax {
        let object = self.unit.place(place);
        let slice = |object: Syntax| match place.ty {
            Type::Slice(..) => object,
            _ => Syntax::Tail(object.into(), atom("").into()),
        };
        match ty {
            Type::Slice(..) => slice(object),
            _ if length(ty) != length(&place.ty) => {
                call(format!("(*{})", spelling(self.unit.names, ty)), [slice(object)])
            }
            _ if is_pointer(place) => object,
            _ => object.unary("&"),
        }
    }
}
