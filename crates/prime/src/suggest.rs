//! Works out what the user may have meant. Nothing here is ever accepted in place of what they wrote.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed};

use crate::error::{ReadError, abridge};
use crate::lexer::{Kind, tokenise};
use crate::literal::BARE_HEX_DIGITS;
use crate::names::{self, MAX_NAME_BYTES, Name, leading_word};
use crate::{display, primality, read};

/// Above this size, tests take too long to spend on a suggestion.
const MAX_SUGGESTED_BITS: u64 = 2048;
/// `k*2^n ± 1` counts as a shape from this n on.
const SHAPED_EXPONENT: u64 = 16;

/// The error for a word at `start` that is neither a preset nor a variable.
pub(crate) fn unknown_word(word: &str, start: usize) -> ReadError {
    let head = leading_word(word);
    if head.contains(|c: char| c.is_ascii_digit())
        && head.chars().all(|c| c.is_ascii_digit() || digit_like(c).is_some())
    {
        return letter_in_number(head, head, start);
    }
    let similar = similar_names(word);
    if head.len() == 1 && similar.is_empty() {
        let times = if head == "x" { ", or multiply with `*`" } else { "" };
        return ReadError::at(start..start + 1, format!("`{head}` has no value"))
            .with_help(format!("add `with {head} = ...`{times}"));
    }
    let mut guesses: Vec<String> = similar.iter().map(describe).collect();
    let mut cause = format!("unknown name `{}`", abridge(word));
    if is_short_hex(word) {
        cause += ", and too short for hex without `0x`";
        guesses.push(format!("`0x{word}`"));
    }
    let error = ReadError::at(start..start + word.len(), cause);
    if guesses.is_empty() {
        error.with_help("`limbsmith list presets` shows the names")
    } else {
        error.with_help(format!("did you mean {}?", guesses.join(" or ")))
    }
}

/// The error for `letters`, at `start`, in the literal that begins with the word `number`.
pub(crate) fn letter_in_number(number: &str, letters: &str, start: usize) -> ReadError {
    let letter = char::from(letters.as_bytes()[0]);
    let what = if letter == '_' { "an underscore" } else { "a letter" };
    let error = ReadError::at(start..start + 1, format!("`{letter}` is {what} where a digit belongs"));
    let is_decimal = |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    match digit_like(letter) {
        Some(digit) => error.with_help(format!("did you mean `{digit}`?")),
        None if letter == 'e' && is_decimal(&letters[1..]) && letters.len() <= 3 => {
            error.with_help(format!("write a power of ten as `10^{}`, and hex with `0x`", &letters[1..]))
        }
        None if is_short_hex(number) => error.with_help(format!("hex this short needs its prefix: `0x{number}`")),
        None if letter == 'x' && is_decimal(&letters[1..]) => error.with_help("multiply with `*`"),
        None if letters.len() == 1 && letter != '_' => {
            error.with_help(format!("if it is a variable, add `with {letter} = ...`"))
        }
        None => error,
    }
}

fn digit_like(letter: char) -> Option<char> {
    match letter {
        'l' | 'I' => Some('1'),
        'O' | 'o' => Some('0'),
        _ => None,
    }
}

