//! Names, and the forms in which primes are shown.

use limbsmith_prime::{Prime, presets, read_integer};

#[track_caller]
fn prime(text: &str) -> Prime {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().map(|line| line.split('\t').collect())
}

#[test]
fn known_primes_read_and_read_back() {
    for row in rows(include_str!("data/primes.tsv")) {
        let [name, bits, expression] = row[..] else { panic!("{row:?}") };
        let prime = prime(expression);
        assert_eq!(prime.value().bits().to_string(), bits);
        assert_eq!(prime.given_name(), None);
        assert_eq!(read_integer(&prime.to_string()).unwrap().magnitude(), prime.value());
        assert!(name == "-" || prime.preset() == Some(name), "{name}");
    }
}

#[test]
fn a_curve_names_its_base_field() {
    for row in rows(include_str!("data/curves.tsv")) {
        assert_eq!(prime(row[0]).value(), prime(row[1]).value(), "{row:?}");
    }
}

#[test]
fn every_name_leads_to_its_own_preset() {
    for preset in presets() {
        assert_eq!(prime(preset.name).preset(), Some(preset.name));
        for name in preset.aliases.iter().chain([&preset.name]) {
            for spelling in [name.to_uppercase(), name.replace('-', "_"), name.replace('-', "")] {
                assert_eq!(read_integer(&spelling).unwrap(), read_integer(preset.expression).unwrap(), "{spelling}");
            }
        }
    }
}

#[test]
fn the_given_name_is_kept() {
    let cases = [
        ("X25519", "x25519", "curve25519"),
        ("P-256", "p256", "p256"),
        ("NIST P‑384\n", "nistp384", "p384"),
        ("BLS12_381", "bls12-381", "bls12-381"),
        ("GF(Goldilocks)", "goldilocks", "goldilocks"),
        ("p = ML-KEM;", "mlkem", "mlkem"),
        ("E-521", "e521", "p521"),
        ("Ed448", "ed448", "p448"),
        ("dilithium # q", "dilithium", "mldsa"),
    ];
    for (text, given, preset) in cases {
        assert_eq!((prime(text).given_name(), prime(text).preset()), (Some(given), Some(preset)));
    }
}

#[test]
fn shortest_forms() {
    let forms = [
        "3",
        "3329",
        "65537",
        "1000000007",
        "2^31 - 1",
        "15*2^27 + 1",
        "2^64 - 2^32 + 1",
        "2^255 - 19",
        "2^256 + 297",
        "2^256 - 2^224 + 2^192 + 2^96 - 1",
        "2^384 - 2^128 - 2^96 + 2^32 - 1",
        "2^256 - 2^32 - 977",
        "5*2^248 - 1",
        "27*2^500 - 1",
        "2^216*3^137 - 1",
        "2^251 + 17*2^192 + 1",
        "2^252 + 27742317777372353535851937790883648493",
        "2^448 - 2^224 - 1",
        "0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47",
    ];
    for form in forms {
        assert_eq!(prime(form).to_string(), form);
    }
}

#[test]
fn the_largest_supported_prime() {
    assert_eq!(prime("2^8192 - 2439").to_string(), "2^8192 - 2439");
}
