//! Varies the order of the instructions and the allocator's settings, and keeps what the model times as fastest.

use limbsmith_ir::X86;

use super::allocate::{Habits, LOAD_FIRST, SWAP, allocate};
use super::cores::{Core, ICE_LAKE, ZEN_3, ZEN_3_UNBOUND};
use super::instruction::{Address, Instruction, Program, Register};
use super::registers::RegisterSet;
use super::{Options, flags};
use crate::schedule::graph::{Graph, Kind};
use crate::schedule::order::{Style, arrange};
use crate::schedule::shuffle::{Random, shuffle};
use crate::schedule::spread::{has_side_work, spread};

/// What is to be scheduled.
pub struct Problem {
    pub graph: Graph,
    dependencies: Vec<Vec<usize>>,
    pub kind: X86,
    pool: RegisterSet,
    /// How many words inline code may spill.
    pub inline_slots: usize,
    /// For a segment of a loop, which has no pointers: where each limb of each parameter lies.
    pub addresses: Vec<Vec<Address>>,
}

/// The cores whose times make up that of a schedule, each with its weight.
const CORES: [(Core, f64); 3] = [(ZEN_3, 0.4), (ZEN_3_UNBOUND, 0.4), (ICE_LAKE, 0.2)];

/// Longer code is fetched more slowly than it runs, and is better without instructions that only ease its way.
const MOST_PADDED_NODES: usize = 1500;

/// Shorter code is bound by its latency, which an even order can lengthen. So both orders are tried.
const MOST_UNEVEN_NODES: usize = 200;

/// All that the search chooses.
#[derive(Clone, PartialEq)]
struct Plan {
    order: Vec<usize>,
    quirks: Vec<u8>,
    habits: Habits,
}

/// A way to compile a graph, with its outcome.
pub struct Schedule {
    plan: Plan,
    pub program: Program,
    /// For each call in a chain.
    pub cycles: f64,
    times: [f64; CORES.len()],
    /// Instructions count too: they decide when calls overlap, or when another thread shares the core.
    bulk: f64,
}

impl Schedule {
    fn cost(&self) -> f64 {
        self.cycles + self.bulk
    }

    /// A gain that is slight, or that one core pays for, is more often an accident of the model than real.
    fn beats(&self, other: &Self) -> bool {
        let saved = other.bulk - self.bulk;
        let gain = other.cost() - self.cost();
        let is_shared = self.times.iter().zip(other.times).all(|(own, other)| *own <= other + saved);
        is_shared && gain > 0.0 && (saved > 0.0 || gain >= 1.0)
    }
}

/// The part of a schedule's cost that is not its time in a chain. Inline code can have `free_slots` and no more.
fn bulk(Program { body, saved, slots, results, .. }: &Program, free_slots: usize) -> f64 {
    let frame = match (*slots, results.is_empty()) {
        (0, _) => 0,
        (_, true) => 3,
        (slots, false) => 100 * slots.saturating_sub(free_slots),
    };
    let needs_port = |instruction: &&Instruction| {
        use Instruction::{ClearCarry, Move, Store, Zero};
        !matches!(instruction, Move { .. } | Store { .. } | Zero(_) | ClearCarry)
    };
    let products = body.iter().filter(needs_port).map(|instruction| matches!(instruction, Instruction::Mulx { .. }));
    // Zen spreads additions over its ports best when they alternate with the products.
    let bunched = products.clone().zip(products.skip(1)).filter(|&(first, second)| first && second).count();
    0.2 * (body.len() + 2 * saved.len() + frame) as f64 + 0.6 * bunched as f64
}

impl Problem {
    pub fn new(graph: Graph, kind: X86, pool: RegisterSet) -> Self {
        Self { dependencies: graph.dependencies(), graph, kind, pool, inline_slots: 0, addresses: Vec::new() }
    }

    fn program(&self, plan: &Plan) -> Program {
        let (steps, values) = flags::assign(&self.graph, &plan.order, &plan.quirks, self.kind == X86::Adx);
        allocate(self, &steps, &values, plan.habits)
    }

