//! The layouts that generated code and library code agree on.

use gatefold_ir::{Field, Job, Layout, Memory, TableShape};

/// A pair is its key and then its accumulator, both in native layout, with zeros for padding. So
/// is a table's entry.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) record: Layout,
    pub(crate) key: Layout,
    pub(crate) accumulator: Layout,
    pub(crate) pair: Layout,
    /// The most pairs that one record can give.
    pub(crate) most_pairs: usize,
    pub(crate) memories: Vec<Place>,
    /// The size of all memories together.
    pub(crate) memory_bytes: usize,
}

/// Where a memory lies among the others. A zero follows its entries, for loads past its end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) first: Field,
    pub(crate) entries: usize,
}

impl Shape {
    pub(crate) fn new(job: &Job) -> Shape {
        let (key, accumulator) = (Layout::native(&job.key), Layout::native(&job.accumulator));
        let after_key = |field: &Field| Field { offset: key.bytes + field.offset, ..*field };
        let fields = key.fields.iter().copied().chain(accumulator.fields.iter().map(after_key));
        let pair = Layout { fields: fields.collect(), bytes: key.bytes + accumulator.bytes };
        let most_pairs = job.map.most_pairs().try_into().unwrap_or(usize::MAX);
        let (mut memories, mut memory_bytes) = (Vec::new(), 0usize);
        for Memory { ty, entries } in job.table.iter().flat_map(TableShape::memories) {
            let first = Field { offset: memory_bytes, bytes: ty.native().bits as usize / 8, ty };
            memories.push(Place { first, entries });
            let bytes = entries.saturating_add(1).saturating_mul(first.bytes).saturating_add(15);
            memory_bytes = memory_bytes.saturating_add(bytes & !15);
        }
        let record = Layout::packed(&job.record());
        Shape { record, key, accumulator, pair, most_pairs, memories, memory_bytes }
    }

    /// The places of the accumulator's leaves in a pair.
    pub(crate) fn accumulator_in_pair(&self) -> &[Field] {
        &self.pair.fields[self.key.fields.len()..]
    }

    /// How many bytes the pairs of this many records can take.
    pub(crate) fn room_for(&self, records: usize) -> usize {
        records.saturating_mul(self.most_pairs).saturating_mul(self.pair.bytes)
    }
}
