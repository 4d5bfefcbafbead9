//! Quantises the points of k-means to integers, on one of two kinds of grid.
//!
//! A short grid has at most 32 bits a coordinate. It is several times faster on a CPU, and far
//! smaller in hardware. A long grid has as many bits as the table needs to agree with 64-bit
//! floats.

use anyhow::Result;
use gatefold_input::{Batch, Decimal};
use gatefold_ir::Type;

use super::centre::{Centre, ClusterTotals};
use super::long::LongGrid;
use super::options::Kmeans;
use super::point::{self, LIMB_BITS, Point};
use super::short::{DEFAULT_BITS, ShortGrid, coordinate_bits};
use super::spread::{Sums, deviations};
use crate::engine::Engine;
use crate::numeric::dataset::Dataset;
use crate::numeric::limbs;
use crate::numeric::spool::Spool;

/// While rows times clusters times columns is at most this, a long grid costs little time.
const CHEAP_TERMS: u64 = 1 << 24;

#[derive(Clone)]
pub(super) enum Grid {
    Short(ShortGrid),
    Long(LongGrid),
}

impl Grid {
    /// Chooses a grid that spans the data and the starting centres. It is short if the user gave
    /// `--bits`, or if the table is large and a sample shows that few bits are enough.
    pub(super) fn choose(
        engine: &dyn Engine,
        data: &Dataset,
        start: Option<&Dataset>,
        k: usize,
        options: &Kmeans,
    ) -> Result<Grid> {
        let widen = |(at, &[least, greatest]): (usize, &[Decimal; 2])| {
            let [low, high] = start.unwrap_or(data).bounds[at];
            [least.min(low), greatest.max(high)]
        };
        let bounds = Vec::from_iter(data.bounds.iter().enumerate().map(widen));
        let measured = options.standardize.then(|| deviations(data)).transpose()?;
        let unit = |&deviation: &f64| if deviation > 0.0 { deviation } else { 1.0 };
        let units = match &measured {
            Some(deviations) => deviations.iter().map(unit).collect(),
            None => vec![1.0; data.names.len()],
        };
        if let Some(bits) = options.bits {
            let grid = ShortGrid::new(&bounds, units, bits)?;
            grid.warn_if_coarse(engine, data);
            return Ok(Grid::Short(grid));
        }
        let terms = data.rows.saturating_mul((k * data.names.len()) as u64);
        if !options.exact
            && terms > CHEAP_TERMS
            && let Ok(grid) = ShortGrid::new(&bounds, units.clone(), DEFAULT_BITS)
            && let Some(grid) = grid.if_fine_enough(data, k)
        {
            return Ok(Grid::Short(grid));
        }
        let deviations = measured.map_or_else(|| deviations(data), Ok)?;
        LongGrid::new(data, &bounds, &units, &deviations).map(Grid::Long)
    }

    /// Quantises the data into a spool of records. Also returns the points of the rows whose
    /// numbers are in `rows`.
    pub(super) fn spool(
        &mut self,
        data: &Dataset,
        chunk_bytes: usize,
        rows: &[u64],
    ) -> Result<(Spool, Vec<Point>)> {
        let (leaf_bytes, row_bytes) = (self.leaf_bytes(), self.row_bytes(data.names.len()));
        let mut waiting: Vec<(u64, usize)> = rows.iter().copied().zip(0..).collect();
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        let (mut points, mut totals, mut first) =
            (vec![Point::new(); rows.len()], vec![[0; 2]; data.names.len()], 0);
        let spool = Spool::new(data, row_bytes, chunk_bytes, self.scaler(), |records, sums| {
            sums.iter().for_each(|sums| sums.add_to(&mut totals));
            let end = first + (records.len() / row_bytes) as u64;
            while let Some((row, place)) = waiting.pop_if(|(row, _)| *row < end) {
                let record = &records[(row - first) as usize * row_bytes..][..row_bytes];
                points[place] = point::of_record(record, leaf_bytes);
            }
            first = end;
        })?;
        if let Grid::Short(grid) = self {
            grid.measure(totals, data.rows)?;
        }
        Ok((spool, points))
    }

