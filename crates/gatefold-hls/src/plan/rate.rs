//! The cycles that each stage of a worker spends on a workload. The stages overlap, so the slowest
//! sets the rate.

use super::model::{FRAME_BYTES, Model};
use super::workload::Workload;
use crate::blueprint::MAX_AES_UNITS;
use crate::sealed::BLOCK_BYTES;
use crate::{Records, Role};

/// A frame's header and tag.
pub(super) const FRAME_EXTRA_BYTES: f64 = 32.0;
/// What an opener or a sealer spends on a frame besides its text, in blocks of AES and in cycles.
/// They are fitted to simulations with 1, 4, 7 and 14 units.
const FRAME_EXTRA_BLOCKS: f64 = 3.0;
const FRAME_EXTRA_CYCLES: f64 = 34.0;
/// The tag, the length and the offset before a piece of a long word.
const TEXT_HEADER_BYTES: f64 = 8.0;

/// A stage that can limit the rate. A clear worker's stages have the names of its stall counters.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Input,
    Open,
    Split,
    Map,
    Shuffle,
    Reduce,
    Output,
    Partition,
    Seal,
}

impl Stage {
    pub fn name(self) -> &'static str {
        ["input", "open", "split", "map", "shuffle", "reduce", "output", "partition", "seal"]
            [self as usize]
    }
}

impl Model {
    /// The output bytes for `words` long words with `bytes` bytes in all. Each beat of the lanes
    /// that holds part of such a word, or its end, becomes one entry.
    pub fn text_bytes(&self, words: f64, bytes: f64) -> f64 {
        let beat = self.lane_bytes * f64::from(self.sizes.sizing.lanes);
        let entry = ((TEXT_HEADER_BYTES + beat) / self.bus_bytes()).ceil() * self.bus_bytes();
        (words + bytes / beat) * entry
    }

    /// The worker's stages, from the input on, with their cycles.
    pub fn stages(&self, work: &Workload) -> Vec<(Stage, f64)> {
        let sizing = self.sizes.sizing;
        let framing = if self.sealed { 1.0 + FRAME_EXTRA_BYTES / FRAME_BYTES } else { 1.0 };
        let beats = work.bytes / (self.lane_bytes * f64::from(sizing.lanes));
        let [entries, output_bytes] = [1.0, work.padding]
            .map(|padding| work.evictions * self.entry_bytes * padding + work.text_bytes);
        // A row with texts takes many beats, but reaches the lane only with its last.
        let has_texts = matches!(self.records, Records::TextRows { .. });
        let (split, beats) = (beats, if has_texts { work.records } else { beats });
        let cipher = |bytes: f64, units| bytes / FRAME_BYTES * frame_cycles(units);
        let stages = [
            (Stage::Input, Some(work.bytes * framing / self.bus_bytes())),
            (Stage::Open, self.sealed.then(|| cipher(work.bytes, sizing.open_units))),
            (Stage::Split, Some(split)),
            (
                Stage::Map,
                Some(
                    beats * (f64::from(sizing.initiation_interval) + self.extra_emits(work, beats)),
                ),
            ),
            (Stage::Shuffle, (!sizing.private_banks).then(|| self.shuffle(work))),
            (Stage::Reduce, Some(self.reduce(work, beats))),
            (Stage::Output, Some(output_bytes.max(entries) * framing / self.bus_bytes())),
            (Stage::Partition, self.prf_cycles().map(|cycles| cycles * work.evictions)),
            (Stage::Seal, self.sealed.then(|| cipher(output_bytes, sizing.seal_units))),
        ];
        stages.into_iter().filter_map(|(stage, cycles)| Some((stage, cycles?))).collect()
    }

    /// The slowest stage in flushing full tables, and its cycles. It is `None` unless pairs leave
    /// through AES or PRF units.
    pub fn flush(&self, work: &Workload) -> Option<(Stage, f64)> {
        let evictions = f64::from(self.sizes.sizing.banks * self.sizes.sizing.bank_entries);
        (self.sealed || self.key_cycles.is_some())
            .then(|| self.bottleneck(&work.flush_of(evictions)))
    }

