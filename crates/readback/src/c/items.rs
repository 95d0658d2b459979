//! Splits a file into its top-level items, and says what the preprocessor may make of each.

use std::collections::BTreeSet;

use super::tokens::{self, DIRECTIVE, END_OF_DIRECTIVE, Token};
use super::{CError, File, Site};

/// The most ways in which the conditionals of one item may go.
const MAX_VARIANTS: usize = 16;
const MAX_CONDITIONAL_DEPTH: usize = 16;

/// The text that gives declarations C linkage in C++. A C compiler skips it.
const LINKAGE: [&[&str]; 3] = [&["extern", "\"C\"", "{"], &["extern", "\"C\""], &["}"]];

/// A directive, a declaration or a definition.
pub struct Item<'a> {
    pub file: File,
    pub tokens: Vec<Token<'a>>,
    /// Where the name that it declares stands among the tokens.
    name: Option<usize>,
    /// Whether it gives a function its body, or an object its value.
    pub is_definition: bool,
}

/// What a directive does to the nesting of conditionals.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    If,
    Elif,
    Else,
    Endif,
}

impl Turn {
    fn of(directive: &[Token]) -> Option<Self> {
        match directive.get(1)?.text {
            "if" | "ifdef" | "ifndef" => Some(Self::If),
            "elif" => Some(Self::Elif),
            "else" => Some(Self::Else),
            "endif" => Some(Self::Endif),
            _ => None,
        }
    }
}

/// The directive that `tokens` start with, if they do.
fn directive<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    tokens.first().filter(|first| first.text == DIRECTIVE)?;
    Some(&tokens[..=tokens.iter().position(|token| token.text == END_OF_DIRECTIVE)?])
}

/// Whether `text` is a name, and none of those that C keeps for keywords and for the compiler.
pub fn is_identifier(text: &str) -> bool {
    is_name(text) && !matches!(text.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

impl<'a> Item<'a> {
    pub fn name(&self) -> Option<&'a str> {
        self.name.map(|place| self.tokens[place].text)
    }

    pub fn site(&self) -> Site {
        Site { file: self.file, line: self.tokens[0].line }
    }

    /// What follows the `#`, if this is a directive other than a conditional.
    pub fn command(&self) -> Option<&[Token<'a>]> {
        let whole = directive(&self.tokens).filter(|whole| Turn::of(whole).is_none())?;
        Some(&whole[1..whole.len() - 1])
    }

    /// The tokens for each choice of branches. No condition is evaluated: any branch may be taken.
    pub fn variants(&self) -> Result<Vec<Vec<Token<'a>>>, CError> {
        branch(&mut &self.tokens[..]).ok_or_else(|| self.site().error("its conditionals go too many ways"))
    }
}

/// The variants of the text up to the end of this branch, which `rest` then skips.
fn branch<'a>(rest: &mut &[Token<'a>]) -> Option<Vec<Vec<Token<'a>>>> {
    let mut variants = vec![Vec::new()];
    loop {
        let plain = rest.split_off(..rest.iter().position(|token| token.text == DIRECTIVE).unwrap_or(rest.len()))?;
        variants.iter_mut().for_each(|variant| variant.extend_from_slice(plain));
        if directive(rest).and_then(Turn::of) != Some(Turn::If) {
            return Some(variants);
        }
        let (mut choices, mut has_else) = (Vec::new(), false);
        loop {
            match Turn::of(rest.split_off(..directive(rest)?.len())?)? {
                Turn::Endif => break,
                turn => has_else |= turn == Turn::Else,
            }
            choices.extend(branch(rest)?);
        }
        choices.extend((!has_else).then(Vec::new));
        if variants.len() * choices.len() > MAX_VARIANTS {
            return None;
        }
        let joined = variants.iter().flat_map(|start| choices.iter().map(move |end| [&start[..], end].concat()));
        variants = joined.collect();
    }
}

