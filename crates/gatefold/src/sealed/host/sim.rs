//! A device in hardware, simulated or on a board. Only its RTL unwraps keys and opens frames.

use std::io::Read;

use anyhow::{Context, Result, bail};
use gatefold_device::{Barrier, Logic, SealedWorker, SimOptions, Simulation};
use gatefold_hls::{Blueprint, Design, root_sources, shell_sources};
use gatefold_seal::{Error, Identity, TaskId};
use gatefold_tools::BuildDir;

use super::{Device, Inputs, Output, Stream};
use crate::board::{Site, rsa_numbers};
use crate::progress::Bar;

/// The root gives no cause, and a bitstream has one more than a simulated root.
const OTHER_DESIGN: &str = "a bitstream accepts only the design that it was built with, so the owner \
     should `seal --project DIR`, which takes that design and checks the job against it";

pub enum Source<'a> {
    /// A simulated root, which builds any job's logic.
    Identity(&'a Identity, SimOptions),
    Built(Site<'a>),
}

pub struct Sim<'a> {
    source: Source<'a>,
    /// Started by the first load.
    worker: Option<SealedWorker>,
}

impl<'a> Sim<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Sim { source, worker: None }
    }
}

impl Source<'_> {
    fn start(&self) -> Result<SealedWorker> {
        let (identity, options) = match self {
            Source::Identity(identity, options) => (rsa_numbers(identity), options),
            Source::Built(site) => return site.sealed_worker(),
        };
        let simulation = Simulation::sealed(&shell_sources(), &root_sources(), &identity, options)?;
        Ok(SealedWorker::new(Box::new(simulation))?)
    }
}

impl Device for Sim<'_> {
    fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        build_dir: BuildDir,
    ) -> Result<Option<u64>> {
        let is_built = matches!(self.source, Source::Built(_));
        let _bar =
            (!is_built).then(|| Bar::waiting_for("unwrapping the key and building the simulator"));
        let worker = match &mut self.worker {
            Some(worker) => worker,
            none => none.insert(self.source.start()?),
        };
        // This stands for the fabric, which a chip configures from the same bytes.
        let mut is_for_cpu = false;
        let mut build = |configuration: &[u8]| {
            let design = Blueprint::decode(configuration).and_then(|blueprint| {
                is_for_cpu = blueprint.sizing.is_none();
                Design::from_blueprint(&blueprint)
            });
            let design = design.map_err(|error| error.to_string())?;
            Ok(Logic { sources: design.logic_sources(), format: design.format() })
        };
        let loaded = worker.load(wrapped_key, design);
        match loaded.and_then(|cycles| worker.configure(&mut build, &build_dir).map(|()| cycles)) {
            Err(gatefold_device::Error::LoadRejected) if is_built => {
                Err(anyhow::Error::from(Error::Refused).context(OTHER_DESIGN))
            }
            Err(gatefold_device::Error::LoadRejected) => Err(Error::Refused.into()),
            Err(gatefold_device::Error::BadDesign(_)) if is_for_cpu => {
                bail!("this bundle was sealed with no worker, and runs only `--on cpu`")
            }
            Err(gatefold_device::Error::BadDesign(why)) => Err(super::invalid_design(why).into()),
            loaded => Ok(Some(loaded?)),
        }
    }

    fn map(&mut self, _: TaskId, mut input: Stream, output: Output) -> Result<Option<u64>> {
        let worker = self.worker.as_mut().context("no job is loaded")?;
        worker.task(&mut input, output).map(Some).map_err(task_error)
    }

    fn reduce(
        &mut self,
        _: TaskId,
        mut descriptor: Stream,
        inputs: Inputs,
        output: Output,
    ) -> Result<Option<u64>> {
        let worker = self.worker.as_mut().context("no job is loaded")?;
        worker.begin(&mut descriptor).map_err(task_error)?;
        let mut waiting = None;
        for input in inputs {
            match worker.offer(&mut input?, output).map_err(task_error)? {
                Barrier::Waiting(count) => waiting = Some(count),
                Barrier::Passed { cycles } => return Ok(Some(cycles)),
            }
        }
        Err(Error::Waiting(waiting).into())
    }
}

fn task_error(error: gatefold_device::Error) -> anyhow::Error {
    match error {
        gatefold_device::Error::TaskRejected(why) => Error::TaskRefused(why.to_string()).into(),
        other => other.into(),
    }
}
