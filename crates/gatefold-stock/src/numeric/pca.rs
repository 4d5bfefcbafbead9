//! Principal components of a covariance matrix that is exact until it is rounded to floats.

use anyhow::{Context, Result, ensure};
use nalgebra::DMatrix;
use num_traits::{Signed, Zero};
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::moments::{self, Moments, quotient};
use super::scales::ScaledTable;
use super::{NumericRequest, listed, real};
use crate::state::JobState;
use crate::tally::Finisher;
use crate::{Datum, DatumKind, Engine, JobFile, Marks, Plot, Sheet, Started};

const MOST_STEPS: usize = 100_000;
const POLISHING_SWEEPS: usize = 8;

pub(crate) fn file(request: &NumericRequest) -> JobFile {
    moments::file("pca", request.named_columns())
}

/// Finds the principal components of a table, the largest first.
pub(crate) fn start(engine: &mut dyn Engine, request: &NumericRequest) -> Result<Started> {
    let data = Dataset::of(engine, request)?;
    ensure!(data.rows > 1, "a variance needs at least 2 rows, but the input has 1");
    let standardize = request.args.standardize;
    moments::start(engine, "pca", &data, request, |table| {
        JobState::Pca(Analysis { standardize, table })
    })
}

/// The state of `pca`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Analysis {
    standardize: bool,
    table: ScaledTable,
}

impl Analysis {
    pub(crate) fn resume(self) -> Result<Box<dyn Finisher>> {
        self.table.check(2)?;
        Ok(moments::resume(self.table, move |moments, _| analyse(moments, self.standardize)))
    }
}

fn analyse(mut moments: Moments, standardize: bool) -> Result<Sheet> {
    moments.sweep(0);
    let matrix = covariance(&moments, standardize)?;
    let total = matrix.trace();
    ensure!(
        total.is_normal() && matrix.iter().all(|entry| entry.is_finite()),
        "the variances do not fit a 64-bit float; rescale the input"
    );

    let components = components(&matrix)?;
    let rows = (1..).zip(&components).map(|(number, (variance, loadings))| {
        let numbers = [*variance, variance / total].into_iter().chain(loadings.iter().copied());
        [Ok(Datum::Int(number))].into_iter().chain(numbers.map(real)).collect()
    });
    let rows: Vec<Vec<Datum>> = rows.collect::<Result<_>>()?;
    let bars = (1..).zip(&components).map(|(number, c)| (format!("PC{number}"), c.0 / total));
    let names = moments.table.columns.into_iter().map(|column| column.name);
    Ok(Sheet {
        columns: ["component", "variance", "ratio"]
            .map(str::to_owned)
            .into_iter()
            .chain(names)
            .collect(),
        has_header: true,
        kinds: vec![DatumKind::Int],
        labels: None,
        rows: Box::new(rows.into_iter()),
        stats: Vec::new(),
        plot: Some(Plot {
            title: "Explained variance".to_owned(),
            x_label: "component".to_owned(),
            y_label: "share of the variance".to_owned(),
            marks: Marks::Bars(bars.collect()),
        }),
    })
}

/// The sample covariances, or the correlations, from moments whose means are swept out.
fn covariance(moments: &Moments, standardize: bool) -> Result<DMatrix<f64>> {
    let ScaledTable { rows, columns } = &moments.table;
    let (size, sum) = (columns.len(), |i: usize, j: usize| &moments.numerators[i + 1][j + 1]);
    let constant: Vec<&String> =
        (0..size).filter(|&at| sum(at, at).is_zero()).map(|at| &columns[at].name).collect();
    ensure!(constant.len() < size, "every column is constant, so there is no variance to explain");
    ensure!(
        !standardize || constant.is_empty(),
        "a constant column cannot be standardized; leave {} out of `--columns`",
        listed(constant)
    );
    let below = &moments.denominator * (rows - 1);
    Ok(DMatrix::from_fn(size, size, |i, j| {
        if standardize {
            let squared = quotient(&sum(i, j).pow(2), &(sum(i, i) * sum(j, j)), 0);
            if sum(i, j).is_negative() { -squared.sqrt() } else { squared.sqrt() }
        } else {
            quotient(sum(i, j), &below, columns[i].place + columns[j].place)
        }
    }))
}

/// Variances and loadings. As in scikit-learn, the largest loading of each is positive.
fn components(matrix: &DMatrix<f64>) -> Result<Vec<(f64, Vec<f64>)>> {
    // With the large variances first, the small ones keep their digits through the reduction.
    let size = matrix.nrows();
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| matrix[(b, b)].total_cmp(&matrix[(a, a)]));
    let graded = DMatrix::from_fn(size, size, |i, j| matrix[(order[i], order[j])]);
    let eigen = graded.clone().try_symmetric_eigen(f64::EPSILON, MOST_STEPS);
    let eigen = eigen.context("the components do not converge; try `--standardize`")?;
    let mut vectors = eigen.eigenvectors;
    let mut rotated = vectors.transpose() * graded * &vectors;
    polish(&mut rotated, &mut vectors);
    let mut components = Vec::new();
    for (variance, vector) in rotated.diagonal().iter().zip(vectors.column_iter()) {
        let (mut loadings, sign) = (vec![0.0; size], vector[vector.iamax()].signum());
        order.iter().zip(&vector).for_each(|(&column, x)| loadings[column] = sign * x);
        components.push((variance.max(0.0), loadings));
    }
    components.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(components)
}

/// Finishes a nearly diagonal matrix by Jacobi's method. The solver stops when entries are small
/// beside the largest variance, which leaves few digits in a component that is far smaller.
fn polish(matrix: &mut DMatrix<f64>, vectors: &mut DMatrix<f64>) {
    let size = matrix.nrows();
    for _ in 0..POLISHING_SWEEPS {
        for (i, j) in (0..size).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let (a, b, between) = (matrix[(i, i)], matrix[(j, j)], matrix[(i, j)]);
            if between.abs() <= f64::EPSILON * a.abs().sqrt() * b.abs().sqrt() {
                continue;
            }
            let (sin, cos) = ((2.0 * between / (a - b)).atan() / 2.0).sin_cos();
            let turn = |x: f64, y: f64| (cos * x + sin * y, cos * y - sin * x);
            for k in 0..size {
                (matrix[(k, i)], matrix[(k, j)]) = turn(matrix[(k, i)], matrix[(k, j)]);
                (vectors[(k, i)], vectors[(k, j)]) = turn(vectors[(k, i)], vectors[(k, j)]);
            }
            for k in 0..size {
                (matrix[(i, k)], matrix[(j, k)]) = turn(matrix[(i, k)], matrix[(j, k)]);
            }
            (matrix[(i, j)], matrix[(j, i)]) = (0.0, 0.0);
        }
    }
}
