//! What a run knows of each variable.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use limbsmith_ir::routine::Place;
use limbsmith_ir::{Encoding, Interval, Storage, Type};

use super::Run;
use super::goals::Power;
use super::group::Held;
use crate::algebra::{Byte, COUNTER, Residue, Size, Tree};
use crate::failure::{Fault::*, Result};

pub static BYTE: LazyLock<Type> = LazyLock::new(|| Type::Number(Encoding::scalar(8, Interval::unsigned(8))));

/// A word, a size, a lane, or a whole number in a struct.
#[derive(Clone)]
pub enum Cell {
    Unset,
    Byte(Byte),
    /// A wider word, and its width.
    Word(Tree<u64>, u32),
    /// An input flag that is not 0.
    Raised,
    Size(Size),
    /// An index into the run's [`OpenSizes`](super::open_size::OpenSizes).
    OpenSize(usize),
    Element(Residue),
    /// This number of a point's chart.
    Part(Rc<Held>, usize),
    Power(Rc<Power>),
}

impl Cell {
    pub fn word(tree: Tree<u64>, bits: u32) -> Self {
        if bits == 8 { Self::Byte(Byte::Computed(tree)) } else { Self::Word(tree, bits) }
    }

    pub fn flag(holds: bool) -> Self {
        Self::Word(Tree::Leaf(holds.into()), 32)
    }

    pub fn fixed_size(&self) -> Result<usize> {
        GaveUp.unless_some(if let Self::Size(size) = self { size.fixed() } else { None }, "a count is not fixed")
    }
}

pub fn bytes(cells: &[Cell]) -> Result<Vec<Byte>> {
    let byte = |cell: &Cell| if let Cell::Byte(byte) = cell { Some(byte.clone()) } else { None };
    Malformed.unless_some(cells.iter().map(byte).collect(), "something else is taken for bytes")
}

pub fn cells(bytes: impl IntoIterator<Item = Byte>) -> Vec<Cell> {
    bytes.into_iter().map(Cell::Byte).collect()
}

/// Neighbouring cells of one object.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    pub object: usize,
    pub start: usize,
    pub len: usize,
}

impl Span {
    fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }

    pub fn part(self, offset: usize, len: usize) -> Result<Self> {
        let is_inside = offset.checked_add(len).is_some_and(|end| end <= self.len);
        OutOfBounds.unless_some(
            is_inside.then(|| Self { start: self.start + offset, len, ..self }),
            "an index is out of range",
        )
    }
}

