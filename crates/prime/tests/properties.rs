//! Seeded tests over many inputs.

use limbsmith_prime::{Prime, read_integer};
use num_bigint::BigUint;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const FRAGMENTS: &[&str] = &[
    "0", "1", "2", "3", "19", "255", "ff", "0x", "0b", "FFFFFFFF", "x", "n", "l", "e", "_", "p256", "GF", "F_", "pow",
    " with ", "x=", "+", "-", "*", "/", "//", "/*", "*/", "^", "<<", "=", ":", ";", ",", ".", "(", ")", "{", "}", "'",
    "\"", "#", "#define ", "$", "\\", "\\frac", "\\text{", "<sup>", "</sup>", "&#", "&minus;", " ", "\t", "\n", "\r",
    "²", "₂", "−", "𝔽", "\u{feff}", "\u{301}", "\0",
];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(25519), failure_persistence: None, ..ProptestConfig::default() }
}

fn assert_reads_or_reports(text: &str) {
    if let Err(error) = text.parse::<Prime>() {
        assert!(error.render().starts_with("error: "));
        assert!(!error.to_string().contains('\n'));
        assert!(error.span().is_none_or(|span| text.get(span).is_some()));
    }
}

#[test]
fn small_numbers_agree_with_trial_division() {
    // The second range is past what the crate settles by division alone.
    for n in (0..3000u32).chain(4_210_000..4_230_000) {
        let is_odd_prime = n > 2 && (2..=n.isqrt()).all(|divisor| n % divisor != 0);
        assert_eq!(Prime::try_from(BigUint::from(n)).is_ok(), is_odd_prime, "{n}");
    }
}

proptest! {
    #![proptest_config(config(20_000))]

    #[test]
    fn jumbled_syntax_never_panics(fragments in vec(select(FRAGMENTS), 0..10)) {
        assert_reads_or_reports(&fragments.concat());
    }

    #[test]
    fn arbitrary_text_never_panics(characters in vec(any::<char>(), 0..12)) {
        assert_reads_or_reports(&String::from_iter(characters));
    }
}

proptest! {
    #![proptest_config(config(200))]

    /// A refusal leads to primes of the same shape, and each is shown in a form that reads back.
    #[test]
    fn suggested_primes_read_back(terms in vec((-300..300, 0..260), 0..6), threes in 0..60, constant in -2..3) {
        let terms: String = terms.iter().map(|(k, n)| format!(" + {k}*2^{n}")).collect();
        let text = format!("2^272*3^{}{terms} + {constant}", if threes < 40 { 0 } else { threes });
        let primes = match text.parse::<Prime>() {
            Ok(prime) => vec![prime],
            Err(error) => {
                let quoted = error.help().unwrap().split('`').skip(1).step_by(2);
                quoted.map(|form| form.parse().unwrap()).collect()
            }
        };
        for prime in primes {
            prop_assert!(prime.to_string().is_ascii());
            prop_assert_eq!(prime.to_string().parse::<Prime>().unwrap(), prime);
        }
    }

    #[test]
    fn digits_read_in_groups(
        bytes in vec(any::<u8>(), 2..80),
        width in 3..40usize,
        gap in select(&[" ", "\n", "\r\n  ", "_"][..]),
    ) {
        let value = BigUint::from_bytes_be(&bytes);
        let decimal = value.to_string();
        let groups: Vec<_> = decimal.as_bytes().rchunks(width).rev().map(String::from_utf8_lossy).collect();
        let dump: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        for text in [groups.join(gap), dump.join(":"), format!("{value:#x}")] {
            prop_assert_eq!(read_integer(&text).unwrap(), value.clone().into());
        }
    }
}
