//! What could give a secret away, beside its timing: registers, a curve's twist, and instructions with no promise.

use std::collections::BTreeSet;
use std::fs;

use limbsmith_harness::{Sources, Toolchain};

use crate::support::{clang, input, run, tool};

fn sources(folder: &std::path::Path) -> Sources {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    Sources { folder: folder.into(), name: "f".into(), files: files.collect() }
}

#[test]
fn no_register_holds_the_shared_value_after_dh() {
    let host = [("cc -O2".into(), ""), (format!("{} -O2", clang()), "")];
    let arm = [
        ("aarch64-linux-gnu-gcc -static -O2".into(), "qemu-aarch64"),
        ("arm-linux-gnueabihf-gcc -static -O2 -mfpu=neon".into(), "qemu-arm"),
    ];
    for (options, toolchains) in [("", host), ("--word 32", arm)] {
        let scratch = tempfile::tempdir().unwrap();
        run(scratch.path(), &format!("curve x25519 --name f {options}")).success();
        for (compiler, runner) in toolchains {
            let toolchain = Toolchain::new(&compiler, runner).unwrap();
            let program = toolchain.link(&sources(&scratch.path().join("f")), include_str!("registers.c")).unwrap();
            assert_eq!(program.run("").unwrap(), "0\n", "{compiler}");
        }
    }
}

#[test]
fn the_registers_are_cleared_in_every_dialect() {
    let scratch = tempfile::tempdir().unwrap();
    run(scratch.path(), "curve x25519 --name f --word 32 --optimize size").success();
    let dialects = [
        "x86_64-linux-gnu -masm=intel -march=skylake-avx512",
        "x86_64-linux-gnu -mgeneral-regs-only",
        "x86_64-pc-windows-msvc -fgnuc-version=4.2",
        "i686-linux-gnu -msse2",
        "arm64-apple-macos",
        "aarch64-none-elf -mgeneral-regs-only",
        "thumbv6m-none-eabi",
        "thumbv7em-none-eabihf -mcpu=cortex-m4",
        "riscv32",
        "s390x-linux-gnu -march=z13",
        "wasm32",
    ];
    for dialect in dialects {
        tool(scratch.path(), &format!("{} --target={dialect} -ffreestanding -Wall -Wextra -Werror -c f/f.c", clang()));
    }
    tool(scratch.path(), "x86_64-linux-gnu-gcc -masm=intel -march=skylake-avx512 -Werror -c f/f.c");
    tool(scratch.path(), "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -ffreestanding -Werror -c f/f.c");
}

/// The twist of this curve has points of order 137.
#[test]
fn dh_refuses_points_on_a_twist_that_is_not_secure() {
    let driver = "#include <stdio.h>\n#include FIELD_HEADER\nint main(void) {\n\
        uint8_t secrets[16][32] = {{0}}, peers[16][32] = {{0}}, out[16][32];\n uint32_t ok[16];\n\
        for (int i = 0; i < 16; i++) { secrets[i][3] = 77; peers[i][0] = (uint8_t)(i + 2); }\n\
        f_dh_batch(out[0], ok, secrets[0], peers[0], 16);\n\
        for (int i = 0; i < 16; i++) printf(\"%u%u \", f_dh(out[i], secrets[i], peers[i], 32), ok[i]);\n}\n";
    let scratch = tempfile::tempdir().unwrap();
    let curve = input("weak-twist.toml");
    let report = run(scratch.path(), &format!("curve {curve} --name f --target native --lanes 4 --json"));
    let warnings = report.stderr.lines().count();
    assert!(
        report.status == 0 && report.stderr.contains("the twist is not secure") && warnings == 1,
        "{}",
        report.stderr
    );

    let p: ibig::UBig =
        "67812510013025913960565752870769051695995016862681514838289594391785315039121".parse().unwrap();
    let ring = ibig::modular::ModuloRing::new(&p);
    let is_on_curve = |u: u32| ring.from(u * u * u + u).pow(&(&p >> 1)) == ring.from(1u8);
    let expected: String = (2..18).map(|u| if is_on_curve(u) { "11 " } else { "00 " }).collect();
    assert!(expected.contains("11") && expected.contains("00"));
    let program = Toolchain::new("cc -O1", "").unwrap().link(&sources(&scratch.path().join("f")), driver).unwrap();
    assert_eq!(program.run("").unwrap(), expected);
}

