//! Protects a frame with AES-256-GCM-SIV. A clear bundle has only a checksum, against accidental
//! damage.

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, Nonce, UnboundKey};
use gatefold_format::Tag;

use crate::{Error, Subkey};

/// The key alone selects the variant. No byte of a stream does, so a host cannot downgrade it.
pub(crate) enum Cipher {
    Sealed(Box<LessSafeKey>),
    Clear,
}

impl Cipher {
    pub fn new(key: &Subkey) -> Cipher {
        if key.is_clear() {
            return Cipher::Clear;
        }
        let key = UnboundKey::new(&AES_256_GCM_SIV, key.bytes()).expect("a subkey has 256 bits");
        Cipher::Sealed(Box::new(LessSafeKey::new(key)))
    }

    /// Encrypts in place.
    pub fn seal(&self, nonce: Nonce, associated: &[u8], text: &mut [u8]) -> Result<Tag, Error> {
        let Cipher::Sealed(key) = self else { return Ok(checksum(associated, text)) };
        let tag = key.seal_in_place_separate_tag(nonce, Aad::from(associated), text)?;
        tag.as_ref().try_into().map_err(|_| Error::Library)
    }

    /// Decrypts in place, and returns whether the tag verifies.
    pub fn open(&self, nonce: Nonce, associated: &[u8], tag: &Tag, text: &mut [u8]) -> bool {
        let Cipher::Sealed(key) = self else { return checksum(associated, text) == *tag };
        key.open_in_place_separate_tag(nonce, Aad::from(associated), tag, text).is_ok()
    }
}

/// The checksum is a CRC, because a board's processor has no instructions for AES or SHA-256.
fn checksum(associated: &[u8], text: &[u8]) -> Tag {
    let mut crc = crc32fast::Hasher::new();
    crc.update(associated);
    crc.update(text);
    u128::from(crc.finalize()).to_le_bytes()
}
