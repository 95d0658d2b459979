//! The goals: the inputs that each is proved for, and the outputs that it promises.
//!
//! Inputs and outputs are rows of cells, in the order of the parameters. The inputs that `arguments` makes must stand
//! for all those for which `promise` succeeds. In a promise, an unset cell may be anything.

mod field;
mod loops;
mod roots;
mod signature;
mod slices;

use limbsmith_ir::claim::{Claim, Counts};
use limbsmith_ir::pairing::Miller;
use limbsmith_ir::{Body, Function, Mode, Spec, Storage, Structure, StructureId, Type};
use num_bigint::BigInt;

pub use self::loops::Invariant;
pub use self::roots::{Power, Roots};
use self::signature::Kind;
pub use self::slices::Dots;
use super::memory::{BYTE, Cell, Location, cells};
use super::{Goals, Run, group};
use crate::algebra::{Byte, Size, Tree};
use crate::failure::{Fault::*, Result};

pub struct Goal {
    pub(super) claim: Claim,
    pub(super) structure: StructureId,
    /// For a specification, that of each parameter.
    kinds: Vec<Kind>,
}

impl Goal {
    pub(super) fn generator(&self) -> Option<&BigInt> {
        if let Claim::RootIfAny { generator } = &self.claim { Some(generator) } else { None }
    }

    pub(super) fn spec(&self) -> Option<Spec> {
        if let Claim::Meets(spec) | Claim::Each { spec, .. } = self.claim { Some(spec) } else { None }
    }
}

impl Goals<'_> {
    /// `None` unless the checker knows `claim` for this structure, and the parameters of `function` suit it.
    pub fn goal(&self, function: &Function, claim: &Claim) -> Option<Goal> {
        let mut goal = Goal { claim: claim.clone(), structure: function.structure, kinds: Vec::new() };
        let is_group = matches!(self.module.structure(goal.structure), Structure::Group { .. });
        let Some(spec) = goal.spec() else {
            if let Claim::Miller(claim) = claim {
                let has_points = || self.kinds(function, Spec::Pairing).is_some();
                return self.suits_miller(function, claim, has_points).then_some(goal);
            }
            let is_fixed = function.params.iter().all(|param| !matches!(param.ty, Type::Slice(..) | Type::Size));
            let is_on_one_element = self.is_prime(goal.structure) && self.kinds(function, Spec::Inv).is_some();
            let suits = if goal.generator().is_some() { is_on_one_element } else { is_group && is_fixed };
            return suits.then_some(goal);
        };
        goal.kinds = self.kinds(function, spec)?;
        goal.claim = match (spec, goal.claim) {
            (_, Claim::Meets(_)) if spec.is_on_slices() || matches!(spec, Spec::BatchInv | Spec::DhBatch) => {
                Claim::Each { spec, counts: Counts::InBlocksOf(1), are_apart: false }
            }
            (_, each @ Claim::Each { counts: Counts::InBlocksOf(1..) | Counts::Exactly(_), are_apart: false, .. })
                if spec.is_on_slices() =>
            {
                each
            }
            (Spec::BatchInv | Spec::DhBatch, each) => each,
            (_, Claim::Each { .. }) => return None,
            (Spec::Add | Spec::Double, _) if is_group => self.law(goal.structure)?.addition(spec),
            (_, claim) => claim,
        };
        Some(goal)
    }

    fn is_prime(&self, structure: StructureId) -> bool {
        matches!(self.module.structure(structure), Structure::Prime(_))
    }
}

