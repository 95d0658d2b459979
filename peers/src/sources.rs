//! What the drivers need to know of a prime.

use anyhow::Result;
use limbsmith::{Options, Prime, Target};

use crate::compiler::Source;

/// The files of the default field for `target`, under the name `f`, and the target that they are really for.
pub fn field(prime: &Prime, target: Target) -> Result<(Vec<Source>, Target)> {
    let mut options = Options::default();
    (options.name, options.target) = (Some("f".into()), target);
    let field = limbsmith::field(prime, &options)?;
    Ok((field.files().iter().map(|file| (file.name.clone(), file.text.clone())).collect(), field.report().target))
}

/// The macros that `gmp_field.h` asks for.
pub fn modulus(prime: &Prime) -> String {
    let limbs: Vec<String> = prime.value().iter_u64_digits().map(|limb| format!("{limb:#x}")).collect();
    format!("#define LIMBS {}\n#define MODULUS {{{}}}\n", limbs.len(), limbs.join(", "))
}
