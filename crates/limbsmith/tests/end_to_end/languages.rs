//! Rust and Go: their results, their lints, their APIs as users meet them, and what `check` makes of their text.

use std::fs;
use std::path::Path;

use crate::support::{command, finish, run, tool};

const STEP: &str = "in X z\nout type w\ntype = (X + z)^2\nw = X*z - 121666*type\n";

/// Generates into the folder `f` of a new scratch folder.
pub fn generate(arguments: &str) -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("my_step.txt"), STEP).unwrap();
    run(scratch.path(), &format!("{arguments} --name f")).success();
    scratch
}

#[track_caller]
pub fn passes(folder: &Path, methods: &str, rust_flags: &str) {
    let report =
        finish(command(folder, &format!("test f --only {methods}")).env("RUSTFLAGS", rust_flags), "").success();
    assert!(report.contains("agree with big integers") && !report.contains("not called"), "{report}");
}

/// As a module of a `no_std` crate, and under `include!`.
pub fn lint_rust(folder: &Path) {
    let root = "//! A user.\n#![no_std]\n\n/// A field.\npub mod f {\n    include!(\"f/f.rs\");\n}\n";
    fs::write(folder.join("lib.rs"), root).unwrap();
    let clippy = "clippy-driver --edition 2024 --crate-type lib --emit metadata --check-cfg cfg() -D warnings -D missing_docs lib.rs";
    assert_eq!(tool(folder, clippy), "");
    assert_eq!(tool(folder, "rustfmt --edition 2024 --check f/f.rs"), "");
}

pub fn lint_go(folder: &Path) {
    fs::write(folder.join("go.mod"), "module user\n\ngo 1.18\n").unwrap();
    assert_eq!(tool(folder, "gofmt -d f"), "");
    assert_eq!(tool(folder, "go vet ./f"), "");
}

#[test]
fn rust_agrees_with_big_integers_in_debug_and_release() {
    let scratch = generate("field 2^89-1 --lang rust --word 32 --ext 2 --formula my_step.txt");
    lint_rust(scratch.path());
    passes(scratch.path(), "results", "");
}

#[test]
fn rust_with_rolled_loops_and_short_words_agrees() {
    let scratch = generate("field 2^64-2^32+1 --lang rust --word 16 --optimize size");
    lint_rust(scratch.path());
    passes(scratch.path(), "results", "-Copt-level=0");
}

