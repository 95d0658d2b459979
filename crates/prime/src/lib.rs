//! Reads a prime as people write it.
