//! The counts from which the Jacobi symbol follows. `docs/inversion-and-roots.md` shows why it does.
//!
//! The formulas here are those of that theorem, and a routine must compute just them. The rest of the proof shows that
//! they get the right operands: true divsteps, enough of them, and the three low bits of f and g at each.

use std::collections::HashMap;

use limbsmith_ir::routine::BinaryOp::{self, Add, And, Or, ShiftLeft, ShiftRight, Sub, Xor};
use limbsmith_ir::routine::{Expr, Place};

use super::word::{Word, Words};

pub const ASSUMPTION: &str = "Jacobi tallies";

/// The symbol looks at f mod 8, where a step looks at g mod 2.
pub const EXTRA_BITS: u32 = 2;

/// The two tallies after a step, given x = −(f + 1)/2 before and after it, ⌊g/2⌋, and a mask that says if it swaps.
pub fn step(words: &Words, [swaps, halvings]: [&Word; 2], [x, next_x, half, swap]: [&Word; 4]) -> Option<[Word; 2]> {
    let swapped = words.apply(And, &words.apply(And, x, half)?, swap)?;
    Some([words.apply(Xor, swaps, &swapped)?, words.apply(Xor, halvings, next_x)?])
}

/// The flips and the turns of a batch after a pack, given the packed f. After any pack but the first, `row` is the
/// first row of the batch's matrix.
pub fn pack(
    words: &Words,
    [flips, turns]: &[Word; 2],
    [swaps, halvings, f]: [&Word; 3],
    row: Option<[Word; 2]>,
) -> Option<[Word; 2]> {
    let (one, apply) = (words.literal(1), |op, a: &Word, b: &Word| words.apply(op, a, b));
    let sign = |word: &Word| apply(ShiftRight, word, &words.literal(u64::from(words.bits) - 1));
    let flips = apply(Xor, &apply(Xor, &apply(Xor, flips, swaps)?, halvings)?, &apply(ShiftRight, halvings, &one)?)?;
    let mut turns = apply(Add, turns, &apply(Sub, &apply(ShiftLeft, &sign(swaps)?, &one)?, &sign(f)?)?)?;
    if let Some([u, v]) = row {
        let is_negative = sign(&apply(Sub, &v, &sign(&u)?)?)?;
        turns = apply(Add, &turns, &apply(And, &apply(Xor, &turns, &is_negative)?, &one)?)?;
    }
    Some([flips, turns])
}

/// What a word of `is_square` holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Tally {
    Literal(u64),
    /// Whether the input is 0.
    IsZero,
    /// A literal, and the flips of so many steps.
    Flips {
        start: u64,
        steps: u32,
    },
    /// The turns of so many steps. They are exact once they are matched with the sign of f.
    Turns {
        steps: u32,
        is_exact: bool,
    },
    /// The result, if the flips started with this literal and so many steps are enough.
    IsSquare {
        start: u64,
        steps: u32,
    },
}

/// `expr` without what cannot change its low bits: barriers, the widths of literals, and those of results.
fn bare(expr: &Expr) -> Expr {
    match expr {
        Expr::Barrier(inner) => bare(inner),
        Expr::Word(value, _) => Expr::Word(*value, 0),
        Expr::ToWord(inner, bits) => match bare(inner) {
            result @ Expr::Binary(..) => result,
            other => Expr::ToWord(other.into(), *bits),
        },
        Expr::Binary(op, left, right) => binary(*op, bare(left), bare(right)),
        _ => expr.clone(),
    }
}

fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr::Binary(op, left.into(), right.into())
}

/// What is at hand between two batches.
pub struct Between<'a> {
    pub tallies: &'a HashMap<&'a str, Tally>,
    /// The array with the results of the last batch, and the steps before and after that.
    pub batch: Option<(&'a Place, u32, u32)>,
    /// The steps that f has had, its top limb, and the width of that.
    pub top_of_f: Option<(u32, Place, u32)>,
}

impl Between<'_> {
    /// What the variable `name` holds once it is set to `value`.
    pub fn assign(&self, name: &str, value: &Expr) -> Option<Tally> {
        let (read, one) = (|name: &str| Expr::Read(Place::Variable(name.into())), || Expr::Word(1, 0));
        let (value, own) = (bare(value), read(name));
        if let Expr::Word(literal, _) = value {
            return Some(Tally::Literal(literal));
        }
        let (results, before, now) = self.batch?;
        let with = |op, place| {
            binary(op, own.clone(), Expr::Read(Place::Item(results.clone().into(), Expr::Size(place).into())))
        };
        let find = |is_it: fn(&Tally) -> bool| self.tallies.iter().filter(|it| is_it(it.1)).min_by_key(|it| it.0);
        let (wanted, tally) = match *self.tallies.get(name)? {
            Tally::Literal(0) | Tally::Turns { is_exact: true, .. } if value == with(Add, 5) => {
                let steps = if let Tally::Turns { steps, .. } = self.tallies[name] { steps } else { 0 };
                return (steps == before).then_some(Tally::Turns { steps: now, is_exact: false });
            }
            Tally::Literal(start) if before == 0 => (with(Xor, 4), Tally::Flips { start, steps: now }),
            Tally::Flips { start, steps } if steps == before => (with(Xor, 4), Tally::Flips { start, steps: now }),
            // One more turn, unless the count is odd just if f is negative.
            Tally::Turns { steps, is_exact: false } => {
                let (_, top, bits) = self.top_of_f.clone().filter(|(own, ..)| *own == steps)?;
                let sign = binary(ShiftRight, Expr::Read(top), Expr::Size(bits as usize - 1));
                let more = binary(And, binary(Xor, own.clone(), sign), one());
                (binary(Add, own.clone(), more), Tally::Turns { steps, is_exact: true })
            }
            // The symbol is −1 to the power of the flips, and of half the turns rounded up.
            Tally::IsZero => {
                let (flips, &Tally::Flips { start, steps }) = find(|it| matches!(it, Tally::Flips { .. }))? else {
                    return None;
                };
                let (turns, _) = find(|it| matches!(it, Tally::Turns { .. }))
                    .filter(|it| *it.1 == Tally::Turns { steps, is_exact: true })?;
                let negations = binary(ShiftRight, binary(Add, read(turns), one()), Expr::Size(1));
                let is_positive = binary(Xor, binary(And, binary(Xor, read(flips), negations), one()), one());
                (binary(Or, own.clone(), is_positive), Tally::IsSquare { start, steps })
            }
            _ => return None,
        };
        (value == wanted).then_some(tally)
    }
}
