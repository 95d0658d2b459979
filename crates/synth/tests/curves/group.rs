//! The point API and key agreement of Weierstrass and Edwards curves.

use std::collections::HashMap;

use limbsmith_ir::Optimize;

use crate::code::{Code, Words};
use crate::toy::Equation::{Edwards, Weierstrass};
use crate::toy::{Point, Toy, big_endian, little_endian};

struct Subject {
    toy: Toy,
    code: Code,
    points: HashMap<Point, Words>,
}

impl Subject {
    fn new(toy: Toy, optimize: Optimize) -> Self {
        let code = Code::new(&toy.read().unwrap(), optimize);
        let decode = |&point: &Point| {
            let (ok, words) = code.decode(&toy.encode(point));
            assert_eq!(ok, point.is_some(), "{point:?} of {toy:?}");
            (point, words)
        };
        Self { points: toy.points.iter().map(decode).collect(), toy, code }
    }

    #[track_caller]
    fn assert_is(&self, words: &Words, point: Point, case: impl std::fmt::Debug) {
        assert!(self.code.are_equal(words, &self.points[&point]), "{case:?} is not {point:?} on {:?}", self.toy);
    }

    fn group_law(&self) {
        let Self { toy, code, points } = self;
        self.assert_is(&code.call::<1>("point_identity", &[])[0], toy.identity(), "the identity");
        self.assert_is(&code.call::<1>("point_generator", &[])[0], toy.base, "the generator");
        for &p in &toy.points {
            let twice = code.call_in_place("point_double", 0, &[&points[&p]]);
            let opposite = code.call_in_place("point_neg", 0, &[&points[&p]]);
            // This is p again, with another Z.
            let again = code.call_in_place("point_add", 0, &[&twice, &opposite]);
            self.assert_is(&twice, toy.add(p, p), ("double", p));
            assert_eq!(code.try_call("point_encode", &[&again]), (p.is_some(), toy.encode(p)), "{toy:?}");
            for (place, &q) in toy.points.iter().enumerate() {
                assert_eq!(code.are_equal(&again, &points[&q]), p == q, "{p:?} and {q:?} on {toy:?}");
                self.assert_is(
                    &code.call_in_place("point_add", place % 2, &[&again, &points[&q]]),
                    toy.add(p, q),
                    (p, q),
                );
            }
        }
    }

    /// Every scalar, on the base point and on each of `points`.
    fn multiplication(&self, points: &[Point]) {
        let Self { toy, code, .. } = self;
        for l in 0..toy.order {
            let scalar = code.scalar(l);
            self.assert_is(&code.call::<1>("point_mul_base", &[&scalar])[0], toy.times(l, toy.base), l);
            for (place, &p) in points.iter().enumerate() {
                let product = toy.times(l, p);
                self.assert_is(&code.call_in_place("point_mul", 1, &[&scalar, &self.points[&p]]), product, (l, p));
                // Where there are too many triples, k takes turns at l, −l and something else.
                let turn = [l, toy.order - l, 5 * l + place as i64][(place + l as usize) % 3] % toy.order;
                for k in if toy.order <= 7 { 0..toy.order } else { turn..turn + 1 } {
                    let sum =
                        code.call_in_place("point_mul2_vartime", 2, &[&code.scalar(k), &scalar, &self.points[&p]]);
                    self.assert_is(&sum, toy.add(toy.times(k, toy.base), product), (k, l, p));
                }
            }
        }
    }

    fn key_agreement(&self) {
        let Self { toy, code, .. } = self;
        let is_edwards = toy.identity().is_some();
        let len = (toy.order.ilog2() + 1).div_ceil(8);
        let secret = |k| if is_edwards { little_endian(k, len) } else { big_endian(k, len) };
        let answer = |k: i64, point: Point, shared: bool| {
            let ok = k < toy.order && point != toy.identity();
            let bytes = toy.encode(point);
            let bytes = if shared && !is_edwards { bytes[1..=bytes.len() / 2].to_vec() } else { bytes };
            (ok, if ok { bytes } else { vec![0; bytes.len()] })
        };
        let secrets: Vec<i64> = (0..=toy.order + 1).chain([(1 << (8 * len)) - 1]).collect();
        for &k in &secrets {
            assert_eq!(code.try_call("public_key", &[&secret(k)]), answer(k, toy.times(k, toy.base), false), "{toy:?}");
        }
        let pairs = toy.points.iter().map(|&peer| (2, peer)).chain(secrets.iter().map(|&k| (k, toy.base)));
        for (k, peer) in pairs {
            let expected = answer(k, toy.times(k * toy.cofactor(), peer), true);
            assert_eq!(code.dh(&secret(k), &toy.encode(peer)), expected, "{k} and {peer:?} on {toy:?}");
        }
    }

