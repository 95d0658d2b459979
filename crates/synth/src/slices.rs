//! The API of `--slices`: operations on arrays of elements of any length.
//!
//! Each is a chain of loops. The first takes the longest blocks, and hands its rest to the next; the last takes one item
//! at a time.

use limbsmith_ir::Spec::{self, *};
use limbsmith_ir::claim::{Claim, Counts};
use limbsmith_ir::{Expression, Function, Mode, Node, Type};

use crate::api::builder::{RoutineBuilder, array, slice};
use crate::api::term::Term;
use crate::formula::{self, Task};
use crate::vector::{Arrays, Costs, Guard};
use crate::{ModuleBuilder, Role};

/// A dot product reduces once in at most this many terms, and in fewer where they have more products of limbs than this.
const MOST_DOT_TERMS: usize = 16;
const MOST_DOT_PRODUCTS: usize = 288;
/// The vectors in a block of a dot product.
const DOT_VECTORS: usize = 16;

/// Adds the functions on slices for the main field, its tower and the user's formulas. Returns how vectors hold an
/// element, if they are used.
pub fn add(module: &mut ModuleBuilder, costs: &Costs, guard: Guard) -> Option<String> {
    let arrays = Arrays::new(module, costs);
    if arrays.is_some() {
        guard.prepare(module);
    }
    let add = |module: &mut ModuleBuilder, spec: Spec, arrays: Option<&Arrays>| {
        if let Some(job) = Job::of(module, spec).filter(|_| module.declare(&[spec])) {
            job.add(module, arrays, guard);
        }
    };
    for spec in Spec::SLICES.into_iter().chain((0..module.module().formulas.len()).map(SliceFormula)) {
        add(module, spec, arrays.as_ref());
    }
    for (degree, _) in module.module().tower.clone().levels() {
        module.within_level(degree, |module| Spec::SLICES.into_iter().for_each(|spec| add(module, spec, None)));
    }
    arrays.map(|arrays| arrays.describe())
}

/// One function of the API.
struct Job {
    spec: Spec,
    name: String,
    summary: String,
    /// All but the count, which comes last.
    params: Vec<(String, Mode, Type)>,
    count: String,
}

/// A function that takes a fixed count of items as arrays.
struct Block {
    len: usize,
    callee: String,
}

impl Job {
    /// `None` for a formula that takes an array.
    fn of(module: &ModuleBuilder, spec: Spec) -> Option<Self> {
        use Mode::{In, InOut, Out};
        let own = module.coordinate();
        let plain = |params: [(&str, Mode); 3]| params.map(|(name, mode)| (name.to_string(), mode, own.clone())).into();
        let binary = || plain([("r", Out), ("a", In), ("b", In)]);
        let (mut params, summary): (Vec<_>, String) = match spec {
            SliceAdd => (binary(), "Sets r[i] to a[i] + b[i], for each i.".into()),
            SliceSub => (binary(), "Sets r[i] to a[i] - b[i], for each i.".into()),
            SliceMul => (binary(), "Sets r[i] to a[i]*b[i], for each i.".into()),
            SliceScale => (plain([("r", Out), ("a", In), ("k", In)]), "Sets r[i] to a[i]*k, for each i.".into()),
            SliceDot => (binary(), "Sets r to the sum of all a[i]*b[i].".into()),
            SliceFormula(place) => {
                let scalar = module.function(Formula(place));
                let params = scalar.params.iter().map(|it| (it.name.clone(), it.mode, it.ty.clone()));
                (params.collect(), format!("Does {} on the items of each index. The outputs must differ.", scalar.name))
            }
            _ => (
                plain([("a", InOut), ("b", InOut), ("w", In)]),
                "Sets a[i] and b[i] to a[i] + w[i]*b[i] and a[i] - w[i]*b[i], for each i. They must differ.".into(),
            ),
        };
        let count = unused(&params, "n");
        for (place, (_, _, ty)) in params.iter_mut().enumerate() {
            module.module().degree_of(ty)?;
            if ![(SliceScale, 2), (SliceDot, 0)].contains(&(spec, place)) {
                *ty = slice(ty, &count);
            }
        }
        Some(Self { spec, name: module.module().name_of(module.current(), spec), summary, params, count })
    }

