//! The result of generating.

use std::path::Path;

use crate::error::Error;
use crate::file::File;
use crate::output::{self, Overwrite};
use crate::report::FieldReport;

/// The proved source files of one field or curve, not yet written.
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) files: Vec<File>,
    pub(crate) report: FieldReport,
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
