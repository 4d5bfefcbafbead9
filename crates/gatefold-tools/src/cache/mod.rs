//! Caches build products under a digest of all the inputs of their build.
//!
//! The cache has a subfolder for each kind of product, with a folder in it for each entry. An entry
//! is used only if `trust` finds that nobody else could have written it, and it matches its
//! `inventory`.

mod inventory;
mod trust;

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use gatefold_store::interruption::{Undo, postpone};
use gatefold_store::replace_folder;
use rustix::process::geteuid;
use sha2::{Digest, Sha256};

use crate::{Error, PrivateFolder};

/// Finds the cache: the folder `GATEFOLD_CACHE`, which need not exist yet, or else `gatefold` in
/// the user's cache folder, or else a folder of the user's own in `TMPDIR`. A folder that another
/// user could write to is never used.
pub fn cache_folder() -> Result<PathBuf, Error> {
    let absolute = |folder: PathBuf| std::path::absolute(&folder).map_err(Error::at(folder));
    if let Some(chosen) = env::var_os("GATEFOLD_CACHE") {
        let folder = absolute(chosen.into())?;
        return trust::require(&folder).map(|()| folder);
    }
    // Services, containers and a cluster's nodes often have no home folder, or one that is read-only.
    let at_home = dirs::cache_dir().map(|folder| folder.join("gatefold"));
    if let Some(folder) = at_home.filter(|folder| trust::is_usable(folder)) {
        return absolute(folder);
    }
    let folder = absolute(env::temp_dir().join(format!("gatefold-cache-{}", geteuid().as_raw())))?;
    trust::create_in_shared_folder(&folder).map(|()| folder)
}

/// Returns the cache's subfolder for one kind of product, creating it if need be. Only the user can
/// enter it.
pub fn cache_subfolder(kind: &str) -> Result<PathBuf, Error> {
    let folder = cache_folder()?;
    let subfolder = folder.join(kind);
    if !subfolder.is_dir() {
        trust::create(&folder).map_err(Error::at(&folder))?;
        // Another user may have created the folder first.
        trust::require(&folder)?;
        drop(fs::remove_file(&subfolder));
        trust::create(&subfolder).map_err(Error::at(&subfolder))?;
    }
    trust::make_private(&subfolder).map(|()| subfolder)
}

/// Returns the cached folder that `build` makes for these `contents`, which are all the build's
/// inputs.
///
/// `build` runs only if there is no such folder, or it is damaged. It fills a new one with files,
/// which is then renamed into place, so that concurrent runs never see half a build.
pub fn cached(
    kind: &str,
    contents: &[&str],
    build: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<PathBuf, Error> {
    let (subfolder, name) = (cache_subfolder(kind)?, digest(contents));
    let entry = subfolder.join(&name);
    let is_intact = || inventory::matches(&entry, &name);
    if is_intact() {
        return Ok(entry);
    }
    let _lock = lock_entry(&entry.with_extension("lock"));
    if is_intact() {
        return Ok(entry);
    }
    let scratch = PrivateFolder::new_in(&subfolder)?;
    let draft = scratch.path().join("entry");
    trust::create(&draft).map_err(Error::at(&subfolder))?;
    build(&draft)?;
    inventory::write(&draft, &name).map_err(Error::at(&subfolder))?;
    replace_folder(&draft, &entry, is_intact).map_err(Error::at(&entry))?;
    Ok(entry)
}

/// Takes a lock, so that other runs wait for a build and do not repeat it. The lock only saves
/// time, so a file system without locks does no harm.
fn lock_entry(path: &Path) -> io::Result<(Undo, File)> {
    let postponed = postpone();
    let file = File::options().append(true).create(true).mode(0o600).open(path)?;
    let lock = (Undo::remove(path), file);
    drop(postponed);
    lock.1.lock().map(|()| lock)
}

/// Whether [`cached`] would find its folder, and build nothing.
pub fn is_cached(kind: &str, contents: &[&str]) -> Result<bool, Error> {
    let name = digest(contents);
    Ok(inventory::matches(&cache_subfolder(kind)?.join(&name), &name))
}

pub(crate) fn digest(contents: &[&str]) -> String {
    let mut digest = Sha256::new();
    for part in contents {
        digest.update((part.len() as u64).to_le_bytes());
        digest.update(part);
    }
    hex::encode(&digest.finalize()[..16])
}
