//! Starts the workers of this process's back end. Only this file tells a board from a simulator, so
//! a simulation tests all the code that a board uses.

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use gatefold_device::{
    Platform, SealedWorker, Simulation, SourceFile, Worker, WorkerId, as_simulator,
};
use gatefold_hls::{Design, Role, root_sources, shell_sources};
use gatefold_seal::Identity;
use gatefold_tools::{BuildDir, PrivateFolder};
use zeroize::Zeroizing;

use crate::board::{Project, lock_fabric, zynq};
use crate::build_cache::Cached;
use crate::events::Meter;
use crate::executor::Device;
use crate::options::{Backend, MachineOptions, Usage};
use crate::placement::Reach;

/// The default is the CPU.
#[derive(Clone, Default)]
pub struct Machine {
    pub options: MachineOptions,
    /// The worker that was built beforehand: the one in this Zynq, or the one to simulate.
    pub project: Option<Project>,
}

impl Machine {
    pub fn open(options: &MachineOptions) -> Result<Machine> {
        let project = match (options.backend(), &options.project) {
            (Backend::Board, None) => Some(Project::open(&lock_fabric(&zynq()?)?.kept()?)?),
            (Backend::Sim, Some(folder)) => Some(Project::open(folder)?),
            (_, Some(_)) => bail!(Usage("`--project` needs `--on sim`".to_owned())),
            (_, None) => None,
        };
        Ok(Machine { options: options.clone(), project })
    }

    pub fn is_cpu(&self) -> bool {
        self.options.backend() == Backend::Cpu
    }

    /// What a job must be planned for, to run here.
    pub fn reach(&self) -> Reach {
        Reach::chosen(self.project.clone(), self.options.on).unwrap_or_default()
    }

    /// Starts a clear worker with this design. Its `sources` are needed only if it is not built yet.
    pub fn device(
        &self,
        design: Rc<Design>,
        sources: impl FnOnce(&Design) -> Vec<SourceFile>,
    ) -> Result<Device> {
        let worker = if let Some(project) = &self.project {
            let WorkerId::Clear(identifier) = project.manifest.worker else {
                bail!("the bitstream's worker is sealed, and this task is not");
            };
            Worker::new(self.platform(project)?, design.format(), identifier)?
        } else {
            let _meter = Meter::waiting_for("building the simulator");
            let mut options = self.options.sim_options();
            // `--trace` records the design that takes splits.
            options.trace.take_if(|_| design.blueprint().role == Role::Reducer);
            as_simulator(|| {
                Worker::simulate(&shell_sources(), &sources(&design), design.format(), &options)
            })?
        };
        Ok(Device::new(design, worker))
    }

    /// Starts a sealed worker. A project's holds its own identity. Any other is a simulated root of
    /// trust with this identity, which builds the logic of each job that it loads.
    pub fn sealed_worker(&self, identity: Option<&Identity>) -> Result<SealedWorker> {
        let platform = if let Some(project) = &self.project {
            self.platform(project)?
        } else {
            let key = identity.context("a sealed worker needs an identity")?.numbers();
            let options = self.options.sim_options();
            Box::new(as_simulator(|| {
                Simulation::sealed(&shell_sources(), &root_sources(), &key, &options)
            })?)
        };
        Ok(SealedWorker::new(platform)?)
    }

    fn platform(&self, project: &Project) -> Result<Box<dyn Platform>> {
        if self.options.backend() == Backend::Board {
            let fabric = lock_fabric(&zynq()?)?;
            let is_same = Project::open(&fabric.kept()?)?.manifest.stamp == project.manifest.stamp;
            ensure!(is_same, "another design has just been loaded; run this again");
            return Ok(Box::new(fabric.open()?));
        }
        as_simulator(|| self.simulate(project))
    }

    fn simulate(&self, project: &Project) -> Result<Box<dyn Platform>> {
        let _meter = Meter::waiting_for("building the project's simulator");
        let (sources, top) = (&project.sources()?, gatefold_eda::Project::TOP);
        let design = gatefold_device::Design { sources, top, parameters: &[] };
        // A sealed project's simulator holds the identity. So do its sources, which can therefore be
        // the secret under which it is cached.
        let build_dir = if project.manifest.is_sealed() {
            let secret: String = sources.iter().map(|file| &*file.text).collect();
            let cache = Box::new(Cached::new(Zeroizing::new(secret).as_bytes(), &[]));
            BuildDir::Private(PrivateFolder::new()?, Some(cache))
        } else {
            BuildDir::Shared
        };
        Ok(Box::new(Simulation::from_top(&design, &build_dir, &self.options.sim_options())?))
    }
}
