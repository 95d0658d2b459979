//! A batch of divsteps, on the low words of f and g alone.
//!
//! A divstep takes (δ, f, g), with f odd, to (1 − δ, g, (g − f)/2) if δ > 0 and g is odd, and otherwise to
//! (1 + δ, f, (g + (g mod 2)·f)/2). The code keeps ζ = −δ − 1/2, whose sign bit says that δ > 0.
//!
//! A step is linear, so it can act on a number and on its row of the matrix at once. A *pack* of k steps puts
//! both in one word: low bits + 2^a·u + 2^b·v, where u and v start as 2^k or 0 and stay within (−2^k, 2^k].
//!
//! Within a pack, f is kept as x = −(f + 1)/2. For odd g, (g + f)/2 is then ⌊g/2⌋ − x and (g − f)/2 is ⌊g/2⌋ − !x,
//! so one xor stands for a negation, and a step takes twelve operations. They form a chain of five. One operation
//! more shortens it to four and a half, and in assembly to four.

use limbsmith_ir::Spec;

use super::plan::Plan;
use crate::ModuleBuilder;
use crate::api::builder::{RoutineBuilder, array, word};
use crate::api::term::Term;

/// What a batch gives besides its matrix.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Plain,
    /// What the Jacobi symbol needs: see [`super::jacobi`].
    Jacobi,
}

/// Where a batch of the Jacobi kind leaves its flips (in bit 0), and its turns (mod 4).
pub(super) const FLIPS: usize = 4;
pub(super) const TURNS: usize = 5;

/// Compilers unroll an inner loop of this length, and not a whole pack. That saves half a cycle in each step.
const UNROLLED_STEPS: usize = 5;

impl Kind {
    pub fn spec(self) -> Spec {
        if self == Self::Plain { Spec::Divsteps } else { Spec::JacobiSteps }
    }

    pub fn of(batch: Spec) -> Self {
        if batch == Spec::JacobiSteps { Self::Jacobi } else { Self::Plain }
    }

    /// How many words a batch writes.
    pub fn results(self) -> usize {
        if self == Self::Plain { 4 } else { 6 }
    }

    /// The symbol looks at f mod 8, where a step looks at g mod 2.
    fn extra_bits(self) -> u32 {
        if self == Self::Plain { 0 } else { 2 }
    }

    /// The estimated cycles of a batch.
    pub fn cycles(self, plan: &Plan) -> f64 {
        let per_step = if self == Self::Plain { 5.0 } else { 6.0 };
        per_step * f64::from(plan.steps) + 20.0 * plan.packs(self.extra_bits()).len() as f64
    }
}

/// Adds `divsteps(t, zeta, f, g)` or `jacobi_steps`, which return the new ζ.
pub(super) fn add(module: &mut ModuleBuilder, plan: &Plan, kind: Kind) {
    let mut summary = format!(
        "Runs {0} divsteps on the low words of f and g, and returns the new zeta = -delta - 1/2. \
         Sets t to their matrix times 2^{0}, row by row",
        plan.steps
    );
    summary += match kind {
        Kind::Plain => ".",
        Kind::Jacobi => ". Bit 0 of t[4] counts the flips of the symbol, and t[5] the sign changes of t[1] mod 4.",
    };
    let (b, ty) = (module.proved(kind.spec(), &summary), word(plan.step_word()));
    let (zeta, results) = (b.output("zeta", &ty), b.output("t", &array(&ty, kind.results())));
    b.set(zeta, b.input("zeta_in", &ty));
    let (mut f, mut g) = (b.input("low_f", &ty), b.input("low_g", &ty));
    let matrix = ["u", "v", "q", "r"].map(|name| b.local(name, &ty));
    let packs = plan.packs(kind.extra_bits());
    if kind == Kind::Jacobi {
        b.set(b.local("flips", &ty), 0);
    }
    for (place, &steps) in packs.iter().enumerate() {
        b.comment(&format!(
            "{steps} steps on words that hold low bits and a row of the matrix. The row of f is ~(2x)."
        ));
        let pack = Pack { b: &b, kind, steps: steps as usize, low_bits: (steps + kind.extra_bits()) as usize };
        let rows = pack.run(zeta, f, g);
        let own = if place == 0 { matrix } else { ["u1", "v1", "q1", "r1"].map(|name| b.local(name, &ty)) };
        pack.unpack(rows, own);
        if place + 1 < packs.len() {
            let next = b.bind("next", (own[0] * f + own[1] * g) >> pack.steps);
            g = b.bind("g", (own[2] * f + own[3] * g) >> pack.steps);
            f = b.bind("f", next);
        }
        if place > 0 {
            for (upper, lower) in [(matrix[0], matrix[2]), (matrix[1], matrix[3])] {
                let next = b.bind("next", own[0] * upper + own[1] * lower);
                b.set(lower, own[2] * upper + own[3] * lower);
                b.set(upper, next);
            }
        }
        if kind == Kind::Jacobi {
            pack.tally(b.bind("row_f", !(rows[0] << 1)), (place > 0).then_some([matrix[0], matrix[1]]));
        }
    }
    matrix.into_iter().enumerate().for_each(|(place, entry)| b.set(results.at(place), entry));
    if kind == Kind::Jacobi {
        b.set(results.at(FLIPS), b.local("flips", &ty));
        b.set(results.at(TURNS), b.local("turns", &ty));
    }
    b.finish(module);
}

