//! Predicts the time of a program on an out-of-order core, from its ports, latencies and window.

use super::instruction::{Address, Binary, Flag, Instruction, Operand, Program, Register};
use crate::schedule::graph::Kind;

/// The cycles of Zen 3 that an operation takes up, when there is other work to hide its latency.
pub fn share_of_core(kind: Kind) -> f64 {
    match kind {
        Kind::MulWide => 1.25,
        Kind::Funnel(_) => 1.0,
        Kind::Mul | Kind::Widen => 0.5,
        Kind::Select | Kind::Shift(_) => 0.33,
        Kind::Add | Kind::Sub | Kind::And | Kind::Or | Kind::Mask | Kind::Bit(_) => 0.27,
        Kind::Copy | Kind::Store { .. } => 0.15,
    }
}

/// Execution ports, one bit each. The lowest free one is taken, so the least sought after come first.
type Ports = u16;

/// The four arithmetic ports.
const ALUS: Ports = 0b1111;

/// The ports that can run an operation, and its latency.
type Unit = (Ports, u32);

pub struct Core {
    /// How many operations enter the core in a cycle.
    width: u32,
    /// How many can wait for their operands.
    window: u32,
    /// The least time from entering to starting.
    delay: u32,
    simple: Unit,
    /// Additions with carry, conditional moves, and other readers of flags.
    carry: Unit,
    shift: Unit,
    funnel: Unit,
    /// The extra operations that a funnel shift is decoded into.
    funnel_extra: u32,
    multiply: Unit,
    /// Where the high word of a product comes out, a cycle after the low word.
    high_word: Ports,
    /// Whether a move between registers takes no port and no time.
    eliminates_moves: bool,
    /// If an operation is bound to a port as it enters, how old the queue lengths that decide it are: 0 or 1 cycles.
    /// The choice is blind to when operands will be ready, so two carry chains often queue for the same port.
    binding_lag: Option<usize>,
    load: Unit,
    /// The cycles that a plain load of a word just stored tends to save over a memory operand.
    forwarding_gain: u32,
    store: Ports,
}

/// The bits are ports 5, 1, 0 and 6, then two for loads and two for stores.
pub const ICE_LAKE: Core = Core {
    width: 5,
    window: 80,
    delay: 5,
    simple: (0b1111, 1),
    carry: (0b1100, 1),
    shift: (0b1100, 1),
    funnel: (0b0010, 3),
    funnel_extra: 0,
    multiply: (0b0010, 3),
    high_word: 0b0001,
    eliminates_moves: true,
    binding_lag: Some(1),
    load: (0b11_0000, 5),
    forwarding_gain: 3,
    store: 0b1100_0000,
};

/// Another reading of the same core, which fits the measurements about as well. Port binding is chaotic, and a search
/// against one reading finds gains that are not there.
pub const ICE_LAKE_NARROW: Core =
    Core { window: 48, delay: 3, eliminates_moves: false, binding_lag: Some(0), ..ICE_LAKE };

/// The bits are ALUs 0, 3, 2 and 1, then three for loads, two of which can store, and one for high words.
pub const ZEN_3: Core = Core {
    width: 6,
    window: 80,
    delay: 1,
    simple: (0b1111, 1),
    carry: (0b1111, 1),
    shift: (0b1100, 1),
    funnel: (0b1100, 2),
    funnel_extra: 3,
    multiply: (0b1000, 3),
    high_word: 0b1000_0000,
    eliminates_moves: true,
    binding_lag: None,
    load: (0b111_0000, 4),
    forwarding_gain: 1,
    store: 0b110_0000,
};

impl Core {
    /// The cycles for each call, when each call's output is the next one's first input.
    pub fn cycles(&self, program: &Program) -> f64 {
        const MEASURED: u32 = 4;
        let mut run = Run {
            core: self,
            cycle: 0,
            entered: 0,
            waiting: 0,
            queues: [0; 4],
            past_queues: [[0; 4]; 2],
            busy: vec![0; 4 * program.body.len() + 64],
            registers: [0; 15],
            flags: [0; 2],
            slots: vec![0; program.slots],
            limbs: Vec::new(),
        };
        let start = run.call(program);
        let end = (0..MEASURED).map(|_| run.call(program)).last().unwrap_or(start);
        (end - start) / f64::from(MEASURED)
    }
}

