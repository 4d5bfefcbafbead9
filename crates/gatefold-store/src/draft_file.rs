//! Publishes a file by writing a hidden draft, syncing it and renaming it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::interruption::{Undo, postpone};
use crate::sweep::draft_prefix;
use crate::{folder_of, sync_folder};

/// The mode of a file that only the user can read.
pub const SECRET_MODE: u32 = 0o600;
/// The mode of any other file, before the umask.
pub const PUBLIC_MODE: u32 = 0o666;

/// A hidden file that is being written beside its target. It is removed unless it is published.
pub struct DraftFile {
    pub(crate) name: SyncedFile,
    pub(crate) file: File,
}

/// A draft that is whole and on the disk, and has yet to be given its target's name.
pub struct SyncedFile {
    pub(crate) path: TempPath,
    pub(crate) target: PathBuf,
    _removal: Undo,
}

impl DraftFile {
    /// Starts a draft that is named after its target, so that a later run can sweep it away.
    pub fn new(target: &Path, mode: u32) -> io::Result<DraftFile> {
        DraftFile::with_prefix(target, &draft_prefix(target), mode)
    }

    pub(crate) fn with_prefix(target: &Path, prefix: &str, mode: u32) -> io::Result<DraftFile> {
        let _postponed = postpone();
        // `tempfile_in` would name the draft in its errors, where users expect the target.
        let create =
            |draft: &Path| File::options().write(true).create_new(true).mode(mode).open(draft);
        let draft = tempfile::Builder::new().prefix(prefix).make_in(folder_of(target), create)?;
        let (file, path) = draft.into_parts();
        // Where a file system has no locks, a sweep cannot take one either.
        drop(file.try_lock());
        let name = SyncedFile { _removal: Undo::remove(&*path), path, target: target.to_owned() };
        Ok(DraftFile { name, file })
    }

    /// Waits for the disk, and closes the file.
    pub fn sync(self) -> io::Result<SyncedFile> {
        self.file.sync_all().map(|()| self.name)
    }
}

impl Write for DraftFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl SyncedFile {
    /// Writes a draft with these contents.
    pub fn new(target: &Path, mode: u32, bytes: &[u8]) -> io::Result<SyncedFile> {
        let mut draft = DraftFile::new(target, mode)?;
        draft.write_all(bytes)?;
        draft.sync()
    }

    /// Publishes it in place of any file or link that is there. The new name survives a power cut
    /// only after [`sync_folder`].
    pub fn replace(self) -> io::Result<()> {
        Ok(self.path.persist(&self.target)?)
    }

    /// Publishes it, or fails with [`io::ErrorKind::AlreadyExists`] if its name is taken.
    pub fn create(self) -> io::Result<()> {
        self.path.persist_noclobber(&self.target)?;
        sync_folder(folder_of(&self.target))
    }

    /// Does as [`SyncedFile::create`] and then calls `publish_other`. If that fails, the file is
    /// removed again and the inner result has the error, so that both appear or neither does.
    pub fn create_with<E>(
        self,
        publish_other: impl FnOnce() -> Result<(), E>,
    ) -> io::Result<Result<(), E>> {
        let (_postponed, target) = (postpone(), self.target.clone());
        self.create()?;
        Ok(publish_other().inspect_err(|_| drop(fs::remove_file(target))))
    }
}
