//! The test of the processor that may stand before vector code.

use limbsmith_ir::vector::HAS_VECTORS;

use crate::ModuleBuilder;
use crate::api::builder::{RoutineBuilder, flag};
use crate::api::constants;

/// When vector code may run.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Guard {
    #[default]
    Always,
    /// If a test of the processor allows it.
    AtRunTime,
}

impl Guard {
    /// Adds the constant that stands for the test, if it is needed and not there yet.
    pub(crate) fn prepare(self, module: &mut ModuleBuilder) {
        if self == Self::AtRunTime && !module.has(HAS_VECTORS) {
            let summary = "Whether the processor has the vector instructions.";
            constants::add_words(module, HAS_VECTORS, summary, flag(), vec![1]);
        }
    }

    /// Writes `vector`, and where the processor may lack vectors, `scalar` as the other branch.
    pub(crate) fn choose(
        self,
        module: &ModuleBuilder,
        f: &RoutineBuilder,
        vector: impl FnOnce(),
        scalar: impl FnOnce(),
    ) {
        match self {
            Self::Always => vector(),
            Self::AtRunTime => f.branch(f.constant(module, HAS_VECTORS).differs_from(0), vector, scalar),
        }
    }
}
