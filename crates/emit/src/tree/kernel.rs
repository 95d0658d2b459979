//! Lowers a kernel.

use limbsmith_ir::kernel::{self, Array, Cell, Index, Kernel, LocalKind, Op, Value};
use limbsmith_ir::routine::BinaryOp::{self, Add, And, Mul, Or, ShiftLeft, ShiftRight, ShiftRightSigned, Sub};
use limbsmith_ir::{Encoding, Operation, Spec, Type};

use super::chains;
use super::folding::Folding;
use super::place::word;
use super::{Context, Dialect, Expr, Helper, Pair, Place, Role, Statement, Tree, Width, ones};

/// Deeper expressions are hard to read.
const MOST_NESTING: u32 = 3;
const FEWEST_FENCED_PRODUCTS: usize = 16;

pub(super) fn lower<'m>(context: &Context, kernel: &'m Kernel, tree: &mut Tree<'m>) {
    let (dialect, mut arrays) = (context.dialect, Vec::new());
    let summed = kernel.body.iter().filter_map(|statement| match *statement {
        kernel::Statement::AddCarry { a, .. } | kernel::Statement::SubBorrow { a, .. } => Some(kernel.bits(a)),
        _ => None,
    });
    let widest = summed.fold(context.module.main_field().element.bits, u32::max);
    let carry = Width::Bits(if dialect.has_bits { 1 } else { widest });
    for local in &kernel.locals {
        let item = word(if local.bits == 1 { carry } else { Width::Bits(local.bits) });
        let is_variable = local.len == 1 && local.kind == LocalKind::Scratch;
        let ty = if is_variable { item } else { Type::Array(item.into(), local.len) };
        let name = if local.kind == LocalKind::ProofOnly { String::new() } else { tree.namer.fresh(&local.name) };
        let place = Place::whole(&name, Role::Local, &ty);
        match &local.kind {
            LocalKind::Scratch => tree.locals.push(place.clone()),
            LocalKind::Table(words) => tree.tables.push((place.clone(), words)),
            LocalKind::ProofOnly => {}
        }
        arrays.push(place);
    }
    let gathered = (dialect.gathers_chains && chains::has_chains(kernel)).then(|| chains::gathered(kernel));
    let (kernel, has_chains) = (gathered.as_ref().unwrap_or(kernel), gathered.is_some());
    let (folding, values) = (Folding::of(kernel), vec![None; kernel.values.len()]);
    let mut lowering =
        Lowering { kernel, tree, dialect, has_chains, folding, carry, arrays, values, counters: Vec::new() };
    tree.body = lowering.block(&kernel.body);
}

/// Whether this loop is an innermost one with so many products that its limbs outnumber the registers.
fn is_crowded(body: &[kernel::Statement]) -> bool {
    let products = body.iter().filter(|it| matches!(it, kernel::Statement::Assign(_, Op::Mul(..)))).count();
    products >= FEWEST_FENCED_PRODUCTS && !body.iter().any(|it| matches!(it, kernel::Statement::Loop { .. }))
}

struct Lowering<'a, 'm> {
    kernel: &'a Kernel,
    tree: &'a mut Tree<'m>,
    dialect: Dialect<'a>,
    /// Whether its chains of carries are gathered.
    has_chains: bool,
    folding: Folding,
    /// The word that holds a value of one bit.
    carry: Width,
    arrays: Vec<Place>,
    values: Vec<Option<Expr>>,
    counters: Vec<Expr>,
}

