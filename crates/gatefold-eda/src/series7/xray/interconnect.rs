//! The chip's wires and switches, with their resistance, capacitance and delay.
//!
//! The database cuts each piece of metal at the edges of tiles. All the pieces together are a *node*.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::Database;
use crate::Error;
use crate::series7::netlist::Position;

pub(in crate::series7) type NodeId = u32;

pub(in crate::series7) struct Interconnect {
    pub types: Vec<TileType>,
    pub tiles: Vec<TileWires>,
    /// The load of each node.
    pub loads: Vec<Load>,
    tile_at: HashMap<Position, usize>,
    /// The node of every wire of every tile, one tile after another.
    nodes: Vec<NodeId>,
}

pub(in crate::series7) struct TileWires {
    pub position: Position,
    /// Its index in [`Interconnect::types`].
    pub kind: usize,
    first_wire: usize,
}

#[derive(Default)]
pub(in crate::series7) struct TileType {
    pub name: String,
    pub wires: Vec<Wire>,
    numbers: HashMap<String, usize>,
}

#[derive(Default)]
pub(in crate::series7) struct Wire {
    pub name: String,
    load: Load,
    /// The switches that read it, each with the number of the wire that it drives.
    pub switches: Vec<(usize, Switch)>,
}

#[derive(Clone, Copy, Default)]
pub(in crate::series7) struct Load {
    pub ohms: f32,
    pub femtofarads: f32,
}

/// A programmable connection. One without a buffer passes its load on to its own driver.
#[derive(Clone, Copy, Default)]
pub(in crate::series7) struct Switch {
    pub is_buffered: bool,
    /// Whether it stands for a way through a site, such as through a spare look-up table.
    pub crosses_site: bool,
    /// The least and the greatest delay with no load, at the slow corner.
    pub ns: [f64; 2],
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
    wires: BTreeMap<String, Option<StoredLoad>>,
    pips: BTreeMap<String, StoredPip>,
}

#[derive(Deserialize)]
struct StoredPip {
    src_wire: String,
    dst_wire: String,
    is_directional: String,
    is_pseudo: String,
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
    fn switch(&self, crosses_site: bool) -> Result<Switch, Error> {
        let number = |text: Option<&String>| {
            let unreadable = |_| Error::Unexpected(format!("the database has the number {text:?}"));
            text.map_or(Ok(0.0), |text| text.parse().map_err(unreadable))
        };
        let delay = |at: usize| number(self.delay.as_ref().map(|delays| &delays[at]));
        Ok(Switch {
            is_buffered: self.delay.is_some(),
            crosses_site,
            ns: [delay(2)?, delay(3)?],
            ohms: number(self.res.as_ref())?,
            femtofarads: number(self.cap.as_ref())?,
        })
    }
}

impl TileType {
    fn read(database: &Database, name: &str) -> Result<TileType, Error> {
        let stored: StoredType = database.json(&format!("tile_type_{name}.json"))?;
        let mut tile = TileType { name: name.to_owned(), ..TileType::default() };
        for (name, load) in stored.wires {
            let Switch { ohms, femtofarads, .. } =
                load.map(|load| load.switch(false)).transpose()?.unwrap_or_default();
            let wire = tile.add(&name);
            tile.wires[wire].load = Load { ohms: ohms as f32, femtofarads: femtofarads as f32 };
        }
        for pip in stored.pips.into_values() {
            let (from, to) = (tile.add(&pip.src_wire), tile.add(&pip.dst_wire));
            let crosses_site = pip.is_pseudo == "1";
            tile.wires[from].switches.push((to, pip.src_to_dst.switch(crosses_site)?));
            if pip.is_directional == "0" {
                tile.wires[to].switches.push((from, pip.dst_to_src.switch(crosses_site)?));
            }
        }
        Ok(tile)
    }

    /// The number of a wire, which may be new.
    fn add(&mut self, name: &str) -> usize {
        *self.numbers.entry(name.to_owned()).or_insert_with(|| {
            self.wires.push(Wire { name: name.to_owned(), ..Wire::default() });
            self.wires.len() - 1
        })
    }
}

