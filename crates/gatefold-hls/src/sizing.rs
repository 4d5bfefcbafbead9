//! Chooses how many lanes and banks a worker has, and how deep its tables are.
//!
//! It starts with enough lanes to keep up with the bus, and halves them until the estimate fits.

use crate::assembly::{Ram, Records, Shape};
use crate::fixed_area::fixed_area;
use crate::{Area, Error, Target};

const MOST_LANES: u32 = 16;
const MOST_BANKS: u32 = 16;
const MOST_PRIVATE_BANKS: u32 = 32;
/// Keys of up to this many bits index a private bank directly.
const SMALL_KEY_BITS: u32 = 12;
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
    local_keys: bool,
    map: Area,
    reduce: Area,
) -> Result<Area, Error> {
    if let (Records::Words(_), Some(lanes)) = (shape.records, target.lanes)
        && !lanes.is_power_of_two()
    {
        return Err(Error::WordLanes(lanes));
    }
    let records_per_beat = (shape.bus_bits / 8).div_ceil(shape.lane_bytes() as u32);
    let wanted = records_per_beat.min(MOST_LANES);
    shape.lanes = target.lanes.unwrap_or(wanted);
    loop {
        size_banks(shape, target, local_keys);
        let (lut, ff) = fixed_area(shape);
        let fixed = Area { lut, ff, bram36: bank_ram(shape) + table_ram(shape), dsp: 0 };
        let estimate = fixed + map * shape.lanes.into() + reduce * shape.banks.into();
        if estimate.fits(target.device.capacity) || shape.lanes == 1 || target.lanes.is_some() {
            return Ok(estimate);
        }
        shape.lanes = shape.lanes.div_ceil(2);
    }
}

fn size_banks(shape: &mut Shape, target: &Target, local_keys: bool) {
    let keys = 1 << shape.key_bits().min(31);
    let (sources, small_keys) = (shape.lanes * shape.emits, shape.key_bits() <= SMALL_KEY_BITS);
    // Through a shuffle, such keys would all crowd one bank.
    let private =
        (small_keys || local_keys) && sources <= MOST_PRIVATE_BANKS && target.banks.is_none();
    // Words leave most lanes idle. Other records do not, so spare banks must absorb collisions.
    let banks_per_lane = if matches!(shape.records, Records::Words(_)) { 1 } else { 2 };
    let shared =
        if shape.lanes == 1 { 1 } else { shape.lanes.next_power_of_two() * banks_per_lane };
    let depth;
    (shape.banks, depth) = match (private, small_keys) {
        (true, true) => (sources, keys),
        (true, false) => (sources, LUT_RAM_ENTRIES / 2),
        (false, _) => {
            let banks = target.banks.unwrap_or(shared.min(MOST_BANKS).min(keys));
            (banks, (keys / banks).clamp(2, BANK_ENTRIES))
        }
    };
    shape.features.private_banks = private;
    shape.bank_depth = target.bank_entries.unwrap_or(depth);
    // Half of the block RAM is left for the job's table and whatever surrounds the worker.
    while target.bank_entries.is_none()
        && shape.bank_depth > BLOCK_RAM_ENTRIES
        && bank_ram(shape) > target.device.capacity.bram36 / 2.0
    {
        shape.bank_depth /= 2;
    }
}

pub(crate) fn bank_ram(shape: &Shape) -> f64 {
    let one = block_ram(shape.bank_depth, shape.key_bits() + 1)
        + block_ram(shape.bank_depth, shape.accumulator_bits());
    one * f64::from(shape.banks)
}

pub(crate) fn table_ram(shape: &Shape) -> f64 {
    let one = |ram: &Ram| block_ram(1 << ram.address_bits(), ram.bits);
    let per_copy: f64 =
        shape.features.reads.iter().map(|&ram| one(&shape.features.rams[ram])).sum();
    per_copy * f64::from(shape.lanes.div_ceil(2))
}

fn block_ram(depth: u32, bits: u32) -> f64 {
    // An 18-kbit block is 512 entries of 36 bits, 1,024 of 18 or 2,048 of 9.
    let block_bits = 36 * BLOCK_RAM_ENTRIES / depth.clamp(BLOCK_RAM_ENTRIES, 2048);
    let stacked = if depth <= LUT_RAM_ENTRIES { 0 } else { depth.div_ceil(2048) };
    let halves = bits.div_ceil(block_bits) * stacked;
    f64::from(halves) / 2.0
}
