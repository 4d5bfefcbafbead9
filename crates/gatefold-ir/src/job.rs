//! A whole job, as every back end gets it.

use crate::table::memories;
use crate::text::TextRows;
use crate::{Kernel, Layout, Memory, Op, Origin, PatternShape, TableShape, Type, WordRule, word};

/// How a stream of bytes is cut into records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Splitter {
    /// Text, cut into words. The record is [`word::RECORD`].
    Words(WordRule),
    /// Rows of these leaves, packed, one after another.
    Rows(Vec<Type>),
    /// Bases as ASCII, cut into every run of this many (1 to 64) of `ACGT` in either case. A line
    /// feed ends a sequence. The record has two bits a base, `A` as 0 and the first base highest.
    Kmers(u32),
    /// Bytes, cut into this many at every offset. The record is those bytes, then in 16 bits how
    /// many there are: at the end of a file fewer, and the rest are zeros.
    Windows(usize),
    /// The same bytes as for windows, with a record only at each offset where one of the patterns in
    /// the job's table starts. It has the longest such pattern's [`PatternShape::LEAVES`], and then
    /// those of the window.
    Matches(PatternShape),
    /// Rows with texts of any length, or lines. The record is [`TextRows::record`].
    TextRows(TextRows),
}

impl Splitter {
    /// The leaves of a record.
    pub fn record(&self) -> Vec<Type> {
        match self {
            Splitter::Words(_) => word::RECORD.to_vec(),
            Splitter::Rows(leaves) => leaves.clone(),
            Splitter::TextRows(rows) => rows.record(),
            Splitter::Kmers(k) => vec![Type::unsigned(2 * k)],
            Splitter::Windows(bytes) => [vec![Type::U8; *bytes], vec![Type::unsigned(16)]].concat(),
            Splitter::Matches(shape) => {
                [&PatternShape::LEAVES[..], &Splitter::Windows(shape.width).record()].concat()
            }
        }
    }

    /// The size of a window, if its input is cut into those.
    pub fn window_bytes(&self) -> Option<usize> {
        match *self {
            Splitter::Windows(width) | Splitter::Matches(PatternShape { width, .. }) => Some(width),
            _ => None,
        }
    }

    /// The room for patterns, if its records are matches.
    pub fn patterns(&self) -> Option<PatternShape> {
        if let Splitter::Matches(shape) = *self { Some(shape) } else { None }
    }
}

/// A job. Values travel as *accumulators*: narrowed to their range, and with guard bits where a
/// sum can overflow, so that `reduce` cannot fault and no error depends on the order of folding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// Where records come from.
    pub splitter: Splitter,
    /// Whether [`Origin::LEAVES`] follow a record's own.
    pub wants_origin: bool,
    /// The shapes of the tables that `map` loads from, or of the one that holds the patterns.
    pub tables: Vec<TableShape>,
    /// Whether keys follow the position in the input, so that a shuffle would gain nothing.
    pub local_keys: bool,
    /// The leaves of a key.
    pub key: Vec<Type>,
    /// The leaves of an accumulator.
    pub accumulator: Vec<Type>,
    /// Takes a record, and emits keys with accumulators.
    pub map: Kernel,
    /// Takes two accumulators, and returns one.
    pub reduce: Kernel,
    /// Takes a key's last accumulator, checks its guard bits, and returns the job's own value.
    pub finalize: Kernel,
}

impl Job {
    /// The leaves that `map` takes.
    pub fn record(&self) -> Vec<Type> {
        let origin = if self.wants_origin { &Origin::LEAVES[..] } else { &[] };
        [&self.splitter.record(), origin].concat()
    }

    /// The memories that `map` may load from. Patterns are not among them, as the splitter reads those.
    pub fn memories(&self) -> Vec<Memory> {
        if self.splitter.patterns().is_some() { Vec::new() } else { memories(&self.tables) }
    }

    /// Whether a worker may pass some of its records through, for the host to map.
    pub fn may_pass_records(&self) -> bool {
        match &self.splitter {
            Splitter::Words(_) => true,
            Splitter::TextRows(rows) => rows.may_pass(),
            _ => false,
        }
    }

    /// Whether its records are words, and `map` reads their offsets.
    pub fn reads_word_offsets(&self) -> bool {
        let is_offset = |op: &Op| *op == Op::Input(self.map.inputs.len() - 1);
        matches!(self.splitter, Splitter::Words(_))
            && self.wants_origin
            && self.map.nodes.iter().any(|node| is_offset(&node.op))
    }

    /// The most bytes that the pairs of one record take, packed.
    pub fn record_pair_bytes(&self) -> u64 {
        let pair = Layout::packed(&self.key).bytes + Layout::packed(&self.accumulator).bytes;
        self.map.max_pairs().saturating_mul(pair as u64)
    }
}
