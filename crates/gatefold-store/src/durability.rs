//! Makes files survive a power cut.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::folder_of;

/// Makes the folder's entries survive a power cut.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Makes files of one file system, and their names, survive a power cut.
pub fn sync_files(paths: &[PathBuf]) -> io::Result<()> {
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
