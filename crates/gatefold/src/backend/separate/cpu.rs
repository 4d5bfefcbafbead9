//! A mapper and a reducer in native code.

use std::io::Read;

use anyhow::Result;
use gatefold_cpu::{Allowance, Cutter, Program, Sink, Task};
use gatefold_device::{Counters, Entry, StreamFormat};
use gatefold_hls::{Mapping, Role};
use gatefold_ir::{Contents, Layout, Origin};
use gatefold_seal::format::FRAME_BYTES;
use gatefold_seal::{Partitioner, Unpadder};
use gatefold_tools::BuildDir;

use super::{Devices, Outlets};
use crate::backend::{self, software};
use crate::job::Job;
use crate::options::MachineOptions;

/// A mapper takes a longer split in parts of this size, and empties its tables after each.
const BATCH_BYTES: usize = 64 << 20;

pub struct Native {
    mapping: Mapping,
    allowance: Allowance,
    format: StreamFormat,
    mapper: (gatefold_ir::Job, Program),
    reducer: (gatefold_ir::Job, Program),
    task: Option<MapTask>,
}

struct MapTask {
    start: Origin,
    cutter: Cutter,
    batch: Vec<gatefold_ir::Records>,
    batch_bytes: usize,
    partitioner: Partitioner,
    trailer: Counters,
}

impl Native {
    pub fn new(job: &Job, mapping: Mapping, args: &MachineOptions) -> Result<Native> {
        let compile = |role| -> Result<_> {
            let job = job.for_role(role, software::BUS_BYTES)?;
            let program = backend::compile(&job, args.interpret, &BuildDir::Shared)?;
            Ok((job, program))
        };
        let (mapper, reducer) = (compile(Role::Mapper(mapping))?, compile(Role::Reducer)?);
        let format = backend::stream_format(&mapper.0, software::BUS_BYTES);
        Ok(Native {
            mapping,
            allowance: args.resources.allowance(),
            format,
            mapper,
            reducer,
            task: None,
        })
    }

    /// Maps the batch, and returns whether it had no fault.
    fn map(&self, task: &mut MapTask, outlets: &mut Outlets) -> Result<bool> {
        let (program, table, table_bytes) = (
            &self.mapper.1,
            outlets.table,
            software::table_bytes(Role::Mapper(self.mapping), &self.allowance),
        );
        let work = Task {
            program,
            table,
            start: task.start,
            threads: self.allowance.threads,
            table_bytes,
        };
        let mut sink = Dealt {
            outlets,
            partitioner: Some(&mut task.partitioner),
            format: self.format,
            entry: Vec::new(),
        };
        let worked = gatefold_cpu::work(&work, task.batch.drain(..), &mut sink)?;
        // Adding keeps the fault of the left side, and only the last batch can have one.
        let earlier = std::mem::replace(&mut task.trailer, software::trailer(&worked, false));
        task.trailer += earlier;
        task.batch_bytes = 0;
        Ok(worked.fault.is_none())
    }
}

impl Devices for Native {
    fn begin(&mut self, start: Origin, tail: bool, _: &mut Outlets) -> Result<()> {
        self.task = Some(MapTask {
            start,
            cutter: Cutter::new(&self.mapper.0.splitter, start, tail),
            batch: Vec::new(),
            batch_bytes: 0,
            // In the clear there is nothing to hide, and a worker's key is zeros too.
            partitioner: software::partitioner(self.mapping, &[0; 32]),
            trailer: Counters::default(),
        });
        Ok(())
    }

    fn feed(&mut self, bytes: &[u8], outlets: &mut Outlets) -> Result<bool> {
        let mut task = self.task.take().expect("a task has begun");
        task.cutter.waiting.extend_from_slice(bytes);
        task.batch.push(task.cutter.cut().expect("readers refuse a word that is too long"));
        task.batch_bytes += bytes.len();
        let is_sound = task.batch_bytes < BATCH_BYTES || self.map(&mut task, outlets)?;
        self.task = Some(task);
        Ok(is_sound)
    }

    fn end(&mut self, outlets: &mut Outlets) -> Result<()> {
        let mut task = self.task.take().expect("a task has begun");
        if task.trailer.fault()?.is_none() {
            task.batch.push(task.cutter.finish().expect("readers give whole rows"));
            self.map(&mut task, outlets)?;
        }
        task.partitioner.finish(to_spool(outlets))?;
        outlets.collector.end_task(&task.trailer)
    }

    fn reduce(&mut self, shuffles: Vec<Box<dyn Read + Send>>, outlets: &mut Outlets) -> Result<()> {
        let ((job, program), table_bytes) =
            (&self.reducer, software::table_bytes(Role::Reducer, &self.allowance));
        let mut unpadder = Unpadder::new(software::BUS_BYTES, Layout::packed(&job.record()).bytes);
        let (mut shuffles, mut frame) = (shuffles.into_iter().peekable(), Vec::new());
        let fill = |rows: &mut Vec<u8>| {
            let Some(shuffle) = shuffles.peek_mut() else { return Ok(false) };
            frame.clear();
            match shuffle.take(FRAME_BYTES as u64).read_to_end(&mut frame)? {
                0 => drop(shuffles.next()),
                _ => anyhow::ensure!(unpadder.add(&frame, rows), "a temporary file is damaged"),
            }
            Ok(true)
        };
        let (table, start) = (&Contents::new(), Origin::default());
        let task = Task { program, table, start, threads: self.allowance.threads, table_bytes };
        let mut sink = Dealt { outlets, partitioner: None, format: self.format, entry: Vec::new() };
        let trailer = software::work(&task, &job.splitter, false, fill, &mut sink)?;
        outlets.collector.end_reducer(&trailer)
    }
}

fn to_spool(outlets: &mut Outlets) -> impl FnMut(usize, &mut [u8], bool) -> Result<()> {
    |partition, frame, _| {
        outlets.spool.add(partition, frame);
        Ok(())
    }
}

/// Sends a mapper's pairs to the shuffles, and all else to the owner.
struct Dealt<'a, 'o> {
    outlets: &'a mut Outlets<'o>,
    partitioner: Option<&'a mut Partitioner>,
    format: StreamFormat,
    entry: Vec<u8>,
}

impl Sink for Dealt<'_, '_> {
    type Error = anyhow::Error;

    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<()> {
        let pair = Entry::Pair { key, accumulator };
        let Some(partitioner) = &mut self.partitioner else {
            self.outlets.collector.take(pair);
            return Ok(());
        };
        self.entry.clear();
        self.format.encode(pair, &mut self.entry);
        partitioner.add(key, &self.entry, to_spool(self.outlets))
    }

    fn long_word(&mut self, text: &[u8], end: u64) -> Result<()> {
        self.outlets.collector.take(Entry::LongWord { text, end });
        Ok(())
    }
}
