//! Splitters, origins and tables against naive references.

use std::collections::BTreeMap;

use gatefold_cpu::{Cutter, Gathering, Program, Sink, Task, Totals, work};
use gatefold_ir::{
    Arith, BinaryOp, Builder, Contents, Job, Layout, Op, Origin, Records, Splitter, TableShape,
    Type, Value, WordRule,
};

use crate::{allowance, arrangements, entries, pass, programs};

/// A job that counts the keys which `key` makes of its records.
fn counting(
    splitter: Splitter,
    wants_origin: bool,
    table: Option<TableShape>,
    key: impl Fn(&mut Builder, Vec<Value>) -> Vec<Value>,
) -> Job {
    let mut map = Builder::default();
    let origin = Origin::LEAVES.into_iter().filter(|_| wants_origin);
    let record = splitter.record().into_iter().chain(origin).map(|ty| map.input(ty)).collect();
    let leaves = key(&mut map, record);
    let key = leaves.iter().map(|&leaf| map.ty(leaf)).collect();
    let (always, one) = (map.truth(true), map.constant(Type::U32, 1));
    map.add(Op::Emit(always, [leaves, vec![one]].concat()), Type::BOOL);
    let (mut reduce, mut finalize) = (Builder::default(), Builder::default());
    let [a, b] = [Type::U32; 2].map(|ty| reduce.input(ty));
    let (sum, total) =
        (reduce.binary(BinaryOp::Wrapping(Arith::Add), a, b), finalize.input(Type::U32));
    let (map, reduce, finalize) =
        (map.finish(vec![]), reduce.finish(vec![sum]), finalize.finish(vec![total]));
    let accumulator = vec![Type::U32];
    Job {
        splitter,
        wants_origin,
        tables: Vec::from_iter(table),
        local_keys: false,
        key,
        accumulator,
        map,
        reduce,
        finalize,
    }
}

/// Checks that all kinds of program find exactly these keys, however the input is cut.
fn check(job: &Job, table: &Contents, cuts: &[Vec<Records>], keys: &[Vec<u128>]) {
    let (layout, mut expected) = (Layout::native(&job.key), BTreeMap::new());
    for key in keys {
        *expected.entry(key[..job.key.len()].to_vec()).or_default() += 1;
    }
    for program in programs(job) {
        for parts in cuts {
            // Rows come packed and in columns by turns.
            let inputs = parts
                .iter()
                .enumerate()
                .map(|(at, part)| arrangements(job, part).into_iter().cycle().nth(at % 2).unwrap());
            let (whole, counts) =
                pass(&program, table, &allowance(2)).run(inputs, Ok::<_, ()>).unwrap();
            for (totals, records) in
                [(whole, counts.records), as_tasks(job, &program, table, parts)]
            {
                let count = |entry: &[u8]| {
                    u32::from_le_bytes(*entry[layout.bytes..].first_chunk().unwrap())
                };
                let found =
                    entries(&totals, |entry, _| (Vec::from_iter(layout.read(entry)), count(entry)));
                assert!(
                    found == Vec::from_iter(expected.clone()),
                    "{:?}, origins {}",
                    job.splitter,
                    job.wants_origin
                );
                assert_eq!(records, keys.len() as u64);
            }
        }
    }
}

/// `records` have their origins, which are checked in one job and left out in another.
fn check_splitter(splitter: Splitter, cuts: &[Vec<Records>], records: &[Vec<u128>]) {
    for origins in [false, true] {
        check(&counting(splitter.clone(), origins, None, |_, all| all), &vec![], cuts, records);
    }
}

/// The bytes in parts of several sizes. `origin` is given a part's first position.
fn cuts(
    bytes: &[u8],
    unit: usize,
    overlap: usize,
    origin: impl Fn(usize) -> Origin,
) -> Vec<Vec<Records>> {
    let part = |at: usize, step: usize| {
        let from = at.saturating_sub(overlap);
        let bytes = bytes[from..bytes.len().min(at + step)].to_vec();
        Records { bytes, start: origin(from), repeated: at - from, tail: false }
    };
    let cut = |step| (0..bytes.len()).step_by(step).map(|at| part(at, step)).collect();
    [1, 3, 61, 1 << 20].map(|units| cut(units * unit)).into()
}

fn with_origin(record: impl IntoIterator<Item = u128>, origin: Origin) -> Vec<u128> {
    let leaves = [origin.input.into(), origin.row.into(), origin.offset.into()];
    record.into_iter().chain(leaves).collect()
}

