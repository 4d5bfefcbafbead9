//! Tells whether a run is one that was begun before.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatefold_seal::sha256;

use crate::footprint::Footprint;

/// What two runs must share for one to resume the other.
pub struct Stamp {
    /// A digest of the run plan, and of the folder that its paths start from.
    pub plan: String,
    /// A digest of the versions of this program and of every file that the run reads. There is none
    /// if an input is a pipe.
    pub files: Option<String>,
}

impl Stamp {
    pub fn new(plan_digest: [u8; 32], footprint: &Footprint) -> Result<Stamp> {
        let (folder, program) = (std::env::current_dir()?, std::env::current_exe()?);
        let plan = digest(&format!("{folder:?} {plan_digest:?}"));
        let read = footprint.paths_read().chain([program.as_path()]);
        let files = read.map(versions).collect::<Option<String>>();
        Ok(Stamp { plan, files: files.as_deref().map(digest) })
    }
}

/// The inode, size and times of each file that a path stands for. It includes the ctime, which
/// unlike the mtime no program can set back.
fn versions(path: &Path) -> Option<String> {
    // A missing input is reported when it is read.
    let files = gatefold_input::list(&[path.to_owned()]).unwrap_or_default();
    let version = |file: PathBuf| {
        let it = file.metadata().ok().filter(|it| it.is_file() && file != Path::new("-"))?;
        let times = [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
        Some(format!("{file:?} {} {} {times:?}\n", it.ino(), it.len()))
    };
    files.into_iter().map(version).collect()
}

fn digest(text: &str) -> String {
    hex::encode(&sha256(text.as_bytes())[..16])
}
