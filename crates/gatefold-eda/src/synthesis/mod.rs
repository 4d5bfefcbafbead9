//! Measures a worker's area by synthesising it for the 7 series with Yosys.

mod netlist;
mod rtlil;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use gatefold_format::SourceFile;
use gatefold_hls::Area;
use gatefold_tools::{Error as ToolError, Tool, cached, run};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;
pub(crate) use netlist::SYNTHESIS;
pub use netlist::netlists;

const TOP: &str = "gatefold_worker";
const STATISTICS: &str = "statistics.json";

#[derive(Deserialize)]
struct Statistics {
    design: Cells,
}

#[derive(Deserialize)]
struct Cells {
    num_cells_by_type: HashMap<String, u64>,
}

/// The area of `gatefold_worker` in these files. The result is cached.
pub fn synthesise(sources: &[SourceFile]) -> Result<Area, Error> {
    // Flattening removes the logic behind outputs that nothing reads.
    let script = format!(
        "read_verilog -lib +/xilinx/cells_sim.v; hierarchy -top {TOP}; flatten; opt_clean; \
         tee -q -o {STATISTICS} stat -json -top {TOP}"
    );
    let version = Tool::YOSYS.version()?;
    let mut contents = vec![version.as_str(), SYNTHESIS, &script];
    contents.extend(sources.iter().map(|source| source.text.as_str()));
    let folder = cached("synthesis", &contents, |folder| {
        let mut yosys = Tool::YOSYS.command_in(folder)?;
        run(yosys.args(["-q", "-p", &script]).args(netlists(sources, TOP)?))?;
        // On a full disk Yosys cuts it short and succeeds.
        read_json::<Statistics>(&folder.join(STATISTICS)).map(drop)
    })?;
    let statistics: Statistics = read_json(&folder.join(STATISTICS))?;
    let cells = statistics.design.num_cells_by_type;
    Ok(cells.iter().fold(Area::default(), |total, (cell, &count)| total + cell_area(cell) * count))
}

/// Reads what a tool wrote.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, ToolError> {
    let parsed = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    parsed.map_err(ToolError::at(path))
}

pub(crate) fn cell_area(cell: &str) -> Area {
    let luts = |lut| Area { lut, ..Area::default() };
    match cell {
        "RAMB36E1" => Area { bram36: 1.0, ..Area::default() },
        "RAMB18E1" => Area { bram36: 0.5, ..Area::default() },
        "DSP48E1" => Area { dsp: 1, ..Area::default() },
        "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM256X1S" => luts(4),
        "RAM32X1D" | "RAM64X1D" | "RAM128X1S" => luts(2),
        _ if ["LUT", "INV", "SRL", "RAM"].iter().any(|family| cell.starts_with(family)) => luts(1),
        _ if cell.starts_with("FD") => Area { ff: 1, ..Area::default() },
        _ => Area::default(),
    }
}
