//! The rows and the picture of `dna`.

use std::sync::Arc;

use crate::{Datum, Marks, Plot, Series, Sheet};

/// About how many points the picture has room for.
const POINTS: u64 = 800;
/// More sequences than this are drawn end to end, as one line.
const MOST_LINES: usize = 6;

/// A sequence of the sample.
pub(super) struct Sequence {
    /// Its file's number, and its own in that file.
    pub id: (u32, u32),
    pub file: Arc<str>,
    pub name: String,
    pub bases: u64,
}

/// The k-mers of one block, and how many of them the reference has.
pub(super) struct Tally {
    pub sequence: (u32, u32),
    pub block: u64,
    pub kmers: u32,
    pub found: u32,
}

impl Tally {
    fn score(&self) -> u32 {
        self.kmers.saturating_sub(self.found)
    }
}

/// Both lists are in order. A block with no k-mers may have no tally.
pub(super) struct Scores {
    pub block: u64,
    pub sequences: Vec<Sequence>,
    pub tallies: Vec<Tally>,
}

impl Scores {
    pub fn sheet(self, input_bytes: u64) -> Sheet {
        let (plot, size) = (self.plot(), self.block);
        let mut tallies = self.tallies.into_iter().peekable();
        let blocks = self.sequences.into_iter().map(Arc::new).flat_map(move |sequence| {
            (0..sequence.bases.div_ceil(size)).map(move |block| (sequence.clone(), block))
        });
        let rows = blocks.map(move |(sequence, block)| {
            let tally = tallies.next_if(|next| (next.sequence, next.block) == (sequence.id, block));
            let (kmers, score) = tally.map_or((0, 0), |tally| (tally.kmers, tally.score()));
            vec![
                Datum::Text(sequence.file.to_string()),
                Datum::Text(sequence.name.clone()),
                Datum::Int((block * size).into()),
                Datum::Int(((block + 1) * size).min(sequence.bases).into()),
                Datum::Int(kmers.into()),
                Datum::Int(score.into()),
            ]
        });
        Sheet::of(&["file", "sequence", "start", "end", "kmers", "score"], rows, input_bytes, plot)
    }

    fn plot(&self) -> Plot {
        let joined = self.sequences.len() > MOST_LINES;
        let mut lines: Vec<(String, Vec<u32>)> = Vec::new();
        let mut tallies = self.tallies.iter().peekable();
        for sequence in &self.sequences {
            if !joined || lines.is_empty() {
                lines
                    .push((if joined { String::new() } else { sequence.name.clone() }, Vec::new()));
            }
            let line = lines.len() - 1;
            lines[line].1.extend((0..sequence.bases.div_ceil(self.block)).map(|block| {
                let here = |next: &&Tally| (next.sequence, next.block) == (sequence.id, block);
                tallies.next_if(here).map_or(0, Tally::score)
            }));
        }
        let longest = lines.iter().map(|(_, scores)| scores.len() as u64).max().unwrap_or(0);
        let step = longest.div_ceil(POINTS).max(1);
        let series = |(name, scores): (String, Vec<u32>)| -> Series {
            let point = |(bin, scores): (u64, &[u32])| {
                let middle = (bin * step) as f64 + scores.len() as f64 / 2.0;
                let sum: f64 = scores.iter().copied().map(f64::from).sum();
                (middle * self.block as f64, sum / scores.len() as f64)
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