/// The items of `text`. Each conditional lies within one item, or holds whole items.
pub fn split(text: &str, file: File) -> Result<Vec<Item<'_>>, CError> {
    let tokens = tokens::split(text).map_err(|error| Site { file, line: error.line }.error(error.reason))?;
    let (mut rest, mut items, mut open) = (&tokens[..], Vec::new(), 0usize);
    while let Some(first) = rest.first() {
        let (length, name, is_definition) = match (linkage(rest), directive(rest)) {
            (Some(length), _) => (length, None, false),
            (None, Some(whole)) => {
                open = match (Turn::of(whole), open) {
                    (None, _) | (Some(Turn::Elif | Turn::Else), 1..) => open,
                    (Some(Turn::If), _) => open + 1,
                    (Some(Turn::Endif), 1..) => open - 1,
                    (Some(_), 0) => return Err(Site { file, line: first.line }.error("no #if is open here")),
                };
                (whole.len(), None, false)
            }
            (None, None) => declaration(rest).map_err(|(line, reason)| Site { file, line }.error(reason))?,
        };
        items.push(Item { file, tokens: rest[..length].to_vec(), name, is_definition });
        rest = &rest[length..];
    }
    if open > 0 { Err(Site { file, line: text.lines().count() }.error("an #if never ends")) } else { Ok(items) }
}

/// The length of the group for C++ that `tokens` start with.
fn linkage(tokens: &[Token]) -> Option<usize> {
    LINKAGE.iter().find_map(|inside| {
        let (before, after) =
            ([DIRECTIVE, "ifdef", "__cplusplus", END_OF_DIRECTIVE], [DIRECTIVE, "endif", END_OF_DIRECTIVE]);
        let group = [&before[..], inside, &after].concat();
        tokens.get(..group.len())?.iter().map(|token| &token.text).eq(&group).then_some(group.len())
    })
}

/// The length of the declaration that `tokens` start with, the place of its name, and whether it is a definition.
fn declaration(tokens: &[Token]) -> Result<(usize, Option<usize>, bool), (usize, &'static str)> {
    let (mut place, mut depth, mut name, mut is_definition, mut is_function) = (0, 0usize, None, false, false);
    // The depth of brackets at each open conditional.
    let mut conditionals = Vec::new();
    while let Some(&Token { text, line }) = tokens.get(place) {
        if let Some(whole) = directive(&tokens[place..]) {
            match Turn::of(whole).ok_or((line, "only conditionals may stand within a declaration"))? {
                Turn::If if conditionals.len() < MAX_CONDITIONAL_DEPTH => conditionals.push(depth),
                Turn::Elif | Turn::Else if conditionals.last() == Some(&depth) => {}
                Turn::Endif if conditionals.last() == Some(&depth) => _ = conditionals.pop(),
                _ => return Err((line, "a conditional must hold whole statements or whole declarations")),
            }
            place += whole.len();
            continue;
        }
        let before = place.checked_sub(1).map_or("", |before| tokens[before].text);
        if depth == 0 {
            // Brackets around the name of a function keep a macro of that name from expanding.
            let ahead: Vec<&str> = tokens[place..].iter().take(4).map(|token| token.text).collect();
            if name.is_none() && matches!(ahead[..], ["(", own, ")", "("] if is_identifier(own)) {
                name = Some(place + 1);
            } else if name.is_none() && matches!(text, "(" | "[" | "=" | ";" | ",") && is_identifier(before) {
                name = Some(place - 1);
            }
            is_function |= text == "{" && before == ")";
            is_definition |= is_function || text == "=";
        }
        match text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1).ok_or((line, "this bracket closes nothing"))?,
            _ => {}
        }
        place += 1;
        if depth == 0 && (text == ";" || is_function) {
            let whole = conditionals.is_empty().then_some((place, name, is_definition));
            return whole.ok_or((line, "a declaration ends within its own conditional"));
        }
    }
    Err((tokens[0].line, "this declaration never ends"))
}

/// The tokens that must be matched: all but the definitions of `read`, of which only the start and the directives stay.
pub fn unread_tokens<'a>(text: &'a str, file: File, read: &BTreeSet<String>) -> Result<Vec<Token<'a>>, CError> {
    let mut kept = Vec::new();
    for item in split(text, file)? {
        let name = item.name.filter(|&name| item.is_definition && read.contains(item.tokens[name].text));
        let mut in_directive = false;
        for (place, token) in item.tokens.iter().enumerate() {
            in_directive |= token.text == DIRECTIVE;
            kept.extend((in_directive || name.is_none_or(|name| place <= name)).then_some(token));
            in_directive &= token.text != END_OF_DIRECTIVE;
        }
    }
    Ok(kept)
}
