//! The NEON instructions that may stand among scalar ones on AArch64, where terms have 64 bits.
//!
//! A vector is still four halves. Each is a term below 2^32.

use super::operand::Instruction;
use super::operand::Operand::{self, General, Halves, Immediate};
use super::processor::{Content, Processor};
use crate::symbolic::term::{Form, Shift, Term, Terms, ZERO};

impl Terms {
    pub(super) fn halves_of_word(&mut self, word: Term) -> [Term; 2] {
        [self.low(word, 32), self.shift(Shift::Right, word, 32)]
    }

    /// The halves of a word give that word back.
    pub(super) fn word_of_halves(&mut self, [low, high]: [Term; 2]) -> Term {
        if let Form::Shift(Shift::Right, word, 32) = self.forms[high.0]
            && self.low(word, 32) == low
        {
            return word;
        }
        let upper = self.shift(Shift::Left, high, 32);
        self.or(upper, low)
    }
}

impl Processor<'_> {
    /// The one or two words of a vector operand.
    fn vector_words(&mut self, operand: &Operand) -> Vec<Term> {
        let Halves(range) = operand else { return Vec::new() };
        let pairs = self.halves[range.clone()].chunks_exact(2);
        pairs.map(|pair| self.terms.word_of_halves([pair[0], pair[1]])).collect()
    }

    /// `None` if the instruction is none of these.
    pub fn neon_on_words(&mut self, Instruction { mnemonic, form, operands }: &Instruction) -> Option<()> {
        let (old, halves) = (self.vector_words(&operands[0]), self.halves.clone());
        let words: [Term; 2] = match (*mnemonic, form.as_str(), &operands[..]) {
            ("mov", "r d[]", [General(to), from]) => {
                self.registers[*to] = Content::Word(self.vector_words(from)[0]);
                return Some(());
            }
            ("mov", "d[] r", [Halves(to), General(from)]) => {
                let word = self.word(*from);
                self.halves[to.clone()].copy_from_slice(&self.terms.halves_of_word(word));
                return Some(());
            }
            ("xtn", "2s 2d", [Halves(to), Halves(from)])
            | ("shrn", "2s 2d #", [Halves(to), Halves(from), Immediate(32)]) => {
                let first = from.start + usize::from(*mnemonic == "shrn");
                self.write_register(to, &[halves[first], halves[first + 2]]);
                return Some(());
            }
            ("trn1", "4s 4s 4s", [Halves(to), Halves(a), Halves(b)]) => {
                self.write_register(to, &[a.start, b.start, a.start + 2, b.start + 2].map(|at| halves[at]));
                return Some(());
            }
            ("mov", "16b 16b", [Halves(to), Halves(from)]) => {
                self.write_register(to, &halves[from.clone()]);
                return Some(());
            }
            ("dup", "2d r", [_, General(from)]) => [self.word(*from); 2],
            ("umull" | "umlal", "2d 2s 2s" | "2d 2s s[]", [_, Halves(a), Halves(b)]) => [0, 1].map(|at| {
                let (product, _) = self.terms.multiply(halves[a.start + at], halves[b.start + at % b.len()]);
                self.terms.add(if *mnemonic == "umlal" { old[at] } else { ZERO }, product, ZERO).0
            }),
            ("usra", "2d 2d #", [_, from, Immediate(32)]) => {
                let from = self.vector_words(from);
                [0, 1].map(|at| {
                    let top = self.terms.shift(Shift::Right, from[at], 32);
                    self.terms.add(old[at], top, ZERO).0
                })
            }
            ("and", "16b 16b 16b", [_, a, b]) => {
                let (a, b) = (self.vector_words(a), self.vector_words(b));
                [0, 1].map(|at| self.terms.and(a[at], b[at]))
            }
            _ => return None,
        };
        let (Halves(to), halves) = (&operands[0], words.map(|word| self.terms.halves_of_word(word))) else {
            return None;
        };
        self.write_register(to, &halves.concat());
        Some(())
    }
}
