//! Decompresses gzip, zstd, bzip2 and xz, which are told by their first bytes.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::mem;
use std::path::Path;

use bzip2::read::MultiBzDecoder;
use flate2::bufread::GzDecoder;
use liblzma::read::XzDecoder;

pub(crate) type Stream = Box<dyn Read + Send>;

/// So many bytes tell which it is.
pub(crate) const MAGIC_BYTES: u64 = 10;

/// The largest window of `zstd --long`. A decoder takes only what its file asks for.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Compression {
    pub(crate) fn of(start: &[u8]) -> Option<Compression> {
        // The first letters could be text, so a block's or an empty stream's mark must follow.
        let is_bzip2_mark = |rest: &[u8]| {
            [b"1AY&SY", b"\x17rE8P\x90"]
                .iter()
                .any(|mark| mark.iter().zip(rest).all(|(a, b)| a == b))
        };
        match start {
            [0x1f, 0x8b] | [0x1f, 0x8b, 8, ..] => Some(Compression::Gzip),
            // The second is a skippable frame, with which parallel compressors begin.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Compression::Zstd)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..] if is_bzip2_mark(rest) => {
                Some(Compression::Bzip2)
            }
            [0xfd, b'7', b'z', b'X', ..] => Some(Compression::Xz),
            _ => None,
        }
    }
}

/// Whether a file's name says that it is compressed.
pub(crate) fn is_packed(path: &Path) -> bool {
    let endings = ["gz", "bgz", "zst", "zstd", "bz2", "xz"];
    path.extension().is_some_and(|own| endings.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// The bytes that a stream stands for, which are its own unless it has a compression.
pub(crate) fn decompress(
    mut stored: impl Read + Send + 'static,
) -> io::Result<(Stream, Option<Compression>)> {
    let mut magic = Vec::new();
    stored.by_ref().take(MAGIC_BYTES).read_to_end(&mut magic)?;
    let compression = Compression::of(&magic);
    let whole = Cursor::new(magic).chain(stored);
    let plain: Stream = match compression {
        None => Box::new(whole),
        Some(Compression::Gzip) => Box::new(Explained(Gzip::new(Box::new(whole)))),
        Some(Compression::Zstd) => {
            let mut decoder = zstd::Decoder::new(whole)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            Box::new(Explained(decoder))
        }
        Some(Compression::Bzip2) => Box::new(Explained(MultiBzDecoder::new(whole))),
        Some(Compression::Xz) => Box::new(Explained(XzDecoder::new_multi_decoder(whole))),
    };
    Ok((plain, compression))
}

/// A decoder whose errors are put in a user's words.
struct Explained<R>(R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                io::Error::new(error.kind(), "the compressed data is truncated")
            }
            _ => error,
        })
    }
}

/// The members of a gzip file. Zeros may follow each, as tapes and `dd` pad a file to whole blocks.
struct Gzip {
    member: GzDecoder<Box<dyn BufRead + Send>>,
    /// Whether the member has given no bytes so far.
    is_empty: bool,
}

impl Gzip {
    fn new(stored: Stream) -> Gzip {
        let stored = BufReader::with_capacity(32 << 10, stored);
        Gzip { member: GzDecoder::new(Box::new(stored)), is_empty: true }
    }

    /// Goes on from the end of a member to the next, if there is one.
    fn advance(&mut self) -> io::Result<bool> {
        let stored = self.member.get_mut();
        let next = loop {
            let rest = stored.fill_buf()?;
            match rest.iter().take_while(|&&byte| byte == 0).count() {
                0 => break rest.first().copied(),
                zeros => stored.consume(zeros),
            }
        };
        match next {
            Some(0x1f) => {
                let stored = mem::replace(stored, Box::new(io::empty()));
                self.member.reset(stored);
                self.is_empty = true;
                Ok(true)
            }
            Some(_) => Err(io::Error::other("other bytes follow the compressed data")),
            // bgzip writes whole members, so only the empty one at its end shows that it finished.
            None if self.is_bgzf() && !self.is_empty => Err(io::ErrorKind::UnexpectedEof.into()),
            None => Ok(false),
        }
    }

    fn is_bgzf(&self) -> bool {
        let extra = self.member.header().and_then(|header| header.extra());
        extra.is_some_and(|extra| extra.starts_with(b"BC\x02\0"))
    }
}

impl Read for Gzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.member.read(buffer)?;
            self.is_empty &= count == 0;
            if count > 0 || buffer.is_empty() || !self.advance()? {
                return Ok(count);
            }
        }
    }
}