fn at_offset(at: usize) -> Origin {
    Origin { input: 7, row: 0, offset: (1 << 40) + at as u64 }
}

#[test]
fn kmers() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut base = |_| {
        let choices = if random.u8(..50) == 0 { &b"\n\nNy-"[..] } else { b"ACGTacgt" };
        *random.choice(choices).unwrap()
    };
    let text: Vec<u8> = (0..9000).map(&mut base).collect();
    let (mut origins, mut next) = (Vec::new(), Origin { input: u32::MAX, row: 1 << 40, offset: 5 });
    for &byte in &text {
        origins.push(next);
        (next.row, next.offset) =
            if byte == b'\n' { (next.row + 1, 0) } else { (next.row, next.offset + 1) };
    }
    for k in [1, 5, 21, 32, 33, 64] {
        let code = |base: &u8| "ACGT".find(base.to_ascii_uppercase() as char);
        let record = |(bases, &origin): (&[u8], _)| {
            let kmer = bases.iter().try_fold(0, |high, base| Some(high * 4 + code(base)? as u128));
            Some(with_origin([kmer?], origin))
        };
        let records: Vec<_> = text.windows(k).zip(&origins).filter_map(record).collect();
        let cuts = cuts(&text, 1, k - 1, |at| origins[at]);
        check_splitter(Splitter::Kmers(k as u32), &cuts, &records);
    }
}

