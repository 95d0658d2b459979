//! Which constants fit into an instruction.

use limbsmith_ir::Arm;

use super::instruction::{Operand, Use};

/// A byte at an even place, which the ARM state and Thumb-2 can both hold.
pub fn is_shifted_byte(word: u64) -> bool {
    word == 0 || word >> (word.trailing_zeros() & !1) < 256
}

/// A rotated run of ones, repeated: the immediate of AArch64's logical instructions.
fn is_pattern(word: u64) -> bool {
    let period = [2, 4, 8, 16, 32, 64].into_iter().find(|&period| word.rotate_left(period) == word).unwrap_or(64);
    (word ^ word.rotate_left(1)).count_ones() == 2 * (64 / period)
}

/// For `and` and `orr`.
pub fn is_logical(arm: Arm, word: u64) -> bool {
    if arm == Arm::A64 { is_pattern(word) } else { is_shifted_byte(word) }
}

/// For an addition or a subtraction, which may take a carry.
pub fn arithmetic(arm: Arm, word: u64, takes_carry: bool) -> Option<Operand<Use>> {
    match arm {
        Arm::A64 if takes_carry => None,
        Arm::A64 if word < 4096 => Some(Operand::Immediate(word)),
        Arm::A64 => (word.wrapping_neg() < 4096).then(|| Operand::Negative(word.wrapping_neg())),
        _ if word == u32::MAX.into() => Some(Operand::Negative(1)),
        _ => is_shifted_byte(word).then_some(Operand::Immediate(word)),
    }
}

/// The mnemonic and the immediate of one instruction that makes `word`.
pub fn single_move(arm: Arm, word: u64) -> Option<(&'static str, u64)> {
    let is_one_field = |word: u64| word == 0 || word >> (word.trailing_zeros() & !15) < 1 << 16;
    let complement = !word & u64::from(u32::MAX);
    match arm {
        Arm::A64 => (is_one_field(word) || is_one_field(!word) || is_pattern(word)).then_some(("mov", word)),
        _ if is_shifted_byte(word) => Some(("mov", word)),
        _ if is_shifted_byte(complement) => Some(("mvn", complement)),
        _ => (word < 1 << 16).then_some(("movw", word)),
    }
}
