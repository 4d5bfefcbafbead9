//! The jobs that a separate mapper and reducer run.
//!
//! A reducer's rows are the pairs of a mapper as they lie on the worker's output stream, and its `map` only
//! passes them on. So every back end runs it as it runs any job on rows.

use crate::{Builder, Job, Layout, Op, Splitter, Type, Value};

impl Job {
    /// Returns the job for a mapper that has no combiner. Its `reduce` just returns the second
    /// operand, and so needs no hardware.
    pub fn without_reduce(&self) -> Job {
        let mut newer = Builder::default();
        let both: Vec<Value> = self.reduce.inputs.iter().map(|&ty| newer.input(ty)).collect();
        Job { reduce: newer.finish(both[self.accumulator.len()..].to_vec()), ..self.clone() }
    }

    /// Returns the job that reduces this job's pair entries, which are padded to beats of
    /// `bus_bytes`. The result is not valid if an entry is larger than a row may be.
    pub fn reducer(&self, bus_bytes: usize) -> Job {
        let pair = [&self.key[..], &self.accumulator].concat();
        // An entry begins with its tag.
        let entry_bytes = 1 + Layout::packed(&pair).bytes;
        let padding = vec![Type::U8; entry_bytes.next_multiple_of(bus_bytes) - entry_bytes];
        let row = [&[Type::U8][..], &pair, &padding].concat();
        let mut map = Builder::default();
        let leaves: Vec<Value> = row.iter().map(|&ty| map.input(ty)).collect();
        let always = map.truth(true);
        map.add(Op::Emit(always, leaves[1..][..pair.len()].to_vec()), Type::BOOL);
        Job {
            splitter: Splitter::Rows(row),
            wants_origin: false,
            tables: Vec::new(),
            map: map.finish(Vec::new()),
            ..self.clone()
        }
    }
}
