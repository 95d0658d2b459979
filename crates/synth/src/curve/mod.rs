//! Key agreement and the group of an elliptic curve, on top of its two fields.
//!
//! A form is one file with a [`FormCode`]. Its arithmetic is formula text, which `formulas` hands to the compiler that
//! users' formulas get. `windows` and `vartime` multiply points by scalars for any form that has a `law`,
//! unless the form has a faster way of its own.

mod edwards;
mod formulas;
mod keys;
mod ladder;
mod law;
mod lookup;
mod montgomery;
mod scalar;
mod vartime;
mod weierstrass;
mod windows;
mod wipe;

use limbsmith_curve::{Curve, Form};
use limbsmith_ir::Module;

pub(crate) use self::montgomery::READ_PEER;
pub use self::scalar::PREFIX as SCALAR_PREFIX;
use crate::formula::Compiler;

/// The code of one form of curve.
trait FormCode {
    /// The estimated cycles of the formulas and selections in one key agreement.
    fn cycles(&self, module: &Module, compiler: Compiler) -> f64;
    /// Adds the curve's functions to a module that has both fields.
    fn add(&self, module: &mut Module, compiler: Compiler);
}

fn code_of(curve: &Curve) -> Box<dyn FormCode + '_> {
    match curve.form() {
        Form::Weierstrass { a, b, base } => Box::new(weierstrass::Weierstrass::new(curve, a, b, base)),
        Form::Montgomery { a, b, u } => Box::new(montgomery::Montgomery { curve, a, b, u }),
        Form::Edwards { a, d, base } => Box::new(edwards::Edwards::new(curve, a, d, base)),
    }
}

/// The estimated cycles of a key agreement on the compiler's candidate, to choose between candidates.
pub fn cycles(curve: &Curve, compiler: Compiler) -> f64 {
    code_of(curve).cycles(&crate::arithmetic(compiler.request, compiler.candidate), compiler)
}

/// The memory that the tables of the base point's multiples take, or 0 if `module` has none.
pub fn table_bytes(module: &Module) -> usize {
    let tables = [windows::BASE_TABLE, edwards::COMB_TABLE].into_iter().filter_map(|name| module.constant(name));
    tables.map(|table| table.words.len() * module.element.bits as usize / 8).sum()
}

/// Adds `scalars`, the field of the curve's order, and then the curve to `module`, which has its whole base field.
pub fn add(module: &mut Module, scalars: Module, curve: &Curve, compiler: Compiler) {
    scalar::import(module, scalars);
    code_of(curve).add(module, compiler);
}
