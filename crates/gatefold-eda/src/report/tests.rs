//! The page, on made-up counts.

use gatefold_format::Register::{
    self, Cycles, Evictions, Records, RecordsBypassed, StallFlush, StallInput, StallMap,
    StallMerge, StallOutput, StallReduce, StallShuffle, StallSplit,
};
use gatefold_hls::{Design, Device, Mapping, Prf, PrfUnits, Role, Target};

use super::run::Limit;
use crate::{Report, Run};

/// The job that sums what this `map` emits.
fn job(map: &str) -> gatefold_ir::Job {
    let text =
        format!("use gatefold_job::*; {map} pub fn reduce(a: u64, b: u64) -> u64 {{ a + b }}");
    gatefold_lang::compile(gatefold_lang::Source::new("job.rs", &text), &[]).unwrap().job
}

const WORDS: &str = "pub fn map(word: Word, out: &mut Emit<Word, u64>) { out.emit(word, 1); }";
/// Its keys are few, so its banks are private; and its table takes 400 cycles to load.
const ROWS: &str = "
    pub struct Row { kind: u8, price: u32 }
    pub fn map(row: Row, rates: &Table<u32, 399>, out: &mut Emit<u8, u64>) {
        let due = row.price as u64 + rates[row.kind as usize] as u64;
        out.emit(row.kind, due);
    }";

fn design(map: &str, target: Target) -> Design {
    Design::new(&job(map), "job", &target).unwrap()
}

/// One task of 10,000 cycles, unless the counts say otherwise.
fn run(counts: &[(Register, u64)]) -> Run {
    let mut run = Run { tasks: 1, ..Run::default() };
    run.counters.set(Cycles, 10_000);
    counts.iter().for_each(|&(register, count)| run.counters.set(register, count));
    run
}

fn page(design: &Design, run: Option<&Run>) -> String {
    Report::new(design, None).html(design, run)
}

#[track_caller]
fn assert_limits(design: &Design, cases: &[(Limit, &[(Register, u64)])]) {
    for (limit, counts) in cases {
        assert_eq!(run(counts).bottleneck(design), *limit, "{counts:?}");
    }
}

#[test]
fn a_stall_is_followed_to_where_it_began() {
    let full = (StallShuffle, 6000);
    assert_limits(
        &design(WORDS, Target::default()),
        &[
            (Limit::Shuffle, &[full, (StallReduce, 900), (StallMerge, 900)]),
            (Limit::Reduce, &[full, (StallReduce, 5000)]),
            (Limit::Merge, &[full, (StallMerge, 5000), (StallOutput, 1000)]),
            (Limit::Output, &[full, (StallMerge, 5500), (StallOutput, 5000)]),
            (Limit::Split, &[(StallSplit, 5000), (StallOutput, 4000)]),
            (Limit::Output, &[(StallSplit, 5000), (StallOutput, 4000), (RecordsBypassed, 500)]),
            (Limit::Map, &[(StallMap, 5000), (StallShuffle, 2000)]),
            (Limit::Input, &[(StallInput, 6000), (StallSplit, 3500)]),
        ],
    );
}

#[test]
fn stalls_that_did_not_slow_the_input_are_no_bottleneck() {
    assert_limits(
        &design(WORDS, Target::default()),
        &[
            (Limit::Bus, &[]),
            (Limit::Bus, &[(StallShuffle, 500), (StallReduce, 6000), (StallOutput, 4000)]),
            (Limit::Bus, &[(StallFlush, 3000), (StallMerge, 2900)]),
            (Limit::Shuffle, &[(StallShuffle, 4000), (StallFlush, 3000), (StallMerge, 2900)]),
            (Limit::Flush, &[(StallShuffle, 2000), (StallFlush, 7000), (StallMerge, 6900)]),
        ],
    );
}

#[test]
fn private_banks_tables_and_full_buses_are_allowed_for() {
    let design = design(ROWS, Target { bus_bits: 256, ..Target::default() });
    assert!(design.shape().features.private_banks);
    assert_limits(
        &design,
        &[
            (Limit::Reduce, &[(StallReduce, 5000)]),
            (Limit::Table, &[(Cycles, 700), (StallFlush, 260), (StallSplit, 300)]),
            (Limit::Bus, &[(Cycles, 2000), (StallSplit, 300)]),
            (Limit::Map, &[(StallMap, 3000), (Records, 30_000)]),
            (Limit::Bus, &[(StallMap, 3000), (Records, 60_000)]),
        ],
    );
}

#[test]
fn an_openers_bursts_do_not_make_the_splitter_the_bottleneck() {
    let design = design(WORDS, Target { sealed: true, open_units: Some(1), ..Target::default() });
    let long = (Cycles, 100_000);
    assert_limits(
        &design,
        &[
            (Limit::Input, &[long, (StallInput, 30_000), (StallSplit, 55_000)]),
            (Limit::Split, &[(StallInput, 3600), (StallSplit, 5500)]),
        ],
    );
}

