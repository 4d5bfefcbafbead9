//! The few designs that these tests simulate, and what holds of designs without simulation.

use std::fs;

use gatefold_device::{Model, SourceFile};
use gatefold_hls::PrfUnits::{Auto, Count};
use gatefold_hls::{Blueprint, Design, Mapping, Prf, PrfUnits, Role, Target};

use crate::jobs::{KMERS, ROWS, WORDS, design, job, small};
use crate::lint::assert_clean;

pub const NO_KEY: &str = "
    pub fn map(row: [u8; 1], out: &mut Emit<(), u64>) {
        out.emit((), row[0] as u64);
    }";

pub fn mapper(partitions: u32, prf: Prf, prf_units: PrfUnits, combiner: bool) -> Role {
    Role::Mapper(Mapping { partitions, prf, prf_units, combiner })
}

/// A mapper whose pairs straddle the boundaries of frames.
pub fn word_mapper() -> Design {
    design(WORDS, &Target { role: mapper(3, Prf::Cmac, Count(2), true), ..small(64) })
}

pub fn row_mapper() -> Design {
    design(ROWS, &Target { role: mapper(16, Prf::Hmac, Count(2), false), ..small(256) })
}

pub fn reducer(map: &str, target: &Target) -> Design {
    let job = job(map).reducer(target.bus_bits as usize / 8);
    let design = Design::new(&job, "", &Target { role: Role::Reducer, ..target.clone() }).unwrap();
    if target.sealed { Design::from_blueprint(&design.blueprint()).unwrap() } else { design }
}

pub fn clear(map: &str, role: Role) -> Design {
    Design::new(&job(map), "", &Target { role, sealed: false, ..small(64) }).unwrap()
}

/// Simulates one block. Its files are named from the crate's folder.
pub fn block(files: &[&str], top: &str, parameters: &[(&str, u32)]) -> Model {
    let read = |path: &&str| SourceFile {
        name: path.rsplit('/').next().unwrap().to_owned(),
        text: fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap(),
    };
    let sources: Vec<_> = files.iter().chain(&["rtl/gf_assert.svh"]).map(read).collect();
    Model::new(&gatefold_device::Design { sources: &sources, top, parameters }, None)
        .unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn all_four_kinds_are_clean() {
    for sealed in [false, true] {
        for (map, bus_bits, role) in [
            (WORDS, 64, mapper(4, Prf::Cmac, Auto, true)),
            (ROWS, 256, mapper(16, Prf::Hmac, Count(3), false)),
            (NO_KEY, 128, mapper(2, Prf::Cmac, Count(1), true)),
            (KMERS, 64, mapper(1, Prf::Hmac, Auto, true)),
        ] {
            let target = Target { sealed, role, ..small(bus_bits) };
            assert_clean(&Design::new(&job(map), "", &target).unwrap());
        }
        for bus_bits in [64, 256] {
            assert_clean(&reducer(WORDS, &Target { sealed, ..small(bus_bits) }));
        }
    }
}

#[test]
fn a_role_travels_in_the_blueprint_and_is_validated() {
    let valid = word_mapper().blueprint();
    assert_eq!(
        Blueprint::decode(&valid.encode()).unwrap().role,
        mapper(3, Prf::Cmac, Count(2), true)
    );
    let narrow = reducer(NO_KEY, &small(64)).blueprint();
    let wide = narrow.sizing.map(|sizing| gatefold_hls::Sizing { bus_bits: 256, ..sizing });
    let with = |role| Blueprint { role, ..valid.clone() };
    for (wrong, message) in [
        (with(mapper(0, Prf::Cmac, Count(1), true)), "partitions"),
        (with(mapper(17, Prf::Cmac, Count(1), true)), "partitions"),
        (with(mapper(2, Prf::Hmac, Auto, true)), "PRF units"),
        (with(mapper(2, Prf::Hmac, Count(17), true)), "PRF units"),
        (with(Role::Reducer), "whole beats"),
        (Blueprint { sizing: wide, ..narrow }, "whole beats"),
    ] {
        let error = Blueprint::decode(&wrong.encode()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
