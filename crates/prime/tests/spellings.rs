//! The ways in which a prime may be written.

use limbsmith_prime::{Prime, read_integer};

const C25519: &str = "0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed";
const P256: &str = "0xffffffff00000001000000000000000000000000ffffffffffffffffffffffff";

#[track_caller]
fn all_read_as(hex: &str, texts: &[&str]) {
    let wrong: Vec<String> = texts
        .iter()
        .filter_map(|text| match text.parse::<Prime>() {
            Ok(prime) if format!("{:#x}", prime.value()) == hex => None,
            Ok(prime) => Some(format!("{text:?} read as {prime}")),
            Err(error) => Some(error.render()),
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn common_spellings() {
    all_read_as(
        C25519,
        &[
            "2^255 - 19",
            "2**255-19",
            "(1 << 255) - 19",
            "p = 2^{255} − 19",
            "2²⁵⁵ − 19",
            "GF(2^255 - 19)",
            "2^255 - 19  # curve25519",
            "2n ** 255n - 19n",
            "2<sup>255</sup> - 19",
            "57896044618658097711785492504343953926634992332820282019728792003956564819949",
            "0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffed",
            "Curve25519",
        ],
    );
    all_read_as(
        "0x4ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
        &["$p=5 \\cdot 2^{248}-1$", "5·2^248 − 1"],
    );
    all_read_as(
        "0x2341f271773446cfc5fd681c520567bc65c783158aea3fdc1767ae2ffffffffffffffffffffffffffffffffffffffffffffffffffffff",
        &["2^216 × 3^137 - 1"],
    );
    all_read_as(
        P256,
        &[
            "2^224 (2^32 - 1) + 2^192 + 2^96 - 1",
            "FFFFFFFF 00000001 00000000 00000000 00000000 FFFFFFFF FFFFFFFF FFFFFFFF",
            "Prime:\n    00:ff:ff:ff:ff:00:00:00:01:00:00:00:00:00:00:\n    00:00:00:00:00:00:ff:ff:ff:ff:ff:ff:ff:ff:ff:\n    ff:ff:ff\n",
            "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
            "P-256",
            "secp256r1",
            "prime256v1",
            "NIST256",
        ],
    );
    all_read_as("0x78000001", &["2013265921 = 15 * (1 << 27) + 1"]);
    all_read_as("0x7fe001", &["8,380,417"]);
    all_read_as(
        "0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
        &["(x - 1)^2 * (x^4 - x^2 + 1) / 3 + x with x = -0xd201000000010000"],
    );
    all_read_as(
        "0x1ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
        &["e521"],
    );
    all_read_as("0x4a62f81", &["78000001"]);
}

#[test]
fn typeset_text() {
    all_read_as(
        C25519,
        &[
            r"\(2^{255}-19\)",
            r"\[ p := 2^{255} - 19. \]",
            r"$$\mathbb{F}_{2^{255}-19}$$",
            r"2$^{255}$ -\,19",
            r"$\mathbb F_p$ where $p~=~2^{255}-19$.",
            r"\mathrm{GF}\left(2^{255} - 19\right)",
            r"p_{\text{max}} = 2^{255}-19",
            r"\frac{2^{256} - 38}{2}",
            r"2^{n} - c \text{ with } n = 255, c = 19",
            "𝑝 = 2²⁵⁵ – 19",
            "𝔽ₚ, p = 2²⁵⁵ − 19",
            "２＾２５５－１９",
            "<i>p</i> = 2<SUP>255</SUP>&nbsp;&minus;&#160;19",
            "`2^255 - 19`",
            "p_{25519} = 2^{255} - 19",
            "\u{feff}2^255\u{a0}-\t19\r\n",
            "2^255\r\n  - 19",
            "2^2\u{200b}55 - 19",
        ],
    );
    all_read_as("0x7fe001", &[r"8{,}380{,}417", r"8\,380\,417", "8\u{202f}380\u{202f}417", "F_8380417", "Z_{8380417}"]);
    let p434 = format!("{:#x}", read_integer("p434").unwrap());
    all_read_as(
        &p434,
        &["2²¹⁶3¹³⁷ − 1", "2^{216}3^{137}-1", "2^216 3^137 - 1", r"p_{434} = 2^{216} \times 3^{137} - 1"],
    );
}

#[test]
fn source_code() {
    all_read_as(
        C25519,
        &[
            "const P = 2n ** 255n - 19n;",
            "const n = (1n << 255n) - 19n;",
            "p = pow(2, 255) - 19",
            "F = GF(2**255 - 19)",
            "p = 2^255 - 19\nF = FiniteField(p)\n",
            "/* p */ 2^255 - 19 // the base field",
            "2^255 - 19 // 255 bits",
            "# Curve25519\n2**255 - \\\n    19L",
            "(2**256 - 38) // 2",
            "(2**256 - 38) // h with h = 2",
            "BigInt(\"0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed\")",
            "new BigInteger(\"7fffffffffffffffffffffffffffffff\" +\n \"ffffffffffffffffffffffffffffffed\", 16);",
        ],
    );
    all_read_as(
        "0x7fffffff",
        &[
            "static const uint64_t P = 0x7FFFFFFFULL;",
            "pub const P: u32 = 0x7fff_ffff_u32;",
            "#define P ((1ULL << 31) - 1)",
            "2u64.pow(31) - 1",
            "2'147'483'647",
            "0o17777777777",
            "0b1111111_11111111_11111111_11111111",
            "UINT64_C(2147483647)",
            "int('7fffffff', 16)",
            "0x7fffffff // 2^31 - 1",
            "0x7fffffff; // 31",
            "p = 0x7fffffff // p = 2^31 - 1",
        ],
    );
}

#[test]
fn groups_and_wrapped_lines() {
    all_read_as(
        C25519,
        &[
            "5789604461865809771178549250434395392663\n4992332820282019728792003956564819949",
            "5789604461865809771178549250434395392663\\\r\n4992332820282019728792003956564819949",
            "5789604461 8658097711 7854925043 4395392663 4992332820 2820197287 9200395656 4819949",
            "57,896,044,618,658,097,711,785,492,504,343,953,926,634,\n992,332,820,282,019,728,792,003,956,564,819,949",
            "0x7fffffffffffffffffffffffffffffff\n  ffffffffffffffffffffffffffffffed",
        ],
    );
    all_read_as(
        P256,
        &[
            "p = FFFFFFFF 00000001 00000000 00000000\r\n    00000000 FFFFFFFF FFFFFFFF FFFFFFFF\r\n",
            "0x FFFFFFFF 00000001 00000000 00000000 00000000 FFFFFFFF FFFFFFFF FFFFFFFF",
        ],
    );
    all_read_as("0xd01", &["0d:01", "3 329", "3_329", "03329", "Modulus: 3329."]);
    all_read_as("0xfff1", &["ff:f1", "P:\n 00:FF:\n F1"]);
}

#[test]
fn variables() {
    let bn254 = format!("{:#x}", read_integer("bn254").unwrap());
    all_read_as(
        &bn254,
        &[
            "36u^4 + 36u^3 + 24u^2 + 6u + 1 where u = 4965661367192848881",
            "p(x) = 36x⁴ + 36x³ + 24x² + 6x + 1, x = 4965661367192848881",
            "z = 0x44e992b44a6909f1\np = 36*z**4 + 36*z**3 + 24*z**2 + 6*z + 1",
        ],
    );
    all_read_as(
        "0xb",
        &["2n + 1 with n = 5", "0x2 a + 1 for a = b - 1 and b = 6", "x = 3; x(x + 1) - 1", "p = q = 11 == 0xb"],
    );
}

#[test]
fn integers() {
    let cases = [
        ("-3", -3),
        ("0", 0),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("7 - 2 - 1", 4),
        ("24/2/3", 4),
        ("--5", 5),
        ("2*-3", -6),
        ("0^0", 1),
        ("(-1)^(2^100 + 1)", -1),
        ("3*1 << 4", 48),
        ("2^65535 / 2^65534", 2),
        ("kyber - 1", 3328),
    ];
    for (text, value) in cases {
        assert_eq!(read_integer(text).unwrap(), value.into(), "{text}");
    }
}

#[test]
fn openssl_and_sage() {
    all_read_as("0x7", &["7 (0x7)", "7(0x7)", "0x7 (7)", "Prime:  7 (0x7)", "10 + -3 (-0x3)", "1(0x7)"]);
    all_read_as("0x10001", &["65537 (0x10001)"]);
    assert_eq!(read_integer("-3 (-0x3)").unwrap(), (-3).into());
    for differing in ["7 (0x8)", "1 (0x7)", "3 (-0x3)"] {
        assert!(read_integer(differing).unwrap_err().to_string().contains("the decimal and the hex"), "{differing}");
    }
    let fields = [
        "F.<x> = GF(2^255 - 19)",
        "F<x> := GF(2^255 - 19);",
        "K.<i>=GF(2^255-19, 'a')",
        "p = 2^255 - 19\nFp = GF(p, proof=False)",
        "GF(2^255 - 19, name='a', modulus=(x + 1), proof = False)",
    ];
    all_read_as(C25519, &fields);
    assert!("GF(7, 2)".parse::<Prime>().is_err() && "n = 2; GF(7, n)".parse::<Prime>().is_err());
}
