//! Tells which file a path stands for.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

/// As many links in one path as Linux follows.
const MOST_LINKS: usize = 40;

/// Whether these describe one file, under whatever names.
pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

/// The folder that holds a path, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// The absolute path without links or `..`. Unlike for `fs::canonicalize`, neither it nor what a
/// link in it leads to need exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let (mut real, mut links_left) = (PathBuf::new(), MOST_LINKS);
    follow(
        &std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
        &mut real,
        &mut links_left,
    );
    real
}

fn follow(path: &Path, real: &mut PathBuf, links_left: &mut usize) {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => real.push(part),
        }
        if let Some(target) = real.read_link().ok().filter(|_| *links_left > 0) {
            *links_left -= 1;
            real.pop();
            follow(&target, real, links_left);
        }
    }
}
