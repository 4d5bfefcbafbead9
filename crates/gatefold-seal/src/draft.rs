//! Writes a task's output to its result and shuffle files, each with its checksum.

use std::io::{self, BufWriter, Read, Write};
use std::sync::Arc;

use aws_lc_rs::digest::{Context, SHA256};
use gatefold_format::{BLOCK_BYTES, JobId, Tag};
use gatefold_store::interruption::postpone;
use gatefold_store::{Store, Upload};

use crate::Error;
use crate::bundle::BUFFER_BYTES;

/// The extended attribute in which a result names its job. It is needed because a failed checksum
/// cannot tell a damaged result from another job's.
pub(crate) const JOB_LABEL: &str = "user.gatefold.job";

/// Wraps a reader or a writer, and computes the checksum of the bytes that pass through.
pub(crate) struct Checksummed<T> {
    pub inner: T,
    sum: Context,
}

impl<T> Checksummed<T> {
    pub fn new(inner: T, job: &JobId, descriptor: &Tag) -> Checksummed<T> {
        let mut sum = Context::new(&SHA256);
        sum.update(job);
        sum.update(descriptor);
        Checksummed { inner, sum }
    }

    pub fn checksum(&self) -> Vec<u8> {
        self.sum.clone().finish().as_ref().to_vec()
    }
}

impl Checksummed<BufWriter<Box<dyn Upload>>> {
    /// Appends the checksum, and waits until the storage has everything.
    fn finish(mut self) -> io::Result<Box<dyn Upload>> {
        self.inner.write_all(&self.checksum())?;
        let mut upload = self.inner.into_inner()?;
        upload.finish().map(|()| upload)
    }
}

impl<R: Read> Read for Checksummed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.sum.update(&buffer[..count]))
    }
}

/// Takes a task's frames, and routes each to the file of its part. Dropping a draft without
/// publishing it leaves no files.
pub struct Draft {
    store: Arc<dyn Store>,
    names: Vec<String>,
    parts: Vec<Checksummed<BufWriter<Box<dyn Upload>>>>,
    /// The bytes of the next frame's header that have arrived so far.
    header: Vec<u8>,
    /// The part that the current frame belongs to.
    part: usize,
    /// How many of the current frame's bytes are still to come.
    frame_left: usize,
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
            Ok(Checksummed::new(BufWriter::with_capacity(BUFFER_BYTES, upload), job, descriptor))
        };
        let parts = names.iter().map(start).collect::<Result<_, Error>>()?;
        Ok(Draft {
            store,
            names,
            parts,
            header: Vec::new(),
            part: 0,
            frame_left: 0,
            highest_part: 0,
        })
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.highest_part = self.highest_part.max(self.part);
        let Some(out) = self.parts.get_mut(self.part) else { return Ok(()) };
        out.sum.update(bytes);
        out.inner.write_all(bytes)
    }

    /// Appends the checksums, and publishes the files. The result goes last, so that it never
    /// appears without its shuffles.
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
        if self.frame_left > 0 {
            let count = bytes.len().min(self.frame_left);
            self.frame_left -= count;
            return self.put(&bytes[..count]).map(|()| count);
        }
        let count = bytes.len().min(BLOCK_BYTES - self.header.len());
        self.header.extend(&bytes[..count]);
        if let Some(&header) = self.header.first_chunk::<BLOCK_BYTES>() {
            let length = usize::from(u16::from_le_bytes([header[12], header[13]]));
            self.part = header[1].into();
            self.frame_left = BLOCK_BYTES + length.next_multiple_of(BLOCK_BYTES);
            self.header.clear();
            self.put(&header)?;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.parts.iter_mut().try_for_each(|out| out.inner.flush())
    }
}