#[test]
fn a_sealed_workers_stalled_streams_point_to_its_aes_units() {
    let sealed =
        |open_units| design(WORDS, Target { sealed: true, open_units, ..Target::default() });
    let starved = run(&[(StallInput, 8000)]);
    let blocked = run(&[(StallShuffle, 7000), (StallMerge, 7000), (StallOutput, 7000)]);
    for (design, run, name, remedy) in [
        (sealed(Some(1)), &starved, "the opener", "--open-units"),
        (sealed(Some(14)), &starved, "the opener", "several devices"),
        (sealed(None), &blocked, "the sealer", "--seal-units"),
        (design(WORDS, Target::default()), &starved, "the sender", "--jitter"),
        (design(WORDS, Target::default()), &blocked, "the receiver", "--jitter"),
    ] {
        let page = page(&design, Some(run));
        assert!(page.contains(&format!("The bottleneck is {name}.")), "{name}");
        assert!(page.contains(remedy), "{remedy}");
        assert_eq!(page.matches(" worst\"").count(), 1, "one block is marked for {name}");
    }
}

#[test]
fn a_mapper_is_shown_and_advised_only_what_it_has() {
    let blocked =
        run(&[(StallShuffle, 7000), (StallMerge, 7000), (StallOutput, 7000), (Evictions, 9)]);
    for (partitions, combiner) in [(1, true), (3, false)] {
        let role = Role::Mapper(Mapping {
            partitions,
            prf: Prf::Hmac,
            prf_units: PrfUnits::Count(1),
            combiner,
        });
        let page = page(&design(WORDS, Target { role, ..Target::default() }), Some(&blocked));
        let said = ["HMAC", "--prf-units", "--no-combiner", "--bank-entries"];
        let hashes = partitions > 1;
        assert_eq!(said.map(|text| page.contains(text)), [hashes, hashes, !combiner, combiner]);
    }
}

#[test]
fn the_opener_and_the_sealer_show_their_own_units() {
    let (open_units, seal_units) = (Some(6), Some(3));
    let target = Target { sealed: true, open_units, seal_units, ..Target::default() };
    let page = page(&design(WORDS, target), None);
    let places = [">Opener<", "6 AES units", ">Sealer<", "3 AES units"];
    assert!(places.map(|text| page.find(text).unwrap()).is_sorted());
}

#[test]
fn a_run_without_cycles_names_nothing() {
    let page = page(&design(WORDS, Target::default()), Some(&Run::default()));
    assert!(page.contains("counted no cycles") && !page.contains("The bottleneck is"));
}

#[test]
fn the_diagram_has_the_blocks_of_the_design() {
    let titles = |design: &Design| {
        let blocks = super::blocks::blocks(design).into_iter();
        blocks.map(|block| block.title).collect::<Vec<_>>().join("; ")
    };
    let two = Target { lanes: Some(2), ..Target::default() };
    assert_eq!(
        titles(&design(ROWS, two.clone())),
        "s_axis; Setup; Gearbox; Splitter; map, 2 lanes; reduce, 2 private banks; Merge and pack; m_axis"
    );
    let mapping =
        Mapping { partitions: 3, prf: Prf::Hmac, prf_units: PrfUnits::Count(2), combiner: true };
    let mapper =
        titles(&design(WORDS, Target { sealed: true, role: Role::Mapper(mapping), ..two }));
    assert!(mapper.starts_with("Root of trust; s_axis; Opener; Gearbox"), "{mapper}");
    assert!(mapper.contains("Shuffle") && mapper.ends_with("pack; Partitioner; Sealer; m_axis"));
    let target = Target { role: Role::Reducer, ..Target::default() };
    let reducer = titles(&Design::new(&job(WORDS).reducer(8), "job", &target).unwrap());
    assert!(reducer.starts_with("s_axis; Barrier;"), "{reducer}");
}

#[test]
fn users_text_stays_text() {
    let markup = |what: &str| format!("</title><img src={what}>\"`é\u{7}");
    let mut job = job(ROWS);
    job.map.names.values_mut().for_each(|name| *name = markup(name));
    let device = Device { name: markup("device"), ..Device::default() };
    let target = Target { device, ..Target::default() };
    let mut design = Design::new(&job, &markup("file"), &target).unwrap();
    // The note that it does not fit holds the device's name too.
    design.device.capacity.lut = 0;
    let page = page(&design, Some(&run(&[])));
    assert!(!page.contains("<img") && !page.contains('\u{7}'));
    for (what, times) in [("file", 2), ("device", 2), ("price", 1), ("due", 1)] {
        let shown = format!("&lt;img src={what}&gt;&quot;`é\u{fffd}");
        assert!(page.matches(&shown).count() >= times, "{what}");
    }
}
