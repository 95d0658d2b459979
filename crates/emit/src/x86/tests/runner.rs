//! Builds and runs assembly.

use std::fs;
use std::process::Command;

use limbsmith_harness::interpret::run_kernel;
use limbsmith_ir::Function;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::kernels::awkward_word;

/// Each case on standard input is a function, a count of limbs, the input that the output is (0 for none), and five
/// inputs. The answer is the output, and then 1 if any other word has changed.
const DRIVER: &str = r#"
#include <stdint.h>
#include <stdio.h>
#include <string.h>
int main(void) {
    uint64_t head[3], p[6][160], before[6][160];
    while (fread(head, 8, 3, stdin) == 3) {
        memset(p, 0xa5, sizeof p);
        for (int i = 1; i < 6; i++) if (fread(p[i] + 1, 8, head[1], stdin) != head[1]) return 1;
        memcpy(before, p, sizeof p);
        uint64_t *out = p[head[2]] + 1;
        table[head[0]](out, p[1] + 1, p[2] + 1, p[3] + 1, p[4] + 1, p[5] + 1);
        fwrite(out, 8, head[1], stdout);
        memcpy(before[head[2]] + 1, out, 8 * head[1]);
        uint64_t strayed = memcmp(before, p, sizeof p) != 0;
        fwrite(&strayed, 8, 1, stdout);
    }
}
"#;

fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaints.is_empty(), "{command:?}: {}\n{complaints}", output.status);
    output.stdout
}

fn host_has_adx() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("adx") && is_x86_feature_detected!("bmi2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The symbols, defined in `texts` of assembly or of C, that do not give what the interpreter gives for their functions.
pub fn disagreements(texts: &[&str], subjects: &[(String, &Function)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: String, contents: &[u8]| {
        fs::write(folder.path().join(&name), contents).unwrap();
        folder.path().join(name)
    };
    let symbols = subjects.iter().map(|(symbol, _)| symbol.as_str()).collect::<Vec<_>>().join(", ");
    let table = format!(
        "typedef void kernel(void *, void *, void *, void *, void *, void *);
         kernel {symbols}; static kernel *const table[] = {{{symbols}}};"
    );
    let program = folder.path().join("program");
    let mut compiler = Command::new(if cfg!(target_arch = "x86_64") { "cc" } else { "x86_64-linux-gnu-gcc" });
    compiler.args(["-O2", "-static", "-o"]).arg(&program).arg(write("driver.c".into(), (table + DRIVER).as_bytes()));
    let name = |index: usize, text: &str| format!("{index}.{}", if text.contains("BEGIN(") { 'S' } else { 'c' });
    succeed(compiler.args(texts.iter().enumerate().map(|(i, text)| write(name(i, text), text.as_bytes()))));

    let (mut rng, mut input, mut expected) = (SmallRng::seed_from_u64(7), Vec::new(), Vec::new());
    for (index, (symbol, function)) in subjects.iter().enumerate() {
        let limbs = function.params[0].encoding().unwrap().limbs.len();
        for alias in (0..function.params.len()).cycle().take(if limbs > 20 { 3 } else { 60 }) {
            let mut params: Vec<Vec<u128>> =
                (0..6).map(|_| (0..limbs).map(|_| awkward_word(&mut rng).into()).collect()).collect();
            input.extend([index, limbs, alias].map(|word| word as u128).iter().chain(&params[1..].concat()));
            run_kernel(function.kernel().unwrap(), &mut params).unwrap();
            expected.push((symbol, bytes(&[&params[0][..], &[0]].concat())));
        }
    }
    let mut command = Command::new(if host_has_adx() { program.as_os_str() } else { "qemu-x86_64".as_ref() });
    if !host_has_adx() {
        command.args(["-cpu", "max"]).arg(&program);
    }
    let output = succeed(command.stdin(fs::File::open(write("input".into(), &bytes(&input))).unwrap()));
    let (mut rest, mut wrong) = (&output[..], Vec::new());
    for (symbol, answer) in expected {
        if rest.split_off(..answer.len()) != Some(&answer) {
            wrong.push(symbol.clone());
        }
    }
    wrong.dedup();
    wrong
}

fn bytes(words: &[u128]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u64).to_le_bytes()).collect()
}
