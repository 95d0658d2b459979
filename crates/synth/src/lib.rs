//! Builds field arithmetic from a prime's shape.
