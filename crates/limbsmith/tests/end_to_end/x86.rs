//! Each x86-64 target runs where it should, and its assembly fits into other people's builds.

use std::fs;
use std::sync::LazyLock;

use limbsmith::{Code, Formula, Options, Target};
use limbsmith_harness::Toolchain;

use crate::oracle::exercise;
use crate::support::{Folder, clang, each_strategy, options, run};

const CC: &str = if cfg!(target_arch = "x86_64") { "cc" } else { "x86_64-linux-gnu-gcc" };

fn for_target(target: Target) -> Options {
    let mut options = options(64);
    (options.target, options.code) = (target, Some(Code::Assembly));
    options
}

/// A formula with more parameters than either convention has registers for.
fn with_long_formula(target: Target) -> Options {
    let mut options = for_target(target);
    options.formulas.push(Formula::parse("long", "in a b c d e g; out r s; r = a*b + e; s = c*d - g").unwrap());
    options
}

static DISPATCH: LazyLock<Folder> = LazyLock::new(|| Folder::new("p256", &with_long_formula(Target::X86_64Dispatch)));
static ADX: LazyLock<Folder> = LazyLock::new(|| Folder::new("curve25519", &with_long_formula(Target::X86_64Adx)));

fn emulated(processor: &str, flags: &str) -> Toolchain {
    Toolchain::new(&format!("{CC} -static {flags}"), &format!("qemu-x86_64 -cpu {processor}")).unwrap()
}

/// Holds inlined calls and the formula against calls of the functions, which the brackets around a name force.
const DRIVER: &str = "
#include FIELD_SOURCE
int main(void) {
    f_fe x, y, z, want_r, want_s, r, s;
    f_from_u32(&x, 5);
    (f_neg)(&y, &x);
    (f_half)(&y, &y);
    z = x;
    for (int i = 0; i < 100; i++) {
        f_mul(&x, &x, &y); f_sqr(&x, &x); f_add(&x, &x, &x); f_sub(&x, &y, &x); f_neg(&x, &x);
        (f_mul)(&z, &z, &y); (f_sqr)(&z, &z); (f_add)(&z, &z, &z); (f_sub)(&z, &y, &z); (f_neg)(&z, &z);
    }
    if (!f_eq(&x, &z) || f_is_zero(&x)) return 1;
    f_sqr_n(&z, &x, 2);
    (f_sqr)(&r, &x); (f_sqr)(&r, &r);
    if (!f_eq(&r, &z)) return 2;
    f_inv(&r, &x); f_mul(&r, &r, &z);
    f_sqr(&s, &x); f_mul(&s, &s, &x);
    if (!f_eq(&r, &s) || !f_is_square(&z)) return 4;
    f_mul(&want_r, &x, &y); f_add(&want_r, &want_r, &z);
    f_mul(&want_s, &z, &x); f_sub(&want_s, &want_s, &y);
    f_long(&r, &s, &x, &y, &z, &x, &z, &y);
    return f_eq(&r, &want_r) && f_eq(&s, &want_s) ? 0 : 3;
}
";

fn drive(folder: &Folder, toolchain: &Toolchain) -> Result<String, String> {
    let program = toolchain.link(&folder.sources(), DRIVER).unwrap_or_else(|error| panic!("{toolchain}: {error}"));
    program.run("").map_err(|error| format!("{toolchain}: {error}"))
}

/// A dense prime, one whose low half is ones, and one of all ones whose element has words to spare.
#[test]
fn tiles_agree_with_big_integers_on_each_kind_of_prime() {
    for (prime, product, target, processor) in [
        ("3^807 + 362", "karatsuba", Target::X86_64Dispatch, "Nehalem"),
        ("599 * 2^900 * 3^400 - 1", "schoolbook", Target::X86_64Adx, "Broadwell"),
        ("2^3217 - 1", "karatsuba", Target::X86_64Adx, "Broadwell"),
    ] {
        let mut options = for_target(target);
        (options.strategy, options.product) = (Some("tiled-montgomery".into()), Some(product.into()));
        let folder = Folder::new(prime, &options);
        assert!(folder.report.functions.iter().any(|function| function.name == "f_sqr" && function.assembly));
        exercise(&folder, &emulated(processor, "-O1"), 1);
    }
}

#[test]
fn tiles_are_not_chosen_when_the_code_must_be_c() {
    let mut options = for_target(Target::X86_64Adx);
    options.code = Some(Code::C);
    assert_ne!(Folder::new("3^1292 + 1442", &options).report.choice.strategy, "tiled-montgomery");
}

#[test]
fn a_premultiplied_word_agrees_with_big_integers() {
    for prime in ["goldilocks", "2^64 - 59", "2^61 - 1"] {
        let mut options = for_target(Target::X86_64Adx);
        options.reduction = Some("premultiplied".into());
        exercise(&Folder::new(prime, &options), &emulated("Broadwell", "-O1"), 1);
    }
}

#[test]
fn every_strategy_runs_on_the_oldest_processor_of_its_kind() {
    for (target, processor) in [(Target::X86_64, "Nehalem"), (Target::X86_64Bmi2, "Haswell")] {
        for options in each_strategy("poly1305", &for_target(target)) {
            let folder = Folder::new("poly1305", &options);
            assert!(folder.report.choice.assembly, "{}", folder.label);
            exercise(&folder, &emulated(processor, ""), 1);
        }
    }
}

