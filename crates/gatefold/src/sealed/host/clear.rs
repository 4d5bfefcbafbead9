//! A clear worker in hardware. It knows nothing of frames, so this takes them off and puts them on.

use std::cell::RefCell;
use std::io::{self, Read, Write};

use anyhow::{Context, Result, bail};
use gatefold_device::{Reducer, TaskReport, Worker};
use gatefold_hls::{Blueprint, Design, Role, shell_sources};
use gatefold_ir::setup;
use gatefold_seal::format::{FRAME_BYTES, Kind};
use gatefold_seal::{Cause, Error, OpenTask, Session, Shuffles, TaskId};
use gatefold_tools::BuildDir;

use super::entries::Entries;
use super::{Device, Inputs, Output, Stream};
use crate::backend::warn_of_repeats;
use crate::board::Site;
use crate::options::MachineOptions;

pub struct Clear<'a> {
    args: &'a MachineOptions,
    site: Option<Site<'a>>,
    loaded: Option<Loaded>,
}

struct Loaded {
    session: Session,
    blueprint: Blueprint,
    design: Design,
    hardware: Hardware,
}

enum Hardware {
    OnSplits(Worker),
    OnShuffles(Reducer),
}

impl<'a> Clear<'a> {
    pub fn new(args: &'a MachineOptions, site: Option<Site<'a>>) -> Self {
        Clear { args, site, loaded: None }
    }

    fn start(&self, design: &Design, blueprint: &Blueprint) -> Result<Hardware> {
        let worker = match &self.site {
            Some(site) => {
                site.project.require_design(blueprint)?;
                site.worker(design.format())?
            }
            None => {
                let sources = design.sources(|site| format!("check {}", site.0));
                let options = self.args.sim_options();
                Worker::simulate(&shell_sources(), &sources, design.format(), &options)?
            }
        };
        Ok(match blueprint.role {
            Role::Reducer => Hardware::OnShuffles(Reducer::new(worker)),
            _ => Hardware::OnSplits(worker),
        })
    }
}

fn wrong_role(id: TaskId) -> Error {
    Error::Stream(id.name(Kind::Task), Cause::Invalid)
}

impl Device for Clear<'_> {
    fn load(&mut self, _: &[u8], design: &mut dyn Read, _: BuildDir) -> Result<Option<u64>> {
        self.loaded = None;
        let (session, design) = Session::clear(design)?;
        let blueprint = Blueprint::decode(&design)?;
        let design = Design::clear(&blueprint)?;
        let hardware = self.start(&design, &blueprint)?;
        self.loaded = Some(Loaded { session, blueprint, design, hardware });
        Ok(Some(0))
    }

    fn map(&mut self, id: TaskId, input: Stream, output: Output) -> Result<Option<u64>> {
        let Loaded { session, blueprint: Blueprint { job, role, .. }, design, hardware } =
            self.loaded.as_mut().context("no job is loaded")?;
        let Hardware::OnSplits(worker) = hardware else { bail!(wrong_role(id)) };
        let table_bytes = job.table.as_ref().map_or(0, setup::table_bytes);
        let partitions =
            if let Role::Mapper(mapping) = role { Some(mapping.partitions as u8) } else { None };
        let OpenTask { header, table, mut split, result, shuffles } =
            session.open(id, table_bytes, partitions, input, output)?;
        let table = job.table.as_ref().map(|shape| setup::read_table(shape, &table));
        let (start, tail) = setup::read_header(&header);

        let frames = vec![Vec::new(); partitions.unwrap_or(0).into()];
        let entries = Entries::new(design.format(), result, None);
        let outlet = RefCell::new(Outlet { entries, shuffles, frames, written: Ok(()) });
        let mut shuffle = |partition, beat: &[u8]| outlet.borrow_mut().shuffle(partition, beat);
        let mut take = |output: gatefold_device::Entry| outlet.borrow_mut().take(output);
        let (mut bytes, mut more) = (design.setup(start, tail, &table.unwrap_or_default()), true);
        while more {
            more = split.next_frame(&mut bytes)?;
            match partitions {
                _ if worker.faulted() => {}
                Some(_) => worker.feed_mapper(&bytes, &mut shuffle, &mut take)?,
                None => worker.feed(&bytes, &mut take)?,
            }
            bytes.clear();
        }
        split.require_end()?;
        let report = match partitions {
            Some(_) => worker.end_mapper(&mut shuffle, &mut take)?,
            None => worker.end_task(&mut take)?,
        };
        outlet.into_inner().finish(&report)
    }

    fn reduce(
        &mut self,
        id: TaskId,
        descriptor: Stream,
        inputs: Inputs,
        output: Output,
    ) -> Result<Option<u64>> {
        let Loaded { session, design, hardware, .. } =
            self.loaded.as_mut().context("no job is loaded")?;
        let Hardware::OnShuffles(reducer) = hardware else { bail!(wrong_role(id)) };
        let (mut barrier, result) = session.open_reducer(id, descriptor, output)?;
        let (mut entries, mut written) = (Entries::new(design.format(), result, None), Ok(()));
        reducer.begin(barrier.waiting())?;
        for input in inputs {
            let Some(stream) = barrier.admit(input?)? else { continue };
            let mut shuffle = Unframed { stream, frame: io::Cursor::default(), read: Ok(()) };
            let passed = reducer.offer(barrier.waiting(), &mut shuffle, &mut |output| {
                if written.is_ok() {
                    written = entries.add(output);
                }
            });
            shuffle.read.and_then(|()| shuffle.stream.require_end())?;
            if let Some(TaskReport { cycles, counters, survived, .. }) = passed? {
                warn_of_repeats(&survived);
                return written.and_then(|()| entries.finish(&counters)).map(|()| Some(cycles));
            }
        }
        Err(Error::Waiting(Some(barrier.waiting())).into())
    }
}

