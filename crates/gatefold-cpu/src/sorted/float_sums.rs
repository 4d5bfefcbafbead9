//! Merges the entries of each key that differ only in the windows of its float sums.
//!
//! The windows are the last leaves of a key, so those entries are neighbours.

use std::io;

use gatefold_ir::float::{ExactSum, FloatSum};
use gatefold_ir::{Field, Interpreter, Job, Layout, word};

use super::order::Entry;
use super::run::Run;
use super::{Batch, StoredBatch, Totals};

/// Bits that stand in for two partial sums, so that the result of `reduce` shows which it included.
const EARLIER: u128 = 1;
const LATER: u128 = 2;

impl Totals {
    /// Leaves one entry for each of the job's own keys. In it, the first limb of each sum holds the
    /// rounded total and any other is zero, as the job's `finalize` expects.
    pub fn with_rounded_sums(mut self, job: &Job, sums: &[FloatSum]) -> io::Result<Totals> {
        if sums.is_empty() {
            return Ok(self);
        }
        let (entry_bytes, word_offsets) = (self.run.entry_bytes, self.order().word_offsets.clone());
        let mut group = Group::new(job, sums);
        // The last entry of `merged` is that of the open group.
        let mut merged = Batch::new(entry_bytes);
        for batch in std::mem::replace(&mut self.run, Run::new(entry_bytes)).into_batches() {
            let batch = batch?;
            for entry in batch.entries() {
                if let Some(last) = merged.entries.rchunks_exact(entry_bytes).next()
                    && group.have_one_key((last, &merged), (entry, &batch), &word_offsets)
                {
                    group.add(entry);
                    continue;
                }
                group.close(&mut merged);
                if merged.bytes() >= self.memory.batch_bytes() {
                    let full = std::mem::replace(&mut merged, Batch::new(entry_bytes));
                    self.run.push(StoredBatch::new(&full, &self.memory)?);
                }
                merged.adopt(entry, &batch, &word_offsets);
                group.open(entry);
            }
        }
        group.close(&mut merged);
        self.run.push(StoredBatch::new(&merged, &self.memory)?);
        Ok(self)
    }
}

/// The entries of one key so far.
struct Group<'a> {
    /// The leaves of the job's own key.
    key: Vec<Field>,
    accumulator: Vec<Field>,
    /// Each sum, with the leaf of its window and its total.
    sums: Vec<(FloatSum, Field, ExactSum)>,
    reduce: Interpreter<'a>,
    /// The group's accumulator, whose limbs mean nothing.
    leaves: Vec<u128>,
}

impl<'a> Group<'a> {
    fn new(job: &'a Job, sums: &[FloatSum]) -> Group<'a> {
        let mut key =
            Layout::native(&job.key).followed_by(&Layout::native(&job.accumulator)).fields;
        let accumulator = key.split_off(job.key.len());
        let windows = key.split_off(job.key.len() - sums.len());
        let start = |(&sum, window): (&FloatSum, _)| (sum, window, ExactSum::new(sum.format));
        let sums = sums.iter().zip(windows).map(start).collect();
        Group { key, accumulator, sums, reduce: Interpreter::new(&job.reduce), leaves: Vec::new() }
    }

    fn have_one_key(&self, a: Entry, b: Entry, word_offsets: &[usize]) -> bool {
        self.key.iter().all(|field| {
            let leaf = field.offset..field.offset + word::HEAD_BYTES;
            match word_offsets.contains(&field.offset) {
                true => a.1.word(&a.0[leaf.clone()]) == b.1.word(&b.0[leaf]),
                false => field.read(a.0) == field.read(b.0),
            }
        })
    }

    fn open(&mut self, entry: &[u8]) {
        self.leaves.clear();
        self.leaves.extend(self.accumulator.iter().map(|field| field.read(entry)));
        for (sum, window, total) in &mut self.sums {
            total.clear();
            total.add(window.read(entry) as u32, &self.leaves[sum.leaf..]);
        }
    }

    /// A sum may be under a condition, so `reduce` decides which side's terms stay in it.
    fn add(&mut self, entry: &[u8]) {
        let later = Vec::from_iter(self.accumulator.iter().map(|field| field.read(entry)));
        let mut arguments = [&self.leaves[..], &later].concat();
        for (sum, ..) in &self.sums {
            (arguments[sum.leaf], arguments[later.len() + sum.leaf]) = (EARLIER, LATER);
        }
        self.leaves.copy_from_slice(self.reduce.call(&arguments).expect("`reduce` cannot fault"));
        for (sum, window, total) in &mut self.sums {
            if self.leaves[sum.leaf] & EARLIER == 0 {
                total.clear();
            }
            if self.leaves[sum.leaf] & LATER != 0 {
                total.add(window.read(entry) as u32, &later[sum.leaf..]);
            }
        }
    }

    /// Writes the group's accumulator over the last entry, if there is one.
    fn close(&mut self, merged: &mut Batch) {
        let Some(entry) = merged.entries.rchunks_exact_mut(merged.entry_bytes).next() else {
            return;
        };
        for (sum, _, total) in &self.sums {
            self.leaves[sum.leaf..][..sum.format.limbs().len()].fill(0);
            self.leaves[sum.leaf] = total.rounded().into();
        }
        self.accumulator
            .iter()
            .zip(&self.leaves)
            .for_each(|(field, &leaf)| field.write(entry, leaf));
    }
}
