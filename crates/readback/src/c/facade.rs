//! Finds the text that is read in a source file with a facade.
//!
//! That file holds our header and source, and then the wrappers. The reader gets the first two, and the wrappers are
//! among the unread tokens. They follow all that is read, so their macros cannot change it.

use limbsmith_ir::facade::Facade;

use super::tokens::{self, DIRECTIVE};
use super::{CError, File, Site, Sources};

pub struct Core {
    prefix: String,
    text: String,
    source: String,
}

impl Core {
    pub fn of(facade: &Facade, whole: &str) -> Result<Self, CError> {
        let refuse = |line, reason: &str| Site { file: File::Source, line }.error(reason);
        let tokens = tokens::split(whole).map_err(|error| refuse(error.line, error.reason))?;
        let find = |wanted: [&str; 3]| tokens.windows(3).find(|found| found.iter().map(|token| token.text).eq(wanted));
        let (guard, attribute) = (facade.macro_name("TYPES"), facade.macro_name("CORE_MAY_ALIAS"));
        let end = find([DIRECTIVE, "ifndef", &guard]).ok_or_else(|| refuse(1, "the interface is missing"))?[0].line;
        let mut source: String = whole.split_inclusive('\n').take(end - 1).collect();

        // The attribute only forbids optimisations, and it is among the tokens that are matched.
        let start =
            find(["struct", &attribute, "{"]).map(|found| found[1].text.as_ptr().addr() - whole.as_ptr().addr());
        let start = start.filter(|&start| start < source.len()).ok_or_else(|| refuse(1, "the element is missing"))?;
        source.replace_range(start..start + attribute.len(), "");

        // The reader asks for this directive first. All else is its header, where lines keep their numbers.
        let prefix = facade.core_prefix();
        Ok(Self { source: format!("#include \"{prefix}.h\"\n"), prefix, text: source })
    }

    pub fn sources<'a>(&'a self, outer: &Sources<'a>) -> Sources<'a> {
        Sources { prefix: &self.prefix, header: &self.text, source: &self.source, ..*outer }
    }
}
