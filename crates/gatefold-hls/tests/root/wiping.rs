//! What is left inside `gf_root`, by a look at all of the simulator's state.

use std::collections::HashSet;

use aws_lc_rs::hmac;
use gatefold_format::StreamName;
use gatefold_seal::Purpose;

use crate::host::Host;
use crate::keys::{DEVICE, Job, encrypt};

/// Every register and RAM is as before the first load.
#[track_caller]
fn assert_as_new(host: &mut Host, new: &[u8]) {
    host.bench.until("busy_o", false);
    let words = host.bench.model.state().chunks(4).zip(new.chunks(4)).enumerate();
    let places: Vec<_> = words.filter(|(_, (now, new))| now != new).map(|(at, _)| 4 * at).collect();
    assert!(places.is_empty(), "the words at {places:?} differ");
}

/// Whether any eight bytes of the secret are there, in either order.
fn holds(state: &[u8], secret: &[u8]) -> bool {
    let reversed: Vec<u8> = secret.iter().rev().copied().collect();
    let pieces: HashSet<_> = secret.windows(8).chain(reversed.windows(8)).collect();
    state.windows(8).any(|window| pieces.contains(window))
}

#[test]
fn a_wipe_leaves_nothing_whenever_it_comes() {
    let (mut host, job) = (Host::new(), Job::new(1, 1));
    let (wrapped, sealed) = (job.wrapped(&DEVICE), job.sealed());
    host.bench.pulse("wipe_i");
    host.bench.until("busy_o", false);
    let new = host.bench.model.state().to_vec();

    let seen = host.load(&wrapped, &sealed);
    assert!(holds(host.bench.model.state(), &job.subkeys()));
    host.bench.pulse("wipe_i");
    assert_as_new(&mut host, &new);

    // The root asks for the design's first word when the subkeys are there.
    let derived = seen.changes.iter().find(|(cycle, now)| *cycle > 1000 && now[0] == 1).unwrap().0;
    let (in_rsa, in_oaep, in_hkdf) = (50_000, derived - 6000, derived - 1000);
    for (cycle, reset) in
        [(in_rsa, "rst_i"), (in_oaep, "wipe_i"), (in_hkdf, "rst_i"), (seen.cycles - 3000, "wipe_i")]
    {
        host.load_until(&wrapped, &sealed, |seen, _| seen.cycles == cycle);
        host.bench.pulse(reset);
        assert_as_new(&mut host, &new);
    }
}

#[test]
fn a_rejection_leaves_nothing_but_its_flag() {
    let (mut host, job) = (Host::new(), Job::new(1, 1));
    host.load(&[0; 4], &[]);
    host.bench.until("busy_o", false);
    let new = host.bench.model.state().to_vec();

    let badly_padded = encrypt(&job.encoded(0, |message| message[0] = 1), &DEVICE.numbers());
    host.load(&badly_padded, &job.sealed());
    assert_as_new(&mut host, &new);
    host.load(&job.wrapped(&DEVICE), &job.seal(StreamName::DESIGN, &[7; 4096]));
    assert_as_new(&mut host, &new);
}

#[test]
fn each_secret_goes_once_it_has_served() {
    let (mut host, job) = (Host::new(), Job::new(1, 1));
    let encoded = job.encoded(0, |_| ());
    let (job_key, salt) = (&job.payload[..32], &job.payload[32..64]);
    let pseudorandom = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, salt), job_key);
    let early = [&encoded[..], job_key, pseudorandom.as_ref()];

    // Searching is slow, so it starts shortly before RSA ends.
    let (mut found, mut gone) = ([false; 3], false);
    host.load_until(&encrypt(&encoded, &DEVICE.numbers()), &job.sealed(), |seen, model| {
        if seen.configuration.is_empty() && seen.cycles > 1_600_000 && seen.cycles % 1000 == 0 {
            for (found, secret) in found.iter_mut().zip(early) {
                *found |= holds(model.state(), secret);
            }
        } else if !seen.configuration.is_empty() && !gone {
            assert_eq!(early.map(|secret| holds(model.state(), secret)), [false; 3]);
            gone = true;
        }
        false
    });
    assert_eq!((found, gone), ([true; 3], true), "the search finds what is there");

    let design_key = job.key.subkey(Purpose::Design(&job.digest));
    for secret in [&job.payload, &job.design, &design_key.bytes()[..]] {
        assert!(!holds(host.bench.model.state(), secret));
    }
}
