//! When each value is needed, which tells an allocator what to spill.

use super::graph::Id;

/// The steps at which each value is read. Reading an input counts as reading its pointer.
pub struct Reads {
    /// For each value, its next entry.
    first: Vec<u32>,
    last: Vec<usize>,
    /// A step, and the entry for the same value that follows.
    entries: Vec<(u32, u32)>,
}

impl Reads {
    const END: u32 = u32::MAX;

    /// From pairs of a step and a value, latest step first.
    pub fn new(values: usize, backwards: impl Iterator<Item = (usize, Id)>) -> Self {
        let mut reads = Self { first: vec![Self::END; values], last: vec![0; values], entries: Vec::new() };
        for (step, id) in backwards {
            reads.entries.push((step as u32, reads.first[id]));
            reads.first[id] = reads.entries.len() as u32 - 1;
            reads.last[id] = reads.last[id].max(step);
        }
        reads
    }

    /// The first step from `now` on that reads the value. `now` never falls.
    pub fn next(&mut self, id: Id, now: usize) -> Option<usize> {
        loop {
            let &(step, following) = self.entries.get(self.first[id] as usize)?;
            if step as usize >= now {
                return Some(step as usize);
            }
            self.first[id] = following;
        }
    }

    /// The steps that read the value, from the one that [`Self::next`] last gave.
    pub fn remaining(&self, id: Id) -> impl Iterator<Item = usize> {
        let entry = |index: u32| self.entries.get(index as usize);
        std::iter::successors(entry(self.first[id]), move |it| entry(it.1)).map(|it| it.0 as usize)
    }

    pub fn values(&self) -> usize {
        self.last.len()
    }

    /// The last step that reads the value, or 0.
    pub fn last(&self, id: Id) -> usize {
        self.last[id]
    }
}
