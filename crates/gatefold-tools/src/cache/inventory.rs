//! The inventory of a cache entry: a list of its files, with their sizes and checksums.
//!
//! It detects accidents, such as a power cut or a program that deletes old files. It is checked at
//! every use, because loading a truncated library would end the process with a bus error.

use std::fs::{self, DirEntry, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::trust;

const INVENTORY: &str = "inventory";

/// Makes the files of a new entry private, and writes their inventory.
pub(super) fn write(folder: &Path, name: &str) -> io::Result<()> {
    fs::write(folder.join(INVENTORY), "")?;
    for file in files(folder)? {
        fs::set_permissions(file.path(), Permissions::from_mode(0o600))?;
    }
    fs::write(folder.join(INVENTORY), list(folder, name)?)
}

/// Whether the folder is the entry with this name, unchanged since it was built.
pub(super) fn matches(folder: &Path, name: &str) -> bool {
    let is_same =
        |now: String| fs::read(folder.join(INVENTORY)).is_ok_and(|it| it == now.as_bytes());
    folder.symlink_metadata().is_ok_and(|found| trust::distrust_reason(&found).is_none())
        && list(folder, name).is_ok_and(is_same)
}

fn list(folder: &Path, name: &str) -> io::Result<String> {
    let mut lines = format!("{name}\n");
    for file in files(folder)? {
        let found = file.metadata()?;
        // Reading a pipe would wait for ever.
        if !found.is_file() || trust::distrust_reason(&found).is_some() {
            return Err(io::Error::other("a build may leave only private files"));
        }
        if file.file_name() != INVENTORY {
            let checksum = crc32fast::hash(&fs::read(file.path())?);
            lines += &format!("{checksum:08x} {} {}\n", found.len(), file.file_name().display());
        }
    }
    Ok(lines)
}

fn files(folder: &Path) -> io::Result<Vec<DirEntry>> {
    let mut files = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    files.sort_by_key(DirEntry::file_name);
    Ok(files)
}
