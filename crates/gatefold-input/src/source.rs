//! One open input: decompressed, decoded, and buffered so that it can be cut anywhere.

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
    /// Whether the buffer holds all that is left.
    pub(crate) ended: bool,
}

impl Source {
    pub(crate) fn open(
        input: &Input,
        encoding: Option<Encoding>,
        progress: &Progress,
    ) -> Result<Source, Error> {
        let name = input.name();
        let plain = decompressed(input, progress)?;
        // A decoder would replace invalid UTF-8 and shift the offsets, so UTF-8 gets none.
        let other = encoding.map(|named| named.0).filter(|&named| named != encoding_rs::UTF_8);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(other)
            .utf8_passthru(other.is_none())
            .bom_override(true)
            .build(plain);
        let stream = Box::new(decoded);
        Ok(Source { name: name.into(), stream, buffer: Vec::new(), offset: 0, ended: false })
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
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(whole)),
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
