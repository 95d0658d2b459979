//! The registry of targets, and the back ends behind them.

use std::fmt;
use std::str::FromStr;

use limbsmith_emit::x86::Processors;
use limbsmith_ir::{Arm, X86};
use limbsmith_machine::arm::{Core, Options};
use serde::{Deserialize, Serialize};

use crate::assembly::{BackEnd, ForArm, ForX86};
use crate::{Cpu, Error};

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
    /// C, with assembly for 64-bit ARM.
    #[serde(rename = "aarch64")]
    Aarch64,
    /// C, with assembly for ARMv7-A.
    #[serde(rename = "armv7")]
    Armv7,
    /// As [`Armv7`](Self::Armv7), with NEON beside the ARM instructions where that wins.
    #[serde(rename = "armv7-neon")]
    Armv7Neon,
    /// C, with Thumb-2 assembly for microcontrollers that have UMAAL.
    #[serde(rename = "cortex-m4")]
    CortexM4,
}

static BASELINE: ForX86 = ForX86 { processors: Processors::Kind(X86::Baseline) };
static BMI2: ForX86 = ForX86 { processors: Processors::Kind(X86::Bmi2) };
static ADX: ForX86 = ForX86 { processors: Processors::Kind(X86::Adx) };
static DISPATCH: ForX86 = ForX86 { processors: Processors::Dispatch };
static AARCH64_SLOW: ForArm = ForArm(Options::new(Arm::A64, Core::NeoverseN1));
static AARCH64: ForArm = ForArm(Options::new(Arm::A64, Core::NeoverseV1));
static ARMV7: ForArm = ForArm(Options::new(Arm::V7, Core::CortexA57));
static ARMV7_NEON: ForArm = ForArm(Options::new(Arm::V7Neon, Core::CortexA57));
static CORTEX_M4: ForArm = ForArm(Options::new(Arm::M4, Core::CortexM4));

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
        Self::Aarch64,
        Self::Armv7Neon,
        Self::Armv7,
        Self::CortexM4,
    ];

    fn entry(self) -> (&'static str, &'static str, Option<&'static dyn BackEnd>) {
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
            Self::Aarch64 => {
                ("aarch64", "C and assembly for 64-bit ARM. --cpu neoverse-n1 suits a slow multiplier.", Some(&AARCH64))
            }
            Self::Armv7Neon => {
                ("armv7-neon", "As armv7, with NEON beside the ARM instructions where that wins.", Some(&ARMV7_NEON))
            }
            Self::Armv7 => ("armv7", "C and assembly for ARMv7-A.", Some(&ARMV7)),
            Self::CortexM4 => {
                ("cortex-m4", "C and Thumb-2 assembly for Cortex-M4, M7 and others with UMAAL.", Some(&CORTEX_M4))
            }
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
        match self {
            Self::Portable | Self::Native => true,
            Self::Aarch64 => cfg!(all(target_arch = "aarch64", target_endian = "little", not(windows))),
            Self::Armv7 | Self::Armv7Neon | Self::CortexM4 => cfg!(target_arch = "arm"),
            #[cfg(target_arch = "x86_64")]
            Self::X86_64Avx2 => is_x86_feature_detected!("avx2") && Self::X86_64Adx.runs_here(),
            #[cfg(target_arch = "x86_64")]
            Self::X86_64Adx => is_x86_feature_detected!("adx") && Self::X86_64Bmi2.runs_here(),
            #[cfg(target_arch = "x86_64")]
            Self::X86_64Bmi2 => is_x86_feature_detected!("bmi2"),
            _ => cfg!(target_arch = "x86_64"),
        }
    }

    pub(crate) fn is_arm(self) -> bool {
        matches!(self, Self::Aarch64 | Self::Armv7 | Self::Armv7Neon | Self::CortexM4)
    }

    /// The back end that chooses and schedules for `cpu`.
    pub(crate) fn back_end_for(self, cpu: Option<Cpu>) -> Option<&'static dyn BackEnd> {
        if (self, cpu) == (Self::Aarch64, Some(Cpu::NeoverseN1)) { Some(&AARCH64_SLOW) } else { self.back_end() }
    }

    pub(crate) fn back_end(self) -> Option<&'static dyn BackEnd> {
        self.entry().2
    }

    /// The target that this one means for `word`, and a note if that is less than was asked for.
    pub(crate) fn resolve(self, word: Option<u32>) -> Result<(Self, Option<String>), Error> {
        let takes_word = |back_end: &dyn BackEnd| word.is_none_or(|word| word == back_end.capabilities().word);
        if self != Self::Native {
            return match self.back_end() {
                Some(back_end) if !takes_word(back_end) => Err(Error::Options(format!(
                    "--target {self} has {}-bit words; --target portable takes any --word",
                    back_end.capabilities().word
                ))),
                _ => Ok((self, None)),
            };
        }
        // A 32-bit ARM host cannot be asked whether it is ARMv7, or has NEON.
        let is_known = |back_end: &dyn BackEnd| back_end.capabilities().word == 64 && takes_word(back_end);
        let fits = |target: &&Self| target.back_end().is_some_and(is_known) && target.runs_here();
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
            let names: Vec<&str> = Self::ALL.iter().map(|target| target.name()).collect();
            Error::Options(format!("`{name}` is not a target; the targets are {}", names.join(", ")))
        })
    }
}
