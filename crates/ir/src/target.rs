//! What a target can do, as far as the choice of algorithm goes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The width of a limb.
    pub word: u32,
    /// How many additions with carry can be under way at once: 2 with ADX, else 1.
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
