//! The results folder: the host publishes into it, and the owner verifies it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Take};
use std::path::Path;
use std::sync::Arc;

use gatefold_format::{FRAME_BYTES, JobId, StreamKind, StreamName};
use gatefold_store::{LocalFolder, Store};
use zeroize::Zeroizing;

use crate::bundle::{self, SealedStream};
use crate::draft::{Checksummed, JOB_LABEL};
use crate::recognise::ends_stream;
use crate::{Bundle, Cause, Draft, Error, KeyFile, Opener, Purpose, Round, Task, TaskId};

const CHECKSUM_BYTES: usize = 32;

/// A folder of results.
pub struct Results {
    store: Arc<dyn Store>,
}

impl Results {
    /// Opens a folder to publish into, creating it if need be.
    pub fn create(folder: &Path) -> Result<Results, Error> {
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        Results::open(folder)
    }

    /// Opens a folder that must exist.
    pub fn open(folder: &Path) -> Result<Results, Error> {
        fs::read_dir(folder).map_err(Error::at(folder))?;
        Ok(Results { store: Arc::new(LocalFolder::new(folder)) })
    }

    /// Opens a result or a shuffle, without its trailing checksum.
    fn stream(&self, task: TaskId, part: u8) -> Result<Take<SealedStream>, Error> {
        let (store, name) = (&*self.store, object_name(task, part));
        let stream =
            bundle::open(store, &name, StreamName { part, ..task.name(StreamKind::Result) })?;
        let size = stream.get_ref().size().map_err(Error::in_store(store, &name))?;
        Ok(stream.take(size.saturating_sub(CHECKSUM_BYTES as u64)))
    }

    /// Opens a mapper's shuffle as a reducer's input, or returns `None` if it does not exist.
    pub fn shuffle(
        &self,
        bundle: &Bundle,
        mapper: TaskId,
        part: u8,
    ) -> Result<Option<impl Read + Send + use<>>, Error> {
        match self.stream(mapper, part) {
            Err(Error::Stream(_, Cause::Missing)) => Ok(None),
            stream => Ok(Some(io::Cursor::new(bundle.tag(mapper)?).chain(stream?))),
        }
    }

    /// The size of a mapper's shuffle, or 0 if it is not there.
    pub fn shuffle_bytes(&self, mapper: TaskId, part: u8) -> u64 {
        self.stream(mapper, part).map_or(0, |stream| stream.limit())
    }

    /// Whether there is any file for the task.
    pub fn has(&self, task: TaskId) -> bool {
        self.store.size(&object_name(task, 0)).is_some()
    }

    /// Fails unless each of these tasks has a result.
    pub fn require(&self, tasks: &[Task]) -> Result<(), Error> {
        let mut missing = tasks.iter().filter(|task| !self.has(task.id));
        missing.next().map_or(Ok(()), |first| Err(Error::Unfinished(first.id, 1 + missing.count())))
    }

    /// Whether the task's result and shuffles are there, with the right checksums.
    pub fn is_finished(&self, bundle: &Bundle, task: &Task) -> bool {
        let is_intact = |part| self.verify_checksum(bundle, task.id, part) == Some(true);
        (0..=task.partitions().unwrap_or(0)).all(is_intact)
    }

    /// Verifies a file's checksum. Returns `None` if the file, or the task's descriptor in the
    /// bundle, cannot be read.
    fn verify_checksum(&self, bundle: &Bundle, task: TaskId, part: u8) -> Option<bool> {
        let (file, tag) = (self.stream(task, part).ok()?, bundle.tag(task).ok()?);
        let mut stream = Checksummed::new(file, &bundle.manifest.job, &tag);
        io::copy(&mut stream, &mut io::sink()).ok()?;
        let mut stored = [0; CHECKSUM_BYTES];
        stream.inner.get_mut().read_exact(&mut stored).ok()?;
        Some(stream.checksum() == stored)
    }

    /// Whether a file has the name of a result or of a shuffle.
    pub fn has_result_name(path: &Path) -> bool {
        path.file_name().and_then(|name| parse_name(name.to_str()?)).is_some()
    }

    /// Fails if the folder has complete results and none of them belongs to this bundle. Results of
    /// the tasks in `redone` are assumed to be damaged, unless they are labelled as another job's.
    pub fn require_own(&self, bundle: &Bundle, redone: &BTreeSet<TaskId>) -> Result<(), Error> {
        let entries = self.store.list().map_err(Error::in_store(&*self.store, ""))?;
        let names = BTreeSet::from_iter(entries.iter().filter_map(|name| parse_name(name)));
        let listed = BTreeSet::from_iter(bundle.manifest.tasks.iter().map(|task| task.id));
        let mut foreign = None;
        for (task, part) in names {
            let Ok(stream) = self.stream(task, part) else { continue };
            let (file, mut job) = (&**stream.get_ref().get_ref(), JobId::default());
            if !ends_stream(
                file,
                stream.limit(),
                StreamName { part, ..task.name(StreamKind::Result) },
            ) {
                continue;
            }
            let is_foreign = match self.verify_checksum(bundle, task, part) {
                Some(true) => return Ok(()),
                _ if file.attribute(JOB_LABEL, &mut job) => job != bundle.manifest.job,
                Some(false) => !redone.contains(&task),
                // A host need not keep the descriptors of earlier rounds.
                None => task.round == bundle.manifest.round && !listed.contains(&task),
            };
            foreign = foreign.or(is_foreign.then_some(task));
        }
        foreign.map_or(Ok(()), |task| Err(Error::Occupied(self.store.location(""), task)))
    }

    /// Starts a task's output.
    pub fn draft(&self, bundle: &Bundle, task: &Task) -> Result<Draft, Error> {
        Draft::new(
            self.store.clone(),
            object_names(task),
            &bundle.manifest.job,
            &bundle.tag(task.id)?,
        )
    }

    /// Removes a task's result and shuffles, so that it counts as unfinished.
    pub fn remove(&self, task: &Task) -> Result<(), Error> {
        object_names(task).try_for_each(|name| {
            self.store.remove(&name).map_err(Error::in_store(&*self.store, &name))
        })
    }

    /// Removes the drafts that killed processes left of these tasks.
    pub fn sweep<'a>(&self, tasks: impl Iterator<Item = &'a Task>) {
        self.store.sweep(&Vec::from_iter(tasks.flat_map(object_names)));
    }

    /// Passes a task's result to `each`, one verified frame at a time. The result is known to be
    /// complete only if this returns `Ok`.
    pub fn read(
        &self,
        key_file: &KeyFile,
        round: &Round,
        task: TaskId,
        mut each: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (name, link) = (task.name(StreamKind::Result), round.tags[task.number as usize].0);
        let source = bundle::open(&*self.store, &object_name(task, 0), name)?;
        let source = Checksummed::new(source, &key_file.stored.job, &link);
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

/// The name of a task's result, which is part 0, or of one of its shuffles.
fn object_name(task: TaskId, part: u8) -> String {
    if part == 0 { task.to_string() } else { format!("{task}.{part}") }
}

/// The names of a task's result and of all its shuffles.
fn object_names(task: &Task) -> impl Iterator<Item = String> {
    (0..=task.partitions().unwrap_or(0)).map(|part| object_name(task.id, part))
}

/// The inverse of [`object_name`].
fn parse_name(name: &str) -> Option<(TaskId, u8)> {
    let (task, part) = name.split_once('.').unwrap_or((name, "0"));
    Some((task.parse().ok()?, part.parse().ok()?))
}
