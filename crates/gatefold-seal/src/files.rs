//! Publishes files by fsync and rename, so that none is ever seen half written.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, XattrFlags};
use rustix::io::Errno;
use tempfile::{NamedTempFile, TempDir};

use crate::Error;
use crate::janitor::{Note, note, postpone};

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

/// A hidden file beside its path, which is removed unless it is published.
pub(crate) struct DraftFile {
    file: NamedTempFile,
    path: PathBuf,
    _note: Option<Note>,
}

impl DraftFile {
    pub fn new(path: &Path, mode: u32) -> Result<DraftFile, Error> {
        let _postponed = postpone();
        let file = tempfile::Builder::new()
            .prefix(&draft_prefix(path))
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder_of(path))
            .map_err(Error::at(path))?;
        // Where a file system has no locks, a sweep cannot take one either.
        drop(file.as_file().try_lock());
        Ok(DraftFile { _note: note(file.path()), file, path: path.to_owned() })
    }

    /// One that is ready to be published.
    pub fn of(path: &Path, mode: u32, bytes: &[u8]) -> Result<DraftFile, Error> {
        DraftFile::new(path, mode)?.end_with(bytes)
    }

    /// Adds the last bytes, and waits for the disk.
    pub fn end_with(self, bytes: &[u8]) -> Result<DraftFile, Error> {
        let mut file = self.file.as_file();
        file.write_all(bytes).and_then(|()| file.sync_all()).map_err(Error::at(&self.path))?;
        Ok(self)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Gives it an extended attribute, which only some file systems keep.
    pub fn label(&self, name: &str, value: &[u8]) {
        _ = rustix::fs::fsetxattr(self.file.as_file(), name, value, XattrFlags::empty());
    }

    /// Takes the place of any file or link that is there. [`sync_folder`] follows.
    pub fn replace(self) -> Result<(), Error> {
        self.file
            .persist(&self.path)
            .map(drop)
            .map_err(|failed| Error::at(&self.path)(failed.error))
    }

    /// Publishes a key, unless a file is there, together with what `other` publishes. Alone the key
    /// would be of no use, and would block a second try.
    pub fn create_with(self, other: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let (_postponed, path) = (postpone(), self.path.clone());
        self.create()?;
        other().inspect_err(|_| drop(fs::remove_file(path)))
    }

    /// Publishes it, unless a file is there.
    pub fn create(self) -> Result<(), Error> {
        self.file.persist_noclobber(&self.path).map_err(|failed| match failed.error.kind() {
            io::ErrorKind::AlreadyExists => Error::Exists(self.path.clone()),
            _ => Error::at(&self.path)(failed.error),
        })?;
        sync_folder(folder_of(&self.path)).map_err(Error::at(&self.path))
    }
}

impl Write for DraftFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // `NamedTempFile` would name the draft in its errors.
        self.file.as_file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A hidden folder beside a path, which is removed unless it is renamed.
pub(crate) struct DraftFolder {
    folder: TempDir,
    _note: Option<Note>,
    /// Keeps a sweep away from it.
    _lock: File,
}

impl DraftFolder {
    /// Makes one with these folders in it, and removes any that killed processes left.
    pub fn new(path: &Path, inner: &[&str]) -> io::Result<DraftFolder> {
        fs::create_dir_all(folder_of(path))?;
        sweep(folder_of(path), &[draft_prefix(path)].into());
        let _postponed = postpone();
        let folder = tempfile::Builder::new()
            .prefix(&draft_prefix(path))
            .permissions(Permissions::from_mode(0o777))
            .tempdir_in(folder_of(path))?;
        let _lock = File::open(folder.path())?;
        drop(_lock.try_lock());
        inner.iter().try_for_each(|name| fs::create_dir(folder.path().join(name)))?;
        Ok(DraftFolder { _note: note(folder.path()), folder, _lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a new file into it. [`sync_files`] follows.
    pub fn put(&self, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        let path = self.path().join(name);
        File::create_new(&path)?.write_all(bytes).map(|()| path)
    }
}

/// Opens a folder to write into, which is made if need be. It may come from a host, and so is refused
/// if it is a link, which could lead anywhere.
pub(crate) fn open_within(folder: &Path) -> Result<File, Error> {
    // Many ways of copying a folder leave out its empty folders.
    if folder.symlink_metadata().is_err() {
        fs::create_dir(folder).map_err(Error::at(folder))?;
    }
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    rustix::fs::open(folder, flags, Mode::empty()).map(File::from).map_err(|cause| match cause {
        Errno::NOTDIR | Errno::LOOP => {
            let why = "it is a link or a file, and must be a folder of the bundle's own";
            Error::Manifest(folder.to_owned(), why.to_owned())
        }
        _ => Error::at(folder)(cause.into()),
    })
}

/// Moves all of a folder's files into an open folder, and waits for the disk.
pub(crate) fn move_files(from: &Path, to: &File) -> io::Result<()> {
    for file in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        rustix::fs::renameat(CWD, file.path(), to, file.file_name())?;
    }
    to.sync_all()
}

/// Removes the drafts with these prefixes that no process has locked.
pub(crate) fn sweep(folder: &Path, prefixes: &BTreeSet<String>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_draft = name.rfind('-').is_some_and(|end| prefixes.contains(&name[..=end]));
        // Opening a pipe would wait for ever.
        let Some(kind) =
            entry.file_type().ok().filter(|kind| is_draft && (kind.is_file() || kind.is_dir()))
        else {
            continue;
        };
        if File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok()) {
            drop(if kind.is_dir() {
                fs::remove_dir_all(entry.path())
            } else {
                fs::remove_file(entry.path())
            });
        }
    }
}

/// Makes the folder's entries outlast a power cut.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Makes files of one file system, and their names, outlast a power cut.
pub(crate) fn sync_files(paths: &[PathBuf]) -> io::Result<()> {
    // Each would wait for the disk in turn, which for 10,000 tasks takes minutes.
    #[cfg(target_os = "linux")]
    if paths.len() > 100 {
        return Ok(rustix::fs::syncfs(File::open(&paths[0])?)?);
    }
    paths.iter().try_for_each(|path| File::open(path)?.sync_all())?;
    BTreeSet::from_iter(paths.iter().map(|path| folder_of(path)))
        .into_iter()
        .try_for_each(sync_folder)
}
