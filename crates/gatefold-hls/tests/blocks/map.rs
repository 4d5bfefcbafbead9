//! The blocks around the map kernels.

use std::collections::VecDeque;

use crate::bench::Bench;

#[test]
fn map_control_tracks_lanes_and_keeps_the_first_fault() {
    let parameters = [("LANES", 3), ("LATENCY", 3), ("FAULT_BITS", 8), ("STRIDE", 2)];
    let mut bench = Bench::new("gf_map_control", &parameters);
    for _ in 0..200 {
        // Each stage holds a beat's number and lanes, or a bubble, and what the kernels answer.
        let mut stages = VecDeque::from([(None, [1u8; 3]); 3]);
        let (mut beats, mut first) = (0, None);
        for _ in 0..60 {
            let (advance, valid, lanes) = (bench.receives(), bench.sends(), bench.random.u64(..8));
            let (beat, codes) = stages[0];
            bench.set("advance_i", advance);
            bench.set("in_valid_i", valid);
            bench.set("in_lanes_i", lanes);
            bench.set_bytes("faults_i", &codes);
            bench.settle();
            let (number, out_lanes) = beat.unwrap_or((0, 0));
            assert_eq!(bench.get("out_lanes_o"), out_lanes);
            assert_eq!(bench.is("busy_o"), stages.iter().any(|stage| stage.0.is_some()));
            bench.tick();

            let faulty = (0..3).find(|&lane| out_lanes >> lane & 1 == 1 && codes[lane] != 0);
            first =
                first.or(faulty.map(|lane| (codes[lane].into(), 2 * (3 * number + lane as u64))));
            let reported = (bench.get("fault_code_o"), bench.get("fault_position_o"));
            assert_eq!((reported.0 != 0).then_some(reported), first);
            if advance {
                let codes = [(); 3].map(|()| bench.random.u8(..).saturating_sub(230));
                stages.pop_front();
                stages.push_back((valid.then_some((beats, lanes)), codes));
                beats += u64::from(valid);
            }
        }
        bench.pulse("rst_i");
    }
}

#[test]
fn emitter_sends_each_pair_once_in_order() {
    let mut bench = Bench::new("gf_emitter", &[("EMITS", 5), ("KEY_BITS", 8), ("VALUE_BITS", 8)]);
    for _ in 0..2000 {
        let (valid, emit) = (bench.sends(), bench.random.u64(..32));
        let [keys, values] = [(); 2].map(|()| bench.random.u64(..).to_le_bytes());
        bench.set("valid_i", valid);
        bench.set("emit_i", emit);
        bench.set_bytes("keys_i", &keys);
        bench.set_bytes("values_i", &values);
        let sites = (0..5).filter(|site| valid && emit >> site & 1 == 1);
        let mut waiting: VecDeque<_> = sites.map(|site| [keys[site], values[site]]).collect();
        loop {
            bench.push_back("out");
            bench.settle();
            assert_eq!(bench.is("out_valid_o"), !waiting.is_empty());
            if bench.leaves("out") {
                assert_eq!(bench.bytes("out_pair_o"), waiting.pop_front().unwrap());
            }
            assert_eq!(bench.is("done_o"), waiting.is_empty());
            // Another lane may still be busy.
            if waiting.is_empty() && bench.random.bool() {
                break bench.pulse("advance_i");
            }
            bench.tick();
        }
    }
}
