//! Go for several platforms: one file has the declarations that all share, and each platform has a file for the rest.

use std::collections::HashSet;

use super::{Platform, items};
use crate::go::file;

/// The shared file, and then that of each platform. A platform's condition lists its values of `GOARCH`.
pub fn join(platforms: &[Platform], texts: &[&str]) -> Vec<String> {
    let parts: Vec<(&str, Vec<&str>)> = texts.iter().map(|text| split(text)).collect();
    let sets: Vec<HashSet<&str>> = parts.iter().map(|(_, all)| all.iter().copied().collect()).collect();
    let declarations = |place: usize, are_shared: bool| {
        let is_wanted = |item: &&str| sets.iter().all(|set| set.contains(item)) == are_shared;
        parts[place].1.iter().copied().filter(is_wanted).collect::<Vec<_>>().join("\n\n")
    };
    let head = parts[0].0;
    let package = head.trim_end().rsplit(' ').next().unwrap_or_default();
    let own = |(place, platform): (usize, &Platform)| {
        let remarks = format!("//go:build {}\n\n// {}", constraint(&platforms[..=place]), platform.summary);
        file::further(&remarks, package, &declarations(place, false))
    };
    [file::with_imports(head, &declarations(0, true))]
        .into_iter()
        .chain(platforms.iter().enumerate().map(own))
        .collect()
}

/// What holds for the last of `platforms`, and for none before it.
fn constraint(platforms: &[Platform]) -> String {
    let Some((own, earlier)) = platforms.split_last() else { return String::new() };
    let mut taken: Vec<&str> = earlier.iter().flat_map(|platform| platform.condition.split(' ')).collect();
    taken.sort_unstable();
    taken.dedup();
    match &*own.condition {
        "" => format!("!({})", taken.join(" || ")),
        names => names.split(' ').filter(|name| !taken.contains(name)).collect::<Vec<_>>().join(" || "),
    }
}

/// The text up to the package clause, and each declaration but the imports.
fn split(text: &str) -> (&str, Vec<&str>) {
    let clause = text.find("\npackage ").unwrap_or(0) + 1;
    let (head, rest) = text.split_at(clause + text[clause..].find('\n').unwrap_or(0) + 1);
    let mut declarations = items(rest, |last, line| last.is_empty() && !line.starts_with('\t'));
    declarations.retain(|item| !item.starts_with("import ("));
    (head, declarations)
}
