//! The steps from text to value, joined.

use std::sync::OnceLock;

use num_bigint::{BigInt, BigUint};

use crate::error::ReadError;
use crate::evaluate::{Outcome, evaluate};
use crate::lexer::{Kind, Token, tokenise};
use crate::normalise::normalise;
use crate::parser::parse;
use crate::presets::{Preset, presets};
use crate::{MAX_TEXT_BYTES, primality, suggest};

/// Evaluates an integer expression in the syntax of primes. The value may be negative, and need not be prime.
///
/// ```
/// assert_eq!(limbsmith_prime::read_integer("−(2³ + 0x10)").unwrap(), (-24).into());
/// ```
pub fn read_integer(text: &str) -> Result<BigInt, ReadError> {
    read(text, |plain| Ok(value_of(plain)?.value))
}

/// Reads `text` as a supported prime. The name is that of a preset, if `text` gave one.
pub(crate) fn read_prime(text: &str) -> Result<(BigUint, Option<&'static str>), ReadError> {
    read(text, |plain| {
        let Outcome { value, span, name } = value_of(plain)?;
        match primality::check(&value) {
            Ok(()) => Ok((value.into_parts().1, name.map(|name| name.spelling))),
            Err(error) => Err(suggest::other_primes(error.with_span(span), &value, Some(plain))),
        }
    })
}

/// Runs `interpret` on the normalised text, and points its error at the original.
fn read<T>(text: &str, interpret: impl FnOnce(&str) -> Result<T, ReadError>) -> Result<T, ReadError> {
    if text.len() > MAX_TEXT_BYTES {
        let limit = MAX_TEXT_BYTES / 1024;
        return Err(ReadError::new(format!("the text has {} bytes, past the limit of {limit} KiB", text.len())));
    }
    let normalised = normalise(text).map_err(|error| error.quoting(text))?;
    interpret(&normalised.text).map_err(|error| match error.span() {
        Some(span) => error.with_span(normalised.original_span(span)).quoting(text),
        None => error,
    })
}

/// The value of normalised text.
pub(crate) fn value_of(text: &str) -> Result<Outcome, ReadError> {
    let run = |tokens: &[Token]| evaluate(&parse(text, tokens)?);
    let mut tokens = tokenise(text)?;
    run(&tokens).or_else(|error| {
        // In `0x7fffffff // 2^31 - 1` the slashes looked like a division, but begin a comment that restates the value.
        let Some(slashes) = tokens.iter_mut().rfind(|token| token.kind == Kind::DoubleSlash) else { return Err(error) };
        slashes.kind = Kind::Equals;
        run(&tokens).map_err(|_| match error.help() {
            Some(_) => error,
            None => error.with_help("`//` before arithmetic divides; start a comment with `#`"),
        })
    })
}

fn presets_with_values() -> &'static [(&'static Preset, BigUint)] {
    static VALUES: OnceLock<Vec<(&Preset, BigUint)>> = OnceLock::new();
    let value = |preset: &Preset| value_of(preset.expression).expect("presets are valid").value.into_parts().1;
    VALUES.get_or_init(|| presets().iter().map(|preset| (preset, value(preset))).collect())
}

pub(crate) fn preset_value(preset: &Preset) -> &'static BigUint {
    &presets_with_values().iter().find(|(known, _)| known.name == preset.name).expect("presets are in the table").1
}

pub(crate) fn preset_with_value(value: &BigUint) -> Option<&'static Preset> {
    presets_with_values().iter().find(|(_, known)| known == value).map(|&(preset, _)| preset)
}
