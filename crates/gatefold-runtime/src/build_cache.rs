//! Keeps sealed jobs' builds and keys in the cache, sealed, for their other tasks and rounds.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::Result;
use gatefold_seal::{CacheKey, Identity};
use gatefold_store::Outputs;
use gatefold_store::interruption::Undo;
use gatefold_tools::{PrivateCache, cache_subfolder};

const SHELF: &str = "sealed";
/// Every job has builds of its own, so old ones must go.
const MOST_BUILDS: usize = 64;

/// What becomes of a sealed job's native code or simulator.
#[derive(Clone, Copy, PartialEq)]
pub enum BuildCaching {
    /// They are sealed into the cache, for the job's other tasks and rounds.
    PerJob,
    /// Simulators are sealed into the cache for any job of this identity. That shows which jobs
    /// have the same design, so it is only for an owner who is the host too.
    PerIdentity,
    Off,
}

impl BuildCaching {
    /// The cache for the job that has this wrapped key.
    pub fn cache(self, identity: &Identity, wrapped_key: &[u8]) -> Option<Box<dyn PrivateCache>> {
        let job = match self {
            BuildCaching::PerJob => wrapped_key,
            BuildCaching::PerIdentity => &[],
            BuildCaching::Off => return None,
        };
        Some(Box::new(Cached::new(identity.der(), job)))
    }
}

/// One job's part of the cache.
pub struct Cached(CacheKey);

impl Cached {
    /// The secret is a device's private key, in any encoding.
    pub fn new(secret: &[u8], wrapped_key: &[u8]) -> Cached {
        Cached(CacheKey::new(secret, wrapped_key))
    }

    /// A folder that the job's confined process has as its whole cache. Nothing else reads from it.
    pub fn folder(&self) -> Result<PathBuf> {
        Ok(cache_subfolder(&format!("{SHELF}/{}", self.0.name("folder")))?)
    }

    fn write(&self, digest: &str, product: &[u8]) -> Result<()> {
        let (folder, mut outputs) = (cache_subfolder(SHELF)?, Outputs::default());
        outputs.write_private(&folder.join(self.0.name(digest)), &self.0.seal(digest, product)?)?;
        outputs.publish()?;
        let mut builds: Vec<_> = fs::read_dir(&folder)?.flatten().collect();
        builds.sort_by_cached_key(|build| {
            Reverse(build.metadata().and_then(|file| file.modified()).ok())
        });
        builds.iter().skip(MOST_BUILDS).for_each(|old| drop(Undo::remove(old.path())));
        Ok(())
    }
}

impl PrivateCache for Cached {
    fn load(&self, digest: &str) -> Option<Vec<u8>> {
        let path = cache_subfolder(SHELF).ok()?.join(self.0.name(digest));
        let file = path.is_file().then(|| File::open(&path).ok())??;
        self.0.open(digest, BufReader::new(file))
    }

    fn store(&self, digest: &str, product: &[u8]) {
        // Without the cache, the next task only takes longer.
        drop(self.write(digest, product));
    }
}
