//! Which type of the Rust or Go API has a function as its method.

use std::collections::BTreeSet;

use limbsmith_ir::tower::type_name;
use limbsmith_ir::{Function, Part, Spec};

use super::{Passing, Subject};

impl Subject {
    /// The names of the types that have registers.
    pub(crate) fn register_types(&self) -> BTreeSet<&str> {
        let passings = self.exported().flat_map(|function| &function.params).map(Passing::of);
        let types =
            passings.filter_map(|passing| if let Passing::Registers(ty, _) = passing { Some(ty) } else { None });
        let mut types: BTreeSet<&str> = types.collect();
        // An element of an extension is put together from those of Fp.
        if self.module.tower.levels().any(|(degree, _)| types.contains(&*type_name(degree))) {
            types.insert("fe");
        }
        types
    }

    /// Each extension that has registers: the name of its type, and the way to each coordinate, such as `.c1.c0`.
    pub(crate) fn extensions(&self) -> Vec<(&str, Vec<String>)> {
        let (module, types) = (&self.module, self.register_types());
        let levels = module.tower.levels().filter_map(|(degree, _)| module.level(degree));
        let paths = |level| {
            module
                .element_type(level)
                .numbers()
                .iter()
                .map(|(path, _)| path.iter().map(Part::to_string).collect())
                .collect()
        };
        levels
            .map(|level| (module.structure(level).type_name(), paths(level)))
            .filter(|(ty, _)| types.contains(ty))
            .collect()
    }

    pub(super) fn takes_hash(&self) -> bool {
        self.exported().flat_map(|function| &function.params).any(|param| param.ty.is_hash())
    }

    /// The name of the struct that has `function` as a method, and its specification. A user's formula is no method, nor is
    /// a function on slices.
    pub(super) fn owner(&self, function: &Function) -> Option<(&str, Spec)> {
        let spec = function.spec.filter(|spec| !function.is_users_formula() && !spec.is_on_slices())?;
        Some((self.module.structure(function.structure).type_name(), spec))
    }
}
