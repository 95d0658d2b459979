//! The cost model of plain C.
