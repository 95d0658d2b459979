//! Montgomery curves: the ladder of RFC 7748, and public keys from a table on the Edwards form.

use limbsmith_curve::{Curve, Point};
use limbsmith_ir::{Module, Type};
use num_bigint::BigInt;

use super::Design;
use super::edwards::Edwards;
use super::formulas::{Chosen, Variants, choose, plus};
use super::keys::{Format, Formats};
use super::law::Law;
use super::windows::{self, Comb};
use crate::api::builder::{RoutineBuilder, bytes, flag};
use crate::api::{constants, element};
use crate::formula::Compiler;

const STEP: &str = "ladder_step";

pub(super) struct Montgomery<'c> {
    pub curve: &'c Curve,
    pub a: &'c BigInt,
    pub u: &'c BigInt,
}

/// How a bit of the secret picks the point to double.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    /// The two points change places, and the step is one formula.
    Swap,
    /// The sum is symmetric, so only the doubling's operands are selected (Nath, algorithm 3.6). It stores less, but
    /// the first four additions stand outside the formula, and must carry.
    Select,
}

impl Montgomery<'_> {
    fn step(&self, module: &Module, choice: Choice) -> Variants {
        let (field, fe) = (self.curve.modulus(), element(module));
        let (inputs, start, [high, low]): (&[&str], _, _) = match choice {
            Choice::Swap => {
                (&["x2", "z2", "x3", "z3", "u"], "a = x2 + z2; b = x2 - z2; c = x3 + z3; d = x3 - z3;", ["a", "b"])
            }
            Choice::Select => (&["a", "b", "c", "d", "high", "low", "u"], "", ["high", "low"]),
        };
        let text = |doubling: String| {
            format!(
                "{start} da = d*a; cb = c*b; aa = {high}^2; bb = {low}^2; e = aa - bb
                 sum_z = u*(da - cb)^2; sum_x = (da + cb)^2; {doubling}"
            )
        };
        let a_plus_2 = field.least(&(self.a + 2));
        let a24 = field.least(&field.divide(a_plus_2.clone(), 4.into()).expect("the prime is odd"));
        let mut texts = vec![text(format!("twice_x = aa*bb; twice_z = e*(bb {})", plus(&a24, "e")))];
        if a_plus_2.bits() < a24.bits() {
            texts.push(text(format!("bb4 = 4*bb; twice_x = aa*bb4; twice_z = e*(bb4 {})", plus(&a_plus_2, "e"))));
        }
        let outputs = ["twice_x", "twice_z", "sum_x", "sum_z"].map(|name| (name, &fe));
        let inputs: Vec<(&str, &Type)> = inputs.iter().map(|&name| (name, &fe)).collect();
        Variants::new(
            (STEP, "Doubles one of two points that differ by the point at u, and adds them."),
            &outputs,
            &inputs,
            texts,
        )
    }

    /// The cheaper way to take a step. Its cycles include what stands outside the formula.
    fn choose_step(&self, module: &Module, compiler: Compiler) -> (Choice, Chosen) {
        let cycles =
            |names: &[&str]| 2.0 * names.iter().map(|name| compiler.context().cycles(module, name)).sum::<f64>();
        let [mut swap, mut select] =
            choose(module, compiler, [Choice::Swap, Choice::Select].map(|choice| self.step(module, choice)));
        swap.cycles += cycles(&["cswap"]);
        select.cycles += cycles(&["add", "sub", "select"]);
        if select.cycles < swap.cycles { (Choice::Select, select) } else { (Choice::Swap, swap) }
    }

    /// A curve with the base point's group, on which u is (1 + y)/(1 − y), or the negative of that if the flag is set.
    fn edwards_form(&self) -> (Edwards<'_>, bool) {
        let (field, u) = (self.curve.modulus(), self.u);
        let divide = |top: BigInt, bottom: BigInt| field.divide(top, bottom).expect("the base point has odd order");
        // With this B, which leads to the same u-coordinates, the base point is (u, 1).
        let b = u * u * u + self.a * u * u + u;
        let (a, d) = (divide(self.a + 2, b.clone()), divide(self.a - 2, b));
        // Inverting y exchanges a and d, and scaling x divides both by a square.
        let forms = [(&a, &d, divide(u - 1, u + 1), false), (&d, &a, divide(u + 1, u - 1), true)];
        let targets = [BigInt::from(-1), BigInt::from(1), a.clone()];
        let scaled = |(target, (a, d, y, inverted)): (&BigInt, &(&BigInt, &BigInt, BigInt, bool))| {
            let square = divide((*a).clone(), target.clone());
            let base = Point { x: field.reduce(u * field.sqrt(&square)?), y: y.clone() };
            Some((Edwards::new(self.curve, target, &divide((*d).clone(), square), &base), *inverted))
        };
        let mut attempts = targets.iter().flat_map(|target| forms.iter().map(move |form| (target, form)));
        attempts.find_map(scaled).expect("a/a is a square")
    }

    fn add_clamp(&self, module: &mut Module) {
        let (len, top) = (module.byte_count(), (module.prime.bits() as usize - 1) % 8);
        let low = self.curve.cofactor().bits() as usize - 1;
        let f = RoutineBuilder::private("clamp", "Makes a secret a multiple of the cofactor, exactly as long as p.");
        let (k, secret) = (f.output("k", &bytes(len)), f.input("secret", &bytes(len)));
        f.upward("i", 0, low / 8, |i| f.set(k.at(i), 0));
        f.upward("i", low / 8, len, |i| f.set(k.at(i), secret.at(i)));
        f.set(k.at(low / 8), k.at(low / 8) & (0xff << (low % 8) & 0xff));
        f.set(k.at(len - 1), k.at(len - 1) & ((1 << top) - 1) | 1 << top);
        f.finish(module);
    }

    fn formats(&self, module: &Module) -> Formats {
        let format = |text: &str| Format(module.byte_count(), text.into());
        Formats {
            secret: format("A secret is any bytes. They are read little-endian, and clamped as in RFC 7748."),
            public: format("A public key is u, little-endian. It is read without the bits above p's, and mod p."),
            shared: format("A shared value is u, little-endian."),
            failures: ["the order divides the clamped secret", "peer_len is wrong or the result is 0"],
        }
    }
}

