//! The stored form of the state of `kmeans`. Each field means what its namesake in the state does.

use std::path::PathBuf;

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
    most_iterations: u32,
    warn_if_unsettled: bool,
    tolerance: f64,
    #[serde(default)]
    doubts_tolerance: bool,
    iterations: u32,
    settled: bool,
    centres: Vec<CentreV1>,
    outcome: Option<OutcomeV1>,
    plotted_points: Vec<Vec<u64>>,
}

impl From<&Clustering> for ClusteringV1 {
    fn from(own: &Clustering) -> Self {
        Self {
            columns: own.columns.clone(),
            rows: own.rows,
            grid: (&own.grid).into(),
            job: own.job,
            labels: own.labels.as_ref().map(Into::into),
            most_iterations: own.most_iterations,
            warn_if_unsettled: own.warn_if_unsettled,
            tolerance: own.tolerance,
            doubts_tolerance: own.doubts_tolerance,
            iterations: own.iterations,
            settled: own.settled,
            centres: own.centres.iter().map(Into::into).collect(),
            outcome: own.outcome.as_ref().map(Into::into),
            plotted_points: own.plotted_points.clone(),
        }
    }
}

impl From<ClusteringV1> for Clustering {
    fn from(stored: ClusteringV1) -> Self {
        Self {
            columns: stored.columns,
            rows: stored.rows,
            grid: stored.grid.into(),
            job: stored.job,
            labels: stored.labels.map(Into::into),
            most_iterations: stored.most_iterations,
            warn_if_unsettled: stored.warn_if_unsettled,
            tolerance: stored.tolerance,
            doubts_tolerance: stored.doubts_tolerance,
            iterations: stored.iterations,
            settled: stored.settled,
            centres: stored.centres.into_iter().map(Into::into).collect(),
            outcome: stored.outcome.map(Into::into),
            plotted_points: stored.plotted_points,
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct LabelsV1 {
    job: usize,
    path: PathBuf,
    #[serde(default)]
    skipped: Vec<u64>,
}

impl From<&Labels> for LabelsV1 {
    fn from(own: &Labels) -> Self {
        Self { job: own.job, path: own.path.clone(), skipped: own.skipped.clone() }
    }
}

impl From<LabelsV1> for Labels {
    fn from(stored: LabelsV1) -> Self {
        Self { job: stored.job, path: stored.path, skipped: stored.skipped }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct OutcomeV1 {
    sizes: Vec<u64>,
    inertia: f64,
}

impl From<&Outcome> for OutcomeV1 {
    fn from(own: &Outcome) -> Self {
        Self { sizes: own.sizes.clone(), inertia: own.inertia }
    }
}

impl From<OutcomeV1> for Outcome {
    fn from(stored: OutcomeV1) -> Self {
        Self { sizes: stored.sizes, inertia: stored.inertia }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct CentreV1 {
    point: Vec<u64>,
    mean: Vec<f64>,
}

impl From<&Centre> for CentreV1 {
    fn from(own: &Centre) -> Self {
        Self { point: own.point.clone(), mean: own.mean.clone() }
    }
}

impl From<CentreV1> for Centre {
    fn from(stored: CentreV1) -> Self {
        Self { point: stored.point, mean: stored.mean }
    }
}

/// The names of its fields tell which kind it is.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
enum GridV1 {
    Short(ShortGridV1),
    Long(LongGridV1),
}

impl From<&Grid> for GridV1 {
    fn from(own: &Grid) -> Self {
        match own {
            Grid::Short(grid) => Self::Short(grid.into()),
            Grid::Long(grid) => Self::Long(grid.into()),
        }
    }
}

impl From<GridV1> for Grid {
    fn from(stored: GridV1) -> Self {
        match stored {
            GridV1::Short(grid) => Self::Short(grid.into()),
            GridV1::Long(grid) => Self::Long(grid.into()),
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ShortGridV1 {
    bits: u32,
    offsets: Vec<f64>,
    units: Vec<f64>,
    factor: f64,
    variance: f64,
    #[serde(default)]
    is_guessed: bool,
}

impl From<&ShortGrid> for ShortGridV1 {
    fn from(own: &ShortGrid) -> Self {
        Self {
            bits: own.bits,
            offsets: own.offsets.clone(),
            units: own.units.clone(),
            factor: own.factor,
            variance: own.variance,
            is_guessed: own.is_guessed,
        }
    }
}

impl From<ShortGridV1> for ShortGrid {
    fn from(stored: ShortGridV1) -> Self {
        Self {
            bits: stored.bits,
            offsets: stored.offsets,
            units: stored.units,
            factor: stored.factor,
            variance: stored.variance,
            is_guessed: stored.is_guessed,
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct LongGridV1 {
    limbs: usize,
    exponent: i16,
    axes: Vec<AxisV1>,
    variance: f64,
}

impl From<&LongGrid> for LongGridV1 {
    fn from(own: &LongGrid) -> Self {
        Self {
            limbs: own.limbs,
            exponent: own.exponent,
            axes: own.axes.iter().map(Into::into).collect(),
            variance: own.variance,
        }
    }
}

impl From<LongGridV1> for LongGrid {
    fn from(stored: LongGridV1) -> Self {
        Self {
            limbs: stored.limbs,
            exponent: stored.exponent,
            axes: stored.axes.into_iter().map(Into::into).collect(),
            variance: stored.variance,
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct AxisV1 {
    unit: f64,
    bounds: [f64; 2],
}

impl From<&Axis> for AxisV1 {
    fn from(own: &Axis) -> Self {
        Self { unit: own.unit, bounds: own.bounds }
    }
}

impl From<AxisV1> for Axis {
    fn from(stored: AxisV1) -> Self {
        Self { unit: stored.unit, bounds: stored.bounds }
    }
}
