//! Builds a Zynq's whole fabric with open tools. docs/internals/bitstream.md describes how.
//!
//! `synthesis` runs Yosys, `primitives` checks its netlist, and `levels` shortens its slow paths.
//! `nextpnr` packs it, and `packing` completes that. The `placer` and the `router` then work with the
//! analysis in `timing`, and `nextpnr` adds the clock and lists the features. `corrections` mends that
//! list, `verdict` judges the timing, and `bitstream` assembles the list with the database in `xray`.

mod bitstream;
mod corrections;
mod geometry;
mod levels;
mod netlist;
mod nextpnr;
mod packing;
mod placer;
mod primitives;
mod router;
mod routes;
mod synthesis;
#[cfg(test)]
mod tests;
mod timing;
mod verdict;
mod xray;

use std::fs;

use gatefold_device::linux::open_flow_file;
use gatefold_format::SourceFile;
use gatefold_hls::Design;
use gatefold_tools::{Error as ToolError, Tool, cached, is_cached};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::project::fabric_sources;
use crate::routing::{Cells, Routing, hundredths};
use crate::synthesis::read_json;
use crate::{Board, Error};
use bitstream::{Features, Frames, packets};
use netlist::{Netlist, split_tile};
use router::Graph;
use timing::Timing;
use xray::{Database, Interconnect};

/// The one chip of the 7 series that nextpnr has a model of, and that a board of ours has.
pub(crate) const DEVICE: &str = "xc7z020";
/// Raise this with any change to the steps after packing, so that no cache answers for the old ones.
const REVISION: &str = "2";
/// Another placement is tried, up to this many in all, if one misses by less than this share.
const PLACEMENTS: u64 = 4;
const NEAR_MISS: f64 = 0.1;
/// The block RAM from which `gatefold_identity` reads a sealed worker's key.
const KEY_RAM: &str = "u_zynq.u_identity.u_key";

/// A routed design. It holds no key.
#[derive(Serialize, Deserialize)]
struct Fabric {
    routing: Routing,
    /// The features that configure the chip.
    fasm: String,
    /// How FASM names a sealed design's [`KEY_RAM`].
    key_ram: Option<String>,
}

/// A bitstream that the open tools made.
pub struct OpenBitstream {
    /// The .bit file. That of a sealed design holds the device's private key.
    pub file: Zeroizing<Vec<u8>>,
    /// The features that went into it, but for any key.
    pub fasm: String,
}

/// Fails unless this machine has the tools to make a bitstream for this board.
pub fn require_bitstream_tools(board: Board) -> Result<(), Error> {
    let chip = board.device().name;
    if chip != DEVICE {
        return Err(Error::Unsound(format!(
            "the open tools have no model of the {}'s {chip}: leave out `--bitstream`, and run the \
             project's vivado.tcl",
            board.name()
        )));
    }
    Tool::NEXTPNR_XILINX.find()?;
    Tool::YOSYS.find()?;
    xray_database().map(drop)
}

/// The folder of Project X-Ray's database for the Zynq. An error says how to get it.
pub fn xray_database() -> Result<std::path::PathBuf, Error> {
    Database::find()
}

pub(crate) fn route(design: &Design, worker: &[SourceFile]) -> Result<Routing, Error> {
    let database = Database::open(&Database::find()?, DEVICE)?;
    Ok(Fabric::cached(design, worker, &database)?.routing)
}

/// Makes the bitstream of a design, or fails if it would not meet its timing. `stamp` is its project's,
/// and a sealed design needs the words that fill its key store. All but those words is cached.
pub fn bitstream(
    design: &Design,
    worker: &[SourceFile],
    board: Board,
    stamp: u32,
    identity: Option<&[u32]>,
) -> Result<OpenBitstream, Error> {
    require_bitstream_tools(board)?;
    let database = Database::open(&Database::find()?, DEVICE)?;
    let Fabric { routing, fasm, key_ram } = Fabric::cached(design, worker, &database)?;
    verdict::require_timing(&routing, design)?;
    let mut frames = Frames::new(&database, board.part())?;
    frames.enable_all(&Features::parse(&fasm)?)?;
    match (key_ram, identity) {
        (Some(ram), Some(words)) => fill_block_ram(&mut frames, &ram, words)?,
        (None, None) => {}
        _ => return Err(Error::Unexpected("the netlist has lost the RAM for its key".to_owned())),
    }
    let data = packets(frames.idcode, &frames.finish());
    Ok(OpenBitstream { file: open_flow_file(board.part(), stamp, &data), fasm })
}

