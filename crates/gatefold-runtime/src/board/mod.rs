//! A worker that was built beforehand: the one in this Zynq, or a project's under Verilator.
//!
//! Only `Prebuilt::open` tells the two apart, so a simulation tests all the code that a board uses.

mod project;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gatefold_device::linux::{Fabric, Zynq};
use gatefold_device::{
    Platform, RsaNumbers, SealedWorker, Simulation, SourceFile, StreamFormat, Worker,
};
use gatefold_seal::{Identity, Numbers, Task};
use gatefold_stock::StockOptions;
use gatefold_tools::BuildDir;

use crate::events::{self, Meter};
use crate::options::{Backend, MachineOptions, Usage};
use crate::scheme::Workers;
pub use project::{Built, Part, Project};
pub use writing::ProjectWriter;

/// This machine, if it is a Zynq. Tests give it a /sys and a /dev of their own.
pub fn zynq() -> Result<Zynq> {
    let root = std::env::var_os("GATEFOLD_SYSROOT").map_or(PathBuf::from("/"), PathBuf::from);
    Ok(Zynq::at(&root)?)
}

pub fn lock_fabric(zynq: &Zynq) -> Result<Fabric> {
    Ok(zynq.hold(|| events::note("waiting for another process to finish with the board"))?)
}

/// Refuses a run that takes several job files in turn, as a stock job may for a side output.
pub fn require_one_design(jobs: usize, options: &StockOptions) -> Result<()> {
    let advice = options.files_written().map(|(flag, _)| format!(": leave out `{flag}`")).next();
    let advice = advice.unwrap_or_default();
    ensure!(jobs <= 1, "this run takes {jobs} designs, and a bitstream holds one{advice}");
    Ok(())
}

pub fn refuse_identity(given: Option<&Path>) -> Result<(), Usage> {
    let why = "the bitstream holds the identity, so leave out `--identity`";
    given.map_or(Ok(()), |_| Err(Usage(why.to_owned())))
}

/// An identity's key in the form that a worker's root of trust takes.
pub fn rsa_numbers(identity: &Identity) -> RsaNumbers<'_> {
    let Numbers { bits, n, p, q, dp, dq, q_inverse } = identity.numbers();
    RsaNumbers { bits, n, p, q, dp, dq, q_inverse }
}

/// Shows each design's digest, so that an owner can compare those of `seal` and of `build`.
pub fn tell_digests(workers: &Workers) {
    for design in workers.designs() {
        events::status(format_args!("design    {}", hex::encode(design.blueprint().digest())));
    }
}

/// A worker that `build --board` made, on this board or simulated from its project.
#[derive(Clone)]
pub struct Prebuilt<'a> {
    pub project: Project,
    pub options: &'a MachineOptions,
}

impl<'a> Prebuilt<'a> {
    /// Returns the worker of `--on board` or of `--on sim --project DIR`, and otherwise none.
    pub fn find(options: &'a MachineOptions) -> Result<Option<Prebuilt<'a>>> {
        let project = match (options.backend(), &options.project) {
            (Backend::Board, None) => Project::open(&lock_fabric(&zynq()?)?.kept()?)?,
            (Backend::Sim, Some(folder)) => Project::open(folder)?,
            (_, Some(_)) => bail!(Usage("`--project` needs `--on sim`".to_owned())),
            (_, None) => return Ok(None),
        };
        Ok(Some(Prebuilt { project, options }))
    }

    pub fn worker(&self, format: StreamFormat) -> Result<Worker> {
        Ok(Worker::new(self.open()?, format, self.project.manifest.identifier)?)
    }

    pub fn sealed_worker(&self) -> Result<SealedWorker> {
        Ok(SealedWorker::new(self.open()?)?)
    }

    /// Refuses a mapper or a reducer alone, as `run` cannot load a second bitstream midway.
    pub fn require_whole_job(&self) -> Result<()> {
        let part = self.project.manifest.part;
        ensure!(
            part == Part::Combined,
            "the bitstream holds only the job's {}, and `run` needs all of the job on one board: \
             use `exec` or `--cluster` with a board for each design, or `--scheme combined`",
            part.name()
        );
        Ok(())
    }

    /// Leaves out the tasks that are for the job's other design.
    pub fn retain_runnable(&self, tasks: &mut Vec<&Task>) -> Result<()> {
        let (part, all) = (self.project.manifest.part, tasks.len());
        tasks.retain(|task| part.runs(task));
        let (others, name) = (all - tasks.len(), part.name());
        if others > 0 {
            ensure!(
                others < all,
                "the bitstream holds a {name}, and no task that was asked for is for one"
            );
            events::note(format_args!(
                "the bitstream holds a {name}; tasks left for another design: {others}"
            ));
        }
        Ok(())
    }

    fn open(&self) -> Result<Box<dyn Platform>> {
        if self.options.backend() == Backend::Sim {
            return Ok(Box::new(self.simulate()?));
        }
        let fabric = lock_fabric(&zynq()?)?;
        let is_same = Project::open(&fabric.kept()?)?.manifest.stamp == self.project.manifest.stamp;
        ensure!(is_same, "another design has just been loaded; run this again");
        Ok(Box::new(fabric.open()?))
    }

    fn simulate(&self) -> Result<Simulation> {
        let _meter = Meter::waiting_for("building the project's simulator");
        let sources = &sources(&self.project.folder.join(".."))?;
        let design =
            gatefold_device::Design { sources, top: gatefold_eda::Project::TOP, parameters: &[] };
        // A sealed project's simulator holds the identity.
        let sealed = self.project.manifest.sealed;
        let build_dir = if sealed { BuildDir::private()? } else { BuildDir::Shared };
        Ok(Simulation::from_top(&design, &build_dir, &self.options.sim_options())?)
    }
}

/// The files that Vivado would read.
fn sources(folder: &Path) -> Result<Vec<SourceFile>> {
    let read = |name: &str| {
        let why = || format!("`--on sim` needs the whole project, and cannot read its {name}");
        fs::read_to_string(folder.join(name)).with_context(why)
    };
    let source = |path: &str| {
        let name = Path::new(path).file_name().unwrap_or_default().display().to_string();
        Ok(SourceFile { name, text: read(path)? })
    };
    read(gatefold_eda::Project::SOURCES)?.lines().map(source).collect()
}
