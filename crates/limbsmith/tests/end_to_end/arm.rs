//! The ARM targets: each method and kind of function under QEMU, their files under other assemblers, and their reader.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use limbsmith::{Code, Error, Recorded, Target};
use tempfile::tempdir;

use crate::cross::tools;
use crate::oracle::exercise;
use crate::support::{Folder, arm_targets, clang, command, finish, run};

/// With the target's tools, `limbsmith test` finds no fault in the folder `f`.
fn passes(here: &Path, target: Target, methods: &str) {
    let (compiler, runner) = tools(target);
    let environment = [("CC", compiler), ("CFLAGS", "-O1"), ("LIMBSMITH_RUNNER", runner)];
    let report = finish(command(here, &format!("test f --only {methods}")).envs(environment), "").success();
    assert!(!report.contains("not called"), "{report}");
}

fn output_of(here: &Path, line: &str) -> String {
    let (program, arguments) = line.split_once(' ').unwrap();
    finish(Command::new(program).current_dir(here).args(arguments.split(' ')), "").success()
}

fn assembly_name(folder: &Folder) -> &str {
    folder.report.files.iter().find(|name| name.ends_with(".S")).unwrap()
}

#[test]
fn every_product_and_reduction_of_full_words_agrees_with_big_integers() {
    let [fast, slow, v7, neon, m4] = arm_targets();
    let mut tried = BTreeSet::new();
    for (target, prime) in [
        (&neon, "bn254"),
        (&neon, "5*2^248 - 1"),
        (&v7, "p256"),
        (&m4, "2^255 - 19"),
        (&slow, "p503"),
        (&fast, "2^414 - 17"),
    ] {
        let mut seen = BTreeSet::new();
        for candidate in limbsmith::explain(&prime.parse().unwrap(), target).unwrap().candidates {
            let methods = [format!("--product {}", candidate.product), format!("--reduction {}", candidate.reduction)];
            let is_new =
                |method: &String| !tried.contains(method) || method == "--reduction unified" && !seen.contains(method);
            if !candidate.saturated || !candidate.assembly || !seen.is_empty() && !methods.iter().any(is_new) {
                continue;
            }
            let mut options = target.clone();
            (options.strategy, options.product) = (Some(candidate.strategy), Some(candidate.product));
            options.reduction = Some(candidate.reduction);
            let folder = Folder::new(prime, &options);
            exercise(&folder, &folder.toolchain("-O0"), 1);
            seen.extend(methods.clone());
            tried.extend(methods);
        }
    }
    let products = "operand-caching unified side-by-side subtractive halves subtractive-halves lanes comba-karatsuba comba-karatsuba-2";
    let wanted = products.split(' ').map(|name| format!("--product {name}"));
    for method in wanted.chain(["hybrid", "unified", "shifted"].map(|name| format!("--reduction {name}"))) {
        assert!(tried.contains(&method), "{method} was not offered");
    }
}

#[test]
fn limbs_with_spare_bits_and_single_words_become_assembly_too() {
    let [fast, _, v7, _, m4] = arm_targets();
    for (mut options, prime, strategy) in
        [(fast, "2^130 - 5", "solinas"), (v7, "2^89 - 1", "montgomery"), (m4, "babybear", "one-word")]
    {
        (options.strategy, options.code) = (Some(strategy.into()), Some(Code::Assembly));
        let folder = Folder::new(prime, &options);
        assert!(folder.report.functions.iter().any(|function| function.name == "f_mul" && function.assembly));
        exercise(&folder, &folder.toolchain("-O1"), 2);
    }
}

