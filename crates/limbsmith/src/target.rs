//! The registry of targets, and the back ends behind them.

use std::fmt;
use std::str::FromStr;

use limbsmith_emit::x86::Processors;
use limbsmith_ir::X86;
use serde::{Deserialize, Serialize};

use crate::Error;
pub(crate) use crate::assembly::BackEnd;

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
    /// C, with assembly for any x86-64 processor.
    #[serde(rename = "x86-64")]
    X86_64,
    /// C, with assembly for x86-64 processors that have BMI2.
    #[serde(rename = "x86-64-bmi2")]
    X86_64Bmi2,
    /// As [`X86_64Adx`](Self::X86_64Adx), with AVX2 where that wins.
    #[serde(rename = "x86-64-avx2")]
    X86_64Avx2,
    /// C, with assembly for any x86-64 processor that chooses its instructions at run time.
    #[serde(rename = "x86-64-dispatch")]
    X86_64Dispatch,
}

/// Names that are set aside for targets which have no back end.
const PLANNED: [&str; 4] = ["aarch64", "armv7", "armv7-neon", "cortex-m4"];

static BASELINE: BackEnd = BackEnd::x86::<0>(Processors::Kind(X86::Baseline));
static BMI2: BackEnd = BackEnd::x86::<1>(Processors::Kind(X86::Bmi2));
static ADX: BackEnd = BackEnd::x86::<2>(Processors::Kind(X86::Adx));
static DISPATCH: BackEnd = BackEnd::x86::<2>(Processors::Dispatch);

impl Target {
    /// Every target. Of those with assembly, the better come first.
    pub const ALL: &[Self] = &[
        Self::Portable,
        Self::Native,
        Self::X86_64Avx2,
        Self::X86_64Adx,
        Self::X86_64Bmi2,
        Self::X86_64,
        Self::X86_64Dispatch,
    ];

    fn entry(self) -> (&'static str, &'static str, Option<&'static BackEnd>) {
        match self {
            Self::Portable => ("portable", "Plain C99, with 64-, 32- or 16-bit words.", None),
            Self::Native => ("native", "The best target that this machine runs, else portable.", None),
            Self::X86_64Avx2 => ("x86-64-avx2", "As x86-64-adx, with AVX2 where that wins.", Some(&ADX)),
            Self::X86_64Adx => (
                "x86-64-adx",
                "C and assembly for x86-64 with BMI2 and ADX (Intel since Broadwell, AMD since Zen).",
                Some(&ADX),
            ),
            Self::X86_64Bmi2 => (
                "x86-64-bmi2",
                "C and assembly for x86-64 with BMI2 (Intel since Haswell, AMD since Excavator).",
                Some(&BMI2),
            ),
            Self::X86_64 => ("x86-64", "C and assembly for any x86-64 processor.", Some(&BASELINE)),
            Self::X86_64Dispatch => (
                "x86-64-dispatch",
                "C and assembly for any x86-64 processor, which uses BMI2 and ADX if it finds them at run time.",
                Some(&DISPATCH),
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
        #[cfg(target_arch = "x86_64")]
        return match self {
            Self::X86_64Avx2 => is_x86_feature_detected!("avx2") && Self::X86_64Adx.runs_here(),
            Self::X86_64Adx => is_x86_feature_detected!("adx") && Self::X86_64Bmi2.runs_here(),
            Self::X86_64Bmi2 => is_x86_feature_detected!("bmi2"),
            _ => true,
        };
        #[cfg(not(target_arch = "x86_64"))]
        self.back_end().is_none()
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
