//! The name of a field: the stem of its files and the start of its symbols.

use limbsmith_prime::Prime;

use crate::error::Error;
use crate::file::digest;

const LONGEST: usize = 100;
/// A derived name spells the prime out if that takes no more than this.
const LONGEST_SPELLING: usize = 20;

/// `given` as an identifier, or else a name for `prime`.
pub(crate) fn choose(given: Option<&str>, prime: &Prime) -> Result<String, Error> {
    let Some(given) = given.or(prime.preset()) else { return Ok(derive(prime)) };
    let mut name: String = given.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert(0, '_');
    }
    let problem = match &*name.to_ascii_lowercase() {
        "" => "a name cannot be empty".into(),
        _ if !given.contains(|c: char| c.is_ascii_alphanumeric()) => {
            format!("{given:?} has no ASCII letter or digit, and only those can stand in a symbol; give one that has")
        }
        _ if !given.is_ascii() && is_reserved(&name) => {
            format!("{given:?} would become {name}, since symbols are ASCII; start it with an ASCII letter")
        }
        "stdint" | "stddef" => format!("{name}.h would hide the standard header that the code includes"),
        _ if is_reserved(&name) => {
            format!("C reserves the symbols that would start with {name}_; start it with a letter")
        }
        _ if name.len() > LONGEST => format!("a name has at most {LONGEST} characters"),
        _ => return Ok(name),
    };
    Err(Error::Options(format!("--name: {problem}")))
}

/// Whether `name` could have come from [`choose`], and so is safe in a path and in a symbol.
pub(crate) fn is_plain(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && (1..=LONGEST).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn is_reserved(name: &str) -> bool {
    matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
}

/// `fp2e127m1` for 2^127 − 1. A prime with no short form gets its length and a digest.
fn derive(prime: &Prime) -> String {
    let letter = |character| match character {
        '^' => 'e',
        '*' => 'x',
        '-' => 'm',
        '+' => 'p',
        _ if char::is_ascii_alphanumeric(&character) => character,
        _ => '_',
    };
    let spelling: String = prime.to_string().chars().filter(|&character| character != ' ').map(letter).collect();
    if spelling.len() <= LONGEST_SPELLING {
        return format!("fp{spelling}");
    }
    format!("fp{}_{}", prime.value().bits(), &digest([&*prime.value().to_bytes_be()])[..8])
}
