//! Writes down what was generated: the manifest, and the report.

use std::collections::BTreeSet;

use limbsmith_curve::Curve;
use limbsmith_synth::Shape;

use super::size;
use crate::choices::Optimize;
use crate::field::Field;
use crate::file::File;
use crate::job::{Choice, Job, Listed, api};
use crate::manifest::{Choices, Entry, Layout, Manifest, RELEASE};
use crate::options::Options;
use crate::printer::Printed;
use crate::rank::Ranking;
use crate::recipe::Machine;
use crate::report::{CurveReport, FieldReport, Function, Level, PlatformReport, PrimeReport};
use crate::target::Target;

/// There is one job, or one for each platform.
pub(super) fn record(jobs: &[Job], mut files: Vec<File>, printed: &[Printed]) -> Field {
    files.push(manifest_of(jobs, &files).into_file());
    Field { report: report(jobs, &files, &printed[0].functions), files }
}

/// The target of the whole folder.
fn target(job: &Job) -> Target {
    job.recipe.platform.map_or(job.choice.base.target, |_| job.recipe.given.target)
}

pub(crate) fn manifest_of(jobs: &[Job], files: &[File]) -> Manifest {
    let job @ Job { recipe, choice: Choice { base, .. }, .. } = &jobs[0];
    let (best, layout) = (&base.best().candidate, |ranking: &Ranking| Layout::of(&ranking.best().candidate.element));
    let of_platform = |Job { recipe, choice: Choice { base, scalars }, .. }: &Job| {
        let scalars = scalars.as_ref().map(|it| format!("; scalars {}", layout(it))).unwrap_or_default();
        Some((recipe.platform?.name.into(), format!("{}{scalars}", layout(base))))
    };
    let Options { target: asked, cpu, .. } = *recipe.platform.map_or(&recipe.options, |_| &recipe.given);
    Manifest {
        generator: RELEASE.into(),
        name: recipe.name.clone(),
        subject: recipe.subject.clone(),
        options: recipe.given.clone(),
        machine: Machine { target: asked, cpu },
        choices: Choices {
            target: target(job),
            strategy: best.strategy.into(),
            product: Some(best.product.into()),
            reduction: Some(best.reduction.into()),
            carry: Some(best.carry.into()),
            element: layout(base),
            scalar: job.choice.scalars.as_ref().map(layout),
            platforms: jobs.iter().filter_map(of_platform).collect(),
        },
        functions: api(jobs).into_iter().map(|function| (function.name, Some(function.status))).collect(),
        files: files.iter().map(Entry::of).collect(),
    }
}

/// `printed` names the functions that `files` define for the first job.
fn report(jobs: &[Job], files: &[File], printed: &[String]) -> FieldReport {
    let job = &jobs[0];
    let (recipe, base, module) = (&job.recipe, &job.choice.base, job.module());
    let (subject, options) = (recipe.subject.get(), &recipe.options);
    let describe = |Listed { symbol, status, programs, .. }| Function {
        name: symbol,
        status,
        assembly: programs.iter().all(|program| job.is_assembly(program)),
    };
    let private = module.functions.iter().filter(|function| !function.exported && printed.contains(&function.name));
    let is_sized = options.optimize == Optimize::Size || options.max_stack.is_some() || recipe.is_for_microcontroller();
    let assumptions: BTreeSet<&str> = jobs.iter().flat_map(|job| job.proved.assumptions()).collect();
    FieldReport {
        name: recipe.name.clone(),
        prime: PrimeReport::of(subject.prime()),
        shape: Shape::of(&module.main_field().prime).to_string(),
        language: options.language,
        compat: options.compat,
        target: target(job),
        word: base.word(),
        optimize: options.optimize,
        choice: base.best().describe(),
        nonresidue: limbsmith_synth::extension::square_of_root(&module.tower),
        tower: Level::all(&module.tower),
        curve: subject.curve().zip(job.choice.scalars.as_ref()).map(|(curve, scalars)| of_curve(job, curve, scalars)),
        platforms: jobs.iter().filter_map(of_platform).collect(),
        files: files.iter().map(|file| file.name.clone()).collect(),
        functions: api(jobs).into_iter().map(describe).collect(),
        private_functions: private.map(|function| describe(job.listed(function))).collect(),
        assumptions: assumptions.into_iter().map(String::from).collect(),
        size_estimate: is_sized.then(|| size::estimate(job, printed)),
        notes: jobs.iter().flat_map(notes).collect(),
    }
}

fn notes(Job { recipe, choice, .. }: &Job) -> impl Iterator<Item = String> {
    let start = recipe.platform.map(|platform| format!("{}: ", platform.name)).unwrap_or_default();
    recipe.notes.iter().chain(&choice.base.notes).map(move |note| format!("{start}{note}"))
}

fn of_platform(Job { recipe, choice: Choice { base, .. }, .. }: &Job) -> Option<PlatformReport> {
    let (name, choice) = (recipe.platform?.name.into(), base.best().describe());
    Some(PlatformReport { name, target: base.target, word: base.word(), choice })
}

fn of_curve(job: &Job, curve: &Curve, scalars: &Ranking) -> CurveReport {
    let length = |name| job.module().lengths.iter().find(|length| length.name == name).map_or(0, |length| length.bytes);
    let entry = |(key, values): (&str, Vec<String>)| match &values[..] {
        [only] => (key.into(), only.clone().into()),
        _ => (key.into(), values.into()),
    };
    CurveReport {
        name: curve.name().into(),
        form: curve.form().name().into(),
        equation: curve.equation(),
        parameters: curve.to_toml(),
        order: PrimeReport::of(curve.order()),
        cofactor: curve.cofactor().to_string(),
        scalar_field: scalars.best().describe(),
        secret_bytes: length("secret_bytes"),
        public_bytes: length("public_bytes"),
        shared_bytes: length("shared_bytes"),
        signature_bytes: length("signature_bytes"),
        table_bytes: limbsmith_synth::curve::table_bytes(job.module()),
        pairing: curve.pairing_keys().into_iter().map(entry).collect(),
        warnings: curve.warnings(),
    }
}
