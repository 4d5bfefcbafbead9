//! The sizes and the timing of a mapper's partitioner.

use gatefold_format::FRAME_BYTES;

use super::stream_bytes;
use crate::{Mapping, Prf, Role, Shape};

/// A unit of `gf_cmac` takes this long for 16 bytes.
const AES_CYCLES: u32 = 15;
/// The cycles for 64 bytes: 114 in `gf_sha256`, and one in which `gf_hmac_lane` restarts it.
const SHA_CYCLES: u32 = 115;
/// The queue's depth is capped at this, unless a single key takes more beats.
const MAX_QUEUED_BEATS: u32 = 128;

/// `gf_partitioner` and its PRF.
pub struct Partitioner {
    /// How it partitions pairs.
    pub mapping: Mapping,
    pub(crate) bus_bytes: u32,
    pub(crate) key_bytes: u32,
    pub(crate) pair_beats: u32,
}

impl Partitioner {
    /// The worker's partitioner, if it is a mapper.
    pub fn of(shape: &Shape) -> Option<Partitioner> {
        let Role::Mapper(mapping) = shape.features.role else { return None };
        let (bus_bytes, key_bytes) = (shape.bus_bits / 8, stream_bytes(&shape.key) as u32);
        // An entry begins with its tag.
        let entry_bytes = 1 + key_bytes + stream_bytes(&shape.accumulator) as u32;
        Some(Partitioner {
            mapping,
            bus_bytes,
            key_bytes,
            pair_beats: entry_bytes.div_ceil(bus_bytes),
        })
    }

    /// Its PRF, unless there is only one partition.
    pub fn prf(&self) -> Option<Prf> {
        (self.mapping.partitions > 1).then_some(self.mapping.prf)
    }

    /// How long one unit of the PRF spends on a key.
    pub fn key_cycles(&self) -> u32 {
        match self.prf() {
            None => 1,
            Some(Prf::Cmac) => AES_CYCLES * self.key_bytes.div_ceil(16).max(1),
            // SHA-256 pads with 9 bytes at least, and the outer hash is one more block.
            Some(Prf::Hmac) => SHA_CYCLES * ((self.key_bytes + 9).div_ceil(64) + 1),
        }
    }

    /// The depth of the queue in which pairs wait for the PRF. It has room for one batch in the
    /// units, and for the next as it gathers.
    pub fn queue_depth(&self) -> u32 {
        let pairs = if self.prf().is_some() { 2 * self.mapping.prf_units.count() + 2 } else { 0 };
        let key_beats = self.key_bytes / self.bus_bytes + 1;
        (pairs * self.pair_beats).min(MAX_QUEUED_BEATS).max(key_beats).next_power_of_two().max(4)
    }

    /// How many beats the buffers of the shuffles hold: two frames of each.
    fn buffer_beats(&self) -> u32 {
        2 * self.mapping.partitions * FRAME_BYTES as u32 / self.bus_bytes
    }

    /// The most cycles for which it may gather pairs without sending a beat.
    pub fn quiet_cycles(&self) -> u64 {
        let pairs = self.buffer_beats().div_ceil(self.pair_beats);
        u64::from(pairs + 1) * u64::from(self.key_cycles() + self.pair_beats)
    }

    /// How long a wipe takes to pass through the queue, and then the buffers.
    pub fn wipe_cycles(&self) -> u64 {
        u64::from(self.queue_depth() + self.buffer_beats())
    }
}
