//! A first order for the nodes: the kernel's own, changed only where chains would fight over the flags.

use super::graph::{Graph, Id, Kind, Node};

#[derive(Clone, Copy)]
pub struct Style {
    /// Low products and shifts move ahead of the chains that need them, where they may overwrite the flags.
    pub early_products: bool,
    /// A sum of the words that the previous sum makes runs beside it, on the other flag. That saves registers.
    pub weave: bool,
    /// That second sum starts between the first two products of a row, so that no two products meet.
    pub is_even: bool,
    /// Whether two sums can be under way at once.
    pub two_chains: bool,
}

/// The indices of the nodes, in an order that respects `dependencies`.
pub fn arrange(graph: &Graph, dependencies: &[Vec<usize>], style: Style) -> Vec<usize> {
    let count = graph.nodes.len();
    let mut ancestors: Vec<Set> = Vec::with_capacity(count);
    for (index, needs) in dependencies.iter().enumerate() {
        let mut set = Set::new(count);
        set.insert(index);
        needs.iter().for_each(|&need| set.extend(&ancestors[need]));
        ancestors.push(set);
    }
    let mut readers = vec![Vec::new(); graph.values.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        node.flag_in.inspect(|&flag| readers[flag].push(index));
    }
    let mut arranger = Arranger {
        nodes: &graph.nodes,
        style,
        ancestors,
        readers,
        placed: Set::new(count),
        prepared: Set::new(count),
        open: Vec::new(),
        order: Vec::new(),
    };
    let (stores, others): (Vec<usize>, _) =
        (0..count).partition(|&i| matches!(graph.nodes[i].kind, Kind::Store { .. }));
    let (mut follower, mut leader) = (Vec::new(), None);
    for index in others {
        let is_product = style.is_even && graph.nodes[index].kind == Kind::MulWide;
        let start = index + usize::from(is_product);
        let is_new = graph.nodes.get(start).is_some_and(Node::starts_sum) && !arranger.placed.contains(start);
        if style.weave && style.two_chains && is_new && leader.replace(start) != Some(start) {
            follower = arranger.follower(start);
            if is_product {
                arranger.place_ready(&mut follower, dependencies);
            }
        }
        arranger.place(index);
        arranger.place_ready(&mut follower, dependencies);
    }
    // A store frees a register, so it goes as early as it may.
    let mut order = arranger.order;
    for store in stores.into_iter().rev() {
        let last = order.iter().rposition(|index| dependencies[store].contains(index));
        order.insert(last.map_or(order.len(), |at| at + 1), store);
    }
    order
}

struct Arranger<'a> {
    nodes: &'a [Node],
    style: Style,
    /// All that each node needs, and itself.
    ancestors: Vec<Set>,
    /// The nodes that read each flag.
    readers: Vec<Vec<usize>>,
    placed: Set,
    /// Nodes for which room has been sought. Seeking it once only ends the recursion.
    prepared: Set,
    /// Flags that have been computed and are yet to be read, oldest first.
    open: Vec<Id>,
    order: Vec<usize>,
}

