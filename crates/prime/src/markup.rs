//! What Unicode characters, LaTeX commands and HTML stand for in ASCII.

/// The ASCII for a character that only the text of a prime has a use for.
pub(crate) fn symbol(c: char) -> Option<&'static str> {
    Some(match c {
        '≪' => "<<",
        '`' => "\"",
        'ℤ' => "Z",
        'ℓ' => "ell",
        _ => return None,
    })
}

pub(crate) fn superscript(c: char) -> Option<char> {
    translate(c, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵃᵇᵉᵏᵐˣ", "0123456789+-()nabekmx")
}

pub(crate) fn subscript(c: char) -> Option<char> {
    translate(c, "₀₁₂₃₄₅₆₇₈₉ₚ", "0123456789p")
}

fn translate(c: char, from: &str, to: &str) -> Option<char> {
    from.chars().zip(to.chars()).find(|&(known, _)| known == c).map(|(_, ascii)| ascii)
}

/// The ASCII for a LaTeX command, given without its backslash.
pub(crate) fn latex_command(name: &str) -> Option<&'static str> {
    Some(match name {
        "cdot" | "times" | "ast" => "*",
        "div" => "/",
        "ll" => "<<",
        "coloneqq" => "=",
        "frac" | "dfrac" | "tfrac" => " frac",
        "ell" => "ell",
        "F" => "F",
        "Z" => "Z",
        "_" => "_",
        "{" => "{",
        "}" => "}",
        "\\" => "\n",
        "," | ";" | ":" | " " | "quad" | "qquad" | "displaystyle" | "textstyle" => " ",
        "!" | "(" | ")" | "[" | "]" | "left" | "right" | "allowbreak" => "",
        "big" | "bigl" | "bigr" | "Big" | "Bigl" | "Bigr" | "bigg" | "biggl" | "biggr" => "",
        _ => return None,
    })
}

/// Whether a LaTeX command only changes how its argument looks.
pub(crate) fn is_latex_font(name: &str) -> bool {
    let style = name.strip_prefix("math").or(name.strip_prefix("text"));
    matches!(style, Some("" | "bb" | "bf" | "it" | "rm" | "sf" | "tt")) || matches!(name, "operatorname" | "mbox")
}

/// The ASCII for the HTML tag that `text` starts with, and the tag's length.
pub(crate) fn html_tag(text: &str) -> Option<(&'static str, usize)> {
    let inside = enclosed(text, '<', b'>')?;
    let ascii = match inside.split(' ').next()?.to_ascii_lowercase().as_str() {
        "sup" => "^(",
        "/sup" => ")",
        "sub" => "_",
        "br" | "br/" => "\n",
        name => match name.trim_start_matches('/') {
            "sub" | "i" | "b" | "p" | "em" | "strong" | "var" | "span" | "code" | "tt" | "math" | "wbr" => "",
            _ => return None,
        },
    };
    Some((ascii, inside.len() + 2))
}

/// The character for the HTML entity that `text` starts with, and the entity's length.
pub(crate) fn html_entity(text: &str) -> Option<(char, usize)> {
    let name = enclosed(text, '&', b';')?;
    let c = match name {
        "minus" | "ndash" => '-',
        "times" | "middot" | "sdot" => '*',
        "nbsp" | "thinsp" | "ensp" | "emsp" => ' ',
        "plus" => '+',
        "lt" => '<',
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((c, name.len() + 2))
}

/// The text between `open` and a nearby `close`. Looking only nearby keeps reading linear.
fn enclosed(text: &str, open: char, close: u8) -> Option<&str> {
    let rest = text.strip_prefix(open)?;
    Some(&rest[..rest.bytes().take(120).position(|byte| byte == close)?])
}
