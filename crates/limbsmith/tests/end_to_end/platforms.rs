//! Folders for several platforms: each platform builds and runs its own part, and `check` reads them all.

use std::fs;
use std::path::Path;

use limbsmith::{Error, Recorded};
use tempfile::{TempDir, tempdir};

use crate::support::{clang, command, finish, run, snapshot, tool};

const STRICT: &str = "-O0 -Wall -Wextra -Wpedantic -Wconversion -Wundef -Werror -ffreestanding";
/// The two intrinsics that Linux lacks or keeps elsewhere.
const INTRINSICS: &str = "#include <immintrin.h>
static inline unsigned long long _umul128(unsigned long long a, unsigned long long b, unsigned long long *high) {
    *high = (unsigned long long)((unsigned __int128)a * b >> 64);
    return a * b;
}
";

fn generate(arguments: &str) -> TempDir {
    let scratch = tempdir().unwrap();
    run(scratch.path(), &format!("{arguments} --name f --out .")).success();
    scratch
}

fn units(folder: &Path) -> String {
    let names = snapshot(folder).into_iter().map(|(name, _)| name);
    names.filter(|name| name.ends_with(".c") || name.ends_with(".S")).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_takes(folder: &Path, compiler: &str, platform: &str) {
    let macros = tool(folder, &format!("{compiler} -E -dM f_platform.h"));
    let taken: Vec<&str> = macros.split(' ').filter_map(|word| word.strip_prefix("F_FOR_")).collect();
    assert_eq!(taken, [platform], "{compiler}");
}

#[test]
fn each_platform_runs_its_own_part() {
    let scratch = generate("field 2^127-1 --target universal --ext 2");
    let (x86, arm) = ("x86_64-linux-gnu-gcc -static", "arm-linux-gnueabihf-gcc -static");
    fs::write(scratch.path().join("intrin.h"), INTRINSICS).unwrap();
    let as_msvc = format!("{x86} -D_MSC_VER=1930 -D_M_X64 -U__SIZEOF_INT128__ -I{}", scratch.path().display());
    let builds = [
        ("X86_64", x86.into(), "qemu-x86_64 -cpu Nehalem"),
        ("WORDS_64", format!("{x86} -DLIMBSMITH_PORTABLE"), "qemu-x86_64"),
        ("AARCH64", "aarch64-linux-gnu-gcc -static".into(), "qemu-aarch64"),
        ("ARMV7", arm.into(), "qemu-arm"),
        ("CORTEX_M4", format!("{arm} -U__ARM_ARCH_ISA_ARM"), "qemu-arm"),
        ("WORDS_32", format!("{arm} -DLIMBSMITH_PORTABLE"), "qemu-arm"),
        ("WORDS_16", format!("{arm} -DLIMBSMITH_PORTABLE -U__ARM_FEATURE_DSP"), "qemu-arm"),
        ("MSVC", as_msvc, "qemu-x86_64"),
    ];
    for (platform, compiler, runner) in builds {
        assert_takes(scratch.path(), &compiler, platform);
        let environment = [("CC", &*compiler), ("CFLAGS", "-O1"), ("LIMBSMITH_RUNNER", runner)];
        let report = finish(command(scratch.path(), "test . --only results").envs(environment), "").success();
        assert!(!report.contains("not tested"), "{report}");
    }
}

#[test]
fn a_curve_compiles_without_warnings_for_every_system() {
    let scratch = generate("curve p192 --signatures --target universal");
    let here = scratch.path();
    for (triple, platform) in [
        ("x86_64-pc-windows-msvc", "X86_64"),
        ("i686-pc-windows-msvc", "WORDS_32"),
        ("aarch64-pc-windows-msvc", "AARCH64"),
        ("aarch64-w64-mingw32", "AARCH64"),
        ("x86_64-apple-macos", "X86_64"),
        ("arm64-apple-macos", "AARCH64"),
        ("thumbv6m-none-eabi", "WORDS_16"),
        ("thumbv7m-none-eabi", "WORDS_16"),
        ("thumbv7em-none-eabi", "CORTEX_M4"),
        ("riscv64-linux-gnu", "WORDS_64"),
        ("s390x-linux-gnu", "WORDS_64"),
        ("wasm32", "WASM32"),
    ] {
        let compiler = format!("{} --target={triple}", clang());
        assert_takes(here, &compiler, platform);
        assert_eq!(tool(here, &format!("{compiler} {STRICT} -c {}", units(here))), "", "{triple}");
    }

    // Clang's own header uses the 128-bit type, so the type is ruled out after that.
    fs::write(here.join("narrow.h"), "#include <intrin.h>\n#undef __SIZEOF_INT128__\n#define __int128 missing\n")
        .unwrap();
    let clang_cl =
        format!("{} --driver-mode=cl --target=x86_64-pc-windows-msvc /clang:-ffreestanding /FInarrow.h", clang());
    assert_eq!(tool(here, &format!("{clang_cl} /W4 /WX /c f.c")), "");
    assert_takes(here, &format!("{} --target=x86_64-pc-windows-msvc -U__SIZEOF_INT128__", clang()), "MSVC");
}

#[test]
fn the_empty_objects_of_other_platforms_keep_the_protections() {
    let scratch = generate("field 2^127-1 --target x86-64-adx,aarch64,armv7 --only mul");
    let here = scratch.path();
    for (prefix, flag, property) in
        [("x86_64", "-fcf-protection", "IBT, SHSTK"), ("aarch64", "-mbranch-protection=standard", "BTI, PAC")]
    {
        tool(
            here,
            &format!("{prefix}-linux-gnu-gcc {flag} -shared -nostdlib -Wl,--fatal-warnings {} -o f.so", units(here)),
        );
        let headers = tool(here, &format!("{prefix}-linux-gnu-readelf -nlW f.so"));
        let stack = headers.lines().find(|line| line.contains("GNU_STACK")).unwrap();
        assert!(headers.contains(property) && !stack.contains("RWE"), "{headers}");
    }
}

#[test]
fn what_the_platforms_share_is_printed_once() {
    let scratch = generate("field p192 --target universal");
    let [header, source] = ["f.h", "f.c"].map(|name| fs::read_to_string(scratch.path().join(name)).unwrap());
    assert_eq!([&header, &source].map(|text| text.matches("\nuint32_t f_from_bytes_be(").count()), [1, 1]);
    assert!(fs::metadata(scratch.path().join("f.limbsmith.json")).unwrap().len() < 8 << 10);

    let scratch = generate("field p192 --target universal --lang rust");
    let text = fs::read_to_string(scratch.path().join("f.rs")).unwrap();
    assert_eq!(["mod api {", "mod arithmetic {"].map(|item| text.matches(item).count()), [1, 1]);
}

/// Each edit is the end of a file's name, a text in it, what replaces that, and part of the reason for the refusal.
fn assert_refuses(folder: &Path, edits: &[(&str, &str, &str, &str)]) {
    let recorded = Recorded::open(folder.join("f.limbsmith.json")).unwrap();
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    recorded.check(|name| Ok(read(name) + "\n/* A remark. */\n")).unwrap();
    for &(file, from, to, reason) in edits {
        let edited = |name: &str| {
            assert!(name != file || read(name).contains(from), "{file} lacks {from}");
            Ok(if name == file { read(name).replacen(from, to, 1) } else { read(name) })
        };
        let error = recorded.check(edited).unwrap_err();
        assert!(matches!(&error, Error::Proof(text) if text.contains(reason)), "{from} became {to}: {error}");
    }
}

#[test]
fn check_reads_the_c_and_assembly_of_every_platform() {
    let scratch = generate("field 2^127-1 --target universal");
    let only_16 = "#if defined(F_FOR_WORDS_16)\n";
    assert_refuses(
        scratch.path(),
        &[
            ("f.c", "_umul128(a, b,", "_umul128(a, a,", "for the platform msvc"),
            ("f.c", "= _subborrow_u64(", "= _addcarry_u64(", "for the platform msvc"),
            ("f.h", "uint16_t limb[", "uint32_t limb[", "for the platform words_16"),
            ("f.h", only_16, "#if defined(F_FOR_WORDS_16) || defined(F_FOR_WASM32)\n", "for the platform wasm32"),
            ("f.h", only_16, "#if defined(F_FOR_WORDS_16) || defined(OTHER)\n", "f.h"),
            ("f.h", only_16, "#if defined(F_FOR_WORDS_16)\n#else\n", "only one branch"),
            ("f.h", only_16, "#define F_FOR_WORDS_16 1\n#if defined(F_FOR_WORDS_16)\n", "f.h"),
            ("f.h", "#include \"f_platform.h\"", "", "must start with"),
            ("f_platform.h", "#define F_FOR_WORDS_32", "#define F_FOR_WORDS_16", "f_platform.h"),
            ("f_armv7.S", "F_FOR_ARMV7", "F_FOR_CORTEX_M4", "f_armv7.S"),
            ("f_cortex_m4.S", "umaal", "umlal", "for the platform cortex_m4"),
            ("f_aarch64.S", "#elif defined(__ELF__)\n    /* Elsewhere", "#else\n    /* Elsewhere", "f_aarch64.S"),
            ("f_aarch64.S", "SEH(.seh_endprologue)", "SEH(mov x0, x1)", "f_aarch64.S"),
            ("f_x86_64.h", "#if defined(F_FOR_X86_64)", "#if 1", "f_x86_64.h"),
        ],
    );
}

#[test]
fn rust_takes_its_own_part_too() {
    let scratch = generate("field 2^127-1 --target universal --lang rust");
    let here = scratch.path();
    finish(command(here, "test . --only results").env("RUSTFLAGS", "-Copt-level=0"), "").success();
    fs::write(here.join("lib.rs"), "#![no_std]\npub mod f {\n    include!(\"f.rs\");\n}\n").unwrap();
    for target in ["aarch64-unknown-linux-gnu", "wasm32-unknown-unknown", "thumbv6m-none-eabi"] {
        tool(
            here,
            &format!(
                "clippy-driver --edition=2024 --crate-type=lib --emit=metadata -Dwarnings --target={target} lib.rs"
            ),
        );
    }
    assert_refuses(
        here,
        &[
            ("f.rs", "only_on! { [words_16]", "only_on! { [words_32]", "for the platform words_16"),
            ("f.rs", "only_on! { [words_16]", "only_on! { [words_16 other]", "no list of platforms"),
            ("f.rs", "target_family = \"wasm\"", "target_family = \"unix\"", "the choice of a platform"),
            ("f.rs", "umulh", "mul", "for the platform aarch64"),
        ],
    );
}

#[test]
fn webassembly_gives_the_answers_of_the_host() {
    let run_in_node = |here: &Path| {
        let script = "new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync('f.wasm'))).exports.answer()>>>0";
        fs::write(here.join("run.js"), format!("const fs = require('fs');\nconsole.log({script});\n")).unwrap();
        tool(here, "node run.js")
    };
    let mut answers = Vec::new();
    for target in ["wasm32", "universal"] {
        let scratch = generate(&format!("field bn254 --target {target}"));
        let here = scratch.path();
        fs::write(here.join("answer.c"), include_str!("platforms.c")).unwrap();
        tool(here, &format!("{} --target=wasm32 -O2 -ffreestanding -c answer.c f.c", clang()));
        tool(here, "wasm-ld --no-entry --export=answer answer.o f.o -o f.wasm");
        tool(here, &format!("cc -DMAIN {} -o host", units(here)));
        answers.extend([run_in_node(here), tool(here, "./host")]);
    }
    let scratch = generate("field bn254 --target wasm32 --lang rust");
    fs::write(scratch.path().join("lib.rs"), include_str!("languages/answer.rs.in")).unwrap();
    tool(
        scratch.path(),
        "rustc --edition=2021 -O --crate-type=cdylib --target=wasm32-unknown-unknown lib.rs -o f.wasm",
    );
    answers.push(run_in_node(scratch.path()));
    assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:?}");
}

