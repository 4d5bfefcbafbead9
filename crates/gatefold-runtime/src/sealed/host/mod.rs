//! The host: it carries sealed bytes between a bundle, a device and the results, and has no job key.

mod client;
mod confined;
mod hardware;
mod limits;
mod listener;
mod server;
mod software;

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use gatefold_device::MAX_ATTEMPTS;
use gatefold_format::StreamName;
use gatefold_seal::{
    Bundle, Cause, Error, Fingerprint, Identity, Recipient, Results, Task, TaskId, TaskRole,
};
use gatefold_tools::{BuildDir, PrivateFolder};
use zeroize::Zeroizing;

use crate::backend::Cycles;
use crate::build_cache::BuildCaching;
use crate::error::is_device_fault;
use crate::events::Meter;
use crate::executor::warn_of_retry;
use crate::machine::Machine;
pub use client::connect;
use client::{Client, SILENCE};
use confined::Confined;
pub use confined::{Launcher, receive_stand_in};
use hardware::Hardware;
pub use limits::Limits;
pub use listener::listen;
use software::Software;

/// The name of a job's key in its build cache. No build has this digest.
const UNWRAPPED_KEY: &str = "unwrapped key";

/// Where a task's frames are opened and its result is sealed: in this process, in the RTL of a sealed
/// worker, or in a server. Keys exist only in there. Each method returns its cycles, if hardware ran.
trait Endpoint {
    /// Forgets any job, and takes on the one with this key and this sealed design.
    fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        build_dir: &Arc<BuildDir>,
    ) -> Result<Option<u64>>;

    /// Runs a task of that job.
    fn run(&mut self, streams: TaskStreams) -> Result<Option<u64>>;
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
    endpoint: Box<dyn Endpoint + 'a>,
    /// The public key of the endpoint's identity, if that is in this process or its board.
    pub recipient: Option<Recipient>,
    /// The fingerprint of the endpoint's identity. Without one, it runs only clear bundles.
    fingerprint: Option<Fingerprint>,
    /// The identity that seals builds into the cache, and which jobs may use them again.
    caching: Option<(&'a Identity, BuildCaching)>,
    /// The number of the design that the endpoint holds.
    loaded: Option<u32>,
    /// The cycles so far, if hardware ran.
    pub cycles: Option<Cycles>,
}

impl<'a> Host<'a> {
    /// A sealed project's worker has its own identity. Any other machine needs one for sealed bundles.
    pub fn new(
        machine: Machine,
        identity: Option<&'a Identity>,
        caching: BuildCaching,
    ) -> Result<Self> {
        let recipient = match &machine.project {
            Some(project) => {
                project.manifest.is_sealed().then(|| project.recipient()).transpose()?
            }
            None => identity.map(|identity| identity.recipient().clone()),
        };
        // The CPU caches the job's key beside its builds, where no other job may find it.
        let is_unsafe = machine.is_cpu() && caching == BuildCaching::PerIdentity;
        let caching = identity.filter(|_| !is_unsafe).zip(Some(caching));
        let endpoint: Box<dyn Endpoint> = match recipient.is_some() && !machine.is_cpu() {
            true => Box::new(Hardware { machine, identity, worker: None }),
            false => Box::new(Software { machine, identity, loaded: None }),
        };
        let fingerprint = recipient.as_ref().map(Recipient::fingerprint);
        Ok(Host { endpoint, recipient, fingerprint, caching, loaded: None, cycles: None })
    }

    /// For the server on this socket, whose identity has this fingerprint.
    pub fn via(socket: &Path, fingerprint: Fingerprint) -> Self {
        let endpoint = Box::new(Client { socket: socket.to_owned(), connection: None });
        let fingerprint = Some(fingerprint);
        Host { endpoint, recipient: None, fingerprint, caching: None, loaded: None, cycles: None }
    }

