//! What is known on one path: integer variables, each with an interval, and the equations that define them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use limbsmith_ir::encoding::inverse_pow2;
use limbsmith_ir::{Interval, pow2};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::Stop;
use crate::failure::{Fault::*, Result};
use crate::polynomial::{Monomial, Polynomial, Var};

/// Proof-only variables are numbered from here, above all others, so that they are expanded first.
const FIRST_GHOST: Var = 1 << 31;
/// No honest bound is this long; it stops a hostile kernel from squaring its way out of memory.
const MAX_BOUND_BITS: u64 = 1 << 17;

/// Where a variable comes from. It names only smaller variables, but for `remainder`.
#[derive(Clone)]
enum Origin {
    /// An input or a constant.
    Free,
    Defined(Rc<[(Monomial, BigInt)]>),
    /// dividend = 2^bits · this + remainder
    Quotient {
        dividend: Var,
        bits: u32,
        remainder: Var,
    },
}

#[derive(Clone)]
struct Variable {
    origin: Origin,
    range: Interval,
}

/// The coefficients of a normal form.
#[derive(Clone, Copy)]
pub enum Ring<'a> {
    Integers,
    Modulo(&'a BigInt),
}

#[derive(Clone, Default)]
pub struct Facts {
    words: Vec<Variable>,
    ghosts: Vec<Variable>,
    splits: HashMap<(Var, u32), (Var, Var)>,
    /// Remainders, with their widths, that a hint has shown to be zero. Their quotients are never replaced by a constant.
    vanished: HashSet<(Var, u32)>,
    /// The same sum is the same ghost, so the bounds that a hint gave it serve the goal too.
    sums: HashMap<Polynomial, Var>,
}

impl Facts {
    fn get(&self, var: Var) -> &Variable {
        if var >= FIRST_GHOST { &self.ghosts[(var - FIRST_GHOST) as usize] } else { &self.words[var as usize - 1] }
    }

    fn get_mut(&mut self, var: Var) -> &mut Variable {
        if var >= FIRST_GHOST {
            &mut self.ghosts[(var - FIRST_GHOST) as usize]
        } else {
            &mut self.words[var as usize - 1]
        }
    }

    fn push(&mut self, origin: Origin, range: Interval) -> Var {
        self.words.push(Variable { origin, range });
        self.words.len() as Var
    }

    pub fn range(&self, var: Var) -> &Interval {
        &self.get(var).range
    }

    /// A variable about which only `range` is known.
    pub fn free(&mut self, range: Interval) -> Var {
        self.push(Origin::Free, range)
    }

    /// The value of a variable that has one and no equation to lose.
    fn constant(&self, var: Var) -> Option<&BigInt> {
        let Variable { origin, range } = self.get(var);
        match origin {
            Origin::Defined(_) => None,
            &Origin::Quotient { remainder, bits, .. } => {
                range.only().filter(|_| !self.vanished.contains(&(remainder, bits)))
            }
            Origin::Free => range.only(),
        }
    }

    fn term_range(&self, monomial: Monomial, coefficient: &BigInt) -> Interval {
        let mut vars = monomial.vars();
        let Some(first) = vars.next() else { return Interval::point(coefficient.clone()) };
        vars.fold(self.range(first).scaled(coefficient), |product, var| &product * self.range(var))
    }

    pub fn range_of(&self, polynomial: &Polynomial) -> Interval {
        polynomial.terms().map(|(monomial, coefficient)| self.term_range(monomial, coefficient)).sum()
    }

    fn definition(&self, polynomial: &Polynomial) -> Result<Variable, Stop> {
        let range = self.range_of(polynomial);
        GaveUp.unless(range.min.bits().max(range.max.bits()) <= MAX_BOUND_BITS, "a bound is too large")?;
        let terms = polynomial.terms().map(|(monomial, coefficient)| (monomial, coefficient.clone()));
        Ok(Variable { origin: Origin::Defined(terms.collect()), range })
    }

    /// A variable that equals `polynomial`, which names no ghost.
    pub fn define(&mut self, polynomial: &Polynomial) -> Result<Var, Stop> {
        let mut folded = Polynomial::default();
        for (monomial, coefficient) in polynomial.terms() {
            let (mut unknown, mut coefficient) = (Monomial::ONE, coefficient.clone());
            for var in monomial.vars() {
                match self.constant(var) {
                    Some(value) => coefficient *= value,
                    None => unknown = unknown.times(Monomial::of(var))?,
                }
            }
            folded.add_term(unknown, coefficient);
        }
        let mut terms = folded.terms();
        if let (Some((monomial, coefficient)), None) = (terms.next(), terms.next())
            && let Some(var) = monomial.linear().filter(|_| coefficient.is_one())
        {
            return Ok(var);
        }
        let Variable { origin, range } = self.definition(&folded)?;
        let is_constant = folded.terms().all(|(monomial, _)| monomial == Monomial::ONE);
        Ok(self.push(if is_constant { Origin::Free } else { origin }, range))
    }

