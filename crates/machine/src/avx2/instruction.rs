//! The instructions that are used, and what each costs on Zen 3.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// A load, or with a destination in memory a store.
    Move,
    /// Of a 32-bit argument to every half. It is two instructions.
    Broadcast,
    AddHalves,
    AddWords,
    SubHalves,
    SubWords,
    Multiply,
    And,
    MinHalves,
    SignHalves,
    ShiftLeftWords,
    ShiftRightWords,
    ShiftRightHalves,
    ShiftRightHalvesBy,
    Blend,
    GreaterHalves,
    GreaterWords,
    /// By the top bit of each byte. The wider forms are not on Intel's list of instructions whose time ignores the data.
    SelectBytes,
    /// Within each 128 bits.
    ShuffleHalves,
    /// Of 128 bits at a time.
    ShuffleSides,
    PermuteWords,
    PermuteHalves,
}

/// A set of the four vector pipes.
pub(super) type Pipes = u8;
const ANY: Pipes = 0b1111;
const MULTIPLIERS: Pipes = 0b1001;
const SHIFTERS: Pipes = 0b0110;

impl Opcode {
    pub fn mnemonic(self) -> &'static str {
        match self {
            Self::Move => "vmovdqu",
            Self::Broadcast => "vpbroadcastd",
            Self::AddHalves => "vpaddd",
            Self::AddWords => "vpaddq",
            Self::SubHalves => "vpsubd",
            Self::SubWords => "vpsubq",
            Self::Multiply => "vpmuludq",
            Self::And => "vpand",
            Self::MinHalves => "vpminud",
            Self::SignHalves => "vpsignd",
            Self::ShiftLeftWords => "vpsllq",
            Self::ShiftRightWords => "vpsrlq",
            Self::ShiftRightHalves => "vpsrld",
            Self::ShiftRightHalvesBy => "vpsrlvd",
            Self::Blend => "vpblendd",
            Self::GreaterHalves => "vpcmpgtd",
            Self::GreaterWords => "vpcmpgtq",
            Self::SelectBytes => "vpblendvb",
            Self::ShuffleHalves => "vpshufd",
            Self::ShuffleSides => "vperm2i128",
            Self::PermuteWords => "vpermq",
            Self::PermuteHalves => "vpermd",
        }
    }

    /// The index of the source that may be in memory.
    pub(super) fn memory_source(self) -> Option<usize> {
        match self {
            Self::ShiftLeftWords | Self::ShiftRightWords | Self::ShiftRightHalves | Self::Broadcast => None,
            Self::Move | Self::ShuffleHalves | Self::PermuteWords => Some(0),
            _ => Some(1),
        }
    }

    /// Whether its two sources can change places. A blend's immediate is then inverted.
    pub(super) fn commutes(self) -> bool {
        matches!(self, Self::AddHalves | Self::AddWords | Self::Multiply | Self::And | Self::MinHalves | Self::Blend)
    }

    /// The pipes that can take it, how many turns it takes there, and its latency.
    pub(super) fn timing(self) -> (Pipes, usize, usize) {
        match self {
            Self::Move => (ANY, 0, 0),
            Self::Broadcast => (SHIFTERS, 2, 8),
            Self::Multiply => (MULTIPLIERS, 1, 3),
            Self::SignHalves | Self::GreaterWords => (MULTIPLIERS, 1, 1),
            Self::SelectBytes => (0b0011, 1, 1),
            Self::ShiftLeftWords | Self::ShiftRightWords | Self::ShiftRightHalves => (SHIFTERS, 1, 1),
            Self::ShiftRightHalvesBy | Self::ShuffleHalves => (SHIFTERS, 1, 1),
            Self::ShuffleSides => (0b0100, 1, 3),
            Self::PermuteWords => (SHIFTERS, 2, 6),
            Self::PermuteHalves => (SHIFTERS, 2, 8),
            _ => (ANY, 1, 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(usize),
    Constant([u32; 8]),
    /// A parameter, and a row of it.
    Row(usize, usize),
    /// A place on the stack.
    Slot(usize),
    /// The parameter that is passed by value.
    Argument(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub to: Operand,
    /// In the order of Intel's manual.
    pub sources: Vec<Operand>,
    pub immediate: Option<u8>,
}
