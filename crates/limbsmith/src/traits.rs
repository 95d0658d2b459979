//! The value of `--traits`.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::spelling::listed;

/// The crates whose traits Rust output implements. Join several with `|`, or parse a list such as `ff-0.13,zeroize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Traits(u8);

const NAMES: [(Traits, &str); 4] =
    [(Traits::Ff, "ff"), (Traits::Ff013, "ff-0.13"), (Traits::Group, "group"), (Traits::Zeroize, "zeroize")];

#[allow(non_upper_case_globals)]
impl Traits {
    /// The traits of `ff` 0.14 and of `subtle`.
    pub const Ff: Self = Self(1);
    /// The same for `ff` 0.13.
    pub const Ff013: Self = Self(2);
    /// Those of `group`, in the version of `ff`. By itself it takes `Ff`.
    pub const Group: Self = Self(4);
    /// `Zeroize`.
    pub const Zeroize: Self = Self(8);

    /// Whether it has any of `others`.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    /// The version of `ff` and `group`, if it has either.
    pub(crate) fn version(self) -> Option<limbsmith_emit::rust::Version> {
        use limbsmith_emit::rust::Version::{Ff13, Ff14};
        self.has(Self::Ff013).then_some(Ff13).or(self.has(Self::Ff | Self::Group).then_some(Ff14))
    }
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Traits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&Vec::from_iter(NAMES.iter().filter(|(one, _)| self.has(*one)).map(|it| it.1)).join(","))
    }
}

impl FromStr for Traits {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.split(',').try_fold(Self(0), |all, name| {
            let tidy = limbsmith_text::tidy(name).trim().to_ascii_lowercase().replace(['_', '@', ' '], "-");
            let known = NAMES.iter().find(|(_, own)| *own == if tidy == "ff-0.14" { "ff" } else { &tidy });
            known.map(|&(one, _)| all | one).ok_or_else(|| {
                let names = listed(NAMES.map(|it| it.1), "and");
                Error::Options(format!("`{name}` is not a set of traits; the choices are {names}, with commas between"))
            })
        })
    }
}

impl TryFrom<String> for Traits {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Traits> for String {
    fn from(traits: Traits) -> Self {
        traits.to_string()
    }
}
