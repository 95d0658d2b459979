//! Go: one file, and three more for assembly.

use limbsmith_emit::go::assembly::{Assembly, Processor};
use limbsmith_emit::platforms::go as joined;
use limbsmith_emit::{go, tokens};

use super::introduction::introduction;
use super::{Compiled, Printed, Printer, cannot_print, match_tokens, platforms};
use crate::assembly::Refusal;
use crate::error::Error;
use crate::file::File;
use crate::job::Job;

pub(super) struct Go;

impl Printer for Go {
    fn file_names(&self, job: &Job) -> Vec<String> {
        [format!("{}.go", stem(job))].into_iter().chain(assembly_names(job)).collect()
    }

    fn compile<'a>(&self, job: &'a Job) -> Result<Compiled<'a>, String> {
        let order = job.order().filter(|_| processor(job).is_some());
        Ok(Compiled { go: order.map(|(back_end, order)| back_end.for_go(order)).transpose()?, ..Compiled::default() })
    }

    fn print(&self, job: &Job, compiled: &Compiled) -> Result<Printed, Error> {
        let go::Printed { text, functions } = print(job)?;
        let mut texts = vec![text];
        if let Some((assembly, programs)) = assembly(job)?.zip(compiled.go.as_ref()) {
            texts.extend(bridges(job, &assembly).into_iter().chain([assembly.print(programs)]));
        }
        Ok(Printed { texts, functions })
    }

    fn verify(&self, job: &Job, files: &[File]) -> Result<(), Refusal> {
        matches(&files[0], &print(job).map_err(blame(&files[0]))?.text)?;
        verify_assembly(job, files)
    }

    fn joined_names(&self, jobs: &[Job]) -> Vec<String> {
        let stem = stem(&jobs[0]);
        let own = platforms(jobs).into_iter().map(|platform| format!("{stem}_{}.go", platform.name));
        [format!("{stem}.go")].into_iter().chain(own).chain(jobs.iter().flat_map(assembly_names)).collect()
    }

    fn join(&self, jobs: &[Job], printed: &[Printed]) -> Vec<String> {
        let texts = joined::join(&platforms(jobs), &Vec::from_iter(printed.iter().map(|it| &*it.texts[0])));
        texts.into_iter().chain(printed.iter().flat_map(|it| it.texts[1..].to_vec())).collect()
    }

    /// What is shared follows from all platforms, so the first one matches the Go of all.
    fn verify_part(&self, jobs: &[Job], own: usize, files: &[File]) -> Result<(), Refusal> {
        if own == 0 {
            let printed = jobs.iter().map(print).collect::<Result<Vec<_>, _>>().map_err(blame(&files[0]))?;
            let expected = joined::join(&platforms(jobs), &Vec::from_iter(printed.iter().map(|it| &*it.text)));
            files.iter().zip(expected).try_for_each(|(file, text)| matches(file, &text))?;
        }
        verify_assembly(&jobs[own], files)
    }
}

/// Go would take the last part of `fp_test.go` or `fp_arm.go` as a condition, and pass over `_25519.go`. In a package
/// that Fiat's fields share, the plain name is that of the user's own file.
fn stem(job: &Job) -> String {
    let (options, name) = (&job.recipe.options, job.recipe.name.replace('_', ""));
    let is_shared = options.package.is_some() && options.compat.is_some();
    if is_shared { format!("{name}_fiat{}", job.choice.base.word()) } else { name }
}

fn processor(job: &Job) -> Option<Processor> {
    job.choice.base.back_end().filter(|_| !job.assembly.is_empty()).map(|back_end| back_end.go_processor())
}

/// The declarations, their stand-ins and the assembly itself.
fn assembly_names(job: &Job) -> Vec<String> {
    let names = |it: Processor| [".go", "_portable.go", ".s"].map(|end| format!("{}_{}{end}", stem(job), it.name()));
    processor(job).into_iter().flat_map(names).collect()
}

fn options<'a>(job: &'a Job, introduction: &'a [String]) -> go::Options<'a> {
    let (name, package) = (&job.recipe.name, job.recipe.options.package.as_deref());
    go::Options { name, package, introduction, assembly: &job.assembly }
}

fn print(job: &Job) -> Result<go::Printed, Error> {
    go::print(&job.proved, &options(job, &introduction(job))).map_err(cannot_print)
}

fn assembly(job: &Job) -> Result<Option<Assembly<'_>>, Error> {
    processor(job).map(|it| Assembly::new(&job.proved, &options(job, &[]), it)).transpose().map_err(cannot_print)
}

/// The two files of Go that stand beside the assembly.
fn bridges(job: &Job, assembly: &Assembly) -> [String; 2] {
    [assembly.declarations(), assembly.stand_ins(job.recipe.platform.is_some())]
}

fn verify_assembly(job: &Job, files: &[File]) -> Result<(), Refusal> {
    let Some(assembly) = assembly(job).map_err(blame(&files[0]))? else { return Ok(()) };
    let names = assembly_names(job);
    let own: Vec<&File> = files.iter().filter(|file| names.contains(&file.name)).collect();
    own.iter().zip(bridges(job, &assembly)).try_for_each(|(file, text)| matches(file, &text))?;
    assembly.claim.verify(&own[2].text).map_err(blame(own[2]))
}

fn matches(file: &File, expected: &str) -> Result<(), Refusal> {
    let [found, expected] = [&file.text, expected].map(|text| tokens::go(text).map_err(blame(file)));
    match_tokens(&found?, &expected?).map_err(blame(file))
}

fn blame<E: ToString>(file: &File) -> impl Fn(E) -> Refusal {
    |cause| (file.name.clone(), cause.to_string())
}
