//! One open input: decompressed, decoded, and buffered so that it can be cut anywhere.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::mem;
use std::sync::Arc;

use crate::compression::{MAGIC_BYTES, Stream, decompress, is_packed};
use crate::error::{ENCODING_HINT, RAW_HINT};
use crate::files::{Input, Watched};
use crate::sniff::{self, Expected, SNIFFED_BYTES};
use crate::{Encoding, Error, Options, Progress};

/// Room left after a buffer's text, so that adding a separator or padding does not move it.
const SLACK: usize = 256;

/// The most that is reserved before it has been read.
const MAX_RESERVED: usize = 1 << 24;

/// The longest [`text`], compressed or not.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct Source {
    pub(crate) name: Arc<str>,
    stream: Stream,
    /// The input, if the stream gives its bytes as they are stored.
    unaltered: Option<Input>,
    /// What has been read but not yet taken.
    pub(crate) buffer: Vec<u8>,
    /// How many bytes have been taken.
    pub(crate) offset: u64,
    /// The farthest that has been read ahead, by [`Source::peek`] or to tell the compression.
    pub(crate) peeked: u64,
    /// Whether the buffer holds all that is left.
    pub(crate) ended: bool,
}

impl Source {
    pub(crate) fn new(name: Arc<str>, stream: impl Read + Send + 'static) -> Source {
        Source {
            name,
            stream: Box::new(stream),
            unaltered: None,
            buffer: Vec::new(),
            offset: 0,
            peeked: 0,
            ended: false,
        }
    }

    /// An input's text, unless its first bytes show that it is something else.
    pub(crate) fn open(
        input: &Input,
        expected: Expected,
        options: &Options,
        progress: &Progress,
    ) -> Result<Source, Error> {
        if options.is_raw() {
            let source = Source::raw(input, progress)?;
            return if options.encoding.is_some() {
                source.decoded(options.encoding)
            } else {
                Ok(source)
            };
        }
        Source::bytes(input, progress)?
            .sniffed(expected, options.encoding)?
            .decoded(options.encoding)
    }

    fn sniffed(mut self, expected: Expected, named: Option<Encoding>) -> Result<Source, Error> {
        let start = self.peek(SNIFFED_BYTES)?;
        let encoding = Encoding::marked(&start).map(|(marked, _)| marked).or(named);
        match sniff::objection(&self.name, &start, encoding, expected) {
            Some(cause) => Err(Error::of_file(self.name, format!("{cause}; {RAW_HINT}"))),
            None => Ok(self),
        }
    }

    /// An input's bytes after decompression.
    pub(crate) fn bytes(input: &Input, progress: &Progress) -> Result<Source, Error> {
        let stored = progress.stored.watch(input.open().map_err(Error::at(input.name()))?);
        let (plain, compression) = decompress(stored).map_err(Error::at(input.name()))?;
        let source = Source::new(input.name().into(), progress.decompressed.watch(plain));
        let unaltered = compression.is_none().then(|| input.clone());
        Ok(Source { unaltered, peeked: MAGIC_BYTES, ..source })
    }

    /// An input's bytes under `--input-format raw`. They can start like a compressed file, so only
    /// a file's name says that they are one.
    pub(crate) fn raw(input: &Input, progress: &Progress) -> Result<Source, Error> {
        if input.file().is_none_or(is_packed) {
            return Source::bytes(input, progress);
        }
        let stored = progress.stored.watch(input.open().map_err(Error::at(input.name()))?);
        let source = Source::new(input.name().into(), progress.decompressed.watch(stored));
        Ok(Source { unaltered: Some(input.clone()), ..source })
    }

    /// Opens its file again, if that is a regular one which holds these very bytes.
    pub(crate) fn in_place(&self) -> Result<Option<Watched>, Error> {
        let Some(input) = &self.unaltered else { return Ok(None) };
        input.open_regular().map_err(Error::at(&self.name))
    }

    /// The text that its bytes stand for. A byte-order mark overrules the encoding that is `named`.
    pub(crate) fn decoded(mut self, named: Option<Encoding>) -> Result<Source, Error> {
        let marked = Encoding::marked(&self.peek(BYTE_ORDER_MARK.len())?);
        match marked.or(named.map(|encoding| (encoding, 0))) {
            // UTF-8 is checked where it is used, which is on many threads.
            Some((encoding, mark)) if !encoding.is_utf8() => {
                self.take_items(1, mark)?;
                Ok(Source::new(
                    self.name.clone(),
                    encoding.decoder(self.into_stream(), mark as u64),
                ))
            }
            _ => Ok(self),
        }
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
        self.buffer.reserve_exact(wanted.min(MAX_RESERVED) + SLACK);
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

    /// Takes UTF-8's mark, if the text starts with it. Decoding has taken any other.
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

/// The text of a file that goes with the inputs, such as one of patterns. The encoding that is `named`
/// is theirs, so it applies to this file only if that is not plainly UTF-8.
pub fn text(name: &str, stored: Vec<u8>, named: Option<Encoding>) -> Result<String, Error> {
    let (plain, _) = decompress(Cursor::new(stored)).map_err(Error::at(name))?;
    let mut bytes = Vec::new();
    if plain.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes).map_err(Error::at(name))? as u64
        > MAX_TEXT_BYTES
    {
        return Err(Error::of_file(name, format!("it has more than {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    let named = named.filter(|_| str::from_utf8(&bytes).is_err() || bytes.contains(&0));
    let source = Source::new(name.into(), Cursor::new(bytes)).sniffed(Expected::Bytes, named)?;
    let mut text = Vec::new();
    source.decoded(named)?.into_stream().read_to_end(&mut text).map_err(Error::at(name))?;
    String::from_utf8(text).map_err(|error| Error::Text {
        file: name.to_owned(),
        offset: error.utf8_error().valid_up_to() as u64,
        cause: format!("invalid UTF-8; {ENCODING_HINT}; {RAW_HINT}"),
    })
}
