//! Opens a round's results: verifies them, reduces them to totals, and finishes those.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gatefold_cpu::{Allowance, Program, Totals};
use gatefold_device::{OutputDecoder, StreamFormat};
use gatefold_format::{Stored, StreamKind};
use gatefold_hls::Traffic;
use gatefold_ir::setup;
use gatefold_seal::{Bundle, Cause, Error, KeyFile, Results, Round, Task, TaskRole};
use gatefold_stock::{StockOptions, catalogue};

use super::notes::{Design, JobNotes, RoundNotes};
use crate::backend::{Collector, Profile, Stats};
use crate::executor::{self, Report};
use crate::options::Usage;
use crate::prepared::{Ending, Finishing};

/// Holds a job key file.
pub struct Owner {
    pub key_file: KeyFile,
    key_path: PathBuf,
    notes: JobNotes,
    allowance: Allowance,
}

fn unreadable(key_path: &Path) -> String {
    format!("{}: this job key file needs a later Gatefold", key_path.display())
}

/// A checksum does not rule this out, as whoever edits a key file can correct that too.
fn unsound(key_path: &Path) -> String {
    format!("{}: the parts of this job key file do not agree", key_path.display())
}

impl Owner {
    pub fn read(key_path: &Path, allowance: Allowance) -> Result<Owner> {
        let key_file = KeyFile::read(key_path)?;
        let notes = key_file
            .job_notes()
            .map(JobNotes::from_stored)
            .with_context(|| unreadable(key_path))?;
        let is_sound = |design: &Design| {
            design.job.compiled.is_valid()
                && [8, 16, 32].contains(&design.bus_bytes)
                && key_file.allows_stages(design.stages)
        };
        ensure!(notes.designs.iter().all(is_sound), unsound(key_path));
        Ok(Owner { key_file, key_path: key_path.to_owned(), notes, allowance })
    }

    /// Writes the key file back, with the rounds that have been issued since it was read.
    pub fn save(&mut self) -> Result<()> {
        Ok(self.key_file.update(&self.key_path)?)
    }

    pub fn job_name(&self) -> &str {
        &self.notes.name
    }

    /// The files and folders that the job was sealed from.
    pub fn sources(&self) -> &[String] {
        &self.notes.sources
    }

    /// Where `seal` was told to have the job's side outputs written, each with its flag.
    pub fn side_outputs(&self) -> Vec<(&'static str, PathBuf)> {
        // A state that cannot be loaded ends the command when the round is opened.
        let Ok((Finishing::Stock(state), _)) = self.load(self.key_file.round()) else {
            return Vec::new();
        };
        state.side_outputs().into_iter().map(|(flag, path)| (flag, path.to_owned())).collect()
    }

    /// The state and the counts with which a round began.
    fn load(&self, round: &Round) -> Result<(Finishing, Stats)> {
        let unreadable = || unreadable(&self.key_path);
        let RoundNotes { finishing, stats } = round.state().with_context(unreadable)?;
        let finishing = Finishing::load(finishing, &self.notes.name).with_context(unreadable)?;
        Ok((finishing, Stats::from_stored(stats)))
    }

    /// Whether the current round's design has no worker.
    pub fn is_for_cpu(&self) -> bool {
        let round = self.key_file.round();
        self.notes.designs.iter().any(|design| design.stages == round.stages && design.is_for_cpu)
    }

    /// Opens the results of a round, and returns what follows it, with the sums over all rounds so
    /// far. `redirects` names other files for the side outputs.
    pub fn open(
        &self,
        round: &Round,
        results: &Results,
        redirects: &StockOptions,
        profile: &mut Profile,
    ) -> Result<(Ending, Stats)> {
        let (mut finishing, mut stats) = self.load(round)?;
        for (flag, path) in redirects.files_written() {
            if !finishing.redirect(flag, path) {
                let jobs = catalogue::names_taking(flag).join("` or `");
                bail!(Usage(format!("`{flag}` needs a `{jobs}` that was sealed with `{flag}`")));
            }
        }
        let tasks: Vec<Task> = self.key_file.tasks(round).collect();
        let number = self.notes.designs.iter().position(|design| design.stages == round.stages);
        let number = number.with_context(|| unreadable(&self.key_path))?;
        let design = &self.notes.designs[number];
        let (ir, table) = (&design.job.compiled.job, finishing.table());
        results.require(&tasks)?;
        // Only `reduce` has much to do here, and that is nearly as fast without native code.
        let program = Program::interpreted(ir);
        let pass = design.job.pass(&program, &table, &self.allowance);
        let format = executor::stream_format(ir, design.bus_bytes);
        let reader = ResultReader { key_file: &self.key_file, round, results, format };
        let per_pass = tasks.len() / round.passes() as usize;
        let passes = (0..round.passes() as usize).map(|index| {
            let collector =
                Collector::new(&design.job, pass, format, &mut stats, profile.timings(number));
            reader.collect(&tasks[index * per_pass..][..per_pass], collector)
        });
        let ending = finishing.finish(&design.job, passes)?;
        Ok((ending, stats))
    }

    /// Adds the round that follows round `after` to the bundle, and to the key file in memory.
    pub fn issue(
        &mut self,
        after: u16,
        finishing: Finishing,
        stats: Stats,
        round: gatefold_stock::Round,
        bundle: &mut Bundle,
    ) -> Result<()> {
        let notes = RoundNotes { finishing: finishing.store()?, stats: stats.to_stored() };
        let design = self.notes.designs.get(round.job).with_context(|| unsound(&self.key_path))?;
        self.key_file.add_round(bundle, after, &notes, design.stages, self.notes.tables(round))
    }
}

/// Verifies and decodes the results of one round.
struct ResultReader<'a> {
    key_file: &'a KeyFile,
    round: &'a Round,
    results: &'a Results,
    format: StreamFormat,
}

impl ResultReader<'_> {
    /// Returns the totals of the tasks of one pass.
    fn collect(&self, tasks: &[Task], mut collector: Collector) -> Result<Totals> {
        for task in tasks {
            if let Some(split) = task.split() {
                collector.begin_split(setup::read_header(self.key_file.header(split)).0);
            }
            let invalid = |_| Error::Stream(task.id.name(StreamKind::Result), Cause::Invalid);
            let mut decoder = OutputDecoder::with_runs(self.format);
            let read = self.results.read(self.key_file, self.round, task.id, |frame| {
                decoder.take(frame, &mut |entry| collector.take(entry)).map_err(invalid)
            });
            let trailer = read.and_then(|()| decoder.finish().map_err(invalid));
            let trailer = trailer.with_context(|| format!("task {}", task.id))?;
            let (report, traffic) = (Report { trailer, cycles: None }, self.traffic(task));
            match task.is_reducer() {
                false => collector.end_split(&report, traffic)?,
                true => collector.end_reducer(&report, traffic)?,
            }
        }
        collector.finish()
    }

    /// The sizes of what a task read and wrote, from which its cycles are predicted.
    fn traffic(&self, task: &Task) -> Traffic {
        let size = |mapper, part| self.results.shuffle_bytes(mapper, part);
        let input_bytes = match task.role {
            TaskRole::Reducer { part } => {
                task.after.iter().map(|&mapper| size(mapper, part)).fold(0, u64::saturating_add)
            }
            _ => task.bytes,
        };
        let written = (1..=task.partitions().unwrap_or(0)).map(|part| size(task.id, part));
        let shuffle_bytes = written.fold(0, u64::saturating_add);
        Traffic { input_bytes, inputs: task.after.len() as u64, shuffle_bytes, long_word_bytes: 0 }
    }
}
