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
        let stored = progress.stored.watch(input.open().map_err(Error::at(&name))?);
        let plain = progress.decompressed.watch(decompress(stored).map_err(Error::at(&name))?);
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
        self.ended = read.map_err(explain).map_err(Error::at(&self.name))? < wanted;
        Ok(())
    }

    /// Removes the buffer's first bytes.
    pub(crate) fn take(&mut self, count: usize) -> Vec<u8> {
        let rest = self.buffer.split_off(count);
        self.offset += count as u64;
        mem::replace(&mut self.buffer, rest)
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
