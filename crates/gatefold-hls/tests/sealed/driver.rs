//! The driver, with the root and the logic simulated apart.

use std::io::{self, Read};

use fastrand::Rng;
use gatefold_device::{Error, Logic, Reason, SealedWorker, SimOptions, Simulation};
use gatefold_hls::{Blueprint, Design, root_sources, shell_sources};
use gatefold_ir::Origin;
use gatefold_seal::Identity;
use gatefold_tools::BuildDir;

use crate::jobs::{WORDS, count_words, design, small, text};
use crate::owner::Owner;

pub fn build(configuration: &[u8]) -> Result<Logic, String> {
    let design = Design::from_blueprint(&Blueprint::decode(configuration).unwrap()).unwrap();
    Ok(Logic { sources: design.logic_sources(), format: design.format() })
}

pub fn simulate(identity: &Identity) -> SealedWorker {
    let options = SimOptions { jitter_seed: Some(1), ..SimOptions::default() };
    let device =
        Simulation::sealed(&shell_sources(), &root_sources(), &identity.numbers(), &options);
    SealedWorker::new(Box::new(device.unwrap())).unwrap()
}

#[track_caller]
fn assert_wiped(worker: &mut SealedWorker, mut input: &[u8]) {
    assert!(matches!(worker.task(&mut input, &mut io::sink()), Err(Error::NotLoaded)));
}

#[track_caller]
fn rejection(worker: &mut SealedWorker, mut input: impl Read) -> Reason {
    match worker.task(&mut input, &mut io::sink()) {
        Err(Error::TaskRejected(cause)) => cause.reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_device_runs_tasks_until_one_fails_and_then_needs_its_job_again() {
    let identity = Identity::generate(2048).unwrap();
    let mut worker = simulate(&identity);
    let owner = Owner::new(&design(WORDS, &small(256)));
    let (wrapped, sealed_design) = owner.address(&identity);
    let load = |worker: &mut SealedWorker| {
        let cycles = worker.load(&wrapped, &mut &sealed_design[..])?;
        worker.configure(&mut build, &BuildDir::Shared).map(|()| cycles)
    };
    let text = text(&mut Rng::with_seed(1), 20_000);
    let task = owner.task(Origin::default(), &[], &text);
    let input = task.bytes();
    let run = |worker: &mut SealedWorker| {
        let mut result = Vec::new();
        let cycles = worker.task(&mut &input[..], &mut result).unwrap();
        assert_eq!(owner.reduce(&task, &result).0, count_words(&text));
        assert!(cycles > 20_000 * 14 / 16, "one AES unit cannot be so fast");
    };

    worker.load(&wrapped, &mut &sealed_design[..]).unwrap();
    let refused = worker.configure(
        &mut |configuration| {
            assert_eq!(configuration, owner.blueprint);
            Err("it is too odd".to_owned())
        },
        &BuildDir::Shared,
    );
    assert!(matches!(refused, Err(Error::BadDesign(why)) if why == "it is too odd"));
    assert_wiped(&mut worker, &input);

    assert!(load(&mut worker).unwrap() > 100_000);
    run(&mut worker);
    run(&mut worker);
    let full_disk = worker.task(&mut &input[..], &mut &mut [0; 100][..]);
    assert!(matches!(full_disk, Err(Error::Io(_))));
    assert_wiped(&mut worker, &input);

    load(&mut worker).unwrap();
    run(&mut worker);
    // The driver stops reading once the task is rejected.
    assert_eq!(rejection(&mut worker, input.chain(io::repeat(0))), Reason::Length);
    assert_wiped(&mut worker, &input);

    load(&mut worker).unwrap();
    assert_eq!(rejection(&mut worker, &input[..input.len() - 3]), Reason::Length);
}
