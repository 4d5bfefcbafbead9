//! One thread's work: split, map, and fold into a table.

use std::cell::Cell;
use std::sync::Arc;

use gatefold_ir::{Contents, Layout, MAX_PAIRS, Records, Site, Splitter, word};

use crate::long_words::LongWords;
use crate::memories::Memories;
use crate::table::Table;
use crate::tokenise::Tokeniser;
use crate::{Program, Totals, split};

/// About how many bytes of pairs are made at a time: few enough to stay in the nearest cache.
const BLOCK_BYTES: usize = 16 << 10;

/// How much work was done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The records mapped.
    pub records: u64,
    /// The pairs that they gave.
    pub pairs_mapped: u64,
    /// The pairs left after folding: one for each key.
    pub pairs_out: u64,
}

/// Folds records, and pairs that were mapped elsewhere, into one table.
pub struct Folder<'a> {
    mapper: Mapper<'a>,
    tokeniser: Option<Tokeniser>,
    key_has_word: bool,
    long_words: Arc<LongWords>,
    /// The layouts of a key and an accumulator on a stream.
    packed: [Layout; 2],
}

impl<'a> Folder<'a> {
    /// Starts with no pairs. Long words are kept only if a key can hold a word.
    ///
    /// `table` is what the job's `Table` or `Map` holds, and empty if it has none. Entries that it
    /// lacks are zeros, and those beyond the job's sizes are ignored.
    pub fn new(program: &'a Program, key_has_word: bool, table: &Contents) -> Self {
        Folder::sharing(
            program,
            key_has_word,
            Arc::new(Memories::new(program, table)),
            Arc::default(),
        )
    }

    /// A folder that can be merged with others that share these long words.
    pub(crate) fn sharing(
        program: &'a Program,
        key_has_word: bool,
        memories: Arc<Memories>,
        long_words: Arc<LongWords>,
    ) -> Self {
        let job = &program.job;
        let tokeniser = match job.splitter {
            Splitter::Words(rule) => Some(Tokeniser::new(rule)),
            _ => None,
        };
        let packed = [Layout::packed(&job.key), Layout::packed(&job.accumulator)];
        Folder {
            mapper: Mapper::new(program, memories),
            tokeniser,
            key_has_word,
            long_words,
            packed,
        }
    }

    /// Splits, maps and folds one part of a file. Text has its case folded in place. After a fault,
    /// which is the earliest record's, the table is of no use.
    pub fn map(&mut self, records: &mut Records) -> Result<(), Site> {
        let job = &self.mapper.program.job;
        let take = |block: &[u8]| self.mapper.map(block);
        match (&job.splitter, job.wants_origin) {
            (Splitter::Words(_), _) => self.map_words(records),
            (Splitter::Rows(_), false) => self.mapper.map(&records.bytes),
            (Splitter::Rows(leaves), true) => {
                split::numbered_rows(Layout::packed(leaves).bytes, records, take)
            }
            (&Splitter::Kmers(k), false) => split::kmers::<false, _>(k, records, take),
            (&Splitter::Kmers(k), true) => split::kmers::<true, _>(k, records, take),
            (&Splitter::Windows(width), origins) => split::windows(width, origins, records, take),
        }
    }

    fn map_words(&mut self, records: &mut Records) -> Result<(), Site> {
        let tokeniser = self.tokeniser.as_mut().expect("a job on words has a tokeniser");
        let start = self.mapper.program.job.wants_origin.then_some(records.start);
        let mut out_of_handles = false;
        let handle = |word: &[u8], _| {
            let handle = if self.key_has_word { self.long_words.handle(word) } else { Some(1) };
            out_of_handles |= handle.is_none();
            handle.unwrap_or(u32::MAX)
        };
        let result =
            tokeniser.split(&mut records.bytes, start, handle, |words| self.mapper.map(words));
        self.mapper.table.overflowed |= out_of_handles;
        result
    }

    /// As [`Folder::map`], but as a worker does it: each long word goes unmapped to `pass`, with
    /// the offset in the text of the byte after it. Unless they `combine`, the pairs must be evicted next.
    pub(crate) fn map_short(
        &mut self,
        records: &mut Records,
        combine: bool,
        mut pass: impl FnMut(&[u8], usize),
    ) -> Result<(), Site> {
        self.mapper.combines = combine;
        let Some(tokeniser) = &mut self.tokeniser else { return self.map(records) };
        let Program { job, shape, .. } = self.mapper.program;
        let (start, any_long) = (job.wants_origin.then_some(records.start), Cell::new(false));
        let handle = |word: &[u8], end| {
            pass(word, end);
            any_long.set(true);
            1
        };
        let is_long = |word: &[u8]| shape.record.fields[1].read(word) > word::HEAD_BYTES as u128;
        tokeniser.split(&mut records.bytes, start, handle, |mut words| {
            if any_long.take() {
                while let Some(short) = words.chunks(shape.record.bytes).position(is_long) {
                    self.mapper.map(&words[..short * shape.record.bytes])?;
                    words = &words[(short + 1) * shape.record.bytes..];
                }
            }
            self.mapper.map(words)
        })
    }

