//! Assembles `gatefold_logic` around a worker's core, and `gatefold_worker` around that.

use gatefold_format::SourceFile;
use minijinja::context;

use super::cipher::{OPENER, SEALER};
use super::root::root_sources;
use crate::library::{Blocks, add, blocks, files, render};
use crate::{Shape, Sizing, separate};

const LOGIC: &str = include_str!("../../templates/sealed/gatefold_logic.sv");
const WORKER: &str = include_str!("../../templates/sealed/gatefold_worker.sv");
const BLOCKS: Blocks = blocks![in "rtl/sealed": "gf_descriptor", "gf_gate", "gf_resizer", "gf_task_reader", "gf_wiper"];

/// `gatefold_logic.sv`, and what it uses besides the core.
pub(crate) fn logic(shape: &Shape, sizing: &Sizing) -> Vec<SourceFile> {
    let values = context! {
        bus_bits => sizing.bus_bits,
        open_units => sizing.open_units,
        seal_units => sizing.seal_units,
        title => shape.title,
        role => separate::values(shape),
        header => shape.features.header,
        table_bytes => shape.features.table.bytes,
        wipe_cycles => shape.wipe_cycles(),
    };
    let mut sources = files(&[("gatefold_logic.sv", &render(LOGIC, values))]);
    for blocks in [BLOCKS, OPENER, SEALER].into_iter().chain(separate::blocks(shape)) {
        add(&mut sources, files(blocks));
    }
    sources
}

/// Adds `gatefold_worker.sv`, with a root that gives keys to the design of this digest alone.
pub(crate) fn add_root(sources: &mut Vec<SourceFile>, shape: &Shape, mut digest: [u8; 32]) {
    // Byte 0 is the lowest, so it is written last.
    digest.reverse();
    let values = context! {
        title => shape.title,
        role => separate::values(shape),
        bus_bits => shape.bus_bits,
        digest => hex::encode(digest),
    };
    add(sources, files(&[("gatefold_worker.sv", &render(WORKER, values))]));
    add(sources, root_sources());
}
