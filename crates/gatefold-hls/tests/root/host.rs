//! A host at `gf_root`'s ports, which notes all that it can see there.

use fastrand::Rng;
use gatefold_device::Model;

use crate::bench::Bench;
use crate::keys::DEVICE;

const KEYS: [&str; 5] = ["task_key_o", "input_key_o", "output_key_o", "seed_o", "partition_key_o"];
const OUTPUTS: [&str; 6] =
    ["load_ready_o", "config_valid_o", "config_data_o", "busy_o", "loaded_o", "rejected_o"];

/// What a load showed.
#[derive(Default, PartialEq)]
pub struct Seen {
    /// The outputs other than the keys, in each cycle in which one changed.
    pub changes: Vec<(u64, [u64; 6])>,
    pub configuration: Vec<u8>,
    pub cycles: u64,
}

pub struct Host {
    pub bench: Bench,
    /// Whether the host and the configuration port pause.
    pub jitter: bool,
}

impl Host {
    /// With an empty key store.
    pub fn blank() -> Host {
        let mut bench = Bench::new("gf_root", &[]);
        bench.until("busy_o", false);
        Host { bench, jitter: false }
    }

    pub fn new() -> Host {
        let mut host = Host::blank();
        host.bench.provision(&DEVICE.numbers());
        host
    }

    pub fn keys(&self) -> Vec<u8> {
        KEYS.map(|name| self.bench.bytes(name)).concat()
    }

    /// `loaded_o` and `rejected_o`.
    pub fn verdict(&self) -> (bool, bool) {
        (self.bench.is("loaded_o"), self.bench.is("rejected_o"))
    }

    /// Sends every word, and waits until the root is done.
    pub fn load(&mut self, wrapped: &[u8], design: &[u8]) -> Seen {
        self.load_until(wrapped, design, |_, _| false)
    }

    /// Checks in every cycle that no key and no stale word of the design shows.
    pub fn load_until(
        &mut self,
        wrapped: &[u8],
        design: &[u8],
        mut stop: impl FnMut(&Seen, &Model) -> bool,
    ) -> Seen {
        let model = &mut self.bench.model;
        let port = |name| model.port(name).unwrap();
        let (keys, outputs) = (KEYS.map(port), OUTPUTS.map(port));
        let inputs = ["load_valid_i", "load_data_i", "load_last_i", "config_ready_i"].map(port);
        let [valid, data, last, config_ready] = inputs;

        let stream = [wrapped, design].concat();
        let mut words = stream.as_chunks::<4>().0;
        let (mut seen, mut random, mut offering) = (Seen::default(), Rng::with_seed(1), false);
        while !stop(&seen, model) {
            offering = !words.is_empty() && (offering || !self.jitter || random.u8(..8) == 0);
            let takes = !self.jitter || random.u8(..8) == 0;
            model.set(valid, offering.into());
            model.set_bytes(data, if offering { &words[0] } else { &[] });
            model.set(last, (words.len() == 1).into());
            model.set(config_ready, takes.into());
            model.settle();

            let now = outputs.map(|port| model.get(port));
            let [ready, config_valid, config_data, busy, loaded, _] = now;
            if seen.changes.last().is_none_or(|change| change.1 != now) {
                seen.changes.push((seen.cycles, now));
            }
            assert!(config_valid == 1 || config_data == 0);
            assert!(loaded == 1 || keys.iter().all(|&key| model.bytes(key) == [0; 32]));
            assert!(loaded == 0 || config_valid == 0, "the keys came before the design had left");
            if config_valid == 1 && takes {
                seen.configuration.extend((config_data as u32).to_le_bytes());
            }
            if words.is_empty() && busy == 0 {
                break;
            } else if offering && ready == 1 {
                (words, offering) = (&words[1..], false);
            }
            model.tick().unwrap();
            seen.cycles += 1;
            assert!(seen.cycles < 10_000_000, "the root hangs");
        }
        inputs.into_iter().for_each(|port| model.set(port, 0));
        seen
    }
}