    fn add(&self, module: &mut ModuleBuilder, arrays: Option<&Arrays>, guard: Guard) {
        let scalar: Vec<Block> =
            (self.spec == SliceDot).then(|| self.add_dot_formula(module)).flatten().into_iter().collect();
        let vector = arrays.map_or(Vec::new(), |arrays| self.add_programs(module, arrays));
        if scalar.is_empty() && vector.is_empty() {
            return self.add_loop(module, module.proved(self.spec, &self.summary), 1, None);
        }
        let mut loops = vec![format!("{}_by1", self.name)];
        self.add_loop(module, self.helper(module, &loops[0], Counts::InBlocksOf(1)), 1, None);
        for block in scalar.iter().chain(&vector) {
            let (name, whole) = (format!("{}_by{}", self.name, block.len), self.add_block(module, block));
            let f = self.helper(module, &name, Counts::InBlocksOf(block.len));
            self.add_loop(module, f, block.len, Some([&whole, &loops[loops.len() - 1]]));
            loops.push(name);
        }
        let f = module.proved(self.spec, &self.summary);
        let (arguments, n) = self.declare(&f);
        let call = |name: &String| f.call(name, arguments.iter().copied().chain([n]));
        let (fastest, plain) = (&loops[loops.len() - 1], &loops[scalar.len()]);
        if vector.is_empty() {
            call(plain)
        } else {
            guard.choose(module, &f, || call(fastest), || call(plain))
        }
        f.finish(module);
    }

    fn helper(&self, module: &ModuleBuilder, name: &str, counts: Counts) -> RoutineBuilder {
        let how = match counts {
            Counts::Exactly(len) => format!("for just {len} items"),
            Counts::InBlocksOf(len) | Counts::AtMost(len) => format!("in steps of {len}"),
        };
        let f = module.helper(name, &format!("Does {}, {how}.", self.name));
        f.claim(Claim::Each { spec: self.spec, counts, are_apart: false });
        f
    }

