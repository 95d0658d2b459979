//! The x86-64 assembly printer.
