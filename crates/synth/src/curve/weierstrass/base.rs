//! Multiples of the base point by odd digits, on a fixed table.
//!
//! No digit is 0, so the total is never the identity and nothing has to be selected. The chord rule fails only if the
//! order n divides the total plus or minus the next term. Of those terms, one alone has the lowest power of two, so their
//! sum is not 0. While d[0] is left out, that sum is 2^w times a number below n. So d[0] comes last, and in full.

use limbsmith_ir::Spec::*;
use limbsmith_ir::claim::{Claim, Entries};
use num_bigint::BigInt;

use super::Weierstrass;
use super::odd::{ADD_LAST, OddWindows, lift};
use crate::ModuleBuilder;
use crate::api::builder::{array, flag, word};
use crate::api::constants::add_residues;
use crate::api::{element_bytes, scalar_element};
use crate::curve::keys::{TIMES_BASE, TIMES_BASE_SUMMARY};
use crate::curve::law::{ADD_AFFINE, Law, Prices, Table};
use crate::curve::lookup;
use crate::curve::windows::max_fixed_table_bytes;

const TABLE: &str = "odd_table";

/// Row j of the table holds the odd multiples of 2^(w · spacing · j) · G, and serves `spacing` digits.
#[derive(Clone, Copy)]
pub(super) struct OddRows<'c> {
    windows: OddWindows<'c>,
    spacing: usize,
}

impl<'c> OddRows<'c> {
    /// `None` for small code, and if the order is too small for odd digits.
    pub fn choose(module: &ModuleBuilder, curve: &'c Weierstrass, prices: Prices) -> Option<Self> {
        let entry = curve.entry(Table::Fixed);
        let price = |windows: OddWindows<'c>| {
            let row_bytes = windows.entries() * entry.fields.len() * element_bytes(module);
            let rows = Some(max_fixed_table_bytes(module) / row_bytes).filter(|&rows| rows > 0)?;
            let spacing = windows.digits().div_ceil(rows);
            let digit = prices.add_affine + lookup::cycles(module, &entry, windows.entries());
            let doublings = ((spacing - 1) * windows.width) as f64 * prices.double;
            Some((Self { windows, spacing }, windows.digits() as f64 * digit + doublings))
        };
        OddWindows::all(curve)
            .filter(|_| !module.is_small())
            .filter_map(price)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(rows, _)| rows)
    }

    fn count(self) -> usize {
        self.windows.digits().div_ceil(self.spacing)
    }

    fn add_table(self, module: &mut ModuleBuilder) {
        let (curve, entries, shift) = (self.windows.curve, self.windows.entries(), self.windows.width * self.spacing);
        let (group, layout) = (curve.group(), curve.entry(Table::Fixed));
        let starts =
            std::iter::successors(Some(curve.base().clone()), |it| group.times(&(BigInt::from(1) << shift), it));
        let row = |start| group.multiples(&start).step_by(2).take(entries).collect::<Vec<_>>();
        let residues: Vec<BigInt> = starts.take(self.count()).flat_map(row).flat_map(|it| curve.affine(&it)).collect();
        let factors = (0..self.count() * entries).map(|i| BigInt::from(i % entries * 2 + 1) << (i / entries * shift));
        let claim = Entries::Points { chart: layout.chart, factors: factors.collect() };
        let summary = format!("Entry {entries}j + i is (2i + 1) * 2^({shift}j) * G.");
        let ty = array(&layout.ty(module), self.count() * entries);
        add_residues(module, (TABLE, &summary), ty, &residues, (Some(entries), Some(claim)));
    }

    /// Adds [`TIMES_BASE`].
    pub fn add(self, module: &mut ModuleBuilder) {
        let Self { windows: windows @ OddWindows { curve, width }, spacing } = self;
        let (layout, entries, recode) = (curve.entry(Table::Fixed), windows.entries(), windows.add_recoding(module));
        let lookup = lookup::add(module, curve, &layout, entries);
        self.add_table(module);
        windows.add_last_addition(module);

        let (f, point) = (module.helper(TIMES_BASE, TIMES_BASE_SUMMARY), curve.point().ty(module));
        f.claim(Claim::Meets(MulBase));
        let (r, k) = (f.output("r", &point), f.input("k", &scalar_element(module)));
        let (total, entry) = (f.local("total", &point), f.local("entry", &layout.ty(module)));
        let (digits, table) = (f.local("digits", &array(&word(8), windows.digits())), f.constant(module, TABLE));
        let add_rows = |first_row: usize, pass: usize| {
            let rows = (windows.digits() - pass).div_ceil(spacing);
            f.upward("row", first_row, rows, |row| {
                f.call(&lookup, [entry, table.tail(row * entries), digits.at(row * spacing + pass)]);
                f.call(ADD_AFFINE, [total, total, entry]);
            });
        };
        f.call(&recode, [digits, k]);
        // The first digit of the first pass, but for d[0].
        let first_row = usize::from(spacing == 1);
        f.call(&lookup, [entry, table.tail(first_row * entries), digits.at(first_row + spacing - 1)]);
        lift(&f, total, entry);
        for pass in (0..spacing).rev() {
            add_rows(usize::from(pass == 0) + usize::from(pass == spacing - 1), pass);
            if pass > 0 {
                curve.double(&f, total, width);
            }
        }
        f.comment("Only the last addition can meet equal points.");
        f.call(&lookup, [entry, table.tail(0), digits.at(0)]);
        f.call(ADD_LAST, [total, total, entry]);
        let k_is_zero = f.local("k_is_zero", &flag());
        f.call_into(k_is_zero, IsZero, [k]);
        f.call(Select, [r, total, curve.point().identity(module, &f), k_is_zero]);
        f.wipe([digits, entry, total]);
        f.finish(module);
    }
}
