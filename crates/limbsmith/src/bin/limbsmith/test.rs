//! `test`: compiles generated code with the user's toolchain, and tests the binary.

use std::path::PathBuf;

use limbsmith::{TestMethod, TestOutcome, TestReport};

use crate::{Failure, print, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `field`, `curve` or `build` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only these of results, taint, trace, scan and traits; it is then an error if one cannot run
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only: Vec<TestMethod>,
    /// Chooses the random inputs
    #[arg(long, default_value = "1")]
    seed: u64,
}

pub fn test(arguments: &Arguments, json: bool) -> Result<String, Failure> {
    let report = limbsmith::test(&arguments.folder, &arguments.only, arguments.seed)?;
    let text = render(json, &report, summary);
    let failures = report.results.iter().filter(|result| result.outcome == TestOutcome::Failed);
    let faults: Vec<String> =
        failures.map(|result| format!("{} under `{}`: {}", result.name, result.compiler, result.detail)).collect();
    if faults.is_empty() {
        return Ok(text);
    }
    print(&text)?;
    Err(Failure::Wrong(faults.join("\n")))
}

fn summary(report: &TestReport) -> String {
    let mut text = String::new();
    for results in report.results.chunk_by(|a, b| (&a.name, &a.compiler) == (&b.name, &b.compiler)) {
        text += &format!("{} under `{}`\n", results[0].name, results[0].compiler);
        for result in results {
            let (outcome, detail) = match result.outcome {
                TestOutcome::Passed => ("passed", &*result.detail),
                TestOutcome::Failed => ("FAILED", "see the error"),
                TestOutcome::Skipped => ("skipped", &*result.detail),
            };
            text += &format!("  {:9}{outcome:9}{detail}\n", result.method.name());
        }
    }
    text
}
