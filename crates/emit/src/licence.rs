//! Prints the text of `--header` as a comment. None of it can become code, or an order to a compiler.

/// The comment for C and assembly, and a blank line.
pub fn block_comment(text: &str) -> String {
    let line = |line: String| {
        // Compilers act on a backslash even in a comment, and read `??/` as one. The full-width form looks the same.
        let line = spaced(&line, |before, next| matches!((before, next), ('*', '/') | ('/', '*') | ('?', '?')));
        format!(" * {}", line.replace('\\', "＼")).trim_end().to_owned() + "\n"
    };
    format!("/*\n{} */\n\n", lines(text).map(line).collect::<String>())
}

/// The comment for Rust and Go, and a blank line.
pub fn line_comments(text: &str) -> String {
    // To Go, a comment that starts with `+build` says on which systems to compile the file.
    let line = |line: String| format!("// {}", line.replace("+build", "+ build")).trim_end().to_owned() + "\n";
    lines(text).map(line).collect::<String>() + "\n"
}

/// The lines of `text`, without the characters that end a line or turn its direction for only some readers.
fn lines(text: &str) -> impl Iterator<Item = String> {
    let is_hidden = |character: char| {
        character.is_control() && character != '\t'
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    text.lines().map(move |line| line.replace(is_hidden, " ").trim_end().into())
}

/// `line` with a space between each two characters that `must_part`.
fn spaced(line: &str, must_part: impl Fn(char, char) -> bool) -> String {
    line.chars().fold(String::new(), |mut text, next| {
        text.extend(text.chars().next_back().filter(|&before| must_part(before, next)).map(|_| ' '));
        text.push(next);
        text
    })
}