fn add_ladder(module: &mut Module, choice: Choice) {
    let summary = "Sets x/z to the u-coordinate of k times the point at u, for an even k. The identity has z = 0.";
    let (f, fe) = (RoutineBuilder::private("ladder", summary), element(module));
    let (x, z) = (f.output("x", &fe), f.output("z", &fe));
    let (k, u) = (f.input("k", &bytes(module.byte_count())), f.input("u", &fe));
    let state @ [x2, z2, x3, z3] = ["x2", "z2", "x3", "z3"].map(|name| f.local(name, &fe));
    f.call("one", [x2]);
    f.call("zero", [z2]);
    f.copy(x3, u);
    f.call("one", [z3]);
    let previous = f.bind("previous", f.word(0, 32));
    f.comment("The points are jP and (j + 1)P for the bits j so far, in reverse order while the last bit was 1.");
    f.downward("i", 0, module.prime.bits() as usize, |i| {
        let bit = f.bind("bit", k.at(i / 8).resize(32) >> (i % 8) & 1);
        let flip = f.bind("flip", bit ^ previous);
        f.set(previous, bit);
        if choice == Choice::Swap {
            f.call("cswap", [x2, x3, flip]);
            f.call("cswap", [z2, z3, flip]);
            return f.call(STEP, [&state[..], &state, &[u]].concat());
        }
        let parts @ [a, b, c, d, high, low] = ["a", "b", "c", "d", "high", "low"].map(|name| f.local(name, &fe));
        f.call("add", [a, x2, z2]);
        f.call("sub", [b, x2, z2]);
        f.call("add", [c, x3, z3]);
        f.call("sub", [d, x3, z3]);
        f.call("select", [high, a, c, flip]);
        f.call("select", [low, b, d, flip]);
        f.call(STEP, [&state[..], &parts, &[u]].concat());
    });
    f.copy(x, x2);
    f.copy(z, z2);
    f.wipe(state);
    f.finish(module);
}

