//! The API of `--lanes`: the type `fev`, in vectors or as a record of elements, and the field and formulas on it.

use limbsmith_ir::formula::{Formula, Slot, Step};
use limbsmith_ir::vector::lanewise;
use limbsmith_ir::{Body, Expression, Function, Length, Mode, Module, Node, Operation, Param, Record, Type};
use num_bigint::BigInt;

use super::builder::{Form, HALVES};
use super::field::Field;
use super::halves::Halves;
use super::lanewise::compile;
use super::limbs::Limbs;
use super::transfer::{Transfer, splat};
use super::{Costs, calls, cheapest, size};
use crate::api::builder::{RoutineBuilder, array};
use crate::api::{batch, constants, element};

const ARITHMETIC: [&str; 4] = ["add", "sub", "mul", "sqr"];
/// A formula with more operations than this outgrows the instruction cache, and is faster as calls.
const MOST_FUSED_OPERATIONS: usize = 8000;
/// Past these, separate lanes repeat the steps of a formula, and do not call it.
const MOST_EXPANDED_DEGREE: usize = 4;
const MOST_EXPANDED_TERMS: usize = 1000;

/// Adds `fev` with `lanes` lanes to `module`, and on it the arithmetic and the exported `formulas`. Returns how its
/// vectors hold an element, or `None` if the lanes are separate elements.
pub fn add_lanes(module: &mut Module, lanes: usize, formulas: &[String], costs: &Costs) -> Option<String> {
    let summary = "The count of independent elements in an fev.".into();
    module.lengths.push(Length { name: "lanes".into(), summary, bytes: lanes, params: Vec::new() });
    let field = choose(module, lanes, costs);
    let fev = match field.as_deref() {
        Some(field) => add_vector_transfers(module, field),
        None => add_record_transfers(module, lanes),
    };
    for name in ARITHMETIC.into_iter().chain(formulas.iter().map(String::as_str)) {
        let scalar = module.function(name).expect("a formula is added before its lanes").clone();
        let whole = match field.as_deref() {
            _ if scalar.params.iter().any(|param| param.encoding().is_none()) => None,
            Some(field) if ARITHMETIC.contains(&name) => in_vectors(module, field, &scalar),
            Some(field) => in_vectors(module, field, &scalar)
                .filter(|fused| size(fused) <= MOST_FUSED_OPERATIONS && costs.compiles(fused)),
            None => Some(lane_by_lane(module, &scalar, &fev, lanes)),
        };
        match whole {
            Some(function) => module.functions.push(Function { exported: true, ..function }),
            None => {
                let words = |module: &Module, residue: &BigInt| match field.as_deref() {
                    Some(field) => splat(field, residue),
                    None => constants::limbs_of(module, residue).repeat(lanes),
                };
                calls::add(module, &scalar, (&format!("fev_{name}"), &summary_of(name)), &fev, words);
            }
        }
    }
    add_inverse(module, &fev, lanes);
    field.map(|field| field.describe())
}

fn summary_of(name: &str) -> String {
    format!("Does {name} in each lane.")
}

fn polynomials(module: &Module, function: &Function) -> Expression {
    function.operation().and_then(|operation| operation.polynomials(&module.prime)).expect("a formula has polynomials")
}

/// The vector field with this many lanes whose products are fastest, if there is one.
fn choose(module: &Module, lanes: usize, costs: &Costs) -> Option<Box<dyn Field>> {
    costs.vector?;
    let fills_a_vector = |halves: usize| halves == HALVES || costs.has_short_vectors && 2 * halves == HALVES;
    if let Some(field) = Halves::new(&module.prime, lanes).filter(|_| fills_a_vector(lanes)) {
        return Some(Box::new(field));
    }
    let fields = fills_a_vector(2 * lanes).then(|| Limbs::all(&module.prime))?;
    let with_product = |limbs: Limbs| {
        let limbs = limbs.with_lanes(lanes);
        let build = |name| in_vectors(module, &limbs, module.function(name)?);
        let product = build("add").and(build("sub")).and(build("mul"))?;
        Some((limbs, product))
    };
    Some(Box::new(cheapest(fields.iter().flat_map(Limbs::with_each_chain).filter_map(with_product), costs)?.0))
}

