//! All of a thread's work that comes after the splitter.

use std::cell::RefCell;
use std::sync::Arc;

use gatefold_ir::{Field, Layout, Site};

use crate::Program;
use crate::direct::Direct;
use crate::fusion::Beside;
use crate::idioms::IdiomMapper;
use crate::long_words::LongWords;
use crate::memories::Memories;
use crate::native::{FusedTable, Mapped, Native};
use crate::span::Span;
use crate::spill_buffer::{Combining, Outlet, SpillBuffer};
use crate::vector::{Destination, MapMachine};

/// About how many bytes of pairs are made at a time: few enough to stay in the nearest cache.
const BLOCK_BYTES: usize = 16 << 10;

/// How many records are mapped into a direct table at a time. Their pairs can be counted in 32 bits.
const DIRECT_RECORDS: usize = 1 << 14;

/// How much work was done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The records mapped.
    pub records: u64,
    /// The pairs that they gave.
    pub pairs_mapped: u64,
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(all: I) -> Counts {
        all.fold(Counts::default(), |a, b| Counts {
            records: a.records + b.records,
            pairs_mapped: a.pairs_mapped + b.pairs_mapped,
        })
    }
}

pub(crate) struct Mapper<'a> {
    pub(crate) program: &'a Program,
    memories: Arc<Memories>,
    /// Maps the records for as long as that pays, if the job has an idiom. It starts with the first.
    idiom_mapper: Option<Box<dyn IdiomMapper>>,
    /// While there is one, it takes every pair that native code maps.
    direct: Option<Direct>,
    /// Maps records until there is native code.
    machine: Option<MapMachine<'a>>,
    pub(crate) spill_buffer: SpillBuffer<'a>,
    block_records: usize,
    /// Room for a block's pairs. Its padding starts as zeros and is never written.
    pairs: Vec<u8>,
    pub(crate) counts: Counts,
}

impl<'a> Mapper<'a> {
    /// Starts a mapper that holds about `bytes` of pairs before it gives them to the outlet.
    pub(crate) fn new(
        program: &'a Program,
        memories: Arc<Memories>,
        bytes: usize,
        combining: Combining,
        outlet: Outlet<'a>,
    ) -> Self {
        let shape = &program.shape;
        let block_records = (BLOCK_BYTES / shape.room_for(1).max(1)).max(1);
        let is_direct = combining != Combining::Never;
        Mapper {
            program,
            memories,
            direct: is_direct.then(|| Direct::new(shape, bytes)).flatten(),
            idiom_mapper: None,
            machine: None,
            spill_buffer: SpillBuffer::new(program, bytes, combining, outlet),
            block_records,
            pairs: vec![0; shape.room_for(block_records).max(shape.pair.bytes)],
            counts: Counts::default(),
        }
    }

    /// Maps whole packed records.
    pub(crate) fn map(&mut self, records: &[u8], words: &RefCell<LongWords>) -> Result<(), Site> {
        self.map_span(Span::packed(records, &self.program.shape), words)
    }

    pub(crate) fn map_span(&mut self, span: Span, words: &RefCell<LongWords>) -> Result<(), Site> {
        self.counts.records += span.count as u64;
        let program = self.program;
        if let Some(idiom) = &self.memories.idiom
            && (self.spill_buffer.may_fold() || !idiom.folds())
            && self.idiom_mapper.as_ref().is_none_or(|mapper| mapper.pays())
        {
            let mapper = self.idiom_mapper.get_or_insert_with(|| idiom.clone().start());
            mapper.map(span, &program.shape, &mut |pairs| self.spill_buffer.take(pairs, words));
            self.counts.pairs_mapped += span.count as u64 * idiom.pairs_per_record() as u64;
            return Ok(());
        }
        match program.native().filter(|native| native.takes(span.arrangement())) {
            Some(native) => self.map_natively(native, span, words),
            None => span
                .blocks(DIRECT_RECORDS, &program.shape)
                .try_for_each(|block| program.interpreting(|| self.interpret(block, words))),
        }
    }

    fn interpret(&mut self, block: Span, words: &RefCell<LongWords>) -> Result<(), Site> {
        let (program, shape, table) = (self.program, &self.program.shape, &self.memories.bytes);
        let start = || MapMachine::new(program.vector_map(self.direct.is_some()), shape, table);
        let machine = self.machine.get_or_insert_with(start);
        let take = &mut |pairs: &[u8]| self.spill_buffer.take(pairs, words);
        let emitted = match self.direct.as_mut().filter(|_| machine.is_direct()) {
            Some(direct) => {
                direct.make_room(block.count, shape, take);
                let emitted = machine.run(block, table, Destination::Direct(&mut direct.memory))?;
                direct.pairs += emitted as u64;
                emitted
            }
            None => machine.run(block, table, Destination::Pairs(take))?,
        };
        self.counts.pairs_mapped += emitted as u64;
        Ok(())
    }

