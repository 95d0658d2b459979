//! Functions, their signatures, and the module that holds them.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;

use crate::claim::{Claim, Entries};
use crate::tower::{Tower, TowerExpression};
use crate::vector::Program;
use crate::{Encoding, Field, Operation, Required, Spec, Structure, StructureId};
use crate::{formula::Formula, kernel::Kernel, routine::Routine};

/// A struct of named fields, such as an element of Fp2 or a point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Without the module's prefix.
    pub name: String,
    pub fields: Vec<(String, Type)>,
}

/// The type of a parameter, variable or constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Limbs, bytes or one word, with bounds. Kernels take only these.
    Number(Encoding),
    /// A length or an index: `size_t`. Always public.
    Size,
    Record(Record),
    Array(Box<Type>, usize),
    /// As many items as the `Size` parameter of this name says. Only for parameters of routines.
    Slice(Box<Type>, String),
}

/// A step into a record or an array. Its text is that of C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    Field(&'a str),
    Item(usize),
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Field(name) => write!(out, ".{name}"),
            Self::Item(index) => write!(out, "[{index}]"),
        }
    }
}

impl Type {
    /// The numbers in it, in order, each with the steps that lead to it. A slice has none.
    pub fn numbers(&self) -> Vec<(Vec<Part<'_>>, &Encoding)> {
        let parts: Vec<(Part, &Self)> = match self {
            Self::Number(encoding) => return vec![(Vec::new(), encoding)],
            Self::Record(record) => record.fields.iter().map(|(name, field)| (Part::Field(name), field)).collect(),
            Self::Array(item, count) => (0..*count).map(|index| (Part::Item(index), &**item)).collect(),
            Self::Size | Self::Slice(..) => Vec::new(),
        };
        let mut numbers = Vec::new();
        for (part, ty) in parts {
            numbers.extend(ty.numbers().into_iter().map(|(path, number)| ([vec![part], path].concat(), number)));
        }
        numbers
    }
}

/// Which way a parameter's data goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    In,
    /// Written in full. An `Out` number in `Scalar` storage is the return value: at most one, listed first.
    Out,
    InOut,
}

impl Mode {
    pub fn is_read(self) -> bool {
        self != Self::Out
    }

    pub fn is_written(self) -> bool {
        self != Self::In
    }
}

/// A parameter. An output may be the same object as an input of the same storage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub name: String,
    pub mode: Mode,
    pub ty: Type,
    /// Whether it may steer a branch or an index. A `Size` always may.
    pub public: bool,
}

impl Param {
    /// A secret number.
    pub fn number(name: &str, mode: Mode, encoding: &Encoding) -> Self {
        Self { name: name.into(), mode, ty: Type::Number(encoding.clone()), public: false }
    }

    /// Each of its numbers, after the name that C has for it.
    pub fn named_numbers(&self) -> Vec<(String, &Encoding)> {
        let named = |(path, number): (Vec<Part>, _)| {
            (path.iter().fold(self.name.clone(), |it, part| format!("{it}{part}")), number)
        };
        self.ty.numbers().into_iter().map(named).collect()
    }

    /// Whether it is one word that the function gives back.
    pub fn is_returned(&self) -> bool {
        self.mode.is_written() && self.ty.scalar().is_some()
    }

    /// Whether it is a return value that is 0 or 1.
    pub fn is_returned_flag(&self) -> bool {
        self.mode == Mode::Out && self.ty.scalar().is_some_and(|word| word.value == Encoding::flag().value)
    }

    /// The encoding, if this is a number.
    pub fn encoding(&self) -> Option<&Encoding> {
        match &self.ty {
            Type::Number(encoding) => Some(encoding),
            _ => None,
        }
    }
}

/// The program of a function, and for the proved levels what it computes.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Kernel(Operation, Kernel),
    Formula(Operation, Formula),
    Routine(Routine),
    /// It has a contract of its own, on lanes, and is printed as assembly alone.
    Vector(crate::vector::Program),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// What calls refer to it by, and printers spell it from: `mul`. It is unique in its module, and means nothing.
    pub name: String,
    pub structure: StructureId,
    /// A helper has none. It has only its contract, or if it is a routine, is judged as a part of its callers.
    pub spec: Option<Spec>,
    pub required: Required,
    /// A hint: what it does, in the terms in which its callers are proved.
    pub claim: Option<Claim>,
    /// Whether users may call it.
    pub exported: bool,
    /// A sentence or two for the reader: how it works, or for a routine what it does.
    pub summary: String,
    pub params: Vec<Param>,
    pub body: Body,
}

