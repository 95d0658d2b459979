//! A number that has passed the test.

use std::fmt;
use std::str::FromStr;

use num_bigint::{BigInt, BigUint};

use crate::error::ReadError;
use crate::{display, primality, read, suggest};

/// An odd prime of at most [`MAX_BITS`](crate::MAX_BITS) bits, by the Baillie–PSW test.
///
/// `==` compares the given names too. To compare the numbers alone, use [`value`](Self::value).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prime {
    value: BigUint,
    given_name: Option<&'static str>,
}

impl Prime {
    /// The number itself.
    pub fn value(&self) -> &BigUint {
        &self.value
    }

    /// The preset that has this value, however it was spelled.
    pub fn preset(&self) -> Option<&'static str> {
        read::preset_with_value(&self.value).map(|preset| preset.name)
    }

    /// The name that the user gave, if any, as [`presets`](crate::presets) spells it: `X-25519` gives `x25519`.
    pub fn given_name(&self) -> Option<&'static str> {
        self.given_name
    }
}

impl FromStr for Prime {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        read::read_prime(text).map(|(value, given_name)| Self { value, given_name })
    }
}

impl TryFrom<BigUint> for Prime {
    type Error = ReadError;

    fn try_from(value: BigUint) -> Result<Self, ReadError> {
        let value = BigInt::from(value);
        primality::check(&value).map_err(|error| suggest::other_primes(error, &value, None))?;
        Ok(Self { value: value.into_parts().1, given_name: None })
    }
}

/// The shortest clear form, such as `2^255 - 19`. It is ASCII, depends on the value alone, and reads back as the same
/// value.
impl fmt::Display for Prime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&display::shortest(&self.value))
    }
}