/// `turns`, or one more, whichever is odd just if `value` is negative.
pub(super) fn match_sign<'f>(turns: Term<'f>, value: Term<'f>) -> Term<'f> {
    turns + (turns ^ value.sign().resize(turns.bits())).bit(0)
}

struct Pack<'f> {
    b: &'f RoutineBuilder,
    kind: Kind,
    steps: usize,
    low_bits: usize,
}

impl<'f> Pack<'f> {
    /// The lowest bits of the fields of u and v.
    fn offsets(&self) -> [usize; 2] {
        [self.low_bits + 1, self.low_bits + self.steps + 2]
    }

    /// Runs the steps, and returns x and the packed row of g.
    fn run(&self, zeta: Term<'f>, f: Term<'f>, g: Term<'f>) -> [Term<'f>; 2] {
        let (b, bits, [u_offset, v_offset]) = (self.b, zeta.bits(), self.offsets());
        let low_mask = b.word((1 << self.low_bits) - 1, bits);
        let x = b.bind(
            "x",
            b.word(!(1 << (u_offset + self.steps - 1)) & u64::MAX >> (64 - bits), bits) - ((f & low_mask) >> 1),
        );
        let g = b.bind("row_g", g & low_mask | b.word(1 << (v_offset + self.steps), bits));
        let tallies =
            (self.kind == Kind::Jacobi).then(|| ["swaps", "halvings"].map(|name| b.bind(name, b.word(0, bits))));
        let tally_swap = |taken: Term<'f>| tallies.iter().for_each(|&[swaps, _]| b.set(swaps, swaps ^ (x & taken)));
        let step = |_| {
            let positive = b.bind("positive", zeta.mask_of_sign());
            let addend = b.bind("addend", x ^ positive);
            let odd = b.bind("odd", g.mask_of_bit(0));
            b.set(g, g.shr_signed(1));
            let swap = b.bind("swap", positive & odd);
            b.set(addend, addend & odd);
            // A core with 64-bit words has units to spare for the shorter chain.
            if bits == 64 {
                let taken = b.local("taken", &x.ty());
                let kept = b.bind("kept", x | swap);
                b.set(zeta, zeta ^ swap);
                b.set(taken, g & swap);
                tally_swap(taken);
                b.set(g, g - addend);
                b.set(zeta, zeta - 1);
                b.set(x, kept - taken);
            } else {
                b.set(zeta, (zeta ^ swap) - 1);
                tally_swap(g & swap);
                b.set(g, g - addend);
                b.set(x, x - (g & swap));
            }
            if let Some([_, halvings]) = tallies {
                b.set(halvings, halvings ^ x);
            }
        };
        let rounds = if bits == 64 && self.kind == Kind::Plain { self.steps / UNROLLED_STEPS } else { 0 };
        b.upward("round", 0, rounds, |_| b.upward("i", 0, UNROLLED_STEPS, step));
        b.upward("i", 0, self.steps - rounds * UNROLLED_STEPS, step);
        [x, g]
    }

    /// The pack's matrix. A bias makes the two lower fields of a row non-negative, so that they borrow nothing.
    fn unpack(&self, [x, row_g]: [Term<'f>; 2], [u, v, q, r]: [Term<'f>; 4]) {
        let (b, bits, [u_offset, v_offset]) = (self.b, x.bits(), self.offsets());
        let u_bias = (1 << self.steps) - 1;
        let bias = u_bias << u_offset | 1 << self.low_bits;
        let cut = |biased: Term<'f>, halvings: usize, [u, v]: [Term<'f>; 2]| {
            let biased = b.bind("biased", biased);
            b.set(u, (biased >> (u_offset - halvings) & b.word(2 * u_bias + 1, bits)) - b.word(u_bias, bits));
            b.set(v, biased.shr_signed(v_offset - halvings));
        };
        // The next steps wait for this, so the row of f is not doubled first: half of it is −x − 1.
        cut(b.word(bias / 2 - 1, bits) - x, 1, [u, v]);
        cut(row_g + b.word(bias, bits), 0, [q, r]);
    }

    /// Adds this pack's flips and turns to the batch's. `first_row` is that of all packs so far, after the first.
    fn tally(&self, f_row: Term<'f>, first_row: Option<[Term<'f>; 2]>) {
        let b = self.b;
        let [flips, turns, swaps, halvings] =
            ["flips", "turns", "swaps", "halvings"].map(|name| b.local(name, &f_row.ty()));
        b.set(flips, flips ^ swaps ^ halvings ^ (halvings >> 1));
        // The top bit of `swaps` counts the times that the row went negative: two turns each, but for the last.
        let own = (swaps.sign() << 1) - f_row.sign();
        b.set(turns, if first_row.is_some() { turns + own } else { own });
        if let Some([u, v]) = first_row {
            b.set(turns, match_sign(turns, v - u.sign()));
        }
    }
}
