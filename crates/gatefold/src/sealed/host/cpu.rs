//! A device in software. It holds the identity and the job's keys in this process.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use gatefold_cpu::{Allowance, Program, Task};
use gatefold_device::Counters;
use gatefold_hls::{Blueprint, Role};
use gatefold_ir::{Contents, Layout, Origin, setup};
use gatefold_seal::format::Kind;
use gatefold_seal::{
    Cause, Error, Identity, OpenTask, Partitioner, Sealer, Session, Shuffles, TaskId, Unpadder,
};
use gatefold_tools::BuildDir;
use zeroize::Zeroizing;

use super::entries::Entries;
use super::{Device, Inputs, Output, Stream};
use crate::backend::{self, software};
use crate::options::MachineOptions;

/// What the vault keeps a job's key under. No build has this digest.
const UNWRAPPED: &str = "unwrapped key";

pub struct Cpu<'a> {
    /// None for clear bundles.
    identity: Option<&'a Identity>,
    args: &'a MachineOptions,
    loaded: Option<Loaded>,
}

struct Loaded {
    session: Session,
    blueprint: Blueprint,
    program: Program,
    allowance: Allowance,
}

impl<'a> Cpu<'a> {
    pub fn new(identity: Option<&'a Identity>, args: &'a MachineOptions) -> Self {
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
        build_dir: BuildDir,
    ) -> Result<Option<u64>> {
        self.loaded = None;
        let (session, design) = match self.identity {
            Some(identity) => unwrap(identity, wrapped_key, design, &build_dir),
            None => Session::clear(design),
        }?;
        let blueprint = Blueprint::decode(&design).map_err(super::invalid_design)?;
        let program = backend::compile(&blueprint.job, self.args.interpret, &build_dir)?;
        self.loaded = Some(Loaded {
            session,
            blueprint,
            program,
            allowance: self.args.resources.allowance(),
        });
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
                    true => ensure!(unpadder.add(&frame, rows), stream.reject(Cause::Invalid)),
                    false => {
                        ensure!(unpadder.is_between_entries(), stream.reject(Cause::Invalid));
                        shuffle = stream.require_end().map(|()| None)?;
                    }
                },
            }
            Ok(true)
        };
        let trailer =
            loaded.work(&Contents::new(), (Origin::default(), false), fill, &mut entries)?;
        entries.finish(&trailer).map(|()| None)
    }
}

/// RSA's blinding seeds aws-lc's generator, which takes longer than all else in a small task. So the
/// vault, which only this identity can open, keeps the key for the job's other tasks.
fn unwrap(
    identity: &Identity,
    wrapped_key: &[u8],
    design: &mut dyn Read,
    build_dir: &BuildDir,
) -> Result<(Session, Zeroizing<Vec<u8>>), Error> {
    let BuildDir::Private(_, Some(vault)) = build_dir else {
        return Session::load(identity, wrapped_key, design);
    };
    if let Some(kept) = vault.fetch(UNWRAPPED) {
        return Session::resume(&Zeroizing::new(kept), design);
    }
    let unwrapped = identity.decrypt(wrapped_key).ok_or(Error::Refused)?;
    // Only now: a file for every key whose padding is right would be an oracle.
    Session::resume(&unwrapped, design).inspect(|_| vault.keep(UNWRAPPED, &unwrapped))
}

impl Loaded {
    fn entries<W: Write>(
        &self,
        result: Sealer<W>,
        shuffles: Option<(Partitioner, Shuffles)>,
    ) -> Entries<W> {
        let format = backend::stream_format(&self.blueprint.job, self.blueprint.bus_bytes());
        Entries::new(format, result, shuffles)
    }

    fn work(
        &self,
        table: &Contents,
        (start, tail): (Origin, bool),
        fill: impl FnMut(&mut Vec<u8>) -> Result<bool> + Send,
        entries: &mut Entries<Output>,
    ) -> Result<Counters> {
        let Loaded { blueprint, program, allowance, .. } = self;
        let table_bytes = software::table_bytes(blueprint.role, allowance);
        let task = Task { program, table, start, threads: allowance.threads, table_bytes };
        software::work(&task, &blueprint.job.splitter, tail, fill, entries)
    }
}
