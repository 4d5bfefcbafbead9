//! A job's worker, from its kernels to its source files.

mod clock;
mod fit;
mod summary;

use std::collections::{BTreeMap, BTreeSet};

use gatefold_format::{SourceFile, StreamFormat, design_id};
use gatefold_ir::{Contents, Job, Origin, Site, setup};
use serde::Serialize;

use crate::blueprint::require;
use crate::draft::Draft;
use crate::kernel::{self, Pipeline};
use crate::plan::{self, Reasons};
use crate::{
    Area, Blueprint, Device, Error, Prediction, Shape, Sizing, Target, assembly, sealed, separate,
    shell,
};

/// The limit on the block RAM of a worker in a bundle. It is far more than any chip has, and keeps
/// an untrusted design small enough to simulate.
const MAX_BLOCK_RAM: f64 = 32_768.0;

/// A job's worker, scheduled and sized, from which its sources and its reports are made.
pub struct Design {
    /// What comments and reports call it.
    pub name: String,
    /// The chip that its area is compared with.
    pub device: Device,
    pub(crate) sizing: Sizing,
    pub(crate) draft: Draft,
    /// Why the planner chose these sizes. It is `None` for a design that comes from a blueprint.
    pub(crate) reasons: Option<Reasons>,
    job: Job,
}

impl Design {
    /// Schedules and sizes the worker of a valid job. `name` goes into comments and reports.
    pub fn new(job: &Job, name: &str, target: &Target) -> Result<Design, Error> {
        let target = &separate::resolve_target(job, target)?;
        let (mut draft, sizing, reasons) = plan::choose(job, target)?;
        draft.shape.title = name.escape_default().to_string();
        let (name, device, reasons) = (name.to_owned(), target.device.clone(), Some(reasons));
        Design { name, device, sizing, draft, reasons, job: job.clone() }.within_bounds()
    }

    /// The sealed worker that a blueprint describes. Reports compare its area with the default
    /// chip.
    pub fn from_blueprint(blueprint: &Blueprint) -> Result<Design, Error> {
        Design::rebuild(blueprint, true)
    }

    /// As [`Design::from_blueprint`], with no root and no ciphers.
    pub fn clear(blueprint: &Blueprint) -> Result<Design, Error> {
        Design::rebuild(blueprint, false)
    }

    fn rebuild(blueprint: &Blueprint, sealed: bool) -> Result<Design, Error> {
        blueprint.validate()?;
        let (job, sizing) =
            (without_names(&blueprint.job), blueprint.sizing.ok_or(Error::CpuOnly)?);
        let mut draft =
            Draft::new(&job, kernel::map_module(&job, sizing.family)?, &sizing, sealed)?;
        draft.shape.title = if sealed { "(sealed)" } else { "(from a bundle)" }.to_owned();
        draft.resize(&sizing, blueprint.role);
        let name = draft.shape.title.clone();
        Design { name, device: Device::default(), sizing, draft, reasons: None, job }
            .within_bounds()
    }

    fn within_bounds(self) -> Result<Design, Error> {
        let is_own = self.reasons.is_some() && !self.draft.shape.features.sealed;
        let bounded = is_own || self.estimate().bram36 <= MAX_BLOCK_RAM;
        require(bounded, "its tables need more block RAM than any chip has").map(|()| self)
    }

    /// What a device needs to build this worker, sealed.
    pub fn blueprint(&self) -> Blueprint {
        let role = self.draft.shape.features.role;
        Blueprint { job: without_names(&self.job), sizing: Some(self.sizing), role }
    }

    /// The sizes that were chosen for it.
    pub fn sizing(&self) -> &Sizing {
        &self.sizing
    }

    /// Why the planner chose those sizes, or `None` if the design comes from a blueprint.
    pub fn reasons(&self) -> Option<&Reasons> {
        self.reasons.as_ref()
    }

    /// The parameters of its fixed blocks.
    pub fn shape(&self) -> &Shape {
        &self.draft.shape
    }

    /// The pipeline of `map`.
    pub fn map(&self) -> &Pipeline {
        &self.draft.map
    }

