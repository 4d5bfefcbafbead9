//! Lloyd's algorithm: the job assigns the points, and the centres move between its rounds.

mod centre;
mod clustering;
mod grid;
mod long;
mod options;
mod point;
mod rounds;
mod seeding;
mod short;
mod spread;
mod stored;

use std::slice;

use anyhow::{Result, ensure};
use gatefold_input::Selection;

use self::clustering::{Clustering, Labels};
use self::grid::Grid;
pub(super) use self::options::Kmeans;
use self::short::{DEFAULT_BITS, coordinate_bits};
use crate::engine::{Engine, Started};
use crate::job_file::JobFile;
use crate::numeric::dataset::{Dataset, Measure};
use crate::request::{Request, Usage};
use crate::state::{State, StoredForm, absolute};
use crate::stock_job::{InputOption, StockJob};

const MAX_CLUSTERS: usize = 1 << 16;
const MAX_DIMENSIONS: usize = 2000;
const MAX_UNROLLED_TERMS: usize = 24;
const PLOTTED_POINTS: usize = 3000;

impl StockJob for Kmeans {
    const NAME: &str = "kmeans";
    const SUMMARY: &str = "Clusters the rows of a table around k centres";
    const INPUT_OPTIONS: &[InputOption] = &[InputOption::NumericTables];
    const HAS_PLOT: bool = true;
    const STORED_FORMS: &[StoredForm] = &[rounds::FORM];

    fn file(&self, request: &Request) -> Result<JobFile> {
        self.check()?;
        let job = match self.exact {
            true => long_job(1, request.named_columns().unwrap_or(1)),
            false => short_job(self.bits.unwrap_or(DEFAULT_BITS)),
        };
        Ok(assigner(job, self.k.map(|k| k as usize), request.named_columns()))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        self.check()?;
        ensure!(
            self.k.is_some() || self.init.is_some(),
            Usage(
                "`kmeans` needs the number of clusters, as in `-k 3`, or `--init FILE`".to_owned()
            )
        );
        let measure = Measure { sample: true, ..Measure::default() };
        let data = Dataset::of(engine, request, None, measure)?;
        let like = Selection::like(&data.names);
        let read = |path| Dataset::read(slice::from_ref(path), &like, &request.options, measure);
        let start = self.init.as_ref().map(read).transpose()?;
        let k = cluster_count(self.k, start.as_ref(), &data)?;
        let mut grid = Grid::choose(engine, &data, start.as_ref(), k, self)?;
        let mut rng = fastrand::Rng::with_seed(self.seed.unwrap_or(0));
        let sampled = match start {
            Some(_) => {
                (0..data.rows).step_by(data.rows.div_ceil(PLOTTED_POINTS as u64) as usize).collect()
            }
            None => seeding::sample(data.rows, data.names.len(), k, &mut rng),
        };
        let (spool, sample) = grid.spool(&data, request.options.chunk_bytes, &sampled)?;
        let points = match &start {
            Some(start) => grid.points(start)?,
            None => seeding::kmeans_plus_plus(&sample, grid.limbs(), k, &mut rng),
        };

        let file = || match &grid {
            Grid::Short(grid) => short_job(grid.bits),
            Grid::Long(grid) => long_job(grid.limbs, data.names.len()),
        };
        let job = engine.load(&assigner(file(), Some(k), Some(data.names.len())))?.number;
        let labels = self.labels.as_ref().map(|path| {
            anyhow::Ok(Labels {
                job: engine.load(&labeller(file(), k, data.names.len()))?.number,
                path: absolute(path),
                skipped: data.skipped.clone(),
            })
        });
        let stride = sample.len().div_ceil(PLOTTED_POINTS);
        let state = Clustering {
            columns: data.names,
            rows: data.rows,
            centres: points.iter().map(|point| grid.centre_at(point)).collect(),
            grid,
            job,
            labels: labels.transpose()?,
            max_iterations: self.iterations.unwrap_or(300),
            warn_at_limit: self.iterations.is_none(),
            tolerance: self.tolerance.unwrap_or(1e-4),
            tolerance_is_default: self.tolerance.is_none(),
            iterations: 0,
            converged: false,
            outcome: None,
            plotted_points: sample.into_iter().step_by(stride).collect(),
        };
        Ok(Some(Started {
            input: Box::new(spool),
            round: state.round(job),
            state: State::new(data.input_bytes, state),
        }))
    }
}

/// The job file for a short grid, before the clusters and dimensions are set.
fn short_job(bits: u32) -> JobFile {
    JobFile::new("kmeans", include_str!("../../../jobs/kmeans.rs"))
        .with("BITS", bits)
        .with("Coordinate", format!("u{}", coordinate_bits(bits)))
        .with("Distance", if bits <= 24 { "u64" } else { "u128" })
}

/// The job file for a long grid, before the clusters and dimensions are set.
fn long_job(limbs: usize, dimensions: usize) -> JobFile {
    // Multiplying half limbs is five times faster when it vectorises, but slower in a loop that is
    // too long to unroll.
    let has_halves = limbs <= 2 && dimensions * limbs * limbs <= MAX_UNROLLED_TERMS;
    JobFile::new("kmeans", include_str!("../../../jobs/kmeans_exact.rs"))
        .with("LIMBS", limbs)
        .with("PARTS", if has_halves { 2 } else { 1 })
        .with("Product", if has_halves { "i64" } else { "i128" })
        .with("Sum", if dimensions > long::MAX_LEAVES { "u64" } else { "u128" })
}

/// Configures the job to sum each cluster's points, from which the centres are moved.
fn assigner(job: JobFile, k: Option<usize>, dimensions: Option<usize>) -> JobFile {
    let key = k.map(|k| if k <= 256 { "u8" } else { "u16" });
    job.with_optional("K", k).with_optional("DIMENSIONS", dimensions).with_optional("Key", key)
}

/// Configures the job to emit each row's cluster, for `--labels`.
fn labeller(job: JobFile, k: usize, dimensions: usize) -> JobFile {
    job.with("K", k).with("DIMENSIONS", dimensions).with("Key", "u64").with("LABELS", true)
}

fn cluster_count(asked: Option<u32>, start: Option<&Dataset>, data: &Dataset) -> Result<usize> {
    let given = start.map(|start| start.rows as usize);
    let k = asked.map(|k| k as usize).or(given).unwrap_or_default();
    if let Some(given) = given {
        ensure!(given == k, "`-k` is {k}, but the `--init` table has {given} rows");
    }
    ensure!((1..=MAX_CLUSTERS).contains(&k), "`-k` must be from 1 to {MAX_CLUSTERS}");
    ensure!(k as u64 <= data.rows, "{k} clusters need {k} rows, but the input has {}", data.rows);
    ensure!(
        data.names.len() <= MAX_DIMENSIONS,
        "`kmeans` takes at most {MAX_DIMENSIONS} columns; choose some with `--columns`"
    );
    Ok(k)
}
