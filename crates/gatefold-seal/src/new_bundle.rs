//! The owner's side of a bundle: writing it, and adding rounds.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use aws_lc_rs::rand;
use serde::Serialize;
use tempfile::TempDir;

use crate::bundle::{self, BUFFER_BYTES, FOLDERS, MANIFEST};
use crate::format::{Header, Kind, MOST_INPUTS, MOST_TASKS, Name, Tag, VERSION};
use crate::key_file::{DesignDigest, Split, TaskTag, raw};
use crate::{
    Bundle, Descriptor, Error, JobKey, KeyFile, Purpose, Recipient, Round, Sealer, Stages, Task,
    files,
};

/// A bundle under way. It is a hidden folder until it is whole.
pub struct NewBundle {
    draft: TempDir,
    /// Keeps a sweep away from it.
    _lock: File,
    folder: PathBuf,
    key_path: PathBuf,
    key_file: KeyFile,
    recipients: Vec<Recipient>,
    /// The split under way, and where it starts.
    split: Option<(Sealer<BufWriter<File>>, Header)>,
}

impl NewBundle {
    /// Starts a bundle with a fresh key. Neither path may be taken, except by an empty folder.
    pub fn new(
        folder: &Path,
        key_path: &Path,
        mut recipients: Vec<Recipient>,
    ) -> Result<Self, Error> {
        files::require_absent(key_path)?;
        if !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
            files::require_absent(folder)?;
        }
        let absolute = |path| std::path::absolute(path).map_err(Error::at(path));
        let real = |path| fs::canonicalize(path).or_else(|_| absolute(path));
        let (folder, key_folder) = (real(folder)?, real(files::folder_of(key_path))?);
        if key_folder.starts_with(&folder) {
            let why = "the key file stays with its owner, so it cannot be inside the bundle";
            return Err(Error::Unusable(key_path.to_owned(), why.to_owned()));
        }
        // Sealing may take hours, so a key file that cannot be written must show now.
        files::draft(key_path, files::SECRET).map_err(Error::at(key_path))?;
        let (draft, _lock) = draft_of(&folder).map_err(Error::at(&folder))?;
        recipients.sort_by_key(Recipient::fingerprint);
        recipients.dedup_by_key(|recipient| recipient.fingerprint());
        let mut key_file = KeyFile {
            format: VERSION,
            job: [0; 16],
            key: JobKey::generate()?,
            recipients: recipients.iter().map(Recipient::fingerprint).collect(),
            digests: Vec::new(),
            splits: Vec::new(),
            rounds: Vec::new(),
            owner: raw(&()),
            checksum: [0; 32],
        };
        rand::fill(&mut key_file.job)?;
        Ok(NewBundle {
            draft,
            _lock,
            folder,
            key_path: key_path.to_owned(),
            key_file,
            recipients,
            split: None,
        })
    }

    /// Adds a design, addresses it to every recipient, and returns its number.
    pub fn add_design(&mut self, design: &[u8]) -> Result<u32, Error> {
        let KeyFile { key, digests, .. } = &mut self.key_file;
        let (number, digest) = (digests.len() as u32, key.digest(design));
        let put = |path: String, bytes: &[u8]| {
            files::create(&self.draft.path().join(path), files::PUBLIC, bytes)
        };
        let (sealed, _) = seal(key, Purpose::Design(&digest), Name::DESIGN, design)?;
        put(bundle::design_path(number), &sealed)?;
        for to in &self.recipients {
            put(bundle::key_path(to.fingerprint(), number), &key.wrap(&digest, to)?)?;
        }
        digests.push(DesignDigest(digest));
        Ok(number)
    }

    /// Adds records to the split under way, or starts a split with them at `header`.
    pub fn add_records(&mut self, header: Header, records: &[u8]) -> Result<(), Error> {
        if self.split.is_none() && !records.is_empty() {
            let number = self.key_file.splits.len();
            if number == MOST_TASKS {
                return Err(Error::TooManyTasks);
            }
            let file = File::create_new(self.draft.path().join(bundle::split_path(number as u32)));
            let out =
                BufWriter::with_capacity(BUFFER_BYTES, file.map_err(Error::at(&self.folder))?);
            let key = self.key_file.key.subkey(Purpose::Input);
            self.split = Some((Sealer::new(out, &key, Name::split(number as u32), None), header));
        }
        self.split.as_mut().map_or(Ok(()), |(sealer, _)| sealer.write(records))
    }

    /// Ends the split under way, if there is one.
    pub fn end_split(&mut self) -> Result<(), Error> {
        let Some((sealer, header)) = self.split.take() else { return Ok(()) };
        let close = |out: BufWriter<File>| {
            let mut file = out.into_inner()?;
            file.sync_all()?;
            file.stream_position()
        };
        let bytes = close(sealer.finish()?.0).map_err(Error::at(&self.folder))?;
        self.key_file.splits.push(Split { header, bytes });
        Ok(())
    }

    /// Adds the first round, then publishes the key file and the bundle. `job` is kept for
    /// [`KeyFile::owner`]; the rest is as for [`KeyFile::add_round`].
    pub fn finish<E: From<Error>>(
        mut self,
        job: &impl Serialize,
        state: &impl Serialize,
        stages: Stages,
        tables: impl Iterator<Item = Result<Vec<u8>, E>>,
    ) -> Result<Bundle, E> {
        self.end_split()?;
        let NewBundle { mut draft, folder, key_path, mut key_file, .. } = self;
        key_file.owner = raw(job);
        key_file.write_round(draft.path(), 0, state, stages, tables)?;
        files::sync_folder(&draft.path().join("splits")).map_err(Error::at(&folder))?;
        files::create(&key_path, files::SECRET, &key_file.json())?;
        if let Err(cause) = fs::rename(draft.path(), &folder) {
            // The key opens nothing, and left here it would block a second try.
            drop(fs::remove_file(&key_path));
            return Err(Error::at(&folder)(cause).into());
        }
        draft.disable_cleanup(true);
        files::sync_folder(files::folder_of(&folder)).map_err(Error::at(&folder))?;
        Ok(Bundle { folder, manifest: key_file.manifest() })
    }
}

