//! Constant-time scalar multiplication by signed windows of a fixed width w.
//!
//! A scalar k is the sum of d[i] · 2^(wi), with |d[i]| ≤ 2^(w−1). In a group of prime order n > k, the running total
//! equals the entry that is added to it only if n divides S: the sum of the terms so far, less the new one. If the new
//! digit is not 0, neither is S, and |S| < 4n. While d[0] is left out, 2^w divides S, so for w ≥ 2 the odd n cannot.
//! So d[0] comes last, and only its addition has to provide for equal points.

use limbsmith_ir::Type;
use limbsmith_ir::claim::Domain;
use num_bigint::BigInt;

use super::law::{ADD, DOUBLE, Law, Layout, Operands, Prices, Table};
use super::lookup::{self, MAGNITUDE, SIGN_BIT, bits_at};
use crate::ModuleBuilder;
use crate::api::builder::{RoutineBuilder, array, bytes, word};
use crate::api::element_bytes;
use crate::api::term::Term;

/// The widest window where code is to be small.
const MAX_SMALL_WIDTH: usize = 3;

/// Every look-up reads a whole row, so the table should stay near the core. One with 64-bit words has larger caches.
pub(super) fn max_fixed_table_bytes(module: &ModuleBuilder) -> usize {
    if module.element().bits == 64 { 96 << 10 } else { 32 << 10 }
}

#[derive(Clone, Copy)]
pub(super) struct Windows {
    pub width: usize,
    /// The length of a scalar.
    pub bits: usize,
}

impl Windows {
    /// Each width at which no entry is the identity of a group of this order.
    fn all(bits: usize, order: &BigInt) -> impl Iterator<Item = Self> {
        (2..=SIGN_BIT).map(move |width| Self { width, bits }).filter(|windows| *order > windows.entries().into())
    }

    pub fn entries(self) -> usize {
        1 << (self.width - 1)
    }

    fn digits(self) -> usize {
        self.bits / self.width + 1
    }

    fn scalar(self) -> Type {
        bytes(self.bits.div_ceil(8))
    }

    fn table_bytes(self, module: &ModuleBuilder, entry: &Layout) -> usize {
        self.entries() * entry.fields.len() * element_bytes(module)
    }

    /// The best width for a variable point, and the cycles of a multiplication.
    pub fn choose(module: &ModuleBuilder, law: &dyn Law, prices: Prices, order: &BigInt) -> (Self, f64) {
        let entry = law.entry(Table::Variable);
        let fits = |windows: &Self| {
            let is_narrow = !module.is_small() || windows.width <= MAX_SMALL_WIDTH;
            windows.width == 2 || is_narrow && windows.table_bytes(module, &entry) <= module.table_room()
        };
        let price = |windows: Self| {
            let digit =
                windows.width as f64 * prices.double + prices.add + lookup::cycles(module, &entry, windows.entries());
            (windows, (windows.digits() - 1) as f64 * digit + windows.entries() as f64 * prices.add)
        };
        let priced = Self::all(order.bits() as usize, order).filter(fits).map(price);
        priced.min_by(|a, b| a.1.total_cmp(&b.1)).expect("an odd prime is above 2")
    }
}

/// Adds `multiply(r, k, p)`, for k as bytes.
pub(super) fn add_multiply(module: &mut ModuleBuilder, law: &dyn Law, windows: Windows) {
    add_multiples(module, law, windows);
    let [add_digit, add_last] = add_digit_routines(module, law, windows);
    let f = module.helper("multiply", &format!("Sets r to kp, by signed windows of {} bits.", windows.width));
    let point = law.point().ty(module);
    let (r, k, p) = (f.output("r", &point), f.input("k", &windows.scalar()), f.input("p", &point));
    let table = f.local("table", &array(&law.entry(Table::Variable).ty(module), windows.entries()));
    let (total, digits) = (f.local("total", &point), recode(module, &f, windows, k));
    f.call("multiples", [table, p]);
    f.copy(total, law.point().identity(module, &f));
    f.downward("i", 1, windows.digits(), |i| {
        f.call(&add_digit, [total, table, digits.at(i)]);
        law.double(&f, total, windows.width);
    });
    f.call(&add_last, [total, table, digits.at(0)]);
    f.copy(r, total);
    f.wipe([digits, total]);
    f.finish(module);
}