fn add_write_quotient(module: &mut Module) {
    let f = RoutineBuilder::private("write_quotient", "Writes x/z, which is 0 if z is. Returns 1 unless it is 0.");
    let (ok, out, fe) = (f.output("ok", &flag()), f.output("out", &bytes(module.byte_count())), element(module));
    let (x, z, u) = (f.input("x", &fe), f.input("z", &fe), f.local("u", &fe));
    f.call("inv", [u, z]);
    f.call("mul", [u, u, x]);
    f.call("to_bytes", [out, u]);
    f.call_into(ok, "is_zero", [u]);
    f.set(ok, ok ^ 1);
    f.wipe([u]);
    f.finish(module);
}

impl Design for Montgomery<'_> {
    fn cycles(&self, module: &Module, compiler: Compiler) -> f64 {
        module.prime.bits() as f64 * self.choose_step(module, compiler).1.cycles
    }

    fn add(&self, module: &mut Module, compiler: Compiler) {
        let (bits, len, fe) = (module.prime.bits() as usize, module.byte_count(), element(module));
        let ((choice, step), (edwards, is_inverted)) = (self.choose_step(module, compiler), self.edwards_form());
        let ([double, _, add_affine], prices) = edwards.choose(module, compiler);
        let order = self.curve.order().value().clone().into();
        let comb = Comb::choose(module, &compiler.context(), &edwards, prices, (bits, &order));
        let mut tasks = vec![step.task];
        if comb.is_some() {
            let [full_double] = choose(module, compiler, [edwards.full_doubling(module)]);
            tasks.extend([double.task, full_double.task, add_affine.task]);
        }
        compiler.add(module, &tasks);
        match comb {
            Some(comb) => windows::add_multiply_base(module, &edwards, comb),
            None => constants::add_element(module, "base_u", "The u-coordinate of the base point.", self.u),
        }
        self.add_clamp(module);
        add_ladder(module, choice);
        add_write_quotient(module);

        let formats = self.formats(module);
        formats.derive(module, |module, f, [ok, out, secret]| {
            let (k, x, z) = (f.local("k", &bytes(len)), f.local("x", &fe), f.local("z", &fe));
            f.call("clamp", [k, secret]);
            if comb.is_some() {
                let product = f.local("product", &edwards.point().ty(module));
                let [y, one] = ["y", "z"].map(|name| product.field(name));
                f.call("multiply_base", [product, k]);
                f.comment(&format!(
                    "From the Edwards form: u = (1 + y)/({}).",
                    if is_inverted { "y - 1" } else { "1 - y" }
                ));
                f.call("add", [x, one, y]);
                f.call("sub", if is_inverted { [z, y, one] } else { [z, one, y] });
                f.wipe([product]);
            } else {
                f.call("ladder", [x, z, k, f.constant(module, "base_u")]);
            }
            f.call_into(ok, "write_quotient", [out, x, z]);
            f.wipe([k, x, z]);
        });
        formats.agree(module, |_, f, [ok, out, secret, peer, peer_len]| {
            let (k, x, z) = (f.local("k", &bytes(len)), f.local("x", &fe), f.local("z", &fe));
            let (u_bytes, u) = (f.local("u_bytes", &bytes(len)), f.local("u", &fe));
            f.comment("A key of the wrong length is read as u = 0, which leads to 0.");
            f.call("zero", [u]);
            f.when(peer_len.equals(len), || {
                f.upward("i", 0, len, |i| f.set(u_bytes.at(i), peer.at(i)));
                if bits % 8 != 0 {
                    f.set(u_bytes.at(len - 1), u_bytes.at(len - 1) & ((1 << (bits % 8)) - 1));
                }
                f.call("decode", [u, u_bytes]);
            });
            f.call("clamp", [k, secret]);
            f.call("ladder", [x, z, k, u]);
            f.call_into(ok, "write_quotient", [out, x, z]);
            f.wipe([k, x, z]);
        });
        formats.export(module, Vec::new());
    }
}
