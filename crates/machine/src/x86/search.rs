//! Looks for the order and the habits with which the model is best pleased.

use limbsmith_ir::X86;

use super::allocate::{Habits, allocate};
use super::instruction::{Program, Register};
use super::model::{ICE_LAKE, ICE_LAKE_NARROW, ZEN_3};
use super::registers::RegisterSet;
use super::{Options, flags};
use crate::schedule::graph::Graph;
use crate::schedule::order::{Style, arrange};
use crate::schedule::shuffle::{Random, shuffle};

/// What is to be scheduled.
pub struct Problem {
    pub graph: Graph,
    dependencies: Vec<Vec<usize>>,
    kind: X86,
    pool: RegisterSet,
}

/// A way to compile a graph, with its outcome.
pub struct Schedule {
    order: Vec<usize>,
    habits: Habits,
    pub program: Program,
    /// The mean over the modelled cores.
    pub cycles: f64,
}

impl Schedule {
    /// Instructions count too: they decide when calls overlap, or when another thread shares the core.
    fn cost(&self) -> f64 {
        let Program { body, saved, slots, results, .. } = &self.program;
        let frame = match (*slots, results.is_empty()) {
            (0, _) => 0,
            (slots, true) => 3 + slots,
            (slots, false) => 100 * slots,
        };
        self.cycles + 0.3 * (body.len() + 2 * saved.len() + frame) as f64
    }

    fn keep_better(&mut self, other: Self) {
        if other.cost() < self.cost() {
            *self = other;
        }
    }
}

impl Problem {
    pub fn new(graph: Graph, kind: X86, pool: RegisterSet) -> Self {
        Self { dependencies: graph.dependencies(), graph, kind, pool }
    }

    fn schedule(&self, order: Vec<usize>, habits: Habits) -> Schedule {
        let (steps, values) = flags::assign(&self.graph, &order, self.kind == X86::Adx);
        let program = allocate(&self.graph, &steps, &values, self.kind, habits);
        let cycles = [ICE_LAKE, ICE_LAKE_NARROW, ZEN_3].iter().map(|core| core.cycles(&program)).sum::<f64>() / 3.0;
        Schedule { order, habits, program, cycles }
    }

    /// The best of a few schedules that stay close to the kernel's order.
    pub fn first(&self) -> Schedule {
        let (habits, two_chains) =
            (Habits { pool: self.pool, cache: false, shift_by_register: false }, self.kind == X86::Adx);
        let styles = [(true, true), (true, false), (false, true), (false, false)].into_iter();
        let styles = styles.filter(|&(_, weave)| two_chains || !weave);
        let mut orders: Vec<_> = styles
            .map(|(early_products, weave)| Style { early_products, weave, two_chains })
            .map(|style| arrange(&self.graph, &self.dependencies, style))
            .collect();
        orders.sort();
        orders.dedup();
        let schedules = orders.into_iter().map(|order| self.schedule(order, habits));
        schedules.min_by(|a, b| a.cost().total_cmp(&b.cost())).expect("there is an order")
    }

    /// Climbs from `best` by small changes.
    pub fn improve(&self, mut best: Schedule, options: &Options) -> Schedule {
        let count = self.graph.nodes.len();
        if count < 2 {
            return best;
        }
        let mut random = Random::new(options.variant);
        // A short kernel has few orders worth trying.
        let trials = (options.effort / count).min(count * count / 2);
        for _ in 0..2 {
            best = self.vary_habits(best);
            for _ in 0..trials / 2 {
                let order = shuffle(&best.order, &self.dependencies, &mut random);
                if order != best.order {
                    best.keep_better(self.schedule(order, best.habits));
                }
            }
        }
        best
    }

    fn vary_habits(&self, mut best: Schedule) -> Schedule {
        let optional: Vec<Register> = self.pool.iter().filter(|register| register.is_callee_saved()).collect();
        let fewest = if best.program.slots > 8 { optional.len() } else { 0 };
        for kept in fewest..=optional.len() {
            let pool = optional[kept..].iter().fold(self.pool, |pool, &register| pool.without(register));
            for (cache, shift_by_register) in [(false, false), (false, true), (true, false), (true, true)] {
                best.keep_better(self.schedule(best.order.clone(), Habits { pool, cache, shift_by_register }));
            }
        }
        best
    }
}
