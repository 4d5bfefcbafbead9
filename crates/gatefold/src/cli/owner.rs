//! The commands that hold the job key: `seal` and `open`.

use std::time::Instant;

use anyhow::Result;
use gatefold_runtime::{Footprint, OpenPlan, SealPlan};
use gatefold_tools::flags;
use gatefold_tools::flags::Group;

use super::command::Command;
use crate::output_options::OutputOptions;
use crate::show;

impl Command for SealPlan {
    fn run(&self) -> Result<()> {
        self.seal()
    }

    fn prints_results(&self) -> bool {
        false
    }
}

flags! {
    #[derive(Default)]
    pub struct Open {
        plan: OpenPlan = Group(None),
        output: OutputOptions = Group(Some("Output")),
    }
}

impl Command for Open {
    fn run(&self) -> Result<()> {
        let started = Instant::now();
        let footprint = Footprint::of(self).with_streams(self.prints_results());
        let opened = self.plan.open(footprint, |job| show::check(&self.output, job))?;
        let Some((outcome, stats)) = opened else { return Ok(()) };
        show::show(outcome, &stats, None, &self.output, started)
    }

    fn prints_results(&self) -> bool {
        self.output.file().is_none()
    }
}
