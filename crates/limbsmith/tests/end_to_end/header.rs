//! `--header`.

use std::fs;

use crate::support::{run, snapshot, tool};

const AWKWARD: &str = "/* © Zoë */ int x; /*\n+build ignore\ngo:build ignore\nends in \\\nand in ??/\n\u{202e}turned\u{2028}#error\x0c\n*\\\n/";

#[test]
fn the_text_opens_each_source_and_stays_text() {
    let cases = [
        (
            "--target x86-64-avx2 --lanes 4",
            "x86_64-linux-gnu-gcc -std=c99 -Wall -Werror -c out/f.c out/f_x86_64.S out/f_avx2.S",
        ),
        ("--target aarch64", "aarch64-linux-gnu-gcc -std=c99 -Wall -Werror -c out/f.c out/f_aarch64.S"),
        ("--compat fiat", "cc -std=c99 -Wall -Werror -c out/f.c"),
        ("--lang rust", "rustc --edition=2021 --crate-type=lib --emit=metadata -Dwarnings out/f.rs"),
        ("--lang go", "gofmt -l out"),
    ];
    for (options, compiler) in cases {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join("licence"), AWKWARD).unwrap();
        run(scratch.path(), &format!("field 2^127-1 --name f --out out --header licence {options}")).success();
        let files = snapshot(&scratch.path().join("out"));
        for (name, text) in files.iter().filter(|(name, _)| !name.ends_with(".json")) {
            assert!(String::from_utf8_lossy(text).lines().take(2).any(|line| line.contains("© Zoë")), "{name}");
        }
        assert_eq!(tool(scratch.path(), compiler), "");
        run(scratch.path(), "check out").success();

        // The manifest has the text itself.
        fs::remove_file(scratch.path().join("licence")).unwrap();
        assert!(run(scratch.path(), "upgrade out").success().starts_with("Fresh"));
    }
}

#[test]
fn the_file_may_be_saved_in_any_way() {
    let scratch = tempfile::tempdir().unwrap();
    let generate = |contents: &[u8]| {
        fs::write(scratch.path().join("licence"), contents).unwrap();
        fs::write(scratch.path().join("limbsmith.toml"), "header = 'licence'\n[[field]]\nprime = 251\nname = 'f'\n")
            .unwrap();
        (run(scratch.path(), "build"), snapshot(&scratch.path().join("f")))
    };
    let (_, clean) = generate("© Me\n\n  Terms\n".as_bytes());
    assert!(clean[0].1.starts_with("/*\n * © Me\n *\n *   Terms\n */\n\n/*".as_bytes()));
    let utf16: Vec<u8> = "\u{feff}© Me\r\n\r\n  Terms".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [&utf16[..], "\u{feff}\n© Me\r\r  Terms\r\r".as_bytes()] {
        assert!(generate(contents).1 == clean);
    }
    generate(b"\xa9 Me").0.fails(2, "not UTF-8");
    generate(b"\n").0.fails(2, "is empty");
    generate(&[b'x'; 70_000]).0.fails(2, "64 KiB");
    run(scratch.path(), "field 251 --header nowhere").fails(2, "nowhere");
}