impl Interconnect {
    pub fn read(database: &Database) -> Result<Interconnect, Error> {
        let kinds = database.tiles.values().map(|it| ((it.grid_x, it.grid_y), it.kind.as_str()));
        let (mut types, mut tiles, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        let mut first_wire = 0;
        for (position, name) in BTreeMap::from_iter(kinds) {
            if !numbers.contains_key(name) {
                numbers.insert(name, types.len());
                types.push(TileType::read(database, name)?);
            }
            tiles.push(TileWires { position, kind: numbers[name], first_wire });
            first_wire += types[numbers[name]].wires.len();
        }
        let tile_at = tiles.iter().enumerate().map(|(at, tile)| (tile.position, at)).collect();
        let nodes = (0..first_wire as NodeId).collect();
        let mut chip = Interconnect { types, tiles, loads: Vec::new(), tile_at, nodes };
        let joints: Vec<StoredJoint> =
            database.json(&format!("{}/tileconn.json", database.device))?;
        for joint in &joints {
            if let [Some(&near), Some(&far)] =
                joint.tile_types.each_ref().map(|it| numbers.get(&**it))
            {
                chip.join(joint, near, far);
            }
        }
        chip.number_nodes();
        Ok(chip)
    }

    /// Merges the wires of every two tiles that a joint applies to. Until the nodes have their
    /// numbers, each wire points at an earlier wire of its node, or else at itself.
    fn join(&mut self, joint: &StoredJoint, near: usize, far: usize) {
        let number = |kind: usize, name| self.types[kind].numbers.get(name).copied();
        let pairs =
            joint.wire_pairs.iter().filter_map(|[a, b]| number(near, a).zip(number(far, b)));
        let (pairs, (dx, dy)) = (Vec::from_iter(pairs), joint.grid_deltas);
        for here in self.tiles.iter().filter(|tile| tile.kind == near) {
            let there = self.tile_at.get(&(here.position.0 + dx, here.position.1 + dy));
            let Some(there) = there.map(|&at| &self.tiles[at]).filter(|it| it.kind == far) else {
                continue;
            };
            for (a, b) in &pairs {
                let [a, b] = [here.first_wire + a, there.first_wire + b].map(|mut wire| {
                    while self.nodes[wire] as usize != wire {
                        wire = self.nodes[wire] as usize;
                    }
                    wire
                });
                self.nodes[a.max(b)] = a.min(b) as NodeId;
            }
        }
    }

    fn number_nodes(&mut self) {
        let wires = self.tiles.iter().flat_map(|tile| &self.types[tile.kind].wires);
        for (at, wire) in wires.enumerate() {
            let earlier = self.nodes[at] as usize;
            if earlier == at {
                self.nodes[at] = self.loads.len() as NodeId;
                self.loads.push(Load::default());
            }
            self.nodes[at] = self.nodes[earlier];
            let load = &mut self.loads[self.nodes[at] as usize];
            load.ohms += wire.load.ohms;
            load.femtofarads += wire.load.femtofarads;
        }
    }

    /// The node of each wire of the tile with this index.
    pub fn nodes_of(&self, tile: usize) -> &[NodeId] {
        let TileWires { kind, first_wire, .. } = self.tiles[tile];
        &self.nodes[first_wire..][..self.types[kind].wires.len()]
    }

    /// The type of the tile at a position.
    pub fn type_at(&self, position: Position) -> Option<&TileType> {
        Some(&self.types[self.tiles[*self.tile_at.get(&position)?].kind])
    }

    /// The node that a tile's wire is a piece of. A wire inside a site has none.
    pub fn node(&self, position: Position, wire: &str) -> Option<NodeId> {
        let number = *self.type_at(position)?.numbers.get(wire)?;
        Some(self.nodes_of(self.tile_at[&position])[number])
    }

    pub fn switch(&self, position: Position, to: &str, from: &str) -> Option<Switch> {
        let tile = self.type_at(position)?;
        let (to, from) = (tile.numbers.get(to)?, &tile.wires[*tile.numbers.get(from)?]);
        from.switches.iter().find(|(wire, _)| wire == to).map(|&(_, switch)| switch)
    }
}
