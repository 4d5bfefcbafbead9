//! The command `run`, which runs a job and shows its results.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use gatefold_results::{Heading, sort_keys};
use gatefold_runtime::options::{Backend, Usage};
use gatefold_runtime::{Finished, RunPlan};
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group};

use super::command::Command;
use crate::output_options::OutputOptions;
use crate::show;

flags! {
    #[derive(Default)]
    pub struct Run {
        plan: RunPlan = Group(None),
        output: OutputOptions = Group(Some("Output")),
        /// Write a page about the worker, with this run's stalls and its bottleneck
        report: Option<PathBuf> = Flag::path("--report", "FILE.html", Access::Replace)
            .conflicts(&["--cluster"])
            .under("Simulation"),
    }
}

impl Command for Run {
    fn run(&self) -> Result<()> {
        let (started, Run { plan, output, report }) = (Instant::now(), self);
        plan.check()?;
        self.check_report()?;
        show::check(output, &plan.workload.job.name.to_string_lossy())?;
        let check_sort = |headings: &[Heading]| {
            output.sort.iter().try_for_each(|list| sort_keys(list, headings).map(drop))
        };
        plan.run(check_sort, |Finished { outcome, stats, profile }| {
            let report = report.as_deref().map(|path| profile.page().map(|page| (path, page)));
            show::show(outcome, &stats, report.transpose()?, output, started)
        })
    }

    fn prints_results(&self) -> bool {
        self.output.file().is_none()
    }

    fn may_hold_keys(&self) -> bool {
        self.plan.sealed
    }
}

impl Run {
    fn check_report(&self) -> Result<(), Usage> {
        let Some(path) = &self.report else { return Ok(()) };
        let is_html =
            |ending: &OsStr| ["html", "htm"].iter().any(|e| ending.eq_ignore_ascii_case(e));
        let complaint = if self.plan.machine.backend() != Backend::Sim {
            "`--report` needs `--on sim`"
        } else if !path.extension().is_none_or(is_html) {
            "`--report` writes a web page, so its file ends in .html"
        } else {
            return Ok(());
        };
        Err(Usage(complaint.to_owned()))
    }
}
