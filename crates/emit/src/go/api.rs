//! Prints the public API. It holds no arithmetic: each method names a function of the module.

use limbsmith_ir::tower::type_name;
use limbsmith_ir::{Field, Function, Module, Part, Type};
use limbsmith_prove::Proved;

use super::{body, data, slices};
use crate::lines::Lines;
use crate::tree::api::{
    formulas, full_name, groups, has_pairing, is_edwards, items, level_named, levels, on_slices, times_power, types,
};
use crate::tree::{NameError, Names, camel_case};
use crate::{contract, equations};

const FIELD: &str = include_str!("api/field.go.in");
const EXTENSION: &str = include_str!("api/extension.go.in");
const POINT: &str = include_str!("api/point.go.in");
const WEIERSTRASS: &str = include_str!("api/weierstrass.go.in");
const EDWARDS: &str = include_str!("api/edwards.go.in");
const PAIRING: &str = include_str!("api/pairing.go.in");
const HASH: &str = include_str!("api/hash.go.in");
const SIGNATURES: &str = include_str!("api/signatures.go.in");
const KEYS: &str = include_str!("api/keys.go.in");

pub const CONVENTIONS: &str = "A receiver or an output may be the same object as any argument. Time depends only on \
    lengths and counts, and on whether an error is returned, unless a name starts with VarTime or the method is \
    about text.";

/// What the templates define and do not export.
pub const OWN_NAMES: &str = "errElement errScalar errPoint errG2 errKey checkedPublicKey checkedDH identityPoint errSign hashOf extent extentOf commonLength unsafe";

/// What the templates export, beside methods.
const EXPORTED: &str = "Element ElementSize ElementModulus InvertElements Scalar ScalarSize ScalarModulus InvertScalars \
    Point SecretSize PublicSize SharedSize PublicKey DH SignatureSize SignECDSA VarTimeVerifyECDSA EdDSAKey NewEdDSAKey \
    VarTimeVerifyEdDSA";

/// The doc comment of the type `name`. One that is not exported has none.
pub fn type_documentation(module: &Module, name: &str) -> Vec<String> {
    let text = match name {
        "Element" => "Element is an integer modulo [ElementModulus]. The zero value is 0.".into(),
        "Scalar" => {
            "Scalar is an integer modulo [ScalarModulus], the order of the base point. The zero value is 0.".into()
        }
        "Point" => "Point is a point of the base point's group, or on a complete Edwards curve, any point. The zero \
                    value is the identity."
            .into(),
        "G2" => "G2 is a point of the second group of the pairing. The zero value is the identity.".into(),
        "EdDSAKey" => "EdDSAKey is a secret key with its own public half. The zero value signs nothing.".into(),
        _ => match level_named(module, &name.replace("Element", "fe")).filter(|_| name.starts_with('E')) {
            Some(degree) => format!("{name} is {}. The zero value is 0.", equations::level(&module.tower, degree, 'C')),
            None => return Vec::new(),
        },
    };
    vec![text]
}

pub fn print(proved: &Proved, names: &Names, package: &str) -> Result<String, NameError> {
    let module = proved.module();
    let fill = |template: &str, field: &Field| {
        items(template, module, field.prefix(), |key| match key.split_once(' ').unwrap_or((key, "")) {
            ("package", _) => package.into(),
            ("Element", _) => data::spelling(names, &Type::Number(field.element.clone())),
            ("bytes", _) => field.byte_count().to_string(),
            ("modulus", _) => format!("{:#x}", field.prime),
            ("length", name) => length(module, name),
            ("one", _) => data::element(names, field, 1),
            (_, name) => names.function(&format!("{}{name}", field.prefix())).to_string(),
        })
    };
    let (mut out, fields) = (Lines::go(0), module.fields().map(|(_, field)| field).collect::<Vec<_>>());
    let types = types(module);
    for &field in fields.iter().filter(|field| types.contains(&&*format!("{}fe", field.prefix()))) {
        assert!(field.element.value_of(&vec![0; field.element.limbs.len()]).is_some(), "Go needs a zero value");
        out.paragraph(fill(FIELD, field));
    }
    levels(module).into_iter().for_each(|degree| out.paragraph(extension(module, names, package, degree)));
    let form = if is_edwards(module) { EDWARDS } else { WEIERSTRASS };
    for (name, degree) in groups(module) {
        [POINT, form]
            .iter()
            .for_each(|template| out.paragraph(group(template, module, names, package, (name, degree))));
    }
    let has_keys = !module.lengths.is_empty();
    let has_signatures = module.lengths.iter().any(|length| length.name == "signature_bytes");
    for (is_wanted, template) in [
        (has_pairing(module), PAIRING),
        (has_keys, KEYS),
        (has_signatures, SIGNATURES),
        (types.contains(&"hash"), HASH),
    ] {
        if is_wanted {
            out.paragraph(fill(template, fields[0]));
        }
    }
    let mut taken: Vec<String> = EXPORTED.split_whitespace().map(String::from).collect();
    taken.extend(module.tower.levels().map(|(degree, _)| format!("Element{degree}")));
    if module.structures.iter().any(|it| matches!(it, limbsmith_ir::Structure::Pairing { .. })) {
        taken.extend(["G2", "PairingIsOne"].map(String::from));
    }
    if on_slices(module).next().is_some() {
        out.paragraph(fill(slices::CHECKS, fields[0]));
    }
    for function in on_slices(module) {
        if taken.contains(&slices::name(function)) {
            return Err(NameError(format!("two functions would have the name `{}` in Go", slices::name(function))));
        }
        slices::print(names, function, &mut out);
        taken.push(slices::name(function));
    }
    for function in formulas(module) {
        let name = camel_case(&function.name_without_prefix());
        if taken.contains(&name) || !name.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Err(NameError(format!("the formula `{}` cannot have the name `{name}` in Go", function.name)));
        }
        formula(proved, names, function, &name, &mut out);
        taken.push(name);
    }
    Ok(out.finish())
}

