//! The stored form of the state of `kmeans`. Each field means what its namesake in the state does.

use std::path::PathBuf;

use gatefold_format::stored;
use serde::{Deserialize, Serialize};

use super::centre::Centre;
use super::clustering::{Clustering, Labels, Outcome};
use super::grid::Grid;
use super::long::{Axis, LongGrid};
use super::short::ShortGrid;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClusteringV1 {
    columns: Vec<String>,
    rows: u64,
    grid: GridV1,
    job: usize,
    labels: Option<LabelsV1>,
    #[serde(rename = "most_iterations")]
    max_iterations: u32,
    #[serde(rename = "warn_if_unsettled")]
    warn_at_limit: bool,
    tolerance: f64,
    #[serde(default, rename = "doubts_tolerance")]
    tolerance_is_default: bool,
    iterations: u32,
    #[serde(rename = "settled")]
    converged: bool,
    centres: Vec<CentreV1>,
    outcome: Option<OutcomeV1>,
    plotted_points: Vec<Vec<u64>>,
}

stored!(struct Clustering as ClusteringV1 {
    columns, rows, grid, job, labels, max_iterations, warn_at_limit, tolerance,
    tolerance_is_default, iterations, converged, centres, outcome, plotted_points,
});

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LabelsV1 {
    job: usize,
    path: PathBuf,
    #[serde(default)]
    skipped: Vec<u64>,
}

stored!(struct Labels as LabelsV1 { job, path, skipped });

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OutcomeV1 {
    sizes: Vec<u64>,
    inertia: f64,
}

stored!(struct Outcome as OutcomeV1 { sizes, inertia });

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CentreV1 {
    point: Vec<u64>,
    mean: Vec<f64>,
}

stored!(struct Centre as CentreV1 { point, mean });

/// The stored form has no tag, so the fields' names tell the two kinds of grid apart.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub(super) enum GridV1 {
    Short(ShortGridV1),
    Long(LongGridV1),
}

stored!(enum Grid as GridV1 { Short(grid), Long(grid) });

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ShortGridV1 {
    bits: u32,
    offsets: Vec<f64>,
    units: Vec<f64>,
    factor: f64,
    variance: f64,
    #[serde(default)]
    is_guessed: bool,
}

stored!(struct ShortGrid as ShortGridV1 {
    bits, offsets, units, factor, variance, is_guessed,
});

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LongGridV1 {
    limbs: usize,
    exponent: i16,
    axes: Vec<AxisV1>,
    variance: f64,
}

stored!(struct LongGrid as LongGridV1 { limbs, exponent, axes, variance });

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AxisV1 {
    unit: f64,
    bounds: [f64; 2],
}

stored!(struct Axis as AxisV1 { unit, bounds });
