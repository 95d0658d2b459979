//! Inversion.

use limbsmith_ir::Module;

use crate::api::{Context, Costs};
use crate::chain;

pub(crate) fn add(module: &mut Module, context: &Context, costs: &Costs) {
    let exponent = &module.prime - 2;
    chain::add_power(module, context, costs, "inv", "Sets r to 1/a, as a^(p - 2). The inverse of 0 is 0.", &exponent);
    module.functions.last_mut().expect("it was just added").exported = true;
}
