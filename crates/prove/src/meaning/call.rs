//! Calls: which cells a callee gets, and whether its goal or its body gives the results.

use limbsmith_ir::claim::{Claim, Counts};
use limbsmith_ir::pairing::Miller;
use limbsmith_ir::{Body, Function, Mode, Operation, Spec, Structure, Type};

use super::memory::{BYTE, Cell, Location, Span};
use super::{Goal, Run};
use crate::algebra::{COUNTER, PASSES, REST, Size, Tree};
use crate::failure::{Fault::*, Result};

/// The arguments of a call. For a goal on each item of slices, it is one item of each.
pub type View = Vec<(Mode, Span)>;

impl<'m> Run<'_, 'm> {
    pub(super) fn call(&mut self, callee: &'m Function, mut given: Vec<Location<'m>>) -> Result {
        self.bind(callee, &mut given)?;
        // A return value is stored only when the call has ended.
        let returns = callee.params.first().filter(|param| param.mode == Mode::Out && param.ty.is_word());
        let target = returns.map(|param| std::mem::replace(&mut given[0], self.allocate(&param.ty)));
        let was_lenient = self.is_lenient;
        let mut is_done = false;
        if let Some((goal, assumptions)) = self.goals.proved.get(&*callee.name) {
            match self.by_goal(goal, callee, &given) {
                Ok(()) => is_done = true,
                Err(why) => {
                    self.doubt.get_or_insert(why.within(format_args!("the claim of `{}` did not apply", callee.name)));
                    self.is_lenient = true;
                }
            }
            self.assumptions.extend(
                assumptions.iter().filter(|it| is_done && !self.assumptions.contains(*it)).cloned().collect::<Vec<_>>(),
            );
        }
        if !is_done {
            // Only the function under proof knows where a slice of unknown length ends.
            GaveUp.unless(given.iter().all(|it| it.span().is_ok()), "it takes a limb, or a slice of unknown length")?;
            self.by_body(callee, &given)?;
        }
        self.is_lenient = was_lenient;
        if let Some(target) = target {
            let result = self.memory.read(given[0].span()?)?.to_vec();
            self.memory.write(target.span()?, &result);
        }
        Ok(())
    }

    /// Gives each argument the type of its parameter, and cuts it to that length.
    fn bind(&mut self, callee: &'m Function, given: &mut [Location<'m>]) -> Result {
        for (place, param) in callee.params.iter().enumerate() {
            let len = match (&param.ty, given[place]) {
                (Type::Slice(..), Location::Items { .. }) => continue,
                (Type::Slice(item, count), _) => {
                    let count = callee.params.iter().position(|it| it.name == *count).map(|place| given[place]);
                    match &self.memory.read(Malformed.unless_some(count, "a slice has no length")?.span()?)?[0] {
                        &Cell::OpenSize(id) => {
                            let span = given[place].span()?;
                            GaveUp
                                .unless_some(self.is_length_of(id, span)?.then_some(span.len), "a count is not fixed")?
                        }
                        count => count.fixed_size()? * self.cell_count(item),
                    }
                }
                (ty, _) => self.cell_count(ty),
            };
            let span = match given[place] {
                Location::Items { start, item, .. } if *item == *BYTE => self.slice_bytes(start, len)?,
                location => location.span()?.part(0, len)?,
            };
            given[place] = Location::Fixed(span, &param.ty);
        }
        Ok(())
    }

    pub(super) fn by_body(&mut self, callee: &'m Function, given: &[Location<'m>]) -> Result {
        if let Body::Routine(routine) = &callee.body {
            return self.enter(callee, routine, given);
        }
        let views = [self.view(callee, given)?];
        self.check_overlaps(callee, &views, None)?;
        let inputs = self.read_view(&views[0], Mode::is_read)?;
        let outputs = self.operate(callee, &inputs)?;
        self.write_view(&views[0], &outputs)
    }

    /// It writes nothing unless it succeeds.
    fn by_goal(&mut self, goal: &Goal, callee: &'m Function, given: &[Location<'m>]) -> Result {
        if matches!(goal.claim, Claim::Miller(Miller::Loop(_)) | Claim::Meets(Spec::Pairing)) {
            return self.call_on_pairs(goal, given);
        }
        if goal.spec() == Some(Spec::SliceDot) {
            return self.call_dot(goal, callee, given);
        }
        let views = self.views(goal, callee, given)?;
        self.check_overlaps(callee, &views, Some(goal))?;
        let mut results = Vec::new();
        for view in &views {
            let count = view.iter().filter(|(mode, _)| mode.is_written()).map(|(_, span)| span.len).sum();
            let inputs = self.read_view(view, Mode::is_read)?;
            let mut outputs = self.promise_to_caller(goal, &inputs, count)?;
            Malformed.unless(outputs.len() == count, "it has other outputs")?;
            let junk = Cell::Element(self.goals.ring(goal.structure).junk());
            outputs.iter_mut().filter(|cell| matches!(cell, Cell::Unset)).for_each(|cell| *cell = junk.clone());
            results.push(outputs);
        }
        views.iter().zip(results).try_for_each(|(view, outputs)| self.write_view(view, &outputs))
    }

    /// A routine that tests each coefficient of an element would have a case for each set of answers. So once one test
    /// has failed, nothing is said of the others.
    fn promise_to_caller(&mut self, goal: &Goal, inputs: &[Cell], count: usize) -> Result<Vec<Cell>> {
        let is_test = matches!(self.goal.spec(), Some(Spec::IsZero | Spec::Eq | Spec::FromBytes | Spec::FromBytesBe));
        let is_extension = matches!(self.goals.module.structure(self.goal.structure), Structure::Extension { .. });
        if !(is_test && is_extension && goal.spec() == self.goal.spec()) {
            return self.promise(goal, inputs, count);
        } else if self.has_failed {
            return Ok([vec![Cell::Word(self.facts.any_flag(), 32)], vec![Cell::Unset; count - 1]].concat());
        }
        let outputs = self.promise(goal, inputs, count)?;
        self.has_failed = matches!(outputs.first(), Some(Cell::Word(Tree::Leaf(0), _)));
        Ok(outputs)
    }

    fn view(&self, callee: &Function, given: &[Location]) -> Result<View> {
        callee.params.iter().zip(given).map(|(param, location)| Ok((param.mode, location.span()?))).collect()
    }

    pub(super) fn views(&self, goal: &Goal, callee: &Function, given: &[Location]) -> Result<Vec<View>> {
        let (Claim::Each { counts, .. }, Some((count, slices))) = (&goal.claim, given.split_last()) else {
            return Ok(vec![self.view(callee, given)?]);
        };
        let Cell::Size(count) = self.memory.read(count.span()?)?[0] else {
            return Err(GaveUp.because("its count is unknown"));
        };
        let is_allowed = match *counts {
            Counts::InBlocksOf(_) => true,
            Counts::AtMost(most) => self.depth == 0 || self.length.is_natural(count.times(-1).offset(most as i64)),
            Counts::Exactly(wanted) => count.fixed() == Some(wanted),
        };
        OutOfBounds.unless(is_allowed, "it cannot take so many items")?;

        // The items that stand for the part of a slice that starts there.
        let (length, block) = (self.length, Size::default().offset(self.length.block));
        let items = |location: &Location| match *location {
            Location::Items { start, .. } if length.is_in_loop => {
                (start == COUNTER.times(length.block) && count == block).then_some(0..1)
            }
            Location::Items { start, .. } if count == REST => (start == PASSES.times(length.block)).then_some(1..2),
            Location::Items { start, .. } => {
                (start == Size::default() && count == length.whole).then_some(0..1 + usize::from(length.block > 1))
            }
            _ => count.fixed().filter(|_| slices.iter().all(|it| it.span().is_ok())).map(|count| 0..count),
        };
        let items = |location| GaveUp.unless_some(items(location), "it takes a part of a slice that is no block");
        let first = callee.params.iter().zip(slices).find(|(param, _)| matches!(param.ty, Type::Slice(..)));
        let mut views = vec![View::new(); items(Malformed.unless_some(first, "it takes no slice")?.1)?.len()];
        for (param, location) in callee.params.iter().zip(slices) {
            // A single element is in every view.
            let Type::Slice(item, _) = &param.ty else {
                let span = location.span()?;
                views.iter_mut().for_each(|view| view.push((param.mode, span)));
                continue;
            };
            let items = items(location)?;
            let whole = if let Location::Items { object, .. } = *location {
                self.memory.whole(object)
            } else {
                location.span()?
            };
            let size = self.cell_count(item);
            for (view, index) in views.iter_mut().zip(items) {
                view.push((param.mode, whole.part(index * size, size)?));
            }
        }
        Ok(views)
    }

    /// An output is apart from every other argument, or is an input in the same view, or both are those of a swap.
    fn check_overlaps(&self, callee: &Function, views: &[View], goal: Option<&Goal>) -> Result {
        let must_be_apart = goal.is_some_and(|goal| matches!(goal.claim, Claim::Each { are_apart: true, .. }));
        let may_differ_in_size =
            matches!(callee.body, Body::Routine(_)) && !goal.and_then(Goal::spec).is_some_and(Spec::is_on_slices);
        let all =
            || views.iter().enumerate().flat_map(|(index, view)| view.iter().map(move |it| (index, it))).enumerate();
        for (place, (index, &(_, output))) in all().filter(|(_, (_, (mode, _)))| mode.is_written()) {
            let is_safe = |(other_place, (other_index, &(mode, other))): (usize, (usize, &(Mode, Span)))| {
                let may_be_same = !must_be_apart && (mode == Mode::In || callee.operation() == Some(&Operation::Swap));
                let is_same = (index, output.start) == (other_index, other.start)
                    && (output.len == other.len || may_differ_in_size);
                place == other_place || !self.memory.may_overlap(output, other) || may_be_same && is_same
            };
            GaveUp.unless(all().all(is_safe), "an output may overlap another argument")?;
        }
        Ok(())
    }

    pub(super) fn read_view(&self, view: &View, is_wanted: fn(Mode) -> bool) -> Result<Vec<Cell>> {
        let spans = view.iter().filter(|(mode, _)| is_wanted(*mode));
        Ok(spans.map(|(_, span)| self.memory.read(*span)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn write_view(&mut self, view: &View, mut cells: &[Cell]) -> Result {
        for (_, span) in view.iter().filter(|(mode, _)| mode.is_written()) {
            self.memory.write(*span, Malformed.unless_some(cells.split_off(..span.len), "it has other outputs")?);
        }
        Malformed.unless(cells.is_empty(), "it has other outputs")
    }
}
