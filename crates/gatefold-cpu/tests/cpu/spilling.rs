//! Totals that are many times what the memory holds.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gatefold_cpu::{Allowance, Memory, Pass, Program};
use gatefold_ir::{ColumnKind, Layout, Op, Records, Type};

use crate::engine::{by_word, counting, text};
use crate::native::{edge_value, push, summing, with_inputs};
use crate::{NO_TABLE, column, entries, pass};

/// With the least, there are more runs than are kept apart.
const ALLOWANCES: [(usize, usize); 4] = [(1, 20_000), (3, 300_000), (2, 4 << 20), (2, 1 << 30)];

#[test]
fn short_and_long_words_keep_their_text_and_order() {
    let mut random = fastrand::Rng::with_seed(4);
    // Many agree in their first 8, 16 or 64 bytes, or are another's beginning.
    let mut word = || {
        let tail: String = (0..random.usize(1..6)).map(|_| random.char('a'..'h')).collect();
        "q".repeat([0, 7, 14, 30, 62][random.usize(..5)]) + &tail
    };
    let chunks =
        Vec::from_iter((0..300).map(|_| String::from_iter((0..200).map(|_| word() + " "))));
    let mut counts = BTreeMap::<String, u128>::new();
    chunks
        .concat()
        .split_whitespace()
        .for_each(|word| *counts.entry(word.into()).or_default() += 1);
    let (job, by_key) = (counting(true), Vec::from_iter(counts));
    let mut by_count = by_key.clone();
    by_count.sort_by_key(|&(_, count)| Reverse(count));

    let program = &Program::compile(&job).unwrap();
    let columns = [column(ColumnKind::Word, 0), column(ColumnKind::Int(job.accumulator[0]), 1)];
    let leaves = Layout::native(&job.key).followed_by(&Layout::native(&job.accumulator)).fields;
    for (threads, bytes) in ALLOWANCES {
        let allowance = &Allowance { threads, memory: Memory::new(bytes) };
        let pass = Pass { program, key: &columns[..1], table: NO_TABLE, allowance };
        for top in [0, 1, 300, usize::MAX] {
            let (totals, _) = pass.run(chunks.iter().map(String::as_str), text).unwrap();
            assert!(by_word(&job, &totals) == by_key, "{bytes} bytes");
            let keys = [gatefold_cpu::SortKey { column: 1, descending: true }];
            let largest_first = totals.order().by_columns(&leaves, &columns, &keys);
            let found = by_word(&job, &totals.sorted(largest_first, top).unwrap());
            assert!(found.iter().take(top).eq(by_count.iter().take(top)), "{top} in {bytes} bytes");
        }
    }
}

/// The memories are those in which partitions fill often, seldom and never.
#[test]
fn many_keys_of_every_spread_are_summed_however_they_are_partitioned() {
    const ROWS: u64 = 150_000;
    let spreads: [fn(u64, u64) -> i64; 6] = [
        |_, random| (random % 100_000) as i64 - 50_000,
        |_, random| (random % 100_000).wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64,
        |_, random| random as i64 >> (random % 64),
        |_, random| if random % 3 == 0 { i64::MIN } else { (random >> 40) as i64 },
        // These leave the range of the first keys, and these are in order.
        |row, random| (row + random % 5000) as i64,
        |row, _| row as i64 / 2,
    ];
    let (mut random, types) = (fastrand::Rng::with_seed(6), [Type::signed(64), Type::unsigned(64)]);
    let (mut map, inputs) = with_inputs(&types);
    let always = push(&mut map, Op::Const(1), Type::BOOL);
    push(&mut map, Op::Emit(always, inputs), Type::BOOL);
    let job = summing(map, vec![types[0]], vec![types[1]]);
    let programs = [Program::compile(&job).unwrap(), Program::interpreted(&job)];
    for (number, spread) in spreads.into_iter().enumerate() {
        let (mut bytes, mut expected) = (Vec::new(), BTreeMap::<i64, u64>::new());
        for row in 0..ROWS {
            let (key, term) = (spread(row, random.u64(..)), random.u64(..1 << 20));
            *expected.entry(key).or_default() += term;
            bytes.extend([key.to_le_bytes(), term.to_le_bytes()].as_flattened());
        }
        for (threads, memory) in [(3, 8 << 20), (1, 3 << 20), (2, 32 << 20), (2, 1 << 30)] {
            let allowance = Allowance { threads, memory: Memory::new(memory) };
            let decode =
                |rows: &[u8]| Ok::<_, ()>(Records { bytes: rows.into(), ..Records::default() });
            let program = &programs[(number + threads) % 2];
            let ran = pass(program, NO_TABLE, &allowance).run(bytes.chunks(16 << 10), decode);
            let found = entries(&ran.unwrap().0, |entry, _| {
                let words = entry.as_chunks().0;
                (i64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]))
            });
            let expected = expected.iter().map(|(&key, &sum)| (key, sum));
            assert!(found.into_iter().eq(expected), "spread {number} in {memory} bytes");
        }
    }
}

#[test]
fn numbers_of_every_kind_are_summed_and_ordered() {
    let (mut random, word) = (fastrand::Rng::with_seed(5), Type::unsigned(64));
    let [narrow, wide] = [Type::signed(9), Type::signed(100)];
    for (key, sum) in [
        (vec![Type::unsigned(42)], word),
        (vec![Type::signed(42)], word),
        (vec![Type::signed(64)], wide),
        (vec![Type::unsigned(12)], word),
        (vec![narrow, wide], word),
        (vec![narrow, Type::BOOL, Type::unsigned(3)], word),
        (vec![Type::signed(32), Type::U32], wide),
        (vec![], word),
    ] {
        let types = [&key[..], &[sum]].concat();
        let (mut map, inputs) = with_inputs(&types);
        let always = push(&mut map, Op::Const(1), Type::BOOL);
        push(&mut map, Op::Emit(always, inputs), Type::BOOL);
        let job = summing(map, key.clone(), vec![sum]);
        let (record, mut expected) = (Layout::packed(&types), BTreeMap::<_, u128>::new());
        let mut bytes = vec![0; 100_000 * record.bytes];
        for row in bytes.chunks_mut(record.bytes) {
            let leaves = Vec::from_iter(key.iter().map(|&ty| edge_value(&mut random, ty)));
            let (numbers, term) =
                (key.iter().zip(&leaves).map(|(ty, &it)| ty.number(it)), random.u128(..9));
            *expected.entry(Vec::from_iter(numbers)).or_default() += term;
            record.write(row, leaves.into_iter().chain([term]));
        }
        let (program, expected) = (Program::compile(&job).unwrap(), Vec::from_iter(expected));
        let layout = Layout::native(&key).followed_by(&Layout::native(&[sum]));
        for (threads, memory) in ALLOWANCES {
            let allowance = Allowance { threads, memory: Memory::new(memory) };
            let decode =
                |rows: &[u8]| Ok::<_, ()>(Records { bytes: rows.into(), ..Records::default() });
            let ran =
                pass(&program, NO_TABLE, &allowance).run(bytes.chunks(90 * record.bytes), decode);
            let found = entries(&ran.unwrap().0, |entry, _| {
                let numbers = key.iter().zip(layout.read(entry)).map(|(ty, it)| ty.number(it));
                (Vec::from_iter(numbers), layout.fields[key.len()].read(entry))
            });
            assert!(found == expected, "{key:?} in {memory} bytes");
        }
    }
}
