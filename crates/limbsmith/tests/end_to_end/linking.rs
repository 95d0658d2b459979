//! Assembly links as C and Rust do: into shared libraries, under sanitisers, and with unused functions dropped.

use std::fs;
use std::path::Path;

use crate::support::{clang, run, tool};

const PRODUCT: &str = "#include \"fp.h\"\n__attribute__((visibility(\"default\"))) int NAME(void) {\n\
    fp_fe a, b; uint8_t out[FP_BYTES];\n\
    fp_from_u32(&a, 6); fp_from_u32(&b, 7); fp_mul(&a, &a, &b); fp_to_bytes(out, &a);\n\
    return out[0];\n}\n";

/// The compiler, the emulator and the options of each family of targets.
const TARGETS: [(&str, &str, &str); 3] = [
    ("x86_64-linux-gnu-gcc", "qemu-x86_64 -L /usr/x86_64-linux-gnu", "--target x86-64-dispatch"),
    ("aarch64-linux-gnu-gcc", "qemu-aarch64 -L /usr/aarch64-linux-gnu", "--target aarch64"),
    ("arm-linux-gnueabihf-gcc", "qemu-arm -L /usr/arm-linux-gnueabihf", "--target armv7"),
];

/// The C and assembly files in `folder`, each with that folder before it.
fn units(here: &Path, folder: &str) -> String {
    let names = fs::read_dir(here.join(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let units = names.filter(|name| name.ends_with(".c") || name.ends_with(".S"));
    units.map(|name| format!("{folder}/{name}")).collect::<Vec<_>>().join(" ")
}

fn symbols(here: &Path, arguments: &str) -> Vec<String> {
    let listing = tool(here, &format!("nm --defined-only {arguments}"));
    listing
        .lines()
        .filter_map(|line| line.split(' ').nth(2))
        .filter(|it| it.starts_with("fp_"))
        .map(Into::into)
        .collect()
}

#[test]
fn symbols_of_assembly_behave_as_those_of_c() {
    for (cc, emulator, options) in TARGETS {
        let scratch = tempfile::tempdir().unwrap();
        let here = scratch.path();
        let build = |folder: &str, flags: &str| {
            tool(
                here,
                &format!("{cc} -O1 -fPIC -shared {flags} -DNAME={folder} {} -o lib{folder}.so", units(here, folder)),
            );
            symbols(here, &format!("-D lib{folder}.so"))
        };
        let fields = [("one", "2^127-1"), ("two", "2^128-159")].map(|(folder, prime)| {
            let report = run(here, &format!("field {prime} {options} --code assembly --name fp --out {folder} --json"));
            fs::write(here.join(folder).join("product.c"), PRODUCT).unwrap();
            report.json()
        });
        let mut api: Vec<&str> =
            fields[0]["functions"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
        api.sort_unstable();
        let mut exported = build("one", "-fvisibility=default");
        exported.sort();
        assert_eq!(exported, api, "{cc}");

        assert_eq!(
            [build("one", "-fvisibility=hidden"), build("two", "-fvisibility=hidden")].concat(),
            [""; 0],
            "{cc}"
        );
        let main = "int one(void), two(void);\nint main(void) { return one() != 42 || two() != 42; }\n";
        fs::write(here.join("main.c"), main).unwrap();
        tool(here, &format!("{cc} main.c -L. -lone -ltwo -Wl,-rpath,$ORIGIN -o main"));
        let is_native = cc.starts_with(std::env::consts::ARCH);
        tool(here, &if is_native { here.join("main").display().to_string() } else { format!("{emulator} main") });

        let sections = "-ffunction-sections -Wl,--gc-sections -DNAME=main";
        tool(here, &format!("{cc} -O1 {sections} {} -o small", units(here, "one")));
        let kept = symbols(here, "small");
        let is_kept = |start| kept.iter().any(|name| name.starts_with(start));
        assert!(is_kept("fp_mul_asm") && !is_kept("fp_sqr") && !is_kept("fp_dot2"), "{cc}: {kept:?}");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn memory_sanitizer_knows_what_assembly_writes() {
    let scratch = tempfile::tempdir().unwrap();
    run(scratch.path(), "curve x25519 --target x86-64-dispatch --name fp").success();
    let main = "#include \"fp.h\"\nint main(void) {\n\
        uint8_t secret[32] = {1}, key[32], shared[32];\n\
        fp_fe a, b;\n fp_from_u32(&a, 3);\n fp_sqr(&b, &a);\n fp_inv(&a, &b);\n\
        if (!fp_is_square(&a) || !fp_public_key(key, secret) || !fp_dh(shared, secret, key, 32)) return 1;\n\
        return shared[0] == 0 && shared[1] == 0 ? 1 : 0;\n}\n";
    fs::write(scratch.path().join("fp/main.c"), main).unwrap();
    tool(scratch.path(), &format!("{} -fsanitize=memory {} -o main", clang(), units(scratch.path(), "fp")));
    // The sanitiser needs addresses that a fully randomised layout may take.
    tool(scratch.path(), "setarch --addr-no-randomize ./main");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn rust_with_assembly_links_into_shared_libraries() {
    let library = "pub mod small { include!(\"small/small.rs\"); }\npub mod large { include!(\"large/large.rs\"); }\n\
        #[inline(always)]\npub fn product() -> bool {\n\
        let [a, b] = [6u32, 7].map(|k| small::Fe::from(std::hint::black_box(k)));\n\
        let [c, d] = [6u32, 7].map(|k| large::Fe::from(std::hint::black_box(k)));\n\
        a * b - a == a.square() && large::Fe::dot2(&c, &d, &c, &d).half() - c == c * c\n}\n\
        #[unsafe(no_mangle)]\npub extern \"C\" fn is_right() -> bool { product() }\n";
    let scratch = tempfile::tempdir().unwrap();
    let here = scratch.path();
    run(here, "field p192 --lang rust --target x86-64-adx --name small").success();
    run(here, "field 2^320-197 --lang rust --target x86-64-adx --name large").success();
    fs::write(here.join("fields.rs"), library).unwrap();
    let rustc = "rustc --edition 2024 -Copt-level=1";

    tool(here, &format!("{rustc} --crate-type dylib -Cprefer-dynamic fields.rs"));
    fs::write(here.join("user.rs"), "fn main() { assert!(fields::product() && fields::is_right()); }").unwrap();
    tool(here, &format!("{rustc} -Cprefer-dynamic -Crpath --extern fields=libfields.so user.rs"));
    let standard_library = tool(here, "rustc --print target-libdir");
    tool(here, &format!("env LD_LIBRARY_PATH=.:{} ./user", standard_library.trim()));

    tool(here, &format!("{rustc} --crate-type staticlib fields.rs"));
    tool(here, "cc -shared -Wl,-z,lazy,-u,is_right libfields.a -o libwrapped.so");
    fs::write(here.join("main.c"), "_Bool is_right(void);\nint main(void) { return !is_right(); }\n").unwrap();
    tool(here, "cc main.c -L. -lwrapped -Wl,-rpath,$ORIGIN -o main");
    tool(here, "env ./main");
}