#[test]
fn formulas_lanes_and_curves_agree_and_keep_their_secrets() {
    let scratch = tempdir().unwrap();
    let here = scratch.path();
    // Its arguments do not all fit in registers.
    let formula = "in a b c d e g h\nout r s t\nr = a*b - c*d\ns = (e + g)^2 - 121666*h\nt = a - h";
    fs::write(here.join("many.txt"), formula).unwrap();
    for (target, arguments, says) in [
        (Target::Aarch64, "field 2^127-1 --ext 2 --formula many.txt --lanes 2", "lanes are in vectors"),
        (Target::Aarch64, "field 2^221-3 --cpu neoverse-n1 --product lanes --formula many.txt", "product lanes"),
        (Target::Aarch64, "field babybear --lanes 8", "lanes are in vectors"),
        (Target::Armv7Neon, "field 2^130-5 --formula many.txt --lanes 4", "lanes are in vectors"),
        (Target::Armv7Neon, "field mersenne31 --lanes 4", "lanes are in vectors"),
        (Target::CortexM4, "field 2^89-1 --ext 2 --formula many.txt --lanes 2", "separate elements"),
        (Target::Armv7, "curve p192", "read back"),
    ] {
        let summary = run(here, &format!("{arguments} --target {target} --name f")).success();
        assert!(summary.split_whitespace().collect::<Vec<_>>().join(" ").contains(says), "{arguments}: {summary}");
        run(here, "check f").success();
        passes(here, target, if arguments.starts_with("curve") { "results,scan" } else { "results,trace,scan" });
    }
}

#[test]
fn the_aarch64_file_suits_elf_and_mach_o() {
    let folder = Folder::new("bls12-381", &arm_targets()[0]);
    let here = folder.scratch.path();
    output_of(here, &format!("{} --target=arm64-apple-macos -Werror -c f_aarch64.S -o apple.o", clang()));
    for compiler in ["aarch64-linux-gnu-gcc".into(), format!("{} --target=aarch64-linux-gnu", clang())] {
        output_of(here, &format!("{compiler} -Werror -c f_aarch64.S -o f.o"));
        output_of(
            here,
            "aarch64-linux-gnu-gcc -shared -nostdlib -Wl,--fatal-warnings,-z,text,-z,force-bti f.o -o f.so",
        );
        let (code, frames) =
            (output_of(here, "aarch64-linux-gnu-objdump -d f.o"), output_of(here, "aarch64-linux-gnu-readelf -wf f.o"));
        assert_eq!(
            [code.matches("bti\tc").count(), frames.matches(" FDE ").count()],
            [code.matches(">:\n").count(); 2]
        );
        assert!(code.split(|c: char| !c.is_ascii_alphanumeric()).all(|word| word != "x18" && word != "w18"));
    }
}

#[test]
fn the_thumb_file_links_for_a_microcontroller() {
    let folder = Folder::new("curve25519", &arm_targets()[4]);
    let (here, text) = (folder.scratch.path(), fs::read_to_string(folder.path("f_arm.S")).unwrap());
    assert!(![".cpu", ".arch", ".fpu"].iter().any(|directive| text.contains(directive)));
    output_of(here, &format!("{} --target=thumbv7em-none-eabi -Werror -c f_arm.S -o clang.o", clang()));
    let link = "-mcpu=cortex-m4 -mthumb -Os -ffreestanding -ffunction-sections -nostdlib -Wl,--gc-sections,-e,f_mul";
    output_of(here, &format!("arm-none-eabi-gcc {link} f.c f_arm.S -o mul"));
    // It has no branch, so each instruction runs once.
    let code = output_of(here, "arm-none-eabi-objdump -d mul");
    assert!(code.contains("umaal") && code.matches(":\t").count() <= 230, "{code}");
}

#[test]
fn a_target_that_has_no_assembly_for_the_request_keeps_its_word() {
    let scratch = tempdir().unwrap();
    for (arguments, word, saturated) in [
        ("2^1279-1 --target cortex-m4 --optimize size", 32, false),
        ("curve25519 --cpu cortex-m0", 16, false),
        ("curve25519 --cpu riscv64", 64, true),
    ] {
        let report = run(scratch.path(), &format!("field {arguments} --json")).json();
        assert_eq!((&report["target"], &report["word"]), (&"portable".into(), &word.into()), "{arguments}");
        assert_eq!(report["saturated"], saturated, "{arguments}");
    }
}

