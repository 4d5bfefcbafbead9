//! Drives the root of trust, `gf_root`, as a host and a configuration port would.

use std::io::{self, BufReader, Read};

use zeroize::Zeroizing;

use crate::{Design, Error, Model, Port, SourceFile};

/// No load stands still for longer than its unwrap, which takes fewer cycles than this.
const PATIENCE: u64 = 10_000_000;
const WORD_BYTES: usize = 4;
/// What each number takes up in the key store.
const SLOT_BYTES: usize = 256;
const KEYS: [&str; 5] = ["task_key", "input_key", "output_key", "seed", "partition_key"];

/// A private key as PKCS #1 names its parts, which are big-endian. It has 2048 or 3072 bits, and
/// each prime exactly half as many.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the standard describes them")]
pub struct RsaNumbers<'a> {
    pub bits: u32,
    pub n: &'a [u8],
    pub p: &'a [u8],
    pub q: &'a [u8],
    pub dp: &'a [u8],
    pub dq: &'a [u8],
    pub q_inverse: &'a [u8],
}

impl RsaNumbers<'_> {
    /// What fills the key store through `identity_data_i`.
    pub fn key_store_words(&self) -> Zeroizing<Vec<u32>> {
        let (upper, lower) = self.n.split_at(self.n.len() / 2);
        let numbers = [lower, upper, self.p, self.q, self.dp, self.dq, self.q_inverse];
        let mut words = Zeroizing::new(vec![0; numbers.len() * SLOT_BYTES / WORD_BYTES + 1]);
        for (slot, number) in words.chunks_mut(SLOT_BYTES / WORD_BYTES).zip(numbers) {
            for (word, bytes) in slot.iter_mut().zip(number.rchunks(WORD_BYTES)) {
                *word = bytes.iter().fold(0, |high, &byte| high << 8 | u32::from(byte));
            }
        }
        *words.last_mut().expect("there are words") = self.bits;
        words
    }
}

/// A design that the root has accepted.
pub struct Loaded {
    /// What left the configuration port.
    pub configuration: Zeroizing<Vec<u8>>,
    /// How long the load took, with its unwrap.
    pub cycles: u64,
}

/// The ports that a load uses in every cycle.
#[derive(Clone, Copy)]
struct Ports {
    load_valid: Port,
    load_ready: Port,
    load_data: Port,
    load_last: Port,
    config_valid: Port,
    config_data: Port,
    wipe: Port,
    busy: Port,
    loaded: Port,
    rejected: Port,
}

/// A simulated root, with an identity in its key store.
pub struct Root {
    model: Model,
    ports: Ports,
    wrapped_bytes: usize,
}

impl Root {
    /// Builds `gf_root`, or finds it in the cache, and gives it the identity through its port.
    pub fn simulate(sources: &[SourceFile], identity: &RsaNumbers) -> Result<Root, Error> {
        let mut model = Model::new(&Design { sources, top: "gf_root", parameters: &[] }, None)?;
        let valid = model.port("identity_valid_i")?;
        let (data, last) = (model.port("identity_data_i")?, model.port("identity_last_i")?);
        let words = identity.key_store_words();
        model.set(valid, 1);
        for (index, &word) in words.iter().enumerate() {
            model.set(data, word.into());
            model.set(last, (index + 1 == words.len()).into());
            model.settle();
            model.tick();
        }
        model.set(valid, 0);
        model.set(model.port("config_ready_i")?, 1);

        let ports = Ports {
            load_valid: model.port("load_valid_i")?,
            load_ready: model.port("load_ready_o")?,
            load_data: model.port("load_data_i")?,
            load_last: model.port("load_last_i")?,
            config_valid: model.port("config_valid_o")?,
            config_data: model.port("config_data_o")?,
            wipe: model.port("wipe_i")?,
            busy: model.port("busy_o")?,
            loaded: model.port("loaded_o")?,
            rejected: model.port("rejected_o")?,
        };
        let mut root = Root { model, ports, wrapped_bytes: identity.bits as usize / 8 };
        root.wipe();
        Ok(root)
    }

