//! `--only`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{run, snapshot, tool};

const INPUTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots/inputs");

fn generate(folder: &Path, command: &str) -> Value {
    let outcome = run(folder, &format!("{} --name f --out . --json", command.replace("INPUTS", INPUTS)));
    assert_eq!(outcome.status, 0, "{command}: {}", outcome.stderr);
    serde_json::from_str(&outcome.stdout).unwrap()
}

fn names(report: &Value) -> Vec<&str> {
    report["functions"].as_array().unwrap().iter().map(|function| function["name"].as_str().unwrap()).collect()
}

/// Generates each function of `command` alone, and returns the files of each.
fn each_alone(command: &str, prefix: &str) -> Vec<Vec<(String, Vec<u8>)>> {
    let scratch = tempfile::tempdir().unwrap();
    let whole = generate(scratch.path(), command);
    let alone = |(name, function): (&str, &Value)| {
        let report = generate(scratch.path(), &format!("{command} --only {}", &name[prefix.len()..]));
        assert_eq!(report["functions"].as_array().unwrap(), std::slice::from_ref(function), "{command}");
        snapshot(scratch.path())
    };
    let functions = names(&whole).into_iter().zip(whole["functions"].as_array().unwrap());
    // The scalar field has the functions of the base field.
    functions.filter(|(name, _)| !name.contains("scalar_") || name.ends_with("inv")).map(alone).collect()
}

/// Writes each set of files to a folder of its own, named by its place.
fn spread(root: &Path, all: &[Vec<(String, Vec<u8>)>]) {
    for (place, files) in all.iter().enumerate() {
        fs::create_dir_all(root.join(format!("p{place}"))).unwrap();
        files.iter().for_each(|(name, text)| fs::write(root.join(format!("p{place}/{name}")), text).unwrap());
    }
}

#[test]
fn each_function_stands_alone_in_c() {
    let commands = [
        ("curve INPUTS/weierstrass.toml --ext 2 --formula INPUTS/cross.txt --lanes 3", "f_"),
        ("field 2^127-1 --compat fiat", "fiat_f_"),
        ("field 251 --compat modarith", ""),
    ];
    for (command, prefix) in commands {
        let (scratch, all) = (tempfile::tempdir().unwrap(), each_alone(command, prefix));
        spread(scratch.path(), &all);
        let sources: String = (0..all.len()).map(|place| format!(" p{place}/f.c")).collect();
        tool(scratch.path(), &format!("cc -std=c99 -Wall -Wextra -Werror -S{sources}"));
    }
}

#[test]
fn each_function_stands_alone_in_rust() {
    let scratch = tempfile::tempdir().unwrap();
    let all = [
        each_alone("curve INPUTS/edwards.toml --lang rust --ext 2 --formula INPUTS/cross.txt", "f_"),
        each_alone("field 2^127-1 --lang rust --compat fiat", "fiat_f_"),
        each_alone("field 251 --lang rust --compat modarith", ""),
    ]
    .concat();
    spread(scratch.path(), &all);
    let modules: String =
        (0..all.len()).map(|place| format!("#[path = \"p{place}/f.rs\"] pub mod p{place};\n")).collect();
    fs::write(scratch.path().join("lib.rs"), modules).unwrap();
    tool(scratch.path(), "rustc --edition=2021 --crate-type=lib --emit=metadata -Dwarnings lib.rs");
}

#[test]
fn each_function_stands_alone_in_go() {
    let scratch = tempfile::tempdir().unwrap();
    let points = each_alone("curve INPUTS/weierstrass.toml --lang go", "f_").into_iter().rev().take(13).collect();
    let all = [
        each_alone("curve INPUTS/edwards.toml --lang go --ext 2 --formula INPUTS/cross.txt", "f_"),
        each_alone("field 2^127-1 --lang go --compat fiat", "fiat_f_"),
        points,
    ];
    spread(scratch.path(), &all.concat());
    fs::write(scratch.path().join("go.mod"), "module m\n\ngo 1.18\n").unwrap();
    tool(scratch.path(), "go build -buildvcs=false ./...");
    assert_eq!(tool(scratch.path(), "gofmt -l ."), "");
}

