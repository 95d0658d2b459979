//! Fp2, as c0 + c1·i with i² = β. Its arithmetic is formulas, so products share reductions wherever that pays.

mod product;
mod routines;
mod sqrt;

use limbsmith_ir::{Mode, Module, Record, Type};
use num_bigint::BigInt;
use num_integer::Integer;

pub use self::product::kernel as quadratic_kernel;
use crate::api;
use crate::formula::{Compiler, Source, Task};
use crate::sqrt::jacobi_symbol;

/// β: the non-residue of least magnitude, the negative one first.
pub fn nonresidue(prime: &BigInt) -> i64 {
    let is_nonresidue = |&value: &i64| jacobi_symbol(BigInt::from(value).mod_floor(prime), prime.clone()) < 0;
    (1..).flat_map(|magnitude| [-magnitude, magnitude]).find(is_nonresidue).expect("an odd prime has a non-residue")
}

/// The type of an element of Fp2.
pub fn element(module: &Module) -> Type {
    let fields = ["c0", "c1"].map(|name| (name.to_string(), api::element(module)));
    Type::Record(Record { name: "fe2".into(), fields: fields.into() })
}

fn source(name: &str, text: &str) -> Source {
    Source::read(name, text.as_bytes()).expect("the built-in formulas are well-formed")
}

fn operation(module: &Module, name: &str, inputs: &str, value: &str) -> Task {
    let text = format!("field fe2; in {inputs}; out r; r = {value}");
    let summary = format!("Sets r to {value} in Fp2, where i^2 = {}.", nonresidue(&module.prime));
    Task { summary, ..Task::new(source(name, &text), module) }
}

/// `fe2_mul` and `fe2_sqr`, which decide how fast the extension is.
pub fn products(module: &Module) -> [Task; 2] {
    [operation(module, "fe2_mul", "a b", "a*b"), operation(module, "fe2_sqr", "a", "a^2")]
}

/// Adds the API of Fp2 to a module that has that of Fp.
pub fn add(module: &mut Module, compiler: &Compiler) {
    let (fe, fe2, beta) = (api::element(module), element(module), nonresidue(&module.prime));
    let (r, a) = (("r", Mode::Out, &fe2), ("a", Mode::In, &fe2));
    let private = |task| Task { exported: false, ..task };
    let conjugate = source("fe2_conj", "in a0 a1; out r0 r1; r0 = a0; r1 = -a1");
    let norm = source("fe2_norm", &format!("in a0 a1; out r; r = a0^2 {:+}*a1^2", -beta).replace("+1*", "+"));
    let scaled = source("fe2_scaled_conj", "in a0 a1 k; out r0 r1; r0 = a0*k; r1 = -a1*k");
    let mut tasks = vec![
        operation(module, "fe2_add", "a b", "a + b"),
        operation(module, "fe2_sub", "a b", "a - b"),
        operation(module, "fe2_neg", "a", "-a"),
        Task::on(conjugate, "The conjugate of a, which is also a^p.", &[r, a]),
        private(Task::on(norm, "The product of a and its conjugate.", &[("r", Mode::Out, &fe), a])),
        private(Task::on(scaled, "The conjugate of a, times k.", &[r, a, ("k", Mode::In, &fe)])),
    ];
    let [mul, sqr] = products(module);
    let by_pieces = || compiler.cycles(module, std::slice::from_ref(&mul))[0];
    match product::kernel(compiler.candidate, beta).filter(|kernel| (compiler.costs)(kernel) < by_pieces()) {
        Some(kernel) => product::add(module, kernel, mul, beta),
        None => tasks.push(mul),
    }
    tasks.push(sqr);
    compiler.add(module, &tasks);
    module.nonresidue = Some(beta);
    routines::add(module);
    sqrt::add(module, &compiler.context(), beta);
}
