//! The registry of targets, and the back ends behind them.

use std::fmt;
use std::str::FromStr;

use limbsmith_check::Proved;
use limbsmith_ir::Function;
use limbsmith_machine::Estimate;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The processors that the code is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// Plain C.
    #[default]
    #[serde(rename = "portable")]
    Portable,
    /// The best target that this host runs.
    #[serde(rename = "native")]
    Native,
    /// C, with assembly for x86-64 processors that have BMI2 and ADX.
    #[serde(rename = "x86-64-adx")]
    X86_64Adx,
}

/// Names that are set aside for targets which have no back end.
const PLANNED: [&str; 8] =
    ["x86-64", "x86-64-bmi2", "x86-64-avx2", "x86-64-dispatch", "aarch64", "armv7", "armv7-neon", "cortex-m4"];

/// Turns kernels into assembly, and reads it back.
pub(crate) struct BackEnd {
    pub word: u32,
    pub carry_chains: u32,
    /// What follows the field's name in the name of the assembly file.
    pub file_suffix: &'static str,
    /// The kernels that it is offered, beside those that formulas are made of.
    pub kernels: &'static [&'static str],
    pub runs_here: fn() -> bool,
    pub estimate: fn(&Function) -> Option<Estimate>,
    pub print: fn(&Proved, &str, &[&str]) -> Result<String, String>,
    pub verify: fn(&str, &str, &[&Function]) -> Result<(), String>,
}

static X86_64_ADX: BackEnd = BackEnd {
    word: 64,
    carry_chains: 2,
    file_suffix: "_x86_64.S",
    kernels: &["add", "sub", "neg", "half", "mul", "sqr", "dot2"],
    runs_here: || {
        #[cfg(target_arch = "x86_64")]
        return is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("adx");
        #[cfg(not(target_arch = "x86_64"))]
        false
    },
    estimate: limbsmith_machine::x86::estimate,
    print: |proved, prefix, kernels| {
        limbsmith_emit::x86::print(proved, prefix, kernels).map_err(|error| error.to_string())
    },
    verify: |text, prefix, kernels| {
        limbsmith_check::x86::verify(text, prefix, kernels).map_err(|error| error.to_string())
    },
};

impl Target {
    /// Every target. Of those with assembly, the better come first.
    pub const ALL: &[Self] = &[Self::Portable, Self::Native, Self::X86_64Adx];

    fn entry(self) -> (&'static str, &'static str, Option<&'static BackEnd>) {
        match self {
            Self::Portable => ("portable", "Plain C99, with 64-, 32- or 16-bit words.", None),
            Self::Native => ("native", "The best target that this machine runs, else portable.", None),
            Self::X86_64Adx => (
                "x86-64-adx",
                "C and assembly for x86-64 with BMI2 and ADX (Intel since Broadwell, AMD since Zen).",
                Some(&X86_64_ADX),
            ),
        }
    }

    /// The name that `--target` takes.
    pub fn name(self) -> &'static str {
        self.entry().0
    }

    /// One sentence on what it needs and gives.
    pub fn summary(self) -> &'static str {
        self.entry().1
    }

    /// Whether this host can run code for it.
    pub fn runs_here(self) -> bool {
        self.back_end().is_none_or(|back_end| (back_end.runs_here)())
    }

    pub(crate) fn back_end(self) -> Option<&'static BackEnd> {
        self.entry().2
    }

    /// The target that this one means for `word`, and a note if that is less than was asked for.
    pub(crate) fn resolve(self, word: Option<u32>) -> Result<(Self, Option<String>), Error> {
        let takes_word = |back_end: &BackEnd| word.is_none_or(|word| word == back_end.word);
        if self != Self::Native {
            return match self.back_end() {
                Some(back_end) if !takes_word(back_end) => Err(Error::Options(format!(
                    "--target {self} has {}-bit words; --target portable takes any --word",
                    back_end.word
                ))),
                _ => Ok((self, None)),
            };
        }
        let fits = |target: &&Self| target.back_end().is_some_and(takes_word) && target.runs_here();
        Ok(match Self::ALL.iter().find(fits) {
            Some(&target) => (target, None),
            None => {
                let words = word.map(|word| format!(" with {word}-bit words")).unwrap_or_default();
                (
                    Self::Portable,
                    Some(format!("there is no back end for this machine{words}, so the code is portable C")),
                )
            }
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let tidy = name.to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|target| target.name() == tidy).ok_or_else(|| {
            let problem = if PLANNED.contains(&&*tidy) { "has no back end in this release" } else { "is not a target" };
            let names: Vec<&str> = Self::ALL.iter().map(|target| target.name()).collect();
            Error::Options(format!("`{name}` {problem}; the targets are {}", names.join(", ")))
        })
    }
}
