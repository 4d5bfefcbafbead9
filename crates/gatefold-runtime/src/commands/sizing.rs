//! `plan`: sizes a job's workers and, given its input, forecasts a run on them.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use gatefold_eda::Report;
use gatefold_hls::Design;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group};
use serde_json::Value;

use super::DesignPlan;
use crate::backend::Runner;
use crate::events;
use crate::forecast::Forecast;
use crate::options::Resources;
use crate::placement::{Placement, Reach};
use crate::prepared::PreparedRun;
use crate::scheme::Workers;
use crate::workload::Workload;

flags! {
    /// A job whose workers are to be sized and explained.
    #[derive(Default)]
    pub struct SizingPlan {
        design: DesignPlan = Group(None),
        /// Size it as `build --bitstream` does, for the open tools
        bitstream: bool = Flag::switch("--bitstream").requires(&["--board"]),
        /// Input to sample, for a forecast of the whole run with the host's share
        inputs: Vec<PathBuf> = Flag::path("the input", "INPUT", Access::Read).many(),
    }
}

/// A job's workers, which fit their chip and their clock.
pub struct Planned {
    workers: Workers,
    /// How many times a round reads the input.
    passes: usize,
    forecast: Option<Forecast>,
}

impl SizingPlan {
    /// Fails if no worker fits the chip, or can meet the clock.
    pub fn plan(&self) -> Result<Planned> {
        let placement =
            Placement::new(Reach::Hardware, self.design.target_for_tools(self.bitstream)?)?;
        let (job, passes, run) = if self.inputs.is_empty() {
            let (job, passes) = self.design.sized_job(&placement.target)?;
            (Rc::new(job), passes, None)
        } else {
            let (job, inputs, tables) =
                (self.design.job.clone(), self.inputs.clone(), self.design.tables.clone());
            let workload = Workload { job, inputs, tables, ..Workload::default() };
            let runner = &mut Runner::on_cpu(&Resources::default(), workload.split_size());
            let run = PreparedRun::new(&workload, &placement, runner)?;
            (run.jobs[run.round.job].clone(), run.round.passes, Some((run, workload.split_size())))
        };
        let workers = Workers::choose(&job, &placement.target)?;
        workers.check_fit()?;
        workers.designs().try_for_each(Design::check_clock)?;
        let forecast = match (run, &workers.designs[..]) {
            (Some((run, split_size)), [design]) => Some(Forecast::of(run, design, split_size)?),
            (Some(_), _) => {
                events::note("there is no forecast for the separate scheme");
                None
            }
            (None, _) => None,
        };
        Ok(Planned { workers, passes, forecast })
    }
}

impl Planned {
    /// What `build` writes as report.json, with any forecast as `end_to_end`.
    pub fn json(&self) -> Result<Value> {
        let reports =
            Vec::from_iter(self.workers.designs().map(|design| Report::new(design, None)));
        let mut report = self.workers.report_json(&reports)?;
        if self.passes > 1 {
            report["passes"] = self.passes.into();
        }
        if let Some(forecast) = &self.forecast {
            report["end_to_end"] = serde_json::to_value(forecast)?;
        }
        Ok(report)
    }
}

impl fmt::Display for Planned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Planned { workers, passes, forecast } = self;
        f.write_str(&workers.describe(workers.designs().map(Design::summary)))?;
        if *passes > 1 {
            let rate = workers.designs[0].prediction().bytes_per_cycle / *passes as f64;
            writeln!(
                f,
                "passes    {passes}, one for each slice of the table, so the input goes at {rate:.2} bytes a cycle"
            )?;
        }
        forecast.iter().try_for_each(|forecast| forecast.fmt(f))
    }
}