/// A part of the API of the group whose struct has this name, and whose coordinates have this degree.
fn group(template: &str, module: &Module, names: &Names, package: &str, (name, degree): (&str, usize)) -> String {
    let prefix = format!("{name}_");
    items(template, module, &prefix, |key| match key.split_once(' ').unwrap_or((key, "")) {
        ("package", _) => package.into(),
        ("Own", _) => names.structure(name).into(),
        ("Coordinate", _) => names.structure(&type_name(degree)).into(),
        ("own_bytes", _) => (degree * module.main_field().byte_count()).to_string(),
        ("one", _) => data::element(names, module.main_field(), 1),
        ("why", _) => if degree == 1 { "--only left out point_encode" } else { "the pairing sets none" }.into(),
        (_, name) => names.function(&full_name(&prefix, name)).to_string(),
    })
}

/// The API of the extension with this degree.
fn extension(module: &Module, names: &Names, package: &str, degree: usize) -> String {
    let (prefix, ty) = (format!("fe{degree}_"), module.element_type(module.level(degree).expect("it is a level")));
    let list = |item: &dyn Fn(&[Part]) -> String| {
        format!("{{{}}}", ty.numbers().iter().map(|(path, _)| item(path)).collect::<Vec<_>>().join(", "))
    };
    let suffix = |path: &[Part]| {
        let places = path.iter().rev().map(|part| part.to_string()[2..].parse().expect("a coefficient has a number"));
        let powers = module.tower.levels().zip(places).map(|((_, level), place)| times_power(&level.root, place));
        format!("\"{}\"", powers.collect::<String>())
    };
    items(EXTENSION, module, &prefix, |key| match key.split_once(' ').unwrap_or((key, "")) {
        ("package", _) => package.into(),
        ("Own", _) => data::spelling(names, &ty),
        ("degree", _) => degree.to_string(),
        ("own_bytes", _) => (degree * module.main_field().byte_count()).to_string(),
        ("coordinates", _) => {
            list(&|path| path.iter().fold("&z".into(), |it, part| it + &part.to_string().to_uppercase()))
        }
        ("suffixes", _) => list(&suffix),
        (_, name) => names.function(&full_name(&prefix, name)).to_string(),
    })
}

fn length(module: &Module, name: &str) -> String {
    let length = module.lengths.iter().find(|it| it.name == name).expect("a curve names its lengths");
    let (mut out, name) = (Lines::go(0), camel_case(&name.replace("_bytes", "_size")));
    out.comment("//", &[format!("{name} is a length in bytes. {}", length.summary)]);
    format!("{}const {name} = {}", out.finish(), length.bytes)
}

fn formula(proved: &Proved, names: &Names, function: &Function, name: &str, out: &mut Lines) {
    let params = names.local_namer().params(function);
    let arguments: Vec<&str> = params.iter().map(|param| &*param.root).collect();
    out.gap();
    let summary = format!(
        "{name} sets its outputs, which must be distinct. {}",
        contract::verdict(proved.status(&function.name))
    );
    out.comment("//", &[summary.as_str(), ""]);
    let mut equations = Lines::go(0);
    equations.comment("//", &contract::relation(function, &proved.module().main_field().prime));
    out.line(equations.finish().replace("// ", "//\t"));
    out.open(format!("func {name}{}", body::signature(names, &params)));
    out.line(format!("{}({})", names.function(&function.name), arguments.join(", ")));
    out.close();
}
