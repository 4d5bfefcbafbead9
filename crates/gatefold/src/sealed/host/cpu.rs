//! A device in software. It holds the identity and the job's keys in this process.

use std::io::{Read, Write};

use anyhow::{Context, Result};
use gatefold_cpu::{Cutter, Program, Sink, Task, Worked};
use gatefold_device::{Counters, Output, Register, StreamFormat};
use gatefold_hls::Blueprint;
use gatefold_ir::{Job, Records, setup};
use gatefold_seal::{Error, Identity, OpenTask, Opener, Sealer, Session, TaskId};
use gatefold_tools::Workshop;

use super::Device;
use crate::backend;
use crate::cli::MachineArgs;

/// Small enough to stay in a core's own cache from opening to counting.
const CHUNK_BYTES: usize = 256 << 10;
/// The pairs that a thread holds before it evicts them.
const TABLE_BYTES: usize = 128 << 20;

pub struct Cpu<'a> {
    identity: &'a Identity,
    args: &'a MachineArgs,
    loaded: Option<Loaded>,
}

struct Loaded {
    session: Session,
    job: Job,
    program: Program,
    format: StreamFormat,
}

impl<'a> Cpu<'a> {
    pub fn new(identity: &'a Identity, args: &'a MachineArgs) -> Self {
        Cpu { identity, args, loaded: None }
    }
}

impl Device for Cpu<'_> {
    fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        workshop: Workshop,
    ) -> Result<Option<u64>> {
        self.loaded = None;
        let (session, design) = Session::load(self.identity, wrapped_key, design)?;
        let blueprint = Blueprint::decode(&design).map_err(super::invalid_design)?;
        let format = backend::stream_format(&blueprint.job, blueprint.bus_bytes());
        let program = backend::compile(&blueprint.job, self.args.interpret, &workshop)?;
        self.loaded = Some(Loaded { session, job: blueprint.job, program, format });
        Ok(None)
    }

    fn run(
        &mut self,
        id: TaskId,
        input: &mut (dyn Read + Send),
        output: &mut (dyn Write + Send),
    ) -> Result<Option<u64>> {
        let Loaded { session, job, program, format } = self.loaded.as_ref().context("no job")?;
        let table_bytes = job.table.as_ref().map_or(0, setup::table_bytes);
        let OpenTask { header, table, split, result, .. } =
            session.open(id, table_bytes, None, input, output)?;
        let table = job.table.as_ref().map(|shape| setup::read_table(shape, &table));
        let (table, (start, tail)) = (&table.unwrap_or_default(), setup::read_header(&header));
        let cutter = Some(Cutter::new(&job.splitter, start, tail));
        let mut chunks = Chunks { split, cutter, is_malformed: false, failure: None };
        let mut entries = Entries { format: *format, waiting: Vec::new(), result };
        let threads = self.args.threads();
        let task = Task { program, table, start, threads, table_bytes: TABLE_BYTES };
        let worked = gatefold_cpu::work(&task, &mut chunks, &mut entries)?;
        let is_malformed = chunks.finish()?;
        entries.finish(&trailer(&worked, is_malformed))?;
        Ok(None)
    }
}

fn trailer(worked: &Worked, is_malformed: bool) -> Counters {
    let (code, position) = worked.fault.map_or((0, 0), |(site, end)| (site.0 + 1, end));
    let mut counters = Counters::default();
    for (register, value) in [
        (Register::Errors, is_malformed.into()),
        (Register::FaultCode, code.into()),
        (Register::FaultPosition, position),
        (Register::Records, worked.counts.records),
        (Register::RecordsBypassed, worked.bypassed),
        (Register::PairsMapped, worked.counts.pairs_mapped),
        (Register::PairsOut, worked.counts.pairs_out),
        (Register::Evictions, worked.evictions),
    ] {
        counters.set(register, value);
    }
    counters
}

/// A split's records, as far as they verify.
struct Chunks<'a, R> {
    split: Opener<R>,
    /// None after the last chunk.
    cutter: Option<Cutter<'a>>,
    /// Whether the plaintext is not whole records, which only its owner may learn.
    is_malformed: bool,
    failure: Option<Error>,
}

impl<R: Read> Iterator for Chunks<'_, R> {
    type Item = Records;

    fn next(&mut self) -> Option<Records> {
        let mut cutter = self.cutter.take()?;
        let (enough, mut more) = (cutter.waiting.len() + CHUNK_BYTES, true);
        while more && cutter.waiting.len() < enough {
            let opened = self.split.next_frame(&mut cutter.waiting);
            more = opened.map_err(|error| self.failure = Some(error)).ok()?;
        }
        let records = if more { cutter.cut() } else { cutter.finish() };
        self.is_malformed = records.is_none();
        self.cutter = (more && records.is_some()).then_some(cutter);
        records
    }
}

impl<R: Read> Chunks<'_, R> {
    /// Verifies the rest, which a job's fault leaves unread. Returns whether it was malformed.
    fn finish(mut self) -> Result<bool, Error> {
        self.failure.map_or(Ok(()), Err)?;
        self.split.discard()?;
        Ok(self.is_malformed)
    }
}

/// Seals a task's output in the worker's format.
struct Entries<W> {
    format: StreamFormat,
    waiting: Vec<u8>,
    result: Sealer<W>,
}

impl<W: Write> Entries<W> {
    fn add(&mut self, output: Output) -> Result<(), Error> {
        self.waiting.clear();
        self.format.encode(output, &mut self.waiting);
        self.result.write(&self.waiting)
    }

    fn finish(mut self, trailer: &Counters) -> Result<(), Error> {
        self.waiting.clear();
        self.format.encode_trailer(trailer, &mut self.waiting);
        self.result.write(&self.waiting)?;
        self.result.finish().map(drop)
    }
}

impl<W: Write + Send> Sink for Entries<W> {
    type Error = Error;

    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<(), Error> {
        self.add(Output::Pair { key, accumulator })
    }

    fn long_word(&mut self, text: &[u8], end: u64) -> Result<(), Error> {
        self.add(Output::LongWord { text, end })
    }
}
