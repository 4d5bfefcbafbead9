//! Seals and verifies single frames.

use std::io::Write;
use std::sync::Arc;

use aws_lc_rs::aead::Nonce;
use gatefold_format::{BLOCK_BYTES, FRAME_BYTES, MAX_FRAMES, StreamName, Tag};

use crate::cipher::Cipher;
use crate::{Cause, Error, Subkey};

type Block = [u8; BLOCK_BYTES];

/// The bytes of a frame's header and tag.
pub(crate) const PREFIX_BYTES: usize = 2 * BLOCK_BYTES;
/// The stored size of every frame but a stream's last.
pub(crate) const FULL_FRAME_BYTES: usize = PREFIX_BYTES + FRAME_BYTES;

/// A sealer's or an opener's position in its stream, with the stream's cipher.
pub(crate) struct Position {
    cipher: Arc<Cipher>,
    pub(crate) name: StreamName,
    index: u32,
    /// In a chained stream, the previous tag, which the next frame authenticates.
    link: Option<Tag>,
}

impl Position {
    pub(crate) fn start(key: &Subkey, name: StreamName, link: Option<Tag>) -> Position {
        Position { cipher: Arc::new(Cipher::new(key)), name, index: 0, link }
    }

    /// Moves on past some frames, and returns the position of the first of them. Whoever takes that
    /// must use it for those frames alone, so that no index is used twice.
    pub(crate) fn reserve(&mut self, frames: usize) -> Position {
        assert!(self.link.is_none(), "the frames of a chained stream depend on each other");
        let first = Position { cipher: self.cipher.clone(), ..*self };
        self.index = (self.index as usize).saturating_add(frames).min(MAX_FRAMES as usize) as u32;
        first
    }

    fn header(&self, length: usize, last: bool) -> Block {
        let name = u128::from(u64::from_le_bytes(self.name.bytes()));
        let (index, length, last) = (u128::from(self.index), length as u128, u128::from(last));
        (name | index << 64 | length << 96 | last << 112).to_le_bytes()
    }

    /// All the streams that a task sends share one nonce, so that hardware derives its keys only
    /// once. docs/reference/threat-model.md says what that costs.
    fn nonce(&self) -> Nonce {
        let mut nonce = [0; 12];
        nonce[..8].copy_from_slice(&StreamName { part: 0, ..self.name }.bytes());
        Nonce::assume_unique_for_key(nonce)
    }

    fn associated(&self, header: Block) -> Vec<u8> {
        [&header[..], self.link.as_ref().map_or(&[], |tag| tag)].concat()
    }

    /// Seals the next frame in place, and writes it.
    pub(crate) fn seal(
        &mut self,
        text: &mut [u8],
        last: bool,
        out: &mut impl Write,
    ) -> Result<Tag, Error> {
        if self.index == MAX_FRAMES {
            return Err(Error::TooLong(self.name));
        }
        let header = self.header(text.len(), last);
        let tag = self.cipher.seal(self.nonce(), &self.associated(header), text)?;
        let padding = &[0; BLOCK_BYTES][..text.len().wrapping_neg() % BLOCK_BYTES];
        let written =
            [&header, &tag, &*text, padding].iter().try_for_each(|part| out.write_all(part));
        written.map_err(|cause| Error::Io(self.name, cause))?;
        self.advance(tag);
        Ok(tag)
    }

    /// Verifies the next frame, and decrypts it in place. `padded` is its ciphertext, of the
    /// `length` that [`Position::check`] found, with its padding.
    pub(crate) fn open(
        &mut self,
        [header, tag]: [Block; 2],
        length: usize,
        padded: &mut [u8],
    ) -> Result<(), Cause> {
        let (text, padding) = padded.split_at_mut(length);
        if padding.iter().any(|&byte| byte != 0) {
            return Err(Cause::Malformed(self.index));
        }
        if !self.cipher.open(self.nonce(), &self.associated(header), &tag, text) {
            return Err(Cause::Forged(self.index));
        }
        self.advance(tag);
        Ok(())
    }

    fn advance(&mut self, tag: Tag) {
        self.index += 1;
        self.link = self.link.and(Some(tag));
    }

    /// Checks that a header is valid for the next frame. Returns its length and whether it is the
    /// last.
    pub(crate) fn check(&self, header: Block) -> Result<(usize, bool), Cause> {
        let (fields, expected) = (u128::from_le_bytes(header), self.index);
        let (found, length) = ((fields >> 64) as u32, usize::from((fields >> 96) as u16));
        let last = header[14] == 1;
        let lengths = if last { 1 } else { FRAME_BYTES }..=FRAME_BYTES;
        match StreamName::parse((fields as u64).to_le_bytes()) {
            Some(name) if name != self.name => Err(Cause::Foreign(name)),
            Some(_) if found != expected => Err(Cause::OutOfOrder { expected, found }),
            _ if header == self.header(length, last)
                && lengths.contains(&length)
                && expected < MAX_FRAMES =>
            {
                Ok((length, last))
            }
            _ => Err(Cause::Malformed(expected)),
        }
    }
}
