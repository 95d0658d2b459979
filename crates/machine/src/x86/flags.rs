//! Gives each carry a flag. Any order of the nodes will do: a carry that is in the way waits in a word.

use super::instruction::Flag;
use crate::schedule::graph::{Graph, Id, Kind, Node, Origin};

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Runs a node whose carries pass through `flag`. If `gentle`, it must change no other flag.
    Run {
        node: Node,
        flag: Flag,
        gentle: bool,
    },
    ClearBoth,
    /// Clears one flag and keeps the other.
    Clear(Flag),
}

impl Step {
    pub fn node(&self) -> Option<&Node> {
        match self {
            Self::Run { node, .. } => Some(node),
            _ => None,
        }
    }
}

/// The steps for the nodes in `order`, and the graph's values followed by the words in which carries wait.
pub fn assign(graph: &Graph, order: &[usize], quirks: &[u8], has_adx: bool) -> (Vec<Step>, Vec<Origin>) {
    let count = graph.values.len();
    let mut assigner = Assigner {
        values: graph.values.clone(),
        steps: Vec::with_capacity(order.len() * 5 / 4),
        contents: [Content::Junk; 2],
        saved: vec![None; count],
        last_read: vec![0; count],
        chain_end: vec![0; count],
        needs_carry: vec![false; count],
        phase: 0,
        has_adx,
    };
    // For each place, the first later node that starts a sum: its place and its carry.
    let mut next_sum = vec![None; order.len()];
    let mut upcoming = None;
    for (at, node) in order.iter().map(|&index| &graph.nodes[index]).enumerate().rev() {
        next_sum[at] = upcoming;
        if node.starts_sum() {
            upcoming = node.flag_out.map(|carry| (at, carry));
        }
        if let Some(carry) = node.flag_in {
            let end = node.flag_out.map_or(at, |next| assigner.chain_end[next]);
            let later_needs_carry = node.flag_out.is_some_and(|next| assigner.needs_carry[next]);
            assigner.last_read[carry] = assigner.last_read[carry].max(at);
            assigner.chain_end[carry] = assigner.chain_end[carry].max(end);
            assigner.needs_carry[carry] |= node.destroys_flags || later_needs_carry;
        }
    }
    for (at, &index) in order.iter().enumerate() {
        assigner.run(Node { quirks: quirks[index], ..graph.nodes[index] }, at, next_sum[at]);
    }
    (assigner.steps, assigner.values)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Junk,
    Zero,
    Live(Id),
}

struct Assigner {
    values: Vec<Origin>,
    steps: Vec<Step>,
    contents: [Content; 2],
    /// The word that holds a copy of each carry.
    saved: Vec<Option<Id>>,
    last_read: Vec<usize>,
    /// The place of the last node of the chain through each carry.
    chain_end: Vec<usize>,
    /// Whether the chain leads to an instruction that can read the carry flag alone.
    needs_carry: Vec<bool>,
    phase: usize,
    has_adx: bool,
}

const BOTH: [Flag; 2] = [Flag::Carry, Flag::Overflow];

impl Assigner {
    fn live(&self, flag: Flag) -> Option<Id> {
        if let Content::Live(carry) = self.contents[flag as usize] { Some(carry) } else { None }
    }

    fn holder(&self, carry: Id) -> Option<Flag> {
        BOTH.into_iter().find(|&flag| self.live(flag) == Some(carry))
    }

    /// Copies the carry in `flag` to a word, so that the flag may be overwritten.
    fn save(&mut self, flag: Flag) {
        let Some(carry) = self.live(flag).filter(|&carry| self.saved[carry].is_none()) else { return };
        let result = Some(self.values.len());
        self.values.push(Origin::Computed);
        self.saved[carry] = result;
        let node = Node { result, phase: self.phase, ..Node::new(Kind::Widen, None, None, Some(carry)) };
        self.steps.push(Step::Run { node, flag, gentle: true });
    }

