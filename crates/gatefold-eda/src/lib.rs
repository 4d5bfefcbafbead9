//! Takes a compiled worker to the EDA tools and to its user. This crate is internal to Gatefold: its
//! interface may change in any release.
//!
//! [`synthesise`] measures a worker's area with Yosys, and [`route`] its clock with nextpnr. A
//! [`Project`] is what Vivado needs to make a bitstream for a [`Board`]. A [`Report`] describes the
//! worker, and what was measured of it, as text, JSON or a web page.

#![forbid(unsafe_code)]

mod project;
mod report;
mod route;
mod synthesis;

pub use project::{Board, Project};
pub use report::{Report, Run};
pub use route::{ROUTED_DEVICE, Routing, route};
pub use synthesis::{netlists, synthesise};

/// Why a worker could not be measured.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The worker needs more cells than the chip has.
    #[error(transparent)]
    Design(#[from] gatefold_hls::Error),
    /// Yosys or nextpnr could not be run.
    #[error(transparent)]
    Tool(#[from] gatefold_tools::Error),
}