#[test]
fn check_accepts_harmless_edits_and_refuses_the_rest() {
    let [fast, _, _, mut neon, m4] = arm_targets();
    neon.product = Some("unified".into());
    let refused_64 = [
        ("adcs ", "adds "),
        ("umulh ", "mul "),
        (", cc", ", cs"),
        ("    ret", "    mov x18, x0\n    ret"),
        ("    ret", "    mov x19, x0\n    ret"),
        ("    ret", "    ldr x1, [x1]\n    ldr x1, [x1]\n    ret"),
        ("    ret", "    str xzr, [sp, #-8]\n    ret"),
        ("    ret", "    sub sp, sp, #16\n    ret"),
        ("    ret", "    cbz x0, 1f\n1:  ret"),
        ("    ret", "    .cfi_restore x0; brk 0\n    ret"),
        ("    ret", "    movi v8.2d, #0\n    ret"),
        ("; hint 34", ""),
        ("[x0, #16]", "[x0, #32]"),
        (", #0, #1", ", #1, #1"),
        ("asr #63", "lsr #63"),
        ("    ret\nEND(f_divsteps_asm)", "    mov x0, x1\n    ret\nEND(f_divsteps_asm)"),
    ];
    let refused_32 = [
        ("umaal ", "umlal "),
        ("adcs ", "adc "),
        ("it      cc", "it      cs"),
        (", pc}", ", lr}"),
        ("push    {r4, ", "push    {"),
    ];
    let refused_neon = [
        ("vmlal.u32", "vmull.u32"),
        ("vsra.u64", "vshr.u64"),
        ("[0]", "[1]"),
        (".quad 0x0", ".quad 0x1"),
        ("eor ", "orr "),
    ];
    for (options, refused) in [(fast, &refused_64[..]), (m4, &refused_32), (neon, &refused_neon)] {
        let folder = Folder::new("p256", &options);
        let (recorded, name) = (Recorded::open(folder.path("f.limbsmith.json")).unwrap(), assembly_name(&folder));
        let check = |old: &str, new: &str| {
            recorded.check(|file| {
                let text = fs::read_to_string(folder.path(file)).unwrap();
                assert!(file != name || text.contains(old), "{old:?} is not in {name}");
                Ok(if file == name { text.replacen(old, new, 1) } else { text })
            })
        };
        check("BEGIN(f_mul_asm)\n", "BEGIN(f_mul_asm)  // a remark\n\tnop\n").unwrap();
        for (old, new) in refused {
            assert!(
                matches!(check(old, new), Err(Error::Proof(reason)) if reason.contains("line ")),
                "{old:?} to {new:?}"
            );
        }
    }
}

#[test]
fn rust_has_the_aarch64_assembly_and_it_is_read_back() {
    let scratch = tempdir().unwrap();
    let (here, path) = (scratch.path(), scratch.path().join("f/f.rs"));
    run(here, "field bn254 --ext 2 --lang rust --target aarch64 --name f").success();
    assert!(run(here, "check f").success().contains("its assembly computes"));
    let flags = "-O --target aarch64-unknown-linux-gnu -Clinker=aarch64-linux-gnu-gcc -Ctarget-feature=+crt-static";
    let environment = [("RUSTFLAGS", flags), ("LIMBSMITH_RUNNER", "qemu-aarch64")];
    finish(command(here, "test f --only results").envs(environment), "").success();
    for target in ["", " --target aarch64-unknown-linux-gnu"] {
        output_of(
            here,
            &format!("clippy-driver --edition 2024 --crate-type lib --emit metadata --deny warnings f/f.rs{target}"),
        );
    }
    fs::write(&path, fs::read_to_string(&path).unwrap().replacen("\"adcs ", "\"adds ", 1)).unwrap();
    run(here, "check f").fails(1, "departs from the proved kernel");
}
