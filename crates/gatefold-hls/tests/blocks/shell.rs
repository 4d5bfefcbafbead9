//! The shell's RTL under the driver, when memory or the host misbehaves.

use std::time::Duration;

use fastrand::Rng;
use gatefold_device::BurstFault::{DecodeError, Late, SlaveError};
use gatefold_device::InjectedFault::{self, Hang, Read, Write};
use gatefold_device::map::{
    self, control, input_address, input_length, output_address, output_length, status,
};
use gatefold_device::{
    Error, Platform, Register, ShellConfig, SimOptions, Simulation, Worker, WorkerId, design_id,
};
use gatefold_hls::{Shape, shell_sources};
use gatefold_ir::WordRule;

use crate::kernels::{design, row_sums};
use crate::split::text;
use crate::worker::{count_words, simulate, small_word_count, task};

fn with_faults(shape: &Shape, faults: &[InjectedFault]) -> Worker {
    simulate(shape, &SimOptions { faults: faults.to_vec(), ..SimOptions::default() })
}

fn words(bytes: usize) -> Vec<u8> {
    text(&mut Rng::with_seed(1), bytes)
}

/// A word count's shell with no driver, and the start of its memory.
fn bare(faults: &[InjectedFault]) -> (Simulation, u32) {
    let sources = design(&small_word_count());
    let options = SimOptions { faults: faults.to_vec(), ..SimOptions::default() };
    let config = ShellConfig::clear(design_id(&sources), 1000);
    let shell = Simulation::clear(&shell_sources(), &sources, config, &options).unwrap();
    let start = shell.memory().start;
    (shell, start)
}

/// Whether the interrupt comes for this flag within so many microseconds.
fn wakes(shell: &mut Simulation, flag: map::Field, microseconds: u64) -> bool {
    shell.write(map::wake::OFFSET, flag.mask()).unwrap();
    shell.read(status::OFFSET).unwrap();
    shell.wait(Duration::from_micros(microseconds)).unwrap()
}

#[test]
fn a_task_is_run_again_after_a_fault_and_nothing_counts_twice() {
    for (fault, bytes, message) in [
        // By then the ring has gone round, and output has been collected.
        (Read(2400, SlaveError), 330_000, "read of the device with SLVERR"),
        (Read(0, DecodeError), 9000, "read of the device with DECERR"),
        (Write(40, DecodeError), 9000, "write of the device with DECERR"),
        (Write(0, SlaveError), 0, "write of the device with SLVERR"),
        (Read(30, Late(60_000)), 9000, "stopped answering"),
        (Write(30, Late(60_000)), 9000, "stopped answering"),
    ] {
        let mut worker = with_faults(&small_word_count(), &[fault]);
        let recovered_faults =
            count_words(&mut worker, &words(bytes), WordRule::default()).recovered_faults;
        assert!(
            recovered_faults.len() == 1 && recovered_faults[0].contains(message),
            "{recovered_faults:?}"
        );
        assert!(
            count_words(&mut worker, b"all is well", WordRule::default())
                .recovered_faults
                .is_empty()
        );
    }
}

#[test]
fn four_ports_drain_and_start_again_wherever_a_fault_comes() {
    let (shape, mut random) = (row_sums(256, 5, 4, 2), Rng::with_seed(1));
    let rows: Vec<u8> = (0..3000).flat_map(|_| [3, random.u8(..), random.u8(..)]).collect();
    let expected = task(&mut with_faults(&shape, &[]), &rows).unwrap().0;
    for burst in [0, 1, 2, 3, 37, 70] {
        let faults = vec![Read(burst, SlaveError), Write(700 + burst, SlaveError)];
        let options = SimOptions { faults, jitter_seed: Some(burst), trace: None };
        let (results, report) = task(&mut simulate(&shape, &options), &rows).unwrap();
        assert_eq!((&results, report.recovered_faults.len()), (&expected, 2));
    }
}

#[test]
fn a_fault_that_stays_ends_the_task() {
    let fails = |faults: &[InjectedFault]| {
        task(&mut with_faults(&small_word_count(), faults), &b"a ".repeat(500)).unwrap_err()
    };
    let always: Vec<_> = (0..100).map(|burst| Read(burst, SlaveError)).collect();
    assert!(matches!(fails(&always), Error::Bus { .. }));
    assert!(matches!(fails(&[Read(3, Late(u32::MAX))]), Error::ResetFailed));
    match fails(&[Hang(100)]) {
        Error::Hang { counters } => assert_eq!(counters.get(Register::Records), 400),
        other => panic!("{other}"),
    }
}

#[test]
fn another_design_is_refused() {
    let error = Worker::new(Box::new(bare(&[]).0), small_word_count().format(), 7).err();
    assert!(matches!(
        error,
        Some(Error::OtherDesign { found: WorkerId::Clear(_), expected: WorkerId::Clear(7) })
    ));
}

