//! `check` accepts what keeps the meaning, and nothing else.

use std::fs;

use limbsmith::Error;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::support::{Folder, Outcome, assembly, options, run};

const MANIFEST: &str = "f.limbsmith.json";

/// Checks the folder while `file` is edited.
#[track_caller]
fn check_edited(folder: &Folder, file: &str, edit: impl FnOnce(&str) -> String) -> Outcome {
    let original = fs::read_to_string(folder.path(file)).unwrap();
    let edited = edit(&original);
    assert!(edited != original, "the edit changes nothing");
    fs::write(folder.path(file), edited).unwrap();
    let outcome = run(folder.scratch.path(), "check . --json");
    fs::write(folder.path(file), original).unwrap();
    outcome
}

fn with_manifest(folder: &Folder, edit: impl FnOnce(&mut Value)) -> Outcome {
    let mut manifest = folder.manifest();
    edit(&mut manifest);
    check_edited(folder, MANIFEST, |_| manifest.to_string())
}

/// `text` with the last digit of the first hexadecimal number after `start` changed.
fn change_constant(text: &str, start: &str) -> String {
    let start = text.find(start).unwrap();
    let digits = start + text[start..].find("0x").unwrap() + 2;
    let last = digits + text[digits..].find(|digit: char| !digit.is_ascii_hexdigit()).unwrap() - 1;
    format!("{}{}{}", &text[..last], if &text[last..=last] == "7" { 3 } else { 7 }, &text[last + 1..])
}

#[test]
fn the_report_tells_proved_text_from_matched_text() {
    let folder = Folder::new("p256", &assembly());
    fs::write(folder.path("mine.c"), "").unwrap();
    let report = run(folder.scratch.path(), "check . --json").json();
    let status = |list: &str, name: &str| {
        report[list].as_array().unwrap().iter().find(|item| item["name"] == name).unwrap()["status"].clone()
    };
    assert_eq!([status("files", "f_x86_64.S"), status("files", "f.c")], ["proved", "proved"]);
    assert_eq!([status("functions", "f_mul"), status("functions", "f_batch_inv")], ["proved", "matched"]);
    assert_eq!(report["unchecked"], json!(["mine.c"]));
}

#[test]
fn assembly_is_read_not_compared() {
    let folder = Folder::new("bls12-381", &assembly());
    let check = |from: &str, to: &str| check_edited(&folder, "f_x86_64.S", |text| text.replacen(from, to, 1));
    check("    adcx", "    /* A comment. */\n    adcx").success();
    check("    adcx", "    nop\n    adcx").success();
    check("    adcx", "    adox").fails(1, "f_x86_64.S: line");
    check_edited(&folder, "f_x86_64.S", |text| change_constant(text, ".quad")).fails(1, "f_x86_64.S");
}

/// `text` with the first `from` after `start` replaced.
fn replace_after(text: &str, start: &str, from: &str, to: &str) -> String {
    let (before, after) = text.split_at(text.find(start).unwrap());
    before.to_string() + &after.replacen(from, to, 1)
}

#[test]
fn c_is_read_not_compared() {
    let folder = Folder::new("2^255 - 19", &options(32));
    let check =
        |from: &str, to: &str| check_edited(&folder, "f.c", |text| replace_after(text, "void f_add(", from, to));
    check_edited(&folder, "f.c", |text| text.replace("    const ", "const /* word */\n\t").replace('\n', "\r\n"))
        .success();
    check("a->limb[0]", "((*a).limb[(1 - 1)] + 0)").success();
    check("a->limb[0]", "a->limb[1]").fails(1, "in f_add, this departs from the proved kernel");
    check_edited(&folder, "f.c", |text| change_constant(text, "void f_mul(")).fails(1, "f.c: line");
    check_edited(&folder, "f.c", |text| text.replacen("    return", "// \\\n    return", 1)).fails(1, "backslash");
    check_edited(&folder, "f.c", |text| replace_after(text, "void f_select(", "f_mask32(", "0u - (uint32_t)("))
        .fails(1, "no barrier");
    check_edited(&folder, "f.h", |text| text.replace("F_BYTES 32", "F_BYTES 31")).fails(1, "f.h: line");
    fs::remove_file(folder.path("f.c")).unwrap();
    run(folder.scratch.path(), "check .").fails(1, "f.c");
}

#[test]
fn what_is_not_read_is_matched_token_by_token() {
    let folder = Folder::new("2^127 - 1", &options(64));
    let bracket = |start| check_edited(&folder, "f.c", |text| replace_after(text, start, "= 0;", "= (0);"));
    bracket("void f_batch_inv_apart(").fails(1, "`(` stands where the recorded program has `0`");
    check_edited(&folder, "f.c", |text| format!("{text}int extra;")).fails(1, "`int` stands where");
    bracket("void f_zero(").success();
}