impl Arranger<'_> {
    /// The nodes not yet placed that must run before the chain through `flag` has ended.
    fn rest_of_chain(&self, flag: Id) -> Vec<usize> {
        let (mut all, mut flags) = (Set::new(self.nodes.len()), vec![flag]);
        while let Some(flag) = flags.pop() {
            for &reader in &self.readers[flag] {
                all.extend(&self.ancestors[reader]);
                flags.extend(self.nodes[reader].flag_out);
            }
        }
        all.without(&self.placed)
    }

    /// The additions of the chain that starts at `start`.
    fn links(&self, start: usize) -> Vec<usize> {
        let is_addition = |&reader: &usize| self.nodes[reader].kind == Kind::Add;
        let next = |&link: &usize| self.readers[self.nodes[link].flag_out?].iter().copied().find(is_addition);
        std::iter::successors(Some(start), next).collect()
    }

    /// The links of the next sum, last first, if it comes after the one at `start` and adds up its words.
    fn follower(&self, start: usize) -> Vec<usize> {
        let leader = self.links(start);
        let next = (start + 1..self.nodes.len()).find(|&index| self.nodes[index].starts_sum());
        let mut links = next.filter(|next| Some(next) > leader.last()).map_or(Vec::new(), |next| self.links(next));
        let is_leaders = |id: Id| leader.iter().any(|&link| self.nodes[link].result == Some(id));
        if !self.open.is_empty() || !links.iter().flat_map(|&link| self.nodes[link].words()).any(is_leaders) {
            links.clear();
        }
        links.reverse();
        links
    }

    /// Places the last of `links` for as long as they wait for nothing.
    fn place_ready(&mut self, links: &mut Vec<usize>, dependencies: &[Vec<usize>]) {
        while let Some(link) = links.pop_if(|&mut link| dependencies[link].iter().all(|&it| self.placed.contains(it))) {
            self.place(link);
        }
    }

    /// Places the node, whose dependencies are placed already.
    fn place(&mut self, index: usize) {
        if !self.placed.contains(index) && !self.prepared.contains(index) {
            self.prepared.insert(index);
            self.clear_the_way(index);
            self.close_rivals(index);
        }
        if self.placed.contains(index) {
            return;
        }
        self.placed.insert(index);
        self.order.push(index);
        self.open.extend(self.nodes[index].flag_out);
        self.open.retain(|&flag| self.readers[flag].iter().any(|&reader| !self.placed.contains(reader)));
    }

    /// Before a chain starts, places what it needs and what would break it.
    fn clear_the_way(&mut self, index: usize) {
        let node = self.nodes[index];
        let (None, Some(flag)) = (node.flag_in, node.flag_out) else { return };
        for other in self.rest_of_chain(flag) {
            let rival = self.nodes[other];
            let breaks = rival.destroys_flags
                || rival.kind == Kind::Select
                || rival.starts_sum() && (node.kind != Kind::Add || !self.style.two_chains)
                || self.style.early_products
                    && self.open.is_empty()
                    && matches!(rival.kind, Kind::Mul | Kind::Shift(_));
            if breaks && !self.ancestors[other].contains(index) {
                self.ancestors[other].without(&self.placed).into_iter().for_each(|needed| self.place(needed));
            }
        }
    }

    /// Ends as many open chains as the node cannot run beside, unless they need it.
    fn close_rivals(&mut self, index: usize) {
        let node = self.nodes[index];
        if !node.destroys_flags && node.flag_out.is_none() && node.kind != Kind::Add {
            return;
        }
        for flag in self.open.clone() {
            let only_adds = |reader: &usize| matches!(self.nodes[*reader].kind, Kind::Add | Kind::Widen);
            let collides = node.destroys_flags
                || node.starts_sum()
                    && (self.open.len() > usize::from(self.style.two_chains)
                        || !self.readers[flag].iter().all(only_adds));
            if Some(flag) == node.flag_in {
                // The node overwrites its flag, so the other readers go first.
                for reader in self.readers[flag].clone() {
                    if self.nodes[reader].flag_out.is_none() && !self.ancestors[reader].contains(index) {
                        self.ancestors[reader].without(&self.placed).into_iter().for_each(|it| self.place(it));
                    }
                }
            } else if collides && self.open.contains(&flag) {
                let rest = self.rest_of_chain(flag);
                if !rest.contains(&index) {
                    rest.into_iter().for_each(|needed| self.place(needed));
                }
            }
        }
    }
}

/// A set of nodes.
struct Set(Vec<u64>);

impl Set {
    fn new(capacity: usize) -> Self {
        Self(vec![0; capacity.div_ceil(64)])
    }

    fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn extend(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    /// The members that `other` lacks, in rising order.
    fn without(&self, other: &Self) -> Vec<usize> {
        let mut members = Vec::new();
        for (at, (word, unwanted)) in self.0.iter().zip(&other.0).enumerate() {
            let mut rest = word & !unwanted;
            while rest != 0 {
                members.push(64 * at + rest.trailing_zeros() as usize);
                rest &= rest - 1;
            }
        }
        members
    }
}
