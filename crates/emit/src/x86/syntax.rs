//! Instructions in AT&T syntax.

use limbsmith_machine::x86::{Address, Binary, Flag, Instruction, Operand, Register, Shift};

/// Spells the instructions of one file, or of one inline function, and collects the constants that they read.
#[derive(Default)]
pub struct Syntax<'a> {
    /// The words of the prime, after which constants are named.
    pub prime: &'a [u64],
    /// Whether registers and constants are operands of inline assembly.
    pub is_inline: bool,
    /// How many words the current function has put on the stack.
    pub frame_words: usize,
    pub constants: Vec<(String, u64)>,
    /// The label of each table of the current function.
    pub tables: Vec<String>,
}

/// The C variable that stands for `register` in inline assembly.
pub fn variable(register: Register) -> String {
    let mut others = Register::ALL.into_iter().filter(|other| ![Register::Rax, Register::Rdx].contains(other));
    others.position(|other| other == register).map_or_else(|| name(register), |index| format!("t{index}"))
}

pub fn name(register: Register) -> String {
    format!("{register:?}").to_lowercase()
}

impl Syntax<'_> {
    fn quad(&self, register: Register) -> String {
        if self.is_inline { format!("%[{}]", variable(register)) } else { format!("%{}", name(register)) }
    }

    fn long(&self, register: Register) -> String {
        match self.quad(register) {
            quad if self.is_inline => quad.replace('%', "%k"),
            quad if quad.ends_with(|c: char| c.is_ascii_digit()) => quad + "d",
            quad => quad.replace("%r", "%e"),
        }
    }

    fn byte(&self, register: Register) -> String {
        match self.quad(register) {
            quad if self.is_inline => quad.replace('%', "%b"),
            quad if quad.ends_with(|c: char| c.is_ascii_digit()) => quad + "b",
            quad => quad.replace(['r', 'x'], "") + "l",
        }
    }

    fn label(&mut self, word: u64) -> String {
        if let Some((label, _)) = self.constants.iter().find(|&&(_, known)| known == word) {
            return label.clone();
        }
        let label = match self.prime.iter().position(|&digit| digit == word) {
            _ if self.is_inline => format!("k{}", self.constants.len()),
            _ if word == 0 => ".Lzero".into(),
            Some(index) => format!(".Lp{index}"),
            None => format!(".Lk{}", self.constants.iter().filter(|(label, _)| label.starts_with(".Lk")).count()),
        };
        self.constants.push((label.clone(), word));
        label
    }

    fn operand(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Register(register) => self.quad(register),
            Operand::Immediate(value) if value > 0xffff => format!("${value:#x}"),
            Operand::Immediate(value) => format!("${value}"),
            Operand::Memory(Address::Limb { base, limb, .. }) => format!("{}({})", 8 * limb, self.quad(base)),
            Operand::Memory(Address::Slot(slot)) if self.is_inline => format!("%[spill{slot}]"),
            Operand::Memory(Address::Slot(slot)) => format!("{}(%rsp)", 8 * slot),
            Operand::Memory(Address::Indexed { base, index, words }) => {
                let base = base.map_or("%rsp".into(), |base| self.quad(base));
                format!(
                    "{}({base}{})",
                    8 * words,
                    index.map_or(String::new(), |index| format!(",{},8", self.quad(index)))
                )
            }
            Operand::Memory(Address::Argument(param)) => {
                format!("SEVENTH+{}(%rsp)", 8 * (self.frame_words + param - Register::ARGUMENTS.len()))
            }
            Operand::Memory(Address::Constant(word)) if self.is_inline => format!("%[{}]", self.label(word)),
            Operand::Memory(Address::Constant(word)) => format!("{}(%rip)", self.label(word)),
        }
    }

    pub fn line(&mut self, instruction: Instruction) -> String {
        if let Instruction::Label(label) = instruction {
            return format!("{label}:");
        }
        let (mnemonic, operands) = self.parts(instruction);
        format!("{mnemonic:<6} {}", operands.join(", ")).trim_end().into()
    }

    pub fn parts(&mut self, instruction: Instruction) -> (&'static str, Vec<String>) {
        match instruction {
            // A write of 32 bits clears the rest, and is shorter.
            Instruction::Move { from: from @ Operand::Immediate(0..), to } => {
                ("mov", vec![self.operand(from), self.long(to)])
            }
            Instruction::Move { from, to } => ("mov", vec![self.operand(from), self.quad(to)]),
            Instruction::Store { from, to } => ("mov", vec![self.quad(from), self.operand(Operand::Memory(to))]),
            Instruction::Zero(to) => ("xor", vec![self.long(to), self.long(to)]),
            Instruction::ClearCarry => ("clc", Vec::new()),
            Instruction::Binary { op, from, to } => (mnemonic(op), vec![self.operand(from), self.quad(to)]),
            Instruction::Negate(to) => ("neg", vec![self.quad(to)]),
            Instruction::Sum { a, b: Operand::Immediate(b), to } => {
                ("lea", vec![format!("{b}({})", self.quad(a)), self.quad(to)])
            }
            Instruction::Sum { a, b, to } => {
                ("lea", vec![format!("({},{})", self.quad(a), self.operand(b)), self.quad(to)])
            }
            Instruction::Scale { factor, from, to } => {
                ("imul", vec![self.operand(Operand::Immediate(factor)), self.operand(from), self.quad(to)])
            }
            Instruction::Mul { by, is_signed } => (if is_signed { "imulq" } else { "mulq" }, vec![self.operand(by)]),
            Instruction::Mulx { by, low, high } => ("mulx", vec![self.operand(by), self.quad(low), self.quad(high)]),
            Instruction::Shift { shift, count, to } => (shift_names(shift).0, vec![format!("${count}"), self.quad(to)]),
            Instruction::ShiftBy { shift, count, from, to } => {
                (shift_names(shift).1, vec![self.quad(count), self.operand(from), self.quad(to)])
            }
            Instruction::Set { flag, to } => (if flag == Flag::Carry { "setc" } else { "seto" }, vec![self.byte(to)]),
            Instruction::TableAddress { table, to } => {
                ("lea", vec![format!("{}(%rip)", self.tables[table]), self.quad(to)])
            }
            Instruction::Label(_) => ("", Vec::new()),
            Instruction::Repeat(label) => ("jb", vec![format!("{label}b")]),
            Instruction::Skip(label) => ("jae", vec![format!("{label}f")]),
            Instruction::BitTest { bit, from } => ("bt", vec![format!("${bit}"), self.quad(from)]),
        }
    }
}

fn mnemonic(op: Binary) -> &'static str {
    match op {
        Binary::Add => "add",
        Binary::Adc => "adc",
        Binary::AddThrough(Flag::Carry) => "adcx",
        Binary::AddThrough(Flag::Overflow) => "adox",
        Binary::Sub => "sub",
        Binary::Sbb => "sbb",
        Binary::Cmp => "cmp",
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Xor => "xor",
        Binary::Imul => "imul",
        Binary::MoveIf(Flag::Carry, true) => "cmovc",
        Binary::MoveIf(Flag::Carry, false) => "cmovnc",
        Binary::MoveIf(Flag::Overflow, true) => "cmovo",
        Binary::MoveIf(Flag::Overflow, false) => "cmovno",
    }
}

/// The mnemonics with an immediate count and with the count in a register.
fn shift_names(shift: Shift) -> (&'static str, &'static str) {
    match shift {
        Shift::Left => ("shl", "shlx"),
        Shift::Right => ("shr", "shrx"),
        Shift::RightSigned => ("sar", "sarx"),
    }
}
