//! Generates, compiles and times one contestant.

use std::time::Duration;

use limbsmith_harness::timing::{Stopwatch, compare};
use limbsmith_harness::{Sources, Toolchain};

use super::pinned;
use crate::additions::{Additions, MUL_SHARE};
use crate::choices::Compat;
use crate::error::Error;
use crate::field::Field;
use crate::language::Language;
use crate::options::Options;
use crate::report::FieldReport;
use crate::subject::Subject;

const NAME: &str = "trial";

/// A call that waits for the one before it. `x` and `y` are arrays of `count` elements of Fp.
#[derive(Clone)]
struct Step {
    function: String,
    arguments: String,
    count: usize,
    weight: f64,
}

impl Step {
    /// Each parameter is given as its count of coordinates. Its outputs are its first inputs too, where they are alike.
    fn new(function: &str, outputs: &[usize], inputs: &[usize], weight: f64) -> Self {
        let at = |array: char, sizes: &[usize], place: usize| {
            let cast = if sizes[place] > 1 { "(void *)" } else { "" };
            format!("{cast}&{array}[{}]", sizes[..place].iter().sum::<usize>())
        };
        let input = |place| {
            if outputs.get(place) == inputs.get(place) { at('x', outputs, place) } else { at('y', inputs, place) }
        };
        let arguments: Vec<String> =
            (0..outputs.len()).map(|it| at('x', outputs, it)).chain((0..inputs.len()).map(input)).collect();
        Self {
            function: function.into(),
            arguments: arguments.join(", "),
            count: outputs.iter().chain(inputs).sum(),
            weight,
        }
    }

    fn products(prefix: &str, degree: usize) -> [Self; 2] {
        [("mul", 2, MUL_SHARE), ("sqr", 1, 1.0 - MUL_SHARE)].map(|(name, inputs, weight)| {
            Self::new(&format!("{prefix}{name}"), &[degree], &vec![degree; inputs], weight)
        })
    }
}

/// What all contestants run, and how they are compiled.
pub struct Track<'a> {
    subject: Subject<'a>,
    toolchain: Toolchain,
    steps: Vec<Step>,
}

pub struct Contestant {
    /// With every choice pinned.
    pub options: Options,
    pub has_assembly: bool,
    stopwatch: Stopwatch,
    weights: Vec<f64>,
}

fn failed(error: limbsmith_harness::Error) -> Error {
    Error::Toolchain(format!("--tune compiles C with $CC and runs it: {error}"))
}

/// With `--compat`, this gives the tool's products the names and the type that the driver uses.
fn adapter(report: &FieldReport) -> String {
    let Some(compat) = report.compat else { return String::new() };
    let named = |ends: [&str; 2]| {
        let ending = |end: &str| report.functions.iter().find(|function| function.name.ends_with(end));
        ends.into_iter().find_map(ending).map_or("", |function| &function.name)
    };
    let [mul, sqr] = match compat {
        Compat::Fiat | Compat::Arkworks => [
            format!("{}((r)->limb, (a)->limb, (b)->limb)", named(["_carry_mul", "_mul"])),
            format!("{}((r)->limb, (a)->limb)", named(["_carry_square", "_square"])),
        ],
        Compat::Modarith => ["modmul((a)->limb, (b)->limb, (r)->limb)".into(), "modsqr((a)->limb, (r)->limb)".into()],
    };
    format!(
        "#define {NAME}_mul(r, a, b) {mul}\n#define {NAME}_sqr(r, a) {sqr}\n\
         #define ADAPTER typedef struct {{ uint{}_t limb[{}]; }} {NAME}_fe;\n",
        report.word, report.choice.limbs
    )
}

