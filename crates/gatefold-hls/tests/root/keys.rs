//! Identities, and jobs that are sealed to them.

use std::process::Command;
use std::sync::LazyLock;

use fastrand::Rng;
use gatefold_device::RsaNumbers;
use gatefold_format::{Digest, FRAME_BYTES, LABEL, StreamName, v1};
use gatefold_seal::{Identity, JobKey, Purpose, Sealer, sha256};
use num_bigint::BigUint;

/// A full frame, with its header and tag.
pub const FRAME: usize = FRAME_BYTES + 32;

pub static DEVICE: LazyLock<Identity> = LazyLock::new(|| Identity::generate(2048).unwrap());

pub fn from_openssl(bits: u32) -> Identity {
    let file = tempfile::NamedTempFile::new().unwrap();
    let made = Command::new("openssl")
        .args(["genpkey", "-algorithm", "RSA", "-pkeyopt", &format!("rsa_keygen_bits:{bits}")])
        .arg("-out")
        .arg(file.path())
        .output();
    assert!(made.expect("this test needs openssl").status.success());
    Identity::read(file.path()).unwrap()
}

/// Big-endian, and as long as the modulus.
pub fn to_bytes(number: &BigUint, key: &RsaNumbers) -> Vec<u8> {
    let digits = number.to_bytes_be();
    [vec![0; key.n.len() - digits.len()], digits].concat()
}

/// RSA's public operation, with no padding.
pub fn encrypt(message: &[u8], key: &RsaNumbers) -> Vec<u8> {
    let modulus = BigUint::from_bytes_be(key.n);
    to_bytes(&BigUint::from_bytes_be(message).modpow(&65537u32.into(), &modulus), key)
}

/// A job with known secrets.
pub struct Job {
    pub key: JobKey,
    pub digest: Digest,
    /// The key, the salt and the digest.
    pub payload: Vec<u8>,
    pub design: Vec<u8>,
}

impl Job {
    pub fn new(seed: u64, frames: usize) -> Job {
        let mut random = Rng::with_seed(seed);
        let mut bytes = |length| (0..length).map(|_| random.u8(..)).collect::<Vec<u8>>();
        let (secret, salt, design) = (bytes(32), bytes(32), bytes(frames * FRAME_BYTES));
        let json = serde_json::json!({ "key": hex::encode(&secret), "salt": hex::encode(&salt) });
        let key = JobKey::from(serde_json::from_value::<v1::key_file::JobKey>(json).unwrap());
        let digest = key.digest(&design);
        Job { key, digest, payload: [secret, salt, digest.to_vec()].concat(), design }
    }

    /// The same key and salt, with another design.
    pub fn with_design(mut self, design: &[u8]) -> Job {
        (self.design, self.digest) = (design.to_vec(), self.key.digest(design));
        self.payload[64..].copy_from_slice(&self.digest);
        self
    }

    pub fn wrapped(&self, device: &Identity) -> Vec<u8> {
        self.key.wrap(&self.digest, device.recipient()).unwrap()
    }

    /// Any stream, under the key of this job's design.
    pub fn seal(&self, name: StreamName, bytes: &[u8]) -> Vec<u8> {
        let key = self.key.subkey(Purpose::Design(&self.digest));
        let mut sealer = Sealer::new(Vec::new(), &key, name, None);
        sealer.write(bytes).unwrap();
        sealer.finish().unwrap().0
    }

    pub fn sealed(&self) -> Vec<u8> {
        self.seal(StreamName::DESIGN, &self.design)
    }

    /// What the root's five key outputs should be.
    pub fn subkeys(&self) -> Vec<u8> {
        let purposes = [
            Purpose::Task(&self.digest),
            Purpose::Input,
            Purpose::Output,
            Purpose::Seed,
            Purpose::Partition,
        ];
        purposes.map(|purpose| *self.key.subkey(purpose).bytes()).concat()
    }

    /// OAEP's encoding for 2048 bits, made by hand so that `corrupt` can change it before the masks.
    pub fn encoded(&self, seed: u64, corrupt: impl Fn(&mut [u8])) -> Vec<u8> {
        let seed = sha256(&seed.to_le_bytes());
        let mut message = [&[0], &seed[..], &sha256(LABEL), &[0; 94], &[1], &self.payload].concat();
        corrupt(&mut message);
        let (seed, body) = message[1..].split_at_mut(32);
        mask(body, seed);
        mask(seed, body);
        message
    }
}

/// MGF1.
fn mask(bytes: &mut [u8], seed: &[u8]) {
    let stream = (0u32..).flat_map(|count| sha256(&[seed, &count.to_be_bytes()].concat()));
    bytes.iter_mut().zip(stream).for_each(|(byte, mask)| *byte ^= mask);
}
