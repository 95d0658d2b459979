//! Writes a field's files: all of them or none, and never over the user's.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::Error;
use crate::file::{File, file_names, text_digest};
use crate::manifest::{self, Inventory};
use crate::neighbours::{self, Tenant};

/// Which files may be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overwrite {
    /// Only those that limbsmith wrote and that nobody has edited since.
    Generated,
    /// Any that has the name of one of the field's files, as `--force` allows.
    Any,
}

pub(crate) fn write(folder: &Path, name: &str, files: &[File], overwrite: Overwrite) -> Result<(), Error> {
    let _uninterrupted = HeldSignals::new();
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    match fs::metadata(folder) {
        Ok(metadata) if metadata.is_dir() => {
            let _alone = lock(folder);
            confirm_neighbours(folder, name, files)?;
            let outgoing = outgoing(folder, name, files, overwrite)?;
            replace(folder, files, &outgoing).map_err(Error::io(folder))
        }
        Ok(_) => Err(Error::io(folder)(io::ErrorKind::NotADirectory.into())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => match create(folder, files) {
            // Another run has made the folder in the meantime.
            Err(_) if folder.is_dir() => write(folder, name, files, overwrite),
            result => result.map_err(Error::io(folder)),
        },
        Err(error) => Err(Error::io(folder)(error)),
    }
}

/// While the result lives, other runs wait before they write to `folder`. Not every file system can lock.
#[cfg(unix)]
fn lock(folder: &Path) -> Option<impl Sized> {
    nix::fcntl::Flock::lock(fs::File::open(folder).ok()?, nix::fcntl::FlockArg::LockExclusive).ok()
}

#[cfg(not(unix))]
fn lock(_: &Path) -> Option<()> {
    None
}

/// Fails if the field could not be built beside the others in `folder`.
pub(crate) fn confirm_neighbours(folder: &Path, name: &str, files: &[File]) -> Result<(), Error> {
    let newcomer = Tenant { name: name.into(), files: files.into() };
    let Some(clash) = folder.is_dir().then(|| neighbours::clash(folder, &newcomer)).transpose()?.flatten() else {
        return Ok(());
    };
    Err(Error::Options(format!("{}: {clash}; give {name} another name or folder", folder.display())))
}

/// Fails where [`write`] would find a file in its way.
pub(crate) fn confirm_room(folder: &Path, name: &str, files: &[File], overwrite: Overwrite) -> Result<(), Error> {
    if folder.exists() { outgoing(folder, name, files, overwrite).map(drop) } else { Ok(()) }
}

/// The files that [`write`] would add, change or remove. Line endings do not count.
pub(crate) fn stale(folder: &Path, name: &str, files: &[File]) -> Vec<String> {
    let is_fresh = |file: &&File| {
        let found = fs::read(folder.join(&file.name));
        found.is_ok_and(|text| text.into_iter().filter(|&byte| byte != b'\r').eq(file.text.bytes()))
    };
    let mut left_over = outgoing(folder, name, files, Overwrite::Any).unwrap_or_default();
    left_over.retain(|present| files.iter().all(|file| file.name != *present));
    files.iter().filter(|file| !is_fresh(file)).map(|file| file.name.clone()).chain(left_over).collect()
}

/// The files in `folder` that must go: those to be replaced, and those that an earlier run left.
fn outgoing(folder: &Path, name: &str, files: &[File], overwrite: Overwrite) -> Result<Vec<String>, Error> {
    let manifest = format!("{name}{}", manifest::SUFFIX);
    let inventory = fs::read(folder.join(&manifest)).ok().and_then(|bytes| manifest::parse::<Inventory>(&bytes).ok());
    let recorded = inventory.as_ref().map_or(&[][..], |inventory| &inventory.files);
    let mut outgoing = Vec::new();
    // Names come from the folder, so that a damaged manifest cannot point outside it.
    for present in file_names(folder)? {
        let entry = recorded.iter().find(|entry| entry.name == present && is_named_after(name, &present));
        let successor = files.iter().find(|file| file.name == present);
        if entry.is_none() && successor.is_none() && !neighbours::is_assembly_of(name, &present) {
            continue;
        }
        let path = folder.join(&present);
        let kind = fs::symlink_metadata(&path).map_err(Error::io(&path))?.file_type();
        if kind.is_dir() {
            return Err(Error::io(&path)(io::ErrorKind::IsADirectory.into()));
        }
        let is_ours = |text: Vec<u8>| {
            entry.is_some_and(|entry| entry.sha256 == text_digest(&text))
                || successor.is_some_and(|file| file.text.as_bytes() == text)
                || present == manifest && !recorded.is_empty()
        };
        if overwrite != Overwrite::Any && !(kind.is_file() && fs::read(&path).is_ok_and(is_ours)) {
            return Err(Error::ForeignFile(path));
        }
        outgoing.push(present);
    }
    // Where the file system ignores case, a file may be in the way under another spelling.
    let in_the_way = |file: &&File| !outgoing.contains(&file.name) && folder.join(&file.name).exists();
    match files.iter().find(in_the_way) {
        Some(file) if overwrite != Overwrite::Any => Err(Error::ForeignFile(folder.join(&file.name))),
        _ => Ok(outgoing),
    }
}

/// Whether a file of the field `name` could be called `file`. That of Go has no underscores.
fn is_named_after(name: &str, file: &str) -> bool {
    file.starts_with(name) || file == format!("{}.go", name.replace('_', ""))
}

fn staging_in(folder: &Path) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(".limbsmith-").tempdir_in(folder)
}

