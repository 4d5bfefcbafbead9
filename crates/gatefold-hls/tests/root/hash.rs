//! SHA-256 and HMAC.

use aws_lc_rs::hmac;
use fastrand::Rng;
use gatefold_seal::sha256;

use crate::bench::Bench;

struct Hasher {
    bench: Bench,
    random: Rng,
}

impl Hasher {
    fn new() -> Hasher {
        Hasher { bench: Bench::new("gf_hmac", &[("KEY_BYTES", 64)]), random: Rng::with_seed(1) }
    }

    fn pause(&mut self) {
        while self.random.u8(..4) == 0 {
            self.bench.step();
        }
    }

    fn run(&mut self, keyed: bool, message: &[u8]) -> Vec<u8> {
        self.bench.set("keyed_i", keyed);
        for item in message.iter().map(Some).chain([None]) {
            self.pause();
            self.bench.set("in_end_i", item.is_none());
            self.bench.send(&[*item.unwrap_or(&0xee)]);
        }
        self.bench.until("out_valid_o", true);
        self.pause();
        let digest = self.bench.bytes("out_digest_o").to_vec();
        self.bench.pulse("out_ready_i");
        digest
    }

    fn sha256(&mut self, message: &[u8]) -> Vec<u8> {
        self.run(false, message)
    }

    fn hmac(&mut self, key: &[u8], message: &[u8]) -> Vec<u8> {
        let key = if key.len() > 64 { self.sha256(key) } else { key.to_vec() };
        self.bench.set_bytes("key_i", &key);
        self.run(true, message)
    }

    fn random_bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.random.u8(..)).collect()
    }
}

#[test]
fn sha256_gives_the_known_answers_of_fips_180() {
    let mut hasher = Hasher::new();
    for (message, digest) in [
        ("", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
        ("abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
        (
            "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
        ),
        (
            &"a".repeat(1_000_000),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0",
        ),
    ] {
        assert_eq!(hex::encode(hasher.sha256(message.as_bytes())), digest);
    }
}

#[test]
fn hmac_gives_the_known_answers_of_rfc_4231() {
    let mut hasher = Hasher::new();
    let counting: Vec<u8> = (1..=25).collect();
    let cases: [(&[u8], &[u8], &str); 5] = [
        (
            &[0x0b; 20],
            b"Hi There",
            "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7",
        ),
        (
            b"Jefe",
            b"what do ya want for nothing?",
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
        ),
        (
            &[0xaa; 20],
            &[0xdd; 50],
            "773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe",
        ),
        (
            &counting,
            &[0xcd; 50],
            "82558a389a443c0ea4cc819899f2083a85f0faa3e578f8077a2e3ff46729665b",
        ),
        (
            &[0xaa; 131],
            b"Test Using Larger Than Block-Size Key - Hash Key First",
            "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54",
        ),
    ];
    for (key, message, tag) in cases {
        assert_eq!(hex::encode(hasher.hmac(key, message)), tag);
    }
}

#[test]
fn hmac_gives_the_first_known_answer_of_rfc_5869() {
    let mut hasher = Hasher::new();
    let (salt, info): (Vec<u8>, Vec<u8>) = ((0..=0x0c).collect(), (0xf0..=0xf9).collect());
    let key = hasher.hmac(&salt, &[0x0b; 22]);
    assert_eq!(
        hex::encode(&key),
        "077709362c2e32df0ddc3f0dc47bba6390b6c73bb50f9c3122ec844ad7c2b3e5"
    );
    let first = hasher.hmac(&key, &[&info[..], &[1]].concat());
    let second = hasher.hmac(&key, &[&first[..], &info, &[2]].concat());
    assert_eq!(
        hex::encode(&[first, second].concat()[..42]),
        "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865"
    );
}

#[test]
fn both_agree_with_the_library_at_every_length() {
    let mut hasher = Hasher::new();
    for length in (0..=200).chain([4095, 4096, 8193]) {
        let (message, key) = (hasher.random_bytes(length), hasher.random_bytes(length * 7 % 80));
        assert_eq!(hasher.sha256(&message), sha256(&message), "{length} bytes");
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), &message);
        assert_eq!(hasher.hmac(&key, &message), tag.as_ref(), "{length} bytes");
    }
}
