//! Opens a stream on many threads: one at a time reads a batch of frames, and then verifies it while
//! the others read theirs.

use std::io::{self, Read};

use gatefold_format::{BLOCK_BYTES, FRAME_BYTES};

use crate::frame::{FULL_FRAME_BYTES, PREFIX_BYTES, Position};
use crate::{Cause, Error};

/// Reads a source to its end, as batches of frames.
pub struct BatchReader<'a> {
    source: &'a mut (dyn Read + Send),
    position: &'a mut Position,
    /// The first byte of the next batch. It was read to learn whether the source goes on.
    ahead: Option<u8>,
}

/// Frames that have been read, and not verified.
pub struct SealedBatch {
    position: Position,
    bytes: Vec<u8>,
    ends_source: bool,
}

/// Frames that have all been verified and decrypted.
pub struct OpenedBatch {
    /// The frames as they are stored, with plaintext in place of ciphertext and no padding.
    bytes: Vec<u8>,
}

impl<'a> BatchReader<'a> {
    pub(crate) fn new(source: &'a mut (dyn Read + Send), position: &'a mut Position) -> Self {
        BatchReader { source, position, ahead: None }
    }

    /// Reads up to this many frames. The stream is whole only if every batch opens, up to the one
    /// that [`SealedBatch::is_last`].
    pub fn read(&mut self, frames: usize) -> Result<SealedBatch, Error> {
        let size = frames * FULL_FRAME_BYTES;
        let (mut bytes, mut filled) = (vec![0; size + 1], 0);
        if let Some(first) = self.ahead.take() {
            (bytes[0], filled) = (first, 1);
        }
        while filled < bytes.len() {
            match self.source.read(&mut bytes[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(cause) => match cause.kind() {
                    io::ErrorKind::Interrupted => {}
                    io::ErrorKind::UnexpectedEof => break,
                    _ => return Err(Error::Io(self.position.name, cause)),
                },
            }
        }
        bytes.truncate(filled);
        self.ahead = bytes.pop_if(|_| filled > size);
        let position = self.position.reserve(frames);
        Ok(SealedBatch { position, bytes, ends_source: self.ahead.is_none() })
    }
}

impl SealedBatch {
    /// Whether the source ends with it.
    pub fn is_last(&self) -> bool {
        self.ends_source
    }

    /// Verifies and decrypts every frame, and requires that the stream ends where its source does.
    pub fn open(mut self) -> Result<OpenedBatch, Error> {
        let padding = self.open_frames().map_err(|why| Error::Stream(self.position.name, why))?;
        self.bytes.truncate(self.bytes.len() - padding);
        Ok(OpenedBatch { bytes: self.bytes })
    }

    /// Returns how many bytes of padding the batch ends with.
    fn open_frames(&mut self) -> Result<usize, Cause> {
        let mut rest = &mut self.bytes[..];
        while self.ends_source || !rest.is_empty() {
            let prefix = rest.split_off_mut(..PREFIX_BYTES).ok_or(Cause::Cut)?;
            let blocks = [0, 1].map(|number| prefix.as_chunks::<BLOCK_BYTES>().0[number]);
            let (length, last) = self.position.check(blocks[0])?;
            let padded_length = length.next_multiple_of(BLOCK_BYTES);
            let padded = rest.split_off_mut(..padded_length).ok_or(Cause::Cut)?;
            self.position.open(blocks, length, padded)?;
            if last {
                let is_at_end = self.ends_source && rest.is_empty();
                return if is_at_end { Ok(padded_length - length) } else { Err(Cause::Extended) };
            }
        }
        Ok(0)
    }
}

impl OpenedBatch {
    /// Appends its plaintext.
    pub fn append_to(&self, out: &mut Vec<u8>) {
        out.reserve(self.bytes.len().div_ceil(FULL_FRAME_BYTES) * FRAME_BYTES);
        for frame in self.bytes.chunks(FULL_FRAME_BYTES) {
            out.extend_from_slice(&frame[PREFIX_BYTES..]);
        }
    }
}
