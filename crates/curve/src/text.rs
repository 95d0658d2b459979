//! Undoes what editors and word processors do to a file. Lines keep their numbers.

use crate::{CurveError, MAX_FILE_BYTES};

pub(crate) fn clean(file: &[u8]) -> Result<String, CurveError> {
    if file.len() > MAX_FILE_BYTES {
        return Err(CurveError::new(format!("the file is longer than the limit of {} KiB", MAX_FILE_BYTES / 1024)));
    }
    let plain = |character: char| match character {
        '\u{feff}' | '\u{200b}' | '\u{2060}' | '\u{1a}' => None,
        '\r' => Some('\n'),
        '\u{2010}'..='\u{2013}' | '−' | '﹣' | '－' => Some('-'),
        '“' | '”' | '„' => Some('"'),
        '‘' | '’' => Some('\''),
        '\n' => Some('\n'),
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    };
    Ok(decode(file).replace("\r\n", "\n").chars().filter_map(plain).collect())
}

/// What is neither UTF-8 nor UTF-16 can only be of use in a comment, so it is replaced.
fn decode(file: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&file.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect::<Vec<_>>())
    };
    match file {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(file).into_owned(),
    }
}