    /// The flag that holds `carry`, after bringing it back if it must.
    fn fetch(&mut self, carry: Id, needs_carry_flag: bool) -> Flag {
        match self.holder(carry) {
            Some(flag) if flag == Flag::Carry || !needs_carry_flag => return flag,
            _ => BOTH.into_iter().for_each(|flag| self.save(flag)),
        }
        let node = Node { phase: self.phase, ..Node::new(Kind::Bit(0), self.saved[carry], None, None) };
        self.steps.push(Step::Run { node, flag: Flag::Carry, gentle: false });
        self.contents = [Content::Live(carry), Content::Junk];
        Flag::Carry
    }

    /// A flag for the sum that starts with `carry`. It is zero, unless the sum can start with a plain `add`.
    fn open(&mut self, carry: Id, partner: Option<Id>) -> Flag {
        let flag = match BOTH.map(|flag| self.live(flag)) {
            [None, None] => {
                let Some(partner) = partner else { return Flag::Carry };
                // Ahead of a product, the `xor` can borrow a register that the product is about to take.
                let is_product = |step: &Step| step.node().is_some_and(|node| node.kind == Kind::MulWide);
                let products = usize::from(self.steps.last().is_some_and(is_product));
                self.steps.insert(self.steps.len() - products, Step::ClearBoth);
                self.contents = [Content::Zero; 2];
                // The sum that ends last gets the carry flag, so that it can end with `adc` and an immediate.
                let claim = |id: Id| (self.needs_carry[id], self.chain_end[id]);
                return if claim(carry) > claim(partner) { Flag::Carry } else { Flag::Overflow };
            }
            [None, Some(_)] => Flag::Carry,
            [Some(_), None] => Flag::Overflow,
            [Some(first), Some(second)] => BOTH[usize::from(self.last_read[second] > self.last_read[first])],
        };
        self.save(flag);
        if self.contents[flag as usize] != Content::Zero {
            self.steps.push(Step::Clear(flag));
        }
        flag
    }

    fn run(&mut self, mut node: Node, at: usize, next_sum: Option<(usize, Id)>) {
        self.phase = node.phase;
        let end = node.flag_out.map_or(at, |carry| self.chain_end[carry]);
        let partner = next_sum.filter(|&(start, _)| start < end).map(|(_, carry)| carry);
        let flag = match (node.flag_in, node.flag_out) {
            (Some(carry), _) => self.fetch(carry, node.destroys_flags),
            (None, Some(carry)) if node.starts_sum() && self.has_adx => self.open(carry, partner),
            _ => Flag::Carry,
        };
        if node.flag_in.is_some_and(|carry| self.last_read[carry] == at) {
            self.contents[flag as usize] = Content::Junk;
        }
        let is_link = node.kind == Kind::Add && node.flag_in.or(node.flag_out).is_some();
        let mut gentle = BOTH.into_iter().any(|flag| self.live(flag).is_some());
        if node.destroys_flags {
            // `sbb` of a register from itself gives the borrow back.
            let kept = if node.kind == Kind::Mask { self.contents[0] } else { Content::Junk };
            BOTH.into_iter().skip(usize::from(node.kind == Kind::Mask)).for_each(|flag| self.save(flag));
            (self.contents, gentle) = ([kept, Content::Junk], false);
        } else if is_link {
            self.save(flag);
            let other = self.contents[flag.other() as usize];
            let awaited = other == Content::Zero && partner.is_some();
            gentle = flag == Flag::Overflow || awaited || matches!(other, Content::Live(_));
            self.contents[flag as usize] = Content::Junk;
        } else if node.kind == Kind::Mul && gentle {
            node.kind = Kind::MulWide;
        }
        // Instructions that only read a flag are prepared with care for it, even if it ends there.
        gentle |= matches!(node.kind, Kind::Select | Kind::Widen);
        if !gentle && node.kind != Kind::Mask {
            self.contents = [Content::Junk; 2];
        }
        if let Some(carry) = node.flag_out {
            self.contents[flag as usize] = Content::Live(carry);
        }
        self.steps.push(Step::Run { node, flag, gentle });
    }
}