fn draft_of(folder: &Path) -> io::Result<(TempDir, File)> {
    fs::create_dir_all(files::folder_of(folder))?;
    files::sweep(files::folder_of(folder), &[files::draft_prefix(folder)].into());
    let draft = tempfile::Builder::new()
        .prefix(&files::draft_prefix(folder))
        .permissions(Permissions::from_mode(0o777))
        .tempdir_in(files::folder_of(folder))?;
    let lock = File::open(draft.path())?;
    drop(lock.try_lock());
    FOLDERS.iter().try_for_each(|name| fs::create_dir(draft.path().join(name)))?;
    Ok((draft, lock))
}

fn seal(key: &JobKey, purpose: Purpose, name: Name, bytes: &[u8]) -> Result<(Vec<u8>, Tag), Error> {
    let mut sealer = Sealer::new(Vec::new(), &key.subkey(purpose), name, None);
    sealer.write(bytes)?;
    sealer.finish()
}

impl KeyFile {
    /// Requires that a bundle is this job's.
    pub fn require_own(&self, bundle: &Bundle) -> Result<(), Error> {
        let why = "this bundle is another job's than the key file";
        let own = bundle.manifest.job == self.job;
        if own { Ok(()) } else { Err(Error::Manifest(bundle.folder.clone(), why.to_owned())) }
    }

    /// Issues the round after round `after`: every split under each table in turn, or once if
    /// there is none. The same arguments always write the same bytes. [`KeyFile::update`] follows.
    pub fn add_round<E: From<Error>>(
        &mut self,
        bundle: &mut Bundle,
        after: u16,
        state: &impl Serialize,
        stages: Stages,
        tables: impl Iterator<Item = Result<Vec<u8>, E>>,
    ) -> Result<(), E> {
        let number = after.checked_add(1).ok_or(Error::TooManyRounds)?;
        self.rounds.retain(|round| round.number == after);
        self.write_round(&bundle.folder, number, state, stages, tables)?;
        bundle.manifest = self.manifest();
        Ok(())
    }

    fn descriptor(&self, task: &Task) -> Descriptor {
        let Some(split) = task.split else {
            let first = Name { part: task.part.unwrap_or(0), ..task.after[0].name(Kind::Result) };
            return Descriptor::Reduce { first, inputs: task.after.len() as u32 };
        };
        Descriptor::Map {
            partitions: task.partitions,
            table: task.table.map(|table| Name::table(task.id.round, table)),
            split: Name::split(split),
            header: *self.header(split),
        }
    }

    fn write_round<E: From<Error>>(
        &mut self,
        folder: &Path,
        number: u16,
        state: &impl Serialize,
        stages: Stages,
        tables: impl Iterator<Item = Result<Vec<u8>, E>>,
    ) -> Result<(), E> {
        let put = |path: &str, bytes: &[u8]| {
            let path = folder.join(path);
            // Many ways of copying a folder leave out its empty folders.
            fs::create_dir_all(files::folder_of(&path)).map_err(Error::at(folder))?;
            files::replace(&path, files::PUBLIC, bytes)
        };
        let mut round = Round { number, stages, tables: 0, tags: Vec::new(), state: raw(state) };
        let splits = self.splits.len() as u32;
        if stages.inputs(splits).any(|inputs| inputs.len() > MOST_INPUTS as usize) {
            return Err(Error::TooManyInputs.into());
        }
        for table in tables {
            if (round.tables as usize + 1) * stages.tasks_in_pass(splits) as usize > MOST_TASKS {
                return Err(Error::TooManyTasks.into());
            }
            let name = Name::table(number, round.tables);
            let (sealed, _) = seal(&self.key, Purpose::Input, name, &table?)?;
            put(&bundle::table_path(number, round.tables), &sealed)?;
            round.tables += 1;
        }
        for task in self.tasks(&round) {
            let purpose = Purpose::Task(&self.digests[task.design as usize].0);
            let descriptor = self.descriptor(&task).bytes();
            let (sealed, tag) = seal(&self.key, purpose, task.id.name(Kind::Task), &descriptor)?;
            put(&bundle::task_path(task.id), &sealed)?;
            round.tags.push(TaskTag(tag));
        }
        self.rounds.push(round);
        let manifest = serde_json::to_string(&self.manifest()).expect("it is plain data");
        Ok(put(MANIFEST, (manifest + "\n").as_bytes())?)
    }
}
