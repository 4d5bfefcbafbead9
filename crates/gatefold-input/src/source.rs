//! One open input: decompressed, decoded, and buffered so that it can be cut anywhere.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::mem;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::files::Input;
use crate::{Encoding, Error, Progress};

/// Room left after a buffer's text, so that adding a separator or padding does not move it.
const SLACK: usize = 256;

/// The most that is reserved before it has been read.
const MOST_RESERVED: usize = 1 << 24;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

type Stream = Box<dyn Read + Send>;

pub(crate) struct Source {
    pub(crate) name: Arc<str>,
    stream: Stream,
    /// What has been read but not yet taken.
    pub(crate) buffer: Vec<u8>,
    /// How many bytes have been taken.
    pub(crate) offset: u64,
    /// The farthest that [`Source::peek`] has read.
    pub(crate) peeked: u64,
    /// Whether the buffer holds all that is left.
    pub(crate) ended: bool,
}

impl Source {
    pub(crate) fn new(name: Arc<str>, stream: impl Read + Send + 'static) -> Source {
        Source {
            name,
            stream: Box::new(stream),
            buffer: Vec::new(),
            offset: 0,
            peeked: 0,
            ended: false,
        }
    }

    /// An input's text.
    pub(crate) fn open(
        input: &Input,
        encoding: Option<Encoding>,
        progress: &Progress,
    ) -> Result<Source, Error> {
        Ok(Source::bytes(input, progress)?.decoded(encoding))
    }

    /// An input's bytes after decompression.
    pub(crate) fn bytes(input: &Input, progress: &Progress) -> Result<Source, Error> {
        Ok(Source::new(input.name().into(), decompressed(input, progress)?))
    }

    /// An input's bytes as they are, however they start.
    pub(crate) fn stored(input: &Input, progress: &Progress) -> Result<Source, Error> {
        let stored = progress.stored.watch(input.open().map_err(Error::at(input.name()))?);
        Ok(Source::new(input.name().into(), progress.decompressed.watch(stored)))
    }

    /// The text that its bytes stand for.
    pub(crate) fn decoded(self, encoding: Option<Encoding>) -> Source {
        // A decoder would replace invalid UTF-8 and shift the offsets, so UTF-8 gets none.
        let other = encoding.map(|named| named.0).filter(|&named| named != encoding_rs::UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(other).utf8_passthru(other.is_none()).bom_override(true);
        Source::new(self.name.clone(), decoder.build(self.into_stream()))
    }

    /// The next bytes, or all that are left if fewer. They will be read again, a step at a time.
    pub(crate) fn peek(&mut self, count: usize) -> Result<Vec<u8>, Error> {
        self.fill(count)?;
        let seen = self.buffer[..count.min(self.buffer.len())].to_vec();
        self.peeked = self.peeked.max(self.offset + self.buffer.len() as u64);
        let rest = mem::replace(&mut self.stream, Box::new(io::empty()));
        let held = Cursor::new(mem::take(&mut self.buffer));
        // A terminal must not be asked again after its end.
        self.stream =
            if mem::take(&mut self.ended) { Box::new(held) } else { Box::new(held.chain(rest)) };
        Ok(seen)
    }

    /// Takes this many items of one size, or all whole ones that are left if fewer.
    pub(crate) fn take_items(&mut self, size: usize, count: usize) -> Result<Vec<u8>, Error> {
        self.fill(size * count)?;
        Ok(self.take(size * count.min(self.buffer.len() / size)))
    }

    fn fill(&mut self, count: usize) -> Result<(), Error> {
        match count.saturating_sub(self.buffer.len()) {
            0 => Ok(()),
            lacking => self.grow(lacking, count - 1),
        }
    }

    /// Reads `step` more bytes, or as many as the buffer has, so that searching a long record again
    /// and again takes linear time. Stops one byte past `limit`.
    pub(crate) fn grow(&mut self, step: usize, limit: usize) -> Result<(), Error> {
        if self.ended {
            return Ok(());
        }
        let held = self.buffer.len();
        let wanted = step.max(held).min((limit + 1).saturating_sub(held)).max(1);
        self.buffer.reserve_exact(wanted.min(MOST_RESERVED) + SLACK);
        let read = self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.buffer);
        self.ended = read.map_err(Error::at(&self.name))? < wanted;
        Ok(())
    }

    /// Removes the buffer's first bytes.
    pub(crate) fn take(&mut self, count: usize) -> Vec<u8> {
        let rest = self.buffer.split_off(count);
        self.offset += count as u64;
        mem::replace(&mut self.buffer, rest)
    }

    /// Takes UTF-8's mark, if the text starts with it. The decoder has taken any other.
    pub(crate) fn skip_byte_order_mark(&mut self) -> Result<(), Error> {
        self.grow(BYTE_ORDER_MARK.len(), BYTE_ORDER_MARK.len())?;
        if self.buffer.starts_with(BYTE_ORDER_MARK) {
            self.take(BYTE_ORDER_MARK.len());
        }
        Ok(())
    }

    /// All that has not been taken.
    pub(crate) fn into_stream(self) -> impl Read + Send {
        Cursor::new(self.buffer).chain(self.stream)
    }

    /// A temporary copy of all that has not been taken, for a format that must seek.
    pub(crate) fn into_file(self) -> Result<File, Error> {
        let name = self.name.clone();
        let mut file =
            tempfile::tempfile().map_err(Error::at(format!("a temporary copy of {name}")))?;
        io::copy(&mut self.into_stream(), &mut file).map_err(Error::at(name))?;
        Ok(file)
    }
}

/// An input's bytes after decompression, and before any decoding.
pub(crate) fn decompressed(input: &Input, progress: &Progress) -> Result<Stream, Error> {
    let stored = progress.stored.watch(input.open().map_err(Error::at(input.name()))?);
    let plain = decompress(stored).map_err(Error::at(input.name()))?;
    Ok(Box::new(progress.decompressed.watch(Explained(plain))))
}

/// A stream whose errors are put in a user's words.
struct Explained(Stream);

impl Read for Explained {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(explain)
    }
}

fn decompress(mut stored: impl Read + Send + 'static) -> io::Result<Stream> {
    let mut magic = Vec::new();
    stored.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(stored);
    Ok(match magic[..] {
        [0x1f, 0x8b] | [0x1f, 0x8b, 8, ..] => Box::new(MultiGzDecoder::new(whole)),
        // The second is a skippable frame, with which parallel compressors begin.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::new(whole)?)
        }
        _ => Box::new(whole),
    })
}

fn explain(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            io::Error::new(error.kind(), "the compressed data is truncated")
        }
        _ => error,
    }
}
