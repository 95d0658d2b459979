//! The registry of cores that code can be chosen for.

use std::fmt;
use std::str::FromStr;

use limbsmith_machine::{counted, portable};
use serde::{Deserialize, Serialize};

use crate::language::CostModel;
use crate::{Error, Target};

/// A kind of core. It steers the choice of methods, and never the instructions that the code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cpu {
    /// AArch64 with a slow multiplier, as Cortex-A53 to A76 and Graviton 2 have.
    NeoverseN1,
    /// AArch64 with a fast multiplier, as Apple's cores and Graviton 3 have.
    NeoverseV1,
    /// An out-of-order core in 32-bit mode, such as Cortex-A15.
    CortexA57,
    /// A microcontroller with UMAAL.
    CortexM4,
    /// A microcontroller with no long multiply.
    CortexM0,
    /// 64-bit RISC-V, which has no carry flag.
    Riscv64,
    /// Intel's Skylake and Cascade Lake servers, where vectors gain less than on Zen.
    Skylake,
}

impl Cpu {
    /// Every core.
    pub const ALL: &[Self] = &[
        Self::NeoverseN1,
        Self::NeoverseV1,
        Self::CortexA57,
        Self::CortexM4,
        Self::CortexM0,
        Self::Riscv64,
        Self::Skylake,
    ];

    /// Its name, the word that suits it, its targets beside `portable`, and the cost of plain C on it.
    fn entry(self) -> (&'static str, u32, &'static [Target], CostModel) {
        match self {
            Self::NeoverseN1 => {
                ("neoverse-n1", 64, &[Target::Aarch64], |it, word| counted::NEOVERSE_N1.estimate(it, word))
            }
            Self::NeoverseV1 => {
                ("neoverse-v1", 64, &[Target::Aarch64], |it, word| counted::NEOVERSE_V1.estimate(it, word))
            }
            Self::CortexA57 => ("cortex-a57", 32, &[Target::Armv7, Target::Armv7Neon], |it, word| {
                counted::CORTEX_A57.estimate(it, word)
            }),
            Self::CortexM4 => ("cortex-m4", 32, &[Target::CortexM4], |it, word| counted::CORTEX_M4.estimate(it, word)),
            Self::CortexM0 => ("cortex-m0", 16, &[], |it, word| counted::CORTEX_M0.estimate(it, word)),
            Self::Riscv64 => ("riscv64", 64, &[], |it, word| counted::RISCV_64.estimate(it, word)),
            Self::Skylake => ("skylake", 64, &[Target::X86_64Avx2, Target::X86_64Dispatch], portable::estimate),
        }
    }

    /// The name that `--cpu` takes.
    pub fn name(self) -> &'static str {
        self.entry().0
    }

    pub(crate) fn word(self) -> u32 {
        self.entry().1
    }

    pub(crate) fn cost_model(self) -> CostModel {
        self.entry().3
    }

    /// The host's core, where that bears on a choice. No other has AVX-512 without its 52-bit products.
    pub(crate) fn of_host() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512bw") && !is_x86_feature_detected!("avx512ifma") {
            return Some(Self::Skylake);
        }
        None
    }

    /// The core that code for `target` is chosen for: the one `given`, else the target's own. x86-64 has none.
    pub(crate) fn of(target: Target, given: Option<Self>) -> Result<Option<Self>, Error> {
        let suits = |cpu: &Self| cpu.entry().2.contains(&target);
        match given {
            Some(cpu) if target != Target::Portable && !suits(&cpu) => {
                let names: Vec<&str> =
                    cpu.entry().2.iter().chain([&Target::Portable]).map(|target| target.name()).collect();
                Err(Error::Options(format!("--cpu {cpu} is for --target {}, and not for {target}", names.join(" or "))))
            }
            _ => Ok(given.or(Self::ALL.iter().copied().filter(|_| target.is_arm()).rfind(suits))),
        }
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Cpu {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let tidy = name.to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|cpu| cpu.name() == tidy).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|cpu| cpu.name()).collect();
            Error::Options(format!("there is no model of `{name}`; take the nearest of {}", names.join(", ")))
        })
    }
}
