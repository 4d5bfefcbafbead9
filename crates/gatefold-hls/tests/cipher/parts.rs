//! The parts below the framing: AES, POLYVAL and the AEAD.

use crate::bench::Bench;
use crate::oracle::{self, FRAME_BYTES, padded};

const UNITS: usize = 3;

fn bytes(text: &str) -> Vec<u8> {
    hex::decode(text).unwrap()
}

fn encrypt_run(bench: &mut Bench, key: &[u8], first: &[u8], blocks: usize) -> Vec<u8> {
    bench.set_bytes("key_i", key);
    bench.set_bytes("run_first_i", first);
    bench.set("run_blocks_i", blocks as u64);
    bench.pulse("run_valid_i");
    let mut encrypted = Vec::new();
    while encrypted.len() < 16 * blocks {
        let ready = bench.receives();
        bench.set("out_ready_i", ready);
        bench.settle();
        if bench.leaves() {
            encrypted.extend(bench.bytes("out_data_o"));
            assert_eq!(bench.is("out_last_o"), encrypted.len() == 16 * blocks);
        }
        bench.tick();
    }
    encrypted
}

#[test]
fn aes_gives_the_answer_of_fips_197() {
    let mut bench = Bench::new("gf_aes_counter", "UNITS", UNITS);
    let key: Vec<u8> = (0..32).collect();
    let encrypted = encrypt_run(&mut bench, &key, &bytes("00112233445566778899aabbccddeeff"), 1);
    assert_eq!(encrypted, bytes("8ea2b7ca516745bfeafc49904b496089"));
}

#[test]
fn aes_agrees_with_the_library_wherever_the_counter_wraps() {
    let mut bench = Bench::new("gf_aes_counter", "UNITS", UNITS);
    for blocks in (1..=10).chain([255, 256]) {
        for start in (0..8).map(u32::wrapping_neg).chain([bench.random.u32(..)]) {
            let (key, fixed) = (bench.noise(32), bench.noise(12));
            let block = |n| [&start.wrapping_add(n).to_le_bytes()[..], &fixed].concat();
            let run: Vec<u8> = (0..blocks).flat_map(block).collect();
            let encrypted = encrypt_run(&mut bench, &key, &run[..16], blocks as usize);
            assert_eq!(encrypted, oracle::aes(&key, &run));
        }
    }
}

#[test]
fn polyval_gives_the_answers_of_rfc_8452() {
    let mut bench = Bench::new("gf_polyval", "CYCLES", 3);
    // Appendix A, and the product in section 7.
    for [key, message, digest] in [
        [
            "25629347589242761d31f826ba4b757b",
            "4f4f95668c83dfb6401762bb2d01a262d1a24ddd2721d006bbe45f20d3c9f362",
            "f7a3b47b846119fae5b7866cf5e5b77e",
        ],
        [
            "ff000000000000000000000000000000",
            "66e94bd4ef8a2c3b884cfa59ca342b2e",
            "ebe563401e7e91ea3ad6426b8140c394",
        ],
    ] {
        bench.set_bytes("key_i", &bytes(key));
        let message = bytes(message);
        let mut rest = &message[..];
        bench.offer(&mut rest, true);
        while !bench.leaves() {
            bench.tick();
            bench.offer(&mut rest, true);
        }
        assert_eq!(bench.bytes("out_data_o"), bytes(digest));
        bench.tick();
    }
}

/// Holds `{stream}_valid_i` from a random cycle until it is taken, and leaves that cycle settled.
fn hand_over(bench: &mut Bench, stream: &str) {
    loop {
        let valid = bench.sends();
        bench.set(&format!("{stream}_valid_i"), valid);
        bench.settle();
        if valid && bench.is(&format!("{stream}_ready_o")) {
            return;
        }
        bench.tick();
    }
}

