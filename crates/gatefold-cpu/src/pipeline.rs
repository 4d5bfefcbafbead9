//! One thread's work: split, map, and fold.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use gatefold_ir::text::TextRows;
use gatefold_ir::{
    Arrangement, ColumnBatch, Layout, MapInput, Origin, Records, Site, Splitter, Type, word,
};

use crate::direct::Direct;
use crate::long_words::LongWords;
use crate::mapper::{Counts, Mapper};
use crate::memories::Memories;
use crate::probing::Probing;
use crate::search::Searcher;
use crate::span::{Leaves, Span};
use crate::spill_buffer::{Combining, Outlet};
use crate::tokenise::{Tally, Tokeniser};
use crate::{Program, repeats, split};

/// A tally costs about a millisecond to set up and to empty, which less text would not repay.
const TALLIED_BYTES: usize = 1 << 20;

/// A malformed row of one byte becomes a whole record, so only this many are unpacked at once.
const UNPACKED_ROWS: usize = 4096;

/// Folds records, and pairs that were mapped elsewhere.
pub(crate) struct Pipeline<'a> {
    mapper: Mapper<'a>,
    memories: Arc<Memories>,
    tokeniser: Option<Tokeniser>,
    /// Whether a word's pairs are the same wherever it stands, and may be folded.
    may_tally: bool,
    text_bytes: usize,
    tally: Option<Tally>,
    searcher: Option<Searcher>,
    probing: Option<Probing<'a>>,
    /// The memory that long words may take, which is none if no key can hold a word.
    word_bytes: Option<usize>,
    long_words: RefCell<LongWords>,
}

impl<'a> Pipeline<'a> {
    /// Starts a pipeline that holds about `bytes` of pairs before it gives them to the outlet.
    pub(crate) fn new(
        program: &'a Program,
        memories: Arc<Memories>,
        (bytes, key_has_word): (usize, bool),
        combining: Combining,
        outlet: Outlet<'a>,
    ) -> Self {
        let tokeniser = match program.job.splitter {
            Splitter::Words(rule) => Some(Tokeniser::new(rule)),
            _ => None,
        };
        let searcher = memories.search.clone().map(Searcher::new);
        let probing = match &program.job.splitter {
            Splitter::TextRows(rows) => {
                Some(Probing::new(rows, &program.job.map, &program.probers))
            }
            _ => None,
        };
        let word_bytes = key_has_word.then_some((bytes / 2).min(1 << 30));
        let pair_bytes = bytes - word_bytes.unwrap_or(0);
        Pipeline {
            mapper: Mapper::new(program, memories.clone(), pair_bytes, combining, outlet),
            memories,
            tokeniser,
            may_tally: !program.shape.has_origin && combining != Combining::Never,
            text_bytes: 0,
            tally: None,
            searcher,
            probing,
            word_bytes,
            long_words: RefCell::default(),
        }
    }

    /// Splits, maps and folds one part of a file. Text has its case folded in place. After a fault,
    /// which is the earliest record's, the pairs are of no use.
    pub(crate) fn map(&mut self, records: &mut Records) -> Result<(), Site> {
        let program @ Program { job, shape, .. } = self.mapper.program;
        let mut take = |block: &[u8]| self.mapper.map(block, &self.long_words);
        match (&job.splitter, shape.has_origin) {
            (Splitter::Words(_), _) => self.map_words(records),
            (Splitter::Rows(leaves), _) if !program.takes(Arrangement::Packed) => {
                self.map_columns(&ColumnBatch::unpack(records, leaves))
            }
            (Splitter::Rows(leaves), _) => self.map_packed_rows(leaves, records),
            (Splitter::TextRows(_), _) => {
                self.map_text_rows(TextRows::rows(&records.bytes), records.start)
            }
            (&Splitter::Kmers(k), origins) => split::kmers(k, origins, records, take),
            (Splitter::Matches(_), _) => self.map_matches(records),
            (&Splitter::Windows(width), true) => split::placed_windows(width, records, take),
            (Splitter::Windows(_), false) if !records.tail => take(&records.bytes),
            (&Splitter::Windows(width), false) => (0..records.bytes.len()).try_for_each(|at| {
                let mut bytes = records.bytes[at..].to_vec();
                let window = bytes.len().min(width) as u16;
                bytes.resize(width, 0);
                let span = Span { leaves: Leaves::Packed(&bytes), count: 1, window };
                self.mapper.map_span(span, &self.long_words)
            }),
        }
    }

