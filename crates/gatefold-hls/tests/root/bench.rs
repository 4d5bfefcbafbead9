//! One of the root's modules, with its ports by name.

use gatefold_device::{Design, Model, RsaNumbers};
use gatefold_hls::root_sources;

pub struct Bench {
    pub model: Model,
    pub cycle: u64,
}

impl Bench {
    pub fn new(top: &str, parameters: &[(&str, u32)]) -> Bench {
        let model = Model::new(&Design { sources: &root_sources(), top, parameters }, None)
            .unwrap_or_else(|error| panic!("{error}"));
        Bench { model, cycle: 0 }
    }

    pub fn bytes(&self, name: &str) -> &[u8] {
        self.model.bytes(self.model.port(name).unwrap())
    }

    pub fn get(&self, name: &str) -> u64 {
        self.model.get(self.model.port(name).unwrap())
    }

    pub fn is(&self, name: &str) -> bool {
        self.get(name) != 0
    }

    pub fn set_bytes(&mut self, name: &str, value: &[u8]) {
        self.model.set_bytes(self.model.port(name).unwrap(), value);
    }

    pub fn set(&mut self, name: &str, value: impl Into<u64>) {
        self.set_bytes(name, &value.into().to_le_bytes());
    }

    pub fn step(&mut self) {
        self.model.settle();
        self.model.tick().unwrap();
        self.cycle += 1;
    }

    /// Runs one cycle with an input high.
    pub fn pulse(&mut self, name: &str) {
        self.set(name, true);
        self.step();
        self.set(name, false);
    }

    /// Runs until an output has a level, which may be at once.
    pub fn until(&mut self, name: &str, level: bool) {
        let (port, deadline) = (self.model.port(name).unwrap(), self.cycle + 10_000_000);
        self.model.settle();
        while (self.model.get(port) != 0) != level {
            self.step();
            assert!(self.cycle < deadline, "{name} never changes");
        }
    }

    /// Hands `in_data_i` over.
    pub fn send(&mut self, data: &[u8]) {
        self.set_bytes("in_data_i", data);
        self.set("in_valid_i", true);
        self.until("in_ready_o", true);
        self.pulse("in_valid_i");
    }

    /// Offers an identity to the key store.
    pub fn provision(&mut self, identity: &RsaNumbers) {
        let words = identity.key_store_words();
        for (index, &word) in words.iter().enumerate() {
            self.set("identity_data_i", word);
            self.set("identity_last_i", index + 1 == words.len());
            self.pulse("identity_valid_i");
        }
    }
}
