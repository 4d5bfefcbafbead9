//! The owner adds a round to a bundle: its tables, its descriptors and the manifest.

use std::io;
use std::path::{Path, PathBuf};

use gatefold_format::v1::key_file::TaskTag;
use gatefold_format::{MAX_INPUTS, MAX_MANIFEST_BYTES, MAX_TASKS, StreamKind, StreamName, Tag};
use gatefold_store::interruption::postpone;
use gatefold_store::{DraftFolder, OpenFolder, sync_files};
use serde::Serialize;

use crate::bundle::{self, MANIFEST};
use crate::key_file::raw;
use crate::{
    Bundle, Descriptor, Error, JobKey, KeyFile, Purpose, Round, Sealer, Stages, Task, TaskRole,
};

/// The folders of a bundle that a round adds to.
const ROUND_FOLDERS: [&str; 2] = ["tables", "tasks"];

pub(crate) fn seal(
    key: &JobKey,
    purpose: Purpose,
    name: StreamName,
    bytes: &[u8],
) -> Result<(Vec<u8>, Tag), Error> {
    let mut sealer = Sealer::new(Vec::new(), &key.subkey(purpose), name, None);
    sealer.write(bytes)?;
    sealer.finish()
}

impl KeyFile {
    /// Fails unless the bundle belongs to this job.
    pub fn require_own(&self, bundle: &Bundle) -> Result<(), Error> {
        let why = "this bundle is another job's than the key file";
        let is_same_job = bundle.manifest.job == self.stored.job;
        if is_same_job {
            Ok(())
        } else {
            Err(Error::Manifest(bundle.folder.clone(), why.to_owned()))
        }
    }

    /// Issues the round that follows round `after`. It has a pass over all splits for each table,
    /// or one pass if there is no table. The same arguments always write the same bytes. The caller
    /// must then call [`KeyFile::update`].
    pub fn add_round<E: From<Error>>(
        &mut self,
        bundle: &mut Bundle,
        after: u16,
        state: &impl Serialize,
        stages: Stages,
        tables: impl Iterator<Item = Result<Vec<u8>, E>>,
    ) -> Result<(), E> {
        let number = after.checked_add(1).ok_or(Error::TooManyRounds)?;
        self.stored.rounds.retain(|round| round.number == after);
        let folder = &bundle.folder;
        let draft =
            DraftFolder::new(&folder.join("round"), &ROUND_FOLDERS).map_err(Error::at(folder))?;
        self.write_round((&draft, folder), number, state, stages, tables)?;
        publish_round(&draft, folder)?;
        bundle.manifest = self.manifest();
        Ok(())
    }

    /// Flushes files to disk. A clear bundle skips that, because it is only a run's copy of the
    /// input, and its frames reveal any damage.
    pub(crate) fn sync(&self, paths: &[PathBuf]) -> io::Result<()> {
        if self.key.is_clear() { Ok(()) } else { sync_files(paths) }
    }

    fn descriptor(&self, task: &Task) -> Descriptor {
        let split = match task.role {
            TaskRole::Combined { split } | TaskRole::Mapper { split, .. } => split,
            TaskRole::Reducer { part } => {
                let first = StreamName { part, ..task.after[0].name(StreamKind::Result) };
                return Descriptor::Reduce { first, inputs: task.after.len() as u32 };
            }
        };
        Descriptor::Map {
            partitions: task.partitions(),
            table: task.table.map(|table| StreamName::table(task.id.round, table)),
            split: StreamName::split(split),
            header: *self.header(split),
        }
    }

    /// Writes a round into a draft for the bundle `folder`.
    pub(crate) fn write_round<E: From<Error>>(
        &mut self,
        (draft, folder): (&DraftFolder, &Path),
        number: u16,
        state: &impl Serialize,
        stages: Stages,
        tables: impl Iterator<Item = Result<Vec<u8>, E>>,
    ) -> Result<(), E> {
        let mut written = Vec::new();
        let mut put = |path: &str, bytes: &[u8]| {
            draft.put(path, bytes).map(|path| written.push(path)).map_err(Error::at(folder))
        };
        let mut round = Round { number, stages, tables: 0, tags: Vec::new(), state: raw(state) };
        let splits = self.stored.splits.len() as u32;
        if stages.inputs(splits).any(|inputs| inputs.len() > MAX_INPUTS as usize) {
            return Err(Error::TooManyInputs.into());
        }
        for table in tables {
            if (round.tables as usize + 1) * stages.tasks_in_pass(splits) as usize > MAX_TASKS {
                return Err(Error::TooManyTasks.into());
            }
            let name = StreamName::table(number, round.tables);
            let (sealed, _) = seal(&self.key, Purpose::Input, name, &table?)?;
            put(&bundle::table_path(number, round.tables), &sealed)?;
            round.tables += 1;
        }
        for task in self.tasks(&round) {
            let purpose = Purpose::Task(&self.stored.digests[task.design as usize].0);
            let descriptor = self.descriptor(&task).bytes();
            let (sealed, tag) =
                seal(&self.key, purpose, task.id.name(StreamKind::Task), &descriptor)?;
            put(&bundle::task_path(task.id), &sealed)?;
            round.tags.push(TaskTag(tag));
        }
        self.stored.rounds.push(round);
        let manifest = serde_json::to_string(&self.manifest()).expect("it is plain data");
        if manifest.len() as u64 >= MAX_MANIFEST_BYTES {
            return Err(Error::ManifestTooLarge.into());
        }
        put(MANIFEST, (manifest + "\n").as_bytes())?;
        Ok(self.sync(&written).map_err(Error::at(folder))?)
    }
}

/// Moves a round from its draft into the bundle, the manifest last.
fn publish_round(draft: &DraftFolder, bundle: &Path) -> Result<(), Error> {
    let _postponed = postpone();
    // The bundle may have come back from a host, who could have replaced a folder with a symbolic
    // link.
    let open = |name: &&str| {
        let path = bundle.join(name);
        let why = "it is a link or a file, and must be a folder of the bundle's own";
        let folder = OpenFolder::new(&path).map_err(Error::at(&path))?;
        folder.ok_or_else(|| Error::Manifest(path, why.to_owned()))
    };
    let folders = ROUND_FOLDERS.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    for (name, folder) in ROUND_FOLDERS.iter().zip(&folders) {
        draft.publish_files(name, folder).map_err(Error::at(&bundle.join(name)))?;
    }
    draft.publish_file(MANIFEST, bundle).map_err(Error::at(bundle))
}