impl<'m> Lowering<'_, 'm> {
    fn block(&mut self, body: &[kernel::Statement]) -> Vec<Statement<'m>> {
        let mut out = Vec::new();
        for phase in body.chunk_by(|_, next| !matches!(next, kernel::Statement::Comment(_))) {
            let start = out.len();
            for statement in phase {
                if self.folding.is_needed(self.kernel, statement) {
                    out.extend(self.statement(statement));
                }
            }
            if let kernel::Statement::Comment(text) = &phase[0]
                && (phase.len() == 1 || out.len() > start)
            {
                out.insert(start, Statement::Comment(text.clone()));
            }
        }
        out
    }

    fn statement(&mut self, statement: &kernel::Statement) -> Option<Statement<'m>> {
        use kernel::Statement::{AddCarry, Assign, Comment, Hint, Loop, MulWide, Store, SubBorrow};
        Some(match *statement {
            Assign(result, ref op) => {
                let expr = self.op(op, result);
                if self.folding.is_folded(result) && expr.nesting() <= MOST_NESTING {
                    self.values[result.0 as usize] = Some(expr);
                    return None;
                }
                Statement::Let(self.name(result, &self.default_name(op)), expr)
            }
            AddCarry { sum, carry, a, b, carry_in } => {
                self.pair(Pair::AddCarry, Add, [(sum, "sum"), (carry, "carry")], &[a, b, carry_in])
            }
            SubBorrow { difference, borrow, a, b, borrow_in } => {
                self.pair(Pair::SubBorrow, Sub, [(difference, "difference"), (borrow, "borrow")], &[a, b, borrow_in])
            }
            MulWide { low, high, a, b } => self.pair(Pair::MulWide, Mul, [(low, "low"), (high, "high")], &[a, b]),
            Store(ref cell, value) => {
                let value = self.get(value);
                let value = match cell.0 {
                    _ if self.is_better_hidden(cell) => value.call(Helper::Scalar),
                    Array::Param(param) if self.tree.function.params[param].is_returned_flag() => {
                        value.call(Helper::Hide)
                    }
                    _ => value,
                };
                Statement::Set(self.cell(cell), value)
            }
            Loop { ref start, ref end, ref body } => {
                let (start, end) = (self.index(start), self.index(end));
                let counter = self.tree.namer.fresh(["i", "j", "k"][self.counters.len().min(2)]);
                self.counters.push(Expr::read(Place::word(&counter, Width::Size)));
                // In a square, fences were measured to cost more than they save.
                let is_square = self.tree.function.operation() == Some(&Operation::Sqr);
                let needs_fences = self.dialect.has_fences && !is_square && is_crowded(body);
                let mut body = self.block(body);
                if needs_fences {
                    let fence = |statement: Statement<'m>| {
                        let is_store = matches!(statement, Statement::Set(..));
                        [statement].into_iter().chain(is_store.then_some(Statement::Fence))
                    };
                    body = body.into_iter().flat_map(fence).collect();
                }
                self.counters.pop();
                self.tree.namer.release(&counter);
                Statement::For { counter, start, end, downward: false, body }
            }
            Hint(_) | Comment(_) => return None,
        })
    }

    /// Whether a compiler does better if it knows nothing of the limb in `cell`.
    ///
    /// Compilers pack the unsaturated limbs of a result into a vector, as they all end in the same mask. GCC does that to
    /// the results of a chain of carries too. And where limbs of a quotient are known to be positive, both take two
    /// instructions for each signed product of them. The uncarried sums within a formula are faster left alone.
    fn is_better_hidden(&self, Cell(array, _): &Cell) -> bool {
        use Operation::{Dot2, Mul, Quotient, Sqr};
        let (Array::Param(param), function) = (*array, self.tree.function) else { return false };
        let carries = matches!(function.operation(), Some(Mul | Sqr | Dot2 | Quotient { shift: 1.., .. }))
            || matches!(function.spec, Some(Spec::Add | Spec::Sub | Spec::Neg));
        let tempts = |number: &Encoding| {
            number.bits == 64 && number.limbs.get(1).is_some_and(|it| carries && it.weight < 64 || self.has_chains)
        };
        self.counters.is_empty() && function.params[param].encoding().is_some_and(tempts)
    }

    /// An operation with two results. A product whose high word is not read is a plain one. A sum stays a link of its
    /// chain, so that the carry can stay in its flag.
    fn pair(
        &mut self,
        pair: Pair,
        operator: BinaryOp,
        results: [(Value, &str); 2],
        operands: &[Value],
    ) -> Statement<'m> {
        let [(first, wish), (second, _)] = results;
        let width = self.width(first);
        let operands = operands.iter().map(|&value| self.get(value).resize(width));
        let operands = operands.collect::<Vec<_>>();
        if !self.folding.is_live(second) && operands.get(2).is_none_or(|carry| carry.value().is_some()) {
            let plain = operands.into_iter().reduce(|left, right| left.binary(operator, right));
            return Statement::Let(self.name(first, wish), plain.unwrap_or(Expr::literal(0, width)));
        }
        let names = results.map(|(value, wish)| {
            let width = if self.dialect.has_bits { self.width(value) } else { width };
            self.folding.is_live(value).then(|| self.name_as(value, wish, width))
        });
        Statement::LetPair(pair, names, operands)
    }

    fn op(&mut self, op: &Op, result: Value) -> Expr {
        let (width, is_bit) = (self.width(result), self.kernel.bits(result) == 1);
        let cut = |expr: Expr| if is_bit { expr.binary(And, Expr::literal(1, width)) } else { expr };
        let count = |count: u32| Expr::size(count as usize);
        match *op {
            Op::Const(word) => Expr::literal(word, width),
            Op::Load(ref cell) => Expr::read(self.cell(cell)),
            Op::Add(a, b) => cut(self.get(a).binary(Add, self.get(b))),
            Op::Sub(a, b) => cut(self.get(a).binary(Sub, self.get(b))),
            Op::Mul(a, b) => self.get(a).binary(Mul, self.get(b)),
            Op::And(..) | Op::Xor(..) | Op::MulHighSigned(..) => {
                unreachable!("only the kernel of a flattened routine has these")
            }
            // The low part comes first, so that a word is put together in one chain without brackets.
            Op::Or(a, b) => self.get(b).binary(Or, self.get(a)),
            Op::ShiftLeft(a, by) => self.get(a).binary(ShiftLeft, count(by)),
            Op::ShiftRight(a, by) => self.get(a).binary(ShiftRight, count(by)),
            Op::ShiftRightSigned(a, by) => self.get(a).binary(ShiftRightSigned, count(by)),
            Op::Low(a, bits) => self.get(a).binary(And, Expr::literal(ones(bits), width)),
            Op::ZeroExtend(a) => self.get(a).resize(width),
            Op::Truncate(a) => cut(self.get(a).resize(width)),
            Op::SignExtend(a) if self.kernel.bits(a) == 1 => {
                Expr::literal(0, width).binary(Sub, self.get(a).resize(width))
            }
            Op::SignExtend(a) => self.get(a).sign_extend(width),
            Op::NonZero(a) if self.kernel.bits(a) == 1 => self.get(a),
            Op::NonZero(a) => {
                let (mut word, half) = (self.get(a), Width::Bits(64));
                if word.width > half {
                    word = word.clone().resize(half).binary(Or, word.binary(ShiftRight, count(64)).resize(half));
                }
                word.call(Helper::NonZero).resize(width)
            }
            Op::Mask(a) => {
                let sign = |word: Expr, bits: u32| word.call(Helper::Hide).binary(ShiftRight, count(bits - 1));
                let bit = match self.kernel.bits(a) {
                    1 => self.get(a),
                    128 => sign(self.get(a).binary(ShiftRight, count(64)).resize(Width::Bits(64)), 64),
                    bits => sign(self.get(a), bits),
                };
                match width {
                    _ if is_bit => bit,
                    Width::Bits(128) => bit.resize(Width::Bits(64)).call(Helper::Mask).sign_extend(width),
                    _ => bit.resize(width).call(Helper::Mask),
                }
            }
            Op::Select { mask, if_set, if_clear } => {
                let mask = self.get(mask);
                let set = mask.clone().binary(And, self.get(if_set));
                set.binary(Or, mask.complement().binary(And, self.get(if_clear)))
            }
        }
    }

    fn width(&self, value: Value) -> Width {
        if self.kernel.bits(value) == 1 { self.carry } else { Width::Bits(self.kernel.bits(value)) }
    }

    fn get(&mut self, value: Value) -> Expr {
        let slot = &mut self.values[value.0 as usize];
        let expr = if self.folding.is_shared(value) { slot.clone() } else { slot.take() };
        expr.expect("a value is assigned before it is read").resize(self.width(value))
    }

    /// Gives `value` a variable: under its own name if it has one.
    fn name(&mut self, value: Value, wish: &str) -> String {
        self.name_as(value, wish, self.width(value))
    }

    fn name_as(&mut self, value: Value, wish: &str, width: Width) -> String {
        let own = self.kernel.name(value);
        let name = self.tree.namer.fresh(if own.is_empty() { wish } else { own });
        self.values[value.0 as usize] = Some(Expr::read(Place::word(&name, width)));
        name
    }

    fn default_name(&self, op: &Op) -> String {
        match op {
            Op::Load(Cell(array, index)) if index.strides.is_empty() => {
                format!("{}{}", self.array(*array).root, index.offset)
            }
            Op::Load(Cell(array, _)) => format!("{}_word", self.array(*array).root),
            Op::Add(..) => "sum".into(),
            Op::Sub(..) => "difference".into(),
            Op::Mul(..) => "product".into(),
            Op::ShiftRight(..) | Op::ShiftRightSigned(..) => "upper".into(),
            Op::Low(..) | Op::Truncate(_) => "lower".into(),
            Op::Mask(_) => "mask".into(),
            Op::Select { .. } => "chosen".into(),
            _ => "word".into(),
        }
    }

    fn array(&self, array: Array) -> &Place {
        match array {
            Array::Param(param) => &self.tree.params[param],
            Array::Local(local) => &self.arrays[local],
        }
    }

    fn cell(&self, Cell(array, index): &Cell) -> Place {
        self.array(*array).item(self.index(index))
    }

    /// The terms that add come first.
    fn index(&self, index: &Index) -> Expr {
        let one = Expr::size(1);
        let terms = index.strides.iter().zip(&self.counters).chain([(&index.offset, &one)]);
        let (added, subtracted): (Vec<_>, Vec<_>) = terms.partition(|(factor, _)| **factor >= 0);
        added.into_iter().chain(subtracted).fold(Expr::size(0), |sum, (&factor, unit)| {
            let term = unit.clone().binary(Mul, Expr::size(factor.unsigned_abs() as usize));
            sum.binary(if factor >= 0 { Add } else { Sub }, term)
        })
    }
}
