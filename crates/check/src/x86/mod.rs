//! Reads printed x86-64 assembly back, and compares it with the proved kernels.
