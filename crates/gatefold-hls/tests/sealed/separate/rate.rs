//! How fast a sealed mapper counts the words of a book, for each PRF.

use gatefold_device::Register;
use gatefold_hls::{Prf, PrfUnits, Target};
use gatefold_ir::Origin;
use gatefold_seal::Purpose;

use super::designs::mapper;
use super::shuffles;
use crate::jobs::{WORDS, count_words, design, sealed};
use crate::rig::Rig;

#[test]
#[ignore = "it builds a large simulator for each PRF and number of units"]
fn cmac_is_faster_than_hmac_on_a_book() {
    let Some(data) = std::env::var_os("GATEFOLD_DATA") else {
        return eprintln!("skipped: GATEFOLD_DATA is not set");
    };
    let text = std::fs::read(std::path::Path::new(&data).join("text/en_pride.txt")).unwrap();
    let rate = |(prf, units)| {
        let sizes = Target { lanes: Some(4), banks: Some(4), bank_entries: Some(2048), ..sealed() };
        let (role, open_units, seal_units) =
            (mapper(4, prf, PrfUnits::Count(units), true), Some(7), Some(4));
        let (mut rig, owner) =
            Rig::logic(&design(WORDS, &Target { role, open_units, seal_units, ..sizes }));
        let task = owner.task(Origin::default(), &[], &text);
        rig.jitter = None;
        rig.await_idle();
        let start = rig.cycles;
        let (result, shuffles) = shuffles::sort(&owner, &task, &rig.run(&task.bytes()));
        let rate = text.len() as f64 / (rig.cycles - start) as f64;
        let (mut sums, trailer) = owner.reduce(&task, &result);
        let keyed =
            if prf == Prf::Cmac { gatefold_seal::Prf::cmac } else { gatefold_seal::Prf::hmac };
        let key = owner.key.subkey(Purpose::Partition);
        shuffles::reduce(&shuffles, owner.format, &keyed(key.bytes()), &mut sums);
        assert!(sums == count_words(&text));
        let (bytes, pairs) = (text.len(), trailer.get(Register::PairsOut));
        eprintln!("{units} x {prf:?}: {bytes} bytes at {rate:.3} a cycle; {pairs} pairs out");
        rate
    };
    let rates = [(Prf::Hmac, 4), (Prf::Cmac, 1), (Prf::Cmac, 2), (Prf::Cmac, 4)].map(rate);
    assert!(rates[0] < rates[1] && rates[1] < rates[3]);
}
