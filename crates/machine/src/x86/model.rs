//! Predicts the time of a program on an out-of-order core, from its ports, latencies and window.

use super::cores::{ALUS, Binding, Core, HighWord, Ports, Unit};
use super::instruction::{Address, Binary, Flag, Instruction, Operand, Program, Register};
use crate::schedule::graph::Kind;

/// The cycles of Zen 3 that an operation takes up, when there is other work to hide its latency.
pub fn share_of_core(kind: Kind) -> f64 {
    match kind {
        Kind::MulWide | Kind::MulSigned => 1.25,
        Kind::Mul | Kind::Widen => 0.5,
        Kind::Select | Kind::Shift(_) => 0.33,
        Kind::Add | Kind::Sub | Kind::And | Kind::Or | Kind::Xor | Kind::Mask | Kind::Bit(_) => 0.27,
        Kind::Copy | Kind::Store { .. } => 0.15,
    }
}

impl Core {
    /// The cycles for each call, when each call's output is the next one's first input.
    pub fn cycles(&self, program: &Program) -> f64 {
        // A long program is soon in its stride.
        let measured = if program.body.len() < 250 { 2 } else { 1 };
        let mut run = Run {
            core: self,
            cycle: 0,
            entered: 0,
            waiting: 0,
            queues: [0; 4],
            past_queues: [[0; 4]; 2],
            busy: vec![0; 2 * program.body.len() + 256],
            shares: [(0, 0); 4],
            waste: 0,
            retired: Vec::with_capacity(3 * program.body.len()),
            latest: 0,
            registers: [0; 15],
            flags: [0; 2],
            slots: vec![0; program.slots],
            limbs: Vec::new(),
        };
        let start = run.call(program);
        let end = (0..measured).map(|_| run.call(program)).last().unwrap_or(start);
        (end - start) / f64::from(measured)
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
    /// How many operations each port has been given, and the instruction that was the last.
    shares: [(u32, usize); 4],
    /// The busy ports in each cycle. The top byte repeats those that an operation from a queue has taken.
    busy: Vec<Ports>,
    /// The quarters of a turn that high words have wasted, and that no port has been charged yet.
    waste: u32,
    /// For each instruction, when it and all before it are done; and that time for those so far.
    retired: Vec<u32>,
    latest: u32,
    registers: [u32; 15],
    flags: [u32; 2],
    slots: Vec<u32>,
    /// The limbs of the output, which is also the first input.
    limbs: Vec<u32>,
}

impl Run<'_> {
    fn enter(&mut self, count: u32) {
        let earliest = self.retired.len().checked_sub(self.core.depth).map_or(0, |oldest| self.retired[oldest]);
        self.entered += count;
        while self.entered > self.core.width || self.waiting >= self.core.window || self.cycle < earliest {
            self.entered = self.entered.saturating_sub(self.core.width).max(1);
            self.cycle += 1;
            let started = self.busy.get(self.cycle as usize).map_or(0, |busy| busy >> 8);
            self.waiting -= started.count_ones();
            if self.core.binding == Binding::ShortestQueue {
                (0..4).for_each(|port| self.queues[port] -= u32::from(started >> port & 1));
                self.past_queues = [self.queues, self.past_queues[0]];
            }
        }
    }

    fn bind(&mut self, ports: Ports) -> Ports {
        let allowed = [3, 0, 1, 2].into_iter().filter(|port| ports >> port & 1 == 1);
        let port = match self.core.binding {
            _ if ports & ALUS == 0 => None,
            Binding::None => None,
            Binding::ShortestQueue => allowed.min_by_key(|&port| self.past_queues[1][port]),
            Binding::EvenShares => allowed.min_by_key(|&port| self.shares[port]).inspect(|&port| {
                self.shares[port] = (self.shares[port].0 + 1, self.retired.len());
                // No port is owed more than a few turns.
                let least = self.shares[port].0.saturating_sub(3);
                self.shares.iter_mut().for_each(|(share, _)| *share = least.max(*share));
            }),
        };
        port.map_or(ports, |port| 1 << port)
    }

    /// Takes the first turn of one of `ports` from `earliest` on. Older operations have had the first pick.
    fn take_turn(&mut self, ports: Ports, earliest: u32) -> (usize, usize) {
        let mut start = earliest as usize;
        while self.busy.get(start).is_some_and(|busy| ports & !busy == 0) {
            start += 1;
        }
        if start >= self.busy.len() {
            self.busy.resize(2 * start, 0);
        }
        let port = (ports & !self.busy[start]).trailing_zeros() as usize;
        self.busy[start] |= 1 << port;
        (start, port)
    }

    /// Runs an operation whose operands are ready at `ready`.
    fn execute(&mut self, (ports, latency): Unit, ready: u32) -> u32 {
        let ports = self.bind(ports);
        let (start, port) = self.take_turn(ports, ready.max(self.cycle + self.core.delay));
        if let Some(queue) = self.queues.get_mut(port) {
            (*queue, self.waiting) = (*queue + 1, self.waiting + 1);
            self.busy[start] |= 0x100 << port;
        }
        self.latest = self.latest.max(start as u32 + latency);
        start as u32 + latency
    }

