//! Where outside tools build: in the user's cache, or for a sealed job in a folder that is removed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::digest;
use crate::{Error, PrivateFolder, Tool, cached};

/// A place to build.
pub enum BuildDir {
    /// The user's cache.
    Shared,
    /// A folder that nobody else can read, and that goes when this does.
    Private(PrivateFolder, Option<Box<dyn PrivateCache>>),
}

/// Keeps a private build folder's products where nobody else can read or change them.
pub trait PrivateCache {
    /// What was kept under the digest of its ingredients.
    fn load(&self, digest: &str) -> Option<Vec<u8>>;

    /// Keeps a product, if it can.
    fn store(&self, digest: &str, product: &[u8]);
}

impl BuildDir {
    /// A new private one.
    pub fn private() -> Result<BuildDir, Error> {
        PrivateFolder::new().map(|folder| BuildDir::Private(folder, None))
    }

    /// As [`cached`], but the path is that of the file `product`. A private build folder's errors quote
    /// no tool, which could quote the job.
    pub fn cached(
        &self,
        kind: &str,
        contents: &[&str],
        product: &str,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let BuildDir::Private(own, private_cache) = self else {
            return Ok(cached(kind, contents, build)?.join(product));
        };
        let folder = tempfile::tempdir_in(own.path()).map_err(Error::at(own.path()))?.keep();
        let digest = digest(contents);
        let path = folder.join(product);
        if let Some(kept) =
            private_cache.as_ref().and_then(|private_cache| private_cache.load(&digest))
        {
            return fs::write(&path, kept).map_err(Error::at(&path)).map(|()| path);
        }
        build(&folder).map_err(|error| match error {
            Error::Failed { program, output } => {
                Error::Failed { program, output: withheld(&output) }
            }
            other => other,
        })?;
        if let Some(private_cache) = private_cache {
            private_cache.store(&digest, &fs::read(&path).map_err(Error::at(&path))?);
        }
        Ok(path)
    }

    /// A folder for a build's intermediate files.
    pub fn scratch(&self) -> Result<PrivateFolder, Error> {
        match self {
            BuildDir::Shared => PrivateFolder::new(),
            BuildDir::Private(own, _) => PrivateFolder::new_in(own.path()),
        }
    }

    /// As [`Tool::command_in`]. In a private build folder, it leaves nothing in a compiler's cache.
    pub fn command(&self, tool: Tool, folder: &Path) -> Result<Command, Error> {
        let mut command = tool.command_in(folder)?;
        if let BuildDir::Private(..) = self {
            command.env("CCACHE_DISABLE", "1").env("OBJCACHE", "");
        }
        Ok(command)
    }
}

/// What a host may know of a tool's failure: only that its own disk is to blame.
fn withheld(output: &str) -> String {
    match ["No space left on device", "Disk quota exceeded"].iter().find(|it| output.contains(*it))
    {
        Some(cause) => format!("{cause}, in TMPDIR"),
        None => "what it printed is withheld, as the job is sealed".to_owned(),
    }
}
