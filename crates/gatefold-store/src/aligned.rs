//! Writes a large file in the pieces that suit the kernel's page cache.

use std::fs::File;
use std::io::{self, IoSlice, Write};

/// Linux gives a write larger pages the better it is aligned, which saves a quarter of its time.
const ALIGNMENT: usize = 128 << 10;

/// The disk is given this much at a time, so that a sync at the end has little to wait for.
const WRITEBACK_BYTES: u64 = 8 << 20;

/// A buffered writer that ends every write but the last on a round offset. It copies only the bytes
/// beyond that offset.
pub struct AlignedWriter {
    file: File,
    held: Vec<u8>,
    size: u64,
    /// How much of the file the disk has been given.
    submitted: u64,
}

impl AlignedWriter {
    /// Takes an empty file.
    pub fn new(file: File) -> AlignedWriter {
        AlignedWriter { file, held: Vec::new(), size: 0, submitted: 0 }
    }

    /// Adds bytes to the end of the file.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.size += bytes.len() as u64;
        let beyond = (self.size % ALIGNMENT as u64) as usize;
        let (now, later) = bytes.split_at(bytes.len().saturating_sub(beyond));
        if !now.is_empty() {
            let mut parts = &mut [IoSlice::new(&self.held), IoSlice::new(now)][..];
            while !parts.is_empty() {
                match self.file.write_vectored(parts) {
                    Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                    Ok(count) => IoSlice::advance_slices(&mut parts, count),
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                    Err(cause) => return Err(cause),
                }
            }
            self.held.clear();
        }
        self.held.extend_from_slice(later);
        if self.size >= self.submitted + WRITEBACK_BYTES {
            self.start_writeback();
        }
        Ok(())
    }

    /// At this advice Linux starts to write dirty pages, without waiting, and keeps them in its cache.
    fn start_writeback(&mut self) {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{Advice, fadvise};
            let length = std::num::NonZero::new(WRITEBACK_BYTES);
            // A refusal costs only time, and the sync reports any failure to write.
            _ = fadvise(&self.file, self.submitted, length, Advice::DontNeed);
        }
        self.submitted += WRITEBACK_BYTES;
    }

    /// Writes the rest, and returns the file's size.
    pub fn finish(mut self) -> io::Result<u64> {
        self.file.write_all(&self.held).map(|()| self.size)
    }
}

#[test]
fn every_byte_arrives_in_order() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut writer, mut expected) = (AlignedWriter::new(file.reopen().unwrap()), Vec::new());
    let lengths =
        [0, 5, ALIGNMENT - 5, 0, ALIGNMENT, 7, 3 * ALIGNMENT, 9, ALIGNMENT - 1, 9 << 20, 3];
    for (byte, length) in (0..).zip(lengths) {
        expected.resize(expected.len() + length, byte);
        writer.append(&vec![byte; length]).unwrap();
        let written = file.as_file().metadata().unwrap().len() as usize;
        assert_eq!(written, expected.len() / ALIGNMENT * ALIGNMENT);
    }
    assert_eq!(writer.finish().unwrap(), expected.len() as u64);
    assert!(std::fs::read(file.path()).unwrap() == expected);
}
