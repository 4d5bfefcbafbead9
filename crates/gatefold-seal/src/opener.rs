//! Opens a stream a frame at a time.

use std::io::{self, Read};

use gatefold_format::{BLOCK_BYTES, StreamName, Tag};
use zeroize::Zeroizing;

use crate::frame::Position;
use crate::{BatchReader, Cause, Error, Subkey};

/// Reads one stream, and nothing after it. Its source should be buffered.
pub struct Opener<R> {
    position: Position,
    source: R,
    /// The last frame's tag, once that has been read.
    last_tag: Option<Tag>,
}

impl<R: Read> Opener<R> {
    /// Expects the stream that a [`Sealer`] with these arguments wrote.
    pub fn new(source: R, key: &Subkey, name: StreamName, link: Option<Tag>) -> Opener<R> {
        Opener { position: Position::start(key, name, link), source, last_tag: None }
    }

    /// Appends the next frame's plaintext, if it verifies. Returns false when there are no more.
    pub fn next_frame(&mut self, out: &mut Vec<u8>) -> Result<bool, Error> {
        if self.last_tag.is_some() {
            return Ok(false);
        }
        let start = out.len();
        let opened = self.open(out);
        out.truncate(start + *opened.as_ref().unwrap_or(&0));
        opened.map(|_| true)
    }

    /// Reads a whole stream of at most `limit` bytes. Returns its plaintext and its last tag.
    pub fn read(&mut self, limit: usize) -> Result<(Zeroizing<Vec<u8>>, Tag), Error> {
        let mut plaintext = Zeroizing::new(Vec::new());
        while self.next_frame(&mut plaintext)? {
            if plaintext.len() > limit {
                return Err(self.reject(Cause::Invalid));
            }
        }
        Ok((plaintext, self.last_tag.expect("the last frame was read")))
    }

    /// Verifies the rest of the stream, and that the source then ends.
    pub fn discard(&mut self) -> Result<(), Error> {
        while self.next_frame(&mut Zeroizing::new(Vec::new()))? {}
        self.require_end()
    }

    /// Requires that the source has no more bytes.
    pub fn require_end(&mut self) -> Result<(), Error> {
        match self.fill(&mut [0]) {
            Err(Error::Stream(_, Cause::Cut)) => Ok(()),
            other => other.and(Err(self.reject(Cause::Extended))),
        }
    }

    pub(crate) fn source(&mut self) -> &mut R {
        &mut self.source
    }

    /// Reads bytes that must be there.
    pub(crate) fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        self.source.read_exact(bytes).map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => self.reject(Cause::Cut),
            _ => Error::Io(self.position.name, cause),
        })
    }

    /// Makes an error that names this stream.
    pub fn reject(&self, cause: Cause) -> Error {
        Error::Stream(self.position.name, cause)
    }

    /// Leaves the rest of a stream that is not chained to be read in batches. It must be the last
    /// in its source.
    pub fn in_batches(&mut self) -> BatchReader<'_>
    where
        R: Send,
    {
        BatchReader::new(&mut self.source, &mut self.position)
    }

    /// Opens the next frame onto the end of `out`. Returns how many of the appended bytes are
    /// plaintext, and not padding.
    fn open(&mut self, out: &mut Vec<u8>) -> Result<usize, Error> {
        let mut blocks = [[0; BLOCK_BYTES]; 2];
        self.fill(blocks.as_flattened_mut())?;
        let [header, tag] = blocks;
        let (length, last) = self.position.check(header).map_err(|cause| self.reject(cause))?;
        let start = out.len();
        out.resize(start + length.next_multiple_of(BLOCK_BYTES), 0);
        self.fill(&mut out[start..])?;
        self.position
            .open(blocks, length, &mut out[start..])
            .map_err(|cause| self.reject(cause))?;
        self.last_tag = last.then_some(tag);
        Ok(length)
    }
}
