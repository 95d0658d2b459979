//! What a target can do, as far as the choice of algorithm goes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The width of a limb.
    pub word: u32,
    /// How many additions with carry can stay under way across a product: 2 with ADX, 0 if a product overwrites the
    /// carry flag, else 1.
    pub carry_chains: u32,
    pub multiply: Multiply,
    /// Whether a batch of divsteps becomes assembly, where other work can be scheduled beside its steps.
    pub schedules_divsteps: bool,
    /// Whether assembly can have loops over any kernel's words.
    pub loops_in_assembly: bool,
    /// Whether a table is better scanned by assembly, since the language's compiler has no use for vectors.
    pub scans_in_assembly: bool,
}

impl Capabilities {
    /// With one instruction for a double-word product.
    pub const fn plain(word: u32, carry_chains: u32) -> Self {
        Self {
            word,
            carry_chains,
            multiply: Multiply::Wide,
            schedules_divsteps: false,
            loops_in_assembly: false,
            scans_in_assembly: false,
        }
    }
}

/// How a target multiplies words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Multiply {
    /// One instruction gives both words of a product.
    Wide,
    /// Each word of a product is an instruction.
    Split,
    /// The same, and they are so slow that four products of half words take less time.
    SlowSplit,
    /// The same, beside a vector unit that can make two products of words from their halves.
    SlowSplitWithVectors,
    /// One instruction also adds two words to a product (UMAAL).
    Accumulating,
    /// The same, beside a vector unit with two multipliers of its own.
    AccumulatingWithVectors,
}

impl Multiply {
    pub fn is_slow(self) -> bool {
        matches!(self, Self::SlowSplit | Self::SlowSplitWithVectors)
    }

    pub fn is_split(self) -> bool {
        self == Self::Split || self.is_slow()
    }

    pub fn accumulates(self) -> bool {
        matches!(self, Self::Accumulating | Self::AccumulatingWithVectors)
    }
}

/// What to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// The instructions that ARM code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arm {
    /// AArch64, with NEON.
    A64,
    /// ARMv7-A, in the ARM state.
    V7,
    V7Neon,
    /// ARMv7E-M: Thumb-2 with UMAAL.
    M4,
}

impl Arm {
    pub const ALL: [Self; 4] = [Self::A64, Self::V7, Self::V7Neon, Self::M4];

    /// The width of a general register.
    pub const fn word(self) -> u32 {
        if matches!(self, Self::A64) { 64 } else { 32 }
    }

    pub fn has_neon(self) -> bool {
        matches!(self, Self::A64 | Self::V7Neon)
    }

    /// How many arguments arrive in registers.
    pub fn register_arguments(self) -> usize {
        if self == Self::A64 { 8 } else { 4 }
    }
}

/// What follows the name of a function in the symbol of its assembly.
pub const ASSEMBLY_SUFFIX: &str = "_asm";

/// The hidden symbol that an assembly file defines for the function `name`. The C defines the function on top of it, so
/// that the compiler's flags decide who can see that.
pub fn assembly_symbol(prefix: &str, name: &str) -> String {
    format!("{prefix}_{name}{ASSEMBLY_SUFFIX}")
}
