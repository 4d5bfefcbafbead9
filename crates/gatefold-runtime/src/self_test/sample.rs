//! Makes up an input for any job, on which that job does not fail.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use fastrand::Rng;
use gatefold_cpu::{Allowance, Program};
use gatefold_ir::text::{Probe, Test, TextList, TextRows};
use gatefold_ir::{
    ColumnBatch, Contents, Layout, LeafColumn, Origin, Records, Splitter, TableShape, Type,
};
use gatefold_results::Results;

use crate::job::Job;

/// Each is a task, so that the worker must clear itself between them.
const PIECES: usize = 2;
/// Three frames, and several pages of DMA; much more would keep a Zynq's interpreter long.
const BYTES: usize = 10 << 10;
const MAX_TRIES: usize = 10_000;
const MAX_TABLE_ROWS: usize = 64;
/// Patterns are short and have few letters, so that many of them match.
const MAX_PATTERN_BYTES: usize = 6;
const PATTERN_LETTERS: &[u8] = b"\0\xffab";
/// Wide numbers test most, so narrower ones are tried only if a total overflows or no pair comes.
const MAX_BITS: [u32; 6] = [128, 32, 16, 8, 3, 1];

pub struct Sample {
    /// Each holds whole records.
    pub pieces: Vec<Records>,
    pub table: Contents,
    /// The interpreter's result.
    pub expected: Results,
    pub pairs: u64,
}

impl Sample {
    pub fn of(job: &Job) -> Result<Sample> {
        let program = Program::interpreted(&job.compiled.job);
        let attempt = |most_bits| {
            let mut generator = Generator { job, most_bits, rng: Rng::with_seed(most_bits.into()) };
            let table = generator.table()?;
            let bytes = [(); PIECES].map(|()| generator.records(&program, &table));
            let pieces: Vec<Records> = (0..).zip(bytes).map(file).collect();
            let allowance = Allowance::default();
            let mut gathering = job.pass(&program, &table, &allowance).gather();
            for piece in &pieces {
                gathering.map(&mut piece.clone()).ok().filter(|()| !piece.bytes.is_empty())?;
            }
            let pairs = gathering.counts().pairs_mapped;
            let expected = Results::new(&job.compiled, gathering.finish().ok()?).ok()?;
            Some(Sample { pieces, table, expected, pairs })
        };
        let mut samples = MAX_BITS.into_iter().filter_map(attempt);
        let first = samples.next().context(
            "the job fails on every input that the self-test can make up; \
             compare a run of your own with `--on cpu`, and load with `--no-test`",
        )?;
        Ok(if first.pairs > 0 { first } else { samples.find(|it| it.pairs > 0).unwrap_or(first) })
    }
}

fn file((input, bytes): (u32, Vec<u8>)) -> Records {
    Records { bytes, start: Origin { input, ..Origin::default() }, ..Records::default() }
}

struct Generator<'a> {
    job: &'a Job,
    most_bits: u32,
    rng: Rng,
}