    fn schedule(&self, plan: Plan) -> Schedule {
        let program = self.program(&plan);
        let times = CORES.map(|(core, _)| core.cycles(&program));
        let cycles = times.iter().zip(CORES).map(|(time, (_, weight))| time * weight).sum();
        Schedule { plan, cycles, times, bulk: bulk(&program, self.inline_slots), program }
    }

    fn try_plan(&self, best: &mut Schedule, plan: Plan) {
        if plan != best.plan {
            let other = self.schedule(plan);
            if other.beats(best) {
                *best = other;
            }
        }
    }

    /// The best of a few schedules that stay close to the kernel's order. Its habits are those that measure best on
    /// the whole, but for those that the low bits of `variant` turn around.
    pub fn first(&self, variant: u32) -> Schedule {
        let (nodes, two_chains) = (&self.graph.nodes, self.kind == X86::Adx);
        // The passes of a loop overlap, and keep the core busy enough.
        let is_short = nodes.len() <= MOST_PADDED_NODES && self.addresses.is_empty();
        let is_roomy = is_short && nodes.iter().any(|node| node.kind == Kind::MulWide);
        let [prefers_adcx, loads_first, weave] =
            [(is_roomy, 1), (is_roomy, 2), (true, 4)].map(|(usual, bit)| usual == (variant & bit == 0));
        let habits = Habits {
            pool: self.pool,
            cache: false,
            shift_by_register: false,
            prefers_adcx: prefers_adcx && two_chains,
        };
        let evenness: &[bool] = if nodes.len() <= MOST_UNEVEN_NODES { &[false, true] } else { &[true] };
        let styles = evenness.iter().flat_map(|&is_even| {
            [true, false].map(|early_products| Style { early_products, weave, is_even, two_chains })
        });
        let mut orders = Vec::from_iter(styles.map(|style| {
            let order = arrange(&self.graph, &self.dependencies, style);
            if has_side_work(&self.graph) { spread(&self.graph, &self.dependencies, &order) } else { order }
        }));
        orders.dedup();
        let quirks = vec![if loads_first { LOAD_FIRST } else { 0 }; nodes.len()];
        let schedules = orders.into_iter().map(|order| self.schedule(Plan { order, quirks: quirks.clone(), habits }));
        schedules.min_by(|a, b| a.cost().total_cmp(&b.cost())).expect("there is an order")
    }

    /// Climbs from `best` by small changes.
    pub fn improve(&self, mut best: Schedule, options: &Options) -> Schedule {
        let count = self.graph.nodes.len();
        // The model is too coarse to place work beside a chain any better.
        if count < 2 || has_side_work(&self.graph) {
            return best;
        }
        let mut random = Random::new(options.variant);
        // A short kernel has few orders worth trying.
        let trials = (options.effort / count).min(count * count / 2);
        for _ in 0..2 {
            self.vary_habits(&mut best);
            for _ in 0..trials / 2 {
                let plan = self.neighbour(&best.plan, &mut random);
                self.try_plan(&mut best, plan);
            }
        }
        best
    }

    fn neighbour(&self, plan: &Plan, random: &mut Random) -> Plan {
        let mut plan = plan.clone();
        match random.below(8) {
            0 => plan.quirks[random.below(plan.order.len())] ^= LOAD_FIRST,
            1 => plan.quirks[random.below(plan.order.len())] ^= SWAP,
            _ => plan.order = shuffle(&plan.order, &self.dependencies, random),
        }
        plan
    }

    fn vary_habits(&self, best: &mut Schedule) {
        let optional: Vec<Register> = self.pool.iter().filter(|register| register.is_callee_saved()).collect();
        let is_crowded = best.program.slots > 4 || !self.graph.results.is_empty();
        for kept in (if is_crowded { optional.len() } else { 0 }..=optional.len()).rev() {
            let pool = optional[kept..].iter().fold(self.pool, |pool, &register| pool.without(register));
            for (cache, shift_by_register) in [(true, true), (true, false), (false, true), (false, false)] {
                let habits = Habits { pool, cache, shift_by_register, ..best.plan.habits };
                self.try_plan(best, Plan { habits, ..best.plan.clone() });
            }
        }
        let quirks = best.plan.quirks.iter().map(|quirks| quirks ^ LOAD_FIRST).collect();
        self.try_plan(best, Plan { quirks, ..best.plan.clone() });
    }
}
