//! The reader's arithmetic against Clang's and against the interpreter's, on random expressions.

use std::fmt::Write as _;
use std::process::Command;

use limbsmith_harness::interpret::run_kernel;
use limbsmith_ir::kernel::{Array, Cell, Declaration, Kernel, Op, Statement, Value};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::run::{Argument, Machine};
use super::syntax::{Model, Type};
use super::term::{Form, Kind, Term, Terms, ZERO, ones};
use super::unit::Unit;
use super::value::{self, Arithmetic};
use super::{CError, Sources, kernel};

const TYPES: [&str; 10] =
    ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "uint64_t", "int64_t", "unsigned", "int"];
const LITERALS: [&str; 14] = [
    "0",
    "1",
    "1u",
    "19",
    "0xff",
    "0x100",
    "0x7fff",
    "0xffff",
    "65535",
    "0x10000",
    "0xffffffff",
    "4294967295",
    "0u",
    "2ull",
];

fn edgy(rng: &mut SmallRng, bits: u32) -> u128 {
    [0, 1, u128::MAX, 1 << (bits - 1), ones(bits - 1), rng.random(), rng.random()].choose(rng).unwrap() & ones(bits)
}

/// The value of every term, by the plain meaning of its form. Each must keep within its bound.
fn values(terms: &Terms, unknowns: &[(Term, u128)]) -> Vec<u128> {
    let mut values: Vec<u128> = Vec::new();
    for (term, &Form(kind, bits, a, b)) in (0..).map(Term).zip(&terms.forms) {
        let [a, b] = [a, b].map(|operand| values.get(operand.0 as usize).copied().unwrap_or(0));
        let signed = |bits: u32| (a << (128 - bits)) as i128 >> (128 - bits);
        let value = match kind {
            Kind::Constant => terms.max(term),
            Kind::Unknown => unknowns.iter().find(|(own, _)| *own == term).unwrap().1,
            Kind::Add => a.wrapping_add(b),
            Kind::Sub => a.wrapping_sub(b),
            Kind::Mul => a.wrapping_mul(b),
            Kind::ShiftLeft => a << b,
            Kind::Low => a,
            Kind::And => a & b,
            Kind::Or => a | b,
            Kind::Xor => a ^ b,
            Kind::ShiftRight => a >> b,
            Kind::ShiftRightSigned => (signed(bits.into()) >> b) as u128,
            Kind::SignExtend => signed(b as u32) as u128,
            Kind::Div => a / b,
            Kind::Rem => a % b,
        };
        values.push(if bits == 0 { value } else { value & ones(bits.into()) });
        assert!(values[values.len() - 1] <= terms.max(term), "{kind:?} passes its bound");
    }
    values
}

fn expression(rng: &mut SmallRng, depth: u32) -> String {
    if depth == 0 {
        return (*if rng.random_ratio(1, 4) { LITERALS.choose(rng) } else { ["X", "Y"].choose(rng) }.unwrap()).into();
    }
    let (inner, ty) = (expression(rng, depth - 1), TYPES.choose(rng).unwrap());
    let count = [0, 1, 7, 8, 15, 16, 31, 32, 63].choose(rng).unwrap();
    match rng.random_range(0..12) {
        0..=2 => format!("({ty})({inner})"),
        3 => format!("{}({inner})", ["-", "~"].choose(rng).unwrap()),
        4 | 5 => format!("({inner}) {} {count}", ["<<", ">>", ">>"].choose(rng).unwrap()),
        6 => format!("({inner}) {} {}", ["/", "%"].choose(rng).unwrap(), LITERALS.choose(rng).unwrap()),
        7 => format!("({ty})(0 - (({inner}) & 1))"),
        8 => format!("((({inner}) >> {count}) << {count}) | (({inner}) & ((1ull << {count}) - 1))"),
        _ => {
            let depth = rng.random_range(0..depth);
            format!("{inner} {} {}", ["+", "-", "*", "&", "|", "^"].choose(rng).unwrap(), expression(rng, depth))
        }
    }
}