impl<'a> Track<'a> {
    pub fn new(subject: Subject<'a>, options: &Options) -> Result<Self, Error> {
        if !options.target.runs_here() {
            return Err(Error::Options(format!("--tune: this machine cannot run code for {}", options.target)));
        }
        let (mut steps, additions) = (Vec::new(), Additions::of(subject, options)?);
        for (source, _) in &additions.formulas {
            let [outputs, inputs] = [&source.outputs, &source.inputs]
                .map(|params| params.iter().map(|it| it.degree * it.len.unwrap_or(1)).collect::<Vec<_>>());
            steps.push(Step::new(&source.name, &outputs, &inputs, 1.0));
        }
        if let Some(degree) =
            additions.ranked_degree().filter(|_| options.extension.is_some() || !options.tower.is_empty())
        {
            steps.extend(Step::products(&format!("fe{degree}_"), degree));
        }
        if let Subject::Curve(_) = subject {
            let arguments = "shared, secret, peer, sizeof peer".into();
            steps.push(Step { function: "dh".into(), arguments, count: 1, weight: 1.0 });
        }
        if steps.is_empty() {
            steps.extend(Step::products("", 1));
        }
        Ok(Self { subject, toolchain: Toolchain::from_environment("-O2").map_err(failed)?, steps })
    }

    pub fn compiler(&self) -> String {
        self.toolchain.to_string()
    }

    pub fn timed(&self) -> Vec<String> {
        self.steps.iter().map(|step| step.function.clone()).collect()
    }

    fn generate(&self, options: &Options) -> Result<Field, Error> {
        let options = Options {
            name: Some(NAME.into()),
            language: Language::C,
            only: if self.subject.curve().is_some() || options.compat.is_some() { Vec::new() } else { self.timed() },
            traits: None,
            package: None,
            // Fiat's Montgomery form has the same limbs, and has C.
            compat: options.compat.map(|compat| if compat == Compat::Arkworks { Compat::Fiat } else { compat }),
            generator: None,
            scalar_generator: None,
            ..options.clone()
        };
        self.subject.generate(&options)
    }

    fn driver(&self, report: &FieldReport) -> String {
        let chain = |(i, Step { function, arguments, count, .. }): (usize, &Step)| {
            format!(" X(step{i}, FIELD(fe), {count}, FIELD({function})({arguments}))")
        };
        let chains: String = self.steps.iter().enumerate().map(chain).collect();
        format!("#define STEPS(X){chains}\n{}{}", adapter(report), include_str!("driver.c"))
    }

    pub fn enter(&self, options: &Options) -> Result<Contestant, Error> {
        let Field { files, report, .. } = self.generate(options)?;
        let scratch = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
        for file in &files {
            let path = scratch.path().join(&file.name);
            std::fs::write(&path, &file.text).map_err(Error::io(&path))?;
        }
        let sources = Sources {
            folder: scratch.path().into(),
            name: NAME.into(),
            files: files.into_iter().map(|file| file.name).collect(),
        };
        Ok(Contestant {
            options: pinned(options, &report.choice),
            has_assembly: report.choice.assembly,
            stopwatch: Stopwatch::with_driver(&self.toolchain, &sources, &self.driver(&report)).map_err(failed)?,
            weights: self.steps.iter().map(|step| step.weight).collect(),
        })
    }
}

impl Contestant {
    /// The time of each rival over that of this one, from turns that take about `duration` in all.
    pub fn race(&mut self, rivals: &mut [&mut Self], duration: Duration) -> Result<Vec<f64>, Error> {
        let mut stopwatches = vec![&mut self.stopwatch];
        stopwatches.extend(rivals.iter_mut().map(|rival| &mut rival.stopwatch));
        let (mut totals, share) = (vec![0.0; stopwatches.len()], duration / self.weights.len() as u32);
        for (i, weight) in self.weights.iter().enumerate() {
            let times = compare(&mut stopwatches, &format!("step{i}"), share).map_err(failed)?;
            totals.iter_mut().zip(times).for_each(|(total, time)| *total += weight * time);
        }
        Ok(totals[1..].iter().map(|total| (total / totals[0] * 1000.0).round() / 1000.0).collect())
    }
}
