//! The proved parts of the divstep methods: all that works on whole numbers.

use limbsmith_ir::encoding::inverse_pow2;
use limbsmith_ir::hint::{Atom, Hint};
use limbsmith_ir::kernel::{Array, LocalKind, Value};
use limbsmith_ir::{Encoding, Expression, Function, Interval, Mode, Node, Operation, Param, pow2};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::cofactors;
use super::plan::Plan;
use crate::builder::{At, Builder, Sum, digits};

const DE_SUMMARY: &str = "Applies the matrix of a batch of divsteps to d and e, mod p.";

fn finish(builder: Builder, name: &str, summary: &str, operation: Operation) -> Function {
    builder.finish(name, summary, operation).expect("the plan leaves room for every step")
}

/// `to_signed(r, a)`: the same value in the limbs of the plan.
pub(super) fn to_signed(plan: &Plan, frozen: &Encoding) -> Function {
    let params = vec![Param::number("r", Mode::Out, &plan.signed), Param::number("a", Mode::In, frozen)];
    let mut b = Builder::new(plan.word, params);
    let a = b.input(1);
    let r = b.repack(&a, &plan.signed.weights(), plan.word);
    b.output(0, &r);
    let expression = Expression { nodes: vec![Node::Input(0)], outputs: vec![0] };
    finish(
        b,
        "to_signed",
        "Cuts a number into the limbs of the divsteps.",
        Operation::Quotient { expression, shift: 0 },
    )
}

/// `update_fg(new_f, new_g, f, g, u, v, q, r)`: the matrix times (f, g), divided by 2^steps.
pub(super) fn update_fg(plan: &Plan) -> Function {
    let operation = Operation::Quotient { expression: rows(), shift: plan.steps };
    let summary = "Applies the matrix of a batch of divsteps to f and g.";
    finish(apply_matrix(plan, ["f", "g"], false), &plan.name("update_fg"), summary, operation)
}

/// As [`update_fg`], but the division is by 2^shift, and mod p.
pub(super) fn update_de(plan: &Plan) -> Function {
    match plan.carries_cofactors() {
        true => {
            let operation = Operation::Reduced { expression: rows(), shift: plan.shift };
            finish(apply_matrix(plan, ["d", "e"], true), "update_de", DE_SUMMARY, operation)
        }
        false => cofactors::update_de(plan),
    }
}

pub(super) fn finish_modular(b: Builder, plan: &Plan) -> Function {
    let mut expression = rows();
    let scale = expression.push(Node::Constant(inverse_pow2(plan.shift, &plan.prime)));
    expression.outputs = [0, 1].map(|row| expression.push(Node::Mul(expression.outputs[row], scale))).into();
    finish(b, "update_de", DE_SUMMARY, Operation::Modular(expression))
}

pub(super) fn widen(b: &mut Builder, value: Value) -> Value {
    b.resize(value, 2 * b.word, true)
}

/// The digits of `prime`, each but the last centred on 0, so that runs of ones become zeros too.
pub(super) fn balanced_digits(prime: &BigInt, weights: &[u32]) -> Vec<BigInt> {
    let half_of = |place: usize| weights.get(place + 1).map_or(BigInt::ZERO, |next| pow2(next - weights[place] - 1));
    let offset: BigInt = weights.iter().enumerate().map(|(place, weight)| half_of(place) << weight).sum();
    let raised = digits(&(prime + offset), weights);
    raised.into_iter().enumerate().map(|(place, digit)| digit - half_of(place)).collect()
}

/// Signed digits of p, for a loop to read.
pub(super) fn digit_table(b: &mut Builder, digits: &[BigInt]) -> Array {
    let word = |digit: &BigInt| digit.mod_floor(&pow2(b.word)).iter_u64_digits().next().unwrap_or(0);
    b.table("p", digits.iter().map(word).collect())
}

/// `sum` + `factor`·`digit`, in double words.
pub(super) fn add_multiple(b: &mut Builder, sum: Value, factor: Value, digit: &BigInt) -> Value {
    let magnitude = b.constant(digit.abs(), 2 * b.word);
    let product = b.mul(factor, magnitude);
    if digit.is_negative() { b.sub(sum, product) } else { b.add(sum, product) }
}

/// The m in [0, 2^shift) that makes `sum` + m·p a multiple of 2^shift.
fn cancelling_factor(b: &mut Builder, plan: &Plan, sum: Value) -> Value {
    let modulus = pow2(plan.shift);
    let inverse = b.word((-plan.prime.modinv(&modulus).expect("p is odd")).mod_floor(&modulus));
    let low = b.resize(sum, b.word, false);
    let product = b.mul(low, inverse);
    b.low(product, plan.shift)
}

