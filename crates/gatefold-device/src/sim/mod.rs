//! A board in simulation: RTL under Verilator, and models of the CPU's bus and of memory around it.
//!
//! The shell is a Verilator model of its own, so that all jobs with one bus width share its build.
//! Wiring it to the worker's once a cycle is exact, because all of its outputs are registers.

mod board;
mod cosimulation;
mod dram;
mod fabric;
mod memory_port;
mod options;
mod pauses;
mod pin;
mod register_bus;
mod sealed;
mod streams;
mod traffic;
mod wires;

use std::any::Any;
use std::ops::Range;
use std::time::Duration;

use gatefold_tools::BuildDir;

use crate::{BuildLogic, Design, Error, Model, Platform, RsaNumbers, ShellConfig, SourceFile};
use crate::{Fill, as_simulator};
use board::Board;
pub use cosimulation::Cosimulation;
pub use dram::{DeviceMemory, Dram};
use fabric::{Clear, Fabric, InsideTop};
pub use options::{BurstFault, InjectedFault, SimOptions};
use sealed::Sealed;

/// The clock period, which converts a driver's timeouts to cycles.
const CYCLE: Duration = Duration::from_nanos(10);
/// As much as a board gives the driver.
const MEMORY_BYTES: u32 = 2 << 20;
/// A top level may take this long after its reset to fill the key store.
const START_CYCLES: u32 = 1000;

/// A [`Platform`] in which time passes only while the driver uses a register or waits.
pub struct Simulation {
    board: Board,
    fabric: Box<dyn Fabric>,
    dram: Dram,
    /// Register writes that are simulated just before the driver's next step. Telling the simulator's
    /// time from the host's takes two system calls, which would else be much of the host's time.
    posted: Vec<(u32, u32)>,
    shell: Vec<SourceFile>,
    options: SimOptions,
}

impl Simulation {
    /// Builds `gf_shell` and a clear `gatefold_worker`, or finds them in the cache.
    pub fn clear(
        shell: &[SourceFile],
        worker: &[SourceFile],
        config: ShellConfig,
        options: &SimOptions,
    ) -> Result<Simulation, Error> {
        let design = Design { sources: worker, top: "gatefold_worker", parameters: &[] };
        let worker = Model::new(&design, options.trace.as_deref())?;
        let bus_bytes = worker.bytes(worker.port("s_axis_tdata")?).len();
        let labelled = worker.port("m_axis_tdest").is_ok();
        let board = Board::of_shell(shell, bus_bytes, config, labelled, options)?;
        let fabric = Clear::new(&board.model, worker, options)?;
        Ok(Simulation::new(board, Box::new(fabric), shell, options))
    }

    /// Builds `gf_shell` and `gf_root`, and gives the root its identity. [`Platform::configure`]
    /// later adds the job's logic, and replaces the shell with one of that logic's bus width.
    pub fn sealed(
        shell: &[SourceFile],
        root: &[SourceFile],
        identity: &RsaNumbers,
        options: &SimOptions,
    ) -> Result<Simulation, Error> {
        let board = Board::of_shell(shell, 8, ShellConfig::sealed(0), false, options)?;
        let fabric = Sealed::new(&board.model, root, identity)?;
        Ok(Simulation::new(board, Box::new(fabric), shell, options))
    }

    /// Builds a top level that has the ports of `gatefold_board`, as a single model.
    pub fn from_top(
        top: &Design<'_>,
        build_dir: &BuildDir,
        options: &SimOptions,
    ) -> Result<Simulation, Error> {
        let board =
            Board::of_top(Model::build(top, options.trace.as_deref(), build_dir)?, options)?;
        let mut simulation = Simulation::new(board, Box::new(InsideTop), &[], options);
        (0..START_CYCLES).try_for_each(|_| simulation.cycle()).map(|()| simulation)
    }

    fn new(
        board: Board,
        fabric: Box<dyn Fabric>,
        shell: &[SourceFile],
        options: &SimOptions,
    ) -> Self {
        let (dram, shell, options) = (Dram::new(MEMORY_BYTES), shell.to_vec(), options.clone());
        Simulation { board, fabric, dram, posted: Vec::new(), shell, options }
    }

    fn cycle(&mut self) -> Result<(), Error> {
        self.fabric.cycle(&mut self.board.model)?;
        self.board.cycle(&mut self.dram)
    }

    /// Simulates the posted writes, and then whatever `next` does.
    fn advance<T>(&mut self, next: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        as_simulator(|| {
            for (offset, value) in std::mem::take(&mut self.posted) {
                self.access(offset, Some(value))?;
            }
            next(self)
        })
    }

    /// The memory, once the device has seen every earlier write to its registers.
    fn dram(&mut self) -> Result<&mut Dram, Error> {
        if !self.posted.is_empty() {
            self.advance(|_| Ok(()))?;
        }
        Ok(&mut self.dram)
    }

    /// Writes this value to a register or, with none, reads it.
    fn access(&mut self, offset: u32, value: Option<u32>) -> Result<u32, Error> {
        self.board.registers.begin(offset, value);
        loop {
            self.cycle()?;
            if let Some(value) = self.board.registers.answer() {
                self.fabric.traced(&mut self.board.model).flush_trace()?;
                return Ok(value);
            }
        }
    }
}

impl Platform for Simulation {
    fn read(&mut self, offset: u32) -> Result<u32, Error> {
        self.advance(|it| it.access(offset, None))
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), Error> {
        self.posted.push((offset, value));
        Ok(())
    }

    fn wait(&mut self, timeout: Duration) -> Result<bool, Error> {
        self.advance(|it| {
            for _ in 0..timeout.as_nanos() / CYCLE.as_nanos() {
                if it.board.interrupts() {
                    return Ok(true);
                }
                it.cycle()?;
            }
            Ok(false)
        })
    }

    fn memory(&self) -> Range<u32> {
        self.dram.addresses()
    }

    fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        self.dram()?.put(address, bytes)
    }

    fn fill(&mut self, addresses: Range<u32>, write: Fill<'_>) -> Result<usize, Error> {
        self.dram()?.fill(addresses, write)
    }

    fn sync_for_device(&mut self, addresses: Range<u32>) -> Result<(), Error> {
        self.dram()?.sync_for_device(addresses)
    }

    fn get(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error> {
        self.dram()?.get(address, bytes)
    }

    fn configure(&mut self, build: BuildLogic<'_>, build_dir: &BuildDir) -> Result<(), Error> {
        self.advance(|_| Ok(()))?;
        let fabric: &mut dyn Any = &mut *self.fabric;
        let Some(sealed) = fabric.downcast_mut::<Sealed>() else { return Ok(()) };
        let logic = build(&sealed.take_configuration()).map_err(Error::BadDesign)?;
        let config = ShellConfig::sealed(logic.format.quiet_cycles);
        let bus_bytes = logic.format.bus_bytes;
        let board = Board::of_shell(&self.shell, bus_bytes, config, false, &self.options)?;
        self.board.replace(board);
        sealed.configure(&self.board.model, logic, build_dir, &self.options)
    }
}
