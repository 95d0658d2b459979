//! Surveys the ways to build a field, and ranks them by estimated time.

use std::str::FromStr;

use limbsmith_ir::{Capabilities, Function};
use limbsmith_machine::Estimate;
use limbsmith_synth::formula::Compiler;
use limbsmith_synth::{Candidate, Request, Shape};
use serde::{Deserialize, Serialize};

use crate::assembly::{BackEnd, is_offered};
use crate::formula::Additions;
use crate::language::CostModel;
use crate::report::{self, Cost, Explanation, PrimeReport, Refusal};
use crate::{Cpu, Error, Options, Prime, Target};

/// The share of multiplications among the products of a typical curve operation. The rest are squarings.
pub(crate) const MUL_SHARE: f64 = 0.6;

/// Formulas are compiled for this many candidates, with this many on one layout, if their products are not slower
/// than the best by more than this factor.
const FINALISTS: usize = 10;
const FINALISTS_OF_A_LAYOUT: usize = 3;
const FINALIST_MARGIN: f64 = 1.4;

/// Of the candidates with spare bits, only this many are estimated as assembly, which takes far longer than as C.
const UNSATURATED_IN_ASSEMBLY: usize = 4;
/// On a target with assembly, C counts as this much slower than its estimate, since its speed rests on the compiler.
const C_HANDICAP: f64 = 1.05;

/// What the arithmetic is written in, on a target that has assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The output language, as on the portable target.
    C,
    /// The target's assembly.
    Assembly,
}

impl Code {
    pub(crate) fn of(candidate: &report::Candidate) -> Self {
        if candidate.assembly { Self::Assembly } else { Self::C }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Assembly => "assembly",
        }
    }
}

impl FromStr for Code {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = [Self::C, Self::Assembly].into_iter().find(|code| code.name().eq_ignore_ascii_case(name));
        known.ok_or(Error::Options("the choices are c and assembly".into()))
    }
}

/// The pins of the best candidate that only a target with assembly has, each after a space.
pub(crate) fn code_pins(explanation: &Explanation, options: &Options) -> String {
    let code =
        explanation.target.back_end().map(|_| format!(" --code {}", Code::of(&explanation.candidates[0]).name()));
    code.into_iter().chain(options.schedule.map(|schedule| format!(" --schedule {schedule}"))).collect()
}

/// The candidates for one request, best first. There is at least one.
pub(crate) struct Ranking {
    pub request: Request,
    pub candidates: Vec<Candidate>,
    /// Describes the candidates in the same order.
    pub explanation: Explanation,
    /// What they were chosen for.
    pub cpu: Option<Cpu>,
    /// Whether the target can compile any of them.
    has_assembly: bool,
    estimate: CostModel,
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
    let cpu = Cpu::of(target, options.cpu)?;
    let mut ranking = rank_for(target, cpu, prime, options)?;
    ranking.explanation.notes.extend(note);
    if target.back_end().is_some() && options.code.is_none() && !ranking.has_assembly {
        ranking = rank_for(Target::Portable, cpu, prime, options)?;
        let note = format!("the {target} back end can compile no candidate for this prime and these options");
        ranking.explanation.notes.push(format!("{note}, so the code is portable {}", options.language));
    }
    let pin = options.schedule.map(|_| "--schedule").or(options.code.filter(|&code| code != Code::C).map(|_| "--code"));
    match pin {
        Some(pin) if !ranking.explanation.candidates[0].assembly => Err(Error::Options(format!(
            "{pin} asks for assembly, and --target {target} has none for this prime and these options"
        ))),
        _ => Ok(ranking),
    }
}

impl Ranking {
    /// Compiles formulas for the best candidate.
    pub fn compiler<'a>(&'a self, costs: &'a dyn Fn(&Function) -> f64) -> Compiler<'a> {
        Compiler { request: &self.request, candidate: &self.candidates[0], costs }
    }

    /// The estimated cycles of a kernel of the best candidate.
    pub fn costs(&self) -> impl Fn(&Function) -> f64 + use<> {
        let (back_end, word) = (self.back_end_of(&self.explanation.candidates[0]), self.explanation.word);
        let estimate = self.estimate;
        move |kernel| assembly_cost(back_end, kernel).unwrap_or_else(|| estimate(kernel, word)).cycles
    }

    /// As `costs`, for a kernel inside a formula, where its neighbours hide its latency.
    pub fn formula_costs(&self) -> impl Fn(&Function) -> f64 + use<> {
        self.formula_costs_of(&self.explanation.candidates[0])
    }

    fn formula_costs_of(&self, described: &report::Candidate) -> impl Fn(&Function) -> f64 + use<> {
        let (back_end, word) = (self.back_end_of(described), self.explanation.word);
        let estimate = self.estimate;
        move |kernel| {
            let fused = back_end.and_then(|back_end| back_end.throughput(kernel));
            fused.unwrap_or_else(|| estimate(kernel, word).cycles)
        }
    }

