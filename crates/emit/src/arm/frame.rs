//! A function's entry and its return, with the notes that let a debugger unwind it.

use limbsmith_ir::Arm;
use limbsmith_machine::arm::{Program, Register, Shape};

use super::syntax::{line, register};

#[derive(Default)]
pub struct Frame {
    pub entry: Vec<String>,
    pub exit: Vec<String>,
    /// How far the entry moves the stack pointer.
    pub bytes: usize,
}

impl Frame {
    pub fn of(arm: Arm, program: &Program) -> Self {
        let mut frame =
            Self { exit: vec![if arm == Arm::A64 { "ret".into() } else { line("bx", "lr") }], ..Self::default() };
        let (general, vectors): (Vec<usize>, Vec<usize>) =
            program.saved.iter().partition(|&&it| it < Register::FIRST_VECTOR);
        let general: Vec<String> = general.into_iter().map(|number| register(arm, number, Shape::Whole)).collect();
        if arm == Arm::A64 {
            frame.store_pairs(
                &general,
                &vectors.into_iter().map(|number| register(arm, number, Shape::Double)).collect::<Vec<_>>(),
            );
        } else {
            let span = vectors.first().zip(vectors.last()).into_iter().flat_map(|(&first, &last)| first..=last);
            let doubles: Vec<String> =
                span.flat_map(|number| [0, 1].map(|word| register(arm, number, Shape::Word(word)))).collect();
            frame.push("", &general, 4);
            frame.push("v", &doubles, 8);
        }
        frame.reserve(program.frame);
        frame.exit.reverse();
        frame
    }

    /// Adds a step of the entry that takes `bytes`, and the step that undoes it. The exit is still last step first.
    fn grow(&mut self, bytes: usize, entry: String, exit: String) {
        let note = |bytes: usize| format!(".cfi_def_cfa_offset {bytes}");
        self.entry.extend([entry, note(self.bytes + bytes)]);
        if exit.ends_with("lr}") {
            self.exit = vec![exit.replace("lr}", "pc}")];
        } else {
            self.exit.extend([note(self.bytes), exit]);
        }
        self.bytes += bytes;
    }

    fn reserve(&mut self, bytes: usize) {
        if bytes > 0 {
            let operands = format!("sp, sp, #{bytes}");
            self.grow(bytes, line("sub", &operands), line("add", &operands));
        }
    }

    /// Notes that `names` lie from the stack pointer up.
    fn note(&mut self, names: &[String], size: usize) {
        self.entry.extend(
            names.iter().enumerate().map(|(i, name)| format!(".cfi_offset {name}, -{}", self.bytes - size * i)),
        );
    }

    fn push(&mut self, prefix: &str, names: &[String], size: usize) {
        if !names.is_empty() {
            let list = format!("{{{}}}", names.join(", "));
            self.grow(size * names.len(), line(&format!("{prefix}push"), &list), line(&format!("{prefix}pop"), &list));
            self.note(names, size);
        }
    }

    fn store_pairs(&mut self, general: &[String], vectors: &[String]) {
        let (all, mut offset) = ([general, vectors].concat(), 0);
        self.reserve((8 * all.len()).next_multiple_of(16));
        self.exit.extend(all.iter().map(|name| format!(".cfi_restore {name}")));
        for names in general.chunks(2).chain(vectors.chunks(2)) {
            let (operands, end) =
                (format!("{}, [sp, #{offset}]", names.join(", ")), if names.len() == 2 { 'p' } else { 'r' });
            self.entry.push(line(&format!("st{end}"), &operands));
            self.exit.push(line(&format!("ld{end}"), &operands));
            offset += 8 * names.len();
        }
        self.note(&all, 8);
    }
}
