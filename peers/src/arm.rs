//! Models ARM code with llvm-mca: ours, s2n-bignum's, and what GCC makes of our portable C.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use limbsmith::{Cpu, Target};

use crate::compiler::output_of;
use crate::{libraries, sources};

const CALLS: u32 = 100;

/// Each preset with the name that s2n-bignum has for it.
const FIELDS: [(&str, &str); 4] = [("curve25519", "p25519"), ("p256", "p256"), ("p384", "p384"), ("p521", "p521")];

/// The cycles of a product that Seo, Liu, Longa and Hu measured on Cortex-A15.
const PUBLISHED: [(&str, u32); 2] = [("p503", 780), ("p751", 1502)];

/// The instructions of the function `name` in the assembly `text`, but for its return.
fn body(text: &str, name: &str) -> Result<String> {
    let lines =
        text.split(['\n', ';']).map(str::trim).skip_while(|line| !line.starts_with(&format!("{name}:"))).skip(1);
    let is_instruction = |line: &&str| line.starts_with(|first: char| first.is_ascii_alphanumeric());
    let lines = lines.take_while(|line| !line.starts_with(".size")).filter(is_instruction);
    let lines: Vec<&str> = lines.filter(|line| !line.starts_with("ret") && !line.starts_with("bx")).collect();
    (!lines.is_empty())
        .then(|| lines.join("\n").replace("pc}", "lr}") + "\n")
        .with_context(|| format!("{name} is missing"))
}

/// The cycles of each call among independent ones, once the pipeline is full.
fn cycles(body: &str, cpu: Cpu) -> Result<f64> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, body)?;
    let total = |calls: u32| -> Result<f64> {
        let mut command = Command::new(env::var("LLVM_MCA").unwrap_or("llvm-mca-19".into()));
        command
            .arg(if cpu == Cpu::CortexA57 { "-mtriple=armv7a" } else { "-mtriple=aarch64" })
            .arg(format!("-mcpu={cpu}"));
        let report = output_of(
            command.args(["-all-views=false", "-summary-view", &format!("-iterations={calls}")]).arg(file.path()),
        )?;
        Ok(report
            .lines()
            .find_map(|line| line.strip_prefix("Total Cycles:"))
            .context("llvm-mca gave no cycles")?
            .trim()
            .parse()?)
    };
    Ok((total(2 * CALLS)? - total(CALLS)?) / f64::from(CALLS))
}

fn preprocessed(triple: &str, path: &Path, flags: &[String]) -> Result<String> {
    output_of(Command::new(format!("{triple}-gcc")).args(["-E", "-P"]).args(flags).arg(path))
}

/// The cycles of s2n-bignum's fastest variant that has no vector instruction, and of its fastest of all.
fn best_of_s2n(
    (folder, flags): &(PathBuf, Vec<String>),
    (preset, own): (&str, &str),
    operation: &str,
    cpu: Cpu,
) -> Result<[f64; 2]> {
    let [mut scalar, mut any] = [f64::INFINITY; 2];
    for form in ["", "mont"] {
        for (subfolder, suffix) in [("", ""), ("", "_alt"), ("unopt/", "_base")] {
            let name = format!("bignum_{form}{operation}_{own}{suffix}");
            let path = folder.join(format!("arm/{preset}/{subfolder}{name}.S"));
            if path.exists() {
                let body = body(&preprocessed("aarch64-linux-gnu", &path, flags)?, &name)?;
                let cycles = cycles(&body, cpu)?;
                any = any.min(cycles);
                scalar = if body.to_lowercase().contains(".2d") { scalar } else { scalar.min(cycles) };
            }
        }
    }
    ensure!(scalar.is_finite(), "s2n-bignum has no {preset} {operation}");
    Ok([scalar, any])
}

fn aarch64() -> Result<()> {
    let s2n = libraries::s2n_source(&libraries::metadata()?)?;
    println!("| Model | Field | Our method | mul | s2n-bignum | Ratio | sqr | s2n-bignum | Ratio |");
    println!("|---|---|---|--:|--:|--:|--:|--:|--:|");
    for cpu in [Cpu::NeoverseN1, Cpu::NeoverseV1] {
        for field @ (preset, _) in FIELDS {
            let (folder, method) = sources::folder(preset, Target::Aarch64, Some(cpu), None)?;
            let text = preprocessed("aarch64-linux-gnu", &folder.path().join("f_aarch64.S"), &[])?;
            print!("| `{cpu}` | {preset} | {method} |");
            for operation in ["mul", "sqr"] {
                let (ours, [theirs, with_neon]) = (
                    cycles(&body(&text, &format!("f_{operation}_asm"))?, cpu)?,
                    best_of_s2n(&s2n, field, operation, cpu)?,
                );
                let faster = if with_neon < theirs { format!(" ({with_neon:.1})") } else { String::new() };
                print!(" {ours:.1} | {theirs:.1}{faster} | {:.2} |", ours / theirs);
            }
            println!();
        }
    }
    Ok(())
}

fn armv7() -> Result<()> {
    println!("\n| Field | Portable C | `armv7` | Ratio | `armv7-neon` | Ratio | Seo et al., measured on Cortex-A15 |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (preset, published) in PUBLISHED {
        let (folder, _) = sources::folder(preset, Target::Portable, None, Some(32))?;
        let mut compiler = Command::new("arm-linux-gnueabihf-gcc");
        let text = output_of(
            compiler.args(["-O2", "-marm", "-mcpu=cortex-a15", "-S", "-o", "-"]).arg(folder.path().join("f.c")),
        )?;
        let portable = cycles(&body(&text, "f_mul")?, Cpu::CortexA57)?;
        print!("| {preset} | {portable:.0} |");
        for target in [Target::Armv7, Target::Armv7Neon] {
            let (folder, _) = sources::folder(preset, target, None, None)?;
            let text = preprocessed("arm-linux-gnueabihf", &folder.path().join("f_arm.S"), &[])?;
            let ours = cycles(&body(&text, "f_mul_asm")?, Cpu::CortexA57)?;
            print!(" {ours:.0} | {:.2} |", ours / portable);
        }
        println!(" {published} |");
    }
    Ok(())
}

pub fn run() -> Result<()> {
    aarch64().and_then(|()| armv7())
}
