//! Searches with an Aho-Corasick automaton, which takes one step for each byte whatever the text.
//!
//! It holds the patterns reversed and reads the text backwards, so its state tells the longest
//! pattern that *starts* at each offset. A step must wait for the load of the step before, so several
//! parts of a block are read in turn.
//!
//! The automata of `aho-corasick` do not serve here. They list every pattern that ends in a state,
//! which for nested patterns takes a hundred times the memory, and are several times slower to build.

use gatefold_ir::PatternList;
use gatefold_ir::limits::WINDOW_BYTES;

use super::method::{BLOCK_OFFSETS, Found, GROUP, Method};

/// The most entries in the table, which then takes 64 MiB.
const MAX_ENTRIES: usize = 1 << 24;
/// How many parts of a block are read in turn.
const LANES: usize = 8;
/// The offsets of a part.
const PART: usize = BLOCK_OFFSETS / LANES;
/// A state is the index at which its row starts, with this bit set if a pattern starts there.
const IS_MATCH: u32 = 1 << 31;

pub(super) struct Automaton {
    /// Each byte's column in the table. Bytes that are in no pattern share one.
    columns: [u16; 256],
    /// A row for each state. The first column has the place of the state's longest pattern, and the
    /// others have the next states.
    table: Vec<u32>,
    /// The length of the longest pattern.
    longest: usize,
}

impl Automaton {
    /// Returns `None` if the table would be too large.
    pub(super) fn new(patterns: &PatternList) -> Option<Automaton> {
        const OTHER_BYTES: u16 = 1;
        let (mut columns, mut width) = ([OTHER_BYTES; 256], 2);
        for &byte in patterns.iter().flat_map(|pattern| &pattern.bytes) {
            if columns[usize::from(byte)] == OTHER_BYTES {
                columns[usize::from(byte)] = width as u16;
                width += 1;
            }
        }
        // Patterns that end alike share states, but seldom more than three quarters of them.
        let most_entries = (patterns.lengths().sum::<usize>() + 1) * width;
        if most_entries > 4 * MAX_ENTRIES {
            return None;
        }
        let mut table = Vec::with_capacity(most_entries.min(MAX_ENTRIES));
        table.resize(width, 0);
        // States are added in the order of their depth, which keeps the busy ones close together.
        let mut automaton = Automaton { columns, table, longest: 0 };
        let mut unfinished = Vec::from_iter((0..patterns.len()).map(|place| (place, 0)));
        while !unfinished.is_empty() {
            automaton.deepen(patterns, width, &mut unfinished)?;
        }
        Some(automaton)
    }

    /// Adds the states for one more byte of each pattern in `unfinished`, which has their places and
    /// their rows so far. Returns `None` if the table gets too large.
    fn deepen(
        &mut self,
        patterns: &PatternList,
        width: usize,
        unfinished: &mut Vec<(usize, usize)>,
    ) -> Option<()> {
        let (first_new, table) = (self.table.len(), &mut self.table);
        // A new state starts as a copy of its fallback, the state for its longest proper suffix.
        // That is where its transition has led until now.
        let (mut fallbacks, mut finished) = (Vec::new(), Vec::new());
        self.longest += 1;
        unfinished.retain_mut(|(place, row)| {
            let bytes = &patterns[*place].bytes;
            let column = self.columns[usize::from(bytes[bytes.len() - self.longest])];
            let next = &mut table[*row + usize::from(column)];
            if row_of(*next) < first_new {
                let new = first_new + fallbacks.len() * width;
                fallbacks.push(row_of(*next));
                *next = new as u32 | *next & IS_MATCH;
            }
            *row = row_of(*next);
            if bytes.len() == self.longest {
                *next |= IS_MATCH;
                finished.push((*place, *row));
            }
            bytes.len() > self.longest
        });
        if first_new + fallbacks.len() * width > MAX_ENTRIES {
            return None;
        }
        fallbacks.into_iter().for_each(|row| table.extend_from_within(row..row + width));
        finished.into_iter().for_each(|(place, row)| table[row] = place as u32);
        Some(())
    }

    /// Reads `N` parts of `length` bytes backwards, each of which starts `PART` bytes after the one
    /// before, and writes the state at every offset.
    ///
    /// Where parts overlap, the later part writes last, and it has seen all the bytes that matter.
    fn read<const N: usize>(&self, text: &[u8], length: usize, states: &mut [u32]) {
        let (table, span) = (&self.table[..], (N - 1) * PART + 1);
        let mut lanes = [0; N];
        for (text, at) in text.windows(span).zip(0..length).rev() {
            let states = &mut states[at..][..span];
            for (lane, state) in lanes.iter_mut().enumerate() {
                let column = self.columns[usize::from(text[lane * PART])];
                *state = table[row_of(*state) + usize::from(column)];
                states[lane * PART] = *state;
            }
        }
    }
}

fn row_of(state: u32) -> usize {
    (state & !IS_MATCH) as usize
}

impl Method for Automaton {
    fn find(&self, text: &[u8], offsets: usize, found: &mut [Found]) -> usize {
        let mut states = [0; BLOCK_OFFSETS + WINDOW_BYTES];
        let beyond = self.longest.saturating_sub(1);
        if text.len() >= BLOCK_OFFSETS + beyond {
            self.read::<LANES>(text, PART + beyond, &mut states);
        } else {
            self.read::<1>(text, text.len(), &mut states);
        }
        states[offsets..].fill(0);
        let mut count = 0;
        let groups = states[..offsets.next_multiple_of(GROUP)].as_chunks::<GROUP>().0;
        for (first, group) in (0..).step_by(GROUP).zip(groups) {
            if group.iter().fold(0, |any, state| any | state) & IS_MATCH == 0 {
                continue;
            }
            // A branch for each offset would often be mispredicted.
            for (offset, &state) in (first..).zip(group) {
                found[count].offset = offset;
                count += usize::from(state & IS_MATCH != 0);
            }
        }
        for found in &mut found[..count] {
            found.pattern = self.table[row_of(states[found.offset as usize])];
        }
        count
    }
}
