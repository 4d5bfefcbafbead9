//! Text encodings: their names, and a decoder that stops at a malformed character.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::str::FromStr;

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};
use serde::{Serialize, Serializer};

use crate::Error;
use crate::error::quoted;

const BUFFER_BYTES: usize = 64 << 10;

/// A text encoding, parsed from one of its labels in the WHATWG Encoding Standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    standard: &'static encoding_rs::Encoding,
    gaps: Gaps,
}

/// The bytes that an encoding leaves undefined, but to which the standard gives a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
enum Gaps {
    None,
    /// The undefined bytes of a Windows code page become the control characters U+0080 to U+009F.
    CodePage,
    /// The standard reads ASCII as Windows-1252.
    BeyondAscii,
}

impl Serialize for Encoding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.standard.name(), self.gaps).serialize(serializer)
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Encoding, Error> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        let standard = known.ok_or_else(|| {
            Error::Option(format!(
                "{} is not a known encoding; some are utf-8, utf-16le, utf-16be, latin1, \
                 windows-1251, koi8-r, shift_jis and gbk",
                quoted(label.as_bytes())
            ))
        })?;
        let label = label.trim().to_ascii_lowercase();
        let gaps = if label.ends_with("ascii") {
            Gaps::BeyondAscii
        } else if label.contains("125") || label.contains("874") {
            Gaps::CodePage
        } else {
            Gaps::None
        };
        Ok(Encoding { standard, gaps })
    }
}

impl Encoding {
    /// The one that a text's byte-order mark names, and the mark's length.
    pub(crate) fn marked(start: &[u8]) -> Option<(Encoding, usize)> {
        let (standard, length) = encoding_rs::Encoding::for_bom(start)?;
        Some((Encoding { standard, gaps: Gaps::None }, length))
    }

    pub(crate) fn is_utf8(self) -> bool {
        self.standard == UTF_8
    }

    pub(crate) fn is_utf16(self) -> bool {
        [UTF_16LE, UTF_16BE].contains(&self.standard)
    }

    /// The text of a stream, as UTF-8. It starts at this offset in its file.
    pub(crate) fn decoder(self, stream: impl Read, offset: u64) -> impl Read {
        Decoder {
            encoding: self,
            state: self.standard.new_decoder_without_bom_handling(),
            stream: BufReader::with_capacity(BUFFER_BYTES, stream),
            offset,
            line: 1,
            text: vec![0; BUFFER_BYTES],
            ready: 0..0,
            end: None,
        }
    }

    /// Where in a decoded text the first undefined byte's character is.
    fn first_gap(self, text: &[u8]) -> Option<usize> {
        match self.gaps {
            Gaps::None => None,
            Gaps::CodePage => memchr::memchr_iter(0xc2, text).find(|&at| text[at + 1] < 0xa0),
            Gaps::BeyondAscii => text.iter().position(|byte| !byte.is_ascii()),
        }
    }
}

struct Decoder<R> {
    encoding: Encoding,
    state: encoding_rs::Decoder,
    stream: BufReader<R>,
    /// The place in the file up to which it has been decoded.
    offset: u64,
    line: u64,
    text: Vec<u8>,
    /// The part of `text` that has yet to be given out.
    ready: Range<usize>,
    /// What comes after that, if it is not more text: the end, or the offset of a malformed character.
    end: Option<Result<(), u64>>,
}

impl<R: Read> Decoder<R> {
    fn decode_more(&mut self) -> io::Result<()> {
        let bytes = self.stream.fill_buf()?;
        let is_last = bytes.is_empty();
        let (result, read, mut written) =
            self.state.decode_to_utf8_without_replacement(bytes, &mut self.text, is_last);
        self.end = match result {
            DecoderResult::Malformed(length, read_after) => {
                Some(Err(self.offset + read as u64 - u64::from(length + read_after)))
            }
            DecoderResult::InputEmpty if is_last => Some(Ok(())),
            _ => None,
        };
        if let Some(gap) = self.encoding.first_gap(&self.text[..written]) {
            // These encodings have one byte for each character.
            let before = String::from_utf8_lossy(&self.text[..gap]).chars().count();
            (written, self.end) = (gap, Some(Err(self.offset + before as u64)));
        }
        self.stream.consume(read);
        self.offset += read as u64;
        self.line += memchr::memchr_iter(b'\n', &self.text[..written]).count() as u64;
        self.ready = 0..written;
        Ok(())
    }

    fn malformed(&self, offset: u64) -> io::Error {
        let Encoding { standard, gaps } = self.encoding;
        let name = if gaps == Gaps::BeyondAscii { "ASCII" } else { standard.name() };
        io::Error::other(format!(
            "line {}, byte offset {offset}: invalid {name}; the file is damaged, or has another \
             `--encoding`",
            self.line
        ))
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() {
            match self.end {
                None => self.decode_more()?,
                Some(Ok(())) => return Ok(0),
                Some(Err(offset)) => return Err(self.malformed(offset)),
            }
        }
        let count = (&self.text[self.ready.clone()]).read(buffer)?;
        self.ready.start += count;
        Ok(count)
    }
}
