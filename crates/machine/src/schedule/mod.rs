//! What back ends share: a flat kernel as a graph of machine operations, orders for its nodes, and register allocation.

pub mod allocate;
pub mod frame;
pub mod graph;
pub mod order;
pub mod outline;
pub mod reads;
pub mod registers;
pub mod select;
pub mod shuffle;
pub mod spread;
