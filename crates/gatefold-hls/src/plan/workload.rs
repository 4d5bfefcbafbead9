//! The data that the planner assumes, since it sizes a worker without seeing any.

use super::model::{FRAME_BYTES, Model};
use crate::{Records, Role};

/// The mean length of an English word, with its spaces and punctuation.
const WORD_BYTES: f64 = 5.6;
const SHORT_WORD_BYTES: f64 = 4.2;
/// The words of the stream that a `Str` or a line is taken to have.
const TEXT_WORDS: usize = 4;
/// The share of English words that are `the`, and the chance that two of them are the same.
const COMMONEST_SHARE: f64 = 0.06;
const REPEAT_CHANCE: f64 = 0.008;
/// The total table size that misses half of English words. The odds of a miss fall as the size to
/// the power `MISS_POWER`. Both are fitted to word count on six books.
const HALF_MISS_ENTRIES: f64 = 420.0;
const MISS_POWER: f64 = 0.8;
/// With `LOCAL_KEYS`, how many words, k-mers or windows in a row share a key.
const RUN_RECORDS: f64 = 32.0;

/// The kinds of data on which designs are compared, the most important first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DataProfile {
    /// Typical data, which is what predictions assume.
    Usual,
    /// Words are short, and a narrow key always has the same value.
    Dense,
    /// No `emit` under a condition is reached, and local keys never change.
    Sparse,
}

pub(super) const ALL_PROFILES: [DataProfile; 3] =
    [DataProfile::Usual, DataProfile::Dense, DataProfile::Sparse];

/// Some amount of work, without a task's setup and flush.
#[derive(Clone, Copy)]
pub(super) struct Workload {
    pub bytes: f64,
    pub records: f64,
    pub pairs: f64,
    /// The pairs that leave the tables while input still comes.
    pub evictions: f64,
    /// The share of pairs that have the commonest key.
    pub commonest: f64,
    /// The chance that two pairs have the same key.
    pub repeats: f64,
    /// The output bytes for each byte of evicted pairs. It is over 1 for a mapper, which pads
    /// frames.
    pub padding: f64,
    /// The output bytes of the words that are too long to map.
    pub text_bytes: f64,
}

impl Workload {
    /// The workload of an average record.
    pub fn assumed(model: &Model, data: DataProfile) -> Workload {
        let bytes = match model.records {
            Records::Words(_) if data == DataProfile::Dense => SHORT_WORD_BYTES,
            Records::Words(_) => WORD_BYTES,
            Records::TextRows { fixed_words, texts, .. } => {
                (fixed_words + TEXT_WORDS * texts) as f64 * model.lane_bytes
            }
            _ => model.lane_bytes,
        };
        let reached = if data == DataProfile::Sparse { 0.0 } else { 0.5 };
        let pairs = f64::from(model.unconditional_emits)
            + reached * f64::from(model.emits - model.unconditional_emits);
        let (commonest, repeats) = match model.records {
            _ if model.local_keys || (data == DataProfile::Dense && model.small_keys) => (1.0, 1.0),
            Records::Kmers(_) => (0.0, 0.0),
            _ => (COMMONEST_SHARE, REPEAT_CHANCE),
        };
        let [commonest, repeats] =
            [commonest, repeats].map(|share: f64| share.max(1.0 / model.keys));
        let evictions = pairs * miss_rate(model, data);
        let padding = padding(model, repeats);
        Workload {
            bytes,
            records: 1.0,
            pairs,
            evictions,
            commonest,
            repeats,
            padding,
            text_bytes: 0.0,
        }
    }

    /// The workload of sending out this many pairs when the input has ended.
    pub fn flush_of(self, evictions: f64) -> Workload {
        Workload { bytes: 0.0, records: 0.0, pairs: 0.0, text_bytes: 0.0, evictions, ..self }
    }
}

/// The factor by which padding grows the output. When one partition's frame is full, a mapper pads
/// and sends those of all partitions.
fn padding(model: &Model, repeats: f64) -> f64 {
    let Role::Mapper(mapping) = model.sizes.role else { return 1.0 };
    let partitions = f64::from(mapping.partitions);
    let skew = if mapping.combiner { 0.0 } else { repeats * partitions };
    let variance = model.entry_bytes / FRAME_BYTES + skew;
    (1.0 + (partitions.ln() * variance).sqrt()).min(partitions)
}

/// The share of pairs that push another out of its table.
fn miss_rate(model: &Model, data: DataProfile) -> f64 {
    let (entries, sizing) = (model.entries_for_all_keys(), model.sizes.sizing);
    let without_slot = (1.0 - entries / model.keys).max(0.0);
    match model.records {
        _ if matches!(model.sizes.role, Role::Mapper(mapping) if !mapping.combiner) => 1.0,
        _ if model.local_keys && data == DataProfile::Sparse => 0.0,
        Records::Rows { .. } | Records::TextRows { .. } if model.local_keys => without_slot,
        // With private banks, each lane evicts its own part of a run of equal keys.
        _ if model.local_keys => {
            without_slot * f64::from(if sizing.private_banks { sizing.lanes } else { 1 })
                / RUN_RECORDS
        }
        Records::Kmers(_) => without_slot,
        _ => without_slot / (1.0 + (entries / HALF_MISS_ENTRIES).powf(MISS_POWER)),
    }
}

/// What `DataProfile::Usual` means for this job, in words.
pub(super) fn assumptions(model: &Model) -> Vec<String> {
    let usual = Workload::assumed(model, DataProfile::Usual);
    let keys = match model.records {
        Records::Rows { .. } | Records::TextRows { .. } if model.local_keys => {
            "a new key in every row".to_owned()
        }
        _ if model.local_keys => format!("a new key every {RUN_RECORDS} records"),
        Records::Kmers(_) => "all keys equally likely".to_owned(),
        _ => "keys as skewed as English words".to_owned(),
    };
    let lines = [
        matches!(model.records, Records::Words(_)).then(|| format!("{WORD_BYTES} bytes a word")),
        matches!(model.records, Records::TextRows { .. })
            .then(|| format!("{} bytes a row, and none passed to the host", usual.bytes)),
        (model.unconditional_emits < model.emits)
            .then(|| "half of the records reach an `emit` under a condition".to_owned()),
        (model.keys > 1.0).then_some(keys),
        Some(format!(
            "{:.0}% of pairs leave before the flush",
            100.0 * usual.evictions / usual.pairs
        )),
    ];
    lines.into_iter().flatten().collect()
}
