//! The driver against a shell in software. These tests need no outside tool.

mod cache;
mod fake;
mod map;

use std::cell::RefCell;
use std::rc::Rc;

use fake::{DESIGN, FORMAT, Fake, Script};
use gatefold_device::map::status::{BUS_BUSY, NO_SLAVE, READ_ERROR, STALLED, WRITE_ERROR};
use gatefold_device::{Delivery, Entry, Error, SealedWorker, Worker, WorkerId};

const PAGE: usize = 4096;
const MIN_MEMORY: u32 = 32 << 10;

fn attach(script: Script, memory: u32) -> (Result<Worker, Error>, Rc<RefCell<Script>>) {
    let script = Rc::new(RefCell::new(script));
    (Worker::new(Box::new(Fake::new(memory, &script)), FORMAT, DESIGN), script)
}

fn start(script: Script) -> (Worker, Rc<RefCell<Script>>) {
    let (worker, script) = attach(script, MIN_MEMORY);
    (worker.unwrap(), script)
}

/// Checks that a task's bytes come back once each, and returns the faults that it survived.
fn echo(worker: &mut Worker, bytes: usize, piece: usize) -> Result<Vec<String>, Error> {
    let mut random = fastrand::Rng::with_seed(bytes as u64);
    let (input, mut keys): (Vec<u8>, Vec<u8>) =
        ((0..bytes).map(|_| random.u8(1..)).collect(), vec![]);
    let mut out = |output: Entry<'_>| match output {
        Entry::Pair { key, .. } => keys.extend_from_slice(key),
        Entry::Pairs(_) | Entry::LongWord { .. } => panic!("{output:?}"),
    };
    input.chunks(piece).try_for_each(|piece| worker.feed(piece, &mut out))?;
    let report = worker.end_task(&mut out)?;
    assert!(keys == input, "{} bytes came back for {bytes}", keys.len());
    Ok(report.recovered_faults)
}

#[test]
fn input_of_any_size_passes_through_the_rings() {
    for restless in [false, true] {
        let (mut worker, _) = start(Script { restless, ..Script::default() });
        for bytes in [0, 1, 495, PAGE - 1, PAGE, PAGE + 1, 4 * PAGE, 5 * PAGE, 0, 100_001] {
            for piece in [7, PAGE, usize::MAX] {
                assert!(echo(&mut worker, bytes, piece).unwrap().is_empty());
            }
        }
    }
}

#[test]
fn a_task_that_is_run_again_counts_once() {
    for (flags, complaint) in [
        (READ_ERROR.mask(), "read of the device with SLVERR"),
        (WRITE_ERROR.mask() | NO_SLAVE.mask(), "write of the device with DECERR"),
        (STALLED.mask() | BUS_BUSY.mask(), "stopped answering"),
        (STALLED.mask(), "hung"),
    ] {
        for at in 1..=10 {
            // The second fault comes while the task is being repeated, or soon after.
            let faults = vec![(at, flags), (at + 3, flags)];
            let (mut worker, _) = start(Script { faults, ..Script::default() });
            let recovered_faults = echo(&mut worker, 10 * PAGE, 1000).unwrap();
            assert!(
                recovered_faults.len() == 2 && recovered_faults[0].contains(complaint),
                "{recovered_faults:?}"
            );
        }
    }
}

#[test]
fn the_third_fault_ends_the_task_and_the_next_one_runs() {
    let faults = (1..=3).map(|at| (at, READ_ERROR.mask())).collect();
    let (mut worker, _) = start(Script { faults, ..Script::default() });
    assert!(matches!(echo(&mut worker, 100, 100), Err(Error::Bus { .. })));
    assert!(echo(&mut worker, 200, 100).unwrap().is_empty());
}

#[test]
fn a_task_that_outgrows_the_journal_runs_but_is_not_repeated() {
    let (worker, script) = attach(Script::default(), 2 << 20);
    let (mut worker, mut piece) = (worker.unwrap(), vec![0; 1 << 20]);
    piece[..1000].fill(1);
    let mut run = |pieces| {
        let mut pairs = 0;
        (0..pieces).try_for_each(|_| worker.feed(&piece, &mut |_| pairs += 1))?;
        worker.end_task(&mut |_| pairs += 1).map(|_| pairs)
    };
    assert_eq!(run(130).unwrap(), 130_000);
    let late = script.borrow().buffers + 4 * 130;
    script.borrow_mut().faults.push((late, READ_ERROR.mask()));
    assert!(run(130).unwrap_err().to_string().contains("--split-size"));
}

