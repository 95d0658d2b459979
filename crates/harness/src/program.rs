//! A compiled driver, and the ways to run it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::Error;
use crate::toolchain::finish;

const MOST_LINES: usize = 30;

/// An executable in a temporary folder.
pub struct Program {
    runner: Vec<String>,
    executable: PathBuf,
    scratch: TempDir,
}

impl Program {
    /// `runner` is an emulator with its flags, or nothing.
    pub(crate) fn new(runner: &[String], executable: PathBuf, scratch: TempDir) -> Self {
        Self { runner: runner.into(), executable, scratch }
    }

    /// The bytes of the executable.
    pub(crate) fn contents(&self) -> Result<Vec<u8>, Error> {
        Ok(fs::read(&self.executable)?)
    }

    pub(crate) fn command(&self) -> Command {
        self.command_with(&[])
    }

    /// With more flags for the runner, if there is one.
    pub(crate) fn command_with(&self, more_flags: &[&str]) -> Command {
        let Some((runner, flags)) = self.runner.split_first() else { return Command::new(&self.executable) };
        let mut command = Command::new(runner);
        command.args(flags).args(more_flags).arg(&self.executable);
        command
    }

    /// Unlike a pipe, a file cannot fill up while the program waits for its output to be read.
    pub(crate) fn input(&self, text: &str) -> Result<File, Error> {
        let path = self.scratch.path().join("input");
        fs::write(&path, text)?;
        Ok(File::open(path)?)
    }

    /// Runs it to its end on `input`, and returns what it printed.
    pub fn run(&self, input: &str) -> Result<String, Error> {
        finish(self.command().stdin(self.input(input)?))
    }

    /// What it printed, and if it failed, how.
    pub(crate) fn run_to_any_end(&self, input: &str) -> Result<(String, Option<String>), Error> {
        let output = self.command().stdin(self.input(input)?).output().map_err(|error| {
            Error(format!("cannot run the compiled code: {error}\nFor a cross compiler, set LIMBSMITH_RUNNER."))
        })?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        // A sanitiser may complain and go on.
        let has_failed = !output.status.success() || complaint.contains("runtime error");
        let lines: Vec<&str> = complaint.lines().take(MOST_LINES).collect();
        let complaint =
            has_failed.then(|| format!("the compiled code failed ({})\n{}", output.status, lines.join("\n")));
        Ok((String::from_utf8_lossy(&output.stdout).into(), complaint))
    }

    /// The standard error of a run under `tool`, which is a program and its flags.
    pub(crate) fn log_under(&self, tool: &[&str], input: &str) -> Result<String, Error> {
        let mut command = Command::new(tool[0]);
        command.args(&tool[1..]).arg(&self.executable).stdin(self.input(input)?).stdout(Stdio::null());
        let output = command.output().map_err(|error| Error(format!("cannot run `{}`: {error}", tool[0])))?;
        let log = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            let lines: Vec<&str> = log.lines().take(MOST_LINES).collect();
            return Err(Error(format!("`{}` failed ({})\n{}", tool[0], output.status, lines.join("\n"))));
        }
        Ok(log.into())
    }
}