#[test]
fn windows() {
    let mut random = fastrand::Rng::with_seed(2);
    for (width, length) in [(1, 3000), (5, 3000), (32, 500), (33, 500), (5, 3)] {
        let text: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        let record = |at: usize| {
            let bytes = (at..at + width).map(|at| text.get(at).map_or(0, |&byte| byte.into()));
            with_origin(bytes.chain([width.min(length - at) as u128]), at_offset(at))
        };
        let (mut cuts, from) =
            (cuts(&text, 1, width - 1, at_offset), length.saturating_sub(width - 1));
        let tail =
            Records { bytes: text[from..].into(), start: at_offset(from), repeated: 0, tail: true };
        cuts.iter_mut().for_each(|parts| parts.push(tail.clone()));
        check_splitter(
            Splitter::Windows(width),
            &cuts,
            &(0..length).map(record).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn rows() {
    let mut random = fastrand::Rng::with_seed(3);
    let bytes: Vec<u8> = (0..6000).map(|_| random.u8(..4)).collect();
    let origin = |at| Origin { input: 2, row: at as u64 / 3, offset: 0 };
    let record =
        |at| with_origin(bytes[at..at + 3].iter().map(|&leaf| u128::from(leaf)), origin(at));
    let records: Vec<_> = (0..bytes.len()).step_by(3).map(record).collect();
    check_splitter(Splitter::Rows(vec![Type::U8; 3]), &cuts(&bytes, 3, 0, origin), &records);
}

#[test]
fn words() {
    let mut random = fastrand::Rng::with_seed(4);
    let (mut whole, mut parts, mut records) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..1000 {
        let length = if random.u8(..100) == 0 { 5000 } else { random.usize(1..20) };
        let bytes = [vec![b'w'; length], vec![b' '; random.usize(1..4)]].concat();
        let start = at_offset(whole.len());
        records.push(with_origin([length as u128], start));
        whole.extend(&bytes);
        parts.push(Records { bytes, start, ..Records::default() });
    }
    let whole = vec![Records { bytes: whole, start: at_offset(0), ..Records::default() }];
    let key = |_: &mut Builder, record: Vec<Value>| [&record[1..2], &record[3..]].concat();
    let job = counting(Splitter::Words(WordRule::default()), true, None, key);
    check(&job, &vec![], &[whole, parts], &records);
}

#[test]
fn words_that_come_again_are_counted_without_being_mapped() {
    let mut random = fastrand::Rng::with_seed(5);
    let (mut bytes, mut records) = (Vec::new(), Vec::new());
    while bytes.len() < 3 << 19 {
        let common = random.u8(1..=26);
        let word = vec![b'a' + random.u8(..common); random.usize(1..=usize::from(common))];
        let head = word.iter().take(16).rfold(0, |head, &byte| head << 8 | u128::from(byte));
        records.push(vec![head, word.len() as u128]);
        bytes.extend(word.into_iter().chain(*b" "));
    }
    let (words, text) =
        (Splitter::Words(WordRule::default()), Records { bytes, ..Records::default() });
    let cuts = [vec![text]];
    check(
        &counting(words.clone(), false, None, |_, all| all[..2].into()),
        &vec![],
        &cuts,
        &records,
    );
    // So few keys get a direct table.
    let initial = |build: &mut Builder, record: Vec<Value>| vec![build.cast(record[0], Type::U8)];
    let initials = Vec::from_iter(records.iter().map(|record| vec![record[0] & 0xff]));
    check(&counting(words, false, None, initial), &vec![], &cuts, &initials);
}

#[test]
fn loads_stay_within_contents_of_any_size() {
    let value = vec![Type::signed(5), Type::unsigned(40), Type::signed(128)];
    let shape = TableShape { key: vec![], value: value.clone(), capacity: 3 };
    let key = |map: &mut Builder, record: Vec<Value>| {
        [record.clone(), shape.row(map, 0, record[0])].concat()
    };
    let job = counting(Splitter::Rows(vec![Type::unsigned(64)]), false, Some(shape.clone()), key);
    let indices = [0, 1, 2, 3, 4, 1 << 32, u64::MAX];
    let cuts = cuts(&indices.map(u64::to_le_bytes).concat(), 8, 0, |_| Origin::default());
    let mut random = fastrand::Rng::with_seed(5);
    for (memories, entries) in [(4, 3), (0, 0), (2, 1), (9, 9)] {
        let memory = |_| (0..entries).map(|_| random.u128(..)).collect();
        let table: Contents = (0..memories).map(memory).collect();
        let row = |index: u64| {
            let entry = |at: usize| table.get(at)?.get(index as usize).filter(|_| index < 3);
            let leaves = value.iter().zip(1..).map(|(ty, at)| entry(at).unwrap_or(0) & ty.mask());
            [index.into()].into_iter().chain(leaves).collect()
        };
        check(&job, &table, &cuts, &indices.map(row));
    }
}

#[test]
fn a_map_finds_its_keys() {
    let mut random = fastrand::Rng::with_seed(6);
    let shape = TableShape { key: vec![Type::U32], value: vec![Type::U8], capacity: 500 };
    let keys: Vec<u32> = (0..1000).map(|_| random.u32(..)).collect();
    let rows: Vec<u128> =
        keys[..500].iter().flat_map(|&key| [key, key % 256]).map(u128::from).collect();
    let key = |map: &mut Builder, record: Vec<Value>| {
        [record.clone(), shape.look_up(map, 0, &record)].concat()
    };
    let job = counting(Splitter::Rows(vec![Type::U32]), false, Some(shape.clone()), key);
    let found =
        |(at, &key): (usize, &u32)| if at < 500 { [key, 1, key % 256] } else { [key, 0, 0] };
    let expected: Vec<_> =
        keys.iter().enumerate().map(|one| found(one).map(u128::from).into()).collect();
    let bytes: Vec<u8> = keys.iter().flat_map(|key| key.to_le_bytes()).collect();
    check(&job, &shape.fill(&rows).unwrap(), &cuts(&bytes, 4, 0, |_| Origin::default()), &expected);
}

/// Folds what a task sends out.
struct Refolded<'a> {
    folder: Gathering<'a>,
    start: Origin,
}

impl Sink for Refolded<'_> {
    type Error = ();

    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<(), ()> {
        self.folder.fold_packed(key, accumulator);
        Ok(())
    }

    fn long_word(&mut self, text: &[u8], end: u64) -> Result<(), ()> {
        assert!(text.len() > 16);
        let start = Origin { offset: self.start.offset + end - text.len() as u64, ..self.start };
        self.folder
            .map(&mut Records { bytes: text.into(), start, ..Records::default() })
            .map_err(drop)
    }
}

/// Runs each part as a task that arrives in small steps and often evicts.
fn as_tasks(job: &Job, program: &Program, table: &Contents, parts: &[Records]) -> (Totals, u64) {
    let allowance = allowance(1);
    let mut sink =
        Refolded { folder: pass(program, table, &allowance).gather(), start: Origin::default() };
    let mut records = 0;
    for part in parts {
        let mut cutter = Cutter::new(&job.splitter, part.start, part.tail);
        let mut chunks = Vec::new();
        for step in part.bytes.chunks(if part.bytes.len() > 1 << 20 { 70_001 } else { 23 }) {
            cutter.waiting.extend(step);
            chunks.push(cutter.cut().unwrap());
        }
        chunks.push(cutter.finish().unwrap());
        sink.start = part.start;
        let task = Task { program, table, start: part.start, threads: 1, table_bytes: Some(300) };
        records += work(&task, chunks.into_iter(), &mut sink).unwrap().counts.records;
    }
    (sink.folder.finish().unwrap(), records)
}