/// The ciphertext, and then the tag.
fn seal(bench: &mut Bench, key: &[u8], nonce: &[u8], associated: &[u8], text: &[u8]) -> Vec<u8> {
    bench.set_bytes("key_i", key);
    bench.set_bytes("nonce_i", nonce);
    bench.set("associated_bytes_i", associated.len() as u64);
    bench.set("text_bytes_i", text.len() as u64);
    bench.pulse("derive_i");

    let hashed = [padded(associated), padded(text)].concat();
    for (index, block) in hashed.chunks(16).enumerate() {
        bench.set_bytes("hash_data_i", block);
        bench.set("hash_last_i", 16 * (index + 1) == hashed.len());
        hand_over(bench, "hash");
        bench.tick();
    }
    bench.set("hash_valid_i", false);
    while !bench.is("tag_valid_o") {
        bench.settle();
        bench.tick();
    }
    let tag = bench.bytes("tag_o").to_vec();

    bench.set_bytes("crypt_tag_i", &tag);
    hand_over(bench, "crypt");
    bench.tick();
    bench.set("crypt_valid_i", false);
    let mut sealed = Vec::new();
    for block in text.chunks(16) {
        bench.set_bytes("text_i", block);
        hand_over(bench, "text");
        sealed.extend(&bench.bytes("text_o")[..bench.get("text_keep_o").count_ones() as usize]);
        assert_eq!(bench.is("text_last_o"), sealed.len() == text.len());
        bench.tick();
    }
    bench.set("text_valid_i", false);
    [sealed, tag].concat()
}

#[test]
fn the_aead_gives_the_answers_of_rfc_8452() {
    let mut bench = Bench::new("gf_gcm_siv", "AES_UNITS", UNITS);
    // From appendix C.2, then both of C.3, whose counters wrap. Zeros pad a key or nonce.
    for vector in [
        [
            "01",
            "03",
            "",
            "0100000000000000000000000000000002000000000000000000000000000000",
            "4a6a9db4c8c6549201b9edb53006cba821ec9cf850948a7c86c68ac7539d027f\
             e819e63abcd020b006a976397632eb5d",
        ],
        ["01", "03", "01", "0200000000000000", "1de22967237a813291213f267e3b452f02d01ae33e4ec854"],
        [
            "01",
            "03",
            "010000000000000000000000000000000200",
            "0300000000000000000000000000000004000000",
            "43dd0163cdb48f9fe3212bf61b201976067f342bb879ad976d8242acc188ab59cabfe307",
        ],
        [
            "3c535de192eaed3822a2fbbe2ca9dfc88255e14a661b8aa82cc54236093bbc23",
            "688089e55540db1872504e1c",
            "734320ccc9d9bbbb19cb81b2af4ecbc3e72834321f7aa0f70b7282b4f33df23f167541",
            "ced532ce4159b035277d4dfbb7db62968b13cd4eec",
            "626660c26ea6612fb17ad91e8e767639edd6c9faee9d6c7029675b89eaf4ba1ded1a286594",
        ],
        [
            "00",
            "00",
            "",
            "000000000000000000000000000000004db923dc793ee6497c76dcc03a98e108",
            "f3f80f2cf0cb2dd9c5984fcda908456cc537703b5ba70324a6793a7bf218d3ea\
             ffffffff000000000000000000000000",
        ],
        [
            "00",
            "00",
            "",
            "eb3640277c7ffd1303c7a542d02d3e4c0000000000000000",
            "18ce4f0b8cb4d0cac65fea8f79257b20888e53e72299e56dffffffff000000000000000000000000",
        ],
    ] {
        let [key, nonce, associated, plaintext, sealed] = vector.map(bytes);
        assert_eq!(seal(&mut bench, &key, &nonce, &associated, &plaintext), sealed);
    }
}

#[test]
fn the_aead_agrees_with_the_library() {
    let mut bench = Bench::new("gf_gcm_siv", "AES_UNITS", UNITS);
    for length in (1..=100).chain([FRAME_BYTES - 1, FRAME_BYTES]) {
        let [key, nonce, associated, text] = [32, 12, length % 33, length].map(|n| bench.noise(n));
        assert_eq!(
            seal(&mut bench, &key, &nonce, &associated, &text),
            oracle::seal(&key, &nonce, &associated, &text),
            "{length} bytes"
        );
    }
}