/// Adds `multiples(table, p)`.
fn add_multiples(module: &mut ModuleBuilder, law: &dyn Law, windows: Windows) {
    let f = module.helper("multiples", "Sets table[i] to (i + 1)p.");
    let (point, entry) = (law.point().ty(module), law.entry(Table::Variable).ty(module));
    let (table, p) = (f.output("table", &array(&entry, windows.entries())), f.input("p", &point));
    law.to_entry(&f, table.at(0), p);
    if entry == point {
        f.call(DOUBLE, [table.at(1), p]);
        f.upward("i", 1, windows.entries() / 2, |i| {
            f.call(ADD, [table.at(i * 2), table.at(i * 2 - 1), p]);
            f.call(DOUBLE, [table.at(i * 2 + 1), table.at(i)]);
        });
    } else {
        let multiple = f.local("multiple", &point);
        f.copy(multiple, p);
        f.upward("i", 1, windows.entries(), |i| {
            f.call(ADD, [multiple, multiple, table.at(0)]);
            law.to_entry(&f, table.at(i), multiple);
        });
    }
    f.finish(module);
}

/// A new local that holds the digits of `k`, by Booth's rule: each window also takes the bit below it.
fn recode<'f>(module: &mut ModuleBuilder, caller: &'f RoutineBuilder, windows: Windows, k: Term<'f>) -> Term<'f> {
    let (width, len, name) = (windows.width, windows.bits.div_ceil(8), format!("recode{}", windows.width));
    let digits = caller.local("digits", &array(&word(8), windows.digits()));
    caller.call(&name, [digits, k]);
    if module.has(&name) {
        return digits;
    }
    let summary = format!("Writes k in base 2^{width}. Each digit is a magnitude, with its sign in bit {SIGN_BIT}.");
    let f = module.helper(&name, &summary);
    let (out, k) = (f.output("digits", &digits.ty()), f.input("k", &windows.scalar()));
    let padded = f.local("padded", &array(&word(8), len + 2));
    f.set(padded.at(0), 0);
    f.upward("i", 0, len, |i| f.set(padded.at(i + 1), k.at(i)));
    f.set(padded.at(len + 1), 0);
    f.upward("i", 0, windows.digits(), |i| {
        let window = f.bind("window", bits_at(padded, i * width + 7, width + 1));
        let sign = f.bind("sign", (window.barrier() >> width).barrier());
        let magnitude = f.bind("magnitude", (((window + 1) >> 1 ^ (-sign).barrier()) + sign) & ((1 << width) - 1));
        f.set(out.at(i), (magnitude | sign << SIGN_BIT).resize(8));
    });
    f.wipe([padded]);
    f.finish(module);
    digits
}

/// Adds routines `(total, table, digit)` that add an entry, and gives their names: for most digits, and for the last.
fn add_digit_routines(module: &mut ModuleBuilder, law: &dyn Law, windows: Windows) -> [String; 2] {
    let layout = law.entry(Table::Variable);
    let lookup = lookup::add(module, law, &layout, windows.entries());
    let mut add = |name: String, summary: &str, are_distinct: bool| {
        let (f, entry) = (module.helper(&name, summary), layout.ty(module));
        let total = f.in_out("total", &law.point().ty(module));
        let (entries, digit) = (f.input("table", &array(&entry, windows.entries())), f.input("digit", &word(8)));
        let second = layout.entry_of(law.point().fields.len(), windows.entries(), 0..=windows.entries());
        f.claim(law.addition(second, if are_distinct { Domain::Unequal } else { Domain::All }));
        let entry = f.local("entry", &entry);
        f.call(&lookup, [entry, entries, digit]);
        let magnitude = digit.resize(32) & MAGNITUDE;
        let operands = if are_distinct { Operands::Distinct(magnitude) } else { Operands::Any(magnitude) };
        law.accumulate(module, &f, [total, entry], Table::Variable, operands);
        f.finish(module);
        name
    };
    let any = add("add_digit".into(), "Adds digit * table[0] to total.", false);
    if law.is_complete() {
        return [any.clone(), any];
    }
    let summary = "Adds digit * table[0] to total, where the two cannot be equal unless both are the identity.";
    [add("add_distinct_digit".into(), summary, true), any]
}
