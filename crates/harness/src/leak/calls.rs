//! One call of each constant-time function. Only the secrets differ between rounds.

use limbsmith_curve::Curve;
use limbsmith_ir::{Function, Spec, pow2};
use num_bigint::BigInt;

use crate::conformance::{Passing, Script, Subject, digest_for_first_nonce, hashes, hex, sample_key};

/// The length of every slice but a key, and the count of inputs of each type but the elements.
const LENGTH: usize = 3;
/// Enough inputs for an array of the most lanes.
const INPUTS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Secrets {
    Zeros,
    /// The largest element, and bytes of all ones.
    Largest,
    Random,
}

impl Secrets {
    fn below(self, limit: &BigInt, script: &mut Script) -> BigInt {
        match self {
            Self::Zeros => BigInt::ZERO,
            Self::Largest => limit - 1,
            Self::Random => script.random(limit.bits() + 8) % limit,
        }
    }

    fn bytes(self, count: usize, script: &mut Script) -> String {
        hex(&self.below(&pow2(8 * count as u32), script), count, false)
    }
}

/// Adds the lines of one round. The answers are not given.
pub fn round(subject: &Subject, secrets: Secrets, script: &mut Script) {
    if let Some(facade) = &subject.module.facade {
        let largest = (secrets != Secrets::Random).then_some(secrets == Secrets::Largest);
        return crate::conformance::facade::round(&subject.module, facade, largest, script);
    }
    let longest = subject.exported().flat_map(|it| &it.params).map(|param| param.ty.numbers().len()).max();
    let inputs = INPUTS.max(longest.unwrap_or(0) + LENGTH);
    for function in subject.meeting(Spec::FromBytes).filter(|it| subject.module.degree(it.structure) == 1) {
        let field = subject.module.field(function.structure);
        for register in 0..inputs {
            let value = hex(&secrets.below(&field.prime, script), field.byte_count(), false);
            script.call(format!("{} {register} {value}", function.name));
        }
    }
    for register in 0..LENGTH {
        subject.extensions().iter().for_each(|(ty, _)| script.call(format!("{ty}:join {register} {register}")));
        for function in subject.meeting(Spec::MulBase).chain(subject.meeting(Spec::Load)) {
            script.call(format!("{} {register} {register}", function.name));
        }
    }
    let key = subject.curve.as_ref().map(sample_key);
    for function in subject.exported().filter(|function| !function.spec.is_some_and(Spec::is_vartime)) {
        let key = key.as_deref().filter(|_| matches!(function.spec, Some(Spec::Dh | Spec::Decode)));
        let line = match (function.spec, &subject.curve) {
            (Some(spec), Some(curve)) if Spec::SIGNATURES.contains(&spec) => signing(spec, curve, secrets, script),
            _ => call(function, key, secrets, script, inputs),
        };
        script.call(line);
    }
}

/// A key of EdDSA is made before it signs, since its function comes first.
fn signing(spec: Spec, curve: &Curve, secrets: Secrets, script: &mut Script) -> String {
    let (sizes, len) = (hashes(curve)[0], curve.order().value().bits().div_ceil(8) as usize);
    let arguments = match spec {
        Spec::EddsaKeyPair => format!("0 {}", secrets.bytes(sizes.0 / 2, script)),
        Spec::EddsaSign => format!("0 {} {LENGTH}", secrets.bytes(LENGTH, script)),
        _ => {
            let secret = secrets.below(&curve.order().value().clone().into(), script);
            format!("{} {} {len}", hex(&secret, len, true), digest_for_first_nonce(curve, &secret, len, script))
        }
    };
    format!("{spec} {arguments} {}", sizes.code())
}

/// `key` is a valid value for the function's slice. The registers from `free` on hold no input.
fn call(function: &Function, key: Option<&str>, secrets: Secrets, script: &mut Script, mut free: usize) -> String {
    let length = key.map_or(LENGTH, |key| key.len() / 2);
    let mut line = function.name.clone();
    for (place, param) in function.params.iter().enumerate() {
        let argument = match (Passing::of(param), key) {
            (Passing::Registers(..), _) if function.spec.is_some_and(Spec::is_on_slices) => {
                (place * LENGTH).to_string()
            }
            (Passing::Registers(_, count), _) if param.mode.is_read() && count.factor > 1 => 0.to_string(),
            (Passing::Registers(..), _) if param.mode.is_read() => (place % LENGTH).to_string(),
            (Passing::Registers(_, count), _) => {
                free += count.factor;
                (free - count.factor).to_string()
            }
            (Passing::Length, _) => length.to_string(),
            _ if !param.mode.is_read() => continue,
            (Passing::Words(_, count), Some(key)) if count.length.is_some() && secrets == Secrets::Random => key.into(),
            (Passing::Words(_, count), _) => secrets.bytes(count.factor * count.length.map_or(1, |_| length), script),
            _ => secrets.below(&pow2(32), script).to_string(),
        };
        line.extend([" ", &argument]);
    }
    line
}
