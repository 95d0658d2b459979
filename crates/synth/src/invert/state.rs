//! The variables of a run of divsteps, and the batches that change them.

use limbsmith_ir::Spec::{self, DivstepsVartime, JacobiSteps};
use limbsmith_ir::{Record, Type};

use super::plan::{Plan, RANGES};
use super::steps::Kind;
use crate::ModuleBuilder;
use crate::api::builder::{RoutineBuilder, array, word};
use crate::api::result_of;
use crate::api::term::Term;

/// The record with all the variables, where batches overlap. A helper that takes it must call it the same.
/// Each length of f and g has its own.
const STATE: &str = "state";

pub(super) struct State<'f> {
    b: &'f RoutineBuilder,
    plan: &'f Plan,
    /// The routine that runs the steps of a batch.
    batch: Spec,
    record: Option<Term<'f>>,
    zeta: Term<'f>,
    pub f: Term<'f>,
    g: Term<'f>,
    /// Of the last steps.
    pub results: Term<'f>,
    /// d and e. The Jacobi symbol has none.
    cofactors: Option<[Term<'f>; 2]>,
}

/// The name and the type of each variable.
fn variables(plan: &Plan, kind: Kind) -> Vec<(String, Type)> {
    let (step, cofactor) = (word(plan.step_word()), Type::Number(plan.cofactors.clone()));
    let mut all = vec![("f", plan.signed_type()), ("g", plan.signed_type())];
    all.extend([("t", array(&step, kind.results())), ("zeta", step)]);
    all.extend(["d", "e"].map(|name| (name, cofactor.clone())).into_iter().filter(|_| kind == Kind::Plain));
    all.into_iter().map(|(name, ty)| (name.into(), ty)).collect()
}

fn record_type(plan: &Plan, kind: Kind) -> Type {
    let name = plan.type_name(&plan.name(if kind == Kind::Plain { "gcd_state" } else { "jacobi_state" }));
    Type::Record(Record { name, fields: variables(plan, kind) })
}

fn overlap_name(plan: &Plan, kind: Kind) -> String {
    plan.name(if kind == Kind::Plain { "next_divsteps" } else { "next_jacobi_steps" })
}

/// Adds the helper that ends one batch and begins the next, if the plan has one.
pub(super) fn add_overlap(module: &mut ModuleBuilder, plan: &Plan, kind: Kind) {
    if plan.overlaps {
        let summary = "Applies the matrix of the last steps, and runs the next ones. \
            Those need only the low limbs of f and g, so the rest of the work goes on beside them.";
        let b = module.helper(&overlap_name(plan, kind), summary);
        let state = State::new(&b, plan, kind.spec(), Some(b.in_out(&plan.name(STATE), &record_type(plan, kind))));
        b.assuming(RANGES, || {
            state.apply_matrix();
            state.take_steps();
        });
        b.finish(module);
    }
}

fn local<'f>(b: &'f RoutineBuilder, batch: Spec, name: &str, ty: &Type) -> Term<'f> {
    if batch == DivstepsVartime { b.public_local(name, ty) } else { b.local(name, ty) }
}

impl<'f> State<'f> {
    fn new(b: &'f RoutineBuilder, plan: &'f Plan, batch: Spec, record: Option<Term<'f>>) -> Self {
        let variable =
            |(name, ty): &(String, Type)| record.map_or_else(|| local(b, batch, name, ty), |it| it.field(name));
        let all: Vec<Term> = variables(plan, Kind::of(batch)).iter().map(variable).collect();
        let cofactors = all[4..].try_into().ok();
        Self { b, plan, batch, record, f: all[0], g: all[1], results: all[2], zeta: all[3], cofactors }
    }

    fn declare(b: &'f RoutineBuilder, plan: &'f Plan, batch: Spec) -> Self {
        let record = plan.overlaps.then(|| b.local(&plan.name(STATE), &record_type(plan, Kind::of(batch))));
        Self::new(b, plan, batch, record)
    }

    /// δ = 1/2, f = p, and g is the value of `a` in [0, p). That value is returned too.
    pub fn start(
        b: &'f RoutineBuilder,
        module: &ModuleBuilder,
        plan: &'f Plan,
        batch: Spec,
        a: Term<'f>,
    ) -> (Self, Term<'f>) {
        let frozen = local(b, batch, "frozen", &Type::Number(result_of(module, "freeze")));
        let state = Self::declare(b, plan, batch);
        b.set(state.zeta, b.word(u64::MAX, plan.step_word()));
        b.copy(state.f, b.constant(module, "signed_p"));
        b.call("freeze", [frozen, a]);
        b.call("to_signed", [state.g, frozen]);
        (state, frozen)
    }