    /// The same as [`Pipeline::map`], for records in either arrangement.
    pub(crate) fn map_input(&mut self, input: MapInput) -> Result<(), Site> {
        match input {
            MapInput::Packed(mut records) => self.map(&mut records),
            MapInput::Columns(batch) => self.map_columns(&batch),
        }
    }

    /// The same as [`Pipeline::map`], for a table's rows in columns.
    pub(crate) fn map_columns(&mut self, batch: &ColumnBatch) -> Result<(), Site> {
        let Some(probing) = &mut self.probing else { return self.map_integers(batch) };
        let records = probing.records(batch, self.long_words.get_mut());
        self.map_integers(&records)?;
        self.limit_long_words();
        Ok(())
    }

    fn map_packed_rows(&mut self, leaves: &[Type], records: &Records) -> Result<(), Site> {
        let has_origin = self.mapper.program.shape.has_origin;
        let mut take = |block: &[u8]| self.mapper.map(block, &self.long_words);
        match has_origin {
            true => split::numbered_rows(Layout::packed(leaves).bytes, records, take),
            false => take(&records.bytes),
        }
    }

    /// Maps a batch that has a column for every leaf of the record.
    fn map_integers(&mut self, batch: &ColumnBatch) -> Result<(), Site> {
        let program = self.mapper.program;
        if !program.takes(Arrangement::Columns) {
            return self.map_packed_rows(&program.job.splitter.record(), &batch.pack());
        }
        let columns = match program.shape.has_origin {
            true => &[batch.columns(), &split::origin_columns(batch)].concat(),
            false => batch.columns(),
        };
        self.mapper.map_span(Span::columns(columns, batch.rows()), &self.long_words)
    }

