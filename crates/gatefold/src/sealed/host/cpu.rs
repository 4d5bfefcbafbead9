//! A device in software. It holds the identity and the job's keys in this process.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use gatefold_cpu::{Program, Sink, Task};
use gatefold_device::{Counters, StreamFormat};
use gatefold_hls::{Blueprint, Role};
use gatefold_ir::{Contents, Layout, Origin, setup};
use gatefold_seal::format::Kind;
use gatefold_seal::{
    Cause, Error, Identity, OpenTask, Partitioner, Sealer, Session, Shuffles, TaskId, Unpadder,
};
use gatefold_tools::Workshop;

use super::{Device, Inputs, Output, Stream};
use crate::backend::{self, software};
use crate::cli::MachineArgs;

pub struct Cpu<'a> {
    identity: &'a Identity,
    args: &'a MachineArgs,
    loaded: Option<Loaded>,
}

struct Loaded {
    session: Session,
    blueprint: Blueprint,
    program: Program,
    threads: usize,
}

impl<'a> Cpu<'a> {
    pub fn new(identity: &'a Identity, args: &'a MachineArgs) -> Self {
        Cpu { identity, args, loaded: None }
    }

    /// The job, if it has the role that a task is said to need.
    fn loaded(&self, id: TaskId, as_reducer: bool) -> Result<&Loaded> {
        let loaded = self.loaded.as_ref().context("no job is loaded")?;
        let is_reducer = loaded.blueprint.role == Role::Reducer;
        ensure!(is_reducer == as_reducer, Error::Stream(id.name(Kind::Task), Cause::Invalid));
        Ok(loaded)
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
        let program = backend::compile(&blueprint.job, self.args.interpret, &workshop)?;
        self.loaded = Some(Loaded { session, blueprint, program, threads: self.args.threads() });
        Ok(None)
    }

    fn map(&mut self, id: TaskId, input: Stream, output: Output) -> Result<Option<u64>> {
        let loaded @ Loaded { session, blueprint: Blueprint { job, role, .. }, .. } =
            self.loaded(id, false)?;
        let mapping = if let Role::Mapper(mapping) = *role { Some(mapping) } else { None };
        let table_bytes = job.table.as_ref().map_or(0, setup::table_bytes);
        let partitions = mapping.map(|mapping| mapping.partitions as u8);
        let OpenTask { header, table, mut split, result, shuffles } =
            session.open(id, table_bytes, partitions, input, output)?;
        let table = job.table.as_ref().map(|shape| setup::read_table(shape, &table));
        let partitioner =
            mapping.map(|mapping| software::partitioner(mapping, session.partition_key()));
        let mut entries =
            loaded.entries(result, partitioner.map(|partitioner| (partitioner, shuffles)));
        let fill = |records: &mut Vec<u8>| {
            Ok(split.next_frame(records)? || split.require_end().map(|()| false)?)
        };
        let trailer = loaded.work(
            &table.unwrap_or_default(),
            setup::read_header(&header),
            fill,
            &mut entries,
        )?;
        entries.finish(&trailer).map(|()| None)
    }

    fn reduce(
        &mut self,
        id: TaskId,
        descriptor: Stream,
        inputs: Inputs,
        output: Output,
    ) -> Result<Option<u64>> {
        let loaded @ Loaded { session, blueprint, .. } = self.loaded(id, true)?;
        let (mut barrier, result) = session.open_reducer(id, descriptor, output)?;
        let entry_bytes = Layout::packed(&blueprint.job.record()).bytes;
        let mut unpadder = Unpadder::new(blueprint.bus_bytes(), entry_bytes);
        let (mut shuffle, mut frame, mut entries) =
            (None, Vec::new(), loaded.entries(result, None));
        let fill = |rows: &mut Vec<u8>| {
            frame.clear();
            match &mut shuffle {
                None if barrier.waiting() == 0 => return Ok(false),
                None => {
                    let input = inputs.next().ok_or(Error::Waiting(Some(barrier.waiting())))?;
                    shuffle = barrier.admit(input?)?;
                }
                Some(stream) => match stream.next_frame(&mut frame)? {
                    true => unpadder.add(&frame, rows),
                    false => shuffle = stream.require_end().map(|()| None)?,
                },
            }
            Ok(true)
        };
        let trailer =
            loaded.work(&Contents::new(), (Origin::default(), false), fill, &mut entries)?;
        entries.finish(&trailer).map(|()| None)
    }
}

impl Loaded {
    fn entries<W>(
        &self,
        result: Sealer<W>,
        shuffles: Option<(Partitioner, Shuffles)>,
    ) -> Entries<W> {
        let format = backend::stream_format(&self.blueprint.job, self.blueprint.bus_bytes());
        Entries { format, entry: Vec::new(), result, shuffles }
    }

    fn work(
        &self,
        table: &Contents,
        (start, tail): (Origin, bool),
        fill: impl FnMut(&mut Vec<u8>) -> Result<bool> + Send,
        entries: &mut Entries<Output>,
    ) -> Result<Counters> {
        let Loaded { blueprint, program, threads, .. } = self;
        let table_bytes = software::table_bytes(blueprint.role);
        let task = Task { program, table, start, threads: *threads, table_bytes };
        software::work(&task, &blueprint.job.splitter, tail, fill, entries)
    }
}

/// Seals a task's output in the worker's format.
struct Entries<W> {
    format: StreamFormat,
    entry: Vec<u8>,
    result: Sealer<W>,
    /// Where a mapper's pairs go.
    shuffles: Option<(Partitioner, Shuffles)>,
}

impl<W: Write> Entries<W> {
    fn encode(&mut self, output: gatefold_device::Output) {
        self.entry.clear();
        self.format.encode(output, &mut self.entry);
    }

    fn finish(mut self, trailer: &Counters) -> Result<()> {
        if let Some((partitioner, mut shuffles)) = self.shuffles {
            partitioner
                .finish(|to, frame, last| shuffles.send(to, frame, last, &mut self.result))?;
        }
        self.entry.clear();
        self.format.encode_trailer(trailer, &mut self.entry);
        self.result.write(&self.entry)?;
        Ok(self.result.finish().map(drop)?)
    }
}

impl<W: Write + Send> Sink for Entries<W> {
    type Error = anyhow::Error;

    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<()> {
        self.encode(gatefold_device::Output::Pair { key, accumulator });
        let Entries { entry, result, shuffles, .. } = self;
        Ok(match shuffles {
            Some((partitioner, shuffles)) => partitioner
                .add(key, entry, |to, frame, last| shuffles.send(to, frame, last, result)),
            None => result.write(entry),
        }?)
    }

    fn long_word(&mut self, text: &[u8], end: u64) -> Result<()> {
        self.encode(gatefold_device::Output::LongWord { text, end });
        Ok(self.result.write(&self.entry)?)
    }
}
