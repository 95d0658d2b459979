//! The search for an addition chain. It is deterministic, and its work is bounded whatever the exponent.
//!
//! A chain has three parts: a [`Sequence`] of small odd digits; runs of ones that grow from the longest run among
//! those; and a pass down the exponent, which multiplies in digits and runs. Given the first two, dynamic
//! programming finds the best pass. The search tries digits from sliding windows of each width, drops those that do
//! not pay, and tries short chains of lengths to each of the exponent's longest runs.

use std::collections::{BTreeSet, HashMap};

use num_bigint::BigInt;

use super::lengths;
use super::small::{self, Sequence};
use crate::api::Costs;

/// How many bits all the passes of a search may cover.
const MAX_WORK: usize = 1 << 20;
/// How many chains of lengths are tried for each number of steps.
const LENGTH_CHAINS: usize = 24;

/// An exponent that the pass can multiply in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Factor {
    Digit(u32),
    /// 2^length − 1
    Run(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Chain {
    pub digits: Sequence,
    /// The lengths of the runs, rising: first those among the digits, then each from the one before and another.
    pub runs: Vec<u32>,
    pub seeds: usize,
    /// The exponent as factors, each with the place of its lowest bit, from the top.
    pub pass: Vec<(Factor, u32)>,
}

impl Chain {
    pub fn multiplications(&self) -> usize {
        self.digits.links.len() + self.runs.len() - self.seeds + self.pass.len() - 1
    }

    pub fn squarings(&self) -> usize {
        self.digits.squarings() + (self.runs[self.runs.len() - 1] - self.runs[self.seeds - 1] + self.pass[0].1) as usize
    }

    pub fn cycles(&self, costs: &Costs) -> f64 {
        self.multiplications() as f64 * costs.mul + self.squarings() as f64 * costs.sqr
    }

    /// The digits that the pass uses, rising.
    fn used_digits(&self) -> Vec<u32> {
        let digit = |&(factor, _): &(Factor, u32)| if let Factor::Digit(digit) = factor { Some(digit) } else { None };
        self.pass.iter().filter_map(digit).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// The best chain found with at most `table_len` digits, unless it has more than `limit` multiplications.
pub(super) fn search(exponent: &BigInt, costs: &Costs, table_len: usize, limit: usize) -> Option<Chain> {
    let mut search = Search::new(exponent, costs, table_len);
    let targets = search.run_targets();
    // With every digit and every run at hand, the pass is as short as it can be.
    let all_digits: Vec<u32> = (1..1 << small::BITS).step_by(2).collect();
    if search.pass(&all_digits, &search.long_runs()).len() > limit {
        return None;
    }
    let mut drafts = Vec::new();
    for &target in &targets {
        for width in 1..=table_len.ilog2() + 2 {
            let digits: Vec<u32> = (1..1 << width).step_by(2).collect();
            let runs = lengths::chains(&[1], target, 0).swap_remove(0);
            let pass = search.pass(&digits, &runs);
            let draft = Chain { digits: Sequence::reaching(&[]), runs, seeds: 0, pass };
            drafts.extend(search.complete(&draft.used_digits(), target, 1).map(|chain| (chain, target)));
        }
    }
    drafts.sort_by(|a, b| a.0.cycles(costs).total_cmp(&b.0.cycles(costs)));
    drafts.dedup_by(|a, b| a.0.digits == b.0.digits && a.1 == b.1);
    let improved = drafts.into_iter().map(|(chain, target)| search.improve(chain, target));
    improved.min_by(|a, b| a.cycles(costs).total_cmp(&b.cycles(costs))).filter(|chain| chain.multiplications() <= limit)
}

struct Search<'a> {
    costs: &'a Costs,
    table_len: usize,
    /// For each bit, how many ones there are from it downward.
    ones: Vec<u32>,
    /// For each bit, the `small::BITS` bits from it downward.
    windows: Vec<u32>,
    work: usize,
    length_chains: HashMap<(Vec<u32>, u32), Vec<Vec<u32>>>,
}

impl<'a> Search<'a> {
    fn new(exponent: &BigInt, costs: &'a Costs, table_len: usize) -> Self {
        let (mut ones, mut windows, mut run, mut window) = (Vec::new(), Vec::new(), 0, 0);
        for bit in (0..exponent.bits()).map(|place| u32::from(exponent.bit(place))) {
            (run, window) = (bit * (run + 1), window >> 1 | bit << (small::BITS - 1));
            ones.push(run);
            windows.push(window);
        }
        Self { costs, table_len, ones, windows, work: 0, length_chains: HashMap::new() }
    }

    /// The lengths of the whole runs that no digit covers, rising.
    fn long_runs(&self) -> Vec<u32> {
        let is_top = |&place: &usize| self.ones.get(place + 1).is_none_or(|&above| above == 0);
        let runs = (0..self.ones.len()).filter(is_top).map(|place| self.ones[place]).filter(|&run| run > small::BITS);
        runs.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The lengths worth building a run up to; 1 stands for none.
    fn run_targets(&self) -> Vec<u32> {
        let leading = self.ones[self.ones.len() - 1];
        let longest = self.long_runs().last().copied().unwrap_or(1);
        let mut targets = BTreeSet::from([1, leading]);
        if longest > leading {
            // Only the leading run shares its squarings with the pass, so a later one is best taken in pieces.
            let pieces = longest.isqrt();
            targets.extend([pieces / 2, pieces * 3 / 4, pieces, pieces * 3 / 2].map(|count| longest / count.max(1)));
            targets.extend([pieces.next_power_of_two(), pieces.next_power_of_two() * 3 / 2]);
        }
        targets.into_iter().rev().collect()
    }

    /// The cheapest way to write the exponent with these digits and runs. One of the digits is 1.
    fn pass(&mut self, digits: &[u32], runs: &[u32]) -> Vec<(Factor, u32)> {
        let bits = self.ones.len();
        self.work += bits;
        let mut is_digit = [false; 1 << small::BITS];
        digits.iter().for_each(|&digit| is_digit[digit as usize] = true);
        // For the lowest i bits: the least cycles, and the factor at their top with its width.
        let mut best = vec![(0.0, Factor::Digit(0), 1); bits + 1];
        for len in 1..=bits {
            let (ones, window) = (self.ones[len - 1], self.windows[len - 1]);
            best[len].0 = if ones == 0 { best[len - 1].0 } else { f64::INFINITY };
            let mut offer = |factor, width: u32| {
                let below = len - width as usize;
                let cycles = best[below].0 + if len == bits { below as f64 * self.costs.sqr } else { self.costs.mul };
                if cycles < best[len].0 {
                    best[len] = (cycles, factor, width);
                }
            };
            if ones > 0 {
                let widths = (1..=small::BITS.min(len as u32)).map(|width| (window >> (small::BITS - width), width));
                widths
                    .filter(|&(digit, _)| is_digit[digit as usize])
                    .for_each(|(digit, width)| offer(Factor::Digit(digit), width));
                runs.iter().take_while(|&&run| run <= ones).for_each(|&run| offer(Factor::Run(run), run));
            }
        }
        let (mut pass, mut len) = (Vec::new(), bits);
        while len > 0 {
            let (_, factor, width) = best[len];
            len -= width as usize;
            pass.extend((factor != Factor::Digit(0)).then_some((factor, len as u32)));
        }
        pass
    }

    /// The best chain with these rising digits and a run of `target` ones, among `tries` chains of lengths.
    fn complete(&mut self, digits: &[u32], target: u32, tries: usize) -> Option<Chain> {
        let sequence = Sequence::reaching(digits);
        let digits: Vec<u32> = sequence.digits().collect();
        if digits.len() > self.table_len {
            return None;
        }
        let mut seeds: Vec<u32> =
            digits.iter().filter(|&&digit| digit & (digit + 1) == 0).map(|digit| digit.count_ones()).collect();
        seeds.sort_unstable();
        let key = (seeds.clone(), target);
        if !self.length_chains.contains_key(&key) {
            self.work += if target > 2 * small::BITS { lengths::MAX_VISITS } else { 0 };
            self.length_chains.insert(key.clone(), lengths::chains(&seeds, target, LENGTH_CHAINS));
        }
        let options: Vec<Vec<u32>> = self.length_chains[&key].iter().take(tries).cloned().collect();
        let costs = self.costs;
        let chains = options.into_iter().map(|longer| {
            let pass = self.pass(&digits, &longer);
            Chain { digits: sequence.clone(), runs: [&seeds[..], &longer].concat(), seeds: seeds.len(), pass }
        });
        chains.min_by(|a, b| a.cycles(costs).total_cmp(&b.cycles(costs)))
    }

    /// Drops or adds one digit at a time, while that helps and work is left.
    fn improve(&mut self, mut best: Chain, target: u32) -> Chain {
        // Where the pass is long, the digits matter more than the choice among chains of lengths.
        let tries = if best.pass.len() < 24 { usize::MAX } else { 2 };
        loop {
            let (digits, before) = (best.used_digits(), best.cycles(self.costs));
            let runs = (2..=6).map(|length| (1 << length) - 1);
            let others = (3..if tries == 2 { 64 } else { 0 }).step_by(2);
            let changes = [0]
                .into_iter()
                .chain(digits.iter().copied())
                .chain(runs.chain(others).filter(|digit| !digits.contains(digit)));
            for change in changes {
                if self.work > MAX_WORK {
                    return best;
                }
                let changed = &digits.iter().copied().collect::<BTreeSet<_>>() ^ &BTreeSet::from([change]);
                let changed: Vec<u32> = changed.into_iter().filter(|&digit| digit > 1).collect();
                let other = self.complete(&changed, target, tries);
                best = other.filter(|other| other.cycles(self.costs) < best.cycles(self.costs)).unwrap_or(best);
            }
            if best.cycles(self.costs) >= before {
                return best;
            }
        }
    }
}
