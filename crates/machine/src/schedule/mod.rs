//! What back ends share: a flat kernel as a graph of machine operations, and orders for its nodes.

pub mod graph;
pub mod order;
pub mod outline;
pub mod reads;
pub mod select;
pub mod shuffle;
