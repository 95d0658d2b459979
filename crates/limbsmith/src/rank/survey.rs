//! Finds the candidates that the options allow.

use limbsmith_synth::{Request, Survey};

use crate::choices::{Compat, Optimize};
use crate::error::Error;
use crate::language::Language;
use crate::options::Options;

pub(crate) const SCMUL: &str = "--scmul is for the unsaturated Solinas form of --compat fiat";

/// The candidates for `request`: with `--compat`, those that have the tool's layout.
pub(super) fn survey(options: &Options, request: &Request) -> Result<Survey, Error> {
    let refuse = |reason: &str| Err(Error::Options(reason.into()));
    let Some(compat) = options.compat else {
        return if options.scmul.is_empty() { Ok(limbsmith_synth::survey(request)) } else { refuse(SCMUL) };
    };
    if options.extension.is_some()
        || !options.tower.is_empty()
        || !options.formulas.is_empty()
        || options.traits.is_some()
        || options.lanes.is_some()
    {
        return refuse(
            "--compat gives just that tool's functions, so it takes no --ext, --formula, --lanes or --traits",
        );
    }
    if compat == Compat::Modarith && options.language == Language::Go {
        return refuse("modarith has no interface in Go: its languages are c and rust");
    }
    if options.optimize == Optimize::Size {
        return refuse("--compat has straight-line code, as those tools do, so it does not go with --optimize size");
    }
    match compat.tool() {
        Some(tool) => Ok(limbsmith_synth::compat::survey(tool, request)),
        None if !options.scmul.is_empty() => refuse(SCMUL),
        None if request.capabilities.word != 64 => refuse("--compat arkworks has 64-bit words, as arkworks does"),
        None => Ok(limbsmith_synth::compat::survey_for_arkworks(request)),
    }
}
