//! Surveys the ways to build a field, and ranks them by estimated time.

mod explain;
mod pins;
mod survey;

use limbsmith_ir::{Capabilities, Function, Module};
use limbsmith_machine::Estimate;
use limbsmith_prime::Prime;
use limbsmith_synth::{Basis, Candidate, Refusal, Request};

pub use self::explain::explain;
pub(crate) use self::survey::SCMUL;
use crate::additions::{Additions, MUL_SHARE};
use crate::assembly::{BackEnd, back_end, is_offered};
use crate::choices::{Code, Compat};
use crate::cpu::{CostModel, Cpu};
use crate::error::Error;
use crate::language::Language;
use crate::options::Options;
use crate::subject::Subject;
use crate::target::Target;

/// Formulas take long to compile, so only this many finalists have theirs estimated.
const FINALISTS: usize = 10;
const FINALISTS_OF_A_LAYOUT: usize = 3;
/// A finalist's products are not slower than the best by more than this factor.
const FINALIST_MARGIN: f64 = 1.4;

/// Of the candidates with spare bits, only this many are estimated as assembly, which takes far longer than as C.
const UNSATURATED_IN_ASSEMBLY: usize = 4;
/// On a target with assembly, C counts as this much slower than its estimate, since its speed rests on the compiler.
const C_HANDICAP: f64 = 1.05;
/// Fiat's tight bounds give any chain but the sequential one more carries, which rustc overlaps less than estimated.
const FIAT_HANDICAP: f64 = 1.15;
/// Aligned columns put that sequential chain on single words. They measure faster than their near rivals in the model, so
/// they count as this share of their estimate.
const FIAT_ALIGNED_SHARE: f64 = 0.9;

/// A candidate, and what is expected of it.
pub(crate) struct Ranked {
    pub candidate: Candidate,
    pub code: Code,
    /// Of a multiplication and of a squaring.
    estimates: [Estimate; 2],
    /// Only a finalist has this.
    formula_cycles: Option<f64>,
}

/// The candidates for one request.
pub(crate) struct Ranking {
    pub request: Request,
    /// Best first. There is at least one.
    pub ranked: Vec<Ranked>,
    /// It is `portable` if the back end that was asked for can compile no candidate.
    pub target: Target,
    /// What they were chosen for.
    pub cpu: Option<Cpu>,
    /// Where the result is less than the options asked for.
    pub notes: Vec<String>,
    refusals: Vec<Refusal>,
    /// Whether the target can compile any of them.
    has_assembly: bool,
    cost_model: CostModel,
}

/// A candidate with its cost models. It owns what a [`Basis`] borrows.
pub(crate) struct Prices<'a> {
    request: &'a Request,
    candidate: &'a Candidate,
    costs: Box<dyn Fn(&Function) -> f64>,
    formula_costs: Box<dyn Fn(&Function) -> f64>,
}

impl Prices<'_> {
    pub fn basis(&self) -> Basis<'_> {
        let Self { request, candidate, costs, formula_costs } = self;
        Basis { request, candidate, costs, formula_costs }
    }
}

/// Ranks by the time of the options' formulas and tower, or where there are none, of the products.
pub(crate) fn rank(prime: &Prime, options: &Options) -> Result<Ranking, Error> {
    let additions = Additions::of(Subject::Field(prime), options)?;
    let mut ranking = rank_by_products(prime, "", options)?;
    let has_arrays = options.slices || options.lanes.is_some();
    ranking.suit_use(options, has_arrays);
    // Another element may suit the formulas better, but slices need the shortest, and vectors load one word as it is.
    let best = ranking.best();
    let keeps_element = has_arrays && (best.fits_four_bytes() || best.candidate.limbs() == 1);
    if !additions.is_empty() && !keeps_element {
        ranking.rank_finalists(|basis| additions.cycles(basis));
    }
    Ok(ranking)
}

/// Ranks by the time of a multiplication and a squaring alone. `prefix` starts the names of the field's types.
pub(crate) fn rank_by_products(prime: &Prime, prefix: &'static str, options: &Options) -> Result<Ranking, Error> {
    let (target, note) = options.resolve_target()?;
    let cpu = Cpu::of(target, options.cpu)?;
    let mut ranking = rank_for(target, cpu, (prime, prefix), options)?;
    ranking.notes.extend(note);
    if ranking.back_end().is_some() && options.code.is_none() && !ranking.has_assembly {
        drop(ranking);
        ranking = rank_for(Target::Portable, cpu, (prime, prefix), options)?;
        let note = format!("the {target} back end can compile no candidate for this prime and these options");
        ranking.notes.push(format!("{note}, so the code is portable {}", options.language));
    }
    let pin = options.schedule.map(|_| "--schedule").or(options.code.filter(|&code| code != Code::C).map(|_| "--code"));
    match pin {
        Some(pin) if ranking.best().code == Code::C => Err(Error::Options(format!(
            "{pin} asks for assembly, and --target {target} has none for this prime and these options"
        ))),
        _ => Ok(ranking),
    }
}

