//! Runs AVX2 instructions on terms. Whatever is not known here is refused.

use std::collections::HashMap;

use limbsmith_ir::vector::{Width, word_bits};
use limbsmith_ir::{Mode, Param};

use super::term::{Rule, Terms, Vector};
use crate::require;
use crate::symbolic::lines::{macro_argument, number};

/// The registers of the System V convention's first arguments, by their names of 64 and 32 bits.
pub const ARGUMENTS: [[&str; 2]; 6] =
    [["%rdi", "%edi"], ["%rsi", "%esi"], ["%rdx", "%edx"], ["%rcx", "%ecx"], ["%r8", "%r8d"], ["%r9", "%r9d"]];
/// The only general registers that may be written. A callee need save none of them.
const SCRATCH: [&str; 3] = ["%rax", "%r10", "%r11"];
const MAX_FRAME_BYTES: usize = 1 << 20;

/// What a general register holds.
#[derive(Clone, Copy, PartialEq)]
enum Pointer {
    Param(usize),
    /// 31 bytes into the frame.
    NearFrame,
    /// Less than 32 bytes into the frame, and the same wherever it is held.
    Frame,
}

enum Place {
    Row(usize, usize),
    Slot(usize),
}

pub struct Processor<'a> {
    terms: Terms,
    params: &'a [Param],
    constants: &'a HashMap<String, [u64; 4]>,
    pointers: HashMap<&'static str, Pointer>,
    vectors: [Option<Vector>; 16],
    frame_bytes: usize,
    slots: HashMap<usize, Vector>,
    /// What is in each row of the outputs, by parameter and row.
    pub outputs: HashMap<(usize, usize), Vector>,
}

fn register(text: &str, class: &str) -> Option<usize> {
    let digits = text.strip_prefix(class)?;
    digits.parse().ok().filter(|&index: &usize| index < 16 && index.to_string() == digits)
}

fn size(text: &str) -> Option<usize> {
    usize::try_from(number(text)?).ok()
}

/// The displacement and the base of a place in memory.
fn address(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(')')?.split_once('(')
}

impl<'a> Processor<'a> {
    pub fn new(terms: Terms, params: &'a [Param], constants: &'a HashMap<String, [u64; 4]>) -> Self {
        let pointers = ARGUMENTS.iter().zip(0..params.len()).map(|(names, param)| (names[0], Pointer::Param(param)));
        let (pointers, slots, outputs) = (pointers.collect(), HashMap::new(), HashMap::new());
        Self { terms, params, constants, pointers, vectors: [None; 16], frame_bytes: 0, slots, outputs }
    }

    pub fn check_return(&self) -> Result<(), String> {
        require(self.frame_bytes == 0, || "the frame is not released".into())
    }

    /// Runs one line, and returns any vector that it computes.
    pub fn execute(&mut self, line: &str) -> Result<Option<Vector>, String> {
        let (mnemonic, rest) = line.split_once(' ').unwrap_or((line, ""));
        let operands: Vec<&str> = rest.split(',').map(str::trim).filter(|_| !rest.is_empty()).collect();
        if self.manage(line, mnemonic, &operands).is_some() {
            return Ok(None);
        }
        let unknown = || format!("`{line}` is not an instruction that is known here");
        let (&to, sources) = operands.split_last().ok_or_else(unknown)?;
        let in_memory = |(index, operand): (usize, &&str)| address(operand).map(|_| index);
        let allowed = match mnemonic {
            "vmovdqu" => usize::from(address(to).is_some()),
            // With an operand in memory, these would need AVX-512.
            "vpsllq" | "vpsrlq" | "vpsrld" => usize::MAX,
            _ => usize::from(mnemonic == "vpblendvb" || rest.starts_with('$')),
        };
        require(operands.iter().enumerate().filter_map(in_memory).all(|index| index == allowed), unknown)?;
        let result = match (mnemonic, sources) {
            ("vmovdqu", [from]) => self.read(from)?,
            ("vmovd", [from]) => {
                let param = ARGUMENTS.iter().position(|names| names[1] == *from).filter(|&param| self.is_word(param));
                let (param, to) = param.zip(register(to, "%xmm")).ok_or_else(unknown)?;
                let mut vector = self.terms.constant(|_| 0);
                vector[0] = self.terms.argument(param);
                self.vectors[to] = Some(vector);
                return Ok(None);
            }
            ("vpbroadcastd", [from]) => {
                [register(from, "%xmm").and_then(|from| self.vectors[from]).ok_or_else(unknown)?[0]; 8]
            }
            ("vpermd", [from, indices]) => {
                let (from, indices, places) =
                    (self.read(from)?, self.read(indices)?, self.terms.constant(|i| i as u32));
                let picks = indices.map(|index| places.iter().position(|&place| place == index));
                require(picks.iter().all(Option::is_some), || {
                    "the indices of a permutation are not constants below 8".into()
                })?;
                picks.map(|pick| from[pick.unwrap_or(0)])
            }
            (_, [immediate, sources @ ..]) if immediate.starts_with('$') => {
                let immediate = size(&immediate[1..]).filter(|&immediate| immediate < 256).ok_or_else(unknown)?;
                let sources = self.read_all(sources)?;
                self.with_immediate(mnemonic, immediate, &sources).ok_or_else(unknown)?
            }
            _ => {
                let (rule, sources) = (rule(mnemonic, sources.len()).ok_or_else(unknown)?, self.read_all(sources)?);
                self.terms.apply(rule, &sources)
            }
        };
        match register(to, "%ymm") {
            Some(to) => self.vectors[to] = Some(result),
            None if mnemonic == "vmovdqu" => self.store(to, result)?,
            None => return Err(unknown()),
        }
        Ok(Some(result))
    }

