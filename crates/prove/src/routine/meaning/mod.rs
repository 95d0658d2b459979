//! Proves that a function of the API does what its name promises, from the contracts of the kernels that it calls.
//!
//! A routine that has passed the checks of types and bounds is run on unknowns:
//!
//! - A number is known by its `residue`, a polynomial in the inputs. A call gives its outputs by its `contract`.
//! - Where a result depends on a question, such as whether a residue is zero or two arguments are one object, the
//!   routine is run again for each answer (`cases`). The `goal` gets the same answers, so they need not be consistent.
//! - Fixed loops are unrolled. One loop may have a count that is given at run time; it is proved by induction
//!   (`execute`), with each `size` a linear function of that count.
//! - Every index is in range, and nothing is read before it is written (`memory`).
//!
//! `None` always means that the proof is given up. The error then names the statement that was reached.

mod cases;
mod contract;
mod execute;
mod goal;
mod memory;
mod residue;
mod size;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use limbsmith_ir::routine::Statement;
use limbsmith_ir::{Body, Constant, Field, Function, Module, Storage, Type};
use num_bigint::BigInt;

use self::cases::{Cases, Question};
use self::goal::{Inputs, Kind};
use self::memory::{Cell, Integer, Location};
use self::residue::{Residue, Ring, Unknown};
use self::size::Size;
use crate::Status;

/// The statements of all runs of one function. Enough for the largest prime, several times over.
const FUEL: usize = 1 << 25;
/// No prime within the limits is known whose least non-residue comes near this.
const MAX_NONRESIDUE: i64 = 1 << 12;

/// One field of a module, with the functions that are checked so far.
pub struct Goals<'m> {
    module: &'m Module,
    own: Field<'m>,
    functions: HashMap<&'m str, (&'m Function, Status)>,
    constants: RefCell<HashMap<&'m str, Rc<[Cell]>>>,
    nonresidue: OnceCell<Option<i64>>,
}

/// From the term before, and the count of steps that are left after this one.
type Step = dyn Fn(&mut Run, &Residue, Size) -> Option<Residue>;

struct Recurrence {
    first: Residue,
    next: Box<Step>,
}

/// One run of a function, for one set of answers.
struct Run<'f, 'm> {
    field: &'f Goals<'m>,
    ring: Ring<'m>,
    fuel: &'f mut usize,
    assumptions: &'f mut BTreeSet<String>,
    cases: Cases,
    cells: Vec<Cell>,
    /// Those of the innermost call.
    variables: Vec<(&'m str, Location<'m>)>,
    constants: Vec<(&'m Type, Location<'m>)>,
    depth: usize,
    /// The count that is given at run time.
    length: Size,
    recurrence: Option<Recurrence>,
    in_loop: bool,
    /// For an error: the last statement that was begun.
    reached: Option<&'m Statement>,
}

impl<'m> Goals<'m> {
    pub fn new(module: &'m Module, own: Field<'m>) -> Self {
        let (functions, constants, nonresidue) = Default::default();
        Self { module, own, functions, constants, nonresidue }
    }

    /// Takes in the field's next `function`, which has `status` so far, and returns its final one.
    ///
    /// An exported kernel or formula is proved against its own contract, and must also meet the goal of its name.
    pub fn admit(&mut self, function: &'m Function, status: Status) -> Result<Status, String> {
        let must_meet = function.exported && !matches!(function.body, Body::Routine(_)) && self.has_goal(function);
        let wrong_contract = |why| format!("its contract is not the one that its name promises: {why}");
        let status = if must_meet { self.prove(function).map_err(wrong_contract)? } else { status };
        self.functions.insert(&function.name, (function, status.clone()));
        Ok(status)
    }

    /// Whether the name of `function` has a goal, whatever its parameters are.
    pub fn is_promised(&self, function: &Function) -> bool {
        function
            .name
            .strip_prefix(self.own.prefix)
            .is_some_and(|name| goal::signature(name, function.exported).is_some())
    }

