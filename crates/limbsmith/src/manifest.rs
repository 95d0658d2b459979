//! `NAME.limbsmith.json`: all that `check` needs to prove a folder again. `docs/manifest.md` gives the format.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use limbsmith_check::Proved;
use limbsmith_emit::c::{self, tokens};
use limbsmith_emit::x86::INLINE_SUFFIX;
use limbsmith_ir::{Body, Module};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::report::{CurveReport, Explanation, Generated, PrimeReport};
use crate::{Error, File, Options, Prime, Target};

/// Rises when a release that reads the last format would misread the new one.
const FORMAT: u64 = 1;
pub(crate) const SUFFIX: &str = ".limbsmith.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest<'a> {
    format: u64,
    generator: String,
    pub name: String,
    /// As they were given.
    pub options: Options,
    /// With `native` resolved.
    pub target: Target,
    strategy: String,
    /// The kernels that the assembly file defines.
    pub assembly: Vec<String>,
    pub c_printer: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub c_residue: Option<crate::read_back::Residue>,
    /// The revision of the printer of Rust or Go; 0 for C.
    #[serde(default, skip_serializing_if = "num_traits::Zero::is_zero")]
    pub printer: u32,
    /// The text of a curve file. Only `test` reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub curve: Option<String>,
    pub files: Vec<Entry>,
    pub module: Cow<'a, Module>,
}

/// A source file as it was written.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    /// Tells whether the file may be replaced. It plays no part in `check`.
    pub sha256: String,
    /// For C: stands in for the printer, once that has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens_sha256: Option<String>,
}

/// Read first, since a newer format may change all the rest.
#[derive(Deserialize)]
struct Version {
    format: u64,
}

/// The part of a manifest that says which files are ours.
#[derive(Deserialize)]
pub(crate) struct Inventory {
    pub files: Vec<Entry>,
}

