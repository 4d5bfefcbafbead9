//! What a task's data is taken to be like, while there is none.

use super::model::{FRAME_BYTES, Model};
use crate::{Records, Role};

/// English, with its spaces and punctuation.
const WORD_BYTES: f64 = 5.6;
const SHORT_WORD_BYTES: f64 = 4.2;
/// The share of English words that are `the`, and the chance that two of them are the same.
const COMMONEST_SHARE: f64 = 0.06;
const REPEAT_CHANCE: f64 = 0.008;
/// Tables of this many entries together miss half of English words, and the odds of a miss fall
/// with this power of their size. Both are fitted to word count on six books.
const HALF_MISS_ENTRIES: f64 = 420.0;
const MISS_POWER: f64 = 0.8;
/// With `LOCAL_KEYS`, how many words, k-mers or windows in a row share a key.
const RUN_RECORDS: f64 = 32.0;

/// The kinds of data that a plan is held against, in the order of their weight.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Data {
    /// What a prediction is for.
    Usual,
    /// Words are short, and a narrow key always has the same value.
    Dense,
    /// No `emit` under a condition is reached, and local keys never change.
    Sparse,
}

pub(super) const ALL_DATA: [Data; 3] = [Data::Usual, Data::Dense, Data::Sparse];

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
    /// The bytes that leave for each byte of those pairs.
    pub padding: f64,
    /// The bytes that leave with words too long to map.
    pub text_bytes: f64,
}

impl Workload {
    /// The workload of an average record.
    pub fn assumed(model: &Model, data: Data) -> Workload {
        let bytes = match model.records {
            Records::Words(_) if data == Data::Dense => SHORT_WORD_BYTES,
            Records::Words(_) => WORD_BYTES,
            _ => model.lane_bytes,
        };
        let reached = if data == Data::Sparse { 0.0 } else { 0.5 };
        let pairs =
            f64::from(model.sure_emits) + reached * f64::from(model.emits - model.sure_emits);
        let (commonest, repeats) = match model.records {
            _ if model.local_keys || (data == Data::Dense && model.small_keys) => (1.0, 1.0),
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

/// A mapper pads every partition's frame when the first is full.
fn padding(model: &Model, repeats: f64) -> f64 {
    let Role::Mapper(mapping) = model.sizes.role else { return 1.0 };
    let partitions = f64::from(mapping.partitions);
    let skew = if mapping.combiner { 0.0 } else { repeats * partitions };
    let variance = model.entry_bytes / FRAME_BYTES + skew;
    (1.0 + (partitions.ln() * variance).sqrt()).min(partitions)
}

/// The share of pairs that push another out of its table.
fn miss_rate(model: &Model, data: Data) -> f64 {
    let (entries, sizing) = (model.entries_for_a_key(), model.sizes.sizing);
    let homeless = (1.0 - entries / model.keys).max(0.0);
    match model.records {
        _ if matches!(model.sizes.role, Role::Mapper(mapping) if !mapping.combiner) => 1.0,
        _ if model.local_keys && data == Data::Sparse => 0.0,
        Records::Rows { .. } if model.local_keys => homeless,
        // Every lane with a bank of its own sends out its part of a run.
        _ if model.local_keys => {
            homeless * f64::from(if sizing.private_banks { sizing.lanes } else { 1 }) / RUN_RECORDS
        }
        Records::Kmers(_) => homeless,
        _ => homeless / (1.0 + (entries / HALF_MISS_ENTRIES).powf(MISS_POWER)),
    }
}

/// What `Data::Usual` means for this job, in words.
pub(super) fn assumptions(model: &Model) -> Vec<String> {
    let usual = Workload::assumed(model, Data::Usual);
    let keys = match model.records {
        Records::Rows { .. } if model.local_keys => "a new key in every row".to_owned(),
        _ if model.local_keys => format!("a new key every {RUN_RECORDS} records"),
        Records::Kmers(_) => "all keys equally likely".to_owned(),
        _ => "keys as skewed as English words".to_owned(),
    };
    let lines = [
        matches!(model.records, Records::Words(_)).then(|| format!("{WORD_BYTES} bytes a word")),
        (model.sure_emits < model.emits)
            .then(|| "half of the records reach an `emit` under a condition".to_owned()),
        (model.keys > 1.0).then_some(keys),
        Some(format!(
            "{:.0}% of pairs leave before the flush",
            100.0 * usual.evictions / usual.pairs
        )),
    ];
    lines.into_iter().flatten().collect()
}
