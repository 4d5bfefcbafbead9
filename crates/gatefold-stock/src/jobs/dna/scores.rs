//! Turns the totals of `dna` into its result rows and its plot.

use std::rc::Rc;

use super::sample::Sample;
use crate::plot::{Marks, Plot, Series};
use crate::sheet::{Datum, DatumKind, Sheet};

/// Roughly how many points fit across the plot.
const POINTS: u64 = 800;
/// More sequences than this are drawn end to end, as one line.
const MAX_LINES: usize = 6;

/// The k-mers of one block, and how many of them the reference has.
pub(super) struct Hits {
    /// The index of the sequence's file, and the sequence's index in that file.
    pub sequence: (u32, u32),
    pub block: u64,
    pub kmers: u32,
    pub found: u32,
}

impl Hits {
    /// The number of the block's k-mers that the reference lacks.
    fn score(&self) -> u32 {
        self.kmers.saturating_sub(self.found)
    }
}

/// The sample and its blocks' hits, in the sample's order. A block with no k-mers may have no
/// entry.
pub(super) struct Scores {
    pub sample: Sample,
    pub hits: Vec<Hits>,
}

impl Scores {
    pub fn sheet(self, input_bytes: u64) -> Sheet {
        let (plot, size) = (self.plot(), self.sample.bases_per_block);
        let mut hits = self.hits.into_iter().peekable();
        let sequences = self.sample.files.into_iter().zip(0..).flat_map(|(file, input)| {
            let name = Rc::<str>::from(file.name);
            let numbered = file.sequences.into_iter().zip(0..);
            numbered.map(move |(sequence, row)| Rc::new((name.clone(), (input, row), sequence)))
        });
        let blocks = sequences.flat_map(move |placed| {
            (0..placed.2.bases.div_ceil(size)).map(move |block| (placed.clone(), block))
        });
        let rows = blocks.map(move |(placed, block)| {
            let (file, id, sequence) = &*placed;
            let found = hits.next_if(|next| (next.sequence, next.block) == (*id, block));
            let (kmers, score) = found.map_or((0, 0), |found| (found.kmers, found.score()));
            vec![
                Datum::Text(file.to_string()),
                Datum::Text(sequence.name.clone()),
                Datum::Int((block * size).into()),
                Datum::Int(((block + 1) * size).min(sequence.bases).into()),
                Datum::Int(kmers.into()),
                Datum::Int(score.into()),
            ]
        });
        let columns = ["file", "sequence", "start", "end", "kmers", "score"];
        let kinds = [&[DatumKind::Text; 2][..], &[DatumKind::Int; 4]].concat();
        Sheet::of(&columns, &kinds, rows, input_bytes, plot)
    }

    fn plot(&self) -> Plot {
        let joined = self.sample.sequences().count() > MAX_LINES;
        let mut lines: Vec<(String, Vec<u32>)> = Vec::new();
        let mut hits = self.hits.iter().peekable();
        for (id, sequence) in self.sample.sequences() {
            if !joined || lines.is_empty() {
                lines
                    .push((if joined { String::new() } else { sequence.name.clone() }, Vec::new()));
            }
            let line = lines.len() - 1;
            lines[line].1.extend((0..self.sample.blocks(sequence)).map(|block| {
                let here = |next: &&Hits| (next.sequence, next.block) == (id, block);
                hits.next_if(here).map_or(0, Hits::score)
            }));
        }
        let longest = lines.iter().map(|(_, scores)| scores.len() as u64).max().unwrap_or(0);
        let step = longest.div_ceil(POINTS).max(1);
        let series = |(name, scores): (String, Vec<u32>)| -> Series {
            let point = |(bin, scores): (u64, &[u32])| {
                let middle = (bin * step) as f64 + scores.len() as f64 / 2.0;
                let sum: f64 = scores.iter().copied().map(f64::from).sum();
                (middle * self.sample.bases_per_block as f64, sum / scores.len() as f64)
            };
            (name, (0..).zip(scores.chunks(step as usize)).map(point).collect())
        };
        let x_label = if joined { "position, with the sequences end to end" } else { "position" };
        let y_label =
            if step == 1 { "score".into() } else { format!("mean score of {step} blocks") };
        let marks = Marks::Lines(lines.into_iter().map(series).collect());
        Plot::new("K-mers that the reference lacks", x_label, &y_label, marks)
    }
}
