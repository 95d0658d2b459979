//! The API of `--lanes`: the type `fev`, in vectors or as a record of elements, and the field and formulas on it.

use limbsmith_ir::Spec::{self, Add, BatchInv, Inv, Load, Mul, Sqr, Store, Sub};
use limbsmith_ir::formula::{Formula, Slot, Step};
use limbsmith_ir::vector::lanewise;
use limbsmith_ir::{Body, Expression, Function, Length, Mode, Node, Operation, Param, Record, Structure, Type};
use num_bigint::BigInt;

use super::builder::{Form, HALVES};
use super::field::Field;
use super::halves::Halves;
use super::lanewise::compile;
use super::limbs::Limbs;
use super::transfer::{GATHER, SCATTER, Transfer, splat};
use super::words::Words;
use super::{Costs, calls, cheapest, size};
use crate::api::builder::array;
use crate::api::{batch, constants, element};
use crate::{ModuleBuilder, Role};

/// A formula with more operations than this outgrows the instruction cache, and is faster as calls.
const MOST_FUSED_OPERATIONS: usize = 8000;
/// Past these, separate lanes repeat the steps of a formula, and do not call it.
const MOST_EXPANDED_DEGREE: usize = 4;
const MOST_EXPANDED_TERMS: usize = 1000;

/// Adds `fev` with so many `lanes` over the main field, and on it the arithmetic and the user's formulas. Returns how
/// its vectors hold an element, or `None` if the lanes are separate elements.
pub fn add_lanes(module: &mut ModuleBuilder, lanes: usize, costs: &Costs) -> Option<String> {
    let summary = "The count of independent elements in an fev.".into();
    module.add_length(Length { name: "lanes".into(), summary, bytes: lanes, params: Vec::new() });
    let field = choose(module, lanes, costs);
    let structure = module.add_structure(|base| Structure::Lanes { base, count: lanes });
    module.within(structure, |module| add_api(module, field.as_deref(), lanes, costs));
    field.map(|field| field.describe())
}

/// The transfers and the arithmetic are always built, since the rest calls them.
fn add_api(module: &mut ModuleBuilder, field: Option<&dyn Field>, lanes: usize, costs: &Costs) {
    module.declare(&[Load, Store]);
    let fev = match field {
        Some(field) => add_vector_transfers(module, field),
        None => add_record_transfers(module, lanes),
    };
    for spec in [Add, Sub, Mul, Sqr].into_iter().chain((0..module.module().formulas.len()).map(Spec::Formula)) {
        let scalar = module.function(spec).clone();
        // Only Fp and Fp2 have types of lanes.
        let has_lanes = |param: &Param| matches!(module.module().degree_of(&param.ty), Some(1 | 2));
        if !scalar.params.iter().all(has_lanes) || !module.declare(&[spec]) && scalar.is_users_formula() {
            continue;
        }
        let whole = match field {
            _ if scalar.params.iter().any(|param| param.encoding().is_none()) => None,
            Some(field) if !scalar.is_users_formula() => in_vectors(module, field, spec),
            Some(field) => in_vectors(module, field, spec)
                .filter(|fused| size(fused) <= MOST_FUSED_OPERATIONS && costs.compiles(fused)),
            None => Some(lane_by_lane(module, spec, &fev, lanes)),
        };
        match whole {
            Some(function) => module.add(function),
            None => {
                let words = |module: &ModuleBuilder, residue: &BigInt| match field {
                    Some(field) => splat(field, residue),
                    None => constants::limbs_of(module, residue).repeat(lanes),
                };
                calls::add(module, &scalar, (spec, &summary_of(&scalar)), &fev, words);
            }
        }
    }
    if module.declare(&[Inv]) {
        add_inverse(module, &fev, lanes);
    }
}

fn summary_of(scalar: &Function) -> String {
    format!("Does {} in each lane.", scalar.name)
}

fn polynomials(module: &ModuleBuilder, function: &Function) -> Expression {
    function.operation().and_then(|operation| operation.polynomials(module.prime())).expect("a formula has polynomials")
}

/// The vector field with this many lanes whose products are fastest, if there is one.
fn choose(module: &ModuleBuilder, lanes: usize, costs: &Costs) -> Option<Box<dyn Field>> {
    costs.vector?;
    let fills_a_vector = |halves: usize| halves == HALVES || costs.has_short_vectors && 2 * halves == HALVES;
    if let Some(field) = Halves::new(module.prime(), module.element(), lanes).filter(|_| fills_a_vector(lanes)) {
        return Some(Box::new(field));
    }
    let has_product = |field: &Words| in_vectors(module, field, Mul).is_some_and(|it| costs.compiles(&it));
    if let Some(field) =
        Words::new(module.prime(), module.element()).filter(|it| it.lanes() == lanes && has_product(it))
    {
        return Some(Box::new(field));
    }
    let fields = fills_a_vector(2 * lanes).then(|| Limbs::all(module.prime()))?;
    let with_product = |limbs: Limbs| {
        let limbs = limbs.with_lanes(lanes);
        let build = |spec| in_vectors(module, &limbs, spec);
        let product = build(Add).and(build(Sub)).and(build(Mul))?;
        Some((limbs, product))
    };
    Some(Box::new(cheapest(fields.iter().flat_map(Limbs::with_each_chain).filter_map(with_product), costs)?.0))
}