#[test]
fn dispatch_takes_a_path_that_the_processor_has() {
    for processor in ["Nehalem", "Haswell"] {
        exercise(&DISPATCH, &emulated(processor, ""), 1);
    }
    drive(&DISPATCH, &DISPATCH.toolchain("-O1")).unwrap();
}

#[test]
fn a_macro_forces_each_path() {
    for (path, suitable, too_old) in
        [(1, "Nehalem", None), (2, "Haswell", Some("Nehalem")), (3, "max", Some("Haswell"))]
    {
        let flag = format!("-DLIMBSMITH_X86_PATH={path}");
        drive(&DISPATCH, &emulated(suitable, &flag)).unwrap();
        assert!(too_old.is_none_or(|processor| drive(&DISPATCH, &emulated(processor, &flag)).is_err()), "{path}");
    }
}

#[test]
fn microsofts_convention_works() {
    for folder in [&*ADX, &*DISPATCH] {
        drive(folder, &folder.toolchain("-O1 -DLIMBSMITH_MS_ABI -DLIMBSMITH_NO_INLINE_ASSEMBLY")).unwrap();
    }
}

#[test]
fn every_object_format_assembles() {
    let mut rolled = for_target(Target::X86_64Adx);
    rolled.strategy = Some("rolled-montgomery".into());
    for folder in [&*ADX, &*DISPATCH, &Folder::new("bls12-381", &rolled)] {
        for target in ["x86_64-linux-gnu", "x86_64-apple-macos", "x86_64-w64-mingw32", "x86_64-pc-windows-msvc"] {
            let toolchain = Toolchain::new(&format!("{} -Werror --target={target}", clang()), "").unwrap();
            toolchain.objects(&[folder.path("f_x86_64.S")]).unwrap_or_else(|error| panic!("{target}: {error}"));
        }
    }
}

#[test]
fn inline_assembly_survives_what_takes_registers_away() {
    let header = fs::read_to_string(ADX.path("f_x86_64.h")).unwrap();
    assert!(["add", "sub", "neg", "mul", "sqr"].iter().all(|name| header.contains(&format!("#define f_{name}("))));
    for flags in [
        "-O0",
        "-O1 -fno-omit-frame-pointer -fPIC -Wall -Wextra -Werror",
        "-O2 -flto",
        "-O1 -mcmodel=large",
        "-O2 -mcmodel=medium -mlarge-data-threshold=0",
    ] {
        drive(&ADX, &ADX.toolchain(flags)).unwrap();
    }
    fs::write(ADX.path("driver.c"), DRIVER.replace("FIELD_SOURCE", "\"f_x86_64.h\"")).unwrap();
    for flags in ["-O0", "-O2 -fno-omit-frame-pointer -fPIC -Wall -Wextra -Werror", "-O1 -fsanitize=address"] {
        let toolchain = Toolchain::new(&format!("{} --target=x86_64-linux-gnu -ffreestanding {flags}", clang()), "");
        toolchain.unwrap().objects(&[ADX.path("driver.c")]).unwrap_or_else(|error| panic!("{flags}: {error}"));
    }
}

#[test]
fn check_holds_each_path_to_its_kind_and_reads_the_inline_header() {
    let check = |file: &str, start: &str, from: &str, to: &str| {
        let copy = tempfile::tempdir().unwrap();
        for name in &DISPATCH.report.files {
            fs::copy(DISPATCH.path(name), copy.path().join(name)).unwrap();
        }
        let text = fs::read_to_string(DISPATCH.path(file)).unwrap();
        let (before, after) = text.split_at(text.find(start).unwrap());
        fs::write(copy.path().join(file), before.to_owned() + &after.replacen(from, to, 1)).unwrap();
        run(copy.path(), "check .")
    };
    let assembly = |start, from, to| check("f_x86_64.S", start, from, to);
    assembly("PATH(f_mul_asm.mul)", "    adc ", "    nop\n    adc ").success();
    assembly("PATH(f_mul_asm.mulx)", "    adc    %", "    adcx   %").fails(1, "needs ADX");
    assembly("PATH(f_mul_asm.mul)", "    mulq", "    mulx %rbx, %rax, %rdx\n    mulq").fails(1, "needs BMI2");
    assembly("DISPATCH(f_mul_asm)", "DISPATCH(f_mul_asm)", "").fails(1, "f_mul_asm.adx");
    assembly("PATH(f_mul_asm.adx)", "    LEAVE()\n", "").fails(1, "LEAVE");
    assembly("PATH(f_long_asm.adx)", "SEVENTH+", "SEVENTH+1").fails(1, "f_long_asm.adx");
    assembly("BEGIN(f_divsteps_asm)", "cmovnc", "cmovc ").fails(1, "f_divsteps");
    assembly("BEGIN(f_divsteps_asm)", "    xor    %r", "    or     %r").fails(1, "f_divsteps");
    assembly("BEGIN(f_divsteps_asm)", "    LEAVE()", "    mov $0, %eax\n    LEAVE()").fails(1, "limb 0 of zeta");
    assembly("PATH(choose_path)", "$19", "$18").fails(1, "prelude");
    check("f_x86_64.h", "f_add_inline", "adc ", "add ").fails(1, "f_x86_64.h: line");
    check("f_x86_64.h", "f_add_inline", "+&r", "+r").fails(1, "f_x86_64.h: line");
}
