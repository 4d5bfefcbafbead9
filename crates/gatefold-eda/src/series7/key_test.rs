//! A long test of how a key gets into a routed design. It needs the tools for a bitstream.

use std::time::{Duration, Instant};

use gatefold_device::RsaNumbers;
use gatefold_hls::{Design, Target};
use gatefold_lang::{Source, compile};

use super::bitstream;

const JOB: &str = "use gatefold_job::*;
pub fn map(word: Word, out: &mut Emit<Word, u8>) { out.emit(word, 1); }
pub fn reduce(a: u8, b: u8) -> u8 { a | b }";

/// A real sealed worker takes too long to route. This one only sends the identity to memory.
const BODY: &str = "
  assign {m_axis_tdata, m_axis_tkeep} = {32'd0, identity_data_i, 8'hff};
  assign {m_axis_tvalid, m_axis_tlast} = {identity_valid_i, identity_last_i};
  assign {load_ready_o, s_axis_tready, busy_o, loaded_o, load_rejected_o, task_rejected_o, cause_o} = '0;
endmodule";

#[test]
#[ignore = "it routes a design"]
fn a_second_device_gets_its_key_without_the_tools_running_again() {
    let job = compile(Source::new("job.rs", JOB), &[]).unwrap_or_else(|it| panic!("{it}")).job;
    let target = Target { sealed: true, clock_mhz: 50.0, ..Target::default() };
    let design = Design::new(&job, "job", &target).unwrap();
    let mut sources = design.sources(|_| String::new());
    let worker = sources.iter_mut().find(|file| file.name == "gatefold_worker.sv").unwrap();
    worker.text = format!("{}\n);{BODY}", worker.text.split_once("\n);").unwrap().0);

    let make = |key: &[u32]| {
        bitstream(&design, &sources, "pynq-z2".parse().unwrap(), 1, Some(key)).unwrap()
    };
    let blank = make(&[0; RsaNumbers::KEY_STORE_WORDS]);
    let (mut rng, start) = (fastrand::Rng::with_seed(1), Instant::now());
    let key = [(); RsaNumbers::KEY_STORE_WORDS].map(|()| rng.u32(..));
    let keyed = make(&key);
    assert!(start.elapsed() < Duration::from_secs(60));
    assert_eq!(keyed.fasm, blank.fasm);

    // Besides the key's own ones, only the codes of the RAM's 128 frames and the CRC may differ.
    let changed = keyed.file.iter().zip(blank.file.iter()).map(|(a, b)| (a ^ b).count_ones());
    let (changed, ones) = (changed.sum::<u32>(), key.iter().map(|word| word.count_ones()).sum());
    assert!((ones..ones + 128 * 13 + 32).contains(&changed), "{changed} bits for {ones}");
}
