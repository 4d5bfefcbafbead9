//! Runs nextpnr: to pack a netlist, and later to route its clock, check its other routes and list its
//! features.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use gatefold_tools::{Error as ToolError, PrivateFolder, Tool, spawn};

use super::netlist::Netlist;
use super::primitives::TIED_DSP_PINS;
use crate::Error;

const INPUT: &str = "input.json";
const OUTPUT: &str = "output.json";
const FASM: &str = "output.fasm";
/// A worker uses no pin, so one package stands for all. Gatefold judges the timing itself.
const COMMON: &str =
    "--device xc7z020clg400-1 --timing-allow-fail --json input.json --write output.json";
const PACK: &str = "--pack-only";
const FINISH: &str = "--no-pack --no-place -o fasm=output.fasm";
/// With this weight on a wire that is in use, its router leaves the routes that it is given alone.
const CONGESTION_WEIGHT: (&str, &str) = ("router2/initCurrCongWeight", "1000.0");
/// Its router never gives up by itself. With so little left to route, it needs only a few iterations.
const MOST_ITERATIONS: usize = 200;

/// Turns a synthesised netlist's cells into those of the chip's sites.
pub(super) fn pack(netlist: &Netlist) -> Result<Netlist, Error> {
    nextpnr(PrivateFolder::new()?.path(), netlist, PACK)
}

/// Routes what a placed netlist still lacks, and returns nextpnr's FASM for it.
pub(super) fn finish(netlist: &mut Netlist) -> Result<String, Error> {
    let scratch = PrivateFolder::new()?;
    // The routes that it would give these pins set no bit that reaches them. `corrections` ties them.
    let mut input = netlist.clone();
    for dsp in input.cells.values_mut().filter(|cell| cell.primitive() == "DSP48E1") {
        TIED_DSP_PINS.iter().for_each(|(bus, bit)| drop(dsp.disconnect(&format!("{bus}{bit}"))));
    }
    input.settings.insert(CONGESTION_WEIGHT.0.to_owned(), CONGESTION_WEIGHT.1.to_owned());
    let routed = nextpnr(scratch.path(), &input, FINISH)?;
    // Its cells have had their pins rewritten, in a way that loses which input is which.
    for (name, net) in &mut netlist.nets {
        net.set_routing(routed.nets.get(name).map_or("", |net| net.routing()));
    }
    Ok(fs::read_to_string(scratch.path().join(FASM)).map_err(ToolError::at(scratch.path()))?)
}

fn nextpnr(folder: &Path, input: &Netlist, options: &str) -> Result<Netlist, Error> {
    fs::write(folder.join(INPUT), input.json()).map_err(ToolError::at(folder))?;
    let mut command = Tool::NEXTPNR_XILINX.command_in(folder)?;
    command.args(COMMON.split(' ').chain(options.split(' ')));
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let (mut child, _running) = spawn(&mut command).map_err(ToolError::at(folder))?;
    let log = BufReader::new(child.stderr.take().expect("it was piped"));
    let (mut iterations, mut complaints) = (0, Vec::new());
    for line in log.lines().map_while(Result::ok) {
        iterations += usize::from(line.contains(" overused="));
        if iterations > MOST_ITERATIONS {
            complaints.push(format!("it found no route in {MOST_ITERATIONS} tries"));
            child.kill().map_err(ToolError::at(folder))?;
            break;
        }
        complaints.extend((!line.starts_with("Info") && !line.starts_with("Warn")).then_some(line));
    }
    let status = child.wait().map_err(ToolError::at(folder))?;
    if !status.success() {
        let (program, output) = (Tool::NEXTPNR_XILINX.name.to_owned(), complaints.join("\n"));
        return Err(
            ToolError::Failed { program, output: format!("{}\n{status}", output.trim()) }.into()
        );
    }
    // On a full disk nextpnr cuts its files short and succeeds. It writes this one last.
    Netlist::read(&folder.join(OUTPUT))
}
