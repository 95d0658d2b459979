//! The driver for generated Go.

use std::process::Command;
use std::{env, fs};

use limbsmith_ir::Spec::{self, *};
use limbsmith_ir::{Function, Mode, Param, Type};

use super::{Passing, REGISTERS, Subject};
use crate::toolchain::finish;
use crate::{Error, Program, Toolchain};

/// The oldest release that the generated code is for.
const GO_MOD: &str = "module driver\n\ngo 1.18\n";

/// The package by which the driver talks to Valgrind.
const VALGRIND: [(&str, &str); 4] = [
    ("valgrind.go", include_str!("valgrind/valgrind.go.in")),
    ("request_amd64.s", include_str!("valgrind/request_amd64.s")),
    ("request_amd64.go", "package valgrind\n\nfunc request(words *[6]uintptr) uintptr\n"),
    ("request.go", "//go:build !amd64\n\npackage valgrind\n\nfunc request(*[6]uintptr) uintptr { return 0 }\n"),
];

/// For each function of the API, its statement. `$T` is the type, and `$0` the first argument of the line.
/// Any other function is a method of its name, whose receiver is the first argument.
const CALLS: &[(Spec, &str)] = &[
    (Sqr, "$0.Square($1)"),
    (Inv, "$0.Invert($1)"),
    (Conj, "$0.Conjugate($1)"),
    (FromU32, "$0.SetUint32($1)"),
    (MulU32, "$0.MulUint32($1, $2)"),
    (FromBytes, "return set($0)($0.SetBytes($1))"),
    (FromBytesBe, "return set($0)($0.SetBytesBE($1))"),
    (FromBytesReduce, "$0.SetBytesReduce($1[:$2])"),
    (FromBytesReduceBe, "$0.SetBytesReduceBE($1[:$2])"),
    (ToBytes, "return hex.EncodeToString($0.Bytes())"),
    (ToBytesBe, "return hex.EncodeToString($0.BytesBE())"),
    (SqrN, "$0.SquareN($1, $2)"),
    (Pow, "$0.Exp($1, $2[:$3])"),
    (BatchInv, "subject.Invert$Ts($0[:$2], $1[:$2])"),
    (Sqrt, "return second($0.Sqrt($1))"),
    (IsZero, "return $0.IsZero()"),
    (IsOdd, "return $0.IsOdd()"),
    (IsSquare, "return $0.IsSquare()"),
    (Eq, "return $0.Equal($1)"),
    (Select, "$0.Select($2, $1, cond($3))"),
    (Cswap, "$0.Swap($1, cond($2))"),
    (MulBase, "$0.ScalarBaseMult($1)"),
    (Mul2Vartime, "$0.VarTimeDoubleScalarBaseMult($1, $2, $3)"),
    (Encode, "return encoded(subject.PublicSize)($0.Bytes())"),
    (Decode, "return set($0)($0.SetBytes($1[:$2]))"),
    (FromAffine, "return set($0)($0.SetAffine($1, $2))"),
    (ToAffine, "return $2.Affine($0, $1)"),
    (Compress, "return hex.EncodeToString($0.Compressed())"),
    (Decompress, "return set($0)($0.SetCompressed($1))"),
    (Pairing, "$0.Pair($1[:$3], $2[:$3])"),
    (PairingIsOne, "return subject.PairingIsOne($0[:$2], $1[:$2])"),
    (InSubgroup, "return $0.InSubgroup()"),
    (EcdsaSign, "return encoded(subject.SignatureSize)(subject.SignECDSA($0, $1[:$2], $3))"),
    (EcdsaVerifyVartime, "return flag(subject.VarTimeVerifyECDSA($0, $1[:$2], $3[:$4]))"),
    (
        EddsaKeyPair,
        "key, public, err := subject.NewEdDSAKey($1, $2)\n*$0 = subject.EdDSAKey{}\nif err == nil {\n*$0 = *key\n}\n\
         return orZeros(subject.PublicSize)(public, err)",
    ),
    (EddsaSign, "return orZeros(subject.SignatureSize)($0.Sign($1[:$2], $3))"),
    (EddsaVerifyVartime, "return flag(subject.VarTimeVerifyEdDSA($0, $1, $2[:$3], $4))"),
    (PublicKey, "return encoded(subject.PublicSize)(subject.PublicKey($0))"),
    (Dh, "return encoded(subject.SharedSize)(subject.DH($0, $1[:$2]))"),
];

/// From `GO` and `LIMBSMITH_RUNNER`. The compiler itself reads `GOFLAGS`, `GOARCH` and the like. Code with assembly
/// gets a second build without it.
pub fn toolchains(has_assembly: bool) -> Result<Vec<Toolchain>, Error> {
    let compiler = env::var("GO").ok().filter(|value| !value.trim().is_empty()).unwrap_or("go".into());
    let given = Toolchain::new(&shell_words::quote(&compiler), &env::var("LIMBSMITH_RUNNER").unwrap_or_default())?;
    let portable = has_assembly.then(|| given.with_flag("-tags=purego"));
    Ok([given].into_iter().chain(portable).collect())
}

/// The `GOARCH` that is built for.
pub fn architecture(toolchain: &Toolchain) -> Result<String, Error> {
    Ok(finish(Command::new(&toolchain.words()[0]).args(["env", "GOARCH"]))?.trim().into())
}

