//! Seals a stream into frames.

use std::io::Write;
use std::mem;
use std::ops::Range;

use gatefold_format::{FRAME_BYTES, StreamName, Tag};
use zeroize::Zeroizing;

use crate::frame::{FULL_FRAME_BYTES, Position};
use crate::{Error, Subkey};

/// Writes one stream. Its output should be buffered.
pub struct Sealer<W> {
    position: Position,
    /// The output. Only whole frames are written to it, so other streams may share it.
    pub(crate) out: W,
    /// The plaintext of the next frame. Even a full frame waits for the next byte, because the last
    /// frame must be marked.
    buffer: Zeroizing<Vec<u8>>,
}

impl<W: Write> Sealer<W> {
    /// Starts a stream. With a `link`, its frames are chained from that tag.
    pub fn new(out: W, key: &Subkey, name: StreamName, link: Option<Tag>) -> Sealer<W> {
        let buffer = Zeroizing::new(Vec::with_capacity(FRAME_BYTES));
        Sealer { position: Position::start(key, name, link), out, buffer }
    }

    /// Adds plaintext.
    pub fn write(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            if self.buffer.len() == FRAME_BYTES {
                self.seal(false)?;
            }
            let (now, later) = bytes.split_at(bytes.len().min(FRAME_BYTES - self.buffer.len()));
            self.buffer.extend_from_slice(now);
            bytes = later;
        }
        Ok(())
    }

    /// Writes the last frame, and returns its tag. The stream must not be empty.
    pub fn finish(mut self) -> Result<(W, Tag), Error> {
        assert!(!self.buffer.is_empty(), "a frame is never empty");
        let tag = self.seal(true)?;
        Ok((self.out, tag))
    }

    fn seal(&mut self, last: bool) -> Result<Tag, Error> {
        let tag = self.position.seal(&mut self.buffer, last, &mut self.out)?;
        self.buffer.clear();
        Ok(tag)
    }
}

impl Sealer<Vec<u8>> {
    /// Adds the plaintext `bytes[skipped..]` to a stream that is not chained, but leaves its whole
    /// frames for any thread to seal. They take the output so far with them.
    pub fn defer(&mut self, bytes: Vec<u8>, skipped: usize) -> Result<DeferredFrames, Error> {
        let start = bytes.len().min(skipped + FRAME_BYTES - self.buffer.len());
        self.write(&bytes[skipped..start])?;
        // The last byte stays here, as its frame may be the stream's last.
        let frames = (bytes.len() - start).saturating_sub(1) / FRAME_BYTES;
        let end = start + frames * FRAME_BYTES;
        if start < bytes.len() {
            self.seal(false)?;
        }
        let position = self.position.reserve(frames);
        self.write(&bytes[end..])?;
        Ok(DeferredFrames { out: mem::take(&mut self.out), position, bytes, range: start..end })
    }
}

/// Plaintext that has its place in a stream. It cannot be copied or changed, so no place is sealed
/// twice.
pub struct DeferredFrames {
    /// The sealed frames that come before these.
    out: Vec<u8>,
    position: Position,
    bytes: Vec<u8>,
    range: Range<usize>,
}

impl DeferredFrames {
    /// Returns this part of the sealed stream.
    pub fn seal(self) -> Result<Vec<u8>, Error> {
        let DeferredFrames { mut out, mut position, mut bytes, range } = self;
        out.reserve_exact(range.len() / FRAME_BYTES * FULL_FRAME_BYTES);
        for text in bytes[range].chunks_mut(FRAME_BYTES) {
            position.seal(text, false, &mut out)?;
        }
        Ok(out)
    }
}
