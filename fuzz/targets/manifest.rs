//! `check` on a damaged manifest fails, or else passes for the very field that the sources hold.

#![no_main]

use std::fs;

use limbsmith::Recorded;
use limbsmith_fuzz::{FIELDS, json};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let is_named = |name: &str| text.contains(&format!("\"{name}\""));
    let field = FIELDS.iter().find(|field| is_named(&field.generated.name)).unwrap_or(&FIELDS[0]);
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join(format!("{}.limbsmith.json", field.generated.name));
    fs::write(&path, data).unwrap();
    if Recorded::open(&path).and_then(|recorded| recorded.check(|file| Ok(field.text(file).into()))).is_ok() {
        let (found, truth) = (&limbsmith::generated_in(scratch.path()).unwrap()[0], &field.generated);
        assert_eq!((&found.prime.prime, found.word, found.limbs), (&truth.prime.prime, truth.word, truth.limbs));
    }
});

// Most changes of bytes break the syntax, and would never reach the checker.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    match json::damaged(&data[..size], seed).filter(|text| !seed.is_multiple_of(8) && text.len() <= room) {
        Some(text) => {
            data[..text.len()].copy_from_slice(&text);
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, room),
    }
});
