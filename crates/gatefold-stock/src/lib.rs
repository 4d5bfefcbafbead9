//! The stock jobs. This crate is internal to Gatefold: its interface may change in any release.
//!
//! All work on records is in the job files in `jobs/`, which are compiled like a user's. The code
//! that runs around them on the CPU is in `src/jobs`, where each job is one module that implements
//! [`StockJob`]. [`JOBS`] lists them, and no other module of this crate names any of them.
//!
//! A job's start turns its options into constants and loads its job files into an [`Engine`]. The
//! runtime then passes the [`Input`] through each [`Round`], and gives the totals to a [`Tally`],
//! which makes the next round or a [`Sheet`]. Between those steps all that the job knows is a
//! [`State`], so they may be taken in different processes.

mod all_options;
pub mod catalogue;
mod engine;
mod entry;
mod files;
mod job_file;
mod jobs;
mod numeric;
mod patterns;
mod plot;
mod request;
mod round;
mod sequences;
mod sheet;
mod state;
mod stock_job;
mod stored;
mod tally;

pub use all_options::Redirects;
pub use engine::{Engine, Feed, Input, Loaded, Started};
pub use entry::{JobEntry, all_flags, load_state};
pub use files::Files;
pub use gatefold_ir::TableTooLarge;
pub use job_file::JobFile;
pub use jobs::JOBS;
pub use patterns::{checking_spellings, read_patterns};
pub use plot::{Marks, Plot, Series};
pub use request::{Request, StockOptions, Usage};
pub use round::Round;
pub use sheet::{Datum, DatumKind, Sheet, SideOutput};
pub use state::{Finisher, JobState, State, Step, StoredForm};
pub use stock_job::{InputOption, Ranking, StockJob};
pub use stored::StoredState;
pub use tally::{Tally, numbers};