/// The state of a simulation. Each time is the cycle at which a value is ready.
struct Run<'a> {
    core: &'a Core,
    /// The cycle at which the next operation enters, and how many have entered in it.
    cycle: u32,
    entered: u32,
    /// How many wait for an arithmetic port: in all, for each, and for each as this cycle and the last began.
    waiting: u32,
    queues: [u32; 4],
    past_queues: [[u32; 4]; 2],
    /// The busy ports in each cycle.
    busy: Vec<Ports>,
    registers: [u32; 15],
    flags: [u32; 2],
    slots: Vec<u32>,
    /// The limbs of the output, which is also the first input.
    limbs: Vec<u32>,
}

impl Run<'_> {
    fn enter(&mut self, count: u32) {
        self.entered += count;
        while self.entered > self.core.width || self.waiting >= self.core.window {
            self.entered = self.entered.saturating_sub(self.core.width).max(1);
            self.cycle += 1;
            let started = self.busy.get(self.cycle as usize).map_or(0, |busy| busy & ALUS);
            for (port, queue) in self.queues.iter_mut().enumerate() {
                *queue -= u32::from(started >> port & 1);
            }
            self.waiting = self.queues.iter().sum();
            self.past_queues = [self.queues, self.past_queues[0]];
        }
    }

    /// The one of `ports` with the shortest queue. Ties go to the port of the highest number.
    fn bind(&self, ports: Ports, lag: usize) -> Ports {
        let allowed = [3, 0, 1, 2].into_iter().filter(|port| ports >> port & 1 == 1);
        allowed.min_by_key(|&port| self.past_queues[lag][port]).map_or(ports, |port| 1 << port)
    }

    /// Runs an operation whose operands are ready at `ready`. Older operations have had the first pick of cycles.
    fn execute(&mut self, (ports, latency): Unit, ready: u32) -> u32 {
        let ports = self.core.binding_lag.map_or(ports, |lag| self.bind(ports, lag));
        let earliest = ready.max(self.cycle + self.core.delay) as usize;
        let is_free = |&cycle: &usize| self.busy.get(cycle).is_none_or(|busy| ports & !busy != 0);
        let start = (earliest..).find(is_free).unwrap_or(earliest);
        if start >= self.busy.len() {
            self.busy.resize(2 * start, 0);
        }
        let port = (ports & !self.busy[start]).trailing_zeros();
        self.busy[start] |= 1 << port;
        if let Some(queue) = self.queues.get_mut(port as usize) {
            (*queue, self.waiting) = (*queue + 1, self.waiting + 1);
        }
        start as u32 + latency
    }

    fn get(&self, register: Register) -> u32 {
        self.registers[register as usize]
    }

    fn read(&mut self, operand: Operand) -> u32 {
        let ready = match operand {
            Operand::Register(register) => return self.get(register),
            Operand::Immediate(_) => return 0,
            Operand::Memory(Address::Constant(_) | Address::Argument(_)) => 0,
            Operand::Memory(Address::Slot(slot)) => self.slots[slot],
            Operand::Memory(Address::Limb { base, param, limb }) => {
                self.get(base).max(self.limbs.get(limb).copied().filter(|_| param == 1).unwrap_or(0))
            }
        };
        self.execute(self.core.load, ready)
    }

    /// Returns the mean time at which the limbs of the output are ready.
    fn call(&mut self, program: &Program) -> f64 {
        // The caller's loop, the arguments, the call and the return, and then the frame.
        let frame = 2 * program.saved.len() as u32 + if program.slots > 0 { 4 } else { 0 };
        self.enter(if program.results.is_empty() { 9 + frame } else { 2 + program.arrivals.len() as u32 });
        self.registers = [self.cycle; 15];
        for &(register, _, limb) in program.arrivals.iter().filter(|arrival| arrival.1 == 1) {
            self.registers[register as usize] = limb.and_then(|limb| self.limbs.get(limb).copied()).unwrap_or(0);
        }
        program.body.iter().for_each(|&instruction| self.instruction(instruction));
        if !program.results.is_empty() {
            self.limbs = program.results.iter().map(|&register| self.get(register)).collect();
        }
        self.limbs.iter().map(|&ready| f64::from(ready)).sum::<f64>() / self.limbs.len().max(1) as f64
    }

    fn binary(&mut self, op: Binary, from: Operand, to: Register) {
        let core = self.core;
        let (unit, flag) = match op {
            Binary::Adc | Binary::Sbb => (core.carry, Some(Flag::Carry)),
            Binary::AddThrough(flag) | Binary::MoveIf(flag, _) => (core.carry, Some(flag)),
            Binary::Imul => (core.multiply, None),
            _ => (core.simple, None),
        };
        let ready = self.read(from).max(self.get(to)).max(flag.map_or(0, |flag| self.flags[flag as usize]));
        let done = self.execute(unit, ready);
        match op {
            Binary::AddThrough(flag) => self.flags[flag as usize] = done,
            Binary::MoveIf(..) => {}
            _ => self.flags = [done; 2],
        }
        if op != Binary::Cmp {
            self.registers[to as usize] = done;
        }
    }

    fn instruction(&mut self, instruction: Instruction) {
        let core = self.core;
        self.enter(match instruction {
            Instruction::Mul(_) | Instruction::Mulx { .. } => 2,
            Instruction::Funnel { .. } => 1 + core.funnel_extra,
            _ => 1,
        });
        let (to, done, writes_flags) = match instruction {
            Instruction::Move { from: Operand::Immediate(_), to } => (Some(to), self.execute(core.simple, 0), false),
            Instruction::Move { from: Operand::Register(from), to } if !core.eliminates_moves => {
                (Some(to), self.execute(core.simple, self.get(from)), false)
            }
            Instruction::Move { from: from @ Operand::Memory(_), to } => {
                (Some(to), self.read(from) - core.forwarding_gain, false)
            }
            Instruction::Move { from, to } => (Some(to), self.read(from), false),
            Instruction::Store { from, to } => {
                let done = self.execute((core.store, 0), self.get(from));
                match to {
                    Address::Slot(slot) => self.slots[slot] = done,
                    Address::Limb { limb, .. } => {
                        self.limbs.resize(self.limbs.len().max(limb + 1), 0);
                        self.limbs[limb] = done;
                    }
                    Address::Constant(_) | Address::Argument(_) => {}
                }
                return;
            }
            Instruction::Zero(to) => (Some(to), 0, true),
            Instruction::ClearCarry => return self.flags[Flag::Carry as usize] = 0,
            Instruction::Binary { op, from, to } => return self.binary(op, from, to),
            Instruction::Negate(to) => (Some(to), self.execute(core.simple, self.get(to)), true),
            Instruction::Sum { a, b, to } => {
                let ready = self.read(b).max(self.get(a));
                (Some(to), self.execute(core.simple, ready), false)
            }
            Instruction::Scale { from, to, .. } => {
                let ready = self.read(from);
                (Some(to), self.execute(core.multiply, ready), true)
            }
            Instruction::Mul(by) => {
                let ready = self.read(by).max(self.get(Register::Rax));
                self.registers[Register::Rax as usize] = self.execute(core.multiply, ready);
                (Some(Register::Rdx), self.execute((core.high_word, 1), self.get(Register::Rax)), true)
            }
            Instruction::Mulx { by, low, high } => {
                let ready = self.read(by).max(self.get(Register::Rdx));
                self.registers[low as usize] = self.execute(core.multiply, ready);
                (Some(high), self.execute((core.high_word, 1), self.get(low)), false)
            }
            Instruction::Shift { to, .. } => (Some(to), self.execute(core.shift, self.get(to)), true),
            Instruction::ShiftBy { count, from, to, .. } => {
                let ready = self.read(from).max(self.get(count));
                (Some(to), self.execute(core.shift, ready), false)
            }
            Instruction::Funnel { from, to, .. } => {
                (Some(to), self.execute(core.funnel, self.get(from).max(self.get(to))), true)
            }
            Instruction::Set { flag, to } => {
                (Some(to), self.execute(core.carry, self.get(to).max(self.flags[flag as usize])), false)
            }
            Instruction::BitTest { from, .. } => (None, self.execute(core.shift, self.get(from)), true),
        };
        if let Some(to) = to {
            self.registers[to as usize] = done;
        }
        if writes_flags {
            self.flags = [done; 2];
        }
    }
}
