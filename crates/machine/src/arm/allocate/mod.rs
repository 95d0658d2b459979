//! Register allocation, for general and vector registers alike. The value that is needed last gives way, and one that
//! can be had again is not spilled.

mod memory;

use limbsmith_ir::Arm;

use super::code::{Class, Code, Node, Origin};
use super::instruction::{Constants, Instruction, Operand, Program, Register, Shape, Unit, Use};
use crate::schedule::graph::Id;
use crate::schedule::reads::Reads;

/// A load moves up past this many instructions if it can, for the cores that keep to the order.
const LOAD_LEAD: usize = 3;

/// The registers of one kind. Those that a callee must save come last, from the index that is given.
fn pool(arm: Arm, is_vector: bool) -> (Vec<usize>, usize) {
    let (free, saved): (Vec<usize>, Vec<usize>) = match (arm, is_vector) {
        (Arm::A64, false) => ((0..18).collect(), (19..29).collect()),
        (Arm::A64, true) => ((0..8).chain(16..32).collect(), (8..16).collect()),
        (_, false) => (vec![0, 1, 2, 3, 12], [Register::LINK].into_iter().chain(4..12).collect()),
        (_, true) => ((0..4).chain(8..16).collect(), (4..8).collect()),
    };
    let first = if is_vector { Register::FIRST_VECTOR } else { 0 };
    (free.iter().chain(&saved).map(|number| first + number).collect(), free.len())
}

/// `table` is the value that points to the constants.
pub fn allocate(code: &Code, order: &[usize], table: Id, constants: &mut Constants) -> Program {
    let reads =
        order.iter().enumerate().rev().flat_map(|(step, &node)| code.nodes[node].reads().map(move |id| (step, id)));
    let mut allocator = Allocator {
        code,
        constants,
        table,
        reads: Reads::new(code.values.len(), reads),
        pools: [false, true].map(|is_vector| pool(code.arm, is_vector)),
        held: [None; Register::COUNT],
        last_touched: [0; Register::COUNT],
        is_pinned: [false; Register::COUNT],
        places: vec![None; code.values.len()],
        slots: vec![None; code.values.len()],
        free_slots: Vec::new(),
        behind: vec![Vec::new(); code.values.len()],
        now: 0,
        program: Program::default(),
    };
    for (id, (_, origin)) in code.values.iter().enumerate() {
        allocator.pointer_of(id).inspect(|&pointer| allocator.behind[pointer].push(id));
        if let Origin::Argument(index) = *origin
            && index < code.arm.register_arguments()
        {
            allocator.hold(index, id);
        }
    }
    let mut phase = 0;
    for (step, node) in order.iter().map(|&node| &code.nodes[node]).enumerate() {
        if node.phase > phase && node.stores.is_none() {
            phase = node.phase;
            allocator.program.comments.push((allocator.program.body.len(), code.comments[phase - 1].clone()));
        }
        allocator.now = step;
        allocator.node(node);
    }
    let mut program = allocator.program;
    program.saved.sort_unstable();
    program.frame = program.frame.next_multiple_of(16);
    lead_with_loads(&mut program.body);
    program
}

struct Allocator<'a> {
    code: &'a Code,
    constants: &'a mut Constants,
    table: Id,
    reads: Reads,
    pools: [(Vec<usize>, usize); 2],
    /// For each register: its value, when an instruction last named it, and whether the present one needs it.
    held: [Option<Id>; Register::COUNT],
    last_touched: [usize; Register::COUNT],
    is_pinned: [bool; Register::COUNT],
    /// For each value: its register, its offset in the frame, and the values that are loaded through it.
    places: Vec<Option<usize>>,
    slots: Vec<Option<usize>>,
    behind: Vec<Vec<Id>>,
    /// Each has an offset and a size.
    free_slots: Vec<(usize, usize)>,
    now: usize,
    program: Program,
}

