//! The results folder: the host publishes into it, and the owner verifies it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Take};
use std::path::{Path, PathBuf};

use rustix::fs::fgetxattr;
use zeroize::Zeroizing;

use crate::bundle::{self, Piece};
use crate::draft::{JOB_LABEL, Summed};
use crate::format::{FRAME_BYTES, JobId, Kind, Name};
use crate::outline::ends_stream;
use crate::{Bundle, Cause, Draft, Error, KeyFile, Opener, Purpose, Round, Task, TaskId, files};

const CHECKSUM_BYTES: usize = 32;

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

    fn part_path(&self, task: TaskId, part: u8) -> PathBuf {
        if part == 0 { self.path(task) } else { self.folder.join(format!("{task}.{part}")) }
    }

    /// The files of a task's result and of its shuffles.
    fn paths(&self, task: &Task) -> Vec<PathBuf> {
        (0..=task.partitions.unwrap_or(0)).map(|part| self.part_path(task.id, part)).collect()
    }

    /// A file without its checksum.
    fn stream(&self, task: TaskId, part: u8) -> Result<Take<Piece>, Error> {
        let path = self.part_path(task, part);
        let file = bundle::open(&path, Name { part, ..task.name(Kind::Result) })?;
        let size = file.get_ref().metadata().map_err(Error::at(&path))?.len();
        Ok(file.take(size.saturating_sub(CHECKSUM_BYTES as u64)))
    }

    /// A mapper's shuffle as a reducer takes it, if it is there.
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

    /// Whether the task's result and shuffles are there, with the right checksums.
    pub fn is_finished(&self, bundle: &Bundle, task: &Task) -> bool {
        let is_sound = |part| self.checksum_holds(bundle, task.id, part) == Some(true);
        (0..=task.partitions.unwrap_or(0)).all(is_sound)
    }

    /// None if the file, or the task's descriptor in the bundle, cannot be read.
    fn checksum_holds(&self, bundle: &Bundle, task: TaskId, part: u8) -> Option<bool> {
        let (file, tag) = (self.stream(task, part).ok()?, bundle.tag(task).ok()?);
        let mut stream = Summed::new(file, &bundle.manifest.job, &tag);
        io::copy(&mut stream, &mut io::sink()).ok()?;
        let mut stored = [0; CHECKSUM_BYTES];
        stream.inner.get_mut().read_exact(&mut stored).ok()?;
        Some(stream.checksum() == stored)
    }

    /// Whether a file has the name of a result or of a shuffle.
    pub fn is_named_like_one(path: &Path) -> bool {
        parse_name(path).is_some()
    }

    /// Fails if the folder has whole results, and none of them is this bundle's. Those of `redone`
    /// are taken to be damaged, unless they are labelled as another job's.
    pub fn require_own(&self, bundle: &Bundle, redone: &BTreeSet<TaskId>) -> Result<(), Error> {
        let entries = fs::read_dir(&self.folder).map_err(Error::at(&self.folder))?;
        let names = BTreeSet::from_iter(entries.flatten().filter_map(|it| parse_name(&it.path())));
        let listed = BTreeSet::from_iter(bundle.manifest.tasks.iter().map(|task| task.id));
        let mut foreign = None;
        for (task, part) in names {
            let Ok(stream) = self.stream(task, part) else { continue };
            let (file, mut job) = (stream.get_ref().get_ref(), JobId::default());
            if !ends_stream(file, stream.limit(), Name { part, ..task.name(Kind::Result) }) {
                continue;
            }
            let is_foreign = match self.checksum_holds(bundle, task, part) {
                Some(true) => return Ok(()),
                _ if fgetxattr(file, JOB_LABEL, &mut job).is_ok() => job != bundle.manifest.job,
                Some(false) => !redone.contains(&task),
                // A host need not keep the descriptors of earlier rounds.
                None => task.round == bundle.manifest.round && !listed.contains(&task),
            };
            foreign = foreign.or(is_foreign.then_some(task));
        }
        foreign.map_or(Ok(()), |task| Err(Error::Occupied(self.folder.clone(), task)))
    }

    /// Starts a task's output.
    pub fn draft(&self, bundle: &Bundle, task: &Task) -> Result<Draft, Error> {
        Draft::new(self.paths(task), &bundle.manifest.job, &bundle.tag(task.id)?)
    }

    /// Makes a task unfinished.
    pub fn remove(&self, task: &Task) -> Result<(), Error> {
        self.paths(task).iter().try_for_each(|path| match fs::remove_file(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::at(path)(cause)),
            _ => Ok(()),
        })
    }

    /// Removes the drafts that killed processes left of these tasks.
    pub fn sweep<'a>(&self, tasks: impl Iterator<Item = &'a Task>) {
        let paths = tasks.flat_map(|task| self.paths(task));
        files::sweep(&self.folder, &paths.map(|path| files::draft_prefix(&path)).collect());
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

/// The task and the part that a file is named for.
fn parse_name(path: &Path) -> Option<(TaskId, u8)> {
    let name = path.file_name()?.to_str()?;
    let (task, part) = name.split_once('.').unwrap_or((name, "0"));
    Some((task.parse().ok()?, part.parse().ok()?))
}
