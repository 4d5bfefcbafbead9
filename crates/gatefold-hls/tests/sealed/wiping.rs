//! After a wipe, no register or RAM depends on the job that ran before it.

use fastrand::Rng;
use gatefold_hls::{Design, Target};
use gatefold_ir::Origin;
use gatefold_ir::text::{END, PADDING, PASS};

use crate::jobs::{self, KMERS, Rows, TEXTS, WINDOWS, design, small, weighted_rows, word_count};
use crate::owner::Owner;
use crate::rig::Rig;

#[derive(Clone, Copy, Debug)]
enum End {
    /// The task finishes, and then the keys go.
    Unload,
    /// The keys go while the output is held up.
    Interrupt,
    /// The last frame is forged.
    Rejection,
    /// The task finishes, and then the worker is reset.
    Reset,
}

/// Makes a table and a split.
type Inputs = fn(&mut Rng) -> (Vec<u8>, Vec<u8>);

/// Makes a task's transfers.
pub trait Transfers: Fn(&Owner, &mut Rng) -> Vec<Vec<u8>> {}

impl<F: Fn(&Owner, &mut Rng) -> Vec<Vec<u8>>> Transfers for F {}

/// Runs a new job to this end. Returns the state before the wipe and after it.
fn states(
    rig: &mut Rig,
    design: &Design,
    task: &impl Transfers,
    seed: u64,
    end: End,
) -> [Vec<u8>; 2] {
    let owner = Owner::new(design);
    let mut transfers = task(&owner, &mut Rng::with_seed(seed));
    if let End::Rejection = end {
        let task = transfers.last_mut().unwrap();
        let last_block = task.len() - 16;
        task[last_block] ^= 1;
    }
    rig.load(Some(&owner));
    rig.await_idle();
    transfers.iter().for_each(|transfer| rig.send(transfer));
    rig.receives = !matches!(end, End::Interrupt);
    let mut before = Vec::new();
    for cycle in 0..if rig.receives { 5000 } else { 50_000 } {
        rig.cycle();
        if cycle == 4999 {
            before = rig.model.state().to_vec();
        }
    }
    if let End::Interrupt = end {
        rig.load(None);
        rig.receives = true;
    }
    assert_eq!(rig.finish().1.is_some(), matches!(end, End::Interrupt | End::Rejection));
    match end {
        End::Reset => rig.model.reset(),
        // Only the rejection itself is to start this wipe.
        End::Rejection => owner.keys().iter().for_each(|(port, _)| rig.set(port, &[])),
        _ => rig.load(None),
    }
    rig.await_idle();
    // Handshakes take a cycle or two to come to rest, and the inputs are part of the state.
    (0..2).for_each(|_| rig.cycle());
    rig.set("m_axis_tready", &[0]);
    rig.model.settle();
    [before, rig.model.state().to_vec()]
}

pub fn assert_wiped(design: &Design, inputs: Inputs) {
    assert_task_wiped(design, |owner: &Owner, random: &mut Rng| {
        let start = Origin {
            input: random.u32(..),
            row: random.u64(..1 << 47),
            offset: random.u64(..1 << 47),
        };
        let (table, split) = inputs(random);
        vec![owner.task(start, &table, &split).bytes()]
    });
}

pub fn assert_task_wiped(design: &Design, task: impl Transfers) {
    let (mut rig, _) = Rig::logic(design);
    for end in [End::Unload, End::Interrupt, End::Rejection, End::Reset] {
        let [one, other] = [1, 2].map(|seed| states(&mut rig, design, &task, seed, end));
        let [before, after] = [0, 1].map(|when| {
            one[when].chunks(4).zip(other[when].chunks(4)).filter(|(a, b)| a != b).count()
        });
        assert!(before > 500, "the jobs left no mark to wipe");
        assert_eq!(after, 0, "words outlast {end:?}");
    }
}

#[test]
fn words_leave_nothing() {
    assert_wiped(&word_count(), |random| (Vec::new(), jobs::text(random, 50_000)));
}

#[test]
fn shared_multipliers_and_their_table_leave_nothing() {
    assert_wiped(&weighted_rows(), |random| {
        let rows = Rows::new(random, 5000);
        (rows.table(), rows.split())
    });
}

#[test]
fn kmers_leave_nothing() {
    assert_wiped(&design(KMERS, &small(128)), |random| {
        (Vec::new(), (0..5000).map(|_| b"ACGT"[random.usize(..4)]).collect())
    });
}

#[test]
fn windows_and_their_map_leave_nothing() {
    assert_wiped(&design(WINDOWS, &small(128)), |random| {
        let rows: Vec<u128> = (0..9).flat_map(|key| [key, random.u128(..)]).collect();
        (jobs::table(WINDOWS, &rows), (0..9000).map(|_| random.u8(..10)).collect())
    });
}

#[test]
fn texts_leave_nothing_even_if_they_are_malformed() {
    assert_wiped(&design(TEXTS, &Target { lanes: Some(1), ..small(128) }), |random| {
        let byte = |_| match random.u8(..16) {
            0 => END,
            1 => PADDING,
            2 => PASS,
            _ => random.u8(b'a'..=b'c'),
        };
        (Vec::new(), (0..50_001).map(byte).collect())
    });
}