fn is_short_hex(word: &str) -> bool {
    word.len() < BARE_HEX_DIGITS && word.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn describe(name: &Name) -> String {
    if name.spelling == name.preset.name {
        format!("`{}`", name.spelling)
    } else {
        format!("`{}` (also called `{}`)", name.preset.name, name.spelling)
    }
}

/// Up to three presets with a name closest to `word`, if any is close.
fn similar_names(word: &str) -> Vec<Name> {
    let key = names::key(word);
    if !(3..=MAX_NAME_BYTES).contains(&key.len()) {
        return Vec::new();
    }
    let tolerance = (key.len() / 3).min(3);
    let distance = |name: &Name| {
        let known = names::key(name.spelling);
        let extends = known.len().min(key.len()) >= 5 && (key.starts_with(&known) || known.starts_with(&key));
        strsim::levenshtein(&key, &known).min(if extends { tolerance } else { usize::MAX })
    };
    let least = names::all().map(|name| distance(&name)).min().unwrap_or(0).min(tolerance);
    let mut closest: Vec<Name> = names::all().filter(|name| distance(name) == least).collect();
    closest.dedup_by_key(|name| name.preset.name);
    closest.truncate(3);
    closest
}

/// Adds to the refusal of `value` the primes that may have been meant. `text` is its normalised source.
pub(crate) fn other_primes(error: ReadError, value: &BigInt, text: Option<&str>) -> ReadError {
    if value.bits() > MAX_SUGGESTED_BITS {
        return error;
    }
    let help = text
        .and_then(|text| lost_superscripts(text).or_else(|| lost_hex_prefix(text)))
        .or_else(|| if value.is_negative() { opposite_sign(value) } else { nearest_primes(value) });
    match help {
        Some(help) => error.with_help(help),
        None => error,
    }
}

fn as_prime(value: BigInt) -> Option<BigUint> {
    (value.bits() <= MAX_SUGGESTED_BITS && primality::check(&value).is_ok()).then(|| value.into_parts().1)
}

fn opposite_sign(value: &BigInt) -> Option<String> {
    as_prime(-value).map(|prime| format!("did you mean `{}`?", display::compact(&prime)))
}

/// Copying from a PDF turns 2²⁵⁵ into 2255.
fn lost_superscripts(text: &str) -> Option<String> {
    let tokens = tokenise(text).ok()?;
    let has = |kind: Kind| tokens.iter().any(|token| token.kind == kind);
    if has(Kind::Caret) || !(has(Kind::Plus) || has(Kind::Minus)) {
        return None;
    }
    let exponent_starts: Vec<usize> = tokens
        .iter()
        .filter(|token| (2..=5).contains(&token.span.len()) && text[token.span.start..].starts_with(['2', '3']))
        .map(|token| token.span.start + 1)
        .collect();
    // The last number may be a true constant, as in 2243 - 31; or only the first may be a power.
    let mut counts = vec![exponent_starts.len(), exponent_starts.len().checked_sub(1)?.max(1), 1];
    counts.dedup();
    let prime = counts.into_iter().find_map(|count| {
        let mut repaired = text.to_owned();
        exponent_starts[..count].iter().rev().for_each(|&position| repaired.insert(position, '^'));
        as_prime(read::value_of(&repaired).ok()?.value)
    })?;
    Some(format!("a superscript was probably lost: did you mean `{}`?", display::compact(&prime)))
}

/// Hex whose digits happen to include no letter.
fn lost_hex_prefix(text: &str) -> Option<String> {
    let digits: String = text.split_whitespace().collect();
    if digits.len() < 8 || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let prime = as_prime(BigInt::parse_bytes(digits.as_bytes(), 16)?)?;
    Some(format!("digits alone are decimal: did you mean `{prime:#x}`?"))
}

/// Varies k if the number is `k*2^n ± 1`, because that ending is what makes reduction fast; otherwise the constant.
fn nearest_primes(value: &BigInt) -> Option<String> {
    let step = [value + 1, value - 1]
        .iter()
        .filter_map(|neighbour: &BigInt| neighbour.trailing_zeros().filter(|zeros| zeros + 1 < neighbour.bits()))
        .find(|&zeros| value.is_odd() && zeros >= SHAPED_EXPONENT)
        .map_or_else(BigInt::one, |zeros| BigInt::one() << zeros);
    let shape = if step.is_one() { "" } else { " of this shape" };
    let find = |step: &BigInt| primality::search(value, step).map(|prime| display::compact(&prime));
    Some(match (find(&-&step), find(&step)) {
        (Some(below), Some(above)) => format!("the nearest primes{shape} are `{below}` and `{above}`"),
        (Some(below), None) => format!("the nearest smaller prime{shape} is `{below}`"),
        (None, Some(above)) => format!("the nearest larger prime{shape} is `{above}`"),
        (None, None) => return None,
    })
}
