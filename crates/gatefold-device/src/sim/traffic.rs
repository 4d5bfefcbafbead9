//! What the memory's ports share: its bandwidth, its latency and its injected faults.

use std::ops::RangeInclusive;

use super::dram::DeviceMemory;
use super::options::{BurstFault, InjectedFault, SimOptions};
use super::pin::require_protocol;
use crate::Error;

/// Cycles from a read's address to its first word, and from a write's last word to its response.
const LATENCY: RangeInclusive<u64> = 30..=60;
pub const WORD_BYTES: usize = 8;
const PAGE_BYTES: u64 = 4096;
pub const OKAY: u8 = 0;
const SLVERR: u8 = 2;
const DECERR: u8 = 3;

pub struct Traffic {
    pub cycle: u64,
    /// How many more words memory can move in this cycle.
    pub words_left: u32,
    reads: u64,
    writes: u64,
    faults: Vec<InjectedFault>,
    random: fastrand::Rng,
}

impl Traffic {
    pub fn new(options: &SimOptions) -> Traffic {
        let random = fastrand::Rng::with_seed(!options.jitter_seed.unwrap_or(0));
        let faults = options.faults.clone();
        Traffic { cycle: 0, words_left: 0, reads: 0, writes: 0, faults, random }
    }

    pub fn take_word(&mut self) -> bool {
        self.words_left.checked_sub(1).inspect(|&left| self.words_left = left).is_some()
    }

    pub fn accept(
        &mut self,
        request: Request,
        is_write: bool,
        dram: &mut impl DeviceMemory,
    ) -> Result<Burst, Error> {
        let [address, length, size, kind] = request;
        let words = length as usize + 1;
        require_protocol(size == 3 && kind == 1, "a burst is not INCR, or not of 64 bits")?;
        require_protocol(address.is_multiple_of(WORD_BYTES as u64), "a burst is not aligned")?;
        require_protocol(
            address % PAGE_BYTES + (words * WORD_BYTES) as u64 <= PAGE_BYTES,
            "a burst crosses 4 KB",
        )?;

        let count = if is_write { &mut self.writes } else { &mut self.reads };
        let answer = self.faults.iter().find_map(|fault| match (*fault, is_write) {
            (InjectedFault::Read(at, answer), false) | (InjectedFault::Write(at, answer), true) => {
                (at == *count).then_some(answer)
            }
            _ => None,
        });
        *count += 1;
        let exists = dram.device_view(address as u32, words * WORD_BYTES).is_some();
        let (response, late) = match answer {
            _ if !exists => (DECERR, 0),
            Some(BurstFault::DecodeError) => (DECERR, 0),
            Some(BurstFault::SlaveError) => (SLVERR, 0),
            Some(BurstFault::Late(cycles)) => (OKAY, cycles.into()),
            None => (OKAY, 0),
        };
        let (address, latency) = (address as u32, self.random.u64(LATENCY) + late);
        let due = if is_write { u64::MAX } else { self.cycle + latency };
        Ok(Burst { address, words, moved: 0, latency, due, response, data: [[0; _]; _] })
    }
}

/// AxADDR, AxLEN, AxSIZE and AxBURST.
pub type Request = [u64; 4];

pub struct Burst {
    pub address: u32,
    pub words: usize,
    pub moved: usize,
    pub latency: u64,
    pub due: u64,
    pub response: u8,
    /// A write's data, which reaches memory only when the write is answered.
    pub data: [[u8; WORD_BYTES]; 16],
}
