//! Opens a task's frames in this process, gives their contents to an executor, and seals its result.
//!
//! For a sealed bundle this stands in for a device, so it holds the identity and the job's keys,
//! and its executor is the CPU. A clear bundle has frames too, but no keys, and may use any executor.

use std::io::{Read, Write};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gatefold_device::{Counters, Entry, StreamFormat};
use gatefold_format::{FRAME_BYTES, StreamKind};
use gatefold_hls::{Blueprint, Design, Role};
use gatefold_ir::{Arrangement, TableShape, setup};
use gatefold_seal::{
    BatchReader, Cause, Error, Identity, OpenTask, Opener, Sealer, Session, Shuffles,
};
use gatefold_tools::BuildDir;

use super::{Endpoint, TaskStreams, invalid_design, unwrap};
use crate::executor::{Cpu, Executor, Sink, Source, Task, start_program, stream_format};
use crate::machine::Machine;

pub(super) struct Software<'a> {
    pub machine: Machine,
    /// None for clear bundles.
    pub identity: Option<&'a Identity>,
    pub loaded: Option<LoadedDesign>,
}

pub(super) struct LoadedDesign {
    session: Session,
    role: Role,
    tables: Vec<TableShape>,
    format: StreamFormat,
    executor: Box<dyn Executor>,
}

impl Endpoint for Software<'_> {
    fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        build_dir: &Arc<BuildDir>,
    ) -> Result<Option<u64>> {
        // A board must be released before it is opened again.
        self.loaded = None;
        let (session, design) = match self.identity {
            Some(identity) => {
                unwrap(identity, wrapped_key, build_dir, |key| Session::resume(key, design))
            }
            None => Session::clear(design),
        }?;
        let on_device = !self.machine.is_cpu();
        let decoded = Blueprint::decode(&design);
        let blueprint = if on_device { decoded? } else { decoded.map_err(invalid_design)? };
        let (role, tables) = (blueprint.role, blueprint.job.tables.clone());
        let format = stream_format(&blueprint.job, blueprint.bus_bytes());
        let executor: Box<dyn Executor> = if on_device {
            let design = Rc::new(Design::clear(&blueprint)?);
            self.machine.project.iter().try_for_each(|it| it.require_design(&blueprint))?;
            let sources = |design: &Design| design.sources(|site| format!("check {}", site.0));
            Box::new(self.machine.device(design, sources)?)
        } else {
            let interpret = self.machine.options.interpret;
            let program =
                start_program(&blueprint.job, Arrangement::Packed, interpret, build_dir.clone())?;
            Box::new(Cpu::new(blueprint, program, &self.machine.options))
        };
        self.loaded = Some(LoadedDesign { session, role, tables, format, executor });
        Ok(on_device.then_some(0))
    }

    fn run(&mut self, streams: TaskStreams) -> Result<Option<u64>> {
        let TaskStreams { id, input, shuffles: inputs, output } = streams;
        let LoadedDesign { session, role, tables, format, executor } =
            self.loaded.as_mut().context("no job is loaded")?;
        let suits_role = inputs.is_some() == (*role == Role::Reducer);
        ensure!(suits_role, Error::Stream(id.name(StreamKind::Task), Cause::Invalid));
        let mut run = |task: Task, result, shuffles, partitions: u8| {
            let frames = vec![Vec::new(); partitions.into()];
            let (format, encoded) = (*format, Vec::new());
            let mut sink = FramedSink { session, format, encoded, result, shuffles, frames };
            let report = executor.run(task, &mut sink)?;
            sink.finish(&report.trailer).map(|()| report.cycles)
        };

        if let Some(inputs) = inputs {
            let (mut barrier, result) = session.open_reducer(id, input, output)?;
            // The barrier discards repeated inputs, so the executor gets each shuffle once.
            let shuffles = &mut (0..barrier.waiting()).map(|_| {
                loop {
                    let input = inputs.next().ok_or(Error::Waiting(Some(barrier.waiting())))?;
                    if let Some(shuffle) = barrier.admit(input?)? {
                        return anyhow::Ok(Box::new(shuffle) as Box<dyn Source>);
                    }
                }
            });
            return run(Task::Reduce { shuffles }, result, Shuffles::default(), 0);
        }
        let table_bytes = setup::table_bytes(tables);
        let partitions =
            if let Role::Mapper(mapping) = role { Some(mapping.partitions as u8) } else { None };
        let OpenTask { header, table, mut split, result, shuffles } =
            session.open(id, table_bytes, partitions, input, output)?;
        let table = &setup::read_table(tables, &table);
        let (start, tail) = setup::read_header(&header);
        let task = Task::Map { table, start, tail, split: &mut split };
        run(task, result, shuffles, partitions.unwrap_or(0))
    }
}

impl<R: Read + Send> Source for Opener<R> {
    fn read(&mut self, buffer: &mut Vec<u8>) -> Result<bool> {
        Ok(self.next_frame(buffer)? || self.require_end().map(|()| false)?)
    }

    fn in_batches(&mut self) -> Option<BatchReader<'_>> {
        Some(Opener::in_batches(self))
    }

    fn malformed(&self) -> anyhow::Error {
        self.reject(Cause::Invalid).into()
    }
}

/// Seals a task's result and shuffles into the frames that a sealed worker would write.
struct FramedSink<'a, W> {
    session: &'a Session,
    format: StreamFormat,
    encoded: Vec<u8>,
    result: Sealer<W>,
    shuffles: Shuffles,
    /// The current frame of each shuffle. A full one waits for more bytes, as it may be the last.
    frames: Vec<Vec<u8>>,
}

impl<W: Write + Send> Sink for FramedSink<'_, W> {
    fn entry(&mut self, entry: Entry<'_>) -> Result<()> {
        self.encoded.clear();
        self.format.encode(entry, &mut self.encoded);
        Ok(self.result.write(&self.encoded)?)
    }

    fn shuffle(&mut self, partition: usize, bytes: &[u8]) -> Result<()> {
        let frame = self.frames.get_mut(partition).context("the worker gave a stray shuffle")?;
        frame.extend_from_slice(bytes);
        while frame.len() > FRAME_BYTES {
            self.shuffles.send(partition, &mut frame[..FRAME_BYTES], false, &mut self.result)?;
            frame.drain(..FRAME_BYTES);
        }
        Ok(())
    }

    fn can_restart(&self) -> bool {
        true
    }

    fn partition_key(&self) -> &[u8; 32] {
        self.session.partition_key()
    }
}

impl<W: Write> FramedSink<'_, W> {
    fn finish(mut self, trailer: &Counters) -> Result<()> {
        for (partition, frame) in self.frames.iter_mut().enumerate() {
            frame.resize(FRAME_BYTES, 0);
            self.shuffles.send(partition, frame, true, &mut self.result)?;
        }
        self.encoded.clear();
        self.format.encode_trailer(trailer, &mut self.encoded);
        self.result.write(&self.encoded)?;
        Ok(self.result.finish().map(drop)?)
    }
}
