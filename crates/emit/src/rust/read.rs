//! Finds the assembly in the tokens of a Rust file.
//!
//! It need not be strict: the file is then printed again around what was found, and must have the same tokens.

use limbsmith_readback::x86::{Block, Form, Line, Variable};

use super::assembly::{CALL, INPUTS, module_name};
use crate::blocks::Assembly;
use crate::tokens::Token;

/// The assembly of `functions`, which stand in this order.
pub fn assembly(tokens: &[Token], functions: &[String], is_aarch64: bool) -> Result<Assembly, String> {
    if functions.is_empty() {
        return Ok(Assembly::default());
    }
    let mut rest = after(tokens, &["mod", module_name(is_aarch64)]).ok_or("the assembly is missing")?;
    let mut words = Vec::new();
    if is_aarch64 {
        let list = after(rest, &["static", "WORDS"]).and_then(|rest| after(rest, &["=", "["]));
        rest = list.ok_or("the assembly's constants are missing")?;
        words.extend(rest.iter().take_while(|token| token.text != "]").filter_map(|token| number(token.text)));
    }
    let mut blocks = Vec::new();
    for function in functions {
        let missing = || format!("the assembly of {function} is missing");
        let (is_naked, arguments) = next_macro(&mut rest).ok_or_else(missing)?;
        let form = if is_naked || is_aarch64 { Form::SystemV } else { Form::Inline };
        let mut block =
            Block { function: function.into(), form, lines: Vec::new(), variables: Vec::new(), words: Vec::new() };
        add(&mut block, arguments);
        let mut ahead = rest;
        if let Some((false, call @ [Token { text: CALL, .. }, ..])) =
            next_macro(&mut ahead).filter(|_| is_naked && !is_aarch64)
        {
            (block.form, rest) = (Form::Called, ahead);
            add(&mut block, &call[1..]);
        }
        blocks.push(block);
    }
    Ok(Assembly { is_aarch64, blocks, words })
}

/// Whether the next `asm!` is naked, and its arguments before the options. `rest` moves past them.
fn next_macro<'t, 'a>(rest: &mut &'t [Token<'a>]) -> Option<(bool, &'t [Token<'a>])> {
    let start = rest.windows(2).position(|pair| pair[0].text.ends_with("asm") && pair[1].text == "!")?;
    let (is_naked, arguments) = (rest[start].text == "naked_asm", rest.get(start + 3..)?);
    let (own, others) = arguments.split_at(arguments.iter().position(|token| token.text == "options")?);
    *rest = others;
    Some((is_naked, own))
}

fn add(block: &mut Block, arguments: &[Token]) {
    for argument in arguments.split(|token| token.text == ",") {
        match argument {
            [Token { text: "\".p2align 6\"" | "\"ret\"", .. }] => {}
            [Token { text, line }] => {
                block.lines.push(Line { number: *line, text: text.trim_matches('"').into(), ..Line::default() });
            }
            [Token { text: "constants", .. }, rows @ ..] => {
                block
                    .words
                    .extend(rows.iter().flat_map(|row| row.text.trim_matches('"').split(", ")).filter_map(number));
            }
            _ => block.variables.extend(variable(&argument.iter().map(|token| token.text).collect::<Vec<_>>())),
        }
    }
}

fn after<'t, 'a>(tokens: &'t [Token<'a>], texts: &[&str]) -> Option<&'t [Token<'a>]> {
    let start =
        tokens.windows(texts.len()).position(|run| run.iter().map(|token| token.text).eq(texts.iter().copied()));
    Some(&tokens[start? + texts.len()..])
}

fn number(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or(text.parse(), |digits| u64::from_str_radix(digits, 16)).ok()
}

fn variable(operand: &[&str]) -> Option<Variable> {
    let (name, rest) = match operand {
        [name, "=", _, "(", "reg", ")", rest @ ..] | [_, "(", name, ")", rest @ ..] => (name.trim_matches('"'), rest),
        _ => return None,
    };
    let param = |input: &str| Some(INPUTS.iter().position(|&known| known == input)? + 1);
    let start = match rest {
        [input, ".", "limb", "[", limb, ..] => Some((param(input)?, Some(limb.parse().ok()?))),
        [input, ".", ..] => Some((param(input)?, None)),
        _ => None,
    };
    let result = rest.last()?.strip_prefix('r').and_then(|limb| limb.parse().ok());
    Some(Variable { name: name.into(), start, result })
}