    /// When the low and the high word are ready.
    fn product(&mut self, by: Operand, factor: Register) -> (u32, u32) {
        let (core, ready) = (self.core, self.read(by).max(self.get(factor)));
        let (multiplier, latency) = core.multiply;
        let (port, waste) = match core.high_word {
            HighWord::Bus { port, waste } => (port, waste),
            HighWord::Port(ports) => {
                let low = self.execute(core.multiply, ready);
                return (low, self.execute((ports, 1), low));
            }
        };
        let is_taken = |cycle: u32, ports: Ports| self.busy.get(cycle as usize).is_some_and(|busy| busy & ports != 0);
        let mut start = ready.max(self.cycle + core.delay);
        while is_taken(start, multiplier) || is_taken(start + latency, port) {
            start += 1;
        }
        let low = self.execute(core.multiply, start);
        if port != 0 {
            self.take_turn(port, low);
        }
        self.waste += waste;
        while self.waste >= 4 {
            self.take_turn(ALUS, if port == 0 { low + 1 } else { start });
            self.waste -= 4;
        }
        (low, low + 1)
    }

    fn get(&self, register: Register) -> u32 {
        self.registers[register as usize]
    }

    /// `is_plain` tells a `mov`, which a core may rename to the register that was stored, from a memory operand.
    fn load(&mut self, address: Address, is_plain: bool) -> u32 {
        let (base, stored, way) = match address {
            Address::Constant(_) | Address::Argument(_) | Address::Indexed { .. } => (0, 0, 0),
            Address::Slot(slot) => (0, self.slots[slot], 1),
            Address::Limb { base, param, limb } => {
                (self.get(base), self.limbs.get(limb).copied().filter(|_| param == 1).unwrap_or(0), 2)
            }
        };
        self.execute(self.core.load, base).max(stored + self.core.forwarding[if is_plain { way } else { 0 }])
    }

    fn read(&mut self, operand: Operand) -> u32 {
        match operand {
            Operand::Register(register) => self.get(register),
            Operand::Immediate(_) => 0,
            Operand::Memory(address) => self.load(address, false),
        }
    }

    /// Returns the mean time at which the limbs of the output are ready.
    fn call(&mut self, program: &Program) -> f64 {
        let frame = 2 * program.saved.len() as u32 + if program.slots > 0 { 4 } else { 0 };
        // Inline code has a loop around it, and moves that put its results where it wants its inputs.
        let moves =
            program.arrivals.iter().filter(|&&(at, _, limb)| limb.and_then(|i| program.results.get(i)) != Some(&at));
        self.enter(if program.results.is_empty() { self.core.call + frame } else { 1 + moves.count() as u32 });
        self.registers = [self.cycle; 15];
        for &(register, _, limb) in program.arrivals.iter().filter(|arrival| arrival.1 == 1) {
            self.registers[register as usize] = limb.and_then(|limb| self.limbs.get(limb).copied()).unwrap_or(0);
        }
        for &instruction in &program.body {
            self.instruction(instruction);
            self.retired.push(self.latest);
        }
        if !program.results.is_empty() {
            self.limbs = program.results.iter().map(|&register| self.get(register)).collect();
        }
        self.limbs.iter().map(|&ready| f64::from(ready)).sum::<f64>() / self.limbs.len().max(1) as f64
    }

    fn binary(&mut self, op: Binary, from: Operand, to: Register) {
        let core = self.core;
        let (unit, flag) = match op {
            Binary::Adc | Binary::Sbb => (core.carry, Some(Flag::Carry)),
            Binary::AddThrough(flag) => (core.through, Some(flag)),
            Binary::MoveIf(flag, _) => (core.conditional, Some(flag)),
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
            Instruction::Mul { .. } | Instruction::Mulx { .. } => 2,
            _ => 1,
        });
        let (to, done, writes_flags) = match instruction {
            Instruction::Move { from: Operand::Immediate(_), to } => (Some(to), self.execute(core.simple, 0), false),
            Instruction::Move { from: Operand::Memory(from), to } => (Some(to), self.load(from, true), false),
            Instruction::Move { from, to } => (Some(to), self.read(from), false),
            Instruction::Store { from, to } => {
                self.execute((core.store, 0), 0);
                let done = self.get(from);
                match to {
                    Address::Slot(slot) => self.slots[slot] = done,
                    Address::Limb { limb, .. } => {
                        self.limbs.resize(self.limbs.len().max(limb + 1), 0);
                        self.limbs[limb] = done;
                    }
                    _ => {}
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
            Instruction::Mul { by, .. } => {
                let (low, high) = self.product(by, Register::Rax);
                self.registers[Register::Rax as usize] = low;
                (Some(Register::Rdx), high, true)
            }
            Instruction::Mulx { by, low, high } => {
                let done = self.product(by, Register::Rdx);
                self.registers[low as usize] = done.0;
                (Some(high), done.1, false)
            }
            Instruction::Shift { to, .. } => (Some(to), self.execute(core.shift, self.get(to)), true),
            Instruction::ShiftBy { count, from, to, .. } => {
                let ready = self.read(from).max(self.get(count));
                (Some(to), self.execute(core.shift, ready), false)
            }
            Instruction::Set { flag, to } => {
                (Some(to), self.execute(core.conditional, self.get(to).max(self.flags[flag as usize])), false)
            }
            Instruction::TableAddress { .. }
            | Instruction::Label(_)
            | Instruction::Repeat(_)
            | Instruction::Skip(_) => return,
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
