//! What the public APIs of Rust and Go have in common: they are templates, cut down to the exported functions.
//!
//! A template is a list of items, with a blank line after each. These keys decide whether an item is printed:
//!
//! - `{{call f}}` and `{{const f}}` stand for the function `f`, and need it to be exported.
//! - `{{with f g}}` prints nothing. It names the functions that the item reaches through other items.
//! - `{{without f g}}` prints nothing, and needs one of them to be missing.

use limbsmith_ir::tower::type_name;
use limbsmith_ir::{Function, Module, Spec, Type};

use super::{fill_in, structs};

/// Whether the API has the function `name`. A user's formula may have a name that this API does not use.
pub fn has(module: &Module, name: &str) -> bool {
    module.function(name).is_some_and(|function| function.exported && !function.is_users_formula())
}

/// The user's formulas that are exported.
pub fn formulas(module: &Module) -> impl Iterator<Item = &Function> {
    module.exported().filter(|function| function.is_users_formula())
}

/// The exported functions on slices of elements.
pub fn on_slices(module: &Module) -> impl Iterator<Item = &Function> {
    module.exported().filter(|function| function.spec.is_some_and(Spec::is_on_slices))
}

/// The names of the structs that the exported functions take.
pub fn types(module: &Module) -> Vec<&str> {
    let params = module.exported().flat_map(|function| &function.params);
    structs(params.map(|param| &param.ty)).into_iter().filter_map(Type::struct_name).collect()
}

/// The degree of each extension whose type the exported functions take.
pub fn levels(module: &Module) -> Vec<usize> {
    let types = types(module);
    module.tower.levels().map(|(degree, _)| degree).filter(|degree| types.contains(&&*type_name(*degree))).collect()
}

/// The name of each struct of points that the exported functions take, and the degree of its coordinates.
pub fn groups(module: &Module) -> Vec<(&'static str, usize)> {
    [("point", 1), ("g2", 2)].into_iter().filter(|(name, _)| types(module).contains(name)).collect()
}

/// Only Edwards points have the coordinate T.
pub fn is_edwards(module: &Module) -> bool {
    let mut types = module.functions.iter().flat_map(|function| &function.params).map(|param| &param.ty);
    types.any(|ty| ty.struct_name() == Some("point") && ty.numbers().len() == 4)
}

pub fn has_pairing(module: &Module) -> bool {
    has(module, "pairing") || has(module, "pairing_is_one")
}

/// The degree of the extension whose struct has this name.
pub fn level_named(module: &Module, name: &str) -> Option<usize> {
    module.tower.levels().map(|(degree, _)| degree).find(|&degree| type_name(degree) == name)
}

/// What follows the coefficient at `place` in the text of an element.
pub fn times_power(root: &str, place: usize) -> String {
    match place {
        0 => String::new(),
        1 => format!("*{root}"),
        _ => format!("*{root}^{place}"),
    }
}

/// The function that a key names, in a template for the functions with this prefix. `::` stands for no prefix.
pub fn full_name(prefix: &str, name: &str) -> String {
    name.strip_prefix("::").map_or_else(|| format!("{prefix}{name}"), String::from)
}

/// The items of `template` whose functions are there with this prefix, with the `meaning` of each key filled in.
pub fn items(template: &str, module: &Module, prefix: &str, meaning: impl Fn(&str) -> String) -> String {
    let has_all = |names: &str| names.split(' ').all(|name| has(module, &full_name(prefix, name)));
    let holds = |key: &str| match key.split_once(' ') {
        Some(("call" | "const" | "with", names)) => has_all(names),
        Some(("without", names)) => !has_all(names),
        _ => true,
    };
    let keys_hold = |item: &&str| item.split("{{").skip(1).filter_map(|rest| rest.split("}}").next()).all(holds);
    let items: Vec<&str> = template.trim_end().split("\n\n").filter(keys_hold).collect();
    // The lines that open and close a block of methods are items too, and need no blank line beside them.
    let text = items.join("\n\n").replace("{\n\n", "{\n").replace("\n\n}", "\n}");
    fill_in(&text, |key| if key.starts_with("with") { String::new() } else { meaning(key) })
}
