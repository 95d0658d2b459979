//! A folder that passes must build, whatever else is in it and whoever else writes to it.

use std::fs;

use crate::support::{command, run, snapshot};

#[test]
fn assembly_that_is_left_from_another_target_fails_the_checks() {
    let scratch = tempfile::tempdir().unwrap();
    let here = scratch.path();
    fs::write(here.join("limbsmith.toml"), "[[field]]\nprime = \"2^127 - 1\"\nname = \"f\"\n").unwrap();
    run(here, "build").success();
    run(here, "field 2^127-1 --name f --target x86-64 --out other").success();
    fs::copy(here.join("other/f_x86_64.S"), here.join("f/f_x86_64.S")).unwrap();
    run(here, "check f").fails(1, "f_x86_64.S: it is no file of f");

    let stale = run(here, "build --check");
    assert!(stale.status == 1 && stale.stderr.contains("build --force") && stale.stderr.contains("f_x86_64.S"));
    run(here, "build").fails(2, "--force");
    run(here, "build --force").success();
    run(here, "check f").success();

    fs::remove_file(here.join("f/f.h")).unwrap();
    assert!(run(here, "build --check").stderr.contains("`limbsmith build` mends them"));
}

#[test]
fn a_doc_comment_passes_only_where_rust_takes_one() {
    let scratch = tempfile::tempdir().unwrap();
    run(scratch.path(), "field 2^61-1 --name f --lang rust").success();
    let (path, check) = (scratch.path().join("f/f.rs"), || run(scratch.path(), "check f"));
    let text = fs::read_to_string(&path).unwrap();
    let insert = |before: &str, comment: &str| {
        fs::write(&path, text.replacen(before, &format!("{comment}{before}"), 1)).unwrap()
    };
    for (before, comment) in
        [("\n}\n", "\n/// Dangling."), ("\n}\n", "/** Dangling. */"), ("pub fn square", "//! Inner.\n")]
    {
        insert(before, comment);
        check().fails(1, "stands where");
    }
    for (before, comment) in [("\n}\n", "\n//// Plain."), ("\n}\n", "/**/"), ("pub fn square", "/// More.\n")] {
        insert(before, comment);
        check().success();
    }
}

#[test]
fn a_macro_that_is_never_defined_is_refused() {
    let scratch = tempfile::tempdir().unwrap();
    run(scratch.path(), "curve x25519 --name f --target x86-64-dispatch --ladder vector").success();
    let path = scratch.path().join("f/f.c");
    let text = fs::read_to_string(&path).unwrap();
    for (from, to, cause) in [
        ("F_ASSEMBLY uint32_t f_has_vectors", "F_MISSING uint32_t f_has_vectors", "F_MISSING is never defined"),
        ("uint32_t f_has_vectors(void)", "uint64_t f_has_vectors(void)", "another signature"),
        ("f_mul_asm(r, a, b);", "f_mul_asm(r, a, a);", "departs"),
        ("f_add_asm(r, a, b);", "f_sub_asm(r, a, b);", "departs"),
    ] {
        assert!(text.contains(from), "{from}");
        fs::write(&path, text.replacen(from, to, 1)).unwrap();
        run(scratch.path(), "check f").fails(1, cause);
    }
}

#[test]
fn fields_that_could_not_be_built_together_cannot_share_a_folder() {
    for (first, second, cause) in [
        ("field 17 --name a --lang go", "field 19 --name b --lang go", "two Go packages"),
        ("field 17 --name a", "field 19 --name A", "if case is ignored"),
        ("field 17 --name a --ext 2", "field 19 --name a_fe2", "both define a_fe2_"),
        ("curve p192 --name a --optimize size", "field 19 --name a_scalar", "both define A_SCALAR_BYTES"),
    ] {
        let scratch = tempfile::tempdir().unwrap();
        let here = scratch.path();
        run(here, &format!("{first} --out shared")).success();
        let before = snapshot(&here.join("shared"));
        run(here, &format!("{second} --out shared --force")).fails(2, cause);
        assert_eq!(snapshot(&here.join("shared")), before);

        run(here, &format!("{second} --out apart")).success();
        snapshot(&here.join("apart"))
            .iter()
            .for_each(|(name, text)| fs::write(here.join("shared").join(name), text).unwrap());
        run(here, "check shared").fails(1, cause);
    }

    let scratch = tempfile::tempdir().unwrap();
    let project = "lang = \"go\"\nout = \"fields\"\n[[field]]\nprime = 17\n[[field]]\nprime = 19\n";
    fs::write(scratch.path().join("limbsmith.toml"), project).unwrap();
    run(scratch.path(), "build").fails(2, "two Go packages");
    run(scratch.path(), "field 17 --name a --out c").success();
    run(scratch.path(), "field 19 --name a_b --out c").success();
}

#[test]
fn runs_side_by_side_can_make_one_folder() {
    let scratch = tempfile::tempdir().unwrap();
    for round in 0..8 {
        let start = |name| {
            let mut run = command(scratch.path(), &format!("field 17 --name {name} --out new{round}/fields"));
            run.stdout(std::process::Stdio::null()).spawn().unwrap()
        };
        for mut child in ["a", "b", "a", "c"].map(start) {
            assert!(child.wait().unwrap().success());
        }
        assert_eq!(snapshot(&scratch.path().join(format!("new{round}/fields"))).len(), 9);
    }
}
