//! Remembers which files in a user's folder were generated, so that only those are ever replaced.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use sha2::{Digest, Sha256};

/// The list, in the format of `sha256sum`.
const LIST: &str = ".gatefold-build";

pub(crate) struct Generated {
    folder: PathBuf,
    /// The digest of each file as it was written, by its path within the folder.
    digests: BTreeMap<String, String>,
    /// The digests of the files that are still drafts.
    added: BTreeMap<String, String>,
}

impl Generated {
    /// Reads the folder's list. Where there is none, every file is the user's.
    pub fn of(folder: &Path) -> Generated {
        let list = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
        let entries = list.lines().filter_map(|line| line.split_once("  "));
        let digests = entries.map(|(digest, name)| (name.to_owned(), digest.to_owned())).collect();
        Generated { folder: folder.to_owned(), digests, added: BTreeMap::new() }
    }

    /// Fails if a file is there that was not generated, or has been edited since.
    pub fn require_room(&self, path: &Path) -> io::Result<()> {
        let whose = match self.digests.get(&self.name(path)) {
            _ if !path.exists() => return Ok(()),
            Some(known) if path.is_file() && *known == digest(path)? => return Ok(()),
            Some(_) => "it was changed since `build` wrote it",
            None => "`build` has no record of writing it",
        };
        Err(io::Error::other(format!(
            "{whose}, and it would be overwritten; move it away, or give `-o` another folder"
        )))
    }

    /// Notes that `path` is to get the contents of `draft`.
    pub fn add(&mut self, path: &Path, draft: &Path) -> io::Result<()> {
        self.added.insert(self.name(path), digest(draft)?);
        Ok(())
    }

    /// The list's path and its text.
    pub fn into_list(mut self) -> (PathBuf, String) {
        self.digests.append(&mut self.added);
        let lines = self.digests.iter().map(|(name, digest)| format!("{digest}  {name}\n"));
        (self.folder.join(LIST), lines.collect())
    }

    fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder).unwrap_or(path).display().to_string()
    }
}

fn digest(path: &Path) -> io::Result<String> {
    Ok(hex::encode(Sha256::digest(fs::read(path)?)))
}
