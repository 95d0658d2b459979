//! Writes routines in a form that reads like the code they become.
//!
//! ```text
//! let f = RoutineBuilder::exported("sum", "Sets r to the sum of n elements.");
//! let (r, a, n) = (f.output("r", &fe), f.input("a", &slice(&fe, "n")), f.input("n", &Type::Size));
//! f.call("zero", [r]);
//! f.upward("i", 0, n, |i| f.call("add", [r, r, a.at(i)]));
//! f.finish(module);
//! ```
//!
//! The builder judges nothing: types and secrecy are the checker's.

use std::cell::RefCell;

use limbsmith_ir::routine::{Argument, Condition, Expr, Place, Routine, Statement, Variable};
use limbsmith_ir::{Body, Encoding, Function, Interval, Mode, Module, Param, Type};

use super::term::{Operand, Term};

/// Any word of `bits` bits.
pub(crate) fn word(bits: u32) -> Type {
    Type::Number(Encoding::scalar(bits, Interval::unsigned(bits)))
}

/// A `uint32_t` that is 0 or 1.
pub(crate) fn flag() -> Type {
    Type::Number(Encoding::flag())
}

pub(crate) fn bytes(count: usize) -> Type {
    Type::Number(Encoding::any_bytes(count))
}

pub(crate) fn array(item: &Type, len: usize) -> Type {
    Type::Array(item.clone().into(), len)
}

/// As many items as the parameter named `length` says.
pub(crate) fn slice(item: &Type, length: &str) -> Type {
    Type::Slice(item.clone().into(), length.into())
}

#[derive(Default)]
pub(crate) struct RoutineBuilder {
    name: String,
    summary: String,
    exported: bool,
    params: RefCell<Vec<Param>>,
    locals: RefCell<Vec<Variable>>,
    /// The statements of the innermost open block.
    body: RefCell<Vec<Statement>>,
    pub(super) terms: RefCell<Vec<(Expr, Type)>>,
}

impl RoutineBuilder {
    pub fn private(name: &str, summary: &str) -> Self {
        Self { name: name.into(), summary: summary.into(), ..Self::default() }
    }

    pub fn exported(name: &str, summary: &str) -> Self {
        Self { exported: true, ..Self::private(name, summary) }
    }

    /// Adds the routine to `module`.
    pub fn finish(&self, module: &mut Module) {
        module.functions.push(Function {
            name: self.name.clone(),
            exported: self.exported,
            summary: self.summary.clone(),
            params: self.params.take(),
            body: Body::Routine(Routine { locals: self.locals.take(), body: self.body.take() }),
        });
    }

