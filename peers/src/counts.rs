//! Counts the instructions that a product and a square execute on small cores.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use limbsmith::{Cpu, Target};

use crate::compiler::output_of;
use crate::sources;

const PRESETS: [&str; 5] = ["curve25519", "p256", "secp256k1", "p384", "p521"];

/// A compiler with its flags, and an emulator.
type Tools = (&'static str, &'static str, &'static str);
const M4: Tools = ("arm-none-eabi-gcc", "-mcpu=cortex-m4", "qemu-arm");
const M0: Tools = ("arm-none-eabi-gcc", "-mcpu=cortex-m0", "qemu-arm");
const RISCV: Tools = ("riscv64-linux-gnu-gcc", "-Wl,--no-relax", "qemu-riscv64");

type Build = (&'static str, Tools, Target, Option<Cpu>, Option<u32>);
const BUILDS: [Build; 8] = [
    ("Cortex-M4 | `--target cortex-m4`", M4, Target::CortexM4, None, None),
    ("Cortex-M4 | `--cpu cortex-m4`", M4, Target::Portable, Some(Cpu::CortexM4), None),
    ("Cortex-M0 | `--cpu cortex-m0`", M0, Target::Portable, Some(Cpu::CortexM0), None),
    ("Cortex-M0 | `--word 16`", M0, Target::Portable, None, Some(16)),
    ("Cortex-M0 | `--cpu cortex-m0 --word 32`", M0, Target::Portable, Some(Cpu::CortexM0), Some(32)),
    ("Cortex-M0 | `--word 32`", M0, Target::Portable, None, Some(32)),
    ("RISC-V 64 | `--cpu riscv64`", RISCV, Target::Portable, Some(Cpu::Riscv64), None),
    ("RISC-V 64 | none", RISCV, Target::Portable, None, None),
];

fn count(preset: &str, (_, (compiler, flag, emulator), target, cpu, word): Build) -> Result<String> {
    let (folder, _) = sources::folder(preset, target, cpu, word)?;
    fs::write(folder.path().join("counted.c"), include_str!("c/counted.c"))?;
    let mut command = Command::new(compiler);
    command.current_dir(&folder).args([
        flag,
        "-O2",
        "-static",
        "-nostdlib",
        "-ffreestanding",
        "-ffunction-sections",
        "-Wl,--gc-sections",
    ]);
    output_of(
        command
            .args(["counted.c", "f.c"])
            .args((target != Target::Portable).then_some("f_arm.S"))
            .args(["-lgcc", "-o", "counted"]),
    )?;
    // Each line of the log is then one instruction. QEMU 8.1 renamed the setting.
    let mut command = Command::new(emulator);
    command.current_dir(&folder).envs([("QEMU_SINGLESTEP", "1"), ("QEMU_ONE_INSN_PER_TB", "1")]);
    let log = String::from_utf8(command.args(["-d", "exec,nochain", "./counted"]).output()?.stderr)?;
    let lines: Vec<&str> = log.lines().filter(|line| line.starts_with("Trace") && !line.ends_with(" _start")).collect();
    let counts: Vec<usize> =
        lines.split(|line| line.ends_with(" mark")).map(<[_]>::len).filter(|&count| count > 0).collect();
    ensure!(counts.len() == 2, "{emulator} did not log two calls");
    Ok(format!("{} / {}", counts[0], counts[1]))
}

pub fn run() -> Result<()> {
    println!("| Core | Options | {} |\n|---|---|{}", PRESETS.join(" | "), "--:|".repeat(PRESETS.len()));
    for build in BUILDS {
        let cells = PRESETS.iter().map(|preset| count(preset, build)).collect::<Result<Vec<_>>>()?;
        println!("| {} | {} |", build.0, cells.join(" | "));
    }
    Ok(())
}
