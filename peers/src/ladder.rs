//! The experiment of the Fiat-Crypto paper: a Montgomery ladder on many primes, on our portable C and on GMP.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use limbsmith::{Prime, Target};

use crate::chart;
use crate::compiler::{Compiler, Library};
use crate::primes::Selection;
use crate::sources::{self, Kind};
use crate::timing::{geometric_mean, nanoseconds};

/// Each field's prefix in `ladders.c`, and its name. Ours comes first.
const FIELDS: [(&str, &str); 3] =
    [("f", "limbsmith (portable C)"), ("sec", "GMP mpn_sec (constant-time)"), ("var", "GMP mpn (variable-time)")];
const ROUNDS: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Where the chart goes.
    #[arg(long, value_name = "FILE", default_value = "ladder.svg")]
    svg: PathBuf,
}

pub fn run(arguments: &Arguments, compiler: &Compiler) -> Result<()> {
    let svg = &arguments.svg;
    chart::ensure_writable(svg)?;
    println!("{}\n", compiler.conditions());
    println!("| Prime | limbsmith (µs) | `mpn_sec` (µs) | `mpn` (µs) | Speed-up on `mpn_sec` | Speed-up on `mpn` |");
    println!("|---|--:|--:|--:|--:|--:|");
    let primes = arguments.selection.primes()?;
    let libraries = primes.iter().map(|(expression, prime)| build(expression, prime, compiler).context(*expression));
    let libraries = libraries.collect::<Result<Vec<_>>>()?;
    let gmp_version = libraries.first().context("no prime is selected")?.text("version")?;
    // All primes take turns, so that the chart can compare them.
    let workloads =
        libraries.iter().flat_map(|library| FIELDS.map(|(prefix, _)| library.workload(&format!("{prefix}_ladders"))));
    let times = nanoseconds(&mut workloads.collect::<Result<Vec<_>>>()?, ROUNDS);
    let mut rows = Vec::new();
    for ((expression, prime), times) in primes.iter().zip(times.chunks_exact(FIELDS.len())) {
        let [ours, sec, var] = [0, 1, 2].map(|field| times[field] / 1000.0);
        let expression = expression.replace('*', "·");
        println!("| {expression} | {ours:.1} | {sec:.1} | {var:.1} | {:.2} | {:.2} |", sec / ours, var / ours);
        rows.push((prime.value().bits() as f64, [ours, sec, var]));
    }

    println!("\nAll three gave the same result on each of the {} primes. GMP is version {gmp_version}.", rows.len());
    for (field, (_, name)) in FIELDS.iter().enumerate().skip(1) {
        let mut gains: Vec<f64> = rows.iter().map(|(_, times)| times[field] / times[0]).collect();
        gains.sort_by(f64::total_cmp);
        let (least, most, mean) = (gains[0], gains[gains.len() - 1], geometric_mean(&gains));
        println!("The speed-up on {name} is {least:.2} to {most:.2}, with a geometric mean of {mean:.2}.");
    }
    fs::write(svg, chart::ladder_times(FIELDS.map(|(_, name)| name), &rows)?)?;
    eprintln!("The chart is in {}.", svg.display());
    Ok(())
}

/// Compiles the three ladders, and checks them against each other.
fn build(expression: &str, prime: &Prime, compiler: &Compiler) -> Result<Library> {
    let (files, _) = sources::generate(Kind::Field, expression, Target::Portable)?;
    let library = compiler.load(&(sources::modulus(prime) + include_str!("c/ladders.c")), &files, &["-lgmp"])?;
    let ours = library.text("f_result")?;
    ensure!(ours.contains(|digit| digit != '0'), "the ladder ends at zero, which tests nothing");
    for (prefix, name) in &FIELDS[1..] {
        let theirs = library.text(&format!("{prefix}_result"))?;
        ensure!(ours == theirs, "the ladders differ: ours gives {ours}, and {name} gives {theirs}");
    }
    Ok(library)
}
