//! Temporary folders that only the user can read.

use std::env;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use gatefold_store::interruption::{Undo, postpone};

use crate::Error;

const PREFIX: &str = "gatefold-private-";
/// A file that shows a folder to be ours. It is made once the folder is locked.
const MARK: &str = ".gatefold";

/// A temporary folder, locked for as long as it is in use.
#[derive(Debug)]
pub struct PrivateFolder {
    path: PathBuf,
    _removal: Undo,
    _lock: File,
}

impl PrivateFolder {
    /// Makes one in `TMPDIR`, and removes any that killed processes left there.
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
            // Where a file system has no locks, a sweep cannot take one either.
            drop(_lock.lock());
            File::create(path.join(MARK))?;
            Ok(PrivateFolder { path, _removal, _lock })
        };
        make().map_err(Error::at(parent))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn sweep(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if entry.path().join(MARK).exists()
            && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            drop(fs::remove_dir_all(entry.path()));
        }
    }
}
