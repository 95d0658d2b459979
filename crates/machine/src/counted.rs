//! The cost of a kernel printed as plain C, on cores for which a count of its work is guide enough.

use limbsmith_ir::Function;

use crate::Estimate;
use crate::portable::{self, Work};

/// What the compiler's instructions for each kind of work take, in cycles. A product includes the loads that it needs.
pub struct Prices {
    /// The width of a register.
    register: u32,
    plain: f64,
    /// An addition and a shift of two registers.
    wide_add: f64,
    wide_shift: f64,
    /// A product in one register, and one in two.
    product: f64,
    wide_product: f64,
    add_with_carry: f64,
    memory: f64,
}

pub const NEOVERSE_N1: Prices = Prices {
    register: 64,
    plain: 0.4,
    wide_add: 0.6,
    wide_shift: 1.5,
    product: 3.8,
    wide_product: 7.5,
    add_with_carry: 1.5,
    memory: 0.4,
};
pub const NEOVERSE_V1: Prices = Prices {
    register: 64,
    plain: 0.35,
    wide_add: 0.8,
    wide_shift: 1.0,
    product: 0.5,
    wide_product: 1.0,
    add_with_carry: 1.2,
    memory: 0.3,
};
pub const CORTEX_A57: Prices = Prices {
    register: 32,
    plain: 0.8,
    wide_add: 0.5,
    wide_shift: 2.0,
    product: 1.2,
    wide_product: 2.2,
    add_with_carry: 2.5,
    memory: 1.0,
};
pub const CORTEX_M4: Prices = Prices {
    register: 32,
    plain: 2.0,
    wide_add: 1.0,
    wide_shift: 3.0,
    product: 2.0,
    wide_product: 3.0,
    add_with_carry: 6.0,
    memory: 2.0,
};
/// It has no carry flag, so a carry takes a comparison or several logical operations.
pub const RISCV_64: Prices = Prices {
    register: 64,
    plain: 2.0,
    wide_add: 4.2,
    wide_shift: 3.5,
    product: 1.5,
    wide_product: 2.5,
    add_with_carry: 3.4,
    memory: 1.0,
};
/// It has no long multiply, so a product in two registers is a call.
pub const CORTEX_M0: Prices = Prices {
    register: 32,
    plain: 2.0,
    wide_add: 6.0,
    wide_shift: 6.0,
    product: 3.0,
    wide_product: 50.0,
    add_with_carry: 10.5,
    memory: 1.5,
};

/// WebAssembly as a 64-bit processor's compiler runs it. It has 64-bit sums and products, and no carry flag.
pub const WASM: Prices = Prices {
    register: 64,
    // With few registers to hold them, Karatsuba's extra sums cost nearly what products do.
    plain: 0.8,
    wide_add: 4.0,
    wide_shift: 3.0,
    product: 1.0,
    wide_product: 12.0,
    add_with_carry: 4.0,
    memory: 0.4,
};

impl Prices {
    /// Estimates a call of the kernel of `function`, whose limbs have `word` bits.
    pub fn estimate(&self, function: &Function, word: u32) -> Estimate {
        // A double word of narrow limbs is one register.
        let is_narrow = 2 * word <= self.register;
        portable::count(function, word, &|work| match work {
            Work::Plain | Work::Difference | Work::Shift | Work::Alignment | Work::TinyProduct => self.plain,
            Work::WideAdd | Work::WideningAdd if is_narrow => 1.0_f64.min(self.plain),
            Work::WideShift if is_narrow => self.plain,
            Work::WideAdd | Work::WideningAdd => self.wide_add,
            Work::WideShift => self.wide_shift,
            Work::Product => self.product,
            Work::WideProduct | Work::LongProduct if is_narrow => self.product,
            Work::ProductInTwoWords if is_narrow => self.product + self.plain,
            Work::WideProduct | Work::ProductInTwoWords => self.wide_product,
            Work::LongProduct => self.wide_product + self.product,
            Work::AddWithCarry | Work::SubWithBorrow if is_narrow => 2.5 * self.plain,
            Work::AddWithCarry | Work::SubWithBorrow => self.add_with_carry,
            Work::Select => 3.0 * self.plain,
            Work::Memory => self.memory,
        })
    }
}
