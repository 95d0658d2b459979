//! Short sequences that reach a set of small odd exponents.

/// Every small exponent is below 2^`BITS`.
pub(super) const BITS: u32 = 8;

/// A multiplication: the exponent (`base` << `shift`) + `addend`. The addend may be a double on the way to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Link {
    pub base: u32,
    pub shift: u32,
    pub addend: u32,
}

impl Link {
    pub fn value(self) -> u32 {
        (self.base << self.shift) + self.addend
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sequence {
    pub links: Vec<Link>,
    /// Every exponent that is computed, doubles included.
    members: Vec<u32>,
}

impl Sequence {
    /// A sequence with all the rising `targets`. A few of them are worth a search for the least multiplications.
    pub fn reaching(targets: &[u32]) -> Self {
        let start = Self { links: Vec::new(), members: vec![1] };
        let mut best = start.clone();
        targets.iter().for_each(|&target| best.reach(target));
        let missing: Vec<u32> = targets.iter().copied().filter(|&target| target != 1).collect();
        if missing.len() <= 3 && best.links.len() > missing.len() + 1 {
            for helper in (3..missing[missing.len() - 1]).step_by(2).filter(|helper| !missing.contains(helper)) {
                let (mut other, mut order) = (start.clone(), [&missing[..], &[helper]].concat());
                order.sort_unstable();
                order.into_iter().for_each(|target| other.reach(target));
                if (other.links.len(), other.squarings()) < (best.links.len(), best.squarings()) {
                    best = other;
                }
            }
        }
        best
    }

    pub fn squarings(&self) -> usize {
        self.members.len() - 1 - self.links.len()
    }

    /// The odd members, which are the digits that a chain can use.
    pub fn digits(&self) -> impl Iterator<Item = u32> {
        [1].into_iter().chain(self.links.iter().map(|link| link.value()))
    }

    fn new_doubles(&self, link: Link) -> impl Iterator<Item = u32> {
        (1..=link.shift).map(move |shift| link.base << shift).filter(|double| !self.members.contains(double))
    }

    /// Adds the odd `target` by one link if it can, and otherwise after a smaller exponent.
    fn reach(&mut self, target: u32) {
        if self.members.contains(&target) {
            return;
        }
        let link_with = |addend: u32| {
            let rest = target.checked_sub(addend)?;
            let shift = rest.trailing_zeros();
            self.members.contains(&(rest >> shift)).then_some(Link { base: rest >> shift, shift, addend })
        };
        match self.digits().filter_map(link_with).min_by_key(|&link| self.new_doubles(link).count()) {
            Some(link) => {
                let doubles: Vec<u32> = self.new_doubles(link).collect();
                self.members.extend(doubles.into_iter().chain([target]));
                self.links.push(link);
            }
            None => {
                let odd_part = |rest: u32| rest >> rest.trailing_zeros();
                let helper = self.digits().filter(|&addend| addend < target).map(|addend| odd_part(target - addend));
                self.reach(helper.min().unwrap_or(1));
                self.reach(target);
            }
        }
    }
}
