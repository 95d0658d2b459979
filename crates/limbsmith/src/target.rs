//! The registry of targets.

use std::fmt;

use strum::EnumMessage;

use crate::error::Error;
use crate::spelling::spelled;

spelled! {
    /// The processors that the code is for. Of those with assembly, the better come first.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Target: "a target" {
        /// Plain C99, with 64-, 32- or 16-bit words.
        #[default]
        Portable,
        /// The best target that this machine runs, else portable.
        Native,
        /// As x86-64-adx, with AVX2 where that wins.
        #[strum(to_string = "x86-64-avx2")]
        X86_64Avx2,
        /// C and assembly for x86-64 with BMI2 and ADX (Intel since Broadwell, AMD since Zen).
        #[strum(to_string = "x86-64-adx")]
        X86_64Adx,
        /// C and assembly for x86-64 with BMI2 (Intel since Haswell, AMD since Excavator).
        #[strum(to_string = "x86-64-bmi2")]
        X86_64Bmi2,
        /// C and assembly for any x86-64 processor.
        #[strum(to_string = "x86-64")]
        X86_64,
        /// C and assembly for any x86-64 processor, which uses BMI2 and ADX if it finds them at run time.
        #[strum(to_string = "x86-64-dispatch")]
        X86_64Dispatch,
        /// C and assembly for 64-bit ARM. --cpu neoverse-n1 suits a slow multiplier.
        Aarch64,
        /// As armv7, with NEON beside the ARM instructions where that wins.
        Armv7Neon,
        /// C and assembly for ARMv7-A.
        Armv7,
        /// C and Thumb-2 assembly for Cortex-M4, M7 and others with UMAAL.
        CortexM4,
    }
}

impl Target {
    /// One sentence on what it needs and gives.
    pub fn summary(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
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

    /// The bits in a word of its assembly, if it has any.
    pub(crate) fn word(self) -> Option<u32> {
        match self {
            Self::Portable | Self::Native => None,
            Self::Armv7 | Self::Armv7Neon | Self::CortexM4 => Some(32),
            _ => Some(64),
        }
    }

    /// The target that this one means for `word`, and a note if that is less than was asked for.
    pub(crate) fn resolve(self, word: Option<u32>) -> Result<(Self, Option<String>), Error> {
        if let Some(own) = self.word().filter(|&own| word.is_some_and(|word| word != own)) {
            return Err(Error::Options(format!(
                "--target {self} has {own}-bit words; --target portable takes any --word"
            )));
        }
        // A 32-bit ARM host cannot be asked whether it is ARMv7, or has NEON.
        let fits = |target: &&Self| target.word() == Some(64) && word.unwrap_or(64) == 64 && target.runs_here();
        Ok(match Self::ALL.iter().find(fits) {
            _ if self != Self::Native => (self, None),
            Some(&target) => (target, None),
            None => {
                let words = word.map(|word| format!(" with {word}-bit words")).unwrap_or_default();
                let note = format!("there is no back end for this machine{words}, so the code is portable C");
                (Self::Portable, Some(note))
            }
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
