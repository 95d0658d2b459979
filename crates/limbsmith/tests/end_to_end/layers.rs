//! The modules of the front crate use each other in one direction only.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

fn code_in(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code_in(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim().starts_with("//")).collect(),
    }
}

#[test]
fn the_modules_have_no_cycle() {
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        let name = |rest: &str| rest.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
        if !["bin", "lib"].contains(&module) {
            uses.insert(
                module.into(),
                code_in(&path).split("crate::").skip(1).map(name).filter(|it| it != module).collect(),
            );
        }
    }
    // A name that comes through the crate's root is no module, and so stays to the end.
    let mut placed = BTreeSet::new();
    while let Some(module) = uses.iter().find(|(_, used)| used.is_subset(&placed)).map(|(module, _)| module.clone()) {
        uses.remove(&module);
        placed.insert(module);
    }
    assert!(placed.len() > 20 && uses.is_empty(), "{uses:?}");
}
