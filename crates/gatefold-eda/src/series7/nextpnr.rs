//! Runs nextpnr: to pack and place a netlist, and to route whatever a placed one still lacks.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use gatefold_tools::{Error as ToolError, PrivateFolder, Tool, cached, spawn};
use serde::de::IgnoredAny;

use super::netlist::Netlist;
use crate::Error;
use crate::synthesis::read_json;

const INPUT: &str = "input.json";
const OUTPUT: &str = "output.json";
const FASM: &str = "output.fasm";
/// A worker uses no pin, so one package stands for all. Gatefold judges the timing itself.
const COMMON: &str =
    "--device xc7z020clg400-1 --timing-allow-fail --json input.json --write output.json";
const PLACE: &str = "--no-route --placer-heap-timingweight 30";
const ROUTE: &str = "--no-pack --no-place -o fasm=output.fasm";
/// How far, in tiles, a route may stray from its ends. With less, the processor's nets never finish.
const DETOURS: [(&str, u32); 2] = [("router2/bbMargin/x", 8), ("router2/bbMargin/y", 60)];
/// The router itself never gives up on a design that has too few wires.
const MOST_ITERATIONS: usize = 1000;

/// Packs and places a synthesised netlist. The result is cached.
pub(super) fn place(netlist: &Netlist, clock_mhz: f64, seed: u32) -> Result<Netlist, Error> {
    let (version, input) = (Tool::NEXTPNR_XILINX.version()?, netlist.json());
    let options = format!("{COMMON} {PLACE} --freq {clock_mhz} --seed {seed}");
    let place = |folder: &Path| nextpnr(folder, &input, &options);
    let folder = cached("fabric-placement", &[&version, &options, &input], place)?;
    let mut placed = Netlist::read(&folder.join(OUTPUT))?;
    placed.settings.extend(DETOURS.map(|(name, tiles)| (name.to_owned(), format!("{tiles:032b}"))));
    Ok(placed)
}

/// Routes a placed netlist, and returns nextpnr's FASM for it. The result is cached.
pub(super) fn route(netlist: &mut Netlist) -> Result<String, Error> {
    let (version, input) = (Tool::NEXTPNR_XILINX.version()?, netlist.json());
    let options = format!("{COMMON} {ROUTE}");
    let route = |folder: &Path| nextpnr(folder, &input, &options);
    take_routes(netlist, &cached("fabric-routes", &[&version, &options, &input], route)?)
}

/// As [`route`], for a netlist that has most of its routes already.
pub(super) fn complete_routes(netlist: &mut Netlist) -> Result<String, Error> {
    let scratch = PrivateFolder::new()?;
    nextpnr(scratch.path(), &netlist.json(), &format!("{COMMON} {ROUTE}"))?;
    take_routes(netlist, scratch.path())
}

/// Takes only the routes from nextpnr's output. Its cells there have had their pins rewritten, in a
/// way that loses which input is which.
fn take_routes(netlist: &mut Netlist, folder: &Path) -> Result<String, Error> {
    let routed = Netlist::read(&folder.join(OUTPUT))?;
    for (name, net) in &mut netlist.nets {
        let routing = routed.nets.get(name).map_or("", |net| net.routing());
        net.set_routing(routing);
    }
    Ok(fs::read_to_string(folder.join(FASM)).map_err(ToolError::at(folder))?)
}

fn nextpnr(folder: &Path, input: &str, options: &str) -> Result<(), ToolError> {
    fs::write(folder.join(INPUT), input).map_err(ToolError::at(folder))?;
    let mut command = Tool::NEXTPNR_XILINX.command_in(folder)?;
    command.args(options.split(' ')).args(["--log", "nextpnr.log"]);
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let (mut child, _running) = spawn(&mut command).map_err(ToolError::at(folder))?;
    let log = BufReader::new(child.stderr.take().expect("it was piped"));
    let (mut iterations, mut complaints) = (0, Vec::new());
    for line in log.lines().map_while(Result::ok) {
        iterations += usize::from(line.contains(" overused="));
        if iterations > MOST_ITERATIONS {
            complaints.push(format!("the chip has too few wires, after {MOST_ITERATIONS} tries"));
            child.kill().map_err(ToolError::at(folder))?;
            break;
        }
        complaints.extend((!line.starts_with("Info") && !line.starts_with("Warn")).then_some(line));
    }
    let status = child.wait().map_err(ToolError::at(folder))?;
    if !status.success() {
        let advice = "A design that crowds the chip needs fewer `--lanes`, `--banks` or AES units.";
        let output = format!("{}\n{status}. {advice}", complaints.join("\n").trim());
        return Err(ToolError::Failed { program: Tool::NEXTPNR_XILINX.name.to_owned(), output });
    }
    // On a full disk nextpnr cuts its files short and succeeds. It writes this one last.
    read_json::<IgnoredAny>(&folder.join(OUTPUT))?;
    fs::remove_file(folder.join(INPUT)).map_err(ToolError::at(folder))
}