#[test]
fn a_list_is_recorded_and_upgrades_to_itself() {
    let scratch = tempdir().unwrap();
    let here = scratch.path();
    fs::write(
        here.join("limbsmith.toml"),
        "[[field]]\nprime = 'poly1305'\ntarget = 'AArch64, x86_64-adx'\ncpu = 'neoverse-n1'\n",
    )
    .unwrap();
    let report = run(here, "build --json").json();
    let names = report["fields"][0]["platforms"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    assert_eq!(names.collect::<Vec<_>>(), ["x86_64", "aarch64", "words_64", "msvc", "words_16", "words_32"]);
    assert_eq!(run(here, "check poly1305 --json").json()["fields"][0]["target"], "x86-64-adx,aarch64");
    assert_eq!(run(here, "upgrade poly1305 --json").json()["fields"][0]["files"], serde_json::json!([]));

    run(here, "field poly1305").success();
    assert_eq!(snapshot(&here.join("poly1305")).len(), 3);
}

#[test]
fn what_cannot_suit_several_platforms_is_refused() {
    let scratch = tempdir().unwrap();
    for (options, cause) in [
        ("--target x86-64,x86-64-adx", "one target for x86-64"),
        ("--target native,aarch64", "stand alone"),
        ("--target aarch64,", "is not a target"),
        ("--target universal --word 32", "--word fixes the layout"),
        ("--target universal --compat fiat", "--compat fixes the layout"),
        ("--target aarch64,armv7 --lang go", "Go has no assembly for armv7"),
        ("--target aarch64,armv7 --lang rust", "Rust has no assembly for armv7"),
        ("--target aarch64,armv7 --cpu skylake", "none of the targets"),
        ("--target universal --tune 1", "--tune measures this machine"),
        ("--target universal --reduction hybrid", "for the platform x86_64"),
        ("--target wasm32 --word 64", "32-bit words"),
    ] {
        run(scratch.path(), &format!("field p192 {options}")).fails(2, cause);
    }
    assert_eq!(snapshot(scratch.path()), []);
}
