//! Finds the largest table that a chip has room for.

use gatefold_ir::TableShape;

use crate::costs::table_ram;
use crate::draft::Draft;
use crate::{Area, Error};

/// Fails if the table's RAMs do not fit beside the rest of a worker of this area. The error gives
/// the greatest capacity that does fit.
pub(super) fn check_table(
    table: &TableShape,
    draft: &Draft,
    area: Area,
    chip: Area,
) -> Result<(), Error> {
    let ram = |capacity| {
        table_ram(&draft.table(&TableShape { capacity, ..table.clone() }), draft.shape.lanes)
    };
    let room = chip.bram36 - (area.bram36 - ram(table.capacity));
    // If the rest of the worker is already too large, a smaller table would not help.
    if room < 0.0 || ram(table.capacity) <= room {
        return Ok(());
    }
    let (mut fitting, mut too_many) = (0, table.capacity);
    while too_many - fitting > 1 {
        let middle = fitting.midpoint(too_many);
        *(if ram(middle) <= room { &mut fitting } else { &mut too_many }) = middle;
    }
    Err(Error::TableTooLarge { fits: fitting })
}
