//! The reduce bank. The test plays the kernel, which adds.

use std::collections::{BTreeMap, VecDeque};

use crate::bench::{Bench, Source};

const SLOTS: u32 = 4;

struct Bank {
    bench: Bench,
    kernel: VecDeque<u64>,
    out: Vec<(u8, u64)>,
    evictions: usize,
}

impl Bank {
    fn new(latency: u32) -> Bank {
        let parameters = [("ACC_BITS", 24), ("DEPTH", SLOTS), ("LATENCY", latency)];
        let bench = Bench::new("gf_reduce_bank", &parameters);
        Bank { bench, kernel: vec![0; latency as usize].into(), out: Vec::new(), evictions: 0 }
    }

    fn cycle(&mut self, source: &mut Source<[u8; 2]>) {
        let bench = &mut self.bench;
        let stored = if bench.is("hit_o") { bench.get("stored_o") } else { 0 };
        self.kernel.push_back(stored + bench.get("value_o"));
        bench.set("result_i", self.kernel.pop_front().unwrap());
        let (valid, pair) = source.offer(bench);
        bench.set("in_valid_i", valid);
        bench.set_bytes("in_pair_i", &pair);
        bench.push_back("out");
        bench.settle();
        source.answer(bench.is("in_ready_o"));
        let pair = bench.get("out_pair_o");
        self.out.extend(bench.leaves("out").then_some((pair as u8, pair >> 8)));
        self.evictions += usize::from(bench.is("evicted_o"));
        bench.tick();
        bench.set("flush_i", false);
    }

    /// Runs a task, checks its sums, and returns how many pairs came out.
    fn task(&mut self, pairs: &[[u8; 2]]) -> usize {
        let mut source = Source::new(pairs.iter().copied());
        while !source.is_empty() || self.bench.is("busy_o") {
            self.cycle(&mut source);
        }
        let evicted = self.out.len();
        self.bench.set("flush_i", true);
        self.cycle(&mut source);
        while self.bench.is("busy_o") {
            self.cycle(&mut source);
        }
        assert_eq!(std::mem::take(&mut self.evictions), evicted);
        let count = self.out.len();
        assert!(count <= evicted + SLOTS as usize);
        assert_eq!(sums(self.out.drain(..)), sums(pairs.iter().map(|&[k, v]| (k, v.into()))));
        count
    }
}

fn sums(pairs: impl Iterator<Item = (u8, u64)>) -> BTreeMap<u8, u64> {
    let mut sums = BTreeMap::new();
    pairs.for_each(|(key, value)| *sums.entry(key).or_default() += value);
    sums
}

#[test]
fn bank_folds_evicts_and_flushes() {
    for latency in [0, 1, 4] {
        let mut bank = Bank::new(latency);
        assert_eq!(bank.task(&[]), 0);
        for keys in [2, 4, 6, 255] {
            let random = &mut bank.bench.random;
            let pairs: Vec<_> = (0..3000).map(|_| [random.u8(..keys), random.u8(..)]).collect();
            let out = bank.task(&pairs);
            assert_eq!(out == usize::from(keys), u32::from(keys) <= SLOTS);
        }

        (bank.bench.jitter, bank.bench.cycle) = (false, 0);
        assert_eq!(bank.task(&[[7, 1]; 1000]), 1);
        assert!(bank.bench.cycle <= 1000 * u64::from(latency + 1) + 30);
    }
}
