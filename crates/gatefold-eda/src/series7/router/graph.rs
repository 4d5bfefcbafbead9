//! The part of the chip's interconnect that the router may use, in a form that is quick to search.

use std::collections::HashMap;
use std::ops::Range;

use super::pins::tile_wire;
use crate::Error;
use crate::series7::geometry::Point;
use crate::series7::netlist::{Cell, Position, split_tile};
use crate::series7::xray::{Database, Interconnect, NodeId, Segbits, Switch, TileType};

/// How the names start of the tiles that data may pass, besides the switch boxes.
const OTHER_TILES: [&str; 5] = ["CLBL", "BRAM_", "DSP_", "INT_INTERFACE", "PSS"];
/// How the names start of a switch box's wires that lead only to pins at that box or the next.
const LOCAL_WIRES: [&str; 6] = ["IMUX", "BYP", "FAN", "CTRL", "GFAN", "CLK"];
/// Parts of the names of wires that are left to nextpnr, or that a RAM would need a mode for.
const BARRED_WIRES: [&str; 4] = ["GCLK", "CASCIN", "DSP_GND", "DSP_VCC"];
/// What a switch usually has to charge, which is the input of one more.
const USUAL_FEMTOFARADS: f64 = 9.0;

/// A switch that the router may use, in a type of tile.
pub(super) struct Edge {
    pub to: u16,
    pub is_local: bool,
    /// Its usual delay.
    pub ns: f32,
    from: u16,
    /// Its index among the switches that read that wire.
    switch: u16,
}

/// One switch of the chip.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub tile: u32,
    /// Its index in [`Graph::edges`].
    pub edge: u32,
}

/// The switches that read a node in one tile.
#[derive(Clone)]
pub(super) struct Exit {
    pub tile: u32,
    /// Those that lead to local wires come last.
    pub edges: Range<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// The corners of the rectangle of switch boxes that it leads into, or that it is a local wire of.
    pub span: Option<(Point, Point)>,
    pub is_local: bool,
    exit_count: u8,
    first_exit: u32,
}

impl Node {
    pub fn has_exits(&self) -> bool {
        self.exit_count > 0
    }

    /// How far it ends from a point. A site's own output is as good as there.
    pub fn distance(&self, to: Point) -> usize {
        self.span.map_or(0, |(least, most)| {
            to.distance(Point { x: to.x.clamp(least.x, most.x), y: to.y.clamp(least.y, most.y) })
        })
    }
}

#[derive(Clone, Copy)]
enum Feeders {
    None,
    One(Step),
    Many,
}

pub(in crate::series7) struct Graph<'a> {
    pub(super) chip: &'a Interconnect,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    /// The point of each tile that is a switch box.
    pub(super) points: Vec<Option<Point>>,
    pub(super) switch_boxes: HashMap<Point, Position>,
    exits: Vec<Exit>,
    feeders: Vec<Feeders>,
}

fn is_switch_box(tile: &TileType) -> bool {
    ["INT_L", "INT_R"].contains(&tile.name.as_str())
}

fn is_local(tile: &TileType, wire: usize) -> bool {
    is_switch_box(tile) && LOCAL_WIRES.iter().any(|start| tile.wires[wire].name.starts_with(start))
}

/// What a type of tile has for one of its wires.
#[derive(Clone, Default)]
struct WireEdges {
    is_local: bool,
    leaving: Range<u32>,
    arriving: Vec<u32>,
}

