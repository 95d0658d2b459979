//! Shares out the stack among spilled values.

use std::ops::RangeInclusive;

#[derive(Default)]
pub struct Frame {
    slots: Vec<Slot>,
}

struct Slot {
    offset: usize,
    size: usize,
    busy_until: usize,
}

impl Frame {
    /// The offset of a slot that is aligned to its `size` and free during `steps`, whose start never falls.
    pub fn reserve(&mut self, size: usize, steps: RangeInclusive<usize>) -> usize {
        let (from, busy_until) = steps.into_inner();
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.size == size && slot.busy_until < from) {
            slot.busy_until = busy_until;
            return slot.offset;
        }
        let offset = self.size().next_multiple_of(size);
        self.slots.push(Slot { offset, size, busy_until });
        offset
    }

    pub fn size(&self) -> usize {
        self.slots.last().map_or(0, |slot| slot.offset + slot.size)
    }
}

#[cfg(test)]
mod tests {
    use super::Frame;

    #[test]
    fn a_slot_is_aligned_and_is_reused_only_after_its_last_read() {
        let mut frame = Frame::default();
        let requests = [(4, 0..=3), (16, 1..=2), (4, 3..=9), (4, 4..=5), (16, 4..=6)];
        assert_eq!(requests.map(|(size, steps)| frame.reserve(size, steps)), [0, 16, 32, 0, 16]);
        assert_eq!(frame.size(), 36);
    }
}
