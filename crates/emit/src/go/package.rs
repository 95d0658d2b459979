//! The name of a package, and the names within it.

use limbsmith_ir::Module;

use super::{Options, api, helper};
use crate::tree::{self, NameError, Names, Style, camel_case};

const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var";
/// Predeclared names and packages that the text uses, and names with a meaning of their own.
const BUILT_IN: &str = "any big bits byte error errors false hash hex init int int8 int16 int32 int64 len main new nil \
    panic rand append copy float64 string strings true uint uint8 uint16 uint32 uint64 cpuid enableAssembly";

pub(super) struct Package {
    pub name: String,
    /// Where several fields share the package, what starts each name of this one.
    pub prefix: Option<String>,
    /// The identifiers of the arithmetic. Only the types of the API are exported.
    pub names: Names,
    /// Each function that has assembly, and the identifier of its portable form.
    pub portable_names: Vec<(String, String)>,
}

/// `text` with a small first letter.
pub(super) fn lowered(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_lowercase).chain(text.chars().skip(1)).collect()
}

/// Fiat puts a word before a leading digit.
fn after_letter(name: String) -> String {
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("curve{name}") } else { name }
}

impl Package {
    pub fn of(module: &Module, options: &Options) -> Result<Self, NameError> {
        let (name, option) = match (options.package, &module.facade) {
            (Some(package), _) => (package.into(), "--package"),
            (None, Some(_)) => (after_letter(options.name.replace('_', "").to_ascii_lowercase()), "--name"),
            (None, None) => (options.name.into(), "--name"),
        };
        let is_special = ["main", "init"].into_iter().chain(KEYWORDS.split_whitespace()).any(|it| it == name);
        let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if is_special || !is_identifier {
            let name = name.escape_debug();
            return Err(NameError(format!("a Go package cannot have the name `{name}`; choose one with {option}")));
        }
        let is_shared = options.package.is_some() && module.facade.is_some();
        let prefix = is_shared.then(|| after_letter(lowered(&camel_case(options.name))));
        let mut names = names(module, prefix.as_deref());
        let portable = |own: &String| (own.clone(), names.fresh(&format!("{}Portable", names.function(own))));
        let portable_names = options.assembly.iter().map(portable).collect();
        Ok(Self { name, prefix, names, portable_names })
    }

    /// The identifier of a helper.
    pub fn private(&self, name: &str) -> String {
        self.prefix.as_ref().map_or(name.into(), |prefix| format!("{prefix}Core{}", camel_case(name)))
    }

    /// `text`, with each helper under that identifier.
    pub fn with_private_helpers(&self, text: String) -> String {
        if self.prefix.is_none() {
            return text;
        }
        let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let renamed = |piece: &str| {
            let word = piece.trim_end_matches(|letter| !is_in_word(letter));
            let is_helper = helper::NAMES.split(' ').any(|name| name == word);
            if is_helper { self.private(word) + &piece[word.len()..] } else { piece.into() }
        };
        text.split_inclusive(|letter| !is_in_word(letter)).map(renamed).collect()
    }
}

fn names(module: &Module, prefix: Option<&str>) -> Names {
    let reserved = [KEYWORDS, BUILT_IN, helper::NAMES, api::OWN_NAMES];
    let reserved: Vec<String> = reserved.iter().flat_map(|list| list.split_whitespace()).map(String::from).collect();
    let unexported = |name: &str| {
        let (name, own) = (camel_case(name), lowered(&camel_case(name)));
        let own = if reserved.contains(&own) { format!("fe{name}") } else { own };
        prefix.map_or(own.clone(), |prefix| format!("{prefix}Core{}", camel_case(&own)))
    };
    let exported = tree::api::types(module);
    let structure = |name: &str| match name {
        "fe" if !exported.contains(&name) => unexported("fe_limbs"),
        _ if !exported.contains(&name) => unexported(name),
        "fe" => "Element".into(),
        _ if tree::api::level_named(module, name).is_some() => name.replace("fe", "Element"),
        "scalar_fe" => "Scalar".into(),
        "point" | "g2" => camel_case(name),
        "eddsa_key" => "EdDSAKey".into(),
        _ => unexported(name),
    };
    let constant = |name: &str| unexported(&format!("const_{name}"));
    Names::of(
        module,
        &Style { reserved: &reserved, prefix: None, function: &unexported, constant: &constant, structure: &structure },
    )
}
