//! Statements.

use super::Parser;
use crate::c::CError;
use crate::c::syntax::{Action, Expr, Relation, Statement, Type};

impl Parser<'_, '_> {
    /// The body of a function. It ends in `return` if there is a `result`, and has none elsewhere.
    pub(super) fn body(&mut self, result: &Type) -> Result<Vec<Statement>, CError> {
        self.expect(&["{"])?;
        let mut body = Vec::new();
        while !matches!(self.peek(0), "}" | "return") {
            self.statement(&mut body)?;
        }
        if *result != Type::Void {
            let site = self.site();
            self.expect(&["return"])?;
            body.push(Statement { site, action: Action::Return(self.expression()?) });
            self.expect(&[";"])?;
        }
        self.expect(&["}"]).map(|()| body)
    }

    /// The names that `rule` declares end with it.
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T, CError>) -> Result<T, CError> {
        let outer = self.declared.len();
        let result = self.nested(rule);
        for name in self.declared.split_off(outer) {
            self.scope.remove(name);
        }
        result
    }

    fn block(&mut self) -> Result<Vec<Statement>, CError> {
        self.expect(&["{"])?;
        self.scoped(|parser| {
            let mut body = Vec::new();
            while !parser.eat(&["}"]) {
                parser.statement(&mut body)?;
            }
            Ok(body)
        })
    }

    fn statement(&mut self, body: &mut Vec<Statement>) -> Result<(), CError> {
        let site = self.site();
        let action = match self.peek(0) {
            ";" => return self.expect(&[";"]),
            "{" => Action::Block(self.block()?),
            "for" => self.scoped(Self::counted_loop)?,
            "if" => self.branch()?,
            "__asm__" => self.barrier()?,
            _ if self.declaration(body)? => return Ok(()),
            _ => {
                let is_void = self.eat(&["(", "void", ")"]);
                let left = self.unary()?;
                let action = match left {
                    _ if !is_void && self.eat(&["="]) => Action::Assign(left, self.expression()?),
                    _ => Action::Discard(left),
                };
                self.expect(&[";"]).map(|()| action)?
            }
        };
        body.push(Statement { site, action });
        Ok(())
    }

    /// Whether a declaration came next.
    fn declaration(&mut self, body: &mut Vec<Statement>) -> Result<bool, CError> {
        let start = self.next;
        // A static variable would keep its value from call to call, so it must be a table of literals.
        let is_static = self.eat(&["static", "const"]);
        let is_constant = is_static || self.eat(&["const"]);
        let is_volatile = self.eat(&["volatile"]);
        let Some(base) = self.base_type()? else {
            return if self.next == start { Ok(false) } else { Err(self.unexpected()) };
        };
        loop {
            let (site, name, ty, mut words) = (self.site(), self.name()?, self.lengths(&base)?, Vec::new());
            if self.eat(&["="]) {
                self.initialiser(&ty, &mut words)?;
            }
            if is_static && !words.iter().all(|(_, value)| matches!(value, Expr::Literal(..))) {
                return Err(site.error("a static table holds only literals"));
            }
            if is_volatile && !matches!(ty, Type::Word(_)) {
                return Err(site.error("only a word may be volatile"));
            }
            let variable = self.declare(name, ty, is_constant)?;
            self.variables[variable].is_volatile = is_volatile;
            let converted = words.into_iter().map(|(word, value)| Expr::Cast(word, value.into())).collect();
            body.push(Statement { site, action: Action::Declare(variable, converted) });
            if !self.eat(&[","]) {
                return self.expect(&[";"]).map(|()| true);
            }
        }
    }

    fn counted_loop(&mut self) -> Result<Action, CError> {
        self.expect(&["for", "(", "size_t"])?;
        let name = self.name()?;
        self.expect(&["="])?;
        let first = self.expression()?;
        // Only the head of the loop may change the counter.
        let counter = self.declare(name, Type::Word(self.model.size()), true)?;
        self.expect(&[";", name])?;
        let downward = self.eat(&["--", ">"]);
        if !downward {
            self.expect(&["<"])?;
        }
        let limit = self.comparand()?;
        self.expect(&[";"])?;
        if !downward && !self.eat(&["++", name]) {
            self.expect(&[name, "++"])?;
        }
        self.expect(&[")"])?;
        Ok(Action::For { counter, first, limit, downward, body: self.block()? })
    }

    fn branch(&mut self) -> Result<Action, CError> {
        self.expect(&["if", "("])?;
        let left = self.comparand()?;
        let relations = [("==", Relation::Equal), ("!=", Relation::NotEqual), ("<", Relation::Less)];
        let (_, relation) =
            relations.into_iter().find(|(text, _)| self.eat(&[text])).ok_or_else(|| self.unexpected())?;
        let right = self.comparand()?;
        self.expect(&[")"])?;
        let then = self.block()?;
        let otherwise = if self.eat(&["else"]) { self.block()? } else { Vec::new() };
        Ok(Action::If(left, relation, right, then, otherwise))
    }

    fn barrier(&mut self) -> Result<Action, CError> {
        self.expect(&["__asm__"])?;
        _ = self.eat(&["volatile"]) || self.eat(&["__volatile__"]);
        self.expect(&["(", "\"\"", ":"])?;
        let mut words = Vec::new();
        // No instruction is there to change the memory.
        if self.eat(&[":", ":", "\"memory\"", ")", ";"]) {
            return Ok(Action::Barrier(words));
        }
        loop {
            self.expect(&["\"+r\"", "("])?;
            words.push(self.expression()?);
            self.expect(&[")"])?;
            if !self.eat(&[","]) {
                return self.expect(&[")", ";"]).map(|()| Action::Barrier(words));
            }
        }
    }
}
