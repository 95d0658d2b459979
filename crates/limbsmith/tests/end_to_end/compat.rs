//! `--compat`: the layouts are those tools', their users' programs work, and `check` and `test` cover the folders.

use std::fs;

use limbsmith::report::Status;
use limbsmith::{Compat, Language, Options, TestMethod, TestOutcome};

use crate::support::{Folder, assembly, clang, command, finish, options, run, tool};

fn with(compat: Compat, word: u32, strategy: &str) -> Options {
    let mut options = options(word);
    options.compat = Some(compat);
    options.strategy = Some(strategy.to_string()).filter(|strategy| !strategy.is_empty());
    options
}

/// The tools' own choices, read from their output.
#[test]
fn layouts_are_those_of_the_tools() {
    use Compat::{Fiat, Modarith};
    let layouts = [
        (Fiat, "curve25519", 64, "", (5, 51, 0)),
        (Fiat, "curve25519", 32, "", (10, 26, 0)),
        (Fiat, "poly1305", 64, "", (3, 44, 0)),
        (Fiat, "p448", 32, "", (16, 28, 0)),
        (Fiat, "p521", 32, "", (19, 28, 0)),
        (Fiat, "secp256k1", 64, "", (4, 64, 256)),
        (Fiat, "p224", 32, "", (7, 32, 224)),
        (Fiat, "curve25519", 64, "montgomery", (4, 64, 256)),
        (Modarith, "curve25519", 32, "", (9, 29, 0)),
        (Modarith, "curve25519", 64, "montgomery", (5, 51, 306)),
        (Modarith, "secp256k1", 64, "", (5, 52, 0)),
        (Modarith, "secp256k1", 32, "", (9, 29, 261)),
        (Modarith, "p256", 64, "", (5, 52, 260)),
        (Modarith, "p448", 64, "", (8, 56, 504)),
    ];
    for (compat, prime, word, strategy, layout) in layouts {
        let explanation = limbsmith::explain(&prime.parse().unwrap(), &with(compat, word, strategy)).unwrap();
        for found in explanation.candidates {
            assert_eq!((found.limbs, found.weights[1], found.montgomery_bits), layout, "{compat:?} {prime} {word}");
        }
    }
}

#[track_caller]
fn check_and_test(folder: &Folder) {
    let checked = limbsmith::check(folder.scratch.path()).unwrap_or_else(|error| panic!("{}: {error}", folder.label));
    assert!(checked.functions.iter().map(|own| &own.name).eq(folder.report.functions.iter().map(|own| &own.name)));
    if folder.report.language != Language::C && !folder.report.functions.iter().any(|own| own.assembly) {
        assert!(checked.functions.iter().all(|own| own.status == Status::Matched), "only C and assembly are read");
    }
    let mut test = command(folder.scratch.path(), "test . --only results");
    let summary = finish(test.env("CFLAGS", "-O0").env("RUSTFLAGS", "-Copt-level=0"), "").success();
    assert!(summary.contains("keep their bounds"), "{}: {summary}", folder.label);
}

#[test]
fn each_family_is_proved_and_agrees_with_big_integers() {
    let fields = [
        (Compat::Fiat, "poly1305", 32, ""),
        (Compat::Fiat, "p448", 32, ""),
        (Compat::Fiat, "2^128 - 159", 64, "montgomery"),
        (Compat::Fiat, "2^127 - 1", 64, "saturated-solinas"),
        (Compat::Fiat, "mlkem", 32, ""),
        (Compat::Modarith, "2^137 - 13", 32, ""),
        (Compat::Modarith, "2^128 + 51", 64, ""),
        (Compat::Modarith, "65537", 64, ""),
    ];
    for (compat, prime, word, strategy) in fields {
        check_and_test(&Folder::new(prime, &with(compat, word, strategy)));
    }
}