    /// For a server's session, which has each job run by a confined process of this machine.
    pub fn confined(machine: &Machine, identity: &'a Identity, launcher: Launcher) -> Self {
        // A stand-in never leaves this machine, so its size matters only to a simulated root's cycles.
        let bits = if machine.is_cpu() { 2048 } else { identity.numbers().bits };
        let endpoint = Box::new(Confined { identity, bits, launcher, process: None });
        let recipient = Some(identity.recipient().clone());
        let fingerprint = recipient.as_ref().map(Recipient::fingerprint);
        let caching = Some((identity, BuildCaching::PerJob));
        Host { endpoint, recipient, fingerprint, caching, loaded: None, cycles: None }
    }

    /// Runs the tasks, mappers before reducers, up to the first that fails.
    pub fn run(&mut self, bundle: &Bundle, tasks: &[Task], results: &Results) -> Result<()> {
        let mut tasks = tasks.to_vec();
        tasks.sort_by_key(Task::is_reducer);
        for same_design in tasks.chunk_by(|a, b| a.design == b.design) {
            let bytes = same_design.iter().map(|task| task.bytes).fold(0, u64::saturating_add);
            if self.loaded != Some(same_design[0].design) {
                self.load(bundle, same_design[0].design)?;
            }
            let meter = Meter::of_bytes(bytes);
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
        let key = self.fingerprint.map(|it| bundle.wrapped_key(it, number)).transpose()?;
        let design = &mut bundle.design(number)?;
        if let Some(cycles) = self.load_design(&key.unwrap_or_default(), design)? {
            self.cycles.get_or_insert_default().add_setup(cycles);
        }
        self.loaded = Some(number);
        Ok(())
    }

    fn load_design(&mut self, wrapped_key: &[u8], design: &mut dyn Read) -> Result<Option<u64>> {
        let cache = self.caching.and_then(|(identity, scope)| scope.cache(identity, wrapped_key));
        let build_dir = match self.recipient {
            Some(_) => BuildDir::Private(PrivateFolder::new()?, cache),
            None => BuildDir::Shared,
        };
        self.endpoint.load(wrapped_key, design, &Arc::new(build_dir))
    }

    /// A fault of the device wipes it, so the design is loaded again for the next attempt. Only a
    /// whole result is published, so nothing counts twice.
    fn run_with_retries(&mut self, bundle: &Bundle, task: &Task, results: &Results) -> Result<()> {
        for _ in 1..MAX_ATTEMPTS {
            match self.run_task(bundle, task, results) {
                Err(fault) if is_device_fault(&fault) => warn_of_retry(fault),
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
        if let Some(cycles) = self.endpoint.run(streams)? {
            self.cycles.get_or_insert_default().add_task(cycles, task.is_reducer());
        }
        Ok(draft.publish()?)
    }
}

/// Unwraps a job's key for `open`, which must verify the job's design with it. RSA's blinding seeds
/// aws-lc's generator, which takes longer than all else in a small task. So the build cache, which
/// only this identity can open, keeps the key for the job's other tasks.
fn unwrap<T>(
    identity: &Identity,
    wrapped_key: &[u8],
    build_dir: &BuildDir,
    open: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    let cache = build_dir.private_cache();
    if let Some(kept) = cache.and_then(|cache| cache.load(UNWRAPPED_KEY)) {
        return open(&Zeroizing::new(kept));
    }
    let unwrapped = identity.decrypt(wrapped_key).ok_or(Error::Refused)?;
    // The key is cached only after the design has verified. Otherwise the cache would show the
    // host which forged keys have valid padding.
    open(&unwrapped)
        .inspect(|_| cache.iter().for_each(|cache| cache.store(UNWRAPPED_KEY, &unwrapped)))
}

/// The error for a design that is authentic but unusable. The cause would tell the host about it.
fn invalid_design<T>(_cause: T) -> Error {
    Error::Stream(StreamName::DESIGN, Cause::Invalid)
}
