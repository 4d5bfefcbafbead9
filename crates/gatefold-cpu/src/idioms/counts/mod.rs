//! Maps the jobs whose pairs each depend on only one byte of the record, such as a histogram.
//!
//! A byte has 256 values, so `map` is run on each once. After that, records are only counted, in
//! [`bytes`], and each value's pairs are multiplied by its count.

#[cfg(target_arch = "x86_64")]
mod bitmaps;
mod bytes;

use std::collections::BTreeMap;
use std::sync::Arc;

use gatefold_ir::{Contents, Interpreter, Job, Kernel, Op, Range, Type};

use self::bytes::ByteCounts;
use super::adding::{adds, range_of};
use super::factor::Factor;
use super::{Idiom, IdiomMapper, Take};
use crate::shape::Shape;
use crate::span::Span;

/// The most records whose pairs are folded into one.
const MAX_RECORDS: usize = 1 << 24;

/// So many records stay in a core's own cache while one byte after another is counted.
const BLOCK_RECORDS: usize = 1 << 17;

/// These bound the time that `map` takes on every value, and the memory for its pairs and the counts.
const MAX_NODES: usize = 1 << 10;
const MAX_PAIR_BYTES: usize = 2 << 10;
const MAX_BYTES: usize = 16;

/// A `map` that always emits the same number of pairs, and whose `reduce` adds.
pub(super) struct Counts {
    /// The bytes that are counted.
    factors: Vec<Factor>,
    /// For each emit, the index of the byte that it depends on.
    sources: Vec<usize>,
    /// For each value of a byte, the leaves of every emit's pair.
    pairs: Vec<Vec<Vec<u128>>>,
}

impl Counts {
    pub(super) fn new(job: &Job, shape: &Shape, table: &Contents) -> Option<Counts> {
        if job.map.nodes.len() > MAX_NODES || shape.room_for(1) > MAX_PAIR_BYTES {
            return None;
        }
        let emits = input_of_each_emit(&job.map)?;
        let inputs =
            BTreeMap::from_iter(emits.iter().flatten().map(|&at| (at, job.map.inputs[at])));
        let factors = Vec::from_iter(inputs.into_iter().map(|(input, ty)| Factor { input, ty }));
        if !(1..=MAX_BYTES).contains(&factors.len()) {
            return None;
        }
        // Any byte's counts will do for a pair that is the same for all records.
        let source = |input| factors.iter().position(|it| Some(it.input) == input).unwrap_or(0);
        let sources = emits.into_iter().map(source).collect();

        let mut interpreter = Interpreter::new(&job.map).with_table(table);
        let pairs_of = |byte: u128| {
            let record = Vec::from_iter(job.map.inputs.iter().map(|ty| byte & ty.mask()));
            let mut pairs = Vec::new();
            interpreter.run(&record, |pair| pairs.push(pair.to_vec())).ok()?;
            Some(pairs)
        };
        let pairs: Vec<Vec<Vec<u128>>> =
            (0..=u8::MAX.into()).map(pairs_of).collect::<Option<_>>()?;
        let range = |(at, &ty): (usize, &Type)| {
            let leaves = pairs.iter().flatten().map(|pair| range_of(ty, pair[job.key.len() + at]));
            leaves.fold(Range::new(0, 0), Range::hull)
        };
        let ranges = Vec::from_iter(job.accumulator.iter().enumerate().map(range));
        adds(&job.reduce, &ranges, MAX_RECORDS).then_some(Counts { factors, sources, pairs })
    }
}

/// For each emit, the input that it depends on, if any. Returns `None` unless every value depends on at
/// most one input, of at most 8 bits, and every emit happens once for every record.
fn input_of_each_emit(map: &Kernel) -> Option<Vec<Option<usize>>> {
    let (mut inputs, mut emits) = (Vec::<Option<usize>>::new(), Vec::new());
    for node in &map.nodes {
        let mut sources = node.op.operands().into_iter().filter_map(|it| inputs[it.index()]);
        let input = if let Op::Input(number) = node.op { Some(number) } else { sources.next() };
        if sources.any(|other| Some(other) != input)
            || input.is_some_and(|input| map.inputs[input].bits > u8::BITS)
        {
            return None;
        }
        match node.op {
            Op::Emit(when, _) if *map.op(when) == Op::Const(1) => emits.push(input),
            Op::Emit(..) | Op::Loop(_) => return None,
            _ => {}
        }
        inputs.push(input);
    }
    Some(emits)
}

impl Idiom for Counts {
    fn name(&self) -> &'static str {
        "counts"
    }

    fn pairs_per_record(&self) -> usize {
        self.sources.len()
    }

    fn start(self: Arc<Self>) -> Box<dyn IdiomMapper> {
        let bytes = self.factors.iter().map(|_| ByteCounts::new()).collect();
        Box::new(CountsMapper { counts: self, bytes, records: 0 })
    }
}

struct CountsMapper {
    counts: Arc<Counts>,
    /// One for each factor.
    bytes: Vec<ByteCounts>,
    /// How many records they have counted.
    records: usize,
}

impl IdiomMapper for CountsMapper {
    fn map(&mut self, records: Span, shape: &Shape, take: Take) {
        for block in records.blocks(BLOCK_RECORDS, shape) {
            if self.records + block.count > MAX_RECORDS {
                self.drain(shape, take);
            }
            self.records += block.count;
            for (counts, factor) in self.bytes.iter_mut().zip(&self.counts.factors) {
                let (bytes, stride) = factor.locate(block, shape);
                counts.add(bytes, stride, block.count);
            }
        }
    }

    fn drain(&mut self, shape: &Shape, take: Take) {
        let counts = Vec::from_iter(self.bytes.iter_mut().map(ByteCounts::take));
        let mut pair = vec![0; shape.pair.bytes];
        for (byte, pairs) in self.counts.pairs.iter().enumerate() {
            for (leaves, &source) in pairs.iter().zip(&self.counts.sources) {
                let count @ 1.. = u128::from(counts[source][byte]) else { continue };
                let (key, value) = leaves.split_at(shape.key.fields.len());
                let totals = value.iter().zip(shape.accumulator_in_pair());
                let totals = totals.map(|(each, field)| each.wrapping_mul(count) & field.ty.mask());
                shape.pair.write(&mut pair, key.iter().copied().chain(totals));
                take(&pair);
            }
        }
        self.records = 0;
    }
}
