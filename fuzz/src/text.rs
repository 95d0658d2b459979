//! An input here is the name of a generated file, and from the next line on the text that takes its place.

use std::sync::LazyLock;

use limbsmith::Recorded;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use crate::{FIELDS, Field, folders};

const NUMBERS: [&str; 9] =
    ["0", "1", "64", "128", "65536", "2147483648", "4294967296", "0x7fffffffffffffff", "0xffffffffffffffff"];

static PROOFS: LazyLock<Vec<Recorded>> = LazyLock::new(|| {
    let open =
        |field: &Field| Recorded::open(folders().join(format!("fields/{}.limbsmith.json", field.generated.name)));
    FIELDS.iter().map(open).collect::<Result<_, _>>().unwrap()
});

/// Whether a wrong text is refused is for the mutation tests. Here the readers must only come to an end.
pub fn check(data: &[u8]) {
    let input = String::from_utf8_lossy(data);
    let Some((name, text)) = input.split_once('\n') else { return };
    if let Some((field, recorded)) = FIELDS.iter().zip(&*PROOFS).find(|(field, _)| !field.text(name).is_empty()) {
        _ = recorded.check(|file| Ok(if file == name { text } else { field.text(file) }.into()));
    }
}

/// Changes a word or a line, or else leaves it to libFuzzer to change bytes.
pub fn mutate(data: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    match edited(&data[..size], seed).filter(|text| text.len() <= room) {
        Some(text) => {
            data[..text.len()].copy_from_slice(&text);
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, room),
    }
}

fn edited(text: &[u8], seed: u32) -> Option<Vec<u8>> {
    let rng = &mut SmallRng::seed_from_u64(seed.into());
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces: Vec<&[u8]> = match rng.random_range(0..4) {
        0 => return None,
        1 => text.split_inclusive(|&byte| byte == b'\n').collect(),
        _ => text.chunk_by(|a, b| is_word(a) && is_word(b)).collect(),
    };
    let visible = || (1..pieces.len()).filter(|&i| !pieces[i].trim_ascii().is_empty());
    let place = visible().choose(rng)?;
    // What stands nearby is likely to be in scope.
    let other = pieces[visible().filter(|i| i.abs_diff(place) < 200).choose(rng)?];
    match rng.random_range(0..8) {
        _ if pieces[place][0].is_ascii_digit() => pieces[place] = NUMBERS.choose(rng)?.as_bytes(),
        0 => _ = pieces.remove(place),
        1 => pieces.insert(place, other),
        2 => _ = pieces.splice(place..place, vec![pieces[place]; 1 << rng.random_range(0..14)]),
        _ => pieces[place] = other,
    }
    Some(pieces.concat())
}
