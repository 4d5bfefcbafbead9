//! Tells whether a run is one that was begun before.

use std::fmt::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatefold_seal::sha256;

use crate::cli::RunArgs;
use crate::footprint::Footprint;

/// These change no task and no result, so a run resumes with other values for them.
const FREE: [&str; 9] =
    ["cluster", "task_timeout", "output", "format", "top", "sort", "plot", "stats", "memory"];

pub struct Stamp {
    /// A digest of the command.
    pub command: String,
    /// One of this program and of every file that the command reads. A pipe has none.
    pub files: Option<String>,
}

impl Stamp {
    pub fn of(args: &RunArgs) -> Result<Stamp> {
        let (folder, is_local) = (std::env::current_dir()?, args.cluster.is_local());
        let mut command = format!("{folder:?} {is_local}");
        for argument in args.given.0.iter().filter(|it| !FREE.contains(&&*it.id)) {
            write!(command, " {} {:?}", argument.id, argument.values)?;
        }
        let (program, footprint) = (std::env::current_exe()?, Footprint::of_run(args));
        let read = footprint.paths_read().chain([program.as_path()]);
        let files = read.map(versions).collect::<Option<String>>();
        Ok(Stamp { command: digest(&command), files: files.as_deref().map(digest) })
    }
}

/// What any change to the files that a path stands for would change. No program can set a file's
/// time of change back, as it can that of modification.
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