impl<'m> Run<'_, 'm> {
    /// Calls `function` on the inputs of this run's case, and holds its outputs against the goal.
    pub(super) fn check(&mut self, function: &'m Function) -> Result {
        self.spend(1)?;
        let given = self.arguments(function)?;
        // The bytes and the points of a slice of unknown length have no cells.
        let is_pairing = matches!(self.goal.spec(), Some(Spec::Pairing | Spec::PairingIsOne));
        let without_bytes = |location: &Location<'m>| match *location {
            Location::Items { object, item, .. } if *item == *BYTE || is_pairing => {
                Location::Fixed(self.memory.whole(object), item)
            }
            other => other,
        };
        let views = self.views(self.goal, function, &given.iter().map(without_bytes).collect::<Vec<_>>())?;
        let inputs = views.iter().map(|view| self.read_view(view, Mode::is_read)).collect::<Result<Vec<_>>>()?;
        self.inputs = inputs.first().cloned().unwrap_or_default();
        self.by_body(function, &given)?;
        if self.goal.spec() == Some(Spec::SliceDot) {
            return self.judge_dot(inputs, given[0]);
        }
        for (place, (view, inputs)) in views.iter().zip(inputs).enumerate() {
            if !self.vacant.contains(&place) {
                let outputs =
                    self.read_view(view, Mode::is_written).map_err(|_| Wrong.because("an output is not written"))?;
                self.judge(&inputs, &outputs)?;
            }
        }
        Ok(())
    }

    fn arguments(&mut self, function: &'m Function) -> Result<Vec<Location<'m>>> {
        let (goal, lengths, mut inputs) = (self.goal, self.choose_lengths()?, Vec::new());
        let length_at =
            |place: usize| &lengths[function.params[..place].iter().filter(|it| it.ty == Type::Size).count()];
        // These two know nothing of points but their numbers, or place them in their own way.
        let takes_numbers = matches!(goal.claim, Claim::Addition(_) | Claim::Meets(Spec::Select));
        for (place, param) in function.params.iter().enumerate().filter(|(_, param)| param.mode.is_read()) {
            match (goal.kinds.get(place), &param.ty) {
                (Some(Kind::Flag), _) => {
                    let options = [(Cell::flag(false), "0"), (Cell::Raised, "set")];
                    inputs.push(
                        self.facts
                            .cases
                            .pick(options.map(|(cell, how)| (cell, format!("`{}` is {how}", param.name))).into()),
                    );
                }
                (Some(Kind::Point), _) if !takes_numbers => inputs.extend(self.any_point(&param.name)?),
                (Some(Kind::Hash), _) => inputs.extend(self.any_hash()),
                (_, Type::Size) => inputs.push(length_at(place).0.clone()),
                (_, Type::Slice(item, _)) => (0..length_at(place).1).for_each(|_| self.any_value(item, &mut inputs)),
                (_, ty) => self.any_value(ty, &mut inputs),
            }
        }
        match &goal.claim {
            Claim::Addition(addition) => self.place_addends(addition, &mut inputs)?,
            Claim::LadderSteps(steps) => self.place_flags(steps, &mut inputs)?,
            Claim::Miller(claim) => self.place_pair(claim, &mut inputs)?,
            Claim::Ladders(count) => self.clamp_scalars(*count, &mut inputs)?,
            Claim::RootIfAny { generator } => inputs = vec![self.any_power(generator)?],
            Claim::Meets(Spec::Sqrt) if !self.goals.is_prime(goal.structure) => self.place_square(&mut inputs)?,
            // The exponents of a unit can be reduced.
            Claim::Meets(Spec::Inv) if self.whole.is_some() => {
                let ring = self.ring_of(goal.structure);
                inputs = vec![Cell::Element(if self.facts.cases.holds() {
                    ring.constant(0)
                } else {
                    self.facts.unit(&ring)
                })];
            }
            // A point must be known before a formula can be seen to take it.
            &Claim::Meets(spec @ (Spec::Decode | Spec::FromAffine | Spec::Decompress)) => {
                _ = self.offered_point(spec, &inputs)?
            }
            _ => {}
        }

        let (mut given, mut inputs) = (Vec::<Location>::new(), inputs.into_iter());
        for (place, param) in function.params.iter().enumerate() {
            let count = matches!(param.ty, Type::Slice(..)).then(|| &length_at(place).0);
            let len = if let Type::Slice(item, _) = &param.ty {
                length_at(place).1 * self.cell_count(item)
            } else {
                self.cell_count(&param.ty)
            };
            let own = if param.mode.is_read() { inputs.by_ref().take(len).collect() } else { vec![Cell::Unset; len] };
            let span = self.memory.add(own);
            if let Some(&Cell::OpenSize(id)) = count {
                self.sizes.set_slice(id, span.object);
            }
            given.push(match (&param.ty, count) {
                (Type::Slice(item, _), Some(Cell::Size(size))) if size.fixed().is_none() => {
                    Location::Items { object: span.object, start: Size::default(), item }
                }
                _ => Location::Fixed(span, &param.ty),
            });
        }
        self.pairs.note_slices(&given);
        if goal.spec() == Some(Spec::Cswap) && self.facts.cases.holds() {
            given[1] = given[0];
        }
        // The proof of a kernel or formula has covered its outputs being its inputs.
        if matches!(function.body, Body::Routine(_)) && !matches!(goal.claim, Claim::Each { are_apart: true, .. }) {
            self.pair_twins(function, &given);
        }
        if goal.spec().is_some_and(Spec::is_on_slices) {
            let singles = function.params.iter().zip(&given).filter(|(param, _)| param.ty.struct_name().is_some());
            self.memory.loose = singles.map(|(_, location)| Ok(location.span()?.object)).collect::<Result<_>>()?;
        }
        Ok(given)
    }

    /// An output may start where an input does, if both start with the same struct or with a byte. Slices of elements
    /// must also have one stride.
    fn pair_twins(&mut self, function: &Function, given: &[Location]) {
        fn first(ty: &Type) -> Option<(Option<&str>, u32)> {
            match ty {
                Type::Number(number) => Some((number.struct_name(), number.bits)),
                Type::Record(record) => first(&record.fields.first()?.1),
                Type::Array(item, _) | Type::Slice(item, _) => first(item),
                Type::Size => None,
            }
        }
        let object = |location: &Location| match *location {
            Location::Items { object, .. } => object,
            Location::Fixed(span, _) | Location::Limb(span, ..) => span.object,
        };
        let params = || function.params.iter().zip(given).filter(|(param, _)| !param.ty.is_word());
        let is_on_slices = self.goal.spec().is_some_and(Spec::is_on_slices);
        let may_meet = |a: &Type, b: &Type| match (a, b) {
            (Type::Slice(a, _), Type::Slice(b, _)) if is_on_slices => a == b,
            _ => first(a) == first(b),
        };
        for (output, at) in params().filter(|(param, _)| param.mode.is_written()) {
            let inputs = params().filter(|(input, _)| input.mode == Mode::In && may_meet(&input.ty, &output.ty));
            self.memory.twins.extend(inputs.map(|(_, other)| [object(at), object(other)]));
        }
    }

    /// Appends cells that stand for any value of `ty`. Words wider than a byte are left for the goal to set.
    fn any_value(&mut self, ty: &Type, all: &mut Vec<Cell>) {
        let module = self.goals.module;
        if let Some(ring) = self.whole_ring(ty).cloned() {
            let fits = module.degree_of(ty) <= Some(ring.degree());
            return all.push(Cell::Element(if fits { self.facts.any(&ring) } else { ring.junk() }));
        }
        match ty {
            Type::Number(number) if matches!(number.storage, Storage::Struct(_)) => {
                let field = module.fields().find(|(_, field)| field.element == *number).map(|(id, _)| id);
                let ring = self.goals.ring(field.unwrap_or(self.goal.structure));
                all.extend((0..self.cell_count(ty)).map(|_| Cell::Element(self.facts.any(ring))));
            }
            Type::Number(number) if number.bits == 8 => all.extend(cells(self.facts.any_bytes(8 * number.limbs.len()))),
            Type::Number(_) | Type::Size | Type::Slice(..) => all.push(Cell::Unset),
            Type::Record(record) => record.fields.iter().for_each(|(_, field)| self.any_value(field, all)),
            Type::Array(item, len) => (0..*len).for_each(|_| self.any_value(item, all)),
        }
    }

    /// The `count` outputs that `goal` promises for `inputs`. It fails if they do not suit it.
    pub(super) fn promise(&mut self, goal: &Goal, inputs: &[Cell], count: usize) -> Result<Vec<Cell>> {
        let (ring, structure) = (self.goals.ring(goal.structure), self.goals.module.structure(goal.structure));
        if let Structure::Group { .. } = structure {
            if goal.spec() == Some(Spec::ToAffine) && self.goal.claim == Claim::Miller(Miller::Start) {
                return self.affine_input(goal.structure, inputs);
            }
            GaveUp.unless(self.law()?.structure == goal.structure, "it works in another group")?;
        }
        match (&goal.claim, structure) {
            (Claim::Miller(claim), _) => self.step_pair(claim, inputs),
            (_, Structure::Pairing { .. }) => Err(GaveUp.because("its points are not those of its caller")),
            (Claim::Addition(addition), _) => self.add(addition, inputs, count, None),
            (Claim::LadderDoubling, _) => self.double_on_line(inputs),
            (Claim::LadderSteps(steps), _) => self.step_ladders(steps, inputs, count),
            (Claim::Ladders(count), _) => self.run_ladders(*count, inputs),
            (Claim::RootIfAny { .. }, _) => self.candidate_root(&inputs[0], ring),
            (&(Claim::Meets(spec) | Claim::Each { spec, .. }), Structure::Group { .. }) => {
                self.group_promise(spec, inputs)
            }
            (&Claim::Each { spec, .. }, _) if spec.is_on_slices() => self.item_promise(spec, goal.structure, inputs),
            (&(Claim::Meets(spec) | Claim::Each { spec, .. }), _) => self.field_promise(spec, goal.structure, inputs),
        }
    }

    fn judge(&mut self, inputs: &[Cell], outputs: &[Cell]) -> Result {
        let goal = self.goal;
        let wanted = match &goal.claim {
            Claim::Addition(addition) => self.add(addition, inputs, outputs.len(), Some(outputs))?,
            Claim::LadderDoubling | Claim::LadderSteps(_) => return self.judge_ladder_formulas(inputs, outputs),
            Claim::Miller(claim) => return self.judge_miller(claim, inputs, outputs),
            Claim::Meets(spec @ (Spec::Pairing | Spec::PairingIsOne)) => self.pairing_result(*spec)?,
            Claim::Ladders(count) => return self.judge_ladders(*count, inputs, outputs),
            Claim::RootIfAny { .. } => return self.judge_root(&inputs[0], &outputs[0]),
            Claim::Meets(Spec::Sqrt | Spec::SqrtRatio) => self.square_root(inputs, outputs)?,
            _ => match self.last_term() {
                Some(term) => vec![Cell::Element(term)],
                None => self.promise(goal, inputs, outputs.len())?,
            },
        };
        Malformed.unless(wanted.len() == outputs.len(), "it has other outputs than its goal")?;
        let promise = goal.spec().map_or("it claims".into(), |spec| format!("`{spec}` promises"));
        for (wanted_cell, found) in wanted.iter().zip(outputs) {
            let (is_right, what) = match (wanted_cell, found) {
                (Cell::Unset | Cell::Part(_, 1..), _) => continue,
                (Cell::Part(point, 0), _) => {
                    (self.holds_point(&group::parts(point, &wanted, outputs), point)?, "point")
                }
                (Cell::Element(wanted), _) => {
                    (self.residue(found, &wanted.ring).map(|it| self.facts.are_same(&it, wanted))?, "result")
                }
                (Cell::Byte(wanted), Cell::Byte(found)) => (self.are_same_byte(wanted, found), "byte"),
                (Cell::Word(wanted, _), Cell::Word(found, _)) => (self.are_same_word(wanted, found), "flag"),
                _ => (false, "result"),
            };
            Wrong.unless(is_right, format_args!("its {what} is not what {promise}"))?;
        }
        Ok(())
    }

    fn are_same_byte(&mut self, a: &Byte, b: &Byte) -> bool {
        self.facts.are_same_bytes(std::slice::from_ref(a), std::slice::from_ref(b))
    }

    fn are_same_word(&self, a: &Tree<u64>, b: &Tree<u64>) -> bool {
        self.facts.cases.given(a) == self.facts.cases.given(b)
    }
}
