//! What the forms share of `public_key` and `dh`, and the multiplications that take a scalar as an element.

use limbsmith_curve::Curve;
use limbsmith_ir::{Length, Module, Type};
use num_bigint::BigInt;

use super::law::{Law, Prices};
use super::windows::{self, Rows, Windows};
use super::wipe::{Sealed, seal};
use super::{scalar, vartime};
use crate::api::builder::{RoutineBuilder, bytes, flag, slice, word};
use crate::api::term::Term;
use crate::formula::Compiler;

const DERIVE: &str = "derive_public_key";
const AGREE: &str = "agree";
pub(super) const TIMES: &str = "times_scalar";
pub(super) const TIMES_SUMMARY: &str = "The work of point_mul.";
const TIMES_BASE: &str = "base_times_scalar";

/// The length of a key or a shared value, and a sentence on its format.
pub(super) struct Format(pub usize, pub String);

pub(super) struct Formats {
    pub secret: Format,
    pub public: Format,
    pub shared: Format,
    /// When `public_key` and `dh` return 0, to follow "If".
    pub failures: [&'static str; 2],
}

impl Formats {
    /// Adds the routine behind `public_key`. `body` gets `[ok, out, secret]`.
    pub fn derive(&self, module: &mut Module, body: impl for<'f> FnOnce(&Module, &'f RoutineBuilder, [Term<'f>; 3])) {
        let f = RoutineBuilder::private(DERIVE, "The work of public_key.");
        let (ok, out) = (f.output("ok", &flag()), f.output("out", &bytes(self.public.0)));
        body(module, &f, [ok, out, f.input("secret", &bytes(self.secret.0))]);
        f.finish(module);
    }

    /// Adds the routine behind `dh`. `body` gets `[ok, out, secret, peer, peer_len]`.
    pub fn agree(&self, module: &mut Module, body: impl for<'f> FnOnce(&Module, &'f RoutineBuilder, [Term<'f>; 5])) {
        let f = RoutineBuilder::private(AGREE, "The work of dh.");
        let (ok, out) = (f.output("ok", &flag()), f.output("out", &bytes(self.shared.0)));
        let (secret, peer) = (f.input("secret", &bytes(self.secret.0)), f.input("peer", &slice(&word(8), "peer_len")));
        body(module, &f, [ok, out, secret, peer, f.input("peer_len", &Type::Size)]);
        f.finish(module);
    }

    /// Exports `public_key` and `dh`, and `others` before them, and names their lengths.
    pub fn export(self, module: &mut Module, mut others: Vec<Sealed>) {
        let summary =
            |action, failure| format!("Writes {action} and returns 1. If {failure}, writes zeros and returns 0.");
        others.extend([
            Sealed { name: "public_key", summary: summary("the public key", self.failures[0]), worker: DERIVE },
            Sealed { name: "dh", summary: summary("the shared value", self.failures[1]), worker: AGREE },
        ]);
        seal(module, others);
        let mut name = |name: &str, Format(bytes, summary), params: &[(&str, &str)]| {
            let params = params.iter().filter(|(function, _)| module.function(function).is_some());
            let params = params.map(|&(function, param)| (function.into(), param.into())).collect();
            module.lengths.push(Length { name: name.into(), summary, bytes, params });
        };
        name("secret_bytes", self.secret, &["public_key", DERIVE, "dh", AGREE].map(|function| (function, "secret")));
        name("public_bytes", self.public, &["public_key", DERIVE, "point_encode"].map(|function| (function, "out")));
        name("shared_bytes", self.shared, &["dh", AGREE].map(|function| (function, "out")));
    }
}

/// Zeroes the `count` bytes of `out` unless `ok` is 1.
pub(super) fn keep_if(f: &RoutineBuilder, ok: Term, out: Term, count: usize) {
    let keep = f.bind("keep", (-ok.barrier()).barrier());
    f.upward("i", 0, count, |i| f.set(out.at(i), out.at(i) & keep.resize(8)));
}

/// A flag for a `byte` that is zero.
pub(super) fn is_zero_byte(byte: Term) -> Term {
    (byte.resize(32) - 1).sign()
}

fn order(curve: &Curve) -> BigInt {
    curve.order().value().clone().into()
}

/// The estimated cycles of a multiplication of a variable point by signed windows.
pub(super) fn multiply_cycles(
    module: &Module,
    compiler: Compiler,
    law: &dyn Law,
    prices: Prices,
    curve: &Curve,
) -> f64 {
    Windows::choose(module, &compiler.context(), law, prices, &order(curve)).1
}

/// Adds a routine `(r, k, ...)` for an element k. `body` gets r, and k as bytes.
fn on_bytes(
    module: &mut Module,
    (name, summary): (&str, &str),
    point: &Type,
    body: impl for<'f> FnOnce(&'f RoutineBuilder, [Term<'f>; 2]),
) {
    let f = RoutineBuilder::private(name, summary);
    let (r, k) = (f.output("r", point), f.input("k", &scalar::element(module)));
    let integer = f.local("integer", &bytes(scalar::byte_count(module)));
    f.call("scalar_to_bytes", [integer, k]);
    body(&f, [r, integer]);
    f.wipe([integer]);
    f.finish(module);
}

/// The scalar multiplications of a form that exports its group.
pub(super) struct Multiplications {
    windows: Windows,
    rows: Option<Rows>,
}

impl Multiplications {
    pub fn add(module: &mut Module, compiler: Compiler, law: &dyn Law, prices: Prices, curve: &Curve) -> Self {
        let (order, context, point) = (order(curve), &compiler.context(), law.point().ty(module));
        let (windows, _) = Windows::choose(module, context, law, prices, &order);
        windows::add_multiples(module, law, windows);
        if !law.add_own_times(module, compiler, prices) {
            windows::add_multiply(module, context, law, windows);
            on_bytes(module, (TIMES, TIMES_SUMMARY), &point, |f, [r, k]| {
                f.call("multiply", [r, k, f.input("p", &point)]);
            });
        }

        let title = (TIMES_BASE, "The work of point_mul_base.");
        let Some(rows) = Rows::choose(module, context, law, prices, (windows.bits, &order)) else {
            let f = RoutineBuilder::private(title.0, title.1);
            let (r, k) = (f.output("r", &point), f.input("k", &scalar::element(module)));
            f.call(TIMES, [r, k, f.constant(module, "generator")]);
            f.finish(module);
            return Self { windows, rows: None };
        };
        if law.add_own_multiply_base(module, compiler, prices) {
            windows::add_base_table(module, law, rows.first());
        } else {
            windows::add_multiply_base(module, context, law, rows);
        }
        on_bytes(module, title, &point, |f, [r, k]| f.call("multiply_base", [r, k]));
        Self { windows, rows: Some(rows) }
    }

    /// Sets `r` to `k` · `p`, or to `k` · G.
    pub fn multiply<'f>(&self, f: &RoutineBuilder, r: Term<'f>, k: Term<'f>, p: Option<Term<'f>>) {
        f.call(if p.is_some() { TIMES } else { TIMES_BASE }, [r, k].into_iter().chain(p));
    }

    /// Exports the multiplications and the key agreement.
    pub fn export(self, module: &mut Module, law: &dyn Law, formats: Formats) {
        let summary = |point| format!("Sets r to k{point}, with k taken as an integer below the order.");
        let sealed = vec![
            Sealed { name: "point_mul", summary: summary('p'), worker: TIMES },
            Sealed { name: "point_mul_base", summary: summary('G'), worker: TIMES_BASE },
        ];
        formats.export(module, sealed);
        vartime::add(module, law, self.windows, self.rows);
    }
}
