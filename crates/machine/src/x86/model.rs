//! Predicts the time of a program on an out-of-order core, from its ports, latencies and window.

use super::instruction::{Address, Binary, Flag, Instruction, Operand, Program, Register};

/// Execution ports, one bit each. The lowest free one is taken, so the least sought after come first.
type Ports = u16;

/// The ports that can run an operation, and its latency.
type Unit = (Ports, u32);

pub struct Core {
    /// How many operations enter the core in a cycle.
    width: u32,
    /// How many can wait for their operands.
    window: u32,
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
    /// Ports that count as busy in every third cycle. Operations are bound to a port before their operands are
    /// ready, so two carry chains that share two ports often queue for the same one.
    contended: Ports,
    load: Unit,
    /// The cycles that a plain load of a word just stored tends to save over a memory operand.
    forwarding_gain: u32,
    store: Ports,
}

/// The bits are ports 5, 1, 0 and 6, then two for loads and two for stores.
pub const ICE_LAKE: Core = Core {
    width: 5,
    window: 48,
    simple: (0b1111, 1),
    carry: (0b1100, 1),
    shift: (0b1100, 1),
    funnel: (0b0010, 3),
    funnel_extra: 0,
    multiply: (0b0010, 3),
    high_word: 0b0001,
    eliminates_moves: false,
    contended: 0b0100,
    load: (0b11_0000, 5),
    forwarding_gain: 3,
    store: 0b1100_0000,
};

/// The bits are ALUs 0, 3, 2 and 1, then three for loads, two of which can store, and one for high words.
pub const ZEN_3: Core = Core {
    width: 6,
    window: 80,
    simple: (0b1111, 1),
    carry: (0b1111, 1),
    shift: (0b1100, 1),
    funnel: (0b1100, 2),
    funnel_extra: 3,
    multiply: (0b1000, 3),
    high_word: 0b1000_0000,
    eliminates_moves: true,
    contended: 0,
    load: (0b111_0000, 4),
    forwarding_gain: 1,
    store: 0b110_0000,
};

impl Core {
    /// The cycles for each call, when each call's output is the next one's first input.
    pub fn cycles(&self, program: &Program) -> f64 {
        const MEASURED: u32 = 3;
        let mut run = Run {
            core: self,
            cycle: 0,
            entered: 0,
            waiting: 0,
            timeline: vec![(0, 0); 8 * program.body.len() + 64],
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
    /// How many have entered and not started.
    waiting: u32,
    /// For each cycle, the busy ports and the count of waiting operations that start.
    timeline: Vec<(Ports, u16)>,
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
            self.waiting -= self.timeline.get(self.cycle as usize).map_or(0, |&(_, started)| started.into());
        }
    }

    /// Runs an operation whose operands are ready at `ready`. Older operations have had the first pick of ports.
    fn execute(&mut self, (ports, latency): Unit, ready: u32) -> u32 {
        let mut start = ready.max(self.cycle + 1) as usize;
        loop {
            if start >= self.timeline.len() {
                self.timeline.resize(2 * start, (0, 0));
            }
            let (busy, started) = &mut self.timeline[start];
            let free = ports & !*busy & !if start.is_multiple_of(3) { self.core.contended } else { 0 };
            if free != 0 {
                *busy |= free & free.wrapping_neg();
                if ports & self.core.simple.0 != 0 {
                    (*started, self.waiting) = (*started + 1, self.waiting + 1);
                }
                return start as u32 + latency;
            }
            start += 1;
        }
    }

    fn get(&self, register: Register) -> u32 {
        self.registers[register as usize]
    }

    fn read(&mut self, operand: Operand) -> u32 {
        let ready = match operand {
            Operand::Register(register) => return self.get(register),
            Operand::Immediate(_) => return 0,
            Operand::Memory(Address::Constant(_)) => 0,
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
        self.enter(9 + frame);
        self.registers = [self.cycle; 15];
        program.body.iter().for_each(|&instruction| self.instruction(instruction));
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
            Instruction::Mulx { .. } => 2,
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
                    Address::Constant(_) => {}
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
