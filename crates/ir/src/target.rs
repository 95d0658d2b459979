//! What a target can do, as far as the choice of algorithm goes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The width of a limb.
    pub word: u32,
    /// How many additions with carry can stay under way across a product: 2 with ADX, 0 if a product overwrites the
    /// carry flag, else 1.
    pub carry_chains: u32,
}

/// What to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Optimize {
    #[default]
    Speed,
    /// Rolls the loops.
    Size,
}

/// The instructions that x86-64 code may use. Each kind has those of the kinds before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum X86 {
    /// `mul` and `adc`.
    Baseline,
    /// `mulx` and shifts that leave the flags alone.
    Bmi2,
    /// `adcx` and `adox`: two carry chains.
    Adx,
}

impl X86 {
    pub const ALL: [Self; 3] = [Self::Baseline, Self::Bmi2, Self::Adx];

    /// The name of this kind's version of a function, where a file has one for each kind.
    pub fn path_name(self) -> &'static str {
        ["mul", "mulx", "adx"][self as usize]
    }
}
