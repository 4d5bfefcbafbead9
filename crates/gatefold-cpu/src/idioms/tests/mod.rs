//! Jobs of each idiom against the reference interpreter, on seeded records.

mod counts;
mod nearest;
mod products;

use std::collections::BTreeMap;

use gatefold_ir::{Arrangement, ColumnBatch, Contents, Interpreter, Job, Layout, Records};
use gatefold_lang::Source;

use super::find;
use crate::shape::Shape;
use crate::span::Span;

type Totals = BTreeMap<Vec<u128>, Vec<u128>>;

fn compile(source: &str) -> Job {
    let compiled = gatefold_lang::compile(Source::new("job.rs", source), &[]);
    compiled.unwrap_or_else(|error| panic!("{error:?}\n{source}")).job
}

fn is_idiom(job: &Job, table: &Contents) -> bool {
    find(job, &Shape::new(job, Arrangement::Packed), table).is_some()
}

fn fold(reduce: &mut Interpreter, totals: &mut Totals, (key, value): (&[u128], &[u128])) {
    let reduce =
        |held: &mut Vec<u128>| *held = reduce.call(&[held, value].concat()).unwrap().to_vec();
    totals.entry(key.to_vec()).and_modify(reduce).or_insert(value.to_vec());
}

/// `patterns` has the leaves of one record after another.
fn assert_agrees(job: &Job, table: &Contents, patterns: &[u128]) {
    assert_agrees_when_repeated(job, table, patterns, 1);
}

/// The idiom gets the records so many times. That is a power of two, so the reference only doubles.
fn assert_agrees_when_repeated(job: &Job, table: &Contents, patterns: &[u128], times: usize) {
    let shape = Shape::new(job, Arrangement::Packed);
    let idiom = find(job, &shape, table).expect("the job has an idiom");
    let (mut map, mut reduce) =
        (Interpreter::new(&job.map).with_table(table), Interpreter::new(&job.reduce));
    let leaves = job.record();
    let (layout, count) = (Layout::packed(&leaves), patterns.len() / leaves.len());
    let (mut bytes, mut expected, mut emitted) = (vec![0; count * layout.bytes], Totals::new(), 0);
    for (record, patterns) in bytes.chunks_mut(layout.bytes).zip(patterns.chunks(leaves.len())) {
        layout.write(record, patterns.iter().copied());
        let emit = |pair: &[u128]| {
            emitted += 1;
            fold(&mut reduce, &mut expected, pair.split_at(job.key.len()));
        };
        map.run(patterns, emit).unwrap();
    }
    assert_eq!(count * idiom.pairs_per_record(), emitted);
    for total in expected.values_mut() {
        for _ in 0..times.ilog2() {
            *total = reduce.call(&total.repeat(2)).unwrap().to_vec();
        }
    }

    let records = Records { bytes, ..Records::default() };
    let batch = ColumnBatch::unpack(&records, &leaves);
    for span in [Span::packed(&records.bytes, &shape), Span::columns(batch.columns(), count)] {
        let (mut mapper, mut found) = (idiom.clone().start(), Totals::new());
        let take = &mut |pairs: &[u8]| {
            for pair in pairs.chunks(shape.pair.bytes) {
                let pair = Vec::from_iter(shape.pair.read(pair));
                fold(&mut reduce, &mut found, pair.split_at(job.key.len()));
            }
        };
        (0..times).for_each(|_| mapper.map(span, &shape, take));
        mapper.drain(&shape, take);
        assert_eq!(found, expected);
    }
}
