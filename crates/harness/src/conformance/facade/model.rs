//! What Fiat-Crypto's and modarith's functions compute, by their names and on big integers.

use limbsmith_ir::facade::{Entry, Facade, Formal, Kind, Setting};
use limbsmith_ir::{Encoding, Mode, Module, pow2};
use num_bigint::BigInt;
use num_integer::Integer;

use super::{Words, inputs, outputs};

pub struct Model<'a> {
    pub module: &'a Module,
    pub facade: &'a Facade,
}

/// What one output must be.
enum Wanted {
    Words(Words),
    /// A member of its type that stands for this.
    Residue(BigInt),
    /// As `Residue`, for a root of this if it has one.
    RootOf(BigInt),
    IsZero(bool),
}

/// `count` words of `bits` bits, in two's complement.
pub fn split(value: &BigInt, bits: u32, count: usize) -> Words {
    let word = |i: usize| (value >> (i * bits as usize)).mod_floor(&pow2(bits)).iter_u64_digits().next().unwrap_or(0);
    (0..count).map(word).collect()
}

fn join(words: &[u64], bits: u32) -> BigInt {
    words.iter().rev().fold(BigInt::ZERO, |high, &word| (high << bits) + word)
}

fn signed(value: BigInt, bits: u32) -> BigInt {
    if value.bit(u64::from(bits) - 1) { value - pow2(bits) } else { value }
}

fn scalar(value: impl Into<u64>) -> Wanted {
    Wanted::Words(vec![value.into()])
}

