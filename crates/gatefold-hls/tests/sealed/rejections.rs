//! Whatever the format does not allow is rejected with its cause, and the next task is unharmed.

use fastrand::Rng;
use gatefold_device::Reason::{self, *};
use gatefold_device::Rejection;
use gatefold_device::TaskPart::{self, Descriptor, Split, Table};
use gatefold_format::{StreamKind, StreamName};
use gatefold_ir::Origin;

use crate::jobs::{Rows, Sums, count_words, text, weighted_rows, word_count};
use crate::owner::{Owner, SPLIT, TABLE, TASK, Task, descriptor};
use crate::rig::{Beat, Rig};

const FRAME: usize = 32 + 4096;

/// A worker, with a valid task that each test then corrupts.
struct Trial {
    rig: Rig,
    owner: Owner,
    task: Task,
    sums: Sums,
}

impl Trial {
    fn rows() -> (Trial, Rows) {
        let (rig, owner) = Rig::logic(&weighted_rows());
        let rows = Rows::new(&mut Rng::with_seed(1), 1500);
        let task = owner.task(Origin::default(), &rows.table(), &rows.split());
        (Trial { rig, owner, task, sums: rows.sums(0) }, rows)
    }

    fn words() -> Trial {
        let (rig, owner) = Rig::logic(&word_count());
        let text = text(&mut Rng::with_seed(2), 5000);
        let task = owner.task(Origin::default(), &[], &text);
        Trial { rig, owner, task, sums: count_words(&text) }
    }

    #[track_caller]
    fn rejects(&mut self, part: TaskPart, reason: Reason, corrupt: impl FnOnce(&mut Task, &Owner)) {
        let mut task = self.task.clone();
        corrupt(&mut task, &self.owner);
        self.rig.send(&task.bytes());
        self.ends_rejected(part, reason);
    }

    #[track_caller]
    fn ends_rejected(&mut self, part: TaskPart, reason: Reason) {
        let (output, rejection) = self.rig.finish();
        assert_eq!(rejection, Some(Rejection { part, reason }));
        let opened = self.owner.open(&self.task, &output);
        assert!(matches!(opened, Err(gatefold_seal::Error::Stream(_, gatefold_seal::Cause::Cut))));
    }

    fn still_works(&mut self) {
        let result = self.rig.run(&self.task.bytes());
        assert_eq!(self.owner.reduce(&self.task, &result).0, self.sums);
    }
}

#[test]
fn changed_frames() {
    let (mut trial, _) = Trial::rows();
    trial.rejects(Descriptor, Tag, |task, _| task.descriptor[70] ^= 1);
    trial.rejects(Descriptor, Tag, |task, _| task.descriptor[4] ^= 1);
    trial.rejects(Descriptor, Format, |task, _| task.descriptor[15] = 1);
    trial.rejects(Table, Tag, |task, _| task.table[FRAME + 20] ^= 1);
    trial.rejects(Table, Format, |task, _| task.table[8] = 1);
    trial.rejects(Split, Tag, |task, _| task.split[2 * FRAME + 40] ^= 0x80);
    trial.rejects(Split, Format, |task, _| *task.split.last_mut().unwrap() = 1);
    trial.rejects(Split, Format, |task, _| drop(task.split.drain(FRAME..2 * FRAME)));
    trial.rejects(Split, Format, |task, _| task.split.copy_within(..FRAME, FRAME));
    let stranger = Owner::new(&weighted_rows());
    trial.rejects(Split, Tag, |task, _| task.split = stranger.seal_input(SPLIT, &[0; 6]));
    trial.still_works();
}

#[test]
fn streams_other_than_those_named() {
    let (mut trial, rows) = Trial::rows();
    let (table, split, valid) = (rows.table(), rows.split(), descriptor(Origin::default(), true));
    for name in [StreamName { number: 0, ..TABLE }, StreamName { round: 0, ..TABLE }, SPLIT] {
        trial
            .rejects(Table, WrongStream, |task, owner| task.table = owner.seal_input(name, &table));
    }
    for name in [StreamName { number: SPLIT.number ^ 1 << 31, ..SPLIT }, TABLE] {
        trial
            .rejects(Split, WrongStream, |task, owner| task.split = owner.seal_input(name, &split));
    }
    trial.rejects(Table, WrongStream, |task, _| task.table.clear());
    trial.rejects(Descriptor, WrongStream, |task, owner| {
        task.descriptor =
            owner.seal_descriptor(StreamName { kind: StreamKind::Result, ..TASK }, &valid);
    });
    trial.rejects(Descriptor, Tag, |task, owner| task.descriptor = owner.seal_input(TASK, &valid));
    trial.still_works();
}