/// Takes what a worker on a split gives.
struct Outlet<W> {
    entries: Entries<W>,
    shuffles: Shuffles,
    /// Each partition's. A full one waits for the next beat, because it may be the last.
    frames: Vec<Vec<u8>>,
    /// The first failure, since the driver's callbacks cannot return one.
    written: Result<()>,
}

impl<W: Write> Outlet<W> {
    fn take(&mut self, output: gatefold_device::Entry) {
        if self.written.is_ok() {
            self.written = self.entries.add(output);
        }
    }

    fn shuffle(&mut self, partition: u32, beats: &[u8]) {
        if self.written.is_ok() {
            self.written = self.add_beats(partition as usize, beats);
        }
    }

    fn add_beats(&mut self, partition: usize, beats: &[u8]) -> Result<()> {
        let frame = self.frames.get_mut(partition).context("the worker gave a stray shuffle")?;
        frame.extend_from_slice(beats);
        while frame.len() > FRAME_BYTES {
            let full = &mut frame[..FRAME_BYTES];
            self.shuffles.send(partition, full, false, &mut self.entries.result)?;
            frame.drain(..FRAME_BYTES);
        }
        Ok(())
    }

    fn finish(mut self, report: &TaskReport) -> Result<Option<u64>> {
        self.written?;
        warn_of_repeats(&report.survived);
        for (partition, frame) in self.frames.iter_mut().enumerate() {
            frame.resize(FRAME_BYTES, 0);
            self.shuffles.send(partition, frame, true, &mut self.entries.result)?;
        }
        self.entries.finish(&report.counters).map(|()| Some(report.cycles))
    }
}

/// A stream's contents. They end early at a bad frame, and `read` says why.
struct Unframed<R> {
    stream: gatefold_seal::Opener<R>,
    frame: io::Cursor<Vec<u8>>,
    read: Result<(), Error>,
}

impl<R: Read> Read for Unframed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.frame.position() == self.frame.get_ref().len() as u64 && self.read.is_ok() {
            self.frame.set_position(0);
            self.frame.get_mut().clear();
            self.read = self.stream.next_frame(self.frame.get_mut()).map(drop);
        }
        self.frame.read(buffer)
    }
}
