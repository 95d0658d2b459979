//! Measures code and stack bytes in object files. Nothing is linked or run, so cross compilers work.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind};

use crate::{Error, Sources, Toolchain};

/// What some functions take, with all that they call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// Code and constants, as a linker keeps them with `--gc-sections`.
    pub code_bytes: u64,
    /// The deepest chain of calls. `None` if the compiler gave no figure for one of them, as with assembly.
    pub stack_bytes: Option<u64>,
    /// Symbols from outside the field, such as the compiler's run-time library. They are not counted.
    pub imports: Vec<String>,
}

/// A function or a constant: each has a section of its own.
#[derive(Default)]
struct Section {
    bytes: u64,
    frame: Option<u64>,
    sections: Vec<usize>,
    symbols: Vec<String>,
}

/// A compiled field.
#[derive(Default)]
pub struct Image {
    sections: Vec<Section>,
    /// The global functions in the order of their definitions, each with its section.
    exports: Vec<(String, usize)>,
}

impl Image {
    pub fn compile(toolchain: &Toolchain, sources: &Sources) -> Result<Self, Error> {
        let (scratch, mut image) = (tempfile::tempdir()?, Self::default());
        for (number, unit) in sources.units().iter().enumerate() {
            let object = scratch.path().join(format!("unit{number}.o"));
            let is_c = unit.extension() == Some("c".as_ref());
            let flags = ["-ffunction-sections", "-fdata-sections", "-fstack-usage", "-fno-lto"];
            let flags = flags.into_iter().filter(|_| is_c).chain(["-c", "-o"]).map(Path::new);
            toolchain.compile(flags.chain([&*object, unit]))?;
            let frames = frames(&fs::read_to_string(object.with_extension("su")).unwrap_or_default());
            let added = image.add(&fs::read(object)?, &frames);
            added.map_err(|error| Error(format!("sizes are read from ELF objects, and this is none: {error}")))?;
        }
        Ok(image)
    }

    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.exports.iter().map(|(name, _)| name.as_str())
    }

    /// The footprint of `functions` together.
    pub fn footprint(&self, functions: &[impl AsRef<str>]) -> Result<Footprint, Error> {
        let (mut depths, mut imports, mut stack_bytes) = (HashMap::new(), BTreeSet::new(), Some(0));
        for name in functions.iter().map(AsRef::as_ref) {
            let root = self.export(name).ok_or_else(|| Error(format!("the field has no function {name}")))?;
            stack_bytes = deeper(stack_bytes, self.visit(root, &mut depths, &mut imports));
        }
        let code_bytes = depths.keys().map(|&section| self.sections[section].bytes).sum();
        Ok(Footprint { code_bytes, stack_bytes, imports: imports.into_iter().collect() })
    }

    fn export(&self, name: &str) -> Option<usize> {
        self.exports.iter().find(|(known, _)| known == name).map(|&(_, section)| section)
    }

    /// The stack that a call of `index` takes. Each section reached gets an entry in `depths`.
    fn visit(
        &self,
        index: usize,
        depths: &mut HashMap<usize, Option<u64>>,
        imports: &mut BTreeSet<String>,
    ) -> Option<u64> {
        if let Some(&depth) = depths.get(&index) {
            return depth;
        }
        // Generated code has no recursion, but a section may refer to itself.
        depths.insert(index, Some(0));
        let (section, mut below) = (&self.sections[index], Some(0));
        imports.extend(section.symbols.iter().filter(|symbol| self.export(symbol).is_none()).cloned());
        for target in section.symbols.iter().filter_map(|symbol| self.export(symbol)).chain(section.sections.clone()) {
            below = deeper(below, self.visit(target, depths, imports));
        }
        let depth = section.frame.zip(below).map(|(frame, below)| frame + below);
        depths.insert(index, depth);
        depth
    }

    fn add(&mut self, bytes: &[u8], frames: &HashMap<String, u64>) -> object::Result<()> {
        let file = object::File::parse(bytes)?;
        let base = self.sections.len();
        self.sections.resize_with(base + file.sections().count() + 1, Section::default);
        for section in file.sections() {
            let node = &mut self.sections[base + section.index().0];
            node.bytes = section.size();
            node.frame = (section.kind() != SectionKind::Text).then_some(0);
            for (_, relocation) in section.relocations() {
                let RelocationTarget::Symbol(index) = relocation.target() else { continue };
                let symbol = file.symbol_by_index(index)?;
                match symbol.section_index() {
                    Some(target) => node.sections.push(base + target.0),
                    None => node.symbols.push(symbol.name()?.into()),
                }
            }
        }
        for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
            let Some(section) = symbol.section_index().map(|section| base + section.0) else { continue };
            let frame = &mut self.sections[section].frame;
            *frame = frames.get(stem(symbol.name()?)).copied().max(*frame);
            if symbol.is_global() {
                self.exports.push((symbol.name()?.into(), section));
            }
        }
        Ok(())
    }
}

fn deeper(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    Some(a?.max(b?))
}

/// The name of a function without the suffix of a clone, such as `.constprop.0`.
fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// Reads the lines that `-fstack-usage` writes: `file:line:name`, a tab, and the bytes.
fn frames(text: &str) -> HashMap<String, u64> {
    let mut frames = HashMap::new();
    for line in text.lines() {
        let mut columns = line.split('\t');
        let name = columns.next().and_then(|place| place.rsplit(':').next());
        if let (Some(name), Some(Ok(bytes))) = (name, columns.next().map(str::parse::<u64>)) {
            let frame: &mut u64 = frames.entry(stem(name).into()).or_default();
            *frame = bytes.max(*frame);
        }
    }
    frames
}
