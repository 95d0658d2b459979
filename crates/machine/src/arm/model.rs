//! Times a program on a core, by the ports and latencies that `llvm-mca` has for it.

use std::collections::HashMap;

use super::instruction::{Program, Register, Unit};

/// A core to schedule and to choose for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    /// AArch64 with a slow multiplier.
    NeoverseN1,
    /// AArch64 with a fast one.
    NeoverseV1,
    CortexA57,
    /// It does one instruction after another.
    CortexM4,
}

/// Sets of ports.
const MULTIPLIER: u16 = 1;
const MULTIPLIERS: u16 = 0b11;
const TWO_SIMPLE: u16 = 0b1100;
const LOAD: u16 = 1 << 4;
const STORE: u16 = 1 << 5;
const VECTOR_PRODUCTS: u16 = 1 << 7;
const VECTOR_SHIFTS: u16 = 1 << 8;
const VECTORS: u16 = VECTOR_PRODUCTS | VECTOR_SHIFTS;

/// The share of a call's time in a dependent chain, in its cost. The rest is its time among independent calls.
const CHAIN_SHARE: f64 = 0.25;

#[derive(Clone, Copy)]
pub struct Timing {
    pub latency: u32,
    /// It takes one of these ports for so many cycles.
    ports: u16,
    cycles: u32,
    /// It may take one of these too, for a cycle.
    more_ports: u16,
}

impl Timing {
    /// The one port that can take it, if there is just one, and for how long.
    pub fn own_port(self) -> Option<(u16, u32)> {
        self.ports.is_power_of_two().then_some((self.ports, self.cycles))
    }
}

impl Core {
    pub(super) fn timing(self, unit: Unit) -> Timing {
        use Unit::*;
        let (latency, ports, cycles, more_ports) = match self {
            Self::NeoverseN1 => {
                let (integer, memory) = (MULTIPLIER | TWO_SIMPLE, LOAD | STORE);
                match unit {
                    Plain | Conditional => (1, integer, 1, 0),
                    Several => (2, integer, 1, integer),
                    Shifted | MultiplyHalves | MultiplyAddHalves => (2, MULTIPLIER, 1, 0),
                    Funnel => (3, MULTIPLIER, 1, integer),
                    Multiply | MultiplyAdd => (4, MULTIPLIER, 3, 0),
                    MultiplyHigh | MultiplyLong => (5, MULTIPLIER, 3, 0),
                    Load | Store => (4, memory, 1, 0),
                    LoadPair => (4, memory, 1, memory),
                    Vector | ToVector | FromVector => (2, VECTORS, 1, 0),
                    VectorMultiply => (4, VECTOR_PRODUCTS, 1, 0),
                    VectorShift => (3, VECTOR_SHIFTS, 1, 0),
                }
            }
            Self::NeoverseV1 => {
                let (integer, memory) = (MULTIPLIERS | TWO_SIMPLE, LOAD | STORE | STORE << 1);
                match unit {
                    Plain | Conditional => (1, integer, 1, 0),
                    Several => (2, integer, 1, integer),
                    Shifted | Multiply | MultiplyHalves => (2, MULTIPLIERS, 1, 0),
                    MultiplyAdd | MultiplyAddHalves => (2, MULTIPLIER, 1, 0),
                    Funnel => (3, MULTIPLIERS, 1, integer),
                    MultiplyHigh | MultiplyLong => (3, MULTIPLIERS, 1, 0),
                    Load | Store => (4, memory, 1, 0),
                    LoadPair => (4, memory, 1, memory),
                    Vector | ToVector | FromVector => (2, VECTORS | VECTORS << 2, 1, 0),
                    VectorMultiply => (4, VECTOR_PRODUCTS | VECTOR_PRODUCTS << 2, 1, 0),
                    VectorShift => (3, VECTOR_SHIFTS | VECTOR_SHIFTS << 2, 1, 0),
                }
            }
            Self::CortexA57 => match unit {
                Plain | Conditional => (1, TWO_SIMPLE, 1, 0),
                Several | Funnel => (4, MULTIPLIER, 1, TWO_SIMPLE),
                Shifted => (2, MULTIPLIER, 1, 0),
                Multiply | MultiplyAdd | MultiplyHalves | MultiplyAddHalves => (3, MULTIPLIER, 1, 0),
                MultiplyHigh | MultiplyLong => (4, MULTIPLIER, 2, 0),
                Load => (4, LOAD, 1, 0),
                LoadPair => (4, LOAD, 2, 0),
                Store => (1, STORE, 1, 0),
                Vector => (3, VECTORS, 1, 0),
                VectorMultiply => (5, VECTOR_PRODUCTS, 1, 0),
                VectorShift => (4, VECTOR_SHIFTS, 1, 0),
                ToVector => (8, LOAD, 1, TWO_SIMPLE),
                FromVector => (6, LOAD, 1, TWO_SIMPLE),
            },
            Self::CortexM4 => match unit {
                Load | Conditional => (2, MULTIPLIER, 2, 0),
                LoadPair | Several => (3, MULTIPLIER, 3, 0),
                _ => (1, MULTIPLIER, 1, 0),
            },
        };
        Timing { latency, ports, cycles, more_ports }
    }