    /// d and e.
    pub fn cofactors(&self) -> [Term<'f>; 2] {
        self.cofactors.expect("these are no steps of the Jacobi symbol")
    }

    /// d is 0, and e is the constant `first_e`.
    pub fn start_cofactors(&self, module: &ModuleBuilder, first_e: &str) {
        for (cofactor, first) in self.cofactors().into_iter().zip(["first_d", first_e]) {
            self.b.copy(cofactor, self.b.constant(module, first));
        }
    }

    /// Goes on with the low limbs of f and g, as many as `plan` has.
    fn shortened(&self, plan: &'f Plan) -> Self {
        let b = self.b;
        b.comment(&format!("The last {} batches need only {} limbs of f and g.", plan.batches, plan.limbs()));
        let short = if plan.overlaps {
            let short = Self::declare(b, plan, self.batch);
            b.set(short.zeta, self.zeta);
            b.upward("i", 0, Kind::of(self.batch).results(), |i| b.set(short.results.at(i), self.results.at(i)));
            let cofactors = short.cofactors.into_iter().flatten().zip(self.cofactors.into_iter().flatten());
            cofactors.for_each(|(to, from)| b.copy(to, from));
            short
        } else {
            let [f, g] = ["f", "g"].map(|name| local(b, self.batch, &plan.name(name), &plan.signed_type()));
            Self { plan, f, g, ..*self }
        };
        for (to, from) in [(short.f, self.f), (short.g, self.g)] {
            b.upward("i", 0, plan.limbs(), |i| b.set(to.at(i), from.at(i)));
        }
        short
    }

    fn take_steps(&self) {
        let Self { b, plan, batch, zeta, results, .. } = *self;
        let low_word = |number: Term<'f>| {
            let limb = |place| number.at(place).resize(plan.step_word());
            if batch == JacobiSteps && plan.limbs() > 1 { limb(0) | limb(1) << plan.steps as usize } else { limb(0) }
        };
        b.call_into(zeta, batch, [results, zeta, low_word(self.f), low_word(self.g)]);
    }

    fn apply_matrix(&self) {
        let entries = (0..4).map(|entry| self.results.at(entry).resize(self.plan.word));
        for (kernel, [x, y]) in [&*self.plan.name("update_fg"), "update_de"]
            .into_iter()
            .zip([[self.f, self.g]].into_iter().chain(self.cofactors))
        {
            self.b.call(kernel, [x, y, x, y].into_iter().chain(entries.clone()));
        }
    }

    pub fn run_batch(&self) {
        self.take_steps();
        self.apply_matrix();
    }

    /// Runs so many batches, and the last ones as `low_plans` say. Returns the variables that it ends with.
    pub fn run(mut self, batches: usize, low_plans: &'f [Plan]) -> Self {
        let mut left = batches;
        self.begin();
        for low in low_plans {
            self.repeat(left - low.batches, &|end| end());
            (self, left) = (self.shortened(low), low.batches);
        }
        self.end(left, &|end| end());
        self
    }

    /// For each batch in turn, `after_steps` sees its results, and then `after_matrix` sees the f that it leads to.
    pub fn run_and_watch(&self, batches: usize, after_steps: impl Fn(), after_matrix: impl Fn()) {
        self.begin();
        self.end(batches, &|end| {
            after_steps();
            end();
            after_matrix();
        });
    }

    /// Where batches overlap, the steps are one batch ahead of the matrices.
    fn begin(&self) {
        if self.plan.overlaps {
            self.take_steps();
        }
    }

    /// Applies so many matrices, each within `around`.
    fn repeat(&self, batches: usize, around: &dyn Fn(&dyn Fn())) {
        self.b.upward("batch", 0, batches, |_| match self.record {
            Some(record) => around(&|| self.b.call(&*overlap_name(self.plan, Kind::of(self.batch)), [record])),
            None => {
                self.take_steps();
                around(&|| self.apply_matrix());
            }
        });
    }

    /// As [`repeat`](Self::repeat), but no steps follow the last matrix.
    fn end(&self, batches: usize, around: &dyn Fn(&dyn Fn())) {
        self.repeat(batches - usize::from(self.plan.overlaps), around);
        if self.plan.overlaps {
            around(&|| self.apply_matrix());
        }
    }
}