    /// Each of `inputs` is read if and only if it is in `valid`, and else gives the identity.
    fn decoding(&self, valid: &HashMap<Words, Point>, inputs: impl IntoIterator<Item = Words>) {
        for input in inputs {
            let (ok, words) = self.code.decode(&input);
            assert_eq!(ok, valid.contains_key(&input), "{input:?} on {:?}", self.toy);
            self.assert_is(&words, valid.get(&input).copied().unwrap_or(self.toy.identity()), input);
        }
    }
}

fn exhaust(toy: Toy, optimize: Optimize) {
    let subject = Subject::new(toy, optimize);
    subject.group_law();
    subject.multiplication(&subject.toy.points);
    subject.key_agreement();
}

fn weierstrass(p: i64, a: i64) -> Toy {
    Toy::find(p, (1..p).map(|b| Weierstrass { a, b }), |_, cofactor| cofactor == 1)
}

fn edwards(p: i64, a: i64, cofactor: i64) -> Toy {
    Toy::find(p, (2..p).map(|d| Edwards { a, d }), |_, found| found == cofactor)
}

#[test]
fn weierstrass_with_each_shape_of_a() {
    for (p, a) in [(19, -3), (13, 0), (17, 3)] {
        exhaust(weierstrass(p, a), Optimize::Speed);
    }
}

#[test]
fn weierstrass_by_way_of_an_isomorphic_curve() {
    let toy = weierstrass(19, -3 * 16);
    let module = Code::new(&toy.read().unwrap(), Optimize::Speed).0;
    assert_ne!(module.constant("affine_z").unwrap().summary, "1.");
    exhaust(toy, Optimize::Speed);
}

#[test]
fn weierstrass_of_the_least_orders() {
    for (p, order) in [(3, 7), (5, 3), (7, 5)] {
        let equations = (0..p * p).map(|index| Weierstrass { a: index / p, b: index % p });
        exhaust(Toy::find(p, equations, |found, cofactor| (found, cofactor) == (order, 1)), Optimize::Speed);
    }
}

#[test]
fn edwards_with_each_shape_of_a() {
    for (p, a, cofactor) in [(37, -1, 8), (23, 1, 4), (23, 3, 4), (53, 1, 12), (11, 1, 4)] {
        exhaust(edwards(p, a, cofactor), Optimize::Speed);
    }
}

#[test]
fn small_code_has_no_table() {
    for toy in [weierstrass(13, 0), edwards(17, -1, 4)] {
        assert!(Code::new(&toy.read().unwrap(), Optimize::Size).0.constant("base_table").is_none());
        exhaust(toy, Optimize::Size);
    }
}

/// The last addition meets equal points only for some orders, and only with several windows.
#[test]
fn every_scalar_of_larger_groups() {
    for toy in
        [weierstrass(131, -3), weierstrass(199, 0), weierstrass(251, 5), weierstrass(263, -3), edwards(509, -1, 4)]
    {
        let subject = Subject::new(toy, Optimize::Speed);
        subject.multiplication(&[subject.toy.base]);
    }
}

#[test]
fn weierstrass_points_are_read_in_both_forms_and_no_other() {
    let subject = Subject::new(weierstrass(13, 0), Optimize::Speed);
    let forms = |(x, y): (i64, i64)| [vec![4, x, y], vec![2 + y % 2, x]].map(|form| (form, Some((x, y))));
    let words = |bytes: Vec<i64>| bytes.into_iter().map(|byte| byte as u128).collect::<Words>();
    let valid = subject.toy.points.iter().flatten().copied().flat_map(forms).map(|(form, at)| (words(form), at));
    let (x, y) = subject.toy.base.unwrap();
    let whole = (0..27 * 27).map(|pair| vec![4, pair / 27, pair % 27]);
    let compressed = (0..2 * 27).map(|pair| vec![2 + pair % 2, pair / 2]);
    let tags = (0..256).flat_map(|tag| [vec![tag, x, y], vec![tag, x]]);
    let lengths = [vec![], vec![0], vec![4, x, y, 0]];
    subject.decoding(&valid.collect(), whole.chain(compressed).chain(tags).chain(lengths).map(words));
}

/// The sign has a byte to itself where p fills its bytes.
#[test]
fn edwards_points_are_read_only_in_canonical_form() {
    for (toy, high_bytes) in [(edwards(37, -1, 8), vec![]), (edwards(131, 1, 4), vec![0, 1, 0x80, 0xc0])] {
        let subject = Subject::new(toy, Optimize::Speed);
        let valid = subject.toy.points.iter().map(|&point| (subject.toy.encode(point), point)).collect();
        let pairs = high_bytes.iter().flat_map(|&high| (0..256).map(move |low| vec![low, high]));
        subject.decoding(&valid, (0..256).map(|byte| vec![byte]).chain(pairs).chain([vec![], vec![1, 0, 0]]));
        subject.key_agreement();
    }
}