    /// How many operations it takes in each cycle, and how many it keeps under way.
    fn front_end(self) -> (u32, usize) {
        match self {
            Self::NeoverseN1 => (4, 128),
            Self::NeoverseV1 => (8, 256),
            Self::CortexA57 => (3, 96),
            Self::CortexM4 => (1, 1),
        }
    }

    /// The cycles of one call among others that do not wait for it.
    pub fn throughput(self, program: &Program) -> f64 {
        self.simulate(program, false)
    }

    /// The cycles of a typical call.
    pub fn cycles(self, program: &Program) -> f64 {
        CHAIN_SHARE * self.simulate(program, true) + (1.0 - CHAIN_SHARE) * self.throughput(program)
    }

    /// If `is_chain`, the first input of each call is the output of the last.
    fn simulate(self, program: &Program, is_chain: bool) -> f64 {
        let ((width, window), body) = (self.front_end(), &program.body);
        let calls = (2 * window / body.len().max(1)).clamp(1, 8);
        let (mut ready, mut flag, mut stored) = ([0; Register::COUNT], 0, HashMap::new());
        let (mut ports, mut retired, mut slot) = (Ports::default(), Vec::new(), 0);
        for call in 0..2 * calls {
            for instruction in body {
                let timing = self.timing(instruction.unit);
                let room = retired.len().checked_sub(window).map_or(0, |oldest| retired[oldest]);
                let operations = 1 + u32::from(timing.more_ports != 0 || self == Self::CortexA57 && timing.cycles > 1);
                slot = slot.max(room * width) + operations;
                let reads =
                    instruction.registers().filter(|register| register.is_read).map(|register| ready[register.number]);
                let memory = instruction.touches.filter(|&(param, _)| is_chain && param == 1);
                let memory = memory.and_then(|(_, offset)| stored.get(&(call, offset / 16)).copied());
                let start = reads
                    .chain(memory)
                    .chain(instruction.reads_flag.then_some(flag))
                    .fold((slot - 1) / width, u32::max);
                ports.take(timing.more_ports, 1, start);
                let start = ports.take(timing.ports, timing.cycles, start);
                let end = start + timing.latency;
                instruction
                    .registers()
                    .filter(|register| register.is_written)
                    .for_each(|register| ready[register.number] = end);
                flag = if instruction.sets_flag { end } else { flag };
                if let Some((0, offset)) = instruction.touches {
                    stored.insert((call + 1, offset / 16), start + 1);
                }
                retired.push(end.max(retired.last().copied().unwrap_or(0)));
            }
            // The pointers of the next call are there at once.
            ready.fill(0);
        }
        let end_of = |calls: usize| (calls * body.len()).checked_sub(1).map_or(0, |last| retired[last]);
        let saving = if width > 3 { 0.25 } else { 2.0 };
        f64::from(end_of(2 * calls) - end_of(calls)) / calls as f64 + saving * program.saved.len() as f64
    }
}

#[derive(Default)]
struct Ports {
    /// In each cycle.
    busy: Vec<u16>,
    /// Ports take turns, whatever else is waiting for them. These have had theirs.
    served: u16,
}

impl Ports {
    /// Takes one of `ports` for `cycles`, from `start` on or as soon after as can be. Returns when.
    fn take(&mut self, ports: u16, cycles: u32, mut start: u32) -> u32 {
        if ports == 0 {
            return start;
        }
        loop {
            let span = start as usize..(start + cycles) as usize;
            self.busy.resize(self.busy.len().max(span.end), 0);
            let free = self.busy[span.clone()].iter().fold(ports, |free, busy| free & !busy);
            if free != 0 {
                if free & !self.served == 0 {
                    self.served &= !ports;
                }
                let port = 1 << (free & !self.served).ilog2();
                self.served |= port;
                self.busy[span].iter_mut().for_each(|busy| *busy |= port);
                return start;
            }
            start += 1;
        }
    }
}
