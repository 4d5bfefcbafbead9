//! The planners and the estimates, on jobs of every kind of record.

use fastrand::Rng;

use crate::test_job::job;
use crate::{Area, Design, Device, Error, Mapping, Planner, Prf, PrfUnits, Role, Target};

const WORDS: &str = "pub fn map(word: Word, out: &mut Emit<Word, u64>) { out.emit(word, 1); }";
const KMERS: &str =
    "pub fn map(kmer: Kmer<9>, out: &mut Emit<Kmer<9>, u64>) { out.emit(kmer, 1); }";
const FILTER: &str = "
    pub fn map(bytes: Window<8>, out: &mut Emit<(u8, u8, u8), u64>) {
        if bytes.byte(0) == 7 { out.emit((bytes.byte(1), bytes.byte(2), bytes.byte(3)), 1); }
    }";
const FAN_OUT: &str = "
    pub fn map(row: [u16; 3], out: &mut Emit<u16, u64>) {
        for at in 0..3 { out.emit(row[at], 1); }
    }";
/// It has 300 products.
const PRODUCTS: &str = "
    pub fn map(row: [u8; 4], weights: &Table<u8, 300>, out: &mut Emit<(), u64>) {
        let mut sum = 0;
        for at in 0..300 { sum += row[at % 4] as u64 * weights[at] as u64; }
        out.emit((), sum);
    }";
const LOOKUP: &str = "
    pub fn map(row: [u16; 1], rates: &Table<u32, 20000>, out: &mut Emit<u8, u64>) {
        out.emit(row[0] as u8, rates[row[0] as usize % 16384] as u64);
    }";

fn design(map: &str, target: &Target) -> Design {
    Design::new(&job(map), "job", target).unwrap()
}

fn chip(capacity: Area) -> Target {
    Target {
        device: Device { name: "chip".to_owned(), capacity, ..Device::default() },
        ..Target::default()
    }
}

fn xc7z020() -> Area {
    Device::default().capacity
}

fn mapper(prf: Prf, combiner: bool) -> Role {
    Role::Mapper(Mapping { partitions: 4, prf, prf_units: PrfUnits::Auto, combiner })
}

fn random_target(rng: &mut Rng) -> Target {
    let capacity = Area {
        lut: rng.u64(2_000..90_000),
        ff: rng.u64(5_000..150_000),
        bram36: rng.u8(..).into(),
        dsp: rng.u64(..400),
    };
    let sealed = rng.bool();
    let role = [Role::Combined, mapper(Prf::Cmac, true), mapper(Prf::Hmac, false)][rng.usize(..3)];
    let (bus_bits, lanes) = (64 << rng.u8(..3), (rng.u8(..4) == 0).then(|| 1 << rng.u8(..3)));
    Target { bus_bits, lanes, sealed, role, ..chip(capacity) }
}

#[test]
fn best_fits_and_is_as_fast_wherever_published_fits() {
    let (mut rng, mut compared, mut faster) = (Rng::with_seed(1), 0, 0);
    for job in [WORDS, KMERS, FILTER, FAN_OUT, PRODUCTS, LOOKUP].map(job) {
        for _ in 0..30 {
            let target = random_target(&mut rng);
            let rate = |planner| {
                let design = Design::new(&job, "", &Target { planner, ..target.clone() }).ok()?;
                design.check_fit().ok()?;
                design.blueprint().validate().unwrap();
                Some(design.prediction().records_per_cycle)
            };
            let (best, published) = (rate(Planner::Best), rate(Planner::Published));
            assert!(best >= published, "{best:?} against {published:?} for {target:?}");
            compared += u32::from(published.is_some());
            faster += u32::from(published.is_some() && best > published);
        }
    }
    assert!(compared > 90 && faster > 30, "{compared} compared, {faster} faster");
}

#[test]
fn best_fills_a_chip_for_speed_but_leaves_room_for_a_board() {
    let target = |lut| Target { sealed: true, ..chip(Area { lut, ..xc7z020() }) };
    let ample = design(WORDS, &target(100_000));
    let rate = |design: &Design| design.prediction().bytes_per_cycle;
    for lut in [30_000, 34_000, 38_000] {
        let tight = design(WORDS, &target(lut));
        let spare = lut - tight.estimate().lut;
        assert!(rate(&tight) == rate(&ample) || (2500..5500).contains(&spare), "{spare} of {lut}");
    }
}

#[test]
fn local_keys_are_not_held_back_in_a_deep_table() {
    let map = "pub const LOCAL_KEYS: bool = true;
        pub fn map(row: [u8; 8], at: Origin, out: &mut Emit<u64, u64>) {
            out.emit(at.row, row[0] as u64);
        }";
    for planner in [Planner::Best, Planner::Published] {
        assert_eq!(design(map, &Target { planner, ..Target::default() }).sizing.bank_entries, 32);
    }
}

