//! The mappers and reducers of the separate scheme. docs/separate-worker.md describes them.

use gatefold_ir::Job;

use crate::{Error, Role, Target};

const PRF_UNITS: u32 = 4;

/// The target, with the sizes that follow from its role.
pub(crate) fn complete(job: &Job, target: &Target) -> Result<Target, Error> {
    let mut target = target.clone();
    if let Role::Mapper(mapping) = &mut target.role {
        if mapping.prf_units == 0 {
            mapping.prf_units = PRF_UNITS;
        }
        if !mapping.combiner {
            target.bank_entries = Some(2);
        }
    }
    target.role.validate(job, Some(target.bus_bits))?;
    Ok(target)
}