#[test]
fn a_rust_curve_with_assembly_agrees() {
    let scratch = generate("curve p192 --lang rust --signatures --target x86-64 --formula my_step.txt");
    lint_rust(scratch.path());
    let text = fs::read_to_string(scratch.path().join("f/f.rs")).unwrap();
    assert!(text.contains(" asm!(") && text.contains("naked_asm!("));
    if cfg!(target_arch = "x86_64") {
        passes(scratch.path(), "results", "-Copt-level=0");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn optimised_rust_has_no_branch_on_a_secret() {
    passes(generate("field 2^128-159 --lang rust").path(), "results,taint", "-Copt-level=3");
}

#[test]
fn go_agrees_with_big_integers() {
    for arguments in ["field 2^89-1 --word 32 --optimize size", "field 2^130-5 --strategy montgomery"] {
        let scratch = generate(&format!("{arguments} --lang go"));
        lint_go(scratch.path());
        passes(scratch.path(), "results", "");
    }
}

#[test]
fn portable_go_has_one_kernel_for_fp2_only_while_that_is_short() {
    for (prime, is_one_kernel) in [("5*2^248-1", true), ("65*2^376-1", false)] {
        let scratch = generate(&format!("field {prime} --lang go --ext 2 --only fe2_mul"));
        let text = fs::read_to_string(scratch.path().join("f/f.go")).unwrap();
        assert_eq!(text.contains("func fe2Product("), is_one_kernel, "{prime}");
    }
}

#[test]
fn a_go_curve_agrees_and_does_not_allocate() {
    let scratch = generate("curve p192 --lang go --signatures --ext 2 --formula my_step.txt");
    lint_go(scratch.path());
    passes(scratch.path(), "results", "");
    fs::write(scratch.path().join("main.go"), include_str!("languages/user.go")).unwrap();
    assert_eq!(tool(scratch.path(), "go run ."), "0 allocations\n");
}

#[test]
fn signing_and_verifying_each_stand_alone() {
    let parts = [("p192", "ecdsa_sign"), ("p192", "ecdsa_verify_vartime"), ("ed25519", "eddsa_verify_vartime")];
    for (curve, only) in parts.into_iter().chain([("ed25519", "eddsa_key_pair,eddsa_sign")]) {
        let arguments = format!("curve {curve} --signatures --only {only} --optimize size");
        lint_rust(generate(&format!("{arguments} --lang rust")).path());
        let scratch = generate(&format!("{arguments} --lang go"));
        lint_go(scratch.path());
        passes(scratch.path(), "results", "");
    }
}

#[test]
fn go_values_work_as_zeros_in_json_and_in_overlapping_slices() {
    for curve in ["p192", "edwards25519"] {
        let scratch = generate(&format!("curve {curve} --lang go --ext 2 --optimize size"));
        lint_go(scratch.path());
        fs::write(scratch.path().join("main.go"), include_str!("languages/values.go")).unwrap();
        assert_eq!(tool(scratch.path(), "go run ."), "");
    }
}

/// Replaces the first `old` after `place` in `file`, checks the folder, and puts the file back.
pub fn check_edited(folder: &Path, file: &str, place: &str, old: &str, new: &str) -> crate::support::Outcome {
    let (path, text) = (folder.join("f").join(file), fs::read_to_string(folder.join("f").join(file)).unwrap());
    let (before, after) = text.split_at(text.find(place).unwrap());
    assert!(after.contains(old), "{old:?} is not there");
    fs::write(&path, before.to_owned() + &after.replacen(old, new, 1)).unwrap();
    let outcome = run(folder, "check f --json");
    fs::write(&path, text).unwrap();
    outcome
}

#[test]
fn check_matches_go_token_by_token() {
    let scratch = generate("field 2^61-1 --lang go");
    let edited = |old, new| check_edited(scratch.path(), "f.go", "", old, new);
    let report = edited("func mul(", "/* A remark. */ func  mul(").json();
    assert_eq!(report["files"][0]["status"], "matched");
    assert!(report["functions"].as_array().unwrap().iter().all(|function| function["status"] == "matched"));
    edited("0x1fffffffffffffff", "0x1ffffffffffffffe").fails(1, "where the generated program has");
    edited("package f", "//go:build ignore\npackage f").fails(1, "go:build");
}

#[test]
fn check_proves_the_assembly_in_rust() {
    let scratch = generate("field 2^128-159 --lang rust --target x86-64-adx --ext 2");
    let edited = |place, old, new| check_edited(scratch.path(), "f.rs", place, old, new);
    for place in [" asm!(\n", "naked_asm!(\n"] {
        let report = edited(place, "\",\n", "\", \"nop\", // A remark.\n").json();
        let status = |name: &str| {
            let functions = report["functions"].as_array().unwrap();
            functions.iter().find(|function| function["name"] == name).unwrap()["status"].clone()
        };
        assert_eq!([status("f_mul"), status("f_select")], ["proved", "matched"]);
        edited(place, "\"adc ", "\"add ").fails(1, "departs from the proved kernel");
        edited(place, "\"adc ", "\"nop; adc ").fails(1, "no operand");
        edited(place, "\"adc ", "\"ret\", \"adc ").fails(1, "where the generated program has");
    }
    edited(" asm!(\n", "a.limb[0]", "a.limb[1]").fails(1, "departs from the proved kernel");
    edited(" asm!(\n", "=> r0", "=> _").fails(1, "");
    edited(" asm!(\n", "\",\n", "\", \"mov %rax, %rbx\",\n").fails(1, "no operand");
    edited(" asm!(\n", "nostack", "nostack, preserves_flags").fails(1, "where the generated program has");
    edited("naked_asm!(\n", "\"ret\"", "\"xor %ebx, %ebx\", \"ret\"").fails(1, "%rbx is changed");
    edited("fn mul(a", "has_bmi2_and(", "has_bmi2_and(false && ").fails(1, "where the generated program has");
    edited("fn mul_portable", "a.limb[0]", "a.limb[1]").fails(1, "where the generated program has");
}

#[test]
fn what_a_language_lacks_is_refused() {
    let scratch = tempfile::tempdir().unwrap();
    for name in ["loop", "element"] {
        fs::write(scratch.path().join(format!("{name}.txt")), STEP).unwrap();
    }
    let refusals = [
        ("field 13 --lang go --word 16", "a word in Go has 64 or 32 bits"),
        ("field 13 --lang go --target cortex-m4", "Go has no assembly"),
        ("field 13 --package other", "--package"),
        ("field 13 --lang rust --traits ff,ff-0.13", "0.13"),
        ("field 13 --lang rust --traits group", "--traits group is for"),
        ("field 13 --lang go --name func", "a Go package cannot have the name"),
        ("field 13 --lang rust --name match", "a Rust module cannot have the name"),
        ("field 13 --lang go --formula element.txt", "`Element` in Go"),
        ("field 13 --lang rust --formula loop.txt", "`loop` in Rust"),
        ("field 13 --lang go --lanes 4", "--lanes"),
        ("field p256 --lang rust --compat fiat --target x86-64", "const fn"),
        ("field 13 --traits ff", "--traits is for --lang rust"),
        ("field 13 --lang rust --generator 2", "only --traits ff"),
        ("field 13 --lang rust --traits ff --generator 5", "does not generate"),
        ("field 13 --lang rust --traits ff --scalar-generator 2", "of a curve"),
    ];
    for (arguments, cause) in refusals {
        run(scratch.path(), arguments).fails(2, cause);
    }
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 2);
}