impl Manifest<'_> {
    /// The manifest for `files`.
    pub fn record(
        proved: &Proved,
        name: &str,
        assembly: &[&str],
        explanation: &Explanation,
        options: &Options,
        curve: Option<&CurveReport>,
        files: &[File],
    ) -> Result<File, Box<dyn std::error::Error>> {
        let entry = |file: &File| -> Result<Entry, tokens::TokenError> {
            let is_c = file.name.ends_with(".c") || file.name.ends_with(".h");
            let split = options.language.printer().map(|printer| printer.tokens).or(is_c.then_some(tokens::split));
            let tokens_sha256 = split.map(|split| split(&file.text).map(|all| token_digest(&all))).transpose()?;
            Ok(Entry { name: file.name.clone(), sha256: text_digest(file.text.as_bytes()), tokens_sha256 })
        };
        let manifest = Manifest {
            format: FORMAT,
            generator: concat!("limbsmith ", env!("CARGO_PKG_VERSION")).into(),
            name: name.into(),
            options: options.clone(),
            target: explanation.target,
            strategy: explanation.candidates[0].strategy.clone(),
            assembly: assembly.iter().map(|&kernel| kernel.into()).collect(),
            c_printer: c::REVISION,
            c_residue: crate::read_back::record(proved, name, assembly, files)?,
            printer: options.language.printer().map_or(0, |printer| printer.revision),
            curve: curve.map(|curve| curve.parameters.clone()),
            files: files.iter().map(entry).collect::<Result<_, _>>()?,
            module: Cow::Borrowed(proved.module()),
        };
        Ok(File { name: format!("{name}{SUFFIX}"), text: serde_json::to_string(&manifest)? + "\n" })
    }

    /// Reads a manifest, and makes sure that its parts agree. Its module is not proved yet.
    pub fn read(path: &Path) -> Result<(Self, Generated), Error> {
        let refuse = |reason: String| Error::Manifest { path: path.into(), reason };
        let bytes = fs::read(path).map_err(Error::io(path))?;
        let newer = |what| refuse(format!("a newer release wrote it ({what}); check it with that release"));
        match parse::<Version>(&bytes).map_err(refuse)?.format {
            FORMAT => {}
            0 => return Err(refuse("it is damaged: there is no format 0".into())),
            format => return Err(newer(format!("format {format}, and this one reads up to {FORMAT}"))),
        }
        let manifest: Self = parse(&bytes).map_err(refuse)?;
        if manifest.c_printer > c::REVISION {
            return Err(newer(format!("C printer {}, and this one has {}", manifest.c_printer, c::REVISION)));
        }
        if manifest.printer > manifest.options.language.printer().map_or(0, |printer| printer.revision) {
            return Err(newer(format!("{} printer {}", manifest.options.language, manifest.printer)));
        }
        let generated = manifest.summary(path).map_err(|reason| refuse(format!("it is damaged: {reason}")))?;
        Ok((manifest, generated))
    }

    fn summary(&self, path: &Path) -> Result<Generated, String> {
        let Self { name, target, module, .. } = self;
        let is_plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_plain || path.file_name() != Some(format!("{name}{SUFFIX}").as_ref()) {
            return Err(format!("it records the name {name:?}, which is not its own"));
        }
        if self.c_printer == 0 {
            return Err("there is no C printer 0".into());
        }
        let suffixes = [".h", ".c"].into_iter().chain(target.back_end().map(|back_end| back_end.file_suffix()));
        let has_inline = target.back_end().is_some()
            && !target.is_arm()
            && self.files.iter().any(|it| it.name == format!("{name}{INLINE_SUFFIX}"));
        let suffixes = suffixes.chain(has_inline.then_some(INLINE_SUFFIX));
        let files: Vec<String> = suffixes
            .map(|suffix| format!("{name}{suffix}"))
            .chain(crate::vector::file_name(module, name, *target))
            .collect();
        let files = self.options.language.printer().map_or(files, |printer| vec![(printer.file_name)(name)]);
        if !self.files.iter().map(|entry| &entry.name).eq(&files) {
            return Err(format!("for the target {target} its files must be {}", files.join(", ")));
        }
        let has_vectors = module.functions.iter().any(|function| matches!(function.body, Body::Vector(_)));
        if target.back_end().is_none() && (has_vectors || !self.assembly.is_empty()) {
            return Err(format!("the target {target} has no assembly"));
        }
        let value = module.prime.to_biguint().ok_or("its modulus is negative")?;
        let prime = Prime::try_from(value).map_err(|error| format!("its modulus is refused: {error}"))?;
        for side in &module.side_fields {
            let value = side.prime.to_biguint().ok_or("its order is negative")?;
            Prime::try_from(value).map_err(|error| format!("its order is refused: {error}"))?;
        }
        Ok(Generated {
            name: name.clone(),
            prime: PrimeReport::of(&prime),
            language: self.options.language,
            target: *target,
            word: module.element.bits,
            strategy: self.strategy.clone(),
            limbs: module.element.limbs.len(),
            compat: self.options.compat,
            files,
        })
    }
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_json::from_slice(bytes).map_err(|error| format!("it is damaged: {error}"))
}

/// The names in `folder`, in order.
pub(crate) fn file_names(folder: &Path) -> Result<Vec<String>, Error> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let entries = entries.map_err(Error::io(folder))?;
    let mut names: Vec<String> = entries.iter().map(|entry| entry.file_name().to_string_lossy().into()).collect();
    names.sort();
    Ok(names)
}

/// The manifests in `folder`. There is at least one.
pub(crate) fn paths(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let names = file_names(folder)?;
    let paths: Vec<PathBuf> =
        names.iter().filter(|name| name.ends_with(SUFFIX)).map(|name| folder.join(name)).collect();
    if paths.is_empty() {
        let reason = format!("it has no *{SUFFIX}, so it is not a folder that `limbsmith field` wrote");
        return Err(Error::Manifest { path: folder.into(), reason });
    }
    Ok(paths)
}

/// The fields in `folder`, as their manifests record them. Nothing is proved: see [`check`](crate::check()).
pub fn generated_in(folder: impl AsRef<Path>) -> Result<Vec<Generated>, Error> {
    paths(folder.as_ref())?.iter().map(|path| Ok(Manifest::read(path)?.1)).collect()
}

pub(crate) fn digest<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> String {
    let hash = pieces.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Leaves out carriage returns, which a checkout on Windows may add.
pub(crate) fn text_digest(text: &[u8]) -> String {
    digest(text.split(|&byte| byte == b'\r'))
}

/// No token holds a zero byte, so one can end each.
pub(crate) fn token_digest(tokens: &[tokens::Token]) -> String {
    digest(tokens.iter().flat_map(|token| [token.text.as_bytes(), &[0]]))
}
