//! Estimates the time of a listing on a processor like Zen 3, which runs instructions out of order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::instruction::{Instruction, Opcode, Operand, Pipes};

/// Zen 3 sustains three instructions a cycle where its pipes would allow four, and fewer among products and loads. So
/// each of those costs this much more. It is fitted to the steps of the named curves.
const STALL: f64 = 0.08;
const DISPATCH_WIDTH: usize = 6;
/// The instructions that can wait for their sources at once.
const SCHEDULER_ENTRIES: usize = 48;
/// The instructions that can be in flight, as the vector registers to rename to allow.
const WINDOW: usize = 140;
/// From a store's source to a load's result.
const FORWARDING: usize = 9;
const LOAD_PORTS: Pipes = 0b0011_0000;
const STORE_PORT: Pipes = 0b0100_0000;
/// The call, the frame and the return, in slots of dispatch.
const CALL_SLOTS: usize = 16;

#[derive(Default)]
struct Processor {
    /// The pipes and ports in use in each cycle.
    busy: Vec<Pipes>,
    registers: [usize; 16],
    /// When each slot, and each row of any parameter, can be loaded.
    memory: HashMap<(bool, usize), usize>,
    waiting: BinaryHeap<Reverse<usize>>,
    retired: Vec<usize>,
    /// The time of dispatch, in slots.
    slot: usize,
}

/// The time of each call, where each takes the results of the one before.
pub fn cycles(body: &[Instruction]) -> f64 {
    let mut processor = Processor::default();
    let [first, second] = [(); 2].map(|()| {
        processor.slot += CALL_SLOTS;
        body.iter().for_each(|instruction| processor.run(instruction));
        processor.retired.last().copied().unwrap_or(0)
    });
    let operands = body.iter().flat_map(|instruction| instruction.sources.iter().chain([&instruction.to]));
    let in_memory = operands.filter(|operand| !matches!(operand, Operand::Register(_))).count();
    let products = body.iter().filter(|instruction| instruction.opcode == Opcode::Multiply).count();
    (second - first) as f64 + STALL * (in_memory + products) as f64
}

fn place(operand: &Operand) -> Option<(bool, usize)> {
    match *operand {
        Operand::Slot(slot) => Some((false, slot)),
        Operand::Row(_, row) => Some((true, row)),
        _ => None,
    }
}

impl Processor {
    /// Takes the first turn on one of `pipes` from the cycle `from` on, and returns its cycle.
    fn take(&mut self, pipes: Pipes, from: usize) -> usize {
        let cycle = (from..).find(|&cycle| self.busy.get(cycle).is_none_or(|busy| pipes & !busy != 0)).unwrap_or(from);
        self.busy.resize(self.busy.len().max(cycle + 1), 0);
        // The pipes that multiply are given to other work last.
        let preference = [2, 4, 1, 8, 16, 32, 64];
        self.busy[cycle] |= preference.into_iter().find(|pipe| pipes & !self.busy[cycle] & pipe != 0).unwrap_or(0);
        cycle
    }

    fn run(&mut self, instruction: &Instruction) {
        let oldest = self.retired.len().checked_sub(WINDOW).map_or(0, |oldest| self.retired[oldest]);
        let freed =
            if self.waiting.len() < SCHEDULER_ENTRIES { 0 } else { self.waiting.pop().map_or(0, |first| first.0) };
        self.slot = (self.slot + 1).max(DISPATCH_WIDTH * oldest.max(freed));
        let dispatched = self.slot / DISPATCH_WIDTH + 1;
        let mut ready = dispatched;
        for source in &instruction.sources {
            ready = ready.max(match *source {
                Operand::Register(register) => self.registers[register],
                Operand::Argument(_) => 0,
                _ => {
                    let stored = place(source).and_then(|place| self.memory.get(&place)).copied().unwrap_or(0);
                    self.take(LOAD_PORTS, stored.max(dispatched))
                }
            });
        }
        let (pipes, turns, latency) = instruction.opcode.timing();
        let issued = (0..turns).fold(ready, |from, _| self.take(pipes, from));
        if instruction.opcode != Opcode::Move {
            self.waiting.push(Reverse(issued));
        }
        if let Operand::Register(register) = instruction.to {
            self.registers[register] = issued + latency;
        } else if let Some(place) = place(&instruction.to) {
            let stored = self.take(STORE_PORT, issued);
            self.memory.insert(place, stored + FORWARDING);
        }
        self.retired.push((issued + latency).max(self.retired.last().copied().unwrap_or(0)));
    }
}