    /// The lines that only look after the frame and the pointers.
    fn manage(&mut self, line: &str, mnemonic: &str, operands: &[&str]) -> Option<()> {
        let scratch = |name: &str| SCRATCH.into_iter().find(|&known| known == name);
        let on_stack = |text| address(text).filter(|&(_, base)| base == "%rsp").and_then(|(offset, _)| size(offset));
        let frame =
            |name| macro_argument(line, name).and_then(size).filter(|bytes| (1..=MAX_FRAME_BYTES).contains(bytes));
        if frame("RESERVE").is_some() && self.frame_bytes == 0 {
            self.frame_bytes = frame("RESERVE")?;
            return Some(());
        }
        if frame("RELEASE") == Some(self.frame_bytes) {
            self.frame_bytes = 0;
            self.slots.clear();
            self.pointers.retain(|_, pointer| matches!(pointer, Pointer::Param(_)));
            return Some(());
        }
        match (mnemonic, operands) {
            ("nop" | "END_PROLOGUE()", []) => {}
            ("vzeroupper", []) => self.vectors = [None; 16],
            // It touches a page of the frame.
            ("test", ["%eax", place]) if on_stack(place)?.checked_add(4)? <= self.frame_bytes => {}
            ("lea", ["31(%rsp)", to]) if self.frame_bytes > 0 => {
                _ = self.pointers.insert(scratch(to)?, Pointer::NearFrame)
            }
            ("and", ["$-32", to]) if self.pointers.get(to) == Some(&Pointer::NearFrame) => {
                self.pointers.insert(scratch(to)?, Pointer::Frame);
            }
            // Further arguments lie above the return address.
            ("mov", [place, to]) => {
                let offset = on_stack(place)?.checked_sub(self.frame_bytes + 8).filter(|offset| offset % 8 == 0)?;
                let param = Some(ARGUMENTS.len() + offset / 8).filter(|&param| param < self.params.len())?;
                self.pointers.insert(scratch(to)?, Pointer::Param(param));
            }
            _ => return None,
        }
        Some(())
    }

    /// `sources` are in the order of Intel's manual.
    fn with_immediate(&mut self, mnemonic: &str, immediate: usize, sources: &[Vector]) -> Option<Vector> {
        let (field, count) = (|index: usize| immediate >> (2 * index) & 3, immediate as u32);
        Some(match (mnemonic, sources) {
            ("vpsllq", [_]) if count < 64 => self.terms.apply(Rule::ShiftLeftWord(count), sources),
            ("vpsrlq", [_]) if count < 64 => self.terms.apply(Rule::ShiftRightWord(count), sources),
            ("vpsrld", [a]) => {
                let counts = self.terms.constant(|_| count);
                self.terms.apply(Rule::ShiftRightBy, &[*a, counts])
            }
            ("vpshufd", [a]) => std::array::from_fn(|i| a[i / 4 * 4 + field(i % 4)]),
            ("vpermq", [a]) => std::array::from_fn(|i| a[2 * field(i / 2) + i % 2]),
            ("vpblendd", [_, _]) => std::array::from_fn(|i| sources[immediate >> i & 1][i]),
            ("vperm2i128", [_, _]) if immediate & 0xcc == 0 => {
                std::array::from_fn(|i| sources.as_flattened()[4 * field(i / 4 * 2) + i % 4])
            }
            _ => return None,
        })
    }

