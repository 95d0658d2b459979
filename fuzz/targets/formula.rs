//! A formula that is accepted reads back from the text that a manifest records.

#![no_main]

use limbsmith::Formula;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    match Formula::parse("step", &String::from_utf8_lossy(data)) {
        Ok(formula) => assert_eq!(Formula::parse("other", formula.text()).unwrap(), formula),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