/// All terms, the result, and each parameter with its width.
type Reading = (Terms, Term, Vec<(Term, u32)>);

/// Runs `f_g` of `text` on unknown words.
fn read(text: &str, int: u32) -> Result<Reading, CError> {
    let (source, model) = (format!("#include \"f.h\"\n{text}"), Model { int, size: None });
    let unit = Unit::new(&Sources { prefix: "f", header: "", source: &source, assembly: &[], included: &[] })?;
    let (symbol, mut machine) = (unit.own_symbol("g").unwrap(), Machine::new(&unit, Arithmetic::new(model), 1000));
    let (function, mut inputs, mut arguments) = (&unit.definitions(symbol, model)?[0], Vec::new(), Vec::new());
    for param in &function.variables[..function.params] {
        let Type::Word(ty) = param.ty else { panic!("a parameter is no word") };
        inputs.push((machine.arithmetic.terms.unknown(ones(ty.bits)), ty.bits));
        arguments.push(Argument::Value(value::Value { term: inputs[inputs.len() - 1].0, ty }));
    }
    let result = machine.call(symbol, &arguments)?.map_or(ZERO, |value| value.term);
    Ok((machine.arithmetic.terms, result, inputs))
}

#[test]
fn what_is_accepted_means_to_clang_what_it_means_here() {
    let works = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    let clang = ["clang-19", "clang"].into_iter().find(works).expect("the tests need Clang; scripts/test installs it");
    for (int, target) in [(16, "msp430"), (32, "i386")] {
        let (rng, mut claims, mut accepted) =
            (&mut SmallRng::seed_from_u64(int.into()), "#include <stdint.h>\n".to_string(), 0);
        for _ in 0..3000 {
            let (text, types) = (expression(rng, 4), [(); 2].map(|()| TYPES.choose(rng).unwrap()));
            let function = format!("uint64_t f_g({} X, {} Y) {{ return {text}; }}", types[0], types[1]);
            let Ok((terms, result, inputs)) = read(&function, int) else { continue };
            accepted += 1;
            for _ in 0..4 {
                let words: Vec<(Term, u128)> = inputs.iter().map(|&(term, bits)| (term, edgy(rng, bits))).collect();
                let [x, y] = [0, 1].map(|place| format!("(({}){:#x}ull)", types[place], words[place].1));
                let (text, value) = (text.replace('X', &x).replace('Y', &y), values(&terms, &words)[result.0 as usize]);
                writeln!(claims, "static_assert((uint64_t)({text}) == {value:#x}ull);").unwrap();
            }
        }
        assert!((800..2800).contains(&accepted), "{accepted} were accepted");
        // C++17 has C's arithmetic, and refuses a constant expression whose behaviour is undefined.
        let file = tempfile::Builder::new().suffix(".cc").tempfile().unwrap();
        std::fs::write(&file, claims).unwrap();
        let flags = ["-std=c++17", "-ffreestanding", "-nostdlibinc", "-fsyntax-only", "-w", "-target", target];
        let output = Command::new(clang).args(flags).arg(file.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn undefined_or_unordered_behaviour_is_refused() {
    let helpers = "static uint32_t f_set(uint32_t *x) { *x = 1; return 2; }\n";
    let cases = [
        (32, "return a * a;", "overflow a signed type of 32"),
        (16, "return c * c;", "overflow a signed type of 16"),
        (16, "return c << 8;", "overflow a signed type of 16"),
        (32, "return -(int32_t)b;", "overflow a signed type of 32"),
        (32, "return (int32_t)b << 1;", "overflow a signed type of 32"),
        (32, "return b >> 32;", "a shift by 32"),
        (16, "return a >> 16;", "a shift by 16"),
        (32, "return b << -1;", "a shift by"),
        (32, "return b / 0;", "positive constant"),
        (32, "uint32_t x; return x;", "before it is set"),
        (32, "uint32_t x[2] = {1, 2}; return x[2];", "outside its array"),
        (32, "uint32_t x[2] = {1, 2}; return x[-1];", "negative"),
        (32, "uint32_t x[2] = {1, 2}; return x[b & 1];", "depends on data"),
        (32, "uint32_t x = 0; return f_set(&x) + x;", "whole expression"),
        (32, "uint32_t x[2] = {0, 0}; x[x[0]] = f_set(&x[0]); return 0;", "moves the target"),
        (32, "uint64_t x; return f_set(&x);", "another type"),
        (32, "const uint32_t x = 0; return f_set(&x);", "another type"),
        (32, "const uint32_t x = 0; x = 1; return x;", "not constant"),
        (32, "static uint32_t x = 0; return x;", "outside the subset"),
        (32, "{ uint32_t b = b; } return 0;", "outside the subset|hides another"),
        (32, "if (b == 0) { b = 1; } return b;", "no branches"),
        (32, "for (size_t i = 0; i < b; i++) {} return b;", "depends on data"),
        (32, "for (size_t i = 0; i < 2; i++) { i = 0; } return b;", "not constant"),
        (32, "for (size_t i = 0; i < 2; i++) { b = b + (i - 1); } return b;", "depends on data|within [0, 2^16)"),
        (32, "for (size_t i = 0; i < 60000; i++) {} return b;", "far longer"),
        (32, "__asm__(\"inc %0\" : \"+r\"(b)); return b;", "outside the subset"),
        (32, "__asm__ volatile(\"nop\" : : : \"memory\"); return b;", "outside the subset"),
        (32, "return 010;", "outside the subset"),
        (32, "return 1l;", "outside the subset"),
        (32, "return f_g(a, b, c);", "outside the subset"),
        (32, "\n#if 1\nreturn b;\n#else\nreturn a;\n#endif\n", "do not compute the same"),
        (32, "\n#ifdef __x86_64__\nb = b + 1;\n#endif\nreturn b;", "do not compute the same"),
        (32, "\n#define F_X 1\nreturn b;", "only conditionals"),
        (32, "\n#if 0\n} int f_h(void) {\n#endif\nreturn b;", "within its own conditional"),
    ];
    for (int, body, reasons) in cases {
        let text = format!("{helpers}uint32_t f_g(uint16_t a, uint32_t b, uint8_t c) {{ {body} }}");
        let reason = read(&text, int).err().unwrap_or_else(|| panic!("{body} was accepted")).reason;
        assert!(reasons.split('|').any(|part| reason.contains(part)), "{body}: {reason}");
    }
    let deep = format!("uint32_t f_g(uint32_t b) {{ return {}b{}; }}", "(".repeat(9999), ")".repeat(9999));
    assert!(read(&deep, 32).is_err_and(|error| error.reason.contains("too deeply")));
}

#[test]
fn the_preprocessor_gives_no_way_round() {
    let function = "uint32_t f_g(uint32_t LIMBSMITH_X) { return LIMBSMITH_X; }";
    let prefaces = [
        "#define uint32_t uint16_t",
        "#define return return 1 +",
        "#define LIMBSMITH_X F_Y",
        "#define LIMBSMITH_X(y) 1",
        "#define LIMBSMITH_X 1",
        "#define F_OPEN {",
        "#define F_PASTE(a, b) a ## b",
        "#define F_PACK _Pragma(\"pack(1)\")",
        "#pragma pack(1)",
        "#undef F_BYTES",
        "#include \"other.h\"",
        "#include F_OTHER",
        "#line 1",
        "#if 0",
        "#else",
        "#define F_A __attribute__((const))\nF_A",
        "#if 0\n#define F_A\n#else\n#define F_A __attribute__((naked))\n#endif\nF_A",
        "#if 1\nuint32_t f_g(uint32_t x) { return 0; }\n#endif",
    ];
    assert!(read(&format!("#define F_A __attribute__((noinline))\nF_A static {function}"), 32).is_ok());
    for preface in prefaces {
        assert!(read(&format!("{preface}\n{function}"), 32).is_err(), "{preface}");
    }
}

/// A kernel of random operations on two inputs of `word` bits, each of whose values is stored.
fn random_kernel(rng: &mut SmallRng, word: u32) -> Kernel {
    let mut kernel = Kernel::default();
    for step in 0..40 {
        let values: Vec<Value> = (0..kernel.values.len() as u32).map(Value).collect();
        let of_width = |rng: &mut SmallRng, bits| {
            values.iter().copied().filter(|&value| kernel.bits(value) == bits).collect::<Vec<_>>().choose(rng).copied()
        };
        let (bits, next) = (*[word, word, 2 * word].choose(rng).unwrap(), Value(values.len() as u32));
        let (second, count) = (Value(next.0 + 1), rng.random_range(0..bits));
        let operands = [bits, bits, bits, 3 * word - bits, 1].map(|bits| of_width(rng, bits));
        let assign = |bits, op| (vec![bits], Statement::Assign(next, op));
        let (widths, statement) = match (step, operands, rng.random_range(0..16)) {
            (0 | 1, ..) => assign(word, Op::Load(Cell(Array::Param(0), step.into()))),
            (2, ..) => assign(2 * word, Op::SignExtend(Value(0))),
            (3, ..) => assign(1, Op::NonZero(Value(1))),
            (_, [Some(a), Some(b), Some(c), Some(other), Some(bit)], kind) => match kind {
                0 => assign(bits, Op::Const(edgy(rng, bits))),
                1 => assign(bits, Op::Add(a, b)),
                2 => assign(bits, Op::Sub(a, b)),
                3 => assign(bits, Op::Mul(a, b)),
                4 => assign(bits, Op::Or(a, b)),
                5 => assign(bits, Op::ShiftLeft(a, count)),
                6 => assign(bits, Op::ShiftRight(a, count)),
                7 => assign(bits, Op::ShiftRightSigned(a, count)),
                8 => assign(bits, Op::Low(a, count)),
                9 => assign(1, Op::NonZero(a)),
                10 => assign(bits, Op::Mask(if rng.random() { a } else { bit })),
                11 => assign(bits, Op::Select { mask: a, if_set: b, if_clear: c }),
                _ if bits > word => {
                    assign(bits, if rng.random() { Op::SignExtend(other) } else { Op::ZeroExtend(other) })
                }
                12 => assign(bits, Op::Truncate(other)),
                13 => (vec![bits, 1], Statement::AddCarry { sum: next, carry: second, a, b, carry_in: bit }),
                14 => (vec![bits, 1], Statement::SubBorrow { difference: next, borrow: second, a, b, borrow_in: bit }),
                _ => (vec![bits, bits], Statement::MulWide { low: next, high: second, a, b }),
            },
            _ => unreachable!("the first steps make a value of each width"),
        };
        let stores = statement
            .results()
            .into_iter()
            .map(|it| Statement::Store(Cell(Array::Param(1), (it.0 as usize).into()), it));
        kernel.values.extend(widths.into_iter().map(|bits| Declaration(bits, String::new())));
        kernel.body.extend([statement].into_iter().chain(stores));
    }
    kernel
}

#[test]
fn the_terms_of_a_kernel_are_what_the_interpreter_computes() {
    let rng = &mut SmallRng::seed_from_u64(1);
    for word in [3, 16, 64].repeat(300) {
        let (kernel, mut terms) = (random_kernel(rng, word), Terms::new());
        let (inputs, count) = ([(); 2].map(|()| terms.unknown(ones(word))), kernel.values.len());
        let outputs = kernel::outputs(&kernel, vec![inputs.into(), vec![ZERO; count]], &mut terms).unwrap().params;
        for _ in 0..8 {
            let words = inputs.map(|term| (term, edgy(rng, word)));
            let (mut params, values) = ([words.map(|(_, word)| word).into(), vec![0; count]], values(&terms, &words));
            run_kernel(&kernel, &mut params).unwrap();
            let found: Vec<u128> = outputs[1].iter().map(|term| values[term.0 as usize]).collect();
            assert_eq!(found, params[1], "{kernel:?}");
        }
    }
}