impl Function {
    /// A private function of the main field, with no specification.
    pub fn helper(name: &str, summary: &str, params: Vec<Param>, body: Body) -> Self {
        let required = if matches!(body, Body::Routine(_)) { Required::Test } else { Required::Proof };
        let (name, summary) = (name.into(), summary.into());
        Self {
            name,
            structure: StructureId::MAIN,
            spec: None,
            required,
            claim: None,
            exported: false,
            summary,
            params,
            body,
        }
    }

    pub fn is_users_formula(&self) -> bool {
        matches!(self.spec, Some(Spec::Formula(_)))
    }

    /// What a kernel or formula computes.
    pub fn operation(&self) -> Option<&Operation> {
        match &self.body {
            Body::Kernel(operation, _) | Body::Formula(operation, _) => Some(operation),
            Body::Routine(_) | Body::Vector(_) => None,
        }
    }

    /// Its contract on whole elements of the tower, if it has one.
    pub fn on_tower(&self) -> Option<&TowerExpression> {
        match (&self.body, self.operation()) {
            (Body::Vector(program), _) => program.whole.as_ref(),
            (_, Some(Operation::Tower(expression))) => Some(expression),
            _ => None,
        }
    }

    pub fn vector_program(&self) -> Option<&Program> {
        if let Body::Vector(program) = &self.body { Some(program) } else { None }
    }

    /// Its name in a language that puts no prefix before it, and so cannot start it with a digit.
    pub fn name_without_prefix(&self) -> String {
        let starts_with_digit = self.name.starts_with(|first: char| first.is_ascii_digit());
        if starts_with_digit { format!("formula_{}", self.name) } else { self.name.clone() }
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.body {
            Body::Kernel(_, kernel) => Some(kernel),
            _ => None,
        }
    }
}

/// Read-only, public data.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// Without the module's prefix.
    pub name: String,
    /// What it is, for the reader.
    pub summary: String,
    pub ty: Type,
    /// Every limb, in memory order.
    pub words: Vec<u64>,
    /// For a table, how many entries one look-up chooses among. A test needs that many inputs, several times over.
    pub choices: Option<usize>,
    /// A hint, from which the prover computes the words again.
    pub entries: Option<Entries>,
}

/// A count of bytes that users know by a name, such as the length of a key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Length {
    /// Without the module's prefix: `public_bytes`.
    pub name: String,
    /// What it is, for the reader.
    pub summary: String,
    pub bytes: usize,
    /// The functions, each with one of its parameters, whose signatures show the name.
    pub params: Vec<(String, String)>,
}

/// Arithmetic modulo a prime, and what is built on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    /// The first is the main field.
    pub structures: Vec<Structure>,
    /// The extensions of the main field. Each level is one of the structures.
    pub tower: Arc<Tower>,
    pub constants: Vec<Constant>,
    /// A function calls only those before it.
    pub functions: Vec<Function>,
    pub lengths: Vec<Length>,
    /// The names that the user has given to formulas.
    pub formulas: Vec<String>,
    /// Another tool's interface, in place of exported functions.
    pub facade: Option<crate::facade::Facade>,
}

impl Module {
    /// A module with one field, and nothing in it yet.
    pub fn new(prime: BigInt, element: Encoding) -> Self {
        let tower = Tower::new(prime.clone()).into();
        let structures = vec![Structure::Prime(Field { prime, element })];
        let (constants, functions, lengths, formulas) = Default::default();
        Self { structures, tower, constants, functions, lengths, formulas, facade: None }
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// The function of `structure` that meets `spec`.
    pub fn meeting(&self, structure: StructureId, spec: Spec) -> Option<&Function> {
        self.functions.iter().find(|function| (function.structure, function.spec) == (structure, Some(spec)))
    }

    pub fn exported(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.exported)
    }

    pub fn constant(&self, name: &str) -> Option<&Constant> {
        self.constants.iter().find(|constant| constant.name == name)
    }
}