    /// Maps rows with texts, as they are on a stream, which follow each other in their file.
    fn map_text_rows<'r>(
        &mut self,
        rows: impl Iterator<Item = &'r [u8]>,
        start: Origin,
    ) -> Result<(), Site> {
        let mut batch = self.probing.as_ref().expect("the job has texts").rows.unpack(rows);
        batch.start = start;
        self.map_columns(&batch)
    }

    /// Maps some of the rows with texts of a task that has this start. Each comes with its number in the
    /// task. The error is the check that the earliest failed, and that row's number.
    pub(crate) fn map_numbered(
        &mut self,
        rows: &[(u64, &[u8])],
        start: Origin,
    ) -> Result<(), (Site, u64)> {
        let has_origin = self.mapper.program.shape.has_origin;
        let mut map = |run: &[(u64, &[u8])]| {
            let start = Origin { row: start.row + run[0].0, ..start };
            self.map_text_rows(run.iter().map(|&(_, row)| row), start)
        };
        let runs = rows.chunk_by(|a, b| !has_origin || a.0 + 1 == b.0);
        let mut batches = runs.flat_map(|run| run.chunks(UNPACKED_ROWS));
        let Err(site) = batches.try_for_each(&mut map) else { return Ok(()) };
        // A batch does not say which row failed, so this tries each.
        let mut in_order = rows.to_vec();
        in_order.sort_unstable();
        in_order.iter().try_for_each(|&row| map(&[row]).map_err(|site| (site, row.0)))?;
        Err((site, rows[0].0))
    }

    /// Forgets the long words once they take too much memory, or at once if no key can hold one.
    fn limit_long_words(&mut self) {
        match self.word_bytes {
            Some(most) if self.long_words.get_mut().bytes > most => {
                self.mapper.spill_buffer.flush(&self.long_words.take());
            }
            Some(_) => {}
            None => drop(self.long_words.take()),
        }
    }

    fn map_matches(&mut self, records: &Records) -> Result<(), Site> {
        let Pipeline { mapper, searcher, long_words, .. } = self;
        let searcher = searcher.as_mut().expect("a job on matches has a searcher");
        let (shape, earlier) = (&mapper.program.shape, mapper.counts.records);
        let offsets = searcher.split(shape, records, |matches| mapper.map(matches, long_words))?;
        // A worker's lanes take every offset, and count each as a record.
        mapper.counts.records = earlier + offsets as u64;
        Ok(())
    }

    fn map_words(&mut self, records: &mut Records) -> Result<(), Site> {
        let mut tally = self.take_tally(records);
        let Pipeline { mapper, tokeniser, word_bytes, long_words, .. } = self;
        let tokeniser = tokeniser.as_mut().expect("a job on words has a tokeniser");
        let start = mapper.program.shape.has_origin.then_some(records.start);
        let handle =
            |word: &[u8], _| word_bytes.map_or(1, |_| long_words.borrow_mut().handle(word));
        let take = |words: &[u8]| mapper.map(words, long_words);
        tokeniser.split(&mut records.bytes, start, tally.as_mut(), handle, take)?;
        self.limit_long_words();
        self.tally = tally;
        Ok(())
    }

    /// The tally for the next text, if the job can have one. It is put back only if that text has no
    /// fault, so that it never holds a word that has one.
    fn take_tally(&mut self, text: &Records) -> Option<Tally> {
        if self.tally.as_ref().is_some_and(Tally::is_stale) {
            self.map_repeats();
        }
        self.text_bytes = self.text_bytes.saturating_add(text.bytes.len());
        let pays = self.may_tally && self.text_bytes > TALLIED_BYTES;
        self.tally.take().or_else(|| pays.then(Tally::new))
    }

    /// Maps the words that have only been counted.
    fn map_repeats(&mut self) {
        if let Some(tally) = self.tally.take() {
            let (repeats, memories) = (tally.into_repeats(), self.memories.clone());
            repeats::map(&repeats, &mut self.mapper, memories, &mut self.long_words);
        }
    }

    /// As [`Pipeline::map`], but as a worker does it: each long word goes unmapped to `pass`, with
    /// the offset in the text of the byte after it.
    pub(crate) fn map_short(
        &mut self,
        records: &mut Records,
        mut pass: impl FnMut(&[u8], usize),
    ) -> Result<(), Site> {
        let mut tally = self.tokeniser.is_some().then(|| self.take_tally(records)).flatten();
        let Some(tokeniser) = &mut self.tokeniser else { return self.map(records) };
        let shape = &self.mapper.program.shape;
        let (start, any_long) = (shape.has_origin.then_some(records.start), Cell::new(false));
        let handle = |word: &[u8], end| {
            pass(word, end);
            any_long.set(true);
            1
        };
        let is_long = |word: &[u8]| shape.record.fields[1].read(word) > word::HEAD_BYTES as u128;
        tokeniser.split(&mut records.bytes, start, tally.as_mut(), handle, |mut words| {
            if any_long.take() {
                while let Some(short) = words.chunks(shape.record.bytes).position(is_long) {
                    self.mapper.map(&words[..short * shape.record.bytes], &self.long_words)?;
                    words = &words[(short + 1) * shape.record.bytes..];
                }
            }
            self.mapper.map(words, &self.long_words)
        })?;
        self.tally = tally;
        Ok(())
    }

    /// Folds a pair that was mapped elsewhere: its key's leaves, and then its accumulator's.
    pub(crate) fn fold(&mut self, leaves: impl Iterator<Item = u128>) {
        self.mapper.fold(leaves, &self.long_words);
    }

    /// See [`Mapper::fold_run`].
    pub(crate) fn fold_run(&mut self, run: &[u8], from: &Layout, stride: usize) {
        self.mapper.fold_run(run, from, stride, &self.long_words);
    }

    /// See [`crate::spill_buffer::SpillBuffer::end_chunk`].
    pub(crate) fn end_chunk(&mut self) {
        self.mapper.spill_buffer.end_chunk(self.long_words.get_mut());
    }

    pub(crate) fn counts(&mut self) -> Counts {
        self.map_repeats();
        self.mapper.counts
    }

    /// Takes over the pairs of a pipeline with the same program and no long words.
    pub(crate) fn absorb(&mut self, mut other: Pipeline) {
        other.map_repeats();
        other.mapper.stop(&other.long_words);
        let pairs = other.mapper.spill_buffer.take_all(&LongWords::default());
        self.mapper.spill_buffer.take(&pairs.entries, &self.long_words);
    }

    /// See [`Mapper::take_carried`].
    pub(crate) fn take_carried(&mut self) -> Option<Direct> {
        self.map_repeats();
        self.mapper.take_carried()
    }

    /// Gives the outlet every pair that it has not had.
    pub(crate) fn flush(&mut self) {
        self.map_repeats();
        self.mapper.stop(&self.long_words);
        self.mapper.spill_buffer.flush(&self.long_words.take());
    }
}