    fn map_natively(
        &mut self,
        native: &Native,
        span: Span,
        words: &RefCell<LongWords>,
    ) -> Result<(), Site> {
        let shape = &self.program.shape;
        let block_records = if self.direct.is_some() { DIRECT_RECORDS } else { self.block_records };
        for block in span.blocks(block_records, shape) {
            let into = match &mut self.direct {
                Some(direct) => {
                    direct.make_room(block.count, shape, |pairs| {
                        self.spill_buffer.take(pairs, words)
                    });
                    FusedTable::Direct(&mut direct.memory)
                }
                None => self.spill_buffer.lend(),
            };
            let Mapped { emitted, stored } =
                native.map(block, &self.memories.bytes, into, &mut self.pairs)?;
            self.counts.pairs_mapped += emitted as u64;
            if let Some(direct) = &mut self.direct {
                direct.pairs += emitted as u64;
            } else {
                self.spill_buffer.count_folded(emitted - stored);
                self.spill_buffer.take(&self.pairs[..stored * shape.pair.bytes], words);
            }
        }
        Ok(())
    }

    /// Takes a pair that was mapped elsewhere.
    pub(crate) fn fold(&mut self, leaves: impl Iterator<Item = u128>, words: &RefCell<LongWords>) {
        let layout = &self.program.shape.pair;
        layout.write(&mut self.pairs, leaves);
        self.spill_buffer.take(&self.pairs[..layout.bytes], words);
    }

    /// Takes many such pairs. Each begins `stride` bytes after the one before, in the layout `from`.
    pub(crate) fn fold_run(
        &mut self,
        run: &[u8],
        from: &Layout,
        stride: usize,
        words: &RefCell<LongWords>,
    ) {
        let layout = &self.program.shape.pair;
        for block in run.chunks(self.pairs.len() / layout.bytes * stride) {
            let pairs = &mut self.pairs[..block.len().div_ceil(stride) * layout.bytes];
            for (&from, to) in from.fields.iter().zip(&layout.fields) {
                let copy = match to.bytes {
                    1 => copy_leaves::<1>,
                    2 => copy_leaves::<2>,
                    4 => copy_leaves::<4>,
                    8 => copy_leaves::<8>,
                    _ => copy_leaves::<16>,
                };
                copy(block, from, stride, &mut pairs[to.offset..], layout.bytes);
            }
            self.spill_buffer.take(pairs, words);
        }
    }

    /// Gives up its direct table after the last record, if that is one for [`crate::carried`].
    pub(crate) fn take_carried(&mut self) -> Option<Direct> {
        let has_carries = self.program.shape.slots()?.beside == Beside::Carries;
        self.direct.take_if(|_| has_carries)
    }

    /// Leaves the spill buffer with every pair that the outlet has not had.
    pub(crate) fn stop(&mut self, words: &RefCell<LongWords>) {
        self.machine = None;
        if let Some(mut mapper) = self.idiom_mapper.take() {
            mapper.drain(&self.program.shape, &mut |pairs| self.spill_buffer.take(pairs, words));
        }
        if let Some(direct) = self.direct.take() {
            direct.read(&self.program.shape, |pairs| self.spill_buffer.take_distinct(pairs, words));
        }
    }
}

/// Copies one leaf of each item in `block` to a native integer of `N` bytes, every `step` bytes of `to`.
fn copy_leaves<const N: usize>(
    block: &[u8],
    from: Field,
    stride: usize,
    to: &mut [u8],
    step: usize,
) {
    let mut places = to.chunks_mut(step);
    let mut done = 0;
    if N <= size_of::<u64>() {
        // Most leaves are followed by enough bytes for one load of a word, which needs no branch.
        let mask = from.ty.mask() as u64;
        let words = block[from.offset..].windows(size_of::<u64>()).step_by(stride);
        for (word, place) in words.zip(&mut places) {
            let leaf = u64::from_le_bytes(word.as_chunks().0[0]) & mask;
            place[..N].copy_from_slice(&leaf.to_le_bytes()[..N]);
            done += 1;
        }
    }
    for (number, place) in (done..).zip(places) {
        place[..N].copy_from_slice(&from.read(&block[number * stride..]).to_le_bytes()[..N]);
    }
}
