//! What `gf_root` shows on its ports.

use gatefold_seal::Identity;
use num_bigint::BigUint;

use crate::host::Host;
use crate::keys::{DEVICE, FRAME, Job, encrypt, to_bytes};

const LOADED: (bool, bool) = (true, false);
const REJECTED: (bool, bool) = (false, true);

#[test]
fn the_subkeys_follow_the_design_and_go_with_the_next_load() {
    let (mut host, job) = (Host::new(), Job::new(1, 3));
    host.jitter = true;
    let seen = host.load(&job.wrapped(&DEVICE), &job.sealed());
    assert_eq!(host.verdict(), LOADED);
    assert!(seen.configuration == job.design);
    assert_eq!(host.keys(), job.subkeys());

    host.bench.pulse("load_valid_i");
    assert_eq!((host.verdict(), host.keys()), ((false, false), vec![0; 160]));
}

#[test]
fn the_rest_of_a_rejected_load_is_dropped_and_the_next_one_works() {
    let (mut host, job) = (Host::new(), Job::new(1, 1));
    let wrapped = job.wrapped(&DEVICE);
    host.load(&wrapped, &[0; 3 * FRAME]);
    assert_eq!(host.verdict(), REJECTED);
    host.load(&wrapped, &job.sealed());
    assert_eq!((host.verdict(), host.keys()), (LOADED, job.subkeys()));
}

#[test]
fn a_forged_frame_never_reaches_the_configuration_port() {
    let (mut host, job) = (Host::new(), Job::new(1, 3));
    let mut sealed = job.sealed();
    sealed[FRAME + 100] ^= 0x80;
    let seen = host.load(&job.wrapped(&DEVICE), &sealed);
    assert_eq!(host.verdict(), REJECTED);
    assert!(seen.configuration == job.design[..4096]);
}

/// Every badly wrapped key but the last holds the right payload, so the design's frames verify
/// under it. That is the most that a host could achieve by guessing.
#[test]
fn every_bad_wrap_looks_like_a_good_wrap_of_an_unknown_key() {
    let (key, job) = (DEVICE.numbers(), Job::new(1, 2));
    let sealed = job.sealed();
    let load = |wrapped: &[u8]| {
        let mut host = Host::new();
        (host.load(wrapped, &sealed), host.verdict())
    };
    let wrap = |seed| encrypt(&job.encoded(seed, |_| ()), &key);
    assert_eq!(load(&wrap(0)).1, LOADED);

    let unknown = load(&Job::new(2, 2).wrapped(&DEVICE));
    assert!(unknown.0.configuration.is_empty() && unknown.1 == REJECTED);

    // The first byte; both ends of the label's hash and of the zeros; the one after them.
    for (at, flip) in [(0, 1), (33, 1), (64, 0x80), (65, 2), (158, 1), (159, 1), (159, 2)] {
        let corrupted = job.encoded(0, |message| message[at] ^= flip);
        assert!(load(&encrypt(&corrupted, &key)) == unknown, "byte {at}");
    }
    let n = BigUint::from_bytes_be(key.n);
    let mut above = (0..).map(|seed| BigUint::from_bytes_be(&wrap(seed)) + &n);
    let above = above.find(|number| number.bits() == 2048).unwrap();
    assert!(load(&to_bytes(&above, &key)) == unknown, "a good wrap plus n");
    assert!(load(&[0; 256]) == unknown, "zero");
}

#[test]
fn the_key_store_is_written_once() {
    let (mut host, job) = (Host::new(), Job::new(1, 1));
    let intruder = Identity::generate(3072).unwrap();
    for reset in ["wipe_i", "rst_i"] {
        host.bench.pulse(reset);
        host.bench.provision(&intruder.numbers());
    }
    host.load(&job.wrapped(&DEVICE), &job.sealed());
    assert_eq!(host.verdict(), LOADED);
}

#[test]
fn a_root_with_no_identity_rejects_at_once() {
    let (mut host, job) = (Host::blank(), Job::new(1, 1));
    let seen = host.load(&job.wrapped(&DEVICE), &job.sealed());
    assert_eq!(host.verdict(), REJECTED);
    assert!(seen.cycles < 10_000);
}
