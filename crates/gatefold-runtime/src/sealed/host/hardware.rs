//! Relays frames to a sealed worker, simulated or on a board. Only its RTL unwraps keys and opens
//! frames, so it needs no executor here.

use std::io::Read;

use anyhow::{Context, Result, anyhow};
use gatefold_device::Error::{BadDesign, LoadRejected, TaskRejected};
use gatefold_device::{Barrier, Logic, SealedWorker, Simulation};
use gatefold_hls::{Blueprint, Design, root_sources, shell_sources};
use gatefold_seal::{Error, Identity};
use gatefold_tools::BuildDir;

use super::TaskStreams;
use crate::board::{Prebuilt, rsa_numbers};
use crate::events::Meter;
use crate::options::MachineOptions;

/// The root gives no cause for a refusal, and this is the likeliest one in a bitstream.
const OTHER_DESIGN: &str = "a bitstream accepts only the design that it was built with, so the owner \
     should `seal --project DIR`, which takes that design and checks the job against it";

/// The worker's root of trust, which holds its identity.
pub enum Root<'a> {
    /// A simulated root, which builds the logic of any job.
    Simulated(&'a Identity, &'a MachineOptions),
    Prebuilt(Prebuilt<'a>),
}

impl Root<'_> {
    fn start(&self) -> Result<SealedWorker> {
        let (identity, options) = match self {
            Root::Simulated(identity, options) => (rsa_numbers(identity), options.sim_options()),
            Root::Prebuilt(prebuilt) => return prebuilt.sealed_worker(),
        };
        let simulation =
            Simulation::sealed(&shell_sources(), &root_sources(), &identity, &options)?;
        Ok(SealedWorker::new(Box::new(simulation))?)
    }
}

pub struct Hardware<'a> {
    root: Root<'a>,
    /// The first load starts it.
    worker: Option<SealedWorker>,
}

impl<'a> Hardware<'a> {
    pub fn new(root: Root<'a>) -> Box<Self> {
        Box::new(Hardware { root, worker: None })
    }

    /// Loads a job, and returns the cycles that it took.
    pub fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        build_dir: &BuildDir,
    ) -> Result<u64> {
        let is_prebuilt = matches!(self.root, Root::Prebuilt(_));
        let _meter = (!is_prebuilt)
            .then(|| Meter::waiting_for("unwrapping the key and building the simulator"));
        let worker = match &mut self.worker {
            Some(worker) => worker,
            none => none.insert(self.root.start()?),
        };
        // A simulation builds its logic from the bytes with which a chip would configure its fabric.
        let mut is_for_cpu = false;
        let mut build = |configuration: &[u8]| {
            let design = Blueprint::decode(configuration)
                .and_then(|blueprint| Design::from_blueprint(&blueprint))
                .inspect_err(|error| is_for_cpu = matches!(error, gatefold_hls::Error::CpuOnly))
                .map_err(|error| error.to_string())?;
            Ok(Logic { sources: design.logic_sources(), format: design.format() })
        };
        let loaded = worker.load(wrapped_key, design);
        let loaded =
            loaded.and_then(|cycles| worker.configure(&mut build, build_dir).map(|()| cycles));
        loaded.map_err(|error| match error {
            LoadRejected if is_prebuilt => anyhow!(Error::Refused).context(OTHER_DESIGN),
            LoadRejected => Error::Refused.into(),
            BadDesign(_) if is_for_cpu => {
                anyhow!("this bundle was sealed with no worker, and runs only `--on cpu`")
            }
            BadDesign(cause) => super::invalid_design(cause).into(),
            other => other.into(),
        })
    }

    /// Runs a task of that job, and returns its cycles.
    pub fn run(&mut self, streams: TaskStreams) -> Result<u64> {
        let TaskStreams { mut input, shuffles, output, .. } = streams;
        let worker = self.worker.as_mut().context("no job is loaded")?;
        let Some(shuffles) = shuffles else {
            return worker.task(&mut input, output).map_err(task_error);
        };
        worker.begin(&mut input).map_err(task_error)?;
        let mut waiting = None;
        for shuffle in shuffles {
            match worker.offer(&mut shuffle?, output).map_err(task_error)? {
                Barrier::Waiting(count) => waiting = Some(count),
                Barrier::Passed { cycles } => return Ok(cycles),
            }
        }
        Err(Error::Waiting(waiting).into())
    }
}

fn task_error(error: gatefold_device::Error) -> anyhow::Error {
    match error {
        TaskRejected(why) => Error::TaskRefused(why.to_string()).into(),
        other => other.into(),
    }
}
