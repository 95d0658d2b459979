//! The keys of `limbsmith.toml` that are options of `field`.

use std::str::FromStr;

use crate::{Error, Options};

type Setter = fn(&mut Options, &str) -> Result<(), Error>;

/// Each has the name of its option, and takes one value.
pub(super) const OPTIONS: &[(&str, Setter)] = &[
    ("name", |options, text| assign(&mut options.name, Some(text.into()))),
    ("lang", |options, text| assign(&mut options.language, text.parse()?)),
    ("traits", |options, text| assign(&mut options.traits, Some(text.parse()?))),
    ("generator", |options, text| assign(&mut options.generator, number(text)?)),
    ("scalar-generator", |options, text| assign(&mut options.scalar_generator, number(text)?)),
    ("target", |options, text| assign(&mut options.target, text.parse()?)),
    ("cpu", |options, text| assign(&mut options.cpu, Some(text.parse()?))),
    ("word", |options, text| assign(&mut options.word, number(text)?)),
    ("optimize", |options, text| assign(&mut options.optimize, text.parse()?)),
    ("ext", |options, text| assign(&mut options.extension, number(text)?)),
    ("compat", |options, text| assign(&mut options.compat, Some(text.parse()?))),
    ("scmul", |options, text| assign(&mut options.scmul, Vec::from_iter(number::<u32>(text)?))),
    ("lanes", |options, text| assign(&mut options.lanes, number(text)?)),
    ("ladder", |options, text| assign(&mut options.ladder, Some(text.parse()?))),
    ("fixed-base", |options, text| assign(&mut options.fixed_base, text.parse()?)),
    ("strategy", |options, text| assign(&mut options.strategy, Some(text.into()))),
    ("limbs", |options, text| assign(&mut options.limbs, number(text)?)),
    ("radix", |options, text| assign(&mut options.radix, number(text)?)),
    ("product", |options, text| assign(&mut options.product, Some(text.into()))),
    ("reduction", |options, text| assign(&mut options.reduction, Some(text.into()))),
    ("carry", |options, text| assign(&mut options.carry, Some(text.into()))),
    ("code", |options, text| assign(&mut options.code, Some(text.parse()?))),
    ("schedule", |options, text| assign(&mut options.schedule, number(text)?)),
];

/// Options of the command line that a project file cannot have, and why.
pub(super) const REFUSED: [(&str, &str); 2] = [
    (
        "tune",
        "a build gives the same files on every machine: run `limbsmith field --tune` once, and copy its pins here",
    ),
    ("force", "pass --force to `limbsmith build`"),
];

fn assign<T>(place: &mut T, value: T) -> Result<(), Error> {
    *place = value;
    Ok(())
}

fn number<T: FromStr>(text: &str) -> Result<Option<T>, Error> {
    text.parse().map(Some).map_err(|_| Error::Options(format!("`{text}` is not a number that this key can have")))
}
