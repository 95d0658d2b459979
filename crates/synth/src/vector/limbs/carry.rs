//! Carry chains, placed by the bounds: a limb is carried only while it may pass its own.

use super::Limbs;
use crate::vector::builder::Builder;
use crate::vector::row::Row;

impl Limbs {
    /// Settles the columns of a product.
    pub fn carry_columns(&self, b: &mut Builder, columns: Vec<Row>) -> Option<Vec<Row>> {
        self.carry(b, columns, self.chains.clone())
    }

    /// Runs a chain from each of `heads`, side by side, until every limb is settled.
    pub(super) fn carry(&self, b: &mut Builder, mut rows: Vec<Row>, mut heads: Vec<usize>) -> Option<Vec<Row>> {
        for round in 0..4 * self.len() + 16 {
            let is_loose = |limb: &usize| rows[*limb].max > self.bounds[*limb];
            heads.retain(is_loose);
            if heads.is_empty() {
                let Some(limb) = (0..self.len()).find(is_loose) else {
                    rows.iter().for_each(|row| b.anchor(row.value));
                    return Some(rows);
                };
                heads.push(limb);
            }
            let mut carries = Vec::new();
            for &limb in &heads {
                let [low, carry] = b.split(Row { round, ..rows[limb] }, self.width(limb))?;
                b.anchor(carry.value);
                rows[limb] = low;
                carries.push((limb, carry));
            }
            heads.clear();
            for (limb, carry) in carries {
                let targets = if limb + 1 < self.len() { &[(limb + 1, 1)] } else { &self.wrap[..] };
                for &(target, factor) in targets {
                    let term = b.scaled(carry, factor)?;
                    rows[target] = Row { round, ..b.plus(rows[target], term) };
                    heads.push(target);
                }
            }
            heads.sort_unstable();
            heads.dedup();
        }
        None
    }
}
