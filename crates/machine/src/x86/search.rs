//! Looks for the order and the habits with which the model is best pleased.

use super::allocate::{Habits, allocate};
use super::graph::Graph;
use super::instruction::{Program, Register};
use super::model::{ICE_LAKE, ZEN_3};
use super::registers::RegisterSet;
use super::{flags, order};

/// A way to compile a graph, with its outcome.
pub struct Schedule {
    order: Vec<usize>,
    habits: Habits,
    pub program: Program,
    /// The mean over the modelled cores.
    pub cycles: f64,
}

impl Schedule {
    fn new(graph: &Graph, order: Vec<usize>, habits: Habits) -> Self {
        let (steps, values) = flags::assign(graph, &order);
        let program = allocate(graph, &steps, &values, habits);
        let cycles = (ICE_LAKE.cycles(&program) + ZEN_3.cycles(&program)) / 2.0;
        Self { order, habits, program, cycles }
    }

    /// Instructions count too: they decide when calls overlap, and where the model is too hopeful.
    fn cost(&self) -> f64 {
        self.cycles + 0.1 * (self.program.body.len() + 2 * self.program.saved.len()) as f64
    }

    fn keep_better(&mut self, other: Self) {
        if other.cost() < self.cost() {
            *self = other;
        }
    }
}

/// The best of a few schedules that stay close to the kernel's order.
pub fn first(graph: &Graph, pool: RegisterSet) -> Schedule {
    let dependencies = graph.dependencies();
    let habits = Habits { pool, cache: false, shift_by_register: false };
    let mut best = Schedule::new(graph, order::arrange(graph, &dependencies, true), habits);
    best.keep_better(Schedule::new(graph, order::arrange(graph, &dependencies, false), habits));
    best
}

/// Tries other habits on the same order.
pub fn improve(graph: &Graph, mut best: Schedule, pool: RegisterSet) -> Schedule {
    let optional: Vec<Register> = pool.iter().filter(|register| register.is_callee_saved()).collect();
    for kept in 0..=optional.len() {
        let pool = optional[kept..].iter().fold(pool, |pool, &register| pool.without(register));
        for (cache, shift_by_register) in [(false, false), (false, true), (true, false), (true, true)] {
            best.keep_better(Schedule::new(graph, best.order.clone(), Habits { pool, cache, shift_by_register }));
        }
    }
    let _ = best.habits;
    best
}
