//! Seals tasks and opens results.

use gatefold_device::{Counters, Entry, OutputDecoder, StreamFormat};
use gatefold_format::{Digest, StreamKind, StreamName, Tag};
use gatefold_hls::{Design, Role};
use gatefold_ir::{Origin, setup};
use gatefold_seal::{Descriptor, Identity, JobKey, Opener, Purpose, Sealer, Subkey};

use crate::jobs::Sums;

pub const ROUND: u16 = 0x0203;
pub const TASK: StreamName =
    StreamName { kind: StreamKind::Task, part: 0, round: ROUND, number: 0x0405_0607 };
pub const TABLE: StreamName =
    StreamName { kind: StreamKind::Table, part: 0, round: ROUND, number: 0x0809_0a0b };
pub const SPLIT: StreamName =
    StreamName { kind: StreamKind::Split, part: 0, round: 0, number: 0x0c0d_0e0f };

pub struct Owner {
    pub key: JobKey,
    digest: Digest,
    pub blueprint: Vec<u8>,
    pub format: StreamFormat,
    /// The number of partitions, if the design is a mapper.
    pub partitions: Option<u8>,
}

/// A task's sealed streams.
#[derive(Clone)]
pub struct Task {
    pub descriptor: Vec<u8>,
    pub table: Vec<u8>,
    pub split: Vec<u8>,
}

impl Task {
    pub fn bytes(&self) -> Vec<u8> {
        [&self.descriptor[..], &self.table, &self.split].concat()
    }
}

fn seal(key: &Subkey, name: StreamName, plaintext: &[u8]) -> Vec<u8> {
    let mut sealer = Sealer::new(Vec::new(), key, name, None);
    sealer.write(plaintext).unwrap();
    sealer.finish().unwrap().0
}

pub fn descriptor(start: Origin, has_table: bool) -> Vec<u8> {
    describe(start, has_table, None)
}

pub fn describe(start: Origin, has_table: bool, partitions: Option<u8>) -> Vec<u8> {
    let header = setup::header(start, false);
    Descriptor::Map { partitions, table: has_table.then_some(TABLE), split: SPLIT, header }.bytes()
}

impl Owner {
    /// A new job, with a key of its own.
    pub fn new(design: &Design) -> Owner {
        Owner::with_key(design, JobKey::generate().unwrap())
    }

    pub fn with_key(design: &Design, key: JobKey) -> Owner {
        let blueprint = design.blueprint().encode();
        let partitions = match design.blueprint().role {
            Role::Mapper(mapping) => Some(mapping.partitions as u8),
            _ => None,
        };
        Owner {
            digest: key.digest(&blueprint),
            key,
            blueprint,
            format: design.format(),
            partitions,
        }
    }

    /// What the root gives the logic, by the name of its port.
    pub fn keys(&self) -> [(&'static str, Subkey); 5] {
        [
            ("task_key_i", Purpose::Task(&self.digest)),
            ("input_key_i", Purpose::Input),
            ("output_key_i", Purpose::Output),
            ("seed_i", Purpose::Seed),
            ("partition_key_i", Purpose::Partition),
        ]
        .map(|(port, purpose)| (port, self.key.subkey(purpose)))
    }

    pub fn design_key(&self) -> Subkey {
        self.key.subkey(Purpose::Design(&self.digest))
    }

    /// The wrapped key and the sealed design.
    pub fn address(&self, device: &Identity) -> (Vec<u8>, Vec<u8>) {
        let wrapped = self.key.wrap(&self.digest, device.recipient()).unwrap();
        (wrapped, seal(&self.design_key(), StreamName::DESIGN, &self.blueprint))
    }

    pub fn seal_descriptor(&self, name: StreamName, plaintext: &[u8]) -> Vec<u8> {
        seal(&self.key.subkey(Purpose::Task(&self.digest)), name, plaintext)
    }

    pub fn seal_input(&self, name: StreamName, plaintext: &[u8]) -> Vec<u8> {
        seal(&self.key.subkey(Purpose::Input), name, plaintext)
    }

    /// `table` is empty if the job has none.
    pub fn task(&self, start: Origin, table: &[u8], split: &[u8]) -> Task {
        Task {
            descriptor: self
                .seal_descriptor(TASK, &describe(start, !table.is_empty(), self.partitions)),
            table: if table.is_empty() { Vec::new() } else { self.seal_input(TABLE, table) },
            split: self.seal_input(SPLIT, split),
        }
    }

    /// The plaintext of a result, if it is the whole result of this task.
    pub fn open(&self, task: &Task, result: &[u8]) -> Result<Vec<u8>, gatefold_seal::Error> {
        let link: Tag = task.descriptor[16..32].try_into().unwrap();
        let (key, name) =
            (self.key.subkey(Purpose::Output), StreamName { kind: StreamKind::Result, ..TASK });
        let mut opener = Opener::new(result, &key, name, Some(link));
        let (plaintext, _) = opener.read(usize::MAX)?;
        opener.require_end().map(|()| plaintext.to_vec())
    }

    /// The totals in a result, and its trailer.
    pub fn reduce(&self, task: &Task, result: &[u8]) -> (Sums, Counters) {
        let (mut decoder, mut sums) = (OutputDecoder::new(self.format), Sums::new());
        decoder
            .take(&self.open(task, result).unwrap(), &mut |output| add(&mut sums, output))
            .unwrap();
        (sums, decoder.finish().unwrap())
    }
}

pub fn add(sums: &mut Sums, output: Entry<'_>) {
    let (key, value) = match output {
        Entry::Pair { key, accumulator } => (key, accumulator),
        Entry::Pairs(_) => unreachable!("no runs were asked for"),
        Entry::LongWord { text, .. } => (text, &[1][..]),
    };
    *sums.entry(key.to_vec()).or_default() +=
        value.iter().rfold(0, |high, &byte| high << 8 | u128::from(byte));
}
