//! The pipeline: from a prime to proved source files.

use std::path::Path;

use limbsmith_check::Proved;
use limbsmith_emit::c;
use limbsmith_ir::{Function, Module};

use crate::formula::Additions;
use crate::language::{self, Job};
use crate::manifest::Manifest;
use crate::rank::{Ranking, rank};
use crate::report::{self, CurveReport, Explanation, FieldReport, Status};
use crate::{Error, Language, Optimize, Options, Overwrite, Prime, name, output, size};

/// A generated file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// Its name, without a folder.
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// The proved source files of one field or curve, not yet written.
#[derive(Clone, Debug)]
pub struct Field {
    files: Vec<File>,
    report: FieldReport,
}

impl Field {
    /// The header, the sources and the manifest.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// What was chosen and what was proved.
    pub fn report(&self) -> &FieldReport {
        &self.report
    }

    /// Writes every file into `folder`, or on failure none. Files of an earlier field of this name are removed.
    pub fn write(&self, folder: impl AsRef<Path>, overwrite: Overwrite) -> Result<(), Error> {
        output::write(folder.as_ref(), &self.report.name, &self.files, overwrite)
    }
}

/// Generates and proves arithmetic modulo `prime`. It reads no file and runs no other program.
pub fn field(prime: &Prime, options: &Options) -> Result<Field, Error> {
    crate::vector::check_options(options, None)?;
    let name = name::choose(options.name.as_deref(), prime)?;
    let ranking = rank(prime, options)?;
    let module = match options.compat {
        Some(compat) => crate::compat::build(compat, &name, &ranking, options)?,
        None => build(&ranking),
    };
    generate(name, module, ranking, options, None)
}

/// Adds what the options ask for to `module`, which is built on the best candidate, and proves and prints it.
pub(crate) fn generate(
    name: String,
    mut module: Module,
    mut ranking: Ranking,
    options: &Options,
    curve: Option<CurveReport>,
) -> Result<Field, Error> {
    let options = &language::with_generators(options, &module)?;
    let additions = Additions::of(options)?;
    additions.add(&mut module, &ranking.compiler(&ranking.formula_costs()))?;
    crate::vector::add_lanes(&mut module, &mut ranking, options)?;
    let explanation = ranking.explanation;
    let proved = limbsmith_check::prove(module).map_err(our_fault)?;
    let back_end = explanation.target.back_end_for(options.cpu).filter(|_| explanation.candidates[0].assembly);
    let assembly = back_end.map_or(Vec::new(), |back_end| back_end.functions(proved.module(), options));
    let nonresidue = additions.nonresidue(proved.module());
    let mut preface = curve.as_ref().map(crate::curve::introduction).unwrap_or_default();
    if let Some(square) = nonresidue.filter(|_| options.language == Language::C) {
        preface.extend([format!("The field Fp2: an {name}_fe2 is c0 + c1*i, where i^2 = {square}."), String::new()]);
    }
    let introduction = [preface, introduction(&explanation, options)].concat();
    let job = Job { proved: &proved, name: &name, options, introduction: &introduction };
    let (mut files, printed) = match options.language.printer() {
        Some(printer) => printer.print(&job, explanation.target, &assembly)?,
        None => print_c(&job, &assembly, &explanation)?,
    };
    files.extend(crate::vector::print(&proved, &name, explanation.target).map_err(our_fault)?);
    let manifest = Manifest::record(&proved, &name, &assembly, &explanation, options, curve.as_ref(), &files);
    files.push(manifest.map_err(our_fault)?);
    let report = report(&proved, name, &assembly, explanation, options, &files, &printed);
    Ok(Field { files, report: FieldReport { nonresidue, curve, ..report } })
}

/// Builds the whole API on the best candidate.
pub(crate) fn build(ranking: &Ranking) -> Module {
    limbsmith_synth::field(&ranking.request, &ranking.candidates[0], &ranking.costs())
}

/// The paragraphs that say what a file holds and how it was made.
fn introduction(explanation: &Explanation, options: &Options) -> Vec<String> {
    let Explanation { prime, target, word, candidates, .. } = explanation;
    let report::Candidate { strategy, limbs, radix, product, reduction, carry, .. } = &candidates[0];
    let size = if options.optimize == Optimize::Size { " --optimize size" } else { "" };
    let size = options.compat.map_or(size.into(), |compat| format!(" --compat {}", compat.name()));
    let cpu = options.cpu.map_or(String::new(), |cpu| format!(" --cpu {cpu}"));
    let code = crate::rank::code_pins(explanation, options);
    vec![
        format!("Constant-time arithmetic modulo the {}-bit prime p = {}.", prime.bits, prime.expression),
        String::new(),
        format!(
            "Made with --target {target}{cpu} --word {word}{size} --strategy {strategy} --limbs {limbs} --radix {radix}"
        ),
        format!(
            "--product {product} --reduction {reduction} --carry {carry}{code}. `limbsmith check` checks it again."
        ),
    ]
}

/// The header, the source and the assembly, and the names of the functions in them.
fn print_c(job: &Job, assembly: &[&str], explanation: &Explanation) -> Result<(Vec<File>, Vec<String>), Error> {
    let &Job { proved, name, options, introduction } = job;
    let is_arm = explanation.target.is_arm();
    let layout = c::Options { prefix: name, introduction, assembly, is_arm, optimize: options.goal() };
    let c::Files { header, source, functions } = c::print(proved, &layout).map_err(our_fault)?;
    let mut files =
        vec![File { name: format!("{name}.h"), text: header }, File { name: format!("{name}.c"), text: source }];
    if let Some(back_end) = explanation.target.back_end_for(options.cpu) {
        files.extend(back_end.print(proved, name, assembly, options.schedule.unwrap_or(0)).map_err(our_fault)?);
    }
    Ok((files, functions))
}

fn report(
    proved: &Proved,
    name: String,
    assembly: &[&str],
    mut explanation: Explanation,
    options: &Options,
    files: &[File],
    printed: &[String],
) -> FieldReport {
    let functions = |exported: bool| {
        let describe = |function: &Function| report::Function {
            name: format!("{name}_{}", function.name),
            status: Status::of(proved.status(&function.name)),
            assembly: assembly.contains(&&*function.name) || matches!(function.body, limbsmith_ir::Body::Vector(_)),
        };
        let listed = |function: &&Function| function.exported == exported && printed.contains(&function.name);
        proved.module().functions.iter().filter(listed).map(describe).collect()
    };
    FieldReport {
        functions: [functions(true), crate::compat::functions(proved, assembly)].concat(),
        private_functions: functions(false),
        name,
        prime: explanation.prime,
        shape: explanation.shape,
        language: options.language,
        target: explanation.target,
        word: explanation.word,
        compat: options.compat,
        optimize: options.optimize,
        choice: explanation.candidates.swap_remove(0),
        nonresidue: None,
        curve: None,
        files: files.iter().map(|file| file.name.clone()).collect(),
        assumptions: proved.assumptions().map(String::from).collect(),
        size_estimate: (options.optimize == Optimize::Size).then(|| size::estimate(proved.module(), printed)),
        notes: explanation.notes,
    }
}

pub(crate) fn our_fault(cause: impl std::fmt::Display) -> Error {
    Error::Proof(format!(
        "{cause}\nNothing was written. This is a fault in limbsmith: please report it with the command. \
         Another --strategy may work."
    ))
}
