//! Runs a job whose keys follow the input's order, such as one that emits rows.
//!
//! The pairs of each series of chunks are sorted alone, which seldom moves any, and are then appended to
//! those of the series before it. So nothing is merged.

use gatefold_ir::{MapInput, Origin};
use gatefold_tools::in_order;

use crate::{Counts, Error, Pass, Totals};

impl Pass<'_> {
    /// The same as [`Pass::run_series`], if every key of a chunk comes after those of the chunk before
    /// it. With `numbers_chunks`, each chunk starts at [`Origin::of_part`].
    pub fn run_in_order<C: Send, E: Send>(
        &self,
        series: impl Iterator<Item = Vec<C>> + Send,
        decode: impl Fn(C) -> Result<MapInput, E> + Sync,
        numbers_chunks: bool,
    ) -> Result<(Totals, Counts), Error<E>> {
        let (memories, threads) =
            (self.program.memories(self.table), self.allowance.threads.max(1));
        let map = |(): &mut (), chunks: Vec<(C, u32)>| {
            let runs = self.runs();
            let mut pipeline = self.pipeline(&runs, &memories, threads);
            for (chunk, number) in chunks {
                let mut input = decode(chunk).map_err(Error::Input)?;
                if numbers_chunks {
                    *input.start_mut() = Origin::of_part(number);
                }
                pipeline.map_input(input).map_err(Error::Fault)?;
                pipeline.end_chunk();
            }
            pipeline.flush();
            let counts = pipeline.counts();
            drop(pipeline);
            Ok((Totals::of(&runs)?, counts))
        };
        let (mut totals, mut counts) = (Totals::of(&self.runs())?, Counts::default());
        let append = |mapped: Result<(Totals, Counts), Error<E>>| {
            let (later, more) = mapped?;
            totals.append(later);
            counts = [counts, more].into_iter().sum();
            Ok::<_, Error<E>>(())
        };
        let mut numbers = 0..;
        let numbered = series.map(move |chunks| chunks.into_iter().zip(&mut numbers).collect());
        in_order(threads, numbered, || (), map, append)?;
        Ok((totals, counts))
    }
}
