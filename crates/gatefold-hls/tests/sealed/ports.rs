//! The whole sealed `gatefold_worker`, root and all, with every output watched in every cycle.

use fastrand::Rng;
use gatefold_device::Reason;
use gatefold_hls::Target;
use gatefold_ir::Origin;
use gatefold_seal::Identity;

use crate::jobs::{design, small, text};
use crate::owner::Owner;
use crate::rig::{Rig, shows};

const DATA_MARKER: &[u8] = b"zygomorphic";
const LONG_MARKER: &[u8] = b"pneumonoultramicroscopic";
const JOB_MARKER: u64 = 0x5ec2_e7c0_57a2_7b1d;
const UNWRAP_CYCLES: u64 = 10_000_000;

/// Sends a load, and tells whether the root accepted it.
fn load(rig: &mut Rig, (wrapped, design): (Vec<u8>, Vec<u8>)) -> bool {
    let bytes = [wrapped, design].concat();
    let (mut words, deadline) = (bytes.chunks(4).peekable(), rig.cycles + UNWRAP_CYCLES);
    rig.set("load_valid_i", &[1]);
    while let Some(word) = words.next() {
        rig.set("load_data_i", word);
        rig.set("load_last_i", &[words.peek().is_none().into()]);
        let mut taken = false;
        while !taken {
            rig.model.settle();
            taken = rig.get("load_ready_o") == 1;
            rig.tick();
            assert!(rig.cycles < deadline, "the root hangs");
        }
    }
    rig.set("load_valid_i", &[0]);
    rig.await_idle();
    assert_ne!(rig.get("loaded_o"), rig.get("load_rejected_o"));
    rig.get("loaded_o") == 1
}

#[test]
fn no_key_and_no_plaintext_reaches_a_port() {
    let map = |marker: u64| {
        format!(
            "pub fn map(word: Word, out: &mut Emit<(Word, u64), u64>) {{
                out.emit((word, {marker}), 1);
            }}"
        )
    };
    // With four lanes, a long word leaves in pieces that are long enough to find.
    let target = Target { lanes: Some(4), ..small(64) };
    let (built_in, other) = (design(&map(JOB_MARKER), &target), design(&map(7), &target));
    let (identity, owner) = (Identity::generate(2048).unwrap(), Owner::new(&built_in));
    let mut rig = Rig::new(&built_in.sources(|_| String::new()), "gatefold_worker");
    rig.watched = rig.model.outputs().map(|port| (port.to_owned(), Vec::new())).collect();
    let wide: Vec<_> = rig.watched.keys().filter(|port| rig.bytes(port).len() > 1).collect();
    assert_eq!(wide, ["m_axis_tdata"]);

    let key_store = identity.numbers().key_store_words();
    rig.set("identity_valid_i", &[1]);
    for (index, word) in key_store.iter().enumerate() {
        rig.set("identity_data_i", &word.to_le_bytes());
        rig.set("identity_last_i", &[(index + 1 == key_store.len()).into()]);
        rig.cycle();
    }
    rig.set("identity_valid_i", &[0]);
    rig.await_idle();
    assert!(!load(&mut rig, Owner::new(&other).address(&identity)));
    assert!(load(&mut rig, owner.address(&identity)));

    let filler = text(&mut Rng::with_seed(1), 500);
    let text = [DATA_MARKER, LONG_MARKER, &filler, b""].join(&b' ').repeat(20);
    let task = owner.task(Origin::default(), &[], &text);
    let result = rig.run(&task.bytes());
    let plaintext = owner.open(&task, &result).unwrap();
    let markers = [DATA_MARKER, LONG_MARKER, &JOB_MARKER.to_le_bytes()];
    let keys = owner.keys().map(|(_, key)| *key.bytes());
    assert!(markers.iter().all(|marker| shows(marker, &plaintext)));
    assert!(shows(DATA_MARKER, rig.model.state()));
    // A combined worker never reads the last, the partition key, so Verilator keeps none of it.
    assert!(keys[..4].iter().all(|key| shows(key, rig.model.state())));

    let mut forged = task.bytes();
    forged[10_000] ^= 1;
    rig.send(&forged);
    assert_eq!(rig.finish().1.unwrap().reason, Reason::Tag);
    rig.await_idle();
    assert_eq!(rig.get("loaded_o"), 0);
    rig.send(&task.bytes());
    assert_eq!(rig.finish().1.unwrap().reason, Reason::NoKey);
    rig.await_idle();

    let design_key = owner.design_key();
    let job_keys = keys.iter().chain([design_key.bytes()]).map(|key| &key[..]);
    for secret in job_keys.clone().chain([DATA_MARKER, LONG_MARKER]) {
        assert!(!shows(secret, rig.model.state()), "{secret:?} outlasts a rejection");
    }
    let prime: Vec<u8> = identity.numbers().p.iter().rev().copied().collect();
    assert!(shows(&result, &rig.watched["m_axis_tdata"]));
    for secret in job_keys.chain(markers).chain([&prime[..]]) {
        for (port, seen) in &rig.watched {
            assert!(!shows(secret, seen), "{secret:?} shows on {port}");
        }
    }
}
