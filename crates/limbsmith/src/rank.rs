//! Surveys the ways to build a field, and ranks them by estimated time.

use limbsmith_ir::{Capabilities, Function};
use limbsmith_machine::{Estimate, portable};
use limbsmith_synth::curve::SCALAR_PREFIX;
use limbsmith_synth::formula::{Compiler, is_piece};
use limbsmith_synth::{Candidate, Request, Shape};

use crate::formula::Additions;
use crate::report::{self, Cost, Explanation, PrimeReport, Refusal};
use crate::target::BackEnd;
use crate::{Error, Options, Prime, Target};

/// The share of multiplications among the products of a typical curve operation. The rest are squarings.
pub(crate) const MUL_SHARE: f64 = 0.6;

/// Formulas are compiled for this many candidates, with this many on one layout, if their products are not slower
/// than the best by more than this factor.
const FINALISTS: usize = 10;
const FINALISTS_OF_A_LAYOUT: usize = 3;
const FINALIST_MARGIN: f64 = 1.4;

/// The candidates for one request, best first. There is at least one.
pub(crate) struct Ranking {
    pub request: Request,
    pub candidates: Vec<Candidate>,
    /// Describes the candidates in the same order.
    pub explanation: Explanation,
}

/// The shape of `prime`, every way to build its field under `options`, and why the other methods do not apply.
pub fn explain(prime: &Prime, options: &Options) -> Result<Explanation, Error> {
    Ok(rank(prime, options)?.explanation)
}

pub(crate) fn rank(prime: &Prime, options: &Options) -> Result<Ranking, Error> {
    let additions = Additions::of(options)?;
    let mut ranking = rank_by_products(prime, options)?;
    if !additions.is_empty() {
        ranking.rank_finalists(|compiler| additions.cycles(compiler));
    }
    Ok(ranking)
}

/// Ranks by the time of a multiplication and a squaring alone.
pub(crate) fn rank_by_products(prime: &Prime, options: &Options) -> Result<Ranking, Error> {
    let (target, note) = crate::language::resolve_target(options)?;
    let mut ranking = rank_for(target, prime, options)?;
    ranking.explanation.notes.extend(note);
    if target.back_end().is_some() && !ranking.explanation.candidates[0].assembly {
        ranking = rank_for(Target::Portable, prime, options)?;
        let note = format!("the {target} back end can compile no candidate for this prime and these options");
        ranking.explanation.notes.push(format!("{note}, so the code is portable {}", options.language));
    }
    Ok(ranking)
}

impl Ranking {
    /// Compiles formulas for the best candidate.
    pub fn compiler<'a>(&'a self, costs: &'a dyn Fn(&Function) -> f64) -> Compiler<'a> {
        Compiler { request: &self.request, candidate: &self.candidates[0], costs }
    }

    /// The estimated cycles of a kernel on the target.
    pub fn costs(&self) -> impl Fn(&Function) -> f64 + use<> {
        let Explanation { target, word, .. } = self.explanation;
        move |kernel| {
            assembly_cost(target.back_end(), kernel).unwrap_or_else(|| portable::estimate(kernel, word)).cycles
        }
    }

    /// As `costs`, for a kernel inside a formula, where its neighbours hide its latency.
    pub fn formula_costs(&self) -> impl Fn(&Function) -> f64 + use<> {
        let (back_end, costs) = (self.explanation.target.back_end(), self.costs());
        move |kernel| back_end.and_then(|back_end| (back_end.throughput)(kernel)).unwrap_or_else(|| costs(kernel))
    }

    /// Puts the best few of each layout first, in the order of `cycles`. Room for unreduced sums can outweigh a
    /// slower multiplication.
    pub fn rank_finalists(&mut self, cycles: impl Fn(&Compiler) -> f64) {
        let (costs, best) = (self.formula_costs(), self.explanation.candidates[0].clone());
        let mut ranked: Vec<_> = self.explanation.candidates.drain(..).zip(self.candidates.drain(..)).collect();
        let mut finalists: Vec<&Candidate> = Vec::new();
        for (described, candidate) in &mut ranked {
            let on_layout = || finalists.iter().filter(|other| other.element == candidate.element);
            // The order of the carries hardly bears on how large the operands may be.
            let is_alike =
                |other: &&Candidate| (other.product, other.reduction) == (candidate.product, candidate.reduction);
            let is_close = described.assembly == best.assembly && described.cycles <= best.cycles * FINALIST_MARGIN;
            let has_room = finalists.len() < FINALISTS && on_layout().count() < FINALISTS_OF_A_LAYOUT;
            if is_close && has_room && !on_layout().any(is_alike) {
                described.formula_cycles =
                    Some(round(cycles(&Compiler { request: &self.request, candidate, costs: &costs })));
                finalists.push(candidate);
            }
        }
        let key = |described: &report::Candidate| described.formula_cycles.unwrap_or(f64::INFINITY);
        ranked.sort_by(|(a, _), (b, _)| key(a).total_cmp(&key(b)));
        (self.explanation.candidates, self.candidates) = ranked.into_iter().unzip();
    }
}

