//! The lines of a header of inline assembly, each of which must have a fixed shape.

use std::collections::VecDeque;

use super::AssemblyError;
use super::lines::without_comments;

pub struct Lines {
    rest: VecDeque<(usize, String)>,
    /// That of the line last looked at.
    pub number: usize,
}

impl Lines {
    pub fn of(text: &str) -> Result<Self, AssemblyError> {
        Ok(Self { rest: without_comments(text)?.into(), number: 1 })
    }

    pub fn finish(self) -> Result<(), AssemblyError> {
        self.rest.front().map_or(Ok(()), |(line, _)| Err(AssemblyError::new(*line, "the header should have ended")))
    }

    /// What the next line has between `start` and `end`, if it has those. The line is then read.
    pub fn between(&mut self, start: &str, end: &str) -> Option<String> {
        let (number, line) = self.rest.front()?;
        self.number = *number;
        let middle = line.strip_prefix(start)?.strip_suffix(end)?.to_owned();
        self.rest.pop_front();
        Some(middle)
    }

    pub fn take(&mut self, expected: &str) -> bool {
        self.rest.front().is_some_and(|(_, line)| line == expected) && self.between("", "").is_some()
    }

    pub fn expect(&mut self, expected: &str) -> Result<(), AssemblyError> {
        let line = self.between("", "");
        if line.as_deref() == Some(expected) { Ok(()) } else { Err(self.error(format!("expected `{expected}`"))) }
    }

    /// One operand a line, after a colon.
    pub fn expect_operands(&mut self, operands: &[String]) -> Result<(), AssemblyError> {
        format!(": {}", operands.join(",\n")).trim_end().lines().try_for_each(|line| self.expect(line))
    }

    pub fn error(&self, reason: impl Into<String>) -> AssemblyError {
        AssemblyError::new(self.number, reason)
    }
}
