//! Publishes a folder by filling a hidden draft and renaming it, or by moving its files.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags};
use rustix::io::Errno;

use crate::interruption::{Undo, postpone, remove};
use crate::sweep::{draft_prefix, sweep};
use crate::{folder_of, sync_folder};

/// A hidden folder beside its target. It is removed unless it is published.
pub struct DraftFolder {
    path: PathBuf,
    target: PathBuf,
    _removal: Undo,
    /// Keeps a sweep away from it.
    _lock: File,
}

/// A folder that files are moved into. Once it is open, no link can take its place.
pub struct OpenFolder(File);

impl DraftFolder {
    /// Makes one with these folders in it, and removes any that killed processes left.
    pub fn new(target: &Path, inner: &[&str]) -> io::Result<DraftFolder> {
        let parent = folder_of(target);
        fs::create_dir_all(parent)?;
        sweep(parent, [target]);
        let _postponed = postpone();
        let path = tempfile::Builder::new()
            .prefix(&draft_prefix(target))
            .permissions(Permissions::from_mode(0o777))
            .tempdir_in(parent)?
            .keep();
        let (_removal, _lock) = (Undo::remove(&path), File::open(&path)?);
        drop(_lock.try_lock());
        inner.iter().try_for_each(|name| fs::create_dir(path.join(name)))?;
        Ok(DraftFolder { path, target: target.to_owned(), _removal, _lock })
    }

    /// Where the draft is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a new file into it, and returns the path to give to [`crate::sync_files`].
    pub fn put(&self, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        let path = self.path.join(name);
        File::create_new(&path)?.write_all(bytes).map(|()| path)
    }

    /// Renames it to its target, which must be absent or an empty folder.
    pub fn publish(self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)
    }

    /// Moves one of its files into a folder under the same name, and waits for the disk.
    pub fn publish_file(&self, name: &str, folder: &Path) -> io::Result<()> {
        fs::rename(self.path.join(name), folder.join(name))?;
        sync_folder(folder)
    }

    /// Moves all files of one of its inner folders into another folder, and waits for the disk.
    pub fn publish_files(&self, inner: &str, OpenFolder(folder): &OpenFolder) -> io::Result<()> {
        for file in fs::read_dir(self.path.join(inner))?.collect::<io::Result<Vec<_>>>()? {
            rustix::fs::renameat(CWD, file.path(), folder, file.file_name())?;
        }
        folder.sync_all()
    }
}

impl OpenFolder {
    /// Opens a folder, which is made if need be. Returns `None` if a file has its name, or a link,
    /// which could lead anywhere.
    pub fn new(path: &Path) -> io::Result<Option<OpenFolder>> {
        // Many ways of copying a folder leave out its empty folders.
        if path.symlink_metadata().is_err() {
            fs::create_dir(path)?;
        }
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        match rustix::fs::open(path, flags, Mode::empty()) {
            Err(Errno::NOTDIR | Errno::LOOP) => Ok(None),
            opened => Ok(Some(OpenFolder(opened?.into()))),
        }
    }
}

/// Renames a finished folder to `target`. Whatever is in the way is removed, unless `is_sound` finds
/// that it is just as good: another process may have published it, and may be reading it.
pub fn replace_folder(
    finished: &Path,
    target: &Path,
    is_sound: impl Fn() -> bool,
) -> io::Result<()> {
    let publish = || fs::rename(finished, target);
    if publish().is_ok() || is_sound() {
        return Ok(());
    }
    remove(target).and_then(|()| publish()).or_else(|cause| is_sound().then_some(()).ok_or(cause))
}
