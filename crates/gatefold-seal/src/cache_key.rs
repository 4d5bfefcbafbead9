//! Seals the native code that a software device built for a job, so that it can be kept in the
//! host's cache.
//!
//! The key is derived from the identity and the job's wrapped key. If it were derived from the
//! design, a host could seal a job of its own as a guess, and know that the guess was right when it
//! needed no build.

use gatefold_format::StreamName;
use zeroize::Zeroizing;

use crate::{Error, Opener, Sealer, Subkey};

/// Products are padded to a power of two, and to at least this size, to hide their exact length.
const MIN_BYTES: usize = 64 << 10;
const MAX_BYTES: usize = 1 << 30;

/// The key to one job's builds on one device.
pub struct CacheKey(Subkey);

impl CacheKey {
    /// Derives the cache key for the job with this wrapped key. The secret is the device's private
    /// key, in any encoding.
    pub fn new(secret: &[u8], wrapped_key: &[u8]) -> CacheKey {
        CacheKey(Subkey::derive(wrapped_key, secret, &[b"gatefold builds"]))
    }

    fn key(&self, purpose: &[u8], build: &str) -> Subkey {
        Subkey::derive(&[], self.0.bytes(), &[purpose, build.as_bytes()])
    }

    /// A file name for a build, which reveals nothing about it.
    pub fn name(&self, build: &str) -> String {
        hex::encode(&self.key(b"name", build).bytes()[..16])
    }

    /// Pads and seals a build's product, to make the contents of its file.
    pub fn seal(&self, build: &str, product: &[u8]) -> Result<Vec<u8>, Error> {
        let length = (product.len() as u64).to_le_bytes();
        let size = (length.len() + product.len()).next_power_of_two().max(MIN_BYTES);
        let mut padded = Zeroizing::new(Vec::with_capacity(size));
        padded.extend(length.iter().chain(product));
        padded.resize(size, 0);
        let mut sealer =
            Sealer::new(Vec::new(), &self.key(b"seal", build), StreamName::DESIGN, None);
        sealer.write(&padded)?;
        Ok(sealer.finish()?.0)
    }

    /// Opens a file that `seal` made, or returns `None` if it is damaged or belongs to another
    /// build.
    pub fn open(&self, build: &str, file: impl std::io::Read) -> Option<Vec<u8>> {
        let mut stream = Opener::new(file, &self.key(b"seal", build), StreamName::DESIGN, None);
        let (padded, _) = stream.read(MAX_BYTES).ok()?;
        let (length, rest) = padded.split_first_chunk()?;
        Some(rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?.to_vec())
    }
}
