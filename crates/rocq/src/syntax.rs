//! Rocq's notation for numbers, lists and names.

use std::fmt::Display;

use limbsmith_ir::Interval;
use num_bigint::{BigInt, Sign};

/// A long list is cut into definitions of this many items, since `coqc` recurses on its length.
const ITEMS_IN_A_PART: usize = 200;

pub fn integer(value: &BigInt) -> String {
    let digits = if value.bits() <= 10 { value.magnitude().to_string() } else { format!("{:#x}", value.magnitude()) };
    if value.sign() == Sign::Minus { format!("(-{digits})") } else { digits }
}

pub fn interval(Interval { min, max }: &Interval) -> String {
    format!("(Between {} {})", integer(min), integer(max))
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("; "))
}

/// A list of type `list N`.
pub fn places(items: &[usize]) -> String {
    if items.is_empty() { "[]".into() } else { list(items) + "%N" }
}

/// A list with an item on each line.
pub fn column(items: &[String]) -> String {
    format!("[\n  {}]", items.join(";\n").replace('\n', "\n  "))
}

/// As [`column`], with the parts of a long list defined in `text` under names made from `name`.
pub fn long_column(text: &mut String, name: &str, items: &[String]) -> String {
    if items.len() <= ITEMS_IN_A_PART {
        return column(items);
    }
    let define = |(place, part)| {
        *text += &format!("Definition part{place}_{name} := {}.\n", column(part));
        format!("part{place}_{name}")
    };
    format!("(concat {})", list(items.chunks(ITEMS_IN_A_PART).enumerate().map(define)))
}

/// Names come from a manifest, and must not be able to say anything else in a Rocq file.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain { Ok(()) } else { Err(format!("{name:?} cannot be part of a name in Rocq")) }
}

/// The place of `item` in `known`, to which it is added if it is new.
pub fn intern<T: PartialEq>(known: &mut Vec<T>, item: T) -> usize {
    known.iter().position(|other| *other == item).unwrap_or_else(|| {
        known.push(item);
        known.len() - 1
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_carry_a_command() {
        assert_eq!(check_name("fe2_mul"), Ok(()));
        for name in ["", "a b", "x := 1. Axiom no : False", "a'b", "(*", "../f"] {
            assert!(check_name(name).is_err(), "{name}");
        }
    }
}