impl Ranked {
    fn fits_four_bytes(&self) -> bool {
        self.candidate.limbs() as u32 * self.candidate.element.bits <= 32
    }

    /// The estimated cycles of a typical mix of multiplications and squarings.
    fn cycles(&self) -> f64 {
        let [mul, sqr] = self.estimates;
        round(MUL_SHARE * mul.cycles + (1.0 - MUL_SHARE) * sqr.cycles)
    }

    fn handicap(&self) -> f64 {
        if self.code == Code::Assembly { 1.0 } else { C_HANDICAP }
    }

    fn score(&self) -> f64 {
        self.cycles() * self.handicap()
    }
}

impl Ranking {
    pub fn best(&self) -> &Ranked {
        &self.ranked[0]
    }

    pub fn word(&self) -> u32 {
        self.request.capabilities.word
    }

    /// Those of the best candidate.
    pub fn prices(&self) -> Prices<'_> {
        self.prices_of(self.best())
    }

    fn prices_of<'a>(&'a self, ranked: &'a Ranked) -> Prices<'a> {
        let (back_end, word, model) = (self.back_end_of(ranked), self.word(), self.cost_model);
        let as_c = move |kernel: &Function| model(kernel, word).cycles;
        let alone = move |kernel: &Function| back_end.and_then(|it| assembly_cost(it, kernel)).map(|it| it.cycles);
        let in_formula = move |kernel: &Function| back_end.and_then(|it| it.throughput(kernel));
        Prices {
            request: &self.request,
            candidate: &ranked.candidate,
            costs: Box::new(move |kernel| alone(kernel).unwrap_or_else(|| as_c(kernel))),
            formula_costs: Box::new(move |kernel| in_formula(kernel).unwrap_or_else(|| as_c(kernel))),
        }
    }

    /// That of the target.
    pub fn back_end(&self) -> Option<&'static dyn BackEnd> {
        back_end(self.target, self.cpu)
    }

    /// That of the target, if the candidate is assembly.
    pub fn back_end_of(&self, ranked: &Ranked) -> Option<&'static dyn BackEnd> {
        self.back_end().filter(|_| ranked.code == Code::Assembly)
    }

    /// The functions of `module`, which is built on the best candidate, that become assembly.
    pub fn assembly(&self, module: &Module, options: &Options) -> Vec<String> {
        self.back_end_of(self.best()).map_or(Vec::new(), |back_end| back_end.functions(module, options))
    }

    /// Puts the best few of each layout first, in the order of `cycles`. Room for unreduced sums can outweigh a
    /// slower multiplication.
    pub fn rank_finalists(&mut self, cycles: impl Fn(Basis) -> f64) {
        let (best_cycles, best_limbs) = (self.best().cycles(), self.best().candidate.limbs());
        let mut all = std::mem::take(&mut self.ranked);
        let mut finalists: Vec<&Candidate> = Vec::new();
        for ranked in &mut all {
            let candidate = &ranked.candidate;
            let on_layout = || finalists.iter().filter(|other| other.element == candidate.element);
            // The order of the carries hardly bears on how large the operands may be.
            let is_alike =
                |other: &&Candidate| (other.product, other.reduction) == (candidate.product, candidate.reduction);
            let is_close =
                ranked.cycles() <= best_cycles * FINALIST_MARGIN && (best_limbs > 1 || candidate.limbs() == 1);
            let has_room = finalists.len() < FINALISTS && on_layout().count() < FINALISTS_OF_A_LAYOUT;
            // A formula is priced by its operations, which misses the spills of Karatsuba on full words.
            let is_beaten = candidate.product == "karatsuba" && candidate.is_saturated() && on_layout().count() > 0;
            if is_close && has_room && !is_beaten && !on_layout().any(is_alike) {
                let estimate = cycles(self.prices_of(ranked).basis());
                ranked.formula_cycles = Some(round(estimate));
                finalists.push(candidate);
            }
        }
        let key = |ranked: &Ranked| ranked.formula_cycles.unwrap_or(f64::INFINITY) * ranked.handicap();
        all.sort_by(|a, b| key(a).total_cmp(&key(b)));
        self.ranked = all;
        self.follow_best();
    }

    /// Moves down the methods that a chain of calls flatters, where the options ask for another use.
    fn suit_use(&mut self, options: &Options, has_arrays: bool) {
        if options.compat == Some(Compat::Fiat) && options.language != Language::Go {
            let handicap = |Ranked { candidate, .. }: &Ranked| match (candidate.reduction, candidate.carry) {
                ("aligned", "sequential") => FIAT_ALIGNED_SHARE,
                (_, "sequential") => 1.0,
                _ if options.language == Language::Rust => FIAT_HANDICAP,
                _ => 1.0,
            };
            self.ranked.sort_by(|a, b| (a.score() * handicap(a)).total_cmp(&(b.score() * handicap(b))));
        }
        // The products of an array do not wait for each other, so none is worth an extra multiplication.
        if has_arrays && self.best().candidate.limbs() == 1 {
            self.ranked.sort_by_key(|ranked| ranked.candidate.reduction == "premultiplied");
        }
        self.follow_best();
    }

    /// Divsteps are assembly only beside a field that is.
    fn follow_best(&mut self) {
        let capabilities = self.back_end_of(self.best()).map(BackEnd::capabilities);
        self.request.capabilities.schedules_divsteps = capabilities.is_some_and(|it| it.schedules_divsteps);
    }
}

