//! Chains for runs of ones.
//!
//! From a^(2^m − 1) and a^(2^k − 1), k squarings and a multiplication give a^(2^(m + k) − 1). So an addition chain
//! for the length in which each step adds to the last member wastes no squaring.

/// How many partial chains one search may visit.
pub(super) const MAX_VISITS: usize = 20_000;

/// Short chains that go on from the rising `seeds` to `target`, without the seeds. There is at least one.
/// It gives up to `wanted` of the least length, and as many that are one longer.
pub(super) fn chains(seeds: &[u32], target: u32, wanted: usize) -> Vec<Vec<u32>> {
    let fallback = by_halving(seeds, target);
    let mut search = Search { chain: seeds.to_vec(), seeds: seeds.len(), target, visits: 0, found: Vec::new() };
    for steps in 1..=fallback.len() + 1 {
        let before = search.found.len();
        search.extend(steps, before + wanted);
        if before > 0 {
            break;
        }
    }
    search.found.push(fallback);
    search.found
}

/// Halves the target where it is even, and else takes the largest odd seed from it.
fn by_halving(seeds: &[u32], mut target: u32) -> Vec<u32> {
    let last = seeds[seeds.len() - 1];
    let mut chain = Vec::new();
    while target > last {
        chain.push(target);
        let is_close = target < 2 * last;
        let fits = |&&seed: &&u32| target - seed >= last && (is_close || seed % 2 == 1);
        target = if target.is_multiple_of(2) && !is_close {
            target / 2
        } else {
            target - seeds.iter().rfind(fits).unwrap_or(&1)
        };
    }
    chain.reverse();
    chain
}

struct Search {
    chain: Vec<u32>,
    seeds: usize,
    target: u32,
    visits: usize,
    found: Vec<Vec<u32>>,
}

impl Search {
    /// Tries to reach the target in just `steps` more steps, until `limit` chains are found.
    fn extend(&mut self, steps: usize, limit: usize) {
        let last = self.chain[self.chain.len() - 1];
        self.visits += 1;
        if steps == 1 {
            if self.target > last && self.chain.contains(&(self.target - last)) {
                self.found.push([&self.chain[self.seeds..], &[self.target]].concat());
            }
            return;
        }
        for place in (0..self.chain.len()).rev() {
            let next = last + self.chain[place];
            // Unless only doublings follow, the most is to add `last` and then double.
            let (doubled, most) = (u64::from(next) << (steps - 1), u64::from(next + last) << (steps - 2));
            if doubled < self.target.into() || self.found.len() >= limit || self.visits > MAX_VISITS {
                return;
            }
            let can_reach = self.target.trailing_zeros() > 0 || most.max(doubled / 4 * 3) >= self.target.into();
            if next < self.target && can_reach {
                self.chain.push(next);
                self.extend(steps - 1, limit);
                self.chain.pop();
            }
        }
    }
}
