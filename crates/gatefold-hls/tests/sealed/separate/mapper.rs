//! A sealed mapper at its ports.

use fastrand::Rng;
use gatefold_device::{Reason, Register, Rejection, TaskPart};
use gatefold_format::FRAME_BYTES;
use gatefold_ir::Origin;
use gatefold_seal::{Prf, Purpose};

use super::designs::{row_mapper, word_mapper};
use super::shuffles;
use crate::jobs::{Rows, count_words, text};
use crate::owner::{Owner, TASK, Task, describe};
use crate::rig::Rig;
use crate::wiping::assert_wiped;

fn prf(owner: &Owner, keyed: fn(&[u8; 32]) -> Prf) -> Prf {
    keyed(owner.key.subkey(Purpose::Partition).bytes())
}

#[test]
fn pairs_go_to_their_shuffles_and_long_words_to_the_result() {
    let ((mut rig, owner), mut random) = (Rig::logic(&word_mapper()), Rng::with_seed(1));
    for text in [text(&mut random, 30_000), b" ".to_vec(), text(&mut random, 900)] {
        let task = owner.task(Origin::default(), &[], &text);
        let (result, shuffles) = shuffles::sort(&owner, &task, &rig.run(&task.bytes()));
        let (mut sums, _) = owner.reduce(&task, &result);
        assert!(sums.keys().all(|word| word.len() > 16));
        assert!(text.len() < 1000 || result.len().min(shuffles[0].len()) > 2 * FRAME_BYTES);
        shuffles::reduce(&shuffles, owner.format, &prf(&owner, Prf::cmac), &mut sums);
        assert_eq!(sums, count_words(&text));
    }
}

#[test]
fn without_the_combiner_every_pair_leaves() {
    let (mut rig, owner) = Rig::logic(&row_mapper());
    // Four rows in a row share a key.
    let rows = Rows::new(&mut Rng::with_seed(1), 600);
    let task = owner.task(Origin { row: 6, ..Origin::default() }, &rows.table(), &rows.split());
    let (result, shuffles) = shuffles::sort(&owner, &task, &rig.run(&task.bytes()));
    let (mut sums, counters) = owner.reduce(&task, &result);
    let pairs = shuffles::reduce(&shuffles, owner.format, &prf(&owner, Prf::hmac), &mut sums);
    assert_eq!((pairs, counters.get(Register::PairsOut), sums), (600, 600, rows.sums(6)));
}

#[test]
fn a_descriptor_of_another_role_or_other_partitions_is_rejected() {
    let (mut rig, owner) = Rig::logic(&word_mapper());
    for partitions in [None, Some(2), Some(4)] {
        let descriptor =
            owner.seal_descriptor(TASK, &describe(Origin::default(), false, partitions));
        rig.send(&Task { descriptor, ..owner.task(Origin::default(), &[], b"a") }.bytes());
        let rejection = Rejection { part: TaskPart::Descriptor, reason: Reason::Format };
        assert_eq!(rig.finish(), (Vec::new(), Some(rejection)));
    }
}

#[test]
fn a_mapper_with_cmac_leaves_nothing() {
    assert_wiped(&word_mapper(), |random| (Vec::new(), text(random, 20_000)));
}

#[test]
fn a_mapper_with_hmac_leaves_nothing() {
    assert_wiped(&row_mapper(), |random| {
        let rows = Rows::new(random, 200);
        (rows.table(), rows.split())
    });
}
