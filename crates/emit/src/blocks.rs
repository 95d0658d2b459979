//! The assembly within a Rust file.

use limbsmith_ir::flat::Flat;
use limbsmith_machine::Unsupported;
use limbsmith_prove::Proved;
use limbsmith_readback::x86::Block;

pub use crate::listing::Error;
use crate::listing::unsupported;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assembly {
    /// If not, it is for x86-64.
    pub is_aarch64: bool,
    pub blocks: Vec<Block>,
    /// The constants that they read on AArch64. On x86-64 each block has its own.
    pub words: Vec<u64>,
}

impl Assembly {
    /// Has the checker prove each block.
    pub fn verify(&self, proved: &Proved) -> Result<(), Error> {
        let module = proved.module();
        for block @ Block { function: name, lines, .. } in &self.blocks {
            let function = module.function(name).ok_or_else(|| Error::Unknown(name.clone()))?;
            if !self.is_aarch64 {
                block.verify(&Flat::of(function, Some(module)).map_err(Unsupported).map_err(unsupported(name))?)?;
                continue;
            }
            let end = (lines.last().map_or(1, |line| line.number), "ret".into());
            let plain = |text: &str| text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            let lines: Vec<_> = lines.iter().map(|line| (line.number, plain(&line.text))).chain([end]).collect();
            limbsmith_readback::arm::verify_naked(&lines, function, module, &self.words)?;
        }
        Ok(())
    }
}