    /// The size of the pairs in its table.
    pub(crate) fn table_bytes(&self) -> usize {
        self.mapper.table.len() * self.mapper.program.shape.pair.bytes
    }

    /// Empties the table. `each` gets what [`Folder::fold_packed`] takes.
    pub(crate) fn evict<E>(
        &mut self,
        mut each: impl FnMut(&[u8], &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let program = self.mapper.program;
        let entries = std::mem::replace(&mut self.mapper.table, Table::new(program)).into_entries();
        let [mut key, mut accumulator] = self.packed.each_ref().map(|layout| vec![0; layout.bytes]);
        entries.chunks_exact(program.shape.pair.bytes).try_for_each(|entry| {
            let mut leaves = program.shape.pair.read(entry);
            self.packed[0].write(&mut key, &mut leaves);
            self.packed[1].write(&mut accumulator, leaves);
            each(&key, &accumulator)
        })
    }

    /// Folds a pair that was mapped elsewhere. Each part fills its packed layout.
    pub fn fold_packed(&mut self, key: &[u8], accumulator: &[u8]) {
        let Mapper { program, table, pairs, .. } = &mut self.mapper;
        let pair = &mut pairs[..program.shape.pair.bytes];
        let leaves = self.packed[0].read(key).chain(self.packed[1].read(accumulator));
        program.shape.pair.write(pair, leaves);
        table.fold(pair);
    }

    /// The counts so far. Pairs that were mapped elsewhere show only as keys.
    pub fn counts(&self) -> Counts {
        let Mapper { records, pairs_mapped, ref table, .. } = self.mapper;
        Counts { records, pairs_mapped, pairs_out: table.len() as u64 }
    }

    /// Whether the totals cannot be trusted: there were more than [`MAX_PAIRS`] pairs, or more keys
    /// or long words than 32 bits can number.
    pub fn has_too_many_pairs(&self) -> bool {
        self.mapper.pairs_mapped > MAX_PAIRS || self.mapper.table.overflowed
    }

    /// Adds the work of a folder with the same program and long words.
    pub(crate) fn merge(&mut self, other: Folder) {
        let (ours, theirs) = (&mut self.mapper, other.mapper);
        ours.records += theirs.records;
        ours.pairs_mapped += theirs.pairs_mapped;
        ours.table.overflowed |= theirs.table.overflowed;
        ours.table.fold(&theirs.table.into_entries());
    }

    /// The totals of all that was folded.
    pub fn finish(self) -> Totals {
        let shape = &self.mapper.program.shape;
        Totals {
            entries: self.mapper.table.into_entries(),
            key_bytes: shape.key.bytes,
            entry_bytes: shape.pair.bytes,
            long_words: self.long_words.take(),
        }
    }
}

/// All that comes after the splitter.
struct Mapper<'a> {
    program: &'a Program,
    memories: Arc<Memories>,
    table: Table<'a>,
    /// Whether pairs are folded into the table, or only kept there.
    combines: bool,
    block_records: usize,
    /// Room for a block's pairs. Its padding starts as zeros and is never written.
    pairs: Vec<u8>,
    records: u64,
    pairs_mapped: u64,
}

impl<'a> Mapper<'a> {
    fn new(program: &'a Program, memories: Arc<Memories>) -> Self {
        let shape = &program.shape;
        let block_records = (BLOCK_BYTES / shape.room_for(1).max(1)).max(1);
        let pairs = vec![0; shape.room_for(block_records).max(shape.pair.bytes)];
        let table = Table::new(program);
        Mapper {
            program,
            memories,
            table,
            combines: true,
            block_records,
            pairs,
            records: 0,
            pairs_mapped: 0,
        }
    }

    fn map(&mut self, records: &[u8]) -> Result<(), Site> {
        let shape = &self.program.shape;
        for block in records.chunks(self.block_records * shape.record.bytes) {
            let filled = self.program.map(block, &self.memories, &mut self.pairs)?;
            match self.combines {
                true => self.table.fold(&self.pairs[..filled]),
                false => self.table.append(&self.pairs[..filled]),
            }
            self.records += (block.len() / shape.record.bytes) as u64;
            self.pairs_mapped += (filled / shape.pair.bytes) as u64;
        }
        Ok(())
    }
}
