//! The driver for generated Go.

use std::process::Command;
use std::{env, fs};

use limbsmith_ir::{Function, Mode};

use super::{Passing, REGISTERS, Subject};
use crate::toolchain::finish;
use crate::{Error, Program, Toolchain};

/// The oldest release that the generated code is for.
const GO_MOD: &str = "module driver\n\ngo 1.18\n";

/// For each function of the API, its statement. `$T` is the type, and `$0` the first argument of the line.
/// Any other function is a method of its name, whose receiver is the first argument.
const CALLS: &[(&str, &str)] = &[
    ("sqr", "$0.Square($1)"),
    ("inv", "$0.Invert($1)"),
    ("conj", "$0.Conjugate($1)"),
    ("from_u32", "$0.SetUint32($1)"),
    ("mul_u32", "$0.MulUint32($1, $2)"),
    ("from_bytes", "return set($0)($0.SetBytes($1))"),
    ("from_bytes_be", "return set($0)($0.SetBytesBE($1))"),
    ("from_bytes_reduce", "$0.SetBytesReduce($1[:$2])"),
    ("from_bytes_reduce_be", "$0.SetBytesReduceBE($1[:$2])"),
    ("to_bytes", "return hex.EncodeToString($0.Bytes())"),
    ("to_bytes_be", "return hex.EncodeToString($0.BytesBE())"),
    ("sqr_n", "$0.SquareN($1, $2)"),
    ("pow", "$0.Exp($1, $2[:$3])"),
    ("batch_inv", "subject.Invert$Ts($0[:$2], $1[:$2])"),
    ("sqrt", "return second($0.Sqrt($1))"),
    ("is_zero", "return $0.IsZero()"),
    ("is_odd", "return $0.IsOdd()"),
    ("is_square", "return $0.IsSquare()"),
    ("eq", "return $0.Equal($1)"),
    ("select", "$0.Select($2, $1, cond($3))"),
    ("cswap", "$0.Swap($1, cond($2))"),
    ("point_mul", "$0.ScalarMult($1, $2)"),
    ("point_mul_base", "$0.ScalarBaseMult($1)"),
    ("point_mul2_vartime", "$0.VarTimeDoubleScalarBaseMult($1, $2, $3)"),
    ("point_encode", "return encoded(subject.PublicSize)($0.Bytes())"),
    ("point_decode", "return set($0)($0.SetBytes($1[:$2]))"),
    ("public_key", "return encoded(subject.PublicSize)(subject.PublicKey($0))"),
    ("dh", "return encoded(subject.SharedSize)(subject.DH($0, $1[:$2]))"),
];

/// From `GO` and `LIMBSMITH_RUNNER`. The compiler itself reads `GOFLAGS`, `GOARCH` and the like.
pub fn toolchains() -> Result<Vec<Toolchain>, Error> {
    let compiler = env::var("GO").ok().filter(|value| !value.trim().is_empty()).unwrap_or("go".into());
    Ok(vec![Toolchain::new(&shell_words::quote(&compiler), &env::var("LIMBSMITH_RUNNER").unwrap_or_default())?])
}

pub fn build(subject: &Subject, toolchain: &Toolchain) -> Result<Program, Error> {
    let (sources, scratch) = (&subject.sources, tempfile::tempdir()?);
    let (root, executable) = (scratch.path(), scratch.path().join("driver"));
    fs::create_dir(root.join("subject"))?;
    for file in &sources.files {
        let path = sources.folder.join(file);
        let text = fs::read(&path).map_err(|error| Error(format!("{}: {error}", path.display())))?;
        if let Some(facade) = &subject.module.facade {
            let calls = super::facade::go::calls(&subject.module, facade, &String::from_utf8_lossy(&text));
            fs::write(root.join("subject/driver_calls.go"), calls)?;
        }
        fs::write(root.join("subject").join(file), text)?;
    }
    fs::write(root.join("go.mod"), GO_MOD)?;
    fs::write(root.join("main.go"), format!("{}{}", include_str!("driver.go.in"), calls(subject)))?;
    let mut command = Command::new(toolchain.to_string());
    finish(command.current_dir(root).args(["build", "-buildvcs=false", "-o"]).arg(&executable))?;
    Ok(Program::new(toolchain.runner(), executable, scratch))
}

fn type_name(name: &str) -> &'static str {
    match name {
        "scalar_fe" => "Scalar",
        "fe2" => "Element2",
        "point" => "Point",
        _ => "Element",
    }
}

pub(super) fn camel_case(name: &str) -> String {
    let capitalise = |part: &str| part.get(..1).map(|first| first.to_ascii_uppercase() + &part[1..]);
    name.split('_').filter_map(capitalise).collect()
}

/// The registers, and the function that answers a line.
fn calls(subject: &Subject) -> String {
    if subject.module.facade.is_some() {
        return super::facade::go::CALL.into();
    }
    let types = subject.register_types();
    let registers: String =
        types.iter().map(|ty| format!("var {ty} [{REGISTERS}]subject.{}\n", type_name(ty))).collect();
    let mut cases: String = subject.exported().map(|function| case(subject, function)).collect();
    if types.contains("fe2") {
        cases += "case \"fe2:join\":\nr := &fe2[number()]\nr.C0 = fe[number()]\nr.C1 = fe[number()]\n\
                  case \"fe2:split\":\nc0, c1, a := number(), number(), number()\nfe[c0], fe[c1] = fe2[a].C0, fe2[a].C1\n";
    }
    format!(
        "{registers}func call(name string) any {{\nswitch name {{\n{cases}default:\npanic(name)\n}}\nreturn \"\"\n}}\n"
    )
}

fn case(subject: &Subject, function: &Function) -> String {
    let read = |param| match Passing::of(param) {
        Passing::Registers(ty, count) if count.length.is_some() => Some(format!("{ty}[number():]")),
        Passing::Registers(ty, _) => Some(format!("&{ty}[number()]")),
        Passing::Words(..) => (param.mode != Mode::Out).then(|| "bytes()".into()),
        Passing::Word => Some("uint32(number())".into()),
        Passing::Length => Some("int(number())".into()),
        Passing::Returned => None,
    };
    let values: Vec<String> = function.params.iter().filter_map(read).collect();
    let arguments: Vec<String> = (0..values.len()).map(|place| format!("${place}")).collect();
    let statement = match subject.owner(function) {
        None => format!("subject.{}({})", camel_case(&function.name_without_prefix()), arguments.join(", ")),
        Some((ty, name)) => {
            let row = |name: &str| CALLS.iter().find(|row| row.0 == name);
            match row(&function.name).or(row(name)) {
                Some((_, statement)) => statement.replace("$T", type_name(ty)),
                None => format!("$0.{}({})", camel_case(name), arguments[1..].join(", ")),
            }
        }
    };
    let text = format!("case \"{}\":\n{} := {}\n{statement}\n", function.name, arguments.join(", "), values.join(", "));
    text.replace('$', "argument")
}