impl Generator<'_> {
    fn records(&mut self, program: &Program, table: &Contents) -> Vec<u8> {
        // Each record is tried first, and left out if it faults. The trial's totals are never read.
        let allowance = Allowance::default();
        let mut trial = self.job.pass(program, table, &allowance).gather();
        let mut bytes = Vec::new();
        for _ in 0..MAX_TRIES {
            let item = self.item();
            if trial.map(&mut file((0, item.clone()))).is_ok() {
                bytes.extend(item);
            }
            if bytes.len() >= BYTES {
                break;
            }
        }
        bytes
    }

    /// A row, a word, a sequence or some text.
    fn item(&mut self) -> Vec<u8> {
        let (letters, length): (&[u8], _) = match &self.job.compiled.job.splitter {
            Splitter::Rows(leaves) => {
                let layout = Layout::packed(leaves);
                let mut row = vec![0; layout.bytes];
                layout.write(&mut row, self.leaves(leaves));
                return row;
            }
            Splitter::TextRows(rows) => return self.text_row(rows),
            // One in fifty is too long for the worker.
            Splitter::Words(_) => (b"etaoinTS", if self.rng.u8(..50) == 0 { 40 } else { 6 }),
            Splitter::Kmers(_) => (b"ACGTACGTACGTACGTacgtacgtacgtacgtN", 300),
            Splitter::Windows(_) => (b"\0\x01\x02ab", 300),
            Splitter::Matches(_) => (PATTERN_LETTERS, 300),
        };
        let length = self.rng.u32(1..=length);
        (0..length).map(|_| self.letter(letters)).chain([b'\n']).collect()
    }

    fn letter(&mut self, letters: &[u8]) -> u8 {
        letters[self.rng.u32(..letters.len() as u32) as usize]
    }

    /// Makes a row whose texts are put together from letters and from the job's own strings, so that
    /// some of its tests pass. A few are too long for a worker's key.
    fn text_row(&mut self, rows: &TextRows) -> Vec<u8> {
        let patterns = self.leaves(&rows.leaves).into_iter().zip(&rows.leaves);
        let column = |(pattern, &ty): (u128, &Type)| {
            LeafColumn::new(ty, pattern.to_le_bytes()[..ty.native_bytes()].to_vec())
        };
        let mut batch = ColumnBatch::new(1, patterns.map(column).collect());
        for field in &rows.texts {
            let strings = field.probes.iter().filter_map(Probe::test).map(Test::string);
            let parts =
                Vec::from_iter(["e", "T", " ", "5", "é", "0123456789."].into_iter().chain(strings));
            let count = self.rng.u32(..6);
            let text = String::from_iter(
                (0..count).map(|_| parts[self.rng.u32(..parts.len() as u32) as usize]),
            );
            let mut list = TextList::default();
            list.push(text.as_bytes());
            batch.set_column(field.leaf, list.into_column(1));
        }
        batch.text_rows = Some(rows.clone().into());
        batch.pack().bytes
    }

    /// Makes a record's numbers. Often all are small, so that keys repeat, look-ups hit and checks pass.
    fn leaves(&mut self, types: &[Type]) -> Vec<u128> {
        let most = self.most_bits.min([2, 8, 128][self.rng.u32(..3) as usize]);
        let leaf = |ty: &Type| {
            let size = self.rng.u128(..) >> (128 - self.rng.u32(1..=most.min(ty.bits).max(1)));
            let is_negative = ty.signed && self.rng.u8(..4) == 0;
            ty.mask() & if is_negative { size.wrapping_neg() } else { size }
        };
        types.iter().map(leaf).collect()
    }

    fn table(&mut self) -> Option<Contents> {
        if let Some(shape) = self.job.compiled.job.splitter.patterns() {
            let mut pattern = |_| {
                let length = self.rng.u32(1..=shape.width.min(MAX_PATTERN_BYTES) as u32);
                Vec::from_iter((0..length).map(|_| self.letter(PATTERN_LETTERS)))
            };
            return shape
                .fill(&Vec::from_iter((0..shape.capacity.min(MAX_TABLE_ROWS)).map(&mut pattern)))
                .ok();
        }
        let tables = self.job.compiled.job.tables.iter().map(|shape| self.lookup_table(shape));
        Some(tables.collect::<Option<Vec<_>>>()?.concat())
    }

    fn lookup_table(&mut self, shape: &TableShape) -> Option<Contents> {
        let mut rows = BTreeMap::new();
        for number in 0..shape.capacity.min(MAX_TABLE_ROWS) {
            let (key, value) = (self.leaves(&shape.key), self.leaves(&shape.value));
            rows.insert((key.is_empty().then_some(number), key.clone()), [key, value].concat());
        }
        shape.fill(&rows.into_values().flatten().collect::<Vec<_>>()).ok()
    }
}
