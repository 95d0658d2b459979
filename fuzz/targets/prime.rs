//! Any text is a prime that prints as itself, or gets an error that can be shown.

#![no_main]

use limbsmith::Prime;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    match String::from_utf8_lossy(data).parse::<Prime>() {
        Ok(prime) => assert_eq!(prime.to_string().parse::<Prime>().unwrap().value(), prime.value()),
        Err(error) => assert!(!error.render().is_empty()),
    }
});
