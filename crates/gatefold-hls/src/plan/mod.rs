//! Sizes a worker for a chip. docs/reference/planner.md describes how.
//!
//! `space` holds the designs that a job can have, and `rate` predicts the speed of each one's `model`
//! on the data that `workload` assumes. `best` searches them, `published` follows two published
//! algorithms, and `why` explains the outcome.

mod best;
mod model;
mod prediction;
mod published;
mod rate;
mod space;
mod table_fit;
#[cfg(test)]
mod tests;
mod why;
mod workload;

use gatefold_ir::Job;
use serde::Serialize;

use crate::draft::Draft;
use crate::{Error, Planner, Sizing, Target};
pub use prediction::{FixedCycles, Limit, Prediction, SETUP_BYTES, Traffic};
use published::Divisors;
pub use rate::frame_cycles;
use space::Space;

/// Why the planner chose these sizes.
#[derive(Clone, Serialize)]
pub struct Reasons {
    pub(crate) planner: Planner,
    pub(crate) why: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) published: Option<Divisors>,
}

/// The job's worker at the sizes that suit the target. If none fits, it is the nearest to fitting.
pub(crate) fn choose(job: &Job, target: &Target) -> Result<(Draft, Sizing, Reasons), Error> {
    let mut space = Space::new(job, target)?;
    let (by_paper, divisors) = published::plan(&mut space)?;
    let (chosen, why, published) = match target.planner {
        Planner::Published => (by_paper, why::published(&space, &divisors), Some(divisors)),
        Planner::Best => {
            let candidates = best::candidates(&mut space, by_paper)?;
            let chosen = best::pick(&space, &candidates, &by_paper);
            (chosen, why::best(&space, &chosen, &candidates), None)
        }
    };
    let room = space.room;
    let draft = space.into_draft(&chosen);
    if let Some(table) = &job.table {
        table_fit::check_table(table, &draft, chosen.area, room)?;
    }
    Ok((draft, chosen.sizes.sizing, Reasons { planner: target.planner, why, published }))
}