    /// A proof-only variable that equals `polynomial`.
    pub fn ghost(&mut self, polynomial: Polynomial) -> Result<Var, Stop> {
        let variable = self.definition(&polynomial)?;
        if let Some(&known) = self.sums.get(&polynomial) {
            return self.narrow(known, &variable.range).map(|()| known);
        }
        let var = FIRST_GHOST + self.ghosts.len() as Var;
        self.ghosts.push(variable);
        self.sums.insert(polynomial, var);
        Ok(var)
    }

    /// Records that `var` lies in `range`, which the caller has shown.
    pub fn narrow(&mut self, var: Var, range: &Interval) -> Result<(), Stop> {
        let known = &mut self.get_mut(var).range;
        if !known.within(range) {
            *known = known.meet(range);
        }
        if known.is_empty() { Err(Stop::Unreachable) } else { Ok(()) }
    }

    /// The remainder and the quotient of `var` by 2^`bits`, rounding down.
    pub fn split(&mut self, var: Var, bits: u32) -> Result<(Var, Var), Stop> {
        let quotient_range = self.range(var).shifted_right(bits);
        if let Some(&(remainder, quotient)) = self.splits.get(&(var, bits)) {
            return self.narrow(quotient, &quotient_range).map(|()| (remainder, quotient));
        }
        let quotient = self.free(quotient_range);
        let remainder = self.define(&Polynomial::linear([(BigInt::one(), var), (-pow2(bits), quotient)]))?;
        self.narrow(remainder, &Interval::unsigned(bits))?;
        self.get_mut(quotient).origin = Origin::Quotient { dividend: var, bits, remainder };
        self.splits.insert((var, bits), (remainder, quotient));
        Ok((remainder, quotient))
    }

    /// Puts what `var` equals in its place in coefficient · var · rest, if anything is known.
    fn substitute(&self, var: Var, coefficient: &BigInt, ring: Ring) -> Option<Vec<(Monomial, BigInt)>> {
        if let Some(value) = self.constant(var) {
            return Some(vec![(Monomial::ONE, coefficient * value)]);
        }
        match &self.get(var).origin {
            Origin::Free => None,
            Origin::Defined(terms) => Some(terms.iter().map(|(term, factor)| (*term, coefficient * factor)).collect()),
            // With a known remainder the division is exact: 2^bits · var = dividend − remainder.
            &Origin::Quotient { dividend, bits, remainder } => {
                let remainder = self.range(remainder).only()?;
                let share = match ring {
                    _ if coefficient.trailing_zeros()? >= bits.into() => coefficient >> bits,
                    Ring::Modulo(modulus) if modulus.is_odd() => coefficient * inverse_pow2(bits, modulus),
                    _ => return None,
                };
                Some(vec![(Monomial::ONE, -remainder * &share), (Monomial::of(dividend), share)])
            }
        }
    }

    /// A polynomial equal to `pending` in `ring`, in which no variable can be substituted.
    ///
    /// The greatest monomial goes first and yields only smaller ones, so terms cancel before they are expanded.
    pub fn normal_form(&self, mut pending: Polynomial, ring: Ring) -> Result<Polynomial, Stop> {
        let mut fuel = 40 * (self.words.len() + self.ghosts.len()) + 1000;
        let mut normal = Polynomial::default();
        while let Some((monomial, mut coefficient)) = pending.pop_greatest() {
            if let Ring::Modulo(modulus) = ring {
                // Most coefficients are little more than a weight. Kept so, they multiply and cancel in linear time.
                let twos = coefficient.trailing_zeros().filter(|_| modulus.is_odd()).unwrap_or(0);
                if coefficient.bits() - twos >= modulus.bits() {
                    coefficient = ((coefficient >> twos) % modulus) << twos;
                }
            }
            if coefficient.is_zero() {
                continue;
            }
            let substituted = |(place, var)| Some((place, self.substitute(var, &coefficient, ring)?));
            // A constant factor goes first, so that the term can cancel before its other factor is expanded.
            let constant = monomial.vars().enumerate().find(|&(_, var)| self.constant(var).is_some());
            let Some((place, terms)) = constant.into_iter().chain(monomial.vars().enumerate()).find_map(substituted)
            else {
                normal.add_term(monomial, coefficient);
                continue;
            };
            let rest = monomial.without(place);
            fuel =
                fuel.checked_sub(terms.len()).ok_or_else(|| GaveUp.because("an expansion does not end soon enough"))?;
            for (term, coefficient) in terms {
                pending.add_term(rest.times(term)?, coefficient);
            }
        }
        Ok(normal)
    }

