//! Splits Rust and Go into tokens, so that two texts can be compared whatever their comments and layout.
//!
//! Equal tokens must mean equal programs. So whatever the printers never write, and a compiler might read otherwise
//! than we do, is refused: raw strings, and anything but printable ASCII outside comments.

pub use crate::c::tokens::{Token, TokenError};

const OUTER_DOC: &str = "///";

/// Longest first.
const PUNCTUATORS: [&str; 29] = [
    "<<=", ">>=", "&^=", "...", "..=", "->", "=>", "<-", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
    "*=", "/=", "%=", "+=", "-=", "&=", "^=", "|=", "&^", "::", ":=",
];

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Rust,
    Go,
}

/// What can follow a doc comment wherever it opens a line of ours.
const ITEM_STARTS: [&str; 11] =
    ["#", "pub", "fn", "const", "static", "struct", "impl", "mod", "use", "type", "macro_rules"];

/// The tokens of Rust. A doc comment is an attribute, which most places refuse. So each run of them is a token,
/// unless it stands before an item.
pub fn rust(text: &str) -> Result<Vec<Token<'_>>, TokenError> {
    let mut all = split(text, Dialect::Rust)?;
    all.dedup_by(|next, last| next.text == OUTER_DOC && last.text == OUTER_DOC);
    let documents_an_item = |place: usize| {
        let before = place.checked_sub(1).map_or(";", |before| all[before].text);
        all[place].text == OUTER_DOC
            && ["{", "}", ";", "]"].contains(&before)
            && all.get(place + 1).is_some_and(|next| ITEM_STARTS.contains(&next.text))
    };
    Ok((0..all.len()).filter(|&place| !documents_an_item(place)).map(|place| all[place]).collect())
}

/// The token that stands for `comment`, if Rust reads it as documentation.
fn doc_token(comment: &str) -> Option<&'static str> {
    match comment.as_bytes() {
        [b'/', _, b'!', ..] => Some("//!"),
        [b'/', b'/', b'/', b'/', ..] | [b'/', b'*', b'*', b'*' | b'/', ..] => None,
        [b'/', b'/', b'/', ..] | [b'/', b'*', b'*', ..] => Some(OUTER_DOC),
        _ => None,
    }
}

/// The tokens of Go, with the semicolons that its compiler adds. A directive in a comment is a token.
pub fn go(text: &str) -> Result<Vec<Token<'_>>, TokenError> {
    split(text, Dialect::Go)
}

fn split(text: &str, dialect: Dialect) -> Result<Vec<Token<'_>>, TokenError> {
    let (mut rest, mut line, mut tokens) = (text, 1, Vec::<Token>::new());
    while let Some(first) = rest.chars().next() {
        let fail = |reason| TokenError { line, reason };
        let (length, is_token) = match first {
            ' ' | '\t' | '\r' | '\n' => (1, false),
            _ if rest.starts_with("//") => {
                let comment = rest.lines().next().unwrap_or(rest);
                (comment.len(), dialect == Dialect::Go && is_directive(&comment[2..]))
            }
            _ if rest.starts_with("/*") => (comment_length(rest, dialect).ok_or(fail("a comment never ends"))?, false),
            '"' if text[..text.len() - rest.len()].ends_with(|last| is_word(last) || last == '#') => {
                return Err(fail("a string has a prefix"));
            }
            '"' => (string_length(rest).ok_or(fail("a string does not end on its line"))?, true),
            '`' => return Err(fail("a raw string is not allowed")),
            '\'' => (quote_length(rest).ok_or(fail("a character is not understood"))?, true),
            _ if is_word(first) => (rest.find(|next| !is_word(next)).unwrap_or(rest.len()), true),
            '!'..='~' => (PUNCTUATORS.iter().find(|&mark| rest.starts_with(mark)).map_or(1, |mark| mark.len()), true),
            _ => return Err(fail("only printable ASCII is allowed outside comments")),
        };
        let piece = &rest[..length];
        if is_token {
            tokens.push(Token { text: piece, line });
        } else if let Some(text) = doc_token(piece).filter(|_| dialect == Dialect::Rust) {
            tokens.push(Token { text, line });
        } else if dialect == Dialect::Go && piece.contains('\n') && tokens.last().is_some_and(ends_statement) {
            tokens.push(Token { text: ";", line });
        }
        line += piece.matches('\n').count();
        rest = &rest[length..];
    }
    if dialect == Dialect::Go && tokens.last().is_some_and(ends_statement) {
        tokens.push(Token { text: ";", line });
    }
    Ok(tokens)
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_directive(comment: &str) -> bool {
    ["go:", "line ", "export ", "extern "].iter().any(|start| comment.starts_with(start))
        || comment.trim_start().starts_with("+build")
}

