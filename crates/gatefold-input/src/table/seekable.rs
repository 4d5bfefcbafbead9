//! A file of a format that is not read from start to end. Several threads may read it at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::guard::guarded;
use crate::files::{Input, read_at};
use crate::source::Source;
use crate::{Error, Progress};

/// Clones share the file, and each has its own position.
#[derive(Clone)]
pub(super) struct Seekable {
    pub(super) name: Arc<str>,
    /// The name of its format, for messages.
    format: &'static str,
    file: Arc<File>,
    input: Arc<Input>,
    pub(super) size: u64,
    position: u64,
}

impl Seekable {
    /// A pipe or a compressed file is first copied to a temporary one.
    pub(super) fn open(
        source: Source,
        format: &'static str,
        input: &Input,
        progress: &Progress,
    ) -> Result<(Seekable, Share), Error> {
        let name = source.name.clone();
        let (file, uncounted) = match source.in_place()? {
            Some(own) => (own.file, input.size.unwrap_or(0).saturating_sub(source.peeked)),
            None => (source.into_file()?, 0),
        };
        let size = file.metadata().map_err(Error::at(&name))?.len();
        let share = Share { progress: progress.clone(), bytes: uncounted, counted: 0 };
        Ok((
            Seekable {
                name,
                format,
                file: Arc::new(file),
                input: Arc::new(input.clone()),
                size,
                position: 0,
            },
            share,
        ))
    }

    pub(super) fn at(&self, position: u64) -> Seekable {
        Seekable { position, ..self.clone() }
    }

    /// Nothing is reserved for bytes that the file does not have.
    pub(super) fn bytes(&self, start: u64, length: usize) -> io::Result<Vec<u8>> {
        if start.saturating_add(length as u64) > self.size {
            return Err(io::Error::other("a part lies past the end of the file"));
        }
        read_at(&self.file, start, length)
    }

    /// Lets a library read a part of it, and puts any error or panic in a user's words.
    pub(super) fn decode<T, E: ToString>(
        &self,
        read: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, String> {
        guarded(|| read().map_err(|cause| cause.to_string())).flatten().map_err(|cause| {
            let (format, cause) = (self.format, cause.replace(char::is_control, " "));
            format!("cannot be read as {format}, and may be truncated or damaged ({cause})")
        })
    }

    /// Says so if the file has changed since it was listed.
    pub(super) fn check_unchanged(&self) -> Result<(), String> {
        self.input.check_unchanged().map_err(|error| match error {
            Error::Io { cause, .. } => cause.to_string(),
            other => other.to_string(),
        })
    }

    pub(super) fn error(&self, cause: String) -> Error {
        Error::of_file(&self.name, cause)
    }
}

impl Read for Seekable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Seekable {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// The bytes of a file that the progress has yet to count, which it does as rows go by.
pub(super) struct Share {
    progress: Progress,
    bytes: u64,
    counted: u64,
}

impl Share {
    /// Counts up to this fraction of them.
    pub(super) fn reach(&mut self, done: f64) {
        let reached = ((self.bytes as f64 * done) as u64).clamp(self.counted, self.bytes);
        self.progress.count_unread(reached - self.counted);
        self.counted = reached;
    }
}
