//! Relays frames to a sealed worker, simulated or on a board. Only its RTL unwraps keys and opens
//! frames, so it needs no executor here.

use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use gatefold_device::Error::{BadDesign, LoadRejected, TaskRejected};
use gatefold_device::{Barrier, Logic, SealedWorker};
use gatefold_hls::{Blueprint, Design};
use gatefold_seal::{Error, Identity};
use gatefold_tools::BuildDir;

use super::{Endpoint, TaskStreams};
use crate::events::Meter;
use crate::machine::Machine;

/// The root gives no cause for a refusal, and this is the likeliest one in a bitstream.
#[derive(Debug, thiserror::Error)]
#[error(
    "a bitstream accepts only the design that it was built with, so the owner should \
     `seal --project DIR`, which takes that design and checks the job against it"
)]
pub(super) struct OtherDesign;

#[derive(Debug, thiserror::Error)]
#[error("this bundle was sealed with no worker, and runs only `--on cpu`")]
pub(super) struct CpuOnly;

pub(super) struct Hardware<'a> {
    pub machine: Machine,
    /// The identity of a simulated root of trust.
    pub identity: Option<&'a Identity>,
    /// The first load starts it.
    pub worker: Option<SealedWorker>,
}

impl Endpoint for Hardware<'_> {
    fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        build_dir: &Arc<BuildDir>,
    ) -> Result<Option<u64>> {
        let is_prebuilt = self.machine.project.is_some();
        let _meter = (!is_prebuilt)
            .then(|| Meter::waiting_for("unwrapping the key and building the simulator"));
        let worker = match &mut self.worker {
            Some(worker) => worker,
            none => none.insert(self.machine.sealed_worker(self.identity)?),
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
        let loaded = loaded
            .and_then(|cycles| worker.configure(&mut build, build_dir).map(|()| Some(cycles)));
        loaded.map_err(|error| match error {
            LoadRejected if is_prebuilt => anyhow!(Error::Refused).context(OtherDesign),
            LoadRejected => Error::Refused.into(),
            BadDesign(_) if is_for_cpu => CpuOnly.into(),
            BadDesign(cause) => super::invalid_design(cause).into(),
            other => other.into(),
        })
    }

    fn run(&mut self, streams: TaskStreams) -> Result<Option<u64>> {
        let TaskStreams { mut input, shuffles, output, .. } = streams;
        let worker = self.worker.as_mut().context("no job is loaded")?;
        let Some(shuffles) = shuffles else {
            return worker.task(&mut input, output).map(Some).map_err(task_error);
        };
        worker.begin(&mut input).map_err(task_error)?;
        let mut waiting = None;
        for shuffle in shuffles {
            match worker.offer(&mut shuffle?, output).map_err(task_error)? {
                Barrier::Waiting(count) => waiting = Some(count),
                Barrier::Passed { cycles } => return Ok(Some(cycles)),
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