fn fill(folder: &Path, files: &[File]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    files.iter().try_for_each(|file| fs::write(folder.join(&file.name), &file.text))
}

/// Builds the folder and any missing parents aside, and moves them into place in one step.
fn create(folder: &Path, files: &[File]) -> io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let existing = folder.ancestors().find(|ancestor| ancestor.exists()).ok_or(io::ErrorKind::NotFound)?;
    let missing = folder.strip_prefix(existing).map_err(io::Error::other)?;
    let Some(first) = missing.iter().next().filter(|_| missing.iter().all(|part| part != "..")) else {
        return Err(io::ErrorKind::NotFound.into());
    };
    let staging = staging_in(existing)?;
    fill(&staging.path().join(missing), files)?;
    match fs::rename(staging.path().join(first), existing.join(first)) {
        // Another run has made a parent in the meantime.
        Err(_) if existing.join(first).is_dir() && !folder.exists() => create(&folder, files),
        result => result,
    }
}

/// Stages the new files, then swaps them for the old by renaming, and undoes that if any step fails.
pub(crate) fn replace(folder: &Path, files: &[File], outgoing: &[String]) -> io::Result<()> {
    let staging = staging_in(folder)?;
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    fill(&new, files)?;
    fs::create_dir(&old)?;
    let moves: Vec<(PathBuf, PathBuf)> = outgoing
        .iter()
        .map(|name| (folder.join(name), old.join(name)))
        .chain(files.iter().map(|file| (new.join(&file.name), folder.join(&file.name))))
        .collect();
    move_all(&moves)
}

fn move_all(moves: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            moves[..done].iter().rev().try_for_each(|(from, to)| fs::rename(to, from))?;
            return Err(error);
        }
    }
    Ok(())
}

/// While it lives, a signal that would end the program waits.
struct HeldSignals {
    #[cfg(unix)]
    before: Option<nix::sys::signal::SigSet>,
}

impl HeldSignals {
    #[cfg(unix)]
    fn new() -> Self {
        use nix::sys::signal::{SigSet, SigmaskHow, Signal};
        let held =
            SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT, Signal::SIGXFSZ]);
        Self { before: held.thread_swap_mask(SigmaskHow::SIG_BLOCK).ok() }
    }

    #[cfg(not(unix))]
    fn new() -> Self {
        Self {}
    }
}

#[cfg(unix)]
impl Drop for HeldSignals {
    fn drop(&mut self) {
        if let Some(before) = self.before {
            _ = before.thread_set_mask();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_move_undoes_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("old"), "old").unwrap();
        fs::write(path("new"), "new").unwrap();
        let moves = [(path("old"), path("aside")), (path("new"), path("old")), (path("missing"), path("other"))];
        assert!(move_all(&moves).is_err());
        assert_eq!(fs::read_to_string(path("old")).unwrap(), "old");
        assert_eq!(file_names(folder.path()).unwrap(), ["new", "old"]);
    }
}