    /// The slowest stage, or the first of several, and its cycles.
    pub fn bottleneck(&self, work: &Workload) -> (Stage, f64) {
        let slower =
            |a: (Stage, f64), b: (Stage, f64)| if b.1 > a.1 * (1.0 + 1e-9) { b } else { a };
        self.stages(work).into_iter().fold((Stage::Input, 0.0), slower)
    }

    /// A lane sends one pair a cycle, and all lanes wait for the one with the most pairs. This is
    /// the expected number of its pairs beyond the first, if conditional emits are reached at
    /// random.
    fn extra_emits(&self, work: &Workload, beats: f64) -> f64 {
        if self.sizes.sizing.private_banks || work.records == 0.0 {
            return 0.0;
        }
        let (unconditional, conditional) =
            (f64::from(self.unconditional_emits), self.emits - self.unconditional_emits);
        let reached = (work.pairs / work.records - unconditional) / f64::from(conditional.max(1));
        let reached = reached.clamp(1e-9, 1.0 - 1e-9);
        let lanes = f64::from(self.sizes.sizing.lanes);
        let full = (work.records / (beats * lanes)).min(1.0);
        // Given the chance that one record has at most n pairs, the chance that some lane has more.
        let exceeded = |at_most: f64| 1.0 - (1.0 - full * (1.0 - at_most.min(1.0))).powf(lanes);
        let mut extra = (unconditional - 1.0).max(0.0) * exceeded(0.0);
        let (mut log_chance, mut at_most) = (f64::from(conditional) * (1.0 - reached).ln(), 0.0);
        for more in (0..conditional).map(f64::from) {
            at_most += log_chance.exp();
            extra += if unconditional + more >= 1.0 { exceeded(at_most) } else { 0.0 };
            log_chance +=
                ((f64::from(conditional) - more) / (more + 1.0) * reached / (1.0 - reached)).ln();
        }
        extra
    }

    /// The share of all pairs that goes to the bank of the commonest key.
    fn busiest_bank(&self, work: &Workload) -> f64 {
        work.commonest + (1.0 - work.commonest) / f64::from(self.sizes.sizing.banks)
    }

    /// Lanes that want the same bank wait for each other, as processors do for interleaved memory.
    /// The formula for that is Baskett and Smith's (1976).
    fn shuffle(&self, work: &Workload) -> f64 {
        let [lanes, banks] = [self.sizes.sizing.lanes, self.sizes.sizing.banks].map(f64::from);
        let sum = lanes + banks - 0.5;
        let pairs_a_cycle = sum - (sum * sum - 2.0 * lanes * banks).sqrt();
        work.pairs * self.busiest_bank(work).max(1.0 / pairs_a_cycle)
    }

    /// A pair waits while one for the same slot is in a pipelined `reduce`.
    fn reduce(&self, work: &Workload, beats: f64) -> f64 {
        let (sizing, latency) = (self.sizes.sizing, self.reduce_latency);
        let banks = f64::from(sizing.banks);
        let wait = |same_slot: f64| {
            let same_slot = (same_slot + 1.0 / f64::from(sizing.bank_entries)).min(1.0);
            let near = same_slot * (latency + 1.0) / 2.0;
            latency * near / (near + 1.0 - same_slot)
        };
        if sizing.private_banks {
            // One bank that waits holds up them all.
            let busy = (work.pairs / (beats * banks).max(1e-9)).min(1.0);
            beats * (1.0 + wait(1.0 - (1.0 - busy * busy * work.repeats).powf(banks)))
        } else {
            work.pairs * self.busiest_bank(work) * (1.0 + wait(work.repeats * banks))
        }
    }

    fn prf_cycles(&self) -> Option<f64> {
        let Role::Mapper(mapping) = self.sizes.role else { return None };
        Some(self.key_cycles? / f64::from(mapping.prf_units.count()))
    }
}

/// The cycles in which this many AES units open or seal a full frame.
pub fn frame_cycles(units: u32) -> f64 {
    let blocks = FRAME_BYTES / f64::from(BLOCK_BYTES) + FRAME_EXTRA_BLOCKS;
    blocks * f64::from(MAX_AES_UNITS) / f64::from(units) + FRAME_EXTRA_CYCLES
}