#[test]
fn word_count_fills_the_bus_with_no_more_than_it_needs() {
    for (bus_bits, lanes) in [(64, 4), (128, 8)] {
        let device = Device::named("xc7z045").unwrap();
        let design = design(WORDS, &Target { bus_bits, device, ..Target::default() });
        let (sizing, prediction) = (design.sizing, design.prediction());
        assert_eq!((sizing.lanes, sizing.banks, sizing.bank_entries), (lanes, lanes, 2048));
        assert_eq!(
            (prediction.bottleneck, prediction.bytes_per_cycle),
            ("input", f64::from(bus_bits / 8))
        );
    }
}

#[test]
fn given_sizes_are_kept_by_both_planners() {
    for planner in [Planner::Best, Planner::Published] {
        let [lanes, banks, bank_entries, initiation_interval, open_units, seal_units] =
            [3, 8, 64, 5, 2, 9].map(Some);
        let sizes = Target {
            lanes,
            banks,
            bank_entries,
            initiation_interval,
            open_units,
            seal_units,
            ..Target::default()
        };
        let it = design(FAN_OUT, &Target { planner, sealed: true, ..sizes }).sizing;
        let kept = [
            it.lanes,
            it.banks,
            it.bank_entries,
            it.initiation_interval,
            it.open_units,
            it.seal_units,
        ];
        assert_eq!(kept, [3, 8, 64, 5, 2, 9]);
    }
}

#[test]
fn each_stage_can_be_the_bottleneck() {
    let clear = Target::default;
    let sealed = |units| Target { sealed: true, open_units: Some(units), ..clear() };
    let one_core = Role::Mapper(Mapping {
        partitions: 2,
        prf: Prf::Hmac,
        prf_units: PrfUnits::Count(1),
        combiner: false,
    });
    let cases = [
        (WORDS, Target { lanes: Some(1), ..clear() }, "split", 2.0),
        (WORDS, Target { banks: Some(1), ..clear() }, "shuffle", 5.6),
        (FAN_OUT, Target { lanes: Some(1), ..clear() }, "map", 2.0),
        (PRODUCTS, Target { lanes: Some(1), initiation_interval: Some(4), ..clear() }, "map", 1.0),
        (KMERS, Target { banks: Some(1), bank_entries: Some(2), ..clear() }, "output", 0.5),
        (WORDS, sealed(1), "open", 1.12),
        (WORDS, Target { role: one_core, ..sealed(7) }, "partition", 5.6 / 230.0),
    ];
    for (map, target, stage, bytes) in cases {
        let prediction = design(map, &target).prediction();
        assert_eq!(prediction.bottleneck, stage);
        assert!(
            (prediction.bytes_per_cycle / bytes - 1.0).abs() < 0.01,
            "{stage}: {}",
            prediction.bytes_per_cycle
        );
    }
}

#[test]
fn a_filter_keeps_its_lanes_although_its_pairs_could_fill_the_output() {
    assert_eq!(design(FILTER, &Target::default()).sizing.lanes, 8);
}

#[test]
fn a_mapper_gets_prf_units_for_its_pairs() {
    let units = |role| {
        let device = Device::named("xc7z045").unwrap();
        match design(WORDS, &Target { role, device, sealed: true, ..Target::default() })
            .blueprint()
            .role
        {
            Role::Mapper(mapping) => mapping.prf_units.count(),
            other => panic!("{other:?}"),
        }
    };
    assert!(units(mapper(Prf::Cmac, true)) < units(mapper(Prf::Cmac, false)));
    assert!(units(mapper(Prf::Cmac, true)) < units(mapper(Prf::Hmac, true)));
}

#[test]
fn the_initiation_interval_of_map_grows_until_its_multipliers_fit() {
    for (dsp, initiation_interval) in [(300, 1), (299, 2), (100, 3), (5, 60)] {
        let design =
            design(PRODUCTS, &Target { lanes: Some(1), ..chip(Area { dsp, ..xc7z020() }) });
        assert_eq!(
            (design.sizing.initiation_interval, design.estimate().dsp),
            (initiation_interval, 300 / u64::from(initiation_interval))
        );
    }
}

#[test]
fn the_published_algorithms_divide_only_as_far_as_they_must() {
    let plan = |map, target| {
        let design = design(map, &Target { planner: Planner::Published, ..target });
        let divisors = design.reasons.as_ref().unwrap().published.unwrap();
        ((divisors.algorithm, divisors.i, divisors.j), design.sizing)
    };
    let vast = Area { lut: 1 << 30, ff: 1 << 30, bram36: 1e4, dsp: 1 << 20 };
    // A step brings 16 rows of 6 bytes, and sends 48 pairs of 16.
    let (divisors, sizing) = plan(FAN_OUT, Target { sealed: true, ..chip(vast) });
    assert_eq!(
        (divisors, sizing.lanes, sizing.open_units, sizing.seal_units),
        ((2, 1, 1), 16, 6, 14)
    );
    // There are multipliers for three lanes, and 16 / 5 is the first count that is no more.
    let (divisors, sizing) = plan(PRODUCTS, chip(Area { dsp: 900, ..vast }));
    assert_eq!((divisors, sizing.lanes), ((2, 5, 1), 3));
    // Algorithm 1 divides the side with more units.
    let role = mapper(Prf::Cmac, true);
    let ((algorithm, _, j), sizing) =
        plan(FAN_OUT, Target { sealed: true, role, ..chip(Area { lut: 40_000, ..vast }) });
    assert!(algorithm == 1 && j > 3 && sizing.lanes == 1 && sizing.seal_units < 14, "{sizing:?}");
    // Where nothing fits, the loop still ends, and no count is zero.
    let (_, sizing) = plan(FAN_OUT, Target { sealed: true, ..chip(Area { lut: 1, ..vast }) });
    assert_eq!((sizing.lanes, sizing.open_units, sizing.seal_units), (1, 1, 1));
}

