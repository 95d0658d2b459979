//! Gives each enum among the options one spelling, for the command line, project files, manifests and reports.

use strum::{EnumMessage, VariantArray};

use crate::error::Error;

/// The variant that `text` names. Case does not matter, and `_` may stand for `-`.
pub(crate) fn parse<T: Copy + VariantArray + EnumMessage + Into<&'static str>>(
    text: &str,
    noun: &str,
) -> Result<T, Error> {
    let tidy = text.to_ascii_lowercase().replace('_', "-");
    T::VARIANTS.iter().copied().find(|variant| variant.get_serializations().contains(&&*tidy)).ok_or_else(|| {
        let names = listed(T::VARIANTS.iter().map(|&variant| variant.into()), "and");
        Error::Options(format!("`{text}` is not {noun}; the choices are {names}"))
    })
}

/// As in "a, b or c".
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// Declares an enum whose variants are spelled in kebab case. The text after its name says in an error what one is.
macro_rules! spelled {
    ($(#[$attribute:meta])* pub enum $Name:ident: $noun:literal $variants:tt) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(into = "&str", try_from = "String")]
        #[strum(serialize_all = "kebab-case")]
        $(#[$attribute])*
        pub enum $Name $variants

        impl $Name {
            /// Every variant, in order.
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The value that its option takes.
            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        impl std::str::FromStr for $Name {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $crate::spelling::parse(text, $noun)
            }
        }

        impl TryFrom<String> for $Name {
            type Error = $crate::error::Error;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }
    };
}

pub(crate) use spelled;