/// Whether Go ends a statement at a line break after this token.
fn ends_statement(token: &Token) -> bool {
    const OPEN_KEYWORDS: &str = "case chan const default defer else for func go goto if import interface map package range select struct \
         switch type var";
    let text = token.text;
    let is_operand = text.starts_with(|first| is_word(first) || first == '"' || first == '\'');
    is_operand && !OPEN_KEYWORDS.split(' ').any(|keyword| keyword == text)
        || [")", "]", "}", "++", "--"].contains(&text)
}

/// Rust's comments nest, and Go's do not.
fn comment_length(text: &str, dialect: Dialect) -> Option<usize> {
    let (bytes, mut depth, mut place) = (text.as_bytes(), 1, 2);
    while depth > 0 {
        match bytes.get(place..place + 2)? {
            b"*/" => (depth, place) = (depth - 1, place + 2),
            b"/*" if dialect == Dialect::Rust => (depth, place) = (depth + 1, place + 2),
            _ => place += 1,
        }
    }
    Some(place)
}

fn string_length(text: &str) -> Option<usize> {
    let mut characters = text.lines().next()?.char_indices().skip(1);
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next()?,
            (place, '"') => return Some(place + 1),
            _ => {}
        }
    }
}

/// A plain character, or the quote that opens a lifetime.
fn quote_length(text: &str) -> Option<usize> {
    match *text.as_bytes().get(1..3)? {
        [b' '..=b'[' | b']'..=b'~', b'\''] => Some(3),
        [b'a'..=b'z' | b'_', _] => Some(1),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str, dialect: Dialect) -> Vec<&str> {
        split(text, dialect).unwrap().iter().map(|token| token.text).collect()
    }

    #[test]
    fn comments_and_layout_do_not_count() {
        assert_eq!(texts("// a\nlet a = b /* c /* d */ */\r\n+ e;", Dialect::Rust), texts("let a=b+e;", Dialect::Rust));
        assert_eq!(texts("a := b + // c\n\td /* e /* */\n\nf()", Dialect::Go), texts("a:=b+d;f();", Dialect::Go));
    }

    #[test]
    fn layout_that_changes_the_meaning_does() {
        let pairs = [
            ("a := b\n-c", "a := b -c", Dialect::Go),
            ("a := b /*\n*/ -c", "a := b /* */ -c", Dialect::Go),
            ("//go:build ignore\npackage p", "package p", Dialect::Go),
            ("a & ^b", "a &^ b", Dialect::Go),
            ("/* /* */ a /* */ */ b", "a b", Dialect::Rust),
            ("'\"' a '\"'", "'\"' '\"'", Dialect::Rust),
            ("\"// a\"", "\"// b\"", Dialect::Rust),
        ];
        for (left, right, dialect) in pairs {
            assert_ne!(texts(left, dialect), texts(right, dialect));
        }
    }

    #[test]
    fn what_could_hide_code_is_refused() {
        for text in ["\nr\"a\\\"", "\nr#\"a\"#", "\n`a`", "\n/* a", "\n\"a\nb\"", "\n'\\''", "\na\u{2028}b"] {
            assert_eq!(rust(text).map(drop).map_err(|error| error.line), Err(2), "{text:?}");
        }
    }
}
