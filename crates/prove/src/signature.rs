//! Checks that contracts make sense, and that the exported ones are those that the API promises.

use std::collections::{BTreeMap, BTreeSet};

use limbsmith_ir::{Body, Encoding, Field, Function, Interval, Mode, Module, Operation, Param, Storage, Type};
use num_bigint::BigInt;
use num_integer::Integer;

use crate::require;

/// No weight or Montgomery radix of a prime within the limits comes near this.
const MAX_EXPONENT: u32 = 1 << 16;
const MAX_ITEMS: usize = 1 << 20;
const MAX_FIELDS: usize = 16;

/// The proofs need only an odd modulus. That it is prime matters to inversion and roots alone.
pub fn check_modulus(prime: &BigInt) -> Result<(), String> {
    require(prime.is_odd() && *prime > 2.into() && prime.bits() <= u64::from(MAX_EXPONENT), || {
        "the modulus must be odd, above 2 and of a supported size".into()
    })
}

/// A contradiction proves anything, so each encoding must have a member.
fn check_encoding(encoding: &Encoding) -> Result<(), String> {
    let Encoding { storage, bits, limbs, value, montgomery_bits } = encoding;
    let shaped = match storage {
        Storage::Struct(_) => (2..=64).contains(bits) && !limbs.is_empty(),
        Storage::Bytes => *bits == 8 && !limbs.is_empty(),
        Storage::Scalar => (2..=64).contains(bits) && limbs.len() == 1,
    };
    require(shaped, || "an encoding does not suit its storage".into())?;
    let ordered = limbs.is_sorted_by(|a, b| a.weight < b.weight);
    let small = *montgomery_bits <= MAX_EXPONENT && limbs.iter().all(|limb| limb.weight <= MAX_EXPONENT);
    require(ordered && small, || "an encoding's weights are out of order or too large".into())?;
    let word = |signed| if signed { Interval::signed(*bits) } else { Interval::unsigned(*bits) };
    require(limbs.iter().all(|limb| limb.bounds.within(&word(limb.is_signed()))), || {
        "a limb's bounds do not fit its word".into()
    })?;
    require([&BigInt::ZERO, &value.min].iter().any(|member| encoding.words_of(member).is_some()), || {
        "no number is known to meet an encoding's bounds".into()
    })
}

/// Every encoding inside `ty`.
fn encodings(ty: &Type) -> Vec<&Encoding> {
    match ty {
        Type::Number(encoding) => vec![encoding],
        Type::Size => Vec::new(),
        Type::Record(record) => record.fields.iter().flat_map(|(_, field)| encodings(field)).collect(),
        Type::Array(item, _) | Type::Slice(item, _) => encodings(item),
    }
}

pub fn check_params(params: &[Param]) -> Result<(), String> {
    for (place, param) in params.iter().enumerate() {
        encodings(&param.ty).into_iter().try_for_each(check_encoding)?;
        let by_value = param.encoding().is_some_and(|encoding| encoding.storage == Storage::Scalar);
        require(!by_value || param.mode == Mode::In || (param.mode == Mode::Out && place == 0), || {
            format!("`{}` is a word that is written, but not the return value", param.name)
        })?;
    }
    Ok(())
}

/// Whether `words` starts with a member of `ty`, which it then skips.
fn take_member(ty: &Type, words: &mut &[u64]) -> bool {
    match ty {
        Type::Number(encoding) => words.split_off(..encoding.limbs.len()).is_some_and(|limbs| {
            let limbs: Vec<u128> = limbs.iter().map(|&limb| limb.into()).collect();
            limbs.iter().all(|limb| limb >> encoding.bits == 0) && encoding.value_of(&limbs).is_some()
        }),
        Type::Size => words.split_off_first().is_some(),
        Type::Record(record) => !record.fields.is_empty() && record.fields.iter().all(|(_, ty)| take_member(ty, words)),
        Type::Array(item, len) => (1..=MAX_ITEMS).contains(len) && (0..*len).all(|_| take_member(item, words)),
        Type::Slice(..) => false,
    }
}

/// The encodings of a function's parameters and locals.
fn declared(function: &Function) -> Vec<&Encoding> {
    let locals = match &function.body {
        Body::Kernel(..) | Body::Vector(_) => Vec::new(),
        Body::Formula(_, formula) => formula.locals.iter().map(|(_, encoding)| encoding).collect(),
        Body::Routine(routine) => routine.locals.iter().flat_map(|local| encodings(&local.ty)).collect(),
    };
    function.params.iter().flat_map(|param| encodings(&param.ty)).chain(locals).collect()
}

