//! The RTL's assertions fire when a driver or a block misbehaves, and the error names them.

use fastrand::Rng;
use gatefold_device::{Error, SimOptions, Worker};
use gatefold_hls::shell_sources;

use crate::bench::Bench;
use crate::kernels::design;
use crate::split::text;
use crate::worker::{small_word_count, task};

/// Runs a cycle, and returns the assertions that have failed.
fn failures(bench: &mut Bench) -> Vec<String> {
    bench.settle();
    match bench.try_tick() {
        Ok(()) => Vec::new(),
        Err(Error::Assertions(names)) => names,
        Err(other) => panic!("{other}"),
    }
}

/// Runs long enough to fill a queue, in which time no assertion may fail.
fn run_a_while(bench: &mut Bench) {
    (0..20).for_each(|_| assert_eq!(failures(bench), [""; 0]));
}

/// A packer whose output is blocked, so that the pair on offer waits.
fn stalled_packer() -> Bench {
    let mut bench = Bench::new("gf_packer", &[("PAIR_BYTES", 17), ("TEXT_BYTES", 2)]);
    bench.set("pair_valid_i", true);
    run_a_while(&mut bench);
    assert!(!bench.is("pair_ready_o"));
    bench
}

#[test]
fn an_offer_may_not_be_withdrawn() {
    let mut bench = stalled_packer();
    bench.set("pair_valid_i", false);
    assert_eq!(failures(&mut bench), ["gf_packer.pair_holds"]);
}

#[test]
fn no_bit_of_an_offer_may_change() {
    for bit in [0, 8 * 17 - 1] {
        let (mut bench, mut pair) = (stalled_packer(), [0; 17]);
        pair[bit / 8] = 1 << (bit % 8);
        bench.set_bytes("pair_data_i", &pair);
        assert_eq!(failures(&mut bench), ["gf_packer.pair_holds"]);
    }
}

#[test]
fn a_reset_may_withdraw_an_offer_and_checks_resume_after_it() {
    let mut bench = stalled_packer();
    bench.set("pair_valid_i", false);
    bench.pulse("rst_i");
    run_a_while(&mut bench);

    bench.set("text_valid_i", true);
    run_a_while(&mut bench);
    bench.set("text_valid_i", false);
    assert_eq!(failures(&mut bench), ["gf_packer.text_holds"]);
}

#[test]
fn a_record_may_not_be_replaced_before_its_pairs_have_left() {
    let mut bench = Bench::new("gf_emitter", &[("EMITS", 5), ("KEY_BITS", 8), ("VALUE_BITS", 8)]);
    bench.set("valid_i", true);
    bench.set("emit_i", 0b101u8);
    run_a_while(&mut bench);
    bench.set("advance_i", true);
    assert_eq!(failures(&mut bench), ["gf_emitter.no_pair_is_skipped"]);
}

#[test]
fn a_queue_with_early_ready_may_not_be_overfilled() {
    let mut bench = Bench::new("gf_fifo", &[("DEPTH", 2), ("EARLY", 1)]);
    run_a_while(&mut bench);
    bench.set("in_valid_i", true);
    let mut failed = (0..20).map(|_| failures(&mut bench)).find(|it| !it.is_empty()).unwrap();
    failed.sort();
    assert_eq!(failed[0], "gf_fifo.early_item_waits_for_room");
}

#[test]
fn a_broken_block_fails_its_task_with_an_error() {
    let (shape, drops_waiting_items) = (small_word_count(), "(out_valid_o && !out_ready_i)");
    let mut sources = design(&shape);
    let fifo = sources.iter_mut().find(|file| file.name == "gf_fifo.sv").unwrap();
    fifo.text = fifo.text.replace(drops_waiting_items, "1'b0");
    let options = SimOptions::default();
    let mut worker =
        Worker::simulate(&shell_sources(), &sources, shape.format(), &options).unwrap();
    let error = task(&mut worker, &text(&mut Rng::with_seed(1), 9000)).unwrap_err().to_string();
    assert!(error.contains("hardware: gatefold_worker.") && error.contains("_holds"), "{error}");
}
