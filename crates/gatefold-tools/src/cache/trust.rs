//! What is in the cache gets loaded as code, so no other user may be able to write there.

use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::process::geteuid;

use crate::Error;

const FOLDER_MODE: u32 = 0o700;

/// Why a file or folder is not the user's alone to write, if it is not.
pub(super) fn objection(found: &Metadata) -> Option<&'static str> {
    objection_of(geteuid().as_raw(), found.uid(), found.gid(), found.mode())
}

fn objection_of(user: u32, owner: u32, group: u32, mode: u32) -> Option<&'static str> {
    if owner != user {
        return Some("another user owns it");
    }
    // Systems that give each user a group of the same number let it write by default.
    let others = if group == user { 0o002 } else { 0o022 };
    (mode & others != 0).then_some("other users can write to it")
}

/// Requires that a folder, if it is there, is the user's alone to write.
pub(super) fn require(folder: &Path) -> Result<(), Error> {
    let objection = folder.metadata().ok().as_ref().and_then(objection);
    objection.map_or(Ok(()), |why| Err(Error::Untrusted(folder.to_owned(), why)))
}

pub(super) fn create(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(FOLDER_MODE).create(folder)
}

/// Whether a folder is there or can be made, is trusted, and takes new files.
pub(super) fn is_usable(folder: &Path) -> bool {
    create(folder).is_ok() && require(folder).is_ok() && tempfile::tempfile_in(folder).is_ok()
}

/// Makes a folder in a place where anyone could have taken its name first, or finds it to be the user's.
pub(super) fn claim(folder: &Path) -> Result<(), Error> {
    create(folder).map_err(|cause| Error::NoCache(folder.to_owned(), cause))?;
    // Whoever owns a link can turn it elsewhere after the check.
    if folder.is_symlink() {
        return Err(Error::Untrusted(folder.to_owned(), "it is a link"));
    }
    require(folder)
}

/// Shuts others out of a folder that Gatefold made, whatever has happened to its mode since.
pub(super) fn close(folder: &Path) -> Result<(), Error> {
    let found = folder.metadata().map_err(Error::at(folder))?;
    if found.uid() == geteuid().as_raw() && found.mode() & 0o777 != FOLDER_MODE {
        fs::set_permissions(folder, Permissions::from_mode(FOLDER_MODE))
            .map_err(Error::at(folder))?;
    }
    require(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_user_and_a_group_of_their_own_may_write() {
        let is_trusted = |owner, group, mode| objection_of(1000, owner, group, mode).is_none();
        assert!(is_trusted(1000, 100, 0o755) && is_trusted(1000, 1000, 0o775));
        assert!(!is_trusted(1000, 100, 0o775) && !is_trusted(1000, 1000, 0o1777));
        assert!(!is_trusted(1001, 1000, 0o700) && !is_trusted(0, 0, 0o755));
    }
}
