//! How many AES units a sealed worker needs, and the area that sealing adds.

use super::cipher::{opener_area, sealer_area};
use super::root::ROOT_AREA;
use crate::blueprint::MOST_UNITS;
use crate::{Area, Shape, Sizing};

/// The size of an AES block. The opener gives one a cycle at most.
pub(crate) const BLOCK_BYTES: u32 = 16;

/// The units that open the input as fast as the bus and this many lanes take it.
pub(crate) fn units_for(shape: &Shape, lanes: u32) -> u32 {
    let bytes = (lanes * shape.lane_bytes() as u32).div_ceil(shape.features.fold);
    (bytes.min(shape.bus_bits / 8) * MOST_UNITS).div_ceil(BLOCK_BYTES).min(MOST_UNITS)
}

/// The root, the opener and the sealer.
pub(crate) fn crypto_area(open_units: u32, seal_units: u32) -> Area {
    ROOT_AREA + opener_area(open_units) + sealer_area(seal_units)
}

/// All that surrounds the core. A clear worker has none of it.
pub(crate) fn area(shape: &Shape, sizing: &Sizing) -> Area {
    let bus = u64::from(shape.bus_bits);
    let shell = Area { lut: 1500 + 7 * bus, ff: 700 + 6 * bus, ..Area::default() };
    (shell + crypto_area(sizing.open_units, sizing.seal_units)) * shape.features.sealed.into()
}
