//! Places and routes a worker on an ECP5, to measure its clock. docs/internals/timing.md describes
//! how.
//!
//! `harness` puts the worker behind three pins, Yosys runs, a sealed worker gets a `floorplan`,
//! nextpnr runs, and `timing` and `cells` read what it found.

mod cells;
mod floorplan;
mod harness;
#[cfg(test)]
mod tests;
mod timing;

use std::path::Path;
use std::{fs, io};

use gatefold_format::SourceFile;
use gatefold_hls::Design;
use gatefold_tools::{Error as ToolError, Tool, cached, run};
use serde_json::Value;

use crate::Error;
use crate::routing::{Cells, Routing};
use crate::synthesis::read_json;
use harness::Interface;
use timing::Timing;

/// The one ECP5 that can be routed.
pub(crate) const DEVICE: &str = "ecp5-85k";

const PORTS: &str = "ports.json";
const HARNESS: &str = "gatefold_pins.sv";
const NETLIST: &str = "netlist.json";
const TIMING: &str = "timing.json";
const LOG: &str = "nextpnr.log";

/// Flattening only afterwards is faster, and lets flip-flops be named in their own modules. Wide
/// look-up tables would take half as many cells again. A reset that only acts with the enable would
/// put one more look-up table behind that enable.
const SYNTHESIS: &str = "\
    synth_ecp5 -noflatten -nowidelut -top gatefold_pins -run :map_ffs; dffunmap -srst-only t:$_SDFFCE_*; \
    synth_ecp5 -noflatten -nowidelut -run map_ffs:check; \
    rename -wire -suffix $q t:TRELLIS_FF; flatten; opt_clean; blackbox =A:whitebox";
const NEXTPNR: &str = "--85k --speed 8 --package CABGA381 --seed 1 --timing-allow-fail \
                       --detailed-timing-report --quiet";
const PLACER: &str = "--placer-heap-timingweight 20";
/// It is slower, and gives a sealed worker less wire.
const SEALED_PLACER: &str = "--placer static";

/// Routes the `sources` of a design for [`DEVICE`]. The result is cached.
pub(crate) fn route(design: &Design, sources: &[SourceFile]) -> Result<Routing, Error> {
    let (router, yosys) = (Tool::NEXTPNR.version()?, Tool::YOSYS.version()?);
    let sealed = design.shape().features.sealed;
    let (placer, floorplan, gaps) = match sealed {
        true => (SEALED_PLACER, floorplan::text(), floorplan::gaps().count() as u64),
        false => (PLACER, String::new(), 0),
    };
    let options = format!("{NEXTPNR} {placer} --freq {}", design.sizing().clock_mhz());
    let mut contents = vec![&yosys, &router, SYNTHESIS, &options, harness::TEMPLATE, &floorplan];
    contents.extend(sources.iter().map(|source| source.text.as_str()));
    let folder = cached("routing", &contents, |folder| {
        synthesise(folder, sources)?;
        if sealed {
            plan_floor(&folder.join(NETLIST))?;
        }
        place_and_route(folder, &options)
    })?;
    let cells = cells::without_gaps(read_cells(&folder)?, gaps);
    Cells::require_room(&cells, DEVICE)?;
    let timing: Timing = read_json(&folder.join(TIMING))?;
    let (fmax_mhz, critical_path) = timing
        .fmax_mhz()
        .zip(timing.critical_path())
        .ok_or_else(|| ToolError::Io(folder.join(TIMING), io::Error::other("it names no clock")))?;
    Ok(Routing {
        fmax_mhz,
        critical_path,
        hold_violations: None,
        slowest_endpoints: timing.slowest(),
        cells,
        router,
        speed_grade: 8,
    })
}

fn synthesise(folder: &Path, sources: &[SourceFile]) -> Result<(), ToolError> {
    let write =
        |name: &str, text| fs::write(folder.join(name), text).map_err(ToolError::at(folder));
    let yosys = |script: String| run(Tool::YOSYS.command_in(folder)?.args(["-q", "-p", &script]));
    sources.iter().try_for_each(|source| write(&source.name, source.text.clone()))?;
    yosys(format!("read_verilog -sv -lib gatefold_worker.sv; write_json {PORTS}"))?;
    write(HARNESS, read_json::<Interface>(&folder.join(PORTS))?.harness())?;
    let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
    let names = names.join(" ");
    yosys(format!("read_verilog -sv {HARNESS} {names}; {SYNTHESIS}; write_json {NETLIST}"))
        .map(drop)
}

fn plan_floor(path: &Path) -> Result<(), ToolError> {
    let mut netlist: Value = read_json(path)?;
    let cells = netlist.pointer_mut("/modules/gatefold_pins/cells").and_then(Value::as_object_mut);
    let planned = cells.map(floorplan::apply).ok_or_else(|| io::Error::other("it has no cells"));
    planned.and_then(|()| fs::write(path, netlist.to_string())).map_err(ToolError::at(path))
}

/// That a design does not fit is a result like any other, and stands in the log.
fn place_and_route(folder: &Path, options: &str) -> Result<(), ToolError> {
    let nextpnr = |more: &[&str]| {
        // Under WebAssembly nextpnr sees only relative paths.
        let mut command = Tool::NEXTPNR.command_in(folder)?;
        command.args(options.split(' ')).args(["--json", NETLIST, "--log", LOG]);
        run(command.args(more))
    };
    // The static placer would go on for ever if the cells could not be spread.
    nextpnr(&["--pack-only"])?;
    if Cells::shortages(&read_cells(folder)?).is_empty() {
        nextpnr(&["--report", TIMING])?;
        // On a full disk nextpnr cuts it short and succeeds.
        read_json::<Timing>(&folder.join(TIMING))?;
    }
    fs::remove_file(folder.join(NETLIST)).map_err(ToolError::at(folder))
}

fn read_cells(folder: &Path) -> Result<Vec<Cells>, ToolError> {
    let path = folder.join(LOG);
    Ok(cells::read(&fs::read_to_string(&path).map_err(ToolError::at(path))?))
}
