//! Integer literals: prefixes, digit groups, wrapped lines and hex dumps.

use std::collections::HashSet;

use num_bigint::BigUint;

use crate::error::{ReadError, Span};
use crate::names::leading_word;

/// Hex without `0x` or colons needs this many digits, or it could be a name.
pub(crate) const BARE_HEX_DIGITS: usize = 16;
/// A group this long is a wrapped line, so the groups around it need not match its width.
const WRAPPED_LINE_DIGITS: usize = 16;

/// A number, and the position just after its last digit.
pub(crate) struct Literal {
    pub value: BigUint,
    pub end: usize,
}

/// Reads literals from normalised text.
pub(crate) struct Scanner<'a> {
    pub text: &'a str,
    /// These are never groups of hex digits, although `a` and `b` look like them.
    pub variables: &'a HashSet<&'a str>,
}

impl Scanner<'_> {
    /// The literal at `start`, if there is one. Spaces never join the digits of an exponent: `2^216 3^137` is a
    /// product.
    pub fn literal(&self, start: usize, is_exponent: bool) -> Result<Option<Literal>, ReadError> {
        let prefix = self.text[start..].get(..2).unwrap_or_default().to_ascii_lowercase();
        if prefix == "0x" {
            return self.prefixed(start, 16, is_exponent).map(Some);
        }
        if let Some(dump) = self.colon_dump(start)? {
            return Ok(Some(dump));
        }
        let hex = self.groups(start, 16, is_exponent);
        let is_binary = prefix == "0b" && self.digits(&hex).bytes().skip(2).all(|digit| b"01".contains(&digit));
        if is_binary || prefix == "0o" {
            return self.prefixed(start, if is_binary { 2 } else { 8 }, is_exponent).map(Some);
        }
        if self.is_bare_hex(&hex) {
            return Ok(self.join(&hex, 16));
        }
        let decimal = self.comma_groups(start).filter(|_| !is_exponent);
        let decimal = decimal.unwrap_or_else(|| self.groups(start, 10, is_exponent));
        self.check_grouping(&decimal)?;
        Ok(self.join(&decimal, 10))
    }

    /// `"ff01", 16`, as in a call of `int` or `BigInteger`. `start` is at the first quote.
    pub fn string_with_radix(&self, start: usize) -> Option<Literal> {
        let (digits, rest) = self.text[start + 1..].split_once(['"', '\''])?;
        let rest = rest.trim_start().strip_prefix(',')?.trim_start();
        let radix_text = leading_word(rest);
        let radix = radix_text.parse().ok().filter(|radix| [2, 8, 10, 16].contains(radix))?;
        let digits: String = digits.split_whitespace().collect();
        let digits = digits.strip_prefix("0x").filter(|_| radix == 16).unwrap_or(&digits);
        let value = BigUint::parse_bytes(digits.as_bytes(), radix)?;
        Some(Literal { value, end: self.text.len() - rest.len() + radix_text.len() })
    }

    fn prefixed(&self, start: usize, radix: u32, is_exponent: bool) -> Result<Literal, ReadError> {
        let rest = self.text[start + 2..].trim_start_matches([' ', '\n', '_']);
        let groups = self.groups(self.text.len() - rest.len(), radix, is_exponent);
        if self.digits(&groups).len() < BARE_HEX_DIGITS {
            self.check_grouping(&groups)?;
        }
        self.join(&groups, radix).ok_or_else(|| {
            ReadError::at(start..start + 2, format!("no digits follow `{}`", &self.text[start..start + 2]))
        })
    }

    /// `00:ff:01`, as OpenSSL prints it.
    fn colon_dump(&self, start: usize) -> Result<Option<Literal>, ReadError> {
        let is_byte = |word: &str| word.len() == 2 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
        let mut bytes = Vec::new();
        let mut rest = &self.text[start..];
        loop {
            let word = leading_word(rest);
            let position = self.text.len() - rest.len();
            let more = rest[word.len()..].strip_prefix(':');
            if bytes.is_empty() && !(is_byte(word) && more.is_some()) {
                return Ok(None);
            }
            if !is_byte(word) {
                let colon = bytes.last().map_or(start, |byte: &Span| byte.end);
                let span = if word.is_empty() { colon..colon + 1 } else { position..position + word.len() };
                return Err(ReadError::at(span, "two hex digits must follow each `:` of a dump"));
            }
            bytes.push(position..position + 2);
            match more {
                Some(more) => rest = more.trim_start(),
                None => return Ok(self.join(&bytes, 16)),
            }
        }
    }

    /// Where the digits at `start` end. A `_` or `'` may stand between two of them.
    fn digits_end(&self, start: usize, radix: u32) -> usize {
        let bytes = self.text.as_bytes();
        let is_digit = |position: usize| bytes.get(position).is_some_and(|&byte| char::from(byte).is_digit(radix));
        let mut end = start;
        while is_digit(end) || (end > start && matches!(bytes.get(end), Some(b'_' | b'\'')) && is_digit(end + 1)) {
            end += 1;
        }
        end
    }

    /// The runs of digits from `start` on that only white space divides.
    fn groups(&self, start: usize, radix: u32, only_first: bool) -> Vec<Span> {
        let mut groups: Vec<Span> = Vec::new();
        let mut next = start;
        loop {
            let end = self.digits_end(next, radix);
            let word = leading_word(&self.text[next..]);
            let is_name = self.variables.contains(word) || (word.len() > end - next && !self.is_digit_at(next));
            let is_base = self.text[end..].trim_start().starts_with('^') || self.text[end..].starts_with("**");
            if end == next || (!groups.is_empty() && (only_first || is_name || is_base)) {
                return groups;
            }
            groups.push(next..end);
            next = self.text.len() - self.text[end..].trim_start().len();
        }
    }

    /// `8,380,417`. A line may break after a comma.
    fn comma_groups(&self, start: usize) -> Option<Vec<Span>> {
        let mut end = self.digits_end(start, 10);
        let first = start..end;
        let has_short_start = (1..=3).contains(&first.len());
        let mut groups = vec![first];
        while let Some(rest) = self.text[end..].strip_prefix(',') {
            let rest = rest.trim_start_matches(' ').strip_prefix('\n').map_or(rest, str::trim_start);
            let next = self.text.len() - rest.len();
            if !has_short_start || self.digits_end(next, 10) != next + 3 {
                break;
            }
            end = next + 3;
            groups.push(next..end);
        }
        (groups.len() > 1).then_some(groups)
    }

    fn is_digit_at(&self, position: usize) -> bool {
        self.text[position..].starts_with(|c: char| c.is_ascii_digit())
    }

    fn is_bare_hex(&self, groups: &[Span]) -> bool {
        let digits = self.digits(groups);
        digits.len() >= BARE_HEX_DIGITS && digits.contains(|c: char| c.is_ascii_alphabetic())
    }

    /// Groups make one number if they are of one width, or are wrapped lines. `13 17` is neither.
    fn check_grouping(&self, groups: &[Span]) -> Result<(), ReadError> {
        let [first, middle @ .., last] = groups else { return Ok(()) };
        let width = middle.first().map_or(first.len().max(last.len()), Span::len);
        let is_regular = width >= 3
            && middle.iter().all(|group| group.len() == width)
            && first.len().max(last.len()) == width
            && (last.len() == width || !middle.is_empty());
        let is_wrapped = width >= WRAPPED_LINE_DIGITS || self.digits(groups).len() >= 2 * WRAPPED_LINE_DIGITS;
        if is_regular || is_wrapped {
            return Ok(());
        }
        Err(ReadError::at(first.start..last.end, "these digits may be one number or several")
            .with_help("remove the gaps, or put an operator in them"))
    }

    fn digits(&self, groups: &[Span]) -> String {
        groups.iter().flat_map(|group| self.text[group.clone()].chars()).filter(char::is_ascii_hexdigit).collect()
    }

    fn join(&self, groups: &[Span], radix: u32) -> Option<Literal> {
        Some(Literal { value: BigUint::parse_bytes(self.digits(groups).as_bytes(), radix)?, end: groups.last()?.end })
    }
}

/// Whether `letters` mark a literal's type in C, Java, JavaScript, Python 2, Rust or Sage. A lone `l` does not: it is
/// as likely to be a misread `1`.
pub(crate) fn is_type_suffix(letters: &str) -> bool {
    let width = letters.trim_start_matches('_').strip_prefix(['u', 'i', 'U']);
    matches!(letters, "n" | "L" | "r")
        || matches!(letters.to_ascii_lowercase().as_str(), "u" | "ul" | "ull" | "ll" | "lu" | "llu")
        || matches!(width, Some("8" | "16" | "32" | "64" | "128" | "256" | "size"))
}
