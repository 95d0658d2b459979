//! The tutorial works as it is written.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::finish;

#[test]
fn each_program_of_the_tutorial_prints_the_quotient() {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tutorial.md")).unwrap();
    let (scratch, mut printed) = (tempfile::tempdir().unwrap(), String::new());
    let folder = Path::new(env!("CARGO_BIN_EXE_limbsmith")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    for (language, block) in page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if language != "sh" {
            // Its first line is a comment that names the file.
            fs::write(scratch.path().join(&block.lines().next().unwrap()[3..]), block).unwrap();
            continue;
        }
        let outcome = finish(Command::new("bash").args(["-ec", block]).current_dir(&scratch).env("PATH", &path), "");
        assert_eq!(outcome.status, 0, "{block}{}", outcome.stderr);
        printed += &outcome.stdout;
    }
    assert_eq!(printed.matches("21/3 = 7\n").count(), 3);
}
