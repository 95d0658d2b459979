//! The keys of `limbsmith.toml` that are options of `field`. The command line's parser reads their values.

use std::error::Error as _;

use clap::{Arg, ArgAction, Args, Command, FromArgMatches, ValueHint};

use crate::error::Error;
use crate::options::Options;

/// Options of the command line that a project file cannot have, and why.
pub(super) const REFUSED: [(&str, &str); 2] = [
    (
        "tune",
        "a build gives the same files on every machine: run `limbsmith field --tune` once, and copy its pins here",
    ),
    ("force", "pass --force to `limbsmith build`"),
];

pub(super) struct Keys(Command);

/// What a key takes.
pub(super) struct Shape {
    pub is_list: bool,
    /// Whether the items of a list make one value, with commas between them.
    pub is_joined: bool,
    pub is_path: bool,
}

impl Keys {
    pub fn new() -> Self {
        // One key must not reset the others to their defaults, a list may be empty, and a switch may be false.
        let relax = |option: Arg| match option.get_action() {
            ArgAction::Append => option.num_args(0..),
            ArgAction::SetTrue => option.action(ArgAction::Set).required(false),
            _ => option.default_value(None),
        };
        Self(
            Options::augment_args_for_update(Command::new("").no_binary_name(true).disable_help_flag(true))
                .mut_args(relax),
        )
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.get_arguments().filter_map(Arg::get_long)
    }

    pub fn shape(&self, key: &str) -> Option<Shape> {
        let option = self.0.get_arguments().find(|option| option.get_long() == Some(key))?;
        let is_joined = ["traits", "target"].contains(&key);
        Some(Shape {
            is_list: is_joined || is_list(option),
            is_joined,
            is_path: option.get_value_hint() == ValueHint::FilePath,
        })
    }

    /// Gives `key` the values `texts`, in place of those that it had.
    pub fn set(&mut self, options: &mut Options, key: &str, texts: &[String]) -> Result<(), Error> {
        let words =
            texts.iter().map(|text| format!("--{key}={text}")).chain(texts.is_empty().then(|| format!("--{key}")));
        let outcome =
            self.0.try_get_matches_from_mut(words).and_then(|matches| options.update_from_arg_matches(&matches));
        outcome.map_err(|error| match error.source().and_then(|cause| cause.downcast_ref::<Error>()) {
            Some(cause) => Error::Options(cause.to_string()),
            None => Error::Options(format!("`{}` is not a value that this key can have", texts.join(", "))),
        })
    }
}

fn is_list(option: &Arg) -> bool {
    matches!(option.get_action(), ArgAction::Append)
}
