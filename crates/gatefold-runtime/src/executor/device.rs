//! A worker in hardware as an executor. One driver serves a simulator and a board alike.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use gatefold_device::{Delivery, Entry, Reducer, TaskReport, Worker};
use gatefold_hls::{Design, Role};

use super::{Executor, Report, Shuffles, Sink, Source, Task};
use crate::events;

/// How much output is reduced at a time. The input pushes the table of totals out of the processor's
/// cache, and a batch fetches it only once. The worker has about a batch's time of input queued.
const BATCH_BYTES: usize = 2 << 20;

pub struct Device {
    design: Rc<Design>,
    driver: Driver,
}

enum Driver {
    Combined(Worker),
    Mapper(Worker),
    Reducer(Reducer),
}

impl Device {
    /// Takes over a worker that holds this design.
    pub fn new(design: Rc<Design>, worker: Worker) -> Device {
        let driver = match design.blueprint().role {
            Role::Combined => Driver::Combined(worker),
            Role::Mapper(_) => Driver::Mapper(worker),
            Role::Reducer => Driver::Reducer(Reducer::new(worker)),
        };
        Device { design, driver }
    }
}

impl Executor for Device {
    fn run(&mut self, task: Task<'_>, sink: &mut dyn Sink) -> Result<Report> {
        let delivery =
            Delivery { in_runs: true, at_once: sink.can_restart(), batch_bytes: BATCH_BYTES };
        match &mut self.driver {
            Driver::Combined(worker) | Driver::Mapper(worker) => worker.set_delivery(delivery),
            Driver::Reducer(reducer) => reducer.set_delivery(delivery),
        }
        let sink = Callbacks(RefCell::new(Ok(sink)));
        let is_mapper = matches!(self.driver, Driver::Mapper(_));
        let report = match (task, &mut self.driver) {
            (
                Task::Map { table, start, tail, split },
                Driver::Combined(worker) | Driver::Mapper(worker),
            ) => map(worker, is_mapper, self.design.setup(start, tail, table), split, &sink),
            (Task::Reduce { shuffles }, Driver::Reducer(reducer)) => {
                reduce(reducer, shuffles, &sink)
            }
            _ => bail!("the task is for another design"),
        }?;
        sink.0.into_inner()?;
        report.recovered_faults.iter().for_each(warn_of_retry);
        Ok(Report { trailer: report.counters, cycles: Some(report.cycles) })
    }
}

/// Tells the user of a fault of the device, after which a task was run again.
pub fn warn_of_retry(fault: impl Display) {
    events::warn(format_args!("the device was reset and a task run again: {fault}"));
}

/// Feeds a worker the task's setup, and then its split.
fn map(
    worker: &mut Worker,
    is_mapper: bool,
    setup: Vec<u8>,
    split: &mut dyn Source,
    sink: &Callbacks,
) -> Result<TaskReport> {
    let entry = &mut |entry: Entry| sink.send(|sink| sink.entry(entry));
    let shuffle = &mut |to, bytes: &[u8]| sink.send(|sink| sink.shuffle(to as usize, bytes));
    let (mut bytes, mut has_more) = (setup, true);
    while has_more || !bytes.is_empty() {
        match is_mapper {
            _ if worker.faulted() => {}
            true => worker.feed_mapper(&bytes, shuffle, entry)?,
            false => worker.feed(&bytes, entry)?,
        }
        bytes.clear();
        while has_more && let Some(mut extent) = split.take_unread() {
            if !worker.faulted() {
                worker.feed_from(&mut extent, is_mapper.then_some(&mut *shuffle as _), entry)?;
            }
        }
        has_more = has_more && split.read(&mut bytes)?;
    }
    Ok(if is_mapper { worker.end_mapper(shuffle, entry) } else { worker.end_task(entry) }?)
}

fn reduce(reducer: &mut Reducer, shuffles: Shuffles, sink: &Callbacks) -> Result<TaskReport> {
    let entry = &mut |entry: Entry| sink.send(|sink| sink.entry(entry));
    reducer.begin(shuffles.len().try_into()?)?;
    let mut report = None;
    for (number, shuffle) in (0..).zip(shuffles) {
        let mut reader = Reader { source: shuffle?, frame: Cursor::default(), has_more: Ok(true) };
        let offered = reducer.offer(number, &mut reader, entry);
        reader.has_more?;
        report = offered?;
    }
    report.context("the reducer's barrier still waits after its last input")
}

/// Lets the driver's callbacks, which cannot fail, share a sink. Its first error takes its place.
struct Callbacks<'a>(RefCell<Result<&'a mut dyn Sink>>);

impl Callbacks<'_> {
    fn send(&self, send: impl FnOnce(&mut dyn Sink) -> Result<()>) {
        let mut state = self.0.borrow_mut();
        if let Ok(sink) = &mut *state
            && let Err(error) = send(*sink)
        {
            *state = Err(error);
        }
    }
}

/// A source as the driver reads it. An error ends the bytes early, and is kept in `has_more`,
/// because an `io::Error` would hide that the input failed verification.
struct Reader<'a> {
    source: Box<dyn Source + 'a>,
    frame: Cursor<Vec<u8>>,
    has_more: Result<bool>,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_used_up = self.frame.position() == self.frame.get_ref().len() as u64;
        if is_used_up && matches!(self.has_more, Ok(true)) {
            self.frame.set_position(0);
            self.frame.get_mut().clear();
            self.has_more = self.source.read(self.frame.get_mut());
        }
        self.frame.read(buffer)
    }
}