    /// Whether `var` is provably a multiple of 2^`bits`.
    pub fn is_multiple(&self, var: Var, bits: u32) -> Result<bool, Stop> {
        Ok(self.normal_form(Polynomial::linear([(1, var)]), Ring::Modulo(&pow2(bits)))?.is_zero())
    }

    /// Proves that `var` is a multiple of 2^`bits`, and records that dividing it leaves nothing.
    pub fn divide_exactly(&mut self, var: Var, bits: u32) -> Result<(), Stop> {
        Wrong.unless(self.is_multiple(var, bits)?, format_args!("a value is no known multiple of 2^{bits}"))?;
        let (remainder, _) = self.split(var, bits)?;
        self.vanished.insert((remainder, bits));
        self.narrow(remainder, &Interval::point(0))
    }

    /// Given that `zero` is zero, bounds each variable that stands alone in it by the other terms.
    fn tighten(&mut self, zero: &Polynomial) -> Result<(), Stop> {
        // What the first pass learns, such as that a top limb is not negative, lets the second bound the rest.
        self.tighten_once(zero)?;
        self.tighten_once(zero)
    }

    fn tighten_once(&mut self, zero: &Polynomial) -> Result<(), Stop> {
        let ranges: Vec<Interval> = zero.terms().map(|(monomial, factor)| self.term_range(monomial, factor)).collect();
        let total: Interval = ranges.iter().cloned().sum();
        if !total.contains(&BigInt::ZERO) {
            return Err(Stop::Unreachable);
        }
        for ((monomial, coefficient), own) in zero.terms().zip(ranges) {
            let Some(var) = monomial.linear() else { continue };
            let term = Interval::new(&own.max - &total.max, &own.min - &total.min);
            if own.within(&term) {
                continue;
            }
            let (term, divisor) = (if coefficient.is_negative() { -&term } else { term }, coefficient.abs());
            self.narrow(var, &Interval::new(term.min.div_ceil(&divisor), term.max.div_floor(&divisor)))?;
        }
        Ok(())
    }

    /// The equation that ties `var` to earlier variables, as a polynomial that is zero.
    fn equation(&self, var: Var) -> Polynomial {
        match &self.get(var).origin {
            Origin::Free => Polynomial::default(),
            Origin::Defined(terms) => terms
                .iter()
                .fold(Polynomial::linear([(-1, var)]), |sum, (term, factor)| sum.with(*term, factor.clone())),
            &Origin::Quotient { dividend, bits, remainder } => {
                Polynomial::linear([(pow2(bits), var), (1.into(), remainder), ((-1).into(), dividend)])
            }
        }
    }

    /// Passes the bounds of `var` on to the variables that it is made of.
    pub fn spread(&mut self, var: Var) -> Result<(), Stop> {
        self.tighten(&self.equation(var))
    }

    /// Uses "`sum` equals its normal form" to tighten intervals, those of its ghosts' limbs included.
    pub fn learn(&mut self, sum: Polynomial) -> Result<(), Stop> {
        let zero = sum.clone().plus(-1, &self.normal_form(sum, Ring::Integers)?);
        self.tighten(&zero)?;
        let mut ghosts = zero.terms().filter_map(|(monomial, _)| monomial.linear()).filter(|&var| var >= FIRST_GHOST);
        ghosts.try_for_each(|ghost| self.spread(ghost))
    }

    /// Restricts the path to `var` = `value`, and follows that back through variables with a single source.
    pub fn suppose(&mut self, mut var: Var, value: BigInt) -> Result<(), Stop> {
        self.narrow(var, &Interval::point(value))?;
        loop {
            self.spread(var)?;
            let sources: Vec<Var> = match &self.get(var).origin {
                Origin::Free => Vec::new(),
                Origin::Defined(terms) => terms.iter().flat_map(|(term, _)| term.vars()).collect(),
                Origin::Quotient { dividend, .. } => vec![*dividend],
            };
            let [source] = sources[..] else { return Ok(()) };
            var = source;
        }
    }
}
