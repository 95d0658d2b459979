//! What a user can ask for.

use std::str::FromStr;

use limbsmith_synth::Pins;
use serde::{Deserialize, Serialize};

use crate::report::Method;
use crate::{Code, Error, Formula, Language, Target, Traits};

/// What to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Optimize {
    /// The running time.
    #[default]
    Speed,
    /// The code: loops stay rolled.
    Size,
}

impl FromStr for Optimize {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "speed" => Ok(Self::Speed),
            "size" => Ok(Self::Size),
            _ => Err(Error::Options("the choices are speed and size".into())),
        }
    }
}

/// The options of [`field`](crate::field()) and [`explain`](crate::explain). Start from the default, and set fields.
///
/// What is left at `None` is chosen by the cost model. [`methods`] lists the names that the text fields take.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// The stem of each file's name and the start of each symbol. By default it comes from the prime.
    pub name: Option<String>,
    /// The language of the code.
    pub language: Language,
    /// The processors that the code is for.
    pub target: Target,
    /// The core to choose the methods for. By default it is the target's own, and for portable code an x86-64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<crate::Cpu>,
    /// The width of a limb: 64, 32 or 16. By default it is the target's or the core's, and else 64.
    pub word: Option<u32>,
    /// What to make small.
    pub optimize: Optimize,
    /// The representation of elements.
    pub strategy: Option<String>,
    /// The count of limbs.
    pub limbs: Option<usize>,
    /// The bits in a limb; 25.5 is a mixed radix.
    pub radix: Option<f64>,
    /// How limbs are multiplied.
    pub product: Option<String>,
    /// How products are reduced.
    pub reduction: Option<String>,
    /// The order of the carries.
    pub carry: Option<String>,
    /// Whether the arithmetic is C or assembly, on a target that has both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// Seeds the search for the order of the assembly's instructions. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<u32>,
    /// The degree of an extension field to add: 2. A formula over Fp2 implies it.
    pub extension: Option<u32>,
    /// Each becomes a function. The representation is then chosen for them.
    pub formulas: Vec<Formula>,
    /// Adds a type of this many independent elements, and to a Montgomery curve `dh_batch`.
    pub lanes: Option<usize>,
    /// The ladder of a Montgomery curve.
    pub ladder: Option<crate::Ladder>,
    /// How a Montgomery curve finds public keys.
    pub fixed_base: crate::FixedBase,
    /// Traits of other crates for Rust output to implement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traits: Option<Traits>,
    /// For [`Traits::Ff`]: a generator of the multiplicative group. By default it is the least, if p − 1 can be factored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generator: Option<u64>,
    /// The same for the scalar field of a curve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scalar_generator: Option<u64>,
    /// The tool whose interface the field has, in place of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compat: Option<crate::Compat>,
    /// For Fiat's Solinas form: each of these gets a function `carry_scmul_K`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scmul: Vec<u32>,
}

impl Options {
    /// The pins, once each is known to make sense for some prime.
    pub(crate) fn pins(&self, word: u32) -> Result<Pins, Error> {
        let refuse = |reason: String| Err(Error::Options(reason));
        if ![64, 32, 16].contains(&word) {
            return refuse(format!("--word {word}: a word has 64, 32 or 16 bits"));
        }
        if let Some(limbs) = self.limbs.filter(|limbs| !(1..=8192).contains(limbs)) {
            return refuse(format!("--limbs {limbs}: an element has from 1 to 8192 limbs"));
        }
        if let Some(radix) = self.radix.filter(|radix| !(1.0..=f64::from(word)).contains(radix)) {
            return refuse(format!("--radix {radix}: a limb in a {word}-bit word has from 1 to {word} bits"));
        }
        Ok(Pins {
            strategy: method("strategy", &self.strategy)?,
            limbs: self.limbs,
            radix: self.radix,
            product: method("product", &self.product)?,
            reduction: method("reduction", &self.reduction)?,
            carry: method("carry", &self.carry)?,
            element: None,
        })
    }

    pub(crate) fn goal(&self) -> limbsmith_ir::Optimize {
        match self.optimize {
            Optimize::Speed => limbsmith_ir::Optimize::Speed,
            Optimize::Size => limbsmith_ir::Optimize::Size,
        }
    }
}

fn method(option: &str, pinned: &Option<String>) -> Result<Option<String>, Error> {
    let Some(name) = pinned else { return Ok(None) };
    let known: Vec<String> = methods().into_iter().filter(|method| method.option == option).map(|m| m.name).collect();
    match known.iter().find(|known| known.eq_ignore_ascii_case(&name.replace('_', "-"))) {
        Some(known) => Ok(Some(known.clone())),
        None => Err(Error::Options(format!("--{option} {name} is unknown; the choices are {}", known.join(", ")))),
    }
}

/// Every strategy, product, reduction and carry chain that an option can pin.
pub fn methods() -> Vec<Method> {
    let describe = |method: limbsmith_synth::Method| Method {
        option: method.option.into(),
        name: method.name.into(),
        summary: method.summary.into(),
    };
    limbsmith_synth::methods().into_iter().map(describe).collect()
}
