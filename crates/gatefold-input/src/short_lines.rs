//! Bounds the lines of FASTQ, which its parsers hold whole.

use std::io::{self, Read};

/// Room for the longest human chromosome.
const MAX_BYTES: usize = 256 << 20;

/// A stream that fails within a line that is too long.
pub(crate) struct ShortLines<R> {
    stream: R,
    /// How much of the last line has been read.
    length: usize,
}

impl<R> ShortLines<R> {
    pub(crate) fn new(stream: R) -> Self {
        ShortLines { stream, length: 0 }
    }
}

impl<R: Read> Read for ShortLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.length > MAX_BYTES {
            let cause = format!("a line of FASTQ is longer than {} MiB", MAX_BYTES >> 20);
            return Err(io::Error::other(cause));
        }
        let room = buffer.len().min(MAX_BYTES + 1 - self.length);
        let count = self.stream.read(&mut buffer[..room])?;
        let last_end = memchr::memrchr(b'\n', &buffer[..count]);
        self.length = last_end.map_or(self.length + count, |end| count - end - 1);
        Ok(count)
    }
}
