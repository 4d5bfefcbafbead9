//! `load`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gatefold_runtime::options::Backend;

#[derive(Args)]
pub struct LoadArgs {
    /// The bitstream in a project's folder `board`; with --on sim, the project's folder will do
    #[arg(value_name = "FILE.bit")]
    pub bitstream: PathBuf,
    /// This Zynq, or the project's sources under Verilator
    #[arg(
        long,
        default_value = "board",
        value_parser = PossibleValuesParser::new(["board", "sim"])
            .map(|on| if on == "sim" { Backend::Sim } else { Backend::Board }),
    )]
    pub on: Backend,
    /// Skip the self-test
    #[arg(long)]
    pub no_test: bool,
}

pub fn load(args: &LoadArgs) -> Result<()> {
    gatefold_runtime::load(&args.bitstream, args.on, !args.no_test)
}
