//! Undoes what editors, word processors and web pages do to text. Every reader of users' files starts here.
//!
//! ```
//! let text = limbsmith_text::decode(b"\xff\xfea\0=\0\x12\x221\0\r\0\n\0", 100)?;
//! assert_eq!(limbsmith_text::tidy(&text), "a=-1\n");
//! # Ok::<(), limbsmith_text::TextError>(())
//! ```

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// Why bytes are not taken as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    #[error("the file is longer than the limit of {} KiB", .0 / 1024)]
    TooLong(usize),
    #[error("the file has zero bytes, so it is not text, or is UTF-16 with no byte order mark; save it as UTF-8")]
    ZeroBytes,
}

/// All of `source`, or if it has more than `most` bytes, enough of it for [`decode`] to refuse.
pub fn read(source: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// As [`read`], for the file at `path`.
pub fn read_file(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    read(File::open(path)?, most)
}

/// UTF-8, or what a byte order mark says. Any other byte becomes U+FFFD, which a reader refuses outside a comment.
pub fn decode(bytes: &[u8], most: usize) -> Result<String, TextError> {
    if bytes.len() > most {
        return Err(TextError::TooLong(most));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') { Err(TextError::ZeroBytes) } else { Ok(text.into_owned()) }
}

/// `text` with each character as [`plain`] has it. Lines keep their numbers.
pub fn tidy(text: &str) -> String {
    text.replace("\r\n", "\n").chars().filter_map(plain).collect()
}

/// The ASCII that `character` stands for, or else itself. An invisible one gives `None`.
pub fn plain(character: char) -> Option<char> {
    Some(match character {
        // Old editors end a file with Ctrl-Z.
        '\u{1a}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{2061}' | '\u{feff}' => return None,
        '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
        _ if character.is_whitespace() => ' ',
        '−' | '\u{2010}'..='\u{2015}' | '﹣' => '-',
        '×' | '·' | '⋅' | '∙' | '•' | '∗' | '✕' | '⨯' | '\u{2062}' => '*',
        '÷' | '∕' | '⁄' => '/',
        'ˆ' | '↑' => '^',
        '≔' => '=',
        '“' | '”' | '„' => '"',
        '‘' | '’' => '\'',
        // Full-width and mathematical forms. Unicode would also turn a raised digit into a plain one, and lose a power.
        '\u{ff01}'..='\u{ff5e}' | '\u{1d400}'..='\u{1d7ff}' => std::iter::once(character).nfkc().next()?,
        _ => character,
    })
}