impl<'a> Graph<'a> {
    pub fn new(database: &Database, chip: &'a Interconnect) -> Result<Graph<'a>, Error> {
        let mut graph = Graph {
            chip,
            nodes: vec![Node::default(); chip.loads.len()],
            edges: Vec::new(),
            points: Vec::new(),
            switch_boxes: HashMap::new(),
            exits: Vec::new(),
            feeders: vec![Feeders::None; chip.loads.len()],
        };
        let types = chip.types.iter().map(|tile| graph.add_edges(database, tile));
        let types = types.collect::<Result<Vec<_>, _>>()?;
        let mut exits = Vec::new();
        for (at, tile) in chip.tiles.iter().enumerate() {
            let point = Point::of_tile(database.tile_at(tile.position)?.0);
            let point = point.filter(|_| is_switch_box(&chip.types[tile.kind]));
            graph.points.push(point);
            graph.switch_boxes.extend(point.map(|point| (point, tile.position)));
            for (wire, &node) in types[tile.kind].iter().zip(chip.nodes_of(at)) {
                graph.add_wire(at as u32, point, wire, node as usize);
                if !wire.leaving.is_empty() {
                    exits.push((node, Exit { tile: at as u32, edges: wire.leaving.clone() }));
                }
            }
        }
        // A search ends in a switch box, as there is only one way from there to a pin.
        exits.retain(|(node, exit)| {
            !graph.nodes[*node as usize].is_local || graph.points[exit.tile as usize].is_some()
        });
        exits.sort_unstable_by_key(|(node, exit)| (*node, exit.tile, exit.edges.start));
        for (at, (node, _)) in exits.iter().enumerate().rev() {
            let node = &mut graph.nodes[*node as usize];
            (node.first_exit, node.exit_count) = (at as u32, node.exit_count + 1);
        }
        graph.exits = exits.into_iter().map(|(_, exit)| exit).collect();
        Ok(graph)
    }

    /// Adds the switches of a type of tile whose bits the database knows.
    fn add_edges(&mut self, database: &Database, tile: &TileType) -> Result<Vec<WireEdges>, Error> {
        if !is_switch_box(tile) && !OTHER_TILES.iter().any(|start| tile.name.starts_with(start)) {
            return Ok(Vec::new());
        }
        let segbits = Segbits::read(database, &tile.name)?;
        let mut wires = vec![WireEdges::default(); tile.wires.len()];
        for (from, wire) in tile.wires.iter().enumerate() {
            let is_barred = BARRED_WIRES.iter().any(|part| wire.name.contains(part));
            let edge = |(at, &(to, switch)): (usize, &(usize, Switch))| {
                segbits.of(&format!("{}.{}", tile.wires[to].name, wire.name), 0)?;
                (!is_barred && !switch.crosses_site).then(|| Edge {
                    to: to as u16,
                    is_local: is_local(tile, to),
                    ns: (switch.ns[1] + switch.ohms * USUAL_FEMTOFARADS * 1e-6) as f32,
                    from: from as u16,
                    switch: at as u16,
                })
            };
            let first = self.edges.len();
            self.edges.extend(wire.switches.iter().enumerate().filter_map(edge));
            self.edges[first..].sort_by_key(|edge| edge.is_local);
            let leaving = first as u32..self.edges.len() as u32;
            leaving
                .clone()
                .for_each(|at| wires[self.edges[at as usize].to as usize].arriving.push(at));
            (wires[from].leaving, wires[from].is_local) = (leaving, is_local(tile, from));
        }
        Ok(wires)
    }

    fn add_wire(&mut self, tile: u32, switch_box: Option<Point>, wire: &WireEdges, node: usize) {
        self.feeders[node] = match (self.feeders[node], &wire.arriving[..]) {
            (known, []) => known,
            (Feeders::None, &[edge]) => Feeders::One(Step { tile, edge }),
            _ => Feeders::Many,
        };
        let node = &mut self.nodes[node];
        node.is_local |= wire.is_local;
        if let Some(at @ Point { x, y }) =
            switch_box.filter(|_| !wire.leaving.is_empty() || wire.is_local)
        {
            let (least, most) = node.span.unwrap_or((at, at));
            let least = Point { x: least.x.min(x), y: least.y.min(y) };
            node.span = Some((least, Point { x: most.x.max(x), y: most.y.max(y) }));
        }
    }

    pub(super) fn exits(&self, node: NodeId) -> &[Exit] {
        let Node { first_exit, exit_count, .. } = self.nodes[node as usize];
        &self.exits[first_exit as usize..][..exit_count.into()]
    }

    /// The node that a switch reads, and the one that it drives.
    pub(super) fn ends(&self, step: Step) -> [NodeId; 2] {
        let (edge, nodes) =
            (&self.edges[step.edge as usize], self.chip.nodes_of(step.tile as usize));
        [nodes[edge.from as usize], nodes[edge.to as usize]]
    }

    pub(super) fn switch(&self, step: Step) -> Switch {
        let (edge, tile) = (&self.edges[step.edge as usize], &self.chip.tiles[step.tile as usize]);
        self.chip.types[tile.kind].wires[edge.from as usize].switches[edge.switch as usize].1
    }

    /// A switch's tile, and the names of the wire that it reads and of the one that it drives.
    pub(super) fn names(&self, step: Step) -> (Position, [&'a str; 2]) {
        let (edge, tile) = (&self.edges[step.edge as usize], &self.chip.tiles[step.tile as usize]);
        let wires = &self.chip.types[tile.kind].wires;
        (tile.position, [edge.from, edge.to].map(|wire| wires[wire as usize].name.as_str()))
    }

    /// The switches that every route to a pin ends with, the last one first.
    pub(super) fn approach(&self, pin: NodeId) -> impl Iterator<Item = Step> {
        let feeder = |node: NodeId| match self.feeders[node as usize] {
            Feeders::One(step) => Some(step),
            _ => None,
        };
        std::iter::successors(feeder(pin), move |&step| feeder(self.ends(step)[0]))
    }

    /// The node where that approach starts.
    pub(super) fn entry(&self, pin: NodeId) -> NodeId {
        self.approach(pin).last().map_or(pin, |step| self.ends(step)[0])
    }

    /// The node at a pin of a placed cell's site.
    pub(super) fn pin(&self, cell: &Cell, pin: &str) -> Option<NodeId> {
        let (tile, _) = split_tile(cell.place().site).ok()?;
        self.chip.node(tile, &tile_wire(self.chip, cell, pin)?)
    }

    /// The switch box that a pin of a placed cell's site comes from or leads to.
    pub fn point_of(&self, cell: &Cell, pin: &str) -> Option<Point> {
        self.point_after(self.entry(self.pin(cell, pin)?))
    }

    /// The first switch box that a node is in or leads to.
    pub(super) fn point_after(&self, node: NodeId) -> Option<Point> {
        let next = |&node: &NodeId| {
            let exit = self.exits(node).first()?;
            Some(self.ends(Step { tile: exit.tile, edge: exit.edges.start })[1])
        };
        let mut onwards = std::iter::successors(Some(node), next);
        onwards.find_map(|node| Some(self.nodes[node as usize].span?.0))
    }

    /// The wires of a tile that start with a prefix and that a switch drives, without that prefix.
    pub fn inputs(&self, tile: Position, prefix: &str) -> impl Iterator<Item = &'a str> {
        let wires = self.chip.type_at(tile).into_iter().flat_map(|it| &it.wires);
        let is_driven = move |name: &str| {
            self.chip.node(tile, name).is_some_and(|node| self.approach(node).next().is_some())
        };
        wires
            .filter(move |it| is_driven(&it.name))
            .filter_map(move |it| it.name.strip_prefix(prefix))
    }
}