    fn function(&self, name: &str) -> Option<&'m Function> {
        self.functions.get(name).map(|(function, _)| *function)
    }

    /// The assumptions under which `function` meets its goal, if it has one and needs any.
    fn assumptions(&self, function: &'m Function) -> Option<&[String]> {
        let (_, Status::Assumed(assumptions)) = self.functions.get(function.name.as_str())? else { return None };
        self.has_goal(function).then_some(assumptions)
    }

    fn kinds(&self, function: &'m Function) -> Option<(&'m str, Vec<Kind>)> {
        let name = function.name.strip_prefix(self.own.prefix)?;
        Some((name, goal::kinds(name, function, self.own.element, self.own.byte_count())?))
    }

    /// Whether its name promises something, and its parameters suit that.
    fn has_goal(&self, function: &'m Function) -> bool {
        self.kinds(function).is_some()
    }

    /// What is known of `function` once it is shown to meet its goal.
    pub fn prove(&self, function: &'m Function) -> Result<Status, String> {
        let (name, kinds) = self.kinds(function).ok_or("the checker has no goal for this name and these parameters")?;
        let (mut fuel, mut assumptions, mut next) = (FUEL, BTreeSet::new(), Some(Cases::default()));
        while let Some(cases) = next {
            let mut run = Run::new(self, &mut fuel, &mut assumptions, cases);
            let fault = match (run.check(name, function, &kinds), run.reached) {
                (Some(true), _) => {
                    next = run.cases.next();
                    continue;
                }
                (None, Some(Statement::Call(callee, _))) => format!("the proof stops at or after a call to `{callee}`"),
                (None, _) => "the proof stops at a step that it cannot follow".into(),
                (Some(false), _) => format!("its result is not what `{name}` promises"),
            };
            return Err(fault + &run.cases.describe(&function.params));
        }
        Ok(if assumptions.is_empty() { Status::Proved } else { Status::Assumed(assumptions.into_iter().collect()) })
    }

    /// The type and the cells of a constant that holds elements, or words.
    fn constant(&self, name: &str) -> Option<(&'m Type, Rc<[Cell]>)> {
        let Constant { name, ty, words, .. } = self.module.constant(name)?;
        if let Some(known) = self.constants.borrow().get(name.as_str()) {
            return Some((ty, known.clone()));
        }
        let Type::Number(number) = (if let Type::Array(item, _) = ty { &**item } else { ty }) else { return None };
        let element = |limbs: &[u64]| {
            let limbs: Vec<u128> = limbs.iter().map(|&limb| limb.into()).collect();
            Some(Cell::Element(Ring(self.own.prime).constant(number.decode(&limbs, self.own.prime)?)))
        };
        let cells: Rc<[Cell]> = match number.storage {
            Storage::Struct(_) => words.chunks(number.limbs.len()).map(element).collect::<Option<_>>()?,
            Storage::Bytes | Storage::Scalar => words.iter().map(|&word| Cell::Word(word, number.bits)).collect(),
        };
        self.constants.borrow_mut().insert(name, cells.clone());
        Some((ty, cells))
    }

    /// i² in Fp2: the number of least magnitude, the negative one first, that fails Euler's criterion.
    fn nonresidue(&self) -> Option<i64> {
        let prime = self.own.prime;
        let fails = |&candidate: &i64| BigInt::from(candidate).modpow(&(prime >> 1), prime) == prime - 1;
        *self.nonresidue.get_or_init(|| (1..MAX_NONRESIDUE).flat_map(|magnitude| [-magnitude, magnitude]).find(fails))
    }
}

impl<'f, 'm> Run<'f, 'm> {
    fn new(field: &'f Goals<'m>, fuel: &'f mut usize, assumptions: &'f mut BTreeSet<String>, cases: Cases) -> Self {
        let (cells, variables, constants, depth, length, recurrence, in_loop, reached) = Default::default();
        let ring = Ring(field.own.prime);
        Self {
            field,
            ring,
            fuel,
            assumptions,
            cases,
            cells,
            variables,
            constants,
            depth,
            length,
            recurrence,
            in_loop,
            reached,
        }
    }

    /// Calls `function` on unknown inputs, and says whether its outputs are those of the goal `name`.
    fn check(&mut self, name: &str, function: &'m Function, kinds: &[Kind]) -> Option<bool> {
        *self.fuel = self.fuel.checked_sub(1)?;
        let (mut given, mut inputs) = (Vec::<Location>::new(), Inputs::default());
        for (index, (param, &kind)) in function.params.iter().zip(kinds).enumerate() {
            let alike = (0..index).filter(|&other| kinds[other] == kind && matches!(kind, Kind::Element | Kind::Pair));
            let alike: Vec<usize> = alike.collect();
            let location = match alike.get(self.cases.choose(Question::Alias(index), alike.len() + 1)) {
                Some(&other) => given[other],
                None if kind == Kind::Slice => Location::Slice(Size::default()),
                None => self.allocate(&param.ty)?,
            };
            given.push(location);
            let Some(cells) = Self::range(location, &param.ty).filter(|_| param.mode.is_read()) else { continue };
            match kind {
                Kind::Element | Kind::Pair => {
                    for cell in cells {
                        inputs.numbers.push(Unknown::Input(cell).into());
                        self.cells[cell] = Cell::Element(Unknown::Input(cell).into());
                    }
                }
                Kind::Bytes => {
                    let residue = Residue::from(Unknown::Input(cells.start));
                    inputs.numbers.push(residue.clone());
                    self.cells[cells.clone()].clone_from_slice(&memory::digits(Integer {
                        residue,
                        is_canonical: false,
                        len: cells.len(),
                    }));
                    if name.ends_with("_be") {
                        self.cells[cells].reverse();
                    }
                }
                Kind::Flag => {
                    inputs.flag = self.cases.holds(Question::Flag(index));
                    self.cells[cells.start] = if inputs.flag { Cell::Raised } else { Cell::Word(0, 32) };
                }
                Kind::Count | Kind::Slice => {
                    self.recur(name, &inputs)?;
                    self.cells[cells.start] = Cell::Size(self.length);
                }
            }
        }
        self.call(function, &given)?;
        let written = function.params.iter().zip(given).filter(|(param, _)| param.mode.is_written());
        let outputs = written.map(|(param, location)| self.read(location, &param.ty)).collect::<Option<Vec<_>>>()?;
        self.meets(name, &inputs, &outputs.concat())
    }
}
