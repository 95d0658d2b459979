//! Small random changes to an order, for a search.

/// Moves one node up with all that it needs, or down with all that needs it.
pub fn shuffle(order: &[usize], dependencies: &[Vec<usize>], random: &mut Random) -> Vec<usize> {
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
pub struct Random(u64);

impl Random {
    pub fn new(seed: u32) -> Self {
        Self(0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(2 * u64::from(seed) + 1))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }
}
