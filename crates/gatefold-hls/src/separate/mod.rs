//! The mappers and reducers of the separate scheme. docs/internals/separate-worker.md describes
//! them.

mod area;
mod assembly;

use gatefold_ir::Job;

pub(crate) use area::{area, bills};
pub(crate) use assembly::{blocks, clear_top, values};

use crate::{Error, PrfUnits, Role, Target};

/// The target, with the sizes that follow from its role.
pub(crate) fn complete(job: &Job, target: &Target) -> Result<Target, Error> {
    let mut target = target.clone();
    let mut role = target.role;
    if let Role::Mapper(mapping) = &mut role {
        // Units that are left to the planner are valid here.
        mapping.prf_units = PrfUnits::Count(mapping.prf_units.count());
        if !mapping.combiner {
            target.bank_entries = Some(2);
        }
    }
    role.validate(job, Some(target.bus_bits))?;
    Ok(target)
}
