//! A job's key, and all that is derived from it.

use aws_lc_rs::{hkdf, rand};
use gatefold_format::Digest;
use gatefold_format::v1::key_file as stored;
use zeroize::Zeroizing;

use crate::{Error, Recipient, sha256};

/// The secret of one job.
pub struct JobKey(stored::JobKey);

/// What a subkey is for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Sealing the design with this digest.
    Design(&'a Digest),
    /// Sealing descriptors for the design with this digest.
    Task(&'a Digest),
    /// Sealing tables and splits.
    Input,
    /// Sealing results.
    Output,
    /// Seeding the worker's hashes.
    Seed,
    /// Giving each pair its reducer.
    Partition,
}

/// A key with one purpose. A clear bundle's subkeys hold no secret.
pub struct Subkey(Option<Zeroizing<[u8; 32]>>);

impl Subkey {
    /// Derives a subkey with HKDF-SHA256.
    pub(crate) fn derive(salt: &[u8], secret: &[u8], info: &[&[u8]]) -> Subkey {
        let mut subkey = Zeroizing::new([0; 32]);
        let extracted = hkdf::Salt::new(hkdf::HKDF_SHA256, salt).extract(secret);
        let expanded = extracted.expand(info, hkdf::HKDF_SHA256);
        expanded.and_then(|bytes| bytes.fill(&mut *subkey)).expect("HKDF can give 32 bytes");
        Subkey(Some(subkey))
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.0.is_none()
    }

    /// The key's bytes. For a clear bundle they are zeros, which is also the key that a clear
    /// mapper uses.
    pub fn bytes(&self) -> &[u8; 32] {
        self.0.as_deref().unwrap_or(&[0; 32])
    }
}

impl JobKey {
    pub(crate) const CLEAR: JobKey =
        JobKey(stored::JobKey { key: [0; 32], salt: [0; 32], clear: true });

    pub(crate) fn is_clear(&self) -> bool {
        self.0.clear
    }

    pub(crate) fn to_stored(&self) -> stored::JobKey {
        self.0.clone()
    }

    /// A fresh key.
    pub fn generate() -> Result<JobKey, Error> {
        let mut fresh = stored::JobKey { key: [0; 32], salt: [0; 32], clear: false };
        rand::fill(&mut fresh.key)?;
        rand::fill(&mut fresh.salt)?;
        Ok(JobKey(fresh))
    }

    /// A design's salted digest.
    pub fn digest(&self, design: &[u8]) -> Digest {
        sha256(&Zeroizing::new([self.0.salt, sha256(design)].concat()))
    }

    /// The subkey for a purpose.
    pub fn subkey(&self, purpose: Purpose) -> Subkey {
        if self.is_clear() {
            return Subkey(None);
        }
        let info: [&[u8]; 2] = match purpose {
            Purpose::Design(digest) => [b"gatefold 1 design", digest],
            Purpose::Task(digest) => [b"gatefold 1 task", digest],
            Purpose::Input => [b"gatefold 1 input", b""],
            Purpose::Output => [b"gatefold 1 output", b""],
            Purpose::Seed => [b"gatefold 1 seed", b""],
            Purpose::Partition => [b"gatefold 1 partition", b""],
        };
        Subkey::derive(&self.0.salt, &self.0.key, &info)
    }

    /// Encrypts the key to one device, bound to the design with this digest.
    pub fn wrap(&self, digest: &Digest, to: &Recipient) -> Result<Vec<u8>, Error> {
        to.encrypt(&Zeroizing::new([self.0.key, self.0.salt, *digest].concat()))
    }

    /// Parses the key and the digest from the payload that [`JobKey::wrap`] encrypted.
    pub(crate) fn parse(payload: &[u8]) -> Option<(JobKey, Digest)> {
        match payload.as_chunks() {
            (&[key, salt, digest], []) => {
                Some((JobKey(stored::JobKey { key, salt, clear: false }), digest))
            }
            _ => None,
        }
    }
}

impl From<stored::JobKey> for JobKey {
    fn from(stored: stored::JobKey) -> JobKey {
        JobKey(stored)
    }
}