pub fn build(subject: &Subject, toolchain: &Toolchain) -> Result<Program, Error> {
    let (sources, scratch) = (&subject.sources, tempfile::tempdir()?);
    let (root, executable) = (scratch.path(), scratch.path().join("driver"));
    fs::create_dir(root.join("subject"))?;
    for (place, file) in sources.files.iter().enumerate() {
        let path = sources.folder.join(file);
        let text = fs::read_to_string(&path).map_err(|error| Error(format!("{}: {error}", path.display())))?;
        if let Some(facade) = subject.module.facade.as_ref().filter(|_| place == 0) {
            fs::write(root.join("subject/driver_calls.go"), super::facade::go::calls(&subject.module, facade, &text))?;
        }
        // Valgrind runs the instructions, but denies having them.
        let text = match text.replace("(highest >= 7", "(valgrind.IsRunning() || highest >= 7") {
            changed if changed != text => changed.replacen("\nfunc ", "\nimport \"driver/valgrind\"\n\nfunc ", 1),
            _ => text,
        };
        fs::write(root.join("subject").join(file), text)?;
    }
    fs::create_dir(root.join("valgrind"))?;
    VALGRIND.iter().try_for_each(|(file, text)| fs::write(root.join("valgrind").join(file), text))?;
    fs::write(root.join("go.mod"), GO_MOD)?;
    fs::write(root.join("main.go"), format!("{}{}", include_str!("driver.go.in"), calls(subject)))?;
    // With nothing inlined into the driver, a report of Valgrind's names the function that it is about.
    let (mut command, flags) = (Command::new(&toolchain.words()[0]), ["-buildvcs=false", "-gcflags=-l", "-ldflags=-w"]);
    finish(
        command.current_dir(root).arg("build").args(&toolchain.words()[1..]).args(flags).arg("-o").arg(&executable),
    )?;
    Ok(Program::new(toolchain.runner(), executable, scratch))
}

fn type_name(name: &str) -> String {
    match name {
        "scalar_fe" => "Scalar".into(),
        "eddsa_key" => "EdDSAKey".into(),
        _ => camel_case(&name.replace("fe", "element")),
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
    for (ty, paths) in subject.extensions() {
        let each = |line: &str| paths.iter().map(|path| line.replace('$', &path.to_uppercase())).collect::<String>();
        let (join, split) = (each(&format!("{ty}[r]$ = fe[a]\na++\n")), each(&format!("fe[a] = {ty}[r]$\na++\n")));
        cases += &format!("case \"{ty}:join\":\nr, a := number(), number()\n{join}");
        cases += &format!("case \"{ty}:split\":\na, r := number(), number()\n{split}");
    }
    format!(
        "{registers}func call(name string) any {{\nswitch name {{\n{cases}default:\npanic(name)\n}}\nreturn \"\"\n}}\n"
    )
}

fn case(subject: &Subject, function: &Function) -> String {
    let read = |param: &Param| match Passing::of(param) {
        Passing::Registers(ty, count) if count.length.is_some() => Some(format!("{ty}[number():]")),
        Passing::Registers(ty, count) if matches!(param.ty, Type::Array(..)) => {
            Some(format!("(*[{}]subject.{})({ty}[number():])", count.factor, type_name(ty)))
        }
        Passing::Registers(ty, _) => Some(format!("&{ty}[number()]")),
        Passing::Words(..) => (param.mode != Mode::Out).then(|| "bytes()".into()),
        Passing::Word => Some("uint32(number())".into()),
        Passing::Length => Some("int(number())".into()),
        Passing::Hash => Some("sampleHash(int(number()))".into()),
        Passing::Returned => None,
    };
    let (params, values): (Vec<&Param>, Vec<String>) =
        function.params.iter().filter_map(|it| Some((it, read(it)?))).unzip();
    let hide = |(place, param): (usize, &&Param)| match Passing::of(param) {
        _ if param.public || !param.mode.is_read() => None,
        Passing::Length | Passing::Hash => None,
        Passing::Word => Some(format!("valgrind.Hide(&${place})\n")),
        _ => Some(format!("valgrind.Hide(${place})\n")),
    };
    let statement = |statement: String| params.iter().enumerate().filter_map(hide).collect::<String>() + &statement;
    let arguments: Vec<String> = (0..values.len()).map(|place| format!("${place}")).collect();
    let statement = statement(match subject.owner(function) {
        None if function.spec.is_some_and(Spec::is_on_slices) => {
            let name = function.name.strip_prefix("fe").map_or(function.name.clone(), |rest| format!("element{rest}"));
            let (count, arguments) = arguments.split_last().expect("it takes a count");
            let cut = |(argument, param): (&String, &&Param)| match param.ty {
                Type::Slice(..) => format!("{argument}[:{count}]"),
                _ => argument.clone(),
            };
            format!(
                "subject.{}({})",
                camel_case(&name),
                arguments.iter().zip(&params).map(cut).collect::<Vec<_>>().join(", ")
            )
        }
        None => format!("subject.{}({})", camel_case(&function.name_without_prefix()), arguments.join(", ")),
        Some(("point" | "g2", Mul)) => "$0.ScalarMult($1, $2)".into(),
        Some((ty, spec)) => match CALLS.iter().find(|row| row.0 == spec) {
            Some((_, statement)) => statement.replace("$T", &type_name(ty)),
            None => format!("$0.{}({})", camel_case(&spec.to_string()), arguments[1..].join(", ")),
        },
    });
    let text = format!("case \"{}\":\n{} := {}\n{statement}\n", function.name, arguments.join(", "), values.join(", "));
    text.replace('$', "argument")
}
