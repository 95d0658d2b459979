//! Signed digits of p, chosen so that Montgomery reduction multiplies as little as it can.

use limbsmith_ir::pow2;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

/// What adding a multiple of `digit` costs, in rough instructions.
pub fn cost(digit: &BigInt) -> u32 {
    match (digit.magnitude().count_ones(), digit.bits()) {
        (0, _) => 0,
        (1, 1) => 2,
        _ => 4,
    }
}

/// The cheapest `count` digits of `radix` bits, each less than 2^`radix` in size, and their cost.
pub fn signed_digits(prime: &BigInt, radix: u32, count: usize) -> (u32, Vec<BigInt>) {
    // A negative digit borrows from the next one. `best[borrow]` holds the cheapest digits so far that end so.
    let mut best: [Option<(u32, Vec<BigInt>)>; 2] = [Some((0, Vec::new())), None];
    for place in 0..count as u32 {
        let plain = (prime >> (place * radix)).mod_floor(&pow2(radix));
        best = [0u8, 1].map(|borrows| {
            let extend = |(borrowed, state): (usize, &Option<(u32, Vec<BigInt>)>)| {
                let (total, digits) = state.as_ref()?;
                let digit = &plain + borrowed - (BigInt::from(borrows) << radix);
                // The last term breaks ties in favour of digits that keep the columns unsigned.
                let total = total + 64 * cost(&digit) + u32::from(digit.is_negative());
                (digit.abs() < pow2(radix)).then(|| (total, [&digits[..], &[digit]].concat()))
            };
            best.iter().enumerate().filter_map(extend).min_by_key(|(total, _)| *total)
        });
    }
    let [Some((_, digits)), _] = best else { unreachable!("the plain digits never borrow") };
    (digits.iter().map(cost).sum(), digits)
}

/// −1/p mod 2^`bits`: the multiple of p that clears a low digit of 1.
pub fn clearing_factor(prime: &BigInt, bits: u32) -> BigInt {
    (-prime).mod_floor(&pow2(bits)).modinv(&pow2(bits)).expect("p is odd")
}
