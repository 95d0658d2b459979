//! What is refused, and what the refusal says.

use limbsmith_prime::{MAX_NESTING, MAX_TEXT_BYTES, Prime, ReadError, read_integer};
use num_bigint::BigUint;

#[track_caller]
fn refuse(text: &str) -> ReadError {
    text.parse::<Prime>().expect_err(text)
}

/// Each case is a text, a part of the cause, the text pointed at, and a part of the help.
#[track_caller]
fn check(cases: &[(&str, &str, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(text, cause, place, help) in cases {
        let error = refuse(text);
        let is_right = error.to_string().contains(cause)
            && error.span().map_or("", |span| &text[span]) == place
            && error.help().unwrap_or_default().contains(help);
        if !is_right {
            wrong.push(error.render());
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn numbers_that_are_not_odd_primes() {
    let carmichael = "110251486914428991165917101833801874803481";
    check(&[
        ("2^255-21", "composite", "2^255-21", "`2^255-31` and `2^255-19`"),
        ("2^384-5*2^368-1", "composite: it is divisible by 5", "2^384-5*2^368-1", "of this shape"),
        (carmichael, "composite", carmichael, ""),
        ("3825123056546413051", "composite", "3825123056546413051", ""), // Passes Miller-Rabin to the bases up to 23.
        ("2^67-1", "fails the Baillie-PSW test", "2^67-1", ""),
        ("3511^2", "square of 3511", "3511^2", ""), // Passes Miller-Rabin to base 2.
        ("2255 − 19", "composite", "2255 − 19", "superscript was probably lost: did you mean `2^255-19`"),
        ("2256 − 2224 + 2192 + 296 − 1", "composite", "2256 − 2224 + 2192 + 296 − 1", "2^256-2^224+2^192+2^96-1"),
        ("p = 2^256;", "even", "2^256", "`2^256-189` and `2^256+297`"),
        ("GF((2^61-1)^2)", "square of 2^61 - 1", "GF((2^61-1)^2)", ""),
        ("2", "only odd primes are supported", "2", "`3`"),
        ("1", "not a prime", "1", ""),
        ("0", "not a prime", "0", ""),
        ("19-2^255", "negative", "19-2^255", "2^255-19"),
    ]);
    assert!(Prime::try_from(BigUint::from(91u8)).unwrap_err().render().contains("divisible by 7"));
}

#[test]
fn broken_expressions() {
    check(&[
        ("", "nothing was given", "", ""),
        (" # only a comment\n", "nothing was given", "", ""),
        ("2^255-", "stops early", "", ""),
        ("2^255-l9", "letter where a digit belongs", "l", "`1`"),
        ("2²⁵⁵ − 1O", "letter where a digit belongs", "O", "`0`"),
        ("(2^255-19)/2", "not exact", "(2^255-19)/2", ""),
        ("(2^255-19)//2", "not exact", "(2^255-19)//2", "`#`"),
        ("2^31-1 = 2147483649", "two sides differ", "2^31-1 = 2147483649", "2^31 + 1"),
        ("p256 = 2^255-19", "two sides differ", "p256 = 2^255-19", ""),
        ("7/0", "by zero", "7/0", ""),
        ("2^-1", "negative", "2^-1", ""),
        ("(2^255-19", "never closed", "(", ""),
        ("2^255-19)", "never opened", ")", ""),
        ("7 /* seven", "never closed", "/*", ""),
        ("7 ± 2", "U+00B1", "±", ""),
        (r"\sqrt{49}", "LaTeX", r"\sqrt", ""),
        ("0x", "no digits", "0x", ""),
        ("00:ff:f:01", "two hex digits", "f", ""),
        ("00:ff:", "two hex digits", ":", ""),
        ("x^2 + 1", "has no value", "x", "with x ="),
        ("x with x = x + 1", "defined by itself", "x", ""),
        ("x with x = 3, x = 5", "defined twice", "x = 5", ""),
    ]);
    assert_eq!(refuse("2²⁵⁵ − \n").span(), Some(13..13));
}

#[test]
fn unknown_names() {
    check(&[
        ("curve2551", "unknown name", "curve2551", "`curve25519`"),
        ("f25519", "too short for hex", "f25519", "`curve25519`"),
        ("f25519", "unknown name", "f25519", "`0xf25519`"),
        ("P-257", "unknown name", "P-257", "`p256`"),
        ("kyber-512", "unknown name", "kyber-512", "`mlkem`"),
        ("7fe001", "letter", "f", "`0x7fe001`"),
    ]);
}

#[test]
fn ambiguous_text() {
    check(&[
        ("1<<255 - 19", "disagree", "<<", "brackets"),
        ("1 + 1<<4", "disagree", "<<", "brackets"),
        ("42/2(3)", "divisor", "(", "brackets"),
        ("13 17", "one number or several", "13 17", ""),
        ("101\n3", "one number or several", "101\n3", ""),
        ("13, 17", "more than one value", "17", ""),
        ("p = 13\nq = 17", "more than one value", "q = 17", ""),
        ("2^255 19", "expected an operator", "19", ""),
        ("3.329", "decimal point", ".", ""),
        ("$11", "never closed", "$", "0x"),
        ("2^7 - 1l", "letter", "l", ""),
        ("6u^2 + 1", "has no value", "u", ""),
        ("1e9+7", "letter", "e", "10^9"),
        ("n = 5n; p = 2n*n + 1n", "variable or a type suffix", "n", ""),
    ]);
}

#[test]
fn limits() {
    check(&[
        ("2^9689-1", "limit of 8192 bits", "2^9689-1", ""),
        ("2^8192+1", "limit of 8192 bits", "2^8192+1", ""),
        ("2^2^2^2^2^2", "65536 bits on intermediate values", "2^2^2^2^2", ""),
        ("3^60000", "intermediate", "3^60000", ""),
        ("1 << 2^64", "intermediate", "1 << 2^64", ""),
    ]);
    let brackets = |depth| format!("{}7{}", "(".repeat(depth), ")".repeat(depth));
    assert!(brackets(MAX_NESTING).parse::<Prime>().is_ok());
    assert!(refuse(&brackets(MAX_NESTING + 1)).to_string().contains("limit of 64"));
    let padded = |length: usize| format!("7{}", " ".repeat(length - 1));
    assert!(padded(MAX_TEXT_BYTES).parse::<Prime>().is_ok());
    assert!(refuse(&padded(MAX_TEXT_BYTES + 1)).to_string().contains("64 KiB"));
    assert!(refuse(&format!("{}7", "3^40000*0+".repeat(6000))).to_string().contains("limit on work"));
}

#[test]
fn long_repetitions_end_with_a_short_report() {
    let pieces = [
        "-", "1^", "(", "4+", "9", "f", "F_", "x=", "1;", "²", "1 ", "a ", "1//", "00:", "'", "\"", "<", "{", "=",
        "F_a-", "pow(", "p256+", "1,", "\n", "a-", "_",
    ];
    for piece in pieces {
        let text = format!("{}4", piece.repeat((MAX_TEXT_BYTES - 1) / piece.len()));
        assert!(refuse(&text).render().len() < 1000, "{piece}");
    }
    assert_eq!(read_integer(&format!("{}7", "-".repeat(60_001))).unwrap(), (-7).into());
}

#[test]
fn report() {
    let expected = "\
error: `l` is a letter where a digit belongs
  |
2 | 2²⁵⁵ − l9
  |        ^
  |
  = help: did you mean `1`?";
    assert_eq!(refuse("p =\r\n2²⁵⁵ − l9\r\n").render(), expected);
    assert!(refuse("2^255-").render().ends_with("1 | 2^255-\n  |       ^"));
}