/// The low limb of a column, and the carry out of it.
fn cut(b: &mut Builder, radix: u32, column: Value) -> (Value, Value) {
    let word = b.resize(column, b.word, false);
    (b.low(word, radix), b.shift_right_signed(column, radix))
}

/// A kernel on a pair of numbers and a matrix, and the rows of that matrix.
pub(super) fn matrix_builder(
    plan: &Plan,
    names: [&str; 2],
    output: &Encoding,
    input: &Encoding,
) -> (Builder, [[Value; 2]; 2]) {
    let outputs = names.map(|name| Param::number(&format!("new_{name}"), Mode::Out, output));
    let inputs = names.map(|name| Param::number(name, Mode::In, input));
    let entries = ["u", "v", "q", "r"].map(|name| Param::number(name, Mode::In, &plan.entry()));
    let mut b = Builder::new(plan.word, [&outputs[..], &inputs, &entries].concat());
    let matrix = [[4, 5], [6, 7]].map(|row| row.map(|param| b.load(Array::Param(param), 0)));
    (b, matrix)
}

/// The matrix, in double words, times the pair's limbs at `place`.
pub(super) fn products(b: &mut Builder, matrix: [[Value; 2]; 2], place: At) -> [Value; 2] {
    let limbs = [2, 3].map(|param| b.load(Array::Param(param), place)).map(|limb| widen(b, limb));
    matrix.map(|row| {
        let [left, right] = [0, 1].map(|i| b.mul(row[i], limbs[i]));
        b.add(left, right)
    })
}

/// The body of a kernel that carries each column into the next.
fn apply_matrix(plan: &Plan, names: [&str; 2], modular: bool) -> Builder {
    let (mut b, matrix) = matrix_builder(plan, names, &plan.loose(), &plan.signed);
    let matrix = matrix.map(|row| row.map(|entry| widen(&mut b, entry)));
    let prime = balanced_digits(&plan.prime, &plan.signed.weights());

    b.comment(if modular { "A multiple of p clears the lowest column." } else { "The lowest column is dropped." });
    let mut carries = products(&mut b, matrix, 0.into());
    let mut factors = [None; 2];
    for row in 0..2 {
        if modular {
            let factor = cancelling_factor(&mut b, plan, carries[row]);
            b.name(factor, format!("m_{}", names[row]));
            b.hint(Hint::Dropped(row, (Sum::of(factor) * &-&plan.prime).into()));
            let factor = widen(&mut b, factor);
            carries[row] = add_multiple(&mut b, carries[row], factor, &prime[0]);
            b.hint(Hint::Divisible(carries[row], plan.steps));
            factors[row] = Some(factor);
        }
        b.name(carries[row], format!("col0_{}", names[row]));
        let (low, carry) = cut(&mut b, plan.steps, carries[row]);
        if !modular {
            b.hint(Hint::Dropped(row, Sum::of(low).into()));
        }
        carries[row] = carry;
    }

    b.comment("Each other column gives the limb below it.");
    let top = plan.limbs() - 1;
    let close = |b: &mut Builder, row: usize, below: At, column: Value| {
        let (limb, carry) = cut(b, plan.steps, column);
        b.store(Array::Param(row), below, limb);
        carry
    };
    if plan.unrolls(plan.limbs()) {
        for (place, digit) in prime.iter().enumerate().skip(1) {
            for (row, sum) in products(&mut b, matrix, place.into()).into_iter().enumerate() {
                let sum = factors[row].map_or(sum, |factor| add_multiple(&mut b, sum, factor, digit));
                let column = b.add(sum, carries[row]);
                b.name(column, format!("col{place}_{}", names[row]));
                carries[row] = close(&mut b, row, (place - 1).into(), column);
            }
        }
    } else {
        let table = modular.then(|| digit_table(&mut b, &prime[1..]));
        let cells = names.map(|name| b.local(&format!("carry_{name}"), 2 * plan.word, 1, LocalKind::Scratch));
        (0..2).for_each(|row| b.store(cells[row], 0, carries[row]));
        b.repeat(0, top, |b, below| {
            let digit = table.map(|table| b.load(table, below)).map(|digit| widen(b, digit));
            for (row, mut sum) in products(b, matrix, below + 1).into_iter().enumerate() {
                if let Some((factor, digit)) = factors[row].zip(digit) {
                    let product = b.mul(factor, digit);
                    sum = b.add(sum, product);
                }
                let carry = b.load(cells[row], 0);
                let column = b.add(sum, carry);
                b.name(column, format!("col_{}", names[row]));
                let carry = close(b, row, below, column);
                b.store(cells[row], 0, carry);
            }
        });
        carries = cells.map(|cell| b.load(cell, 0));
    }
    for (row, carry) in carries.into_iter().enumerate() {
        let limb = b.resize(carry, plan.word, false);
        b.store(Array::Param(row), top, limb);
    }
    b
}

