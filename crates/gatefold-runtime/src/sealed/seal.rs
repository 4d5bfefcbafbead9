//! Seals a job and its input into a bundle.

use anyhow::{Result, ensure};
use gatefold_format::{Header, MAX_DESIGN_BYTES, Stored};
use gatefold_hls::Blueprint;
use gatefold_ir::{limits, setup};
use gatefold_seal::{Bundle, NewBundle, Reducers, Stages};

use super::notes::{Design, JobNotes, RoundNotes};
use crate::backend::{Piece, Profile, Runner, SplitCutter};
use crate::events::Meter;
use crate::footprint::Footprint;
use crate::options::{Resources, Usage};
use crate::placement::{Placement, Reach};
use crate::prepared::PreparedRun;
use crate::scheme::Scheme;
use crate::workload::Workload;

/// Fills a new bundle, and returns it with each job's hardware. `check` is called before any input
/// is read.
pub fn seal(
    workload: &Workload,
    resources: &Resources,
    reach: Reach,
    bundle: NewBundle,
    check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
) -> Result<(Bundle, Profile)> {
    let placement = Placement::new(reach, workload.worker.target(!bundle.is_clear())?)?;
    let mut runner = Runner::on_cpu(resources, workload.split_size());
    let prepared = PreparedRun::new(workload, &placement, &mut runner)?;
    check(&prepared)?;
    let footprint = Footprint::of(workload);
    let sources = footprint.paths_read().filter_map(|path| path.canonicalize().ok());
    let sources = sources.map(|path| path.display().to_string()).collect();
    fill(bundle, workload.job.name.display().to_string(), sources, prepared, &placement, runner)
}

/// Writes a run's designs, splits and first round. `runner` is the one that prepared it.
pub fn fill(
    mut bundle: NewBundle,
    name: String,
    sources: Vec<String>,
    PreparedRun { jobs, mut input, mut finishing, round }: PreparedRun,
    placement: &Placement,
    Runner { split_size, allowance, stats, mut profile, .. }: Runner,
) -> Result<(Bundle, Profile)> {
    let mut notes = JobNotes { name, designs: Vec::new(), sources };
    for job in &jobs {
        ensure!(
            job.compiled.job.can_send_tables(),
            "the job's tables are too large for a bundle, where they hold at most {} integers together",
            limits::SENT_TABLE_LEAVES
        );
        let (scheme, blueprints) = if let Some(workers) = placement.workers(job)? {
            profile.add(workers.clone());
            (workers.scheme, workers.designs().map(|design| design.blueprint()).collect())
        } else {
            let scheme = Scheme::asked(job, &placement.target);
            (scheme, scheme.cpu_blueprints(job)?)
        };
        let mut numbers = Vec::new();
        for design in blueprints.iter().map(Blueprint::encode) {
            ensure!(
                design.len() <= MAX_DESIGN_BYTES,
                "the job is too large to seal: its IR passes 16 MiB"
            );
            numbers.push(bundle.add_design(&design)?);
        }
        let reducers =
            scheme.partitioning().map(|partitioning| Reducers { design: numbers[1], partitioning });
        let stages = Stages { design: numbers[0], reducers };
        notes.designs.push(Design {
            job: job.clone(),
            bus_bytes: blueprints[0].bus_bytes(),
            stages,
            is_for_cpu: blueprints[0].is_for_cpu(),
        });
    }
    // Every job takes the same splits, so they are cut for a job that reads origins, if any does.
    let asks_origin = jobs.iter().find(|job| job.compiled.job.wants_origin);
    let compiled = &asks_origin.unwrap_or(&jobs[0]).compiled;
    input.read(&mut finishing, &mut |feed| {
        let (meter, mut header) = (Meter::new(feed.progress), Header::default());
        let (framer, writer) = bundle.splits();
        let frame = |piece: Piece| {
            if piece.is_first {
                framer.end_split()?;
                header = setup::header(piece.records.start, piece.records.tail);
            }
            let skipped = piece.skipped();
            Ok(framer.add(header, piece.records.bytes, skipped)?)
        };
        SplitCutter::new(compiled, split_size).pipeline(
            allowance.threads,
            meter.follow(feed.chunks),
            frame,
            |portion| Ok(portion.seal()?),
            |sealed| Ok(writer.write(sealed)?),
        )
    })?;
    let state = RoundNotes { finishing: finishing.store()?, stats: stats.to_stored() };
    let stages = notes.designs[round.job].stages;
    Ok((bundle.finish(&notes.to_stored(), &state, stages, notes.tables(round))?, profile))
}