#[test]
fn what_is_kept_is_short_checked_and_tested() {
    let cases = [
        ("curve x25519 --only dh,public_key", 3000, "calls of 2 functions agree"),
        ("field p384 --target x86-64-adx --only mul,sqr", 1200, "--only has left out"),
        ("curve x25519 --target x86-64-dispatch --ladder vector --only dh", usize::MAX, "calls of 1 functions agree"),
        ("field p256 --target x86-64-adx --only from_bytes,inv,to_bytes", usize::MAX, "calls of 3 functions agree"),
        ("field 251 --lang rust --only from_bytes,mul,to_bytes", usize::MAX, "calls of 3 functions agree"),
        ("field 251 --lang go --only from_bytes,mul", usize::MAX, "not tested: mul"),
        ("field 251 --compat fiat --strategy montgomery --only mul", usize::MAX, "agree"),
    ];
    for (command, most_lines, verdict) in cases {
        let scratch = tempfile::tempdir().unwrap();
        let report = generate(scratch.path(), command);
        let sources = snapshot(scratch.path()).into_iter().filter(|(name, _)| !name.ends_with(".json"));
        let lines = sources.flat_map(|(_, text)| text).filter(|&byte| byte == b'\n').count();
        assert!(lines <= most_lines, "{command} has {lines} lines");
        assert_eq!(names(&run(scratch.path(), "check . --json").json()), names(&report));
        if report["target"].as_str().unwrap().parse::<limbsmith::Target>().unwrap().runs_here() {
            let summary = run(scratch.path(), "test .").success();
            assert!(summary.contains(verdict), "{command}: {summary}");
        }
    }
}

#[test]
fn test_finds_a_wrong_function_among_those_kept() {
    let scratch = tempfile::tempdir().unwrap();
    generate(scratch.path(), "field 2^127-1 --only from_bytes,to_bytes,eq");
    let source = fs::read_to_string(scratch.path().join("f.c")).unwrap();
    fs::write(
        scratch.path().join("f.c"),
        source.replace("f_sub(&difference, a, b)", "f_sub(&difference, a, a + 0 * (b - b))"),
    )
    .unwrap();
    assert_eq!(run(scratch.path(), "test . --only results").status, 1);
}

#[test]
fn a_name_that_the_api_lacks_is_refused() {
    let scratch = tempfile::tempdir().unwrap();
    run(scratch.path(), "field p256 --only p256_mul").fails(2, "did you mean `mul`?");
    run(scratch.path(), "field p256 --only mul,dh").fails(2, "there is no function `dh`; the functions are");
    run(scratch.path(), "field p256 --only mul,").fails(2, "one comma between");
    run(scratch.path(), "field p256 --only mul --lang rust --traits ff").fails(2, "does not go with --only");
    assert_eq!(snapshot(scratch.path()), []);
}

#[test]
fn a_project_takes_a_list_or_a_string() {
    let scratch = tempfile::tempdir().unwrap();
    let entry = |name: &str, line: &str| format!("[[field]]\nprime = 251\nname = '{name}'\n{line}\n");
    let entries = [entry("a", ""), entry("b", "only = 'sqr, add'"), entry("c", "only = []")].concat();
    fs::write(scratch.path().join("limbsmith.toml"), format!("only = ['mul', 'neg']\n{entries}")).unwrap();
    let report = run(scratch.path(), "build --json").json();
    assert_eq!([names(&report["fields"][0]), names(&report["fields"][1])], [["a_mul", "a_neg"], ["b_sqr", "b_add"]]);
    assert!(names(&report["fields"][2]).len() > 20);
}
