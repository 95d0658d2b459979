//! modarith's layouts: those of its scripts for pseudo-Mersenne primes and for Montgomery form.

use limbsmith_ir::{Encoding, Interval, Storage, pow2};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::One;

use crate::builder::uniform_weights;
use crate::compat::candidates_of;
use crate::compat::relaid::{Relaid, any_of};
use crate::{Candidate, Pins, Request, Shape};

/// modarith takes no shorter prime, so below this there is no layout to match.
const LEAST_BITS: u32 = 120;
/// A lower limb may pass 2^radix by 2^(radix − this), since modarith's products leave a carry in one.
const SLACK_BITS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Pseudo,
    Montgomery,
}

pub fn candidates(request: &Request) -> Result<Vec<Candidate>, String> {
    let shape = Shape::of(&request.prime);
    match request.pins.strategy.as_deref() {
        Some("solinas") => pseudo(request),
        Some("montgomery") => montgomery(request),
        Some(_) => Err("its strategies are solinas and montgomery".into()),
        None if shape.bits < LEAST_BITS => pseudo(request).or_else(|_| montgomery(request)),
        None if radix(request, Script::Pseudo).is_ok_and(|radix| is_pseudo_mersenne(request, radix)) => pseudo(request),
        None => montgomery(request),
    }
}

/// Whether c is one digit, and fits a signed word once it is shifted to the end of the limbs.
fn is_pseudo_mersenne(request: &Request, radix: u32) -> bool {
    let Shape { bits, excess, .. } = Shape::of(&request.prime);
    let shifted = excess.bits() as u32 + bits.next_multiple_of(radix) - bits;
    excess.bits() <= radix.into() && shifted < request.capabilities.word
}

/// Whether p, rewritten with a digit of −1 for each of all ones, carries out of its `count` digits.
/// With `negates_low`, its lowest digit is −c.
fn carries_out(prime: &BigInt, radix: u32, count: u32, negates_low: bool) -> bool {
    (0..count).fold(false, |carry, i| {
        let digit = (prime >> (i * radix)).mod_floor(&pow2(radix)) + u8::from(carry);
        digit >= pow2(radix) - 1 || (i == 0 && negates_low)
    })
}

/// The pinned radix, or else the least for the fewest limbs that leave three bits of a word and a column free.
fn radix(request: &Request, script: Script) -> Result<u32, String> {
    let (prime, word, pins) = (&request.prime, request.capabilities.word, &request.pins);
    let bits = prime.bits() as u32;
    let for_count = |count: u32| {
        let least = bits.div_ceil(count).max(word / 2);
        let roomy = |least: u32| (least..).find(|radix| radix - bits % radix >= 2).unwrap_or(least);
        match roomy(least) {
            _ if script == Script::Pseudo => least,
            full if bits.is_multiple_of(full) && !carries_out(prime, full, count, false) => roomy(full + 1),
            radix => radix,
        }
    };
    let fits = |&(count, radix): &(u32, u32)| radix + 3 <= word && (pow2(radix) - 1u8).pow(2) * count < pow2(2 * word);
    let usual = || ((bits / word + 1).max(2)..=bits).map(|count| (count, for_count(count))).find(fits);
    let radix = pins.radix.map(|radix| radix as u32).or(pins.limbs.map(|count| for_count(count as u32)));
    let radix = radix.or_else(|| Some(usual()?.1)).ok_or("no radix suits this prime")?;
    match (2..=word - 2).contains(&radix) && pins.allow_layout(bits.div_ceil(radix) as usize, radix.into()) {
        true => Ok(radix),
        false => Err(format!("it has as few limbs as hold p, each of a whole number of bits from 2 to {}", word - 2)),
    }
}

/// Carried limbs of `radix` bits for the values below 2p, and the pins of that layout.
fn below_twice_p(request: &Request, radix: u32) -> (Encoding, Pins) {
    let count = request.prime.bits().div_ceil(radix.into()) as usize;
    let (weights, values) = (uniform_weights(radix, count), Interval::below(&request.prime * 2));
    let element = Encoding::carried(Storage::Struct("fe".into()), request.capabilities.word, &weights, values);
    (element, Pins { limbs: Some(count), radix: Some(radix.into()), ..Pins::default() })
}

fn pseudo(request: &Request) -> Result<Vec<Candidate>, String> {
    let radix = radix(request, Script::Pseudo)?;
    let (mut element, pins) = below_twice_p(request, radix);
    let lower = element.limbs.len() - 1;
    element.limbs[..lower].iter_mut().for_each(|limb| limb.bounds.max = pow2(radix) + (pow2(radix) >> SLACK_BITS));
    let found = candidates_of(request, "solinas", pins)?;
    any_of(found.into_iter().map(|candidate| Relaid::candidate(candidate, &element, &request.prime)))
}

fn montgomery(request: &Request) -> Result<Vec<Candidate>, String> {
    let (radix, Shape { bits, excess, .. }) = (radix(request, Script::Montgomery)?, Shape::of(&request.prime));
    let count = bits.div_ceil(radix);
    let excess_bits = excess.bits() as u32;
    let negates_low = !excess.is_one() && excess_bits + radix < request.capabilities.word && excess_bits <= radix;
    // Where p reaches past its limbs, R has a digit more than they.
    let rounds = count + u32::from(carries_out(&request.prime, radix, count, negates_low));
    if rounds * radix < bits + 2 {
        return Err(format!("limbs of {radix} bits leave R below 4p"));
    }
    let (integer, pins) = below_twice_p(request, radix);
    let element = Some(Encoding { montgomery_bits: rounds * radix, ..integer });
    candidates_of(request, "montgomery", Pins { element, ..pins })
}

/// Solinas arithmetic on the limbs of `element`, if p has that shape. A small multiple needs no Montgomery reduction.
pub fn folding(request: &Request, element: &Encoding, radix: u32) -> Option<Relaid> {
    let plain = Request { pins: Pins::default(), ..request.clone() };
    let found = candidates_of(&plain, "solinas", below_twice_p(request, radix).1).ok()?;
    Relaid::of(found.first()?, element, &request.prime)
}

/// Whether p = 2^k − 2^j − 1 with 2^j at the start of a limb, for which modarith has a cheap `modmli`.
pub fn is_aligned_trinomial(prime: &BigInt, radix: u32) -> bool {
    let middle = Shape::of(prime).excess - 1u8;
    middle.magnitude().count_ones() == 1 && middle.bits() > 20 && (middle.bits() - 1).is_multiple_of(radix.into())
}