fn round(cycles: f64) -> f64 {
    (cycles * 100.0).round() / 100.0
}

fn rank_for(target: Target, prime: &Prime, options: &Options) -> Result<Ranking, Error> {
    let back_end = target.back_end();
    let word = options.word.or(back_end.map(|back_end| back_end.word)).unwrap_or(64);
    let request = Request {
        prime: prime.value().clone().into(),
        capabilities: Capabilities { word, carry_chains: back_end.map_or(1, |back_end| back_end.carry_chains) },
        optimize: options.goal(),
        pins: options.pins(word)?,
    };
    let survey = crate::compat::survey(options, &request)?;
    let refusals: Vec<Refusal> =
        survey.refusals.into_iter().map(|refusal| Refusal { method: refusal.method, reason: refusal.reason }).collect();
    if survey.candidates.is_empty() {
        let reasons: String = refusals.iter().map(|no| format!("\n  {}: {}", no.method, no.reason)).collect();
        return Err(Error::Options(format!(
            "no method meets these options for this prime with {word}-bit words{reasons}\n\
             `limbsmith explain` without the pins lists those that do"
        )));
    }

    let mut ranked: Vec<_> =
        survey.candidates.into_iter().map(|candidate| (describe(&candidate, back_end, word), candidate)).collect();
    // The sort is stable, so ties keep the survey's order.
    ranked.sort_by(|(a, _), (b, _)| b.assembly.cmp(&a.assembly).then(a.cycles.total_cmp(&b.cycles)));
    let (described, candidates) = ranked.into_iter().unzip();
    let shape = Shape::of(&request.prime);
    let explanation = Explanation {
        prime: PrimeReport::of(prime),
        shape: shape.to_string(),
        kinds: shape.kinds().into_iter().map(String::from).collect(),
        two_adicity: shape.two_adicity().into(),
        target,
        word,
        candidates: described,
        refusals,
        notes: Vec::new(),
    };
    Ok(Ranking { request, candidates, explanation })
}

/// The cost of `function` as assembly, if `back_end` takes it and can compile it.
pub(crate) fn assembly_cost(back_end: Option<&BackEnd>, function: &Function) -> Option<Estimate> {
    let name = function.name.strip_prefix(SCALAR_PREFIX).unwrap_or(&function.name);
    let back_end = back_end.filter(|back_end| back_end.kernels.contains(&name) || is_piece(function))?;
    function.kernel().and_then(|_| (back_end.estimate)(function))
}

fn describe(candidate: &Candidate, back_end: Option<&BackEnd>, word: u32) -> report::Candidate {
    let assembly =
        assembly_cost(back_end, &candidate.mul).and_then(|mul| Some((mul, assembly_cost(back_end, &candidate.sqr)?)));
    let (mul, sqr) = assembly
        .unwrap_or_else(|| (portable::estimate(&candidate.mul, word), portable::estimate(&candidate.sqr, word)));
    let cost = |estimate: Estimate| Cost { products: estimate.products, cycles: round(estimate.cycles) };
    report::Candidate {
        strategy: candidate.strategy.into(),
        limbs: candidate.limbs(),
        radix: candidate.radix,
        weights: candidate.element.weights(),
        saturated: candidate.is_saturated(),
        spare_bits: candidate.spare_bits() as i64,
        montgomery_bits: candidate.element.montgomery_bits,
        product: candidate.product.into(),
        reduction: candidate.reduction.into(),
        carry: candidate.carry.into(),
        assembly: assembly.is_some(),
        mul: cost(mul),
        sqr: cost(sqr),
        cycles: round(MUL_SHARE * mul.cycles + (1.0 - MUL_SHARE) * sqr.cycles),
        formula_cycles: None,
    }
}
