//! A sealed reducer at its ports.

use fastrand::Rng;
use gatefold_device::{Reason, Rejection, TaskPart};
use gatefold_format::{FRAME_BYTES, MAX_INPUTS, StreamKind, StreamName};
use gatefold_hls::Design;
use gatefold_ir::Origin;
use gatefold_seal::Descriptor;

use super::designs::reducer;
use super::shuffles::{self, FIRST, SEALED_FRAME_BYTES, input_name, reducer_task, seal};
use crate::jobs::{Sums, WORDS, small};
use crate::owner::{Owner, TASK, descriptor};
use crate::rig::Rig;
use crate::wiping::assert_task_wiped;

fn word_reducer(bus_bits: u32) -> Design {
    reducer(WORDS, &small(bus_bits))
}

/// Sends a transfer that does not end the task. Returns the barrier's counter.
fn send(rig: &mut Rig, transfer: &[u8]) -> u64 {
    rig.send(transfer);
    let waits = (0..200_000).any(|_| {
        rig.cycle();
        rig.input.is_empty() && rig.get("waiting_o") == 1
    });
    assert!(waits, "it asks for no more; its cause is {}", rig.get("cause_o"));
    rig.get("left_o")
}

#[test]
fn each_input_counts_once_in_any_order_and_task_after_task() {
    for bus_bits in [64, 256] {
        let ((mut rig, owner), mut random) =
            (Rig::logic(&word_reducer(bus_bits)), Rng::with_seed(1));
        for order in [&[2, 0, 2, 3, 0, 0, 1][..], &[0], &[1, 1, 0, 2]] {
            let (mut left, mut sums) = (order.iter().max().unwrap() + 1, Sums::new());
            let task = reducer_task(&owner, left);
            let mut transfer = task.descriptor.clone();
            for (at, &number) in order.iter().enumerate() {
                assert_eq!(send(&mut rig, &transfer), u64::from(left));
                // A repeat is another attempt of its mapper, with other pairs.
                let (fresh, ignored) = (!order[..at].contains(&number), &mut Sums::new());
                let sums = if fresh { &mut sums } else { ignored };
                let shuffle = shuffles::random(owner.format, &mut random, 130 * at, sums);
                transfer = seal(&owner, input_name(number), &shuffle);
                left -= u32::from(fresh);
            }
            assert_eq!(owner.reduce(&task, &rig.run(&transfer)).0, sums);
            assert_eq!(rig.get("left_o"), 0);
        }
    }
}