#[test]
fn every_fixed_byte_of_a_descriptor() {
    let (mut trial, _) = Trial::rows();
    // The others are the numbers of the table and the split, and the origin.
    for at in (0..12).chain(16..20).chain(24..32).chain(48..64) {
        trial.rejects(Descriptor, Format, |task, owner| {
            let mut corrupted = descriptor(Origin::default(), true);
            corrupted[at] ^= 2;
            task.descriptor = owner.seal_descriptor(TASK, &corrupted);
        });
    }
    trial.still_works();
    for (mut trial, has_table) in [(trial, true), (Trial::words(), false)] {
        trial.rejects(Descriptor, Format, |task, owner| {
            task.descriptor =
                owner.seal_descriptor(TASK, &descriptor(Origin::default(), !has_table));
        });
    }
}

#[test]
fn descriptors_and_tables_of_other_lengths() {
    let (mut trial, rows) = Trial::rows();
    let resized = |bytes: &[u8], change: isize| {
        let mut bytes = bytes.to_vec();
        bytes.resize(bytes.len().strict_add_signed(change), 0);
        bytes
    };
    let (valid, table) = (descriptor(Origin::default(), true), rows.table());
    for change in [-32, -16, -1, 1, 16, 8192] {
        trial.rejects(Descriptor, Length, |task, owner| {
            task.descriptor = owner.seal_descriptor(TASK, &resized(&valid, change));
        });
        trial.rejects(Table, Length, |task, owner| {
            task.table = owner.seal_input(TABLE, &resized(&table, change));
        });
    }
    trial.still_works();
}

#[test]
fn input_that_ends_early_or_late() {
    for mut trial in [Trial::rows().0, Trial::words()] {
        let length = trial.task.split.len();
        for kept in [16, FRAME, length - 16, length - 8, length - 1] {
            trial.rejects(Split, Length, |task, _| task.split.truncate(kept));
        }
        for more in [1, 8, 16, 32, 5000] {
            trial.rejects(Split, Length, |task, _| task.split.resize(length + more, 0));
        }
        for kept in [1, 40, 96] {
            trial.rig.send(&trial.task.descriptor[..kept]);
            trial.ends_rejected(Descriptor, Length);
        }
        trial.still_works();
    }
}

#[test]
fn beats_with_null_bytes() {
    for mut trial in [Trial::rows().0, Trial::words()] {
        trial.rig.send(&trial.task.bytes());
        trial.rig.input[1].keep &= !0x10;
        trial.ends_rejected(Descriptor, Length);

        trial.rig.send(&trial.task.bytes());
        trial.rig.input.back_mut().unwrap().last = false;
        trial.rig.input.push_back(Beat { last: true, ..Beat::default() });
        trial.ends_rejected(Split, Length);

        trial.rig.input.push_back(Beat { last: true, ..Beat::default() });
        trial.ends_rejected(Descriptor, Length);
        trial.still_works();
    }
}

#[test]
fn keys_that_are_missing_or_go_while_a_beat_is_stalled() {
    let (mut trial, _) = Trial::rows();
    trial.rig.load(None);
    trial.rejects(Descriptor, NoKey, |_, _| ());

    trial.rig.load(Some(&trial.owner));
    trial.rig.receives = false;
    trial.rig.send(&trial.task.bytes());
    (0..40_000).for_each(|_| trial.rig.cycle());
    assert_eq!(trial.rig.get("m_axis_tvalid"), 1);
    trial.rig.load(None);
    (0..5000).for_each(|_| trial.rig.cycle());
    trial.rig.receives = true;
    let (output, rejection) = trial.rig.finish();
    assert_eq!((output.len(), rejection.unwrap().reason), (32, NoKey));

    trial.rig.load(Some(&trial.owner));
    trial.still_works();
}
