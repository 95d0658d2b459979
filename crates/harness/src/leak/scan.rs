//! Searches object code for what can take a varying time with no branch of its own.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use object::{Object, ObjectSymbol};

use super::blind;
use crate::conformance::Verdict;
use crate::toolchain::finish;
use crate::{Error, Objects, Sources, Toolchain};

const CONTROL: &str =
    "unsigned leak(unsigned a, unsigned b);\nunsigned leak(unsigned a, unsigned b) { return a / b; }\n";

/// Parts of the names of symbols that copy memory, guard or unwind the stack, or help the linker.
const HARMLESS: [&str; 11] =
    ["memcpy", "memmove", "memset", "memclr", "bzero", "stack_chk", "chkstk", "unwind", "OFFSET_TABLE", ".TOC.", "_gp"];

/// Scans the `objects` that `toolchain` has made of `sources`.
pub fn scan(sources: &Sources, toolchain: &Toolchain, objects: &Objects) -> Result<Verdict, Error> {
    let (scratch, direct) = (tempfile::tempdir()?, toolchain.with_flag("-fno-lto"));
    let control = scratch.path().join("control.c");
    fs::write(&control, CONTROL)?;
    // Objects for link-time optimisation hold no instructions yet.
    let again = toolchain.to_string().contains("-flto").then(|| direct.objects(&sources.units())).transpose()?;
    let control = direct.objects(&[control])?;
    scan_objects(&again.as_ref().unwrap_or(objects).paths, &control.paths[0], &toolchain.tool("objdump"))
}

/// `control` is an object that divides. `OBJDUMP` in the environment prevails over `objdump`.
pub fn scan_objects(objects: &[PathBuf], control: &PathBuf, objdump: &str) -> Result<Verdict, Error> {
    let objdump = env::var("OBJDUMP").unwrap_or(objdump.into());
    if findings(std::slice::from_ref(control), &objdump)?.is_empty() {
        return Err(blind("The scan", "Set OBJDUMP to a disassembler for the target."));
    }
    let findings = Vec::from_iter(findings(objects, &objdump)?);
    Ok(match findings.is_empty() {
        true => Verdict::Passed("the object code has no division, and calls no helper of the compiler".into()),
        false => Verdict::Failed(format!("the time of these may depend on a secret:\n    {}", findings.join("\n    "))),
    })
}

fn findings(objects: &[PathBuf], objdump: &str) -> Result<BTreeSet<String>, Error> {
    let (mut findings, mut defined, mut imported) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for path in objects {
        findings.extend(divisions(&finish(Command::new(objdump).args(["-d", "--no-show-raw-insn"]).arg(path))?));
        let bytes = fs::read(path)?;
        let file = object::File::parse(&*bytes).map_err(|error| Error(format!("cannot read an object: {error}")))?;
        for symbol in file.symbols() {
            let set = if symbol.is_undefined() { &mut imported } else { &mut defined };
            set.extend(symbol.name().ok().filter(|name| !name.is_empty()).map(String::from));
        }
    }
    let helpers = imported.difference(&defined).filter(|name| !HARMLESS.iter().any(|part| name.contains(part)));
    findings.extend(helpers.map(|name| format!("a call of {name}")));
    Ok(findings)
}

/// Each dividing instruction in a disassembly, with its function.
fn divisions(listing: &str) -> Vec<String> {
    let (mut found, mut function) = (Vec::new(), "");
    for line in listing.lines() {
        if let Some((_, label)) = line.strip_suffix(">:").and_then(|line| line.split_once('<')) {
            function = if label.starts_with(['.', '$']) { function } else { label };
        } else if let Some(mnemonic) = line.split_once(':').and_then(|(_, rest)| rest.split_whitespace().next())
            && line.starts_with(' ')
            && divides(mnemonic)
            && !function.contains("_vartime")
        {
            found.push(format!("{mnemonic} in {function}"));
        }
    }
    found
}

/// For x86, ARM, RISC-V, POWER and z/Architecture.
fn divides(mnemonic: &str) -> bool {
    ["div", "idiv", "udiv", "sdiv", "rem", "mod", "dsg", "dlg"].iter().any(|start| mnemonic.starts_with(start))
        || ["dr", "dl", "dlr"].contains(&mnemonic)
}
