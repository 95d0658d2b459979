//! Times the AVX2 code beside the scalar code: the ladders of each Montgomery curve, and products in lanes.

use anyhow::{Result, ensure};
use limbsmith::{FixedBase, Ladder, Options, Target};

use crate::compiler::{Compiler, Library};
use crate::sources::{self, Kind};
use crate::timing::nanoseconds;

const ROUNDS: usize = 200;

/// Table 8.4 of Nath's thesis.
const CURVES: [&str; 7] = ["m4698", "x25519", "m4058", "x448", "m996558", "m952902", "m1504058"];
const FIELDS: [(&str, u8); 6] =
    [("babybear", 8), ("curve25519", 4), ("p256", 4), ("bls12-381", 4), ("p448", 4), ("p521", 4)];

fn compile(kind: Kind, subject: &str, compiler: &Compiler, set: impl Fn(&mut Options)) -> Result<Library> {
    let mut options = Options::default();
    options.target = Target::X86_64Avx2;
    set(&mut options);
    let driver = if kind == Kind::Curve { include_str!("c/keys.c") } else { include_str!("c/lanes.c") };
    compiler.load(driver, &sources::with_options(kind, subject, options)?.0, &[])
}

/// The core cycles of each workload.
fn cycles<const N: usize>(named: [(&Library, &str); N]) -> Result<[f64; N]> {
    let all = named.into_iter().chain([(named[0].0, "hundred_cycles")]);
    let mut workloads = all.map(|(library, name)| library.workload(name)).collect::<Result<Vec<_>>>()?;
    let times = nanoseconds(&mut workloads, ROUNDS);
    Ok(std::array::from_fn(|index| 100.0 * times[index] / times[N]))
}

fn ladders(compiler: &Compiler) -> Result<()> {
    println!(
        "| Thousands of cycles | `dh`, scalar | `dh`, vector | `dh_batch`, each key | Public key, table | Public key, vector ladder |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for curve in CURVES {
        let scalar = compile(Kind::Curve, curve, compiler, |options| options.ladder = Some(Ladder::Scalar))?;
        let vector = compile(Kind::Curve, curve, compiler, |options| {
            (options.ladder, options.fixed_base, options.lanes) = (Some(Ladder::Vector), FixedBase::Ladder, Some(4));
        })?;
        scalar.workload("prepare")?(1);
        vector.workload("prepare")?(1);
        let [dh, vector_dh, four_keys, table, ladder] = cycles([
            (&scalar, "dh"),
            (&vector, "dh"),
            (&vector, "four_keys"),
            (&scalar, "public_key"),
            (&vector, "public_key"),
        ])?;
        let cells = [dh, vector_dh, four_keys / 4.0, table, ladder].map(|cycles| format!("{:.1}", cycles / 1000.0));
        println!("| {curve} | {} |", cells.join(" | "));
    }
    Ok(())
}

fn lanes(compiler: &Compiler) -> Result<()> {
    println!(
        "\n| Cycles a product | Lanes | Chain, scalar | Chain, lanes | Gain | Independent, scalar | Independent, lanes | Gain |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (preset, lanes) in FIELDS {
        let field = compile(Kind::Field, preset, compiler, |options| options.lanes = Some(lanes.into()))?;
        let names = ["chain_of_elements", "chain_of_vectors", "eight_elements", "eight_vectors"];
        let [element, vector, elements, vectors] = cycles(names.map(|name| (&field, name)))?;
        let cells = [(element, vector), (elements / 8.0, vectors / 8.0)].map(|(scalar, vector)| {
            let lane = vector / f64::from(lanes);
            format!("{scalar:.1} | {lane:.1} | {:.2}", scalar / lane)
        });
        println!("| {preset} | {lanes} | {} |", cells.join(" | "));
    }
    Ok(())
}

pub fn run(compiler: &Compiler) -> Result<()> {
    ensure!(Target::X86_64Avx2.runs_here(), "this needs an x86-64 processor with AVX2 and ADX");
    println!("{}\n", compiler.conditions());
    ladders(compiler).and_then(|()| lanes(compiler))
}