    /// Replaces the job by another. After an error the root holds none.
    pub fn load(&mut self, wrapped_key: &[u8], design: &mut dyn Read) -> Result<Loaded, Error> {
        // The root sees one stream, and would make up a short key from the design.
        let loaded = if wrapped_key.len() == self.wrapped_bytes {
            self.send(&mut wrapped_key.chain(BufReader::new(design)))
        } else {
            Err(Error::LoadRejected)
        };
        loaded.inspect_err(|_| self.wipe())
    }

    fn send(&mut self, stream: &mut dyn Read) -> Result<Loaded, Error> {
        let Root { model, ports, .. } = self;
        let mut loaded = Loaded { configuration: Zeroizing::default(), cycles: 0 };
        let (mut word, mut next) = (read_word(stream)?, read_word(stream)?);
        let mut deadline = PATIENCE;
        while word.is_some() || model.get(ports.busy) != 0 {
            model.set(ports.load_valid, word.is_some().into());
            model.set(ports.load_data, word.unwrap_or(0).into());
            model.set(ports.load_last, next.is_none().into());
            model.settle();
            let taken = word.is_some() && model.get(ports.load_ready) != 0;
            if model.get(ports.config_valid) != 0 {
                append(&mut loaded.configuration, model.bytes(ports.config_data));
            }
            model.tick();
            loaded.cycles += 1;
            if model.get(ports.rejected) != 0 {
                return Err(Error::LoadRejected);
            } else if taken {
                (word, next) = (next, if next.is_some() { read_word(stream)? } else { None });
                deadline = loaded.cycles + PATIENCE;
            } else if loaded.cycles == deadline {
                return Err(Error::RootHang { cycles: PATIENCE });
            }
        }
        if model.get(ports.loaded) != 0 { Ok(loaded) } else { Err(Error::LoadRejected) }
    }

    /// Forgets the job, and returns when the root has wiped its memories.
    pub fn wipe(&mut self) {
        let Root { model, ports, .. } = self;
        model.set(ports.load_valid, 0);
        // A root that never finishes shows as a hang in the next load.
        for cycle in 0..PATIENCE {
            model.set(ports.wipe, (cycle == 0).into());
            model.settle();
            model.tick();
            if model.get(ports.busy) == 0 {
                break;
            }
        }
    }

    /// Copies the root's key outputs to the like-named inputs of a job's logic, as wires would.
    pub(crate) fn wire(&self, logic: &mut Model) {
        for key in KEYS {
            let from = self.model.port(&format!("{key}_o")).expect("a root gives every key");
            let to = logic.port(&format!("{key}_i")).expect("sealed logic takes every key");
            logic.set_bytes(to, self.model.bytes(from));
        }
    }
}

/// The next word, if the stream has not ended. No load ends within a word.
fn read_word(stream: &mut dyn Read) -> Result<Option<u32>, Error> {
    let mut word = [0; WORD_BYTES];
    let read = io::copy(&mut stream.take(WORD_BYTES as u64), &mut &mut word[..]);
    match read.map_err(Error::ReadDesign)? as usize {
        0 => Ok(None),
        WORD_BYTES => Ok(Some(u32::from_le_bytes(word))),
        _ => Err(Error::LoadRejected),
    }
}

/// Unlike a vector's own growth, this leaves no copy behind.
fn append(secret: &mut Zeroizing<Vec<u8>>, bytes: &[u8]) {
    if secret.len() + bytes.len() > secret.capacity() {
        let mut larger = Zeroizing::new(Vec::with_capacity(2 * secret.len() + bytes.len()));
        larger.extend_from_slice(secret);
        *secret = larger;
    }
    secret.extend_from_slice(bytes);
}
