//! The host: it carries sealed bytes between a bundle, a device and the results, and has no key.

mod clear;
mod cpu;
mod entries;
mod sim;
mod vault;

use std::io::{Read, Write};

use anyhow::{Context, Result};
use gatefold_device::ATTEMPTS;
use gatefold_seal::format::Name;
use gatefold_seal::{Bundle, Cause, Error, Fingerprint, Identity, Results, Task, TaskId};
use gatefold_tools::{BuildDir, PrivateFolder};

use crate::backend::{Cycles, warn_of_repeats};
use crate::board::Site;
use crate::options::{Backend, MachineOptions};
use crate::progress::Bar;
use sim::Source;

/// What holds an identity. Hardware returns the cycles that each step took.
trait Device {
    /// Forgets any job, and takes on another, which it builds in `build_dir`.
    fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        build_dir: BuildDir,
    ) -> Result<Option<u64>>;

    /// Runs one of that job's tasks on a split.
    fn map(&mut self, id: TaskId, input: Stream, output: Output) -> Result<Option<u64>>;

    /// Runs a reducer. Its inputs are opened one at a time, and its barrier decides if they are all.
    fn reduce(
        &mut self,
        id: TaskId,
        descriptor: Stream,
        inputs: Inputs,
        output: Output,
    ) -> Result<Option<u64>>;
}

type Stream = Box<dyn Read + Send>;
type Inputs<'a> = &'a mut (dyn Iterator<Item = Result<Stream, Error>> + Send);
type Output<'a> = &'a mut (dyn Write + Send);

/// What becomes of a job's native code or simulator.
#[derive(Clone, Copy, PartialEq)]
pub enum Builds {
    /// They are sealed into the cache, for the job's other tasks and rounds.
    Kept,
    /// Simulators are sealed into the cache for any job of this identity. That shows which jobs
    /// have the same design, so it is only for an owner who is the host too.
    Reused,
    Dropped,
}

/// Runs the tasks of one bundle.
pub struct Host<'a> {
    /// None for a clear bundle.
    fingerprint: Option<Fingerprint>,
    /// What builds are sealed into the cache with, and for whom.
    keeper: Option<(&'a Identity, Builds)>,
    device: Box<dyn Device + 'a>,
    /// The design that the device holds.
    loaded: Option<u32>,
    pub cycles: Option<Cycles>,
}

impl<'a> Host<'a> {
    pub fn new(identity: &'a Identity, args: &'a MachineOptions, builds: Builds) -> Host<'a> {
        let device: Box<dyn Device> = match args.backend() {
            Backend::Cpu => Box::new(cpu::Cpu::new(Some(identity), args)),
            _ => Box::new(sim::Sim::new(Source::Identity(identity, args.sim_options()))),
        };
        let keeper = match (builds, args.backend()) {
            // The CPU keeps its job's key in the vault, which no other job may find.
            (Builds::Dropped, _) | (Builds::Reused, Backend::Cpu) => None,
            _ => Some((identity, builds)),
        };
        Host { keeper, ..Host::with(device, Some(identity.recipient().fingerprint())) }
    }

    /// For a worker that has been built. A sealed one holds its identity.
    pub fn at(site: Site<'a>) -> Result<Host<'a>> {
        if !site.project.manifest.sealed {
            return Ok(Host::with(Box::new(clear::Clear::new(site.args, Some(site))), None));
        }
        let fingerprint = site.project.recipient()?.fingerprint();
        Ok(Host::with(Box::new(sim::Sim::new(Source::Built(site))), Some(fingerprint)))
    }

    fn with(device: Box<dyn Device + 'a>, fingerprint: Option<Fingerprint>) -> Host<'a> {
        Host { fingerprint, keeper: None, device, loaded: None, cycles: None }
    }

    /// For a clear bundle. Having no key, it can neither read a sealed one nor forge its results.
    pub fn clear(args: &'a MachineOptions) -> Host<'a> {
        let device: Box<dyn Device> = match args.backend() {
            Backend::Cpu => Box::new(cpu::Cpu::new(None, args)),
            _ => Box::new(clear::Clear::new(args, None)),
        };
        Host::with(device, None)
    }

    /// Runs the tasks, mappers before reducers, up to the first that fails.
    pub fn run(&mut self, bundle: &Bundle, tasks: &[Task], results: &Results) -> Result<()> {
        let mut tasks = tasks.to_vec();
        tasks.sort_by_key(|task| task.part.is_some());
        for same_design in tasks.chunk_by(|a, b| a.design == b.design) {
            self.load(bundle, same_design[0].design)?;
            let bar = Bar::of_bytes(
                same_design.iter().map(|task| task.bytes).fold(0, u64::saturating_add),
            );
            for task in same_design {
                self.attempt_task(bundle, task, results)
                    .with_context(|| format!("task {}", task.id))?;
                bar.advance(task.bytes);
            }
        }
        Ok(())
    }

    fn load(&mut self, bundle: &Bundle, design: u32) -> Result<()> {
        if self.loaded.replace(design) != Some(design) {
            let (wrapped_key, build_dir) = match self.fingerprint {
                Some(fingerprint) => {
                    let key = bundle.wrapped_key(fingerprint, design)?;
                    let vault = self.keeper.map(|(identity, builds)| {
                        vault::of(identity, if builds == Builds::Kept { &key } else { &[] })
                    });
                    (key, BuildDir::Private(PrivateFolder::new()?, vault))
                }
                None => (Vec::new(), BuildDir::Shared),
            };
            if let Some(cycles) =
                self.device.load(&wrapped_key, &mut bundle.design(design)?, build_dir)?
            {
                *self.cycles.get_or_insert_default().setup_cycles.get_or_insert(0) += cycles;
            }
        }
        Ok(())
    }

    /// After a fault of the device, which wipes it, the job and the task are read again. Only a
    /// whole result is published, so nothing counts twice.
    fn attempt_task(&mut self, bundle: &Bundle, task: &Task, results: &Results) -> Result<()> {
        for _ in 1..ATTEMPTS {
            match self.run_task(bundle, task, results) {
                Err(fault)
                    if fault.downcast_ref().is_some_and(gatefold_device::Error::may_pass) =>
                {
                    warn_of_repeats(&[fault.to_string()]);
                }
                done => return done,
            }
            self.loaded = None;
            self.load(bundle, task.design)?;
        }
        self.run_task(bundle, task, results)
    }

    fn run_task(&mut self, bundle: &Bundle, task: &Task, results: &Results) -> Result<()> {
        let (input, mut draft) = (bundle.input(task)?, results.draft(bundle, task)?);
        if let Some(part) = task.part {
            let shuffle = |&mapper| results.shuffle(bundle, mapper, part).transpose();
            let mut inputs =
                task.after.iter().filter_map(shuffle).map(|input| Ok(Box::new(input?) as Stream));
            if let Some(cycles) = self.device.reduce(task.id, input, &mut inputs, &mut draft)? {
                self.cycles.get_or_insert_default().add_reducer(cycles);
            }
        } else if let Some(cycles) = self.device.map(task.id, input, &mut draft)? {
            self.cycles.get_or_insert_default().cycles += cycles;
        }
        Ok(draft.publish()?)
    }
}

/// For a design that is authentic and no good. Why not would tell the host of the design.
fn invalid_design<T>(_: T) -> Error {
    Error::Stream(Name::DESIGN, Cause::Invalid)
}
