//! What all strategies share: signatures, selection, comparison and bytes.

use limbsmith_ir::formula::{Formula, Slot, Step};
use limbsmith_ir::kernel::{Array, Value};
use limbsmith_ir::{Body, Encoding, Function, Interval, Mode, Operation, Param, Spec, Storage};
use num_bigint::BigInt;

use super::{byte_loops, limbs, words};
use crate::builder::{At, Builder, Number, Sum, uniform_weights};
use crate::{ModuleBuilder, Role};

/// The element's layout, holding the least value for each residue.
pub fn canonical(module: &ModuleBuilder, montgomery_bits: u32) -> Encoding {
    let (request, element) = (module.basis().request, module.element());
    Encoding {
        bits: element.bits,
        ..request.carried_element(&element.weights(), module.prime().clone(), montgomery_bits)
    }
}

/// An output `r`, and then inputs `a`, `b` and so on. A single word is called `k`, and bytes `in` or `out`.
pub fn signature(types: &[&Encoding]) -> Vec<Param> {
    let words = types[1..].iter().filter(|input| input.storage == Storage::Scalar).count();
    let param = |(encoding, name): (&&Encoding, &str)| match (name, &encoding.storage) {
        ("r", storage) => Param::number(if *storage == Storage::Bytes { "out" } else { "r" }, Mode::Out, encoding),
        (_, Storage::Bytes) => Param::number("in", Mode::In, encoding),
        (_, Storage::Scalar) if words == 1 => Param::number("k", Mode::In, encoding),
        _ => Param::number(name, Mode::In, encoding),
    };
    types.iter().zip(["r", "a", "b", "c", "d"]).map(param).collect()
}

/// A straight-line kernel whose one output is what `body` makes of its inputs. `types` lists the output first.
pub fn kernel(
    word: u32,
    (role, summary): (impl Into<Role>, &str),
    operation: Operation,
    types: &[&Encoding],
    body: impl FnOnce(&mut Builder, &[Number]) -> Number,
) -> Result<Function, String> {
    let mut b = Builder::new(word, signature(types));
    let inputs: Vec<Number> = (1..types.len()).map(|param| b.input(param)).collect();
    let result = body(&mut b, &inputs);
    b.output(0, &result);
    b.finish(role, summary, operation)
}

/// The parameter at `index` of a formula.
pub fn param(index: usize) -> Slot {
    Slot::Param(index, 0)
}

/// A formula with one output. `types` lists that first.
pub fn formula(
    (role, summary): (impl Into<Role>, &str),
    operation: Operation,
    types: &[&Encoding],
    locals: &[(&str, &Encoding)],
    steps: Vec<Step>,
) -> Function {
    let locals = locals.iter().map(|&(name, encoding)| (name.into(), encoding.clone())).collect();
    role.into().function(summary, signature(types), Body::Formula(operation, Formula { locals, steps }))
}

impl ModuleBuilder<'_> {
    /// A step of a formula, which calls a function of the field.
    pub(crate) fn step(&self, callee: impl Into<Role>, arguments: impl Into<Vec<Slot>>) -> Step {
        Step::call(&self.name(callee), arguments)
    }
}

/// a·b + c·d from separate calls.
pub fn dot2_by_calls(module: &ModuleBuilder) -> Function {
    let steps = vec![
        module.step(Spec::Mul, [Slot::Local(0), param(1), param(2)]),
        module.step(Spec::Mul, [param(0), param(3), param(4)]),
        module.step(Spec::Add, [param(0), param(0), Slot::Local(0)]),
    ];
    let fe = module.element();
    formula((Spec::Dot2, "Two products and a sum."), Operation::Dot2, &[fe; 5], &[("ab", fe)], steps)
}

/// a·k by a full multiplication, where `convert` makes an element of a word of the type `k`.
pub fn scale_by_calls(
    module: &ModuleBuilder,
    role: impl Into<Role>,
    convert: impl Into<Role>,
    k: &Encoding,
) -> Function {
    let steps = vec![
        module.step(convert, [Slot::Local(0), param(2)]),
        module.step(Spec::Mul, [param(0), param(1), Slot::Local(0)]),
    ];
    let fe = module.element();
    formula((role, "Makes an element of k, and multiplies."), Operation::Mul, &[fe, fe, k], &[("factor", fe)], steps)
}

/// A mask that is set if the flag in parameter `flag` is not zero.
fn flag_mask(b: &mut Builder, flag: usize) -> Value {
    let word = b.load(Array::Param(flag), 0);
    let is_set = b.non_zero(word);
    let mask = b.mask(is_set);
    b.learn(Sum::input(flag) - Sum::of(word));
    b.name(mask, "mask")
}

