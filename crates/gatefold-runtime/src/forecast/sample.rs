//! Reads the start of a run's input.

use anyhow::{Context, Result, bail};

use super::timed;
use crate::backend::{Piece, SplitCutter};
use crate::options::Usage;
use crate::prepared::{Finishing, Input};

/// This fills the largest tables many times over, and takes a fraction of a second to map.
const SAMPLE_BYTES: u64 = 8 << 20;

#[derive(Default)]
pub struct Sample {
    pub pieces: Vec<Piece>,
    /// The size of the input that they were made from, after any decompression.
    pub source_bytes: u64,
    /// How many times as large the whole input is.
    pub scale: f64,
    /// The CPU time that reading and parsing took.
    pub seconds: f64,
}

/// Ends the reading of the input early.
#[derive(Debug, thiserror::Error)]
#[error("the sample is complete")]
struct Enough;

impl Sample {
    pub fn of(input: &mut Input, finishing: &mut Finishing, cutter: SplitCutter) -> Result<Sample> {
        let (mut sample, mut cutter) = (Sample::default(), Some(cutter));
        let outcome = input.read(finishing, &mut |feed| {
            let Sample { pieces, source_bytes, seconds, .. } = &mut sample;
            let chunks = std::iter::from_fn(|| {
                let chunk = (*source_bytes < SAMPLE_BYTES).then(|| feed.chunks.next())??;
                *source_bytes += chunk.source_bytes() as u64;
                Some(chunk)
            });
            let keep = |piece| {
                pieces.push(piece);
                Ok(())
            };
            let cutter = cutter.take().context("the input was fed twice")?;
            let read;
            (read, *seconds) = timed(|| cutter.for_each_piece(1, chunks, keep));
            read?;
            sample.scale = match feed.progress {
                _ if sample.source_bytes < SAMPLE_BYTES => 1.0,
                Some(progress) => {
                    let why =
                        "a forecast needs the size of the input, so name files and not a pipe";
                    let total = progress.total().context(Usage(why.to_owned()))?;
                    (total as f64 / progress.done().max(1) as f64).max(1.0)
                }
                None => {
                    let rest: u64 = feed.chunks.map(|chunk| chunk.source_bytes() as u64).sum();
                    1.0 + rest as f64 / sample.source_bytes as f64
                }
            };
            bail!(Enough)
        });
        outcome.or_else(|error| error.downcast().map(|Enough| ())).map(|()| sample)
    }
}
