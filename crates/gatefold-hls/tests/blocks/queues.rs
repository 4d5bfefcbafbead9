//! The blocks that only move items: FIFO, merge, hash and shuffle.

use std::collections::{HashMap, HashSet};

use crate::bench::{Bench, Source, mask, offer_all};

/// Items that carry their source in the top four bits, and count up below.
fn numbered(sources: u16, items: u16) -> Vec<Source<u16>> {
    (0..sources).map(|source| Source::new((0..items).map(|item| source << 12 | item))).collect()
}

/// Runs a block with one output until all has come through.
fn collect(bench: &mut Bench, mut sources: Vec<Source<u16>>) -> Vec<u16> {
    let mut items = Vec::new();
    while !sources.iter().all(Source::is_empty) || bench.is("busy_o") {
        bench.push_back("out");
        offer_all(&mut sources, bench, "in_data_i");
        items.extend(bench.leaves("out").then(|| bench.get("out_data_o") as u16));
        bench.tick();
    }
    items
}

#[test]
fn fifo_keeps_order_at_full_rate() {
    let mut bench = Bench::new("gf_fifo", &[("WIDTH", 16), ("DEPTH", 2)]);
    assert!(collect(&mut bench, numbered(1, 4000)).into_iter().eq(0..4000));

    (bench.jitter, bench.cycle) = (false, 0);
    collect(&mut bench, numbered(1, 100));
    assert_eq!(bench.cycle, 102);
}

#[test]
fn merge_loses_nothing_and_takes_turns() {
    let mut bench = Bench::new("gf_merge", &[("INPUTS", 5), ("WIDTH", 16)]);
    let mut items = collect(&mut bench, numbered(5, 1000));
    items.sort_by_key(|item| item >> 12);
    assert!(
        items.into_iter().eq((0..5).flat_map(|source| (0..1000).map(move |n| source << 12 | n)))
    );

    (bench.jitter, bench.cycle) = (false, 0);
    let items = collect(&mut bench, numbered(5, 20));
    assert!(items.windows(2).all(|pair| pair[1] >> 12 == ((pair[0] >> 12) + 1) % 5));
    assert_eq!(bench.cycle, 102);
}

#[test]
fn hash_spreads_dense_and_strided_keys() {
    let mut bench = Bench::new("gf_hash", &[("KEY_BITS", 64), ("BITS", 10)]);
    let mut slots_used = |first: u64, shift: u32| {
        let hash = |number| {
            bench.set("key_i", first + (number << shift));
            bench.settle();
            bench.get("hash_o")
        };
        (0..1024u64).map(hash).collect::<HashSet<_>>().len()
    };
    assert_eq!(slots_used(0, 0), 1024);
    assert_eq!(slots_used(0xabcd << 32, 0), 1024);
    for shift in 1..=54 {
        assert!(slots_used(0, shift) >= 128, "a stride of 2^{shift} crowds the table");
    }
}

#[test]
fn shuffle_sends_each_key_to_one_bank() {
    let mut bench = Bench::new("gf_shuffle", &[("LANES", 3), ("BANKS", 4), ("DEPTH", 2)]);
    let mut sent: Vec<u16> = Vec::new();
    let mut lane = |_| {
        let pairs: Vec<u16> = (0..2000).map(|_| bench.random.u16(..)).collect();
        sent.extend(&pairs);
        Source::new(pairs)
    };
    let mut sources = [0, 1, 2].map(&mut lane);

    let (mut received, mut homes) = (Vec::new(), HashMap::new());
    while !sources.iter().all(Source::is_empty) || bench.is("busy_o") {
        let ready = mask((0..4).map(|_| bench.receives()));
        bench.set("out_ready_i", ready);
        offer_all(&mut sources, &mut bench, "in_pairs_i");
        for bank in (0..4).filter(|bank| (ready & bench.get("out_valid_o")) >> bank & 1 == 1) {
            let pair = bench.bits("out_pairs_o", 16 * bank, 16) as u16;
            assert_eq!(*homes.entry(pair as u8).or_insert(bank), bank);
            received.push(pair);
        }
        bench.tick();
    }
    sent.sort_unstable();
    received.sort_unstable();
    assert_eq!(received, sent);
    assert!((0..4).all(|bank| homes.values().filter(|&&home| home == bank).count() == 64));
}
