//! Temporary folders that only the user can read.

use std::env;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use gatefold_store::interruption::{Undo, postpone};

use crate::Error;

const PREFIX: &str = "gatefold-private-";
/// A marker file that identifies a folder as Gatefold's. It is created only after the folder is
/// locked, so that a sweep never removes a new folder.
const MARKER: &str = ".gatefold";

/// A temporary folder, locked for as long as it is in use.
#[derive(Debug)]
pub struct PrivateFolder {
    path: PathBuf,
    _removal: Undo,
    _lock: File,
}

impl PrivateFolder {
    /// Creates a folder in `TMPDIR`, and removes any that killed processes left there.
    pub fn new() -> Result<PrivateFolder, Error> {
        PrivateFolder::new_in(&env::temp_dir())
    }

    pub(crate) fn new_in(parent: &Path) -> Result<PrivateFolder, Error> {
        sweep(parent);
        let make = || {
            let _postponed = postpone();
            let mut builder = tempfile::Builder::new();
            builder.prefix(PREFIX).permissions(Permissions::from_mode(0o700));
            let path = builder.tempdir_in(parent)?.keep();
            let (_removal, _lock) = (Undo::remove(&path), File::open(&path)?);
            // A failure is harmless: on a file system without locks, a sweep cannot take the lock
            // either.
            drop(_lock.lock());
            File::create(path.join(MARKER))?;
            Ok(PrivateFolder { path, _removal, _lock })
        };
        make().map_err(Error::at(parent))
    }

    /// The folder's path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Removes the private folders in `parent` that no running process has locked.
fn sweep(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if entry.path().join(MARKER).exists()
            && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            drop(fs::remove_dir_all(entry.path()));
        }
    }
}
