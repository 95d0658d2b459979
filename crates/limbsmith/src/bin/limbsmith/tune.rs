//! `--tune`: its progress bar, and its part of the report.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use limbsmith::report::FieldReport;
use limbsmith::{Field, Options, Subject, Tuning};
use serde::Serialize;

use crate::Failure;

const MOST_SECONDS: f64 = 86_400.0;

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    pub field: &'a FieldReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning: Option<&'a Tuning>,
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.001..=MOST_SECONDS).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or(format!("give a count of seconds above 0, and at most {MOST_SECONDS}"))
}

/// Generates `subject`, after tuning it if there is a `budget`.
pub fn generate(
    subject: Subject,
    options: &Options,
    budget: Option<Duration>,
) -> Result<(Field, Option<Tuning>), Failure> {
    let Some(budget) = budget else { return Ok((subject.generate(options)?, None)) };
    let style = ProgressStyle::with_template("{bar:30} {pos:>3}% {msg}").expect("the template is valid");
    let bar = ProgressBar::new(100).with_style(style).with_finish(ProgressFinish::AndClear);
    let (field, tuning) = limbsmith::tune(subject, options, budget, &mut |used, trying| {
        bar.set_position((used.min(1.0) * 100.0) as u64);
        bar.set_message(trying.to_owned());
    })?;
    Ok((field, Some(tuning)))
}

pub fn summary(Tuning { pins, compiler, timed, ratio, trials, .. }: &Tuning) -> String {
    let outcome = match (1.0 - ratio) * 100.0 {
        0.0 => "none beat the default".into(),
        gain => format!("the winner takes {gain:.1}% less time than the default"),
    };
    let (count, timed) = (trials.len(), timed.join(", "));
    format!("Tuned     {count} tried on {timed} with `{compiler}`: {outcome}\nReplay    {pins}\n")
}
