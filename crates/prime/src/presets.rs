//! The primes that have names.

/// A prime with a name.
#[derive(Debug, PartialEq, Eq)]
pub struct Preset {
    /// The main name, in lower case.
    pub name: &'static str,
    /// The value, in the syntax that [`read_integer`](crate::read_integer) reads.
    pub expression: &'static str,
    /// Other names for it, among them the curves whose base field it is.
    pub aliases: &'static [&'static str],
}

/// Every preset, in order of bit length. No two have the same value.
pub fn presets() -> &'static [Preset] {
    PRESETS
}

const fn preset(name: &'static str, expression: &'static str, aliases: &'static [&'static str]) -> Preset {
    Preset { name, expression, aliases }
}

static PRESETS: &[Preset] = &[
    preset("mlkem", "3329", &["kyber"]),
    preset("mldsa", "2^23 - 2^13 + 1", &["dilithium"]),
    preset("babybear", "2^31 - 2^27 + 1", &[]),
    preset("koalabear", "2^31 - 2^24 + 1", &[]),
    preset("mersenne31", "2^31 - 1", &["m31"]),
    preset("mersenne61", "2^61 - 1", &["m61"]),
    preset("goldilocks", "2^64 - 2^32 + 1", &[]),
    preset("poly1305", "2^130 - 5", &[]),
    preset("p192", "2^192 - 2^64 - 1", &["secp192r1", "prime192v1", "nist192", "nistp192"]),
    preset("p224", "2^224 - 2^96 + 1", &["secp224r1", "nist224", "nistp224"]),
    preset("sqisign1", "5*2^248 - 1", &[]),
    preset("m4698", "2^251 - 9", &[]),
    preset("stark", "2^251 + 17*2^192 + 1", &["stark252", "starknet"]),
    preset(
        "curve25519-scalar",
        "2^252 + 27742317777372353535851937790883648493",
        &["x25519-scalar", "ed25519-scalar", "edwards25519-scalar", "ristretto255-scalar"],
    ),
    preset(
        "bn254-scalar",
        "0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001",
        &["alt-bn128-scalar", "bn128-scalar"],
    ),
    preset("bn254", "0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47", &["alt-bn128", "bn128"]),
    preset("mfp4", "3*67*2^246 - 1", &[]),
    preset("pallas", "2^254 + 45560315531419706090280762371685220353", &[]),
    preset("vesta", "2^254 + 45560315531506369815346746415080538113", &[]),
    preset("bls12-381-scalar", "0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001", &[]),
    preset("curve25519", "2^255 - 19", &["x25519", "ed25519", "edwards25519", "ristretto255", "p25519"]),
    preset("brainpoolp256r1", "0xa9fb57dba1eea9bc3e660a909d838d726e3bf623d52620282013481d1f6e5377", &[]),
    preset("sm2", "2^256 - 2^224 - 2^96 + 2^64 - 1", &["sm2p256v1"]),
    preset(
        "p256-scalar",
        "0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551",
        &["secp256r1-scalar", "prime256v1-scalar", "nist256-scalar", "nistp256-scalar"],
    ),
    preset("p256", "2^256 - 2^224 + 2^192 + 2^96 - 1", &["secp256r1", "prime256v1", "nist256", "nistp256"]),
    preset("secp256k1-scalar", "0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141", &["k256-scalar"]),
    preset("secp256k1", "2^256 - 2^32 - 977", &["k256"]),
    preset("pm266", "2^266 - 3", &[]),
    preset("gm270", "2^270 - 2^162 - 1", &[]),
    preset("pm336", "2^336 - 3", &[]),
    preset("gm378", "2^378 - 2^324 - 1", &[]),
    preset(
        "bls12-381",
        "0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
        &[],
    ),
    preset("sqisign3", "65*2^376 - 1", &[]),
    preset("pm383", "2^383 - 187", &[]),
    preset(
        "brainpoolp384r1",
        "0x8cb91e82a3386d280f5d6f7e50e641df152f7109ed5456b412b1da197fb71123acd3a729901d1a71874700133107ec53",
        &[],
    ),
    preset(
        "p384-scalar",
        "0xffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973",
        &["secp384r1-scalar", "nist384-scalar", "nistp384-scalar"],
    ),
    preset("p384", "2^384 - 2^128 - 2^96 + 2^32 - 1", &["secp384r1", "nist384", "nistp384"]),
    preset("c41417", "2^414 - 17", &["curve41417"]),
    preset("p434", "2^216*3^137 - 1", &["sikep434"]),
    preset("m4058", "2^444 - 17", &[]),
    preset(
        "p448-scalar",
        "0x3fffffffffffffffffffffffffffffffffffffffffffffffffffffff7cca23e9\
         c44edb49aed63690216cc2728dc58f552378c292ab5844f3",
        &["x448-scalar", "ed448-scalar", "edwards448-scalar", "curve448-scalar"],
    ),
    preset("p448", "2^448 - 2^224 - 1", &["x448", "ed448", "edwards448", "curve448", "ed448-goldilocks"]),
    preset("p503", "2^250*3^159 - 1", &["sikep503"]),
    preset("sqisign5", "27*2^500 - 1", &[]),
    preset("m996558", "2^506 - 45", &[]),
    preset("m952902", "2^510 - 75", &[]),
    preset(
        "csidh512",
        "0x65b48e8f740f89bffc8ab0d15e3e4c4ab42d083aedc88c425afbfcc69322c9cd\
         a7aac6c567f35507516730cc1f0b4f25c2721bf457aca8351b81b90533c6c87b",
        &[],
    ),
    preset(
        "brainpoolp512r1",
        "0xaadd9db8dbe9c48b3fd4e6ae33c9fc07cb308db3b3c9d20ed6639cca70330871\
         7d4d9b009bc66842aecda12ae6a380e62881ff2f2d82c68528aa6056583a48f3",
        &[],
    ),
    preset(
        "p521-scalar",
        "0x1fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff\
         ffa51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409",
        &["secp521r1-scalar", "nist521-scalar", "nistp521-scalar"],
    ),
    preset("p521", "2^521 - 1", &["secp521r1", "nist521", "nistp521", "e521", "m1504058"]),
    preset("p610", "2^305*3^192 - 1", &["sikep610"]),
    preset("p751", "2^372*3^239 - 1", &["sikep751"]),
    preset("mfp4096", "33305*2^4080 - 1", &[]),
];
