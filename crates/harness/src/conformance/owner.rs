//! Which type of the Rust or Go API has a function as its method.

use std::collections::BTreeSet;

use limbsmith_ir::Function;

use super::{Passing, Subject};

impl Subject {
    /// The names of the types that have registers.
    pub(crate) fn register_types(&self) -> BTreeSet<&str> {
        let passings = self.exported().flat_map(|function| &function.params).map(Passing::of);
        let types =
            passings.filter_map(|passing| if let Passing::Registers(ty, _) = passing { Some(ty) } else { None });
        // An element of Fp2 is put together from two of Fp.
        types.flat_map(|ty| if ty == "fe2" { vec![ty, "fe"] } else { vec![ty] }).collect()
    }

    /// The type, and the function's name without that type's prefix. A user's formula has none.
    pub(super) fn owner<'f>(&self, function: &'f Function) -> Option<(&'static str, &'f str)> {
        let prefixes = [("scalar_fe", "scalar_"), ("fe2", "fe2_"), ("point", "point_"), ("fe", "")];
        let owner = prefixes.into_iter().find_map(|(ty, prefix)| Some((ty, function.name.strip_prefix(prefix)?)));
        owner.filter(|_| !self.module.formulas.contains(&function.name))
    }
}
