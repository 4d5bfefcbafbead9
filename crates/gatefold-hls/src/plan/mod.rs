//! Sizes a worker for a chip. docs/reference/planner.md describes how.
//!
//! `space` holds the designs that a job can have, and `rate` predicts the speed of each one's
//! `model` on the data that `workload` assumes. `best` searches them, `published` follows two
//! published algorithms, and `explain` puts the outcome into words.

mod best;
mod explain;
mod model;
mod prediction;
mod published;
mod rate;
mod space;
mod table_fit;
#[cfg(test)]
mod tests;
mod workload;

use gatefold_ir::Job;
use serde::Serialize;

use crate::draft::Draft;
use crate::{Error, Planner, Sizing, Target};
pub use prediction::{FixedCycles, Limit, Prediction, SETUP_BYTES, Traffic};
use published::Divisors;
pub use rate::frame_cycles;
use space::DesignSpace;

/// Why the planner chose these sizes.
#[derive(Clone, Serialize)]
pub struct Reasons {
    pub(crate) planner: Planner,
    pub(crate) why: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) published: Option<Divisors>,
}

/// Sizes the job's worker for the target. If no design fits, it returns the one that comes closest.
pub(crate) fn choose(job: &Job, target: &Target) -> Result<(Draft, Sizing, Reasons), Error> {
    let mut space = DesignSpace::new(job, target)?;
    let (published_design, divisors) = published::plan(&mut space)?;
    let (chosen, why, published) = match target.planner {
        Planner::Published => {
            (published_design, explain::published(&space, &divisors), Some(divisors))
        }
        Planner::Best => {
            let candidates = best::candidates(&mut space, published_design)?;
            let chosen = best::pick(&space, &candidates, &published_design);
            (chosen, explain::best(&space, &chosen, &candidates), None)
        }
    };
    let budget = space.budget;
    let draft = space.into_draft(&chosen);
    table_fit::check_tables(&job.tables, &draft, chosen.area, budget)?;
    Ok((draft, chosen.sizes.sizing, Reasons { planner: target.planner, why, published }))
}
