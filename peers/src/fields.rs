//! Times our field operations beside those of other libraries.

use anyhow::{Context, Result, ensure};
use limbsmith::Target;
use regex_lite::Regex;

use crate::compiler::{Compiler, Library};
use crate::libraries::{self, PEERS};
use crate::sources;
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
const OPERATIONS: [&str; 3] = ["mul", "sqr", "inv"];
const ROUNDS: usize = 2000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A regular expression. Only rows whose "PRESET OPERATION" matches it are run.
    #[arg(default_value = "")]
    pattern: Regex,
    /// The target of our code. With `portable`, the only peer is fiat-crypto, which has no assembly either.
    #[arg(long, default_value = "native")]
    target: Target,
}

pub fn run(arguments: &Arguments, compiler: &Compiler) -> Result<()> {
    let Arguments { pattern, target } = arguments;
    ensure!(target.runs_here(), "this machine cannot run code for {target}");
    let libraries = libraries::load(compiler)?;
    let rows_of = |preset: &str| -> Vec<_> {
        let wanted = OPERATIONS.into_iter().filter(|operation| pattern.is_match(&format!("{preset} {operation}")));
        let rows = wanted.map(|operation| (operation, peers(&libraries, preset, operation, *target)));
        rows.filter(|(_, peers)| !peers.is_empty()).collect()
    };
    let fields: Vec<_> =
        PRESETS.into_iter().map(|preset| (preset, rows_of(preset))).filter(|(_, rows)| !rows.is_empty()).collect();
    ensure!(!fields.is_empty(), "no row that has a peer matches `{pattern}`; the presets are {}", PRESETS.join(", "));

    println!("{} Our target is `{target}`.\n", compiler.conditions());
    println!("| Field | Operation | limbsmith (ns) | Best peer | Its time (ns) | Ratio | Other peers (ns) |");
    println!("|---|---|--:|---|--:|--:|---|");
    let mut ratios = Vec::new();
    for (preset, rows) in fields {
        let (files, built_for) = sources::field(&preset.parse()?, *target).context(preset)?;
        let ours = compiler.load(include_str!("c/ours.c"), &files, &[]).context(preset)?;
        ours.workload("prepare")?(1);
        let note = if built_for == Target::Portable && *target != Target::Portable { " (plain C)" } else { "" };
        for (operation, peers) in rows {
            let (names, mut workloads): (Vec<_>, Vec<Workload>) = peers.into_iter().unzip();
            workloads.push(ours.workload(operation)?);
            let times = nanoseconds(&mut workloads, ROUNDS);
            let our_time = times[names.len()];
            let mut ranked: Vec<(&str, f64)> = names.into_iter().zip(times).collect();
            ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
            let (best, best_time) = ranked[0];
            let others: Vec<String> =
                ranked[1..].iter().map(|&(name, time)| format!("{name} {}", figure(time))).collect();
            let ratio = our_time / best_time;
            let (our_time, best_time, others) = (figure(our_time), figure(best_time), others.join(", "));
            println!("| {preset}{note} | {operation} | {our_time} | {best} | {best_time} | {ratio:.2} | {others} |");
            ratios.push(ratio);
        }
    }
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
        let symbol = format!("{key}_{preset}_{operation}").replace('-', "_");
        Some((name, libraries.iter().find_map(|library| library.workload(&symbol).ok())?))
    };
    PEERS.iter().filter(|(key, _)| target != Target::Portable || key.starts_with("fiat")).filter_map(find).collect()
}

fn figure(nanoseconds: f64) -> String {
    if nanoseconds < 1000.0 { format!("{nanoseconds:.1}") } else { format!("{nanoseconds:.0}") }
}
