//! Chooses how many lanes and banks a worker has, and how deep its tables are.
//!
//! It starts with enough lanes to keep up with the bus, and halves them until the estimate fits. A
//! sealed worker first gives up AES units, until half the lanes would keep up with them.

use gatefold_ir::{Job, TableShape};

use crate::block_ram::{BLOCK_RAM_ENTRIES, LUT_RAM_ENTRIES, bank_ram, table_ram};
use crate::blueprint::{MOST_BANKS, MOST_FOLD, MOST_LANES, MOST_PRIVATE_BANKS};
use crate::draft::Draft;
use crate::kernel::{Module, Pipeline};
use crate::shape::{Records, Shape};
use crate::{Error, Sizing, Target, sealed};

/// Keys of up to this many bits index a private bank directly.
const SMALL_KEY_BITS: u32 = 12;
/// Banks flush side by side, an entry a cycle, so their depth is the least that a task costs.
const BANK_ENTRIES: u32 = 2048;

/// The job's worker at the sizes that suit the target.
pub(crate) fn choose(job: &Job, target: &Target) -> Result<(Draft, Sizing), Error> {
    let clock_khz = (target.clock_mhz * 1000.0).round() as u32;
    let clock_mhz = f64::from(clock_khz) / 1000.0;
    let mut draft =
        Draft::new(job, target.bus_bits, clock_mhz, |map| fold(map, clock_mhz, target))?;
    draft.shape.features.sealed = target.sealed;
    draft.shape.lanes = most_lanes(&draft.shape, target)?;
    let mut open_units = sealed::units_for(&draft.shape, draft.shape.lanes);
    let sizing = loop {
        size_banks(&mut draft.shape, target, job.local_keys);
        let shape = &draft.shape;
        let sizing = Sizing {
            bus_bits: target.bus_bits,
            clock_khz,
            lanes: shape.lanes,
            banks: shape.banks,
            private_banks: shape.features.private_banks,
            bank_entries: shape.bank_depth,
            fold: shape.features.fold,
            open_units: target.open_units.unwrap_or(open_units),
            // Pairs are folded before they leave, so most jobs give out far less than they take.
            seal_units: target.seal_units.unwrap_or(open_units.div_ceil(2)),
        };
        if (draft.area() + sealed::area(shape, &sizing)).fits(target.device.capacity) {
            break sizing;
        }
        let fewer_lanes =
            (shape.lanes > 1 && target.lanes.is_none()).then(|| shape.lanes.div_ceil(2));
        match fewer_lanes {
            Some(lanes) if open_units <= sealed::units_for(shape, lanes) => {
                draft.shape.lanes = lanes
            }
            _ if open_units > 1 => open_units -= 1,
            _ => break sizing,
        }
    };
    if let Some(table) = &job.table {
        let used = bank_ram(&draft.shape) + sealed::area(&draft.shape, &sizing).bram36;
        check_table(table, &draft, (target.device.capacity.bram36 - used).max(0.0))?;
    }
    Ok((draft, sizing))
}

/// Gives a shape the sizes of a blueprint.
pub(crate) fn impose(shape: &mut Shape, sizing: &Sizing) {
    // Another release of the compiler may have found another number of calls of `emit`.
    let sources = sizing.lanes * shape.emits;
    let private = sizing.private_banks && sources <= MOST_PRIVATE_BANKS;
    shape.banks = if private { sources } else { sizing.banks.next_power_of_two().min(MOST_BANKS) };
    (shape.lanes, shape.bank_depth) = (sizing.lanes, sizing.bank_entries);
    (shape.features.private_banks, shape.features.sealed) = (private, true);
}

/// `map` is folded if even one lane would have more multipliers than the chip has left.
fn fold(map: &Module, clock_mhz: f64, target: &Target) -> Result<u32, Error> {
    if let Some(fold) = target.fold {
        return Ok(fold);
    }
    let products = Pipeline::new(map.clone(), clock_mhz, 1)?.area.dsp;
    let taken = if target.sealed { sealed::crypto_area(1, 1).dsp } else { 0 };
    let left = target.device.capacity.dsp.saturating_sub(taken).max(1);
    Ok(products.div_ceil(left).clamp(1, MOST_FOLD.into()) as u32)
}

fn most_lanes(shape: &Shape, target: &Target) -> Result<u32, Error> {
    match (shape.records, target.lanes) {
        (Records::Words(_), Some(lanes)) if !lanes.is_power_of_two() => {
            Err(Error::WordLanes(lanes))
        }
        (_, Some(lanes)) => Ok(lanes),
        (_, None) => {
            let most = if target.sealed { sealed::BLOCK_BYTES } else { u32::MAX };
            let bytes = most.min(shape.bus_bits / 8);
            Ok(bytes.div_ceil(shape.lane_bytes() as u32).min(MOST_LANES))
        }
    }
}

/// Refuses a table whose RAMs do not fit the room, with the greatest capacity that does.
fn check_table(table: &TableShape, draft: &Draft, room: f64) -> Result<(), Error> {
    let fits = |capacity| {
        let smaller = draft.table(&TableShape { capacity, ..table.clone() });
        table_ram(&smaller, draft.shape.lanes) <= room
    };
    if fits(table.capacity) {
        return Ok(());
    }
    let (mut fitting, mut too_many) = (0, table.capacity);
    while too_many - fitting > 1 {
        let middle = fitting.midpoint(too_many);
        *(if fits(middle) { &mut fitting } else { &mut too_many }) = middle;
    }
    Err(Error::TableTooLarge { fits: fitting })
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
