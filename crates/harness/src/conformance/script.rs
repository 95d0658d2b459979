//! Lines for a driver, each with the answer that it must get.

use std::collections::BTreeSet;

use num_bigint::{BigInt, Sign};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// How many lines before a wrong answer are shown.
const CONTEXT: usize = 3;

pub(super) enum Answer {
    Exactly(String),
    Any,
    /// The one that the line before got.
    AsBefore,
}

pub struct Script {
    pub rng: SmallRng,
    pub(super) steps: Vec<(String, Answer)>,
    /// Those that it tests.
    pub(super) functions: BTreeSet<String>,
}

impl Script {
    pub fn new(seed: u64) -> Self {
        Self { rng: SmallRng::seed_from_u64(seed), steps: Vec::new(), functions: BTreeSet::new() }
    }

    /// Adds a call that has no answer.
    pub fn call(&mut self, line: String) {
        self.ask(line, "");
    }

    pub fn ask(&mut self, line: String, answer: impl ToString) {
        self.push(line, Answer::Exactly(answer.to_string()));
    }

    /// Adds two calls that must get the same answer.
    pub fn ask_alike(&mut self, [first, second]: [String; 2]) {
        self.push(first, Answer::Any);
        self.push(second, Answer::AsBefore);
    }

    fn push(&mut self, line: String, answer: Answer) {
        self.functions.extend(line.split(' ').next().map(String::from));
        self.steps.push((line, answer));
    }

    pub fn calls(&self, function: &str) -> bool {
        self.functions.contains(function)
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn text(&self) -> String {
        self.steps.iter().flat_map(|(line, _)| [line, "\n"]).collect()
    }

    /// A number below 2^`bits`.
    pub fn random(&mut self, bits: u64) -> BigInt {
        let bytes: Vec<u8> = (0..bits.div_ceil(8)).map(|_| self.rng.random()).collect();
        BigInt::from_bytes_le(Sign::Plus, &bytes) >> (8 * bytes.len() as u64 - bits)
    }

    /// `complaint` is what the driver said if it failed.
    pub fn first_fault(&self, answers: &str, complaint: Option<&str>) -> Option<String> {
        let found: Vec<&str> = answers.lines().map(str::trim).collect();
        let expected = |place: usize| match &self.steps[place].1 {
            Answer::Exactly(text) => text,
            Answer::Any => found[place],
            Answer::AsBefore => found[place - 1],
        };
        let wrong = (0..found.len().min(self.len())).find(|&place| expected(place) != found[place]);
        match (wrong, complaint) {
            (_, Some(complaint)) => Some(complaint.into()),
            (Some(place), None) => {
                let lines = self.steps[place.saturating_sub(CONTEXT)..=place].iter();
                let lines: String = lines.map(|(line, _)| format!("    {line}\n")).collect();
                let (expected, found) = (expected(place), found[place]);
                Some(format!("a wrong result, after\n{lines}  expected {expected}\n  found    {found}"))
            }
            (None, None) => {
                (found.len() != self.len()).then(|| format!("{} calls got {} answers", self.len(), found.len()))
            }
        }
    }
}

/// The low `count` bytes of `value`, which is not negative, as a driver reads and prints them.
pub fn hex(value: &BigInt, count: usize, is_big_endian: bool) -> String {
    let mut bytes = value.to_bytes_le().1;
    bytes.resize(count, 0);
    if is_big_endian {
        bytes.reverse();
    }
    if bytes.is_empty() { "-".into() } else { bytes.iter().map(|byte| format!("{byte:02x}")).collect() }
}
