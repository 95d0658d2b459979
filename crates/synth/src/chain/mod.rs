//! Powers with a fixed exponent.

mod compact;

use limbsmith_ir::Module;
use num_bigint::BigInt;

use crate::api::builder::RoutineBuilder;
use crate::api::{Context, Costs, element};

pub(crate) fn add_power(
    module: &mut Module,
    context: &Context,
    costs: &Costs,
    name: &str,
    summary: &str,
    exponent: &BigInt,
) {
    let f = RoutineBuilder::private(name, summary);
    let windows = compact::Windows::new(exponent, 4);
    if exponent.bits() == 0 {
        let r = f.output("r", &element(module));
        let a = f.input("a", &element(module));
        f.copy(r, a);
        f.call("one", [r]);
    } else if context.is_small() || windows.digits().count() < 2 || windows.cycles(costs) == 0.0 {
        compact::bit_by_bit(module, &f, name, exponent);
    } else {
        windows.write(module, &f, name);
    }
    f.finish(module);
}
