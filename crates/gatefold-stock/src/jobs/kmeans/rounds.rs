//! The two kinds of round: those that move the centres, and a last one that labels the rows.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::vec::IntoIter;

use anyhow::{Context, Result, ensure};
use gatefold_tools::Notice;

use super::centre::ClusterTotals;
use super::clustering::{Clustering, Labels, Outcome};
use super::grid::Grid;
use super::options::LABELS;
use super::point::squared_distance;
use crate::numeric::quoted_list;
use crate::numeric::scratch::{TEMPORARY_FILE, into_reader, temporary_writer};
use crate::sheet::{Sheet, SideOutput};
use crate::state::{DAMAGED_STATE, Finisher, JobState, State, Step, StoredForm};
use crate::stored::StoredState;
use crate::tally::{INCONSISTENT_TOTALS, numbers};

pub(super) const FORM: StoredForm = StoredForm::new::<Clustering>("kmeans", 1);

impl JobState for Clustering {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(mut self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        let (dimensions, k) = (self.columns.len(), self.centres.len());
        let points = self.centres.iter().map(|centre| &centre.point);
        ensure!(
            dimensions > 0
                && k > 0
                && self.grid.is_valid(dimensions)
                && points
                    .chain(&self.plotted_points)
                    .all(|point| self.grid.contains(point, dimensions))
                && self.centres.iter().all(|centre| centre.mean.len() == dimensions)
                && self.outcome.as_ref().is_none_or(|outcome| outcome.sizes.len() == k),
            DAMAGED_STATE
        );
        let Some(outcome) = self.outcome.take() else { return Ok(Box::new(Assignment::new(self))) };
        let labels = self.labels.take().context(DAMAGED_STATE)?;
        Ok(Box::new(Labelling::new(self, outcome, labels)?))
    }

    fn side_outputs(&self) -> Vec<(&'static str, &Path)> {
        self.labels.iter().map(|labels| (LABELS, labels.path.as_path())).collect()
    }

    fn side_output_mut(&mut self, flag: &str) -> Option<&mut PathBuf> {
        self.labels.as_mut().filter(|_| flag == LABELS).map(|labels| &mut labels.path)
    }
}

impl Clustering {
    /// Asks for another round, of the job with this number.
    fn next(self, job: usize, input_bytes: u64) -> Step {
        let round = self.round(job);
        Step::Next(State::new(input_bytes, self), round)
    }

    /// The sum of squared distances from all points to their centres, in grid steps.
    fn inertia(&self, members: &[ClusterTotals]) -> f64 {
        self.centres
            .iter()
            .zip(members)
            .map(|(centre, totals)| self.grid.inertia(centre, totals))
            .sum()
    }

    /// The sum of the centres' squared moves at or below which they count as converged.
    fn convergence_threshold(&self, members: &[ClusterTotals]) -> f64 {
        // One outlier can make the columns' variance so large that any move of the others would pass.
        let within = self.inertia(members) / self.rows as f64 / self.columns.len() as f64;
        let convergence_threshold = self.tolerance * self.grid.variance();
        if self.tolerance_is_default && convergence_threshold > within {
            0.0
        } else {
            convergence_threshold
        }
    }

    /// Moves each centre that has points to their mean. Returns the sum of the squared moves.
    fn move_centres(&mut self, members: &[ClusterTotals]) -> f64 {
        let clusters = self.centres.iter_mut().zip(members).filter(|(_, totals)| totals.size > 0);
        let moves = clusters.map(|(centre, totals)| {
            let before = std::mem::replace(centre, self.grid.mean_of(totals));
            squared_distance(&before.point, &centre.point, self.grid.limbs())
        });
        moves.sum()
    }
}

/// Takes the totals of a round that assigns points to centres, and moves the centres.
struct Assignment {
    state: Box<Clustering>,
    members: Vec<ClusterTotals>,
}

impl Assignment {
    fn new(state: Box<Clustering>) -> Assignment {
        Assignment { members: vec![ClusterTotals::default(); state.centres.len()], state }
    }
}

