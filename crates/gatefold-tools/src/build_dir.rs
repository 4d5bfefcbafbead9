//! Where outside tools build: in the user's cache, or for a sealed job in a folder that is removed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::digest;
use crate::{Error, PrivateFolder, Tool, cache_subfolder, cached, is_cached};

/// A place to build.
pub enum BuildDir {
    /// The user's cache.
    Shared,
    /// A folder that nobody else can read, and that is removed when this value is dropped.
    Private(PrivateFolder, Option<Box<dyn PrivateCache>>),
}

/// Caches a private folder's build products where nobody else can read or change them.
pub trait PrivateCache: Send + Sync {
    /// Returns the product that was stored under this digest of a build's inputs.
    fn load(&self, digest: &str) -> Option<Vec<u8>>;

    /// Stores a product. A failure is ignored, as it only costs another build.
    fn store(&self, digest: &str, product: &[u8]);
}

impl BuildDir {
    /// Creates a private build folder with no cache.
    pub fn private() -> Result<BuildDir, Error> {
        PrivateFolder::new().map(|folder| BuildDir::Private(folder, None))
    }

    /// The cache of a private folder, if it has one.
    pub fn private_cache(&self) -> Option<&dyn PrivateCache> {
        if let BuildDir::Private(_, cache) = self { cache.as_deref() } else { None }
    }

    /// Whether what is built here outlasts the run.
    pub fn has_cache(&self) -> bool {
        !matches!(self, BuildDir::Private(_, None))
    }

    /// Whether [`BuildDir::cached`] would build nothing.
    pub fn is_cached(&self, kind: &str, contents: &[&str]) -> Result<bool, Error> {
        match self {
            BuildDir::Shared => is_cached(kind, contents),
            BuildDir::Private(..) => Ok(self.has_mark(contents)),
        }
    }

    /// Leaves a mark in the cache, for later runs to find with [`BuildDir::has_mark`]. A failure is
    /// ignored, as marks only save time.
    pub fn mark(&self, contents: &[&str]) {
        match self {
            BuildDir::Shared => _ = mark_path(contents).map(File::create_new),
            BuildDir::Private(_, cache) => {
                cache.iter().for_each(|cache| cache.store(&digest(contents), &[]));
            }
        }
    }

    /// Whether the cache has the mark with these contents.
    pub fn has_mark(&self, contents: &[&str]) -> bool {
        match self {
            BuildDir::Shared => mark_path(contents).is_ok_and(|path| path.exists()),
            BuildDir::Private(_, cache) => {
                cache.as_ref().is_some_and(|cache| cache.load(&digest(contents)).is_some())
            }
        }
    }

    /// Like [`cached`], but returns the path of the file `product` in the built folder. In a
    /// private folder, errors leave out a tool's output, which could quote the job.
    pub fn cached(
        &self,
        kind: &str,
        contents: &[&str],
        product: &str,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let BuildDir::Private(private, private_cache) = self else {
            return Ok(cached(kind, contents, build)?.join(product));
        };
        let folder =
            tempfile::tempdir_in(private.path()).map_err(Error::at(private.path()))?.keep();
        let digest = digest(contents);
        let path = folder.join(product);
        if let Some(kept) =
            private_cache.as_ref().and_then(|private_cache| private_cache.load(&digest))
        {
            return fs::write(&path, kept).map_err(Error::at(&path)).map(|()| path);
        }
        build(&folder).map_err(|error| match error {
            Error::Failed { program, output } => Error::Failed { program, output: redact(&output) },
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
            BuildDir::Private(private, _) => PrivateFolder::new_in(private.path()),
        }
    }

    /// Like [`Tool::command_in`]. In a private folder it also disables compiler caches, which would
    /// keep a copy of the job.
    pub fn command(&self, tool: Tool, folder: &Path) -> Result<Command, Error> {
        let mut command = tool.command_in(folder)?;
        if let BuildDir::Private(..) = self {
            command.env("CCACHE_DISABLE", "1").env("OBJCACHE", "");
        }
        Ok(command)
    }
}

fn mark_path(contents: &[&str]) -> Result<PathBuf, Error> {
    Ok(cache_subfolder("marks")?.join(digest(contents)))
}

/// Replaces a failed tool's output. The host may learn only whether its own disk was full.
fn redact(output: &str) -> String {
    match ["No space left on device", "Disk quota exceeded"].iter().find(|it| output.contains(*it))
    {
        Some(cause) => format!("{cause}, in TMPDIR"),
        None => "what it printed is withheld, as the job is sealed".to_owned(),
    }
}
