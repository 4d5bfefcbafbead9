//! Build products, kept under a digest of all that went into them.
//!
//! The cache has a shelf for each kind of product, and a shelf has a folder for each entry. An entry
//! is used only if `trust` finds that nobody else could have written it, and its `inventory` holds.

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

/// The folder `GATEFOLD_CACHE`, which need not exist; or else `gatefold` in the user's cache folder;
/// or where that cannot be used, the user's own in `TMPDIR`. None is taken that another user could write to.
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
    trust::claim(&folder).map(|()| folder)
}

/// The folder in the cache for one kind of thing, which only the user can enter.
pub fn cache_subfolder(kind: &str) -> Result<PathBuf, Error> {
    let folder = cache_folder()?;
    let shelf = folder.join(kind);
    if !shelf.is_dir() {
        trust::create(&folder).map_err(Error::at(&folder))?;
        // Somebody else may have made it first.
        trust::require(&folder)?;
        drop(fs::remove_file(&shelf));
        trust::create(&shelf).map_err(Error::at(&shelf))?;
    }
    trust::close(&shelf).map(|()| shelf)
}

/// The folder that holds what `build` makes of `contents`.
///
/// `build` runs only if there is no such folder, or it is damaged. It fills a new one with files,
/// which is then renamed into place, so that concurrent runs never see half a build.
pub fn cached(
    kind: &str,
    contents: &[&str],
    build: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<PathBuf, Error> {
    let (shelf, name) = (cache_subfolder(kind)?, digest(contents));
    let entry = shelf.join(&name);
    let is_sound = || inventory::holds(&entry, &name);
    if is_sound() {
        return Ok(entry);
    }
    let _turn = take_turn(&entry.with_extension("lock"));
    if is_sound() {
        return Ok(entry);
    }
    let scratch = PrivateFolder::new_in(&shelf)?;
    let draft = scratch.path().join("entry");
    trust::create(&draft).map_err(Error::at(&shelf))?;
    build(&draft)?;
    inventory::take(&draft, &name).map_err(Error::at(&shelf))?;
    replace_folder(&draft, &entry, is_sound).map_err(Error::at(&entry))?;
    Ok(entry)
}

/// Makes other runs wait for a build, rather than repeat it. It only saves time, so a file system
/// without locks does no harm.
fn take_turn(path: &Path) -> io::Result<(Undo, File)> {
    let postponed = postpone();
    let file = File::options().append(true).create(true).mode(0o600).open(path)?;
    let turn = (Undo::remove(path), file);
    drop(postponed);
    turn.1.lock().map(|()| turn)
}

/// Whether [`cached`] would find its folder, and build nothing.
pub fn is_cached(kind: &str, contents: &[&str]) -> Result<bool, Error> {
    let name = digest(contents);
    Ok(inventory::holds(&cache_subfolder(kind)?.join(&name), &name))
}

pub(crate) fn digest(contents: &[&str]) -> String {
    let mut digest = Sha256::new();
    for part in contents {
        digest.update((part.len() as u64).to_le_bytes());
        digest.update(part);
    }
    hex::encode(&digest.finalize()[..16])
}
