//! Stores integers as `0x` strings, which every JSON reader keeps whole. For `#[serde(with)]`.

use num_bigint::{BigInt, Sign};
use serde::{Deserialize, Deserializer, Serializer, de::Error};

/// Writes `value` as `0x…` or `-0x…`.
pub fn serialize<T: Clone + Into<BigInt>, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{:#x}", value.clone().into()))
}

/// Reads what [`serialize`] wrote.
pub fn deserialize<'de, T: TryFrom<BigInt>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let text = String::deserialize(deserializer)?;
    let (sign, magnitude) = text.strip_prefix('-').map_or((Sign::Plus, &*text), |rest| (Sign::Minus, rest));
    magnitude
        .strip_prefix("0x")
        .and_then(|digits| num_bigint::BigUint::parse_bytes(digits.as_bytes(), 16))
        .and_then(|magnitude| BigInt::from_biguint(sign, magnitude).try_into().ok())
        .ok_or_else(|| D::Error::custom("expected a 0x number that fits its place"))
}
