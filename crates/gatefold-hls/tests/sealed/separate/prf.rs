//! `gf_cmac` and `gf_hmac_lanes`, against NIST's known answers and `aws-lc-rs`.

use std::iter::repeat_with;

use aws_lc_rs::{cmac, hmac};
use fastrand::Rng;
use gatefold_device::Model;
use gatefold_hls::Prf;

use super::designs::block;

/// The message lengths that `prf_probe` has a PRF for.
const LENGTHS: [usize; 5] = [0, 7, 16, 40, 64];

fn probe() -> Model {
    let files = [
        "tests/sealed/separate/prf_probe.sv",
        "rtl/separate/gf_cmac.sv",
        "rtl/separate/gf_hmac_lane.sv",
        "rtl/separate/gf_hmac_lanes.sv",
        "rtl/cipher/gf_aes_batch.sv",
        "rtl/cipher/gf_aes_sbox.sv",
        "rtl/cipher/gf_aes_schedule.sv",
        "rtl/cipher/gf_aes_unit.sv",
        "rtl/root/gf_sha256.sv",
        "rtl/gf_select.sv",
    ];
    block(&files, "prf_probe", &[])
}

/// The first 16 bytes of each message's MAC, and the cycle in which it left. Both ends pause.
fn macs(model: &mut Model, prf: Prf, key: &[u8], messages: &[Vec<u8>]) -> Vec<(Vec<u8>, u32)> {
    let port = |name| model.port(name).unwrap();
    let [valid, ready, data] = ["in_valid_i", "in_ready_o", "in_data_i"].map(port);
    let [done, take, mac] = ["out_valid_o", "out_ready_i", "out_mac_o"].map(port);
    let [key_port, is_hmac, length] = ["key_i", "hmac_i", "length_i"].map(port);
    model.reset();
    model.set_bytes(key_port, key);
    model.set(is_hmac, (prf == Prf::Hmac).into());
    model.set(length, LENGTHS.binary_search(&messages[0].len()).unwrap() as u64);
    let (mut random, mut sent, mut offering, mut macs) = (Rng::with_seed(1), 0, false, Vec::new());
    for cycle in 0..50_000 {
        offering |= sent < messages.len() && random.u8(..3) == 0;
        model.set(valid, offering.into());
        // Bytes past the message's end must not matter.
        model.set_bytes(data, &[&messages[sent % messages.len()][..], &[0xff]].concat());
        model.set(take, (cycle % 150 > 60 && random.bool()).into());
        model.settle();
        if offering && model.get(ready) == 1 {
            (offering, sent) = (false, sent + 1);
        }
        if model.get(done) & model.get(take) == 1 {
            macs.push((model.bytes(mac).to_vec(), cycle));
        }
        model.tick().unwrap();
        if macs.len() == messages.len() {
            return macs;
        }
    }
    panic!("the PRF hangs");
}

#[test]
fn cmac_gives_the_known_answers_of_sp_800_38b() {
    let key = hex::decode("603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4");
    let message = hex::decode(
        "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51\
         30c81c46a35ce411e5fbc1191a0a52eff69f2445df4f9b17ad2b417be66c3710",
    );
    let (mut model, key, message) = (probe(), key.unwrap(), message.unwrap());
    for (length, answer) in [
        (0, "028962f61b7bf89efc6b551f4667d983"),
        (16, "28a7023f452e8f82bd4bf28d8c37c35c"),
        (40, "aaf3d8f1de5640c232f5b169b9c911e6"),
        (64, "e1992190549f6ed5696a2c056c315410"),
    ] {
        let macs = macs(&mut model, Prf::Cmac, &key, &[message[..length].to_vec()]);
        assert_eq!(hex::encode(&macs[0].0), answer);
    }
}

#[test]
fn both_agree_with_software_in_cycles_that_depend_on_no_secret() {
    let (mut model, mut random) = (probe(), Rng::with_seed(1));
    let mut noise = |bytes| repeat_with(|| random.u8(..)).take(bytes).collect::<Vec<u8>>();
    let expected = |prf, key: &[u8], message: &[u8]| match prf {
        Prf::Cmac => cmac::sign(&cmac::Key::new(cmac::AES_256, key).unwrap(), message)
            .unwrap()
            .as_ref()
            .to_vec(),
        Prf::Hmac => {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), message).as_ref()[..16].to_vec()
        }
    };
    for prf in [Prf::Cmac, Prf::Hmac] {
        for length in LENGTHS {
            let [one, other] = [(); 2].map(|()| {
                let (key, messages) = (noise(32), [(); 11].map(|()| noise(length)));
                let (macs, cycles): (Vec<_>, Vec<_>) =
                    macs(&mut model, prf, &key, &messages).into_iter().unzip();
                assert_eq!(
                    macs,
                    messages.map(|message| expected(prf, &key, &message)),
                    "{prf:?} of {length} bytes"
                );
                cycles
            });
            assert_eq!(one, other);
        }
    }
}
