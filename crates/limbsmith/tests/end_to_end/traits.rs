//! Rust's traits: its own, and those of other crates.

use std::fs;
use std::process::Command;

use crate::languages::generate;
use crate::support::{finish, run};

#[test]
fn rust_constants_and_the_traits_of_ff_work() {
    let scratch = generate("field goldilocks --lang rust --traits ff");
    let manifest = "[package]\nname = \"user\"\nedition = \"2021\"\n\n[[bin]]\nname = \"user\"\npath = \"main.rs\"\n\n\
                    [dependencies]\nff = { version = \"0.14\", default-features = false }\nrand_core = \"0.10\"\n\
                    subtle = \"2\"\n\n[workspace]\n";
    fs::write(scratch.path().join("Cargo.toml"), manifest).unwrap();
    fs::write(scratch.path().join("main.rs"), include_str!("languages/user.rs.in")).unwrap();
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/traits");
    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        finish(cargo.args(arguments).env("CARGO_TARGET_DIR", target).current_dir(scratch.path()), "").success()
    };
    assert_eq!(cargo(&["run", "--quiet"]), "0x0000000000000007\n");
    cargo(&["clippy", "--quiet", "--", "--deny", "warnings"]);
    run(scratch.path(), "check f").success();
}

#[test]
fn test_covers_the_traits_of_groups() {
    let scratch = generate("curve p192 --lang rust --traits ff-0.13,group,zeroize --optimize size");
    let report = run(scratch.path(), "test f --only traits").success();
    assert!(report.contains("ff 0.13, group 0.13") && report.contains("agree with the plain API"), "{report}");
    // The crate's windows need a spare byte for the top carry of these scalars.
    let text = fs::read_to_string(scratch.path().join("f/f.rs")).unwrap();
    assert!(text.contains("impl WnafGroup") && text.contains("ScalarRepr(pub [u8; 25])"));
}

#[test]
fn a_preset_has_its_usual_generator_and_names_a_dispute() {
    let scratch = tempfile::tempdir().unwrap();
    let summary = run(scratch.path(), "field bn254-scalar --lang rust --compat arkworks").success();
    assert!(summary.contains("is 5") && summary.contains("halo2curves has 7"), "{summary}");
    run(scratch.path(), "check bn254_scalar").success();
}
