//! The pipeline for a curve: its two fields, and its routines on top of them.

use std::path::Path;

use limbsmith_curve::MAX_FILE_BYTES;
use limbsmith_ir::Module;

use crate::field::{build, generate};
use crate::rank::{Ranking, rank_by_products};
use crate::report::{CurveReport, PrimeReport};
use crate::{Code, Cpu, Curve, CurveError, Error, Field, Language, Options, name};

/// The estimates of plain C are fitted to Clang, and GCC takes a third longer on chains of carries. So full words must
/// win by this factor.
const CARRY_HANDICAP: f64 = 1.06;

/// The built-in curve of this name, or else the curve in the TOML file at this path.
///
/// A text with a dot or a slash is always a path.
pub fn read_curve(name_or_path: &str) -> Result<Curve, Error> {
    let refuse = |error: CurveError| {
        let report = error.render(name_or_path);
        Error::Curve(report.strip_prefix("error: ").unwrap_or(&report).into())
    };
    let path = Path::new(name_or_path.strip_prefix('@').unwrap_or(name_or_path));
    if !name_or_path.contains(['.', '/', '\\', '@']) {
        match Curve::named(name_or_path) {
            Err(_) if path.is_file() => {}
            named => return named.map_err(refuse),
        }
    }
    let contents = limbsmith_text::read_file(path, MAX_FILE_BYTES).map_err(Error::io(path))?;
    Curve::from_toml(contents, &path.file_stem().unwrap_or_default().to_string_lossy()).map_err(refuse)
}

/// Generates and proves key agreement on `curve`, with its base field, its scalar field and its group.
///
/// Pins, formulas and an extension apply to the base field. It reads no file and runs no other program.
///
/// ```
/// let generated = limbsmith::curve(&limbsmith::read_curve("P-192")?, &limbsmith::Options::default())?;
/// assert!(generated.report().functions.iter().any(|function| function.name == "p192_dh"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn curve(curve: &Curve, options: &Options) -> Result<Field, Error> {
    if options.compat.is_some() {
        return Err(Error::Options("--compat is for `field`: those tools generate no curves".into()));
    }
    crate::vector::check_options(options, Some(curve))?;
    let options = &crate::vector::for_host(curve, options)?;
    let own_name = Some(curve.name()).filter(|name| !name.is_empty()).unwrap_or("curve");
    let name = name::choose(options.name.as_deref().or(Some(own_name)), curve.prime())?;
    let mut ranking = rank_by_products(curve.prime(), options)?;
    let is_plain_c = ranking.back_end().is_none()
        && matches!(ranking.cpu, None | Some(Cpu::Skylake))
        && options.language == Language::C;
    ranking.rank_finalists(|compiler| {
        let has_carry_chains = is_plain_c && compiler.candidate.element.bits == 64 && compiler.candidate.is_saturated();
        limbsmith_synth::curve::cycles(curve, *compiler) * if has_carry_chains { CARRY_HANDICAP } else { 1.0 }
    });
    let (target, word) = (ranking.explanation.target, Some(ranking.explanation.word));
    let code = (!ranking.explanation.candidates[0].assembly).then_some(Code::C);
    let unpinned = Options {
        target,
        cpu: ranking.cpu,
        word,
        code,
        language: options.language,
        optimize: options.optimize,
        ..Options::default()
    };
    let scalars = rank_by_products(curve.order(), &unpinned)?;

    let mut module = build(&ranking);
    limbsmith_synth::curve::add(&mut module, build(&scalars), curve, ranking.compiler(&ranking.formula_costs()));
    crate::vector::add_to_curve(&mut module, curve, &mut ranking, options)?;
    let report = report(curve, &module, scalars);
    generate(name, module, ranking, options, Some(report))
}

fn report(curve: &Curve, module: &Module, mut scalars: Ranking) -> CurveReport {
    let length = |name| module.lengths.iter().find(|length| length.name == name).map_or(0, |length| length.bytes);
    CurveReport {
        name: curve.name().into(),
        form: curve.form().name().into(),
        equation: curve.equation(),
        parameters: curve.to_toml(),
        order: PrimeReport::of(curve.order()),
        cofactor: curve.cofactor().to_string(),
        scalar_field: scalars.explanation.candidates.swap_remove(0),
        secret_bytes: length("secret_bytes"),
        public_bytes: length("public_bytes"),
        shared_bytes: length("shared_bytes"),
        table_bytes: limbsmith_synth::curve::table_bytes(module),
        warnings: curve.warnings(),
    }
}

/// The paragraphs that open the header.
pub(crate) fn introduction(curve: &CurveReport) -> Vec<String> {
    let CurveReport { name, equation, order, cofactor, warnings, .. } = curve;
    // A file may give any name, and this is to stand in a comment.
    let name: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() || " -.".contains(c) { c } else { '_' }).collect();
    let mut paragraphs = vec![
        format!("Key agreement on the elliptic curve {name}: {equation}."),
        format!("Its base point G has the order {}, and the cofactor is {cofactor}.", order.expression),
        "The functions on keys come last, after those of the base field and the scalar field.".into(),
    ];
    paragraphs.extend(warnings.iter().map(|warning| format!("WARNING: {warning}.")));
    paragraphs.push(String::new());
    paragraphs
}