/// Gives a RAM of 18 kilobits these words as its first contents. Each of its features holds 256 bits.
fn fill_block_ram(frames: &mut Frames, ram: &str, words: &[u32]) -> Result<(), Error> {
    for (row, words) in words.chunks(256 / 32).enumerate() {
        let feature = format!("{ram}.INIT_{row:02X}");
        let mut ones = (0..32 * words.len()).filter(|bit| words[bit / 32] >> (bit % 32) & 1 == 1);
        ones.try_for_each(|bit| frames.enable(&feature, bit))?;
    }
    Ok(())
}

fn place_and_route(
    packed: &Netlist,
    database: &Database,
    graph: &Graph,
    seed: u64,
) -> Result<Netlist, Error> {
    let mut netlist = packed.clone();
    placer::place(&mut netlist, database, graph, seed)?;
    packing::after_placing(&mut netlist)?;
    router::route(&mut netlist, graph)?;
    Ok(netlist)
}

impl Fabric {
    fn cached(
        design: &Design,
        worker: &[SourceFile],
        database: &Database,
    ) -> Result<Fabric, Error> {
        const KIND: &str = "fabric";
        const FILE: &str = "fabric.json";
        let mut netlist = synthesis::synthesise(&fabric_sources(design, worker))?;
        primitives::enable_unused_bytes(&mut netlist);
        primitives::require_sound(&netlist)?;
        let clock_mhz = design.sizing().clock_mhz();
        levels::shorten(&mut netlist, 1000.0 / clock_mhz);
        let cells = primitives::count(&netlist, design.device.capacity);
        Cells::require_room(&cells, DEVICE)?;

        let router = Tool::NEXTPNR_XILINX.version()?;
        let contents = [REVISION, &router, &clock_mhz.to_string(), &netlist.json()];
        if is_cached(KIND, &contents)? {
            let gone = |_: &_| Err(ToolError::Io(FILE.into(), std::io::ErrorKind::NotFound.into()));
            return Ok(read_json(&cached(KIND, &contents, gone)?.join(FILE))?);
        }
        let mut fabric = Fabric::best(&netlist, clock_mhz, database)?;
        (fabric.routing.cells, fabric.routing.router) = (cells, router.clone());
        cached(KIND, &contents, |folder| {
            let text = serde_json::to_vec(&fabric).expect("its keys are all text");
            fs::write(folder.join(FILE), text).map_err(ToolError::at(folder))
        })?;
        Ok(fabric)
    }

    /// The first placement that meets its timing, or else the fastest of those tried.
    fn best(netlist: &Netlist, clock_mhz: f64, database: &Database) -> Result<Fabric, Error> {
        let interconnect = Interconnect::read(database)?;
        let graph = Graph::new(database, &interconnect)?;
        let mut packed = nextpnr::pack(netlist)?;
        packing::before_placing(&mut packed, &graph)?;
        let attempt = |seed| {
            let mut netlist = place_and_route(&packed, database, &graph, seed)?;
            let fasm = nextpnr::finish(&mut netlist)?;
            Fabric::new(&netlist, &Timing::new(&netlist, &interconnect)?, &fasm, database)
        };
        let mut best = attempt(1)?;
        for seed in 2..=PLACEMENTS {
            let is_hopeless = verdict::safe_mhz(&best.routing) < clock_mhz * (1.0 - NEAR_MISS);
            if is_hopeless || verdict::is_met(&best.routing, clock_mhz) {
                break;
            }
            best = best.or_better(attempt(seed)?);
        }
        Ok(best)
    }

    fn new(
        netlist: &Netlist,
        timing: &Timing,
        fasm: &str,
        database: &Database,
    ) -> Result<Fabric, Error> {
        let mut features = Features::parse(fasm)?;
        corrections::correct(&mut features, netlist, database)?;
        let key_ram = netlist.cells.get(KEY_RAM).map(|cell| {
            let (tile, _) = database.tile_at(split_tile(cell.place().site)?.0)?;
            Ok::<_, Error>(format!("{tile}.RAMB18_Y{}", u8::from(cell.place().is_second())))
        });
        let no_path = || Error::Unexpected("the routed design has no clocked path".to_owned());
        let routing = Routing {
            fmax_mhz: hundredths(1000.0 / timing.period()),
            hold_violations: Some(timing.hold_violations()),
            critical_path: timing.critical_path().ok_or_else(no_path)?,
            slowest_endpoints: timing.slowest(),
            cells: Vec::new(),
            router: String::new(),
            speed_grade: -1,
        };
        Ok(Fabric { routing, fasm: features.to_string(), key_ram: key_ram.transpose()? })
    }

    /// The one with fewer hold violations, or else the faster one.
    fn or_better(self, other: Fabric) -> Fabric {
        let rank = |fabric: &Fabric| (fabric.routing.hold_violations, -fabric.routing.fmax_mhz);
        if rank(&other) < rank(&self) { other } else { self }
    }
}