#[test]
fn only_long_routines_are_left_to_tests_and_primality_is_named() {
    let mut small = options(32);
    small.optimize = limbsmith::Optimize::Size;
    let report = run(Folder::new("p224", &small).scratch.path(), "check . --json").json();
    let those = |status: &str| {
        let functions = report["functions"].as_array().unwrap().iter().filter(|function| function["status"] == status);
        functions.map(|function| function["name"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!([those("assumed"), those("matched")], [["f_inv", "f_is_square"], ["f_batch_inv", "f_sqrt"]]);
    assert_eq!(Folder::new("p256", &small).report.assumptions, ["p is prime"]);
}

#[test]
fn a_wrong_program_fails_even_if_the_text_agrees() {
    let folder = Folder::new("2^127 - 1", &options(64));
    // The C still computes the recorded kernels.
    with_manifest(&folder, |manifest| manifest["module"]["prime"] = "0x7fffffffffffffffffffffffffffffe7".into())
        .fails(1, "f.limbsmith.json: cannot prove");
}

#[test]
fn a_damaged_or_newer_manifest_is_named_as_such() {
    let folder = Folder::new("2^127 - 1", &options(64));
    check_edited(&folder, MANIFEST, |text| text[..text.len() / 2].into()).fails(2, "damaged");
    check_edited(&folder, MANIFEST, |_| "[".repeat(100_000)).fails(2, "damaged");
    check_edited(&folder, MANIFEST, |_| r#"{"format": 99, "files": 7}"#.into()).fails(2, "newer release");
    with_manifest(&folder, |manifest| manifest["c_printer"] = 99.into()).fails(2, "newer release");
    with_manifest(&folder, |manifest| manifest["c_printer"] = 0.into()).fails(2, "damaged");
    with_manifest(&folder, |manifest| manifest["files"] = json!([])).fails(2, "damaged");
    with_manifest(&folder, |manifest| manifest["name"] = "../f".into()).fails(2, "damaged");
    with_manifest(&folder, |manifest| manifest["assembly"] = json!(["mul"])).fails(2, "damaged");
    with_manifest(&folder, |manifest| manifest["module"]["prime"] = "0xf".into()).fails(2, "damaged");
    fs::remove_file(folder.path(MANIFEST)).unwrap();
    run(folder.scratch.path(), "check .").fails(2, "no *.limbsmith.json");
    run(folder.scratch.path(), "check nowhere").fails(2, "nowhere");
}

/// Changes one value somewhere in `json`, and says which.
fn damage(json: &mut Value, rng: &mut SmallRng) -> String {
    let (place, part) = match json {
        Value::Array(items) if !items.is_empty() => {
            let index = rng.random_range(0..items.len());
            if rng.random_ratio(1, 12) {
                items.remove(index);
                return format!(" without item {index}");
            }
            (index.to_string(), &mut items[index])
        }
        Value::Object(fields) if !fields.is_empty() => {
            let key = match fields.contains_key("body") && rng.random() {
                true => "body".into(),
                false => fields.keys().nth(rng.random_range(0..fields.len())).unwrap().clone(),
            };
            (key.clone(), &mut fields[&key])
        }
        _ => {
            let choices = match json {
                Value::Number(_) => json!([0, 1, 2, 7, 33, 64, 128, 129, 65536, i32::MAX, u32::MAX, -1]),
                Value::Bool(_) => json!([true, false]),
                _ => {
                    json!(["", "0x0", "-0x1", "0xffffffffffffffff", "mul", "r", "in", "out", "*/ x", "size", "scalar"])
                }
            };
            *json = choices.as_array().unwrap().choose(rng).unwrap().clone();
            return format!(" = {json}");
        }
    };
    format!("/{place}{}", damage(part, rng))
}

#[test]
fn no_damage_makes_it_panic() {
    let mut options = options(32);
    options.optimize = limbsmith::Optimize::Size;
    let (folder, rng) = (Folder::new("2^61 - 1", &options), &mut SmallRng::seed_from_u64(1));
    let (original, mut refused) = (folder.manifest(), 0);
    for round in 0..160 {
        let mut manifest = original.clone();
        let change = damage(if round % 8 == 0 { &mut manifest } else { &mut manifest["module"]["functions"] }, rng);
        fs::write(folder.path(MANIFEST), manifest.to_string()).unwrap();
        let outcome = std::panic::catch_unwind(|| limbsmith::check(folder.scratch.path())).expect(&change);
        refused += usize::from(matches!(outcome, Err(Error::Proof(_) | Error::Manifest { .. })));
    }
    // The rest changed a comment, a hint that was not needed, or nothing.
    assert!(refused > 80, "only {refused} were refused");
}
