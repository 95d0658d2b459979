//! Times our fields and curves beside those of other libraries.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use limbsmith::Target;
use regex_lite::Regex;

use crate::chart;
use crate::compiler::{Compiler, Library};
use crate::libraries::{self, PEERS};
use crate::sources::{self, Kind};
use crate::timing::{Workload, geometric_mean, nanoseconds};

const PRESETS: [&str; 12] = [
    "poly1305",
    "curve25519",
    "secp256k1",
    "p256",
    "bn254",
    "bls12-381-scalar",
    "bls12-381",
    "p384",
    "p434",
    "p448",
    "p521",
    "mfp4096",
];
const CURVES: [&str; 7] = ["x25519", "x448", "ed25519", "secp256k1", "p256", "p384", "p521"];
const ROUNDS: usize = 1000;

/// A kind of subject, the names of some, and their operations.
type Group = (Kind, &'static [&'static str], &'static [&'static str]);

pub const ARRAYS: [Group; 2] = [
    (Kind::Arrays, &["babybear", "mersenne31"], &["slice_mul", "slice_add", "lane_mul", "lane_add"]),
    (Kind::Arrays, &["goldilocks", "bn254-scalar"], &["slice_mul", "slice_add"]),
];
pub const OPERATIONS: [Group; 8] = [
    (Kind::Field, &PRESETS, &["mul", "sqr", "inv"]),
    (Kind::Field, &["goldilocks"], &["mul"]),
    (Kind::Extension("2"), &PRESETS, &["fe2_mul"]),
    (Kind::Extension("x^2 = 7"), &["goldilocks"], &["fe2_mul"]),
    (Kind::Extension("x^4 = 11"), &["babybear"], &["fe4_mul"]),
    (Kind::Curve, &CURVES, &["dh", "public_key"]),
    (Kind::Signatures, &CURVES, &["sign", "verify"]),
    (Kind::Pairing, &["bls12-381", "bn254"], &["fe12_mul", "point_mul", "g2_mul", "pairing"]),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// A regular expression. Only rows whose "NAME OPERATION" matches it are run.
    #[arg(default_value = "")]
    pattern: Regex,
    /// The target of our code. With `portable`, the only peer is fiat-crypto, which has no assembly either.
    #[arg(long, default_value = "native")]
    target: Target,
    /// Also draw the ratios.
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Show the times of the slower peers too.
    #[arg(long)]
    all: bool,
}

fn compile(kind: Kind, name: &str, target: Target, compiler: &Compiler) -> Result<Library> {
    let (driver, flags): (_, &[&str]) = match kind {
        Kind::Field => (include_str!("c/ours.c"), &[]),
        Kind::Extension(relation) if relation.starts_with("x^4") => (include_str!("c/ours.c"), &["-DWITH_FP4"]),
        Kind::Extension(_) => (include_str!("c/ours.c"), &["-DWITH_FP2"]),
        Kind::Arrays => (include_str!("c/our_arrays.c"), &[]),
        Kind::Pairing => (include_str!("c/our_pairing.c"), &[]),
        Kind::Curve => (include_str!("c/our_curve.c"), &[]),
        Kind::Signatures => (include_str!("c/our_signatures.c"), &["-lcrypto"]),
    };
    let library = compiler.load(driver, &sources::generate(kind, name, target)?.0, flags)?;
    library.workload("prepare")?(1);
    Ok(library)
}

pub fn run(groups: &[Group], arguments: &Arguments, compiler: &Compiler) -> Result<()> {
    let Arguments { pattern, target, svg, all } = arguments;
    ensure!(target.runs_here(), "this machine cannot run code for {target}");
    svg.as_deref().map(chart::ensure_writable).transpose()?;
    let libraries = libraries::load(compiler)?;
    let mut subjects = Vec::new();
    for &(kind, names, operations) in groups {
        for &name in names {
            let wanted = operations.iter().filter(|operation| pattern.is_match(&format!("{name} {operation}")));
            let rows = wanted.map(|&operation| (operation, peers(&libraries, name, operation, *target)));
            let rows: Vec<_> = rows.filter(|(_, peers)| !peers.is_empty()).collect();
            subjects.extend((!rows.is_empty()).then_some((kind, name, rows)));
        }
    }
    let names: BTreeSet<&str> = groups.iter().flat_map(|group| group.1.iter().copied()).collect();
    let names = Vec::from_iter(names).join(", ");
    ensure!(!subjects.is_empty(), "no row that has a peer matches `{pattern}`; the names are {names}");

    println!("{} Our target is `{target}`.\n", compiler.conditions());
    println!("| Operation | limbsmith (ns) | Best peer (ns) | Peer | Ratio |\n|---|--:|--:|---|--:|");
    let mut bars = Vec::new();
    for (kind, name, rows) in subjects {
        let ours = compile(kind, name, *target, compiler).context(name)?;
        for (operation, peers) in rows {
            let (names, mut workloads): (Vec<_>, Vec<Workload>) = peers.into_iter().unzip();
            workloads.push(ours.workload(operation)?);
            let times = nanoseconds(&mut workloads, ROUNDS);
            let our_time = times[names.len()];
            let mut ranked: Vec<(&str, f64)> = names.into_iter().zip(times).collect();
            ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
            let (best, best_time) = ranked[0];
            let others = ranked[1..].iter().filter(|_| *all).map(|&(name, time)| format!("; {name} {}", figure(time)));
            let (label, ratio, others) =
                (format!("{name} {operation}"), our_time / best_time, others.collect::<String>());
            println!("| {label} | {} | {} | {best}{others} | {ratio:.2} |", figure(our_time), figure(best_time));
            bars.push((label, ratio));
        }
    }
    let ratios: Vec<f64> = bars.iter().map(|(_, ratio)| *ratio).collect();
    println!(
        "\nThe ratio is our time over the best peer's: geometric mean {:.2}, worst {:.2}, above 1 in {} of {} rows.",
        geometric_mean(&ratios),
        ratios.iter().copied().fold(0.0, f64::max),
        ratios.iter().filter(|&&ratio| ratio > 1.0).count(),
        ratios.len(),
    );
    if *target != Target::Portable {
        println!("† marks code that is not constant-time.");
    }
    if let Some(svg) = svg {
        fs::write(svg, chart::ratios(&bars)?)?;
    }
    Ok(())
}

/// The peers that have this operation, each after its name.
fn peers<'a>(
    libraries: &'a [Library],
    preset: &str,
    operation: &str,
    target: Target,
) -> Vec<(&'static str, Workload<'a>)> {
    let find = |&(key, name): &(&str, &'static str)| {
        let symbol = format!("{key}_{preset}_{operation}").replace('-', "_").replace("_lane_", "_slice_");
        Some((name, libraries.iter().find_map(|library| library.workload(&symbol).ok())?))
    };
    PEERS.iter().filter(|(key, _)| target != Target::Portable || key.starts_with("fiat")).filter_map(find).collect()
}

fn figure(nanoseconds: f64) -> String {
    if nanoseconds < 1000.0 { format!("{nanoseconds:.1}") } else { format!("{nanoseconds:.0}") }
}
