//! The lines of a `.S` file, as the preprocessor and the assembler will see them.

use super::AssemblyError;

/// The lines that hold more than C comments, each with its number, and with single spaces between its words.
pub fn without_comments(text: &str) -> Result<Vec<(usize, String)>, AssemblyError> {
    let mut lines = Vec::new();
    let mut open_since = None;
    for (number, line) in (1..).zip(text.lines()) {
        // These join or split lines, even within a comment. A line of inline assembly ends in an escape and a quote.
        let escape = if line.trim_start().starts_with('"') && !line.contains('/') { "\\n\"" } else { "" };
        if line.strip_suffix(escape).unwrap_or(line).contains('\\')
            || line.contains("??/")
            || line.chars().any(|c| c.is_control() && c != '\t')
        {
            return Err(AssemblyError::new(number, "backslashes and control characters are not allowed"));
        }
        let (mut code, mut rest) = (String::new(), line);
        while !rest.is_empty() {
            if open_since.is_some() {
                let Some((_, after)) = rest.split_once("*/") else { break };
                (open_since, rest) = (None, after);
                code.push(' ');
            } else if let Some(after) = rest.strip_prefix("/*") {
                (open_since, rest) = (Some(number), after);
            } else if rest.starts_with("//") {
                // In strict C89 this is no comment, and the build fails. It must not swallow later lines instead.
                if rest.contains("/*") {
                    return Err(AssemblyError::new(number, "one comment opens within another"));
                }
                break;
            } else {
                let mut characters = rest.chars();
                code.extend(characters.next());
                rest = characters.as_str();
            }
        }
        let words: Vec<&str> = code.split_ascii_whitespace().collect();
        if !words.is_empty() {
            if open_since.is_some() {
                return Err(AssemblyError::new(number, "a comment after code must end on its line"));
            }
            lines.push((number, words.join(" ")));
        }
    }
    open_since.map_or(Ok(lines), |number| Err(AssemblyError::new(number, "this comment never ends")))
}

/// Takes the lines of `prelude` from `lines`, which are those of `text`.
pub fn match_prelude(
    lines: &mut impl Iterator<Item = (usize, String)>,
    prelude: &str,
    text: &str,
) -> Result<(), AssemblyError> {
    for (_, expected) in without_comments(prelude)? {
        let (number, line) = lines.next().unwrap_or_else(|| (text.lines().count(), String::new()));
        if line != expected {
            return Err(AssemblyError::new(number, format!("the prelude has been changed: expected `{expected}`")));
        }
    }
    Ok(())
}

/// The text between the brackets, if the line is one use of this macro.
pub fn macro_argument<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    line.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')
}

/// A decimal or hexadecimal number. A leading zero would mean octal, so it is refused.
pub fn number(text: &str) -> Option<i128> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = text.strip_prefix("0x").map_or((10, text), |rest| (16, rest));
    let is_octal = radix == 10 && digits.len() > 1 && digits.starts_with('0');
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !is_octal && !digits.starts_with('+'))?;
    Some(sign * i128::from(magnitude))
}
