//! Sizes a job's workers, and writes them as SystemVerilog with their reports.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail};
use gatefold_device::{SourceFile, map};
use gatefold_eda::{Report, require_bitstream_tools, require_routable, route, synthesise};
use gatefold_hls::{Design, Family, Target};
use gatefold_seal::Identity;
use gatefold_store::Outputs;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group};

use crate::board::{self, ProjectWriter};
use crate::job::Job;
use crate::options::{JobOptions, TableFile, Usage, WorkerOptions};
use crate::placement::Reach;
use crate::prepared::smaller_table;
use crate::scheme::Workers;
use crate::verdicts::Verdicts;
use crate::{events, files, prepared, tables};

flags! {
    /// A job whose workers are to be sized.
    #[derive(Default)]
    pub struct DesignPlan {
        pub(super) job: JobOptions = Group(None),
        pub(super) tables: Vec<TableFile> = TableFile::flag(),
        /// Include the root and the ciphers
        sealed: bool = Flag::switch("--sealed").under("Worker"),
        worker: WorkerOptions = Group(Some("Worker")),
    }
}

impl DesignPlan {
    /// The chip and the sizes that were asked for.
    pub fn target(&self) -> Result<Target> {
        self.worker.target(self.sealed)
    }

    /// The same, but a 7 series is planned for the open tools if they are to route it.
    pub(super) fn target_for_tools(&self, are_open: bool) -> Result<Target> {
        let mut target = self.target()?;
        if are_open && target.device.family == Family::Series7 {
            target.device.family = Family::Series7Open;
        }
        Ok(target)
    }

    /// The job, sized as a run for that target would size it, and how many passes that run would make.
    pub fn sized_job(&self, target: &Target) -> Result<(Job, usize)> {
        tables::refuse_for_stock(&self.job, &self.tables)?;
        let (mut job, origin) = Job::without_input(&self.job, Some(&Verdicts))?;
        let Some((stock, mut file)) = origin else {
            if !self.tables.is_empty() {
                let options = self.job.reading.for_readers();
                (job, ..) =
                    tables::fill(job, &self.tables, &options, &Reach::Hardware, Some(&Verdicts))?;
            }
            return Ok((job, 1));
        };
        let capacity =
            |job: &Job| job.compiled.job.tables.first().map_or(1, |table| table.capacity);
        let rows = capacity(&job);
        while file.can_be_sliced
            && let Some(fits @ 1..) = smaller_table(&job, &file, target)
        {
            file = file.sliced(fits);
            job = Job::from_stock(stock, &file, &self.job)?;
        }
        let slice = capacity(&job);
        if slice < rows {
            events::note(format_args!("the table is loaded in slices of {slice} rows"));
        }
        let passes = file.rows.unwrap_or(rows).div_ceil(slice).max(1);
        Ok((job, passes))
    }
}

flags! {
    /// A worker to write as SystemVerilog.
    #[derive(Default)]
    pub struct BuildPlan {
        /// The folder to write to
        folder: PathBuf = Flag::path("-o", "DIR", Access::Create).long("--output"),
        /// Measure the area with Yosys
        synth: bool = Flag::switch("--synth"),
        /// Measure the clock by placing and routing with nextpnr; for the xc7z020 or the ecp5-85k
        route: bool = Flag::switch("--route"),
        /// Also write board/gatefold.bit, with open tools in place of Vivado
        bitstream: bool = Flag::switch("--bitstream").requires(&["--board"]),
        /// Also write bill.json, which scripts/fit-costs reads
        bill: bool = Flag::switch("--bill").hidden(),
        /// The device's private key, which a sealed worker's bitstream holds
        identity: Option<PathBuf> =
            Flag::path("--identity", "FILE", Access::Read).requires(&["--board", "--sealed"]),
        design: DesignPlan = Group(None),
        /// Input like a run's, for a stock job whose hardware depends on it
        inputs: Vec<PathBuf> = Flag::path("the input", "INPUT", Access::Read).many(),
    }
}

