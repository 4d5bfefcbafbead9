//! A task's output on its way into files, each with its checksum.

use std::io::{self, BufWriter, Read, Write};
use std::sync::Arc;

use aws_lc_rs::digest::{Context, SHA256};
use gatefold_format::{BLOCK_BYTES, JobId, Tag};
use gatefold_store::interruption::postpone;
use gatefold_store::{Store, Upload};

use crate::Error;
use crate::bundle::BUFFER_BYTES;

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

impl Summed<BufWriter<Box<dyn Upload>>> {
    /// Appends the checksum, and waits for the storage.
    fn finish(mut self) -> io::Result<Box<dyn Upload>> {
        self.inner.write_all(&self.checksum())?;
        let mut upload = self.inner.into_inner()?;
        upload.finish().map(|()| upload)
    }
}

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.sum.update(&buffer[..count]))
    }
}

/// Takes a task's frames, and sorts them by their part. Unless it is published, nothing is left.
pub struct Draft {
    store: Arc<dyn Store>,
    names: Vec<String>,
    parts: Vec<Summed<BufWriter<Box<dyn Upload>>>>,
    /// As much of the next frame's header as has come.
    header: Vec<u8>,
    /// The part of the frame under way, and how many of its bytes are still to come.
    frame: (usize, usize),
    highest_part: usize,
}

impl Draft {
    /// Starts an object for each part.
    pub(crate) fn new(
        store: Arc<dyn Store>,
        names: impl Iterator<Item = String>,
        job: &JobId,
        descriptor: &Tag,
    ) -> Result<Draft, Error> {
        let names = Vec::from_iter(names);
        let start = |name: &String| {
            let mut upload = store.create(name).map_err(Error::in_store(&*store, name))?;
            upload.set_attribute(JOB_LABEL, job);
            Ok(Summed::new(BufWriter::with_capacity(BUFFER_BYTES, upload), job, descriptor))
        };
        let parts = names.iter().map(start).collect::<Result<_, Error>>()?;
        Ok(Draft { store, names, parts, header: Vec::new(), frame: (0, 0), highest_part: 0 })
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
        let (store, mut finished) = (&*self.store, Vec::new());
        for (part, name) in self.parts.into_iter().zip(&self.names) {
            finished.push((part.finish().map_err(Error::in_store(store, name))?, name));
        }
        let _postponed = postpone();
        for (upload, name) in finished.into_iter().rev() {
            upload.publish().map_err(Error::in_store(store, name))?;
        }
        store.sync().map_err(Error::in_store(store, ""))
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
