//! The fixed-point grid of k-means: each column has its own offset, and all share one factor.

use anyhow::{Result, ensure};
use gatefold_input::Decimal;
use serde::{Deserialize, Serialize};

use crate::Engine;
use crate::numeric::dataset::{Dataset, Extent};
use crate::numeric::listed;

/// A column with fewer steps than this gets a warning.
const FEW_STEPS: f64 = 1000.0;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Grid {
    /// The bits of a coordinate.
    pub(super) bits: u32,
    /// Each column's value at step 0.
    offsets: Vec<f64>,
    /// Each column's unit of distance: its standard deviation when standardizing, or else 1.
    units: Vec<f64>,
    /// Steps in a unit.
    pub(super) factor: f64,
    /// The columns' mean variance, in squared steps.
    pub(super) variance: f64,
}

impl Grid {
    /// The finest grid that holds the data and the starting centres.
    pub(super) fn new(
        data: &Dataset,
        start: Option<&Dataset>,
        bits: u32,
        standardize: bool,
    ) -> Result<Grid> {
        let widen = |(at, &own): (usize, &Extent)| start.map_or(own, |s| own.with(s.extents[at]));
        let extents: Vec<Extent> = data.extents.iter().enumerate().map(widen).collect();
        let variances = variances(data)?;
        let unit =
            |&variance: &f64| if standardize && variance > 0.0 { variance.sqrt() } else { 1.0 };
        let units: Vec<f64> = variances.iter().map(unit).collect();
        let spans = extents.iter().zip(&units).map(|(extent, unit)| span(extent) / unit);
        let (widest, last_step) = (spans.fold(0.0, f64::max), f64::from(last_step(bits)));
        // A power of two leaves whole numbers and halves unrounded, so their ties stay ties.
        let factor = if widest > 0.0 { power_of_two_within(last_step / widest) } else { 1.0 };
        let scaled =
            variances.iter().zip(&units).map(|(v, unit)| (v.sqrt() / unit * factor).powi(2));
        let variance = scaled.sum::<f64>() / units.len() as f64;
        ensure!(
            factor.is_normal() && variance.is_finite(),
            "the values are too large or too small to square in a 64-bit float; rescale them"
        );
        let offsets = extents.iter().map(|extent| extent.least.to_f64()).collect();
        Ok(Grid { bits, offsets, units, factor, variance })
    }

    /// Whether one that was saved is sound, and has so many columns.
    pub(super) fn is_sound(&self, columns: usize) -> bool {
        (1..=32).contains(&self.bits)
            && self.factor > 0.0
            && [self.offsets.len(), self.units.len()] == [columns; 2]
    }

    pub(super) fn holds(&self, point: &[u32]) -> bool {
        point.len() == self.offsets.len() && point.iter().all(|&x| x <= last_step(self.bits))
    }

    pub(super) fn step(&self, column: usize, number: Decimal) -> u32 {
        let steps = (number.to_f64() - self.offsets[column]) / self.units[column] * self.factor;
        steps.round_ties_even().min(last_step(self.bits).into()) as u32
    }

    pub(super) fn point(&self, row: &[Decimal]) -> Vec<u32> {
        row.iter().enumerate().map(|(column, &number)| self.step(column, number)).collect()
    }

    pub(super) fn value(&self, column: usize, steps: f64) -> f64 {
        self.offsets[column] + steps / self.factor * self.units[column]
    }

    pub(super) fn warn_if_coarse(&self, engine: &dyn Engine, data: &Dataset) {
        let bits = self.bits;
        let steps = |at: usize| span(&data.extents[at]) / self.units[at] * self.factor;
        let coarse = (0..data.names.len()).filter(|&at| steps(at) > 0.0 && steps(at) < FEW_STEPS);
        let names = listed(coarse.map(|at| &data.names[at]));
        if !names.is_empty() {
            let wider = if bits < 32 { "`--bits 32` or " } else { "" };
            engine.tell(&format!(
                "warning: {bits} bits leave under 1,000 steps for {names}; try {wider}`--standardize`"
            ));
        }
    }
}

pub(super) fn last_step(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}

fn power_of_two_within(limit: f64) -> f64 {
    let fraction_bits = f64::MANTISSA_DIGITS - 1;
    f64::from_bits(limit.to_bits() >> fraction_bits << fraction_bits)
}

fn span(extent: &Extent) -> f64 {
    extent.greatest.to_f64() - extent.least.to_f64()
}

/// Welford's method, which a large mean does not upset.
fn variances(data: &Dataset) -> Result<Vec<f64>> {
    let (mut count, mut columns) = (0.0, vec![(0.0, 0.0); data.names.len()]);
    data.scan(|row| {
        count += 1.0;
        for ((mean, squares), number) in columns.iter_mut().zip(row) {
            let x = number.to_f64();
            let gap = x - *mean;
            *mean += gap / count;
            *squares += gap * (x - *mean);
        }
        Ok(())
    })?;
    Ok(columns.iter().map(|(_, squares)| squares / count).collect())
}