fn in_vectors(module: &Module, field: &dyn Field, scalar: &Function) -> Option<Function> {
    let form = field.form("fev");
    let params: Vec<(&str, Mode, &Form)> =
        scalar.params.iter().map(|param| (&*param.name, param.mode, &form)).collect();
    let title = (&*format!("fev_{}", scalar.name), &*summary_of(&scalar.name));
    compile(field, title, &params, &polynomials(module, scalar), &[])
}

fn lane_by_lane(module: &Module, scalar: &Function, fev: &Type, lanes: usize) -> Function {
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
    Function { name: format!("fev_{}", scalar.name), exported: true, summary: summary_of(&scalar.name), params, body }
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

const LOAD: (&str, &str) = ("fev_load", "Puts a[i] in lane i of r, for each lane.");
const STORE: (&str, &str) = ("fev_store", "Puts lane i of a in r[i], for each lane.");

fn add_record_transfers(module: &mut Module, lanes: usize) -> Type {
    let (fe, names) = (element(module), (0..lanes).map(|lane| format!("lane{lane}")));
    let fev =
        Type::Record(Record { name: "fev".into(), fields: names.clone().map(|name| (name, fe.clone())).collect() });
    let f = RoutineBuilder::exported(LOAD.0, LOAD.1);
    let (r, a) = (f.output("r", &fev), f.input("a", &array(&fe, lanes)));
    names.clone().enumerate().for_each(|(lane, name)| f.copy(r.field(&name), a.at(lane)));
    f.finish(module);
    let f = RoutineBuilder::exported(STORE.0, STORE.1);
    let (r, a) = (f.output("r", &array(&fe, lanes)), f.input("a", &fev));
    names.enumerate().for_each(|(lane, name)| f.copy(r.at(lane), a.field(&name)));
    f.finish(module);
    fev
}

fn add_vector_transfers(module: &mut Module, field: &dyn Field) -> Type {
    let transfer = Transfer::new(field, None, "fev", "fev");
    let (fev, elements) = (transfer.form.ty.clone(), array(&element(module), field.lanes()));
    if let Some(direct) = transfer.direct(&module.element) {
        let functions = [(direct.gather(LOAD.0), LOAD.1), (direct.scatter(STORE.0), STORE.1)];
        module.functions.extend(functions.map(|(it, summary)| Function {
            exported: true,
            summary: summary.into(),
            ..it
        }));
        return fev;
    }
    transfer.add(module);
    let f = RoutineBuilder::exported(LOAD.0, LOAD.1);
    let (r, a, lanes) = (f.output("r", &fev), f.input("a", &elements), f.local("lanes", &transfer.lanes()));
    f.upward("i", 0, field.lanes(), |i| f.call(&transfer.name("from_fe"), [lanes.at(i), a.at(i)]));
    f.call(&transfer.name("gather"), [r, lanes]);
    f.finish(module);
    let f = RoutineBuilder::exported(STORE.0, STORE.1);
    let (r, a, lanes) = (f.output("r", &elements), f.input("a", &fev), f.local("lanes", &transfer.lanes()));
    f.call(&transfer.name("scatter"), [lanes, a]);
    f.upward("i", 0, field.lanes(), |i| f.call(&transfer.name("to_fe"), [r.at(i), lanes.at(i)]));
    f.finish(module);
    fev
}

/// One scalar inversion for all lanes is several times faster than a power in vectors.
fn add_inverse(module: &mut Module, fev: &Type, lanes: usize) {
    let f = RoutineBuilder::exported("fev_inv", "Does inv in each lane, with one inversion for all. 1/0 = 0.");
    let (r, a) = (f.output("r", fev), f.input("a", fev));
    let [elements, inverses] = ["elements", "inverses"].map(|name| f.local(name, &array(&element(module), lanes)));
    f.call(STORE.0, [elements, a]);
    f.call(batch::APART, [inverses, elements, f.size(lanes)]);
    f.call(LOAD.0, [r, inverses]);
    f.finish(module);
}