impl Finisher for Assignment {
    fn take(&mut self, _: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let [cluster] = numbers::<usize, 1>(key)?;
        *self.members.get_mut(cluster).context(INCONSISTENT_TOTALS)? =
            self.state.grid.members(value, self.state.columns.len())?;
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, notify: &dyn Fn(Notice)) -> Result<Step> {
        let Assignment { mut state, members } = *self;
        let sizes: Vec<u64> = members.iter().map(|totals| totals.size).collect();
        ensure!(
            sizes.iter().copied().map(u128::from).sum::<u128>() == u128::from(state.rows),
            INCONSISTENT_TOTALS
        );
        if state.iterations < state.max_iterations && !state.converged {
            let convergence_threshold = state.convergence_threshold(&members);
            let moved = state.move_centres(&members);
            state.iterations += 1;
            state.converged = moved <= convergence_threshold;
            // If no centre moved, another round would give the same totals.
            if moved > 0.0 {
                let job = state.job;
                return Ok(state.next(job, input_bytes));
            }
        }
        if !state.converged && state.warn_at_limit {
            notify(Notice::Warning(format!(
                "the centres still move after {} rounds; raise `--iterations`",
                state.iterations
            )));
        }
        if let Grid::Short(grid) = &state.grid {
            let clusters = state.centres.iter().zip(&sizes);
            grid.check_apart(clusters.filter(|&(_, &size)| size > 0).map(|(centre, _)| centre))?;
        }
        warn_if_empty(&sizes, notify);

        let outcome = Outcome { sizes, inertia: state.grid.in_units(state.inertia(&members)) };
        // The sheet is made first, so that an unprintable result fails before a round of labels is
        // stored.
        let sheet = state.sheet(&outcome, input_bytes)?;
        let Some(job) = state.labels.as_ref().map(|labels| labels.job) else {
            return Ok(Step::Done(sheet));
        };
        state.outcome = Some(outcome);
        Ok(state.next(job, input_bytes))
    }
}

fn warn_if_empty(sizes: &[u64], notify: &dyn Fn(Notice)) {
    let empty = sizes.iter().enumerate().filter(|&(_, &size)| size == 0);
    let empty: Vec<String> = empty.map(|(number, _)| number.to_string()).collect();
    let what = match &empty[..] {
        [] => return,
        [only] => format!("cluster {only} is empty and keeps its centre"),
        _ => format!("clusters {} are empty and keep their centres", quoted_list(&empty)),
    };
    notify(Notice::Warning(format!(
        "{what}; there may be fewer distinct points than clusters, or starting centres \
         that are equal or far from all points"
    )));
}

/// Takes the totals of the last round, whose keys give each row's cluster.
struct Labelling {
    state: Box<Clustering>,
    outcome: Outcome,
    path: PathBuf,
    skipped: Peekable<IntoIter<u64>>,
    /// The labels' text, which stays in a temporary file until it is complete.
    writer: BufWriter<File>,
    rows: u64,
}

impl Labelling {
    fn new(state: Box<Clustering>, outcome: Outcome, labels: Labels) -> Result<Self> {
        let mut writer = temporary_writer()?;
        writeln!(writer, "cluster").context(TEMPORARY_FILE)?;
        let (path, skipped) = (labels.path, labels.skipped.into_iter().peekable());
        Ok(Labelling { state, outcome, path, skipped, writer, rows: 0 })
    }

    /// Writes `NA` for each row that was skipped here, so that the labels line up with the input's
    /// rows.
    fn mark_skipped(&mut self) -> Result<()> {
        while self.skipped.next_if_eq(&self.rows).is_some() {
            writeln!(self.writer, "NA").context(TEMPORARY_FILE)?;
        }
        Ok(())
    }
}

impl Finisher for Labelling {
    fn take(&mut self, _: usize, key: &[u128], _: &[u128]) -> Result<()> {
        let ([key], k) = (numbers::<u64, 1>(key)?, self.state.centres.len() as u64);
        ensure!(key / k == self.rows, INCONSISTENT_TOTALS);
        self.mark_skipped()?;
        self.rows += 1;
        writeln!(self.writer, "{}", key % k).context(TEMPORARY_FILE)
    }

    fn finish(mut self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        ensure!(self.rows == self.state.rows, INCONSISTENT_TOTALS);
        self.mark_skipped()?;
        let sheet = self.state.sheet(&self.outcome, input_bytes)?;
        let labels = SideOutput { path: self.path, text: into_reader(self.writer)? };
        Ok(Step::Done(Sheet { side_outputs: vec![labels], ..sheet }))
    }
}
