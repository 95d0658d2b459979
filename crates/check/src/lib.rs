//! The prover, and the readers of printed text.
