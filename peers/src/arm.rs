//! Models ARM code with llvm-mca: ours, s2n-bignum's, and what GCC makes of our portable C.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use limbsmith::{Cpu, Target};

use crate::compiler::output_of;
use crate::mca::{self, body, preprocessed};
use crate::{libraries, sources};

/// Each preset with the name that s2n-bignum has for it.
const FIELDS: [(&str, &str); 4] = [("curve25519", "p25519"), ("p256", "p256"), ("p384", "p384"), ("p521", "p521")];

/// The cycles of a product that Seo, Liu, Longa and Hu measured on Cortex-A15.
const PUBLISHED: [(&str, u32); 2] = [("p503", 780), ("p751", 1502)];

fn cycles(body: &str, cpu: Cpu) -> Result<f64> {
    mca::cycles(body, if cpu == Cpu::CortexA57 { "armv7a" } else { "aarch64" }, &cpu.to_string())
}

/// The cycles of s2n-bignum's fastest variant, scalar or with NEON.
fn best_of_s2n(
    (folder, flags): &(PathBuf, Vec<String>),
    (preset, own): (&str, &str),
    operation: &str,
    cpu: Cpu,
) -> Result<f64> {
    let mut best = f64::INFINITY;
    for form in ["", "mont"] {
        for (subfolder, suffix) in [("", ""), ("", "_alt"), ("unopt/", "_base")] {
            let name = format!("bignum_{form}{operation}_{own}{suffix}");
            let path = folder.join(format!("arm/{preset}/{subfolder}{name}.S"));
            if path.exists() {
                best = best.min(cycles(&body(&preprocessed("aarch64-linux-gnu", &path, flags)?, &name)?, cpu)?);
            }
        }
    }
    ensure!(best.is_finite(), "s2n-bignum has no {preset} {operation}");
    Ok(best)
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
                let ours = cycles(&body(&text, &format!("f_{operation}_asm"))?, cpu)?;
                let theirs = best_of_s2n(&s2n, field, operation, cpu)?;
                print!(" {ours:.1} | {theirs:.1} | {:.2} |", ours / theirs);
            }
            println!();
        }
    }
    Ok(())
}

/// Each batch waits for the last, so this is the time of one alone. Both sides take 59 steps, and apply one matrix.
fn divsteps() -> Result<()> {
    let (s2n, flags) = libraries::s2n_source(&libraries::metadata()?)?;
    let text = preprocessed("aarch64-linux-gnu", &s2n.join("arm/p256/bignum_montinv_p256.S"), &flags)?;
    let lines = text.split(['\n', ';']).map(str::trim).skip_while(|line| !line.ends_with("_loop:"));
    let theirs: Vec<&str> =
        lines.take_while(|line| !line.starts_with("bne")).filter(|line| !line.ends_with(':')).collect();
    println!("\n| Model | A batch of P-256's inversion | s2n-bignum | Ratio |\n|---|--:|--:|--:|");
    for cpu in [Cpu::NeoverseN1, Cpu::NeoverseV1] {
        let (folder, _) = sources::folder("p256", Target::Aarch64, Some(cpu), None)?;
        let ours = preprocessed("aarch64-linux-gnu", &folder.path().join("f_aarch64.S"), &[])?;
        let time = |body: &str| mca::total_cycles(body, "aarch64", &cpu.to_string(), 1);
        let (ours, theirs) = (time(&body(&ours, "f_next_divsteps_asm")?)?, time(&theirs.join("\n"))?);
        println!("| `{cpu}` | {ours:.0} | {theirs:.0} | {:.2} |", ours / theirs);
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
    aarch64()?;
    divsteps()?;
    armv7()
}
