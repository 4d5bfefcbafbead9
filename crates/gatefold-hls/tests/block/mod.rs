//! A block under test, with its ports by name. Each test binary adds its own senders and receivers.

use std::fs;

use fastrand::Rng;
use gatefold_device::{Design, Error, Model, SourceFile};

/// The files of a folder, in order.
pub fn files(folder: &str) -> Vec<SourceFile> {
    let read = |file: fs::DirEntry| SourceFile {
        name: file.file_name().into_string().unwrap(),
        text: fs::read_to_string(file.path()).unwrap(),
    };
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let mut files: Vec<_> = entries.filter(|entry| entry.path().is_file()).map(read).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

pub struct Bench {
    model: Model,
    pub random: Rng,
    pub cycle: u64,
    /// Whether senders and receivers pause. A test turns this off to measure the block's rate.
    pub jitter: bool,
    /// A block that is still running after this many cycles has hung.
    most_cycles: u64,
}

impl Bench {
    pub fn of(design: &Design, most_cycles: u64) -> Bench {
        let model = Model::new(design, None).unwrap_or_else(|error| panic!("{error}"));
        Bench { model, random: Rng::with_seed(1), cycle: 0, jitter: true, most_cycles }
    }

    pub fn get(&self, name: &str) -> u64 {
        self.model.get(self.model.port(name).unwrap())
    }

    pub fn is(&self, name: &str) -> bool {
        self.bytes(name).iter().any(|&byte| byte != 0)
    }

    pub fn bytes(&self, name: &str) -> &[u8] {
        self.model.bytes(self.model.port(name).unwrap())
    }

    pub fn set(&mut self, name: &str, value: impl Into<u64>) {
        self.set_bytes(name, &value.into().to_le_bytes());
    }

    pub fn set_bytes(&mut self, name: &str, value: &[u8]) {
        self.model.set_bytes(self.model.port(name).unwrap(), value);
    }

    pub fn settle(&mut self) {
        self.model.settle();
    }

    pub fn tick(&mut self) {
        self.try_tick().unwrap();
    }

    /// Fails if one of the block's assertions does.
    pub fn try_tick(&mut self) -> Result<(), Error> {
        self.cycle += 1;
        assert!(self.cycle < self.most_cycles, "the block hangs");
        self.model.tick()
    }

    /// Runs one cycle with an input high.
    pub fn pulse(&mut self, name: &str) {
        self.set(name, true);
        self.settle();
        self.tick();
        self.set(name, false);
    }
}
