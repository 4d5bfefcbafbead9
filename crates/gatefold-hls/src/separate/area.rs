//! The area that a role adds.

use crate::costs::{Bill, fifo_slices};
use crate::shape::Partitioner;
use crate::{Area, Prf, Role, Shape};

/// The area of a mapper's partitioner or a reducer's barrier. It is zero for a combined worker.
pub(crate) fn area(shape: &Shape) -> Area {
    let bram36 = Partitioner::of(shape).map_or(0.0, |it| frame_stores(&it));
    Bill::total(bills(shape)).area() + Area { bram36, ..Area::default() }
}

/// The units of each block of the separate scheme, under the names that `scripts/fit-costs` uses.
pub(crate) fn bills(shape: &Shape) -> Vec<(&'static str, Bill)> {
    match Partitioner::of(shape) {
        Some(it) => vec![
            ("partitioner", partitioner(&it)),
            ("prf", prf(&it)),
            ("chains", Bill::default().logic("chains", shape.features.sealed)),
        ],
        None if shape.features.role == Role::Reducer => vec![("barrier", Bill::whole("barrier"))],
        None => Vec::new(),
    }
}

/// The block RAM of the two frame stores. One block RAM holds a frame, and gives at most 8 bytes a
/// cycle.
fn frame_stores(it: &Partitioner) -> f64 {
    let store = |streams: u32| f64::from((2 * streams).max(it.bus_bytes / 8));
    store(it.mapping.partitions) + store(1)
}

fn partitioner(it: &Partitioner) -> Bill {
    let bus_bits = 8 * it.bus_bytes;
    fifo_slices(bus_bits + 3)
        .times(it.queue_depth().div_ceil(32))
        .logic("partitioner", 1)
        .logic("partition", it.mapping.partitions)
        .logic("partitioner_bus_bit", bus_bits)
        .ff("partitioner_key_byte", it.prf().map_or(0, |_| it.key_bytes))
}

fn prf(it: &Partitioner) -> Bill {
    let bill = Bill::default;
    let (shared, unit) = match it.prf() {
        None => return bill(),
        Some(Prf::Cmac) => {
            let more_blocks = it.key_bytes.saturating_sub(1) / 16;
            let unit = bill().logic("cmac_unit", 1).ff("cmac_key_byte", it.key_bytes);
            // Unless blocks are chained, a unit keeps only two bytes of its result.
            ("cmac", unit.lut("cmac_block", more_blocks).ff("cmac_chain", more_blocks > 0))
        }
        // One register holds the key, and then the inner digest.
        Some(Prf::Hmac) => {
            ("hmac", bill().logic("hmac_unit", 1).logic("hmac_byte", it.key_bytes.max(32) - 32))
        }
    };
    unit.times(it.mapping.prf_units.count()).logic(shared, 1)
}
