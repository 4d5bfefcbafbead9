//! Lays a worker's blocks out from top to bottom, so that one drawing suits any screen.
//!
//! Side paths run left of the blocks. Streams' widths and a run's stalls stand to their right.

use serde::Serialize;

use super::blocks::{Block, Part, Rail};
use super::run::Limit;

const WIDTH: f64 = 380.0;
const LEFT: f64 = 24.0;
const BLOCK_WIDTH: f64 = 264.0;
const PADDING: f64 = 10.0;
const TITLE_HEIGHT: f64 = 24.0;
const STREAM_HEIGHT: f64 = 24.0;
const WIDEST_UNIT: f64 = 52.0;

#[derive(Serialize)]
pub(super) struct Diagram {
    width: f64,
    height: f64,
    left: f64,
    block_width: f64,
    blocks: Vec<Placed>,
    /// SVG paths, which are empty where there is no such rail.
    keys: String,
    long_words: String,
}

/// All that is in it is measured from its top left corner, and drawn by SVG paths.
#[derive(Default, Serialize)]
struct Placed {
    kind: &'static str,
    title: String,
    limits: Vec<Limit>,
    top: f64,
    height: f64,
    /// Each line, with its baseline.
    texts: Vec<(f64, String)>,
    units: String,
    rams: String,
    fan: String,
    arrows: String,
    streams: (u32, u32),
}

impl Diagram {
    pub fn new(blocks: Vec<Block>) -> Diagram {
        let rails: Vec<Option<Rail>> = blocks.iter().map(|block| block.rail).collect();
        let mut top = 2.0;
        let stacked = |block| {
            let placed = Placed::new(block, top);
            top += placed.height + STREAM_HEIGHT;
            placed
        };
        let blocks: Vec<Placed> = blocks.into_iter().map(stacked).collect();
        let rail = |rail: Rail, x: f64| {
            let stops = blocks.iter().zip(&rails).filter(|(_, on)| **on == Some(rail));
            let stops: Vec<f64> = stops.map(|(block, _)| block.top + 14.0).collect();
            let legs = stops.windows(2).map(|leg| {
                let (from, to) = (leg[0], leg[1]);
                format!("M{x} {from}V{to}H{LEFT}m-5 -3l5 3l-5 3")
            });
            stops.first().map(|y| format!("M{LEFT} {y}H{x}")).into_iter().chain(legs).collect()
        };
        let (keys, long_words) = (rail(Rail::Keys, 3.0), rail(Rail::LongWords, 12.0));
        let height = top - STREAM_HEIGHT + 8.0;
        Diagram {
            width: WIDTH,
            height,
            left: LEFT,
            block_width: BLOCK_WIDTH,
            blocks,
            keys,
            long_words,
        }
    }
}

impl Placed {
    fn new(Block { kind, title, parts, streams, limits, .. }: Block, top: f64) -> Placed {
        let mut placed = Placed { kind, title, limits, top, streams, ..Placed::default() };
        let mut y = TITLE_HEIGHT;
        for part in parts {
            y += placed.draw(part, y);
        }
        placed.height = y + 5.0;
        let arrow =
            |x| format!("M{x:.1} {}v{}m-2.5 -5l2.5 5l2.5 -5", placed.height, STREAM_HEIGHT - 1.0);
        placed.arrows = centres(streams.0).map(arrow).collect();
        placed
    }

    /// Returns the part's height.
    fn draw(&mut self, part: Part, y: f64) -> f64 {
        match part {
            Part::Text(text) => {
                self.texts.push((y + 11.0, text));
                17.0
            }
            Part::Units(count) => {
                self.units.extend(centres(count).map(|x| cell(x, x, count, y + 3.0, 14.0)));
                21.0
            }
            Part::Rams(lanes) => {
                let centres: Vec<f64> = centres(lanes).collect();
                let ram = |pair: &[f64]| cell(pair[0], pair[pair.len() - 1], lanes, y, 9.0);
                self.rams.extend(centres.chunks(2).map(ram));
                13.0
            }
            Part::Fan(1, 1) => 0.0,
            Part::Fan(from, to) => {
                let wire = |a: f64, b: f64| format!("M{a:.0} {}L{b:.0} {}", y + 3.0, y + 25.0);
                self.fan.extend(centres(from).flat_map(|a| centres(to).map(move |b| wire(a, b))));
                26.0
            }
        }
    }
}

fn pitch(count: u32) -> f64 {
    ((BLOCK_WIDTH - 2.0 * PADDING) / f64::from(count)).min(WIDEST_UNIT)
}

/// Where so many streams or units stand, side by side.
fn centres(count: u32) -> impl Iterator<Item = f64> {
    let offset = move |number| f64::from(number) - f64::from(count - 1) / 2.0;
    (0..count).map(move |number| BLOCK_WIDTH / 2.0 + offset(number) * pitch(count))
}

/// A box that covers the units from one centre to another, in a row of `count`.
fn cell(first: f64, last: f64, count: u32, y: f64, height: f64) -> String {
    let margin = 0.4 * pitch(count);
    format!("M{:.1} {y}H{:.1}v{height}H{:.1}z", first - margin, last + margin, first - margin)
}