/// u·x + v·y and q·x + r·y, for the inputs x, y, u, v, q and r.
fn rows() -> Expression {
    let mut expression = Expression { nodes: (0..6).map(Node::Input).collect(), outputs: Vec::new() };
    for first in [2, 4] {
        let [left, right] = [0, 1].map(|i| expression.push(Node::Mul(first + i, i)));
        let sum = expression.push(Node::Add(left, right));
        expression.outputs.push(sum);
    }
    expression
}

/// `from_signed(r, d, sign)`: the element whose value is sign·d / 2^shift mod p.
pub(super) fn from_signed(plan: &Plan, element: &Encoding) -> Function {
    let params = vec![
        Param::number("r", Mode::Out, element),
        Param::number("d", Mode::In, &plan.cofactors),
        Param::number("sign", Mode::In, &Encoding::scalar(plan.word, Interval::new(-1, 1))),
    ];
    let mut b = Builder::new(plan.word, params);
    let (d, weights) = (b.input(1), plan.cofactors.weights());
    let sign = b.load(Array::Param(2), 0);
    let wide_sign = widen(&mut b, sign);

    b.comment(format!("x = (sign*d + m*p) / 2^{}, where m is centred on 0, lies between -p and p.", plan.shift));
    let (mut limbs, mut factor, mut carry) = (Vec::new(), None, b.constant(0, 2 * plan.word));
    for (&limb, digit) in d.limbs.iter().zip(&balanced_digits(&plan.prime, &weights)) {
        let limb = widen(&mut b, limb);
        let product = b.mul(wide_sign, limb);
        let is_lowest = factor.is_none();
        let factor = *factor.get_or_insert_with(|| {
            let half = b.word(pow2(plan.shift - 1));
            let low = b.resize(product, plan.word, false);
            let raised = b.add(low, half);
            let raised = cancelling_factor(&mut b, plan, raised);
            let centred = b.sub(raised, half);
            b.name(centred, "m");
            widen(&mut b, centred)
        });
        let sum = add_multiple(&mut b, product, factor, digit);
        let column = b.add(sum, carry);
        if is_lowest {
            b.hint(Hint::Divisible(column, plan.shift));
        }
        let (low, high) = cut(&mut b, plan.shift, column);
        limbs.extend((!is_lowest).then_some(low));
        carry = high;
    }
    let top = b.resize(carry, plan.word, false);
    limbs.push(top);
    b.name_limbs(&limbs, "x");
    let x = b.number(limbs, &weights);
    let dividend = Sum::of(sign) * Sum::from(Atom::Input(1)) + Sum::of(factor.expect("there is a limb")) * &plan.prime;
    b.learn((x.value.clone() << plan.shift) - dividend);

    b.comment("Add p if x is negative.");
    let negative = b.mask(top);
    // Defining the sum again narrows it by the sign of its top limb.
    let x = b.number(x.limbs, &weights);
    let (mut limbs, mut carry) = (Vec::new(), b.word(0));
    for (place, (&limb, digit)) in x.limbs.iter().zip(digits(&plan.prime, &weights)).enumerate() {
        let digit = b.masked(negative, digit);
        let sum = b.add(limb, digit);
        let sum = b.add(sum, carry);
        if place + 1 < weights.len() {
            limbs.push(b.low(sum, plan.shift));
            carry = b.shift_right(sum, plan.shift);
        } else {
            limbs.push(sum);
        }
    }
    b.name_limbs(&limbs, "y");
    let y = b.number_equal_to(limbs, &weights, x.value, &Interval::below(plan.prime.clone()));
    let r = b.repack(&y, &element.weights(), element.bits);
    b.output(0, &r);

    let scale = inverse_pow2(plan.shift + element.montgomery_bits, &plan.prime);
    let nodes = vec![Node::Input(0), Node::Input(1), Node::Mul(0, 1), Node::Constant(scale), Node::Mul(2, 3)];
    let operation = Operation::Modular(Expression { nodes, outputs: vec![4] });
    finish(b, "from_signed", "Reduces the result of the divsteps to an element.", operation)
}
