//! Tests the traits of other crates against the plain API, which the other tests compare with big integers.

use std::process::Command;
use std::{env, fs};

use limbsmith_ir::Spec;

use super::{Subject, Verdict};
use crate::Error;
use crate::toolchain::finish;

/// Builds and runs a program with `crates`, each a name and a version. `CARGO` names the tool, which fetches them.
pub fn test(subject: &Subject, crates: &[(&str, &str)], seed: u64) -> Result<Verdict, Error> {
    let (sources, scratch) = (&subject.sources, tempfile::tempdir()?);
    let path = sources.folder.join(&sources.files[0]);
    let source = fs::read_to_string(&path).map_err(|error| Error(format!("{}: {error}", path.display())))?;
    fs::write(scratch.path().join("main.rs"), program(subject, &source, crates, seed))?;
    fs::write(scratch.path().join("subject.rs"), source)?;
    fs::write(scratch.path().join("Cargo.toml"), manifest(crates))?;
    let cargo = |action| {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        finish(command.args([action, "--quiet", "--manifest-path"]).arg(scratch.path().join("Cargo.toml")))
    };
    if let Err(Error(cause)) = cargo("fetch") {
        return Ok(Verdict::Skipped(format!("the crates could not be fetched: {cause}")));
    }
    let names = crates.iter().map(|(name, version)| format!("{name} {version}")).collect::<Vec<_>>().join(", ");
    Ok(match cargo("run") {
        Ok(_) => Verdict::Passed(format!("with {names}, the traits agree with the plain API")),
        Err(Error(cause)) => Verdict::Failed(cause),
    })
}

fn manifest(crates: &[(&str, &str)]) -> String {
    let random =
        crates.iter().find(|it| it.0 == "ff").map(|it| ("rand_xorshift", if it.1 == "0.13" { "0.3" } else { "0.5" }));
    let list: String =
        crates.iter().copied().chain(random).map(|(name, version)| format!("{name} = \"{version}\"\n")).collect();
    format!(
        "[package]\nname = \"traits\"\nedition = \"2021\"\n\n[[bin]]\nname = \"traits\"\npath = \"main.rs\"\n\n\
         [profile.dev]\ndebug = false\n\n[dependencies]\n{list}\n[workspace]\n"
    )
}

/// The macros of `driver.rs.in`, each called on the types that it is for.
fn program(subject: &Subject, source: &str, crates: &[(&str, &str)], seed: u64) -> String {
    let has = |wanted: &str| crates.iter().any(|(name, _)| *name == wanted);
    let mut calls = Vec::new();
    for ((_, field), name) in subject.module.fields().zip(["Fe", "Scalar"]) {
        calls.extend(has("ff").then(|| format!("prime_field!({name});")));
        calls.extend((has("ff") && &field.prime % 3 == 1.into()).then(|| format!("zeta!({name});")));
        calls.extend(has("zeroize").then(|| format!("zeroize!({name}, {name}::ONE);")));
        if has("ark-ff") {
            calls.push(format!("arkworks!(\"{}\", {});", field.prime, field.element.limbs.len()));
        }
    }
    let first = if source.contains("pub struct SubgroupPoint") { "SubgroupPoint" } else { "Point" };
    for (_, (name, plain)) in subject.meeting(Spec::Generator).zip([(first, "Point"), ("G2", "G2")]) {
        calls.extend(has("group").then(|| format!("group!({name}, {plain});")));
        calls.extend(has("zeroize").then(|| format!("zeroize!({plain}, {plain}::generator());")));
    }
    format!("{}\nconst SEED: u64 = {seed};\n\nfn run() {{\n{}\n}}\n", include_str!("driver.rs.in"), calls.join("\n"))
}
