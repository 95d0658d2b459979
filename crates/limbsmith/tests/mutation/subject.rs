//! One generated folder, and the verdicts on edits to it.

use std::collections::BTreeSet;
use std::process::Command;
use std::{fmt, fs};

use limbsmith::report::Generated;
use limbsmith::{Error, Recorded};
use limbsmith_harness::conformance::{self, Verdict};
use limbsmith_harness::{Sources, Toolchain};
use limbsmith_ir::Module;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use tempfile::TempDir;

use crate::edit::{Edit, Editor};

/// So many of the edits that a reader refuses are run too, to show that running finds wrong ones.
const CONTROLS_ONE_IN: usize = 100;

/// Changes to the conditions of the helpers, which make one compiler take the branches that it would skip.
const OTHER_BRANCHES: [(&str, &str); 2] = [("defined(__GNUC__)", "0"), ("__SIZEOF_POINTER__ >= 8", "0")];

#[derive(Default)]
pub struct Tally {
    of_c: usize,
    of_assembly: usize,
    /// Refused by a reader.
    refused: usize,
    /// Refused as a change to text that is matched.
    unmatched: usize,
    /// Each was compiled and run, and changed no result.
    pub accepted: usize,
    /// Refused edits that were compiled and run, and how many of them changed a result.
    controls: usize,
    pub caught: usize,
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.of_c += other.of_c;
        self.of_assembly += other.of_assembly;
        self.refused += other.refused;
        self.unmatched += other.unmatched;
        self.accepted += other.accepted;
        self.controls += other.controls;
        self.caught += other.caught;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { of_c, of_assembly, refused, unmatched, accepted, controls, caught } = self;
        write!(
            formatter,
            "{of_c} edits to C and {of_assembly} to assembly: {refused} refused by a reader, {unmatched} refused by \
             their tokens, {accepted} accepted and harmless. Of {controls} refused ones that were run, {caught} went wrong."
        )
    }
}

pub struct Subject {
    arguments: String,
    folder: TempDir,
    generated: Generated,
    pub module: Module,
    /// The name and text of each source file.
    files: Vec<(String, String)>,
}

impl Subject {
    pub fn generate(arguments: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_limbsmith"));
        let output =
            command.args(arguments.split(' ')).args(["--name", "f", "--out"]).arg(folder.path()).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
        let generated = limbsmith::generated_in(folder.path()).unwrap().remove(0);
        let mut manifest: serde_json::Value = serde_json::from_str(&read("f.limbsmith.json")).unwrap();
        let module = serde_json::from_value(manifest["module"].take()).unwrap();
        let files = generated.files.iter().map(|name| (name.clone(), read(name))).collect();
        Self { arguments: arguments.into(), folder, generated, module, files }
    }

    /// Judges `count` different edits, each to the original text. A line of any file is as likely as any other.
    pub fn mutate(&self, count: usize, rng: &mut SmallRng) -> Tally {
        let recorded = Recorded::open(self.folder.path().join("f.limbsmith.json")).unwrap();
        let editors: Vec<(&str, Editor)> = self.files.iter().map(|(name, text)| (&**name, Editor::new(text))).collect();
        let by_line: Vec<_> = editors.iter().flat_map(|pair| vec![pair; pair.1.line_count()]).collect();
        let (mut tally, mut seen, mut is_control_due) = (Tally::default(), BTreeSet::new(), false);
        while seen.len() < count {
            let &(file, ref editor) = *by_line.choose(rng).unwrap();
            let edit = editor.edit(rng);
            if !seen.insert((file, edit.line, edit.description.clone())) {
                continue;
            }
            *if matches!(file, "f.c" | "f.h") { &mut tally.of_c } else { &mut tally.of_assembly } += 1;
            is_control_due |= seen.len() % CONTROLS_ONE_IN == 1;
            let text = |name: &str| if name == file { &edit.text } else { self.text(name) };
            match recorded.check(|name| Ok(text(name).clone())) {
                Ok(()) => {
                    for text in builds(&edit) {
                        let (arguments, Edit { line, description, .. }) = (&self.arguments, &edit);
                        let verdict = self.run(file, &text);
                        let is_harmless = matches!(verdict, Ok(Verdict::Passed(_)));
                        assert!(is_harmless, "{arguments}: accepted at {file}:{line}: {description}: {verdict:?}");
                    }
                    tally.accepted += 1;
                }
                Err(Error::Proof(reason)) if reason.contains("stands where the recorded program has") => {
                    tally.unmatched += 1
                }
                Err(Error::Proof(reason)) => {
                    tally.refused += 1;
                    // A wrong value cannot hang a kernel.
                    if is_control_due && reason.contains("departs from the proved kernel") {
                        let Ok(verdict) = self.run(file, &edit.text) else { continue };
                        tally.caught += usize::from(matches!(verdict, Verdict::Failed(_)));
                        (tally.controls, is_control_due) = (tally.controls + 1, false);
                    }
                }
                Err(error) => panic!("{}: {}: {error}", self.arguments, edit.description),
            }
        }
        tally
    }

    fn text(&self, name: &str) -> &String {
        &self.files.iter().find(|(own, _)| own == name).unwrap().1
    }

    /// Compiles the folder with `text` as `file`, and compares every function with big integers.
    fn run(&self, file: &str, text: &str) -> Result<Verdict, limbsmith_harness::Error> {
        let (folder, Generated { name, files, target, .. }) = (self.folder.path(), &self.generated);
        let flags = "-O0 -fsanitize=undefined -fsanitize-undefined-trap-on-error";
        let toolchain = match target.runs_here() {
            true => Toolchain::new(&format!("cc {flags}"), "")?,
            false => Toolchain::new(&format!("x86_64-linux-gnu-gcc -static {flags}"), "qemu-x86_64 -cpu max")?,
        };
        let sources = Sources { folder: folder.into(), name: name.clone(), files: files.clone() };
        let subject = conformance::Subject { sources, module: self.module.clone(), curve: None, formulas: Vec::new() };
        fs::write(folder.join(file), text)?;
        let objects = toolchain.objects(&subject.sources.units());
        let driver = objects.and_then(|objects| conformance::c::build(&subject, &toolchain, &objects));
        fs::write(folder.join(file), self.text(file))?;
        conformance::compare(&subject, &driver?, 1)
    }
}

/// The texts to compile, so that the edited line is in some build.
fn builds(edit: &Edit) -> Vec<String> {
    let before = || edit.text.lines().take(edit.line);
    let is_conditional =
        before().filter(|line| line.starts_with("#if")).count() > before().filter(|line| *line == "#endif").count();
    let others = OTHER_BRANCHES.iter().filter(|(condition, _)| is_conditional && edit.text.contains(condition));
    [edit.text.clone()]
        .into_iter()
        .chain(others.map(|(condition, other)| edit.text.replace(condition, other)))
        .collect()
}