fn round(cycles: f64) -> f64 {
    (cycles * 100.0).round() / 100.0
}

fn rank_for(
    target: Target,
    cpu: Option<Cpu>,
    (prime, prefix): (&Prime, &'static str),
    options: &Options,
) -> Result<Ranking, Error> {
    let back_end = back_end(target, cpu);
    let word = options.word.or(cpu.map(|cpu| options.language.nearest_word(cpu.entry().word))).unwrap_or(64);
    let mut capabilities = back_end.map_or(Capabilities::plain(word, 1), |it| it.capabilities_in(options.language));
    capabilities.loops_in_assembly &= options.code != Some(Code::C);
    let request = Request {
        prime: prime.value().clone().into(),
        capabilities,
        optimize: options.goal(),
        pins: options.pins(word)?,
        prefix,
    };
    let survey = survey::survey(options, &request)?;
    if survey.candidates.is_empty() {
        return Err(pins::refusal(options, &request, &survey.refusals));
    }
    let cost_model = cpu.map_or(options.language.cost_model(), |cpu| cpu.entry().cost_model);
    let as_c = |candidate: Candidate| {
        let estimates = [&candidate.mul, &candidate.sqr].map(|kernel| cost_model(kernel, word));
        Ranked { candidate, code: Code::C, estimates, formula_cycles: None }
    };
    let mut ranked: Vec<Ranked> = survey.candidates.into_iter().map(as_c).collect();
    sort(&mut ranked);
    let has_assembly = back_end.is_some_and(|back_end| offer_assembly(&mut ranked, back_end, options));
    // One limb, or four bytes, make arrays of elements as small as can be, which no estimate of one operation sees.
    ranked.sort_by_key(|ranked| (ranked.candidate.limbs() > 1, !ranked.fits_four_bytes()));
    // A limb that is shorter than a word is left to the compiler, but the target keeps its vectors.
    let has_assembly = has_assembly || back_end.is_some() && ranked[0].candidate.element.bits < word;
    let (notes, refusals) = (Vec::new(), survey.refusals);
    let mut ranking = Ranking { request, ranked, target, cpu, notes, refusals, has_assembly, cost_model };
    ranking.follow_best();
    Ok(ranking)
}

/// The sort is stable, so ties keep the survey's order.
fn sort(ranked: &mut [Ranked]) {
    ranked.sort_by(|a, b| a.score().total_cmp(&b.score()));
}

/// Turns to assembly those candidates that are better so, and returns whether any can be compiled.
fn offer_assembly(all: &mut Vec<Ranked>, back_end: &dyn BackEnd, options: &Options) -> bool {
    let is_pinned = options.code == Some(Code::Assembly) || options.schedule.is_some();
    let (mut unsaturated, mut compiles) = (0, false);
    for ranked in all.iter_mut().filter(|_| options.code != Some(Code::C)) {
        let is_saturated = ranked.candidate.is_saturated();
        if !is_saturated && unsaturated == UNSATURATED_IN_ASSEMBLY {
            continue;
        }
        let Some(mul) = assembly_cost(back_end, &ranked.candidate.mul) else { continue };
        let Some(sqr) = assembly_cost(back_end, &ranked.candidate.sqr) else { continue };
        (unsaturated, compiles) = (unsaturated + usize::from(!is_saturated), true);
        let (score_as_c, estimates_as_c) = (ranked.score(), ranked.estimates);
        (ranked.code, ranked.estimates) = (Code::Assembly, [mul, sqr]);
        // The speed of a chain of carries in C depends on the compiler, so assembly is the safer choice.
        let has_carry_chains = is_saturated && ranked.candidate.limbs() > 1;
        if !is_pinned && !has_carry_chains && ranked.score() >= score_as_c {
            (ranked.code, ranked.estimates) = (Code::C, estimates_as_c);
        }
    }
    if is_pinned && compiles {
        all.retain(|ranked| ranked.code == Code::Assembly);
    }
    sort(all);
    compiles
}

/// The cost of `function` as assembly, if `back_end` takes it and can compile it.
fn assembly_cost(back_end: &dyn BackEnd, function: &Function) -> Option<Estimate> {
    (function.kernel().is_some() && is_offered(function)).then(|| back_end.estimate(function))?
}
