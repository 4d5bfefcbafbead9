//! A whole sealed job through the driver, with keys from the root.

use std::io;

use fastrand::Rng;
use gatefold_device::{Barrier, Error, Reason, Rejection, SealedWorker, TaskPart};
use gatefold_format::{StreamKind, StreamName};
use gatefold_ir::Origin;
use gatefold_seal::{Descriptor, Identity, Prf, Purpose};
use gatefold_tools::BuildDir;

use super::designs::{reducer, word_mapper};
use super::shuffles::{self, SEALED_FRAME_BYTES};
use crate::driver::{build, simulate};
use crate::jobs::{Sums, WORDS, small, text};
use crate::owner::{Owner, TASK, Task};

fn load(device: &mut SealedWorker, owner: &Owner, identity: &Identity) {
    let (wrapped, design) = owner.address(identity);
    device.load(&wrapped, &mut &design[..]).unwrap();
    device.configure(&mut build, &BuildDir::Shared).unwrap();
}

#[test]
fn a_reducer_folds_what_a_mapper_sealed() {
    let identity = Identity::generate(2048).unwrap();
    let mut device = simulate(&identity);
    let owner = Owner::new(&word_mapper());
    load(&mut device, &owner, &identity);
    let task = owner.task(Origin::default(), &[], &text(&mut Rng::with_seed(1), 9000));
    let mut frames = Vec::new();
    device.task(&mut &task.bytes()[..], &mut frames).unwrap();
    let (prf, mut sums) = (Prf::cmac(owner.key.subkey(Purpose::Partition).bytes()), Sums::new());
    shuffles::reduce(&shuffles::sort(&owner, &task, &frames).1, owner.format, &prf, &mut sums);
    sums.retain(|key, _| prf.partition(key, 3) == 1);
    let mut input = task.descriptor[16..32].to_vec();
    input.extend(frames.chunks(SEALED_FRAME_BYTES).filter(|frame| frame[1] == 2).flatten());

    let owner = Owner::with_key(&reducer(WORDS, &small(64)), owner.key);
    let first = StreamName { kind: StreamKind::Result, part: 2, ..TASK };
    let descriptor = owner.seal_descriptor(TASK, &Descriptor::Reduce { first, inputs: 2 }.bytes());
    let second = StreamName { number: first.number + 1, ..first };
    let second = shuffles::seal(
        &owner,
        second,
        &shuffles::random(owner.format, &mut Rng::with_seed(1), 200, &mut sums),
    );
    // A load ends a task that still waits.
    for _ in 0..2 {
        load(&mut device, &owner, &identity);
        device.begin(&mut &descriptor[..]).unwrap();
    }
    let mut result = Vec::new();
    let barriers =
        [&input, &input, &second].map(|input| device.offer(&mut &input[..], &mut result).unwrap());
    assert!(matches!(
        barriers,
        [Barrier::Waiting(1), Barrier::Waiting(1), Barrier::Passed { cycles: 10_000.. }]
    ));
    let task = Task { descriptor, ..task };
    assert_eq!(owner.reduce(&task, &result).0, sums);

    device.begin(&mut &task.descriptor[..]).unwrap();
    let cut = device.offer(&mut &input[..5000], &mut io::sink());
    assert!(matches!(
        cut,
        Err(Error::TaskRejected(Rejection { part: TaskPart::Input, reason: Reason::Length }))
    ));
    let wiped = device.begin(&mut &task.descriptor[..]);
    assert!(matches!(wiped, Err(Error::NotLoaded)));
}
