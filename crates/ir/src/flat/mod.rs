//! A kernel, a formula or a simple routine as one straight line on machine words and carries: what a back end compiles,
//! and what its assembly is compared with.
//!
//! Loops are unrolled, calls are inlined, records are laid out word by word, and a double word becomes two words.

mod narrow;
mod routine;
mod words;

use std::collections::HashMap;

pub use self::narrow::without_double_words;
use self::words::{Pair, Words};
use crate::formula::{Formula, Slot};
use crate::hint::{Hint, Lane};
use crate::kernel::{Array, Cell, Kernel, LocalKind, Op, Statement, Value};
use crate::{Body, Function, Mode, Module, Param, Storage, Type};

/// Bounds the work that a short text can ask for.
const MAX_STEPS: usize = 1 << 22;

const MALFORMED: &str = "it is not well formed";

#[derive(Clone, Debug, PartialEq)]
pub struct Flat {
    pub name: String,
    /// In the order in which they are passed. One that is returned comes last.
    pub params: Vec<Parameter>,
    /// It has no loops, locals or hints. It loads first, and last stores each word of each output once.
    pub kernel: Kernel,
    /// The width of its words: 64 or 32.
    pub word: u32,
    /// From [`Hint::Lanes`], for the back end alone. A value that nothing needs is `None`.
    pub lanes: Vec<[Lane<Option<Value>>; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub mode: Mode,
    /// Whether it is one word in place of a pointer. The bits above its own width may be anything.
    pub by_value: bool,
    /// For each word, which limb of its number it is.
    pub limbs: Vec<usize>,
}

impl Parameter {
    pub fn is_returned(&self) -> bool {
        self.by_value && self.mode.is_written()
    }

    /// A parameter of a vector program that is memory, as 32-bit halves.
    pub fn in_halves(param: &Param) -> Option<Self> {
        let bits = crate::vector::word_bits(&param.ty).filter(|_| param.ty.scalar().is_none())?;
        let limbs = (0..param.ty.word_count()? * bits as usize / 32).collect();
        Some(Self { name: param.name.clone(), mode: param.mode, by_value: false, limbs })
    }

    fn of(param: &Param, word: u32) -> Option<Self> {
        fn is_words(ty: &Type, word: u32) -> bool {
            match ty {
                Type::Number(number) => number.bits == word && matches!(number.storage, Storage::Struct(_)),
                Type::Record(record) => record.fields.iter().all(|(_, field)| is_words(field, word)),
                _ => false,
            }
        }
        let by_value =
            param.encoding().is_some_and(|it| it.storage == Storage::Scalar && (8..=word).contains(&it.bits));
        let limbs = param.ty.numbers().into_iter().flat_map(|(_, number)| 0..number.limbs.len()).collect();
        let fits = if by_value { param.mode == Mode::In } else { is_words(&param.ty, word) };
        fits.then(|| Self { name: param.name.clone(), mode: param.mode, by_value, limbs })
    }
}

impl Flat {
    /// Flattens a function that `prove` accepts, for 64-bit words. Only one that calls others needs its `module`.
    pub fn of(function: &Function, module: Option<&Module>) -> Result<Self, &'static str> {
        Self::in_words(64, function, module)
    }

    /// As [`of`](Self::of), for words of this width.
    pub fn in_words(word: u32, function: &Function, module: Option<&Module>) -> Result<Self, &'static str> {
        Self::within(MAX_STEPS, word, function, module)
    }

    /// As [`in_words`](Self::in_words), but it gives up after this many statements.
    pub fn within(steps: usize, word: u32, function: &Function, module: Option<&Module>) -> Result<Self, &'static str> {
        if let Body::Routine(body) = &function.body {
            return routine::flatten(word, function, body, module).ok_or("it is a routine with no straight line");
        }
        let params: Option<Vec<Parameter>> = function.params.iter().map(|param| Parameter::of(param, word)).collect();
        let params = params.ok_or("a parameter is neither limbs of the target's width nor an input word")?;
        let mut flattener = Flattener { module, words: Words::new(word), steps, lanes: Vec::new() };
        let mut numbers: Vec<Vec<Number>> = Vec::new();
        for (index, param) in function.params.iter().enumerate() {
            let mut places = 0..;
            let mut number = |bits: u32, count: usize| -> Number {
                let load = |place: usize| param.mode.is_read().then(|| flattener.words.load(index, place, bits));
                places.by_ref().take(count).map(load).collect()
            };
            numbers.push(param.ty.numbers().iter().map(|(_, it)| number(it.bits, it.limbs.len())).collect());
        }
        flattener.function(function, &mut numbers, true)?;
        let mut kernel = flattener.words.kernel;
        for (index, numbers) in numbers.iter().enumerate().filter(|&(index, _)| params[index].mode.is_written()) {
            for (place, word) in numbers.iter().flatten().enumerate() {
                let [word, _] = word.ok_or("it leaves a limb of an output unwritten")?;
                kernel.body.push(Statement::Store(Cell(Array::Param(index), place.into()), word));
            }
        }
        Ok(Self { name: function.name.clone(), params, kernel, word, lanes: flattener.lanes })
    }

    /// Whether two words, each of a parameter at a place, may be one word of memory.
    ///
    /// Two arguments are one object or do not overlap. To be safe, a smaller one may also lie within a larger.
    pub fn may_coincide(params: &[Parameter], (a, in_a): (usize, usize), (b, in_b): (usize, usize)) -> bool {
        let (a, b) = (&params[a].limbs, &params[b].limbs);
        if a.len() == b.len() { in_a == in_b } else { a[in_a] == b[in_b] }
    }
}

/// The limbs of a number, where they have been written.
type Number = Vec<Option<Pair>>;

