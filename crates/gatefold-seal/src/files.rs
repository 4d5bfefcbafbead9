//! Publishes files by fsync and rename, so that none is ever seen half written.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;

pub(crate) const SECRET: u32 = 0o600;
/// Before the umask.
pub(crate) const PUBLIC: u32 = 0o666;

pub(crate) fn require_absent(path: &Path) -> Result<(), Error> {
    if path.symlink_metadata().is_ok() { Err(Error::Exists(path.to_owned())) } else { Ok(()) }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// How the names of a file's drafts begin.
pub(crate) fn draft_prefix(path: &Path) -> String {
    format!(".{}.draft-", path.file_name().unwrap_or_default().display())
}

/// A hidden file beside `path`, which is removed unless it is published.
pub(crate) fn draft(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(&draft_prefix(path))
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder_of(path))
}

/// Makes the folder's entries outlast a power cut.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    sync_folder(folder_of(path))
}

/// Writes a file in place of any that is there.
pub(crate) fn replace(path: &Path, mode: u32, bytes: &[u8]) -> Result<(), Error> {
    let write =
        |mut draft: NamedTempFile| draft.write_all(bytes).and_then(|()| publish(draft, path));
    draft(path, mode).and_then(write).map_err(Error::at(path))
}

/// Writes a file, unless one is there or appears meanwhile.
pub(crate) fn create(path: &Path, mode: u32, bytes: &[u8]) -> Result<(), Error> {
    let write = |mut draft: NamedTempFile| {
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(path)?;
        sync_folder(folder_of(path))
    };
    draft(path, mode).and_then(write).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => Error::Exists(path.to_owned()),
        _ => Error::at(path)(cause),
    })
}