    /// The pipeline of `reduce`.
    pub fn reduce(&self) -> &Pipeline {
        &self.draft.reduce
    }

    /// Its estimated area.
    pub fn estimate(&self) -> Area {
        let shape = &self.draft.shape;
        self.draft.area() + sealed::area(shape, &self.sizing) + separate::area(shape)
    }

    /// Its predicted speed.
    pub fn prediction(&self) -> Prediction {
        Prediction::of(&self.draft, self.sizing)
    }

    /// The cost units that the estimate counts, for each block and each resource.
    pub fn bills(&self) -> impl Serialize {
        let Draft { shape, map, reduce, .. } = &self.draft;
        let kernels = [
            ("map", map.bill.clone().times(shape.lanes)),
            ("reduce", reduce.bill.clone().times(shape.banks)),
        ];
        let blocks = self.draft.bills().into_iter().chain(sealed::bills(shape, &self.sizing));
        blocks.chain(separate::bills(shape)).chain(kernels).collect::<BTreeMap<_, _>>()
    }

    /// The SystemVerilog of `gatefold_worker`. `explain` says what a check is, in one line of
    /// plain text.
    pub fn sources(&self, explain: impl Fn(Site) -> String) -> Vec<SourceFile> {
        let shape = &self.draft.shape;
        let mut sources = self.pipeline_sources(explain);
        if shape.features.sealed {
            sources.extend(sealed::logic(shape, &self.sizing));
            sealed::add_root(&mut sources, shape, self.blueprint().digest());
        } else {
            sources.extend(separate::clear_top(shape));
        }
        sources
    }

    /// The SystemVerilog of a sealed design's `gatefold_logic`: all of it but the root.
    pub fn logic_sources(&self) -> Vec<SourceFile> {
        let mut sources = self.pipeline_sources(|site| format!("check {}", site.0));
        sources.extend(sealed::logic(&self.draft.shape, &self.sizing));
        sources
    }

    fn pipeline_sources(&self, explain: impl Fn(Site) -> String) -> Vec<SourceFile> {
        let Draft { shape, map, reduce, .. } = &self.draft;
        let header = |function: &str, pipeline: &Pipeline| {
            let (title, clock, latency) = (&shape.title, self.sizing.clock_mhz(), pipeline.latency);
            vec![
                format!(
                    "The `{function}` of the job {title}, generated by Gatefold for {clock} MHz."
                ),
                format!(
                    "Cycles between inputs: {}. Latency in cycles: {latency}.",
                    pipeline.initiation_interval
                ),
            ]
        };
        let sites: BTreeSet<Site> = self.job.map.sites().collect();
        let mut map_header = header("map", map);
        map_header.extend(
            sites.into_iter().map(|site| format!("fault_o = {}: {}", site.0 + 1, explain(site))),
        );
        let mut sources = assembly::sources(shape);
        sources.push(kernel::verilog(map, &map_header));
        sources.push(kernel::verilog(reduce, &header("reduce", reduce)));
        sources
    }

    /// Adds `gatefold_board`, which is the worker in its shell, to the worker's [`Design::sources`].
    pub fn board_sources(&self, sources: Vec<SourceFile>) -> Vec<SourceFile> {
        shell::wrap(&self.draft.shape, sources)
    }

    /// The identifier that this clear worker's shell reports, by which a driver recognises it.
    pub fn identifier(&self) -> u64 {
        design_id(&self.sources(|_| String::new()))
    }

    /// The layout of the worker's streams.
    pub fn format(&self) -> StreamFormat {
        self.draft.shape.format()
    }

    /// The bytes that open a task whose input begins at `start`. Most jobs need none.
    pub fn setup(&self, start: Origin, tail: bool, table: &Contents) -> Vec<u8> {
        let header = self.draft.shape.features.header.then(|| setup::header(start, tail));
        let table = setup::table(&self.job.tables, table);
        header.into_iter().flatten().chain(table).collect()
    }
}

fn without_names(job: &Job) -> Job {
    let mut job = job.clone();
    for kernel in [&mut job.map, &mut job.reduce, &mut job.finalize] {
        kernel.names.clear();
    }
    job
}
