//! Groups a packed netlist's cells into the *pieces* that the placer moves.
//!
//! The groups are such that a slice is sound whenever its flip-flops share their enable and their reset.
//! Each quarter of a slice takes one look-up table with a flip-flop that it drives, and one more
//! flip-flop, which gets the quarter's bypass pin. Carry logic and LUT RAMs take whole slices.

use std::collections::{BTreeMap, HashMap};

use super::sites::Kind;
use crate::Error;
use crate::series7::netlist::{Cell, Direction, NetId, Netlist, QUARTERS};
use crate::series7::timing::Timing;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// A look-up table, perhaps with a flip-flop.
    Table,
    /// A flip-flop alone.
    Register,
    /// All of a site.
    Whole(Kind),
}

impl Shape {
    /// The kind of site that it needs.
    pub fn kind(self) -> Kind {
        if let Shape::Whole(kind) = self { kind } else { Kind::Slice }
    }
}

pub(super) struct Piece<'a> {
    pub shape: Shape,
    /// Each cell's name, and its element of the site. That lacks the quarter unless the piece is whole.
    pub cells: Vec<(&'a str, String)>,
    /// A number for the enable and the reset of its flip-flops, or 0 if it has none.
    pub control: u32,
    /// How many signals come in for its data.
    pub inputs: u8,
    /// Whether the next piece in the list must be in the site above.
    pub leads_on: bool,
}

pub(super) struct Pieces<'a> {
    pub all: Vec<Piece<'a>>,
    /// The index of each cell's piece.
    pub of: HashMap<&'a str, usize>,
    netlist: &'a Netlist,
    drivers: HashMap<NetId, (&'a str, &'a str)>,
}

impl<'a> Pieces<'a> {
    pub fn new(netlist: &'a Netlist, timing: &Timing<'a>) -> Result<Pieces<'a>, Error> {
        let drivers = timing.signals.iter().map(|it| (it.net, (it.cell, it.port))).collect();
        let mut pieces = Pieces { all: Vec::new(), of: HashMap::new(), netlist, drivers };
        pieces.add_chains("CARRY4", "CIN", Kind::Slice)?;
        pieces.add_chains("DSP48E1_DSP48E1", "PCIN0", Kind::Dsp)?;
        pieces.add_memories()?;
        for (name, _) in pieces.cells("RAMB18E1_RAMB18E1") {
            pieces.add(Shape::Whole(Kind::BlockRam), vec![(name, "RAMB18E1".to_owned())]);
        }
        for (name, cell) in pieces.cells("SLICE_LUTX") {
            if !pieces.of.contains_key(name) {
                let at = pieces.add(Shape::Table, vec![(name, "6LUT".to_owned())]);
                pieces.all[at].inputs = cell.pins(Direction::Input).count() as u8;
            }
        }
        pieces.add_flip_flops();
        Ok(pieces)
    }

    fn cells(&self, kind: &'static str) -> impl Iterator<Item = (&'a str, &'a Cell)> + use<'a> {
        let all = self.netlist.cells.iter().map(|(name, cell)| (name.as_str(), cell));
        all.filter(move |(_, cell)| cell.kind == kind)
    }

    /// The cell and the output that drive an input.
    fn driver(&self, cell: &Cell, port: &str) -> Option<(&'a str, &'a str)> {
        self.drivers.get(&cell.net(port)?).copied()
    }

    fn add(&mut self, shape: Shape, cells: Vec<(&'a str, String)>) -> usize {
        self.of.extend(cells.iter().map(|&(name, _)| (name, self.all.len())));
        self.all.push(Piece { shape, cells, control: 0, inputs: 0, leads_on: false });
        self.all.len() - 1
    }

    /// Adds the cells of a kind, each after the one that drives its dedicated input `link`.
    fn add_chains(&mut self, cells: &'static str, link: &str, kind: Kind) -> Result<(), Error> {
        let (mut firsts, mut next) = (Vec::new(), HashMap::new());
        for (name, cell) in self.cells(cells) {
            match self.driver(cell, link) {
                None => firsts.push(name),
                Some((below, _)) if next.insert(below, name).is_none() => {}
                Some((below, _)) => {
                    return Err(Error::Unexpected(format!("{below} has two chains")));
                }
            }
        }
        let chain = |first| std::iter::successors(Some(first), |name| next.get(name).copied());
        for name in firsts.into_iter().flat_map(chain) {
            let cell = &self.netlist.cells[name];
            let mut cells = vec![(name, cell.primitive().to_owned())];
            // The packer has given each bit of carry logic two tables of its own.
            for (bit, quarter) in QUARTERS.iter().enumerate().filter(|_| kind == Kind::Slice) {
                for (port, table) in [("S", "6LUT"), ("DI", "5LUT")] {
                    let driver = self.driver(cell, &format!("{port}{bit}"));
                    cells.extend(driver.map(|(name, _)| (name, format!("{quarter}{table}"))));
                }
            }
            let at = self.add(Shape::Whole(kind), cells);
            self.all[at].leads_on = next.contains_key(name);
        }
        Ok(())
    }

    /// The packer names the tables of a RAM for their quarter, as in `items.0.3/DPR2_1`.
    fn add_memories(&mut self) -> Result<(), Error> {
        let mut memories = BTreeMap::<&str, Vec<_>>::new();
        for (name, cell) in self.cells("SLICE_LUTX").filter(|(_, cell)| !cell.is_logic()) {
            let parts = name.rsplit_once("/DPR").and_then(|(memory, part)| {
                Some((memory, QUARTERS.get(part.get(..1)?.parse::<usize>().ok()?)?, part))
            });
            let unknown = || Error::Unexpected(format!("{name} is a {}", cell.primitive()));
            let (memory, quarter, part) = parts.ok_or_else(unknown)?;
            let table = if part.ends_with("_0") { "5LUT" } else { "6LUT" };
            memories.entry(memory).or_default().push((name, format!("{quarter}{table}")));
        }
        for cells in memories.into_values() {
            self.add(Shape::Whole(Kind::MemorySlice), cells);
        }
        Ok(())
    }

    /// Each flip-flop joins the piece that drives it, if that has room.
    fn add_flip_flops(&mut self) {
        let mut controls = HashMap::new();
        for (name, cell) in self.cells("SLICE_FFX") {
            let next = controls.len() as u32 + 1;
            let control = *controls.entry([cell.net("CE"), cell.net("SR")]).or_insert(next);
            let at = match self.beside_driver(cell, control) {
                Some((at, element)) => {
                    self.all[at].cells.push((name, element));
                    self.of.insert(name, at);
                    at
                }
                None => {
                    let at = self.add(Shape::Register, vec![(name, "FF".to_owned())]);
                    self.all[at].inputs = 1;
                    at
                }
            };
            self.all[at].control = control;
        }
    }

    /// The piece and the element where a flip-flop would get its data without leaving the slice.
    fn beside_driver(&self, flip_flop: &Cell, control: u32) -> Option<(usize, String)> {
        let (driver, port) = self.driver(flip_flop, "D")?;
        let at = *self.of.get(driver)?;
        let piece = &self.all[at];
        let (_, element) = piece.cells.iter().find(|(name, _)| *name == driver)?;
        let quarter = match element.as_str() {
            "CARRY4" => QUARTERS.get(port.strip_prefix('O')?.parse::<usize>().ok()?)?,
            table => table.strip_suffix("LUT")?.trim_end_matches(['5', '6']),
        };
        let element = format!("{quarter}FF");
        let is_free = piece.cells.iter().all(|(_, taken)| *taken != element);
        (is_free && [0, control].contains(&piece.control)).then_some((at, element))
    }
}
