//! Seals what a device in software built for a job, so that it can lie in the host's cache.
//!
//! The key comes from the identity and the job's wrapped key. If it came from the design, a host
//! could seal a guess of its own, and recognise the job when that guess needs no build.

use gatefold_format::StreamName;
use zeroize::Zeroizing;

use crate::{Error, Identity, Opener, Sealer, Subkey};

/// Sizes below this all look the same, and so do those between two powers of two.
const LEAST_BYTES: usize = 64 << 10;
const MOST_BYTES: usize = 1 << 30;

/// The key to one job's builds on one device.
pub struct CacheKey(Subkey);

impl CacheKey {
    /// For the job with this wrapped key.
    pub fn new(identity: &Identity, wrapped_key: &[u8]) -> CacheKey {
        CacheKey(Subkey::derive(wrapped_key, &identity.der, &[b"gatefold builds"]))
    }

    fn key(&self, purpose: &[u8], build: &str) -> Subkey {
        Subkey::derive(&[], self.0.bytes(), &[purpose, build.as_bytes()])
    }

    /// A name for a build's file that says nothing of it.
    pub fn name(&self, build: &str) -> String {
        hex::encode(&self.key(b"name", build).bytes()[..16])
    }

    /// That file's contents.
    pub fn seal(&self, build: &str, product: &[u8]) -> Result<Vec<u8>, Error> {
        let length = (product.len() as u64).to_le_bytes();
        let size = (length.len() + product.len()).next_power_of_two().max(LEAST_BYTES);
        let mut padded = Zeroizing::new(Vec::with_capacity(size));
        padded.extend(length.iter().chain(product));
        padded.resize(size, 0);
        let mut sealer =
            Sealer::new(Vec::new(), &self.key(b"seal", build), StreamName::DESIGN, None);
        sealer.write(&padded)?;
        Ok(sealer.finish()?.0)
    }

    /// What was sealed, unless the file is not that build's.
    pub fn open(&self, build: &str, file: impl std::io::Read) -> Option<Vec<u8>> {
        let mut stream = Opener::new(file, &self.key(b"seal", build), StreamName::DESIGN, None);
        let (padded, _) = stream.read(MOST_BYTES).ok()?;
        let (length, rest) = padded.split_first_chunk()?;
        Some(rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?.to_vec())
    }
}
