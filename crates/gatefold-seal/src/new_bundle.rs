//! The owner's side of a bundle: writing it, up to its first round.

use std::fs;
use std::path::{Path, PathBuf};

use aws_lc_rs::rand;
use gatefold_format::v1::key_file::{self as stored, DesignDigest};
use gatefold_format::{StreamName, VERSION};
use gatefold_store::{DraftFile, DraftFolder, SECRET_MODE, SyncedFile, folder_of, sync_folder};
use serde::Serialize;

use crate::bundle::{self, FOLDERS};
use crate::key_file::raw;
use crate::rounds::seal;
use crate::{Bundle, Error, JobKey, KeyFile, Purpose, Recipient, SplitFramer, SplitWriter, Stages};

/// A bundle that is being written. It stays in a hidden folder until it is complete.
pub struct NewBundle {
    draft: DraftFolder,
    /// The files of its designs and keys.
    written: Vec<PathBuf>,
    folder: PathBuf,
    key_path: PathBuf,
    key_file: KeyFile,
    recipients: Vec<Recipient>,
    framer: SplitFramer,
    writer: SplitWriter,
}

impl NewBundle {
    /// Starts a bundle with a fresh key. Neither path may exist, except that `folder` may be an
    /// empty folder.
    pub fn new(folder: &Path, key_path: &Path, to: Vec<Recipient>) -> Result<Self, Error> {
        NewBundle::start(folder, key_path, JobKey::generate()?, to)
    }

    /// Starts a clear bundle, which is neither encrypted nor authenticated.
    pub fn clear(folder: &Path, key_path: &Path) -> Result<Self, Error> {
        NewBundle::start(folder, key_path, JobKey::CLEAR, Vec::new())
    }

    /// Whether [`NewBundle::clear`] started it.
    pub fn is_clear(&self) -> bool {
        self.key_file.key.is_clear()
    }

    fn start(
        folder: &Path,
        key_path: &Path,
        key: JobKey,
        mut recipients: Vec<Recipient>,
    ) -> Result<Self, Error> {
        Error::if_exists(key_path)?;
        if !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
            Error::if_exists(folder)?;
        }
        let absolute = |path| std::path::absolute(path).map_err(Error::at(path));
        let real = |path| fs::canonicalize(path).or_else(|_| absolute(path));
        let (folder, key_folder) = (real(folder)?, real(folder_of(key_path))?);
        if key_folder.starts_with(&folder) {
            let why = "the key file stays with its owner, so it cannot be inside the bundle";
            return Err(Error::Unusable(key_path.to_owned(), why.to_owned()));
        }
        // Sealing may take hours, so check now that the key file can be written.
        DraftFile::new(key_path, SECRET_MODE).map_err(Error::at(key_path))?;
        let draft = DraftFolder::new(&folder, &FOLDERS).map_err(Error::at(&folder))?;
        recipients.sort_by_key(Recipient::fingerprint);
        recipients.dedup_by_key(|recipient| recipient.fingerprint());
        let mut stored = stored::KeyFile {
            format: VERSION,
            job: [0; 16],
            key: key.to_stored(),
            recipients: recipients.iter().map(Recipient::fingerprint).collect(),
            digests: Vec::new(),
            splits: Vec::new(),
            rounds: Vec::new(),
            owner: raw(&()),
            checksum: [0; 32],
        };
        rand::fill(&mut stored.job)?;
        Ok(NewBundle {
            framer: SplitFramer::new(key.subkey(Purpose::Input)),
            writer: SplitWriter::new(draft.path().to_owned(), folder.clone()),
            draft,
            written: Vec::new(),
            folder,
            key_path: key_path.to_owned(),
            key_file: KeyFile { key, stored },
            recipients,
        })
    }

    /// Adds a design, wraps its key for every recipient, and returns its number.
    pub fn add_design(&mut self, design: &[u8]) -> Result<u32, Error> {
        let KeyFile { key, stored: stored::KeyFile { digests, .. } } = &mut self.key_file;
        let (number, digest) = (digests.len() as u32, key.digest(design));
        let mut put = |name: String, bytes: &[u8]| {
            let path = self.draft.put(&name, bytes).map_err(Error::at(&self.folder));
            path.map(|path| self.written.push(path))
        };
        let (sealed, _) = seal(key, Purpose::Design(&digest), StreamName::DESIGN, design)?;
        put(bundle::design_path(number), &sealed)?;
        for to in &self.recipients {
            put(bundle::key_path(to.fingerprint(), number), &key.wrap(&digest, to)?)?;
        }
        digests.push(DesignDigest(digest));
        Ok(number)
    }

    /// The two ends of the path by which records become splits.
    pub fn splits(&mut self) -> (&mut SplitFramer, &mut SplitWriter) {
        (&mut self.framer, &mut self.writer)
    }

    /// Adds the first round, then publishes the key file and the bundle. `job` is kept for
    /// [`KeyFile::job_notes`]; the rest is as for [`KeyFile::add_round`].
    pub fn finish<E: From<Error>>(
        mut self,
        job: &impl Serialize,
        state: &impl Serialize,
        stages: Stages,
        tables: impl Iterator<Item = Result<Vec<u8>, E>>,
    ) -> Result<Bundle, E> {
        self.writer.write(self.framer.finish()?)?;
        self.key_file.stored.splits = self.writer.finished;
        let NewBundle { draft, mut written, folder, key_path, mut key_file, .. } = self;
        key_file.stored.owner = raw(job);
        key_file.write_round((&draft, &folder), 0, state, stages, tables)?;
        let splits = (0..key_file.stored.splits.len() as u32).map(bundle::split_path);
        written.extend(splits.map(|path| draft.path().join(path)));
        key_file.sync(&written).map_err(Error::at(&folder))?;
        // The two are published together: a key file without its bundle would be useless, and would
        // block a second try.
        SyncedFile::new(&key_path, SECRET_MODE, &key_file.json())
            .and_then(|key| key.create_with(|| draft.publish()))
            .map_err(Error::creating(&key_path))?
            .map_err(Error::at(&folder))?;
        sync_folder(folder_of(&folder)).map_err(Error::at(&folder))?;
        Ok(Bundle::new(&folder, key_file.manifest()))
    }
}
