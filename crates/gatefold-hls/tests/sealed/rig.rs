//! Plays the host on the ports of `gatefold_logic` or a sealed `gatefold_worker`. Unlike the
//! driver, it can send malformed beats, stop in mid-task and watch every port.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use gatefold_device::{Model, Rejection, SourceFile};
use gatefold_hls::Design;

use crate::owner::Owner;

const TIMEOUT_CYCLES: u64 = 100_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Beat {
    pub data: Vec<u8>,
    pub keep: u64,
    pub last: bool,
}

pub struct Rig {
    pub model: Model,
    /// The source of random pauses. Without one, neither stream pauses.
    pub jitter: Option<Rng>,
    /// Whether the output is taken at all.
    pub receives: bool,
    pub cycles: u64,
    /// Every value that these outputs have had, in order.
    pub watched: BTreeMap<String, Vec<u8>>,
    pub input: VecDeque<Beat>,
    offering: bool,
    stalled: Option<Beat>,
    output: Vec<u8>,
    ended: bool,
    last_moved: u64,
}

impl Rig {
    pub fn new(sources: &[SourceFile], top: &str) -> Rig {
        let design = gatefold_device::Design { sources, top, parameters: &[] };
        Rig {
            model: Model::new(&design, None).unwrap_or_else(|error| panic!("{error}")),
            jitter: Some(Rng::with_seed(1)),
            receives: true,
            cycles: 0,
            watched: BTreeMap::new(),
            input: VecDeque::new(),
            offering: false,
            stalled: None,
            output: Vec::new(),
            ended: false,
            last_moved: 0,
        }
    }

    /// A design's logic, with the keys of a new job.
    pub fn logic(design: &Design) -> (Rig, Owner) {
        let (mut rig, owner) =
            (Rig::new(&design.logic_sources(), "gatefold_logic"), Owner::new(design));
        rig.load(Some(&owner));
        (rig, owner)
    }

    /// Plays the root, which has this job's keys or none.
    pub fn load(&mut self, owner: Option<&Owner>) {
        for port in ["task_key_i", "input_key_i", "output_key_i", "seed_i", "partition_key_i"] {
            self.set(port, &[]);
        }
        owner
            .iter()
            .flat_map(|owner| owner.keys())
            .for_each(|(port, key)| self.set(port, key.bytes()));
        self.set("loaded_i", &[owner.is_some().into()]);
    }

    pub fn set(&mut self, port: &str, value: &[u8]) {
        self.model.set_bytes(self.model.port(port).unwrap(), value);
    }

    pub fn bytes(&self, port: &str) -> &[u8] {
        self.model.bytes(self.model.port(port).unwrap())
    }

    pub fn get(&self, port: &str) -> u64 {
        self.model.get(self.model.port(port).unwrap())
    }

    /// Queues a task.
    pub fn send(&mut self, bytes: &[u8]) {
        let beat =
            |data: &[u8]| Beat { data: data.into(), keep: (1 << data.len()) - 1, last: false };
        self.input.extend(bytes.chunks(self.bytes("s_axis_tdata").len()).map(beat));
        self.input.back_mut().unwrap().last = true;
    }

    /// Runs until both streams have had their TLAST. Returns the output, and the cause if the
    /// task was rejected.
    pub fn finish(&mut self) -> (Vec<u8>, Option<Rejection>) {
        self.last_moved = self.cycles;
        while !self.ended || !self.input.is_empty() {
            self.cycle();
            assert!(self.cycles - self.last_moved < TIMEOUT_CYCLES, "the worker hangs");
        }
        self.ended = false;
        let rejection = Rejection::from_code(self.get("cause_o"));
        let flag =
            if self.model.port("rejected_o").is_ok() { "rejected_o" } else { "task_rejected_o" };
        assert_eq!(self.get(flag) == 1, rejection.is_some());
        (std::mem::take(&mut self.output), rejection)
    }

    /// The result of a task that must be accepted.
    pub fn run(&mut self, task: &[u8]) -> Vec<u8> {
        self.send(task);
        let (result, rejection) = self.finish();
        assert_eq!(rejection, None);
        result
    }

    pub fn await_idle(&mut self) {
        let done = (0..TIMEOUT_CYCLES).any(|_| {
            self.cycle();
            self.get("busy_o") == 0
        });
        assert!(done, "the worker stays busy");
    }

    /// The fast and slow periods of the two streams differ in length, so that every mix of fast and slow occurs.
    fn is_active(&mut self, period: u64) -> bool {
        let in_eight = [4, 8, 1, 8][(self.cycles / period % 4) as usize];
        self.jitter.as_mut().is_none_or(|random| random.u8(..8) < in_eight)
    }

    pub fn cycle(&mut self) {
        self.offering |= !self.input.is_empty() && self.is_active(700);
        let beat = if self.offering { self.input[0].clone() } else { Beat::default() };
        let ready = self.receives && self.is_active(1100);
        self.set("s_axis_tvalid", &[self.offering.into()]);
        self.set("s_axis_tdata", &beat.data);
        self.set("s_axis_tkeep", &beat.keep.to_le_bytes());
        self.set("s_axis_tlast", &[beat.last.into()]);
        self.set("m_axis_tready", &[ready.into()]);
        self.model.settle();
        if self.offering && self.get("s_axis_tready") == 1 {
            (self.offering, self.last_moved) = (false, self.cycles);
            self.input.pop_front();
        }
        self.receive(ready);
        self.tick();
    }

    /// Ends a cycle that has settled.
    pub fn tick(&mut self) {
        for (port, seen) in &mut self.watched {
            let value = self.model.bytes(self.model.port(port).unwrap());
            if !seen.ends_with(value) {
                seen.extend(value);
            }
        }
        self.model.tick().unwrap();
        self.cycles += 1;
    }

    fn receive(&mut self, ready: bool) {
        let (data, keep) = (self.bytes("m_axis_tdata").to_vec(), self.get("m_axis_tkeep"));
        let beat = Beat { data, keep, last: self.get("m_axis_tlast") == 1 };
        let (valid, kept) = (self.get("m_axis_tvalid") == 1, keep.count_ones() as usize);
        assert!(
            self.stalled.take().is_none_or(|old| valid && old == beat),
            "a stalled beat changed"
        );
        assert!(beat.data[kept..].iter().all(|&byte| byte == 0), "a null byte is not zero");
        assert!(valid || kept == 0, "data shows while it is not valid");
        if valid && ready {
            assert!(!self.ended && (kept == beat.data.len() || beat.last));
            self.output.extend(&beat.data[..kept]);
            (self.ended, self.last_moved) = (beat.last, self.cycles);
        } else if valid {
            self.stalled = Some(beat);
        }
    }
}

/// Whether any six bytes in a row of the secret are among the bytes.
pub fn shows(secret: &[u8], bytes: &[u8]) -> bool {
    let pieces: std::collections::HashSet<&[u8]> = secret.windows(6).collect();
    bytes.windows(6).any(|window| pieces.contains(window))
}
