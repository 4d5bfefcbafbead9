//! The eigenvectors of a covariance matrix, with small eigenvalues as accurate as large ones.

use anyhow::{Context, Result};
use nalgebra::DMatrix;

const MAX_STEPS: usize = 100_000;
const POLISHING_SWEEPS: usize = 8;

/// A variance below this share of its terms has suffered cancellation, and is computed again
/// exactly.
const CANCELLED: f64 = 1e-5;

/// Returns each component's variance and loadings, largest variance first. As in scikit-learn, each
/// component's largest loading is positive.
///
/// `exact_row(vectors, i)` must return the covariance of `vectors[i]` with each of the vectors,
/// computed from the unrounded matrix.
pub(super) fn components(
    matrix: &DMatrix<f64>,
    exact_row: impl Fn(&[Vec<f64>], usize) -> Vec<f64>,
) -> Result<Vec<(f64, Vec<f64>)>> {
    // With the large variances first, the small ones keep their digits through the reduction.
    let size = matrix.nrows();
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| matrix[(b, b)].total_cmp(&matrix[(a, a)]));
    let graded = DMatrix::from_fn(size, size, |i, j| matrix[(order[i], order[j])]);
    let eigen = graded.clone().try_symmetric_eigen(f64::EPSILON, MAX_STEPS);
    let eigen = eigen.context("the components do not converge; try `--standardize`")?;
    let mut vectors = eigen.eigenvectors;
    let mut rotated = vectors.transpose() * graded * &vectors;
    polish(&mut rotated, &mut vectors);
    let loadings = |vectors: &DMatrix<f64>, at: usize| {
        let mut loadings = vec![0.0; size];
        order.iter().zip(&vectors.column(at)).for_each(|(&column, &x)| loadings[column] = x);
        loadings
    };

    let found = Vec::from_iter((0..size).map(|at| loadings(&vectors, at)));
    let has_cancelled = |&at: &usize| {
        let terms =
            found[at].iter().enumerate().map(|(column, x)| x * x * matrix[(column, column)]);
        rotated[(at, at)] < CANCELLED * terms.sum::<f64>()
    };
    let cancelled = Vec::from_iter((0..size).filter(has_cancelled));
    for &i in &cancelled {
        for (j, entry) in exact_row(&found, i).into_iter().enumerate() {
            (rotated[(i, j)], rotated[(j, i)]) = (entry, entry);
        }
    }
    if !cancelled.is_empty() {
        polish(&mut rotated, &mut vectors);
    }

    let mut components = Vec::from_iter((0..size).map(|at| {
        let sign = vectors[(vectors.column(at).iamax(), at)].signum();
        (rotated[(at, at)].max(0.0), loadings(&vectors, at).iter().map(|x| sign * x).collect())
    }));
    components.sort_by(|a: &(f64, Vec<f64>), b| b.0.total_cmp(&a.0));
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
