//! Chooses how many lanes and banks a worker has, and how deep its tables are.
//!
//! It starts with enough lanes to keep up with the bus, and halves them until the estimate fits.

use crate::assembly::{Records, Shape, Slot};
use crate::fixed_area::fixed_area;
use crate::{Area, Error, Target};

const MOST_LANES: u32 = 16;
const MOST_BANKS: u32 = 16;
/// Banks flush side by side, an entry a cycle, so their depth is the least that a task costs.
const BANK_ENTRIES: u32 = 2048;
/// The least depth at which a table uses all of a block RAM's bits.
const BLOCK_RAM_ENTRIES: u32 = 512;
/// Tables up to this depth are made of LUTs.
const LUT_RAM_ENTRIES: u32 = 64;

/// Sets the sizes in `shape`, and returns the estimated area.
pub(crate) fn size(
    shape: &mut Shape,
    target: &Target,
    map: Area,
    reduce: Area,
) -> Result<Area, Error> {
    let bus_bytes = shape.bus_bits / 8;
    let (records_per_beat, banks_per_lane) = match (&shape.records, target.lanes) {
        (Records::Words(_), Some(lanes)) if !lanes.is_power_of_two() => {
            return Err(Error::WordLanes(lanes));
        }
        // A word and its separator take two bytes at least, and in prose about six.
        (Records::Words(_), _) => (bus_bytes / 2, 1),
        // Rows keep every lane busy, so spare banks are needed to absorb their collisions.
        (Records::Rows { bytes }, _) => (bus_bytes.div_ceil(*bytes as u32), 2),
    };
    let keys = 1u32.checked_shl(bits(&shape.key)).unwrap_or(1 << 31);
    shape.lanes = target.lanes.unwrap_or(records_per_beat.min(MOST_LANES));
    loop {
        let wanted_banks =
            if shape.lanes == 1 { 1 } else { shape.lanes.next_power_of_two() * banks_per_lane };
        shape.banks = target.banks.unwrap_or(wanted_banks.min(MOST_BANKS).min(keys));
        shape.bank_depth =
            target.bank_entries.unwrap_or((keys / shape.banks).clamp(2, BANK_ENTRIES));
        // Half of the block RAM is left for whatever surrounds the worker.
        while target.bank_entries.is_none()
            && shape.bank_depth > BLOCK_RAM_ENTRIES
            && block_ram(shape) > target.device.capacity.bram36 / 2.0
        {
            shape.bank_depth /= 2;
        }
        let (lut, ff) = fixed_area(shape);
        let fixed = Area { lut, ff, bram36: block_ram(shape), dsp: 0 };
        let estimate = fixed + map * shape.lanes.into() + reduce * shape.banks.into();
        if estimate.fits(target.device.capacity) || shape.lanes == 1 || target.lanes.is_some() {
            return Ok(estimate);
        }
        shape.lanes = shape.lanes.div_ceil(2);
    }
}

fn bits(slots: &[Slot]) -> u32 {
    slots.iter().map(|slot| slot.bits).sum()
}

fn block_ram(shape: &Shape) -> f64 {
    if shape.bank_depth <= LUT_RAM_ENTRIES {
        return 0.0;
    }
    // An 18-kbit block is 512 entries of 36 bits, 1,024 of 18 or 2,048 of 9.
    let (block_bits, stacked) = match shape.bank_depth {
        depth @ ..=2048 => (36 * BLOCK_RAM_ENTRIES / depth.max(BLOCK_RAM_ENTRIES), 1),
        depth => (9, depth / 2048),
    };
    let halves =
        (bits(&shape.key) + 1).div_ceil(block_bits) + bits(&shape.accumulator).div_ceil(block_bits);
    f64::from(halves) * f64::from(stacked * shape.banks) / 2.0
}
