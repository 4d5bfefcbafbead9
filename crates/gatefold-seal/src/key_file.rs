//! The job key file: all that the owner needs to judge and finish results.

use std::fs;
use std::path::Path;

use gatefold_format::{Digest, Header, JobId, MOST_PARTITIONS, MOST_TASKS, Tag, VERSION};
use gatefold_store::{SECRET_MODE, SyncedFile, folder_of, sync_folder};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use crate::{Error, Fingerprint, JobKey, Manifest, Purpose, Reducers, Stages, Task, json, sha256};

/// Room for the most tasks, and for a job's largest table.
const MOST_BYTES: u64 = 4 << 30;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct DesignDigest(#[serde(with = "hex")] pub Digest);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct TaskTag(#[serde(with = "hex")] pub Tag);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Split {
    #[serde(with = "hex")]
    pub header: Header,
    pub bytes: u64,
}

/// A round that has been issued.
#[derive(Serialize, Deserialize)]
pub struct Round {
    /// Counted from 0.
    pub number: u16,
    /// What its tasks run.
    #[serde(flatten)]
    pub stages: Stages,
    /// How many tables it has; 0 if the job has none.
    pub tables: u32,
    pub(crate) tags: Vec<TaskTag>,
    pub(crate) state: Box<RawValue>,
}

impl Round {
    /// How many times it goes through the splits.
    pub fn passes(&self) -> u32 {
        self.tables.max(1)
    }

    /// What the owner noted as it began, if it is a `T`.
    pub fn state<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.state.get()).ok()
    }
}

/// A job's secrets, and what is expected of the host.
#[derive(Serialize, Deserialize)]
pub struct KeyFile {
    pub(crate) format: u32,
    #[serde(with = "hex")]
    pub(crate) job: JobId,
    #[serde(flatten)]
    pub(crate) key: JobKey,
    pub(crate) recipients: Vec<Fingerprint>,
    pub(crate) digests: Vec<DesignDigest>,
    pub(crate) splits: Vec<Split>,
    /// The current round, after the one before it if there was one.
    pub(crate) rounds: Vec<Round>,
    pub(crate) owner: Box<RawValue>,
    #[serde(with = "hex")]
    pub(crate) checksum: [u8; 32],
}

pub(crate) fn raw(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("the owner's notes are plain data")
}

impl KeyFile {
    /// Reads the file.
    pub fn read(path: &Path) -> Result<KeyFile, Error> {
        let unusable = |why| Error::Unusable(path.to_owned(), format!("not a job key file: {why}"));
        let too_large = || unusable(format!("it is larger than {} GiB", MOST_BYTES >> 30));
        let json = json::read(path, MOST_BYTES)?.ok_or_else(too_large)?;
        let file: KeyFile = json::parse(&json).map_err(unusable)?;
        if file.checksum != file.expected_checksum() {
            return Err(unusable("it is damaged, and fails its checksum".to_owned()));
        }
        // Whoever edits the file can make its checksum right.
        if file.rounds.is_empty() || !file.rounds.iter().all(|round| file.has_tasks_of(round)) {
            return Err(unusable("its rounds do not agree with its designs and splits".to_owned()));
        }
        Ok(file)
    }

    /// Whether a round can have these stages.
    pub fn admits(&self, Stages { design, reducers }: Stages) -> bool {
        let exists = |design: u32| (design as usize) < self.digests.len();
        let fit = |all: Reducers| exists(all.design) && (1..=MOST_PARTITIONS).contains(&all.count);
        exists(design) && reducers.is_none_or(fit)
    }

    fn has_tasks_of(&self, round: &Round) -> bool {
        let tasks = || u64::from(round.stages.tasks_in_pass(self.splits.len() as u32));
        self.admits(round.stages)
            && self.splits.len().max(round.passes() as usize) <= MOST_TASKS
            && u64::from(round.passes()) * tasks() == round.tags.len() as u64
    }

    /// Replaces the file, whole or not at all.
    pub fn update(&mut self, path: &Path) -> Result<(), Error> {
        let target = fs::canonicalize(path).map_err(Error::at(path))?;
        SyncedFile::new(&target, SECRET_MODE, &self.json())
            .and_then(SyncedFile::replace)
            .map_err(Error::at(&target))?;
        sync_folder(folder_of(&target)).map_err(Error::at(path))
    }

    pub(crate) fn json(&mut self) -> Zeroizing<Vec<u8>> {
        self.checksum = self.expected_checksum();
        let mut json = Zeroizing::new(serde_json::to_vec_pretty(self).expect("it is plain data"));
        json.push(b'\n');
        json
    }

    /// So that an accident to the file can neither pass for a result nor be blamed on the host. It
    /// leaves out white space, which editors and version control may change.
    fn expected_checksum(&self) -> [u8; 32] {
        let mut fields = self.owner.to_string();
        fields.extend(self.digests.iter().map(|digest| hex::encode(digest.0)));
        fields.extend(self.splits.iter().map(|split| hex::encode(split.header)));
        for Round { number, stages, tables, tags, state } in &self.rounds {
            fields += &format!(",{number},{},{tables},{state}", stages.design);
            fields.extend(tags.iter().map(|tag| hex::encode(tag.0)));
            if let Some(Reducers { design, count, by_split }) = stages.reducers {
                fields += &format!(",{design},{count},{by_split}");
            }
        }
        fields.retain(|character| !character.is_ascii_whitespace());
        // The subkey stands for the key and the salt.
        let subkey = self.key.subkey(Purpose::Output);
        sha256(&Zeroizing::new([&self.job[..], subkey.bytes(), fields.as_bytes()].concat()))
    }

    /// The round whose results are due.
    pub fn round(&self) -> &Round {
        self.rounds.last().expect("a key file has a round")
    }

    /// The round before that one.
    pub fn previous_round(&self) -> Option<&Round> {
        self.rounds.iter().nth_back(1)
    }

    /// What the owner noted of the job, if it is a `T`.
    pub fn owner<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.owner.get()).ok()
    }

    /// A round's tasks, pass by pass.
    pub fn tasks(&self, round: &Round) -> impl Iterator<Item = Task> + use<> {
        let sizes: Vec<u64> = self.splits.iter().map(|split| split.bytes).collect();
        let Round { number, stages, tables, .. } = *round;
        (0..round.passes()).flat_map(move |pass| stages.tasks(number, pass, tables > 0, &sizes))
    }

    /// Where in the input a split starts.
    pub fn header(&self, split: u32) -> &Header {
        &self.splits[split as usize].header
    }

    pub(crate) fn manifest(&self) -> Manifest {
        let (round, recipients) = (self.round(), self.recipients.clone());
        let (clear, tasks) = (self.key.clear, self.tasks(round).collect());
        Manifest { format: VERSION, job: self.job, round: round.number, recipients, clear, tasks }
    }
}
