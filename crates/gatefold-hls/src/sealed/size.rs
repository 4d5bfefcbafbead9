//! The area that sealing adds.

use super::cipher::{opener_area, sealer_area};
use super::root::ROOT_AREA;
use crate::{Area, Shape, Sizing};

/// The size of an AES block. The opener gives one a cycle at most.
pub(crate) const BLOCK_BYTES: u32 = 16;

/// The root, the opener and the sealer.
fn crypto_area(open_units: u32, seal_units: u32) -> Area {
    ROOT_AREA + opener_area(open_units) + sealer_area(seal_units)
}

/// All that surrounds the core. A clear worker has none of it.
pub(crate) fn area(shape: &Shape, sizing: &Sizing) -> Area {
    let bus = u64::from(shape.bus_bits);
    let shell = Area { lut: 1500 + 7 * bus, ff: 700 + 6 * bus, ..Area::default() };
    (shell + crypto_area(sizing.open_units, sizing.seal_units)) * shape.features.sealed.into()
}
