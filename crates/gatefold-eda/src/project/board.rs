//! The boards that a project can be made for.

use std::str::FromStr;

use gatefold_hls::Device;
use serde::{Serialize, Serializer};

/// A board with a Zynq-7000. A worker uses none of its pins, so little sets one apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board(&'static Facts);

#[derive(Debug, PartialEq, Eq)]
struct Facts {
    name: &'static str,
    /// The name of its chip among the built-in devices.
    device: &'static str,
    part: &'static str,
    crystal_mhz: &'static str,
}

/// Adding a row adds a board.
const BOARDS: &[Facts] = &[
    Facts { name: "pynq-z2", device: "xc7z020", part: "xc7z020clg400-1", crystal_mhz: "50" },
    Facts {
        name: "zedboard",
        device: "xc7z020",
        part: "xc7z020clg484-1",
        crystal_mhz: "33.333333",
    },
    Facts { name: "zc706", device: "xc7z045", part: "xc7z045ffg900-2", crystal_mhz: "33.333333" },
];

impl Board {
    /// The fastest clock that a Zynq gives its fabric.
    pub const MOST_MHZ: f64 = 250.0;

    /// What `--board` calls it.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Its chip, package and speed grade, as Vivado names them.
    pub fn part(self) -> &'static str {
        self.0.part
    }

    /// Its chip.
    pub fn device(self) -> Device {
        Device::named(self.0.device).expect("each board's chip is built in")
    }

    pub(super) fn crystal_mhz(self) -> &'static str {
        self.0.crystal_mhz
    }

    /// Its name in upper camel case, as in `PynqZ2`, which is how a project's stamp covers it.
    pub(super) fn stamped_name(self) -> String {
        self.name().split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
    }
}

impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl FromStr for Board {
    type Err = String;

    fn from_str(text: &str) -> Result<Board, String> {
        let named = BOARDS.iter().find(|board| board.name.eq_ignore_ascii_case(text));
        let names = Vec::from_iter(BOARDS.iter().map(|board| board.name));
        named.map(Board).ok_or_else(|| format!("the boards are {}", names.join(", ")))
    }
}