/// From Intel's list of instructions whose time is independent of their data. `vshufps` is not on it.
const INTEL: &str = "adc adcx add adox and bt cmovc cmovnc cmovno cmovo cmp imul imulq lea mov mulq mulx neg or sar sbb setc \
    seto shl shld shlx shr shrd shrx sub test xor vmovd vmovdqu vpaddd vpaddq vpand vpblendd vpblendvb vpbroadcastd \
    vpcmpgtd vpcmpgtq vperm2i128 vpermd vpermq vpminud vpmuludq vpshufd vpsignd vpsllq vpsrld vpsrlq vpsrlvd vpsubd vpsubq \
    vmovshdup vpunpckldq vpunpckhdq vpunpcklqdq vpunpckhqdq \
    vmovdqu64 vpandd vpcmpuq vpermt2d vpmadd52huq vpmadd52luq vpsraq vpternlogd vpxord";

/// These have no operand that could be secret.
const WITHOUT_DATA: &str = "clc jae jb ret vzeroupper";

#[test]
fn every_x86_instruction_has_a_time_that_ignores_its_data() {
    let scratch = tempfile::tempdir().unwrap();
    let mut used = BTreeSet::new();
    for subject in [
        "curve x25519 --lanes 4 --ladder vector --target x86-64-avx2",
        "field babybear --lanes 8 --ext 4 --slices --target x86-64-avx2",
        "field 2^607-1 --target x86-64-avx2",
        "field goldilocks --slices --target x86-64-avx512",
        "field p256 --slices --target x86-64-avx512",
    ] {
        run(scratch.path(), &format!("{subject} --name f")).success();
        for file in sources(&scratch.path().join("f")).files.iter().filter(|file| file.ends_with(".S")) {
            let text = fs::read_to_string(scratch.path().join("f").join(file)).unwrap();
            let code = text.split_once("\nBEGIN(").map_or("", |(_, code)| code).lines();
            let words = code.filter_map(|line| line.strip_prefix("    ")?.split(' ').next());
            used.extend(
                words.filter(|word| word.starts_with(char::is_lowercase)).map(|word| word.replace("cmpltu", "cmpu")),
            );
        }
    }
    assert!(used.contains("vpblendvb") && used.contains("sar"), "{used:?}");
    used.retain(|word| !INTEL.split(' ').chain(WITHOUT_DATA.split(' ')).any(|listed| listed == word));
    assert_eq!(used, BTreeSet::new());
}

#[test]
fn go_overwrites_the_registers_that_pass_no_argument_too() {
    let scratch = tempfile::tempdir().unwrap();
    crate::support::run(scratch.path(), "curve x25519 --lang go --only dh --name f --out .").success();
    std::fs::write(scratch.path().join("go.mod"), "module f\n\ngo 1.18\n").unwrap();
    for (processor, registers) in
        [("amd64", ["DX", "R12", "R13", "R15", "X14"]), ("arm64", ["R16", "R19", "R26", "F16", "F31"])]
    {
        let listing = crate::support::tool(
            scratch.path(),
            &format!("env GOARCH={processor} go build -buildvcs=false -gcflags=-S ."),
        );
        let body = listing.split("f.clearRegisters STEXT").nth(1).unwrap().split(" STEXT").next().unwrap();
        let is_loaded = |register: &str| {
            body.lines().any(|line| {
                line.replace(['(', ')', ','], " ").split_whitespace().rev().take(2).any(|word| word == register)
            })
        };
        assert!(registers.into_iter().all(is_loaded), "{body}");
    }
}
