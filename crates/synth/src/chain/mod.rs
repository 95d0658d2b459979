//! Powers with a fixed exponent: a proved addition chain, or a loop over a constant where that would be too long.

mod compact;
mod formula;
mod lengths;
mod search;
mod small;

use limbsmith_ir::{Function, Module};
use num_bigint::BigInt;
use num_traits::One;

use self::compact::Windows;
use self::search::Chain;
use crate::api::builder::RoutineBuilder;
use crate::api::{Context, Costs, element, element_bytes};

/// A chain with more multiplications than this saves too little to be worth its code.
const MAX_MULTIPLICATIONS: usize = 128;
/// The stack for small powers, if four of them fit.
const MAX_TABLE_BYTES: usize = 4096;

/// A way to raise to a positive exponent that is no longer than p.
pub(crate) struct Power {
    exponent: BigInt,
    method: Method,
}

enum Method {
    Copy,
    Chain(Chain),
    Windows(Windows),
    BitByBit,
}

impl Power {
    pub fn new(module: &Module, context: &Context, costs: &Costs, exponent: &BigInt) -> Self {
        let table_len = (MAX_TABLE_BYTES / element_bytes(module)).clamp(4, 16);
        let method = if exponent.is_one() {
            Method::Copy
        } else if context.is_small() {
            Method::BitByBit
        } else {
            match search::search(exponent, costs, table_len, MAX_MULTIPLICATIONS) {
                Some(chain) => Method::Chain(chain),
                None => Method::Windows(Windows::new(exponent, u64::from(table_len.ilog2()) + 1)),
            }
        };
        Self { exponent: exponent.clone(), method }
    }

    /// The power, unless speed matters and it is estimated to take more than `cycles`.
    pub fn within(module: &Module, context: &Context, costs: &Costs, exponent: &BigInt, cycles: f64) -> Option<Self> {
        // The squarings alone often decide, and then there is no need to search.
        if !context.is_small() && (exponent.bits() - 1) as f64 * costs.sqr > cycles {
            return None;
        }
        let power = Self::new(module, context, costs, exponent);
        let own = match &power.method {
            Method::Copy | Method::BitByBit => 0.0,
            Method::Chain(chain) => chain.cycles(costs),
            Method::Windows(windows) => windows.cycles(costs),
        };
        (own <= cycles).then_some(power)
    }

    /// Adds the private function `name(r, a)`.
    pub fn add<'m>(&self, module: &'m mut Module, name: &str, summary: &str) -> &'m mut Function {
        let f = RoutineBuilder::private(name, summary);
        match &self.method {
            Method::Chain(chain) => module.functions.push(formula::write(chain, &module.element, name, summary)),
            Method::Copy => f.copy(f.output("r", &element(module)), f.input("a", &element(module))),
            Method::Windows(windows) => windows.write(module, &f, name),
            Method::BitByBit => compact::bit_by_bit(module, &f, name, &self.exponent),
        }
        if !matches!(self.method, Method::Chain(_)) {
            f.finish(module);
        }
        module.functions.last_mut().expect("it was just added")
    }
}

#[cfg(test)]
mod tests;