#[test]
fn rust_and_go_have_the_same_interfaces() {
    let fields = [
        (Compat::Fiat, Language::Rust, "poly1305", 64, ""),
        (Compat::Fiat, Language::Rust, "2^61 - 1", 32, "montgomery"),
        (Compat::Modarith, Language::Rust, "2^128 + 51", 64, ""),
        (Compat::Fiat, Language::Go, "poly1305", 64, ""),
        (Compat::Fiat, Language::Go, "2^61 - 1", 32, "montgomery"),
    ];
    for (compat, language, prime, word, strategy) in fields {
        let mut options = with(compat, word, strategy);
        options.language = language;
        check_and_test(&Folder::new(prime, &options));
    }
    // This has assembly, and a portable form for other processors.
    let mut options = assembly();
    (options.compat, options.language) = (Some(Compat::Modarith), Language::Rust);
    let folder = Folder::new("2^128 + 51", &options);
    assert!(folder.report.functions.iter().any(|function| function.assembly));
    if folder.report.target.runs_here() {
        check_and_test(&folder);
    }
}

#[test]
fn fiats_montgomery_form_has_our_assembly_and_true_statuses() {
    let mut options = assembly();
    options.compat = Some(Compat::Fiat);
    let folder = Folder::new("p192", &options);
    for function in &folder.report.functions {
        let name = function.name.strip_prefix("fiat_f_").unwrap();
        assert_eq!(function.status == Status::Tested, ["nonzero", "divstep"].contains(&name), "{name}");
        assert!(function.assembly || !["mul", "square"].contains(&name), "{name}");
    }
    if folder.report.target.runs_here() {
        let report = limbsmith::test(folder.scratch.path(), &[], 1).unwrap();
        let passed =
            |method| report.results.iter().any(|own| own.method == method && own.outcome == TestOutcome::Passed);
        assert!([TestMethod::Results, TestMethod::Taint, TestMethod::Scan].map(passed) == [true; 3], "{report:?}");
    }
}

/// modarith's programs paste the field into one file, and the group's order into another.
#[test]
fn two_pasted_modarith_fields_link_into_one_program() {
    let scratch = tempfile::tempdir().unwrap();
    for (prime, name, own) in [("2^61-1", "a", "int other"), ("2^89-1", "b", "int other(void);\nint main")] {
        run(scratch.path(), &format!("field {prime} --compat modarith --name {name}")).success();
        let field = fs::read_to_string(scratch.path().join(format!("{name}/{name}.c"))).unwrap();
        let user = "(void) { spint x[Nlimbs]; udpint wide = 0; modzer(x); return modis1(x) + (int)wide; }";
        fs::write(scratch.path().join(format!("uses_{name}.c")), format!("{field}\n{own}{user}\n")).unwrap();
    }
    tool(scratch.path(), "cc uses_a.c uses_b.c -o main");
}

/// Each source is moved away from its header, and included under strict warnings.
#[test]
fn programs_written_for_the_tools_give_published_values() {
    let scratch = tempfile::tempdir().unwrap();
    for field in ["curve25519 --compat fiat", "p256 --compat fiat", "p448 --compat modarith --name x448"] {
        run(scratch.path(), &format!("field {field} --out all")).success();
    }
    for source in ["curve25519.c", "p256.c", "x448.c"] {
        fs::rename(scratch.path().join("all").join(source), scratch.path().join(source)).unwrap();
    }
    fs::write(scratch.path().join("main.c"), include_str!("compat.c")).unwrap();
    let warnings = "-Wall -Wextra -Wpedantic -Wconversion -Werror";
    for compiler in ["cc -std=c99 -O2", &format!("{} -x c++ -O1", clang())] {
        let line = format!("{compiler} {warnings} main.c -o main && ./main");
        finish(std::process::Command::new("sh").args(["-c", &line]).current_dir(scratch.path()), "").success();
    }
}

