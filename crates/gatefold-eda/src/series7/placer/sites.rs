//! The chip's slices, block RAMs and DSPs.

use std::collections::BTreeMap;

use crate::series7::geometry::Point;
use crate::series7::xray::Database;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Slice,
    /// A slice whose look-up tables can be a RAM.
    MemorySlice,
    BlockRam,
    Dsp,
}

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Slice, Kind::MemorySlice, Kind::BlockRam, Kind::Dsp];

    /// Whether a site of this kind can take what needs the other kind.
    pub fn serves_as(self, needed: Kind) -> bool {
        self == needed || (self, needed) == (Kind::MemorySlice, Kind::Slice)
    }
}

pub(super) struct Site {
    /// As nextpnr calls it, such as `X57Y30/SLICE_X1Y0`.
    pub name: String,
    pub kind: Kind,
    pub point: Point,
    /// Whether a carry chain or a cascade of DSPs can go on from it to the next site in the list.
    pub leads_on: bool,
}

pub(super) struct Sites {
    /// Column by column, each from the bottom up.
    pub all: Vec<Site>,
    /// The first point beyond them all.
    pub end: Point,
    /// The sites at each point, column by column.
    grid: Vec<Vec<usize>>,
}

impl Sites {
    pub fn new(database: &Database) -> Sites {
        let mut columns = BTreeMap::new();
        for (name, tile) in &database.tiles {
            let Some(Point { x, y }) = Point::of_tile(name) else { continue };
            let slices = |first| [(first, "SLICE_X0Y0", 0, 0), (Kind::Slice, "SLICE_X1Y0", 1, 0)];
            // A tile of block RAMs or DSPs is five rows high.
            let pair = |kind, lower, upper| [(kind, lower, 0, 1), (kind, upper, 0, 3)];
            let sites = match tile.kind.as_str() {
                "CLBLL_L" | "CLBLL_R" => slices(Kind::Slice),
                "CLBLM_L" | "CLBLM_R" => slices(Kind::MemorySlice),
                "BRAM_L" | "BRAM_R" => pair(Kind::BlockRam, "RAMB18_X0Y0", "RAMB18_X0Y1"),
                "DSP_L" | "DSP_R" => pair(Kind::Dsp, "DSP48_X0Y0", "DSP48_X0Y1"),
                _ => continue,
            };
            for (kind, name, side, rise) in sites {
                let name = format!("X{}Y{}/{name}", tile.grid_x, tile.grid_y);
                let site = Site { name, kind, point: Point { x, y: y + rise }, leads_on: false };
                columns.insert((x, side, y + rise), site);
            }
        }
        let mut all = Vec::from_iter(columns.into_values());
        for at in 1..all.len() {
            let (below, above) = (all[at - 1].point, all[at].point);
            let reach = if all[at].kind.serves_as(Kind::Slice) { 1 } else { 3 };
            all[at - 1].leads_on = below.x == above.x && (1..=reach).contains(&(above.y - below.y));
        }
        let beyond = |axis: fn(&Site) -> i16| all.iter().map(axis).max().unwrap_or(0) + 1;
        let end = Point { x: beyond(|it| it.point.x), y: beyond(|it| it.point.y) };
        let mut grid = vec![Vec::new(); end.x as usize * end.y as usize];
        for (at, Site { point, .. }) in all.iter().enumerate() {
            grid[point.x as usize * end.y as usize + point.y as usize].push(at);
        }
        Sites { all, end, grid }
    }

    pub fn at(&self, Point { x, y }: Point) -> &[usize] {
        match (0..self.end.x).contains(&x) && (0..self.end.y).contains(&y) {
            true => &self.grid[x as usize * self.end.y as usize + y as usize],
            false => &[],
        }
    }

    /// All the sites, in rings around a point.
    pub fn around(&self, Point { x, y }: Point) -> impl Iterator<Item = usize> {
        let ring = move |radius: i16| {
            (-radius..=radius).flat_map(move |dx| {
                let dy = radius - dx.abs();
                let both = [y + dy, y - dy].map(|y| Point { x: x + dx, y });
                both.into_iter().take(if dy == 0 { 1 } else { 2 })
            })
        };
        (0..self.end.x + self.end.y).flat_map(ring).flat_map(|point| self.at(point)).copied()
    }

    /// Whether this many sites from the first form one column of a kind.
    pub fn is_column(&self, first: usize, height: usize, kind: Kind) -> bool {
        self.all.get(first..first + height).is_some_and(|column| {
            column.iter().all(|site| site.kind.serves_as(kind))
                && column[..height - 1].iter().all(|site| site.leads_on)
        })
    }
}
