//! A bundle's files, as the host reads them without a key.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use gatefold_format::{BLOCK_BYTES, MAX_MANIFEST_BYTES, StreamKind, StreamName, Tag};
use gatefold_store::{LocalFolder, Object, Store};

use crate::{Cause, Error, Fingerprint, Manifest, Task, TaskId, bounded};

pub(crate) const MANIFEST: &str = "manifest.json";
/// This is more than the size of a key that is wrapped for any identity.
const MAX_WRAPPED_BYTES: u64 = 1024;
pub(crate) const BUFFER_BYTES: usize = 128 << 10;

/// One sealed stream, ready to be read.
pub type SealedStream = BufReader<Box<dyn Object>>;

pub(crate) const FOLDERS: [&str; 5] = ["keys", "designs", "splits", "tables", "tasks"];

pub(crate) fn key_path(to: Fingerprint, design: u32) -> String {
    format!("keys/{to}-{design}")
}

pub(crate) fn design_path(design: u32) -> String {
    format!("designs/{design}")
}

pub(crate) fn split_path(split: u32) -> String {
    format!("splits/{split}")
}

pub(crate) fn table_path(round: u16, table: u32) -> String {
    format!("tables/{round}-{table}")
}

pub(crate) fn task_path(task: TaskId) -> String {
    format!("tasks/{task}")
}

/// Opens the object that holds the stream `name`.
pub(crate) fn open(store: &dyn Store, path: &str, name: StreamName) -> Result<SealedStream, Error> {
    let object = store.open(path).map_err(Error::in_store(store, path))?;
    Ok(BufReader::with_capacity(BUFFER_BYTES, object.ok_or(Error::Stream(name, Cause::Missing))?))
}

/// A folder that `seal` wrote.
pub struct Bundle {
    pub(crate) folder: PathBuf,
    store: Box<dyn Store>,
    /// The bundle's manifest, which is untrusted.
    pub manifest: Manifest,
}

impl Bundle {
    pub(crate) fn new(folder: &Path, manifest: Manifest) -> Bundle {
        Bundle { folder: folder.to_owned(), store: Box::new(LocalFolder::new(folder)), manifest }
    }

    /// Reads the manifest.
    pub fn open(folder: &Path) -> Result<Bundle, Error> {
        let path = folder.join(MANIFEST);
        folder.metadata().map_err(Error::at(folder))?;
        if !path.is_file() {
            let why = format!("this is not a bundle: it has no {MANIFEST}");
            return Err(Error::Unusable(folder.to_owned(), why));
        }
        Bundle::with_manifest(folder, &path)
    }

    /// Reads another manifest in place of the bundle's own, such as one that lists a single task.
    pub fn with_manifest(folder: &Path, path: &Path) -> Result<Bundle, Error> {
        let too_large = || format!("it is larger than {} MiB", MAX_MANIFEST_BYTES >> 20);
        let json = bounded::read(path, MAX_MANIFEST_BYTES)?.ok_or_else(too_large);
        let manifest = json.and_then(|json| Manifest::parse(&json));
        let manifest = manifest.map_err(|why| Error::Manifest(path.to_owned(), why))?;
        Ok(Bundle::new(folder, manifest))
    }

    /// Whether this canonical path is a bundle's manifest, one of its folders, or inside one of
    /// those.
    pub fn owns(path: &Path) -> bool {
        path.ancestors().any(|part| {
            let is_own_name = FOLDERS.iter().chain([&MANIFEST]).any(|name| part.ends_with(name));
            is_own_name
                && part.with_file_name(MANIFEST).is_file()
                && part.with_file_name(design_path(0)).is_file()
        })
    }

    /// The job's key, as wrapped for a device and a design.
    pub fn wrapped_key(&self, device: Fingerprint, design: u32) -> Result<Vec<u8>, Error> {
        let (path, mut wrapped) = (key_path(device, design), Vec::new());
        let file = open(&*self.store, &path, StreamName::DESIGN).map_err(|error| {
            if error.is_rejection() { Error::NotAddressed(device) } else { error }
        })?;
        file.take(MAX_WRAPPED_BYTES)
            .read_to_end(&mut wrapped)
            .map_err(Error::in_store(&*self.store, &path))?;
        Ok(wrapped)
    }

    /// A sealed design.
    pub fn design(&self, design: u32) -> Result<SealedStream, Error> {
        open(&*self.store, &design_path(design), StreamName::DESIGN)
    }

    /// Opens a task's input as one stream: its descriptor, its table and its split.
    pub fn input(&self, task: &Task) -> Result<Box<dyn Read + Send>, Error> {
        let round = task.id.round;
        let table =
            task.table.map(|table| (table_path(round, table), StreamName::table(round, table)));
        let split = task.split().map(|split| (split_path(split), StreamName::split(split)));
        let mut input: Box<dyn Read + Send> = Box::new(self.descriptor(task.id)?);
        for (path, name) in table.into_iter().chain(split) {
            input = Box::new(input.chain(open(&*self.store, &path, name)?));
        }
        Ok(input)
    }

    fn descriptor(&self, task: TaskId) -> Result<SealedStream, Error> {
        open(&*self.store, &task_path(task), task.name(StreamKind::Task))
    }

    /// The tag of a task's descriptor, which its result's checksum covers.
    pub(crate) fn tag(&self, task: TaskId) -> Result<Tag, Error> {
        let mut blocks = [[0; BLOCK_BYTES]; 2];
        let read = self.descriptor(task)?.read_exact(blocks.as_flattened_mut());
        read.map_err(|_| Error::Stream(task.name(StreamKind::Task), Cause::Cut))?;
        Ok(blocks[1])
    }
}
