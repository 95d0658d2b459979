//! Prints a proved module as a file of Go: the public API, and below it the arithmetic.
//!
//! Functions take pointers, outputs first, and an output may be an input. No value barrier is printed, since Go has
//! none and its compiler makes no branch of a mask.

mod api;
pub mod assembly;
mod body;
mod data;
mod expr;
mod facade;
pub(crate) mod file;
mod helper;
mod package;
mod slices;
mod syntax;

use std::cell::RefCell;
use std::collections::BTreeSet;

use limbsmith_prove::Proved;

use self::package::Package;
use crate::contract;
use crate::lines::Lines;
use crate::tree::{self, Dialect, NameError, Names};

/// What the text needs beside the module.
pub struct Options<'a> {
    /// That of the field.
    pub name: &'a str,
    /// The name of the package, if it does not follow from that. Fields with Fiat's interface can then share it.
    pub package: Option<&'a str>,
    /// Paragraphs for the package's comment.
    pub introduction: &'a [String],
    /// The functions that have assembly. This file has only their portable forms.
    pub assembly: &'a [String],
}

pub struct Printed {
    pub text: String,
    /// The module's functions that the text defines.
    pub functions: Vec<String>,
}

/// What the functions of one package share.
struct Unit<'a> {
    names: &'a Names,
    /// The helpers that are used.
    helpers: RefCell<BTreeSet<&'static str>>,
}

/// The whole file.
pub fn print(proved: &Proved, options: &Options) -> Result<Printed, NameError> {
    let package = Package::of(proved.module(), options)?;
    let Printed { text, functions } = arithmetic(proved, &package);
    let arithmetic = format!("// The arithmetic. The comment above each function says what is proved of it.\n\n{text}");
    let text = match &proved.module().facade {
        Some(own) => facade::print(proved, own, &package, options.introduction, &arithmetic),
        None => {
            let api = api::print(proved, &package.names, &package.name)?;
            let introduction = options.introduction.iter().map(String::as_str).chain(["", api::CONVENTIONS]);
            file::first(&package.name, &introduction.collect::<Vec<_>>(), &format!("{api}\n{arithmetic}"))
        }
    };
    Ok(Printed { text, functions })
}

/// The types, the exported functions, and whatever they use.
///
/// A function has the parameters of the module's: words by value, slices as slices, and all else by pointer.
fn arithmetic(proved: &Proved, package: &Package) -> Printed {
    let (module, names) = (proved.module(), &package.names);
    let trees = tree::lower(module, names, Dialect::default(), &tree::exports(module));
    let constants = tree::constants(module, names, &trees);
    let unit = Unit { names, helpers: RefCell::default() };
    let mut out = Lines::go(0);
    data::structs(module, names, &tree::types(&trees, &constants), &mut out);
    for tree in &trees {
        let own = &tree.function.name;
        let portable = package.portable_names.iter().find(|(function, _)| function == own);
        out.gap();
        out.comment("//", &contract::description(module, tree.function, proved.status(own)));
        body::print(&unit, tree, portable.map_or(names.function(own), |(_, name)| name), &mut out);
    }
    helper::definitions(&unit.helpers.borrow(), &mut out);
    constants.iter().for_each(|constant| data::constant(names, constant, &mut out));
    let functions = trees.iter().map(|tree| tree.function.name.clone()).collect();
    Printed { text: package.with_private_helpers(out.finish()), functions }
}