impl Model<'_> {
    pub fn radix(&self) -> u32 {
        let setting = self.facade.settings.iter().find(|(name, _)| name.eq_ignore_ascii_case("radix"));
        if let Some(&(_, Setting::Count(radix))) = setting { radix.max(1) } else { self.module.element.bits }
    }

    fn value(&self, limbs: &[u64]) -> BigInt {
        limbs.iter().zip(self.module.element.weights()).map(|(&limb, weight)| BigInt::from(limb) << weight).sum()
    }

    pub fn residue(&self, limbs: &[u64]) -> BigInt {
        (self.value(limbs) * self.module.element.unit(&self.module.prime)).mod_floor(&self.module.prime)
    }

    /// Carried limbs. The top one takes what it can of the rest, and the sign.
    pub fn limbs_of(&self, value: &BigInt) -> Words {
        let (weights, word) = (self.module.element.weights(), self.module.element.bits);
        let width = |i: usize| weights.get(i + 1).map_or(word, |next| (next - weights[i]).min(word));
        (0..weights.len()).flat_map(|i| split(&(value >> weights[i]), width(i), 1)).collect()
    }

    pub fn element_of(&self, residue: &BigInt) -> Words {
        self.limbs_of(&(residue << self.module.element.montgomery_bits).mod_floor(&self.module.prime))
    }

    pub fn is_member(&self, encoding: &Encoding, limbs: &[u64]) -> bool {
        encoding.value_of(&limbs.iter().map(|&limb| limb.into()).collect::<Vec<_>>()).is_some()
    }

    fn power(&self, base: &BigInt, exponent: BigInt) -> BigInt {
        base.modpow(&exponent, &self.module.prime)
    }

    pub fn progenitor(&self, residue: &BigInt) -> BigInt {
        let even = &self.module.prime - 1u8;
        self.power(residue, &even >> (even.trailing_zeros().unwrap_or(0) + 1))
    }

    fn is_square(&self, residue: &BigInt) -> bool {
        self.power(residue, &self.module.prime >> 1) != &self.module.prime - 1
    }

    pub fn accepts(&self, entry: &Entry, arguments: &[Words], results: &[Words]) -> bool {
        let (prime, element) = (&self.module.prime, &self.module.element);
        let Some(wanted) = self.wanted(entry, arguments) else { return false };
        let holds = |((formal, words), wanted): ((&Formal, &Words), &Wanted)| {
            let encoding =
                formal.kind.alias().and_then(|alias| self.facade.alias(alias)).map_or(element, |a| &a.encoding);
            match wanted {
                Wanted::Words(wanted) => words == wanted,
                Wanted::IsZero(is_zero) => (*words == [0]) == *is_zero,
                _ if !self.is_member(encoding, words) => false,
                Wanted::Residue(residue) => self.residue(words) == residue.mod_floor(prime),
                Wanted::RootOf(square) => !self.is_square(square) || self.residue(words).pow(2) % prime == *square,
            }
        };
        results.len() == wanted.len() && outputs(entry).zip(results).zip(&wanted).all(holds)
    }

    fn wanted(&self, entry: &Entry, arguments: &[Words]) -> Option<Vec<Wanted>> {
        use Wanted::{Residue, Words as Exactly};
        let (prime, word, bytes) = (&self.module.prime, self.module.element.bits, self.module.byte_count());
        // Where a function works in place, what it overwrites is its first operand.
        let mut given: Vec<_> =
            inputs(entry).zip(arguments).filter(|(f, _)| !matches!(f.kind, Kind::Optional(_))).collect();
        given.sort_by_key(|(formal, _)| formal.mode == Mode::In);
        let of_kind = |is_scalar| given.iter().filter(move |(formal, _)| formal.kind.is_scalar() == is_scalar);
        let arrays: Vec<&Words> = of_kind(false).map(|&(_, words)| words).collect();
        let scalars: Vec<u64> = of_kind(true).map(|(_, words)| words[0]).collect();
        let residues: Vec<BigInt> = arrays.iter().map(|limbs| self.residue(limbs)).collect();
        let (stem, number) = entry.name.rsplit_once('_').unwrap_or_default();
        let halves = |whole: BigInt, top_bits| {
            let width: u32 = number.strip_prefix('u')?.parse().ok().filter(|&width| width <= word)?;
            Some(vec![Exactly(split(&whole, width, 1)), Exactly(split(&(whole >> width), top_bits, 1))])
        };
        let one = match (&*entry.name, &arrays[..], &residues[..], &scalars[..]) {
            ("mul" | "carry_mul" | "modmul", _, [a, b], _) => Residue(a * b),
            ("square" | "carry_square" | "modsqr", _, [a], _) => Residue(a * a),
            ("add" | "carry_add" | "modadd", _, [a, b], _) => Residue(a + b),
            ("sub" | "carry_sub" | "modsub", _, [a, b], _) => Residue(a - b),
            ("opp" | "carry_opp" | "modneg", _, [a], _) => Residue(-a),
            ("carry", _, [a], _) => Residue(a.clone()),
            (_, _, [a], _) if stem == "carry_scmul" => Residue(a * number.parse::<u32>().ok()?),
            ("modmli", _, [a], [k]) => Residue(a * k),
            ("modhaf", _, [a], _) => Residue(a * ((prime + 1) / 2)),
            ("modnsqr", _, [a], &[n]) => Residue(self.power(a, pow2(n as u32))),
            ("modpro", _, [a], _) => Residue(self.progenitor(a)),
            ("modinv", _, [a], _) => Residue(self.power(a, prime - 2)),
            ("modsqrt", _, [a], _) => Wanted::RootOf(a.clone()),
            ("modzer", ..) => Residue(0.into()),
            ("modone" | "set_one", ..) => Residue(1.into()),
            ("modint", _, _, &[k]) => Residue(k.into()),
            ("mod2r", _, _, &[n]) => Residue(if n < 8 * bytes as u64 { pow2(n as u32) } else { 0.into() }),
            ("nres" | "to_montgomery", [a], ..) => Residue(self.value(a)),
            ("redc" | "from_montgomery", _, [a], _) => Exactly(self.limbs_of(a)),
            ("relax" | "modcpy", [a], ..) => Exactly(a.to_vec()),
            ("selectznz" | "modcmv", [a, b], _, &[flag]) => Exactly(if flag == 0 { a } else { b }.to_vec()),
            (_, _, _, &[flag, a, b]) if stem == "cmovznz" => scalar(if flag == 0 { a } else { b }),
            ("nonzero", [a], ..) => Wanted::IsZero(a.iter().all(|&limb| limb == 0)),
            ("modis0", _, [a], _) => scalar(*a == 0.into()),
            ("modis1", _, [a], _) => scalar(*a == 1.into()),
            ("modqr", _, [a], _) => scalar(self.is_square(a)),
            ("modsign", _, [a], _) => scalar(a.is_odd()),
            ("modcmp", _, [a, b], _) => scalar(a == b),
            ("to_bytes", [a], ..) => Exactly(split(&(self.value(a) % prime), 8, bytes)),
            ("from_bytes", [a], ..) => Exactly(self.limbs_of(&join(a, 8))),
            ("modexp", _, [a], _) => Exactly(split(a, 8, bytes).into_iter().rev().collect()),
            ("msat", ..) => Exactly(split(prime, word, self.module.element.limbs.len() + 1)),
            ("divstep_precomp", ..) => {
                let steps = (49 * prime.bits() + if prime.bits() < 46 { 80 } else { 57 }) / 17;
                Residue(self.power(&((prime + 1) / 2), steps.into()))
            }
            (_, _, _, &[c, a, b]) if stem == "addcarryx" => return halves(BigInt::from(a) + b + c, 1),
            (_, _, _, &[c, a, b]) if stem == "subborrowx" => return halves(BigInt::from(a) - b - c, 1),
            (_, _, _, &[a, b]) if stem == "mulx" => return halves(BigInt::from(a) * b, word),
            ("divstep", [f, g, ..], [_, _, v, r], &[delta]) => return Some(self.divstep(delta, [f, g], [v, r])),
            (name, ..) => return self.on_limbs(name, &arrays, &scalars),
        };
        Some(vec![one])
    }

    fn divstep(&self, delta: u64, [f, g]: [&Words; 2], [v, r]: [&BigInt; 2]) -> Vec<Wanted> {
        let (word, count) = (self.module.element.bits, f.len());
        let [f, g] = [f, g].map(|words| signed(join(words, word), word * count as u32));
        let (delta, odd) = (signed(delta.into(), word), u8::from(g.is_odd()));
        let [delta, f, twice_g, v, r] = match delta > BigInt::ZERO && odd == 1 {
            true => [1 - delta, g.clone(), g - f, r * 2, r - v],
            false => [1 + delta, f.clone(), g + f * odd, v * 2, r + v * odd],
        };
        let integers = [split(&delta, word, 1), split(&f, word, count), split(&(twice_g >> 1), word, count)];
        integers.into_iter().map(Wanted::Words).chain([v, r].map(Wanted::Residue)).collect()
    }

    /// modarith's functions with several outputs, or that see more of the limbs than their residue.
    fn on_limbs(&self, name: &str, arrays: &[&Words], scalars: &[u64]) -> Option<Vec<Wanted>> {
        let (prime, element) = (&self.module.prime, &self.module.element);
        let (first, limbs) = (*arrays.first()?, |value: BigInt| Wanted::Words(self.limbs_of(&value)));
        let with_signs = first.iter().zip(element.weights()).map(|(&limb, at)| signed(limb.into(), element.bits) << at);
        let (value, with_signs) = (self.value(first), with_signs.sum::<BigInt>());
        let is_negative = with_signs < BigInt::ZERO;
        Some(match (name, arrays, scalars) {
            ("modcsw", [a, b], &[flag]) => {
                if flag == 0 { [a, b] } else { [b, a] }.map(|x| Wanted::Words(x.to_vec())).into()
            }
            ("modimp", ..) => {
                let value = join(&first.iter().rev().copied().collect::<Words>(), 8);
                vec![scalar(value < *prime), Wanted::Residue(value)]
            }
            ("prop", ..) => vec![Wanted::Words(split(&-BigInt::from(is_negative), element.bits, 1)), limbs(with_signs)],
            ("flatten", ..) => vec![scalar(is_negative), limbs(with_signs + prime * u8::from(is_negative))],
            ("modfsb", ..) => vec![scalar(value < *prime), limbs(value % prime)],
            ("modshl", _, &[n]) => vec![limbs(value << n)],
            ("modshr", _, &[n]) => vec![Wanted::Words(split(&value, n as u32, 1)), limbs(value >> n)],
            _ => return None,
        })
    }
}