#[test]
fn a_design_that_does_not_fit_names_the_resource_and_its_largest_user() {
    let cases = [
        (PRODUCTS, chip(Area { dsp: 2, ..xc7z020() }), ["5 DSP", "`map`"]),
        (PRODUCTS, chip(Area { ff: 2000, ..xc7z020() }), ["FF", "table"]),
        (
            WORDS,
            Target { sealed: true, ..chip(Area { lut: 9000, ..xc7z020() }) },
            ["LUT", "sealing"],
        ),
        (
            WORDS,
            Target { bank_entries: Some(65_536), ..Target::default() },
            ["BRAM36", "--bank-entries"],
        ),
    ];
    for (map, target, parts) in cases {
        let message = design(map, &target).check_fit().unwrap_err().to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn block_ram_is_left_for_the_shell() {
    let chip = |bram36| chip(Area { bram36, ..xc7z020() });
    for (bram36, rows) in [(10.0, 8192), (9.5, 4096)] {
        let refused = Design::new(&job(LOOKUP), "", &chip(bram36));
        assert!(matches!(refused, Err(Error::TableTooLarge { fits }) if fits == rows));
    }
    for (planner, bram36) in [(Planner::Published, 11.0), (Planner::Best, 7.0)] {
        let taken = design(WORDS, &Target { planner, ..chip(bram36) }).estimate().bram36;
        assert!(taken + 2.0 <= bram36, "{taken} of {bram36}");
    }
}

#[test]
fn an_ecp5_gets_no_more_banks_than_usual_data_needs() {
    let device = Device::named("ecp5-85k").unwrap();
    let design = design(WORDS, &Target { device, ..Target::default() });
    assert_eq!((design.sizing.banks, design.prediction().bottleneck), (2, "input"));
}

#[test]
fn every_billed_unit_has_been_measured() {
    let costs: serde_json::Value = toml::from_str(include_str!("../costs/units.toml")).unwrap();
    for (map, units) in
        [WORDS, KMERS, FILTER, FAN_OUT, PRODUCTS, LOOKUP].into_iter().zip([1, 2, 3, 4, 7, 14])
    {
        let role = [Role::Combined, mapper(Prf::Cmac, true), mapper(Prf::Hmac, true)];
        let (role, open_units) = (role[units as usize % 3], Some(units));
        let target = Target { sealed: true, open_units, role, ..Target::default() };
        let bills = serde_json::to_value(design(map, &target).bills()).unwrap();
        for (resource, bill) in
            bills.as_object().unwrap().values().flat_map(|it| it.as_object().unwrap())
        {
            for unit in bill.as_object().unwrap().keys() {
                assert!(costs[resource][unit].is_number(), "run scripts/fit-costs for `{unit}`");
            }
        }
    }
}

#[test]
fn the_open_flow_gets_room_to_route_and_two_stages_for_each_product() {
    let device = Device { family: crate::Family::Series7Open, ..Device::default() };
    let open = Target { device, ..Target::default() };
    assert_eq!(design(WORDS, &open).sizing().lanes, 4);
    assert!(design(WORDS, &Target { sealed: true, ..open.clone() }).estimate().lut < 37_500);

    let square = "pub fn map(row: [u8; 2], out: &mut Emit<(), u64>) {
        let sum = row[0] as u64 + row[1] as u64;
        out.emit((), sum * sum + 1);
    }";
    let slow = design(square, &Target { clock_mhz: 20.0, ..open });
    let stages =
        slow.map().stages.iter().map(|stage| Vec::from_iter(stage.operations.keys().copied()));
    assert_eq!(Vec::from_iter(stages), [&["add"][..], &["multiply"], &[], &["add"]]);
}

#[test]
fn in_the_open_flow_a_lower_clock_gives_a_stage_of_map_no_more_work() {
    let largest = "pub fn map(row: [u32; 8], out: &mut Emit<(), u64>) {
        let mut most = 0;
        for i in 0..8 { if row[i] > most + 1 { most = row[i] / 2; } }
        out.emit((), most as u64);
    }";
    let stages = |family, clock_mhz| {
        let device = Device { family, ..Device::default() };
        design(largest, &Target { device, clock_mhz, ..Target::default() }).map().stages.len()
    };
    let (open, usual) = (crate::Family::Series7Open, crate::Family::Series7);
    assert_eq!(stages(open, 50.0), stages(open, 100.0));
    assert!(
        stages(open, 100.0) < stages(open, 150.0) && stages(usual, 50.0) < stages(usual, 100.0)
    );
}
