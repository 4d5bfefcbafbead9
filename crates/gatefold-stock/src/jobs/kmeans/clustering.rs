//! The state of `kmeans`, and the tables and the result that follow from it.

use std::path::PathBuf;

use anyhow::Result;
use gatefold_ir::TableShape;

use super::centre::Centre;
use super::grid::Grid;
use super::point::{Point, squared_distance};
use crate::numeric::real;
use crate::plot::{Marks, Plot, Series};
use crate::round::Round;
use crate::sheet::{Datum, DatumKind, Sheet};

#[derive(Clone)]
pub(super) struct Clustering {
    pub(super) columns: Vec<String>,
    pub(super) rows: u64,
    pub(super) grid: Grid,
    /// The number of the job that assigns the points.
    pub(super) job: usize,
    pub(super) labels: Option<Labels>,
    pub(super) max_iterations: u32,
    /// Whether to warn if the centres still move after `max_iterations`. It is set unless the user
    /// chose that limit.
    pub(super) warn_at_limit: bool,
    pub(super) tolerance: f64,
    /// Whether the user left the tolerance at its default. The default is ignored for as long as it
    /// exceeds the variance within the clusters.
    pub(super) tolerance_is_default: bool,
    /// How many times the centres have been moved.
    pub(super) iterations: u32,
    /// Whether the centres' last move was within the tolerance.
    pub(super) converged: bool,
    /// The centres in the current round's table.
    pub(super) centres: Vec<Centre>,
    /// Set once the centres are final, which means that the current round labels the rows.
    pub(super) outcome: Option<Outcome>,
    pub(super) plotted_points: Vec<Point>,
}

/// What `--labels` needs in order to write each row's cluster.
#[derive(Clone)]
pub(super) struct Labels {
    /// The number of the job that labels the rows.
    pub(super) job: usize,
    pub(super) path: PathBuf,
    /// For each row that was skipped, how many rows were kept before it.
    pub(super) skipped: Vec<u64>,
}

/// The clusters' sizes and the sum of squared distances, for the final centres.
#[derive(Clone)]
pub(super) struct Outcome {
    pub(super) sizes: Vec<u64>,
    pub(super) inertia: f64,
}

impl Clustering {
    /// Makes a round of the given job, with the centres as its table.
    pub(super) fn round(&self, job: usize) -> Round {
        let value = vec![self.grid.leaf(); self.columns.len() * self.grid.limbs()];
        let capacity = self.centres.len();
        let leaves = self.centres.iter().flat_map(|centre| &centre.point).copied().collect();
        Round::sliced(job, TableShape { key: Vec::new(), value, capacity }, leaves)
    }

    pub(super) fn sheet(&self, outcome: &Outcome, input_bytes: u64) -> Result<Sheet> {
        let stats = vec![
            ("input_bytes", Datum::Int(input_bytes.into())),
            ("inertia", real(outcome.inertia)?),
            ("iterations", Datum::Int(self.iterations.into())),
        ];
        let rows = (0..).zip(&outcome.sizes).zip(&self.centres).map(|((number, &size), centre)| {
            let mean = centre.mean.iter().enumerate().map(|(at, &x)| real(self.grid.value(at, x)));
            [number, size.into()].into_iter().map(|n| Ok(Datum::Int(n))).chain(mean).collect()
        });
        let rows: Vec<Vec<Datum>> = rows.collect::<Result<_>>()?;
        Ok(Sheet {
            columns: [&["cluster".to_owned(), "size".to_owned()], &self.columns[..]].concat(),
            has_header: true,
            kinds: vec![DatumKind::Int; 2],
            side_outputs: Vec::new(),
            rows: Box::new(rows.into_iter()),
            stats,
            plot: Some(self.plot()),
        })
    }

    /// Plots the first two columns. A table with only one is plotted against the cluster's number.
    fn plot(&self) -> Plot {
        let Clustering { columns, grid, centres, .. } = self;
        let place = |number: usize, mean: &[f64]| {
            (grid.value(0, mean[0]), mean.get(1).map_or(number as f64, |&y| grid.value(1, y)))
        };
        let mut points: Vec<Series> =
            (0..centres.len()).map(|number| (format!("cluster {number}"), Vec::new())).collect();
        for point in &self.plotted_points {
            let distances =
                centres.iter().map(|centre| squared_distance(point, &centre.point, grid.limbs()));
            let nearest =
                distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |n| n.0);
            let shown = grid.centre_at(&point[..columns.len().min(2) * grid.limbs()]);
            points[nearest].1.push(place(nearest, &shown.mean));
        }
        let crosses =
            centres.iter().enumerate().map(|(number, centre)| place(number, &centre.mean));
        Plot {
            title: format!("K-means, k = {}", centres.len()),
            x_label: columns[0].clone(),
            y_label: columns.get(1).map_or("cluster", String::as_str).to_owned(),
            marks: Marks::Clusters { points, centres: crosses.collect() },
        }
    }
}
