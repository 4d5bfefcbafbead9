//! The operations that the command line and the library offer. Each has a plan, which is a plain
//! struct whose fields flags can set.

mod design;
mod host;
mod load;
mod owner;
mod run;
mod run_on_cluster;
mod run_plan;
mod serve;
mod sizing;

pub use design::{BuildPlan, DesignPlan};
pub use host::{ExecPlan, ProvisionPlan, TasksPlan, Timing};
pub use load::LoadPlan;
pub use owner::{OpenPlan, SealPlan};
pub use run_plan::RunPlan;
pub use serve::ServePlan;
pub use sizing::{Planned, SizingPlan};
