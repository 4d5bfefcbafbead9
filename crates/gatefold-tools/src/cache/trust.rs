//! Checks that no other user can write to the cache, because its contents are loaded as code.

use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::process::geteuid;

use crate::Error;

const FOLDER_MODE: u32 = 0o700;

/// Returns the reason why someone else could write to a file or folder, or `None` if only the user
/// can.
pub(super) fn distrust_reason(found: &Metadata) -> Option<&'static str> {
    distrust_reason_for(geteuid().as_raw(), found.uid(), found.gid(), found.mode())
}

fn distrust_reason_for(user: u32, owner: u32, group: u32, mode: u32) -> Option<&'static str> {
    if owner != user {
        return Some("another user owns it");
    }
    // Many systems give each user a private group with the user's number, and make files writable
    // by it.
    let others = if group == user { 0o002 } else { 0o022 };
    (mode & others != 0).then_some("other users can write to it")
}

/// Fails if the folder exists and another user could write to it.
pub(super) fn require(folder: &Path) -> Result<(), Error> {
    let reason = folder.metadata().ok().as_ref().and_then(distrust_reason);
    reason.map_or(Ok(()), |why| Err(Error::Untrusted(folder.to_owned(), why)))
}

pub(super) fn create(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(FOLDER_MODE).create(folder)
}

/// Whether a folder exists or can be created, is trusted, and accepts new files.
pub(super) fn is_usable(folder: &Path) -> bool {
    create(folder).is_ok() && require(folder).is_ok() && tempfile::tempfile_in(folder).is_ok()
}

/// Creates a folder in a shared place such as `/tmp`, where another user could have created it
/// first, and checks that it is the user's.
pub(super) fn create_in_shared_folder(folder: &Path) -> Result<(), Error> {
    create(folder).map_err(|cause| Error::NoCache(folder.to_owned(), cause))?;
    // The owner of a symbolic link could redirect it after the check.
    if folder.is_symlink() {
        return Err(Error::Untrusted(folder.to_owned(), "it is a link"));
    }
    require(folder)
}

/// Restores the private mode of a folder that Gatefold created, in case it was changed.
pub(super) fn make_private(folder: &Path) -> Result<(), Error> {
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
        let is_trusted =
            |owner, group, mode| distrust_reason_for(1000, owner, group, mode).is_none();
        assert!(is_trusted(1000, 100, 0o755) && is_trusted(1000, 1000, 0o775));
        assert!(!is_trusted(1000, 100, 0o775) && !is_trusted(1000, 1000, 0o1777));
        assert!(!is_trusted(1001, 1000, 0o700) && !is_trusted(0, 0, 0o755));
    }
}
