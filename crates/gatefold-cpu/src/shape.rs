//! The layouts that generated code and library code agree on.

use gatefold_ir::{Field, Job, Layout, Memory, Op, Splitter, TableShape, Value};

use crate::fusion::{Fusion, Slots};

/// A pair is its key and then its accumulator, both in native layout, with zeros for padding. So
/// is a table's entry.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) record: Layout,
    /// How far one record starts after another.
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
    pub(crate) fn new(job: &Job) -> Shape {
        let (key, accumulator) = (Layout::native(&job.key), Layout::native(&job.accumulator));
        let pair = key.followed_by(&accumulator);
        let max_pairs = job.map.max_pairs().try_into().unwrap_or(usize::MAX);
        let (mut memories, mut memory_bytes) = (Vec::new(), 0usize);
        for Memory { ty, entries } in job.table.iter().flat_map(TableShape::memories) {
            let first = Field { offset: memory_bytes, bytes: ty.native().bits as usize / 8, ty };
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
            // They are read where they lie in the text. The span has their last leaf.
            (stride, record.bytes) = (1, width);
            record.fields.pop();
        }
        let fusion = Fusion::new(job);
        Shape {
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

/// Records that lie a stride apart.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) count: usize,
    /// What `map` gets for any input that the record lacks: the length of a window.
    pub(crate) window: u16,
}

impl<'a> Span<'a> {
    /// All the whole records in these bytes.
    pub(crate) fn of(bytes: &'a [u8], shape: &Shape) -> Span<'a> {
        let count =
            bytes.len().checked_sub(shape.record.bytes).map_or(0, |rest| rest / shape.stride + 1);
        Span { bytes, count, window: shape.record.bytes as u16 }
    }

    pub(crate) fn blocks(self, most: usize, shape: &Shape) -> impl Iterator<Item = Span<'a>> {
        (0..self.count).step_by(most).map(move |first| Span {
            bytes: &self.bytes[first * shape.stride..],
            count: most.min(self.count - first),
            ..self
        })
    }
}
