//! The chip's wires and switches, with their resistance, capacitance and delay.
//!
//! The database cuts each piece of metal at the edges of tiles. All the pieces together are a *node*.

use std::collections::HashMap;

use serde::Deserialize;

use super::Database;
use crate::Error;
use crate::series7::netlist::Position;

pub(in crate::series7) struct Interconnect {
    types: Vec<TileType>,
    type_at: HashMap<Position, usize>,
}

#[derive(Default)]
struct TileType {
    wires: HashMap<String, Wire>,
    /// By the wire that it drives, and then the wire that it reads.
    switches: HashMap<String, HashMap<String, Switch>>,
}

#[derive(Default)]
struct Wire {
    ohms: f64,
    femtofarads: f64,
    continuations: Vec<Continuation>,
}

/// How a wire goes on, if the tile at that offset is of that type.
struct Continuation {
    offset: Position,
    tile_type: usize,
    wire: String,
}

/// A programmable connection. One without a buffer passes its load on to its own driver.
#[derive(Clone, Copy, Default)]
pub(in crate::series7) struct Switch {
    pub is_buffered: bool,
    /// The least and the greatest delay with no load, at the slow corner.
    pub ns: [f64; 2],
    pub ohms: f64,
    pub femtofarads: f64,
}

#[derive(Default)]
pub(in crate::series7) struct Node<'a> {
    pub pieces: Vec<(Position, &'a str)>,
    pub ohms: f64,
    pub femtofarads: f64,
}

/// The forms of `tileconn.json` and `tile_type_*.json`, whose numbers are text.
#[derive(Deserialize)]
struct StoredJoint {
    grid_deltas: Position,
    tile_types: [String; 2],
    wire_pairs: Vec<[String; 2]>,
}

#[derive(Deserialize)]
struct StoredType {
    wires: HashMap<String, Option<StoredLoad>>,
    pips: HashMap<String, StoredPip>,
}

#[derive(Deserialize)]
struct StoredPip {
    src_wire: String,
    dst_wire: String,
    is_directional: String,
    src_to_dst: StoredLoad,
    dst_to_src: StoredLoad,
}

#[derive(Deserialize)]
struct StoredLoad {
    /// The least and the greatest at the fast corner, and then at the slow one.
    delay: Option<[String; 4]>,
    res: Option<String>,
    #[serde(alias = "in_cap")]
    cap: Option<String>,
}

impl StoredLoad {
    fn switch(&self) -> Result<Switch, Error> {
        let number = |text: Option<&String>| {
            let unreadable = |_| Error::Unexpected(format!("the database has the number {text:?}"));
            text.map_or(Ok(0.0), |text| text.parse().map_err(unreadable))
        };
        let delay = |at: usize| number(self.delay.as_ref().map(|delays| &delays[at]));
        Ok(Switch {
            is_buffered: self.delay.is_some(),
            ns: [delay(2)?, delay(3)?],
            ohms: number(self.res.as_ref())?,
            femtofarads: number(self.cap.as_ref())?,
        })
    }
}

impl TileType {
    fn new(stored: StoredType) -> Result<TileType, Error> {
        let mut tile = TileType::default();
        for (name, load) in stored.wires {
            let Switch { ohms, femtofarads, .. } =
                load.map(|load| load.switch()).transpose()?.unwrap_or_default();
            tile.wires.insert(name, Wire { ohms, femtofarads, continuations: Vec::new() });
        }
        for pip in stored.pips.into_values() {
            if pip.is_directional == "0" {
                let backwards = tile.switches.entry(pip.src_wire.clone()).or_default();
                backwards.insert(pip.dst_wire.clone(), pip.dst_to_src.switch()?);
            }
            let forwards = tile.switches.entry(pip.dst_wire).or_default();
            forwards.insert(pip.src_wire, pip.src_to_dst.switch()?);
        }
        Ok(tile)
    }
}

impl Interconnect {
    pub fn read(database: &Database) -> Result<Interconnect, Error> {
        let (mut types, mut numbers, mut type_at) = (Vec::new(), HashMap::new(), HashMap::new());
        for tile in database.tiles.values() {
            let kind = tile.kind.as_str();
            if !numbers.contains_key(kind) {
                numbers.insert(kind, types.len());
                types.push(TileType::new(database.json(&format!("tile_type_{kind}.json"))?)?);
            }
            type_at.insert((tile.grid_x, tile.grid_y), numbers[kind]);
        }
        let joints: Vec<StoredJoint> =
            database.json(&format!("{}/tileconn.json", database.device))?;
        for StoredJoint { grid_deltas: (dx, dy), tile_types, wire_pairs } in joints {
            let [Some(&near), Some(&far)] = tile_types.map(|it| numbers.get(it.as_str())) else {
                continue;
            };
            let mut join = |from: usize, name: &String, offset, tile_type, wire: &String| {
                let continuation = Continuation { offset, tile_type, wire: wire.clone() };
                types[from].wires.entry(name.clone()).or_default().continuations.push(continuation);
            };
            for [here, there] in &wire_pairs {
                join(near, here, (dx, dy), far, there);
                join(far, there, (-dx, -dy), near, here);
            }
        }
        Ok(Interconnect { types, type_at })
    }

    /// The node that a tile's wire is a piece of. A wire inside a site is a node of its own.
    pub fn node<'a>(&'a self, position: Position, wire: &'a str) -> Node<'a> {
        let mut node = Node { pieces: vec![(position, wire)], ..Node::default() };
        let mut next = 0;
        while let Some(&((x, y), name)) = node.pieces.get(next) {
            next += 1;
            let Some(wire) = self.tile((x, y)).and_then(|tile| tile.wires.get(name)) else {
                continue;
            };
            node.ohms += wire.ohms;
            node.femtofarads += wire.femtofarads;
            for Continuation { offset: (dx, dy), tile_type, wire } in &wire.continuations {
                let piece = ((x + dx, y + dy), wire.as_str());
                if self.type_at.get(&piece.0) == Some(tile_type) && !node.pieces.contains(&piece) {
                    node.pieces.push(piece);
                }
            }
        }
        node
    }

    pub fn switch(&self, position: Position, to: &str, from: &str) -> Option<Switch> {
        self.tile(position)?.switches.get(to)?.get(from).copied()
    }

    fn tile(&self, position: Position) -> Option<&TileType> {
        self.type_at.get(&position).map(|&number| &self.types[number])
    }
}
