//! Where outside tools build: in the user's cache, or for a sealed job in a folder that is removed.

use std::env;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::cache::digest;
use crate::{Error, Tool, cached};

const PREFIX: &str = "gatefold-private-";
/// A file that shows a folder to be ours. It is made once the folder is locked.
const MARK: &str = ".gatefold";

/// A place to build.
pub enum Workshop {
    /// The user's cache.
    Shared,
    /// A folder that nobody else can read, and that goes when this does.
    Private(PrivateFolder, Option<Box<dyn Vault>>),
}

/// Keeps a private workshop's products where nobody else can read or change them.
pub trait Vault {
    /// What was kept under the digest of its ingredients.
    fn fetch(&self, digest: &str) -> Option<Vec<u8>>;

    /// Keeps a product, if it can.
    fn keep(&self, digest: &str, product: &[u8]);
}

/// A temporary folder, locked for as long as it is in use.
pub struct PrivateFolder {
    folder: TempDir,
    _lock: File,
}

impl PrivateFolder {
    /// Makes one, and removes any that killed processes left.
    pub fn new() -> Result<PrivateFolder, Error> {
        let parent = env::temp_dir();
        sweep(&parent);
        let make = || {
            let folder = tempfile::Builder::new()
                .prefix(PREFIX)
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(&parent)?;
            let lock = File::open(folder.path())?;
            lock.lock()?;
            File::create(folder.path().join(MARK))?;
            Ok(PrivateFolder { folder, _lock: lock })
        };
        make().map_err(Error::at(&parent))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn sweep(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if entry.path().join(MARK).exists()
            && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            drop(fs::remove_dir_all(entry.path()));
        }
    }
}

impl Workshop {
    /// A new private one.
    pub fn private() -> Result<Workshop, Error> {
        PrivateFolder::new().map(|folder| Workshop::Private(folder, None))
    }

    /// As [`cached`], but the path is that of the file `product`. A private workshop's errors quote
    /// no tool, which could quote the job.
    pub fn cached(
        &self,
        kind: &str,
        contents: &[&str],
        product: &str,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let Workshop::Private(_, vault) = self else {
            return Ok(cached(kind, contents, build)?.join(product));
        };
        let (folder, digest) = (self.scratch()?.keep(), digest(contents));
        let path = folder.join(product);
        if let Some(kept) = vault.as_ref().and_then(|vault| vault.fetch(&digest)) {
            return fs::write(&path, kept).map_err(Error::at(&path)).map(|()| path);
        }
        build(&folder).map_err(|error| match error {
            Error::Failed { program, .. } => Error::Failed {
                program,
                output: "what it printed is withheld, as the job is sealed".to_owned(),
            },
            other => other,
        })?;
        if let Some(vault) = vault {
            vault.keep(&digest, &fs::read(&path).map_err(Error::at(&path))?);
        }
        Ok(path)
    }

    /// A folder for a build's intermediate files.
    pub fn scratch(&self) -> Result<TempDir, Error> {
        let parent = match self {
            Workshop::Shared => env::temp_dir(),
            Workshop::Private(folder, _) => folder.path().to_owned(),
        };
        tempfile::tempdir_in(&parent).map_err(Error::at(&parent))
    }

    /// A command that runs a tool. In a private workshop, it leaves nothing elsewhere.
    pub fn command(&self, tool: Tool) -> Result<Command, Error> {
        let mut command = tool.command()?;
        if let Workshop::Private(folder, _) = self {
            command.env("TMPDIR", folder.path()).env("CCACHE_DISABLE", "1").env("OBJCACHE", "");
        }
        Ok(command)
    }
}
