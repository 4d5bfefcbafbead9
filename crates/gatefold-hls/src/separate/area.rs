//! The area that a role adds on the 7 series, fitted to Yosys's `synth_xilinx` of each block alone.

use super::Partitioner;
use crate::{Area, Prf, Role, Shape};

/// `gf_barrier` and `gf_shuffle_reader`.
const BARRIER: Area = Area { lut: 227, ff: 67, bram36: 1.0, dsp: 0 };
/// `gf_chains`, which only a mapper's sealer has.
const CHAINS: Area = Area { lut: 139, ff: 5, bram36: 0.0, dsp: 0 };

/// A combined worker has none of it.
pub(crate) fn area(shape: &Shape) -> Area {
    match Partitioner::of(shape) {
        Some(it) => partitioner_area(&it) + prf_area(&it) + CHAINS * shape.features.sealed.into(),
        None => BARRIER * (shape.features.role == Role::Reducer).into(),
    }
}

fn partitioner_area(it: &Partitioner) -> Area {
    let (bus_bits, partitions) = (8 * it.bus_bytes, it.mapping.partitions);
    let key_bits = it.prf().map_or(0, |_| 8 * it.key_bytes);
    // Four LUTs hold 32 beats of 6 bits.
    let queue = (bus_bits + 3) * it.queue_depth().div_ceil(32) * 4 / 6;
    // A block RAM holds a frame, and gives 8 bytes a cycle at most.
    let store = |streams: u32| f64::from((2 * streams).max(it.bus_bytes / 8));
    let lut = 200 + 17 * partitions + 11 * bus_bits / 6 + queue;
    let ff = 160 + 20 * partitions + bus_bits + key_bits;
    Area { bram36: store(partitions) + store(1), ..logic(lut, ff) }
}

fn prf_area(it: &Partitioner) -> Area {
    let (shared, unit) = match it.prf() {
        None => return Area::default(),
        Some(Prf::Cmac) => {
            let more_blocks = it.key_bytes.saturating_sub(1) / 16;
            // Unless blocks are chained, a unit keeps only two bytes of its result.
            let state = if more_blocks == 0 { 170 } else { 256 };
            (logic(700, 420), logic(960 + 70 * more_blocks, state + 8 * it.key_bytes))
        }
        Some(Prf::Hmac) => {
            // One register holds the key, and then the inner digest.
            let held_bytes = it.key_bytes.max(32);
            (logic(150, 530), logic(1860 + 15 * held_bytes / 2, 1166 + 8 * held_bytes))
        }
    };
    shared + unit * it.mapping.prf_units.into()
}

fn logic(lut: u32, ff: u32) -> Area {
    Area { lut: lut.into(), ff: ff.into(), ..Area::default() }
}
