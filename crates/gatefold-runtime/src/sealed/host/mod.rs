//! The host: it carries sealed bytes between a bundle, a device and the results, and has no job key.

mod build_cache;
mod hardware;
mod software;

use std::io::{Read, Write};

use anyhow::{Context, Result};
use gatefold_device::MAX_ATTEMPTS;
use gatefold_format::StreamName;
use gatefold_seal::{Bundle, Cause, Error, Fingerprint, Identity, Results, Task, TaskId, TaskRole};
use gatefold_tools::{BuildDir, PrivateFolder};

use crate::backend::Cycles;
use crate::board::Prebuilt;
use crate::events::Meter;
use crate::executor::warn_of_retry;
use crate::options::{Backend, MachineOptions};
pub use build_cache::BuildCaching;
use hardware::{Hardware, Root};
use software::Software;

/// Where a task's frames are opened and its result is sealed. Keys exist only in there.
enum Endpoint<'a> {
    /// In this process, around an executor.
    Software(Box<Software<'a>>),
    /// In the RTL of a sealed worker.
    Hardware(Box<Hardware<'a>>),
}

/// The stored bytes of one task, in frames.
struct TaskStreams<'a> {
    id: TaskId,
    /// The task's descriptor, which its table and its split follow if it has them.
    input: Stream,
    /// A reducer's inputs, which are opened one at a time. Its barrier decides if they are all.
    shuffles: Option<&'a mut (dyn Iterator<Item = Result<Stream, Error>> + Send)>,
    output: &'a mut (dyn Write + Send),
}

type Stream = Box<dyn Read + Send>;

/// Runs the tasks of one bundle.
pub struct Host<'a> {
    endpoint: Endpoint<'a>,
    /// The fingerprint of the endpoint's identity. A clear bundle needs none.
    fingerprint: Option<Fingerprint>,
    /// The identity that seals builds into the cache, and which jobs may use them again.
    caching: Option<(&'a Identity, BuildCaching)>,
    /// The number of the design that the endpoint holds.
    loaded: Option<u32>,
    /// The cycles so far, if hardware ran.
    pub cycles: Option<Cycles>,
}

impl<'a> Host<'a> {
    /// For a sealed bundle, on the CPU or on a simulated worker that has this identity.
    pub fn new(identity: &'a Identity, options: &'a MachineOptions, caching: BuildCaching) -> Self {
        let on_cpu = options.backend() == Backend::Cpu;
        let endpoint = match on_cpu {
            true => Endpoint::Software(Software::sealed(identity, options)),
            false => Endpoint::Hardware(Hardware::new(Root::Simulated(identity, options))),
        };
        // The CPU caches the job's key beside its builds, where no other job may find it.
        let is_unsafe = on_cpu && caching == BuildCaching::PerIdentity;
        let caching = (!is_unsafe).then_some((identity, caching));
        Host { caching, ..Host::of(endpoint, Some(identity.recipient().fingerprint())) }
    }

    /// For a clear bundle. Having no key, it can neither read a sealed one nor forge its results.
    pub fn clear(options: &'a MachineOptions) -> Self {
        Host::of(Endpoint::Software(Software::clear(options, None)), None)
    }

    /// For a worker that has been built. A sealed one holds its own identity.
    pub fn prebuilt(worker: Prebuilt<'a>) -> Result<Self> {
        Ok(if worker.project.manifest.sealed {
            let fingerprint = worker.project.recipient()?.fingerprint();
            Host::of(Endpoint::Hardware(Hardware::new(Root::Prebuilt(worker))), Some(fingerprint))
        } else {
            Host::of(Endpoint::Software(Software::clear(worker.options, Some(worker))), None)
        })
    }

    fn of(endpoint: Endpoint<'a>, fingerprint: Option<Fingerprint>) -> Self {
        Host { endpoint, fingerprint, caching: None, loaded: None, cycles: None }
    }

    /// Runs the tasks, mappers before reducers, up to the first that fails.
    pub fn run(&mut self, bundle: &Bundle, tasks: &[Task], results: &Results) -> Result<()> {
        let mut tasks = tasks.to_vec();
        tasks.sort_by_key(Task::is_reducer);
        for same_design in tasks.chunk_by(|a, b| a.design == b.design) {
            if self.loaded != Some(same_design[0].design) {
                self.load(bundle, same_design[0].design)?;
            }
            let sizes = same_design.iter().map(|task| task.bytes);
            let meter = Meter::of_bytes(sizes.fold(0, u64::saturating_add));
            for task in same_design {
                self.run_with_retries(bundle, task, results)
                    .with_context(|| format!("task {}", task.id))?;
                meter.advance(task.bytes);
            }
        }
        Ok(())
    }

    /// Makes the endpoint forget any job, and take on this design.
    fn load(&mut self, bundle: &Bundle, number: u32) -> Result<()> {
        let (wrapped_key, build_dir) = match self.fingerprint {
            Some(fingerprint) => {
                let key = bundle.wrapped_key(fingerprint, number)?;
                let cache = self.caching.and_then(|(identity, scope)| scope.cache(identity, &key));
                (key, BuildDir::Private(PrivateFolder::new()?, cache))
            }
            None => (Vec::new(), BuildDir::Shared),
        };
        let design = &mut bundle.design(number)?;
        let cycles = match &mut self.endpoint {
            Endpoint::Software(software) => software.load(&wrapped_key, design, &build_dir)?,
            Endpoint::Hardware(hardware) => {
                Some(hardware.load(&wrapped_key, design, &build_dir)?)
            }
        };
        if let Some(cycles) = cycles {
            self.cycles.get_or_insert_default().add_setup(cycles);
        }
        self.loaded = Some(number);
        Ok(())
    }

    /// A fault of the device wipes it, so the design is loaded again for the next attempt. Only a
    /// whole result is published, so nothing counts twice.
    fn run_with_retries(&mut self, bundle: &Bundle, task: &Task, results: &Results) -> Result<()> {
        for _ in 1..MAX_ATTEMPTS {
            match self.run_task(bundle, task, results) {
                Err(fault)
                    if fault.downcast_ref().is_some_and(gatefold_device::Error::is_transient) =>
                {
                    warn_of_retry(fault);
                }
                done => return done,
            }
            self.load(bundle, task.design)?;
        }
        self.run_task(bundle, task, results)
    }

    fn run_task(&mut self, bundle: &Bundle, task: &Task, results: &Results) -> Result<()> {
        let (input, mut draft) = (bundle.input(task)?, results.draft(bundle, task)?);
        let part = if let TaskRole::Reducer { part } = task.role { Some(part) } else { None };
        let mut shuffles = part.map(|part| {
            let open = move |&mapper| results.shuffle(bundle, mapper, part).transpose();
            task.after.iter().filter_map(open).map(|shuffle| Ok(Box::new(shuffle?) as Stream))
        });
        let shuffles = shuffles.as_mut().map(|shuffles| shuffles as _);
        let streams = TaskStreams { id: task.id, input, shuffles, output: &mut draft };
        let cycles = match &mut self.endpoint {
            Endpoint::Software(software) => software.run(streams)?,
            Endpoint::Hardware(hardware) => Some(hardware.run(streams)?),
        };
        if let Some(cycles) = cycles {
            self.cycles.get_or_insert_default().add_task(cycles, task.is_reducer());
        }
        Ok(draft.publish()?)
    }
}

/// The error for a design that is authentic but unusable. The cause would tell the host about it.
fn invalid_design<T>(_cause: T) -> Error {
    Error::Stream(StreamName::DESIGN, Cause::Invalid)
}
