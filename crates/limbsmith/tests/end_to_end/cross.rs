//! How to build and run code for a target that the host may lack.

use limbsmith::Target;

/// A cross compiler and its emulator.
pub fn tools(target: Target) -> (&'static str, &'static str) {
    match target {
        Target::Aarch64 => ("aarch64-linux-gnu-gcc -static", "qemu-aarch64"),
        Target::Armv7 | Target::Armv7Neon | Target::CortexM4 => ("arm-linux-gnueabihf-gcc -static", "qemu-arm"),
        _ => ("x86_64-linux-gnu-gcc -static", "qemu-x86_64 -cpu max"),
    }
}
