//! Whether a worker's kernels can meet its clock.

use crate::{Design, Error};

impl Design {
    /// The estimated delay of the slowest stage of `map` or `reduce`, in nanoseconds. It passes the
    /// clock's period only where one operation, which the scheduler cannot split, takes longer.
    pub fn slowest_stage_ns(&self) -> f64 {
        self.map().stages.iter().chain(&self.reduce().stages).map(|it| it.ns).fold(0.0, f64::max)
    }

    /// The error says which clock could be met.
    pub fn check_clock(&self) -> Result<(), Error> {
        let (asked_mhz, stage_ns) = (self.sizing.clock_mhz(), self.slowest_stage_ns());
        if stage_ns > 1000.0 / asked_mhz {
            Err(Error::TooFast { asked_mhz, stage_ns })
        } else {
            Ok(())
        }
    }
}
