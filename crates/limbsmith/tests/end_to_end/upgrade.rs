//! Folders that earlier releases wrote. Those in `fixtures/` are never generated again.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{run, snapshot};

/// A copy of a fixture.
fn old(name: &str) -> TempDir {
    let scratch = tempfile::tempdir().unwrap();
    for (file, contents) in snapshot(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)) {
        fs::write(scratch.path().join(file), contents).unwrap();
    }
    scratch
}

/// Each fixture of format 1, with the command that wrote it.
const FORMAT_1: [(&str, &str); 4] = [
    ("c-adx", "field 2^89-1 --name f --target x86-64-adx"),
    ("go-formula", "field 251 --lang go --ext 2 --formula INPUTS/cross.txt --word 32 --name my-field"),
    ("modarith", "field 17 --compat modarith"),
    ("rust-curve", "curve INPUTS/montgomery.toml --name toy --lang rust --traits ff --word 32 --fixed-base ladder"),
];

fn generate(folder: &Path, command: &str) {
    let inputs = format!("{}/tests/snapshots/inputs", env!("CARGO_MANIFEST_DIR"));
    let outcome = run(folder, &format!("{} --out .", command.replace("INPUTS", &inputs)));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
}

#[test]
fn an_upgrade_gives_what_the_first_command_now_gives() {
    for (name, command) in FORMAT_1 {
        let (upgraded, regenerated) = (old(&format!("format-1/{name}")), old(&format!("format-1/{name}")));
        run(upgraded.path(), "check .").fails(2, "`limbsmith upgrade .`");
        let report = run(upgraded.path(), "upgrade . --json").json()["fields"][0].take();
        assert_eq!(
            [&report["from"], &report["removed"], &report["layout"]],
            [&json!("limbsmith 0.1.0"), &json!([]), &json!([])]
        );
        run(upgraded.path(), "check .").success();
        assert!(run(upgraded.path(), "upgrade .").success().starts_with("Fresh"));

        // It needs no --force, since the old files are known to be ours.
        generate(regenerated.path(), command);
        // Format 1 lacks a curve's own name, which only a comment gives.
        let code = |folder: &TempDir| {
            let sources = snapshot(folder.path()).into_iter().filter(|(file, _)| !file.ends_with(".json"));
            sources
                .map(|(file, text)| (file, String::from_utf8(text).unwrap().replace("curve montgomery", "curve toy")))
                .collect::<Vec<_>>()
        };
        assert!(code(&upgraded) == code(&regenerated), "{name}");
    }
}

#[test]
fn native_keeps_the_target_that_it_came_to() {
    let folder = old("format-1/native-lanes");
    run(folder.path(), "upgrade .").success();
    let manifest: Value =
        serde_json::from_slice(&fs::read(folder.path().join("mlkem.limbsmith.json")).unwrap()).unwrap();
    assert_eq!(manifest["options"], json!({"target": "native", "lanes": 8, "strategy": "montgomery"}));
    assert_eq!(manifest["machine"], json!({"target": "x86-64-avx2"}));
}

#[test]
fn changes_of_api_layout_and_status_are_reported() {
    let report = run(old("format-1/modarith").path(), "upgrade . --json").json();
    assert_eq!(report["fields"][0]["status"], json!([{"name": "modpro", "from": "tested", "to": "proved"}]));

    // A release that chose otherwise.
    let scratch = tempfile::tempdir().unwrap();
    generate(scratch.path(), "field 2^127-1 --name f");
    let path = scratch.path().join("f.limbsmith.json");
    let mut manifest: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    manifest["choices"]["limbs"] = 7.into();
    manifest["functions"]["cube"] = manifest["functions"].as_object_mut().unwrap().remove("half").unwrap();
    manifest["functions"]["eq"] = "tested".into();
    fs::write(&path, manifest.to_string()).unwrap();
    let summary = run(scratch.path(), "upgrade .").success();
    for change in ["new: half; gone: cube", "limbs 7 -> ", "eq tested -> proved"] {
        assert!(summary.contains(change), "{summary}");
    }
}

#[test]
fn the_statuses_of_format_1_are_found_in_each_language() {
    for (name, file) in [("c-adx", "f.h"), ("go-formula", "myfield.go"), ("rust-curve", "toy.rs")] {
        let folder = old(&format!("format-1/{name}"));
        let text = fs::read_to_string(folder.path().join(file)).unwrap();
        fs::write(folder.path().join(file), text.replace("Proved.", "Tested, not proved.")).unwrap();
        let report = run(folder.path(), "upgrade . --force --json").json();
        let changed: Vec<&Value> =
            report["fields"][0]["status"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
        assert!(
            ["select", "from_bytes", "mul"].iter().all(|name| changed.contains(&&json!(name))),
            "{name}: {changed:?}"
        );
    }
}

#[test]
fn an_edited_file_stops_every_folder() {
    let (first, second) = (old("format-1/modarith"), old("format-1/c-adx"));
    fs::write(second.path().join("f.c"), "/* Mine. */").unwrap();
    let before = [snapshot(first.path()), snapshot(second.path())];
    run(first.path(), &format!("upgrade . {}", second.path().display())).fails(2, "--force");
    run(first.path(), "upgrade . nowhere").fails(2, "nowhere");
    assert!(before == [snapshot(first.path()), snapshot(second.path())]);
}

#[test]
fn build_knows_the_old_files_as_ours() {
    let folder = old("format-1/c-adx");
    let project = "[[field]]\nprime = '2^89 - 1'\nname = 'f'\nout = '.'\n";
    fs::write(folder.path().join("limbsmith.toml"), project).unwrap();
    run(folder.path(), "build").success();
    let names: Vec<String> = snapshot(folder.path()).into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["f.c", "f.h", "f.limbsmith.json", "limbsmith.toml"]);
}

#[test]
fn a_newer_release_is_not_undone() {
    let scratch = tempfile::tempdir().unwrap();
    generate(scratch.path(), "field 251 --name f");
    let path = scratch.path().join("f.limbsmith.json");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace(env!("CARGO_PKG_VERSION"), "99.0.0")).unwrap();
    run(scratch.path(), "upgrade .").fails(2, "newer release");
    run(scratch.path(), "check .").success();
}

/// If this fails after a change to the generated code, raise the version.
#[test]
fn an_untouched_folder_of_format_2_is_never_called_wrong() {
    for name in ["c-curve", "rust-formula"] {
        let folder = old(&format!("format-2/{name}"));
        let outcome = run(folder.path(), "check .");
        if outcome.status != 0 {
            outcome.fails(2, "`limbsmith upgrade .`");
        }
        run(folder.path(), "upgrade .").success();
        run(folder.path(), "check .").success();
    }
}
