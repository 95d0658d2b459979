//! Prints once each function that is needed both at run time and as a `const fn`.
//!
//! The two cannot be one function, since the run-time helpers hold `asm!` and intrinsics. So the text is a macro. Each
//! module calls it, and there it finds that module's helpers.

use std::collections::HashSet;

use super::body;
use super::unit::Unit;
use crate::lines::Lines;
use crate::tree::{PrintError, Tree};

/// A shorter body is easier to read twice than in a macro.
const FEWEST_LINES: usize = 12;

/// The names of the functions whose text is a macro.
pub struct Twins(HashSet<String>);

impl Twins {
    /// Finds the functions that have the same body in both units. One with a loop has not.
    pub fn of([run_time, constant]: [&Unit; 2], trees: &[Tree], constant_trees: &[Tree]) -> Result<Self, PrintError> {
        let mut names = HashSet::new();
        for tree in constant_trees.iter().filter(|it| trees.iter().any(|tree| tree.function.name == it.function.name)) {
            let text = body_of(run_time, tree)?;
            if text.lines().count() >= FEWEST_LINES && text == body_of(constant, tree)? {
                names.insert(tree.function.name.clone());
            }
        }
        Ok(Self(names))
    }

    /// Prints the definition of `tree`. The run-time unit comes first, so it defines the macro.
    pub fn define(
        &self,
        unit: &Unit,
        tree: &Tree,
        [attributes, visibility, name]: [&str; 3],
        out: &mut Lines,
    ) -> Result<(), PrintError> {
        let own_name = &tree.function.name;
        if !self.0.contains(own_name) {
            out.line(attributes);
            out.open(unit.signature(visibility, name, tree, out.room())?);
            body::print(unit, tree, out)?;
            out.close();
            return Ok(());
        }
        if unit.is_const {
            // This tells the unit which helpers to define.
            body_of(unit, tree)?;
        } else {
            out.open(format!("macro_rules! define_{own_name}"));
            out.open("($($head:tt)*) =>");
            out.open(unit.signature_from("$($head)* ", tree, out.room())?);
            body::print(unit, tree, out)?;
            out.close();
            out.close_list("};");
            out.close();
        }
        let head = format!("{visibility}{}fn {name}", if unit.is_const { "const " } else { "" });
        match attributes {
            "" => out.line(format!("define_{own_name}!({head});")),
            _ => {
                out.open_list(&format!("define_{own_name}!("));
                out.line(format!("{attributes}\n{head}"));
                out.close_list(");");
            }
        }
        Ok(())
    }
}

fn body_of(unit: &Unit, tree: &Tree) -> Result<String, PrintError> {
    let mut lines = Lines::rust(0);
    body::print(unit, tree, &mut lines).map(|()| lines.finish())
}
