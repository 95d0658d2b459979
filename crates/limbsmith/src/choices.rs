//! The values of the options that choose among a few things.

use limbsmith_ir::facade::Tool;

use crate::spelling::spelled;

spelled! {
    /// What to make small.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Optimize: "a goal" {
        /// The running time.
        #[default]
        Speed,
        /// The code: loops stay rolled.
        Size,
    }
}

spelled! {
    /// What the arithmetic is written in, on a target that has assembly.
    pub enum Code: "a kind of code" {
        /// The output language, as on the portable target.
        C,
        /// The target's assembly.
        Assembly,
    }
}

spelled! {
    /// The ladder of a Montgomery curve.
    #[non_exhaustive]
    pub enum Ladder: "a ladder" {
        /// One field operation after another.
        Scalar,
        /// Four at a time, in AVX2.
        Vector,
    }
}

spelled! {
    /// How a Montgomery curve finds public keys.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum FixedBase: "a way to find public keys" {
        /// From a table of the base point's multiples, unless the code is to be small.
        #[default]
        Table,
        /// By the ladder, with no table.
        Ladder,
    }
}

spelled! {
    /// A generator whose names, limb layout and Montgomery radix the code has.
    #[non_exhaustive]
    pub enum Compat: "a tool that limbsmith can stand in for" {
        /// Fiat-Crypto's unsaturated Solinas or word-by-word Montgomery code.
        #[strum(to_string = "fiat", serialize = "fiat-crypto")]
        Fiat,
        /// Michael Scott's modarith.
        Modarith,
        /// A `MontConfig` for arkworks' `ark-ff`.
        Arkworks,
    }
}

impl Compat {
    /// The tool whose functions stand in the place of ours. arkworks gets a type beside them.
    pub(crate) fn tool(self) -> Option<Tool> {
        match self {
            Self::Fiat => Some(Tool::Fiat),
            Self::Modarith => Some(Tool::Modarith),
            Self::Arkworks => None,
        }
    }
}
