//! Digits, and the constant-time look-up that turns one into a point.

use limbsmith_ir::Spec::*;
use limbsmith_ir::claim::{Addition, Claim, Domain};

use super::law::{Law, Layout};
use crate::ModuleBuilder;
use crate::api::builder::{RoutineBuilder, array, word};
use crate::api::term::Term;

/// A digit is a byte: its magnitude, and its sign in this bit.
pub(super) const SIGN_BIT: usize = 7;
pub(super) const MAGNITUDE: usize = (1 << SIGN_BIT) - 1;

/// Compilers vectorise the selections. On Zen 3 a word takes 0.3 to 0.4 cycles with AVX2, and 0.6 with SSE2.
const CYCLES_PER_WORD: f64 = 0.45;
/// Entries are taken this many at a time. The two masks that choose among them serve every group.
const GROUP: usize = 4;

/// The estimated cycles of a look-up among `entries`.
pub(super) fn cycles(module: &ModuleBuilder, layout: &Layout, entries: usize) -> f64 {
    CYCLES_PER_WORD * (entries * layout.fields.len() * module.degree() * module.element().limbs.len()) as f64
}

/// The `count` bits of `padded` from `position` on. It reads two bytes.
pub(super) fn bits_at<'f>(padded: Term<'f>, position: Term<'f>, count: usize) -> Term<'f> {
    let pair = padded.at(position / 8).resize(32) | padded.at(position / 8 + 1).resize(32) << 8;
    pair >> (position % 8) & ((1 << count) - 1)
}

/// The digit for a sum of `count` terms, each added if its bit of `signs` is set, and else subtracted.
///
/// The table has the sums in which the top term is added. Each other sum is the opposite of one of them.
pub(super) fn digit_of_signs<'f>(f: &'f RoutineBuilder, signs: Term<'f>, count: usize) -> Term<'f> {
    let negative = f.bind("negative", ((signs.barrier() >> (count - 1)).barrier() - 1).barrier());
    let index = (signs ^ negative) & ((1 << (count - 1)) - 1);
    ((index + 1) | (negative & (1 << SIGN_BIT))).resize(8)
}

/// Assembly takes whole words.
fn index_bits(module: &ModuleBuilder) -> u32 {
    if module.scans_in_assembly() { 64 } else { 32 }
}

/// Adds `(r, table, index)`, and returns its name.
///
/// Compilers keep one field in vector registers, where a whole entry would spill. The wipe also gives the routine a
/// frame of its own: inlined into code that reads single limbs, it is vectorised badly.
fn add_scan(module: &mut ModuleBuilder, layout: &Layout, entries: usize) -> String {
    let (name, entry, fe) = (format!("scan{entries}_{}", layout.name), layout.ty(module), module.coordinate());
    let summary =
        "Sets r to table[index], or past its end to the identity. It reads every entry, to hide which it takes.";
    let f = module.helper(&name, summary);
    let (r, table) = (f.output("r", &entry), f.input("table", &array(&entry, entries)));
    let (index, identity) = (f.input("index", &word(index_bits(module))), layout.identity(module, &f));
    if module.scans_in_assembly() {
        let found = f.local("found", &entry);
        f.copy(found, identity);
        f.upward("i", 0, entries, |i| {
            layout.select(&f, [found, table.at(i), found, (index ^ i.resize(64)).resize(32)])
        });
        f.copy(r, found);
        f.finish(module);
        return name;
    }
    let differs = f.local("differs", &word(32));
    if module.is_small() || entries < GROUP {
        f.copy(r, identity);
        f.upward("i", 0, entries, |i| {
            f.set(differs, index ^ i.resize(32));
            layout.select(&f, [r, table.at(i), r, differs]);
        });
    } else {
        let [found, low, high] = ["found", "low", "high"].map(|name| f.local(name, &fe));
        let (in_pair, of_pair) = (f.bind("in_pair", index.bit(0)), f.bind("of_pair", index.bit(1)));
        for name in layout.names() {
            f.copy(found, identity.field(name));
            f.upward("i", 0, entries / GROUP, |i| {
                let [a, b, c, d] = [0, 1, 2, 3].map(|place| table.at(i * GROUP + place).field(name));
                f.set(differs, (index >> GROUP.ilog2() as usize) ^ i.resize(32));
                f.call(Select, [low, a, b, in_pair]);
                f.call(Select, [high, c, d, in_pair]);
                f.call(Select, [low, low, high, of_pair]);
                f.call(Select, [found, low, found, differs]);
            });
            f.copy(r.field(name), found);
        }
    }
    f.wipe([differs]);
    f.finish(module);
    name
}

/// Adds `(r, table, digit)` unless it is there, and returns its name.
pub(super) fn add(module: &mut ModuleBuilder, law: &dyn Law, layout: &Layout, entries: usize) -> String {
    let (name, entry, fe) = (format!("lookup{entries}_{}", layout.name), layout.ty(module), module.coordinate());
    if module.has(&name) {
        return name;
    }
    let scan = add_scan(module, layout, entries);
    let summary = "Sets r to the entry with the digit's magnitude, counted from 1, or for 0 to the identity. \
                   A sign negates it.";
    let f = module.helper(&name, summary);
    let (r, table) = (f.output("r", &entry), f.input("table", &array(&entry, entries)));
    let second = layout.entry_of(0, entries, 0..=entries);
    f.claim(Claim::Addition(Addition {
        result: layout.operand(0),
        first: None,
        second,
        domain: Domain::All,
        frame: law.frame(),
    }));
    let (digit, found) = (f.input("digit", &word(8)).resize(32), f.local("found", &entry));
    let sign = f.bind("sign", (digit.barrier() >> SIGN_BIT).barrier());
    f.call(&scan, [found, table, ((digit & MAGNITUDE) - 1).resize(index_bits(module))]);
    for name in layout.names() {
        let (own, out) = (found.field(name), r.field(name));
        match layout.swapped {
            Some([a, b] | [b, a]) if name == a => f.call(Select, [out, own, found.field(b), sign]),
            _ if layout.negated.contains(&name) => {
                let opposite = f.local("opposite", &fe);
                f.call(Neg, [opposite, own]);
                f.call(Select, [out, own, opposite, sign]);
            }
            _ => f.copy(out, own),
        }
    }
    f.finish(module);
    name
}
