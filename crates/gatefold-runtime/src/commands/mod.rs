//! The operations that the command line and the library offer. Each takes a typed plan.

mod design;
mod host;
mod load;
mod owner;
mod run;
mod run_on_cluster;
mod run_plan;

pub use design::{BuildPlan, build, describe_workers, report_json, sized_job};
pub use host::{ExecPlan, Timing, exec, provision, unfinished_tasks};
pub use load::load;
pub use owner::{OpenPlan, SealPlan};
pub use run::run;
pub use run_plan::{Finished, RunPlan, Sealing};
