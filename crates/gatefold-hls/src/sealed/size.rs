//! The area that sealing adds.

use crate::blueprint::MAX_AES_UNITS;
use crate::costs::{Bill, ecp5_factors};
use crate::shape::Partitioner;
use crate::{Area, Family, Prf, Shape, Sizing};

/// The size of an AES block. The opener gives one a cycle at most.
pub(crate) const BLOCK_BYTES: u32 = 16;

/// The area of the root, the ciphers and the other logic that sealing adds around the core.
pub(crate) fn area(shape: &Shape, sizing: &Sizing) -> Area {
    let bram36 = substitution_boxes(shape, sizing);
    Bill::total(bills(shape, sizing)).area() + Area { bram36, ..Area::default() }
}

/// The block RAM that AES's S-boxes take on the ECP5: eight for a unit, and two for a key schedule.
/// On the 7 series they are made of LUTs.
fn substitution_boxes(shape: &Shape, sizing: &Sizing) -> f64 {
    let engines = [
        shape.features.sealed.then_some([1, sizing.open_units, sizing.seal_units].to_vec()),
        Partitioner::of(shape)
            .filter(|it| it.prf() == Some(Prf::Cmac))
            .map(|it| vec![it.mapping.prf_units.count()]),
    ];
    let rams: u32 = engines.into_iter().flatten().flatten().map(|units| 8 * units + 2).sum();
    let [_, _, rams_for_one] = ecp5_factors();
    if sizing.family == Family::Ecp5 { (f64::from(rams) / rams_for_one).ceil() } else { 0.0 }
}

/// The units of each block that seals a worker, under the names that `scripts/fit-costs` uses.
pub(crate) fn bills(shape: &Shape, sizing: &Sizing) -> Vec<(&'static str, Bill)> {
    if !shape.features.sealed {
        return Vec::new();
    }
    let bus = shape.bus_bits / 8;
    // Two resizers output AES blocks and two output bus beats. Each stores the wider of the two.
    let resizers = Bill::default()
        .lut("resizer_byte", 2 * (BLOCK_BYTES + bus))
        .ff("resizer_byte", 4 * BLOCK_BYTES.max(bus));
    vec![
        ("root", Bill::whole("root")),
        ("shell", resizers.logic("shell", 1)),
        ("opener", Bill::whole("opener").logic("aes_unit", sizing.open_units)),
        ("opener_polyval", polyval(sizing.open_units)),
        ("sealer", Bill::whole("sealer").logic("aes_unit", sizing.seal_units)),
        ("sealer_polyval", polyval(sizing.seal_units)),
    ]
}

/// The POLYVAL unit, whose multiplier is just wide enough to keep up with this many AES units.
fn polyval(units: u32) -> Bill {
    let unit = match MAX_AES_UNITS / units {
        1 => "polyval_in_1_cycle",
        2 => "polyval_in_2_cycles",
        3 => "polyval_in_3_cycles",
        4 => "polyval_in_4_cycles",
        7 => "polyval_in_7_cycles",
        _ => "polyval_in_14_cycles",
    };
    Bill::default().logic(unit, 1)
}