    pub fn back_end(&self) -> Option<&'static dyn BackEnd> {
        self.explanation.target.back_end_for(self.cpu)
    }

    fn back_end_of(&self, described: &report::Candidate) -> Option<&'static dyn BackEnd> {
        self.back_end().filter(|_| described.assembly)
    }

    /// Puts the best few of each layout first, in the order of `cycles`. Room for unreduced sums can outweigh a
    /// slower multiplication.
    pub fn rank_finalists(&mut self, cycles: impl Fn(&Compiler) -> f64) {
        let best = self.explanation.candidates[0].clone();
        let mut ranked: Vec<_> = self.explanation.candidates.drain(..).zip(self.candidates.drain(..)).collect();
        let mut finalists: Vec<&Candidate> = Vec::new();
        for (described, candidate) in &mut ranked {
            let on_layout = || finalists.iter().filter(|other| other.element == candidate.element);
            // The order of the carries hardly bears on how large the operands may be.
            let is_alike =
                |other: &&Candidate| (other.product, other.reduction) == (candidate.product, candidate.reduction);
            let is_close =
                described.cycles <= best.cycles * FINALIST_MARGIN && (best.limbs > 1 || described.limbs == 1);
            let has_room = finalists.len() < FINALISTS && on_layout().count() < FINALISTS_OF_A_LAYOUT;
            if is_close && has_room && !on_layout().any(is_alike) {
                let costs = self.formula_costs_of(described);
                described.formula_cycles =
                    Some(round(cycles(&Compiler { request: &self.request, candidate, costs: &costs })));
                finalists.push(candidate);
            }
        }
        let key =
            |described: &report::Candidate| described.formula_cycles.unwrap_or(f64::INFINITY) * handicap(described);
        ranked.sort_by(|(a, _), (b, _)| key(a).total_cmp(&key(b)));
        (self.explanation.candidates, self.candidates) = ranked.into_iter().unzip();
    }
}

fn handicap(described: &report::Candidate) -> f64 {
    if described.assembly { 1.0 } else { C_HANDICAP }
}

fn round(cycles: f64) -> f64 {
    (cycles * 100.0).round() / 100.0
}

fn rank_for(target: Target, cpu: Option<Cpu>, prime: &Prime, options: &Options) -> Result<Ranking, Error> {
    let back_end = target.back_end_for(cpu);
    let word = options.word.or(cpu.map(|cpu| options.language.nearest_word(cpu.word()))).unwrap_or(64);
    let request = Request {
        prime: prime.value().clone().into(),
        capabilities: back_end.map_or(Capabilities::plain(word, 1), BackEnd::capabilities),
        optimize: options.goal(),
        pins: options.pins(word)?,
    };
    let survey = crate::compat::survey(options, &request)?;
    if survey.candidates.is_empty() {
        return Err(crate::pins::refusal(options, &request, &survey.refusals));
    }
    let refusals: Vec<Refusal> =
        survey.refusals.into_iter().map(|refusal| Refusal { method: refusal.method, reason: refusal.reason }).collect();

    let estimate = cpu.map_or(options.language.cost_model(), Cpu::cost_model);
    let mut ranked = estimate_all(survey.candidates, word, estimate);
    let has_assembly = back_end.is_some_and(|back_end| offer_assembly(&mut ranked, back_end, options));
    // Arrays of elements are then as small as can be, which no estimate of one operation sees.
    ranked.sort_by_key(|(described, _)| described.limbs > 1);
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
    Ok(Ranking { request, candidates, explanation, cpu, has_assembly, estimate })
}

fn score(described: &report::Candidate) -> f64 {
    described.cycles * handicap(described)
}

/// The sort is stable, so ties keep the survey's order.
fn sort(ranked: &mut [(report::Candidate, Candidate)]) {
    ranked.sort_by(|(a, _), (b, _)| score(a).total_cmp(&score(b)));
}

/// The candidates as plain C, best first.
fn estimate_all(candidates: Vec<Candidate>, word: u32, model: CostModel) -> Vec<(report::Candidate, Candidate)> {
    let estimate = |candidate: Candidate| {
        let costs = [&candidate.mul, &candidate.sqr].map(|kernel| model(kernel, word));
        (describe(&candidate, Code::C, costs), candidate)
    };
    let mut ranked: Vec<_> = candidates.into_iter().map(estimate).collect();
    sort(&mut ranked);
    ranked
}

/// Turns to assembly those candidates that are better so, and returns whether any can be compiled.
fn offer_assembly(ranked: &mut Vec<(report::Candidate, Candidate)>, back_end: &dyn BackEnd, options: &Options) -> bool {
    let is_pinned = options.code == Some(Code::Assembly) || options.schedule.is_some();
    let (mut unsaturated, mut compiles) = (0, false);
    for (described, candidate) in ranked.iter_mut().filter(|_| options.code != Some(Code::C)) {
        if !described.saturated && unsaturated == UNSATURATED_IN_ASSEMBLY {
            continue;
        }
        let Some(mul) = assembly_cost(Some(back_end), &candidate.mul) else { continue };
        let Some(sqr) = assembly_cost(Some(back_end), &candidate.sqr) else { continue };
        let assembly = describe(candidate, Code::Assembly, [mul, sqr]);
        (unsaturated, compiles) = (unsaturated + usize::from(!described.saturated), true);
        // Chains of carries in C are up to twice as slow with one compiler as with another.
        if is_pinned || described.saturated && described.limbs > 1 || score(&assembly) < score(described) {
            *described = assembly;
        }
    }
    if is_pinned && compiles {
        ranked.retain(|(described, _)| described.assembly);
    }
    sort(ranked);
    compiles
}

/// The cost of `function` as assembly, if `back_end` takes it and can compile it.
pub(crate) fn assembly_cost(back_end: Option<&dyn BackEnd>, function: &Function) -> Option<Estimate> {
    back_end.filter(|_| function.kernel().is_some() && is_offered(function))?.estimate(function)
}

fn describe(candidate: &Candidate, code: Code, [mul, sqr]: [Estimate; 2]) -> report::Candidate {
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
        assembly: code == Code::Assembly,
        mul: cost(mul),
        sqr: cost(sqr),
        cycles: round(MUL_SHARE * mul.cycles + (1.0 - MUL_SHARE) * sqr.cycles),
        formula_cycles: None,
    }
}
