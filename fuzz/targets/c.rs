//! The reader of C gives a verdict on any text in the place of a generated source.

#![no_main]

use limbsmith_fuzz::text;

libfuzzer_sys::fuzz_target!(|data: &[u8]| text::check(data));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    text::mutate(data, size, room, seed)
});
