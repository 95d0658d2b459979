//! Joins the texts of several platforms into one, in which what they share stands once.

pub mod c;
pub mod go;
pub mod rust;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// A platform, as one language knows it. The first whose condition holds is taken, and the last has none.
pub struct Platform {
    /// In lower case.
    pub name: &'static str,
    pub summary: &'static str,
    pub condition: String,
}

/// Consecutive items that just the platforms with these places have.
struct Run<'a> {
    owners: Vec<usize>,
    items: Vec<&'a str>,
}

/// One list of runs from which each platform's list of items can be taken, in its own order.
fn merge<'a>(lists: impl Iterator<Item = Vec<&'a str>>) -> Vec<Run<'a>> {
    let mut merged: Vec<(&str, Vec<usize>)> = Vec::new();
    for (owner, items) in lists.enumerate() {
        let (known, mut next): (Vec<&str>, _) = (merged.iter().map(|it| it.0).collect(), Vec::new());
        for (tag, old, new) in capture_diff_slices(Algorithm::Myers, &known, &items).iter().map(|it| it.as_tag_tuple())
        {
            if tag == DiffTag::Equal {
                next.extend(merged[old].iter().map(|(item, owners)| (*item, [&owners[..], &[owner]].concat())));
            } else {
                next.extend(merged[old].iter().cloned().chain(items[new].iter().map(|&item| (item, vec![owner]))));
            }
        }
        merged = next;
    }
    let run =
        |run: &[(&'a str, Vec<usize>)]| Run { owners: run[0].1.clone(), items: run.iter().map(|it| it.0).collect() };
    merged.chunk_by(|a, b| a.1 == b.1).map(run).collect()
}

/// Cuts `text` before each line that `starts_item`, which is also told the line before. No item ends in a blank line.
fn items(text: &str, mut starts_item: impl FnMut(&str, &str) -> bool) -> Vec<&str> {
    let (mut cuts, mut offset, mut last) = (vec![0], 0, "");
    for line in text.split_inclusive('\n') {
        cuts.extend(starts_item(last, line.trim_end()).then_some(offset));
        (offset, last) = (offset + line.len(), line.trim_end());
    }
    cuts.push(text.len());
    cuts.windows(2).map(|ends| text[ends[0]..ends[1]].trim_end()).filter(|item| !item.is_empty()).collect()
}
