//! Statements, and the induction over a loop whose count is given at run time.

use limbsmith_ir::claim::{Claim, Counts};
use limbsmith_ir::routine::{Argument, Condition, Place, Routine, Statement};
use limbsmith_ir::signing::ATTEMPTS;
use limbsmith_ir::{Body, Function, Type};

use super::Run;
use super::evaluate::ALL_BITS;
use super::memory::{Cell, Location, Span};
use crate::algebra::{COUNTER, PASSES, REST, Size};
use crate::failure::{Fault::*, Result};

const MAX_CALL_DEPTH: usize = 24;

impl<'m> Run<'_, 'm> {
    /// Runs the body of a routine on the objects of its caller.
    pub(super) fn enter(&mut self, function: &'m Function, routine: &'m Routine, given: &[Location<'m>]) -> Result {
        GaveUp.unless(self.depth < MAX_CALL_DEPTH, "its calls nest too deeply")?;
        let mut variables: Vec<_> =
            function.params.iter().map(|param| &*param.name).zip(given.iter().copied()).collect();
        for local in &routine.locals {
            let location = match (&local.ty, &self.goal.claim) {
                // An array that has room for the longest slice is treated as one.
                (Type::Array(item, len), &Claim::Each { counts: Counts::AtMost(most), .. })
                    if self.depth == 0 && most <= *len =>
                {
                    Location::Items { object: self.allocate(item).span()?.object, start: Size::default(), item }
                }
                _ => self.allocate(&local.ty),
            };
            variables.push((&local.name, location));
        }
        let outer =
            (std::mem::replace(&mut self.variables, variables), std::mem::replace(&mut self.function, function));
        self.depth += 1;
        self.block(&routine.body)?;
        self.depth -= 1;
        (self.variables, self.function) = outer;
        Ok(())
    }

    pub(super) fn block(&mut self, body: &'m [Statement]) -> Result {
        self.spend(body.len() + 1)?;
        body.iter().try_for_each(|statement| {
            let (objects, variables) = (self.memory.objects.len(), self.variables.len());
            self.statement(statement)?;
            self.memory.objects.truncate(objects);
            self.variables.truncate(variables);
            Ok(())
        })
    }

    fn statement(&mut self, statement: &'m Statement) -> Result {
        match statement {
            Statement::Comment(_) | Statement::ClearRegisters => {}
            Statement::Set(place, value) => {
                let (span, mut cell) = (self.locate(place)?.span()?, self.evaluate(value, ALL_BITS)?);
                if let (Place::Variable(name), Body::Routine(routine), Cell::Word(tree, _)) =
                    (place, &self.function.body, &mut cell)
                    && routine.running.contains(name)
                {
                    *tree = self.facts.rename(tree);
                }
                self.memory.write(span, &[cell]);
            }
            Statement::Copy(to, from) => {
                let (to, from) = (self.locate(to)?.span()?, self.locate(from)?.span()?);
                let cells = self.memory.read(from)?.to_vec();
                GaveUp.unless(
                    to.start == from.start || !self.memory.may_overlap(to, from),
                    "a copy may overlap its source",
                )?;
                self.memory.write(to, &cells);
            }
            Statement::Hash { digest, hash, parts } => self.run_hash(digest, hash, parts)?,
            Statement::Reveal(place, value) => {
                let (span, cell) = (self.locate(place)?.span()?, self.evaluate(value, ALL_BITS)?);
                let is_set = self.decide(&cell)? != 0;
                Leak.unless_some(self.revealed.as_mut(), "its goal does not let it reveal this")?.push(is_set);
                self.memory.write(span, &[Cell::flag(is_set)]);
            }
            Statement::Wipe(name) => {
                self.cells_of(&Place::Variable(name.clone())).map(|span| self.memory.forget(span))?
            }
            Statement::Call(name, arguments) => {
                let located = |argument: &Argument| match argument {
                    Argument::Place(place) => self.locate(place),
                    Argument::Value(value) => self.evaluate(value, ALL_BITS).map(|cell| self.hold(cell)),
                };
                let given = arguments.iter().map(located).collect::<Result<Vec<_>>>();
                given
                    .and_then(|given| self.call(self.goals.functions[&**name], given))
                    .map_err(|why| why.within(format_args!("in a call to `{name}`")))?;
            }
            Statement::If { condition, then, otherwise } => {
                let holds = self.holds(condition)?;
                self.block(if holds { then } else { otherwise })?;
            }
            Statement::For { counter, start, end, downward, body } => {
                let (start, end) = (Cell::Size(self.size(start)?).fixed_size()?, self.size(end)?);
                if let [Statement::If { condition, then, otherwise }] = &body[..]
                    && then.iter().any(|it| matches!(it, Statement::Reveal(..)))
                {
                    let is_formed = otherwise.is_empty() && (start, end.fixed()) == (0, Some(ATTEMPTS));
                    Wrong.unless(is_formed, "its loop is not that over the nonces")?;
                    return self.try_nonces(condition, then);
                }
                let location = self.hold(Cell::Size(COUNTER));
                self.variables.push((counter, location));
                if (start, end) == (0, PASSES) {
                    return self.induction(*downward, body);
                }
                let end = Cell::Size(end).fixed_size()?;
                for pass in start..end {
                    let value = if *downward { end - 1 - (pass - start) } else { pass };
                    self.memory.write(location.span()?, &[Cell::Size(Size::default().offset(value as i64))]);
                    self.block(body)?;
                }
            }
            Statement::Assuming { .. } => return Err(GaveUp.because("it takes bounds on trust")),
        }
        Ok(())
    }

    pub(super) fn holds(&mut self, condition: &Condition) -> Result<bool> {
        let [a, b] = match condition {
            Condition::SameArray(a, b) => return self.are_one_array(a, b),
            Condition::Equal(a, b) | Condition::NotEqual(a, b) | Condition::Less(a, b) => [a, b],
        };
        let (a, b) = (self.evaluate(a, ALL_BITS)?, self.evaluate(b, ALL_BITS)?);
        if matches!(condition, Condition::Less(..)) && [&a, &b].iter().any(|it| matches!(it, Cell::OpenSize(_))) {
            return self.is_less(&a, &b);
        }
        let b = self.decide(&b)?;
        let is_on_items = matches!(self.goal.claim, Claim::Each { .. });
        let is_equal = match (&a, condition) {
            (_, Condition::Less(..)) => return Ok(self.decide(&a)? < b),
            (Cell::OpenSize(_), _) => self.is_exactly(&a, b as usize)?,
            // Nothing is asked of the items that an empty slice, or an empty rest, would have had.
            (&Cell::Size(count), _)
                if b == 0 && is_on_items && count.fixed().is_none() && [REST, self.length.whole].contains(&count) =>
            {
                let is_empty = self.facts.cases.holds();
                self.vacant.extend((usize::from(count == REST)..2).filter(|_| is_empty));
                is_empty
            }
            _ => self.decide(&a)? == b,
        };
        Ok(is_equal == matches!(condition, Condition::Equal(..)))
    }

    fn are_one_array(&mut self, output: &str, input: &str) -> Result<bool> {
        let (output, input) =
            (self.cells_of(&Place::Variable(output.into()))?, self.cells_of(&Place::Variable(input.into()))?);
        let twins = self.memory.twins.iter().position(|twins| *twins == [output.object, input.object]);
        let twins = GaveUp
            .unless_some(twins.filter(|_| self.depth == 1 && !self.length.is_in_loop), "two addresses are compared")?;
        let are_one = self.facts.cases.holds();
        if are_one {
            self.memory.objects[output.object] = self.memory.read(input)?.to_vec();
        } else {
            self.memory.twins.remove(twins);
        }
        Ok(are_one)
    }

    /// Runs one pass, which stands for all. Whatever the loop writes is unknown before and after it, with two exceptions.
    ///
    /// A pass can reach only its own items of a slice, so those keep what it leaves. And if one cell meets the goal's
    /// invariant when the loop starts, each pass must keep that.
    fn induction(&mut self, downward: bool, body: &'m [Statement]) -> Result {
        GaveUp.unless(!self.length.is_in_loop, "two loops of unknown length are nested")?;
        let mut written = Vec::new();
        self.written(body, &mut written)?;
        self.length.is_in_loop = true;
        self.memory.forget_loose_inputs();
        let invariant = self.invariant(downward)?;
        let mut cells = written.iter().flat_map(|span| (0..span.len).filter_map(|offset| span.part(offset, 1).ok()));
        let carrier = invariant.as_ref().and_then(|invariant| {
            let starts = |cell: &Span| matches!(self.memory.peek(*cell), [Cell::Element(it)] if (it - &invariant.entry).is_zero());
            Some((cells.find(starts)?, invariant))
        });
        written.iter().for_each(|&span| self.memory.forget(span));
        carrier
            .iter()
            .for_each(|(cell, invariant)| self.memory.write(*cell, &[Cell::Element(invariant.before.clone())]));
        self.block(body)?;
        if let Some((cell, invariant)) = carrier {
            let found = self.memory.read(cell)?[0].clone();
            let found = self.residue(&found, &invariant.after.ring)?;
            Wrong.unless(
                self.facts.are_same(&found, &invariant.after),
                "a pass of its loop does not keep the invariant",
            )?;
        }
        written.iter().for_each(|&span| self.memory.forget(span));
        carrier.iter().for_each(|(cell, invariant)| self.memory.write(*cell, &[Cell::Element(invariant.exit.clone())]));
        self.length.is_in_loop = false;
        Ok(())
    }

    fn cells_of(&mut self, variable: &Place) -> Result<Span> {
        match self.locate(variable)? {
            Location::Items { object, .. } => Ok(self.memory.whole(object)),
            location => location.span(),
        }
    }

    /// The cells of every variable that `body` may write, but for slices of unknown length.
    pub(super) fn written(&mut self, body: &[Statement], spans: &mut Vec<Span>) -> Result {
        for statement in body {
            let mut places = Vec::new();
            match statement {
                Statement::Set(place, _)
                | Statement::Copy(place, _)
                | Statement::Reveal(place, _)
                | Statement::Hash { digest: place, .. } => places.push(place),
                Statement::Call(name, arguments) => {
                    let pairs = arguments.iter().zip(&self.goals.functions[&**name].params);
                    places.extend(pairs.filter_map(|(argument, param)| match argument {
                        Argument::Place(place) if param.mode.is_written() => Some(place),
                        _ => None,
                    }));
                }
                Statement::For { body, .. } => self.written(body, spans)?,
                Statement::If { then, otherwise, .. } => {
                    [then, otherwise].iter().try_for_each(|it| self.written(it, spans))?
                }
                Statement::Comment(_) | Statement::ClearRegisters => {}
                Statement::Assuming { .. } | Statement::Wipe(_) => {
                    return Err(GaveUp.because("a loop of unknown length wipes or assumes"));
                }
            }
            for mut place in places {
                while let Place::Field(whole, _) | Place::Item(whole, _) | Place::From(whole, _) = place {
                    place = whole;
                }
                spans.extend(self.locate(place)?.span());
            }
        }
        Ok(())
    }
}
