//! Applies a job's probes to the texts of a batch, which leaves only integers for `map`.

use foldhash::HashMap;
use gatefold_ir::text::{KEY_BYTES, Probe, Prober, TextColumn, TextRows, leaf_at};
use gatefold_ir::{ColumnBatch, Kernel, LeafColumn, Range, Splitter, Type, may_take_effect, word};

use crate::long_words::LongWords;

/// The most tests whose results are looked at before a long text is given a handle.
const MAX_FILTER_TESTS: usize = 8;

/// A job's probes, each with the leaf of its text and the first leaf of its result.
pub(crate) type Probers = Vec<(Prober, usize, usize)>;

pub(crate) fn probers(splitter: &Splitter) -> Probers {
    let Splitter::TextRows(rows) = splitter else { return Vec::new() };
    let (mut probers, mut leaf) = (Vec::new(), rows.leaves.len());
    for field in &rows.texts {
        for probe in &field.probes {
            probers.push((probe.compile(), field.leaf, leaf));
            leaf += probe.leaves().len();
        }
    }
    probers
}

/// One thread's use of the probes.
pub(crate) struct Probing<'a> {
    pub(crate) rows: &'a TextRows,
    map: &'a Kernel,
    probers: &'a Probers,
    /// The leaves of the first tests' results.
    filter: Vec<usize>,
    /// For each set of those results that has been seen, whether `map` may then emit or fault.
    has_effect: HashMap<u8, bool>,
}

impl<'a> Probing<'a> {
    pub(crate) fn new(rows: &'a TextRows, map: &'a Kernel, probers: &'a Probers) -> Probing<'a> {
        let tests = probers.iter().filter(|(prober, ..)| prober.matcher.is_some());
        let filter = tests.map(|&(.., leaf)| leaf).take(MAX_FILTER_TESTS).collect();
        Probing { rows, map, probers, filter, has_effect: HashMap::default() }
    }

    /// The batch with a column for every leaf of the job's record.
    pub(crate) fn records(&mut self, batch: &ColumnBatch, words: &mut LongWords) -> ColumnBatch {
        let (mut columns, mut keys) = (batch.columns().to_vec(), Vec::new());
        for (prober, text_leaf, leaf) in self.probers {
            let texts = TextColumn::of(&batch.columns()[*text_leaf]);
            match (&prober.probe, &prober.matcher) {
                (_, Some(matcher)) => {
                    columns.push(LeafColumn::new(Type::BOOL, matcher.apply(texts)))
                }
                (Probe::Length, _) => columns.push(lengths(texts)),
                (probe, _) => {
                    let offsets = (0..).step_by(size_of::<u128>());
                    columns.extend(offsets.zip(probe.leaves()).map(|(at, ty)| part(texts, at, ty)));
                    keys.extend((*probe == Probe::Key).then_some((texts, *leaf)));
                }
            }
        }
        for (texts, leaf) in keys {
            self.give_handles(texts, &mut columns, leaf, words);
        }
        let mut records = ColumnBatch::new(batch.rows(), columns);
        records.start = batch.start;
        records
    }

    /// Replaces the first bytes of the long texts, in the two columns from `leaf` on, by their handles.
    /// A job that filters its rows need not keep the texts of those that it drops.
    fn give_handles(
        &mut self,
        texts: TextColumn,
        columns: &mut [LeafColumn],
        leaf: usize,
        words: &mut LongWords,
    ) {
        let is_short = |number| texts.list.span(number).len() <= KEY_BYTES;
        if repeats(texts) && (0..texts.list.len()).all(is_short) || texts.numbers().all(is_short) {
            return;
        }
        let [mut low, mut high] =
            [leaf, leaf + 1].map(|leaf| Vec::from(std::mem::take(&mut columns[leaf].bytes)));
        let keys = low.as_chunks_mut().0.iter_mut().zip(high.as_chunks_mut().0);
        for (row, (text, (low, high))) in texts.texts().zip(keys).enumerate() {
            if text.len() > KEY_BYTES && self.may_have_effect(columns, row) {
                [*low, *high] = [word::long_key(words.handle(text)), 0].map(u128::to_le_bytes);
            }
        }
        (columns[leaf].bytes, columns[leaf + 1].bytes) = (low.into(), high.into());
    }

    fn may_have_effect(&mut self, columns: &[LeafColumn], row: usize) -> bool {
        let Probing { map, filter, has_effect, .. } = self;
        let results = filter.iter().map(|&leaf| (leaf, columns[leaf].bytes[row]));
        let find = || {
            let mut ranges = Vec::from_iter(map.inputs.iter().map(|&ty| Range::of(ty)));
            results.clone().for_each(|(leaf, result)| ranges[leaf] = Range::new(result, result));
            may_take_effect(map, &ranges)
        };
        let bits = results.clone().fold(0, |high, (_, result)| high << 1 | result);
        filter.is_empty() || *has_effect.entry(bits).or_insert_with(find)
    }
}

/// Whether a column has far fewer texts than rows, as one from a small dictionary has.
fn repeats(texts: TextColumn) -> bool {
    2 * texts.list.len() <= texts.numbers().len()
}

/// For each row, the value that is found at its text's place in the buffer.
#[inline]
fn for_each_row<const BYTES: usize>(
    texts: TextColumn,
    value: impl Fn(std::ops::Range<usize>) -> [u8; BYTES],
) -> Vec<u8> {
    let value = |number| value(texts.list.span(number));
    if repeats(texts) {
        let known = Vec::from_iter((0..texts.list.len()).map(value));
        return Vec::from_iter(texts.numbers().map(|number| known[number])).into_flattened();
    }
    Vec::from_iter(texts.numbers().map(value)).into_flattened()
}

fn lengths(texts: TextColumn) -> LeafColumn {
    LeafColumn::new(Type::U32, for_each_row(texts, |span| (span.len() as u32).to_le_bytes()))
}

/// The bytes of each text that fill a leaf, from this offset on.
fn part(texts: TextColumn, offset: usize, ty: Type) -> LeafColumn {
    const MASKS: [u128; 17] = {
        let (mut masks, mut bytes) = ([0; 17], 1);
        while bytes < masks.len() {
            masks[bytes] = masks[bytes - 1] << 8 | 0xff;
            bytes += 1;
        }
        masks
    };
    let (buffer, most) = (texts.list.bytes(), (ty.bits as usize / 8).min(16));
    let leaves = for_each_row(texts, |span| {
        // Loading 16 bytes and masking them is much faster than copying just the text's own.
        let start = span.start + offset;
        let loaded = match buffer.get(start..start + 16) {
            Some(bytes) => u128::from_le_bytes(bytes.as_chunks().0[0]),
            None => leaf_at(buffer, start),
        };
        (loaded & MASKS[span.len().saturating_sub(offset).min(most)]).to_le_bytes()
    });
    match ty.native_bytes() {
        16 => LeafColumn::new(ty, leaves),
        size => {
            let low_bytes = leaves.chunks_exact(16).flat_map(|leaf| &leaf[..size]);
            LeafColumn::new(ty, Vec::from_iter(low_bytes.copied()))
        }
    }
}
