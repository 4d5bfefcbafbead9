//! What the engines must compute, by `aws-lc-rs` and docs/reference/format.md.

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::cipher::{AES_256, EncryptingKey, UnboundCipherKey};

pub const FRAME_BYTES: usize = 4096;
/// A full frame with its header and tag.
pub const SEALED_FRAME_BYTES: usize = FRAME_BYTES + 32;
pub const MOST_FRAMES: u32 = 1 << 24;

pub fn aes(key: &[u8], blocks: &[u8]) -> Vec<u8> {
    let key = EncryptingKey::ecb(UnboundCipherKey::new(&AES_256, key).unwrap()).unwrap();
    let mut blocks = blocks.to_vec();
    key.encrypt(&mut blocks).unwrap();
    blocks
}

/// The ciphertext, and then the tag.
pub fn seal(key: &[u8], nonce: &[u8], associated: &[u8], plaintext: &[u8]) -> Vec<u8> {
    let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM_SIV, key).unwrap());
    let nonce = Nonce::try_assume_unique_for_key(nonce).unwrap();
    let mut sealed = plaintext.to_vec();
    key.seal_in_place_append_tag(nonce, Aad::from(associated), &mut sealed).unwrap();
    sealed
}

pub fn padded(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes.resize(bytes.len().next_multiple_of(16), 0);
    bytes
}

/// Plaintext lengths at the edges of a block, of a batch of blocks, and of a frame.
pub fn lengths(units: usize) -> Vec<usize> {
    let edges = [16, 16 * units, 32 * units, FRAME_BYTES, 2 * FRAME_BYTES];
    let near = edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]);
    near.chain([1, FRAME_BYTES - 16, 7 * FRAME_BYTES + 100, 2]).collect()
}

#[derive(Clone)]
pub struct Stream {
    pub key: Vec<u8>,
    pub name: Vec<u8>,
    /// For a chained stream, the tag that its first frame binds. Otherwise empty.
    pub link: Vec<u8>,
    pub plaintext: Vec<u8>,
}

impl Stream {
    pub fn header(&self, index: u32, length: usize, last: bool) -> Vec<u8> {
        let length = (length as u16).to_le_bytes();
        [&self.name[..], &index.to_le_bytes(), &length, &[last.into(), 0]].concat()
    }

    /// A frame whose tag verifies, whatever its header says.
    pub fn frame(&self, header: &[u8], link: &[u8], plaintext: &[u8]) -> Vec<u8> {
        let nonce = [&self.name[..1], &[0], &self.name[2..], &[0; 4]].concat();
        let sealed = seal(&self.key, &nonce, &[header, link].concat(), plaintext);
        let (ciphertext, tag) = sealed.split_at(plaintext.len());
        padded(&[header, tag, ciphertext].concat())
    }

    /// All the frames, numbered from `first`.
    pub fn frames(&self, first: u32) -> Vec<u8> {
        let (mut frames, mut link) = (Vec::new(), self.link.clone());
        let end = first + self.plaintext.len().div_ceil(FRAME_BYTES) as u32;
        for (index, plaintext) in (first..).zip(self.plaintext.chunks(FRAME_BYTES)) {
            let header = self.header(index, plaintext.len(), index + 1 == end);
            let frame = self.frame(&header, &link, plaintext);
            link = frame[16..][..link.len()].to_vec();
            frames.extend(frame);
        }
        frames
    }
}
