//! Go: one file.

use limbsmith_emit::{go, tokens};

use super::introduction::introduction;
use super::{Compiled, Printed, Printer, cannot_print, match_tokens};
use crate::assembly::Refusal;
use crate::error::Error;
use crate::file::File;
use crate::job::Job;

pub(super) struct Go;

impl Printer for Go {
    fn file_names(&self, job: &Job) -> Vec<String> {
        // Go would take the last part of `fp_test.go` or `fp_arm.go` as a condition, and pass over `_25519.go`.
        vec![format!("{}.go", job.recipe.name.replace('_', ""))]
    }

    fn print(&self, job: &Job, _: &Compiled) -> Result<Printed, Error> {
        let options = go::Options { package: &job.recipe.name, introduction: &introduction(job) };
        let go::Printed { text, functions, .. } = go::print(&job.proved, &options).map_err(cannot_print)?;
        Ok(Printed { texts: vec![text], functions })
    }

    fn verify(&self, job: &Job, files: &[File]) -> Result<(), Refusal> {
        let verify = || -> Result<(), Box<dyn std::error::Error>> {
            let expected = self.print(job, &Compiled::default())?;
            Ok(match_tokens(&tokens::go(&files[0].text)?, &tokens::go(&expected.texts[0])?)?)
        };
        verify().map_err(|error| (files[0].name.clone(), error.to_string()))
    }
}
