//! `build`: everything in a `limbsmith.toml`.

use std::path::PathBuf;

use limbsmith::{Built, Overwrite, Project};
use serde::Serialize;

use crate::{Failure, print, render};

const FILE_NAME: &str = "limbsmith.toml";

#[derive(clap::Args)]
pub struct Arguments {
    /// The project file, or its folder
    #[arg(default_value = FILE_NAME)]
    file: PathBuf,
    /// Write nothing, and fail if any generated file is stale
    #[arg(long)]
    check: bool,
    /// Put the output under this folder [default: that of FILE]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files that limbsmith did not write, or that were edited since
    #[arg(long, conflicts_with = "check")]
    force: bool,
}

#[derive(Serialize)]
struct Report {
    fields: Vec<Built>,
}

pub fn build(Arguments { file, check, out, force }: Arguments, json: bool) -> Result<String, Failure> {
    let mut project = Project::read(if file.is_dir() { file.join(FILE_NAME) } else { file })?;
    if let Some(folder) = out {
        project = project.with_output_in(folder);
    }
    let overwrite = if force { Overwrite::Any } else { Overwrite::Generated };
    let report = Report { fields: if check { project.check() } else { project.build(overwrite) }? };
    let text = render(json, &report, |report| report.fields.iter().map(|built| line(built, check)).collect());
    let stale: Vec<PathBuf> =
        report.fields.iter().flat_map(|built| built.stale.iter().map(|file| built.folder.join(file))).collect();
    if !check || stale.is_empty() {
        return Ok(text);
    }
    print(&text)?;
    let files: String = stale.iter().map(|path| format!("\n  {}", path.display())).collect();
    let advice = match report.fields.iter().any(|built| built.needs_force) {
        true => "some were edited or are not limbsmith's, so it takes `limbsmith build --force` to replace them",
        false => "`limbsmith build` mends them",
    };
    Err(Failure::Wrong(format!("these files are stale; {advice}:{files}")))
}

fn line(Built { folder, stale, report, .. }: &Built, check: bool) -> String {
    let state = match (stale.is_empty(), check) {
        (true, _) => "Fresh",
        (false, true) => "Stale",
        (false, false) => "Wrote",
    };
    let warnings = report.curve.iter().flat_map(|curve| &curve.warnings);
    let remarks: String = report.notes.iter().chain(warnings).map(|remark| format!("       {remark}\n")).collect();
    format!(
        "{state}  {} in {}: {}, {}\n{remarks}",
        report.name,
        folder.display(),
        report.target,
        report.choice.strategy
    )
}