    fn declare<'f>(&self, f: &'f RoutineBuilder) -> (Vec<Term<'f>>, Term<'f>) {
        let declare = |(name, mode, ty): &(String, Mode, Type)| match mode {
            Mode::In => f.input(name, ty),
            Mode::Out => f.output(name, ty),
            Mode::InOut => f.in_out(name, ty),
        };
        (self.params.iter().map(declare).collect(), f.input(&self.count, &Type::Size))
    }

    /// Its passes take `len` items. Unless that is 1, they call the first of `callees`, and the rest goes to the second.
    fn add_loop(&self, module: &mut ModuleBuilder, f: RoutineBuilder, len: usize, callees: Option<[&str; 2]>) {
        let ((mut arguments, n), own) = (self.declare(&f), module.coordinate());
        let (result, total) = (arguments[0], (self.spec == SliceDot).then(|| f.local("total", &own)));
        if let Some(total) = total {
            f.call(Zero, [total]);
            arguments[0] = f.local("part", &own);
        } else if self.spec == SliceScale {
            f.comment("k may be an item of r.");
            let factor = f.local("factor", &own);
            f.copy(factor, std::mem::replace(&mut arguments[2], factor));
        }
        let is_slice = |term: &Term| matches!(term.ty(), Type::Slice(..));
        let accumulate = || total.into_iter().for_each(|total| f.call(Add, [total, total, arguments[0]]));
        let counter = unused(&self.params, "i");
        if let Some([whole, rest]) = callees {
            let call = |callee: &str, start, count| {
                let tails = arguments.iter().map(|it| if is_slice(it) { it.tail(start) } else { *it });
                f.call(callee, tails.chain([count]));
                accumulate();
            };
            f.upward(&counter, 0, n / len, |i| call(whole, i * len, f.size(len)));
            f.when((n % len).differs_from(0), || call(rest, n - n % len, n % len));
        } else {
            f.upward(&counter, 0, n, |i| {
                let items: Vec<Term> = arguments.iter().map(|it| if is_slice(it) { it.at(i) } else { *it }).collect();
                self.on_items(&f, module, &items);
                accumulate();
            });
        }
        total.into_iter().for_each(|total| f.copy(result, total));
        f.finish(module);
    }

    fn on_items(&self, f: &RoutineBuilder, module: &ModuleBuilder, items: &[Term]) {
        let callee: Role = match (self.spec, items) {
            (SliceButterfly, &[a, b, w]) => {
                let product = f.local("product", &module.coordinate());
                f.call(Mul, [product, w, b]);
                f.call(Sub, [b, a, product]);
                return f.call(Add, [a, a, product]);
            }
            (SliceAdd, _) => Add.into(),
            (SliceSub, _) => Sub.into(),
            (SliceFormula(place), _) => (&module.name(Formula(place))).into(),
            _ => Mul.into(),
        };
        f.call(callee, items.iter().copied());
    }

    /// Adds the helper that passes its slices to `block`, and returns its name.
    fn add_block(&self, module: &mut ModuleBuilder, Block { len, callee }: &Block) -> String {
        let (name, own) = (format!("{}_of{len}", self.name), module.coordinate());
        let f = self.helper(module, &name, Counts::Exactly(*len));
        let result = &module.function(callee).params[0].ty;
        match (self.spec, &self.declare(&f).0[..]) {
            (SliceButterfly, &[a, b, w]) => f.call(callee, [a, b, a, b, w]),
            (SliceScale, &[r, a, k]) => {
                let factors = f.local("factors", &array(&own, *len));
                f.upward("i", 0, *len, |i| f.copy(factors.at(i), k));
                f.call(callee, [r, a, factors]);
            }
            (SliceDot, &[r, a, b]) if *result != own => {
                let sums = f.local("sums", result);
                f.call(callee, [sums, a, b]);
                f.copy(r, sums.at(0));
                f.upward("i", 1, result.numbers().len(), |i| f.call(Add, [r, r, sums.at(i)]));
            }
            // The result may be any item, so it is stored last.
            (SliceDot, &[r, a, b]) => {
                let sum = f.local("sum", &own);
                f.call(callee, [sum, a, b]);
                f.copy(r, sum);
            }
            (_, all) => f.call(callee, all.iter().copied()),
        }
        f.finish(module);
        name
    }

    /// A sum of products that share their reductions, if several are short enough for that.
    fn add_dot_formula(&self, module: &mut ModuleBuilder) -> Option<Block> {
        let products = (module.degree() * module.element().limbs.len()).pow(2);
        let len = 1 << (MOST_DOT_PRODUCTS / products).clamp(1, MOST_DOT_TERMS).ilog2();
        (len > 1 && !module.is_small()).then(|| {
            let (callee, ty) = (format!("{}_terms", self.name), limbsmith_ir::tower::type_name(module.degree()));
            let terms: Vec<String> = (0..len).map(|i| format!("a[{i}]*b[{i}]")).collect();
            let text = format!("field {ty}; in a[{len}] b[{len}]; out r; r = {}", terms.join(" + "));
            formula::add(module, &[Task::of(&callee, "", &text, module)]);
            Block { len, callee }
        })
    }

    /// Adds the vector programs, shortest first.
    fn add_programs(&self, module: &mut ModuleBuilder, arrays: &Arrays) -> Vec<Block> {
        let programs: Vec<(usize, Function)> = match self.spec {
            SliceDot => {
                let program = arrays.dot(module, &format!("{}_vectors", self.name), DOT_VECTORS);
                program.map(|it| (DOT_VECTORS * arrays.lanes(), it)).into_iter().collect()
            }
            SliceButterfly => arrays.each(module, &self.name, &["sum", "difference", "a", "b", "w"], &butterfly()),
            _ if self
                .params
                .iter()
                .any(|(_, _, ty)| matches!(ty, Type::Slice(item, _) if item.struct_name() != Some("fe"))) =>
            {
                Vec::new()
            }
            spec => {
                let scalar = match spec {
                    SliceAdd => Add,
                    SliceSub => Sub,
                    SliceFormula(place) => Formula(place),
                    _ => Mul,
                };
                let expression = module.function(scalar).operation().and_then(|it| it.polynomials(module.prime()));
                let names: Vec<&str> = self.params.iter().map(|(name, ..)| &**name).collect();
                arrays.each(module, &self.name, &names, &expression.expect("a formula has polynomials"))
            }
        };
        let add = |(len, program): (usize, Function)| {
            // A product and a multiple share their programs.
            let is_same = |known: &&Function| known.body == program.body;
            let known = module.module().functions.iter().find(is_same).map(|known| known.name.clone());
            let callee = known.unwrap_or_else(|| {
                let name = program.name.clone();
                module.add(program);
                name
            });
            Block { len, callee }
        };
        programs.into_iter().map(add).collect()
    }
}

/// `stem`, or a longer name if a parameter has that.
fn unused(params: &[(String, Mode, Type)], stem: &str) -> String {
    let is_free = |name: &String| params.iter().all(|(taken, ..)| taken != name);
    (0..).map(|count| stem.to_string() + &"_".repeat(count)).find(is_free).expect("there is no longest name")
}

/// a + w·b and a − w·b, of the inputs a, b and w.
fn butterfly() -> Expression {
    let nodes = (0..3).map(Node::Input).chain([Node::Mul(2, 1), Node::Add(0, 3), Node::Sub(0, 3)]);
    Expression { nodes: nodes.collect(), outputs: vec![4, 5] }
}
