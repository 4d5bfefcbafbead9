//! The shell, which joins a worker to a Zynq's buses. docs/internals/shell.md describes it.

pub mod axi;

use gatefold_format::{ShellConfig, SourceFile, design_id, map};
use minijinja::context;

use crate::library::{ASSERTION_MACROS, Blocks, add, blocks, files, render};
use crate::{Role, Shape};

const BOARD: &str = include_str!("../../templates/shell/gatefold_board.sv");
const TEMPLATES: Blocks = blocks![in "templates/shell": "gf_shell", "gf_registers"];
const COMMON: Blocks = blocks!["gf_fifo", "gf_select"];
const BLOCKS: Blocks = blocks![in "rtl/shell":
    "gf_dma_buffers", "gf_dma_intake", "gf_dma_order", "gf_dma_read_port", "gf_dma_reader",
    "gf_dma_write_port", "gf_dma_writer", "gf_lite_slave", "gf_supervisor"
];

/// The block RAM of the DMA engine's queues: one for each direction of each 64-bit port.
pub(crate) fn bram36(bus_bits: u32) -> f64 {
    f64::from(2 * bus_bits / 64)
}

/// `gf_shell`, and all that it uses. It is the same for every job.
pub fn shell_sources() -> Vec<SourceFile> {
    let values = context! {
        registers => map::REGISTERS,
        magic => map::MAGIC,
        version => map::VERSION,
        master => axi::master(),
    };
    let mut sources = files(TEMPLATES);
    sources.iter_mut().for_each(|file| file.text = render(&file.text, values.clone()));
    sources.extend(files(&[BLOCKS, COMMON, ASSERTION_MACROS].concat()));
    sources
}

/// Adds `gatefold_board`, which is the worker in its shell, to the worker's sources.
pub(crate) fn wrap(shape: &Shape, mut sources: Vec<SourceFile>) -> Vec<SourceFile> {
    let format = shape.format();
    let sealed = shape.features.sealed;
    let config = match sealed {
        true => ShellConfig::sealed(format.quiet_cycles),
        false => ShellConfig::clear(design_id(&sources), format.quiet_cycles),
    };
    let values = context! {
        sealed,
        design => config.worker.design_register(),
        patience => config.watchdog_cycles,
        title => shape.title,
        ports => shape.bus_bits / 64,
        labelled => !sealed && matches!(shape.features.role, Role::Mapper(_)),
        reducer => shape.features.role == Role::Reducer,
        lite => axi::lite(),
        master => axi::master(),
    };
    add(&mut sources, files(&[("gatefold_board.sv", &render(BOARD, values))]));
    add(&mut sources, shell_sources());
    sources
}
