//! Finds the largest table that a chip has room for.

use gatefold_ir::TableShape;

use crate::costs::table_ram;
use crate::draft::Draft;
use crate::{Area, Error};

/// Fails if the tables' RAMs do not fit beside the rest of a worker of this area. For a single table,
/// the error gives the greatest capacity that does fit.
pub(super) fn check_tables(
    tables: &[TableShape],
    draft: &Draft,
    area: Area,
    chip: Area,
) -> Result<(), Error> {
    let ram_of = |tables: &[TableShape]| table_ram(&draft.table(tables), draft.shape.lanes);
    let needed = ram_of(tables);
    let room = chip.bram36 - (area.bram36 - needed);
    // If the rest of the worker is already too large, a smaller table would not help.
    if room < 0.0 || needed <= room {
        return Ok(());
    }
    let [table] = tables else { return Err(Error::TablesTooLarge { needed, room }) };
    let ram = |capacity| ram_of(&[TableShape { capacity, ..table.clone() }]);
    let (mut fitting, mut too_many) = (0, table.capacity);
    while too_many - fitting > 1 {
        let middle = fitting.midpoint(too_many);
        *(if ram(middle) <= room { &mut fitting } else { &mut too_many }) = middle;
    }
    Err(Error::TableTooLarge { fits: fitting })
}