impl BuildPlan {
    /// Writes the worker's sources and reports, and any board's project.
    pub fn build(&self) -> Result<()> {
        let target = self.design.target_for_tools(self.route || self.bitstream)?;
        if self.route {
            require_routable(&target.device).map_err(|error| Usage(error.to_string()))?;
        }
        let (board, identity) = (self.design.worker.board, self.identity()?);
        board.filter(|_| self.bitstream).map(require_bitstream_tools).transpose()?;
        let (job, folder) = (self.job_for_input(&target)?, &self.folder);
        let workers = Workers::choose(&job, &target)?;
        let writer = board.map(|board| ProjectWriter {
            job: &job,
            workers: &workers,
            board,
            identity,
            with_bitstream: self.bitstream,
        });
        // If the user gave sizes, the design is written even if it does not fit, and its report says so.
        if !target.has_sizes() {
            workers.check_fit()?;
        }
        let names = if workers.is_separate() { ["mapper", "reducer"] } else { [""; 2] };
        // A folder with some of one design's files and some of another's would be of no use.
        let mut outputs = Outputs::generated_in(folder);
        // Synthesis and routing take minutes, so a file that is in the way must show before them.
        outputs.require_room(&folder.join("report.json"))?;
        if self.route || self.bitstream {
            events::status(format_args!("routing, which takes minutes unless it is cached"));
        }
        for (design, name) in workers.designs().zip(names) {
            write_design(&job, design, &folder.join(name), self, &mut outputs)?;
            writer.iter().try_for_each(|it| it.write(design, &folder.join(name), &mut outputs))?;
        }
        let write =
            |(design, name)| write_report(&job, design, &folder.join(name), self, &mut outputs);
        let reports: Vec<Report> =
            workers.designs().zip(names).map(write).collect::<Result<_>>()?;
        outputs.write(&folder.join("report.json"), files::json(&workers.report_json(&reports)?))?;
        outputs.publish()?;
        let described = workers.describe(reports.iter());
        events::status(format_args!("{described}wrote     {}", folder.display()));
        writer.inspect(ProjectWriter::announce);
        Ok(())
    }

    /// What a sealed worker's bitstream is to hold.
    fn identity(&self) -> Result<Option<Identity>> {
        if self.design.worker.board.is_none() || !self.design.sealed {
            return Ok(None);
        }
        let Some(path) = &self.identity else {
            let why = "a sealed worker's bitstream holds its device's key: give `--identity FILE`";
            bail!(Usage(format!("{why}, which `gatefold provision` makes")));
        };
        Ok(Some(Identity::read(path)?))
    }

    /// The job as a run on the input would have it, if there is any.
    fn job_for_input(&self, target: &Target) -> Result<Rc<Job>> {
        tables::refuse_for_stock(&self.design.job, &self.design.tables)?;
        let jobs = prepared::jobs_for(&self.design.job, &self.inputs, target)?;
        board::require_one_design(jobs.len(), &self.design.job.stock)?;
        jobs.into_iter()
            .next()
            .map_or_else(|| self.design.sized_job(target).map(|(job, _)| Rc::new(job)), Ok)
    }
}

/// Writes all but the reports.
fn write_design(
    job: &Job,
    design: &Design,
    folder: &Path,
    plan: &BuildPlan,
    outputs: &mut Outputs,
) -> io::Result<()> {
    let sources = job.sources(design);
    write_sources(&sources, folder, outputs)?;
    write_shell(design, sources, &folder.join("shell"), outputs)?;
    if plan.bill {
        outputs.write(&folder.join("bill.json"), files::json(&design.bills()))?;
    }
    ["report.html", "report.json"].iter().try_for_each(|it| outputs.require_room(&folder.join(it)))
}

fn write_report(
    job: &Job,
    design: &Design,
    folder: &Path,
    plan: &BuildPlan,
    outputs: &mut Outputs,
) -> Result<Report> {
    let sources = job.sources(design);
    let synthesis = plan.synth.then(|| synthesise(&sources)).transpose()?;
    let routing = (plan.route || plan.bitstream).then(|| route(design, &sources));
    let report = Report::routed(design, synthesis, routing.transpose()?);
    outputs.write_bytes(&folder.join("report.html"), report.html(design, None))?;
    outputs.write(&folder.join("report.json"), files::json(&report))?;
    Ok(report)
}

/// Writes what `gatefold_board` needs besides the worker's own files, and its register map.
fn write_shell(
    design: &Design,
    worker: Vec<SourceFile>,
    folder: &Path,
    outputs: &mut Outputs,
) -> io::Result<()> {
    let written = worker.len();
    write_sources(&design.board_sources(worker)[written..], folder, outputs)?;
    outputs.write(&folder.join("registers.json"), files::json(&map::REGISTERS))
}

fn write_sources(sources: &[SourceFile], folder: &Path, outputs: &mut Outputs) -> io::Result<()> {
    outputs.create_folder(folder)?;
    sources.iter().try_for_each(|file| outputs.write_bytes(&folder.join(&file.name), &file.text))
}
