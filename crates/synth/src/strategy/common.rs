//! What all strategies share: signatures, selection, comparison and bytes.

use limbsmith_ir::formula::{Formula, Slot, Step};
use limbsmith_ir::kernel::{Array, Value};
use limbsmith_ir::{Body, Encoding, Function, Interval, Mode, Module, Operation, Param, Storage};
use num_bigint::BigInt;

use super::{limbs, words};
use crate::builder::{At, Builder, Number, Sum, uniform_weights};

/// Fully carried limbs in the element's struct.
pub fn carried_element(word: u32, weights: &[u32], limit: BigInt, montgomery_bits: u32) -> Encoding {
    Encoding {
        montgomery_bits,
        ..Encoding::carried(Storage::Struct("fe".into()), word, weights, Interval::below(limit))
    }
}

/// The element's layout, holding the least value for each residue.
pub fn canonical(module: &Module, montgomery_bits: u32) -> Encoding {
    carried_element(module.element.bits, &module.element.weights(), module.prime.clone(), montgomery_bits)
}

/// `r`, then `a`, `b` and so on. A word is called `k`, and bytes `in` or `out`.
pub fn signature(output: &Encoding, inputs: &[&Encoding]) -> Vec<Param> {
    let input = |(encoding, name): (&&Encoding, &str)| {
        let name = match encoding.storage {
            Storage::Struct(_) => name,
            Storage::Bytes => "in",
            Storage::Scalar => "k",
        };
        Param::number(name, Mode::In, encoding)
    };
    let output = Param::number(if output.storage == Storage::Bytes { "out" } else { "r" }, Mode::Out, output);
    [output].into_iter().chain(inputs.iter().zip(["a", "b", "c", "d"]).map(input)).collect()
}

/// A straight-line kernel whose one output is what `body` makes of its inputs.
pub fn kernel(
    word: u32,
    (name, summary): (&str, &str),
    operation: Operation,
    params: Vec<Param>,
    body: impl FnOnce(&mut Builder, &[Number]) -> Number,
) -> Result<Function, String> {
    let count = params.len();
    let mut b = Builder::new(word, params);
    let inputs: Vec<Number> = (1..count).map(|param| b.input(param)).collect();
    let result = body(&mut b, &inputs);
    b.output(0, &result);
    b.finish(name, summary, operation)
}

/// The parameter at `index` of a formula.
pub fn param(index: usize) -> Slot {
    Slot::Param(index, 0)
}

/// A formula with one local, `Slot::Local(0)`, if `local` names it.
pub fn formula(
    (name, summary): (&str, &str),
    operation: Operation,
    params: Vec<Param>,
    local: Option<(&str, &Encoding)>,
    steps: Vec<Step>,
) -> Function {
    let locals = local.map(|(name, encoding)| (name.into(), encoding.clone())).into_iter().collect();
    let body = Body::Formula(operation, Formula { locals, steps });
    Function { name: name.into(), exported: false, summary: summary.into(), params, body }
}

pub fn exported(function: Function) -> Function {
    Function { exported: true, ..function }
}

/// a·b + c·d from separate calls.
pub fn dot2_by_calls(fe: &Encoding) -> Function {
    let steps = vec![
        Step::call("mul", [Slot::Local(0), param(1), param(2)]),
        Step::call("mul", [param(0), param(3), param(4)]),
        Step::call("add", [param(0), param(0), Slot::Local(0)]),
    ];
    formula(("dot2", "Two products and a sum."), Operation::Dot2, signature(fe, &[fe; 4]), Some(("ab", fe)), steps)
}

/// a·k by a full multiplication.
pub fn mul_u32_by_calls(fe: &Encoding) -> Function {
    let steps = vec![
        Step::call("from_u32", [Slot::Local(0), param(2)]),
        Step::call("mul", [param(0), param(1), Slot::Local(0)]),
    ];
    let params = signature(fe, &[fe, &Encoding::any_u32()]);
    formula(("mul_u32", "Makes an element of k, and multiplies."), Operation::Mul, params, Some(("factor", fe)), steps)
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

fn select(fe: &Encoding, rolled: bool) -> Result<Function, String> {
    let mut params = signature(fe, &[fe, fe]);
    params.push(Param::number("flag", Mode::In, &Encoding::any_u32()));
    let mut b = Builder::new(fe.bits, params);
    let mask = flag_mask(&mut b, 3);
    each_limb(&mut b, fe.limbs.len(), rolled, |b, i| {
        let [if_clear, if_set] = [1, 2].map(|param| b.load(Array::Param(param), i));
        let chosen = b.select(mask, if_set, if_clear);
        b.store(Array::Param(0), i, chosen);
    });
    b.finish("select", "Reads both, and chooses with a mask.", Operation::Select)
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
    b.finish("cswap", "Writes both either way, choosing with a mask.", Operation::Swap)
}

/// The words of a number that came as bytes or as a `uint32_t`.
pub fn as_words(b: &mut Builder, number: &Number) -> Number {
    let words = b.repack_uniform(number, b.word);
    b.name_limbs(&words.limbs, "word");
    words
}

/// Returns whether its input is less than `limit`.
fn less(word: u32, title: (&str, &str), input: &Encoding, limit: &BigInt) -> Result<Function, String> {
    kernel(word, title, Operation::Less(limit.clone()), signature(&Encoding::flag(), &[input]), |b, inputs| {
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
pub fn complete(module: &mut Module, rolled: bool) -> Result<(), String> {
    let (fe, count, word) = (&module.element, module.byte_count(), module.element.bits);
    let (integer, frozen) = (canonical(module, 0), canonical(module, fe.montgomery_bits));
    let bytes = Encoding::bytes(count, Interval::below(module.prime.clone()));
    let title = ("pack", "Lays the limbs out as little-endian bytes.");
    let pack = kernel(word, title, Operation::Convert, signature(&bytes, &[&integer]), |b, inputs| {
        let words = as_words(b, &inputs[0]);
        b.repack(&words, &bytes.weights(), 8)
    })?;
    let steps =
        vec![Step::call("to_integer", [Slot::Local(0), param(1)]), Step::call("pack", [param(0), Slot::Local(0)])];
    let title = ("to_bytes", "The least value that a stands for, little-endian.");
    let to_bytes = formula(title, Operation::Convert, signature(&bytes, &[fe]), Some(("integer", &integer)), steps);
    let functions = [
        exported(select(fe, rolled)?),
        exported(cswap(fe, rolled)?),
        pack,
        exported(to_bytes),
        less(word, ("below_p", "Subtracts p, and keeps the borrow."), &Encoding::any_bytes(count), &module.prime)?,
        less(word, ("frozen_is_zero", "Subtracts 1, and keeps the borrow."), &frozen, &1.into())?,
    ];
    module.functions.extend(functions);
    Ok(())
}
