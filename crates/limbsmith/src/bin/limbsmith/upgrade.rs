//! `upgrade`: generates folders again, and says what changed.

use std::path::PathBuf;

use limbsmith::Overwrite;
use limbsmith::report::{Change, Upgraded};
use serde::Serialize;

use crate::show::Sheet;
use crate::{Failure, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders that `field`, `curve` or `build` wrote
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Replace files that were edited since limbsmith wrote them
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Report {
    fields: Vec<Upgraded>,
}

pub fn upgrade(Arguments { folders, force }: &Arguments, json: bool) -> Result<String, Failure> {
    let overwrite = if *force { Overwrite::Any } else { Overwrite::Generated };
    let report = Report { fields: limbsmith::upgrade(folders, overwrite)? };
    Ok(render(json, &report, |report| report.fields.iter().map(summary).collect()))
}

fn summary(Upgraded { folder, name, from, files, added, removed, status, layout, .. }: &Upgraded) -> String {
    let (mut sheet, folder) = (Sheet::default(), folder.display());
    if files.is_empty() {
        sheet.add("Fresh", format!("{name} in {folder}"));
        return sheet.0;
    }
    let listed =
        |changes: &[Change]| changes.iter().map(|it| format!("{} {} -> {}", it.name, it.from, it.to)).collect();
    let api = [("new", added), ("gone", removed)].into_iter().filter(|(_, names)| !names.is_empty());
    let api = api.map(|(label, names)| format!("{label}: {}", names.join(" "))).collect();
    sheet.add("Upgraded", format!("{name} in {folder}, from {}: {}", from.escape_debug(), files.join(", ")));
    for (label, changes) in [("API", api), ("Layout", listed(layout)), ("Status", listed(status))] {
        let changes: Vec<String> = changes;
        sheet.add(label, if changes.is_empty() { "unchanged".into() } else { changes.join("; ") });
    }
    sheet.0
}
