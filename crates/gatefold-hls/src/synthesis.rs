//! Measures a worker's area by synthesising it for the 7 series with Yosys.

use std::collections::HashMap;
use std::fs;

use gatefold_device::SourceFile;
use gatefold_tools::{Error as ToolError, Tool, cached, run};
use serde::Deserialize;

use crate::{Area, Error};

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
    let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
    // Flattening only afterwards is ten times as fast, and gives fewer LUTs.
    let script = format!(
        "read_verilog -sv {}; synth_xilinx -family xc7 -noiopad -noclkbuf -top gatefold_worker; \
         flatten; opt_clean; tee -q -o {STATISTICS} stat -json -top gatefold_worker",
        names.join(" ")
    );
    let version = Tool::YOSYS.version()?;
    let mut contents = vec![version.as_str(), &script];
    contents.extend(sources.iter().map(|source| source.text.as_str()));
    let folder = cached("synthesis", &contents, |folder| {
        for source in sources {
            fs::write(folder.join(&source.name), &source.text).map_err(ToolError::at(folder))?;
        }
        run(Tool::YOSYS.command()?.current_dir(folder).args(["-q", "-p", &script])).map(drop)
    })?;
    let path = folder.join(STATISTICS);
    let statistics: Statistics =
        serde_json::from_slice(&fs::read(&path).map_err(ToolError::at(path))?)?;
    let cells = statistics.design.num_cells_by_type;
    Ok(cells.iter().fold(Area::default(), |total, (cell, &count)| total + cell_area(cell) * count))
}

fn cell_area(cell: &str) -> Area {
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
