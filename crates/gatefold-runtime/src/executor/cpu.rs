//! The CPU as an executor. It acts as a worker does, so that their results can be mixed.

use anyhow::{Result, ensure};
use gatefold_cpu::{Allowance, Cutter, Program, Worked};
use gatefold_device::{Counters, Entry, Register, StreamFormat};
use gatefold_hls::{Blueprint, Mapping, Role};
use gatefold_ir::{Contents, Job, Layout, Origin};
use gatefold_seal::{Partitioner, Prf, Unpadder};

use super::chunks::with_chunks;
use super::{Executor, Report, Shuffles, Sink, Source, Task};
use crate::options::MachineOptions;

pub struct Cpu {
    blueprint: Blueprint,
    program: Program,
    allowance: Allowance,
}

impl Cpu {
    /// Takes the program of the blueprint's job, for packed records.
    pub fn new(blueprint: Blueprint, program: Program, options: &MachineOptions) -> Cpu {
        Cpu { blueprint, program, allowance: options.resources.allowance() }
    }

    /// Runs the program over the records of `source`, on all threads.
    fn work(
        &self,
        table: &Contents,
        (start, tail): (Origin, bool),
        source: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Report> {
        let Cpu { blueprint, program, allowance: Allowance { threads, memory } } = self;
        let mapping = if let Role::Mapper(mapping) = blueprint.role { Some(mapping) } else { None };
        // Nothing else holds keys here, so the threads' hash tables may have all of the memory.
        let combines = mapping.is_none_or(|mapping| mapping.combiner);
        let table_bytes = combines.then(|| memory.bytes() / threads.max(&1));
        let task = gatefold_cpu::Task { program, table, start, threads: *threads, table_bytes };

        let mut router = Router {
            partitioner: mapping.map(|mapping| partitioner(mapping, sink.partition_key())),
            format: stream_format(&blueprint.job, blueprint.bus_bytes()),
            encoded: Vec::new(),
            sink,
        };
        let cutter = Cutter::new(&blueprint.job.splitter, start, tail);
        let (worked, is_malformed) =
            with_chunks(source, cutter, |chunks| gatefold_cpu::work(&task, chunks, &mut router))?;
        if let Some(partitioner) = router.partitioner {
            partitioner.finish(|partition, frame, _| router.sink.shuffle(partition, frame))?;
        }
        Ok(Report { trailer: trailer(&worked, is_malformed), cycles: None })
    }
}

impl Executor for Cpu {
    fn run(&mut self, task: Task<'_>, sink: &mut dyn Sink) -> Result<Report> {
        match task {
            Task::Map { table, start, tail, split } => self.work(table, (start, tail), split, sink),
            Task::Reduce { shuffles } => {
                let pair_bytes = Layout::packed(&self.blueprint.job.record()).bytes;
                let unpadder = Unpadder::new(self.blueprint.bus_bytes(), pair_bytes);
                let mut pairs = Pairs { shuffles, current: None, unpadder, frame: Vec::new() };
                self.work(&Contents::new(), (Origin::default(), false), &mut pairs, sink)
            }
        }
    }
}

/// The format of a job's entries, for software that encodes or decodes them.
pub fn stream_format(job: &Job, bus_bytes: usize) -> StreamFormat {
    let [key_bytes, accumulator_bytes] =
        [&job.key, &job.accumulator].map(|leaves| Layout::packed(leaves).bytes);
    StreamFormat { bus_bytes, key_bytes, accumulator_bytes, quiet_cycles: 0 }
}

fn partitioner(mapping: Mapping, key: &[u8; 32]) -> Partitioner {
    let prf = match mapping.prf {
        gatefold_hls::Prf::Cmac => Prf::cmac(key),
        gatefold_hls::Prf::Hmac => Prf::hmac(key),
    };
    Partitioner::new(prf, mapping.partitions as u8)
}

/// The registers that a worker would report for the same task.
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
        (Register::PairsOut, worked.pairs_out),
        (Register::Evictions, worked.evictions),
    ] {
        counters.set(register, value);
    }
    counters
}

/// A reducer's records, which are the pairs of all its shuffles without their padding.
struct Pairs<'a> {
    shuffles: Shuffles<'a>,
    current: Option<Box<dyn Source + 'a>>,
    unpadder: Unpadder,
    frame: Vec<u8>,
}

impl Source for Pairs<'_> {
    fn read(&mut self, buffer: &mut Vec<u8>) -> Result<bool> {
        let Some(shuffle) = &mut self.current else {
            self.current = self.shuffles.next().transpose()?;
            return Ok(self.current.is_some());
        };
        self.frame.clear();
        if shuffle.read(&mut self.frame)? {
            ensure!(self.unpadder.add(&self.frame, buffer), shuffle.malformed());
        } else {
            ensure!(self.unpadder.is_between_entries(), shuffle.malformed());
            self.current = None;
        }
        Ok(true)
    }
}

/// Sends a mapper's pairs to their partitions, and every other entry to the result.
struct Router<'a> {
    sink: &'a mut dyn Sink,
    partitioner: Option<Partitioner>,
    format: StreamFormat,
    encoded: Vec<u8>,
}

impl gatefold_cpu::Sink for Router<'_> {
    type Error = anyhow::Error;

    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<()> {
        let pair = Entry::Pair { key, accumulator };
        let Some(partitioner) = &mut self.partitioner else { return self.sink.entry(pair) };
        self.encoded.clear();
        self.format.encode(pair, &mut self.encoded);
        partitioner.add(key, &self.encoded, |to, frame, _| self.sink.shuffle(to, frame))
    }

    fn long_word(&mut self, text: &[u8], end: u64) -> Result<()> {
        self.sink.entry(Entry::LongWord { text, end })
    }
}