struct Flattener<'a> {
    module: Option<&'a Module>,
    words: Words,
    /// How many more it may take.
    steps: usize,
    lanes: Vec<[Lane<Option<Value>>; 2]>,
}

impl Flattener<'_> {
    fn count_step(&mut self) -> Result<(), &'static str> {
        self.steps = self.steps.checked_sub(1).ok_or("it is too long for straight-line code")?;
        Ok(())
    }

    fn comment(&mut self, text: String) {
        self.words.kernel.body.push(Statement::Comment(text));
    }

    /// Runs `function` on the numbers of each of its parameters.
    fn function(&mut self, function: &Function, params: &mut [Vec<Number>], is_top: bool) -> Result<(), &'static str> {
        match &function.body {
            Body::Kernel(_, kernel) => self.kernel(kernel, params, is_top),
            Body::Formula(_, formula) => self.formula(function, formula, params),
            _ => Err("it is neither a kernel nor a formula"),
        }
    }

    fn kernel(&mut self, kernel: &Kernel, params: &mut [Vec<Number>], is_top: bool) -> Result<(), &'static str> {
        let mut locals: Vec<Number> = Vec::new();
        for local in &kernel.locals {
            locals.push(match &local.kind {
                LocalKind::Table(_) if local.bits == 1 => return Err("it has a table of carries"),
                LocalKind::Table(table) => table.iter().map(|&word| Some(self.words.constant(word.into()))).collect(),
                LocalKind::Scratch | LocalKind::ProofOnly => vec![None; local.len],
            });
        }
        let (live, mut values) = (kernel.live_values(), vec![None; kernel.values.len()]);
        let mut steps = kernel.steps();
        while let Some(statement) = steps.next() {
            self.count_step()?;
            let results = statement.results();
            match statement {
                Statement::Comment(text) if is_top => self.comment(text.clone()),
                Statement::Hint(Hint::Lanes(lanes)) => {
                    let word = |value: Value| {
                        values.get(value.0 as usize).and_then(|pair: &Option<Pair>| Some(pair.as_ref()?[0]))
                    };
                    self.lanes.push(lanes.map(|lane| lane.map(word)));
                }
                Statement::Store(at, value) if !kernel.is_proof_only(at) => {
                    *cell(at, steps.counters(), params, &mut locals).ok_or(MALFORMED)? = values[value.0 as usize];
                }
                _ if !results.iter().any(|value| live[value.0 as usize]) => {}
                Statement::Assign(result, Op::Load(at)) => {
                    values[result.0 as usize] = *cell(at, steps.counters(), params, &mut locals).ok_or(MALFORMED)?;
                }
                _ => {
                    let pairs = self.words.lower(statement, kernel, &values);
                    let pairs = pairs.ok_or("it has an operation with no instruction")?;
                    results.iter().zip(pairs).for_each(|(value, pair)| values[value.0 as usize] = Some(pair));
                }
            }
        }
        Ok(())
    }

    fn formula(
        &mut self,
        function: &Function,
        formula: &Formula,
        params: &mut [Vec<Number>],
    ) -> Result<(), &'static str> {
        let module = self.module.ok_or("it is a formula")?;
        let mut locals: HashMap<usize, Number> = HashMap::new();
        for step in formula.steps.iter().flat_map(|step| std::iter::repeat_n(step, step.repeat as usize)) {
            self.count_step()?;
            let callee = module.function(&step.callee).ok_or(MALFORMED)?;
            let mut arguments: Vec<Vec<Number>> = Vec::new();
            for (slot, param) in step.arguments.iter().zip(&callee.params) {
                let number = match slot {
                    _ if !param.mode.is_read() => param.encoding().map(|it| vec![None; it.limbs.len()]),
                    Slot::Param(index, place) => params.get(*index).and_then(|all| all.get(*place)).cloned(),
                    Slot::Local(index) => locals.get(index).cloned(),
                    Slot::Constant(name) => module
                        .constant(name)
                        .map(|it| it.words.iter().map(|&word| Some(self.words.constant(word.into()))).collect()),
                };
                arguments.push(vec![number.ok_or(MALFORMED)?]);
            }
            let names: Vec<String> = step.arguments.iter().map(|slot| slot_name(function, formula, slot)).collect();
            self.comment(format!("{}({}) {}", step.callee, names.join(", "), step.comment).trim_end().into());
            self.function(callee, &mut arguments, false)?;
            let outcomes = step.arguments.iter().zip(arguments.into_iter().flatten()).zip(&callee.params);
            for ((slot, number), _) in outcomes.filter(|(_, param)| param.mode.is_written()) {
                match *slot {
                    Slot::Param(index, place) => {
                        *params.get_mut(index).and_then(|all| all.get_mut(place)).ok_or(MALFORMED)? = number;
                    }
                    Slot::Local(index) => _ = locals.insert(index, number),
                    Slot::Constant(_) => return Err(MALFORMED),
                }
            }
        }
        Ok(())
    }
}

fn cell<'a>(
    Cell(array, index): &Cell,
    counters: &[usize],
    params: &'a mut [Vec<Number>],
    locals: &'a mut [Number],
) -> Option<&'a mut Option<Pair>> {
    let number = match *array {
        Array::Param(param) => params.get_mut(param)?.first_mut()?,
        Array::Local(local) => locals.get_mut(local)?,
    };
    number.get_mut(index.at(counters)?)
}

fn slot_name(function: &Function, formula: &Formula, slot: &Slot) -> String {
    match slot {
        Slot::Param(index, place) => function.params[*index].named_numbers().swap_remove(*place).0,
        Slot::Local(index) => formula.locals[*index].0.clone(),
        Slot::Constant(name) => name.clone(),
    }
}
