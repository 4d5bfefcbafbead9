//! Sealed jobs, with the owner and the host as separate commands.

mod accidents;
mod confinement;
mod hostile;
mod jobs;
mod rounds;
mod sandbox;
mod secrecy;
mod separate;
mod server;
mod stored;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Folder, Ran};

const DEVICES: [&str; 2] = ["--on cpu", "--on sim"];
pub const EXEC: &str = "exec bundle --identity device/identity.key -o results";
pub const OPEN: &str = "open results --key job.key";

impl Folder {
    /// One with an identity in `device`, of the size that simulates soonest.
    pub fn with_device(files: &[(&str, &str)]) -> Folder {
        let folder = Folder::with(files);
        folder.gatefold("provision -o device --bits 2048").ok();
        folder
    }

    /// Seals into `bundle` and `job.key`.
    #[track_caller]
    pub fn seal(&self, job: &str) {
        self.gatefold(&format!("seal {job} --to device/identity.pub --key job.key -o bundle")).ok();
    }

    fn exec(&self, flags: &str) -> Ran {
        self.gatefold(&format!("{EXEC} {flags}"))
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Every file below a folder, hidden ones too.
    pub fn files(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        files_below(&self.path(name))
    }

    /// Makes a folder hold just these files.
    fn restore(&self, name: &str, files: &BTreeMap<PathBuf, Vec<u8>>) {
        self.remove(name);
        fs::create_dir(self.path(name)).unwrap();
        for (path, bytes) in files {
            self.write(&format!("{name}/{}", path.display()), bytes);
        }
    }

    pub fn remove(&self, name: &str) {
        let path = self.path(name);
        drop(fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)));
    }
}

fn files_below(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root).into_iter().flatten();
    let read = |entry: walkdir::DirEntry| {
        Some((entry.path().strip_prefix(root).ok()?.to_owned(), fs::read(entry.path()).ok()?))
    };
    entries.filter_map(read).collect()
}

/// Points in three loose groups, which k-means needs a few rounds for.
pub fn points(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let row = |at: u32| format!("{},{}\n", at % 3 * 40 + rng.u32(..100), rng.u32(..100));
    "x,y\n".to_owned() + &(0..300).map(row).collect::<String>()
}
