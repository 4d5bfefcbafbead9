//! A shell in software, so that the driver can be tested where there is no Verilator. Its worker
//! emits the pair (byte, 1) for each byte that is not 0. It works only while the driver waits.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use gatefold_device::map::{self, Field, control, filled, input_length, status, version};
use gatefold_device::{Counters, DeviceMemory, Dram, Entry, Error, Fill, Platform, StreamFormat};

pub const FORMAT: StreamFormat =
    StreamFormat { bus_bytes: 8, key_bytes: 1, accumulator_bytes: 1, quiet_cycles: 0 };
pub const DESIGN: u64 = 0x0123_4567_89ab_cdef;

/// How the device behaves, and what it has seen. A test can change it at any time.
#[derive(Default)]
pub struct Script {
    /// A value for the `version` register, in place of the right one.
    pub version: Option<u32>,
    /// After how many input buffers in all it halts, and with which flags.
    pub faults: Vec<(usize, u32)>,
    pub no_interrupt: bool,
    /// Whether the interrupt fires at once, spuriously.
    pub restless: bool,
    /// Whether the device does nothing at all, and even its watchdog stays silent.
    pub dead: bool,
    pub never_resets: bool,
    pub buffers: usize,
    pub resets: usize,
    pub writes: usize,
}

#[derive(Default)]
struct Engine {
    /// Each buffer's address and the value of its length's register.
    inputs: VecDeque<(u32, u32)>,
    outputs: VecDeque<(u32, u32)>,
    filled: VecDeque<u32>,
    stream: Vec<u8>,
    ends: bool,
    halted: u32,
    resetting: bool,
}

pub struct Fake {
    script: Rc<RefCell<Script>>,
    dram: Dram,
    engine: Engine,
    address: u32,
    wake: u32,
}

impl Fake {
    pub fn new(bytes: u32, script: &Rc<RefCell<Script>>) -> Fake {
        let (script, dram) = (script.clone(), Dram::new(bytes));
        Fake { script, dram, engine: Engine::default(), address: 0, wake: 0 }
    }

    fn status(&self) -> u32 {
        let Engine { inputs, filled, halted, resetting, .. } = &self.engine;
        let flag = |field: Field, is_set: bool| field.with(is_set.into());
        halted
            | flag(status::READY, !resetting)
            | flag(status::IDLE, !resetting)
            | flag(status::INPUT_ROOM, inputs.len() < map::QUEUED_BUFFERS as usize)
            | flag(status::INPUT_TAKEN, inputs.is_empty())
            | flag(status::FILLED, !filled.is_empty())
    }

    /// Fills one output buffer, or else takes one input buffer, if it can.
    fn work(&mut self) -> bool {
        let (engine, mut script) = (&mut self.engine, self.script.borrow_mut());
        if engine.halted != 0 || script.dead {
            return false;
        }
        let Some(&(address, room)) = engine.outputs.front() else { return false };
        if engine.ends || engine.stream.len() > room as usize {
            let bytes: Vec<u8> =
                engine.stream.drain(..engine.stream.len().min(room as usize)).collect();
            self.dram.device_view(address, bytes.len()).unwrap().copy_from_slice(&bytes);
            let last = engine.stream.is_empty();
            engine.filled.push_back(bytes.len() as u32 | filled::LAST.with(last.into()));
            engine.ends &= !last;
            return engine.outputs.pop_front().is_some();
        }
        let Some(&(address, length)) = engine.inputs.front() else { return false };
        script.buffers += 1;
        if let Some(&(_, flags)) = script.faults.iter().find(|(at, _)| *at == script.buffers) {
            engine.halted = flags;
            return true;
        }
        let bytes = self.dram.device_view(address, input_length::BYTES.of(length) as usize);
        for &byte in bytes.unwrap().iter().filter(|&&byte| byte != 0) {
            FORMAT.encode(Entry::Pair { key: &[byte], accumulator: &[1] }, &mut engine.stream);
        }
        engine.ends = input_length::LAST.is_set(length);
        if engine.ends {
            FORMAT.encode_trailer(&Counters::default(), &mut engine.stream);
        }
        engine.inputs.pop_front().is_some()
    }
}

impl Platform for Fake {
    fn read(&mut self, offset: u32) -> Result<u32, Error> {
        let sound = version::MAGIC.with(map::MAGIC) | version::NUMBER.with(map::VERSION);
        Ok(match offset {
            version::OFFSET => self.script.borrow().version.unwrap_or(sound),
            map::design_low::OFFSET => DESIGN as u32,
            map::design_high::OFFSET => (DESIGN >> 32) as u32,
            status::OFFSET => self.status(),
            filled::OFFSET => self.engine.filled[0],
            _ => 0,
        })
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), Error> {
        let (engine, mut script) = (&mut self.engine, self.script.borrow_mut());
        script.writes += 1;
        match offset {
            control::OFFSET if control::RESET.is_set(value) => {
                let resetting = script.never_resets;
                let halted = status::STALLED.with(resetting.into());
                *engine = Engine { resetting, halted, ..Engine::default() };
                script.resets += 1;
            }
            control::OFFSET => assert!(engine.filled.pop_front().is_some()),
            map::wake::OFFSET => self.wake = value,
            map::input_address::OFFSET | map::output_address::OFFSET => self.address = value,
            input_length::OFFSET => engine.inputs.push_back((self.address, value)),
            map::output_length::OFFSET => engine.outputs.push_back((self.address, value)),
            _ => {}
        }
        let queued = engine.inputs.len().max(engine.outputs.len() + engine.filled.len());
        assert!(queued <= map::QUEUED_BUFFERS as usize);
        Ok(())
    }

    fn wait(&mut self, _: Duration) -> Result<bool, Error> {
        let Script { restless, no_interrupt, .. } = *self.script.borrow();
        while self.status() & self.wake == 0 && self.work() && !restless {}
        Ok(restless || self.status() & self.wake != 0 && !no_interrupt)
    }

    fn memory(&self) -> Range<u32> {
        self.dram.addresses()
    }

    fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        self.dram.put(address, bytes)
    }

    fn fill(&mut self, addresses: Range<u32>, write: Fill<'_>) -> Result<usize, Error> {
        self.dram.fill(addresses, write)
    }

    fn sync_for_device(&mut self, addresses: Range<u32>) -> Result<(), Error> {
        self.dram.sync_for_device(addresses)
    }

    fn get(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error> {
        self.dram.get(address, bytes)
    }
}
