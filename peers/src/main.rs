//! Benchmarks of the generated code. Each prints Markdown; `docs/performance.md` explains them.

mod choices;
mod compiler;
mod primes;
mod timing;

use clap::Parser;

use compiler::Compiler;

/// Times limbsmith's code. The C compiler is CC, else clang-19, else cc.
#[derive(Parser)]
enum Command {
    /// Compare the default choice with the fastest portable candidate, on the primes of the Fiat-Crypto paper.
    Choices(choices::Arguments),
}

fn main() -> anyhow::Result<()> {
    let command = Command::parse();
    let compiler = Compiler::find()?;
    match command {
        Command::Choices(arguments) => choices::run(&arguments, &compiler),
    }
}
