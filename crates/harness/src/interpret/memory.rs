//! A stack of words that knows which of them have been written.

use std::ops::Range;

use super::{Fault, fault};
use limbsmith_ir::{Storage, Type};

/// What a [`Region`] holds.
#[derive(Clone, Copy)]
pub(super) enum Content<'m> {
    Whole(&'m Type),
    /// The later items of an array or slice, or the later bytes of a number.
    Tail(&'m Type),
    /// A limb of this width.
    Limb(u32),
}

/// A variable, or part of one.
#[derive(Clone, Copy)]
pub(super) struct Region<'m> {
    pub start: usize,
    pub len: usize,
    pub content: Content<'m>,
}

impl<'m> Region<'m> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.len
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.start < other.range().end && other.start < self.range().end
    }

    /// The `len` words from `offset` on.
    pub fn part(&self, offset: usize, len: usize, content: Content<'m>) -> Result<Self, Fault> {
        if offset.saturating_add(len) > self.len {
            return fault("an index or a length is out of range");
        }
        Ok(Self { start: self.start + offset, len, content })
    }

    pub fn field(&self, name: &str) -> Result<Self, Fault> {
        if let Content::Whole(Type::Record(record)) = self.content {
            let mut offset = 0;
            for (own, ty) in &record.fields {
                if own == name {
                    return self.part(offset, word_count(ty)?, Content::Whole(ty));
                }
                offset += word_count(ty)?;
            }
        }
        fault(format!("there is no field `{name}`"))
    }

    pub fn item(&self, index: usize) -> Result<Self, Fault> {
        let (_, stride, item) = self.items()?;
        self.part(index.saturating_mul(stride), stride, item)
    }

    pub fn tail(&self, index: usize) -> Result<Self, Fault> {
        let (ty, stride, _) = self.items()?;
        let offset = index.saturating_mul(stride);
        self.part(offset, self.len.saturating_sub(offset), Content::Tail(ty))
    }

    /// The type of the sequence, the words in each item, and what an item holds.
    fn items(&self) -> Result<(&'m Type, usize, Content<'m>), Fault> {
        if let Content::Whole(ty) | Content::Tail(ty) = self.content {
            match ty {
                Type::Array(item, _) | Type::Slice(item, _) => {
                    return Ok((ty, word_count(item)?, Content::Whole(item)));
                }
                Type::Number(number) if number.storage != Storage::Scalar => {
                    return Ok((ty, 1, Content::Limb(number.bits)));
                }
                _ => {}
            }
        }
        fault("an index into something that has no items")
    }
}

pub(super) fn word_count(ty: &Type) -> Result<usize, Fault> {
    ty.word_count().map_or_else(|| fault("a type has no fixed size"), Ok)
}

#[derive(Default)]
pub(super) struct Memory(Vec<Option<u128>>);

impl Memory {
    /// A new variable, not yet written.
    pub fn allocate<'m>(&mut self, ty: &'m Type, len: usize) -> Region<'m> {
        let start = self.0.len();
        self.0.resize(start + len, None);
        Region { start, len, content: Content::Whole(ty) }
    }

    /// A new variable that holds `words`.
    pub fn hold<'m>(&mut self, ty: &'m Type, words: &[u128]) -> Region<'m> {
        let region = self.allocate(ty, words.len());
        self.write(region, words);
        region
    }

    /// A mark for [`Self::release`].
    pub fn top(&self) -> usize {
        self.0.len()
    }

    /// Ends the variables that were made since `top`.
    pub fn release(&mut self, top: usize) {
        self.0.truncate(top);
    }

    pub fn read(&self, region: Region) -> Result<Vec<u128>, Fault> {
        let words: Option<_> = self.0[region.range()].iter().copied().collect();
        words.map_or_else(|| fault("a word is read before it is written"), Ok)
    }

    /// As `read`, and the words must keep the bounds of the region's type.
    pub fn read_in_bounds(&self, region: Region) -> Result<Vec<u128>, Fault> {
        let words = self.read(region)?;
        match region.content {
            Content::Whole(ty) if !ty.admits(&words) => fault(format!("{words:x?} is outside its encoding")),
            _ => Ok(words),
        }
    }

    pub fn write(&mut self, region: Region, words: &[u128]) {
        self.0[region.range()].iter_mut().zip(words).for_each(|(cell, &word)| *cell = Some(word));
    }

    /// Makes the region unwritten again.
    pub fn forget(&mut self, region: Region) {
        self.0[region.range()].fill(None);
    }
}