    pub(super) fn points(&self, table: &Dataset) -> Result<Vec<Point>> {
        let (leaf_bytes, row_bytes) = (self.leaf_bytes(), self.row_bytes(table.names.len()));
        let mut points = Vec::new();
        table.batches.pass(self.scaler(), |(records, _)| {
            points.extend(
                records.chunks(row_bytes).map(|record| point::of_record(record, leaf_bytes)),
            );
            Ok(())
        })?;
        Ok(points)
    }

    /// Returns the function that quantises a batch into records. A short grid also sums the
    /// coordinates, for their variance.
    fn scaler(&self) -> impl Fn(&Batch) -> (Vec<u8>, Option<Sums>) + Sync {
        move |batch| match self {
            Grid::Short(grid) => {
                let (records, sums) = grid.records(batch);
                (records, Some(sums))
            }
            Grid::Long(grid) => (limbs::bytes(grid.limbs_of(batch)), None),
        }
    }

    /// How many limbs a coordinate has.
    pub(super) fn limbs(&self) -> usize {
        if let Grid::Long(grid) = self { grid.limbs } else { 1 }
    }

    /// The IR type of one limb.
    pub(super) fn leaf(&self) -> Type {
        Type::unsigned(8 * self.leaf_bytes() as u32)
    }

    fn leaf_bytes(&self) -> usize {
        if let Grid::Short(grid) = self { coordinate_bits(grid.bits) as usize / 8 } else { 8 }
    }

    fn row_bytes(&self, columns: usize) -> usize {
        self.leaf_bytes() * self.limbs() * columns
    }

    fn limb_bits(&self) -> u32 {
        if let Grid::Short(grid) = self { grid.bits } else { LIMB_BITS }
    }

    /// The columns' mean variance, in squared steps.
    pub(super) fn variance(&self) -> f64 {
        match self {
            Grid::Short(grid) => grid.variance,
            Grid::Long(grid) => grid.variance,
        }
    }

    /// Whether a grid that was loaded from a key file is valid for this many columns.
    pub(super) fn is_valid(&self, columns: usize) -> bool {
        match self {
            Grid::Short(grid) => grid.is_valid(columns),
            Grid::Long(grid) => grid.is_valid(columns),
        }
    }

    pub(super) fn contains(&self, point: &[u64], columns: usize) -> bool {
        point.len() == columns * self.limbs() && point.iter().all(|x| x >> self.limb_bits() == 0)
    }

    /// Reads the job's totals for a cluster.
    pub(super) fn members(&self, leaves: &[u128], columns: usize) -> Result<ClusterTotals> {
        let squares = if let Grid::Long(grid) = self { 2 * grid.limbs } else { 1 };
        ClusterTotals::new(leaves, columns * self.limbs(), self.limb_bits(), squares)
    }

    pub(super) fn centre_at(&self, point: &[u64]) -> Centre {
        let sums = point.iter().map(|&limb| limb.into()).collect();
        self.mean_of(&ClusterTotals { size: 1, sums, squares: Vec::new() })
    }

    /// The centre of a cluster, which must not be empty.
    pub(super) fn mean_of(&self, members: &ClusterTotals) -> Centre {
        match self {
            Grid::Short(_) => ShortGrid::mean_of(members),
            Grid::Long(grid) => grid.mean_of(members),
        }
    }

    /// Converts one coordinate of a centre's `mean` to the input's units.
    pub(super) fn value(&self, column: usize, mean: f64) -> f64 {
        if let Grid::Short(grid) = self { grid.value(column, mean) } else { mean }
    }

    /// The squared distances of a cluster's points to its mean, in squared steps.
    pub(super) fn inertia(&self, centre: &Centre, members: &ClusterTotals) -> f64 {
        match self {
            Grid::Short(_) => ShortGrid::inertia(centre, members),
            Grid::Long(_) => LongGrid::inertia(members),
        }
    }

    /// Converts a squared distance from grid steps to units of distance.
    pub(super) fn in_units(&self, squares: f64) -> f64 {
        match self {
            Grid::Short(grid) => squares / grid.factor / grid.factor,
            Grid::Long(grid) => grid.in_units(squares),
        }
    }
}
