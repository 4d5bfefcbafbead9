//! Principal components of a covariance matrix that is exact until it is rounded to floats.

mod eigen;

use anyhow::{Result, ensure};
use gatefold_format::stored;
use gatefold_input::Decimal;
use gatefold_tools::flags;
use nalgebra::DMatrix;
use num_bigint::BigInt;
use num_traits::{Float, Signed, Zero};
use serde::{Deserialize, Serialize};

use crate::engine::{Engine, Started};
use crate::job_file::JobFile;
use crate::numeric::dataset::Dataset;
use crate::numeric::limbs::{binary_quotient, dot, quotient};
use crate::numeric::moments::Moments;
use crate::numeric::scales::{Scale, ScaledTable};
use crate::numeric::stored::ScaledTableV1;
use crate::numeric::{exact_flag, moments, quoted_list, real, standardize_flag};
use crate::plot::{Marks, Plot};
use crate::request::Request;
use crate::sheet::{Datum, DatumKind, Sheet};
use crate::state::{Finisher, JobState, StoredForm};
use crate::stock_job::{InputOption, StockJob};
use crate::stored::StoredState;

/// The share of a variance by which rounding may change it.
const TOLERANCE: f64 = 1e-6;

flags! {
    /// The options of `pca`.
    #[derive(Default)]
    pub(super) struct Pca {
        standardize: bool = standardize_flag(),
        exact: bool = exact_flag(),
    }
}

impl StockJob for Pca {
    const NAME: &str = "pca";
    const SUMMARY: &str = "The principal components of a table's columns";
    const INPUT_OPTIONS: &[InputOption] = &[InputOption::NumericTables];
    const HAS_PLOT: bool = true;
    const STORED_FORMS: &[StoredForm] = &[FORM];

    fn file(&self, request: &Request) -> Result<JobFile> {
        Ok(moments::file(Self::NAME, request.named_columns()))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        let data = Dataset::of(engine, request, None, moments::MEASURE)?;
        ensure!(data.rows > 1, "a variance needs at least 2 rows, but the input has 1");
        let standardize = self.standardize;
        moments::start(engine, Self::NAME, data, self.exact, |table| Analysis {
            standardize,
            table,
        })
        .map(Some)
    }
}

/// The state of `pca`.
#[derive(Clone)]
struct Analysis {
    standardize: bool,
    table: ScaledTable,
}

impl JobState for Analysis {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        let Analysis { standardize, table } = *self;
        table.check(2)?;
        Ok(moments::resume(table, move |moments, _| analyse(Covariances::of(moments), standardize)))
    }
}

/// The exact sample covariances of a table's columns, each in its own units.
struct Covariances {
    table: ScaledTable,
    numerators: Vec<Vec<BigInt>>,
    divisor: BigInt,
}

impl Covariances {
    fn of(moments: Moments) -> Covariances {
        let (columns, rows) = (1..=moments.table.columns.len(), moments.table.rows);
        let line = |i| columns.clone().map(|j| moments.centred(i, j)).collect();
        let numerators = columns.clone().map(line).collect();
        Covariances { numerators, divisor: BigInt::from(rows) * (rows - 1), table: moments.table }
    }
}

