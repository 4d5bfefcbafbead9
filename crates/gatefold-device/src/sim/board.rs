//! A simulated board: the model that has the AXI ports, connected to models of the CPU's register
//! bus and of memory.

use super::dram::DeviceMemory;
use super::memory_port::MemoryPort;
use super::options::SimOptions;
use super::pin::Pin;
use super::register_bus::RegisterBus;
use super::traffic::Traffic;
use crate::{Design, Error, Model, ShellConfig, SourceFile, WorkerId};

const RESET_CYCLES: u32 = 4;
/// How many 64-bit words memory moves in a cycle, counting reads and writes together.
const WORDS_PER_CYCLE: u32 = 4;

pub struct Board {
    pub model: Model,
    pub registers: RegisterBus,
    ports: Vec<MemoryPort>,
    traffic: Traffic,
    interrupt: Pin,
}

impl Board {
    /// Builds a board around `gf_shell` alone, whose worker is a separate model.
    pub fn of_shell(
        sources: &[SourceFile],
        bus_bytes: usize,
        config: ShellConfig,
        labelled: bool,
        options: &SimOptions,
    ) -> Result<Board, Error> {
        let count = bus_bytes / 8;
        let parameters = &[("PORTS", count as u32)];
        let mut model = Model::new(&Design { sources, top: "gf_shell", parameters }, None)?;
        Pin::find(&model, "design_i")?.set(&mut model, config.worker.design_register());
        Pin::find(&model, "sealed_i")?.set(&mut model, config.worker == WorkerId::Sealed);
        Pin::find(&model, "watchdog_cycles_i")?.set(&mut model, config.watchdog_cycles);
        Pin::find(&model, "labelled_i")?.set(&mut model, labelled);
        reset(&mut model, "rst_i", true)?;
        let port = |index| {
            let find = |name: &str| Pin::find_slice(&model, &format!("m_axi_{name}"), index, count);
            MemoryPort::new(&find, index, options)
        };
        let ports = (0..count).map(port).collect::<Result<_, _>>()?;
        Board::new(model, ports, "irq_o", options)
    }

    /// Builds a board around a top level that has the ports of `gatefold_board`.
    pub fn of_top(mut model: Model, options: &SimOptions) -> Result<Board, Error> {
        reset(&mut model, "aresetn", false)?;
        let is_there = |index: &usize| model.port(&format!("m{index}_axi_araddr")).is_ok();
        let port = |index| {
            let find = |name: &str| Pin::find(&model, &format!("m{index}_axi_{name}"));
            MemoryPort::new(&find, index, options)
        };
        let ports = (0..).take_while(is_there).map(port).collect::<Result<_, _>>()?;
        Board::new(model, ports, "irq", options)
    }

    fn new(
        model: Model,
        ports: Vec<MemoryPort>,
        interrupt: &str,
        options: &SimOptions,
    ) -> Result<Board, Error> {
        let (registers, interrupt) =
            (RegisterBus::new(&model, options)?, Pin::find(&model, interrupt)?);
        Ok(Board { model, registers, ports, traffic: Traffic::new(options), interrupt })
    }

    /// Replaces this board with another, but keeps counting cycles and bursts from where they were.
    pub fn replace(&mut self, mut other: Board) {
        std::mem::swap(&mut self.traffic, &mut other.traffic);
        *self = other;
    }

    pub fn interrupts(&self) -> bool {
        self.interrupt.is_high(&self.model)
    }

    pub fn cycle(&mut self, dram: &mut impl DeviceMemory) -> Result<(), Error> {
        let Board { model, ports, traffic, .. } = self;
        traffic.cycle += 1;
        traffic.words_left = WORDS_PER_CYCLE;
        // The ports take turns at being served first.
        let (later, sooner) = {
            let first = traffic.cycle as usize & (ports.len() - 1);
            ports.split_at_mut(first)
        };
        for port in sooner.iter_mut().chain(later) {
            port.cycle(model, dram, traffic)?;
        }
        self.registers.cycle(model)?;
        model.settle();
        model.tick()
    }
}

/// Resets the model, and runs it until the worker's reset has ended too.
fn reset(model: &mut Model, name: &str, level: bool) -> Result<(), Error> {
    let pin = Pin::find(model, name)?;
    for cycle in 0..2 * RESET_CYCLES {
        pin.set(model, level == (cycle < RESET_CYCLES));
        model.settle();
        model.tick()?;
    }
    Ok(())
}