fn each_limb(b: &mut Builder, count: usize, rolled: bool, body: impl Fn(&mut Builder, At)) {
    if rolled { b.repeat(0, count, body) } else { (0..count).for_each(|i| body(b, i.into())) }
}

/// Chooses between two numbers of the type `fe`.
pub fn select(role: impl Into<Role>, fe: &Encoding, rolled: bool) -> Result<Function, String> {
    let mut params = signature(&[fe; 3]);
    params.push(Param::number("flag", Mode::In, &Encoding::any_u32()));
    let mut b = Builder::new(fe.bits, params);
    let mask = flag_mask(&mut b, 3);
    each_limb(&mut b, fe.limbs.len(), rolled, |b, i| {
        let [if_clear, if_set] = [1, 2].map(|param| b.load(Array::Param(param), i));
        let chosen = b.select(mask, if_set, if_clear);
        b.store(Array::Param(0), i, chosen);
    });
    b.finish(role, "Reads both, and chooses with a mask.", Operation::Select)
}

fn cswap(fe: &Encoding, rolled: bool) -> Result<Function, String> {
    let [a, other] = ["a", "b"].map(|name| Param::number(name, Mode::InOut, fe));
    let mut b = Builder::new(fe.bits, vec![a, other, Param::number("flag", Mode::In, &Encoding::any_u32())]);
    let mask = flag_mask(&mut b, 2);
    each_limb(&mut b, fe.limbs.len(), rolled, |b, i| {
        let [first, second] = [(0, "a"), (1, "b")].map(|(param, stem)| {
            let limb = b.load(Array::Param(param), i);
            b.name(limb, format!("{stem}{}", i.fixed().map_or("_i".into(), |i| i.to_string())))
        });
        for (param, if_set, if_clear) in [(0, second, first), (1, first, second)] {
            let chosen = b.select(mask, if_set, if_clear);
            b.store(Array::Param(param), i, chosen);
        }
    });
    b.finish(Spec::Cswap, "Writes both either way, choosing with a mask.", Operation::Swap)
}

/// The words of a number that came as bytes or as a `uint32_t`.
pub fn as_words(b: &mut Builder, number: &Number) -> Number {
    let words = b.repack_uniform(number, b.word);
    b.name_limbs(&words.limbs, "word");
    words
}

/// Returns whether its input is less than `limit`.
fn less(word: u32, title: (&str, &str), input: &Encoding, limit: &BigInt) -> Result<Function, String> {
    kernel(word, title, Operation::Less(limit.clone()), &[&Encoding::flag(), input], |b, inputs| {
        let number = if input.storage == Storage::Bytes { as_words(b, &inputs[0]) } else { inputs[0].clone() };
        let saturated = number.weights == uniform_weights(word, number.limbs.len());
        let (_, is_less) = if saturated {
            words::subtract_constant(b, &number, limit)
        } else {
            limbs::subtract_constant(b, &number, limit)
        };
        b.learn(inputs[0].value.clone() - number.value);
        let flag = b.low(is_less, 1);
        b.number(vec![flag], &[0])
    })
}

/// Adds the functions that depend on the layout alone. `to_integer` must be there.
pub fn complete(module: &mut ModuleBuilder, rolled: bool) -> Result<(), String> {
    let (fe, count, word) = (module.element(), module.byte_count(), module.element().bits);
    let (integer, frozen) = (canonical(module, 0), canonical(module, fe.montgomery_bits));
    let bytes = Encoding::bytes(count, Interval::below(module.prime().clone()));
    let title = ("pack", "Lays the limbs out as little-endian bytes.");
    let has_loops = rolled && module.is_small() && fe.limbs.len() > 1 && count > 1;
    let pack = if has_loops && module.basis().candidate.is_saturated() {
        byte_loops::pack(title, &bytes, &integer)?
    } else {
        kernel(word, title, Operation::Convert, &[&bytes, &integer], |b, inputs| {
            let words = as_words(b, &inputs[0]);
            b.repack(&words, &bytes.weights(), 8)
        })?
    };
    let less = if has_loops { byte_loops::less } else { less };
    let steps =
        vec![module.step("to_integer", [Slot::Local(0), param(1)]), module.step("pack", [param(0), Slot::Local(0)])];
    let title = (Spec::ToBytes, "The least value that a stands for, little-endian.");
    let to_bytes = formula(title, Operation::Convert, &[&bytes, fe], &[("integer", &integer)], steps);
    let functions = [
        select(Spec::Select, fe, rolled)?,
        cswap(fe, rolled)?,
        pack,
        to_bytes,
        less(word, ("below_p", "Subtracts p, and keeps the borrow."), &Encoding::any_bytes(count), module.prime())?,
        less(word, ("frozen_is_zero", "Subtracts 1, and keeps the borrow."), &frozen, &1.into())?,
    ];
    module.add_all(functions);
    Ok(())
}
