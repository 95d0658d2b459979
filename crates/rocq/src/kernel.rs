//! Kernels, as `Kernel.v` has them: statement for statement, with their loops.

use limbsmith_ir::hint::{Atom, Ghost, Hint, Term};
use limbsmith_ir::kernel::{Array, Cell, Index, Kernel, Local, LocalKind, Op, Statement, Value};

use crate::contract::{Number, Signature};
use crate::syntax::{column, integer, list, long_column};

/// Adds the definition `code_NAME` to `text`.
pub fn define(text: &mut String, name: &str, kernel: &Kernel, signature: &Signature) -> Result<(), String> {
    let body = long_column(text, name, &Writer { kernel, signature }.block(&kernel.body)?);
    let pair = |(input, number): (usize, &Number)| Some(format!("({input}, {})%N", signature.output(number.param, 0)?));
    let in_place = list(signature.inputs.iter().enumerate().filter_map(pair));
    *text +=
        &format!("Definition code_{name} := Kernel {in_place} {} {body}.\n", list(kernel.locals.iter().map(local)));
    Ok(())
}

fn local(Local { bits, len, kind, .. }: &Local) -> String {
    match kind {
        LocalKind::Scratch => format!("Scratch {bits} {len}"),
        LocalKind::ProofOnly => format!("ProofOnly {bits} {len}"),
        LocalKind::Table(words) => format!("Table {bits} {}", list(words.iter().map(|&word| integer(&word.into())))),
    }
}

fn index(Index { offset, strides }: &Index) -> String {
    format!("(At {} {})", integer(&(*offset).into()), list(strides))
}

/// Which of its two arrays is meant, where a parameter is both read and written.
#[derive(Clone, Copy)]
enum Access {
    Read,
    Write,
}

struct Writer<'a> {
    kernel: &'a Kernel,
    signature: &'a Signature<'a>,
}

impl Writer<'_> {
    fn block(&self, body: &[Statement]) -> Result<Vec<String>, String> {
        body.iter().filter_map(|statement| self.statement(statement).transpose()).collect()
    }

    fn bits(&self, value: Value) -> Result<u32, String> {
        self.kernel.values.get(value.0 as usize).map(|declared| declared.0).ok_or("a value is undeclared".into())
    }

    fn statement(&self, statement: &Statement) -> Result<Option<String>, String> {
        // Rocq's statement has one width, which implies that of its second result.
        let pair = |name: &str, second_bits: Option<u32>| {
            let results = statement.results();
            let bits = self.bits(results[0])?;
            if self.bits(results[1])? != second_bits.unwrap_or(bits) {
                return Err(format!("a result of {name} has the wrong width"));
            }
            Ok(format!("{name} {bits}{}{}", names(&results), names(&statement.operands())))
        };
        Ok(Some(match statement {
            Statement::Assign(result, op) => format!("Assign {} {} ({})", self.bits(*result)?, result.0, self.op(op)?),
            Statement::AddCarry { .. } => pair("AddCarry", Some(1))?,
            Statement::SubBorrow { .. } => pair("SubBorrow", Some(1))?,
            Statement::MulWide { .. } => pair("MulWide", None)?,
            Statement::Store(cell, value) => format!("Store {} {}", self.cell(cell, Access::Write)?, value.0),
            Statement::Loop { start, end, body } => {
                format!("Loop {} {} {}", index(start), index(end), column(&self.block(body)?))
            }
            Statement::Hint(hint) => return Ok(self.hint(hint)?.map(|hint| format!("Hint ({hint})"))),
            Statement::Comment(_) => return Ok(None),
        }))
    }

    fn op(&self, op: &Op) -> Result<String, String> {
        let operands = names(&op.operands());
        Ok(match op {
            Op::Const(word) => format!("Const {}", integer(&(*word).into())),
            Op::Load(cell) => format!("Load {}", self.cell(cell, Access::Read)?),
            Op::Add(..) => format!("AddLow{operands}"),
            Op::Sub(..) => format!("SubLow{operands}"),
            Op::Mul(..) => format!("MulLow{operands}"),
            Op::ShiftLeft(_, count) => format!("ShiftLeft{operands} {count}"),
            Op::ShiftRight(_, count) => format!("ShiftRight{operands} {count}"),
            Op::ShiftRightSigned(_, count) => format!("ShiftRightSigned{operands} {count}"),
            Op::Low(_, count) => format!("Low{operands} {count}"),
            Op::And(..) | Op::Xor(..) | Op::MulHighSigned(..) => {
                return Err("a kernel has an operation of flat routines".into());
            }
            Op::Or(..) => format!("Or{operands}"),
            Op::ZeroExtend(_) => format!("ZeroExtend{operands}"),
            Op::SignExtend(_) => format!("SignExtend{operands}"),
            Op::Truncate(_) => format!("Truncate{operands}"),
            Op::NonZero(_) => format!("NonZero{operands}"),
            Op::Mask(_) => format!("Mask{operands}"),
            Op::Select { .. } => format!("Select{operands}"),
        })
    }

    fn cell(&self, Cell(array, place): &Cell, access: Access) -> Result<String, String> {
        let array = match *array {
            Array::Local(local) => Some(format!("Local {local}")),
            Array::Param(param) => {
                let input = self.signature.input(param, 0).map(|input| format!("Input {input}"));
                let output = self.signature.output(param, 0).map(|output| format!("Output {output}"));
                match access {
                    Access::Read => input.or(output),
                    Access::Write => output.or(input),
                }
            }
        };
        Ok(format!("({}) {}", array.ok_or("a parameter is missing")?, index(place)))
    }

    fn hint(&self, hint: &Hint) -> Result<Option<String>, String> {
        Ok(Some(match hint {
            Hint::Lanes(_) => return Ok(None),
            Hint::Define(Ghost(ghost), terms) => format!("Define {ghost} {}", self.sum(terms)?),
            Hint::Learn(terms) => format!("Learn {}", self.sum(terms)?),
            Hint::Wrap(value) => format!("Wrap {}", value.0),
            Hint::Divisible(value, bits) => format!("Divisible {} {bits}", value.0),
            Hint::Cases(value) => format!("Cases {}", value.0),
            Hint::Dropped(param, terms) => {
                // What a hint says of an input is never used.
                let output = self.signature.output(*param, 0).unwrap_or(self.signature.outputs.len());
                format!("Dropped {output} {}", self.sum(terms)?)
            }
        }))
    }

    fn sum(&self, terms: &[Term]) -> Result<String, String> {
        let atom = |atom: &Atom| {
            Ok(match atom {
                Atom::Unwrapped(value) => format!("Unwrapped {}", value.0),
                Atom::Word(value) => format!("Wrapped {}", value.0),
                Atom::Cell(cell) => format!("Cell {}", self.cell(cell, Access::Read)?),
                Atom::Input(param) => {
                    format!("Whole {}", self.signature.input(*param, 0).ok_or("an input is missing")?)
                }
                Atom::Ghost(Ghost(ghost)) => format!("Ghost {ghost}"),
            })
        };
        let term = |Term(coefficient, shift, factors): &Term| {
            let factors = factors.iter().map(atom).collect::<Result<Vec<_>, String>>()?;
            Ok(format!("Term {} {shift} {}", integer(coefficient), list(factors)))
        };
        terms.iter().map(term).collect::<Result<Vec<_>, _>>().map(list)
    }
}

fn names(values: &[Value]) -> String {
    values.iter().flat_map(|value| [" ".into(), value.0.to_string()]).collect()
}
