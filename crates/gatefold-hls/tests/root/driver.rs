//! Whole loads, through the driver and the shell.

use std::io::{self, Read};

use gatefold_device::{Error, SealedWorker, SimOptions, Simulation, SourceFile};
use gatefold_format::{FRAME_BYTES, StreamName};
use gatefold_hls::{root_sources, shell_sources};
use gatefold_seal::{Identity, sha256};
use gatefold_tools::BuildDir;

use crate::keys::{DEVICE, FRAME, Job, from_openssl};

fn root(device: &Identity) -> SealedWorker {
    root_of(&root_sources(), device)
}

fn root_of(sources: &[SourceFile], device: &Identity) -> SealedWorker {
    Simulation::sealed(&shell_sources(), sources, &device.numbers(), &SimOptions::default())
        .and_then(|simulation| SealedWorker::new(Box::new(simulation)))
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Returns the cycles.
fn assert_loads(root: &mut SealedWorker, job: &Job, device: &Identity) -> u64 {
    let cycles = root.load(&job.wrapped(device), &mut &job.sealed()[..]).unwrap();
    let mut configuration = Vec::new();
    let mut keep = |bytes: &[u8]| {
        configuration = bytes.to_vec();
        Err("these designs are random bytes".to_owned())
    };
    assert!(matches!(root.configure(&mut keep, &BuildDir::Shared), Err(Error::BadDesign(_))));
    assert!(configuration == job.design);
    cycles
}

#[track_caller]
fn assert_rejects(root: &mut SealedWorker, wrapped: &[u8], mut design: impl Read) {
    let error = root.load(wrapped, &mut design).err();
    assert!(matches!(error, Some(Error::LoadRejected)), "{error:?}");
}

#[test]
fn a_load_takes_the_same_time_for_every_identity_and_job() {
    let cycles = [(1, &*DEVICE), (2, &from_openssl(2048))]
        .map(|(seed, device)| assert_loads(&mut root(device), &Job::new(seed, 1), device));
    assert_eq!(cycles[0], cycles[1]);
}

#[test]
fn an_identity_of_3072_bits_loads_within_ten_million_cycles() {
    let device = from_openssl(3072);
    let cycles = assert_loads(&mut root(&device), &Job::new(1, 1), &device);
    assert!(cycles <= 10_000_000, "{cycles}");
}

#[test]
fn changed_cut_and_extended_designs_are_rejected_and_do_no_harm() {
    let (mut root, job) = (root(&DEVICE), Job::new(1, 2));
    let (wrapped, sealed) = (job.wrapped(&DEVICE), job.sealed());
    let (first, second) = sealed.split_at(FRAME);
    let mut changed = sealed.clone();
    changed[2 * FRAME - 1] ^= 1;
    assert_rejects(&mut root, &wrapped, &changed[..]);
    assert_rejects(&mut root, &wrapped, second.chain(first));
    assert_rejects(&mut root, &wrapped, first);
    assert_rejects(&mut root, &wrapped, &sealed[..FRAME - 4]);
    assert_rejects(&mut root, &wrapped, sealed.chain(&[0][..]));
    assert_rejects(&mut root, &wrapped, sealed.chain(io::repeat(0)));
    assert_loads(&mut root, &job, &DEVICE);
}

#[test]
fn sound_frames_that_are_not_the_design_are_rejected() {
    let (mut root, job) = (root(&DEVICE), Job::new(1, 1));
    let wrapped = job.wrapped(&DEVICE);
    let other = Job::new(2, 1).design;
    // It fails by its digest alone.
    assert_rejects(&mut root, &wrapped, &job.seal(StreamName::DESIGN, &other)[..]);
    assert_rejects(&mut root, &wrapped, &job.seal(StreamName::split(0), &job.design)[..]);
    // Another design of the same job has another key.
    assert_rejects(&mut root, &wrapped, &job.with_design(&other).sealed()[..]);
    // As many blocks as a whole frame has.
    let short = Job::new(1, 1).with_design(&other[..FRAME_BYTES - 1]);
    assert_rejects(&mut root, &short.wrapped(&DEVICE), &short.sealed()[..]);
}

#[test]
fn keys_for_other_devices_and_of_odd_lengths_are_rejected() {
    let (mut root, job) = (root(&DEVICE), Job::new(1, 1));
    let (wrapped, sealed) = (job.wrapped(&DEVICE), job.sealed());
    assert_rejects(&mut root, &job.wrapped(&Identity::generate(2048).unwrap()), &sealed[..]);
    assert_rejects(&mut root, &[], &[][..]);
    assert_rejects(&mut root, &wrapped, &[][..]);
    assert_rejects(&mut root, &wrapped[..252], wrapped[252..].chain(&sealed[..]));
    assert_rejects(&mut root, &[&wrapped, &sealed[..64]].concat(), &sealed[64..]);
}

#[test]
fn a_design_that_cannot_be_read_is_no_rejection() {
    let mut folder = std::fs::File::open(env!("CARGO_MANIFEST_DIR")).unwrap();
    let error = root(&DEVICE).load(&Job::new(1, 1).wrapped(&DEVICE), &mut folder).err();
    assert!(matches!(error, Some(Error::ReadDesign(_))), "{error:?}");
}

#[test]
fn parameters_narrow_what_is_loaded() {
    // A simulation sets no parameters, so these become the defaults.
    let job = Job::new(1, 2);
    let only: Vec<u8> = sha256(&job.design).into_iter().rev().collect();
    let mut sources = root_sources();
    let top = sources.iter_mut().find(|file| file.name == "gf_root.sv").unwrap();
    top.text = top
        .text
        .replace("ONLY_DESIGN = '0", &format!("ONLY_DESIGN = 256'h{}", hex::encode(only)))
        .replace("MOST_FRAMES = 4096", "MOST_FRAMES = 2");
    let mut root = root_of(&sources, &DEVICE);
    assert_loads(&mut root, &job, &DEVICE);

    let other = Job::new(2, 1);
    assert_rejects(&mut root, &other.wrapped(&DEVICE), &other.sealed()[..]);

    let long = Job::new(3, 8);
    let sealed = long.sealed();
    let mut unread = &sealed[..];
    assert_rejects(&mut root, &long.wrapped(&DEVICE), &mut unread);
    assert!(!unread.is_empty(), "it is refused for its length, before its digest is known");
}
