//! The job key file, which holds all that the owner needs to verify and finish results.

use std::fs;
use std::path::Path;

use gatefold_format::v1::key_file::{self as stored, MAX_BYTES};
use gatefold_format::{Header, MAX_PARTITIONS, MAX_TASKS, VERSION};
use gatefold_store::{SECRET_MODE, SyncedFile, folder_of, sync_folder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use crate::{
    Error, JobKey, Manifest, Partitioning, Purpose, Reducers, Round, Stages, Task, bounded, sha256,
};

/// A job's secrets, and what is expected of the host.
pub struct KeyFile {
    pub(crate) key: JobKey,
    pub(crate) stored: stored::KeyFile,
}

impl From<stored::KeyFile> for KeyFile {
    /// Takes the file as it is, without the checks of [`KeyFile::read`].
    fn from(stored: stored::KeyFile) -> KeyFile {
        KeyFile { key: JobKey::from(stored.key.clone()), stored }
    }
}

pub(crate) fn raw(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("the owner's notes are plain data")
}

impl KeyFile {
    /// Reads the file.
    pub fn read(path: &Path) -> Result<KeyFile, Error> {
        let unusable = |why| Error::Unusable(path.to_owned(), format!("not a job key file: {why}"));
        let too_large = || unusable(format!("it is larger than {} GiB", MAX_BYTES >> 30));
        let json = bounded::read(path, MAX_BYTES)?.ok_or_else(too_large)?;
        let file = KeyFile::from(stored::KeyFile::parse(&json).map_err(unusable)?);
        if file.stored.checksum != file.expected_checksum() {
            return Err(unusable("it is damaged, and fails its checksum".to_owned()));
        }
        // Anyone who edits the file can also fix its checksum, so its contents are validated too.
        if file.stored.rounds.is_empty()
            || !file.stored.rounds.iter().all(|round| file.has_tasks_of(round))
        {
            return Err(unusable("its rounds do not agree with its designs and splits".to_owned()));
        }
        Ok(file)
    }

    /// Whether these stages name designs that exist, and a valid number of reducers.
    pub fn allows_stages(&self, Stages { design, reducers }: Stages) -> bool {
        let exists = |design: u32| (design as usize) < self.stored.digests.len();
        let fit = |all: Reducers| {
            exists(all.design) && (1..=MAX_PARTITIONS).contains(&all.partitioning.count)
        };
        exists(design) && reducers.is_none_or(fit)
    }

    fn has_tasks_of(&self, round: &Round) -> bool {
        let tasks = || u64::from(round.stages.tasks_in_pass(self.stored.splits.len() as u32));
        self.allows_stages(round.stages)
            && self.stored.splits.len().max(round.passes() as usize) <= MAX_TASKS
            && u64::from(round.passes()) * tasks() == round.tags.len() as u64
    }

    /// Rewrites the file atomically.
    pub fn update(&mut self, path: &Path) -> Result<(), Error> {
        let target = fs::canonicalize(path).map_err(Error::at(path))?;
        SyncedFile::new(&target, SECRET_MODE, &self.json())
            .and_then(SyncedFile::replace)
            .map_err(Error::at(&target))?;
        sync_folder(folder_of(&target)).map_err(Error::at(path))
    }

    pub(crate) fn json(&mut self) -> Zeroizing<Vec<u8>> {
        self.stored.checksum = self.expected_checksum();
        let mut json =
            Zeroizing::new(serde_json::to_vec_pretty(&self.stored).expect("it is plain data"));
        json.push(b'\n');
        json
    }

    /// The checksum keeps damage to the file from changing a result or being blamed on the host. It
    /// leaves out white space, which editors and version control may change.
    fn expected_checksum(&self) -> [u8; 32] {
        let mut fields = self.stored.owner.to_string();
        fields.extend(self.stored.digests.iter().map(|digest| hex::encode(digest.0)));
        fields.extend(self.stored.splits.iter().map(|split| hex::encode(split.header)));
        for Round { number, stages, tables, tags, state } in &self.stored.rounds {
            fields += &format!(",{number},{},{tables},{state}", stages.design);
            fields.extend(tags.iter().map(|tag| hex::encode(tag.0)));
            if let Some(Reducers { design, partitioning: Partitioning { count, by_split } }) =
                stages.reducers
            {
                fields += &format!(",{design},{count},{by_split}");
            }
        }
        fields.retain(|character| !character.is_ascii_whitespace());
        // The subkey is derived from the key and the salt, so the checksum covers both.
        let subkey = self.key.subkey(Purpose::Output);
        sha256(&Zeroizing::new([&self.stored.job[..], subkey.bytes(), fields.as_bytes()].concat()))
    }

    /// The current round, whose results are expected.
    pub fn round(&self) -> &Round {
        self.stored.rounds.last().expect("a key file has a round")
    }

    /// The round before the current one, if there was one.
    pub fn previous_round(&self) -> Option<&Round> {
        self.stored.rounds.iter().nth_back(1)
    }

    /// Parses the owner's notes on the job, or returns `None` if they are not a `T`.
    pub fn job_notes<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.stored.owner.get()).ok()
    }

    /// A round's tasks, pass by pass.
    pub fn tasks(&self, round: &Round) -> impl Iterator<Item = Task> + use<> {
        let sizes: Vec<u64> = self.stored.splits.iter().map(|split| split.bytes).collect();
        let Round { number, stages, tables, .. } = *round;
        (0..round.passes()).flat_map(move |pass| stages.tasks(number, pass, tables > 0, &sizes))
    }

    /// Where in the input a split starts.
    pub fn header(&self, split: u32) -> &Header {
        &self.stored.splits[split as usize].header
    }

    pub(crate) fn manifest(&self) -> Manifest {
        let (round, recipients) = (self.round(), self.stored.recipients.clone());
        let (clear, tasks) = (self.key.is_clear(), self.tasks(round).collect());
        Manifest {
            format: VERSION,
            job: self.stored.job,
            round: round.number,
            recipients,
            clear,
            tasks,
        }
    }
}
