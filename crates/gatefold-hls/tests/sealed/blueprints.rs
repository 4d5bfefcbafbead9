//! Blueprints carry a design without its names, and an untrusted one cannot crash the decoder.

use fastrand::Rng;
use gatefold_eda::Report;
use gatefold_hls::{Area, Blueprint, Design, Device, Error, Family, Role, Sizing, Target};

use crate::jobs::{KMERS, ROWS, WINDOWS, WORDS, job, sealed, weighted_rows, word_count};
use crate::rig::shows;

fn sizing(map: &str, target: &Target) -> Sizing {
    Design::new(&job(map), "", target).unwrap().blueprint().sizing.unwrap()
}

#[test]
fn a_blueprint_rebuilds_its_worker_without_names() {
    let named = Design::new(&job(ROWS), "secret_title", &sealed()).unwrap();
    let bytes = named.blueprint().encode();
    let blueprint = Blueprint::decode(&bytes).unwrap();
    assert_eq!((bytes.len(), &blueprint), (4096, &named.blueprint()));

    let rebuilt = Design::from_blueprint(&blueprint).unwrap();
    let text = |design: &Design| -> String {
        design.logic_sources().into_iter().map(|file| file.text).collect()
    };
    assert!(text(&named).contains("secret_product") && text(&named).contains("secret_title"));
    assert!(!text(&rebuilt).contains("secret_") && !shows(b"secret_", &bytes));
    assert_eq!(text(&rebuilt).lines().count(), text(&named).lines().count());
    assert_eq!(rebuilt.format(), named.format());
}

#[test]
fn a_blueprint_keeps_its_family_in_what_was_padding() {
    let device = Device::named("ecp5-85k").unwrap();
    let design = Design::new(&job(ROWS), "", &Target { device, ..sealed() }).unwrap();
    let mut blueprint = Blueprint::decode(&design.blueprint().encode()).unwrap();
    assert_eq!(blueprint, design.blueprint());

    blueprint.sizing.as_mut().unwrap().family = Family::Series7;
    let bytes = blueprint.encode().into_iter().zip(design.blueprint().encode());
    assert_eq!(Vec::from_iter(bytes.filter(|(a, b)| a != b)), [(0, 1)]);

    blueprint.sizing.as_mut().unwrap().family = Family::Series7Open;
    assert_eq!(Blueprint::decode(&blueprint.encode()).unwrap(), blueprint);
}

#[test]
fn a_blueprint_without_sizes_is_for_the_cpu() {
    let bytes = Blueprint::for_cpu(job(WORDS), Role::Combined).encode();
    let blueprint = Blueprint::decode(&bytes).unwrap();
    assert_eq!(blueprint.bus_bytes(), 8);
    assert!(matches!(Design::from_blueprint(&blueprint), Err(Error::CpuOnly)));
}

#[test]
fn only_the_one_encoding_is_read() {
    let bytes = word_count().blueprint().encode();
    let (doubled, dirty) = ([&bytes[..], &[0; 4096]].concat(), [&bytes[..4095], &[1]].concat());
    for wrong in [&[][..], &bytes[..20], &bytes[..2048], &doubled, &dirty, &[0xff; 4096]] {
        assert!(matches!(Blueprint::decode(wrong), Err(Error::BadBlueprint(_))));
    }
}

#[test]
fn sizes_out_of_range_are_refused() {
    let Blueprint { job, sizing: Some(valid), role } = word_count().blueprint() else { panic!() };
    for wrong in [
        Sizing { bus_bits: 96, ..valid },
        Sizing { clock_khz: 999, ..valid },
        Sizing { lanes: 3, ..valid },
        Sizing { lanes: 32, ..valid },
        Sizing { banks: 3, ..valid },
        Sizing { banks: 33, private_banks: true, ..valid },
        Sizing { bank_entries: 1, ..valid },
        Sizing { bank_entries: 1 << 17, ..valid },
        Sizing { initiation_interval: 0, ..valid },
        Sizing { open_units: 15, ..valid },
        Sizing { seal_units: 0, ..valid },
    ] {
        let blueprint = Blueprint { job: job.clone(), sizing: Some(wrong), role };
        assert!(Blueprint::decode(&blueprint.encode()).is_err(), "{wrong:?}");
        assert!(Design::from_blueprint(&blueprint).is_err(), "{wrong:?}");
    }
    let mut huge = weighted_rows().blueprint();
    huge.job.tables[0].capacity = 1 << 25;
    huge.sizing.as_mut().unwrap().lanes = 16;
    let refusal = Design::from_blueprint(&huge).err().unwrap();
    assert!(refusal.to_string().contains("block RAM"), "{refusal}");
}

#[test]
fn changed_blueprints_never_panic() {
    let (mut random, mut built) = (Rng::with_seed(1), 0);
    for map in [WORDS, ROWS, KMERS, WINDOWS] {
        let valid = Design::new(&job(map), "", &sealed()).unwrap().blueprint().encode();
        let used = valid.iter().rposition(|&byte| byte != 0).unwrap();
        for _ in 0..3000 {
            let mut bytes = valid.clone();
            for _ in 0..random.usize(1..4) {
                let byte = &mut bytes[random.usize(..=used)];
                *byte = if random.bool() { random.u8(..) } else { *byte ^ 1 << random.u8(..3) };
            }
            if let Ok(design) = Blueprint::decode(&bytes).and_then(|b| Design::from_blueprint(&b)) {
                built += usize::from(!design.logic_sources().is_empty());
            }
        }
    }
    assert!(built > 300, "only {built} were valid");
}

#[test]
fn units_keep_up_with_the_lanes_unless_the_chip_is_short() {
    let open_units = |target: &Target| sizing(WORDS, target).open_units;
    assert!(open_units(&sealed()) >= 7);
    assert_eq!(open_units(&Target { lanes: Some(1), ..sealed() }), 2);
    assert_eq!(sizing(WORDS, &Target { seal_units: Some(9), ..sealed() }).seal_units, 9);

    let capacity = Area { lut: 33_000, ..Device::default().capacity };
    let short = Target {
        device: Device { name: "short".into(), capacity, ..Device::default() },
        ..sealed()
    };
    let Sizing { open_units: open, seal_units: seal, .. } = sizing(WORDS, &short);
    assert!((2..7).contains(&open), "{open}");
    let report =
        |target: &Target| Report::new(&Design::new(&job(WORDS), "", target).unwrap(), None);
    let units = format!("AES units: {open} to open, {seal} to seal");
    assert!(report(&short).to_string().contains(&units));
    assert!(!report(&Target::default()).to_string().contains("AES"));
}

#[test]
fn sealing_leaves_less_room_for_a_table() {
    let job = job(&ROWS.replace("[u16; 2], 300", "[u16; 2], 1000000"));
    let fits = |target: Target| {
        let capacity = Area { bram36: 132.0, ..target.device.capacity };
        match Design::new(
            &job,
            "",
            &Target { device: Device { capacity, ..target.device }, ..target },
        ) {
            Err(Error::TableTooLarge { fits }) => fits,
            _ => panic!("the table cannot fit"),
        }
    };
    assert!(fits(sealed()) < fits(Target::default()));
}