/// Neither a function's name nor an element's type may leave a doubt about its field.
fn check_fields(module: &Module) -> Result<(), String> {
    require(module.side_fields.len() < MAX_FIELDS, || "it has too many fields".into())?;
    for (place, field) in module.fields().enumerate() {
        check_modulus(field.prime)?;
        let apart =
            |other: Field| !other.prefix.starts_with(field.prefix) && other.element.storage != field.element.storage;
        require(module.fields().take(place).all(apart), || "two fields share a prefix or a type".into())?;
    }
    Ok(())
}

pub fn check_module(module: &Module) -> Result<(), String> {
    check_fields(module)?;
    let mut names = BTreeSet::new();
    for name in module.functions.iter().map(|f| &f.name).chain(module.constants.iter().map(|c| &c.name)) {
        require(names.insert(name), || format!("`{name}` is defined twice"))?;
    }
    let of_constants = module.constants.iter().flat_map(|constant| encodings(&constant.ty));
    let elements = module.fields().map(|field| field.element);
    let all = module.functions.iter().flat_map(declared).chain(of_constants).chain(elements);
    let mut structs = BTreeMap::new();
    for encoding in all.collect::<std::collections::HashSet<_>>() {
        check_encoding(encoding)?;
        if let Storage::Struct(name) = &encoding.storage {
            let first = structs.entry(name).or_insert(encoding);
            require(first.same_storage(encoding), || format!("the struct `{name}` has two sizes"))?;
        }
    }
    for constant in &module.constants {
        let mut words = constant.words.as_slice();
        require(take_member(&constant.ty, &mut words) && words.is_empty(), || {
            format!("the constant `{}` is outside its type", constant.name)
        })?;
    }
    module.functions.iter().try_for_each(|function| check_params(&function.params))
}

/// What the API's name promises, for the functions that can be kernels or formulas.
fn promised(field: Field, name: &str) -> Option<(Operation, Vec<(Mode, Encoding)>)> {
    let (input, output) = ((Mode::In, field.element.clone()), (Mode::Out, field.element.clone()));
    let elements = |count| [vec![output.clone()], vec![input.clone(); count]].concat();
    let word = (Mode::In, Encoding::any_u32());
    let bytes = (Mode::Out, Encoding::bytes(field.byte_count(), Interval::below(field.prime.clone())));
    let both = (Mode::InOut, field.element.clone());
    Some(match name.strip_prefix(field.prefix)? {
        "add" => (Operation::Add, elements(2)),
        "sub" => (Operation::Sub, elements(2)),
        "mul" => (Operation::Mul, elements(2)),
        "neg" => (Operation::Neg, elements(1)),
        "sqr" => (Operation::Sqr, elements(1)),
        "half" => (Operation::Half, elements(1)),
        "dot2" => (Operation::Dot2, elements(4)),
        "inv" => (Operation::Power(field.prime - 2), elements(1)),
        "mul_u32" => (Operation::Mul, [elements(1), vec![word]].concat()),
        "from_u32" => (Operation::Convert, vec![output, word]),
        "to_bytes" => (Operation::Convert, vec![bytes, input]),
        "select" => (Operation::Select, [elements(2), vec![word]].concat()),
        "cswap" => (Operation::Swap, vec![both.clone(), both, word]),
        _ => return None,
    })
}

/// Exported functions take and return one set of elements, so any result is a valid input to all of them.
pub fn check_export(module: &Module, function: &Function) -> Result<(), String> {
    if !function.exported {
        return Ok(());
    }
    for param in &function.params {
        let closed = |encoding: &&Encoding| {
            module.fields().all(|field| encoding.storage != field.element.storage || *encoding == field.element)
        };
        require(encodings(&param.ty).iter().all(closed), || format!("`{}` lacks the element's bounds", param.name))?;
    }
    let promise = promised(module.field_of(&function.name), &function.name);
    let (Some(operation), Some((wanted, params))) = (function.operation(), promise) else {
        return Ok(());
    };
    let given = function.params.iter().map(|param| (param.mode, param.encoding()));
    require(*operation == wanted && given.eq(params.iter().map(|(mode, encoding)| (*mode, Some(encoding)))), || {
        "its contract is not the one that its name promises".into()
    })
}
