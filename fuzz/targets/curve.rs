//! A curve that is accepted reads back from the text that a manifest records.

#![no_main]

use limbsmith::Curve;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    match Curve::from_toml(data, "curve") {
        Ok(curve) => {
            let again = Curve::from_toml(curve.to_toml(), "curve").unwrap();
            assert_eq!((again.form(), again.warnings()), (curve.form(), curve.warnings()));
        }
        Err(error) => assert!(!error.render("curve.toml").is_empty()),
    }
});
