//! Project X-Ray's database of a chip: its tiles, how their wires join (`interconnect`), and which
//! bits configure each feature (`segbits`).

mod interconnect;
mod segbits;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use gatefold_tools::{Error as ToolError, Tool};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::netlist::Position;
use crate::Error;
use crate::synthesis::read_json;
pub(super) use interconnect::{Interconnect, Load, NodeId, Switch, TileType};
pub(super) use segbits::Segbits;

pub(super) struct Database {
    folder: PathBuf,
    device: String,
    pub tiles: HashMap<String, Tile>,
    names: HashMap<Position, String>,
}

#[derive(Deserialize)]
pub(super) struct Tile {
    #[serde(rename = "type")]
    pub kind: String,
    pub grid_x: i32,
    pub grid_y: i32,
    /// Where its bits are, for each configuration bus that has some.
    #[serde(default)]
    pub bits: HashMap<Bus, Segment>,
}

/// The two kinds of frame, numbered as in a frame's address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
pub(super) enum Bus {
    #[serde(rename = "CLB_IO_CLK")]
    Logic = 0,
    #[serde(rename = "BLOCK_RAM")]
    BlockRam = 1,
}

#[derive(Deserialize)]
pub(super) struct Segment {
    /// The address of the tile's first frame, in hexadecimal.
    pub baseaddr: String,
    /// The tile's first word in each frame.
    pub offset: usize,
}

impl Database {
    /// The Zynq's folder under `XRAY_DATABASE_DIR`, or else in the tree where nextpnr is installed.
    pub fn find() -> Result<PathBuf, Error> {
        let root = match env::var_os("XRAY_DATABASE_DIR") {
            Some(folder) => PathBuf::from(folder),
            None => {
                let program = Tool::NEXTPNR_XILINX.find()?;
                let program = program.canonicalize().map_err(ToolError::at(&program))?;
                program.with_file_name("../share/prjxray/database")
            }
        };
        if !root.join("zynq7").is_dir() {
            return Err(Error::Unsound(format!(
                "Project X-Ray's database is not in {}\nset XRAY_DATABASE_DIR to its folder, or {}",
                root.display(),
                Tool::NEXTPNR_XILINX.install
            )));
        }
        Ok(root.join("zynq7"))
    }

    pub fn open(folder: &Path, device: &str) -> Result<Database, Error> {
        let tiles: HashMap<String, Tile> = read_json(&folder.join(device).join("tilegrid.json"))?;
        let names = tiles.iter().map(|(name, it)| ((it.grid_x, it.grid_y), name.clone())).collect();
        Ok(Database { folder: folder.to_owned(), device: device.to_owned(), tiles, names })
    }

    /// The name of the tile at a position, and the tile.
    pub fn tile_at(&self, position: Position) -> Result<(&str, &Tile), Error> {
        let unknown = || Error::Unexpected(format!("the chip has no tile at {position:?}"));
        let name = self.names.get(&position).ok_or_else(unknown)?;
        Ok((name, &self.tiles[name]))
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T, Error> {
        Ok(read_json(&self.folder.join(file))?)
    }

    /// The text of a file that only some tiles and parts have, or none.
    pub fn optional_text(&self, file: &str) -> Result<String, Error> {
        let path = self.folder.join(file);
        match path.exists() {
            true => Ok(fs::read_to_string(&path).map_err(ToolError::at(&path))?),
            false => Ok(String::new()),
        }
    }
}
