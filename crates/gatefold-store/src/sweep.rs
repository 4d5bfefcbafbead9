//! Removes the drafts that killed processes left behind. A live process keeps its drafts locked.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use crate::interruption::remove;

/// How the names of a path's drafts begin.
pub(crate) fn draft_prefix(path: &Path) -> String {
    format!(".{}.draft-", path.file_name().unwrap_or_default().display())
}

/// Removes from the folder every unlocked draft of these paths.
pub(crate) fn sweep<'a>(folder: &Path, targets: impl IntoIterator<Item = &'a Path>) {
    let prefixes: BTreeSet<String> = targets.into_iter().map(draft_prefix).collect();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_draft = name.rfind('-').is_some_and(|end| prefixes.contains(&name[..=end]));
        // Opening a pipe would wait for ever.
        if is_draft
            && entry.file_type().is_ok_and(|kind| kind.is_file() || kind.is_dir())
            && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok())
        {
            drop(remove(&entry.path()));
        }
    }
}
