//! What Unicode characters, LaTeX commands and HTML stand for in ASCII.

/// The ASCII for an operator, a space or an invisible character.
pub(crate) fn symbol(c: char) -> Option<&'static str> {
    Some(match c {
        '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => "\n",
        '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{2061}' => "",
        '−' | '\u{2010}'..='\u{2015}' | '﹣' => "-",
        '×' | '·' | '⋅' | '∙' | '•' | '∗' | '✕' | '⨯' | '\u{2062}' => "*",
        '÷' | '∕' | '⁄' => "/",
        'ˆ' | '↑' => "^",
        '≪' => "<<",
        '≔' => "=",
        '“' | '”' | '`' => "\"",
        '‘' | '’' => "'",
        'ℤ' => "Z",
        'ℓ' => "ell",
        _ if c.is_whitespace() => " ",
        _ => return None,
    })
}

/// The ASCII character that `c` is, or is a full-width or mathematical form of.
pub(crate) fn plain(c: char) -> Option<char> {
    const LETTERS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    match u32::from(c) {
        0x21..=0x7e => Some(c),
        code @ 0xff01..=0xff5e => char::from_u32(code - 0xfee0),
        code @ 0x1d400..=0x1d6a3 => Some(LETTERS[(code - 0x1d400) as usize % 52].into()),
        code @ 0x1d7ce..=0x1d7ff => char::from_digit((code - 0x1d7ce) % 10, 10),
        _ => None,
    }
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
