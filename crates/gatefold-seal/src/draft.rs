//! A task's output on its way into files, each with its checksum.

use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use aws_lc_rs::digest::{Context, SHA256};

use crate::bundle::BUFFER_BYTES;
use crate::files::DraftFile;
use crate::format::{BLOCK_BYTES, JobId, Tag};
use crate::{Error, files, janitor};

/// The extended attribute in which a result names its job. A checksum that fails cannot tell a
/// damaged result from another job's.
pub(crate) const JOB_LABEL: &str = "user.gatefold.job";

/// Takes the checksum of what passes through it.
pub(crate) struct Summed<T> {
    pub inner: T,
    sum: Context,
}

impl<T> Summed<T> {
    pub fn new(inner: T, job: &JobId, descriptor: &Tag) -> Summed<T> {
        let mut sum = Context::new(&SHA256);
        sum.update(job);
        sum.update(descriptor);
        Summed { inner, sum }
    }

    pub fn checksum(&self) -> Vec<u8> {
        self.sum.clone().finish().as_ref().to_vec()
    }
}

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.sum.update(&buffer[..count]))
    }
}

/// Takes a task's frames, and sorts them by their part. Unless it is published, nothing is left.
pub struct Draft {
    parts: Vec<Summed<BufWriter<DraftFile>>>,
    /// As much of the next frame's header as has come.
    header: Vec<u8>,
    /// The part of the frame under way, and how many of its bytes are still to come.
    frame: (usize, usize),
    highest_part: usize,
}

impl Draft {
    /// Starts a file for each part.
    pub(crate) fn new(paths: Vec<PathBuf>, job: &JobId, descriptor: &Tag) -> Result<Draft, Error> {
        let start = |path: PathBuf| {
            let file = DraftFile::new(&path, files::PUBLIC)?;
            file.label(JOB_LABEL, job);
            Ok(Summed::new(BufWriter::with_capacity(BUFFER_BYTES, file), job, descriptor))
        };
        let parts = paths.into_iter().map(start).collect::<Result<_, Error>>()?;
        Ok(Draft { parts, header: Vec::new(), frame: (0, 0), highest_part: 0 })
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.highest_part = self.highest_part.max(self.frame.0);
        let Some(out) = self.parts.get_mut(self.frame.0) else { return Ok(()) };
        out.sum.update(bytes);
        out.inner.write_all(bytes)
    }

    /// Adds the checksums, and gives the files their names: the result after the shuffles.
    pub fn publish(self) -> Result<(), Error> {
        if self.highest_part + 1 != self.parts.len() {
            return Err(Error::TaskRefused("the manifest misstates its partitions".to_owned()));
        }
        let folder = files::folder_of(self.parts[0].inner.get_ref().path()).to_owned();
        let end = |summed: Summed<BufWriter<DraftFile>>| {
            let checksum = summed.checksum();
            let file = summed.inner.into_inner();
            file.map_err(|failed| Error::at(&folder)(failed.into_error()))?.end_with(&checksum)
        };
        let whole: Vec<DraftFile> = self.parts.into_iter().map(end).collect::<Result<_, _>>()?;
        let _postponed = janitor::postpone();
        whole.into_iter().rev().try_for_each(DraftFile::replace)?;
        files::sync_folder(&folder).map_err(Error::at(&folder))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.frame.1 > 0 {
            let count = bytes.len().min(self.frame.1);
            self.frame.1 -= count;
            return self.put(&bytes[..count]).map(|()| count);
        }
        let count = bytes.len().min(BLOCK_BYTES - self.header.len());
        self.header.extend(&bytes[..count]);
        if let Some(&header) = self.header.first_chunk::<BLOCK_BYTES>() {
            let length = usize::from(u16::from_le_bytes([header[12], header[13]]));
            self.frame = (header[1].into(), BLOCK_BYTES + length.next_multiple_of(BLOCK_BYTES));
            self.header.clear();
            self.put(&header)?;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.parts.iter_mut().try_for_each(|out| out.inner.flush())
    }
}
