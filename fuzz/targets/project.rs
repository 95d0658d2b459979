//! Any `limbsmith.toml` is read, or gets an error that can be shown. Nothing is generated.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // A project names other files. Without a slash or an escape, it can reach only those that `fuzz/run` provides.
    if data.contains(&b'/') || data.contains(&b'\\') {
        return;
    }
    let path = limbsmith_fuzz::folders().join("project/limbsmith.toml");
    if let Err(error) = limbsmith::Project::parse(&String::from_utf8_lossy(data), path) {
        assert!(!error.to_string().is_empty());
    }
});
