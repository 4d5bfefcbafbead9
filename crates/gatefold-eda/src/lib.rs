//! Takes a compiled worker to the EDA tools and to its user. This crate is internal to Gatefold: its
//! interface may change in any release.
//!
//! [`synthesise`] measures a worker's area with Yosys, and [`route`] its clock by placing and routing it. A
//! [`Project`] is what Vivado needs to make a bitstream for a [`Board`], and [`bitstream`] makes one
//! with open tools. A [`Report`] describes the worker, and what was measured of it, as text, JSON or
//! a web page.

#![forbid(unsafe_code)]

mod ecp5;
mod project;
mod report;
mod routing;
mod series7;
mod synthesis;

use gatefold_format::SourceFile;
use gatefold_hls::{Design, Device};

pub use project::{Board, Project};
pub use report::{Report, Run};
pub use routing::Routing;
pub use series7::{OpenBitstream, bitstream, require_bitstream_tools, xray_database};
pub use synthesis::{netlists, synthesise};

/// Why a worker could not be measured, or given a bitstream.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The worker needs more cells than the chip has.
    #[error(transparent)]
    Design(#[from] gatefold_hls::Error),
    /// Yosys or nextpnr could not be run.
    #[error(transparent)]
    Tool(#[from] gatefold_tools::Error),
    /// nextpnr has no model of the chip.
    #[error(
        "`--route` needs `--device {}` or `--device {}`: Gatefold cannot route {device}, whose clock \
         must come from its vendor's tools",
        series7::DEVICE,
        ecp5::DEVICE
    )]
    Unroutable {
        /// The chip's name.
        device: String,
    },
    /// The open tools cannot give this design a sound bitstream. The text says what to change.
    #[error("{0}")]
    Unsound(String),
    /// A tool's output or database is not as the versions that Gatefold knows have it.
    #[error("{0}; this version of nextpnr or of Project X-Ray may be one that Gatefold cannot use")]
    Unexpected(String),
}

/// Fails unless [`route`] can route for this chip.
pub fn require_routable(device: &Device) -> Result<(), Error> {
    match device.name.as_str() {
        series7::DEVICE | ecp5::DEVICE => Ok(()),
        other => Err(Error::Unroutable { device: other.to_owned() }),
    }
}

/// Places and routes the `sources` of a design on its chip. The result is cached.
pub fn route(design: &Design, sources: &[SourceFile]) -> Result<Routing, Error> {
    require_routable(&design.device)?;
    match design.device.name.as_str() {
        ecp5::DEVICE => ecp5::route(design, sources),
        _ => series7::route(design, sources),
    }
}