fn analyse(exact: Covariances, standardize: bool) -> Result<Sheet> {
    let matrix = covariance(&exact, standardize)?;
    let total = matrix.trace();
    ensure!(
        total.is_normal() && matrix.iter().all(|entry| entry.is_finite()),
        "the variances do not fit a 64-bit float; rescale the input"
    );

    let per_unit = unit_sizes(&exact, standardize);
    let components =
        eigen::components(&matrix, |vectors, at| exact_row(&exact, &per_unit, vectors, at))?;
    if exact.table.can_be_refined {
        check_rounding(&exact.table, &per_unit, &components)?;
    }
    let rows = (1..).zip(&components).map(|(number, (variance, loadings))| {
        let numbers = [*variance, variance / total].into_iter().chain(loadings.iter().copied());
        [Ok(Datum::Int(number))].into_iter().chain(numbers.map(real)).collect()
    });
    let rows: Vec<Vec<Datum>> = rows.collect::<Result<_>>()?;
    let bars = (1..).zip(&components).map(|(number, c)| (format!("PC{number}"), c.0 / total));
    let names = exact.table.columns.into_iter().map(|column| column.name);
    Ok(Sheet {
        columns: ["component", "variance", "ratio"]
            .map(str::to_owned)
            .into_iter()
            .chain(names)
            .collect(),
        has_header: true,
        kinds: vec![DatumKind::Int],
        side_outputs: Vec::new(),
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

/// The sample covariances, or the correlations, as floats.
fn covariance(exact: &Covariances, standardize: bool) -> Result<DMatrix<f64>> {
    let columns = &exact.table.columns;
    let (size, sum) = (columns.len(), |i: usize, j: usize| &exact.numerators[i][j]);
    let constant: Vec<&String> =
        (0..size).filter(|&at| sum(at, at).is_zero()).map(|at| &columns[at].name).collect();
    ensure!(constant.len() < size, "every column is constant, so there is no variance to explain");
    ensure!(
        !standardize || constant.is_empty(),
        "a constant column cannot be standardized; leave {} out of `--columns`",
        quoted_list(constant)
    );
    Ok(DMatrix::from_fn(size, size, |i, j| {
        if standardize {
            let squared = quotient(&sum(i, j).pow(2), &(sum(i, i) * sum(j, j)), 0);
            if sum(i, j).is_negative() { -squared.sqrt() } else { squared.sqrt() }
        } else {
            quotient(sum(i, j), &exact.divisor, columns[i].place + columns[j].place)
        }
    }))
}

/// The covariances of `vectors[at]` with each of the vectors of loadings, rounded only at the end.
/// `per_unit` comes from `unit_sizes`.
fn exact_row(exact: &Covariances, per_unit: &[f64], vectors: &[Vec<f64>], at: usize) -> Vec<f64> {
    // Converts a vector to the columns' units, as integers and a power of two that multiplies them.
    let integers = |vector: &Vec<f64>| {
        let parts = vector.iter().zip(per_unit).map(|(x, unit)| (x * unit).integer_decode());
        let least = parts.clone().filter(|part| part.0 != 0).map(|part| part.1).min().unwrap_or(0);
        let integer = |(digits, power, sign): (u64, i16, i8)| {
            (BigInt::from(digits) * sign) << (power - least).max(0)
        };
        (Vec::from_iter(parts.map(integer)), i32::from(least))
    };
    let (chosen, chosen_power) = integers(&vectors[at]);
    let image = Vec::from_iter(exact.numerators.iter().map(|line| dot(line, &chosen)));
    let covariance = |(other, power): (Vec<BigInt>, i32)| {
        binary_quotient(&dot(&image, &other), &exact.divisor, power + chosen_power)
    };
    vectors.iter().map(integers).map(covariance).collect()
}

/// The size of each column's unit in the covariance matrix.
fn unit_sizes(exact: &Covariances, standardize: bool) -> Vec<f64> {
    let size = |(scale, at): (&Scale, usize)| match standardize {
        true => quotient(&exact.divisor, &exact.numerators[at][at], 0).sqrt(),
        false => Decimal::float(1, scale.place),
    };
    exact.table.columns.iter().zip(0..).map(size).collect()
}

/// Refuses the result if rounding the columns has noticeably changed a component. A component that
/// is hardly larger than the rounding error is really zero, and is accepted.
fn check_rounding(
    table: &ScaledTable,
    per_unit: &[f64],
    components: &[(f64, Vec<f64>)],
) -> Result<()> {
    for ((variance, loadings), number) in components.iter().zip(1..) {
        let columns = table.columns.iter().zip(per_unit).zip(loadings);
        let errors = columns.filter(|((scale, _), _)| scale.rounded).map(|((_, unit), x)| unit * x);
        // A rounding error's variance is a twelfth of its unit's square.
        let share = errors.map(|error| error * error / 12.0).sum::<f64>() / variance;
        let error = share + 2.0 * (share / table.rows as f64).sqrt();
        ensure!(
            !(error > TOLERANCE && share < 0.01),
            "component {number} is so small that it needs more digits; add `--exact`"
        );
    }
    Ok(())
}

const FORM: StoredForm = StoredForm::new::<Analysis>("pca", 1);

/// The stored form of [`Analysis`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct AnalysisV1 {
    standardize: bool,
    table: ScaledTableV1,
}

stored!(struct Analysis as AnalysisV1 { standardize, table });
