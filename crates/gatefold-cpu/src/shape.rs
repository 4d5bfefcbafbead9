//! The layouts that generated code and library code agree on.

use gatefold_ir::{Arrangement, Field, Job, Layout, Memory, Op, Splitter, TableShape, Value};

use crate::fusion::{Fusion, Slots};

/// A pair is its key and then its accumulator, both in native layout, with zeros for padding. So
/// is a table's entry.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// How generated code expects its records. Only rows can come in columns.
    pub(crate) arrangement: Arrangement,
    /// The layout of a packed record.
    pub(crate) record: Layout,
    /// How far one packed record starts after another.
    pub(crate) stride: usize,
    /// Whether a record has its origin, which it has only if `map` reads that.
    pub(crate) has_origin: bool,
    pub(crate) key: Layout,
    pub(crate) accumulator: Layout,
    pub(crate) pair: Layout,
    pub(crate) fusion: Option<Fusion>,
    /// The most pairs that one record can give.
    pub(crate) max_pairs: usize,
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
    pub(crate) fn new(job: &Job, arrangement: Arrangement) -> Shape {
        let has_rows = matches!(job.splitter, Splitter::Rows(_));
        let (key, accumulator) = (Layout::native(&job.key), Layout::native(&job.accumulator));
        let pair = key.followed_by(&accumulator);
        let max_pairs = job.map.max_pairs().try_into().unwrap_or(usize::MAX);
        let (mut memories, mut memory_bytes) = (Vec::new(), 0usize);
        for Memory { ty, entries } in job.table.iter().flat_map(TableShape::memories) {
            let first = Field { offset: memory_bytes, bytes: ty.native_bytes(), ty };
            memories.push(Place { first, entries });
            let bytes = entries.saturating_add(1).saturating_mul(first.bytes).saturating_add(15);
            memory_bytes = memory_bytes.saturating_add(bytes & !15);
        }
        let (mut leaves, own) = (job.record(), job.splitter.record().len());
        let is_origin =
            |value: Value| matches!(*job.map.op(value), Op::Input(number) if number >= own);
        let has_origin = job.map.nodes.iter().flat_map(|node| node.op.operands()).any(is_origin);
        leaves.truncate(if has_origin { leaves.len() } else { own });
        let mut record = Layout::packed(&leaves);
        if let (&Splitter::Kmers(k), false) = (&job.splitter, has_origin) {
            record.bytes = crate::split::kmer_bytes(k);
            record.fields[0].bytes = record.bytes;
        }
        let mut stride = record.bytes;
        if let (&Splitter::Windows(width), false) = (&job.splitter, has_origin) {
            // Windows are read in place in the text. Their length, the last leaf, comes from the span.
            (stride, record.bytes) = (1, width);
            record.fields.pop();
        }
        let fusion = Fusion::new(job);
        Shape {
            arrangement: if has_rows { arrangement } else { Arrangement::Packed },
            record,
            stride,
            has_origin,
            fusion,
            key,
            accumulator,
            pair,
            max_pairs,
            memories,
            memory_bytes,
        }
    }

    /// The slots of its direct table, if it has one.
    pub(crate) fn slots(&self) -> Option<&Slots> {
        self.fusion.as_ref()?.slots.as_ref()
    }

    /// The places of the accumulator's leaves in a pair.
    pub(crate) fn accumulator_in_pair(&self) -> &[Field] {
        &self.pair.fields[self.key.fields.len()..]
    }

    /// How many bytes the pairs of this many records can take.
    pub(crate) fn room_for(&self, records: usize) -> usize {
        records.saturating_mul(self.max_pairs).saturating_mul(self.pair.bytes)
    }
}
