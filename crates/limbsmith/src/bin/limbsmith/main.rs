//! The `limbsmith` command: reads the arguments, calls the library, and prints its reports.

mod arguments;
mod bench;
mod build;
mod chart;
mod list;
mod manual;
mod show;
mod test;
mod tune;
mod upgrade;
mod usage;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use limbsmith::{Error, MAX_TEXT_BYTES, Overwrite, Prime, Subject};
use serde::Serialize;

use arguments::{Cli, Command, FieldArguments};

/// Why the command failed.
enum Failure {
    /// A proof or a test failed.
    Wrong(String),
    BadInput(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Proof(message) => Self::Wrong(message),
            _ => Self::BadInput(error.to_string()),
        }
    }
}

fn main() -> ExitCode {
    let (status, message) = match Cli::read().and_then(run).and_then(|report| print(&report)) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Wrong(message)) => (1, message),
        Err(Failure::BadInput(message)) => (2, message),
    };
    _ = writeln!(io::stderr(), "error: {}", message.strip_prefix("error: ").unwrap_or(&message));
    ExitCode::from(status)
}

/// The text for standard output.
fn run(Cli { json, command }: Cli) -> Result<String, Failure> {
    match command {
        Command::Field(arguments) => write(Subject::Field(&read_prime(arguments.prime()?)?), arguments, json),
        Command::Curve(arguments) => {
            let curve = limbsmith::read_curve(arguments.curve()?)?;
            curve.warnings().iter().for_each(|warning| _ = writeln!(io::stderr(), "warning: {warning}"));
            write(Subject::Curve(&curve), arguments, json)
        }
        Command::Explain { arguments, .. } if arguments.tune.is_some() => Err(Failure::BadInput(
            "`explain` only estimates; `field --tune` measures, and its --json lists the trials".into(),
        )),
        Command::Explain { arguments, all } => {
            let explanation = limbsmith::explain(&read_prime(arguments.prime()?)?, &arguments.options)?;
            Ok(render(json, &explanation, |explanation| show::explanation(explanation, all)))
        }
        Command::Check { folder, rocq: true } => Ok(render(json, &limbsmith::check_with_rocq(folder)?, show::check)),
        Command::Check { folder, .. } => Ok(render(json, &limbsmith::check(folder)?, show::check)),
        Command::Upgrade(arguments) => upgrade::upgrade(&arguments, json),
        Command::Bench(arguments) => bench::bench(&arguments, json),
        Command::List { topic } => Ok(list::list(topic, json)),
        Command::Build(arguments) => build::build(arguments, json),
        Command::Completions { shell } => Ok(render(json, &manual::completions(shell), String::clone)),
        Command::Man => Ok(render(json, &manual::man(), String::clone)),
        Command::Test(arguments) => test::test(&arguments, json),
    }
}

fn write(subject: Subject, arguments: FieldArguments, json: bool) -> Result<String, Failure> {
    let (field, tuning) = tune::generate(subject, &arguments.options, arguments.tune)?;
    let folder = arguments.out.unwrap_or_else(|| PathBuf::from(&field.report().name));
    field.write(&folder, if arguments.force { Overwrite::Any } else { Overwrite::Generated })?;
    let report = tune::Report { field: field.report(), tuning: tuning.as_ref() };
    Ok(render(json, &report, |it| show::field(it.field, &folder) + &it.tuning.map(tune::summary).unwrap_or_default()))
}

fn render<T: Serialize + ?Sized>(json: bool, report: &T, summary: impl FnOnce(&T) -> String) -> String {
    if json { serde_json::to_string_pretty(report).expect("reports have string keys") + "\n" } else { summary(report) }
}

/// Reads the prime from the argument itself, from `@FILE`, or for `-` from standard input.
fn read_prime(argument: &str) -> Result<Prime, Failure> {
    let contents = |bytes: io::Result<Vec<u8>>, name: &str| {
        let refuse = |cause: &dyn std::fmt::Display| Failure::BadInput(format!("cannot read {name}: {cause}"));
        limbsmith_text::decode(&bytes.map_err(|error| refuse(&error))?, MAX_TEXT_BYTES).map_err(|error| refuse(&error))
    };
    let text = match argument.strip_prefix('@') {
        Some(path) => contents(limbsmith_text::read_file(path.as_ref(), MAX_TEXT_BYTES), path)?,
        None if argument == "-" => contents(limbsmith_text::read(io::stdin(), MAX_TEXT_BYTES), "standard input")?,
        None => argument.into(),
    };
    text.parse().map_err(|error: limbsmith::ReadError| Failure::BadInput(error.render()))
}

/// A reader that has gone away, as `head` does, is no error.
fn print(text: &str) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::BadInput(format!("cannot write the report: {error}")))
        }
        _ => Ok(()),
    }
}
