//! Has Valgrind take secrets for uninitialised memory, so that it reports each branch and address that they reach.

use std::process::Command;

use super::blind;
use super::calls::{Secrets, round};
use crate::conformance::{Script, Subject, Verdict};
use crate::{Error, Program};

const MOST_LINES: usize = 12;

/// The helper by which ECDSA makes public that a nonce is rejected. The checker allows it nothing else.
const REVEAL: &str = "reveal32";
/// The same in Go, and the functions of its API that branch to return an error, or on whether a value was ever set.
const PUBLIC_IN_GO: &str = "reveal SetBytes SetBytesBE SetCompressed SetAffine PublicKey checkedPublicKey DH checkedDH \
    SignECDSA (*Point).bytes (*Point).Bytes (*EdDSAKey).Sign (*Point).value";

pub fn has_valgrind() -> bool {
    Command::new("valgrind").arg("--version").output().is_ok_and(|output| output.status.success())
}

pub fn taint(subject: &Subject, driver: &Program) -> Result<Verdict, Error> {
    let is_go = subject.sources.files[0].ends_with(".go");
    if findings(driver, is_go, "control:branch 1\n")?.is_empty() {
        return Err(blind("Valgrind", "Is <valgrind/memcheck.h> installed?"));
    }
    let mut script = Script::new(0);
    round(subject, Secrets::Random, &mut script);
    Ok(match &findings(driver, is_go, &script.text())?[..] {
        [] => Verdict::Passed("under Valgrind, no branch or address depends on a secret".into()),
        lines => Verdict::Failed(format!("Valgrind finds a dependence on a secret:\n{}", lines.join("\n"))),
    })
}

/// The start of Valgrind's reports on uses of a secret.
fn findings(driver: &Program, is_go: bool, input: &str) -> Result<Vec<String>, Error> {
    let log = driver.log_under(&["valgrind", "--quiet", "--error-limit=no", "--num-callers=4"], input)?;
    let lines: Vec<&str> = log.lines().filter_map(|line| line.splitn(3, "==").nth(2)).collect();
    let reports = lines.split(|line| line.trim().is_empty());
    let is_allowed = |report: &[&str]| {
        let innermost = report.iter().find(|line| line.trim_start().starts_with("at "));
        innermost.is_some_and(|frame| if is_go { is_allowed_in_go(frame) } else { frame.contains(REVEAL) })
    };
    let on_secrets =
        reports.filter(|report| report.iter().any(|it| it.contains("uninitialised")) && !is_allowed(report));
    Ok(on_secrets.flatten().take(MOST_LINES).map(|line| format!("   {line}")).collect())
}

/// Go's runtime sets off reports of its own, and the driver prints secrets. So only the package counts, and the control.
fn is_allowed_in_go(frame: &str) -> bool {
    let function = frame.split_whitespace().nth(2).unwrap_or_default();
    let is_public = |name: &str| function.strip_suffix(name).is_some_and(|rest| rest.ends_with('.'));
    let is_watched = function.starts_with("driver/subject.") || function == "main.leakOnPurpose";
    !is_watched || PUBLIC_IN_GO.split_whitespace().any(is_public)
}
