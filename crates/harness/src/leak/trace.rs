//! Compares the blocks of instructions that QEMU runs for different secrets.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::blind;
use super::calls::{Secrets, round};
use crate::conformance::{NOTHING_TO_CALL, Script, Subject, Verdict, possible_lines};
use crate::{Error, Program};

const ROUNDS: [Secrets; 4] = [Secrets::Random, Secrets::Zeros, Secrets::Largest, Secrets::Random];
const CONTROLS: &str = "control:branch 0\ncontrol:branch 1\n";

/// The driver's runner must be one of QEMU's user-mode emulators.
pub fn trace(subject: &Subject, driver: &Program) -> Result<Verdict, Error> {
    let mut script = Script::new(0);
    ROUNDS.into_iter().for_each(|secrets| round(subject.whole(), secrets, &mut script));
    if subject.whole.is_some() {
        script = possible_lines(subject, script);
    }
    if script.len() == 0 {
        return Ok(Verdict::Skipped(NOTHING_TO_CALL.into()));
    }
    let text = script.text();
    let calls: Vec<&str> =
        text.lines().filter_map(|line| line.split(' ').next()).filter(|name| !name.contains(':')).collect();

    let digests = digests(driver, &format!("{CONTROLS}{text}"))?;
    let rest = match &digests[..] {
        [taken, passed, rest @ ..] if taken != passed && rest.len() == calls.len() => rest,
        _ => return Err(blind("QEMU's trace", "It needs the program's symbols: is it stripped?")),
    };
    let per_round = calls.len() / ROUNDS.len();
    let varies = |place: &usize| rest[*place..].iter().step_by(per_round).any(|digest| *digest != rest[*place]);
    let mut leaky: Vec<&str> = (0..per_round).filter(varies).map(|place| calls[place]).collect();
    leaky.dedup();
    Ok(match leaky.is_empty() {
        true => Verdict::Passed(format!("under QEMU, {} sets of secrets run the same instructions", ROUNDS.len())),
        false => Verdict::Failed(format!("the instructions that run depend on a secret in {}", leaky.join(", "))),
    })
}

/// For each call, a hash of the addresses that run between its markers.
fn digests(driver: &Program, input: &str) -> Result<Vec<u64>, Error> {
    let mut command = driver.command_with(&["-d", "exec,nochain"]);
    command.stdin(driver.input(input)?).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| Error(format!("cannot run the emulator: {error}")))?;
    let (mut digests, mut open) = (Vec::new(), None::<DefaultHasher>);
    // A line is `Trace 0: HOST_ADDRESS [BASE/ADDRESS/FLAGS/FLAGS] SYMBOL`.
    for line in BufReader::new(child.stderr.take().expect("it is piped")).lines() {
        let line = line?;
        if line.ends_with(" limbsmith_end") {
            digests.extend(open.take().map(|hasher| hasher.finish()));
        } else if let Some(hasher) = &mut open {
            line.split('/').nth(1).hash(hasher);
        } else if line.ends_with(" limbsmith_begin") {
            open = Some(DefaultHasher::new());
        }
    }
    match child.wait()? {
        status if status.success() => Ok(digests),
        status => Err(Error(format!("the emulator failed ({status})"))),
    }
}