fn reading(number: usize) -> Register {
    Register { number, is_read: true, is_written: false }
}

fn writing(number: usize) -> Register {
    Register { number, is_read: false, is_written: true }
}

impl Allocator<'_> {
    fn emit(&mut self, mnemonic: &'static str, unit: Unit, operands: impl Into<Vec<Operand>>) -> &mut Instruction {
        let instruction = Instruction {
            mnemonic,
            unit,
            operands: operands.into(),
            reads_flag: false,
            sets_flag: false,
            touches: None,
        };
        let index = self.program.body.len();
        instruction.registers().for_each(|register| self.last_touched[register.number] = index + 1);
        self.program.body.push(instruction);
        &mut self.program.body[index]
    }

    fn hold(&mut self, register: usize, id: Id) {
        (self.held[register], self.places[id]) = (Some(id), Some(register));
    }

    fn release(&mut self, register: usize) {
        self.held[register].take().inspect(|&id| self.places[id] = None);
    }

    /// Whether the value is read from `step` on, if only to load another through it.
    fn is_needed(&self, id: Id, step: usize) -> bool {
        // A value that nothing reads has 0 as its last step.
        self.behind[id].iter().chain([&id]).any(|&id| self.reads.last(id) >= step)
    }

    /// How gladly the value gives up its register.
    fn idleness(&mut self, id: Id) -> usize {
        let mut next = self.reads.next(id, self.now);
        for index in 0..self.behind[id].len() {
            let loaded = self.behind[id][index];
            next = next
                .into_iter()
                .chain(self.reads.next(loaded, self.now).filter(|_| self.places[loaded].is_none()))
                .min();
        }
        let distance = next.unwrap_or(self.code.nodes.len()) - self.now;
        if self.can_be_had_again(id) { 2 * distance } else { distance }
    }

    /// A register that holds nothing, and that is saved already if any such is.
    fn free_register(&mut self, is_vector: bool) -> Option<usize> {
        for register in self.pools[usize::from(is_vector)].0.clone() {
            if !self.is_pinned[register] && self.held[register].is_some_and(|id| !self.is_needed(id, self.now)) {
                self.release(register);
            }
        }
        let (pool, first_saved) = &self.pools[usize::from(is_vector)];
        let costs_saving =
            |(index, register): &(usize, &usize)| index >= first_saved && !self.program.saved.contains(register);
        let free = pool
            .iter()
            .enumerate()
            .filter(|&(_, &register)| self.held[register].is_none() && !self.is_pinned[register]);
        // A pointer that is left alone lets a model run one call after another, as it does for hand-written code.
        let is_argument = |register: usize| register < self.code.params.len() && self.code.arm == Arm::A64;
        let best = free.min_by_key(|it| (costs_saving(it), is_argument(*it.1), self.last_touched[*it.1]))?;
        let register = *best.1;
        self.program.saved.extend(costs_saving(&best).then_some(register));
        Some(register)
    }

    /// Frees a register for `id`, and pins it. Whatever it held is still in it.
    fn take(&mut self, id: Id) -> usize {
        let is_vector = self.code.values[id].0 != Class::General;
        let register = self.free_register(is_vector).unwrap_or_else(|| {
            let pool = self.pools[usize::from(is_vector)].0.clone();
            let held: Vec<Id> =
                pool.into_iter().filter(|&it| !self.is_pinned[it]).filter_map(|it| self.held[it]).collect();
            let victim =
                held.into_iter().max_by_key(|&id| self.idleness(id)).expect("no instruction names every register");
            let register = self.places[victim].expect("it is held");
            self.spill(victim, register);
            self.release(register);
            register
        });
        self.is_pinned[register] = true;
        register
    }

    /// The register of the value, which is loaded if need be, and pinned.
    fn fetch(&mut self, id: Id) -> usize {
        let register = self.places[id].unwrap_or_else(|| self.load(id));
        self.hold(register, id);
        self.is_pinned[register] = true;
        register
    }

    /// A pinned register that holds the value and may be overwritten.
    fn fetch_to_overwrite(&mut self, id: Id, is_last_use: bool) -> usize {
        let Some(own) = self.places[id] else { return self.load(id) };
        if is_last_use {
            self.release(own);
            return own;
        }
        let register = self.take(id);
        if register != own {
            let is_64 = self.code.arm == Arm::A64;
            let (mnemonic, unit, shape) = match self.code.values[id].0 {
                Class::General => ("mov", Unit::Plain, Shape::Whole),
                _ => (if is_64 { "mov" } else { "vmov" }, Unit::Vector, Shape::Bits),
            };
            self.emit(mnemonic, unit, [writing(register), reading(own)].map(|it| Operand::Register(it, shape)));
        }
        register
    }

    fn node(&mut self, node: &Node) {
        let uses: Vec<Option<Use>> = node.operands.iter().map(Operand::register).collect();
        node.reads().filter_map(|id| self.places[id]).for_each(|register| self.is_pinned[register] = true);
        let mut registers = vec![0; uses.len()];
        for (place, it) in uses.iter().enumerate() {
            if let Some(Use { read: Some(id), written: None }) = *it {
                registers[place] = self.fetch(id);
            }
        }
        for (place, it) in uses.iter().enumerate() {
            if let Some(Use { read: Some(id), written: Some(_) }) = *it {
                let is_updated_again =
                    uses[place + 1..].iter().flatten().any(|it| it.read == Some(id) && it.written.is_some());
                registers[place] = self.fetch_to_overwrite(id, !is_updated_again && !self.is_needed(id, self.now + 1));
            }
        }
        for id in node.reads().filter(|&id| !self.is_needed(id, self.now + 1)).collect::<Vec<_>>() {
            if let Some(register) = self.places[id] {
                self.release(register);
                self.is_pinned[register] = false;
            }
            self.free_slots.extend(self.slots[id].take().map(|offset| (offset, self.code.bytes_of(id))));
        }
        let mut operands: Vec<Operand> = Vec::new();
        for (place, operand) in node.operands.iter().enumerate() {
            if let Some(Use { read: None, written: Some(id) }) = uses[place] {
                registers[place] = self.take(id);
            }
            let register = |it: Use| Register {
                number: registers[place],
                is_read: it.read.is_some(),
                is_written: it.written.is_some(),
            };
            operands.push(operand.map(register));
        }
        if let (Some(Operand::Memory(base, offset)), true) = (operands.last().copied(), node.is_vector()) {
            *operands.last_mut().expect("it has an address") = self.vector_address(base.map(|it| it.number), offset);
        }
        let instruction = self.emit(node.mnemonic, node.unit, operands);
        (instruction.reads_flag, instruction.sets_flag) = (node.flag_in.is_some(), node.flag_out.is_some());
        instruction.touches = node.stores.as_ref().map(|(param, bytes)| (*param, bytes.start));
        for (it, register) in uses.into_iter().zip(registers) {
            it.and_then(|it| it.written).inspect(|&id| self.hold(register, id));
        }
        self.is_pinned.fill(false);
    }
}

fn lead_with_loads(body: &mut [Instruction]) {
    let is_load = |instruction: &Instruction| matches!(instruction.unit, Unit::Load | Unit::LoadPair);
    for index in 0..body.len() {
        let is_in_the_way = |other: &Instruction| {
            let clashes = |own: Register| {
                other.registers().any(|it| it.number == own.number && (it.is_written || own.is_written))
            };
            is_load(other) || other.unit == Unit::Store || body[index].registers().any(clashes)
        };
        if is_load(&body[index]) {
            let lead = body[..index].iter().rev().take(LOAD_LEAD).take_while(|other| !is_in_the_way(other)).count();
            body[index - lead..=index].rotate_right(1);
        }
    }
}
