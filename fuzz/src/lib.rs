//! What the targets share: the generated folders that their inputs stand in, and changes that keep the syntax.

pub mod json;
pub mod text;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use limbsmith::report::Generated;

/// Where `fuzz/run` has put the generated fields, and the files that projects name.
pub fn folders() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("folders")
}

pub struct Field {
    pub generated: Generated,
    texts: HashMap<String, String>,
}

impl Field {
    /// The source of this name, or nothing.
    pub fn text(&self, file: &str) -> &str {
        self.texts.get(file).map_or("", String::as_str)
    }
}

pub static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let folder = folders().join("fields");
    let read = |file: &String| (file.clone(), fs::read_to_string(folder.join(file)).unwrap());
    let field = |generated: Generated| Field { texts: generated.files.iter().map(read).collect(), generated };
    limbsmith::generated_in(&folder).expect("fuzz/run generates the fields").into_iter().map(field).collect()
});
