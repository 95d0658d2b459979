//! How a value of each type lies in a row of words.

use crate::{Encoding, Storage, Type};

impl Type {
    /// The encoding, if this is one word that is passed by value.
    pub fn scalar(&self) -> Option<&Encoding> {
        match self {
            Self::Number(encoding) if encoding.storage == Storage::Scalar => Some(encoding),
            _ => None,
        }
    }

    /// How many words a value takes. `None` for a slice, and for more than can be counted.
    pub fn word_count(&self) -> Option<usize> {
        match self {
            Self::Number(encoding) => Some(encoding.limbs.len()),
            Self::Size => Some(1),
            Self::Record(record) => {
                record.fields.iter().try_fold(0, |sum, (_, field)| field.word_count()?.checked_add(sum))
            }
            Self::Array(item, len) => item.word_count()?.checked_mul(*len),
            Self::Slice(..) => None,
        }
    }

    /// Whether `words` are a value of this type, with every number in bounds.
    pub fn admits(&self, words: &[u128]) -> bool {
        if self.word_count().is_some_and(|count| count != words.len()) {
            return false;
        }
        match self {
            Self::Number(encoding) => encoding.value_of(words).is_some(),
            Self::Size => true,
            Self::Record(record) => {
                let mut rest = words;
                record.fields.iter().all(|(_, field)| {
                    let own = field.word_count().and_then(|count| rest.split_off(..count));
                    own.is_some_and(|own| field.admits(own))
                })
            }
            Self::Array(item, _) | Self::Slice(item, _) => {
                item.word_count().is_some_and(|count| count > 0 && words.chunks(count).all(|own| item.admits(own)))
            }
        }
    }
}
