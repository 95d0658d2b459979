//! Looks for the order and the habits with which the model is best pleased.

use super::allocate::{Habits, allocate};
use super::graph::Graph;
use super::instruction::{Program, Register};
use super::model::{ICE_LAKE, ICE_LAKE_NARROW, ZEN_3};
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
        let cycles = [ICE_LAKE, ICE_LAKE_NARROW, ZEN_3].iter().map(|core| core.cycles(&program)).sum::<f64>() / 3.0;
        Self { order, habits, program, cycles }
    }

    /// Instructions count too: they decide when calls overlap, or when another thread shares the core.
    fn cost(&self) -> f64 {
        let Program { body, saved, slots, .. } = &self.program;
        let frame = if *slots > 0 { 3 + slots } else { 0 };
        self.cycles + 0.3 * (body.len() + 2 * saved.len() + frame) as f64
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
    let mut orders: Vec<_> = [(true, true), (true, false), (false, true), (false, false)]
        .map(|(early_products, weave)| order::arrange(graph, &dependencies, order::Style { early_products, weave }))
        .into();
    orders.sort();
    orders.dedup();
    let schedules = orders.into_iter().map(|order| Schedule::new(graph, order, habits));
    schedules.min_by(|a, b| a.cost().total_cmp(&b.cost())).expect("there is an order")
}

/// Climbs from `best` by small changes. The work done is about `effort` times that of placing one node.
pub fn improve(graph: &Graph, mut best: Schedule, pool: RegisterSet, effort: usize) -> Schedule {
    let count = graph.nodes.len();
    if count < 2 {
        return best;
    }
    let dependencies = graph.dependencies();
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    // A short kernel has few orders worth trying.
    let trials = (effort / count).min(count * count / 2);
    for _ in 0..2 {
        best = vary_habits(graph, best, pool);
        for _ in 0..trials / 2 {
            let order = shuffle(&best.order, &dependencies, &mut random);
            if order != best.order {
                best.keep_better(Schedule::new(graph, order, best.habits));
            }
        }
    }
    best
}

fn vary_habits(graph: &Graph, mut best: Schedule, pool: RegisterSet) -> Schedule {
    let optional: Vec<Register> = pool.iter().filter(|register| register.is_callee_saved()).collect();
    for kept in 0..=optional.len() {
        let pool = optional[kept..].iter().fold(pool, |pool, &register| pool.without(register));
        for (cache, shift_by_register) in [(false, false), (false, true), (true, false), (true, true)] {
            best.keep_better(Schedule::new(graph, best.order.clone(), Habits { pool, cache, shift_by_register }));
        }
    }
    best
}

/// Moves one node up with all that it needs, or down with all that needs it.
fn shuffle(order: &[usize], dependencies: &[Vec<usize>], random: &mut Random) -> Vec<usize> {
    let reach = 2 << random.below(5);
    let length = (2 + random.below(reach)).min(order.len());
    let start = random.below(order.len() - length + 1);
    let mut order = order.to_vec();
    let window = &mut order[start..start + length];
    let mut moves = vec![false; dependencies.len()];
    if random.below(2) == 0 {
        moves[window[length - 1]] = true;
        for &node in window.iter().rev() {
            if moves[node] {
                dependencies[node].iter().for_each(|&need| moves[need] = true);
            }
        }
        window.sort_by_key(|&node| !moves[node]);
    } else {
        moves[window[0]] = true;
        for &node in window.iter() {
            moves[node] |= dependencies[node].iter().any(|&need| moves[need]);
        }
        window.sort_by_key(|&node| moves[node]);
    }
    order
}

/// A xorshift generator. It is our own so that no update of a library can change the generated code.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }
}