#[test]
fn output_at_once_comes_before_the_task_ends_and_a_fault_is_the_caller_s() {
    let (mut worker, script) = start(Script::default());
    worker.set_delivery(Delivery { in_runs: true, at_once: true, batch_bytes: 0 });
    let mut bytes = 0;
    let mut count = |entry: Entry<'_>| match entry {
        Entry::Pairs(run) => bytes += run.len(),
        _ => panic!("{entry:?}"),
    };
    worker.feed(&[1; 10 * PAGE], &mut count).unwrap();
    assert!(bytes > PAGE * FORMAT.pair_bytes());

    let next = script.borrow().buffers + 1;
    script.borrow_mut().faults.push((next, READ_ERROR.mask()));
    assert!(matches!(worker.end_task(&mut |_| ()), Err(Error::Bus { .. })));
    worker.set_delivery(Delivery::default());
    assert!(echo(&mut worker, 200, 100).unwrap().is_empty());
}

#[test]
fn input_that_is_read_in_place_comes_back_whole_in_batches() {
    let input = Vec::from_iter((1..=250).cycle().take(10 * PAGE + 1));
    for at_once in [false, true] {
        let (mut worker, _) = start(Script::default());
        worker.set_delivery(Delivery { in_runs: true, at_once, batch_bytes: 20 * PAGE });
        let mut runs = Vec::new();
        let mut keep = |entry: Entry<'_>| match entry {
            Entry::Pairs(run) => runs.push(run.to_vec()),
            _ => panic!("{entry:?}"),
        };
        worker.feed_from(&mut &input[..], None, &mut keep).unwrap();
        worker.end_task(&mut keep).unwrap();
        assert_eq!(runs[0].len(), 20 * PAGE);
        let keys = Vec::from_iter(runs.concat().chunks(FORMAT.pair_bytes()).map(|pair| pair[1]));
        assert!(keys == input);
    }
}

#[test]
fn a_device_that_is_not_the_one_wanted_is_left_alone() {
    for (version, complaint) in [
        (u32::MAX, "no Gatefold worker"),
        (0x4746_0002, "interface version 2"),
        (
            0x4746_0101,
            "holds a sealed worker, and this run needs the clear worker 0123456789abcdef",
        ),
    ] {
        let (worker, script) =
            attach(Script { version: Some(version), ..Script::default() }, MIN_MEMORY);
        assert!(worker.err().unwrap().to_string().contains(complaint));
        assert_eq!(script.borrow().writes, 0);
    }
    let fake = || Box::new(Fake::new(MIN_MEMORY, &Rc::default()));
    assert!(matches!(
        Worker::new(fake(), FORMAT, DESIGN ^ 1 << 63),
        Err(Error::OtherDesign { .. })
    ));
    assert!(matches!(
        SealedWorker::new(fake()),
        Err(Error::OtherDesign { expected: WorkerId::Sealed, .. })
    ));
}

#[test]
fn what_a_board_lacks_is_named() {
    let silent = Script { no_interrupt: true, ..Script::default() };
    assert!(matches!(attach(silent, MIN_MEMORY).0, Err(Error::NoInterrupt)));
    assert!(matches!(attach(Script::default(), MIN_MEMORY / 2).0, Err(Error::BadMemory { .. })));
    let stuck = Script { never_resets: true, ..Script::default() };
    assert!(matches!(attach(stuck, MIN_MEMORY).0, Err(Error::ResetFailed)));
    let (mut worker, _) = start(Script { dead: true, ..Script::default() });
    assert!(matches!(echo(&mut worker, 1, 1), Err(Error::TimedOut(_))));
}

#[test]
fn the_device_is_reset_before_it_is_used_and_after() {
    let (mut worker, script) = start(Script::default());
    assert_eq!(script.borrow().resets, 1);
    worker.feed(&[1; 3 * PAGE], &mut |_| ()).unwrap();
    drop(worker);
    assert_eq!(script.borrow().resets, 2);
}
