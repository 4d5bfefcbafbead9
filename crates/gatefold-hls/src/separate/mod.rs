//! The mappers and reducers of the separate scheme. docs/internals/separate-worker.md describes
//! them.

mod area;
mod assembly;

use gatefold_ir::Job;

pub(crate) use area::{area, bills};
pub(crate) use assembly::{blocks, clear_top, values};

use crate::{Error, PrfUnits, Role, Target};

/// Validates the target's role, and fills in the sizes that follow from it.
pub(crate) fn resolve_target(job: &Job, target: &Target) -> Result<Target, Error> {
    let mut target = target.clone();
    let mut role = target.role;
    if let Role::Mapper(mapping) = &mut role {
        // Validation needs a count, even where the planner is yet to choose one.
        mapping.prf_units = PrfUnits::Count(mapping.prf_units.count());
        if !mapping.combiner {
            target.bank_entries = Some(2);
        }
    }
    role.validate(job, Some(target.bus_bits))?;
    Ok(target)
}