fn in_vectors(module: &ModuleBuilder, field: &dyn Field, spec: Spec) -> Option<Function> {
    let (scalar, form) = (module.function(spec), field.form("fev"));
    let params: Vec<(&str, Mode, &Form)> =
        scalar.params.iter().map(|param| (&*param.name, param.mode, &form)).collect();
    compile(field, (spec.into(), &summary_of(scalar)), &params, &polynomials(module, scalar), &[])
}

fn lane_by_lane(module: &ModuleBuilder, spec: Spec, fev: &Type, lanes: usize) -> Function {
    let scalar = module.function(spec);
    let params: Vec<Param> = scalar.params.iter().map(|param| Param { ty: fev.clone(), ..param.clone() }).collect();
    let own = polynomials(module, scalar);
    let formula = match &scalar.body {
        Body::Formula(_, formula) if !is_short_when_expanded(&own) => {
            let steps = (0..lanes).flat_map(|lane| formula.steps.iter().map(move |step| in_lane(step, lane, lanes)));
            Formula { locals: formula.locals.clone(), steps: steps.collect() }
        }
        _ => {
            let arguments = |lane| (0..params.len()).map(|param| Slot::Param(param, lane)).collect::<Vec<_>>();
            let steps = (0..lanes).map(|lane| Step::call(&scalar.name, arguments(lane)));
            Formula { locals: Vec::new(), steps: steps.collect() }
        }
    };
    let expression = lanewise(&own, lanes);
    let body = Body::Formula(Operation::Modular(expression), formula);
    Role::from(spec).function(&summary_of(scalar), params, body)
}

/// Whether the checker can multiply `expression` out, which it does to follow one call of the whole formula.
fn is_short_when_expanded(expression: &Expression) -> bool {
    // For each node, bounds on its degree and on its count of terms.
    let mut sizes: Vec<(usize, usize)> = Vec::new();
    expression.nodes.iter().all(|node| {
        let (degree, terms) = match *node {
            Node::Input(_) => (1, 1),
            Node::Constant(_) => (0, 1),
            Node::Add(a, b) | Node::Sub(a, b) => (sizes[a].0.max(sizes[b].0), sizes[a].1 + sizes[b].1),
            Node::Mul(a, b) => (sizes[a].0 + sizes[b].0, sizes[a].1 * sizes[b].1),
        };
        sizes.push((degree, terms));
        degree <= MOST_EXPANDED_DEGREE && terms <= MOST_EXPANDED_TERMS
    })
}

/// A step of a formula on elements, as a step on one lane.
fn in_lane(step: &Step, lane: usize, lanes: usize) -> Step {
    let slot = |slot: &Slot| if let Slot::Param(param, _) = *slot { Slot::Param(param, lane) } else { slot.clone() };
    let equals = step.equals.iter().map(|node| node * lanes + lane).collect();
    Step { arguments: step.arguments.iter().map(slot).collect(), equals, ..step.clone() }
}

fn add_record_transfers(module: &mut ModuleBuilder, lanes: usize) -> Type {
    let (fe, names) = (element(module), (0..lanes).map(|lane| format!("lane{lane}")));
    let fev =
        Type::Record(Record { name: "fev".into(), fields: names.clone().map(|name| (name, fe.clone())).collect() });
    let f = module.proved(Load, GATHER);
    let (r, a) = (f.output("r", &fev), f.input("a", &array(&fe, lanes)));
    names.clone().enumerate().for_each(|(lane, name)| f.copy(r.field(&name), a.at(lane)));
    f.finish(module);
    let f = module.proved(Store, SCATTER);
    let (r, a) = (f.output("r", &array(&fe, lanes)), f.input("a", &fev));
    names.enumerate().for_each(|(lane, name)| f.copy(r.at(lane), a.field(&name)));
    f.finish(module);
    fev
}

fn add_vector_transfers(module: &mut ModuleBuilder, field: &dyn Field) -> Type {
    let transfer = Transfer::new(field, None, "fev", "fev");
    let (fev, elements) = (transfer.form.ty.clone(), array(&element(module), field.lanes()));
    if let Some(direct) = transfer.direct(module.element()) {
        module.add_all([direct.gather(Load.into()), direct.scatter(Store.into())]);
        return fev;
    }
    transfer.add(module);
    let f = module.proved(Load, GATHER);
    let (r, a, lanes) = (f.output("r", &fev), f.input("a", &elements), f.local("lanes", &transfer.lanes()));
    f.upward("i", 0, field.lanes(), |i| f.call(&transfer.name("from_fe"), [lanes.at(i), a.at(i)]));
    f.call(&transfer.name("gather"), [r, lanes]);
    f.finish(module);
    let f = module.proved(Store, SCATTER);
    let (r, a, lanes) = (f.output("r", &elements), f.input("a", &fev), f.local("lanes", &transfer.lanes()));
    f.call(&transfer.name("scatter"), [lanes, a]);
    f.upward("i", 0, field.lanes(), |i| f.call(&transfer.name("to_fe"), [r.at(i), lanes.at(i)]));
    f.finish(module);
    fev
}

/// One scalar inversion for all lanes is several times faster than a power in vectors.
fn add_inverse(module: &mut ModuleBuilder, fev: &Type, lanes: usize) {
    let f = module.proved(Inv, "Does inv in each lane, with one inversion for all. 1/0 = 0.");
    let (r, a) = (f.output("r", fev), f.input("a", fev));
    let [elements, inverses] = ["elements", "inverses"].map(|name| f.local(name, &array(&element(module), lanes)));
    module.require(BatchInv);
    f.call(Store, [elements, a]);
    f.call(batch::APART, [inverses, elements, f.size(lanes)]);
    f.call(Load, [r, inverses]);
    f.finish(module);
}
