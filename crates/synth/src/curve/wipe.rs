//! Clears the registers and the stack after the functions that take a secret key.
//!
//! Wiping named variables misses what the compiler spills, and the temporaries of every formula. So such a function
//! does its work in a private routine, and then calls `wipe_stack`, whose one large local lies where that routine's
//! callees had their frames. Printers give each routine that wipes a frame of its own.
//!
//! The registers go first: a signal or the dynamic linker would write them to the stack again.

use limbsmith_ir::{Body, Function, Spec};

use crate::ModuleBuilder;
use crate::api::builder::{array, word};

/// For the return address, saved registers and alignment.
const FRAME_WORDS: usize = 16;
/// A kernel's spills are taken to be this many times its parameters, unless its arrays take more.
const SPILL_FACTOR: usize = 3;

/// What is allowed for the frames of the user's hash.
pub const HASH_STACK_BYTES: usize = 1024;

/// A function of the API, and the helper that does its work.
pub(crate) struct Sealed {
    pub spec: Spec,
    pub summary: String,
    pub worker: &'static str,
}

/// Adds `functions`, and the helper `wipe` that they end with. What they call beside routines, formulas and
/// kernels takes `extra_bytes`.
pub(crate) fn seal(module: &mut ModuleBuilder, functions: Vec<Sealed>, wipe: &str, extra_bytes: usize) {
    let depths = module.module().depths(|function| frame_bytes(function, module.word()));
    let wanted = functions.iter().filter(|sealed| module.wants(sealed.spec));
    let deepest = wanted.map(|sealed| depths[&*module.name(sealed.worker)]).max().unwrap_or(0);
    // Where calls are inlined, their frames may lie side by side.
    let words = (2 * deepest + extra_bytes).div_ceil(module.word() as usize / 8);
    let f = module.helper(wipe, "Clears the registers and the stack that earlier calls have used.");
    f.clear_registers();
    f.wipe([f.local("stack", &array(&word(module.word()), words))]);
    f.finish(module);

    for Sealed { spec, summary, worker } in functions {
        let f = module.proved(spec, &summary);
        f.forward(module.function(worker));
        f.call(wipe, []);
        f.finish(module);
    }
}

/// As [`seal`], for functions that call the user's hash.
pub(super) fn seal_signing(module: &mut ModuleBuilder, functions: Vec<Sealed>) {
    seal(module, functions, "wipe_signing_stack", HASH_STACK_BYTES);
}

/// A generous estimate of the bytes of stack that a function takes without its callees, whatever is inlined.
pub fn frame_bytes(function: &Function, word: u32) -> usize {
    let own: usize = match &function.body {
        Body::Kernel(..) => {
            let params: usize = function.params.iter().map(|it| it.ty.byte_count(8)).sum();
            function.local_bytes(8).max(SPILL_FACTOR * params)
        }
        Body::Vector(_) => 0,
        _ => function.local_bytes(8),
    };
    FRAME_WORDS * word as usize / 8 + own
}
