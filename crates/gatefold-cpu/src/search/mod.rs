//! Finds the records of a job on matches: at each offset of a text, the longest pattern that starts
//! there.
//!
//! No one method suits all patterns and texts, so there are three, and `race` chooses among them.
//!
//! | Method | For | Time for each byte |
//! |---|---|---|
//! | `skipper` | A few patterns that seldom match | The least |
//! | `automaton` | Up to about 100,000 words | The same on any text, while its table is in the cache |
//! | `dictionary` | Any number of patterns | Little if they are long, and seldom match |

mod automaton;
mod dictionary;
mod method;
mod race;
mod skipper;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use gatefold_ir::{Origin, PatternList, Records};

use self::automaton::Automaton;
use self::dictionary::Dictionary;
use self::method::{BLOCK_OFFSETS, Found, Method};
use self::race::Race;
use self::skipper::Skipper;
use crate::shape::Shape;
use crate::split;

/// About how many bytes of records are made at a time: few enough to stay in the nearest cache.
const BLOCK_BYTES: usize = 16 << 10;
/// The size of [`gatefold_ir::PatternShape::LEAVES`], packed.
const MATCH_BYTES: usize = 8;

/// A job's patterns, which all threads share.
pub(crate) struct Search {
    patterns: Arc<PatternList>,
    width: usize,
    /// They are built when first needed, as a thread beside a worker only folds pairs.
    methods: OnceLock<Vec<Box<dyn Method>>>,
}

impl Search {
    pub(crate) fn new(patterns: PatternList, width: usize) -> Search {
        Search { patterns: Arc::new(patterns), width, methods: OnceLock::new() }
    }

    /// The methods that are worth trying, of which there is one at least.
    fn methods(&self) -> &[Box<dyn Method>] {
        self.methods.get_or_init(|| {
            let other: Box<dyn Method> = match Skipper::new(&self.patterns) {
                Some(skipper) => Box::new(skipper),
                None => Box::new(Dictionary::new(self.patterns.clone())),
            };
            let automaton =
                Automaton::new(&self.patterns).map(|it| Box::new(it) as Box<dyn Method>);
            automaton.into_iter().chain([other]).collect()
        })
    }
}

/// One thread's means of searching.
pub(crate) struct Searcher {
    search: Arc<Search>,
    race: Option<Race>,
    found: Vec<Found>,
    block: Vec<u8>,
}

impl Searcher {
    pub(crate) fn new(search: Arc<Search>) -> Searcher {
        let found = vec![Found::default(); BLOCK_OFFSETS];
        Searcher { search, race: None, found, block: Vec::new() }
    }

    /// Gives `take` the matches in one part of a file as packed records, a block at a time. Returns
    /// how many offsets were searched.
    pub(crate) fn split<E>(
        &mut self,
        shape: &Shape,
        records: &Records,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<usize, E> {
        let Searcher { search, race, found, block } = self;
        let (methods, record_bytes) = (search.methods(), shape.record.bytes);
        let race = race.get_or_insert_with(|| Race::new(methods.len()));
        block.resize(BLOCK_BYTES / record_bytes * record_bytes, 0);
        let (all, mut filled) = (records.windows(search.width), 0);
        for first in (0..all).step_by(BLOCK_OFFSETS) {
            let offsets = BLOCK_OFFSETS.min(all - first);
            let text =
                &records.bytes[first..records.bytes.len().min(first + offsets + search.width - 1)];
            let (method, started) = (race.next(), Instant::now());
            let count = methods[method].find(text, offsets, found);
            race.record(method, started.elapsed().as_secs_f32() / offsets as f32);
            for &Found { offset, pattern } in &found[..count] {
                let pattern = &search.patterns[pattern as usize];
                let (own, rest) = block[filled..].split_at_mut(MATCH_BYTES);
                let leaves = u64::from(pattern.number) | (pattern.bytes.len() as u64) << 32;
                own.copy_from_slice(&leaves.to_le_bytes());
                if record_bytes > MATCH_BYTES {
                    split::write_window(&text[offset as usize..], search.width, rest);
                }
                if shape.has_origin {
                    let offset = records.start.offset + first as u64 + u64::from(offset);
                    let origin = split::packed(Origin { offset, ..records.start });
                    block[filled + record_bytes - origin.len()..][..origin.len()]
                        .copy_from_slice(&origin);
                }
                filled += record_bytes;
                if filled == block.len() {
                    take(block)?;
                    filled = 0;
                }
            }
        }
        take(&block[..filled])?;
        Ok(all)
    }
}
