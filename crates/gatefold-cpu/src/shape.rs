//! The layouts that generated code and library code agree on.

use gatefold_ir::{Arrangement, Field, Job, Layout, Memory, Op, PatternShape, Splitter, Value};

use crate::fusion::{Fusion, Slots};

/// The longest array in a record that generated code gathers from columns in order to index it.
const MAX_GATHERED_LEAVES: usize = 16;

/// A pair is its key and then its accumulator, both in native layout, with zeros for padding. So
/// is a table's entry.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// How generated code expects its records.
    pub(crate) arrangement: Arrangement,
    /// The layout of a packed record.
    pub(crate) record: Layout,
    /// How far one packed record starts after another.
    pub(crate) stride: usize,
    /// Whether a record has its origin, which it has only if `map` reads that.
    pub(crate) has_origin: bool,
    pub(crate) key: Layout,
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
        let (key, accumulator) = (Layout::native(&job.key), Layout::native(&job.accumulator));
        let pair = key.followed_by(&accumulator);
        let max_pairs = job.map.max_pairs().try_into().unwrap_or(usize::MAX);
        let (mut memories, mut memory_bytes) = (Vec::new(), 0usize);
        for Memory { ty, entries } in job.memories() {
            let first = Field { offset: memory_bytes, bytes: ty.native_bytes(), ty };
            memories.push(Place { first, entries });
            let bytes = entries.saturating_add(1).saturating_mul(first.bytes).saturating_add(15);
            memory_bytes = memory_bytes.saturating_add(bytes & !15);
        }
        let (mut leaves, own) = (job.record(), job.splitter.record().len());
        let has_origin = reads_inputs_from(job, own);
        leaves.truncate(if has_origin { leaves.len() } else { own });
        if job.splitter.patterns().is_some() && !reads_inputs_from(job, PatternShape::LEAVES.len())
        {
            // A match need not carry a copy of its window.
            leaves.truncate(PatternShape::LEAVES.len());
        }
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
            arrangement: match job.splitter {
                _ if !suits_columns(job) => Arrangement::Packed,
                // Probes give columns, however the rows have come.
                Splitter::TextRows(_) => Arrangement::Columns,
                _ => arrangement,
            },
            record,
            stride,
            has_origin,
            fusion,
            key,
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

/// Whether `map` reads its input of this number, or any later one.
fn reads_inputs_from(job: &Job, first: usize) -> bool {
    let is_input =
        |value: Value| matches!(*job.map.op(value), Op::Input(number) if number >= first);
    job.map.nodes.iter().flat_map(|node| node.op.operands()).any(is_input)
}

/// Whether generated code can read the job's records well from columns.
///
/// A long array that `map` indexes must lie in one piece. Code that gathers it leaf by leaf takes
/// three times as long to compile as code that finds it in a packed row.
fn suits_columns(job: &Job) -> bool {
    let is_input = |&value: &Value| matches!(job.map.op(value), Op::Input(_));
    let indexes_long_array = job.map.nodes.iter().any(|node| match &node.op {
        Op::Pick(_, options) => options.len() > MAX_GATHERED_LEAVES && options.iter().all(is_input),
        _ => false,
    });
    matches!(job.splitter, Splitter::Rows(_) | Splitter::TextRows(_)) && !indexes_long_array
}
