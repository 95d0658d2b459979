//! The words that mean something: names of presets, variables and connectives.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::presets::{Preset, presets};

/// No name of a preset is longer, so longer words need not be looked up.
pub(crate) const MAX_NAME_BYTES: usize = 40;

/// One name of a preset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Name {
    /// As the table of presets spells it.
    pub spelling: &'static str,
    pub preset: &'static Preset,
}

/// Every name and alias, each preset's main name first.
pub(crate) fn all() -> impl Iterator<Item = Name> {
    presets().iter().flat_map(|preset| {
        std::iter::once(&preset.name).chain(preset.aliases).map(move |&spelling| Name { spelling, preset })
    })
}

pub(crate) fn look_up(text: &str) -> Option<Name> {
    static BY_KEY: LazyLock<HashMap<String, Name>> =
        LazyLock::new(|| all().map(|name| (key(name.spelling), name)).collect());
    BY_KEY.get(&key(text)).copied()
}

/// A name without what comparisons ignore: case, `-`, `_` and spaces.
pub(crate) fn key(name: &str) -> String {
    name.chars().filter(|&c| !"-_ ".contains(c)).map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether `word` leads from a formula to a definition.
pub(crate) fn is_connective(word: &str) -> bool {
    ["with", "where", "for", "and"].iter().any(|known| word.eq_ignore_ascii_case(known))
}

pub(crate) fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The letters, digits and underscores that `text` starts with.
pub(crate) fn leading_word(text: &str) -> &str {
    &text[..text.find(|c| !is_word_character(c)).unwrap_or(text.len())]
}

/// The words before `=` or `:`. They are needed before parsing, because they decide whether `6u` is a product or a C
/// literal.
pub(crate) fn assigned_in(text: &str) -> HashSet<&str> {
    text.match_indices(['=', ':'])
        .filter_map(|(position, _)| text[..position].trim_end().rsplit(|c| !is_word_character(c)).next())
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
        .collect()
}
