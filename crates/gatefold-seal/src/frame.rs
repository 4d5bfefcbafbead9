//! Seals streams into frames, and opens them.

use std::io::{self, Read, Write};

use aws_lc_rs::aead::Nonce;
use gatefold_format::{BLOCK_BYTES, FRAME_BYTES, MAX_FRAMES, StreamName, Tag};
use zeroize::Zeroizing;

use crate::cipher::Cipher;
use crate::{Cause, Error, Subkey};

type Block = [u8; BLOCK_BYTES];

/// A sealer's or an opener's position in its stream, with the stream's cipher.
pub(crate) struct Position {
    cipher: Cipher,
    name: StreamName,
    index: u32,
    /// In a chained stream, the previous tag, which the next frame authenticates.
    link: Option<Tag>,
}

impl Position {
    pub(crate) fn start(key: &Subkey, name: StreamName, link: Option<Tag>) -> Position {
        Position { cipher: Cipher::new(key), name, index: 0, link }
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

    fn advance(&mut self, tag: Tag) {
        self.index += 1;
        self.link = self.link.and(Some(tag));
    }
}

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

    /// Opens the next frame onto the end of `out`. Returns how many of the appended bytes are
    /// plaintext, and not padding.
    fn open(&mut self, out: &mut Vec<u8>) -> Result<usize, Error> {
        let mut blocks = [[0; BLOCK_BYTES]; 2];
        self.fill(blocks.as_flattened_mut())?;
        let ([header, tag], index) = (blocks, self.position.index);
        let (length, last) = self.check(header).map_err(|cause| self.reject(cause))?;
        let start = out.len();
        out.resize(start + length.next_multiple_of(BLOCK_BYTES), 0);
        self.fill(&mut out[start..])?;
        let (text, padding) = out[start..].split_at_mut(length);
        if padding.iter().any(|&byte| byte != 0) {
            return Err(self.reject(Cause::Malformed(index)));
        }
        let (nonce, associated) = (self.position.nonce(), self.position.associated(header));
        if !self.position.cipher.open(nonce, &associated, &tag, text) {
            return Err(self.reject(Cause::Forged(index)));
        }
        self.position.advance(tag);
        self.last_tag = last.then_some(tag);
        Ok(length)
    }

    /// Checks that a header is valid for the next frame. Returns its length and whether it is the
    /// last.
    fn check(&self, header: Block) -> Result<(usize, bool), Cause> {
        let (fields, expected) = (u128::from_le_bytes(header), self.position.index);
        let (found, length) = ((fields >> 64) as u32, usize::from((fields >> 96) as u16));
        let last = header[14] == 1;
        let lengths = if last { 1 } else { FRAME_BYTES }..=FRAME_BYTES;
        match StreamName::parse((fields as u64).to_le_bytes()) {
            Some(name) if name != self.position.name => Err(Cause::Foreign(name)),
            Some(_) if found != expected => Err(Cause::OutOfOrder { expected, found }),
            _ if header == self.position.header(length, last)
                && lengths.contains(&length)
                && expected < MAX_FRAMES =>
            {
                Ok((length, last))
            }
            _ => Err(Cause::Malformed(expected)),
        }
    }
}