#[test]
fn check_refuses_a_changed_wrapper_kernel_or_binding() {
    let folder = Folder::new("poly1305", &with(Compat::Fiat, 64, ""));
    let refused = |file: &str, edit: &dyn Fn(&str) -> String, cause: &str| {
        let original = fs::read_to_string(folder.path(file)).unwrap();
        assert_ne!(edit(&original), original);
        fs::write(folder.path(file), edit(&original)).unwrap();
        run(folder.scratch.path(), "check .").fails(1, cause);
        fs::write(folder.path(file), original).unwrap();
    };
    refused(
        "f.c",
        &|text| text.replace("    fiat_f_core_loose_sub(", "    fiat_f_core_loose_add("),
        "generated program",
    );
    refused("f.c", &|text| text.replace("struct FIAT_F_CORE_MAY_ALIAS", "struct"), "the element is missing");
    refused("f.c", &|text| text.replace("0x1ffffffffff6", "0x1ffffffffff7"), "in fiat_f_core_loose");
    refused("f.h", &|text| text.replace("tight_field_element[3]", "tight_field_element[2]"), "generated program");
    assert!(rebound(&folder, "add", "loose_sub").contains("not the one that its name promises"));
    assert!(rebound(&folder, "carry_add", "loose_add").contains("`out1` does not suit its type"));
    assert!(rebound(&folder, "carry_square", "neg").contains("`arg1` does not suit its type"));
    assert!(rebound(&folder, "add", "carry").contains("has other parameters"));
}

/// Why the prover refuses the folder's module, once its entry `name` calls `callee`.
fn rebound(folder: &Folder, name: &str, callee: &str) -> String {
    let mut module = folder.module();
    module.facade.as_mut().unwrap().entries.iter_mut().find(|entry| entry.name() == name).unwrap().callee =
        callee.into();
    limbsmith_prove::prove(module).unwrap_err().to_string()
}

#[test]
fn a_proved_routine_cannot_stand_for_another() {
    let folder = Folder::new("2^61 - 1", &with(Compat::Modarith, 64, ""));
    let status = |name| folder.report.functions.iter().find(|function| function.name == name).unwrap().status;
    assert_eq!(["modis1", "modimp", "modsqrt"].map(status), [Status::Proved, Status::Proved, Status::Tested]);
    assert!(rebound(&folder, "modsign", "is_zero").contains("`modsign`: its contract is not the one that its name"));
}

#[test]
fn test_finds_a_wrong_result() {
    let folder = Folder::new("poly1305", &with(Compat::Fiat, 64, ""));
    let source = fs::read_to_string(folder.path("f.c")).unwrap();
    // The value stays right, but a difference may now pass the loose bounds.
    let edited = source.replace("    fiat_f_core_sub(", "    fiat_f_core_loose_sub(");
    fs::write(folder.path("f.c"), edited).unwrap();
    let report = limbsmith::test(folder.scratch.path(), &[TestMethod::Results], 1).unwrap();
    assert!(report.results[0].detail.contains("out of bounds, for\n    carry_sub"), "{report:?}");
}

#[test]
fn options_that_do_not_apply_are_refused() {
    let scratch = tempfile::tempdir().unwrap();
    let refusals = [
        ("field p256 --compat gmp", "fiat, modarith and arkworks"),
        ("field p256 --compat fiat --ext 2", "takes no --ext"),
        ("field p256 --compat modarith --lang go", "no interface in Go"),
        ("field p256 --compat fiat --optimize size", "--optimize size"),
        ("field p256 --compat fiat --limbs 5", "has 4 limbs of 64 bits"),
        ("field p256 --compat fiat --scmul 3", "unsaturated Solinas"),
        ("field p256 --scmul 3", "unsaturated Solinas"),
        ("field bn254 --compat fiat --strategy solinas", "--compat fiat:"),
        ("field p256 --compat modarith --strategy one-word", "solinas and montgomery"),
        ("field curve25519 --compat modarith --radix 25.5", "whole number of bits"),
        ("field p256 --compat arkworks", "needs --lang rust"),
        ("field p256 --compat arkworks --lang rust --word 32", "64-bit words"),
        ("curve p256 --compat fiat", "--compat is for `field`"),
    ];
    for (arguments, cause) in refusals {
        run(scratch.path(), arguments).fails(2, cause);
    }
    let summary = run(scratch.path(), "field poly1305 --compat fiat --scmul 5 --name 1305").success();
    assert!(summary.contains("fiat_1305_carry_scmul_5"), "{summary}");
    run(scratch.path(), "bench _1305").fails(2, "--compat");
}
