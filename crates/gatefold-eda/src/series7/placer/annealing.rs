//! Improves a layout by simulated annealing: it tries random swaps, and keeps those that lower the
//! cost, and at first also many that raise it a little.

use super::Connections;
use super::cost::Cost;
use super::layout::{Layout, Spot};
use super::pieces::Shape;
use super::sites::Kind;
use crate::series7::geometry::Point;
use crate::series7::timing::Timing;

/// The temperature, in the unit of the cost, falls from the first of these to the second.
const HOT: f32 = 14.0;
const COLD: f32 = 0.7;
/// It falls in this many steps. In each, the design is timed again, and every piece has some tries.
const STEPS: usize = 150;
const TRIES: usize = 8;
/// A slice that takes in more signals than this costs extra, as they crowd its switch box.
const EASY_INPUTS: u8 = 16;
/// The share of the swaps that take a piece towards something that it is connected to.
const DIRECTED_SHARE: f32 = 0.3;
/// The share of the swaps of a table or a register that move all of its slice.
const SLICE_SHARE: f32 = 0.04;
/// How far a swap may go is steered so that about this share is kept.
const KEPT_SHARE: f32 = 0.2;
/// The columns of block RAMs and DSPs are so far apart that their swaps go this much further.
const BLOCK_REACH: i16 = 14;

#[derive(Clone, Copy)]
enum Swap {
    Slots(Spot, Spot),
    Columns((usize, usize, usize)),
}

struct Annealer<'a, 'b> {
    layout: &'b mut Layout<'a>,
    cost: Cost<'b>,
    rng: &'b mut fastrand::Rng,
    /// The pieces that the swap in hand moves.
    moved: Vec<usize>,
}

pub(super) fn anneal(
    layout: &mut Layout,
    connections: &Connections,
    timing: &mut Timing,
    rng: &mut fastrand::Rng,
) {
    let points = Vec::from_iter(layout.spots.iter().map(|spot| layout.sites.all[spot.site].point));
    let (pieces, cost) = (points.len(), Cost::new(connections, points, layout.sites.end));
    let mut annealer = Annealer { layout, cost, rng, moved: Vec::new() };
    let mut reach = 6.0_f32;
    for step in 0..=STEPS {
        annealer.cost.update(timing);
        let temperature = HOT * (COLD / HOT).powf(step as f32 / STEPS as f32);
        let (mut tried, mut kept) = (0, 0);
        for piece in (0..TRIES).flat_map(|_| 0..pieces) {
            if let Some(swap) = annealer.propose(piece, reach.round() as i16) {
                tried += 1;
                kept += usize::from(annealer.attempt(swap, temperature));
            }
        }
        reach = (reach * (1.0 - KEPT_SHARE + kept as f32 / tried.max(1) as f32)).clamp(2.0, 12.0);
    }
}

impl Annealer<'_, '_> {
    /// A random swap that moves a piece and leaves the layout sound, if the first guess gives one.
    fn propose(&mut self, piece: usize, reach: i16) -> Option<Swap> {
        let (from, shape) = (self.layout.spots[piece], self.layout.pieces[piece].shape);
        let here = self.cost.points[piece];
        let (centre, reach) = match self.rng.f32() < DIRECTED_SHARE {
            true => {
                // A longer leap could use up more slack than a path has, before it is timed again.
                let to = self.cost.neighbour(piece, self.rng)?;
                let towards = |from: i16, to: i16| to.clamp(from - 2 * reach, from + 2 * reach);
                (Point { x: towards(here.x, to.x), y: towards(here.y, to.y) }, 1)
            }
            false => (here, reach),
        };
        let is_block = !shape.kind().serves_as(Kind::Slice);
        let (reach, guesses) = if is_block { (reach + BLOCK_REACH, 100) } else { (reach, 2) };
        let site = (0..guesses).find_map(|_| {
            let [dx, dy] = [reach, reach + reach / 2].map(|most| self.rng.i16(-most..=most));
            let sites = self.layout.sites;
            let site = *self.rng.choice(sites.at(Point { x: centre.x + dx, y: centre.y + dy }))?;
            sites.all[site].kind.serves_as(shape.kind()).then_some(site)
        })?;
        if matches!(shape, Shape::Whole(_)) || self.rng.f32() < SLICE_SHARE {
            return self.layout.swappable_columns(from.site, site).map(Swap::Columns);
        }
        let to = Spot { site, slot: self.rng.usize(shape.slots()) };
        self.layout.can_swap(from, to).then_some(Swap::Slots(from, to))
    }

    /// Makes a swap, and takes it back if it costs too much. Returns whether it stays.
    fn attempt(&mut self, swap: Swap, temperature: f32) -> bool {
        self.moved.clear();
        match swap {
            Swap::Slots(a, b) => {
                self.moved.extend([a, b].into_iter().filter_map(|spot| self.layout.piece_at(spot)));
            }
            Swap::Columns((a, b, height)) => {
                let sites = (a..a + height).chain(b..b + height);
                self.moved.extend(sites.flat_map(|site| self.layout.pieces_in(site)));
            }
        }
        let before = self.cost(swap);
        self.apply(swap);
        let is_kept = self.cost(swap) - before <= -temperature * self.rng.f32().ln();
        if !is_kept {
            self.apply(swap);
        }
        is_kept
    }

    /// The part of the cost that a swap can change.
    fn cost(&self, swap: Swap) -> f32 {
        let crowding = |spot: Spot| {
            let excess = f32::from(self.layout.inputs(spot.site).saturating_sub(EASY_INPUTS));
            excess * excess / 2.0
        };
        let nets: f32 = self.moved.iter().map(|&piece| self.cost.of(piece)).sum();
        nets + if let Swap::Slots(a, b) = swap { crowding(a) + crowding(b) } else { 0.0 }
    }

    /// Doing a swap twice undoes it.
    fn apply(&mut self, swap: Swap) {
        match swap {
            Swap::Slots(a, b) => self.layout.swap(a, b),
            Swap::Columns(columns) => self.layout.swap_columns(columns),
        }
        for &piece in &self.moved {
            self.cost.points[piece] = self.layout.sites.all[self.layout.spots[piece].site].point;
        }
    }
}