#[test]
fn faulty_inputs_are_rejected() {
    use Reason::*;
    let design = word_reducer(64);
    let ((mut rig, owner), mut sums) = (Rig::logic(&design), Sums::new());
    let shuffle = shuffles::random(owner.format, &mut Rng::with_seed(1), 300, &mut sums);
    let [first, second] = [0, 1].map(|number| seal(&owner, input_name(number), &shuffle));
    let named = |name| seal(&owner, name, &shuffle);
    let holding = |shuffle: &[u8]| seal(&owner, input_name(1), shuffle);
    let with_byte = |at: usize, byte| {
        let mut shuffle = vec![0; FRAME_BYTES];
        shuffle[at] = byte;
        holding(&shuffle)
    };
    let flipped =
        |input: &[u8], at: usize| [&input[..at], &[input[at] ^ 1], &input[at + 1..]].concat();
    let (one_frame, two_frames) = (16 + SEALED_FRAME_BYTES, 16 + 2 * SEALED_FRAME_BYTES);
    let other_attempt = holding(&flipped(&shuffle, 1));
    let task = reducer_task(&owner, 2);
    for (fault, input, reason) in [
        ("another link", flipped(&second, 3), Tag),
        ("a changed bit", flipped(&second, second.len() - 1), Tag),
        ("a changed repeat", flipped(&first, first.len() - 1), Tag),
        ("two attempts", [&other_attempt[..one_frame], &second[one_frame..]].concat(), Tag),
        ("another job", seal(&Owner::new(&design), input_name(1), &shuffle), Tag),
        (
            "a relabelled part",
            flipped(&seal(&owner, StreamName { part: 3, ..FIRST }, &[0; FRAME_BYTES]), 17),
            Tag,
        ),
        ("a dropped frame", [&second[..one_frame], &second[two_frames..]].concat(), Format),
        ("only a link", second[..16].to_vec(), Length),
        ("half a link", second[..8].to_vec(), Length),
        ("a cut between frames", second[..two_frames].to_vec(), Length),
        ("a cut repeat", first[..two_frames].to_vec(), Length),
        ("a cut in a beat", second[..second.len() - 3].to_vec(), Length),
        ("two in one transfer", [&second[..], &first].concat(), Length),
        ("a number too high", named(input_name(2)), WrongStream),
        ("a number far too high", named(input_name(MAX_INPUTS + 1)), WrongStream),
        ("a number too low", named(input_name(u32::MAX)), WrongStream),
        ("another part", named(StreamName { part: 3, ..FIRST }), WrongStream),
        ("a result", named(StreamName { part: 0, ..FIRST }), WrongStream),
        ("another round", named(StreamName { round: 0, ..FIRST }), WrongStream),
        ("another kind", named(StreamName { kind: StreamKind::Split, ..FIRST }), WrongStream),
        ("a short frame", holding(&[0; 64]), Length),
        ("a cut entry", with_byte(FRAME_BYTES - 8, 1), Length),
        ("a text entry", with_byte(0, 2), Format),
        ("padding that is not zero", with_byte(5, 1), Format),
    ] {
        send(&mut rig, &task.descriptor);
        // A mark that outlasted the wipe would leave the counter at 2.
        assert_eq!(send(&mut rig, &first), 1);
        rig.send(&input);
        let (result, rejection) = rig.finish();
        assert_eq!(rejection, Some(Rejection { part: TaskPart::Split, reason }), "{fault}");
        assert!(owner.open(&task, &result).is_err(), "{fault}");
    }
    send(&mut rig, &task.descriptor);
    send(&mut rig, &second);
    sums.values_mut().for_each(|sum| *sum *= 2);
    assert_eq!(owner.reduce(&task, &rig.run(&first)).0, sums);
}

#[test]
fn faulty_descriptors_are_rejected() {
    let (mut rig, owner) = Rig::logic(&word_reducer(64));
    let reduce = |first, inputs| Descriptor::Reduce { first, inputs }.bytes();
    let with_byte = |at: usize| {
        let mut bytes = reduce(FIRST, 2);
        bytes[at] = 1;
        bytes
    };
    let mut faulty = vec![
        descriptor(Origin::default(), false),
        reduce(StreamName { kind: StreamKind::Split, ..FIRST }, 2),
    ];
    faulty.extend([0, MAX_INPUTS + 1, 0x1_0001].map(|inputs| reduce(FIRST, inputs)));
    faulty.extend([0, 17].map(|part| reduce(StreamName { part, ..FIRST }, 2)));
    faulty.extend([1, 8, 28, 32, 48, 63].map(with_byte));
    let rejection = |reason| (Vec::new(), Some(Rejection { part: TaskPart::Descriptor, reason }));
    for plaintext in faulty {
        rig.send(&owner.seal_descriptor(TASK, &plaintext));
        assert_eq!(rig.finish(), rejection(Reason::Format), "{plaintext:?}");
    }
    let largest = reducer_task(&owner, MAX_INPUTS).descriptor;
    let input = seal(&owner, input_name(MAX_INPUTS - 1), &[0; FRAME_BYTES]);
    rig.send(&[&largest[..], &input].concat());
    assert_eq!(rig.finish(), rejection(Reason::Length));
    assert_eq!([&largest, &input].map(|transfer| send(&mut rig, transfer)), [32_768, 32_767]);
}

#[test]
fn a_reducer_leaves_nothing() {
    assert_task_wiped(&word_reducer(64), |owner: &Owner, random: &mut Rng| {
        let first = random.u32(..2);
        let [small, large] = [(first, 110), (1 - first, 1500)].map(|(number, pairs)| {
            seal(
                owner,
                input_name(number),
                &shuffles::random(owner.format, random, pairs, &mut Sums::new()),
            )
        });
        vec![reducer_task(owner, 2).descriptor, small, large]
    });
}