    fn is_word(&self, param: usize) -> bool {
        self.params.get(param).is_some_and(|param| param.ty.scalar().is_some())
    }

    fn bytes(&self, param: usize) -> usize {
        let ty = &self.params[param].ty;
        ty.word_count().zip(word_bits(ty)).map_or(0, |(words, bits)| words * bits as usize / 8)
    }

    fn place(&self, text: &str) -> Result<Place, String> {
        let place = address(text).and_then(|(offset, base)| {
            let offset = size(offset).filter(|offset| offset % 32 == 0 && *offset < MAX_FRAME_BYTES)?;
            match *self.pointers.get(base)? {
                Pointer::Param(param) if offset + 32 <= self.bytes(param) => Some(Place::Row(param, offset / 32)),
                Pointer::Frame if offset + 64 <= self.frame_bytes => Some(Place::Slot(offset)),
                _ => None,
            }
        });
        place.ok_or_else(|| format!("{text} is no vector of a parameter or of the frame"))
    }

    fn read_all(&mut self, sources: &[&str]) -> Result<Vec<Vector>, String> {
        sources.iter().rev().map(|source| self.read(source)).collect()
    }

    fn read(&mut self, text: &str) -> Result<Vector, String> {
        let unwritten = || format!("{text} is read before it is written");
        if let Some(index) = register(text, "%ymm") {
            return self.vectors[index].ok_or_else(unwritten);
        }
        if let Some((label, "%rip")) = address(text) {
            let words = self.constants.get(label).ok_or_else(|| format!("there is no vector at {label}"))?;
            return Ok(self.terms.constant(|i| (words[i / 2] >> (i % 2 * 32)) as u32));
        }
        match self.place(text)? {
            Place::Slot(offset) => self.slots.get(&offset).copied().ok_or_else(unwritten),
            Place::Row(param, row) => {
                let (own, name) = (&self.params[param], &self.params[param].name);
                let overwrites = |other: usize| {
                    self.params[other].ty.word_count() == own.ty.word_count()
                        && self.outputs.contains_key(&(other, row))
                };
                require(own.mode == Mode::In && !(0..self.params.len()).any(overwrites), || {
                    format!("row {row} of {name} is no input, or an output may have overwritten it")
                })?;
                Ok(self.terms.row(param, row))
            }
        }
    }

    fn store(&mut self, text: &str, vector: Vector) -> Result<(), String> {
        match self.place(text)? {
            Place::Slot(offset) => self.slots.insert(offset, vector),
            Place::Row(param, row) if self.params[param].mode == Mode::Out => self.outputs.insert((param, row), vector),
            Place::Row(..) => return Err(format!("{text} is part of an input")),
        };
        Ok(())
    }
}

fn rule(mnemonic: &str, sources: usize) -> Option<Rule> {
    Some(match (mnemonic, sources) {
        ("vpaddd", 2) => Rule::Add(Width::Half),
        ("vpaddq", 2) => Rule::Add(Width::Word),
        ("vpsubd", 2) => Rule::Sub(Width::Half),
        ("vpsubq", 2) => Rule::Sub(Width::Word),
        ("vpmuludq", 2) => Rule::Mul,
        ("vpand", 2) => Rule::And,
        ("vpminud", 2) => Rule::Min,
        ("vpsignd", 2) => Rule::Sign,
        ("vpsrlvd", 2) => Rule::ShiftRightBy,
        ("vpcmpgtd", 2) => Rule::Greater(Width::Half),
        ("vpcmpgtq", 2) => Rule::Greater(Width::Word),
        ("vpblendvb", 3) => Rule::SelectBytes,
        _ => return None,
    })
}