#[test]
fn every_offset_answers_even_in_a_reset_that_waits_for_memory() {
    let (mut shell, start) = bare(&[Read(0, Late(30_000))]);
    shell.write(input_address::OFFSET, start).unwrap();
    shell.write(input_length::OFFSET, 4096).unwrap();
    assert!(wakes(&mut shell, status::BUS_BUSY, 1));
    shell.write(control::OFFSET, control::RESET.mask()).unwrap();
    for offset in (0..4096).step_by(4) {
        let is_mapped = map::REGISTERS.iter().any(|register| register.offset == offset);
        if !is_mapped {
            shell.write(offset, u32::MAX).unwrap();
        }
        assert!(shell.read(offset).unwrap() == 0 || is_mapped);
    }
    assert!(!wakes(&mut shell, status::READY, 1));
    assert!(!wakes(&mut shell, status::STALLED, 9) && wakes(&mut shell, status::STALLED, 11));
    assert!(wakes(&mut shell, status::READY, 300));
}

#[test]
fn misuse_halts_the_engine_until_a_reset() {
    let (mut shell, start) = bare(&[]);
    for writes in [
        &[(input_address::OFFSET, start + 8)][..],
        &[(output_address::OFFSET, start + 64)],
        &[(output_length::OFFSET, 0)],
        &[(output_length::OFFSET, 200)],
        &[(output_length::OFFSET, 128); 5],
        &[(input_length::OFFSET, 100_000); 5],
        &[(control::OFFSET, control::COLLECT.mask())],
    ] {
        shell.write(input_address::OFFSET, start).unwrap();
        shell.write(output_address::OFFSET, start).unwrap();
        assert!(!wakes(&mut shell, status::MISUSE, 1));
        writes.iter().for_each(|&(offset, value)| shell.write(offset, value).unwrap());
        assert!(wakes(&mut shell, status::MISUSE, 1), "{writes:?}");
        shell.write(input_length::OFFSET, 8).unwrap();
        assert!(!wakes(&mut shell, status::INPUT_TAKEN, 10));
        shell.write(control::OFFSET, control::RESET.mask()).unwrap();
        assert!(wakes(&mut shell, status::IDLE, 10));
    }
}

#[test]
fn an_address_outside_memory_is_a_decode_error() {
    let (mut shell, start) = bare(&[]);
    shell.write(input_address::OFFSET, start - 128).unwrap();
    shell.write(input_length::OFFSET, 8).unwrap();
    assert!(wakes(&mut shell, status::NO_SLAVE, 2));
}

#[test]
fn runs_repeat_to_the_cycle() {
    let run = || task(&mut with_faults(&small_word_count(), &[]), &words(5000)).unwrap().1.cycles;
    assert_eq!(run(), run());
}

#[test]
#[ignore = "it builds a shell for each rule"]
fn the_checker_notices_each_broken_rule() {
    for (correct, broken, rule) in [
        ("ask_i || (arvalid_o && !arready_i)", "ask_i", "AR changed or dropped"),
        ("start_i || (awvalid_o && !awready_i)", "start_i", "AW changed or dropped"),
        ("!wvalid_o || wready_i", "1'b1", "W changed or dropped"),
        (
            "{araddr_o, arlen_o} <= {address_i, 7'd0",
            "{araddr_o, arlen_o} <= {address_i, 7'd8",
            "4 KB",
        ),
        (
            "{awaddr_o, awlen_o} <= {address_i, 7'd0",
            "{awaddr_o, awlen_o} <= {address_i, 7'd1",
            "aligned",
        ),
        ("current_ends_q && top_word", "1'b0", "WLAST"),
        ("wvalid_o <= current_valid_q", "wvalid_o <= 1'b0", "without its data"),
        ("m_axi_wstrb} = '1", "m_axi_wstrb} = 10'h1ff", "RREADY"),
        ("{3'd3}", "{3'd2}", "64 bits"),
        ("written_q || (bvalid_o && !bready_i)", "written_q", "B changed or dropped"),
        ("written_q <= write_o", "written_q <= 1'b0", "did not answer"),
        ("written_q <= write_o", "written_q <= addressed", "before it was asked"),
        (".out_ready_i(tready_i)", ".out_ready_i(1'b1)", "input changed or dropped"),
        ("{closes_q, last_q, keep,", "{closes_q, last_q, keep >> 1,", "null byte"),
    ] {
        let (mut shell, shape) = (shell_sources(), small_word_count());
        let file = shell.iter_mut().find(|file| file.text.contains(correct)).expect(correct);
        file.text = file.text.replace(correct, broken);
        // The RTL's own assertions would notice some of these first, and users run without them.
        for file in &mut shell {
            file.text = file.text.replace("`ifdef GATEFOLD_ASSERTIONS", "`ifdef NEVER");
        }
        let options = SimOptions { jitter_seed: Some(1), ..SimOptions::default() };
        let worker = Worker::simulate(&shell, &design(&shape), shape.format(), &options);
        match worker.and_then(|mut worker| task(&mut worker, &words(9000))) {
            Err(Error::Protocol(message)) => assert!(message.contains(rule), "{message}"),
            other => panic!("{broken}: {:?}", other.err()),
        }
    }
}
