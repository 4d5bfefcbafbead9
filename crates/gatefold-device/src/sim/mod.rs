//! A board in simulation: RTL under Verilator, and models of the CPU's bus and of memory around it.
//!
//! The shell is a Verilator model of its own, so that all jobs with one bus width share its build.
//! Wiring it to the worker's once a cycle is exact, because all of its outputs are registers.

mod board;
mod dram;
mod fabric;
mod memory_port;
mod pin;
mod register_bus;
mod sealed;
mod streams;
mod traffic;
mod wires;

use std::any::Any;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use gatefold_tools::BuildDir;

use crate::{BuildLogic, Design, Error, Model, Platform, RsaNumbers, ShellConfig, SourceFile};
use board::Board;
pub use dram::Dram;
use fabric::{Clear, Fabric, Whole};
use sealed::Sealed;

/// The clock by which a driver's patience is counted.
const CYCLE: Duration = Duration::from_nanos(10);
const MEMORY_BYTES: u32 = 512 << 10;
/// A top level may take this long after its reset to fill the key store.
const START_CYCLES: u32 = 1000;

/// How to simulate.
#[derive(Clone, Debug, Default)]
pub struct SimOptions {
    /// A VCD file to write a clear worker's waveform to.
    pub trace: Option<PathBuf>,
    /// If set, the seed of long random pauses on every channel and on both of the worker's streams.
    pub jitter_seed: Option<u64>,
    /// What goes wrong.
    pub faults: Vec<InjectedFault>,
}

/// A fault to inject. Bursts are counted from 0, over all ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InjectedFault {
    /// What memory does with the read burst of this number.
    Read(u64, BurstFault),
    /// What it does with the write burst of this number.
    Write(u64, BurstFault),
    /// After each reset, the worker takes only so many beats.
    Hang(u64),
}

/// How memory fails a burst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BurstFault {
    /// SLVERR.
    SlaveError,
    /// DECERR.
    DecodeError,
    /// It answers so many cycles late, and the port's later bursts wait behind it.
    Late(u32),
}

/// A [`Platform`] in which time passes only while the driver uses a register or waits.
pub struct Simulation {
    board: Board,
    fabric: Box<dyn Fabric>,
    dram: Dram,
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

    /// Builds `gf_shell` and `gf_root`, and gives the root its identity. The job's logic comes with
    /// [`Platform::configure`], and with it a shell of its width.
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

    /// Builds as one model a top level that has the ports of `gatefold_board`.
    pub fn from_top(
        top: &Design<'_>,
        build_dir: &BuildDir,
        options: &SimOptions,
    ) -> Result<Simulation, Error> {
        let board =
            Board::of_top(Model::build(top, options.trace.as_deref(), build_dir)?, options)?;
        let mut simulation = Simulation::new(board, Box::new(Whole), &[], options);
        (0..START_CYCLES).try_for_each(|_| simulation.cycle()).map(|()| simulation)
    }

    fn new(
        board: Board,
        fabric: Box<dyn Fabric>,
        shell: &[SourceFile],
        options: &SimOptions,
    ) -> Self {
        let (dram, shell, options) = (Dram::new(MEMORY_BYTES), shell.to_vec(), options.clone());
        Simulation { board, fabric, dram, shell, options }
    }

    fn cycle(&mut self) -> Result<(), Error> {
        self.fabric.cycle(&mut self.board.model)?;
        self.board.cycle(&mut self.dram)
    }

    /// Runs until the access that has begun is answered.
    fn answer(&mut self) -> Result<u32, Error> {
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
        self.board.registers.begin(offset, None);
        self.answer()
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), Error> {
        self.board.registers.begin(offset, Some(value));
        self.answer().map(drop)
    }

    fn wait(&mut self, patience: Duration) -> Result<bool, Error> {
        for _ in 0..patience.as_nanos() / CYCLE.as_nanos() {
            if self.board.interrupts() {
                return Ok(true);
            }
            self.cycle()?;
        }
        Ok(false)
    }

    fn memory(&self) -> Range<u32> {
        self.dram.addresses()
    }

    fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        self.dram.put(address, bytes)
    }

    fn sync_for_device(&mut self, addresses: Range<u32>) -> Result<(), Error> {
        self.dram.sync_for_device(addresses)
    }

    fn get(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error> {
        self.dram.get(address, bytes)
    }

    fn configure(&mut self, build: BuildLogic<'_>, build_dir: &BuildDir) -> Result<(), Error> {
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

/// Fails unless the hardware keeps this rule.
fn obey(holds: bool, rule: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Protocol(rule.to_owned())) }
}

/// When a channel pauses: in one cycle of twenty, or with jitter in spells of changing density, so
/// that queues both fill and run dry.
struct Pauses {
    random: fastrand::Rng,
    jitter: bool,
    in_1280: u16,
}

impl Pauses {
    fn new(options: &SimOptions, channel: u64) -> Pauses {
        let seed = options.jitter_seed.unwrap_or(0).wrapping_mul(1000).wrapping_add(channel);
        let jitter = options.jitter_seed.is_some();
        Pauses {
            random: fastrand::Rng::with_seed(seed),
            jitter,
            in_1280: if jitter { 640 } else { 64 },
        }
    }

    fn now(&mut self) -> bool {
        if self.jitter && self.random.u8(..) == 0 {
            self.in_1280 = [0, 0, 320, 640, 1200][self.random.usize(..5)];
        }
        self.random.u16(..1280) < self.in_1280
    }
}
