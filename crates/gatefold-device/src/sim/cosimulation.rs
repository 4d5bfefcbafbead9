//! A project's RTL for an emulator that has the CPU, the memory and the time.

use gatefold_tools::BuildDir;

use super::START_CYCLES;
use super::board::Board;
use super::dram::DeviceMemory;
use super::options::SimOptions;
use crate::{Design, Error, Model};

/// A top level with the ports of `gatefold_board`, behind the same models and protocol checks as
/// in a [`Simulation`](super::Simulation).
pub struct Cosimulation {
    board: Board,
}

impl Cosimulation {
    /// Builds the top level or finds it in the cache, and takes it through its reset.
    pub fn new(top: &Design<'_>, memory: &mut impl DeviceMemory) -> Result<Cosimulation, Error> {
        let model = Model::build(top, None, &BuildDir::Shared)?;
        let mut fabric = Cosimulation { board: Board::of_top(model, &SimOptions::default())? };
        fabric.run(START_CYCLES, memory).map(|()| fabric)
    }

    /// Writes this value to a register or, with none, reads it. Returns what was read.
    pub fn access(
        &mut self,
        offset: u32,
        value: Option<u32>,
        memory: &mut impl DeviceMemory,
    ) -> Result<u32, Error> {
        self.board.registers.begin(offset, value);
        loop {
            self.board.cycle(memory)?;
            if let Some(value) = self.board.registers.answer() {
                return Ok(value);
            }
        }
    }

    /// Runs for so many cycles of the clock.
    pub fn run(&mut self, cycles: u32, memory: &mut impl DeviceMemory) -> Result<(), Error> {
        (0..cycles).try_for_each(|_| self.board.cycle(memory))
    }

    /// Whether the interrupt is high.
    pub fn interrupts(&self) -> bool {
        self.board.interrupts()
    }
}