    pub(super) fn term(&self, expr: Expr, ty: Type) -> Term<'_> {
        let mut terms = self.terms.borrow_mut();
        terms.push((expr, ty));
        Term { builder: self, index: terms.len() - 1 }
    }

    fn variable(&self, name: &str, ty: &Type) -> Term<'_> {
        self.term(Expr::Read(Place::Variable(name.into())), ty.clone())
    }

    fn param(&self, name: &str, mode: Mode, ty: &Type, public: bool) -> Term<'_> {
        self.params.borrow_mut().push(Param { name: name.into(), mode, ty: ty.clone(), public });
        self.variable(name, ty)
    }

    pub fn input(&self, name: &str, ty: &Type) -> Term<'_> {
        self.param(name, Mode::In, ty, false)
    }

    pub fn public_input(&self, name: &str, ty: &Type) -> Term<'_> {
        self.param(name, Mode::In, ty, true)
    }

    /// An output. A word, which comes first, is the return value.
    pub fn output(&self, name: &str, ty: &Type) -> Term<'_> {
        self.param(name, Mode::Out, ty, false)
    }

    /// An output that depends on public inputs alone.
    pub fn public_output(&self, name: &str, ty: &Type) -> Term<'_> {
        self.param(name, Mode::Out, ty, true)
    }

    pub fn in_out(&self, name: &str, ty: &Type) -> Term<'_> {
        self.param(name, Mode::InOut, ty, false)
    }

    /// A secret variable. Asking for a name again gives the same one.
    pub fn local(&self, name: &str, ty: &Type) -> Term<'_> {
        self.declare(name, ty, false)
    }

    /// A variable that may steer a branch or an index.
    pub fn public_local(&self, name: &str, ty: &Type) -> Term<'_> {
        self.declare(name, ty, true)
    }

    fn declare(&self, name: &str, ty: &Type, public: bool) -> Term<'_> {
        let variable = Variable { name: name.into(), ty: ty.clone(), public };
        let mut locals = self.locals.borrow_mut();
        if !locals.contains(&variable) {
            locals.push(variable);
        }
        self.variable(name, ty)
    }

    /// Sets the variable `name`, which has the width of `value` and no other bound.
    pub fn bind(&self, name: &str, value: Term) -> Term<'_> {
        let variable = self.local(name, &value.ty().scalar().map_or(Type::Size, |own| word(own.bits)));
        self.set(variable, value);
        variable
    }

    pub fn constant(&self, module: &Module, name: &str) -> Term<'_> {
        let constant = module.constant(name).expect("a constant is added before its use");
        self.term(Expr::Read(Place::Constant(name.into())), constant.ty.clone())
    }

    pub fn size(&self, size: usize) -> Term<'_> {
        self.term(Expr::Size(size), Type::Size)
    }

    /// The low `bits` bits of `value`.
    pub fn word(&self, value: u64, bits: u32) -> Term<'_> {
        self.term(Expr::Word(value & (u64::MAX >> (64 - bits)), bits), word(bits))
    }

    fn push(&self, statement: Statement) {
        self.body.borrow_mut().push(statement);
    }

    /// The statements that `write` adds.
    fn block(&self, write: impl FnOnce()) -> Vec<Statement> {
        let outer = self.body.take();
        write();
        self.body.replace(outer)
    }

    pub fn comment(&self, text: &str) {
        self.push(Statement::Comment(text.into()));
    }

    pub fn set(&self, place: Term, value: impl Operand) {
        self.push(Statement::Set(place.place(), value.to_expr(&place.ty())));
    }

    pub fn copy(&self, to: Term, from: Term) {
        self.push(Statement::Copy(to.place(), from.place()));
    }

    pub fn call<'f>(&self, callee: &str, arguments: impl IntoIterator<Item = Term<'f>>) {
        self.push(Statement::Call(callee.into(), arguments.into_iter().map(argument).collect()));
    }

    /// A call whose return value goes to `result`.
    pub fn call_into<'f>(&self, result: Term, callee: &str, arguments: impl IntoIterator<Item = Term<'f>>) {
        let arguments = [Argument::Place(result.place())].into_iter().chain(arguments.into_iter().map(argument));
        self.push(Statement::Call(callee.into(), arguments.collect()));
    }

    /// Runs `body` for each counter in [start, end), rising.
    pub fn upward<'f>(&'f self, counter: &str, start: impl Operand, end: impl Operand, body: impl FnOnce(Term<'f>)) {
        self.count(counter, [start.to_expr(&Type::Size), end.to_expr(&Type::Size)], false, body);
    }

    /// Runs `body` for each counter in [start, end), falling.
    pub fn downward<'f>(&'f self, counter: &str, start: impl Operand, end: impl Operand, body: impl FnOnce(Term<'f>)) {
        self.count(counter, [start.to_expr(&Type::Size), end.to_expr(&Type::Size)], true, body);
    }

    fn count<'f>(&'f self, counter: &str, [start, end]: [Expr; 2], downward: bool, body: impl FnOnce(Term<'f>)) {
        if matches!((&start, &end), (Expr::Size(start), Expr::Size(end)) if start >= end) {
            return;
        }
        let body = self.block(|| body(self.variable(counter, &Type::Size)));
        self.push(Statement::For { counter: counter.into(), start, end, downward, body });
    }

    pub fn when(&self, condition: Condition, then: impl FnOnce()) {
        self.branch(condition, then, || ());
    }

    pub fn branch(&self, condition: Condition, then: impl FnOnce(), otherwise: impl FnOnce()) {
        let (then, otherwise) = (self.block(then), self.block(otherwise));
        self.push(Statement::If { condition, then, otherwise });
    }

    /// Overwrites these locals with zeros.
    pub fn wipe<'f>(&self, locals: impl IntoIterator<Item = Term<'f>>) {
        for local in locals {
            let Place::Variable(name) = local.place() else { panic!("only a whole local can be wiped") };
            self.push(Statement::Wipe(name));
        }
    }

    pub fn clear_registers(&self) {
        self.push(Statement::ClearRegisters);
    }

    /// In `body`, numbers keep the bounds of their types by `assumption`.
    pub fn assuming(&self, assumption: &str, body: impl FnOnce()) {
        let body = self.block(body);
        self.push(Statement::Assuming { assumption: assumption.into(), body });
    }
}

fn argument(term: Term) -> Argument {
    let ty = term.ty();
    if ty == Type::Size || ty.scalar().is_some() { Argument::Value(term.expr()) } else { Argument::Place(term.place()) }
}
