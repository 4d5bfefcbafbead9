//! The results folder: the host publishes into it, and the owner verifies it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{Context, SHA256};
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use crate::bundle::{self, BUFFER_BYTES};
use crate::format::{FRAME_BYTES, JobId, Kind, Tag};
use crate::{Bundle, Cause, Error, KeyFile, Opener, Purpose, Round, Task, TaskId, files};

const CHECKSUM_BYTES: usize = 32;

/// Takes the checksum of what passes through it.
struct Summed<T> {
    inner: T,
    sum: Context,
}

impl<T> Summed<T> {
    fn new(inner: T, job: &JobId, descriptor: &Tag) -> Summed<T> {
        let mut sum = Context::new(&SHA256);
        sum.update(job);
        sum.update(descriptor);
        Summed { inner, sum }
    }

    fn checksum(&self) -> Vec<u8> {
        self.sum.clone().finish().as_ref().to_vec()
    }
}

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.sum.update(&buffer[..count]))
    }
}

/// A result that is being written. Unless it is published, nothing is left of it.
pub struct Draft {
    out: Summed<BufWriter<NamedTempFile>>,
    path: PathBuf,
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.inner.write(bytes).inspect(|&count| self.out.sum.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.inner.flush()
    }
}

impl Draft {
    /// Adds the checksum, and gives the file its name.
    pub fn publish(self) -> Result<(), Error> {
        let (checksum, mut out) = (self.out.checksum(), self.out.inner);
        let whole = out.write_all(&checksum).and_then(|()| Ok(out.into_inner()?));
        whole.and_then(|draft| files::publish(draft, &self.path)).map_err(Error::at(&self.path))
    }
}

/// A folder of results.
pub struct Results {
    folder: PathBuf,
}

impl Results {
    /// A folder to publish into, which is made if need be.
    pub fn create(folder: &Path) -> Result<Results, Error> {
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        Results::open(folder)
    }

    /// A folder that exists.
    pub fn open(folder: &Path) -> Result<Results, Error> {
        fs::read_dir(folder).map_err(Error::at(folder))?;
        Ok(Results { folder: folder.to_owned() })
    }

    fn path(&self, task: TaskId) -> PathBuf {
        self.folder.join(task.to_string())
    }

    /// Whether there is any file for the task.
    pub fn has(&self, task: TaskId) -> bool {
        self.path(task).exists()
    }

    /// The size of the tasks' results together. Every one of them must be there.
    pub fn size(&self, tasks: &[Task]) -> Result<u64, Error> {
        let mut missing = tasks.iter().filter(|task| !self.has(task.id));
        if let Some(first) = missing.next() {
            return Err(Error::Unfinished(first.id, 1 + missing.count()));
        }
        let files = tasks.iter().filter_map(|task| self.path(task.id).metadata().ok());
        Ok(files.map(|file| file.len()).fold(0, u64::saturating_add))
    }

    /// Whether the task has a result with the right checksum.
    pub fn is_finished(&self, bundle: &Bundle, task: TaskId) -> bool {
        let check = || -> Option<bool> {
            let file = bundle::open(&self.path(task), task.name(Kind::Result)).ok()?;
            let length =
                file.get_ref().metadata().ok()?.len().checked_sub(CHECKSUM_BYTES as u64)?;
            let mut stream = Summed::new(file, &bundle.manifest.job, &bundle.tag(task).ok()?);
            io::copy(&mut stream.by_ref().take(length), &mut io::sink()).ok()?;
            let mut stored = [0; CHECKSUM_BYTES];
            stream.inner.read_exact(&mut stored).ok()?;
            Some(stream.checksum() == stored)
        };
        check().unwrap_or(false)
    }

    /// Starts a task's result.
    pub fn draft(&self, bundle: &Bundle, task: TaskId) -> Result<Draft, Error> {
        let path = self.path(task);
        let file = files::draft(&path, files::PUBLIC).map_err(Error::at(&path))?;
        // Where a file system has no locks, `sweep` cannot take one either.
        drop(file.as_file().try_lock());
        let out = BufWriter::with_capacity(BUFFER_BYTES, file);
        Ok(Draft { out: Summed::new(out, &bundle.manifest.job, &bundle.tag(task)?), path })
    }

    /// Removes the drafts that killed processes left of these tasks.
    pub fn sweep(&self, tasks: impl Iterator<Item = TaskId>) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let hidden: Vec<_> = entries
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
            .collect();
        for prefix in tasks.map(|task| files::draft_prefix(&self.path(task))) {
            for entry in &hidden {
                if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())
                    && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
                {
                    drop(fs::remove_file(entry.path()));
                }
            }
        }
    }

    /// Gives `each` a task's result, a verified frame at a time. Only if this succeeds was it whole.
    pub fn read(
        &self,
        key_file: &KeyFile,
        round: &Round,
        task: TaskId,
        mut each: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (name, link) = (task.name(Kind::Result), round.tags[task.number as usize].0);
        let source = Summed::new(bundle::open(&self.path(task), name)?, &key_file.job, &link);
        let mut stream =
            Opener::new(source, &key_file.key.subkey(Purpose::Output), name, Some(link));
        let mut frame = Zeroizing::new(Vec::with_capacity(FRAME_BYTES));
        while stream.next_frame(&mut frame)? {
            each(&frame)?;
            frame.clear();
        }
        let (checksum, mut stored) = (stream.source().checksum(), [0; CHECKSUM_BYTES]);
        stream.fill(&mut stored)?;
        stream.require_end()?;
        if checksum == stored { Ok(()) } else { Err(Error::Stream(name, Cause::Checksum)) }
    }
}