#[derive(Clone, Copy)]
pub enum Location<'m> {
    /// A value of this type, or for an array the items that are left.
    Fixed(Span, &'m Type),
    /// A slice whose length is given at run time, from this index on.
    ///
    /// A slice of single bytes has no cells. Any other has those of one item of a block, which stands for them all, and
    /// then those of one item after the blocks.
    Items { object: usize, start: Size, item: &'m Type },
    /// A limb of the number in this cell.
    Limb(Span, &'m Encoding, usize),
}

impl Location<'_> {
    pub fn span(self) -> Result<Span> {
        GaveUp.unless_some(
            if let Self::Fixed(span, _) = self { Some(span) } else { None },
            "a limb or a slice is taken whole",
        )
    }
}

/// The first objects are the module's constants. The others come and go in a stack.
pub struct Memory {
    pub objects: Vec<Vec<Cell>>,
    /// Each an output and an input of the function under proof that may be one object.
    pub twins: Vec<[usize; 2]>,
    /// The inputs whose twin has been written.
    pub overwritten: BTreeSet<usize>,
    /// The single elements among slices. Each may be any item of its twins, and not just the first.
    pub loose: Vec<usize>,
}

impl Memory {
    pub fn new(constants: usize) -> Self {
        Self {
            objects: vec![Vec::new(); constants],
            twins: Vec::new(),
            overwritten: BTreeSet::new(),
            loose: Vec::new(),
        }
    }

    pub fn add(&mut self, cells: Vec<Cell>) -> Span {
        let span = Span { object: self.objects.len(), start: 0, len: cells.len() };
        self.objects.push(cells);
        span
    }

    pub fn whole(&self, object: usize) -> Span {
        Span { object, start: 0, len: self.objects[object].len() }
    }

    pub fn peek(&self, span: Span) -> &[Cell] {
        &self.objects[span.object][span.range()]
    }

    pub fn read(&self, span: Span) -> Result<&[Cell]> {
        let is_set = !self.peek(span).iter().any(|cell| matches!(cell, Cell::Unset));
        Wrong.unless_some(
            is_set.then(|| self.peek(span)),
            "something is not written, or may be overwritten, before it is read",
        )
    }

    pub fn write(&mut self, span: Span, cells: &[Cell]) {
        self.objects[span.object][span.range()].clone_from_slice(cells);
        for &[_, input] in self.twins.iter().filter(|[output, _]| *output == span.object) {
            self.overwritten.insert(input);
            let hit = if self.has_loose([span.object, input]) { self.whole(input) } else { span };
            self.objects[input].iter_mut().skip(hit.start).take(hit.len).for_each(|cell| *cell = Cell::Unset);
        }
    }

    fn has_loose(&self, objects: [usize; 2]) -> bool {
        objects.iter().any(|object| self.loose.contains(object))
    }

    /// An earlier pass of a loop may have written the item that a loose input is.
    pub fn forget_loose_inputs(&mut self) {
        for &[_, input] in self.twins.iter().filter(|[_, input]| self.loose.contains(input)) {
            self.objects[input].fill(Cell::Unset);
        }
    }

    pub fn forget(&mut self, span: Span) {
        self.write(span, &vec![Cell::Unset; span.len]);
    }

    pub fn may_overlap(&self, a: Span, b: Span) -> bool {
        let may_be_one =
            a.object == b.object || self.twins.iter().any(|it| it.contains(&a.object) && it.contains(&b.object));
        let is_anywhere = a.object != b.object && self.has_loose([a.object, b.object]);
        may_be_one && (is_anywhere || a.start < b.start + b.len && b.start < a.start + a.len)
    }
}

impl<'m> Run<'_, 'm> {
    /// A slice has none.
    pub(super) fn cell_count(&self, ty: &Type) -> usize {
        match ty {
            Type::Number(number) if number.storage == Storage::Bytes => number.limbs.len(),
            Type::Number(number) => self.goals.packings.get(&number.storage).map_or(1, |packing| packing.lanes),
            Type::Size => 1,
            Type::Record(_) if self.whole_ring(ty).is_some() => 1,
            Type::Record(record) => record.fields.iter().map(|(_, field)| self.cell_count(field)).sum(),
            Type::Array(item, len) => self.cell_count(item) * len,
            Type::Slice(..) => 0,
        }
    }

    pub(super) fn allocate(&mut self, ty: &'m Type) -> Location<'m> {
        Location::Fixed(self.memory.add(vec![Cell::Unset; self.cell_count(ty)]), ty)
    }

    /// A new variable that holds a word or a size.
    pub(super) fn hold(&mut self, cell: Cell) -> Location<'m> {
        Location::Fixed(self.memory.add(vec![cell]), &Type::Size)
    }

    /// A copy of `count` bytes of the slice whose length is given at run time.
    pub(super) fn slice_bytes(&mut self, start: Size, count: usize) -> Result<Span> {
        let is_inside = self.length.is_natural(self.length.whole.plus(-1, start.offset(count as i64)));
        OutOfBounds.unless(is_inside, "an index may pass the end of a slice")?;
        Ok(self.memory.add(cells((0..count as i64).map(|place| Byte::OfSlice(start.offset(place))))))
    }

    pub(super) fn locate(&mut self, place: &Place) -> Result<Location<'m>> {
        let (whole, index) = match place {
            Place::Variable(name) => {
                let found = self.variables.iter().rfind(|(own, _)| own == name);
                return Malformed.unless_some(found.map(|found| found.1), "a variable is missing");
            }
            Place::Constant(name) => return self.constant(name),
            Place::Field(whole, name) => {
                let Location::Fixed(span, ty @ Type::Record(record)) = self.locate(whole)? else {
                    return Err(Malformed.because("only a record has fields"));
                };
                GaveUp.unless(self.whole_ring(ty).is_none(), "it takes an element apart")?;
                let place = Malformed
                    .unless_some(record.fields.iter().position(|(own, _)| own == name), "a field is missing")?;
                let before = record.fields[..place].iter().map(|(_, ty)| self.cell_count(ty)).sum();
                let ty = &record.fields[place].1;
                return Ok(Location::Fixed(span.part(before, self.cell_count(ty))?, ty));
            }
            Place::Item(whole, index) | Place::From(whole, index) => (self.locate(whole)?, self.size(index)?),
        };
        let (is_item, fixed) = (matches!(place, Place::Item(..)), Cell::Size(index).fixed_size());
        match whole {
            Location::Items { object, start, item } => {
                let start = start.plus(1, index);
                if !is_item {
                    let is_inside = self.length.is_natural(self.length.whole.plus(-1, start));
                    return OutOfBounds
                        .unless(is_inside, "an index may pass the end of a slice")
                        .map(|()| Location::Items { object, start, item });
                }
                if *item == *BYTE {
                    return Ok(Location::Fixed(self.slice_bytes(start, 1)?, item));
                }
                GaveUp.unless(
                    start == COUNTER && self.length.block == 1,
                    "a pass of a loop takes an item that is not its own",
                )?;
                Ok(Location::Fixed(self.memory.whole(object), item))
            }
            Location::Fixed(span, Type::Number(number)) if number.storage != Storage::Bytes => {
                GaveUp.unless(!self.goals.packings.contains_key(&number.storage), "a word of a vector is read")?;
                let limb = fixed?;
                OutOfBounds.unless(limb < number.limbs.len(), "an index is out of range")?;
                Ok(Location::Limb(span, number, limb))
            }
            Location::Fixed(span, ty) => {
                let item = if let Type::Array(item, _) | Type::Slice(item, _) = ty { &**item } else { &*BYTE };
                let size = self.cell_count(item);
                let before = fixed? * size;
                let len = if is_item { size } else { span.len.saturating_sub(before) };
                Ok(Location::Fixed(span.part(before, len)?, if is_item { item } else { ty }))
            }
            Location::Limb(..) => Err(Malformed.because("a limb has no items")),
        }
    }
}
